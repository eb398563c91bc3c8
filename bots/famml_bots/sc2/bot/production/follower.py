"""Follows a build order, and keeps the workers mining meanwhile."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from sc2.bot_ai import BotAI
from sc2.position import Point2

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.economy import Economy
from famml_bots.sc2.bot.body.sites import Sites
from famml_bots.sc2.bot.production.build_order import GAS_WORKERS, BuildOrder, Step
from famml_bots.sc2.bot.production.orders import Receipt, Want
from famml_bots.sc2.bot.production.planner import Planner
from famml_bots.sc2.recording.bot_memory import BotMemory
from famml_bots.sc2.roster import UPGRADED_FROM

STEPS_AHEAD = 24
OPENINGS_OFFERED = 4


class Follower:
    """One for a match. It takes up one build order after another."""

    def __init__(self, bot: BotAI, memory: BotMemory) -> None:
        self.bot, self.memory = bot, memory
        self.census = Census(bot, memory)
        self.sites = Sites(bot, self.census)
        self.economy = Economy(bot, self.census)
        self.planner = Planner(bot, self.census, self.sites)
        self.build = BuildOrder(())
        self.dropped: list[tuple[Step, str]] = []
        """Each step that was given up, with the reason."""
        self._asked: list[object] = []
        self._steps: dict[Want, Step] = {}
        self._rising: dict[Point2, tuple[Want, Step]] = {}
        self._supply = (0.0, 0.0)  # The most that was in use, and since when.

    async def follow(self, build: BuildOrder | Path | str | None) -> bool:
        """Says whether every step has been started, or dropped."""
        if self._asked != [build]:
            self._take_up(self._read(build))
            self._asked = [build]
        return await self._step()

    def _read(self, build: BuildOrder | Path | str | None) -> BuildOrder:
        bot, memory = self.bot, self.memory
        if isinstance(build, BuildOrder):
            return build
        if not isinstance(build, Path | str | None):
            raise ValueError(f"a build order is text, a path or a BuildOrder, not {build!r}")
        if str(build).lower().endswith(".sc2replay"):
            return BuildOrder.of_replay(str(build), race=bot.race)
        if isinstance(build, Path):
            return BuildOrder.typed(build.read_text("utf-8"))
        known = memory.learned.openings(bot.race, bot.enemy_race, memory.workers)
        openings = {each.name: each for each in known}
        if build is None and not openings:
            raise ValueError("memory holds no opening to recall: import replays, or type the steps")
        name = memory.opening([*openings][:OPENINGS_OFFERED]) if build is None else build
        if name not in openings:
            return BuildOrder.typed(name)
        return BuildOrder(tuple(Step(*each) for each in openings[name].steps), name)

    def _take_up(self, build: BuildOrder) -> None:
        """Leave what remains of the last one."""
        for want in [*self._steps]:
            self._drop(want, "another build order was taken up")
        self.build, self._rising = build, {}
        self.economy.gas_workers = None
        self.economy.boosts = {} if any(each.chrono for each in build.steps) else None
        spelled = {name.lower(): name for name in (*self.census.recipes, GAS_WORKERS)}
        for number, step in enumerate(build.steps, 1):
            name = spelled.get(step.name.lower(), step.name)
            want = Want(name, f"step {number} of {build.name}", step.second, source=step.source)
            self._steps[want] = step
            if name.lower() not in spelled:
                self._drop(want, f"{self.bot.race.name} has no such order in this game")

    async def _step(self) -> bool:
        self.sites.keep_surveyed()
        self.census.take()
        if receipt := self.planner.orders.settle():
            self._tick_off(receipt)
        self._watch_builders()
        await self.planner.step(self._wants() if self._steps else ())
        for want in self.planner.moved:
            del self._steps[want]
        for want in [*self._steps][:STEPS_AHEAD]:
            if why := want.given_up(self.bot.time):
                self._drop(want, why)
        self.economy.step()
        return not self._steps and not self._rising and not self.planner.add_ons.is_busy

    def _wants(self) -> Iterator[Want]:
        """What is due; then the workers and supply that the build leaves unsaid; then the rest."""
        bot, kit, open_order = self.bot, self.census.kit, self.planner.orders.open
        if bot.supply_used > self._supply[0]:
            self._supply = bot.supply_used, bot.time
        has_stalled = bot.time > self._supply[1] + tuning.SUPPLY_PATIENCE
        wants = []
        for want, step in [*self._steps.items()][:STEPS_AHEAD]:
            short = 0 if has_stalled else max(step.supply - bot.supply_used, 0)
            want.second = max(step.second, bot.time + self._seconds_for(short) if short else 0)
            if step.name != GAS_WORKERS:
                wants += [want] * (not open_order or open_order[0] is not want)
            elif want.second <= bot.time:
                self.economy.gas_workers = self._steps.pop(want).workers
        wants.sort(key=lambda want: want.second - self._head_start(want.name))
        listed = {each.name for each in self.build.steps}
        unsaid = []
        if kit.worker not in listed:
            if self.planner.supply_lacking() > 0 and all(w.name != kit.supply for w in wants):
                yield Want(kit.supply, "supply is running out")
            if self.census.workers < self.census.jobs() + tuning.SPARE_WORKERS:
                unsaid = [Want(kit.worker, "the build order leaves workers unsaid")] * 2
        due = sum(want.second <= bot.time for want in wants) if unsaid else 0
        yield from (*wants[:due], *map(replace, unsaid), *wants[due:])

    def _head_start(self, name: str) -> float:
        """Workers pay for the rest, but must not take the base that is about to morph."""
        is_first = name == self.census.kit.worker
        return tuning.WORKER_HEAD_START * (is_first + 2 * (name in UPGRADED_FROM))

    def _seconds_for(self, supply: float) -> float:
        """Until so much more supply is in use, if workers are made without a break."""
        waits = map(self.census.busy_for, self.bot.townhalls.ready)
        return max(min(waits, default=0), 1) + (supply - 1) * tuning.SECONDS_A_SUPPLY

    def _tick_off(self, receipt: Receipt) -> None:
        """What was made for another step's sake stands for a later step of its name."""
        want = receipt.want
        if want not in self._steps:
            later = (w for w in self._steps if w.name == want.name and not w.source)
            want = next(later, want)
        if receipt.is_paid and want in self._steps:
            step = self._steps.pop(want)
            if receipt.site and self.census.recipes[want.name].site:
                self._rising[receipt.site] = want, step
            if step.chrono and self.economy.boosts is not None:
                seconds = self.census.recipes[want.name].seconds
                self.economy.boosts[receipt.maker] = self.bot.time + min(seconds / 2, 20)

    def _watch_builders(self) -> None:
        """A step whose builder died or failed on the way is due again."""
        for site in self._rising.keys() - self.census.planned.keys():
            want, step = self._rising.pop(site)
            if not self.bot.structures.closer_than(1, site):
                self._steps = {want: step} | self._steps

    def _drop(self, want: Want, why: str) -> None:
        self.dropped.append((self._steps.pop(want), why))
        self.memory.record(event="plan", action=f"drop {want.name}", rule=f"{want.reason}: {why}")
