"""A bot's use of memory in a match: choose a behaviour, record, and learn after each fight."""

from collections.abc import Collection
from typing import Any

from famml_bots.gamebots.memory import Knowledge
from famml_core import Agent, Episode
from famml_core.schema import Event
from replay_store import Journal

STEP_SECONDS = 1.5
"""A behaviour is kept this long, unless the situation changes."""
BURST = 1.5
"""Seconds of fire after which the match's own copy of the weapon rules learns from it."""
REWARDS = {"kill": 0.5, "death": 0.0}
PICKUP_REWARD = 0.2
DAMAGE_REWARD = 0.5 / 100
"""A kill is worth 1 and a death 0, as in the paper, but half is paid as the damage is done."""


class Mind:
    def __init__(
        self, knowledge: Knowledge, journal: Journal | None, learning: bool, seed: int
    ) -> None:
        self.knowledge, self.journal, self.learning = knowledge, journal, learning
        self.agent = Agent(knowledge.habits, mode="pr", explore=0.02 * learning, seed=seed)
        self.seconds = 0.0
        self._fire: list[Event] = []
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
        self._fire += fire
        if outcomes or sum(event["firing"] for event in self._fire) >= BURST:
            if self.learning:
                self.knowledge.weapons.absorb(Episode.of("", self._fire))
            self._fire.clear()
        if not outcomes:
            return
        self._reward += sum(REWARDS[outcome] for outcome in outcomes)
        self._end_step(None, None)
        for outcome in outcomes:
            self._record({"outcome": outcome})
        if self.journal:
            self.journal.flush_soon()

    def heed(self, fire: list[dict[str, Any]]) -> None:
        """Take an enemy's fire as a hint about a little-known weapon. It is never recorded."""
        weapons = self.knowledge.weapons
        self._fire += (each for each in fire if not weapons.knows(each["weapon"], each["distance"]))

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
