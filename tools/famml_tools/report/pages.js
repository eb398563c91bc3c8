// The page of a part, a game, a player or a rule. Each gives its title, and what stands under it.

// The sections of one page. The packs come last in the file, so that the first page need not wait for them.
async function unpack(pack, key) {
  if (document.readyState === "loading") await new Promise((done) => addEventListener("DOMContentLoaded", done));
  const bytes = Uint8Array.from(atob(document.querySelectorAll(".pack")[pack].textContent), (each) => each.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Map(await new Response(stream).json()).get(key);
}

function curve(lines, [step, xTitle, yTitle]) {
  const drawn = lines.filter(([, values]) => values.length)
    .map(([name, values]) => ({ name, points: values.map((value, at) => [at * step, value]) }));
  return drawn.length > 0 && lineChart(drawn, xTitle, yTitle);
}

const PROSE_LETTERS = 50;
const endsInProse = (columns) => columns.length > 2 && columns.at(-1).some((cell) => cell.length > PROSE_LETTERS);

// A long table shows its start, until the address asks for all of it.
function folded(id, headings, columns) {
  const rows = columns[0].map((_, at) => columns.map((column) => column[at]));
  const kind = endsInProse(columns) ? "prose" : "";
  if (rows.length <= 2 * ROWS || asked(id)) return table(headings, rows, kind);
  const node = el("div", { tabindex: -1 }, table(headings, rows.slice(0, ROWS), kind), el("p", {}, el("button", { onclick: () => {
    amend({ [id]: "all" });
    node.replaceChildren(table(headings, rows, kind));
    node.focus({ preventScroll: true });
  } }, `Show all ${count(rows.length)}`)));
  return node;
}

function sections(part, packed, prefix = "") {
  return packed.map(({ title, note, table: [headings, columns] = [[], []], lines, axes, spots, ground }, place) => {
    const summed = (changes, sum = 0) => changes.map((change) => (sum += change));
    const node = card(`section-${prefix}${place}`, title, "", note, [
      lines && curve(lines.map(([name, changes]) => [name, summed(changes)]), axes ?? part.course),
      spots?.some(([, each]) => each.length) && spotMap(spots, ground),
      columns.length > 0 && folded(`rows-${prefix}${place}`, headings, columns)],
    headings.length > (endsInProse(columns) ? 3 : 5));
    node.classList.toggle("curve", Boolean(lines));
    return node;
  });
}

const caveatsOf = ({ caveats = [] }) => caveats.map((text) => el("p", { class: "verdict" }, text));

function partPage(part) {
  const caveat = part.engine.includes("practice") ? " The practice server is a simulation, not the real game." : "";
  const lists = [
    part.matches.length > 0 && gameList(part), recordsOf(part).size > 0 && playerList(part),
    part.rules.length > 0 && ruleList(part)].filter(Boolean);
  const jump = (node) => link(node.querySelector("h2").firstChild.data, part, { at: node.id });
  return {
    title: part.name, engine: part.engine,
    about: [el("p", {}, `${part.title}, ${counted(part.matches.length, "game")}, as of ${FACTS.written}.${caveat}`),
      ...caveatsOf(part),
      part.test && el("p", { class: "verdict" }, part.test.text, badge(part.engine)),
      el("nav", { "aria-label": "On this page" }, lists.map(jump))],
    body: [
      ...(part.standings ? [standings(part), ...SPLITS.map((each) => split(part, each))] : []),
      part.learners.length > 0 && curves(part), ...weapons(part), ...lists],
  };
}

const sidesOfGame = (match) => match.players.map((_, side) => sideOf(match, side));
const gameTitle = (match) => (match.text ? `Match ${match.key}: ${match.text}` : outcome(usualSide(sidesOfGame(match))));

async function gamePage(part, key) {
  const place = part.matches.findIndex((each) => each.key === key), match = part.matches[place];
  if (!match) return null;
  const course = match.timeline && curve(match.timeline.map((values, side) => [match.players[side], values]), part.course);
  const body = [course && card("course", "Course", "", "", course, true)];
  const isLeftOut = place < part.matches.length - FACTS.pages;
  for (const [side, id] of match.episodes.entries()) {
    if (!id) continue;
    if (match.episodes.length > 1) body.push(el("div", {}, el("h2", {}, `The side of ${match.players[side]}`), el("p", {}, `Episode ${id}`)));
    if (PACKS.has(id)) body.push(...sections(part, await unpack(PACKS.get(id), id), `${side}-`));
    else body.push(el("p", {}, isLeftOut
      ? `This report reviews only the latest ${counted(FACTS.pages, "game")}. For more, run famml report with a higher --pages.`
      : "The episode is no longer in the home, so there is no more to show."));
  }
  const players = match.players.flatMap((name, side) =>
    [side > 0 && ", ", playerLink(part, name), part.raced && match.races[side] ? ` (${match.races[side]})` : ""]);
  const facts = [match.map, clock(match.seconds), match.played?.slice(0, 10), match.file,
    !match.text && `episode ${match.key}`, match.log && `log: ${match.log}`].filter(Boolean);
  return { title: gameTitle(match), engine: match.engine, about: [el("p", {}, players, facts.map((each) => ` · ${each}`)), ...caveatsOf(match)], body };
}

async function playerPage(part, name) {
  const record = recordsOf(part).get(name);
  if (!record) return null;
  const sides = sidesOf(part).flat().filter((side) => side.name === name), [won, lost, tied] = record.tally;
  const tallies = new Map();
  for (const { enemies, result } of sides.filter((side) => side.result !== "none")) {
    for (const enemy of enemies) tallies.set(enemy, tallies.get(enemy) ?? [0, 0, 0]).get(enemy)[TALLIED.indexOf(result)]++;
  }
  const sum = ([, tally]) => tally[0] + tally[1] + tally[2], met = [...tallies].sort((a, b) => sum(b) - sum(a));
  return {
    title: name, engine: distinct(sides.map((side) => side.match.engine)).join(", "),
    about: [el("p", {}, `${counted(record.games, "game")} in this report: won ${count(won)}, lost ${count(lost)} and tied ${count(tied)}.`)],
    body: [
      ...("pack" in record ? sections(part, await unpack(record.pack, name)) : []),
      met.length > 0 && card("met", "Against each player", "", "", folded("rows-met", ["player", "won-lost-tied"],
        [met.map(([enemy]) => playerLink(part, enemy)), met.map(([, tally]) => tally.join("-"))])),
      sides.length > 0 && gameList(part, name)],
  };
}

function rulePage(part, id) {
  const rule = part.rules.find((each) => each.id === id && each.owner === asked("of") && each.version === asked("version"));
  if (!rule) return null;
  const rows = [...rule.episodes].reverse().map((id) => {
    const match = part.matches.find((each) => each.episodes.includes(id));
    const absent = rule.engine === "taught" ? `taught by a person: famml episodes forget ${id} removes it` : "not in this report";
    return [match ? link(gameTitle(match), part, { game: match.key }) : absent, id];
  });
  const doubt = rule.doubt ? `; standard error ${rule.doubt}` : "";
  return {
    title: rule.text, engine: rule.engine,
    about: [el("p", {}, `Rule ${rule.id}, seen ${count(rule.support)}x in version ${rule.version || "unknown"}; confidence ${confidence(rule)}${doubt}.`)],
    body: [card("evidence", "The latest episodes behind it", "", !rows.length && "It names no single episode.",
      rows.length > 0 && table(["Game", "Episode"], rows, "list"), true)],
  };
}
