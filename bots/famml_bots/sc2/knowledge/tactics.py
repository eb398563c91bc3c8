"""What makes a game a rush, a proxy or an all-in, when all of it is known."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import NamedTuple

from famml_bots.sc2.roster import ROSTERS
from famml_bots.sc2.scouted import PROXY

TACTICS = "rush", "proxy", "all-in"
RUSH_SECONDS, PROXY_SECONDS, ALL_IN_SECONDS = 120, 150, 240
RUSH_BUILDINGS = {"Terran": ("Barracks", 2), "Protoss": ("Gateway", 3)}
"""So many of these, before any other landmark, are a rush."""
POOL_WORKERS, ALL_IN_WORKERS = 14, 24

_STATIC_DEFENCE = "PhotonCannon", "SpineCrawler"
_RUSHED_BY_PROXY = "Barracks", "Gateway", "PhotonCannon"


class Made(NamedTuple):
    name: str
    second: float
    place: str | None = None


def tactics_of(
    race: str, made: Sequence[Made], workers: Mapping[float, int], seconds: float
) -> list[str]:
    """Of a side that began these things in this order, and had so many workers at each second."""
    marks = [each for each in made if each.second > 0 and each.name in ROSTERS[race].landmarks]
    found = proven(race, made)
    if marks and _is_rush(race, marks, workers):
        found.add("rush")
    bases = (each for each in marks if each.name == ROSTERS[race].base and each.place != PROXY)
    most = max((count for at, count in workers.items() if at <= ALL_IN_SECONDS), default=inf)
    poor = all(each.second > ALL_IN_SECONDS for each in bases) or most <= ALL_IN_WORKERS
    # Whoever is beaten early had no time to expand.
    if poor and (found or seconds >= ALL_IN_SECONDS):
        found.add("all-in")
    return [name for name in TACTICS if name in found]


def proven(race: str, made: Sequence[Made]) -> set[str]:
    """The tactics that some of a side's buildings show, whatever else it did."""
    found, telling = set(), (*ROSTERS[race].landmarks, *_STATIC_DEFENCE)
    for name, second, place in made:
        if place == PROXY and name in telling and second <= PROXY_SECONDS:
            found.add("proxy")
            if name in _RUSHED_BY_PROXY and second <= RUSH_SECONDS:
                found.add("rush")
    return found


def _is_rush(race: str, marks: Sequence[Made], workers: Mapping[float, int]) -> bool:
    if race in RUSH_BUILDINGS:
        name, count = RUSH_BUILDINGS[race]
        early = [each.name for each in marks[:count] if each.second <= RUSH_SECONDS]
        return early == [name] * count
    name, second, _ = marks[0]
    most = max((count for at, count in workers.items() if at <= second), default=inf)
    return name == "SpawningPool" and second <= RUSH_SECONDS and most <= POOL_WORKERS
