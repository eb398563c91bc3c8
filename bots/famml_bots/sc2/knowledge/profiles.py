"""What an opponent does, as plain data: from the outlines of all their games."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from statistics import median_low
from typing import Any, TypeVar

from famml_bots.sc2.knowledge.outlines import Outline, Play
from famml_bots.sc2.knowledge.tactics import TACTICS
from famml_bots.sc2.roster import ROSTERS
from famml_core.schema.rules import wilson

LIKE_GAMES = 5
"""So many games of one matchup tell a habit from chance."""
USUAL = 0.25
"""A timing or a unit is listed if it is in this share of a matchup's games."""
MAIN_UNITS, REASONS_KEPT = 2, 10

Row = dict[str, Any]
Key = TypeVar("Key", bound=Hashable)


def profile(games: Sequence[Outline], choices: Sequence[Row]) -> Row:
    """Of one player's games, the latest last. All is from their side but `choices`, which are ours.

    The keys are described in the help of `famml opponents`.
    """
    replayed = [each for each in games if each.engine == "replay"]
    found = {
        "name": (replayed or games)[-1].own.name,
        "ids": sorted({each.opponent for each in games} - {""}),
        **_record(games),
        "engines": dict(Counter(each.engine for each in games)),
        "matchups": _records(games, "matchup", lambda game: [(_matchup(game),)]),
        "maps": _records(games, "map", lambda game: [(game.map,)]),
        "openings": _records(games, "matchup engine name", _opening),
        "tactics": _tactics(games),
        "timings": [*_timings(games)],
        "armies": [*_armies(games)],
        "beaten_by": _beaten_by(games),
        "choices": _choices(choices),
        "episodes": [each.id for each in games if each.id],
    }
    return found | {"lacking": dict(_lacking(found))}


def _record(games: Sequence[Outline]) -> Row:
    results = Counter(each.result for each in games)
    return {"games": len(games), "wins": results["victory"], "losses": results["defeat"]}


def _grouped(
    games: Iterable[Outline], keys: Callable[[Outline], Iterable[Key]]
) -> list[tuple[Key, list[Outline]]]:
    """The largest group first."""
    groups = defaultdict(list)
    for game in games:
        for key in keys(game):
            groups[key].append(game)
    return sorted(groups.items(), key=lambda group: (-len(group[1]), str(group[0])))


def _records(
    games: Sequence[Outline], names: str, keys: Callable[[Outline], Iterable[tuple[str, ...]]]
) -> list[Row]:
    groups = _grouped(games, keys)
    return [dict(zip(names.split(), key, strict=True)) | _record(each) for key, each in groups]


def _matchup(game: Outline) -> str:
    return f"{game.own.race[:1] or '?'}v{game.enemy.race[:1] or '?'}"


def _opening(game: Outline) -> list[tuple[str, ...]]:
    return [(_matchup(game), game.engine, game.own.opening)] if game.own.opening else []


def _tactics(games: Sequence[Outline]) -> list[Row]:
    known = [(each.own.tactics, each) for each in games if each.own.tactics is not None]
    return [
        {"name": name, **_record([game for used, game in known if name in used]), "of": len(known)}
        for name in (TACTICS if known else ())
    ]


def _alike(games: Sequence[Outline]) -> Iterator[tuple[Row, list[Outline]]]:
    """What a bot saw is not mixed with what a replay shows, nor one start with another."""
    for key, alike in _grouped(games, lambda game: [(_matchup(game), game.engine, game.workers)]):
        yield dict(zip(("matchup", "engine", "workers"), key, strict=True)), alike


def _timings(games: Sequence[Outline]) -> Iterator[Row]:
    for about, alike in _alike(games):
        roster, rows = ROSTERS.get(alike[0].own.race), list[Row]()
        for name, having in _grouped(alike, lambda game: game.own.first):
            if roster and name in roster.landmarks + roster.units and _is_usual(having, alike):
                seconds = [each.own.first[name] for each in having]
                times = {"name": name, "second": median_low(seconds), "earliest": min(seconds)}
                rows.append(about | times | {"games": len(having), "of": len(alike)})
        yield from sorted(rows, key=lambda row: row["second"])


def _armies(games: Sequence[Outline]) -> Iterator[Row]:
    for about, alike in _alike(games):
        for name, having in _grouped(alike, lambda game: game.own.army):
            if _is_usual(having, alike):
                count = median_low(each.own.army[name] for each in having)
                yield about | {"name": name, "count": count, "games": len(having), "of": len(alike)}


def _is_usual(having: Sequence[Outline], alike: Sequence[Outline]) -> bool:
    return len(having) >= USUAL * len(alike)


def _beaten_by(games: Sequence[Outline]) -> list[Row]:
    """What they lost to at least as often as they lose at all, the surest first."""
    usual = _record(games)["losses"] / len(games)
    rows = _records(games, "kind name", lambda game: _traits(game.enemy))
    rows = [row for row in rows if row["losses"] and row["losses"] / row["games"] >= usual]
    rows = [row for row in rows if row["losses"] > 1] or rows
    rows.sort(key=lambda row: -wilson(row["losses"] / row["games"], row["games"])[0])
    return rows[:REASONS_KEPT]


def _traits(play: Play) -> list[tuple[str, ...]]:
    main = [name for name, _ in Counter(play.army).most_common(MAIN_UNITS)]
    traits = {"opening": [play.opening], "tactic": play.tactics or [], "army": main}
    traits["player"] = [play.name]
    return [(kind, name) for kind, names in traits.items() for name in names if name]


def _choices(outcomes: Sequence[Row]) -> list[Row]:
    """One row for each option in each engine, whichever races the two sides played."""
    rows: dict[tuple[str, ...], Row] = {}
    for each in outcomes:
        known = rows.get(key := (each["engine"], each["decision"], each["option"]), {})
        rows[key] = each | {n: each[n] + known.get(n, 0) for n in ("games", "wins", "losses")}
    return [rows[key] for key in sorted(rows)]


def _lacking(found: Row) -> Iterator[tuple[str, str]]:
    """For each part that is empty or thin, what it would take."""
    scouted = "a replay of theirs, or a match in which the bot scouts them by 4:00"
    few = found["matchups"][0]["games"] < LIKE_GAMES
    for key in "openings", "tactics", "timings", "armies":
        if not found[key]:
            yield key, scouted
        elif few:
            yield key, "five like games, to tell a habit from chance"
    if not found["beaten_by"]:
        yield "beaten_by", "more losses" if found["losses"] else "a game that they lost"
    if not found["choices"]:
        yield "choices", "a match against them in which the bot chooses, as by memory.choose"
