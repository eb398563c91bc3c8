"""Where buildings go, worked out from the game's own grids."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from sc2.bot_ai import BotAI
from sc2.ids.unit_typeid import UnitTypeId
from sc2.position import Point2
from sc2.unit import Unit
from scipy import ndimage

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.grids import (
    VISIBLE,
    Grid,
    Points,
    at,
    centred,
    corners,
    nearest,
    square,
    walking_distance,
)
from famml_bots.sc2.bot.body.home.wall import ADD_ON, Wall, find_wall
from famml_bots.sc2.bot.production.recipes import FRONT as DEFENCES
from famml_core.arrays import Doubles

SHAPES = {
    # It is lowered, so it blocks no way.
    "depot": (2, 2, 0),
    "pylon": (2, 2, 1),
    "guard": (2, 2, 1),
    "small": (2, 2, 1),
    "front": (2, 2, 1),
    "bunker": (3, 3, 1),
    "plain": (3, 3, 1),
    # Two more cells for an add-on. Infantry need narrower lanes than tanks.
    "barracks": (5, 3, 1),
    "factory": (5, 3, 2),
    "base": (5, 5, 0),
}
"""Width, height, and the open ground to leave on every side."""

HOSTS = ("barracks", "factory")
FRONT = ("front", "bunker")
"""They stand where the army does."""
POWER_RADIUS = 6.5
CREEP_RADIUS = 7
"""Of the square that lies within a tumour's creep."""
WORKER_SIGHT = 8
REACH = 30
"""How far from a base a building may stand."""
RESOURCE_GAP = 5.99
"""A base must keep this far from minerals and geysers."""


