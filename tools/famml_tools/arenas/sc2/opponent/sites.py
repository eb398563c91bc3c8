"""Where the script builds and gathers, on any map."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..kernels.pathing import UNREACHED, Field, flood
from ..maps.terrain import Point, Terrain

LOT_WIDTH, LOT_DEPTH = 6, 5
LOTS = 60
HALL_CLEARANCE, RESOURCE_CLEARANCE = 6.5, 5


@dataclass(frozen=True)
class Town:
    """Sites nearest first, in lots with streets between them.

    A lot takes four small structures, or a large one with an annex: its add-on, or a pylon.
    """

    bases: list[Point]
    large: list[Point]
    annexes: list[Point]
    small: list[Point]
    muster: Point
    anywhere: list[Point]


@lru_cache(maxsize=16)
def steps_from(terrain: Terrain, start: Point) -> Field:
    field = np.empty(terrain.ground.size, np.int32)
    flood(terrain.ground, *start, field, np.empty((2, field.size), np.int32))
    return field.reshape(terrain.ground.shape)


@lru_cache(maxsize=16)
def lay_out(terrain: Terrain, start: Point, has_addons: bool) -> Town:
    walk = steps_from(terrain, start)

    def steps_to(point: Point) -> int:
        return int(walk[int(point[1]), int(point[0])])

    def is_free(x: int, y: int) -> bool:
        middle = x + 2.5, y + 2
        return (
            not terrain.plots[y : y + 4, x : x + 5].any()
            and not terrain.ground[y - 1 : y + 5, x - 1 : x + 6].any()
            and steps_to(middle) < UNREACHED
            and all(math.dist(middle, base) > HALL_CLEARANCE for base in terrain.bases)
            and all(math.dist(middle, spot) > RESOURCE_CLEARANCE for _, *spot in terrain.resources)
        )

    width, height = terrain.size
    grid = [(x, y) for x in range(1, width - 7, LOT_WIDTH) for y in range(1, height - 6, LOT_DEPTH)]
    lots = sorted(
        (lot for lot in grid if is_free(*lot)), key=lambda at: steps_to((at[0] + 2, at[1] + 2))
    )
    small = lots[1:LOTS:3] if has_addons else []
    large = [lot for lot in lots[:LOTS] if lot not in small]
    bases = sorted((base for base in terrain.bases if steps_to(base) < UNREACHED), key=steps_to)
    return Town(
        bases=bases,
        large=[(x + 1.5, y + 1.5) for x, y in large],
        annexes=[(x + 4.0, y + dy) for dy in (1.0, 3.0) for x, y in large[:14]]
        + [(x + 4.0, y + 1.0) for x, y in large[14:]],
        small=[(x + dx, y + dy) for x, y in small for dx in (1.0, 3.0) for dy in (1.0, 3.0)],
        anywhere=[(x + 0.5, y + 0.5) for x, y in grid if steps_to((x, y)) < UNREACHED],
        muster=_in_front_of(terrain, bases[:2][-1]),
    )


def _in_front_of(terrain: Terrain, base: Point) -> Point:
    """Open ground on the base's level, towards the middle of the map."""
    rows, columns = np.nonzero(
        (terrain.ground == 0) & (terrain.heights == terrain.heights[int(base[1]), int(base[0])])
    )
    x, y = columns + 0.5, rows + 0.5
    astray = 3 * abs(np.hypot(x - base[0], y - base[1]) - 9)
    best = (astray + np.hypot(x - terrain.size[0] / 2, y - terrain.size[1] / 2)).argmin()
    return float(x[best]), float(y[best])
