"""Rules of no kind that anyone named: what goes with winning, and with a refused order."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np

from famml_bots.memory import Estimator
from famml_bots.noticing import Noticing
from famml_bots.sc2.knowledge.history import SAMPLE_LOOPS, TOTALS, History
from famml_bots.sc2.knowledge.sides import Sides
from famml_bots.sc2.roster import ROSTERS
from famml_core import Discovery, Episode, Flags, Name, Number, Rule, Schema, Symbol
from famml_core.memory.precedence import is_release, release
from famml_core.schema.layout import Packed
from replay_store.sc2replay import LOOPS_A_SECOND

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


class Positions(Noticing[None], Estimator):
    """How both players stand, against the result. It reads the replays from history."""

    kind = Discovery.kind

    def __init__(self, history: History) -> None:
        self._history = history

    def rules_of(self, version: str) -> Iterator[Rule]:
        games = defaultdict(list)
        for race in ROSTERS:
            for ids in self._history.sides(race).values():
                for game, standing in _standings(Sides(race, [(self._history, ids)])):
                    if is_release(game.version, version):
                        games[game.id, game.version].append(standing)
        discovery = Discovery(_POSITION, "result")
        for (id, _), sides in games.items():
            discovery.absorb(Episode.of(id, (_position(*pair) for pair in permutations(sides, 2))))
        newest = max((each for _, each in games), key=release, default="")
        return (replace(rule, version=newest) for rule in discovery.rules())


def _standings(sides: Sides) -> Iterator[tuple[Episode, dict[str, Any]]]:
    made = sides.made
    for game, counts, sample in zip(
        made.episodes, made.counts(SECOND), sides.totals[:, _SAMPLE], strict=True
    ):
        about, totals = game.about, dict(zip(TOTALS, sample.tolist(), strict=True))
        decided = about["result"] in ("victory", "defeat") and about["seconds"] > SECOND + 60
        if decided and not np.isnan(sample[0]):
            amounts = {
                name: sum(totals[part] for part in parts) for name, parts in _STANDING.items()
            }
            amounts["bases"] = counts[made.places[sides.roster.base]]
            has = {name for name in _TECH if name in made.places and counts[made.places[name]]}
            yield game, {**about, "has": has, "amounts": amounts}


def _position(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> dict[str, Any]:
    position = {name: ours[name] for name in ("race", "versus", "has", "result")}
    for name, amount in ours["amounts"].items():
        position[f"{name}_at_6min"] = amount
        position[f"{name}_lead_at_6min"] = amount - theirs["amounts"][name]
    return position


class Outcomes(Noticing[Packed], Estimator):
    """A bot's own orders. A new release of the game starts the sample afresh."""

    kind = Discovery.kind

    def __init__(self) -> None:
        self._version, self._discovery = "", Discovery(_ORDER, "outcome")

    def notice(self, episode: Episode) -> Packed:
        orders = {name: episode.column(name) for name in _ORDER}
        return self._discovery.prepared(Episode(episode.id, orders))

    def tally(self, episode: Episode, orders: Packed) -> None:
        if release(episode.version)[:3] > release(self._version)[:3]:
            self._version, self._discovery = episode.version, Discovery(_ORDER, "outcome")
        if release(episode.version)[:3] == release(self._version)[:3]:
            self._discovery.keep(episode.id, orders)

    def rules_of(self, version: str) -> Iterator[Rule]:
        rules = self._discovery.rules() if is_release(self._version, version) else ()
        return (replace(rule, version=self._version) for rule in rules)

    def snapshot(self) -> list[Any]:
        return [self._version, self._discovery.snapshot()]

    def restore(self, snapshot: list[Any]) -> None:
        self._version = snapshot[0]
        self._discovery.restore(snapshot[1])
