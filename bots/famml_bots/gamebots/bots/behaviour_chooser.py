"""A learning bot's choice of behaviour in one match, by procedural memory. It keeps the record."""

from collections.abc import Collection
from typing import Any

from famml_core import Agent, ProceduralMemory
from famml_core.schema import Event
from replay_store import Journal

STEP_SECONDS = 1.5
"""A behaviour is kept this long, unless the situation changes."""
REWARDS = {"kill": 0.5, "death": 0.0}
PICKUP_REWARD = 0.2
DAMAGE_REWARD = 0.5 / 100
"""A kill is worth 1 and a death 0, as in the paper, but half is paid as the damage is done."""


class BehaviourChooser:
    def __init__(
        self, habits: ProceduralMemory, journal: Journal | None, learning: bool, seed: int
    ) -> None:
        self.journal, self.learning = journal, learning
        self.agent = Agent(habits, mode="pr", explore=0.02 * learning, seed=seed)
        self.seconds = 0.0
        self._step: dict[str, Any] | None = None
        self._situation: object = None
        self._reward = self._due = 0.0

    def choose(self, state: Event, possible: Collection[str], time: float) -> str:
        self.seconds = time
        situation = state["damaged"], state["enemy"], state["armed"], possible
        if self._step is None or situation != self._situation or self.seconds >= self._due:
            self._end_step(state, possible)
            self._step = {**state, "action": self.agent.act(state, possible)}
            self._situation, self._due = situation, self.seconds + STEP_SECONDS
        return str(self._step["action"])

    def note(self, fire: list[dict[str, Any]], outcomes: list[str], pickups: int) -> None:
        """Record what the weapons did. A kill or a death ends the fight, and it is played back."""
        for event in fire:
            self._record(event)
            self._reward += DAMAGE_REWARD * (event["damage"] - event["harm"])
        self._reward += PICKUP_REWARD * pickups
        if not outcomes:
            return
        self._reward += sum(REWARDS[outcome] for outcome in outcomes)
        self._end_step(None, None)
        for outcome in outcomes:
            self._record({"outcome": outcome})
        if self.journal:
            self.journal.flush_soon()

    def _end_step(self, state: Event | None, possible: Collection[str] | None) -> None:
        reward, self._reward = round(min(max(self._reward, -1), 1), 2), 0.0
        if self._step is not None:
            self._record(self._step | {"reward": reward})
            if self.learning:
                self.agent.observe(state or {}, reward, done=state is None, available=possible)
        self._step = None

    def _record(self, event: Event) -> None:
        if self.journal:
            self.journal.append({"second": int(self.seconds), **event})
