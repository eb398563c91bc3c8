"""Bots of the kinds in python-sc2's examples, written as its users write them."""

import asyncio
import random

import pytest
from sc2.bot_ai import BotAI
from sc2.data import AIBuild, Difficulty, Race, Result
from sc2.dicts.unit_abilities import UNIT_ABILITIES
from sc2.dicts.unit_trained_from import UNIT_TRAINED_FROM
from sc2.dicts.upgrade_researched_from import UPGRADE_RESEARCHED_FROM
from sc2.ids.ability_id import AbilityId as A
from sc2.ids.buff_id import BuffId
from sc2.ids.unit_typeid import UnitTypeId as U
from sc2.ids.upgrade_id import UpgradeId
from sc2.player import Bot, Computer

from famml_tools.arenas.sc2 import MAPS
from famml_tools.arenas.sc2.versus import play_match


class Example(BotAI):
    async def on_start(self):
        self.client.game_step = 16
        self.made = {unit.type_id for unit in self.units}

    async def on_unit_created(self, unit):
        self.made.add(unit.type_id)

    async def on_building_construction_complete(self, unit):
        self.made.add(unit.type_id)

    def send(self, units):
        for unit in units:
            if self.enemy_structures:
                unit.attack(self.enemy_structures.closest_to(unit).position)
            elif self.state.visibility[self.enemy_start_locations[0].rounded]:
                unit.attack(random.choice(self.expansion_locations_list))
            else:
                unit.attack(self.enemy_start_locations[0])

    def lacks(self, kind, count=1):
        have = self.structures(kind).ready.amount + self.already_pending(kind)
        return have < count and self.can_afford(kind) and self.tech_requirement_progress(kind) == 1


class WorkerRush(Example):
    async def on_step(self, iteration):
        self.send(self.workers if iteration == 0 else self.workers.idle)


class ProxyBarracks(Example):
    async def on_step(self, iteration):
        if self.units(U.MARINE).amount > 12:
            self.send(self.units(U.MARINE).idle)
        if not self.townhalls:
            return
        hall = self.townhalls.first
        if self.can_afford(U.SCV) and self.supply_workers < 16 and hall.is_idle:
            hall.train(U.SCV)
        elif self.supply_left < 4 and not self.already_pending(U.SUPPLYDEPOT):
            if self.can_afford(U.SUPPLYDEPOT):
                await self.build(U.SUPPLYDEPOT, hall.position.towards(self.game_info.map_center, 7))
        elif self.lacks(U.BARRACKS, 3):
            proxy = self.game_info.map_center.towards(self.enemy_start_locations[0], 15)
            await self.build(U.BARRACKS, near=proxy, placement_step=4)
        for barracks in self.structures(U.BARRACKS).ready.idle:
            if self.can_afford(U.MARINE):
                barracks.train(U.MARINE)
        for worker in self.workers.idle:
            worker.gather(self.mineral_field.closest_to(hall))


class CannonRush(Example):
    async def on_step(self, iteration):
        if not self.townhalls:
            return
        nexus, enemy = self.townhalls.first, self.enemy_start_locations[0]
        if self.structures(U.PHOTONCANNON).amount > 5 and self.time > 300:
            self.send(self.workers.filter(lambda probe: not probe.is_attacking))
            return
        pylons = self.structures(U.PYLON)
        forward = pylons.closer_than(30, enemy)
        if self.supply_workers < 16 and nexus.is_idle:
            if self.can_afford(U.PROBE):
                nexus.train(U.PROBE)
        elif self.lacks(U.PYLON):
            await self.build(U.PYLON, near=nexus.position.towards(enemy, 7))
        elif self.lacks(U.FORGE):
            await self.build(U.FORGE, near=pylons.ready.closest_to(nexus))
        elif self.structures(U.FORGE) and not forward and not self.already_pending(U.PYLON):
            await self.build(U.PYLON, near=enemy.towards(self.game_info.map_center, 11))
        elif forward.ready and self.lacks(U.PHOTONCANNON, 12):
            await self.build(U.PHOTONCANNON, near=forward.ready.first.position.towards(enemy, 3))


