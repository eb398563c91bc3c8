"""How well each past side fits the first minutes as scouted: how many of what, where, and what
was missing."""

from itertools import product
from typing import Any, NamedTuple

import numpy as np

from famml_bots.sc2.knowledge.sides import Sides
from famml_bots.sc2.knowledge.tactics import ALL_IN_SECONDS, TACTICS
from famml_bots.sc2.scouted import MAIN, NATURAL, PLACES, PROXY, Scouted
from famml_core.arrays import Doubles, Floats

COUNTED = 4
"""So many of a type are told apart."""
CROWDS = 6, 8, 12, 16
"""And beyond those, an army of so many."""

# Chosen by cross-validation: see tools/benchmarks/tactics.py.
LATE_SECONDS, MISSING_SECONDS, BEGUN_SECONDS = 12, 3, 4
"""A side fits e times worse if it made a thing so long after it was seen, or before it was missed,
or so far from when it was begun."""
SURPRISE, OVERLOOKED, MISTIMED = 0.001, 0.005, 0.01
"""What is left to a side that lacks what was seen, has what was missed, or is mistimed."""
STRAYING = 0.1
"""In each point, a side also fits by this share as well as those of the same tactics do."""
TEMPER = 0.6
"""The points are not independent, so their product is taken to this power."""
AT_HOME = 0.05
"""A proxy is also remembered as the same build in the main, with this weight."""


class Fit(NamedTuple):
    sides: Doubles
    """For each past side."""
    tactics: Doubles
    """[side, tactic]: the part of that which speaks for the tactic."""


class Early:
    """Its tables run over builds: the past sides, and then each proxy as if it were at home."""

    def __init__(self, past: Sides) -> None:
        self._types, self._size = past.roster.places, len(past)
        marks = [[n in each.about["tactics"] for n in TACTICS] for each in past.made.episodes]
        own = np.array(marks, bool).reshape(-1, len(TACTICS))
        self.rushed = own[:, TACTICS.index("rush")]
        self._proxies = np.flatnonzero(own[:, TACTICS.index("proxy")])
        self._tactics = np.vstack([own, own[self._proxies] & (np.array(TACTICS) != "proxy")])

        self._marks = np.ascontiguousarray(self._tactics.T, float)

        timelines = {None: past.made} | {place: past.placed(place) for place in PLACES}
        times = {
            place: each.earliest(COUNTED, ALL_IN_SECONDS)[: len(past.roster.names)]
            for place, each in timelines.items()
        }
        moved = {place: each[..., self._proxies] for place, each in times.items()}
        moved[MAIN] = np.sort(np.hstack([moved[MAIN], moved[PROXY]]), axis=1)[:, :COUNTED]
        moved[PROXY] = np.full_like(moved[PROXY], np.inf)
        self._times = {place: np.dstack([times[place], moved[place]]) for place in times}
        """By place, or for anywhere: [type, nth, build]."""
        at_home = np.sort(np.hstack([self._times[MAIN], self._times[NATURAL]]), axis=1)
        self._zones = {(MAIN, NATURAL): at_home[:, :COUNTED], (PROXY,): self._times[PROXY]}
        """A wall stands now in the main and now in the natural, so their order is told as one."""
        self._ever: dict[str | None, Any] = {
            place: np.isfinite(each).any(axis=2) for place, each in self._times.items()
        }

        crowds = past.made.earliest(CROWDS[-1], ALL_IN_SECONDS)[:, np.subtract(CROWDS, 1)]
        self._crowds = np.dstack([crowds, crowds[..., self._proxies]])

        kinds = np.unique(self._tactics, axis=0, return_inverse=True)[1].ravel()
        self._alike = np.eye(kinds.max(initial=0) + 1, dtype=np.float32)[kinds]
        self._shares = self._alike / self._alike.sum(axis=0).clip(1)

    def fit(self, seen: Scouted, at: float) -> Fit:
        """Up to a common factor. With no sightings, every side has 1."""
        logs, at = np.zeros(len(self._tactics), np.float32), min(at, ALL_IN_SECONDS)
        if shown := self._shown(seen, at):
            rows, seconds = zip(*shown, strict=True)
            late = np.array(rows) - np.array(seconds, np.float32)[:, None]
            logs += self._logs(late / LATE_SECONDS, SURPRISE)
        if offsets := self._offsets(seen, at):
            logs += self._logs(np.array(offsets, np.float32) / np.float32(BEGUN_SECONDS), MISTIMED)
        for place, looks in seen.looks.items():
            if looked := max((each for each in looks if each <= at), default=0):
                missing = np.float32(looked) - self._unseen(seen, place, at)
                logs += self._logs(missing / MISSING_SECONDS, OVERLOOKED)
        weights = np.exp(TEMPER * (logs - logs.max(initial=-np.inf)), dtype=float)
        weights[self._proxies] *= 1 - AT_HOME
        weights[self._size :] *= AT_HOME
        table = self._marks * weights
        for each in weights, table:
            each[..., self._proxies] += each[..., self._size :]
        return Fit(weights[: self._size], table[:, : self._size].T)

    def _shown(self, seen: Scouted, at: float) -> list[tuple[Floats, float]]:
        """For each sighting, when each build had so many; and the sighting's second."""
        everywhere = (((name, None), seconds) for name, seconds in seen.items())
        crowds = [
            (times, second)
            for name, seconds in seen.items()
            if name in self._types
            for count, times in zip(CROWDS, self._crowds[self._types[name]], strict=True)
            if count <= len(seconds) and (second := sorted(seconds)[count - 1]) <= at
        ]
        return crowds + [
            (self._times[place][self._types[name], nth], second)
            for (name, place), seconds in (*everywhere, *seen.placed.items())
            if self._types.get(name, np.inf) < len(self._times[place])
            for nth, second in enumerate(sorted(seconds)[:COUNTED])
            if second <= at and self._ever[place][self._types[name], nth]
        ]

    def _offsets(self, seen: Scouted, at: float) -> list[Floats]:
        """For each building whose start is known, how near to that each build began the same one.

        A second Pylon at home that comes when the third usually does says that one is elsewhere.
        """
        offsets = []
        for (places, times), name in product(self._zones.items(), seen.begun):
            seconds = sorted(s for place in places for s in seen.placed.get((name, place), ()))
            offsets += [
                np.abs(times[self._types[name], nth] - np.float32(second))
                for nth, second in enumerate(seconds[:COUNTED])
                if second <= at and second in seen.begun[name] and name in self._types
            ]
        return offsets

    def _unseen(self, seen: Scouted, place: str, at: float) -> Floats:
        """When each build had each thing at a place, but for as many as were seen."""
        unseen = self._ever[place].copy()
        for name in (name for name in seen if self._types.get(name, np.inf) < len(unseen)):
            elsewhere = (s for p in PLACES if p != place for s in seen.placed.get((name, p), ()))
            count = sum(s <= at for s in seen[name]) - sum(s <= at for s in elsewhere)
            unseen[self._types[name], :count] = False
        times: Floats = self._times[place][unseen]
        return times

    def _logs(self, misfits: Floats, floor: float) -> Floats:
        fits = np.exp(-misfits.clip(0, 30))
        fits += STRAYING * (fits @ self._shares) @ self._alike.T + floor
        logs: Floats = np.log(fits).sum(axis=0)
        return logs
