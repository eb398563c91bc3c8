"""When a scout has looked over the enemy's main and natural, so that an absence there counts."""

from collections.abc import Iterable

import numpy as np

from famml_bots.sc2.scouted import MAIN, NATURAL, Scouted
from famml_core.arrays import Bools

RING, RING_POINTS = 13, 12
"""The main is watched at so many points, so far from its town hall."""
COVERED = 0.75
"""The share of them that must have been in sight. Some lie off the plateau."""


class Survey:
    def __init__(self, seen: Scouted, start: Iterable[float], natural: Iterable[float]) -> None:
        angles = np.linspace(0, 2 * np.pi, RING_POINTS, endpoint=False)
        ring = RING * np.column_stack([np.cos(angles), np.sin(angles)]) + [*start]
        self.points = np.vstack([ring, [*natural]])
        self._seen, self._last = seen, np.zeros(len(self.points))

    def note(self, second: float, in_sight: Bools) -> None:
        """Of `points`, these are in sight. A look is as old as the oldest sight that it needs."""
        self._last[in_sight] = second
        main = np.sort(self._last[:-1])[-round(COVERED * RING_POINTS)]
        for place, looked in (MAIN, main), (NATURAL, self._last[-1]):
            if looked > self._seen.looks.get(place, [0])[-1]:
                self._seen.look(place, float(looked))
