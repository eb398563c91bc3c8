"""Checks a player's command as the game would, then pays for it and hands it on."""

from collections.abc import Sequence

from s2clientprotocol import error_pb2 as results

from ..kernels.records import NOBODY, Verb
from ..maps.terrain import Point
from . import production, spells, tasks
from .order_checks import check_order
from .placement import snap
from .rules import Ability, Price
from .world import SLOTS, Order, PlayerState, World

LONGEST_ORDER_LIST = 32
# Given to several units, these are carried out by one of them.
FOR_ONE = {Verb.BUILD, Verb.TRAIN, Verb.RESEARCH, Verb.ADDON, Verb.WARP, Verb.SUMMON, Verb.LOAD}


def command(
    world: World,
    player: PlayerState,
    ability_id: int,
    slots: Sequence[int],
    point: Point | None = None,
    target: int = NOBODY,
    queue: bool = False,
) -> int:
    """Give an order to some of the player's units. It succeeds if any of them takes it."""
    verdicts: list[int] = []
    if target != NOBODY:
        aim = world.known(player)[target]
        where: Point | None = float(aim["x"]), float(aim["y"])
    else:
        where = world.terrain.clamp(*point) if point else None
    for slot in sorted(slots, key=lambda slot: len(world.jobs.get(slot, ()))):
        offered = (
            a for a in world.rules.usable[world.kind(slot).id] if ability_id in (a.id, a.remap)
        )
        ability = next((a for a in offered if is_available(world, slot, a)), None)
        if ability is None:
            verdicts.append(results.NotSupported)
            continue
        verdicts.append(_give(world, slot, Order(ability, where, target), queue))
        for_one = ability.verb in FOR_ONE or ability.via or ability.energy
        if verdicts[-1] == results.Success and for_one:
            break
    return results.Success if results.Success in verdicts else next(iter(verdicts), results.Error)


def is_available(world: World, slot: int, ability: Ability) -> bool:
    """Whether the button is lit, money aside. The game answers NotSupported when it is not."""
    unit, jobs = world.units[slot], world.jobs.get(slot, [])
    if not unit["alive"]:
        return False
    if unit["progress"] < 1:
        return ability.verb in (Verb.DEMOLISH, Verb.RALLY, Verb.SMART)
    if not world.owner(slot).meets(ability) or (ability.cooldown and unit["recharge"]):
        return False
    if unit["unpowered"] and ability.verb not in (Verb.RALLY, Verb.SMART, Verb.DEQUEUE):
        return False
    attached = world.kind(int(unit["addon"])).counts_as if unit["addon"] != NOBODY else ()
    if (needed := ability.row["addon"]) and needed not in attached:
        return False
    training = bool(jobs) and jobs[0].ability.verb in production.QUEUED
    match ability.verb:
        case Verb.TRAIN:
            return training or not jobs
        case Verb.RESEARCH:
            return (training or not jobs) and not _is_researched(world, slot, ability)
        case Verb.WARP | Verb.MORPH:
            return not jobs
        case Verb.ADDON:
            return not jobs and not attached
        case Verb.DEQUEUE:
            return training
        case Verb.ABORT:
            return bool(jobs) and (
                bool(jobs[0].was) or jobs[0].ability.row["link"] == ability.row["link"]
            )
        case Verb.DEMOLISH:
            return False
        case Verb.HALT:
            return int(unit["verb"]) == Verb.CONSTRUCT
        case Verb.RETURN:
            return bool(unit["load"])
        case Verb.UNLOAD:
            return bool(world.slots_where("inside", slot))
    return int(unit["verb"]) != Verb.MORPH or ability.verb in (Verb.RALLY, Verb.SMART)


def _is_researched(world: World, slot: int, ability: Ability) -> bool:
    """Whether the upgrade is done, or under way anywhere."""
    player = world.owner(slot)
    return ability.row["product"] in player.upgrades or any(
        job.ability is ability and world.owner(other) is player
        for other, jobs in world.jobs.items()
        for job in jobs
    )


def shortfall(bank: Price, price: Price) -> int:
    if bank.minerals < price.minerals:
        return results.NotEnoughMinerals
    return results.NotEnoughVespene if bank.vespene < price.vespene else results.Success


def has_energy(world: World, slot: int, ability: Ability) -> bool:
    return not ability.energy or bool(world.units[slot]["energy"] >= ability.energy)


