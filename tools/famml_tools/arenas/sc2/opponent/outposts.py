"""Where the script builds near its enemy, and the workers that it sends there."""

import math
import random
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..kernels.pathing import UNREACHED
from ..kernels.records import Verb
from ..maps.terrain import Point, Terrain
from .scouting import Scouting
from .script import Plan
from .sites import steps_from
from .view import MOVE, View

FORWARD = ("proxy", "siege")
# A proxy is about this many steps from the enemy's start, and this far off the way between the two.
PROXY_STEPS, PROXY_DETOUR = 62, 14
# A siege begins just out of sight of the enemy's town hall.
SIEGE_DISTANCE = 16
CLEARING = 7
HIDING_PLACES = 6
# It gives an outpost up this long after the plan's last step there.
PATIENCE_SECONDS = 60


class Outposts:
    def __init__(self, view: View, plan: Plan, scouting: Scouting, chance: random.Random) -> None:
        self._view, self._scouting = view, scouting
        self._choice = chance.randrange(HIDING_PLACES)
        self._steps = [step for step in plan.steps if step.place in FORWARD]
        self._until = max((step.second + PATIENCE_SECONDS for step in self._steps), default=0)
        self._departures = list(plan.builders)
        self._builders: list[int] = []

    @property
    def is_building(self) -> bool:
        return self._view.seconds < self._until

    def anchor(self, place: str) -> Point:
        terrain, start = self._view.world.terrain, self._view.player.start
        spots = _hiding_places(terrain, start, self._scouting.enemy_start, place)
        return spots[self._choice % len(spots)]

    def muster(self) -> Point | None:
        """While it has a proxy, its army gathers there."""
        view = self._view
        if any(step.place == "proxy" for step in self._steps):
            proxy = self.anchor("proxy")
            if self.is_building or view.own(view.units["structure"] & (view.distances(proxy) < 9)):
                return proxy
        return None

    def builders(self) -> list[int]:
        """Those who are free. Once all are gone, any miner will do."""
        view = self._view
        sent, busy = view.living(self._builders), view.units["verb"] > Verb.MOVE.value
        return [slot for slot in sent if not busy[slot]] if sent else view.miners()

    def tend(self) -> None:
        view = self._view
        if not self.is_building:
            view.release(view.living(self._builders))
            self._builders = []
        elif self._departures and view.seconds >= self._departures[0] and (free := view.miners()):
            del self._departures[0]
            anchor = self.anchor(self._steps[0].place)
            builder = view.nearest(free, anchor)
            self._builders += view.claim([builder])
            view.order(MOVE, [builder], anchor)


@lru_cache(maxsize=16)
def _hiding_places(terrain: Terrain, start: Point, enemy: Point, place: str) -> list[Point]:
    """The best few clearings, clear of resources."""
    blocked = np.lib.stride_tricks.sliding_window_view(terrain.plots, (CLEARING, CLEARING))
    rows, columns = (axis + CLEARING // 2 for axis in np.nonzero(~blocked.any(axis=(2, 3))))
    ours, theirs = (steps_from(terrain, each)[rows, columns] for each in (start, enemy))
    x, y = columns.astype(np.float64) + 0.5, rows.astype(np.float64) + 0.5

    def away_from(points: list[Point]) -> NDArray[np.float64]:
        distances: NDArray[np.float64] = np.min([np.hypot(x - a, y - b) for a, b in points], axis=0)
        return distances

    crowded = away_from([(a, b) for _, a, b in terrain.resources]) < 9.5
    if place == "siege":
        level = terrain.heights[int(enemy[1]), int(enemy[0])]
        fault = abs(away_from([enemy]) - SIEGE_DISTANCE) + theirs / 10
        fault += 50 * (terrain.heights[rows, columns] != level)
    else:
        off_the_way = _from_line(x, y, start, enemy)
        fault = (
            abs(theirs - PROXY_STEPS) / 2 + np.maximum(PROXY_DETOUR - off_the_way, 0) + ours / 10
        )
        fault += np.maximum(22 - away_from([b for b in terrain.bases if _nearby(b, enemy)]), 0)
    fault += 100 * crowded + 1000 * (ours >= UNREACHED)
    best = np.argsort(fault, kind="stable")[: 5 * HIDING_PLACES : 5]
    return [(float(x[each]), float(y[each])) for each in best]


def _nearby(base: Point, start: Point) -> bool:
    return math.dist(base, start) < 48


def _from_line(
    x: NDArray[np.float64], y: NDArray[np.float64], one: Point, other: Point
) -> NDArray[np.float64]:
    dx, dy = other[0] - one[0], other[1] - one[1]
    return abs(dy * (x - one[0]) - dx * (y - one[1])) / math.hypot(dx, dy)
