"""The baseline's memory: a plain table of Q values where TD-FALCON has a network."""

from collections import defaultdict
from typing import Any

import numpy as np

from famml_core import ProceduralMemory
from famml_core.arrays import Doubles
from famml_core.schema import Event


class QTable(ProceduralMemory):
    """One row of values for each state seen. It neither generalises nor gives rules."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._rows: dict[tuple[Any, ...], Doubles] = defaultdict(
            lambda: np.full(self.actions.size, self.initial)
        )

    def values(self, state: Event, otherwise: Doubles | None = None) -> Doubles:
        return self._rows[tuple(map(state.get, self.state))]

    def reinforce(
        self, state: Event, action: Any, reward: float, following: float = 0.0, **_: Any
    ) -> float:
        row, place = self.values(state), self.actions.place(action)
        row[place] = value = self.revised(row.item(place), reward, following)
        return value
