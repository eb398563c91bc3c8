"""Keeps workers mining, and does the chores that cost nothing."""

from collections.abc import Callable

from sc2.bot_ai import BotAI
from sc2.data import Race
from sc2.ids.ability_id import AbilityId
from sc2.ids.buff_id import BuffId
from sc2.ids.unit_typeid import UnitTypeId
from sc2.unit import Unit

from famml_bots.sc2.bot.body.census import Census


def run_economy(bot: BotAI, census: Census) -> None:
    workers = census.free_workers()
    rising = bot.race == Race.Terran and bot.structures.not_ready
    for site in bot.structures_without_construction_SCVs if rising else ():
        if workers and not bot.enemy_units.closer_than(7, site):
            _take(workers, site).smart(site)
    _mine_gas(bot, workers)
    _mine_minerals(bot, workers)
    for depot in bot.structures(UnitTypeId.SUPPLYDEPOT).ready:
        depot(AbilityId.MORPH_SUPPLYDEPOT_LOWER)
    for name, (ability, energy, aim) in BOOSTS.items():
        for caster in census.ready.get(name, ()):
            if caster.energy >= energy and (target := aim(bot, caster)):
                caster(ability, target)
                break  # The next caster would pick the same target.


def _richest_field(bot: BotAI, caster: Unit) -> Unit | None:
    fields = (f for base in bot.townhalls.ready for f in bot.mineral_field.closer_than(10, base))
    return max(fields, key=lambda field: field.mineral_contents, default=None)


def _busy_building(bot: BotAI, caster: Unit) -> Unit | None:
    busy = (each for each in bot.structures.ready if each.orders and each.orders[0].progress < 0.5)
    return next((each for each in busy if not each.has_buff(BuffId.CHRONOBOOSTENERGYCOST)), None)


def _bare_hatchery(bot: BotAI, caster: Unit) -> Unit | None:
    bare = bot.townhalls.ready.filter(lambda base: not base.has_buff(BuffId.QUEENSPAWNLARVATIMER))
    near = bare.closer_than(30, caster)
    return near.closest_to(caster) if near and caster.is_idle else None


BOOSTS: dict[str, tuple[AbilityId, int, Callable[[BotAI, Unit], Unit | None]]] = {
    "OrbitalCommand": (AbilityId.CALLDOWNMULE_CALLDOWNMULE, 50, _richest_field),
    "Nexus": (AbilityId.EFFECT_CHRONOBOOSTENERGYCOST, 50, _busy_building),
    "Queen": (AbilityId.EFFECT_INJECTLARVA, 25, _bare_hatchery),
}
"""Each race's way to speed its economy: the caster, the ability, its energy and its target."""


def _mine_gas(bot: BotAI, workers: list[Unit]) -> None:
    """The more gas lies unspent beyond the minerals, the fewer workers fetch it."""
    spared = max(bot.vespene - bot.minerals // 2 - 80, 0) // 60
    for building in bot.gas_buildings.ready:
        surplus = building.assigned_harvesters - max(building.ideal_harvesters - spared, 0)
        if surplus < 0 and len(workers) > 8:
            _take(workers, building).gather(building)
        elif surplus > 0:
            spare = [worker for worker in bot.workers if _target(worker) == building.tag]
            for worker in spare[:1]:
                worker.stop()


def _mine_minerals(bot: BotAI, workers: list[Unit]) -> None:
    bases = [base for base in bot.townhalls.ready if base.ideal_harvesters]
    bases = [base for base in bases if len(bot.enemy_units.closer_than(14, base)) < 3] or bases
    moving = [worker for worker in workers if worker.is_idle]
    emptiest = min(bases, key=lambda base: base.surplus_harvesters, default=None)
    for base in bases:
        if emptiest and emptiest.surplus_harvesters < 0 < base.surplus_harvesters:
            patches = bot.mineral_field.closer_than(10, base).tags
            moving += [worker for worker in workers if _target(worker) in patches][:1]
    if not moving or not bot.mineral_field:
        return
    for number, worker in enumerate(moving, bot.state.game_loop):
        roomy = [base for base in bases if base.surplus_harvesters < 0] or bases
        fields = (
            bot.mineral_field.closer_than(10, min(roomy, key=worker.distance_to)) if roomy else []
        )
        worker.gather(
            fields[number % len(fields)] if fields else bot.mineral_field.closest_to(worker)
        )


def _target(worker: Unit) -> int:
    orders = worker._proto.orders
    return int(orders[0].target_unit_tag) if orders else 0


def _take(workers: list[Unit], near: Unit) -> Unit:
    worker = min(workers, key=near.distance_to)
    workers.remove(worker)
    return worker
