"""Keeps a match's fights in episodic memory, and plays them back to the habits between trials."""

import random
from collections.abc import Iterable, Iterator

from famml_bots.gamebots.knowledge.events import STEP
from famml_core import Episode, EpisodicMemory, ProceduralMemory
from famml_core.schema import Event

STEPS_KEPT = 2000
EARLIER = 2
"""The earlier fights that are played back after each new one."""
AT_ONCE = 6
"""Steps that are learned again in one step of the game, which must stay short."""


class Playback:
    """A step's reward is known at once, but what it led to only when the fight is over."""

    def __init__(self, habits: ProceduralMemory, draw: random.Random) -> None:
        self.episodic = EpisodicMemory(STEP, capacity=STEPS_KEPT, merge=False)
        self._habits, self._draw = habits, draw
        self._fight: list[Event] = []
        self._work: Iterator[bool] = iter(())

    def note(self, steps: Iterable[Event], fight_over: bool) -> None:
        self._fight += steps
        if fight_over and self._fight:
            self._work, self._fight = self._play_back(self._fight), []

    def catch_up(self) -> bool:
        """Do one small part of the playback; gives whether there was any."""
        return next(self._work, False)

    def _play_back(self, fight: list[Event]) -> Iterator[bool]:
        earlier = list(self.episodic)
        self.episodic.absorb(Episode.of("", fight))
        drawn = self._draw.sample(earlier, min(len(earlier), EARLIER))
        for id in filter(self.episodic.__contains__, [*drawn, next(reversed(self.episodic))]):
            yield True
            following = 0.0
            for number, step in enumerate(reversed([*self.episodic[id]])):
                if number % AT_ONCE == 0:
                    yield True
                action, reward = step["action"], step["reward"]
                following = self._habits.reinforce(step, action, reward, following, again=True)
