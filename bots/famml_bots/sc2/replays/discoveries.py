"""Rules of no kind that anyone named: what goes with winning, and with a refused order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np

from famml_bots.sc2.replays.builds import MEASURES, SAMPLE_LOOPS, Build
from famml_bots.sc2.replays.game import release
from famml_bots.sc2.replays.roster import ROSTERS
from famml_core import Discovery, Episode, Flags, Name, Number, Rule, Schema, Symbol
from replay_store.sc2replay import LOOPS_A_SECOND
from replay_store.selection import is_release

SECOND = 360
"""When a game is looked at. It must go on for a minute more, or the result would be plain."""
_SAMPLE = int(SECOND * LOOPS_A_SECOND / SAMPLE_LOOPS)

_STANDING = {
    "workers": ("workers",),
    "income": ("minerals_income", "gas_income"),
    "army": ("minerals_current_army", "gas_current_army"),
    "unspent": ("minerals", "gas"),
}
_AMOUNTS = [f"{name}{lead}_at_6min" for name in (*_STANDING, "bases") for lead in ("", "_lead")]
_TECH = [name for roster in ROSTERS.values() for name in roster.landmarks[2:]]
_POSITION = Schema(
    Symbol("race", ROSTERS),
    Symbol("versus", ROSTERS),
    *(Number(name, -20_000, 20_000, whole=True, clip=True) for name in _AMOUNTS),
    Flags("has", _TECH),
    Symbol("result", ["victory", "defeat"]),
)
_ORDER = Schema(
    Name("action"),
    Name("goal"),
    *(Number(name, 0, 50_000, clip=True) for name in ("minerals", "gas", "supply")),
    Symbol("outcome", ["paid", "refused", "failed"]),
)


def from_replays(builds: Iterable[Build]) -> Iterator[Rule]:
    games = defaultdict(list)
    for build in builds:
        decided = build.result in ("victory", "defeat") and build.seconds > SECOND + 60
        if decided and len(build.stats) > _SAMPLE:
            games[build.id, build.version].append(build)
    discovery = Discovery(_POSITION, "result")
    for (id, _), sides in games.items():
        discovery.absorb(Episode.of(id, (_position(*pair) for pair in permutations(sides, 2))))
    version = max((version for _, version in games), key=release, default="")
    return (replace(rule, engine="replay", version=version) for rule in discovery.rules())


def _position(build: Build, enemy: Build) -> dict[str, Any]:
    ours, theirs = _standing(build), _standing(enemy)
    names = ROSTERS[build.race].names
    made = {names[place] for place in build.made[build.made[:, 1] <= SECOND, 0].tolist()}
    return {
        "race": build.race,
        "versus": build.versus,
        **{f"{name}_at_6min": amount for name, amount in ours.items()},
        **{f"{name}_lead_at_6min": amount - theirs[name] for name, amount in ours.items()},
        "has": made.intersection(_TECH),
        "result": build.result,
    }


def _standing(build: Build) -> dict[str, int]:
    sample = dict(zip(MEASURES, build.stats[_SAMPLE].tolist(), strict=True))
    standing = {name: sum(sample[part] for part in parts) for name, parts in _STANDING.items()}
    base = ROSTERS[build.race].places[ROSTERS[build.race].base]
    bases = np.sum((build.made[:, 0] == base) & (build.made[:, 1] <= SECOND))
    return standing | {"bases": int(bases)}


class Orders:
    """A bot's own orders, by engine. A new release of the game starts the sample afresh."""

    def __init__(self) -> None:
        self._samples: dict[str, tuple[str, Discovery]] = {}

    def absorb(self, episode: Episode) -> None:
        known = self._samples.get(episode.engine)
        if not known or release(episode.version)[:3] > release(known[0])[:3]:
            known = self._samples[episode.engine] = episode.version, Discovery(_ORDER, "outcome")
        if release(episode.version)[:3] == release(known[0])[:3]:
            known[1].absorb(episode)

    def rules(self, version: str = "") -> Iterator[Rule]:
        for engine, (known, discovery) in sorted(self._samples.items()):
            for rule in discovery.rules() if not version or is_release(known, version) else ():
                yield replace(rule, engine=engine, version=known)

    def snapshot(self) -> dict[str, Any]:
        return {engine: [v, each.snapshot()] for engine, (v, each) in self._samples.items()}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        for engine, (version, saved) in snapshot.items():
            self._samples[engine] = version, Discovery(_ORDER, "outcome")
            self._samples[engine][1].restore(saved)
