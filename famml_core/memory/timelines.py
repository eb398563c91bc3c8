"""Weighted recall: many episodes at once, by when they had what a cue has."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from famml_core.arrays import Bools, Doubles, Floats, Ints
from famml_core.schema.episode import Episode


class Timelines:
    """When each of some episodes had each of some `values`. Tables are [episode, value].

    `EpisodicMemory.timelines` makes one, and `joined` makes one of several.
    """

    def __init__(
        self,
        episodes: Sequence[Episode],
        values: Sequence[Any],
        episode: Ints,
        value: Ints,
        time: Doubles,
    ) -> None:
        self.episodes, self.values = episodes, values
        self.places = {each: place for place, each in enumerate(values)}
        order = np.argsort(time, kind="stable")
        self._cell, self._time = (episode * len(values) + value)[order], time[order]
        self.first = np.full((len(episodes), len(values)), np.inf)
        """The time at which it first had one; infinite if it never did."""
        np.minimum.at(self.first.ravel(), self._cell, self._time)

    @classmethod
    def joined(cls, parts: Sequence["Timelines"], values: Sequence[Any]) -> "Timelines":
        """The episodes of all the parts, in order, with just these values."""
        places = {each: place for place, each in enumerate(values)}
        episodes: list[Episode] = []
        columns = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]
        for part in parts:
            episode, value = np.divmod(part._cell, max(len(part.values), 1))
            value = np.array([places.get(each, -1) for each in part.values], np.int64)[value]
            kept = value >= 0
            columns.append((episode[kept] + len(episodes), value[kept], part._time[kept]))
            episodes += part.episodes
        return cls(episodes, values, *map(np.concatenate, zip(*columns, strict=True)))

    def between(self, after: float, until: float) -> Bools:
        """Whether it had one after a time and up to another."""
        had = np.zeros(self.first.shape, bool)
        had.ravel()[self._cell[slice(*self._time.searchsorted([after, until], "right"))]] = True
        return had

    def expected(self, weights: Doubles, after: float, until: float, blur: float) -> Doubles:
        """The weight of the episodes that had one after a time and up to another.

        One that had it near `until` counts in part, since the next episode may fall on the other
        side. Near is `blur` times the spread of those times, so episodes that agree count in full.
        """
        span = slice(*self._time.searchsorted([after, 2 * until - after], "right"))
        cells, firsts = np.unique(self._cell[span], return_index=True)
        episode, value = np.divmod(cells, len(self.values))
        early = until - self._time[span][firsts]

        def summed(parts: Doubles) -> Doubles:
            return np.asarray(np.bincount(value, parts, len(self.values)), float)

        sizes = np.abs(weights[episode])
        mean, square = (summed(sizes * early**n) / summed(sizes).clip(1e-300) for n in (1, 2))
        near = blur * np.sqrt(np.maximum(square - mean**2, 0))[value]
        parts = np.where(np.abs(early) < near, 0.5 + early / (2 * near.clip(1e-9)), early >= 0)
        return summed(weights[episode] * parts)

    def counts(self, until: float, fading: float = np.inf) -> Doubles:
        """How many it had had by a time. One that is `fading` old counts for 1 / e."""
        span = slice(self._time.searchsorted(until, "right"))
        weights = np.exp((self._time[span] - until) / fading)
        counts = np.bincount(self._cell[span], weights, self.first.size)
        return np.asarray(counts, float).reshape(self.first.shape)

    def running(self, times: Doubles) -> Ints:
        """The counts at each of many times, which are in order: [time, episode, value]."""
        new = np.zeros((len(times) + 1, self.first.size), np.int16)
        np.add.at(new, (times.searchsorted(self._time), self._cell), 1)
        return new[:-1].cumsum(axis=0, dtype=np.int16).reshape(len(times), *self.first.shape)

    def earliest(self, count: int, until: float) -> Floats:
        """When it had its first, second and so on, as [value, nth, episode]; infinite if it did
        not by `until`."""
        order = np.argsort(self._cell[: self._time.searchsorted(until, "right")], kind="stable")
        cell = self._cell[order]
        nth = np.arange(len(cell)) - cell.searchsorted(cell)
        episode, value = np.divmod(cell[nth < count], max(len(self.values), 1))
        times = np.full((len(self.values), count, len(self.episodes)), np.inf, np.float32)
        times[value, nth[nth < count], episode] = self._time[order][nth < count]
        return times

    def weigh(self, cue: Mapping[Any, float], lateness: float, surprise: float = 0.1) -> Doubles:
        """How well each episode fits a cue that had each value by some time; the best gets 1.

        What the cue lacks counts for nothing. Having a value `lateness` too late costs a factor of
        about e, and not having it leaves the share `surprise`.
        """
        known = {self.places[value]: time for value, time in cue.items() if value in self.places}
        late = np.maximum(self.first[:, list(known)] - list(known.values()), 0)
        fit = np.log(surprise + np.exp(-late / lateness)).sum(axis=1)
        weights: Doubles = np.exp(fit - fit.max(initial=-np.inf))
        return weights
