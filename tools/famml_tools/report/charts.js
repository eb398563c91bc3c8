"use strict";
// Elements and drawings. Text only ever becomes a text node, so no name is read as markup.

const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#777777"];
const LABELLED_SPOTS = 10;
const DRAWN = ["svg", "line", "polyline", "polygon", "circle", "rect", "text", "title"];

function el(tag, attributes = {}, ...children) {
  const node = DRAWN.includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

// A table that is too wide scrolls by itself. Only a cell with a very long word breaks within words.
function table(headings, rows, kind = "") {
  function cell(content) {
    const node = el("td", {}, content), text = node.textContent;
    node.className = /\S{20}/.test(text) ? "long" : text.length < 10 ? "short" : "";
    return node;
  }
  return el("div", { class: "scroll" }, el("table", { class: kind },
    headings.length > 0 && el("thead", {}, el("tr", {}, headings.map((text) => el("th", { scope: "col" }, text)))),
    el("tbody", {}, rows.map((row) => el("tr", {}, row.map(cell))))));
}

const colour = (place) => COLOURS[place % COLOURS.length];
const legend = (names) => el("div", { class: "legend" },
  names.map((name, place) => el("span", {}, el("i", { style: `background: ${colour(place)}` }), name)));

// A table cell, tinted by a strength from -1 to 1.
function tinted(strength, ...children) {
  const colour = strength < 0 ? "var(--bad)" : "var(--good)";
  const style = `background: color-mix(in srgb, ${colour} ${Math.abs(strength) * 55}%, transparent)`;
  return el("div", { style }, children);
}

// One interval on a scale from `least` to `most`.
function range({ low, rating, high }, least, most) {
  const x = (value) => 4 + (102 * (value - least)) / (most - least || 1);
  return el("svg", { class: "range", viewBox: "0 0 110 14", "aria-hidden": true },
    el("line", { x1: x(low), x2: x(high), y1: 7, y2: 7, stroke: "var(--good)", "stroke-width": 2 }),
    el("circle", { cx: x(rating), cy: 7, r: 4, fill: "var(--good)" }));
}

const ends = (values) => [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];

function ticks(least, most) {
  const rough = Math.max((most - least) / 6, 1), power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 2.5, 5, 10].find((n) => n * power >= rough && (n * power) % 1 === 0);
  const found = [];
  for (let at = Math.ceil(least / step) * step; at <= most; at += step) found.push(at);
  return found;
}

// Each line is {name, points}, and a point is [x, y] or [x, y, low, high].
function lineChart(lines, xTitle, yTitle) {
  const points = lines.flatMap((line) => line.points), yEnds = [0, yTitle === "%" ? 100 : 1];
  const [x0, x1] = ends(points.map((p) => p[0])), [y0, y1] = ends([...yEnds, ...points.map((p) => p[1])]);
  const x = (value) => 54 + (316 * (value - x0)) / (x1 - x0 || 1);
  const y = (value) => 156 - (148 * (value - y0)) / (y1 - y0);
  const path = (list, column) => list.map((p) => `${x(p[0])},${y(p[column])}`).join(" ");
  const told = lines.map(({ name, points }) =>
    `${name} peaks at ${Math.round(ends(points.map((p) => p[1]))[1])} and ends at ${Math.round(points.at(-1)[1])}`);
  const drawing = el("svg", { viewBox: "0 0 380 190", role: "img", "aria-label": `${yTitle} by ${xTitle}: ${told.join("; ")}` },
    ticks(y0, y1).flatMap((at) => [
      el("line", { x1: 54, x2: 370, y1: y(at), y2: y(at), stroke: "var(--line)" }),
      el("text", { x: 49, y: y(at) + 4, "text-anchor": "end" }, at)]),
    ticks(x0, x1).map((at) => el("text", { x: x(at), y: 171, "text-anchor": "middle" }, at)),
    el("text", { x: 212, y: 186, "text-anchor": "middle" }, xTitle),
    el("text", { transform: "translate(10 82) rotate(-90)", "text-anchor": "middle" }, yTitle),
    lines.flatMap(({ points }, place) => [
      points[0].length > 2 && el("polygon", {
        points: `${path(points, 2)} ${path([...points].reverse(), 3)}`, fill: colour(place), opacity: 0.12 }),
      el("polyline", { points: path(points, 1), fill: "none", stroke: colour(place), "stroke-width": 2 }),
      el("circle", { cx: x(points.at(-1)[0]), cy: y(points.at(-1)[1]), r: 3, fill: colour(place) })]));
  return el("div", {}, drawing, legend(lines.map((line) => line.name)));
}

// Each group is [name, spots], and a spot is [x, y, size, label]. North is up, and both axes have one scale.
// The ground is squares of side 1, each [x, y, height]. The higher is the darker.
function spotMap(groups, ground = []) {
  const spots = groups.flatMap(([, list], place) => list.map(([x, y, size, label]) => ({ x, y, size, label, place })))
    .sort((a, b) => b.size - a.size);
  const places = [...spots.map((s) => [s.x, s.y]), ...ground];
  const [x0, x1] = ends(places.map((p) => p[0])), [y0, y1] = ends(places.map((p) => p[1]));
  const scale = Math.min(310 / (x1 - x0 || 1), 220 / (y1 - y0 || 1));
  const at = (x, y) => [190 + scale * (x - (x0 + x1) / 2), 140 - scale * (y - (y0 + y1) / 2)];
  const [low, high] = ends([0, ...ground.map((square) => square[2])]), largest = ground.length ? 4 : 22;
  const squares = ground.map(([x, y, height]) => el("rect", {
    x: at(x - 0.5, y)[0], y: at(x, y + 0.5)[1], width: scale, height: scale, "shape-rendering": "crispEdges",
    fill: "var(--ink)", opacity: 0.1 + 0.35 * Math.sqrt((height - low) / (high - low || 1)) }));
  const labelled = [], labels = [];
  const marks = spots.map(({ x, y, size, label, place }) => {
    const [cx, cy] = at(x, y), fill = colour(place);
    if (!size) return el("rect", { x: cx - 4, y: cy - 4, width: 8, height: 8, fill });
    if (!ground.length && labels.length < LABELLED_SPOTS && labelled.every(([a, b]) => Math.abs(a - cx) > 32 || Math.abs(b - cy) > 13)) {
      labelled.push([cx, cy]);
      labels.push(el("text", { x: cx, y: cy + 4, "text-anchor": "middle", class: "label" }, label));
    }
    const r = 3 + largest * Math.sqrt(size / spots[0].size);
    return el("circle", { cx, cy, r, fill, "fill-opacity": 0.3, stroke: fill }, el("title", {}, label));
  });
  return el("div", {},
    el("svg", { class: "map", viewBox: "0 0 380 280", role: "img", "aria-label": "A map" }, squares, marks, labels),
    legend(groups.map(([name]) => name)));
}
