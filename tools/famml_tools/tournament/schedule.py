"""Who plays whom, where and from which seed."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from famml_tools.tournament.plan import Plan, Player

USUAL_RACE = {"builtin": "random", "python": "terran", "ladder": ""}
"""A ladder bot names its own."""


@dataclass(frozen=True)
class Fixture:
    number: int
    """From 1. Raising `matches` adds fixtures, and changes none."""
    couple: int
    """Two matches of a pair share this, a map, races and a seed, with the sides swapped."""
    players: list[str]
    races: list[str]
    map: str
    seed: int


def fixtures(plan: Plan) -> Iterator[Fixture]:
    """Round by round, so that a tournament that is stopped early is still fair."""
    pairs = plan.pairs
    settings = [
        list(product(_races(plan, one), _races(plan, other), plan.maps or [""]))
        for one, other in pairs
    ]
    for turn in range(plan.training + plan.matches):
        lap, swapped = divmod(turn, 2)
        sides = slice(None, None, -1 if swapped else 1)
        for place, pair in enumerate(pairs):
            *races, map = settings[place][lap % len(settings[place])]
            # A deathmatch server seats its own bot first, so one seed would be one match twice.
            fixed = plan.game == "ut" and any(player.kind == "builtin" for player in pair)
            digest = hashlib.sha256(f"{plan.seed} {turn if fixed else lap}".encode()).digest()
            yield Fixture(
                number=turn * len(pairs) + place + 1,
                couple=lap * len(pairs) + place,
                players=[player.name for player in pair][sides],
                races=races[sides],
                map=map,
                seed=int.from_bytes(digest[:4]) >> 2,
            )


def _races(plan: Plan, player: Player) -> list[str]:
    return player.race or [USUAL_RACE[player.kind] if plan.game == "sc2" else ""]
