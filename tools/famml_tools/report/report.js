// The page: one part at a time, and only the rows in view, so that its size does not slow it.

const FACTS = JSON.parse(document.getElementById("facts").textContent);
const ROWS = 15;
const ENGINES = new Map(Object.entries(FACTS.engines));

const engineName = (names) => names.split(", ").map((name) => ENGINES.get(name) ?? name).join(", ");
const badge = (names) => names && el("span", { class: "engine" }, engineName(names));
const percent = (share) => `${Math.round(100 * share)}%`;
const count = (number) => number.toLocaleString("en");
const clock = (s) => (s ? `${Math.floor(s / 60)}:${String(Math.floor(s % 60)).padStart(2, "0")}` : "");
const link = (text, onclick) => el("button", { class: "link", onclick }, text);

function card(id, title, engine, note, body, wide = false) {
  return el("section", { id, class: wide ? "wide" : "" },
    el("h2", {}, title, badge(engine)), el("p", {}, note), body);
}

function popUp(...children) {
  const dialog = document.querySelector("dialog");
  dialog.replaceChildren(el("button", { onclick: () => dialog.close() }, "Close"), el("div", {}, ...children));
  if (!dialog.open) dialog.showModal();
}

// A table of the items that hold every word typed. `narrow` limits it further, until the next search.
function searchable(what, items, words, headings, row) {
  const input = el("input", { type: "search", placeholder: `Search ${what}`, "aria-label": `Search ${what}` });
  const status = el("span", { role: "status" }), rows = el("div");
  const more = el("button", { onclick: () => show(2 * shown) }, "Show more");
  let texts, shown, found = items, note = "";
  function show(limit) {
    shown = limit;
    status.textContent = `${count(found.length)} of ${count(items.length)} ${what}${note}`;
    rows.replaceChildren(table(headings, found.slice(0, limit).map(row)));
    more.hidden = found.length <= limit;
  }
  input.oninput = () => {
    texts ??= items.map((item) => words(item).join(" ").toLowerCase());
    const wanted = input.value.toLowerCase().split(/\s+/);
    [found, note] = [items.filter((_, at) => wanted.every((word) => texts[at].includes(word))), ""];
    show(ROWS);
  };
  const node = el("div", {}, el("p", {}, input, status), rows, el("p", {}, more));
  node.narrow = (test, why) => {
    [input.value, found, note] = ["", items.filter(test), `: ${why}`];
    show(ROWS);
    status.append(" ", link("Show all", input.oninput));
    node.scrollIntoView({ block: "center" });
  };
  show(ROWS);
  return node;
}

function standings(part) {
  const least = Math.min(...part.standings.map((each) => each.low));
  const most = Math.max(...part.standings.map((each) => each.high));
  const rows = part.standings.map((each) => [
    [el("b", {}, each.name), each.learning && "*"], Math.round(each.rating),
    `${Math.round(each.low)} to ${Math.round(each.high)}`, range(each, least, most),
    [`${each.wins}-${each.ties}-${each.losses}`, each.forfeits > 0 && ` (${each.forfeits} forfeited)`]]);
  const learned = part.standings.some((each) => each.learning);
  const note = `Elo, around a mean of 1500.${learned ? " * A learner: the average of its curve." : ""}`;
  return card("standings", "Standings", part.engine, note,
    table(["Player", "Rating", "95% interval", "", "Won-tied-lost"], rows, "standings"), rows.length > 6);
}

// What each match is filed under, for the player on one side of it.
const SPLITS = [
  ["cross", "Cross table", "against", (match, side) => match.players[1 - side]],
  ["by-map", "By map", "on", (match) => match.map],
  ["by-race", "By the opponent's race", "against", (match, side) => match.races[1 - side]],
];

function split(part, matchList, [id, title, preposition, keyOf]) {
  const names = part.standings.map((each) => each.name);
  const filed = new Map(names.map((name) => [name, new Map()]));
  for (const match of part.matches.filter((each) => each.counted)) {
    match.players.forEach((name, side) => {
      const cells = filed.get(name), key = keyOf(match, side);
      if (!cells.has(key)) cells.set(key, { tally: [0, 0, 0], matches: new Set() });
      cells.get(key).tally[match.winner === null ? 1 : match.winner === side ? 0 : 2]++;
      cells.get(key).matches.add(match);
    });
  }
  const all = [...filed.values()];
  if (id !== "cross" && all.every((cells) => cells.size < 2)) return null;
  const keys = id === "cross" ? names : [...new Set(all.flatMap((cells) => [...cells.keys()]))].filter(Boolean).sort();
  const rows = names.map((name) => [el("b", {}, name), ...keys.map((key) => {
    const { tally, matches } = filed.get(name).get(key) ?? {};
    const score = tally && (tally[0] + tally[1] / 2) / matches.size;
    const narrow = () => matchList.narrow((match) => matches.has(match), `${name} ${preposition} ${key}`);
    return tally && tinted(2 * score - 1, link(percent(score), narrow), el("small", {}, tally.join("-")));
  })]);
  return card(id, title, part.engine, `The row's score ${preposition} the column. Click one for its matches.`,
    table(["", ...keys], rows, "heat"), keys.length > 6);
}

function curves(part) {
  const lines = part.learners.map(({ name, engine, window, points }) => ({
    name: `${name}, over ${window} matches (${engineName(engine)})`,
    points: points.map(([match, ...shares]) => [match, ...shares.map((share) => 100 * share)]),
  }));
  return card("curves", "Learning curves", part.engine, "The score over the latest matches, with its 95% interval.",
    lineChart(lines, "matches played", "score, %", [0, 100]));
}

