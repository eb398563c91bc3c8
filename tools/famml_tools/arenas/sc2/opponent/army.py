"""How the script fights: it defends its bases, attacks in waves, and hunts what is left."""

import math
import random

import numpy as np

from ..kernels.fog import VISIBLE
from ..kernels.records import NOBODY, Verb
from ..maps.terrain import Point
from ..simulation.world import SLOTS
from .outposts import Outposts
from .scouting import SCAN, Scouting
from .script import Plan
from .sites import lay_out
from .view import ATTACK, MOVE, SMART, STOP, Mask, View, slots_of

HOME_RADIUS, MILITIA_RANGE = 18, 9
# A wave that has shrunk to this share of its supply, and is outnumbered, goes home.
BEATEN = 0.35
# Each wave waits for this much more supply than the last, up to the level's limit.
WAVE_GROWTH = 1.4
FULL_HOUSE = 190
# Those this far ahead of the middle of a marching wave wait for the rest.
VANGUARD = 9
# These keep to the middle of their group.
ESCORTS = "Observer Overseer Raven Viper Infestor SwarmHostMP Disruptor HighTemplar WarpPrism"
# Against less supply than this, only those who are near turn out.
PETTY_RAID, NEAR = 3, 40
SCAN_RANGE, SCAN_SECONDS = 9, 10
SEARCH_PARTIES = 12


