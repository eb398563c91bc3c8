"""Chooses the next order: an open goal, the habit that serves it, the rule that allows it."""

from collections.abc import Mapping
from dataclasses import dataclass

from famml_bots.sc2.bot.goals import WANTS, goals
from famml_bots.sc2.bot.habits import UNTRIED
from famml_bots.sc2.bot.races import Product
from famml_bots.sc2.knowledge.orders import OrderRules
from famml_bots.sc2.recording.events import EFFECTS, RESOURCES, SENSES
from famml_core import Agent, ProceduralMemory, Schema
from famml_core.schema import Event

OPENING_PATIENCE = 15


@dataclass(frozen=True)
class Choice:
    goal: str
    action: str
    rule: str
    """The rules behind it, in words."""


class Chooser:
    def __init__(
        self, habits: ProceduralMemory, orders: OrderRules, mode: str, seed: int | None
    ) -> None:
        self.orders = orders
        self.agent = Agent(
            habits,
            senses=Schema(*SENSES.channels, *EFFECTS.channels),
            feasible=orders.allows,
            goals=goals(),
            mode=mode,
            transfer=None,  # Habits do not see the bank, so they cannot stand in for a price.
            replay=False,
            seed=seed,
        )
        self._values: dict[str, dict[str, float]] = {}
        for action in habits.actions.values:  # Lay out the rules now, so that no step waits.
            orders.allows(dict.fromkeys(RESOURCES, 0) | {"action": action})

    def observe(self, order: Event) -> None:
        """Learn what the order last chosen did for each goal, if that could be measured."""
        if order.get("gained_army") is not None:
            self.agent.observe({name: order.get(name) for name in EFFECTS}, done=True)
            self._values.clear()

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
            price = self.orders.price(action) or senses
            senses.update({name: max(senses[name] - price.get(name, 0), 0) for name in income})
            return False

        self.agent.floor = 0
        if (
            step in available
            and (due := self.agent.act(soon(OPENING_PATIENCE), [step]))
            and pays(due)
        ):
            return self._choice("opening", due, "due in the opening")
        hopeless = set()
        for want in WANTS:
            if want.goal in hopeless or not want.is_open(now):
                continue
            values = self._worth(want.goal)
            self.agent.floor = max(0.9 * max(values.values()) * want.picky, UNTRIED)
            useful = [
                name
                for name, each in available.items()
                if values[name] >= self.agent.floor and each.urgency >= want.urgency
            ]
            self.agent.goals.pursue(want.goal)
            action = self.agent.act(soon(want.patience), useful) if useful else None
            if action is not None and pays(action):
                worth = "untried" if values[action] == UNTRIED else f"worth {values[action]:.2f}"
                return self._choice(want.goal, action, f"{worth} for {want.goal}")
            if not want.urgency:
                hopeless.add(want.goal)
        return None

    def _allows(self, senses: Event, action: str) -> bool:
        self.agent.working.sense({**senses, "action": action})
        return self.agent.mode == "pr" or self.orders.allows(self.agent.working)

    def _worth(self, goal: str) -> dict[str, float]:
        if goal not in self._values:
            habits = self.agent.procedural
            values = habits.values({"goal": goal}).tolist()
            self._values[goal] = dict(zip(habits.actions.values, values, strict=True))
        return self._values[goal]

    def _choice(self, goal: str, action: str, habit: str) -> Choice:
        return Choice(goal, action, f"{habit}; {self.orders.rule(action) or 'price unknown'}")
