"""What a bot knows in one match: a copy of its memories that learns as the match goes."""

from dataclasses import dataclass

from famml_bots.sc2.events import RETRY_STEPS, SENSES
from famml_bots.sc2.goals import goals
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


@dataclass
class Knowledge:
    requirements: Requirements
    habits: ProceduralMemory

    def absorb(self, episode: Episode) -> None:
        self.requirements.absorb(episode)
        for event in episode:
            if event.get("took_minerals") is not None and event.get("gained_army") is not None:
                for goal in _GOALS:
                    reward = goal.reward(event, event)
                    self.habits.reinforce({"goal": goal.name}, event["action"], reward)

    def explain(self, goal: str, action: str) -> str:
        """Why an order is given for a goal, in the words of the rules."""
        value = self.habits.values({"goal": goal})[self.habits.actions.place(action)]
        habit = "untried" if value == UNTRIED else f"worth {value:.2f}"
        rule = self.requirements.rule(action)
        return f"{habit} for {goal}; {rule or 'price unknown'}"

    def warm_up(self) -> None:
        """Load the kernels and lay out the rules now, so that no step of a match waits for it."""
        scratch = Knowledge(blank_requirements(), blank_habits("Terran"))
        scratch.habits.reinforce({"goal": "army"}, "Marine", 0)
        scratch.habits.values({"goal": "army"})
        for action in self.habits.actions.values:
            self.requirements.allows(dict.fromkeys(RETRY_STEPS, 0) | {"action": action})
