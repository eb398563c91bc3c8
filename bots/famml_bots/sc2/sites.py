"""Where buildings go, worked out from the game's own grids."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray
from sc2.bot_ai import BotAI
from sc2.position import Point2
from sc2.unit import Unit
from scipy import ndimage

from famml_bots.sc2.races import Kit

Grid = NDArray[np.bool_]

SHAPES = {
    # It is lowered, so it blocks no way.
    "depot": (2, 2, 0),
    "plain": (3, 3, 1),
    # Two more cells for an add-on. Infantry need narrower lanes than tanks.
    "barracks": (5, 3, 1),
    "factory": (5, 3, 2),
    "base": (5, 5, 0),
}
"""Width, height, and the open ground to leave on every side."""

REACH = 30
"""How far from a base a building may stand."""
RESOURCE_GAP = 5.99
"""A base must keep this far from minerals and geysers."""


class Sites:
    """Grids are indexed [y, x], as the game sends them."""

    def __init__(self, bot: BotAI, kit: Kit) -> None:
        self.bot, self.kit = bot, kit
        self.barred: set[Point2] = set()
        """Sites that the game turned down."""
        self._y, self._x = np.indices(bot.game_info.placement_grid.data_numpy.shape) + 0.5
        self.survey()

    def survey(self) -> None:
        """Find the ways and the expansions. Call it again after loop 0, whose grid lacks rocks."""
        bot, info = self.bot, self.bot.game_info
        walkable = self._open() | self._around(bot.start_location, 3)
        self._walk = _walking_distance(walkable, bot.start_location)
        self.reachable = np.isfinite(self._walk)
        self.expansions: list[Point2] = sorted(
            (site for site in bot.expansion_locations_list if np.isfinite(self.walk(site))),
            key=self.walk,
        )
        self._reserved = np.zeros(self._x.shape, bool)
        for site, resources in bot.expansion_locations_dict.items():
            self._reserved |= self._around(site, 4.5)
            for resource in resources:
                self._reserved |= self._around(site.towards(resource, 5), 3)
        ramps = self._open() & (info.placement_grid.data_numpy == 0)
        self._reserved |= ndimage.binary_dilation(ramps, iterations=1)

    def walk(self, point: Point2) -> float:
        """The distance on foot from the start; infinite if there is no way."""
        return float(self._walk[int(point.y), int(point.x)])

    def find(self, kind: str, planned: Mapping[Point2, str]) -> Point2 | Unit | None:
        """The best free site of a kind; for a gas building, its geyser."""
        if kind == "geyser":
            return self._geyser(planned)
        taken, depots = self._taken(planned)
        free = (self._open() | depots) & ~taken
        buildable = free & ~depots & (self.bot.game_info.placement_grid.data_numpy != 0)
        buildable &= self.bot.state.creep.data_numpy == 0
        width, height, lane = SHAPES[kind]
        if kind == "base":
            fits = _fits(buildable, width, height)
            sites = (
                site
                for site in self.expansions
                if site not in self.barred
                and not self.bot.resources.closer_than(RESOURCE_GAP, site)
                and self.bot.mineral_field.closer_than(10, site)
            )
            return next((site for site in sites if fits[int(site.y) - 2, int(site.x) - 2]), None)
        fits = _fits(buildable & ~self._reserved, width, height)
        clear = _fits(free, width + 2 * lane, height + 2 * lane)
        fits &= np.roll(clear, (lane, lane), axis=(0, 1))
        for site in self.barred:
            fits &= ~self._around(site, 2.5)
        y, x = np.nonzero(fits & self.reachable)
        near = np.zeros(len(x), bool)
        for base in self.bot.townhalls:
            near |= np.hypot(x - base.position.x, y - base.position.y) < REACH
        if not near.any():
            return None
        cost = self._walk[y + 1, x + 1]
        if kind == "depot":  # Along the edges, to keep open ground for what needs it.
            cost += 6 * np.minimum(ndimage.distance_transform_cdt(self._open())[y + 1, x + 1], 3)
        best = np.where(near, cost, np.inf).argmin()
        return Point2((float(x[best] + height / 2), float(y[best] + height / 2)))

    def has_room_for_add_on(self, host: Unit) -> bool:
        info, site = self.bot.game_info, host.add_on_position
        cells = _cells(site, 2)
        grids = (info.pathing_grid, info.placement_grid)
        return site not in self.barred and all(grid.data_numpy[cells].all() for grid in grids)

    def _geyser(self, planned: Iterable[Point2]) -> Unit | None:
        bot = self.bot
        taken = {each.position for each in bot.structures + bot.enemy_structures}
        taken.update(planned, self.barred)
        for base in bot.townhalls.ready:
            for geyser in bot.vespene_geyser.closer_than(10, base):
                if geyser.position not in taken and geyser.vespene_contents:
                    return geyser
        return None

    def _open(self) -> Grid:
        return np.asarray(self.bot.game_info.pathing_grid.data_numpy != 0)

    def _around(self, centre: Point2, radius: float) -> Grid:
        return np.asarray((abs(self._x - centre.x) < radius) & (abs(self._y - centre.y) < radius))

    def _taken(self, planned: Mapping[Point2, str]) -> tuple[Grid, Grid]:
        """What the pathing grid may show as open though it is spoken for; then the depots."""
        bot, products = self.bot, self.kit.products
        taken, depots = np.zeros((2, *self._x.shape), bool)
        for each in bot.resources + bot.destructables + bot.enemy_structures:
            taken[_cells(each.position, int(2 * each.radius + 0.9))] = True
        standing = {each.position: each.name.removesuffix("Lowered") for each in bot.structures}
        for site, name in {**standing, **planned}.items():
            kind = products[name].site if name in products else ""
            if kind in SHAPES:
                width, height, _ = SHAPES[kind]
                grid = depots if kind == "depot" else taken
                grid[_cells(site, height)] = grid[
                    _cells(site + Point2((width - height, 0)), height)
                ] = True
        return taken, depots


def _cells(centre: Point2, size: int) -> tuple[slice, slice]:
    x, y = (max(round(value - size / 2), 0) for value in centre)
    return slice(y, y + size), slice(x, x + size)


def _fits(grid: Grid, width: int, height: int) -> Grid:
    """The cells that are the lower left corner of a rectangle that is true throughout."""
    origin = (-(height // 2), -(width // 2))
    return np.asarray(ndimage.minimum_filter(grid, (height, width), mode="constant", origin=origin))


def _walking_distance(walkable: Grid, start: Point2) -> NDArray[np.float64]:
    """Steps from the start to each cell, a diagonal counting as one."""
    distance = np.full(walkable.shape, np.inf)
    wave = np.zeros_like(walkable)
    wave[int(start.y), int(start.x)] = True
    steps = 0
    while wave.any():
        distance[wave] = steps
        steps += 1
        wave = ndimage.maximum_filter(wave, 3) & walkable & np.isinf(distance)
    return distance
