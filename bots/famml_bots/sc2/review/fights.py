"""Deaths that are near in time and place, gathered into fights."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any

from famml_bots.sc2.replays.game import Player
from famml_bots.sc2.review.course import BUILDINGS, Course, Happening

LULL_SECONDS = 15
"""A fight is over when nothing has died in it for so long."""
FIGHT_RADIUS, FRONT = 20, 4
"""A death belongs to a fight if it is this near to any of so many of its latest."""
FEWEST_DEATHS = 3
"""Fewer are no fight, unless a building is among them."""

Fight = list[Happening]


def fights(deaths: Iterable[Happening]) -> list[Fight]:
    """A death joins the fights that are going on near it, so a fight can move across the map."""
    over: list[Fight] = []
    going: list[Fight] = []
    for death in deaths:
        joined, apart = [death], []
        for fight in going:
            if death.second - fight[-1].second > LULL_SECONDS:
                over.append(fight)
            elif any(distance(death, each) <= FIGHT_RADIUS for each in fight[-FRONT:]):
                joined = fight + joined
            else:
                apart.append(fight)
        going = [*apart, joined]
    found = sorted(
        (sorted(each, key=attrgetter("second")) for each in over + going), key=lambda f: f[0].second
    )
    return [f for f in found if len(f) >= FEWEST_DEATHS or any(d.type in BUILDINGS for d in f)]


def fights_of(course: Course, player: Player, every: Iterable[Fight]) -> Iterator[dict[str, Any]]:
    """Those that a player took part in, from that player's side, as plain data."""
    id, allies = player["id"], course.allies(player)
    for fight in every:
        if any(id in (each.player, each.killer_player) for each in fight):
            parts = {
                "lost": [each for each in fight if each.player == id],
                "killed": [each for each in fight if each.player not in allies],
                "allies_lost": [each for each in fight if each.player in allies - {id}],
            }
            yield {
                "start": round(fight[0].second, 1),
                "end": round(fight[-1].second, 1),
                "x": round(sum(each.x for each in fight) / len(fight)),
                "y": round(sum(each.y for each in fight) / len(fight)),
                **{name: by_type(part) for name, part in parts.items()},
                **{f"{name}_value": round(course.value(part)) for name, part in parts.items()},
            }


def by_type(happenings: Iterable[Happening]) -> dict[str, int]:
    """The commonest first."""
    return dict(Counter(each.type for each in happenings).most_common())


def attackers(deaths: Iterable[Happening]) -> dict[str, int]:
    """At least how many of each type did the killing; the deadliest type first."""
    kills, near = Counter[str](), Counter[str]()
    units: dict[str, set[int | None]] = {}
    for death in deaths:
        if death.killer and death.killer_player != death.player:
            kills[death.killer] += 1
            near[death.killer] = max(near[death.killer], death.attackers or 0)
            units.setdefault(death.killer, set()).add(death.killer_unit)
    return {name: max(near[name], len(units[name])) for name, _ in kills.most_common()}


def distance(one: Happening, other: Happening) -> float:
    return math.hypot(one.x - other.x, one.y - other.y)
