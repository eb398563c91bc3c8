"""A sample of events that stops growing, and is the same in whatever order episodes come."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from famml_core.arrays import Doubles, Ints

MOST_EVENTS = 20_000
MOST_VALUES = 450_000
"""A wide schema keeps fewer events, so that a snapshot stays near 4 MB."""

TURN, LOT, TIME = range(3)
"""The rows that the sample puts above a table's own."""


class Sample:
    """Episodes take turns to give a random event each, until the sample is full.

    So short episodes are kept whole, and a long one cannot crowd them out. Each episode draws a lot
    from its id, which fixes its place in the queue and the events that it gives.
    """

    def __init__(self, features: int) -> None:
        self.capacity = min(MOST_EVENTS, MOST_VALUES // (features + 3))
        self._blocks = [np.empty((features + 3, 0))]
        self._ids: dict[float, str] = {}
        self._added = 0
        self._last_turn = np.inf

    def add(self, episode: str, table: Doubles) -> None:
        digest = hashlib.blake2b(episode.encode(errors="replace"), digest_size=6).digest()
        seed = int.from_bytes(digest)
        lot = seed / 2**48
        # A bit generator's raw stream, unlike a shuffle, is the same in every NumPy release.
        times = np.argsort(np.random.PCG64(seed).random_raw(table.shape[1]))[: self.capacity]
        turns = lot + np.arange(len(times))
        times = times[turns <= self._last_turn]
        if len(times):
            above = [turns[: len(times)], np.full(len(times), lot), times]
            self._blocks.append(np.vstack([*above, table[:, times]]))
            self._ids[lot] = episode
            self._added += len(times)
        if self._added > self.capacity:
            self._settle()

    def read(self) -> tuple[Doubles, Ints, list[str]]:
        """The table, each event's episode, and their ids: episodes by lot, events by time."""
        kept = self._settle()
        episodes = np.unique(kept[LOT], return_inverse=True)[1]
        return kept[TIME + 1 :], episodes, list(self._ids.values())

    def snapshot(self) -> dict[str, Any]:
        return {"events": self._settle().copy(), "episodes": list(self._ids.values())}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        events = np.array(snapshot["events"])
        self._ids = dict(zip(np.unique(events[LOT]).tolist(), snapshot["episodes"], strict=True))
        self._blocks = [events]
        self._settle()

    def _settle(self) -> Doubles:
        seen = np.hstack(self._blocks)
        first = seen[TURN].argsort(kind="stable")[: self.capacity]
        self._last_turn = seen[TURN, first[-1]] if len(first) == self.capacity else np.inf
        kept: Doubles = seen.take(first[np.lexsort(seen[[TIME, LOT]][:, first])], axis=1)
        self._blocks, self._added = [kept], 0
        self._ids = {lot: self._ids[lot] for lot in np.unique(kept[LOT]).tolist()}
        return kept
