"""How the script fights: it defends its bases, and attacks in waves."""

import math
import random

import numpy as np

from ..kernels.fog import VISIBLE
from ..kernels.records import NEUTRAL, NOBODY, Verb
from ..maps.terrain import Point
from ..simulation.world import SLOTS
from .economy import INJECT
from .script import Plan
from .sites import lay_out
from .view import ATTACK, MOVE, STOP, Mask, View

STIM, STIM_MARAUDER, SIEGE, UNSIEGE = 380, 253, 388, 390
HOME_RADIUS, MILITIA_RANGE = 18, 9
SIEGE_RANGE = 13
# A wave that has shrunk to this share of its supply, and is outnumbered, goes home.
BEATEN = 0.35
# Each wave waits for this much more supply than the last, up to the level's limit.
WAVE_GROWTH = 1.4
FULL_HOUSE = 190
# Those this far ahead of the middle of a marching wave wait for the rest.
VANGUARD = 9


class Army:
    def __init__(self, view: View, plan: Plan, chance: random.Random) -> None:
        self._view, self._plan, self._chance = view, plan, chance
        terrain, start = view.world.terrain, view.player.start
        self._town = lay_out(terrain, start, False)
        self._unsearched = [other for other in terrain.starts if other != start]
        self._wave = np.zeros(SLOTS, np.int64)  # The tag of each slot that was sent.
        self._wave_supply, self._next_wave = 0.0, plan.wave
        self.outnumbered = False

    def lead(self) -> None:
        view, units = self._view, self._view.units
        mobile = (units["food"] > 0) & ~units["worker"] & ~units["inert"]
        soldiers = view.ours & view.ready & mobile
        hostile = units["alive"] & ~view.ours & (units["owner"] != NEUTRAL)
        in_wave = soldiers & (units["tag"] == self._wave[: len(units)])
        if self._wave.any() and not in_wave.any():
            self._give_up()
        reserve = soldiers & ~in_wave
        at_home = np.zeros(len(units), bool)
        for hall in view.own(units["hall"]):
            at_home |= view.distances(view.place(hall)) < HOME_RADIUS
        threats = hostile & (units["seen"] > 0) & ~units["larva"]
        raiders = threats & at_home & (units["armed"] | units["structure"] | (units["food"] > 0))
        strength = units["food"][raiders].sum()
        self.outnumbered = bool(strength > max(units["food"][reserve].sum(), 1))
        self._call_militia(raiders & ~units["flying"] & ~units["structure"])
        if raiders.any():
            raider = view.place(view.nearest(_slots(raiders), view.player.start))
            if self.outnumbered and in_wave.any() and self._is_nearer_home(in_wave):
                self._wave[:] = 0
            self._advance(reserve, raider)
        else:
            self._muster(reserve & ~view.able(INJECT))
        if in_wave.any():
            self._press(in_wave, hostile, threats)
        if self._plan.level.casts:
            self._use_abilities(soldiers, threats)

    def _middle(self, group: Mask) -> Point:
        units = self._view.units
        x, y = (float(np.sort(units[axis][group])[group.sum() // 2]) for axis in "xy")
        return self._view.place(self._view.nearest(_slots(group), (x, y)))

    def _is_nearer_home(self, wave: Mask) -> bool:
        middle, view = self._middle(wave), self._view
        nearest = min(view.world.terrain.starts, key=lambda start: math.dist(start, middle))
        return nearest == view.player.start

    def _muster(self, reserve: Mask) -> None:
        view, units = self._view, self._view.units
        supply = float(units["food"][reserve].sum())
        enough = supply >= self._next_wave or view.player.food_used >= FULL_HOUSE
        # While a wave is out, smaller groups reinforce it.
        helping = self._wave.any() and supply >= self._next_wave / 3 and self._plan.level.casts
        if view.seconds >= self._plan.first_attack and supply and (enough or helping):
            self._wave_supply = max(supply, self._wave_supply if self._wave.any() else 0)
            self._wave[_slots(reserve)] = units["tag"][reserve]
            return
        away = view.distances(self._town.muster) > 6 + math.sqrt(reserve.sum())
        self._advance(reserve & away & ~view.doing(Verb.MOVE), self._town.muster)

    def _give_up(self) -> None:
        self._wave[:] = 0
        self._next_wave = min(self._next_wave * WAVE_GROWTH, self._plan.level.wave)

    def _press(self, wave: Mask, hostile: Mask, threats: Mask) -> None:
        view, units = self._view, self._view.units
        middle, supply = self._middle(wave), units["food"][wave].sum()
        opposed = threats & ~units["worker"] & (view.distances(middle) < HOME_RADIUS)
        if supply < BEATEN * self._wave_supply and units["food"][opposed].sum() > supply:
            self._give_up()
            view.order(MOVE, _slots(wave), self._town.muster)
            return
        goal = self._objective(_slots(hostile & units["structure"]), middle)
        ahead = view.distances(goal) < math.dist(middle, goal) - VANGUARD
        ahead &= wave & (not (threats & (view.distances(middle) < 2 * HOME_RADIUS)).any())
        self._advance(ahead, middle)
        self._advance(wave & ~ahead, goal)

    def _objective(self, structures: list[int], origin: Point) -> Point:
        view, terrain = self._view, self._view.world.terrain
        if structures:
            return view.place(view.nearest(structures, origin))
        sight = view.player.sight
        self._unsearched = [(x, y) for x, y in self._unsearched if sight[int(y), int(x)] != VISIBLE]
        if not self._unsearched:
            self._unsearched = [self._chance.choice([*self._town.bases * 4, *self._town.anywhere])]
        return terrain.clamp(*self._unsearched[0])

    def _call_militia(self, raiders: Mask) -> None:
        """Workers fight a raid on their own mineral line that the army is too small for."""
        view = self._view
        militia = view.own(view.units["worker"] & view.doing(Verb.ATTACK))
        if not (self.outnumbered and raiders.any()):
            view.order(STOP, militia)
            return
        raider = view.place(view.nearest(_slots(raiders), view.player.start))
        away = view.distances(raider)
        workers = view.own(view.units["worker"] & (view.units["inside"] == NOBODY))
        called = [slot for slot in workers if away[slot] < 2 * MILITIA_RANGE]
        # They go together or not at all: one at a time, they would be picked off.
        if any(away[slot] < MILITIA_RANGE for slot in called):
            called.sort(key=away.__getitem__)
            group = np.zeros_like(raiders)
            group[called[: 2 * int(raiders.sum())]] = True
            self._advance(group, raider)

    def _use_abilities(self, soldiers: Mask, threats: Mask) -> None:
        view, units = self._view, self._view.units
        if "Stimpack" in view.player.upgrades:
            fighting = soldiers & (units["focus"] != NOBODY) & units["armed"][units["focus"]]
            fresh = (
                fighting & (units["stimmed"] == 0) & (units["health"] > units["health_max"] * 0.7)
            )
            for stim in (STIM, STIM_MARAUDER):
                view.order(stim, _slots(fresh & view.able(stim)))
        targets = threats & ~units["flying"]
        for slot in _slots(soldiers & (view.able(SIEGE) | view.able(UNSIEGE))):
            engaged = (view.distances(view.place(slot))[targets] < SIEGE_RANGE).any()
            view.order(SIEGE if engaged else UNSIEGE, [slot])

    def _advance(self, group: Mask, point: Point) -> None:
        view, units = self._view, self._view.units
        astray = np.hypot(units["to_x"] - point[0], units["to_y"] - point[1]) > 3
        free = (astray | ~view.doing(Verb.ATTACK)) & (units["focus"] == NOBODY)
        view.order(ATTACK, _slots(group & free & (units["speed"] > 0)), point)


def _slots(mask: Mask) -> list[int]:
    return np.flatnonzero(mask).tolist()
