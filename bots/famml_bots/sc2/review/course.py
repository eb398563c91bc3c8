"""The course of one game, read from its table of events for the analyses of a review."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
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

    @property
    def is_placed(self) -> bool:
        return None not in (self.type, self.x, self.y)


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
        self._events: dict[tuple[Any, ...], list[Happening]] = {}
        self._totals: dict[int, dict[str, Doubles]] = {}

    def of(
        self, event: str, player: int | None = None, types: Collection[str] | None = None
    ) -> list[Happening]:
        """The events of one kind, in the order of time; by default, of any player and type."""
        if (key := (event, player, types and frozenset(types))) not in self._events:
            table = self.table
            wanted = pc.equal(table["event"], event)
            if player is not None:
                wanted = pc.and_(wanted, pc.equal(table["player"], player))
            if types:
                wanted = pc.and_(wanted, pc.is_in(table["type"], pa.array(types, pa.string())))
            columns = table.select(Happening._fields).filter(wanted).to_pydict().values()
            self._events[key] = [*map(Happening._make, zip(*columns, strict=True))]
        return self._events[key]

    def types(self, event: str, player: int) -> list[str]:
        rows = pc.and_(pc.equal(self.table["event"], event), pc.equal(self.table["player"], player))
        return list(self.table["type"].filter(rows).unique().to_pylist())

    @cached_property
    def deaths(self) -> list[Happening]:
        """Without creep tumours, which cost nothing, and without what a side left behind."""
        left = {each["id"]: self._left(each) for each in self.players}
        died = (each for each in self.of("died") if each.second <= left.get(each.player, 0))
        return [each for each in died if each.is_placed and "CreepTumor" not in each.type]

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

    def _left(self, player: Player) -> float:
        """When the last of a team left. A replay samples a player's totals once more then."""
        sampled = (self.totals(id)["second"][-1:] for id in self.allies(player) if self.is_replay)
        return max((second for last in sampled for second in last), default=self.seconds)

    def value(self, happenings: Collection[Happening]) -> float:
        return sum(self.worth(each.type) for each in happenings)

    def value_by(self, happenings: Collection[Happening], seconds: Doubles) -> Doubles:
        """The value of those that had happened at each second."""
        values = np.cumsum([0, *(self.worth(each.type) for each in happenings)], dtype=np.float64)
        return values[np.searchsorted([each.second for each in happenings], seconds, "right")]


def is_fighter(name: str) -> bool:
    """Of the names of units and buildings."""
    return name not in BUILDINGS and name not in WORKERS and not name.startswith("Overlord")
