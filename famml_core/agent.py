"""One agent for every game: the PR, SP and PS interactions of Wang, Tan and Teow (2016)."""

import math
from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from famml_core.channels import Number
from famml_core.consolidation import Learner, consolidate
from famml_core.episode import Episode
from famml_core.goals import Goal, Goals
from famml_core.procedural import ProceduralMemory
from famml_core.schema import Event, Schema
from famml_core.semantic import SemanticMemory
from famml_core.working import WorkingMemory

MODES = ("pr", "sp", "ps")
STEPS_KEPT = 100_000
"""The end of a trial replays at most this many of its last steps."""


@dataclass
class _Situation:
    working: WorkingMemory
    available: Collection[Any] | None
    answers: dict[Any, bool] = field(default_factory=dict)


@dataclass
class _Step:
    before: Event
    after: _Situation
    terminal: bool
    rewards: dict[str, float]


class Agent:
    """Chooses with `act` and learns with `observe`.

    `feasible` is the question to semantic memory, such as a network's `holds`: it gets working
    memory with the action in mind, and says whether that can be done. The modes differ in asking:

    - `pr` never asks. Procedural memory has to learn from the game what cannot be done.
    - `sp` asks about every action, then takes the best that passed.
    - `ps` asks about the actions from the best down, and stops at the first that passes.

    Neither asks when a direct rule for this situation is worth `transfer` or more; set that to
    `None` if what is feasible depends on senses that procedural memory does not see. An action
    worth less than `floor` is never chosen, except by the share `explore` of random choices.
    """

    def __init__(
        self,
        procedural: ProceduralMemory,
        *,
        senses: Schema | None = None,
        feasible: Callable[[WorkingMemory], bool] | None = None,
        semantic: SemanticMemory | None = None,
        episodic: Learner | None = None,
        goals: Goals | None = None,
        mode: str = "ps",
        transfer: float | None = 0.6,
        floor: float = 0.0,
        explore: float = 0.0,
        seed: int | None = None,
    ) -> None:
        if mode not in MODES:
            raise ValueError(f"mode must be one of {', '.join(MODES)}, not {mode!r}")
        self.procedural, self.semantic, self.episodic = procedural, semantic, episodic
        self.goals = goals or Goals()
        if len(self.goals) > 1 and "goal" not in procedural.state:
            raise ValueError("with several goals, the procedural state needs `goals.channel`")
        self.feasible, self.mode, self.transfer, self.explore = feasible, mode, transfer, explore
        self.floor = floor
        own = [procedural.actions, Number("reward", -1, 1), self.goals.channel]
        slots = {**procedural.state, **(senses or {}), **{channel.name: channel for channel in own}}
        self.working = WorkingMemory(Schema(*slots.values()))
        self.queries = 0
        """How often semantic memory has been asked."""
        self.trials = 0
        self._random = np.random.default_rng(seed)
        self._steps: deque[_Step] = deque(maxlen=STEPS_KEPT)
        self._chosen: Event | None = None
        self._was_refused = False

    def act(self, senses: Event, available: Collection[Any] | None = None) -> Any:
        """Choose among the `available` actions (by default all); `None` if none is feasible.

        Nothing is learned until `observe`, so a choice that is not carried out leaves no trace.
        """
        now = self._sense(senses, available)
        if self.explore and self._random.random() < self.explore:
            ranked = self._ranked(now, np.ones(self.procedural.actions.size))
            action = next((action for action in ranked if self._ask(now, action)), None)
        else:
            action, _ = self._best(now, trusting=not self._was_refused, thorough=self.mode == "sp")
        self.working.write({"action": action})
        self._chosen = None if action is None else dict(self.working)
        return action

    def observe(
        self,
        senses: Event,
        reward: float = 0.0,
        *,
        done: bool = False,
        refused: bool = False,
        available: Collection[Any] | None = None,
    ) -> float:
        """Learn from what the last action led to; gives the current goal's reward for it.

        `reward` is the game's, from -1 to 1. `done` ends the trial: nothing can follow.
        """
        if self._chosen is None:
            raise RuntimeError("there is no action to learn from: call `act` first")
        after = self._sense({**senses, "reward": reward}, available)
        rewards = {goal.name: goal.reward(self._chosen, after.working) for goal in self.goals}
        step = _Step(self._chosen, after, done, rewards)
        self._learn(step)
        self._steps.append(step)
        self._chosen, self._was_refused = None, refused
        if done:
            self.finish()
        return rewards[self.goals.current.name]

    def finish(self) -> Episode:
        """End the trial: learn its steps again from last to first, and hand it to the memories."""
        for step in reversed(self._steps):
            self._learn(step)
        events = [
            {**step.before, "reward": step.rewards[step.before["goal"]]} for step in self._steps
        ]
        self.trials += 1
        episode = Episode.of(f"trial-{self.trials}", events)
        self._steps.clear()
        if events:
            consolidate([episode], *(m for m in (self.episodic, self.semantic) if m is not None))
        return episode

    def _sense(self, senses: Event, available: Collection[Any] | None) -> _Situation:
        for action in available or ():
            self.procedural.actions.place(action)
        self.working.sense({**senses, "goal": self.goals.current.name})
        if self.semantic is not None and self.mode != "pr":
            self.queries += self.semantic.infer(self.working)
        return _Situation(self.working.copy(), available)

    def _learn(self, step: _Step) -> None:
        for goal in self.goals:
            before = {**step.before, "goal": goal.name}
            following = 0.0 if step.terminal else self._worth(step.after, goal)
            self.procedural.reinforce(before, before["action"], step.rewards[goal.name], following)

    def _worth(self, situation: _Situation, goal: Goal) -> float:
        if goal.reached(situation.working):
            return 0.0
        situation.working.write({"goal": goal.name})
        return self._best(situation, trusting=True, thorough=False)[1]

    def _best(self, now: _Situation, trusting: bool, thorough: bool) -> tuple[Any, float]:
        """The feasible action of the highest value, and that value."""
        values = self.procedural.values(now.working)
        place = self.procedural.actions.place
        ranked = self._ranked(now, values)
        if not ranked:
            return None, 0.0
        bar = self.transfer if trusting and self.transfer is not None else math.inf
        if values[place(ranked[0])] >= bar and self.procedural.covers(now.working, ranked[0]):
            return ranked[0], values[place(ranked[0])]
        if thorough:
            ranked = [action for action in ranked if self._ask(now, action)]
        action = next((action for action in ranked if self._ask(now, action)), None)
        return action, 0.0 if action is None else values[place(action)]

    def _ranked(self, now: _Situation, values: Any) -> list[Any]:
        """The available actions from the best down, equals in random order."""
        order = np.lexsort((self._random.random(len(values)), -values)).tolist()
        worthwhile = order[: np.count_nonzero(values >= self.floor)]
        ranked = (self.procedural.actions.values[place] for place in worthwhile)
        return [action for action in ranked if now.available is None or action in now.available]

    def _ask(self, now: _Situation, action: Any) -> bool:
        if self.feasible is None or self.mode == "pr":
            return True
        if action not in now.answers:
            now.working.write({"action": action})
            now.answers[action] = self.feasible(now.working)
            self.queries += 1
        return now.answers[action]
