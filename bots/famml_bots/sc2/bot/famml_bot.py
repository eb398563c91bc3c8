"""The bot: memory decides what to make, and plain code places buildings and moves units."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from sc2.bot_ai import BotAI
from sc2.data import Result
from sc2.ids.ability_id import AbilityId

from famml_bots.sc2.bot.body.army import Army
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.economy import Economy
from famml_bots.sc2.bot.body.scouting import Scouting
from famml_bots.sc2.bot.body.sites import Sites
from famml_bots.sc2.bot.chooser import Choice, Chooser
from famml_bots.sc2.bot.habits import Habits, habits_for_match
from famml_bots.sc2.bot.macro import Macro
from famml_bots.sc2.bot.senses import Senses
from famml_bots.sc2.bot.strategy import Strategy
from famml_bots.sc2.bot.tuning import FIRE_LOOPS
from famml_bots.sc2.recording.remembering import Remembering
from famml_core.schema import Event
from replay_store import Store

WARY_STEP, QUIET_STEP = 8, 20
"""Game loops from one step to the next: few near the enemy, else more."""
FLOATING = 350
"""With this many minerals unspent, any fighter is better than keeping to the mix."""


class FammlBot(Remembering, BotAI):
    """Plays any race. It starts from what `home` has learned, over the starter unless `blank`.

    `opening` fixes the opening, which memory would otherwise choose.
    """

    notes_own_orders = True

    def __init__(
        self,
        home: Store | str | Path | None = None,
        *,
        blank: bool = False,
        mode: str = "ps",
        opening: str | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__()
        self.memory_home, self.memory_blank = home, blank
        self.mode, self.opening, self.seed = mode, opening, seed

    async def on_start(self) -> None:
        # burnysc2 cannot read the orders of a unit that uses an ability from a newer patch.
        known = self.game_data.abilities
        self.game_data.abilities = defaultdict(lambda: known[AbilityId.SMART.value], known)
        self.census = Census(self, self.memory)
        self.senses = Senses(self.census)
        self.sites = Sites(self, self.census)
        self.economy = Economy(self, self.census)
        self.scouting = Scouting(self, self.census)
        self.army = Army(self, self.census, self.sites, self.seed)
        self.macro = Macro(self, self.census, self.sites)
        header = self.memory.journal.header
        layers = self.memory.learned.by_trust(header.engine, header.version, Habits)
        habits = habits_for_match(self.race.name, layers)
        self.chooser = Chooser(habits, self.memory.orders, self.mode, self.seed)
        self.strategy = Strategy(self, self.memory, self.census, self.scouting)
        plans = self.strategy.plans()
        if self.opening is not None and self.opening not in plans:
            raise ValueError(f"unknown opening {self.opening!r}: choose from {', '.join(plans)}")
        self.strategy.plan = plans[
            self.memory.opening([self.opening] if self.opening else [*plans])
        ]
        self._memory_seconds: list[float] = []

    async def on_step(self, iteration: int) -> None:
        self.sites.keep_surveyed()
        self._memory_seconds.append(0)
        self.census.take()
        self.scouting.step()
        busy = await self._make()
        await self.army.step(self._should_attack)
        if not self.army.attacking:
            with self._in_memory():
                self.strategy.attack_ended()
        self.economy.step()
        pace = WARY_STEP if self.army.in_contact else QUIET_STEP
        self.client.game_step = FIRE_LOOPS if busy or self.army.under_fire else pace

    async def on_end(self, game_result: Result) -> None:
        if self.recorder.error is None and hasattr(self, "strategy"):
            self.strategy.attack_ended(won=game_result == Result.Victory)
            self.recorder.figures |= self._figures(self._memory_seconds or [0])

    async def _make(self) -> bool:
        """Learn from an order, review the strategy or give an order; says if there is more to do.

        Only one of them in a step, so that none waits long for memory.
        """
        now = self.senses.now()
        if event := self.macro.settle(now):
            with self._in_memory():
                self.memory.record(**event)
                self.chooser.observe(event)
        elif self.macro.open:
            pass
        elif self.time >= self.strategy.review_due:
            with self._in_memory():
                self.strategy.review(now)
        elif choice := self._choose(now):
            await self.macro.give(choice, now)
        else:
            return False
        return True

    def _choose(self, now: Event) -> Choice | None:
        available, score = self.macro.available(now), self.state.score
        income = {
            "minerals": score.collection_rate_minerals / 60,
            "gas": score.collection_rate_vespene / 60,
        }
        with self._in_memory():
            now = {**now, **self.strategy.needs(now)}
            if now["minerals"] < FLOATING and (now["army"] >= now["threat"] or now["gas"] > 100):
                surplus = self.strategy.mix.surplus()
                available = {name: each for name, each in available.items() if name not in surplus}
            return self.chooser.choose(now, income, available, self.strategy.next_step())

    def _should_attack(self) -> bool:
        with self._in_memory():
            return self.strategy.should_attack()

    @contextmanager
    def _in_memory(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._memory_seconds[-1] += time.perf_counter() - start

    def _figures(self, seconds: Sequence[float]) -> dict[str, object]:
        outcomes = self.macro.outcomes
        return {
            "mode": self.mode,
            "seed": self.seed,
            "opening": self.strategy.plan.name,
            "orders": outcomes.total(),
            "refused": outcomes["refused"] + outcomes["failed"],
            "memory_ms_p99": round(1000 * float(np.percentile(seconds, 99)), 3),
        }
