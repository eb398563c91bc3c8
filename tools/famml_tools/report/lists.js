// The lists of games, players and rules. Only the rows in view are drawn, and the address holds the filters.

const ROWS = 15;
const TALLIED = ["victory", "defeat", "tie"];
const RESULTS = new Map([["victory", "won"], ["defeat", "lost"], ["tie", "tied"], ["none", "no result"]]);

const holds = (text, part) => text.toLowerCase().includes(part.trim().toLowerCase());
const holdsAll = (texts, words) => words.split(/\s+/).every((word) => holds(texts.join(" "), word));
const distinct = (values) => [...new Set(values)].filter(Boolean).sort((a, b) => a.localeCompare(b));

// A field that sets one key of the address. With `options`, pairs of a value and its words, it is a choice.
function filter(label, key, options) {
  const value = asked(key);
  if (options && value && !options.some(([each]) => each === value)) options.push([value, value]);
  const field = options
    ? el("select", {}, [["", "any"], ...options].map(([value, words]) => el("option", { value }, words)))
    : el("input", { type: "search", autocomplete: "off" });
  Object.assign(field, { name: key, value, ariaLabel: label });
  return el("label", {}, label, field);
}

// `find()` gives the items that the address asks for, among `total`.
function list(id, what, total, filters, find, headings, row) {
  const status = el("span", { role: "status" }), rows = el("div"), length = `${id}-rows`;
  const fields = filters.filter(Boolean), shown = () => Math.max(Number(asked(length)) || 0, ROWS);
  const inputs = fields.map((label) => label.lastChild);
  const more = el("button", { onclick: () => {
    const first = shown();
    amend({ [length]: 2 * first });
    show();
    rows.querySelectorAll("tbody tr")[first].querySelector("a").focus();
  } }, "Show more");
  const clear = el("button", { onclick: () => {
    amend(Object.fromEntries(inputs.map((each) => [each.name, (each.value = "")])), true);
    show();
    inputs[0].focus();
  } }, "Clear");
  function show() {
    const found = find();
    status.textContent = `${count(found.length)} of ${count(total)} ${what}`;
    rows.replaceChildren(found.length ? table(headings, found.slice(0, shown()).map(row), "list") : "");
    more.hidden = found.length <= shown();
    clear.hidden = !inputs.some((each) => each.value);
  }
  // A choice is a step of the history, and so is the first letter typed.
  const oninput = ({ target }) => {
    amend({ [target.name]: target.value, [length]: "" }, target.tagName === "SELECT" || !asked(target.name));
    show();
  };
  show();
  return el("div", {}, el("div", { class: "filters", oninput }, fields), el("p", {}, status, " ", clear), rows, el("p", {}, more));
}

// A game from the side of one player.
function sideOf(match, side) {
  const team = (place) => match.teams?.[place] ?? place, places = [...match.players.keys()];
  const ours = [side, ...places.filter((place) => place !== side && team(place) === team(side))];
  const theirs = places.filter((place) => team(place) !== team(side));
  const letters = (some) => some.map((place) => match.races[place]?.[0]?.toUpperCase() ?? "?").join("");
  return {
    match, name: match.players[side], result: match.results[side] ?? "none",
    seen: side === 0 || !match.own, // A played match is told from its bot's side, unless a player is asked for.
    team: ours.map((place) => match.players[place]), enemies: theirs.map((place) => match.players[place]),
    matchup: match.races.some(Boolean) ? `${letters(ours)}v${letters(theirs)}` : "",
  };
}

// For each game, the latest first, all of its sides.
const sidesOf = (part) =>
  (part.sides ??= part.matches.map((match) => match.players.map((_, side) => sideOf(match, side))).reverse());

// Each player's games, won, lost and tied.
function recordsOf(part) {
  if (!part.records) {
    const blank = () => ({ games: 0, tally: [0, 0, 0] });
    part.records = new Map(part.opponents.map(([name, pack]) => [name, { ...blank(), pack }]));
    for (const { name, result } of sidesOf(part).flat()) {
      if (!part.records.has(name)) part.records.set(name, blank());
      part.records.get(name).games++;
      if (result !== "none") part.records.get(name).tally[TALLIED.indexOf(result)]++;
    }
  }
  return part.records;
}