class Army:
    def __init__(
        self, view: View, plan: Plan, scouting: Scouting, outposts: Outposts, chance: random.Random
    ) -> None:
        self._view, self._plan, self._chance = view, plan, chance
        self._scouting, self._outposts = scouting, outposts
        terrain, start = view.world.terrain, view.player.start
        self._town = lay_out(terrain, start, False)
        self._unsearched = [other for other in terrain.starts if other != start]
        self._wave = np.zeros(SLOTS, np.int64)  # The tag of each slot that was sent.
        self._wave_supply, self._next_wave, self._pull = 0.0, plan.wave, plan.pull
        self._next_scan = 0.0
        self.outnumbered = False

    def lead(self) -> None:
        view, units = self._view, self._view.units
        mobile = (units["food"] > 0) & ~units["worker"] & ~units["inert"] | view.among("Overseer")
        afoot = view.ours & view.ready & (units["inside"] == NOBODY)
        soldiers = afoot & mobile & view.unclaimed()
        in_wave = (soldiers | afoot & units["worker"]) & (units["tag"] == self._wave[: len(units)])
        if self._wave.any() and not in_wave.any():
            self._give_up()
        reserve = soldiers & ~in_wave
        threats = view.hostile & (units["seen"] > 0) & ~units["larva"]
        raiders = threats & (units["armed"] | units["structure"] | (units["food"] > 0))
        raiders &= self._at_home() if raiders.any() else False
        strength = units["food"][raiders].sum()
        self.outnumbered = bool(strength > max(units["food"][reserve].sum(), 1))
        self._call_militia(raiders & ~units["flying"], reserve, in_wave)
        if raiders.any():
            raider = view.place(view.nearest(slots_of(raiders), view.player.start))
            if self.outnumbered and in_wave.any() and self._is_nearer_home(in_wave):
                self._give_up(growth=1)
            called = reserve & ((view.distances(raider) < NEAR) | (strength >= PETTY_RAID))
            self._march(called, raider)
            reserve &= ~called
        if strength < PETTY_RAID:
            self._muster(reserve & ~view.among("Queen"))
        if in_wave.any():
            self._press(in_wave, threats)
        self._man_bunkers(soldiers)
        if self._plan.casts:
            self._scan_blurs(soldiers)

    def _at_home(self) -> Mask:
        view = self._view
        at_home = np.zeros(len(view.units), bool)
        for hall in map(view.place, view.own(view.units["hall"])):
            if math.dist(hall, view.player.start) < math.dist(hall, self._scouting.enemy_start):
                at_home |= view.distances(hall) < HOME_RADIUS
        return at_home

    def _is_nearer_home(self, wave: Mask) -> bool:
        view = self._view
        middle = view.middle(wave)
        nearest = min(view.world.terrain.starts, key=lambda start: math.dist(start, middle))
        return nearest == view.player.start

    def _muster(self, reserve: Mask) -> None:
        view, units, plan = self._view, self._view.units, self._plan
        due = view.seconds >= plan.first_attack
        if due and self._pull:
            pulled, self._pull = view.miners()[: self._pull], 0
            view.claim(pulled)
            self._send(reserve | view.mask(pulled))
            return
        supply = float(units["food"][reserve].sum())
        enough = supply >= self._next_wave or view.player.food_used >= FULL_HOUSE
        # While a wave is out, smaller groups reinforce it.
        helping = self._wave.any() and supply >= self._next_wave / 3 and plan.level.casts
        # One that is beaten down to a few workers may never make a whole wave again.
        hunting = view.seconds > 2 * plan.first_attack and not self._unsearched
        hunting &= not (view.hostile & units["hall"]).any()
        if due and supply and (enough or helping or hunting):
            self._send(reserve)
            return
        muster = self._outposts.muster() or self._town.muster
        away = view.distances(muster) > 6 + math.sqrt(reserve.sum())
        view.advance(reserve & away & ~view.doing(Verb.MOVE), muster)

    def _send(self, group: Mask) -> None:
        units = self._view.units
        supply = float(units["food"][group].sum())
        self._wave_supply = max(supply, self._wave_supply if self._wave.any() else 0)
        self._wave[slots_of(group)] = units["tag"][group]

    def _give_up(self, growth: float = WAVE_GROWTH) -> None:
        view = self._view
        pulled = view.own(
            view.units["worker"] & (view.units["tag"] == self._wave[: len(view.ours)])
        )
        view.release(pulled)
        self._wave[:] = 0
        self._next_wave = min(self._next_wave * growth, self._plan.level.wave)

    def _press(self, wave: Mask, threats: Mask) -> None:
        view, units = self._view, self._view.units
        middle, supply = view.middle(wave), units["food"][wave].sum()
        opposed = threats & ~units["worker"] & (view.distances(middle) < HOME_RADIUS)
        if supply < BEATEN * self._wave_supply and units["food"][opposed].sum() > supply:
            self._give_up()
            view.order(MOVE, slots_of(wave), self._town.muster)
            return
        standing = view.hostile & units["structure"] & ~units["tumor"]
        sight = view.player.sight
        self._unsearched = [(x, y) for x, y in self._unsearched if sight[int(y), int(x)] != VISIBLE]
        if standing.any():
            grounded = standing & ~units["flying"]
            goal = view.place(view.nearest(slots_of(grounded) or slots_of(standing), middle))
        elif self._unsearched:
            goal = min(self._unsearched, key=lambda start: math.dist(start, middle))
        else:
            self._search(wave)
            return
        ahead = view.distances(goal) < math.dist(middle, goal) - VANGUARD
        ahead &= wave & (not (threats & (view.distances(middle) < 2 * HOME_RADIUS)).any())
        view.advance(ahead, middle)
        self._march(wave & ~ahead, goal)

    def _march(self, group: Mask, goal: Point) -> None:
        view = self._view
        escorts = group & view.among(ESCORTS)
        if escorts.any() and (group & ~escorts).any():
            view.advance(escorts, view.middle(group & ~escorts))
            group = group & ~escorts
        view.advance(group, goal)

    def _search(self, wave: Mask) -> None:
        """It knows of no structure, so the idle fan out. Fliers also look where no one can walk."""
        view, chance, terrain = self._view, self._chance, self._view.world.terrain
        left, bottom, right, top = terrain.playable
        for slot in slots_of(wave & view.doing(Verb.STOP))[:SEARCH_PARTIES]:
            spot = chance.choice(chance.choice([self._town.bases, self._town.anywhere]))
            if view.units[slot]["flying"]:
                spot = chance.uniform(left - 15, right + 15), chance.uniform(bottom - 15, top + 15)
            view.order(ATTACK, [slot], terrain.clamp(*spot))

    def _call_militia(self, raiders: Mask, reserve: Mask, wave: Mask) -> None:
        """Workers fight a raid on their own mineral line that the army is too small for.

        Before there is an army, they also pull down what the enemy is building there.
        """
        view, units = self._view, self._view.units
        workers = view.ours & units["worker"] & view.unclaimed() & (units["inside"] == NOBODY)
        sites = raiders & units["structure"] & ~view.ready & ~units["refinery"]
        raiders = raiders & ~units["structure"]
        if self.outnumbered and raiders.any():
            reach, count = MILITIA_RANGE, 2 * int(raiders.sum())
        elif sites.any() and self._plan.level.scouts and not (reserve | wave).any():
            raiders, reach, count = sites, HOME_RADIUS, 4 * int(sites.sum())
        else:
            view.order(STOP, slots_of(workers & view.doing(Verb.ATTACK)))
            return
        raider = view.place(view.nearest(slots_of(raiders), view.player.start))
        away = view.distances(raider)
        called = slots_of(workers & (away < 2 * MILITIA_RANGE))
        # They go together or not at all: one at a time, they would be picked off.
        if any(away[slot] < reach for slot in called):
            called.sort(key=away.__getitem__)
            view.advance(view.mask(called[:count]), raider)

    def _man_bunkers(self, soldiers: Mask) -> None:
        view, units = self._view, self._view.units
        for bunker in view.own(units["bunker"] & view.ready):
            room = units[bunker]["capacity"] - (view.ours & (units["inside"] == bunker)).sum()
            near = view.distances(view.place(bunker)) < HOME_RADIUS
            view.order(
                SMART, slots_of(soldiers & near & view.among("Marine"))[:room], target=bunker
            )

    def _scan_blurs(self, soldiers: Mask) -> None:
        view = self._view
        if view.seconds >= self._next_scan and (orbitals := view.own(view.able(SCAN))):
            for blur in view.blurs():
                if (view.distances(blur)[soldiers] < SCAN_RANGE).any():
                    self._next_scan = view.seconds + SCAN_SECONDS * view.order(SCAN, orbitals, blur)
                    return
