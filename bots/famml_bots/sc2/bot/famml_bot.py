"""The bot: memory decides what to make, and plain code places buildings and moves units."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from sc2.data import Result
from sc2.ids.ability_id import AbilityId

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.army import Army
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.economy import Economy
from famml_bots.sc2.bot.body.home.creep import Creep
from famml_bots.sc2.bot.body.quick_bot import QuickBot
from famml_bots.sc2.bot.body.scouting import Scouting
from famml_bots.sc2.bot.body.sites import Sites
from famml_bots.sc2.bot.mind.agenda import Agenda
from famml_bots.sc2.bot.mind.strategy import Strategy
from famml_bots.sc2.bot.production.planner import Planner
from famml_bots.sc2.recording.remembering import Remembering
from famml_core.agent import MODES
from replay_store import Store


class FammlBot(Remembering, QuickBot):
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
        if mode not in MODES:
            raise ValueError(f"mode must be one of {', '.join(MODES)}, not {mode!r}")
        self.memory_home, self.memory_blank = home, blank
        self.mode, self.opening, self.seed = mode, opening, seed

    async def on_start(self) -> None:
        # burnysc2 cannot read the orders of a unit that uses an ability from a newer patch.
        known = self.game_data.abilities
        self.game_data.abilities = defaultdict(lambda: known[AbilityId.SMART.value], known)
        self.census = Census(self, self.memory, asks=self.mode != "pr")
        self.census.take()
        self.sites = Sites(self, self.census, walls=True)
        self.economy, self.creep = Economy(self, self.census), Creep(self.census, self.sites)
        self.scouting = Scouting(self, self.census, self.sites)
        self.army = Army(self, self.census, self.sites, self.seed)
        self.planner = Planner(self, self.census, self.sites)
        self.strategy = Strategy(self, self.memory, self.census, self.scouting, self.opening)
        self.agenda = Agenda(self, self.strategy, self.planner, foresight=self.mode != "sp")
        self._memory_seconds: list[float] = []
        self._plan_due = 0

    async def on_step(self, iteration: int) -> None:
        self._memory_seconds.append(0)
        self.sites.keep_surveyed()
        self.census.take()
        self.scouting.step()
        is_spare = not self.army.is_pressed
        await self._make()
        await self.army.step(self._should_attack)
        if not self.army.attacking:
            with self._in_memory():
                self.strategy.attack_ended()
        # The chores wait for a light step, but not for long.
        if (is_spare and not self.planner.orders.open) or self.economy.is_overdue:
            self.economy.step()
            await self.creep.step(is_calm=not self.army.defending)
        pace = tuning.WARY_LOOPS if self.army.in_contact else tuning.QUIET_LOOPS
        is_busy = self.planner.orders.open or self.army.needs_short_steps
        self.client.game_step = tuning.FIRE_LOOPS if is_busy else pace
        self.skips_grid = self.army.needs_short_steps and is_spare and not self.skips_grid

    async def on_end(self, game_result: Result) -> None:
        if self.recorder.error is None and hasattr(self, "agenda"):
            self.strategy.attack_ended(won=game_result == Result.Victory)
            self.recorder.figures |= self._figures(self._memory_seconds or [0])

    async def _make(self) -> None:
        """Review the strategy or plan an order: only one in a step, so that none takes long."""
        orders, loop = self.planner.orders, self.state.game_loop
        if receipt := orders.settle():
            with self._in_memory():
                self.memory.record(**receipt.event)
        if orders.open or self.army.is_pressed:
            return
        if self.time >= self.strategy.review_due and not receipt:
            with self._in_memory():
                self.strategy.review()
            self.economy.gas_bank = max(self.agenda.gas_needed, tuning.LEAST_GAS_BANK)
        elif receipt or loop >= self._plan_due:
            self._plan_due = loop + tuning.WARY_LOOPS
            await self.decide()

    async def decide(self) -> None:
        """Give the next order to make something, if one is due."""
        await self.planner.step(self.agenda.wants())
        self.agenda.milestones.drop_stuck()

    def _should_attack(self) -> bool:
        with self._in_memory():
            return self.strategy.should_attack()

    @contextmanager
    def _in_memory(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._memory_seconds[-1] += time.perf_counter() - start

    def _figures(self, seconds: Sequence[float]) -> dict[str, object]:
        outcomes = self.planner.orders.outcomes
        return {
            "mode": self.mode,
            "seed": self.seed,
            "opening": self.strategy.plan.name,
            "orders": outcomes.total(),
            "refused": outcomes["refused"] + outcomes["failed"],
            "memory_ms_p99": round(1000 * float(np.percentile(seconds, 99)), 3),
        }
