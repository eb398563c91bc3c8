"""A real map, from a capture of the game's first answers. One that is unfit raises `ValueError`."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError  # type: ignore[import-untyped, unused-ignore]
from s2clientprotocol import raw_pb2 as raw
from s2clientprotocol import sc2api_pb2 as api

from ..kernels.pathing import CLIFF, OPEN, cover
from ..kernels.records import STATS, Grid
from ..simulation.kinds import fill_stats, read_kinds
from ..simulation.placement import crowds_resources
from ..tables import LADDER_PATCH
from .terrain import Point, Terrain

LARGEST_FILE, LARGEST_MAP, MOST_RESOURCES = 16 << 20, 256, 1000
BASE_RADIUS, FEWEST_PATCHES = 9.5, 5
STEEPEST_RAMP = 12  # the rise across three cells
SHAPES = {
    "^XelNagaTower$": "XelNagaTower",
    "^Unbuildable.*Destructible$": "UnbuildableRocksDestructible",
    "^Destructible.*6x6$": "DestructibleRockEx16x6",
    "^Destructible.*4x4$": "DestructibleRockEx14x4",
    **{
        f"^Destructible.*{shape}$": f"DestructibleRockEx1{shape}"
        for shape in ("HorizontalHuge", "VerticalHuge", "DiagonalHugeBLUR", "DiagonalHugeULBR")
    },
}

Neutral = tuple[str, float, float]


@lru_cache(maxsize=8)
def load_capture(folder: Path) -> Terrain:
    info = _read(folder / "game_info.pb", api.ResponseGameInfo)
    types = {kind.unit_id: kind for kind in _read(folder / "data.pb", api.ResponseData).units}
    units = _read(folder / "observation.pb", api.ResponseObservation).observation.raw_data.units
    start, area = info.start_raw, info.start_raw.playable_area
    width, height = start.map_size.x, start.map_size.y
    heights, walkable, buildable = (
        _grid(image, width, height)
        for image in (start.terrain_height, start.pathing_grid, start.placement_grid)
    )
    # Walking needs a rim of cliff, and a footprint must not reach off the grid.
    playable = (
        max(area.p0.x, 3),
        max(area.p0.y, 3),
        min(area.p1.x, width - 3),
        min(area.p1.y, height - 3),
    )
    inside = np.zeros_like(walkable)
    inside[playable[1] : playable[3], playable[0] : playable[2]] = 1

    halls = [u for u in units if u.alliance == raw.Self and u.radius > 2]
    starts = sorted((p.x, p.y) for p in [*start.start_locations, *(u.pos for u in halls[:1])])
    resources = [
        (name, round(2 * unit.pos.x) / 2, round(2 * unit.pos.y) / 2)
        for unit in units
        if unit.alliance == raw.Neutral and (name := _resource(types.get(unit.unit_type)))
    ]
    if len(starts) < 2 or not 2 * FEWEST_PATCHES <= len(resources) <= MOST_RESOURCES:
        raise ValueError(f"it has {len(starts)} start locations and {len(resources)} resources")
    shapes = np.array(
        [(x, y, *((3, 3) if "Geyser" in name else (2, 1))) for name, x, y in resources]
    )
    # The pathing grid has holes under whatever the recording player could see.
    built = [(u.pos.x, u.pos.y, int(2 * u.radius)) for u in units if u.alliance != raw.Neutral]
    built = [site for site in built if site[2] >= 2] + [(x, y, 5) for x, y in starts]
    footprints = [*shapes, *((x, y, side, side) for x, y, side in built)]
    walkable |= buildable & _covered(footprints, width, height)
    first = np.where(walkable & inside, OPEN, CLIFF).astype(np.uint8)
    obstacles = _obstacles(units, types, playable)
    walkable |= _under([*resources, *obstacles], heights, walkable)
    ground = np.where(walkable & inside, OPEN, CLIFF).astype(np.uint8)
    plots = np.where(buildable & walkable & inside, OPEN, CLIFF).astype(np.uint8)
    bases = _bases(plots, shapes, starts)
    neutrals = (*resources, *obstacles)
    return Terrain(
        info.map_name, heights, ground, plots, tuple(starts), bases, neutrals, playable, first
    )


def _obstacles(units: Any, types: Any, area: tuple[int, int, int, int]) -> list[Neutral]:
    """Rocks, debris, plates and watchtowers, each as the modelled type of its shape."""
    left, bottom, right, top = area
    obstacles = []
    for unit in units:
        name, x, y = getattr(types.get(unit.unit_type), "name", ""), unit.pos.x, unit.pos.y
        shape = next((kind for end, kind in SHAPES.items() if re.search(end, name)), None)
        if shape and left + 3 <= x <= right - 3 and bottom + 3 <= y <= top - 3:
            obstacles.append((shape, float(round(x)), float(round(y))))
    return obstacles[:MOST_RESOURCES]


def _under(neutrals: list[Neutral], heights: Grid, walkable: Grid) -> Grid:
    """The ground beneath them. The ends of a rock may lie on a cliff, which stays."""
    kinds, covered = read_kinds({}, LADDER_PATCH), np.zeros_like(heights)
    stats = np.zeros(1, STATS)
    for name, x, y in neutrals:
        stats[:] = 0
        fill_stats(kinds[name], stats[0])
        cover(covered, stats[0], x, y, True, 1)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(heights, 1, "edge"), (3, 3))
    even = np.ptp(around, axis=(2, 3)) <= STEEPEST_RAMP
    floor: Grid = covered & even & (heights >= heights[walkable > 0].min(initial=255))
    return floor


def _covered(footprints: list[Any], width: int, height: int) -> Grid:
    """The cells under rectangles, each given by its centre and its size."""
    cells = np.zeros((height, width), np.uint8)
    for x, y, across, along in footprints:
        if not (3 <= x <= width - 3 and 3 <= y <= height - 3):
            raise ValueError(f"({x}, {y}) is off the map")
        left, bottom = int(x - across / 2), int(y - along / 2)
        cells[bottom : bottom + int(along), left : left + int(across)] = 1
    return cells


def _read(path: Path, message: Any) -> Any:
    if not path.is_file():
        raise ValueError(f"a capture's folder holds {path.name}, and this one does not")
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError(f"{path.name} is over {LARGEST_FILE >> 20} MB")
    try:
        return message.FromString(path.read_bytes())
    except DecodeError as error:
        raise ValueError(f"{path.name} is not a {message.DESCRIPTOR.name}") from error


def _grid(image: Any, width: int, height: int) -> Grid:
    cells = np.frombuffer(image.data, np.uint8)
    cells = np.unpackbits(cells) if image.bits_per_pixel == 1 else cells.copy()
    if not (
        16 <= min(width, height) <= max(width, height) <= LARGEST_MAP
        and len(cells) == width * height
    ):
        raise ValueError(f"its grids do not describe a map of 16 to {LARGEST_MAP} cells a side")
    return cells.reshape(height, width)


def _resource(kind: Any) -> str | None:
    """The modelled type that this is a skin of."""
    if kind is None or not (kind.has_minerals or kind.has_vespene):
        return None
    rich = "Rich" * ("Rich" in kind.name)
    if kind.has_vespene:
        return f"{rich}VespeneGeyser"
    if "450" in kind.name:
        return "MineralField450"
    return f"{rich}MineralField" + "750" * ("750" in kind.name)


def _bases(plots: Grid, shapes: Any, starts: list[Point]) -> tuple[Point, ...]:
    """In turn, the legal site of a town hall that is closest to the most unclaimed resources."""
    blocked = np.lib.stride_tricks.sliding_window_view(plots, (5, 5)).any(axis=(2, 3))
    sites = np.argwhere(~blocked)[:, ::-1] + 2.5
    away = np.linalg.norm(sites[:, None] - shapes[:, :2], axis=2)
    near = (away < BASE_RADIUS).sum(axis=1) > FEWEST_PATCHES
    sites, away = sites[near], away[near]
    legal = [not crowds_resources(shapes.T, x, y, 2.5) for x, y in sites]
    sites, away, bases = sites[legal], away[legal], list(starts)
    free = (
        np.linalg.norm(np.array(starts)[:, None] - shapes[:, :2], axis=2).min(axis=0) > BASE_RADIUS
    )
    while len(sites):
        served = (away < BASE_RADIUS) & free
        best = (served * (2 * BASE_RADIUS - away)).sum(axis=1).argmax()
        if served[best].sum() <= FEWEST_PATCHES:
            break
        if (served[best] & (shapes[:, 2] == 3)).any():  # Minerals with no geyser are a wall.
            bases.append((float(sites[best, 0]), float(sites[best, 1])))
        free &= ~served[best]
    return tuple(bases)
