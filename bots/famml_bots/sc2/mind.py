"""Chooses the next order: an open goal, the habit that serves it, the rule that allows it."""

from collections.abc import Mapping
from dataclasses import dataclass

from famml_bots.sc2.events import SENSES
from famml_bots.sc2.goals import WANTS, goals
from famml_bots.sc2.knowledge import UNTRIED, Knowledge
from famml_bots.sc2.races import Product
from famml_core import Agent
from famml_core.schema import Event

OPENING_PATIENCE = 15


@dataclass(frozen=True)
class Choice:
    goal: str
    action: str
    rule: str
    """The rules behind it, in words."""


class Mind:
    def __init__(self, knowledge: Knowledge, mode: str, seed: int | None) -> None:
        self.knowledge = knowledge
        self.agent = Agent(
            knowledge.habits,
            senses=SENSES,
            feasible=knowledge.requirements.allows,
            goals=goals(),
            mode=mode,
            transfer=None,  # Habits do not see the bank, so they cannot stand in for a price.
            seed=seed,
        )
        knowledge.warm_up()

    def choose(
        self,
        now: Event,
        income: Mapping[str, float],
        available: Mapping[str, Product],
        step: str | None,
    ) -> Choice | None:
        """The order to give now, if any; `step` is the one that the opening has due.

        The price of an order that is worth saving for is held back from less urgent goals.
        """
        senses = {name: now[name] for name in SENSES}

        def soon(patience: float) -> Event:
            return senses | {name: senses[name] + int(patience * income[name]) for name in income}

        def pays(action: str) -> bool:
            if self._allows(senses, action):
                return True
            price = self.knowledge.requirements.price(action) or senses
            senses.update({name: max(senses[name] - price.get(name, 0), 0) for name in income})
            return False

        if step and step in available and self._allows(soon(OPENING_PATIENCE), step) and pays(step):
            return Choice("opening", step, self.knowledge.explain("opening", step))
        hopeless = set()
        for want in WANTS:
            if want.goal in hopeless or not want.is_open(now):
                continue
            values = self.knowledge.values(want.goal)
            self.agent.floor = max(0.9 * max(values.values()) * want.picky, UNTRIED)
            useful = [
                name
                for name, each in available.items()
                if values[name] >= self.agent.floor and each.urgency >= want.urgency
            ]
            self.agent.goals.pursue(want.goal)
            action = self.agent.act(soon(want.patience), useful) if useful else None
            if action is not None and pays(action):
                return Choice(want.goal, action, self.knowledge.explain(want.goal, action))
            if not want.urgency:
                hopeless.add(want.goal)
        return None

    def _allows(self, senses: Event, action: str) -> bool:
        self.agent.working.sense({**senses, "action": action})
        return self.agent.mode == "pr" or self.knowledge.requirements.allows(self.agent.working)
