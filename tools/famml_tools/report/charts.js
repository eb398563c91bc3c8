"use strict";
// Elements and drawings. Text only ever becomes a text node, so no name is read as markup.

const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#777777"];
const DRAWN = ["svg", "line", "polyline", "polygon", "circle", "text"];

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

function table(headings, rows, kind = "") {
  return el("table", { class: kind },
    el("thead", {}, el("tr", {}, headings.map((text) => el("th", {}, text)))),
    el("tbody", {}, rows.map((row) => el("tr", {}, row.map((cell) => el("td", {}, cell))))));
}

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

function ticks(least, most) {
  const rough = Math.max((most - least) / 6, 1), power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 2.5, 5, 10].find((n) => n * power >= rough && (n * power) % 1 === 0);
  const found = [];
  for (let at = Math.ceil(least / step) * step; at <= most; at += step) found.push(at);
  return found;
}

// Each line is {name, points}, and a point is [x, y] or [x, y, low, high].
function lineChart(lines, xTitle, yTitle, yEnds = [0, 1]) {
  const points = lines.flatMap((line) => line.points);
  const ends = (values) => [Math.min(...values), Math.max(...values)];
  const [x0, x1] = ends(points.map((p) => p[0])), [y0, y1] = ends([...yEnds, ...points.map((p) => p[1])]);
  const x = (value) => 46 + (500 * (value - x0)) / (x1 - x0 || 1);
  const y = (value) => 186 - (176 * (value - y0)) / (y1 - y0);
  const path = (list, column) => list.map((p) => `${x(p[0])},${y(p[column])}`).join(" ");
  const colour = (place) => COLOURS[place % COLOURS.length];
  const drawing = el("svg", { viewBox: "0 0 560 222", role: "img", "aria-label": `${yTitle} by ${xTitle}` },
    ticks(y0, y1).flatMap((at) => [
      el("line", { x1: 46, x2: 546, y1: y(at), y2: y(at), stroke: "var(--line)" }),
      el("text", { x: 40, y: y(at) + 4, "text-anchor": "end" }, at)]),
    ticks(x0, x1).map((at) => el("text", { x: x(at), y: 202, "text-anchor": "middle" }, at)),
    el("text", { x: 296, y: 219, "text-anchor": "middle" }, xTitle),
    el("text", { transform: "translate(10 98) rotate(-90)", "text-anchor": "middle" }, yTitle),
    lines.flatMap(({ points }, place) => [
      points[0].length > 2 && el("polygon", {
        points: `${path(points, 2)} ${path([...points].reverse(), 3)}`, fill: colour(place), opacity: 0.12 }),
      el("polyline", { points: path(points, 1), fill: "none", stroke: colour(place), "stroke-width": 2 }),
      el("circle", { cx: x(points.at(-1)[0]), cy: y(points.at(-1)[1]), r: 3, fill: colour(place) })]));
  const legend = lines.map(({ name }, place) =>
    el("span", {}, el("i", { style: `background: ${colour(place)}` }), name));
  return el("div", {}, drawing, el("div", { class: "legend" }, legend));
}
