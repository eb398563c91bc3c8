// The tables and curves of a part's first page.

function standings(part) {
  const least = Math.min(...part.standings.map((each) => each.low));
  const most = Math.max(...part.standings.map((each) => each.high));
  const rows = part.standings.map((each) => [
    [playerLink(part, each.name), each.learning && "*"], Math.round(each.rating),
    `${Math.round(each.low)} to ${Math.round(each.high)}`, range(each, least, most),
    [`${each.wins}-${each.losses}-${each.ties}`, each.forfeits > 0 && ` (${each.forfeits} forfeited)`]]);
  const learned = part.standings.some((each) => each.learning);
  const note = `Elo, around a mean of 1500.${learned ? " * A learner: the average of its curve." : ""}`;
  return card("standings", "Standings", part.engine, note,
    table(["Player", "Rating", "95% interval", "", "Won-lost-tied"], rows, "standings"), rows.length > 6);
}

// What each match is filed under, for the player on one side of it, and the filter that finds it.
const SPLITS = [
  ["cross", "Cross table", "against", (match, side) => match.players[1 - side], (against) => ({ against })],
  ["by-map", "By map", "on", (match) => match.map, (map) => ({ map })],
  ["by-race", "By the opponent's race", "against", (match, side) => match.races[1 - side],
    (race) => ({ matchup: `v${race[0].toUpperCase()}` })],
];

function split(part, [id, title, preposition, keyOf, filterOf]) {
  const names = part.standings.map((each) => each.name);
  const filed = new Map(names.map((name) => [name, new Map()]));
  for (const match of part.matches.filter((each) => each.counted)) {
    match.players.forEach((name, side) => {
      const cells = filed.get(name), key = keyOf(match, side);
      if (!cells.has(key)) cells.set(key, [0, 0, 0]);
      cells.get(key)[TALLIED.indexOf(match.results[side])]++;
    });
  }
  const all = [...filed.values()];
  if (id !== "cross" && all.every((cells) => cells.size < 2)) return null;
  const keys = id === "cross" ? names : [...new Set(all.flatMap((cells) => [...cells.keys()]))].filter(Boolean).sort();
  const rows = names.map((name) => [playerLink(part, name), ...keys.map((key) => {
    const tally = filed.get(name).get(key);
    if (!tally) return null;
    const score = (tally[0] + tally[1] / 2) / (tally[0] + tally[1] + tally[2]);
    const games = link(percent(score), part, { player: name, ...filterOf(key), at: "matches" });
    games.ariaLabel = `${name} ${preposition} ${key}: ${percent(score)}`;
    return tinted(2 * score - 1, games, el("small", {}, tally.join("-")));
  })]);
  return card(id, title, part.engine, `The row's score ${preposition} the column. Each leads to its games.`,
    table(["", ...keys], rows, "heat"), keys.length > 6);
}

function curves(part) {
  const lines = part.learners.map(({ name, engine, window, points }) => ({
    name: `${name}, over ${window} ${window === 1 ? "match" : "matches"} (${engineName(engine)})`,
    points: points.map(([match, ...shares]) => [match, ...shares.map((share) => 100 * share)]),
  }));
  return card("curves", "Learning curves", distinct(part.learners.map((each) => each.engine)).join(", "),
    "The score over the latest matches, with its 95% interval.",
    lineChart(lines, "matches played", "%"));
}

function weapons(part) {
  const attack = (rule) => rule.if.weapon + (rule.if.mode === "alternate" ? " alt" : "");
  const groups = new Map();
  for (const rule of part.rules.filter((each) => each.kind === "weapon" && each.support && each.engine !== "taught")) {
    const key = JSON.stringify([rule.owner, rule.engine, rule.version]);
    groups.set(key, [...(groups.get(key) ?? []), rule]);
  }
  return [...groups.values()].map((rules, place) => {
    const bands = [...new Set(rules.map((rule) => rule.if.distance[0]))].sort((a, b) => a - b);
    const best = Math.max(...rules.map((rule) => rule.then.effectiveness), 0.01);
    const rows = [...new Set(rules.map((rule) => attack(rule)))].sort().map((weapon) => [weapon, ...bands.map((low) => {
      const rule = rules.find((each) => attack(each) === weapon && each.if.distance[0] === low);
      if (!rule) return null;
      const value = rule.then.effectiveness;
      return tinted((value / best) * rule.confidence, ruleLink(part, rule, percent(value)),
        rule.doubt && el("small", {}, `±${Math.max(Math.round(100 * rule.doubt), 1)}`),
        el("small", {}, `${count(rule.support)}x`));
    })]);
    const { owner, engine } = rules[0];
    return card(`weapons-${place}`, `Weapon against distance${owner && `: ${owner}`}`, engine,
      "The chance of a kill in a second of fire, from each distance on, with its standard error and the " +
      "fights behind it. The better and the surer a cell, the darker it is.",
      table(["", ...bands], rows, "heat dense"));
  });
}
