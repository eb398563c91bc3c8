"""Where a structure may stand, and where a unit may warp in."""

import math

import numpy as np
from s2clientprotocol import error_pb2 as results

from ..kernels import pathing, power_and_creep
from ..kernels.records import Grid, Records
from ..maps.terrain import Point
from .players import PlayerState
from .rules import Kind
from .world import World

RESOURCE_CLEARANCE = 3


def snap(kind: Kind, point: Point) -> Point:
    """The nearest centre at which the footprint fills whole cells."""
    if not (half := kind.number("width") / 2):
        return point
    return math.floor(point[0] - half + 0.5) + half, math.floor(point[1] - half + 0.5) + half


def addon_site(point: Point) -> Point:
    return point[0] + 2.5, point[1] - 0.5


def crowds_resources(resources: Records, x: float, y: float, half: float) -> bool:
    """Whether a town hall would be too close. The rows are x, y, width and depth."""
    xs, ys, widths, depths = resources
    across, along = abs(xs - x) - half - widths / 2, abs(ys - y) - half - depths / 2
    # The forbidden zone is a rectangle with its corner cells cut off.
    within = np.maximum(across, along) < RESOURCE_CLEARANCE
    return bool((within & (np.minimum(across, along) < RESOURCE_CLEARANCE - 1)).any())


class SiteChecker:
    """Judges a player's sites by what they know, or with `truly` by what is there."""

    def __init__(self, world: World, player: PlayerState, truly: bool = False) -> None:
        self._terrain, self._player = world.terrain, player.id
        self._units = units = world.units if truly else world.known(player)
        self._creep: Grid = world.creep if truly else world.known_creep(player)
        self._plots, self._ground = world.terrain.plots.copy(), world.terrain.ground.copy()
        pathing.stamp(self._plots, units, False)
        pathing.stamp(self._ground, units, True)
        alive = units["alive"]
        on_foot = alive & ~units["structure"] & ~units["flying"] & (units["inside"] < 0)
        on_foot &= ~units["larva"] & ~units["ghostly"]
        # A player's own units step aside, if they can.
        staying = on_foot & ((units["owner"] != player.id) | (units["speed"] == 0))
        shapes = np.array([units[column] for column in ("x", "y", "width", "depth", "radius")])
        self._bodies = shapes[:, staying]
        self._resources = shapes[:4, alive & (units["mineral"] | units["geyser"])]
        self._geysers = shapes[:2, alive & units["geyser"]].T.tolist()
        self._refineries = shapes[:2, alive & units["refinery"]].T.tolist()

    def judge(self, kind: Kind, site: Point) -> int:
        """Success, or why not. The site is already snapped."""
        if "refinery" in kind.traits:
            free = list(site) in self._geysers and list(site) not in self._refineries
            return results.Success if free else results.CantBuildLocationInvalid
        x, y = site
        half = kind.number("width") / 2
        if not (
            self._terrain.holds(x - half, y - half) and self._terrain.holds(x + half, y + half)
        ):
            return results.CantBuildLocationInvalid
        if not half:
            return self._judge_warp_in(x, y)
        cells = np.s_[int(y - half) : int(y + half), int(x - half) : int(x + half)]
        if self._plots[cells].any():
            return results.CantBuildLocationInvalid
        if "needs_creep" in kind.traits and not self._creep[cells].all():
            return results.CantBuildLocationInvalid
        if kind.row["race"] != "Zerg" and "minor" not in kind.traits and self._creep[cells].any():
            return results.CantBuildLocationInvalid
        if "needs_power" in kind.traits and not self._is_powered(x, y):
            return results.CantBuildLocationInvalid
        if "hall" in kind.traits and crowds_resources(self._resources, x, y, half):
            return results.CantBuildTooCloseToResources
        if self.is_stood_on(site, half):
            return results.CantBuildLocationInvalid
        return results.Success

    def allows(self, kind: Kind, site: Point) -> bool:
        return bool(self.judge(kind, site) == results.Success)

    def is_stood_on(self, site: Point, half: float) -> bool:
        xs, ys, _, _, radii = self._bodies
        return bool((np.maximum(abs(xs - site[0]), abs(ys - site[1])) < half + radii / 2).any())

    def _judge_warp_in(self, x: float, y: float) -> int:
        free = self._ground[int(y), int(x)] == pathing.OPEN and not self.is_stood_on((x, y), 0.3)
        return (
            results.Success if free and self._is_powered(x, y) else results.CantBuildLocationInvalid
        )

    def _is_powered(self, x: float, y: float) -> bool:
        return power_and_creep.is_powered(
            self._units, self._terrain.heights, self._player, float(x), float(y)
        )
