"""Work on the map's grids, which are indexed [y, x], as the game sends them."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sc2.position import Point2
from scipy.spatial.distance import cdist

from famml_core.arrays import Doubles

Grid = NDArray[np.bool_]
Points = NDArray[np.floating[Any]]
VISIBLE = 2
"""In the game's grid of what is in sight."""


def at(grid: NDArray[Any], places: Points | Point2) -> Any:
    """What a grid holds at one place, or at each of many."""
    x, y = np.asarray(places).astype(int).T
    return grid[y, x]


def nearest(points: Points, others: Iterable[Point2]) -> Doubles:
    """The distance from each point to the nearest of the others."""
    distances = cdist(np.reshape([(each.x, each.y) for each in others], (-1, 2)), points)
    return np.asarray(distances.min(axis=0, initial=np.inf))


def square(centre: Point2, size: int) -> tuple[slice, slice]:
    x, y = round(centre[0] - size / 2), round(centre[1] - size / 2)
    return slice(max(y, 0), y + size), slice(max(x, 0), x + size)


def corners(grid: Grid, width: int, height: int) -> Grid:
    """The cells that are the lower left corner of a rectangle that is true throughout."""
    fits = np.zeros_like(grid)
    rows = reduce(np.logical_and, (grid[y : len(grid) - height + y + 1] for y in range(height)))
    wide = grid.shape[1] - width + 1
    fits[: len(rows), :wide] = reduce(np.logical_and, (rows[:, x : x + wide] for x in range(width)))
    return fits


def centred(grid: Grid, size: int) -> Grid:
    """The cells that are the middle of a square that is true throughout."""
    return np.roll(corners(grid, size, size), (size // 2, size // 2), axis=(0, 1))


def walking_distance(walkable: Grid, start: Point2) -> Doubles:
    """Steps from the start to each cell, a diagonal counting as one."""
    padded = np.pad(walkable, 1)
    width, unseen = padded.shape[1], padded.ravel()
    around = (np.arange(-1, 2)[:, None] * width + np.arange(-1, 2)).ravel()
    distance = np.full(padded.size, np.inf)
    wave, steps = np.array([(int(start.y) + 1) * width + int(start.x) + 1]), 0
    while len(wave):
        distance[wave], unseen[wave] = steps, False
        reached = (wave[:, None] + around).ravel()
        wave, steps = np.unique(reached[unseen[reached]]), steps + 1
    return distance.reshape(padded.shape)[1:-1, 1:-1]
