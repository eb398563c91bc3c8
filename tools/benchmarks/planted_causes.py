"""Plant a cause in seeded practice matches, and count how often the first finding names it.

    uv run python tools/benchmarks/planted_causes.py [--seeds 0 12] [--bot plain] [--home DIR]

A cause is planted by the opponent, or by leaving out some of the bot's orders. A match
counts if the bot does not win it. With `--home`, matches are kept and not played again.
"""

import argparse
import asyncio
import random
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from loguru import logger
from sc2.bot_ai import BotAI
from sc2.data import AIBuild, Difficulty, Race
from sc2.dicts.unit_train_build_abilities import TRAIN_INFO
from sc2.ids.unit_typeid import UnitTypeId as U
from sc2.player import Bot, Computer

from famml_bots.sc2 import FammlBot, Remembering, Sc2Memory
from famml_bots.sc2.review.reviewer import Reviewer
from famml_tools.arenas.sc2.versus import play_match
from replay_store import Store

CAUSES = ("rush", "supply_block", "detection", "unspent")
RACES = (Race.Terran, Race.Protoss, Race.Zerg)
KITS = {
    Race.Terran: (U.SCV, U.SUPPLYDEPOT, U.BARRACKS, U.MARINE, U.COMMANDCENTER),
    Race.Protoss: (U.PROBE, U.PYLON, U.GATEWAY, U.ZEALOT, U.NEXUS),
    Race.Zerg: (U.DRONE, U.OVERLORD, U.SPAWNINGPOOL, U.ZERGLING, U.HATCHERY),
}
ORDERS = {kind: way["ability"] for ways in TRAIN_INFO.values() for kind, way in ways.items()}
SUPPLY = {ORDERS[kit[1]] for kit in KITS.values()}
DETECTION = {ORDERS[each] for each in (U.MISSILETURRET, U.PHOTONCANNON, U.SPORECRAWLER)}
DETECTION |= {ORDERS[U.OBSERVER], ORDERS[U.OVERSEER]}
WORKERS = {ORDERS[kit[0]] for kit in KITS.values()}
MAKING = {way["ability"] for ways in TRAIN_INFO.values() for way in ways.values()}


