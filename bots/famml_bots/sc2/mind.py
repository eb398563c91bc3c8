"""The bot's use of memory in a match: choose the next order, and learn from what came of it."""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from famml_bots.sc2.events import SENSES
from famml_bots.sc2.goals import WANTS, goals
from famml_bots.sc2.knowledge import UNTRIED, Knowledge
from famml_core import Agent, Episode
from famml_core.schema import Event
from replay_store import Journal


@dataclass(frozen=True)
class Choice:
    goal: str
    action: str
    rule: str
    """The rules behind it, in words."""


class Mind:
    def __init__(self, knowledge: Knowledge, journal: Journal, mode: str, seed: int | None) -> None:
        self.knowledge, self.journal = knowledge, journal
        self.agent = Agent(
            knowledge.habits,
            senses=SENSES,
            feasible=knowledge.requirements.allows,
            goals=goals(),
            mode=mode,
            transfer=None,  # Habits do not see the bank, so they cannot stand in for a price.
            floor=UNTRIED,
            seed=seed,
        )
        self.seconds = 0.0
        """Time spent in memory so far."""
        knowledge.warm_up()

    def choose(self, now: Event, income: Event, available: Collection[str]) -> Choice | None:
        """The order to give now, if any. The price of one worth saving for is held back."""
        with self._timed():
            senses = {name: now[name] for name in SENSES}
            requirements, working = self.knowledge.requirements, self.agent.working
            for goal, want in WANTS.items():
                if not want.is_open(now):
                    continue
                self.agent.goals.pursue(goal)
                soon = {name: senses[name] + int(want.patience * income[name]) for name in income}
                action = self.agent.act(senses | soon, available)
                if action is None:
                    continue
                working.write(senses)
                if self.agent.mode == "pr" or requirements.allows(working):
                    return Choice(goal, action, self.knowledge.explain(goal, action))
                price = requirements.price(action) or senses
                senses |= {name: max(senses[name] - price.get(name, 0), 0) for name in income}
        return None

    def note(self, event: Event) -> None:
        """Record an order's outcome, and learn from it for the rest of the match."""
        with self._timed():
            self.journal.append(event)
            self.knowledge.absorb(Episode.of(self.journal.header.id, [event]))

    @contextmanager
    def _timed(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - start
