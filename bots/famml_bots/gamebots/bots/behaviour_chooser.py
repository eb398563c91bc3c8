"""A learning bot's choice of behaviour in one match, by procedural memory."""

from collections.abc import Collection
from typing import Any

from famml_core import Agent, ProceduralMemory
from famml_core.schema import Event

CALM_SECONDS, THREATENED_SECONDS = 2.0, 0.5
"""A behaviour is kept this long, unless the situation changes."""
KILL_REWARD = 0.3
PICKUP_REWARD, WAY_REWARD = 0.02, 0.05 / 1000
"""For an item, and for each unit by which the way to the one that is wanted shrinks in peace."""
DAMAGE_REWARD = 0.7 / 100
"""A kill is worth 1 and a death 0, as in the paper, but most is paid as the damage is done."""
EXPLORE = 0.01


class BehaviourChooser:
    def __init__(self, habits: ProceduralMemory, learning: bool, seed: int) -> None:
        self.learning = learning
        self.agent = Agent(habits, mode="pr", explore=EXPLORE * learning, replay=False, seed=seed)
        self.is_new = False
        """Whether the last choice was made afresh."""
        self._step: dict[str, Any] | None = None
        self._done: list[dict[str, Any]] = []
        self._situation: object = None
        self._reward = self._due = 0.0

    def choose(self, state: Event, possible: Collection[str], time: float) -> str:
        state = {**state, "enemy": state["enemy"] or state["damaged"]}  # Seen, or else felt.
        situation = state["enemy"], state["armed"], possible
        self.is_new = situation != self._situation or time >= self._due
        if self._step is None or self.is_new:
            self._end_step(state, possible)
            self._step = {**state, "action": self.agent.act(state, possible)}
            self._situation = situation
            self._due = time + (THREATENED_SECONDS if state["enemy"] else CALM_SECONDS)
        return str(self._step["action"])

    def note(self, damage: float, outcomes: list[str], pickups: int, nearer: float) -> None:
        """Earn the reward for what has happened. A kill or a death ends the trial."""
        self._reward += DAMAGE_REWARD * damage
        self._reward += PICKUP_REWARD * pickups + KILL_REWARD * outcomes.count("kill")
        if self._step and not self._step["enemy"]:
            self._reward += WAY_REWARD * nearer
        if outcomes:
            self._end_step(None, None)

    def finished_steps(self) -> list[dict[str, Any]]:
        """Those that have ended since the last call, with their rewards."""
        done, self._done = self._done, []
        return done

    def _end_step(self, state: Event | None, possible: Collection[str] | None) -> None:
        reward, self._reward = round(min(max(self._reward, -1), 1), 3), 0.0
        if self._step is not None:
            self._done.append(self._step | {"reward": reward})
            if self.learning:
                self.agent.observe(state or {}, reward, done=state is None, available=possible)
        self._step = None
