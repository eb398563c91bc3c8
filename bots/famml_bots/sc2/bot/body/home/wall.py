"""Where a wall at the main ramp goes. python-sc2 proposes it, and the game's grids must agree."""

from dataclasses import dataclass

import numpy as np
from sc2.bot_ai import BotAI
from sc2.data import Race
from sc2.game_info import Ramp
from sc2.position import Point2
from scipy import ndimage

from famml_bots.sc2.bot.body.grids import Grid, at, square
from famml_core.arrays import Doubles

SIDES = {"depot": 2, "pylon": 2, "barracks": 3, "plain": 3}
ADD_ON = Point2((2.5, -0.5))
"""From a building to its add-on."""
WALLED_TOPS = 2, 5
"""How many cells the top of a ramp has, if three buildings close it."""
FARTHEST, SAME_LEVEL, BEHIND = 45, 4, 6
"""The longest walk to the ramp; a difference in height that is no cliff; where defenders stand."""


@dataclass(frozen=True)
class Wall:
    pieces: dict[Point2, str]
    """The kind of site of each building."""
    gap: Point2 | None
    """Where a unit must stand to close it. A Terran wall has depots, which are lowered."""
    middle: Point2
    post: Point2
    inside: Grid

    @property
    def cells(self) -> Grid:
        """With room for an add-on."""
        hosts = {site + ADD_ON: "depot" for site, kind in self.pieces.items() if kind == "barracks"}
        return _covered(self.inside, self.pieces | hosts)


def find_wall(bot: BotAI, walkable: Grid, walk: Doubles, to_enemy: Doubles) -> Wall | None:
    """At the ramp by which the enemy would come. Protoss walls only against Zerglings."""
    if bot.race == Race.Zerg or (
        bot.race == Race.Protoss and bot.enemy_race in (Race.Terran, Race.Protoss)
    ):
        return None
    heights = bot.game_info.terrain_height.data_numpy.astype(int)
    level = abs(heights - at(heights, bot.start_location)) < SAME_LEVEL
    ramps = [each for each in bot.game_info.map_ramps if at(walk, each.top_center) < FARTHEST]
    ramps = [each for each in ramps if at(walk, each.top_center) < at(walk, each.bottom_center)]
    ramp = min(ramps, key=lambda each: at(2 * walk + to_enemy, each.top_center), default=None)
    if ramp is None or len(ramp.upper) not in WALLED_TOPS or not ramp.corner_depots:
        return None
    pieces, gap = _proposal(ramp, bot.race)
    shut = walkable & ~_covered(walkable, pieces)
    if gap:
        shut[square(gap, 1)] = False
    post = ramp.top_center.towards(ramp.bottom_center, -BEHIND)
    wall = Wall(pieces, gap, ramp.top_center, post, _joined(shut & level, bot.start_location))
    buildable = walkable & (bot.game_info.placement_grid.data_numpy != 0)
    is_sound = buildable[wall.cells].all() and _opens_and_shuts(wall, ramp, walkable, shut)
    return wall if is_sound else None


def _proposal(ramp: Ramp, race: Race) -> tuple[dict[Point2, str], Point2 | None]:
    if race == Race.Terran:
        pieces = dict.fromkeys(sorted(ramp.corner_depots), "depot")
        if ramp.barracks_can_fit_addon:
            pieces[ramp.barracks_in_middle] = "barracks"
        else:
            pieces[ramp.depot_in_middle] = "depot"
    else:
        pieces = dict.fromkeys(sorted(ramp.protoss_wall_buildings), "plain")
        pieces[ramp.protoss_wall_pylon] = "pylon"
    gap = ramp.protoss_wall_warpin if race == Race.Protoss else None
    return {_snapped(site): kind for site, kind in pieces.items()}, gap and _snapped(gap)


def _opens_and_shuts(wall: Wall, ramp: Ramp, walkable: Grid, shut: Grid) -> bool:
    """Shut, it lets nothing by. Open, it lets by a tank, or through a gap a Stalker."""
    near = np.zeros_like(walkable)
    near[square(wall.middle, 4 * BEHIND)] = True
    depots = _covered(walkable, {s: kind for s, kind in wall.pieces.items() if kind == "depot"})
    opened = walkable & ~wall.cells | depots
    opened = opened if wall.gap else ndimage.binary_opening(opened, np.ones((2, 2)))
    leaks, passes = (
        (_joined(grid & near, ramp.bottom_center) & wall.inside).any() for grid in (shut, opened)
    )
    return bool(passes and not leaks)


def _joined(grid: Grid, place: Point2) -> Grid:
    """The cells that can be reached from beside a place."""
    labels = ndimage.label(grid)[0]
    return np.asarray(np.isin(labels, labels[square(place, 2)]) & grid)


def _covered(like: Grid, pieces: dict[Point2, str]) -> Grid:
    grid = np.zeros_like(like)
    for site, kind in pieces.items():
        grid[square(site, SIDES[kind])] = True
    return grid


def _snapped(site: Point2) -> Point2:
    return Point2((round(2 * site.x) / 2, round(2 * site.y) / 2))