class Plain(BotAI):
    """Workers, supply, two bases and one kind of fighter."""

    workers_wanted, army_from, forgets = 32, 0, (0, 0)

    async def on_step(self, iteration: int) -> None:
        self.client.game_step = 8
        if not self.townhalls or not self.workers:
            return
        if iteration % 8 == 0:
            await self.distribute_workers()
        with suppress(AssertionError):  # burnysc2's, when nothing is left to build with.
            await self.spend()
        army = self.units.exclude_type([KITS[self.race][0], U.OVERLORD, U.LARVA, U.EGG])
        if near := self.enemy_units.not_flying.closer_than(30, self.townhalls.first):
            for unit in army.idle:
                unit.attack(near.first.position)
        elif self.supply_army > 40:
            self.attack_with(army.idle)

    def attack_with(self, units) -> None:
        for unit in units:
            unit.attack(self.enemy_structures.random_or(self.enemy_start_locations[0]).position)

    async def spend(self) -> None:
        worker, supply, maker, fighter, hall = KITS[self.race]
        short = self.supply_left + 8 * self.already_pending(supply) < 3 + self.supply_used / 8
        makers = 1 if self.race == Race.Zerg else 2 + self.minerals // 120
        if short and self.supply_cap < 200 and not self.forgets[0] <= self.time < self.forgets[1]:
            saving = not self.can_afford(supply)
            await self.make(supply)
            if saving:
                return
        if self.supply_workers < self.workers_wanted and self.train(worker):
            pass
        elif self.time > 100 and self.count(hall) < 2 + (self.race == Race.Zerg) * self.time // 100:
            if self.can_afford(hall):
                await self.expand_now()
        elif self.time > self.army_from and not (self.structures(maker) and self.train(fighter)):
            wanted = min(makers + self.time // 100 * (makers > 1), 12)
            if self.count(maker) < wanted:
                await self.make(maker)

    def count(self, kind: U) -> float:
        return len(self.structures(kind).ready) + self.already_pending(kind)

    async def make(self, kind: U) -> None:
        if kind == U.OVERLORD:
            self.train(kind)
        elif self.can_afford(kind) and self.tech_requirement_progress(kind) == 1:
            near = self.start_location.towards_with_random_angle(self.game_info.map_center, 10)
            await self.build(kind, near, placement_step=4 - (self.race != Race.Terran))


class Templars(Plain):
    """Sends each Dark Templar to the enemy as it comes."""

    async def spend(self) -> None:
        self.attack_with(self.units(U.DARKTEMPLAR).idle)
        tech = (U.GATEWAY, U.CYBERNETICSCORE, U.TWILIGHTCOUNCIL, U.DARKSHRINE)
        if self.supply_left < 5 and not self.already_pending(U.PYLON):
            await self.make(U.PYLON)
        elif self.supply_workers < 22 and self.townhalls.idle:
            self.train(U.PROBE)
        elif self.count(U.GATEWAY) and self.count(U.ASSIMILATOR) < 2 and self.minerals >= 75:
            geysers = self.vespene_geyser.closer_than(12, self.start_location)
            await self.build(U.ASSIMILATOR, geysers.random)
        elif lacking := [kind for kind in tech if not self.count(kind)]:
            await self.make(lacking[0])
        elif self.count(U.GATEWAY) < 3:
            await self.make(U.GATEWAY)
        elif not self.train(U.DARKTEMPLAR) and self.minerals > 400 and self.vespene < 125:
            self.train(U.ZEALOT)
        if self.minerals > 600 and self.supply_army < 10:
            self.train(U.ZEALOT)


class Recorded(Remembering, Plain):
    pass


def dropping(bot: BotAI, abilities: set, start: float, end: float) -> None:
    """Lose the bot's orders of some kinds on their way to the game, for a time."""
    started = bot.on_start

    async def on_start() -> None:
        send = bot.client.actions

        async def actions(orders, **options):
            is_on = start <= bot.time < end
            kept = [each for each in orders if not (is_on and each.ability in abilities)]
            return await send(kept, **options) if kept else []

        bot.client.actions = actions
        await started()

    bot.on_start = on_start


def play(cause: str, seed: int, kind: str, home: Path) -> None:
    random.seed(seed)
    bot = FammlBot() if kind == "famml" else Recorded()
    bot.memory_home, race = home, random.choice(RACES)
    level = random.choice([Difficulty.Hard, Difficulty.Harder, Difficulty.VeryHard])
    rival = Computer(race, level, random.choice([AIBuild.Macro, AIBuild.Timing]))
    start = random.uniform(60, 200)
    if cause == "rush":
        rival = Computer(race, max(level, Difficulty.Harder, key=lambda d: d.value), AIBuild.Rush)
        fighters = MAKING - WORKERS - SUPPLY - {ORDERS[kit[4]] for kit in KITS.values()}
        bot.army_from = greedy_until = random.uniform(150, 240)
        dropping(bot, fighters if kind == "famml" else set(), 0, greedy_until)
    elif cause == "supply_block":
        bot.forgets = start, start + random.choice([180, 240, 900])
        dropping(bot, SUPPLY, *bot.forgets)
    elif cause == "detection":
        rival = Bot(Race.Protoss, Templars())
        dropping(bot, DETECTION, 0, 900)
    else:
        dropping(bot, MAKING - SUPPLY - random.choice([WORKERS, set()]), start, 900)
    plan = rival.ai_build.name if isinstance(rival, Computer) else None
    asyncio.run(play_match(Bot(RACES[seed % 3], bot), rival, seed=seed, limit=600, plan=plan))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=[0, 12])
    parser.add_argument("--bot", choices=["plain", "famml"], default="plain")
    parser.add_argument("--home", type=Path)
    arguments = parser.parse_args()
    logger.disable("sc2")
    reviewer, named, lost = Reviewer(Sc2Memory().with_starter()), Counter(), Counter()
    with TemporaryDirectory() as scratch:
        for seed in range(*arguments.seeds):
            for cause in CAUSES:
                home = (arguments.home or Path(scratch)) / f"{arguments.bot}-{cause}-{seed}"
                if not Store(home).paths():
                    play(cause, seed, arguments.bot, home)
                (review,) = reviewer.review(next(Store(home).playback()))
                found = [(each["kind"], each["cost"]) for each in review["findings"][:3]]
                print(cause, seed, review["race"], review["result"], review["seconds"], found)
                if review["result"] != "victory":
                    lost[cause] += 1
                    named[cause] += bool(found) and found[0][0] == cause
    for cause in CAUSES:
        print(f"{cause}: named first in {named[cause]} of {lost[cause]} matches not won")


if __name__ == "__main__":
    main()
