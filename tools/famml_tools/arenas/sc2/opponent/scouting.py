"""How the script finds its enemy, and what it makes of what it has seen."""

import math

import numpy as np

from ..kernels.fog import VISIBLE
from ..kernels.records import Verb
from ..maps.terrain import Point
from ..tables import read_toml
from .script import Plan
from .sites import lay_out
from .view import MOVE, STOP, View

SIGNS: dict[str, str] = read_toml("reactions")["signs"]
FIRST_SCOUT, SCOUT_EVERY, LONGEST_TRIP = 50, 130, 100
# A scout rounds the enemy's start at this distance.
ROUND = 13
# Before this second, an enemy army of this much more supply than its own is a rush.
RUSH_ENDS, RUSH_LEAD = 240, 3
HOME_GROUND = 45
SCAN = 399
SPIES = "Zergling Marine Reaper Hellion Adept Zealot Observer Overseer"


class Scouting:
    def __init__(self, view: View, plan: Plan) -> None:
        self._view = view
        start = view.player.start
        others = (each for each in view.world.terrain.starts if each != start)
        self._starts = sorted(others, key=lambda each: math.dist(each, start))
        # A worker rush or an outpost is its own first scout.
        first = FIRST_SCOUT + SCOUT_EVERY * bool(plan.pull or plan.builders)
        self._due = first * plan.level.delay if plan.level.scouts else math.inf
        self._scout: list[int] = []
        self._recall = 0.0
        self._most = np.zeros(len(view.rules.stats))  # of each type, the most seen at once
        self.signs: set[str] = set()
        """Those of `reactions.toml` that it has seen."""

    @property
    def enemy_start(self) -> Point:
        """Its best guess."""
        return self._starts[0]

    def air_share(self) -> float:
        """Of the supply of the enemy's army, as far as it was seen."""
        stats = self._view.rules.stats
        supply = self._most * stats["food"] * ~stats["worker"]
        return float(supply[stats["flying"]].sum() / max(supply.sum(), 1))

    def look(self) -> None:
        view, units = self._view, self._view.units
        if len(self._starts) > 1:
            self._narrow_down()
        if view.blurs():
            self.signs.add("cloak")
        if view.seconds >= RUSH_ENDS:
            self.signs.discard("rush")
        if not view.hostile.any():
            return
        seen = np.bincount(units["kind"][view.hostile], minlength=len(self._most))
        if (seen > self._most).any():
            self._most = np.maximum(self._most, seen)
            kinds = self._most > 0
            self.signs |= {
                s for s, words in SIGNS.items() if view.rules.types_that(words)[kinds].any()
            }
        if view.seconds < RUSH_ENDS:
            soldiers = units["food"] * ~units["worker"]
            lead = soldiers[view.hostile].sum() - soldiers[view.ours].sum()
            near = view.hostile & (view.distances(view.player.start) < HOME_GROUND)
            if lead >= RUSH_LEAD or (near & units["structure"]).any():
                self.signs.add("rush")

    def send(self) -> None:
        """A worker at first, later a soldier or a scan."""
        view = self._view
        if self._scout:
            out = view.living(self._scout)
            if not out or view.doing(Verb.STOP)[out[0]] or view.seconds > self._recall:
                view.release(out)
                view.order(STOP, out)
                self._scout = []
        elif view.seconds >= self._due:
            self._due = view.seconds + SCOUT_EVERY
            self._set_out()

    def _set_out(self) -> None:
        view, terrain = self._view, self._view.world.terrain
        found = (view.hostile & view.units["structure"]).any()
        if found and view.order(SCAN, view.own(view.able(SCAN)), self.enemy_start):
            return
        free = view.among(SPIES) & view.unclaimed() & view.doing(Verb.STOP) & view.ready
        spies = view.own(free & (view.units["inside"] < 0)) if found else []
        if not (candidates := spies or view.miners()):
            return
        scout = [max(candidates, key=lambda slot: bool(view.units[slot]["flying"]))]
        self._scout, self._recall = view.claim(scout), view.seconds + LONGEST_TRIP
        stops: list[Point] = []
        for x, y in self._starts:
            stops += [
                (x + ROUND * math.cos(a), y + ROUND * math.sin(a)) for a in (1, 2.6, 4.2, 5.8)
            ]
            stops += lay_out(terrain, (x, y), False).bases[:2]
        for place, stop in enumerate(stops):
            view.order(MOVE, scout, terrain.clamp(*stop), queue=place > 0)

    def _narrow_down(self) -> None:
        view = self._view
        theirs = view.hostile & view.units["structure"]
        settled = [each for each in self._starts if (theirs & (view.distances(each) < 20)).any()]
        unseen = [(x, y) for x, y in self._starts if view.player.sight[int(y), int(x)] != VISIBLE]
        self._starts = settled[:1] or unseen or self._starts[:1]
