"""The course of one game, read from its table of events for the analyses of a review."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from famml_bots.sc2.event_table import TOTALS, event_table, players_of
from famml_bots.sc2.knowledge.counters import worth
from famml_bots.sc2.replays.game import Player
from famml_bots.sc2.roster import STRUCTURES, WORKERS
from famml_core import Episode
from famml_core.arrays import Doubles

BUILDINGS = frozenset([*STRUCTURES, "Reactor"])


class Happening(NamedTuple):
    """A row of the table of events, without the totals."""

    second: float
    player: int
    type: str
    unit: int | None
    x: Any
    y: Any
    progress: float | None
    killer: str | None
    killer_player: int | None
    killer_unit: int | None
    attackers: int | None
    undetected: int | None


@dataclass
class Course:
    episode: Episode
    prices: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """What each order takes."""

    def __post_init__(self) -> None:
        self.table = event_table(self.episode)
        self.worth = cache(partial(worth, prices=self.prices))
        """Minerals and gas in one of a type; 0 if that is not known."""
        self.players = players_of(self.episode)
        self.is_replay = self.episode.engine == "replay"
        last = pc.max(self.table["second"]).as_py() or 0
        self.seconds: float = max(last, self.episode.about.get("seconds") or 0)
        self._events: dict[str, list[Happening]] = {}
        self._totals: dict[int, dict[str, Doubles]] = {}

    def events(self, event: str) -> list[Happening]:
        """Of one kind, in the order of time."""
        if event not in self._events:
            rows = self.table.select(Happening._fields).filter(pc.equal(self.table["event"], event))
            columns = (column.to_pylist() for column in rows.columns)
            self._events[event] = [*map(Happening._make, zip(*columns, strict=True))]
        return self._events[event]

    def of(self, event: str, player: int, types: Collection[str] | None = None) -> list[Happening]:
        found = (each for each in self.events(event) if each.player == player)
        return [each for each in found if types is None or each.type in types]

    @cached_property
    def deaths(self) -> list[Happening]:
        """Without creep tumours, which cost nothing and die by the dozen."""
        died = self.events("died")
        return [each for each in died if each.x is not None and "CreepTumor" not in each.type]

    def totals(self, player: int) -> dict[str, Doubles]:
        """A column for the `second` and for each of the `TOTALS`."""
        if player not in self._totals:
            table = self.table.select(["second", *TOTALS])
            sampled = pc.equal(self.table["event"], "totals")
            rows = table.filter(pc.and_(sampled, pc.equal(self.table["player"], player)))
            self._totals[player] = {n: np.nan_to_num(rows[n].to_numpy()) for n in rows.column_names}
        return self._totals[player]

    def allies(self, player: Player) -> set[int]:
        """With the player."""
        return {each["id"] for each in self.players if each["team"] == player["team"]}

    def value(self, happenings: Collection[Happening]) -> float:
        return sum(self.worth(each.type) for each in happenings)

    def value_by(self, happenings: Collection[Happening], seconds: Doubles) -> Doubles:
        """The value of those that had happened at each second."""
        values = np.cumsum([0, *(self.worth(each.type) for each in happenings)], dtype=np.float64)
        return values[np.searchsorted([each.second for each in happenings], seconds, "right")]


def is_fighter(name: str) -> bool:
    """Of the names of units and buildings."""
    return name not in BUILDINGS and name not in WORKERS and not name.startswith("Overlord")