class ZerglingRush(Example):
    async def on_step(self, iteration):
        if self.units(U.ZERGLING).amount > 15:
            self.send(self.units(U.ZERGLING).idle)
        if not self.townhalls:
            return
        hatchery, speed = self.townhalls.first, UpgradeId.ZERGLINGMOVEMENTSPEED
        for queen in self.units(U.QUEEN):
            if queen.energy >= 25 and not hatchery.has_buff(BuffId.QUEENSPAWNLARVATIMER):
                queen(A.EFFECT_INJECTLARVA, hatchery)
        if self.already_pending_upgrade(speed) == 0 and self.can_afford(speed):
            self.research(speed)
        if self.supply_left < 2 and not self.already_pending(U.OVERLORD):
            self.train(U.OVERLORD)
        if self.lacks(U.SPAWNINGPOOL):
            await self.build(
                U.SPAWNINGPOOL, hatchery.position.towards(self.game_info.map_center, 6)
            )
        elif self.structures(U.SPAWNINGPOOL) and self.lacks(U.EXTRACTOR):
            self.workers.random.build_gas(self.vespene_geyser.closest_to(hatchery))
        elif self.structures(U.SPAWNINGPOOL) and self.supply_workers < 15:
            self.train(U.DRONE)
        elif self.structures(U.SPAWNINGPOOL).ready:
            if not self.units(U.QUEEN) and not self.already_pending(U.QUEEN):
                self.train(U.QUEEN)
            elif self.vespene < 80 or self.already_pending_upgrade(speed):
                self.train(U.ZERGLING, self.larva.amount)
        await self.distribute_workers()


class Teching(Example):
    """What the two Protoss bots share: an economy and a Cybernetics Core."""

    async def tech(self, *wanted):
        nexus = self.townhalls.first
        yard = nexus.position.towards(self.game_info.map_center, 9)
        if self.supply_left < 6 and self.supply_cap < 200 and not self.already_pending(U.PYLON):
            if self.can_afford(U.PYLON):
                await self.build(U.PYLON, near=yard, placement_step=5)
            return
        if self.supply_workers < 22 and nexus.is_idle:
            self.train(U.PROBE)
        pylons = self.structures(U.PYLON).ready
        for kind, count in [(U.GATEWAY, 1), (U.CYBERNETICSCORE, 1), *wanted]:
            count -= self.structures(U.WARPGATE).amount if kind == U.GATEWAY else 0
            if pylons and self.lacks(kind, count):
                await self.build(kind, near=pylons.random)
        if self.structures(U.CYBERNETICSCORE) and self.lacks(U.ASSIMILATOR, 2):
            geyser = self.vespene_geyser.closer_than(12, nexus).random
            if not self.gas_buildings.closer_than(1, geyser):
                self.select_build_worker(geyser.position).build_gas(geyser)
        busy = self.structures.filter(lambda s: s.orders and not s.buffs)
        if (
            busy
            and A.EFFECT_CHRONOBOOSTENERGYCOST in (await self.get_available_abilities([nexus]))[0]
        ):
            nexus(A.EFFECT_CHRONOBOOSTENERGYCOST, busy.random)
        await self.distribute_workers()


class VoidRays(Teching):
    async def on_step(self, iteration):
        if self.townhalls:
            await self.tech((U.STARGATE, 2))
        for stargate in self.structures(U.STARGATE).ready.idle:
            if self.can_afford(U.VOIDRAY):
                stargate.train(U.VOIDRAY)
        rays = self.units(U.VOIDRAY)
        for ray in rays.filter(lambda ray: ray.weapon_cooldown > 0):
            ray(A.EFFECT_VOIDRAYPRISMATICALIGNMENT)
        if rays.amount > 4:
            self.send(rays.idle)


class WarpGates(Teching):
    async def on_step(self, iteration):
        if self.townhalls:
            await self.tech((U.GATEWAY, 4))
        if not self.already_pending_upgrade(UpgradeId.WARPGATERESEARCH):
            self.research(UpgradeId.WARPGATERESEARCH)
        gates = self.structures(U.WARPGATE).ready
        offered = await self.get_available_abilities(gates) if gates else []
        for gate, abilities in zip(gates, offered, strict=True):
            if A.WARPGATETRAIN_STALKER in abilities and self.can_afford(U.STALKER):
                near = self.structures(U.PYLON).ready.random.position.random_on_distance(4)
                if site := await self.find_placement(
                    A.WARPGATETRAIN_STALKER, near, placement_step=1
                ):
                    gate.warp_in(U.STALKER, site)
        if self.units(U.STALKER).amount > 9:
            self.send(self.units(U.STALKER).ready.idle)


