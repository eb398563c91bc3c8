"""Where units can walk now, and the floods that lead them there."""

import numpy as np

from ..kernels import pathing
from ..kernels.records import NOBODY, Gait, Grid, Records
from ..maps.terrain import Terrain

FLOODS_KEPT = 61


class Routes:
    def __init__(self, terrain: Terrain) -> None:
        self._bare = bare = terrain.ground
        self._climbable = pathing.open_cliffs(bare, terrain.heights)
        # [gait, y, x]
        self.grounds: Grid = np.stack([bare, bare, self._climbable])
        pathing.widen(bare, self.grounds[Gait.WIDE])
        self.goals = np.full(FLOODS_KEPT, NOBODY, np.int32)
        self.floods = np.empty((FLOODS_KEPT, bare.size), np.int32)
        self.queues = np.empty((2, bare.size), np.int32)

    def redraw(self, units: Records) -> None:
        """Something that bars the way has come or gone."""
        ground = self._bare.copy()
        pathing.stamp(ground, units, True)
        if not np.array_equal(ground, self.grounds[Gait.NARROW]):
            self.grounds[Gait.NARROW], self.goals[:] = ground, NOBODY
            pathing.widen(ground, self.grounds[Gait.WIDE])
            self.grounds[Gait.CLIMBING] = self._climbable
            pathing.stamp(self.grounds[Gait.CLIMBING], units, True)