function weapons(part) {
  const groups = new Map();
  for (const rule of part.rules.filter((each) => each.kind === "weapon" && each.support && each.engine !== "taught")) {
    const key = JSON.stringify([rule.owner, rule.engine, rule.version]);
    groups.set(key, [...(groups.get(key) ?? []), rule]);
  }
  return [...groups.values()].map((rules, place) => {
    const bands = [...new Set(rules.map((rule) => rule.if.distance[0]))].sort((a, b) => a - b);
    const best = Math.max(...rules.map((rule) => rule.then.effectiveness), 0.01);
    const rows = [...new Set(rules.map((rule) => rule.if.weapon))].sort().map((weapon) => [weapon, ...bands.map((low) => {
      const rule = rules.find((each) => each.if.weapon === weapon && each.if.distance[0] === low);
      const value = rule?.then.effectiveness;
      return rule && tinted(value / best, link(percent(value), () => showRule(part, rule)));
    })]);
    const { owner, engine } = rules[0];
    return card(`weapons-${place}`, `Weapon against distance${owner && `: ${owner}`}`, engine,
      "The chance of a kill in a second of fire, from each distance on.", table(["", ...bands], rows, "heat dense"));
  });
}

const confidence = (rule) =>
  percent(rule.confidence) + (rule.interval ? ` (${rule.interval.map(percent).join(" to ")})` : "");

function ruleList(part) {
  const owned = part.rules.some((rule) => rule.owner);
  const row = (rule) => [
    ...(owned ? [rule.owner] : []), rule.kind, link(rule.text, () => showRule(part, rule)),
    `${count(rule.support)}x`, confidence(rule), engineName(rule.engine)];
  return card("rules", "Rules", part.engine, "What memory holds. Click one for its evidence.",
    searchable("rules", part.rules, (rule) => [rule.id, rule.owner, rule.kind, rule.text, engineName(rule.engine)],
      [...(owned ? ["Player"] : []), "Kind", "Rule", "Seen", "Confidence", "Engine"], row), true);
}

function showRule(part, rule) {
  const rows = [...rule.episodes].reverse().map((id) => {
    const match = part.matches.find((each) => each.episodes.includes(id));
    const absent = rule.engine === "taught" ? `taught by a person: famml episodes forget ${id} removes it` : "not in this report";
    return [id, match ? link(`Match ${match.number}: ${match.text}`, () => showMatch(part, match)) : absent];
  });
  popUp(el("h2", {}, rule.text, badge(rule.engine)),
    el("p", {}, `Rule ${rule.id}, seen ${count(rule.support)}x in version ${rule.version || "unknown"}; confidence ${confidence(rule)}.`),
    rows.length ? table(["Latest episodes behind it", ""], rows) : el("p", {}, "It names no single episode."));
}

// The winner's first, as in the match's text.
const races = (match) => (match.winner ? [...match.races].reverse() : match.races).map((race) => race || "?").join(" v ");

function matchList(part) {
  const placed = part.matches.some((match) => match.map), { raced } = part;
  const columns = (...all) => all.filter((_, at) => (at !== 2 || raced) && (at !== 3 || placed));
  return searchable("matches", [...part.matches].reverse(),
    (match) => [match.number, match.text, match.map, races(match), engineName(match.engine)],
    columns("Match", "Result", "Races", "Map", "Length", "Engine"),
    (match) => columns(match.number, link(match.text, () => showMatch(part, match)), races(match), match.map,
      clock(match.seconds), engineName(match.engine)));
}

function showMatch(part, match) {
  const [step, xTitle, yTitle] = part.course;
  const lines = match.timeline
    .map((values, side) => ({ name: match.players[side], points: values.map((value, at) => [at * step, value]) }))
    .filter((line) => line.points.length);
  const events = match.episodes.flatMap((id, side) => {
    const shown = id && Object.hasOwn(part.events, id) && part.events[id];
    return id ? [el("h3", {}, `${match.players[side]}: episode ${id}`),
      shown && table(shown.headings, shown.rows),
      !shown?.whole && el("p", {}, "For all of its events, run famml episodes show in the player's home.")] : [];
  });
  popUp(el("h2", {}, `Match ${match.number}: ${match.text}`, badge(match.engine)),
    el("p", {}, [part.raced && races(match), match.map, clock(match.seconds), match.log && `log: ${match.log}`].filter(Boolean).join(" · ")),
    lines.length > 0 && lineChart(lines, xTitle, yTitle), events);
}

function showPart(part) {
  const matches = matchList(part);
  const caveat = part.engine.includes("practice") ? " The practice server is a simulation, not the real game." : "";
  document.title = `${part.name} · famml`;
  document.querySelector("main").replaceChildren(...[
    el("header", {}, el("h1", {}, part.name, badge(part.engine)),
      el("p", {}, `${part.title}, ${count(part.matches.length)} matches, as of ${FACTS.written}.${caveat}`),
      part.test && el("p", { class: "verdict" }, part.test.text, badge(part.engine))),
    part.standings && standings(part),
    ...(part.standings ? SPLITS.map((each) => split(part, matches, each)) : []),
    part.learners.length > 0 && curves(part),
    ...weapons(part),
    part.rules.length > 0 && ruleList(part),
    part.matches.length > 0 && card("matches", "Matches", part.engine, "The latest first. Click one for its timeline.", matches, true),
  ].filter(Boolean));
  if (FACTS.parts.length > 1) {
    document.querySelector("nav").replaceChildren(...FACTS.parts.map((each) =>
      el("button", { "aria-current": each === part, onclick: () => showPart(each) }, each.name)));
  }
}

showPart(FACTS.parts[0]);