def play(first, second, **options):
    random.seed(0)
    outcome = asyncio.run(play_match(first, second, seed=2, **options))
    for error in filter(None, outcome.errors):
        raise error
    return outcome


@pytest.mark.parametrize(
    ("kind", "race", "versus", "makes"),
    [
        (WorkerRush, Race.Zerg, Race.Protoss, U.DRONE),
        (ProxyBarracks, Race.Terran, Race.Zerg, U.MARINE),
        (CannonRush, Race.Protoss, Race.Terran, U.PHOTONCANNON),
        (ZerglingRush, Race.Zerg, Race.Terran, U.QUEEN),
        (VoidRays, Race.Protoss, Race.Zerg, U.VOIDRAY),
        (WarpGates, Race.Protoss, Race.Protoss, U.STALKER),
    ],
)
def test_an_example_bot_plays_its_plan_until_someone_has_won(kind, race, versus, makes):
    bot = kind()
    outcome = play(Bot(race, bot), Computer(versus, Difficulty.Easy, AIBuild.Timing), limit=1500)
    assert set(outcome.results) == {Result.Victory, Result.Defeat}
    assert makes in bot.made


def test_the_hardest_opponent_beats_off_a_worker_rush():
    bot = WorkerRush()
    play(Bot(Race.Zerg, bot), Computer(Race.Terran, Difficulty.VeryHard, AIBuild.Macro), limit=120)
    assert not bot.workers


def test_two_bots_play_the_same_match_from_the_same_seed():
    def duel():
        bots = ZerglingRush(), ProxyBarracks()
        outcome = play(Bot(Race.Zerg, bots[0]), Bot(Race.Terran, bots[1]), map_name=MAPS[1])
        assert [bot.enemy_race for bot in bots] == [Race.Terran, Race.Zerg]
        return outcome, [bot.state.score.killed_value_units for bot in bots]

    outcome, kills = duel()
    assert set(outcome.results) == {Result.Victory, Result.Defeat}
    assert duel() == (outcome, kills)


def test_a_bot_that_raises_loses_and_two_that_reach_the_limit_tie():
    class Broken(Example):
        async def on_step(self, iteration):
            raise ZeroDivisionError

    players = Bot(Race.Zerg, Broken()), Bot(Race.Terran, WorkerRush())
    outcome = asyncio.run(play_match(*players))
    assert outcome.results == (Result.Defeat, Result.Victory)
    assert isinstance(outcome.errors[0], ZeroDivisionError)

    class Hasty(Example):
        async def on_step(self, iteration):
            self.client.game_step = 50

    tied = play(Bot(Race.Zerg, WorkerRush()), Bot(Race.Terran, Hasty()), limit=5)
    assert tied.results == (Result.Tie, Result.Tie)


def test_burnysc2_can_ask_about_anything_in_a_ladder_game_even_if_it_is_not_modelled():
    bot = WorkerRush()
    play(Bot(Race.Protoss, bot), Computer(Race.Zerg), limit=1)
    for kind in UNIT_TRAINED_FROM:
        bot.can_afford(kind), bot.already_pending(kind), bot.tech_requirement_progress(kind)
    for upgrade in UPGRADE_RESEARCHED_FROM:
        bot.can_afford(upgrade), bot.already_pending_upgrade(upgrade)
    for ability in set().union(*UNIT_ABILITIES.values()):
        bot.calculate_cost(ability)
    asked = U.ZERGLING, U.SPAWNINGPOOL, U.RAVAGER, U.LAIR, U.CARRIER, UpgradeId.PSISTORMTECH
    assert [(cost.minerals, cost.vespene) for cost in map(bot.calculate_cost, asked)] == [
        (50, 0), (200, 0), (25, 75), (150, 100), (350, 250), (200, 200),
    ]  # fmt: skip
