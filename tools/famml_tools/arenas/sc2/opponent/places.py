"""The site of each thing that the script builds or warps in."""

import math
from typing import NamedTuple

from s2clientprotocol.error_pb2 import Success

from ..kernels.records import NOBODY, Verb
from ..maps.terrain import Point
from ..simulation.placement import SiteChecker, snap
from ..simulation.rules import RACE_TABLE, Ability, Kind
from .outposts import FORWARD, Outposts
from .scouting import Scouting
from .script import Step
from .sites import lay_out
from .view import View, slots_of

AROUND_A_PYLON = [(r * math.cos(a), r * math.sin(a)) for r in (2.5, 4.5) for a in range(6)]
# How far from its anchor each place reaches.
REACH = {"mines": 7, "front": 7, "proxy": 11, "siege": 11}
# A besieging weapon stands as near as it may to this distance from the enemy's town hall.
FIRING_DISTANCE = 9
ANNEX_ROOM = 3


class Spot(NamedTuple):
    place: str
    anchor: Point


class Places:
    def __init__(self, view: View, scouting: Scouting, outposts: Outposts) -> None:
        self._view, self._scouting, self._outposts = view, scouting, outposts
        addons = RACE_TABLE[view.player.race]["addons"]
        self._town = lay_out(view.world.terrain, view.player.start, addons)
        self._rounds = 0

    def lacking(self, step: Step) -> Spot | None:
        """Where the step's place has too few. At the `mines`, each base must have its own."""
        view, units = self._view, self._view.units
        if step.place in FORWARD:
            anchors = [self._outposts.anchor(step.place)] if self._outposts.is_building else []
        elif step.place == "mines":
            anchors = [view.place(s) for s in view.own(units["hall"] & (units["ideal"] > 0))]
        else:
            anchors = [self._front()]
        build = view.rules.orders[step.name][0].id
        ordered = view.own(view.doing(Verb.BUILD) & (units["ability"] == build))
        sites = [view.place(slot) for slot in view.own(view.among(step.name))]
        sites += [(units[slot]["to_x"], units[slot]["to_y"]) for slot in ordered]
        for anchor in anchors:
            if sum(math.dist(anchor, site) <= REACH[step.place] + 1 for site in sites) < step.total:
                return Spot(step.place, anchor)
        return None

    def site(self, ability: Ability, spot: Spot | None) -> tuple[Point, int] | None:
        """And the geyser there, if any."""
        view, units, kind = self._view, self._view.units, ability.makes
        geysers = {view.place(slot): slot for slot in slots_of(units["geyser"])}
        room = kind.number("width") / 2
        promised = [
            (units[slot]["to_x"], units[slot]["to_y"], view.rules.abilities[units[slot]["ability"]])
            for slot in view.own(view.doing(Verb.BUILD))
        ]
        checker = SiteChecker(view.world, view.player)
        for x, y in self._around(spot, kind) if spot else self._in_town(ability, list(geysers)):
            if checker.judge(kind, (x, y)) == Success and all(
                max(abs(x - a), abs(y - b)) >= room + other.makes.number("width") / 2
                for a, b, other in promised
            ):
                return (x, y), geysers.get((x, y), NOBODY)
        return None

    def _front(self) -> Point:
        """Before its natural if it has one, else before its start."""
        view, (x, y), natural = self._view, self._view.player.start, self._town.bases[:2][-1]
        if view.own(view.units["hall"] & (view.distances(natural) < 1)):
            return self._town.muster
        heading = math.atan2(self._town.muster[1] - y, self._town.muster[0] - x)
        return round(x + 8 * math.cos(heading)), round(y + 8 * math.sin(heading))

    def _around(self, spot: Spot, kind: Kind) -> list[Point]:
        """Sites leave a gap between them, so that nothing is walled in."""
        view, (x, y), reach = self._view, spot.anchor, REACH[spot.place]
        spacing = 1 if spot.place == "mines" or "hall" in kind.traits else kind.number("width") + 1
        spacing = 2 if spot.place == "siege" else spacing
        steps = [
            each * spacing for each in range(-int(reach // spacing), int(reach // spacing) + 1)
        ]
        sites = [
            snap(kind, (x + a, y + b)) for a in steps for b in steps if math.hypot(a, b) < reach
        ]
        if self._town.small:  # Its annexes are for add-ons.
            annexes = [each for each in self._town.annexes if math.dist(each, (x, y)) < 2 * reach]
            sites = [s for s in sites if all(math.dist(s, each) > ANNEX_ROOM for each in annexes)]
        if spot.place == "mines":
            patches = view.units["mineral"] & (view.distances(spot.anchor) < 10)
            x, y = (float(view.units[axis][patches].mean()) for axis in "xy")
        elif spot.place == "siege" and kind.is_among("armed bunker"):
            enemy = self._scouting.enemy_start
            return sorted(sites, key=lambda site: abs(math.dist(site, enemy) - FIRING_DISTANCE))
        return sorted(sites, key=lambda site: math.dist(site, (x, y)))

    def _in_town(self, ability: Ability, geysers: list[Point]) -> list[Point]:
        view, town, kind = self._view, self._town, ability.makes
        if ability.verb == Verb.WARP:
            muster = self._outposts.muster() or town.muster
            pylons = [view.place(slot) for slot in view.own(view.units["pylon"] & view.ready)]
            pylons.sort(key=lambda pylon: math.dist(pylon, muster))
            # Sites beside a pylon lie in its streets, and are used in turn.
            self._rounds = (self._rounds + 1) % len(AROUND_A_PYLON)
            offsets = AROUND_A_PYLON[self._rounds :] + AROUND_A_PYLON[: self._rounds]
            return [(x + dx, y + dy) for x, y in pylons[:4] for dx, dy in offsets]
        if "refinery" in kind.traits:
            halls = [view.place(slot) for slot in view.own(view.units["hall"] & view.ready)]
            return [geyser for hall in halls for geyser in geysers if math.dist(geyser, hall) < 10]
        if "hall" in kind.traits:
            return town.bases
        return town.large if kind.number("width") == 3 else town.small or town.annexes
