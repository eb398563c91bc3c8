"""What a bot knows in one match: a copy of its memories that learns as the match goes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product

from famml_bots.sc2.events import RETRY_STEPS, SENSES
from famml_bots.sc2.goals import GOALS, goals
from famml_bots.sc2.races import KITS
from famml_core import Episode, ProceduralMemory, Requirements, Schema

UNTRIED = 0.1
"""The value of an order never given. One that does nothing for a goal falls below it at once."""

_GOALS = goals()


def blank_requirements(direct: bool = True) -> Requirements:
    return Requirements(SENSES, RETRY_STEPS, direct=direct)


def blank_habits(race: str) -> ProceduralMemory:
    """Goal -> order. An order shows its effect at once, so later rewards are not counted."""
    state = Schema(_GOALS.channel)
    return ProceduralMemory(state, KITS[race].products, initial=UNTRIED, rate=0.3, discount=0)


def layered_habits(race: str, layers: Iterable[ProceduralMemory]) -> ProceduralMemory:
    """A new memory in which each order has its value from the last layer that has tried it."""
    merged = blank_habits(race)
    rate, merged.rate = merged.rate, 1
    for layer, goal in product(layers, GOALS):
        for action, value in zip(layer.actions.values, layer.values({"goal": goal}), strict=True):
            if value != UNTRIED:
                merged.reinforce({"goal": goal}, action, value)
    merged.rate = rate
    return merged


@dataclass
class Knowledge:
    requirements: Requirements
    habits: ProceduralMemory
    _values: dict[str, dict[str, float]] = field(default_factory=dict)

    def absorb(self, episode: Episode) -> None:
        self.requirements.absorb(episode)
        for event in episode:
            if (
                event.get("gained_army") is not None
                and event["action"] in self.habits.actions.values
            ):
                for goal in _GOALS:
                    self._reinforce(
                        goal.name, event["action"], goal.reward(event, event), episode.id
                    )

    def values(self, goal: str) -> dict[str, float]:
        """What each order is worth to a goal."""
        if goal not in self._values:
            values = self.habits.values({"goal": goal}).tolist()
            self._values[goal] = dict(zip(self.habits.actions.values, values, strict=True))
        return self._values[goal]

    def explain(self, goal: str, action: str) -> str:
        """Why an order is given for a goal, in the words of the rules."""
        habit = "due in the opening"
        if goal in GOALS:
            value = self.values(goal)[action]
            habit = f"{'untried' if value == UNTRIED else f'worth {value:.2f}'} for {goal}"
        return f"{habit}; {self.requirements.rule(action) or 'price unknown'}"

    def warm_up(self) -> None:
        """Load the kernels and lay out the rules now, so that no step of a match waits for it."""
        scratch = Knowledge(blank_requirements(), blank_habits("Terran"))
        scratch._reinforce("army", "Marine", 0)
        scratch.requirements.absorb(Episode("", {"action": ["Marine"], "outcome": ["paid"]}))
        for each in (scratch, self):
            for action in each.habits.actions.values:
                each.requirements.allows(dict.fromkeys(RETRY_STEPS, 0) | {"action": action})

    def _reinforce(self, goal: str, action: str, reward: float, episode: str = "") -> None:
        values = self.values(goal)
        if reward or values[action] >= UNTRIED:  # One that is known to be useless stays so.
            values[action] = self.habits.reinforce({"goal": goal}, action, reward, episode=episode)
