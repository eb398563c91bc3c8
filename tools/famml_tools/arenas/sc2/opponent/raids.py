"""Parties that go round the enemy's army for its workers: dropped, cloaked or flying."""

import math

import numpy as np

from ..kernels.records import NOBODY, Verb
from ..maps.terrain import Point
from .scouting import Scouting
from .script import Raid
from .view import MOVE, SMART, View, slots_of

UNLOAD_AT = 3669
LONGEST_BOARDING, PAUSE = 25, 45
# It unloads this far from the enemy's town hall, and hunts workers within this of a raider.
LANDING, HUNT = 11, 10
FLANK = 0.3


class Raids:
    """One party at a time. It stays until it is dead."""

    def __init__(self, view: View, raid: Raid, scouting: Scouting) -> None:
        self._view, self._raid, self._scouting = view, raid, scouting
        self._party: list[int] = []
        self._carriers: list[int] = []
        self._due, self._boarding_until = raid.second, 0.0

    def lead(self) -> None:
        view = self._view
        party, carriers = view.living(self._party), view.living(self._carriers)
        if party and self._boarding_until:
            self._board(party, carriers)
        elif party:
            self._harass(party, carriers)
        elif self._party:
            view.release(carriers)
            self._party, self._carriers, self._due = [], [], view.seconds + PAUSE
        elif view.seconds >= self._due:
            self._gather()

    def _gather(self) -> None:
        view, units, raid = self._view, self._view.units, self._raid
        if raid.needs and raid.needs not in view.player.upgrades:
            return
        free = view.ready & view.unclaimed() & (units["inside"] == NOBODY)
        free &= view.distances(view.player.start) < view.distances(self._scouting.enemy_start)
        party: list[int] = []
        for name, count in raid.party.items():
            if len(found := view.own(free & view.among(name))) < count:
                return
            party += found[:count]
        holds = view.own(free & view.among(raid.carrier))
        cargo = units["cargo_size"][party].sum()
        needed = math.ceil(cargo / units[holds[0]]["capacity"]) if holds else 1
        if raid.carrier and len(holds) < needed:
            return
        self._party, self._carriers = view.claim(party), view.claim(holds[:needed])
        if raid.carrier:
            self._boarding_until = view.seconds + LONGEST_BOARDING
        elif units["flying"][party].all():
            view.order(MOVE, party, self._flank())
            view.order(MOVE, party, self._behind_the_minerals(), queue=True)
        else:
            view.order(MOVE, party, self._behind_the_minerals())

    def _board(self, party: list[int], carriers: list[int]) -> None:
        view, units = self._view, self._view.units
        waiting = [slot for slot in party if units[slot]["inside"] == NOBODY]
        if waiting and carriers and view.seconds < self._boarding_until:
            share = math.ceil(len(party) / len(carriers))
            for place, carrier in enumerate(carriers):
                riders = [s for s in party[place * share : (place + 1) * share] if s in waiting]
                view.order(SMART, riders, target=carrier)
                view.order(MOVE, [carrier], view.place(riders[0] if riders else carrier))
            return
        view.release(waiting)
        self._party = [int(units[slot]["tag"]) for slot in party if slot not in waiting] or [0]
        self._boarding_until = 0
        view.order(MOVE, carriers, flank := self._flank())
        view.order(UNLOAD_AT, carriers, self._landing(flank), queue=True)

    def _harass(self, party: list[int], carriers: list[int]) -> None:
        view, units = self._view, self._view.units
        afoot = view.mask(party) & (units["inside"] == NOBODY)
        if not afoot.any():
            stalled = [slot for slot in carriers if view.doing(Verb.STOP)[slot]]
            view.order(UNLOAD_AT, stalled, self._landing(view.place(party[0])))
            return
        middle, goal = view.middle(afoot), self._behind_the_minerals()
        prey = view.hostile & units["worker"] & (view.distances(middle) < HUNT)
        standing, is_there = view.hostile & units["structure"], math.dist(middle, goal) < HUNT
        if prey.any():
            goal = view.place(view.nearest(slots_of(prey), middle))
        elif (afoot & view.doing(Verb.MOVE)).any():
            return
        elif standing.any() and (is_there or not (view.distances(goal)[standing] < HUNT).any()):
            goal = view.place(view.nearest(slots_of(standing), middle))
        view.advance(afoot, goal)
        view.advance(view.mask(carriers) & units["healer"], middle)

    def _behind_the_minerals(self) -> Point:
        view, (x, y) = self._view, self._scouting.enemy_start
        patches = view.units["mineral"] & (view.distances((x, y)) < 10)
        if not patches.any():
            return x, y
        to_x, to_y = (float(view.units[axis][patches].mean()) for axis in "xy")
        return x + 0.8 * (to_x - x), y + 0.8 * (to_y - y)

    def _flank(self) -> Point:
        """A point off the straight way, on the side that has fewer enemies in sight."""
        view, (x, y), (to_x, to_y) = self._view, self._view.player.start, self._scouting.enemy_start
        dx, dy = to_x - x, to_y - y
        sides = [
            view.world.terrain.clamp(x + 0.7 * dx - side * dy, y + 0.7 * dy + side * dx)
            for side in (FLANK, -FLANK)
        ]
        return min(sides, key=lambda side: (view.distances(side)[view.hostile] < 40).sum())

    def _landing(self, origin: Point) -> Point:
        """Open ground on the level of the enemy's start, on this side of it."""
        terrain, (x, y) = self._view.world.terrain, self._scouting.enemy_start
        level = terrain.heights == terrain.heights[int(y), int(x)]
        rows, columns = np.nonzero(level & (self._view.world.known_ground(self._view.player) == 0))
        astray = 3 * abs(np.hypot(columns - x, rows - y) - LANDING)
        best = (astray + np.hypot(columns - origin[0], rows - origin[1])).argmin()
        return float(columns[best]) + 0.5, float(rows[best]) + 0.5
