"""The built-in maps, drawn from their descriptions. Grids are indexed [y, x]."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ..kernels.pathing import CLIFF, OPEN
from ..kernels.records import Grid
from ..tables import read_toml

Point = tuple[float, float]

_MAP_TABLE = read_toml("maps")
MAPS: tuple[str, ...] = tuple(_MAP_TABLE)
EMPTY_MAP = "Empty128"
"""Flat and bare, as the real game's map of that name: for tests that create their own units."""
BUILT_IN = (*MAPS, EMPTY_MAP)

RIM = 4
CHASM, LOWLAND, STOREY = 127, 207, 16
RAMP_LENGTH, CLIFF_WIDTH = 7, 2
# A ladder base, from its town hall, when it faces east and north.
RESOURCES = [
    ("MineralField", 6.5, 0), ("MineralField750", 7.5, 1), ("MineralField", 6.5, 3),
    ("MineralField750", 5.5, 5), ("MineralField750", 3.5, 7), ("MineralField", 2.5, 6),
    ("MineralField750", 0.5, 7), ("MineralField", -0.5, 6),
    ("VespeneGeyser", 7, -4), ("VespeneGeyser", -4, 7),
]  # fmt: skip
RICH_RESOURCES = [(name.replace("Mineral", "RichMineral"), x, y) for name, x, y in RESOURCES]


@dataclass(frozen=True, eq=False)
class Terrain:
    name: str
    heights: Grid
    ground: Grid  # OPEN where a unit can walk
    plots: Grid  # OPEN where a structure can stand
    starts: tuple[Point, ...]
    bases: tuple[Point, ...]
    resources: tuple[tuple[str, float, float], ...]
    playable: tuple[int, int, int, int]  # left, bottom, right, top
    # As the game first shows it, which is with some of the rocks and not others.
    first_ground: Grid | None = None

    @property
    def size(self) -> tuple[int, int]:
        return self.heights.shape[1], self.heights.shape[0]

    @property
    def is_empty(self) -> bool:
        """Whether players start with nothing, and cannot lose."""
        return not self.bases

    def holds(self, x: float, y: float) -> bool:
        return 0 <= x < self.size[0] and 0 <= y < self.size[1]

    def clamp(self, x: float, y: float) -> Point:
        """The nearest point of the playable area."""
        left, bottom, right, top = self.playable
        return min(max(x, left), right - 0.01), min(max(y, bottom), top - 0.01)


@cache
def draw_map(name: str) -> Terrain:
    if name == EMPTY_MAP:
        return _flat(name, 128 + 2 * RIM)
    plan = _MAP_TABLE[name]
    width, height = plan["size"]
    y, x = np.mgrid[:height, :width]
    levels = np.full((height, width), LOWLAND, np.uint8)
    ground, plots = np.full((2, height, width), OPEN, np.uint8)
    for terrace in plan["terraces"]:
        _raise(terrace, levels, ground, plots)
    chasm = np.minimum(np.minimum(x, width - 1 - x), y) < RIM
    for centre_x, centre_y, radius in plan["chasms"]:
        chasm |= np.hypot(x + 0.5 - centre_x, y + 0.5 - centre_y) < radius
    ground[chasm] = plots[chasm] = CLIFF

    def whole(half: Grid) -> Grid:
        both = np.maximum(half, half[::-1] if plan.get("mirrored") else half[::-1, ::-1])
        return np.ascontiguousarray(both[:, ::-1] if plan.get("flipped") else both, np.uint8)

    def twins(x: float, y: float) -> list[Point]:
        x = width - x if plan.get("flipped") else x
        return [(x, y), (x if plan.get("mirrored") else width - x, height - y)]

    bases: list[Point] = []
    resources: list[tuple[str, float, float]] = []
    for group, layout in (("bases", RESOURCES), ("rich", RICH_RESOURCES)):
        for column, row, east, north in plan.get(group, ()):
            bases += twins(column + 0.5, row + 0.5)
            for kind, dx, dy in layout:
                spots = twins(column + 0.5 + east * dx, row + 0.5 + north * dy)
                resources += [(kind, *spot) for spot in spots]
    for kind, *spot in plan.get("neutrals", ()):
        resources += [(kind, *each) for each in dict.fromkeys(twins(*spot))]
    return Terrain(
        name=name,
        heights=np.where(whole(chasm), CHASM, whole(levels)).astype(np.uint8),
        ground=whole(ground),
        plots=whole(plots),
        starts=(bases[0], bases[1]),
        bases=tuple(bases),
        resources=tuple(resources),
        playable=(RIM, RIM, width - RIM, height - RIM),
    )


def _raise(terrace: Mapping[str, Any], levels: Grid, ground: Grid, plots: Grid) -> None:
    y, x = np.indices(levels.shape)
    left, bottom, right, top = terrace["box"]
    beyond = np.max([left - 1 - x, x - right, bottom - 1 - y, y - top], axis=0)
    summit, foot, slopes = beyond < 0, beyond < CLIFF_WIDTH, []
    for column, row, east, north, width in terrace["ramps"]:
        # A ladder map's ramp, cell for cell: bots work out their wall from its shape.
        dx, dy = east * (x - column), north * (y - row)
        along, across = dx + dy, abs(dx - dy)
        ramp = (along >= -1) & (along <= RAMP_LENGTH) & (across <= width + (along == 0))
        slopes.append((ramp, np.maximum(along[ramp], 0)))
        summit &= along < 0
        foot &= along <= RAMP_LENGTH
    height = LOWLAND + STOREY * terrace["level"]
    ground[foot] = plots[foot] = CLIFF
    ground[summit], plots[summit], levels[summit] = OPEN, OPEN, height
    for ramp, descent in slopes:
        ground[ramp], plots[ramp], levels[ramp] = OPEN, CLIFF, height - 2 * descent


def _flat(name: str, side: int) -> Terrain:
    ground = np.pad(np.full([side - 2 * RIM] * 2, OPEN, np.uint8), RIM, constant_values=CLIFF)
    heights = np.where(ground == OPEN, LOWLAND, CHASM).astype(np.uint8)
    starts = (side / 4 + 0.5,) * 2, (3 * side / 4 - 0.5,) * 2
    return Terrain(
        name, heights, ground, ground, starts, (), (), (RIM, RIM, side - RIM, side - RIM)
    )