def _give(world: World, slot: int, order: Order, queue: bool) -> int:
    player = world.owner(slot)
    aimed = "Unit" if order.target != NOBODY else "Point" if order.point else "None"
    if aimed not in order.ability.target:
        return results.MustTargetUnit if order.ability.target == "Unit" else results.Error
    if order.ability.verb == Verb.SMART:
        meant = tasks.smart(world, slot, order)
        if meant is None or not is_available(world, slot, meant.ability):
            return results.NotSupported
        if int(world.units[slot]["verb"]) == Verb.MORPH and meant.ability.verb != Verb.RALLY:
            return results.NotSupported
        order = meant
    ability = order.ability
    price = (
        Price()
        if ability.verb == Verb.BUILD and tasks.is_resumption(world, order)
        else ability.price
    )
    if "free" in player.cheats:
        price = Price()
    if ability.verb == Verb.BUILD and order.point:
        order = Order(ability, snap(ability.makes, order.point), order.target)
    if queue and len(world.waiting.get(slot, ())) >= LONGEST_ORDER_LIST:
        return results.OrderQueueIsFull
    if ability.product and len(world.units) > SLOTS - 512:
        return results.CouldntAllocateUnit
    if aimed == "Unit" and ability.verb == Verb.BUILD and not _may_build_on(world, slot, order):
        return results.CantTargetThatUnit
    if any(price) and (verdict := shortfall(world.bank(player), price)) != results.Success:
        # The game does not tell why it refuses a larva.
        return results.NotSupported if world.units[slot]["larva"] else verdict
    if not has_energy(world, slot, ability):
        return results.NotEnoughEnergy
    if _is_supply_blocked(world, slot, ability):
        # Nor does it admit to dropping a Zerg order for want of supply.
        return results.Success if ability.via else results.NotEnoughFood
    if (verdict := check_order(world, slot, order, queue)) != results.Success:
        return verdict
    if any(price):
        world.pay(player, price)
    _carry_out(world, slot, order, queue)
    return results.Success


def _is_supply_blocked(world: World, slot: int, ability: Ability) -> bool:
    """An order that only joins a queue needs no supply yet."""
    if ability.food <= 0:
        return False
    at_once = len(world.jobs.get(slot, ())) < production.queue_count(world, slot)
    return at_once and not production.has_food(world.owner(slot), ability)


def _may_build_on(world: World, slot: int, order: Order) -> bool:
    target = world.units[order.target]
    if target["geyser"]:
        return True
    ours = target["owner"] == world.units[slot]["owner"] and target["alive"]
    same = world.kind(order.target) is order.ability.product
    return bool(ours and same and tasks.needs_builder(world, order.target, slot))


def _carry_out(world: World, slot: int, order: Order, queue: bool) -> None:
    player, ability = world.owner(slot), order.ability
    match ability.verb:
        case Verb.TRAIN | Verb.RESEARCH | Verb.ADDON | Verb.MORPH:
            production.enqueue(world, slot, ability)
        case Verb.WARP:
            production.warp_in(world, slot, order)
        case Verb.CAST if order.target == NOBODY or world.units[slot]["structure"]:
            spells.cast(world, slot, order)
        case Verb.DEQUEUE if world.units[slot]["larva"]:
            production.remove(world, slot)
        case Verb.DEQUEUE | Verb.ABORT:
            production.cancel_last(world, slot)
        case Verb.DEMOLISH:
            production.demolish(world, slot)
        case Verb.HALT:
            tasks.finish(world, slot)
        case Verb.RALLY:
            world.rallies.setdefault(slot, {})[ability.remap] = order
        case Verb.LOAD:
            production.send(world, order.target, world.position(slot), slot)
        case Verb.UNLOAD if order.point is None:
            tasks.unload(world, slot)
        case Verb.SUMMON if order.point:
            spells.pay_energy(world, slot, ability)
            summoned = world.spawn(ability.makes, player.id, _beside(world, slot, order.point))
            if order.target != NOBODY:
                production.send(world, summoned, order.point, order.target)
        case _:
            tasks.assign(world, slot, order, queue)


def _beside(world: World, caster: int, point: Point) -> Point:
    """A little off the point, on the caster's side of it."""
    x, y = world.position(caster)
    return point[0] + (x > point[0]) - 0.5, point[1] + (y > point[1]) - 0.5
