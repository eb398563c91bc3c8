"""Keeps workers mining, and does the chores that cost nothing."""

from sc2.bot_ai import BotAI
from sc2.ids.ability_id import AbilityId
from sc2.ids.unit_typeid import UnitTypeId
from sc2.unit import Unit

from famml_bots.sc2.census import Census

MULE_ENERGY = 50


def run_economy(bot: BotAI, census: Census) -> None:
    workers = [w for w in census.free_workers if w.tag not in bot.unit_tags_received_action]
    for site in bot.structures_without_construction_SCVs:
        if workers:
            _take(workers, site).smart(site)
    _mine_gas(bot, workers)
    _mine_minerals(bot, workers)
    for depot in bot.structures(UnitTypeId.SUPPLYDEPOT).ready:
        depot(AbilityId.MORPH_SUPPLYDEPOT_LOWER)
    for orbital in bot.townhalls(UnitTypeId.ORBITALCOMMAND):
        if orbital.energy >= MULE_ENERGY and (fields := _fields(bot)):
            orbital(
                AbilityId.CALLDOWNMULE_CALLDOWNMULE, max(fields, key=lambda f: f.mineral_contents)
            )


def _mine_gas(bot: BotAI, workers: list[Unit]) -> None:
    for well in bot.gas_buildings.ready:
        if well.surplus_harvesters < 0 and len(workers) > 8:
            _take(workers, well).gather(well)
        elif well.surplus_harvesters > 0:
            spare = [worker for worker in bot.workers if worker.order_target == well.tag]
            for worker in spare[:1]:
                worker.stop()


def _mine_minerals(bot: BotAI, workers: list[Unit]) -> None:
    bases = [base for base in bot.townhalls.ready if base.ideal_harvesters]
    moving = [worker for worker in workers if worker.is_idle]
    emptiest = min(bases, key=lambda base: base.surplus_harvesters, default=None)
    for base in bases:
        if emptiest and emptiest.surplus_harvesters < 0 < base.surplus_harvesters:
            patches = bot.mineral_field.closer_than(10, base).tags
            moving += [worker for worker in workers if worker.order_target in patches][:1]
    if moving and bot.mineral_field:
        fields = bot.mineral_field.closer_than(10, emptiest) if emptiest else None
        for number, worker in enumerate(moving):
            worker.gather(
                fields[number % len(fields)] if fields else bot.mineral_field.closest_to(worker)
            )


def _fields(bot: BotAI) -> list[Unit]:
    return [
        field for base in bot.townhalls.ready for field in bot.mineral_field.closer_than(10, base)
    ]


def _take(workers: list[Unit], near: Unit) -> Unit:
    worker = min(workers, key=near.distance_to)
    workers.remove(worker)
    return worker
