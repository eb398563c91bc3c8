"""Who probably killed a unit. The wire does not say, so it is judged by who was in reach."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

from s2clientprotocol import data_pb2 as data
from s2clientprotocol import raw_pb2 as raw

from famml_bots.sc2.recording.game_facts import GameFacts
from famml_bots.sc2.roster import PROXIES, WORKERS

SLACK = 2.5
"""Cells beyond a weapon's range: both units move within a step, and upgrades add range."""
NEARBY = 14
"""Enemies this near count as attackers."""

_UNLISTED = {"Baneling": 2, "Bunker": 6, "Carrier": 12, "Battlecruiser": 6, "Oracle": 4} | {
    "WidowMine": 5,
    "VoidRay": 6,
    "Sentry": 5,
    "Disruptor": 12,
}
"""The reach of those to which the game's data may give no weapon."""


class Killers:
    def __init__(self, facts: GameFacts) -> None:
        self._name = facts.named
        self._reach: dict[bool, dict[int, float]] = {False: {}, True: {}}
        """By whether the victim flies, and by type."""
        for kind in facts.units.values():
            for flying, misses in (False, data.Weapon.Air), (True, data.Weapon.Ground):
                ranges = [weapon.range for weapon in kind.weapons if weapon.type != misses]
                if not kind.weapons and (name := facts.named(kind.unit_id)) in _UNLISTED:
                    ranges = [_UNLISTED[name]]
                if ranges:
                    self._reach[flying][kind.unit_id] = max(ranges) + SLACK

    def of(self, victim: Any, foes: Iterable[Any]) -> dict[str, Any]:
        """The commonest type in reach, fighters before workers, and how many of it were near.

        With no foe in reach, there is no `killer` and there are 0 `attackers`.
        """
        reach, x, y = self._reach[victim.is_flying], victim.pos.x, victim.pos.y
        near, able, hidden = Counter[str](), Counter[str](), set()
        for foe in foes:
            if (most := reach.get(foe.unit_type)) and foe.build_progress >= 1:
                place = foe.pos
                if (away := math.hypot(place.x - x, place.y - y)) < max(NEARBY, most):
                    name = self._name(foe.unit_type)
                    near[name := PROXIES.get(name, name)] += 1
                    if away - foe.radius - victim.radius <= most:
                        able[name] += 1
                        if foe.cloak == raw.Cloaked:
                            hidden.add(name)
        if not able:
            return {"attackers": 0}
        killer = max(able, key=lambda name: (name in hidden, name not in WORKERS, able[name]))
        undetected = 1 if killer in hidden else None
        return {"killer": killer, "attackers": near[killer], "undetected": undetected}


def gap(one: Any, other: Any) -> float:
    return math.hypot(one.pos.x - other.pos.x, one.pos.y - other.pos.y)
