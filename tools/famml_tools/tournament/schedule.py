"""Who plays whom, where and from which seed."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from famml_bots.game import BUILTIN, games
from famml_tools.tournament.plan import Entrant, Plan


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
    pairs, maps = plan.pairs, getattr(plan, "maps", None) or [""]
    settings = [list(product(_races(plan, one), _races(plan, other), maps)) for one, other in pairs]
    for turn in range(plan.training + plan.matches):
        lap, swapped = divmod(turn, 2)
        sides = slice(None, None, -1 if swapped else 1)
        for place, pair in enumerate(pairs):
            *races, map = settings[place][lap % len(settings[place])]
            # Where the sides cannot be swapped, one seed would be one match twice.
            fixed = games()[plan.game].seats_builtin_first and BUILTIN in (p.kind for p in pair)
            digest = hashlib.sha256(f"{plan.seed} {turn if fixed else lap}".encode()).digest()
            yield Fixture(
                number=turn * len(pairs) + place + 1,
                couple=lap * len(pairs) + place,
                players=[player.name for player in pair][sides],
                races=races[sides],
                map=map,
                seed=int.from_bytes(digest[:4]) >> 2,
            )


def _races(plan: Plan, player: Entrant) -> list[str]:
    usual = games()[plan.game].player_settings[player.kind].get("race")
    return getattr(player, "race", None) or [usual.default if usual else ""]
