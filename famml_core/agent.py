"""One agent for every game: the PR, SP and PS interactions of Wang, Tan and Teow (2016)."""

from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from famml_core.art import check_shares
from famml_core.consolidation import Learner, consolidate
from famml_core.memory.goals import Goal, Goals
from famml_core.memory.procedural import ProceduralMemory, check_reward
from famml_core.memory.semantic import SemanticMemory
from famml_core.memory.working import WorkingMemory
from famml_core.schema import Event, Schema
from famml_core.schema.channels import Number
from famml_core.schema.episode import Episode
from famml_core.situation import Situation

MODES = ("pr", "sp", "ps")
STEPS_KEPT = 100_000
"""The end of a trial replays at most this many of its last steps."""


@dataclass(slots=True)
class _Step:
    before: Event
    """The senses, the goal and the action."""
    views: list[Event]
    after: Situation
    terminal: bool
    rewards: dict[str, float]


class Agent:
    """Chooses with `act` and learns with `observe`.

    `feasible` is the question to semantic memory, such as a network's `holds`: it gets working
    memory with the action in mind, and says whether that can be done. The modes differ in asking:

    - `pr` never asks. Procedural memory has to learn from the game what cannot be done.
    - `sp` asks about every action, then takes the best that passed.
    - `ps` asks about the actions from the best down, and stops at the first that passes.

    In `sp` and `ps`, the networks of `semantic` also fill the channels of the procedural state that
    were not sensed. A rule about an inferred fact then fires, and leaves a direct rule behind.

    Neither mode asks or infers when a direct rule for this situation is worth `transfer` or more;
    set that to `None` if what is feasible depends on senses that procedural memory does not see. An
    action worth less than `floor` is never chosen, except by the share `explore` of random choices.
    With `replay`, a trial's steps are learned again when it ends, from last to first.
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
        replay: bool = True,
        seed: int | None = None,
    ) -> None:
        if mode not in MODES:
            raise ValueError(f"mode must be one of {', '.join(MODES)}, not {mode!r}")
        check_shares(transfer=transfer or 0, floor=floor, explore=explore)
        self.procedural, self.semantic, self.episodic = procedural, semantic, episodic
        self.goals = goals or Goals()
        if len(self.goals) > 1 and "goal" not in procedural.state:
            raise ValueError("with several goals, the procedural state needs `goals.channel`")
        self.feasible, self.mode, self.transfer, self.explore = feasible, mode, transfer, explore
        self.floor, self.replay = floor, replay
        schemas = [*(network.schema for network in (semantic or {}).values()), procedural.state]
        own = Schema(procedural.actions, Number("reward", -1, 1), self.goals.channel)
        slots = {name: c for each in (*schemas, senses or own, own) for name, c in each.items()}
        self.working = WorkingMemory(Schema(*slots.values()))
        self.queries = 0
        """How often semantic memory has been asked."""
        self.trials = 0
        self.episode = "trial-1"
        """The name that rules give as their evidence. Set it before a trial to choose your own."""
        self._random = np.random.default_rng(seed)
        self._steps: deque[_Step] = deque(maxlen=STEPS_KEPT)
        self._chosen: tuple[Situation, Any] | None = None
        self._was_refused = False

    def act(self, senses: Event, available: Collection[Any] | None = None) -> Any:
        """Choose among the `available` actions (by default all); `None` if none is feasible.

        Nothing is learned until `observe`, so a choice that is not carried out leaves no trace.
        """
        now, actions = self._sense(senses, available), self.procedural.actions
        exploring = self.explore and self._random.random() < self.explore
        order = self._random.random(actions.size).argsort().tolist()
        places = order if now.available is None else [p for p in order if p in now.available]
        if exploring:
            self._infer(now)
            place = next((place for place in places if self._ask(now, place)), None)
        else:
            trusting, thorough = not self._was_refused, self.mode == "sp"
            place, _ = self._best(now, self.goals.current, places, trusting, thorough)
        action = None if place is None else actions.values[place]
        self.working.write({"action": action})
        self._chosen = None if place is None else (now, action)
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

        `reward` is the game's, from -1 to 1. `done` ends the trial: nothing can follow. After
        `refused`, the next choice asks semantic memory whatever the direct rules say.
        """
        if self._chosen is None:
            raise RuntimeError("there is no action to learn from: call `act` first")
        situation, action = self._chosen
        before = {**situation.sensed, "action": action}
        after = self._sense({**senses, "reward": check_reward(reward)}, available)
        rewards = {
            goal.name: check_reward(goal.reward(before, after.sensed)) for goal in self.goals
        }
        state = self.procedural.state
        views = [view for view in situation.views if not view.keys().isdisjoint(state)]
        step = _Step(before, views, after, done, rewards)
        self._learn(step, again=False)
        self._steps.append(step)
        self._chosen, self._was_refused = None, refused
        if done:
            self.finish()
        return rewards[self.goals.current.name]

    def finish(self) -> Episode:
        """End the trial and hand it to the memories. Call it when one is cut off before `done`."""
        present = self.working.known()
        for step in reversed(self._steps) if self.replay else ():
            self._learn(step, again=True)
        self.working.load(present)
        # Only senses are recorded, or an inferred fact would come back as evidence for its rule.
        events = [
            {**step.before, "reward": step.rewards[step.before["goal"]]} for step in self._steps
        ]
        episode = Episode.of(self.episode, events)
        self.trials += 1
        self.episode, self._chosen = f"trial-{self.trials + 1}", None
        self._steps.clear()
        if events:
            consolidate([episode], *(m for m in (self.episodic, self.semantic) if m is not None))
        return episode

    def _sense(self, senses: Event, available: Collection[Any] | None) -> Situation:
        places = None if available is None else set(map(self.procedural.actions.place, available))
        self.working.sense({**senses, "goal": self.goals.current.name})
        semantic = None if self.mode == "pr" else self.semantic
        return Situation(self.working.known(), places, self.procedural.state, semantic)

    def _learn(self, step: _Step, again: bool) -> None:
        worth = [0.0 if step.terminal else self._worth(step.after, goal) for goal in self.goals]
        for goal, following in zip(self.goals, worth, strict=True):
            value = None
            for view in reversed(step.views):  # A new direct rule starts from the general one.
                value = self.procedural.reinforce(
                    {**view, "goal": goal.name},
                    step.before["action"],
                    step.rewards[goal.name],
                    following,
                    episode=self.episode,
                    start=value,
                    again=again,
                )

    def _worth(self, situation: Situation, goal: Goal) -> float:
        if goal.reached(situation.sensed):
            return 0.0
        everything = range(self.procedural.actions.size)
        places = everything if situation.available is None else situation.available
        return self._best(situation, goal, places, trusting=True, thorough=False)[1]

    def _best(
        self, now: Situation, goal: Goal, places: Collection[int], trusting: bool, thorough: bool
    ) -> tuple[int | None, float]:
        """The place of the feasible action of the highest value, and that value."""
        ranked, values = self._ranked(now, goal, places)
        if ranked and trusting and self._is_settled(now, goal, ranked[0], values[ranked[0]]):
            now.answers[ranked[0]] = True
            return ranked[0], values[ranked[0]]
        if self._infer(now):
            ranked, values = self._ranked(now, goal, places)
        if thorough:
            ranked = [place for place in ranked if self._ask(now, place)]
        for place in ranked:
            if self._ask(now, place):
                return place, values[place]
        return None, 0.0

    def _ranked(
        self, now: Situation, goal: Goal, places: Collection[int]
    ) -> tuple[list[int], list[float]]:
        """Worthwhile actions from the best down, equals in the order given; and every value."""
        found = None
        for view in reversed(now.views):  # The nearest view that has a rule for an action decides.
            found = self.procedural.values({**view, "goal": goal.name}, found)
        values = [] if found is None else found.tolist()
        worthwhile = [place for place in places if values[place] >= self.floor]
        return sorted(worthwhile, key=values.__getitem__, reverse=True), values

    def _is_settled(self, now: Situation, goal: Goal, place: int, value: float) -> bool:
        """Whether a direct rule is good enough to act on without semantic memory."""
        if self.mode == "pr" or self.transfer is None or value < self.transfer or not now.direct:
            return False
        if place in now.answers:
            return now.answers[place]
        action = self.procedural.actions.values[place]
        return self.procedural.covers({**now.sensed, "goal": goal.name}, action)

    def _infer(self, now: Situation) -> int:
        queries = now.infer(self.working)
        self.queries += queries
        return queries

    def _ask(self, now: Situation, place: int) -> bool:
        if self.feasible is None or self.mode == "pr":
            return True
        if place not in now.answers:
            self.working.load({**now.facts, "action": self.procedural.actions.values[place]})
            now.answers[place] = self.feasible(self.working)
            self.queries += 1
        return now.answers[place]