function outcome({ match, team, enemies, result }) {
  const verb = { victory: "beat", defeat: "lost to", tie: "tied with" }[result] ?? "against";
  if (!enemies.length) return `${team.join(", ")}: ${RESULTS.get(result)}`;
  return `${team.join(", ")} ${verb} ${enemies.join(", ")}${match.status ? ` (${match.status})` : ""}`;
}

// The side from which a game is told when no filter picks one: its bot's, or else its winner's.
const usualSide = (sides) => sides.find((side) => side.seen && side.result === "victory") ?? sides[0];

// The games of a part, or of one player.
function gameList(part, player) {
  const games = sidesOf(part).map((sides) => sides.filter((side) => player == null || side.name === player))
    .filter((sides) => sides.length);
  const matchups = part.raced ? distinct(games.flat().map((side) => side.matchup)) : [];
  const maps = distinct(games.map(([side]) => side.match.map));
  const choice = (label, key, values) => values.length > 0 && filter(label, key, values.map((each) => [each, each]));
  // A whole name comes before a part of one.
  const called = (typed) => (recordsOf(part).has(typed) ? (name) => name === typed : (name) => holds(name, typed));
  function find() {
    const [who, against, result, matchup, map] = ["player", "against", "result", "matchup", "map"].map(asked);
    const isWho = called(who), isAgainst = called(against);
    const fits = (side) =>
      (who ? isWho(side.name) : side.seen || player != null) && (!against || side.enemies.some(isAgainst)) &&
      (!result || side.result === result) && (!map || side.match.map === map) &&
      (!matchup || side.matchup === matchup || (matchup[0] === "v" && side.matchup.endsWith(matchup)));
    return games.map((sides) => usualSide(sides.filter(fits))).filter(Boolean);
  }
  const columns = (...all) => all.filter((_, at) => (at !== 1 || matchups.length) && (at !== 2 || maps.length));
  const body = list("games", "games", games.length, [
    player == null && filter("Player", "player"), filter("Against", "against"), filter("Result", "result", [...RESULTS]),
    choice("Matchup", "matchup", [...matchups, ...distinct(matchups.map((each) => each.slice(each.indexOf("v"))))]),
    choice("Map", "map", maps)],
  find, columns("Game", "Matchup", "Map", "Length", part.standings ? "Match" : "Played", "Engine"),
  (side) => {
    const { match } = side, isPlain = !match.text || (match.counted && match.text === outcome(sideOf(match, +(match.results[1] === "victory"))));
    return columns(link(isPlain ? outcome(side) : match.text, part, { game: match.key }), side.matchup, match.map,
      clock(match.seconds), part.standings ? `#${match.key}` : match.played?.slice(0, 10), engineName(match.engine));
  });
  return card("matches", "Games", player == null && part.engine, "The latest first. A result and a matchup are from the side that is named first.", body, true);
}

function playerList(part) {
  const players = [...recordsOf(part)].sort(([, a], [, b]) => b.games - a.games);
  return card("opponents", "Players and opponents", part.engine, "Those with the most games first.",
    list("players", "players", players.length, [filter("Search players", "players")],
      () => { const typed = asked("players"); return players.filter(([name]) => holds(name, typed)); },
      ["Name", "Games", "Won-lost-tied"],
      ([name, { games, tally }]) => [playerLink(part, name), counted(games, "game"), tally.join("-")]), true);
}

const confidence = (rule) =>
  percent(rule.confidence) + (rule.interval ? ` (${rule.interval.map(percent).join(" to ")})` : "");

function ruleList(part) {
  const owned = part.rules.some((rule) => rule.owner);
  const row = (rule) => [ruleLink(part, rule, rule.text), ...(owned ? [rule.owner] : []), rule.kind,
    `${count(rule.support)}x`, confidence(rule), engineName(rule.engine)];
  function find() {
    const words = asked("rules");
    return part.rules.filter((rule) => holdsAll([rule.id, rule.owner, rule.kind, rule.text, engineName(rule.engine)], words));
  }
  return card("rules", "Rules", part.engine, "What memory holds. Each leads to its evidence.",
    list("rules", "rules", part.rules.length, [filter("Search rules", "rules")], find,
      ["Rule", ...(owned ? ["Player"] : []), "Kind", "Seen", "Confidence", "Engine"], row), true);
}