class Sites:
    """With `walls`, the first buildings close the main ramp."""

    def __init__(self, bot: BotAI, census: Census, walls: bool = False) -> None:
        self._walls = walls
        self.wall: Wall | None = None
        self.bot, self.kit, self._census = bot, census.kit, census
        self._bars: dict[Point2, float] = {}
        self._y, self._x = np.indices(bot.game_info.placement_grid.data_numpy.shape) + 0.5
        self._scenery = 0, self._covered(())
        """How many resources and rocks there are, and their cells."""
        self._survey()

    def keep_surveyed(self) -> None:
        """Look again after loop 0, whose grid lacks rocks."""
        if not self._surveyed and self.bot.state.game_loop:
            self._survey()

    def _survey(self) -> None:
        """Find the ways and the expansions."""
        bot, info = self.bot, self.bot.game_info
        self._surveyed = bool(bot.state.game_loop)
        self._walkable = self._open() | self._around(bot.start_location, 3)
        self._ways: dict[Point2, Doubles] = {}
        self._post: tuple[list[Point2], Point2] | None = None
        self._walk = self._way(bot.start_location)
        self._enemy = np.min(
            [self._way(each) for each in bot.enemy_start_locations or [info.map_center]], axis=0
        )
        self._enemy[np.isinf(self._enemy)] = 0
        self.reachable = np.isfinite(self._walk)
        self.expansions: list[Point2] = sorted(
            (site for site in bot.expansion_locations_list if np.isfinite(self.walk(site))),
            key=lambda site: self.walk(site) - 0.3 * self._enemy[int(site.y), int(site.x)],
        )
        self._reserved = np.zeros(self._x.shape, bool)
        for site, resources in bot.expansion_locations_dict.items():
            self._reserved |= self._around(site, 4.5)
            for resource in resources:
                self._reserved |= self._around(site.towards(resource, 5), 3)
        ramps = self._open() & (info.placement_grid.data_numpy == 0)
        self._reserved |= ndimage.binary_dilation(ramps, iterations=1)
        if self._walls:
            self.wall = find_wall(bot, self._walkable, self._walk, self._enemy) or self.wall
        if self.wall:
            self._reserved |= ndimage.binary_dilation(self.wall.cells, np.ones((5, 5)))

    def bar(self, site: Point2) -> None:
        """Avoid a site that the game turned down, for a while: a unit may have stood on it."""
        self._bars[site] = self.bot.time + tuning.BAR_SECONDS

    @property
    def barred(self) -> list[Point2]:
        return [site for site, until in self._bars.items() if self.bot.time < until]

    def walk(self, point: Point2, start: Point2 | None = None) -> float:
        """The distance on foot from a start, by default ours; infinite if there is no way."""
        return float((self._way(start) if start else self._walk)[int(point.y), int(point.x)])

    def guard_post(self) -> Point2:
        """Where the army is nearest to its farthest base, on the side that the enemy comes from."""
        bases = [each.position for each in self.bot.townhalls] or [self.bot.start_location]
        if self.wall and len(bases) == 1 and at(self.wall.inside, bases[0]):
            return self.wall.post
        if self._post is None or set(self._post[0]) != set(bases):
            farthest = np.max([self._way(base) for base in bases], axis=0)
            cost = np.maximum(farthest, 9) + 0.3 * self._walk + 0.45 * self._enemy
            y, x = np.unravel_index(cost.argmin(), cost.shape)
            found = np.isfinite(cost[y, x])
            self._post = bases, Point2((float(x) + 0.5, float(y) + 0.5)) if found else bases[0]
        return self._among_defences(self._post[1], bases) if len(bases) <= 2 else self._post[1]

    def _among_defences(self, post: Point2, bases: list[Point2]) -> Point2:
        """Creep or power may have put them elsewhere, and apart, each would be beaten in turn."""
        sites = [site.position for name in DEFENCES for site in self._census.ready.get(name, ())]
        outermost = max(bases, key=self.walk)
        site = post.closest([each for each in sites if each.closest(bases) == outermost] or [post])
        is_apart = site.distance_to(post) > tuning.POST_RADIUS / 2
        return site.towards(outermost, 2).rounded if is_apart else post

    def _way(self, start: Point2) -> Doubles:
        if start not in self._ways:
            self._ways[start] = walking_distance(self._walkable | self._around(start, 3), start)
        return self._ways[start]

    def find(
        self, kind: str, planned: Mapping[Point2, str], near: Point2 | None = None
    ) -> Point2 | Unit | None:
        """The best free site of a kind, or the nearest to a place; for a gas building, a geyser."""
        if kind == "geyser":
            return self._geyser(planned)
        taken, depots = self._taken(planned)
        free = (self._open() | depots) & ~taken
        buildable = free & ~depots & (self.bot.game_info.placement_grid.data_numpy != 0)
        creep = self.bot.state.creep.data_numpy != 0
        if self.kit.ground != "creep":
            buildable &= ~creep
        if kind == "base":
            return self._expansion(buildable)
        if self.kit.ground == "creep":
            buildable &= creep
        if near is None and (site := self._wall_site(kind, buildable)):
            return site
        width, height, lane = SHAPES[kind]
        fits = corners(buildable & ~self._reserved, width, height) & self.reachable
        clear = corners(free, width + 2 * lane, height + 2 * lane)
        fits &= self._near_bases()
        y, x = np.nonzero(fits & np.roll(clear, (lane, lane), axis=(0, 1)))
        centres = np.column_stack([x, y]) + height / 2
        allowed = nearest(centres, [base.position for base in self.bot.townhalls]) <= REACH
        allowed &= nearest(centres, self.barred) >= 2.5
        allowed &= nearest(centres, self._census.dangers) > tuning.DANGER_RADIUS
        x, y, centres = x[allowed], y[allowed], centres[allowed]
        cost = nearest(centres, [near]) if near else self._walk[y + 1, x + 1]
        if kind in FRONT:
            cost = 3 * at(self._way(self.guard_post()), centres) + at(self._enemy, centres)
        cost = cost + self._preference(kind, centres, planned)
        return Point2(centres[cost.argmin()].tolist()) if np.isfinite(cost).any() else None

    def _wall_site(self, kind: str, buildable: Grid) -> Point2 | None:
        """Not under the enemy's guns, and only while the wall is of use: early in a match."""
        bot = self.bot
        if not self.wall or bot.time > tuning.WALL_SECONDS:
            return None
        if not self.is_safe(self.wall.middle):
            return None
        for site, piece in self.wall.pieces.items():
            if piece == kind and buildable[square(site, SHAPES[kind][1])].all():
                is_dark = kind == "plain" and np.isinf(self.power_in(np.array([site]))[0])
                if not is_dark and site not in self.barred:
                    return site
        return None

    def would_trap(self, place: Point2) -> bool:
        """Whether an Archon that formed there could not get out through the wall's gap."""
        if not (self.wall and self.wall.gap and at(self.wall.inside, place)):
            return False
        return self.wall.pieces.keys() <= {each.position for each in self.bot.structures}

    def tumour(self, near: Point2, reach: int, others: Iterable[Point2]) -> Point2 | None:
        """In sight on the edge of the creep, where most ground is bare, and towards the enemy."""
        state, window = self.bot.state, square(near, 2 * (reach + CREEP_RADIUS))
        ground, creep = self._open()[window], state.creep.data_numpy[window] != 0
        bare = ndimage.uniform_filter((ground & ~creep) * 1.0, 2 * CREEP_RADIUS + 1)
        free = ground & creep & (self.bot.game_info.placement_grid.data_numpy[window] != 0)
        free &= ~self._reserved[window] & self.reachable[window] & (bare > tuning.BARE_GROUND)
        free &= state.visibility.data_numpy[window] == VISIBLE
        spots = np.column_stack([self._x[window][free], self._y[window][free]])
        gain = bare[free] - tuning.CREEP_PULL * self._enemy[window][free]
        gain[
            (nearest(spots, [near]) > reach) | (nearest(spots, others) < tuning.TUMOURS_APART)
        ] = -np.inf
        return Point2(spots[gain.argmax()].tolist()) if np.isfinite(gain).any() else None

    def _near_bases(self) -> Grid:
        near = np.zeros(self._x.shape, bool)
        for base in self.bot.townhalls:
            near[square(base.position, 2 * REACH + 4)] = True
        return near

    def _preference(self, kind: str, centres: Points, planned: Mapping[Point2, str]) -> Any:
        """What a site costs besides its distance; infinite where the race cannot build."""
        bot, cost = self.bot, np.zeros(len(centres))
        if kind == "depot":  # Along the edges, to keep open ground for what needs it.
            x, y = centres.T.astype(int)
            return 6 * (1 + sum(centred(self._open(), size)[y, x] * 1 for size in (3, 5)))
        if kind in ("pylon", "guard"):  # Spread out, to cover more ground.
            names = [name for name, each in self._census.recipes.items() if each.site == kind]
            others = [each.position for each in bot.structures if each.name in names]
            others += [site for site, name in planned.items() if name in names]
            cost -= 6 * np.minimum(nearest(centres, others), 8 if kind == "pylon" else 20)
        if kind in HOSTS:  # Side by side, for swapping add-ons.
            names = [name for name, each in self._census.recipes.items() if each.site in HOSTS]
            others = [each.position for each in bot.structures if each.name in names]
            cost += 2 * np.minimum(nearest(centres, others), 12)
        if kind == "guard":
            cost += 10 * nearest(centres, [base.position for base in bot.townhalls])
        if self.kit.ground == "power" and kind != "pylon":
            cost += tuning.UNPOWERED_COST * self.power_in(centres)
        return cost

    def power_in(self, centres: Points) -> Doubles:
        """The seconds until each place has power; infinite if no Pylon reaches it."""
        (x, y), heights = centres.T.astype(int), self.bot.game_info.terrain_height.data_numpy
        waits, pylon = np.full(len(x), np.inf), self.kit.supply
        for source in self.bot.structures(UnitTypeId.PYLON):
            # Power does not reach up a cliff.
            place, left = source.position, 1 - source.build_progress
            powered = heights[y, x] <= at(heights, place)
            powered &= nearest(centres, [place]) < POWER_RADIUS - 0.1
            waits[powered] = np.minimum(waits[powered], left * self._census.recipes[pylon].seconds)
        return waits

    def warp_in(self, near: Point2) -> Point2 | None:
        """Open, powered ground with no unit on it, at the Pylon that is nearest to a place."""
        bot = self.bot
        pylons = bot.structures(UnitTypeId.PYLON).ready.sorted_by_distance_to(near)[:3]
        powered = np.zeros(self._x.shape, bool)
        for pylon in pylons:
            powered[square(pylon.position, 2 * int(POWER_RADIUS))] = True
        roomy = centred(self._open(), 3)
        y, x = np.nonzero(powered & roomy & self.reachable)
        spots = np.column_stack([x, y]) + 0.5
        spots = spots[nearest(spots, [each.position for each in pylons]) < POWER_RADIUS - 0.5]
        taken = [u.position for u in (*bot.units, *bot.enemy_units) if not u._proto.is_flying]
        spots = spots[(nearest(spots, taken + self.barred) > 1.4) & (self.power_in(spots) == 0)]
        return Point2(spots[nearest(spots, [near]).argmin()].tolist()) if len(spots) else None

    def _expansion(self, buildable: Grid) -> Point2 | None:
        bot = self.bot
        for site in self.expansions:
            if (
                site not in self.barred
                and self.is_safe(site)
                and buildable[square(site, 5)].all()
                and bot.mineral_field.closer_than(10, site)
                and not bot.resources.closer_than(RESOURCE_GAP, site)
                and not bot.enemy_structures.closer_than(15, site)
            ):
                return site
        return None

    def has_room_for_add_on(self, host: Unit) -> bool:
        info, site = self.bot.game_info, host.add_on_position
        cells = square(site, 2)
        grids = (info.pathing_grid, info.placement_grid)
        return site not in self.barred and all(grid.data_numpy[cells].all() for grid in grids)

    def _geyser(self, planned: Iterable[Point2]) -> Unit | None:
        bot = self.bot
        taken = {each.position for each in bot.structures + bot.enemy_structures}
        taken.update(planned, self.barred)
        for base in bot.townhalls.sorted(
            lambda each: (-each.build_progress, self.walk(each.position))
        ):
            for geyser in bot.vespene_geyser.closer_than(10, base):
                is_free = geyser.position not in taken and self.is_safe(geyser.position)
                if is_free and geyser.vespene_contents:
                    return geyser
        return None

    def is_safe(self, site: Point2) -> bool:
        return all(site.distance_to(each) > tuning.DANGER_RADIUS for each in self._census.dangers)

    def dark_corners(self) -> list[Point2]:
        """A round of the places near the start that are out of sight, and could hide a cannon."""
        bot, start = self.bot, self.bot.start_location
        dark = (self._walk < tuning.HOME_RADIUS - 4) & (bot.state.visibility.data_numpy != VISIBLE)
        dark &= (bot.game_info.placement_grid.data_numpy != 0) & centred(self._open(), 3)
        spots, stops = np.column_stack([self._x[dark], self._y[dark]]), []
        while len(spots):
            stops.append(Point2(spots[nearest(spots, [start]).argmin()].tolist()))
            spots = spots[nearest(spots, stops[-1:]) > WORKER_SIGHT]
        return sorted(stops, key=lambda stop: np.arctan2(*(stop - start)))

    def _open(self) -> Grid:
        return np.asarray(self.bot.game_info.pathing_grid.data_numpy != 0)

    def _around(self, centre: Point2, radius: float) -> Grid:
        return np.asarray((abs(self._x - centre.x) < radius) & (abs(self._y - centre.y) < radius))

    def _covered(self, things: Iterable[Unit]) -> Grid:
        grid = np.zeros(self._x.shape, bool)
        for each in things:
            grid[square(each.position, int(2 * each.radius + 0.9))] = True
        return grid

    def _taken(self, planned: Mapping[Point2, str]) -> tuple[Grid, Grid]:
        """What the pathing grid may show as open though it is spoken for; then the depots."""
        bot, products = self.bot, self._census.recipes
        depots = np.zeros(self._x.shape, bool)
        if self._scenery[0] != (count := len(bot.resources) + len(bot.destructables)):
            self._scenery = count, self._covered([*bot.resources, *bot.destructables])
        taken = self._scenery[1] | self._covered(bot.enemy_structures)
        standing = {u.position: self._census.facts.of(u) for u in bot.structures.not_flying}
        for site, name in {**standing, **planned}.items():
            kind = products[name].site if name in products else ""
            if kind == "add-on":  # Its host may be in the air, and another about to land.
                taken[square(site - ADD_ON, 3)] = True
            elif name.startswith("CreepTumor"):
                taken[square(site, 1)] = True
            elif kind in SHAPES:
                width, height, _ = SHAPES[kind]
                grid = depots if kind == "depot" else taken
                rows, columns = square(site, height)
                grid[rows, columns.start : columns.start + width] = True
        return taken, depots
