"""One player's game, with what every kind of finding asks of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from famml_bots.sc2.replays.game import Player
from famml_bots.sc2.review.course import BUILDINGS, Course, Happening
from famml_bots.sc2.review.fights import distance
from famml_bots.sc2.roster import ROSTERS, WORKERS
from famml_core.arrays import Doubles

WORKER_VALUE = 50
HOME_RADIUS = 30
HIGH_BANK = 400
USUAL_BANK_MINUTES, LEAST_BANK = 1 / 3, 450
"""A player may hold so many minutes of income, and always so much."""
STILL_STANDING = 0.8
"""A game is as good as over once the player never again has this share of their most in play."""

HALLS = frozenset(roster.base for roster in ROSTERS.values())


@dataclass
class Side:
    course: Course
    player: Player

    def __post_init__(self) -> None:
        self.id: int = self.player["id"]
        self.totals = self.course.totals(self.id)
        self.seconds = self.totals["second"]
        self.bank = self.totals["minerals"] + self.totals["gas"]
        self.income = self.totals["minerals_income"] + self.totals["gas_income"]
        self.spare = self.bank - np.maximum(USUAL_BANK_MINUTES * self.income, LEAST_BANK)
        """The bank beyond the usual; negative if it is below."""
        self.losses = [each for each in self.course.deaths if each.player == self.id]
        allies = self.course.allies(self.player)
        self.enemies = [each["id"] for each in self.course.players if each["id"] not in allies]

    @cached_property
    def in_play(self) -> Doubles:
        """At each sample, minerals and gas in the player's army, workers and buildings."""
        built, razed = (
            self.course.value_by(self.course.of(event, self.id, BUILDINGS), self.seconds)
            for event in ("finished", "died")
        )
        units = self.totals["army_value"] + WORKER_VALUE * self.totals["workers"]
        return np.asarray(units + (built - razed).clip(0))

    @cached_property
    def most_in_play(self) -> Doubles:
        return np.maximum.accumulate(self.in_play).clip(1)

    @cached_property
    def undecided(self) -> int:
        """How many samples come before the collapse. What goes wrong in it is not its cause."""
        standing = self.in_play >= STILL_STANDING * self.in_play.max()
        return int(np.flatnonzero(standing)[-1]) + 1

    def at(self, column: Doubles, second: float) -> float:
        """The last sample of a column at or before a second."""
        return float(column[max(int(self.seconds.searchsorted(second, "right")) - 1, 0)])

    def is_home(self, death: Happening) -> bool:
        halls = (each for each in self._halls if each.second <= death.second)
        return any(distance(death, hall) <= HOME_RADIUS for hall in halls)

    def enemy_had(self, *types: str, by: float) -> bool:
        """As far as the game's record shows."""
        event = "finished" if self.course.is_replay else "seen"
        found = (each for id in self.enemies for each in self.course.of(event, id, types))
        return any(each.second <= by for each in found)

    def weighed(self, lost: list[Happening]) -> float:
        """A worker counts twice, for what it would have mined."""
        return self.course.value([*lost, *(each for each in lost if each.type in WORKERS)])

    def share(self, value: float, lost: list[Happening]) -> float:
        """Of what was in play at these losses. Nobody loses more than everything."""
        return min(value / self.at(self.most_in_play, lost[len(lost) // 2].second), 1)

    def bank_told(self, second: float) -> str:
        minerals = self.at(self.totals["minerals"], second)
        return f", with {minerals:,.0f} minerals unspent" if minerals >= HIGH_BANK else ""

    def finding(self, kind: str, second: float, text: str, value: float, cost: float) -> Any:
        """`value` is in minerals and gas, and `cost` is its weight against what was in play."""
        rounded = {"value": round(value), "cost": round(float(cost), 3)}
        return {"kind": kind, "second": round(float(second), 1), "text": text, **rounded}

    @cached_property
    def _halls(self) -> list[Happening]:
        halls = (self.course.of(event, self.id, HALLS) for event in ("ordered", "finished"))
        latest_first = [each for some in halls for each in some if each.is_placed][::-1]
        return [*{each.unit: each for each in latest_first}.values()]
