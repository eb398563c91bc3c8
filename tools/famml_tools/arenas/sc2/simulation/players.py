"""A player's supply, tech and knowledge, and the news that waits for them."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from ..kernels.records import Grid, Ledger, Records
from ..maps.terrain import Point
from .rules import Ability, Upgrade

FOOD_LIMIT = 200


@dataclass
class PlayerState:
    id: int
    race: str
    start: Point
    sight: Grid
    memory: Records
    # Its abilities, for the kernels. They are `stale` when its tech has changed.
    buttons: Records
    stale: bool = True
    food_used: float = 0
    food_provided: float = 0
    finished: Counter[str] = field(default_factory=Counter)
    under_way: Counter[str] = field(default_factory=Counter)
    upgrades: dict[str, Upgrade] = field(default_factory=dict)
    # The changes of mode that have been paid for: a unit's tag and the ability.
    paid_once: set[tuple[int, int]] = field(default_factory=set)
    score: Counter[str] = field(default_factory=Counter)
    # News since the last observation. An error is a unit's tag, an ability and a result.
    dead: list[int] = field(default_factory=list)
    errors: list[tuple[int, int, int]] = field(default_factory=list)
    # The grids that it was last sent, by name, for as long as they hold.
    maps: dict[str, bytes] = field(default_factory=dict)
    missiles_mourned: int = 0
    selected: int = 0  # the tag of the unit that its last command went to
    alerts: set[int] = field(default_factory=set)
    # The cheats that are on, by the protocol's names, and the minerals and gas that cheats gave.
    cheats: set[str] = field(default_factory=set)
    gifts: Ledger = field(default_factory=lambda: np.zeros(2, np.int64))

    @property
    def food_cap(self) -> float:
        return min(self.food_provided, FOOD_LIMIT)

    def meets(self, ability: Ability) -> bool:
        """A requirement such as `-Mothership` is to have none, and none under way."""
        return all(
            not (self.finished[name[1:]] or self.under_way[name[1:]])
            if name.startswith("-")
            else self.finished[name] or name in self.upgrades
            for name in ability.requires
        )
