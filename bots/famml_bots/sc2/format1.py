"""Reads the snapshots of format 1, which held ledgers, builds and meetings side by side."""

import math
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from famml_bots.sc2.knowledge.choices import OPENING, Choices, Sighting, sighted
from famml_bots.sc2.knowledge.history import History, meeting_of, side
from famml_bots.sc2.replays.firsts import FINISHED
from famml_bots.sc2.roster import ROSTERS
from famml_core import Episode, Number, ProceduralMemory, Schema
from famml_core.decisions.matches import Choice, Match
from famml_core.memory.precedence import release
from replay_store.sc2replay import LOOPS_A_SECOND


def upgraded(old: Mapping[str, Any], revision: int) -> Mapping[str, Any]:
    """The same knowledge as a snapshot of today's memory, with its rules yet to be stated."""
    if revision > 3:
        return old
    engines: dict[str, dict[str, Any]] = defaultdict(
        lambda: {"resource": {}, "tech": {"sides": {}, "attempts": {}}}
    )
    for engine, version, ledgers in old["requirements"]:
        engines[engine]["resource"][version] = {
            name: _payments(each) for name, each in ledgers.items()
        }
        tried = {name: _attempts(each) for name, each in ledgers.items() if engine != "replay"}
        engines[engine]["tech"]["attempts"][version] = tried
    for engine, race, habits in old.get("habits", ()):
        engines[engine].setdefault("procedure", {})[race] = habits
    for engine, sample in old.get("orders", {}).items():
        engines[engine]["discovered"] = sample

    histories, firsts = {engine: History(engine) for engine in engines}, defaultdict(list)
    choices: dict[str, Choices] = defaultdict(Choices)
    for engine, opponent, meetings in old.get("opponents", ()):
        for each in meetings:
            histories[engine].add(_meeting(opponent, each))
            _learn_opening(choices[engine], opponent, each)
    for engine, learned in choices.items():
        engines[engine][Choices.kind] = learned.snapshot()
    for game, table in _sides(old):
        histories["replay"].add(game)
        about = game.about
        firsts[about["race"]].append(
            ([game.id, game.version, about["player"], about["seconds"]], table)
        )
    if "replay" in engines:
        openings = old["openings"] | {"clusters": [*map(_cluster, old["openings"]["clusters"])]}
        engines["replay"] |= {"counter": old["counters"], "opening": openings}
        for race, found in firsts.items():
            sides, tables = zip(*found, strict=True)
            engines["replay"]["tech"]["sides"][race] = [sides, np.stack(tables)]
    for engine, history in histories.items():
        engines[engine]["history"] = history.snapshot()
    versions = {
        name: sorted(each["resource"], key=release) or [""] for name, each in engines.items()
    }
    return {"versions": versions, "engines": dict(engines)}


def _payments(ledger: Mapping[str, Any]) -> dict[str, Any]:
    short = {n: top for bank, had in ledger["refusals"] if had is None for n, top in bank.items()}
    return {"paid": ledger["paid"], "episodes": ledger["episodes"], "short": short}


def _attempts(ledger: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "always": ledger["always"],
        "refusals": [each for each in ledger["refusals"] if each[1] is not None],
        "accepted": sum(count for _, count in ledger["paid"].get("minerals", ())),
        "episodes": ledger["episodes"],
    }


def _cluster(old: Mapping[str, Any]) -> dict[str, Any]:
    """Its winners' steps were the rules of a procedural memory. They are dealt out by time."""
    timings = Schema(Number("nth", 1, 12, whole=True), Number("second", 0, 240, whole=True))
    memory = ProceduralMemory(timings, ROSTERS[old["race"]].structures)
    seconds: dict[tuple[int, str], list[float]] = defaultdict(list)
    if old["playbook"]:
        memory.restore(old["playbook"])
    for rule in memory.rules():
        low, high = rule.given["second"]
        middle = ((low or 0) + (240 if high is None else high)) / 2
        seconds[rule.given["nth"], rule.then["action"]] += [middle] * rule.support
    winners = [
        [(name, sorted(at)[n]) for (_, name), at in sorted(seconds.items()) if n < len(at)]
        for n in range(old["winners"])
    ]
    return {key: value for key, value in old.items() if key != "playbook"} | {"winners": winners}


def _learn_opening(choices: Choices, opponent: str, old: Mapping[str, Any]) -> None:
    seen = [Sighting(second, name, 0) for name, second in old["first_seen"].items()]
    seen += [Sighting(second, "", supply) for second, supply in old["army_seen"]]
    seconds, made = old["seconds"] or 0, [Choice(OPENING, old["opening"])] * bool(old["opening"])
    choices.learn(
        old["race"], Match(opponent, sighted(seen, seconds), made), old["result"], seconds
    )


def _meeting(opponent: str, old: Mapping[str, Any]) -> Episode:
    events = [
        *[{"second": 0, "opening": old["opening"]}] * bool(old["opening"]),
        *({"second": second, "type": name} for name, second in old["first_seen"].items()),
        *({"second": second, "supply": supply} for second, supply in old["army_seen"]),
        *({"supply": army, "reward": reward} for army, reward in old["attacks"]),
    ]
    about = {name: old[name] for name in ("race", "result", "seconds")}
    return meeting_of("", about | {"opponent": opponent}, events)


def _sides(old: Mapping[str, Any]) -> Iterator[tuple[Episode, Any]]:
    """Each build as an episode and its table of firsts; the two sides of a game together."""
    columns = {n: _unpacked(**c) if isinstance(c, dict) else c for n, c in old["builds"].items()}
    builds = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    for build in sorted(builds, key=lambda build: build["id"]):
        roster, firsts = ROSTERS[build["race"]], build["firsts"].astype(np.int64)
        made = [(roster.names[kind], at) for kind, at, fake in build["made"].tolist() if not fake]
        key = f"{zlib.crc32(build['made'].astype('<i4').tobytes()):08x}"
        for name, second in old.get("swaps", {}).get(key, {}).items():
            if all(each != name or at > second for each, at in made):
                made.append((name, second))
                firsts[roster.places[name], FINISHED] = math.floor(second * LOOPS_A_SECOND)
        about = {name: build[name] for name in ("race", "versus", "player", "result", "seconds")}
        about["workers"] = int(build["stats"][:1, 0].sum())
        yield side(build["id"], build["version"], about, made, build["stats"]), firsts


def _unpacked(planes: Any, lengths: list[int]) -> list[Any]:
    rows = np.ascontiguousarray(planes.T).view("<i4")[..., 0]
    return np.split(rows, np.cumsum(lengths)[:-1])
