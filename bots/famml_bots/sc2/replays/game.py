"""One replay, worked through once for all the studies that learn from it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from famml_bots.sc2.replays.columns import Ints, integers
from famml_bots.sc2.replays.lives import Lives, lives
from famml_bots.sc2.replays.roster import ROSTERS
from replay_store.sc2replay import LOOPS_A_SECOND

Player = Mapping[str, Any]
"""As in an episode's header: id, name, race, team and result."""


@dataclass(frozen=True)
class Game:
    id: str
    version: str
    players: Sequence[Player]
    events: pa.Table

    @cached_property
    def life(self) -> Lives:
        return lives(self.events)

    @cached_property
    def seconds(self) -> float:
        return float(integers(self.events, "loop").max(initial=0)) / LOOPS_A_SECOND

    @cached_property
    def sides(self) -> list[tuple[Player, Player | None]]:
        """Each player of a known race who owns anything, with the first such enemy."""
        owners = set(np.unique(self.life.player).tolist())
        active = [p for p in self.players if p["race"] in ROSTERS and p["id"] in owners]
        return [(p, next((e for e in active if e["team"] != p["team"]), None)) for p in active]

    @cached_property
    def duel(self) -> list[tuple[Player, Player]]:
        """Both sides of a standard one-on-one game, and none of any other."""
        if len(self.players) != 2 or not self.life.standard:
            return []
        return [(player, enemy) for player, enemy in self.sides if enemy]

    def until(self, second: float) -> "Game":
        """The game as it stood then."""
        kept = integers(self.events, "loop") <= second * LOOPS_A_SECOND + 1e-6
        players = [{**player, "result": None} for player in self.players]
        return replace(self, players=players, events=self.events.filter(kept))

    def places(self, player: Player) -> Ints:
        """Each life's place in the player's roster; -1 if it has none, or is another's."""
        places = ROSTERS[player["race"]].places
        by_type = np.array([places.get(name, -1) for name in self.life.names], np.int64)
        return np.where(self.life.player == player["id"], by_type[self.life.type], -1)


def release(version: str) -> tuple[int, ...]:
    """A version as numbers, which sort by age."""
    return tuple(map(int, re.findall(r"\d+", version)))
