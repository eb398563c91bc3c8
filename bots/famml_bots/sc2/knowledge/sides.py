"""One race's sides of replays, out of episodic memory and laid out for recall."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from famml_bots.sc2.knowledge.history import SAMPLES, TOTALS, History
from famml_bots.sc2.roster import RACE_OF, ROSTERS
from famml_core import Episode, Timelines
from famml_core.arrays import Bools, Doubles
from famml_core.memory.precedence import release

FEWEST_LASTING = 20
"""If fewer sides than this lasted until the time asked about, the longest stand in."""
FEWEST_OF_A_START = 5
"""So many sides must start with some number of workers, for their timings to be used."""

Layer = tuple[History, list[int]]


class Sides:
    """`made` has the race's roster first, and then every upgrade that history has."""

    def __init__(self, race: str, layers: Sequence[Layer]) -> None:
        self.roster, self._layers = ROSTERS[race], layers
        parts = [history.memory.timelines("type", "second", ids) for history, ids in layers]
        upgrades = sorted({name for part in parts for name in part.values} - RACE_OF.keys())
        self.made = Timelines.joined(parts, [*self.roster.names, *upgrades])
        self.versus, self.seconds = self.about("versus"), self.about("seconds") * 1.0
        self._enough = np.sort(self.seconds)[-FEWEST_LASTING:].min(initial=np.inf)

    @classmethod
    def recalled(cls, race: str, workers: int | None, histories: Sequence[History]) -> "Sides":
        """From histories with the least trusted first. All the sides start alike: with `workers`
        if enough do, else as the newest version does of which there are enough."""
        starts = [history.sides(race) for history in histories]

        def merit(start: int) -> tuple[Any, ...]:
            layers = zip(histories, starts, strict=True)
            games = [h.memory.origin(id) for h, each in layers for id in each.get(start, ())]
            newest = max(release(game.version) for game in games)
            return min(len(games), FEWEST_OF_A_START), start == workers, newest, len(games)

        start = max({key for each in starts for key in each}, key=merit, default=0)
        layers, known = list[Layer](), set[object]()
        for history, each in zip(histories[::-1], starts[::-1], strict=True):
            # A game that the home and the starter both have counts once, as the home's.
            marks = {id: _mark(history.memory.origin(id)) for id in each.get(start, ())}
            layers.insert(0, (history, [id for id, mark in marks.items() if mark not in known]))
            known.update(marks.values())
        return cls(race, layers)

    @classmethod
    def of(cls, side: Episode, enemy: Episode | None = None) -> "Sides":
        """One side that is not in any history, to be compared with those that are."""
        history = History("replay")
        for each in side, enemy:
            if each is not None:
                history.add(each)
        return cls(side.about["race"], [(history, [0])])

    def __len__(self) -> int:
        return len(self.seconds)

    def about(self, name: str) -> Any:
        return np.array([each.about[name] for each in self.made.episodes])

    def placed(self, place: str) -> Timelines:
        """The structures that each side began at one place in the first minutes."""
        parts = [history.memory.timelines("type", place, ids) for history, ids in self._layers]
        return Timelines.joined(parts, self.roster.structures)

    def lasting(self, until: float) -> Bools:
        lasted: Bools = self.seconds >= min(until, self._enough)
        return lasted

    @cached_property
    def totals(self) -> Doubles:
        """[side, sample, total]; NaN after a side's last sample."""
        return _totals(self._layers)

    @cached_property
    def enemy_totals(self) -> Doubles:
        return _totals([(history, [*_enemies(history, ids)]) for history, ids in self._layers])

    @cached_property
    def enemies(self) -> Timelines:
        """What each side's enemy made. Where history lacks the enemy, the side stands in."""
        parts = [h.memory.timelines("type", "second", _enemies(h, ids)) for h, ids in self._layers]
        return Timelines.joined(parts, [name for each in ROSTERS.values() for name in each.names])


def _totals(layers: Sequence[Layer]) -> Doubles:
    tables = [np.empty((0, SAMPLES, len(TOTALS)), np.float32)]
    for history, ids in layers:
        side, (sample, *totals) = history.memory.gather(ids, "sample", *TOTALS)
        rows, table = ~np.isnan(sample), np.full((len(ids), SAMPLES, len(TOTALS)), np.nan, "f4")
        table[side[rows], sample[rows].astype(int)] = np.transpose(totals)[rows]
        tables.append(table)
    return np.concatenate(tables)


def _enemies(history: History, ids: Sequence[int]) -> Iterator[int]:
    """The two sides of a game are remembered one after the other."""
    memory = history.memory
    for id in ids:
        beside = (each for each in (id - 1, id + 1) if each in memory)
        yield next((each for each in beside if memory.origin(each).id == memory.origin(id).id), id)


def _mark(side: Episode) -> object:
    return side.version, *(side.about[name] for name in ("versus", "seconds", "result"))
