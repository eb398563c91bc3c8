"""Checks a player's command as the game would, then pays for it and hands it on."""

import math
from collections.abc import Sequence

from s2clientprotocol import error_pb2 as results

from ..kernels.buttons import is_lit
from ..kernels.records import NOBODY, Verb
from ..maps.terrain import Point
from . import cargo, construction, production, spells, tasks, transports
from .order_checks import check_order
from .placement import snap
from .players import PlayerState
from .rules import Ability, Price
from .world import Order, World

LONGEST_ORDER_LIST = 32
MERGE_WITH = 1767
MOVES = {Verb.ATTACK, Verb.PATROL, Verb.MOVE}
QUEUEABLE = {verb for verb in Verb if verb <= Verb.MORPH} | {Verb.ADDON, Verb.SMART}
# Given to several units, these are carried out by one of them.
FOR_ONE = {Verb.BUILD, Verb.TRAIN, Verb.RESEARCH, Verb.ADDON, Verb.WARP, Verb.LOAD, Verb.LAND}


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
    asked = world.rules.abilities.get(ability_id)
    if asked and asked.verb == Verb.MERGE:
        return _pair(world, [*slots, target] if target != NOBODY else list(slots))
    for slot in sorted(slots, key=lambda slot: len(world.jobs.get(slot, ()))):
        if _defer(world, slot, ability_id, where, target, queue):
            verdicts.append(results.Success)
            continue
        offered = world.rules.offered(world.kind(slot).id, ability_id)
        ability = next((a for a in offered if is_available(world, slot, a)), None)
        if ability is None:
            verdicts.append(results.NotSupported)
            continue
        verdicts.append(_give(world, slot, Order(ability, where, target), queue))
        costly = ability.energy and not (ability.spell and ability.spell.lacking)
        if verdicts[-1] == results.Success and (ability.verb in FOR_ONE or ability.via or costly):
            break
    return results.Success if results.Success in verdicts else next(iter(verdicts), results.Error)


def is_available(world: World, slot: int, ability: Ability) -> bool:
    """Whether the button is lit, money aside. The game answers NotSupported when it is not."""
    return is_lit(world.units, slot, world.buttons(world.owner(slot)), ability.id, world.loop)


def shortfall(bank: Price, price: Price) -> int:
    if bank.minerals < price.minerals:
        return results.NotEnoughMinerals
    return results.NotEnoughVespene if bank.vespene < price.vespene else results.Success


def has_energy(world: World, slot: int, ability: Ability) -> bool:
    return not ability.energy or bool(world.units[slot]["energy"] >= ability.energy)


def _defer(
    world: World, slot: int, asked: int, point: Point | None, target: int, queue: bool
) -> bool:
    """Queue, unchecked, a change of form or an instant spell, and whatever is to follow one.

    A unit that is changing its mode or warping in keeps a move for later, even without `queue`.
    """
    unit = world.units[slot]
    verb = int(unit["verb"])
    warping = verb == Verb.CONSTRUCT and unit["progress"] < 1 and not unit["structure"]
    changing = warping or verb == Verb.MORPH
    if not (verb > Verb.HOLD if queue else changing and not unit["cocoon"]):
        return False
    kind = tasks.future_kind(world, slot)
    ability = next(iter(world.rules.offered(kind.id, asked)), None)
    if ability is None or len(world.waiting.get(slot, ())) >= LONGEST_ORDER_LIST:
        return False
    if ability.verb not in (QUEUEABLE if queue else MOVES):
        return False
    instant = ability.verb == Verb.CAST and spells.is_at_once(world, slot, ability)
    changed = changing or kind is not world.kind(slot)
    if not (changed or instant or ability.verb in (Verb.MORPH, Verb.ADDON)):
        return False
    if not queue:
        tasks.drop_waiting(world, slot)
    tasks.assign(world, slot, Order(ability, point, target, retried=True), queue=True)
    return True


def _pair(world: World, slots: list[int]) -> int:
    """Templar merge two by two, each with the nearest."""
    merge = world.rules.abilities[MERGE_WITH]
    able = [s for s in dict.fromkeys(slots) if merge in world.rules.usable[world.kind(s).id]]
    owner = world.units[slots[0]]["owner"] if slots else 0
    able = [s for s in able if world.units[s]["owner"] == owner and is_available(world, s, merge)]
    verdict = results.Success if len(able) > 1 else results.NotSupported
    while len(able) > 1:
        one = able.pop()
        other = min(able, key=lambda s: math.dist(world.position(one), world.position(s)))
        able.remove(other)
        for slot, partner in ((one, other), (other, one)):
            tasks.assign(world, slot, Order(merge, world.position(partner), partner))
    return verdict


def _fly_to_addon(world: World, slot: int, order: Order) -> int:
    """A building that is to put its add-on elsewhere lifts off, lands there, and builds it."""
    rules, kind = world.rules, world.kind(slot)
    steps = []
    if lift := rules.ability_to(Verb.MORPH, kind.id):
        steps, kind = [(lift, None)], lift.makes
    landing = rules.ability_to(Verb.LAND, kind.id)
    assert landing
    site = snap(landing.makes, order.point or world.position(slot))
    if (verdict := check_order(world, slot, Order(order.ability, site))) != results.Success:
        return verdict
    tasks.drop_all(world, slot)
    for ability, point in [*steps, (landing, site), (order.ability, None)]:
        tasks.assign(world, slot, Order(ability, point, retried=True), queue=True)
    return results.Success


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
    resumed = ability.verb == Verb.BUILD and tasks.is_resumption(world, order)
    free = resumed or "free" in player.cheats
    price = Price() if free else production.price_of(world, slot, ability)
    if ability.verb in (Verb.BUILD, Verb.LAND) and order.point:
        order = Order(ability, snap(ability.makes, order.point), order.target)
    if queue and len(world.waiting.get(slot, ())) >= LONGEST_ORDER_LIST:
        return results.OrderQueueIsFull
    if ability.product and world.is_full:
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
    elsewhere = order.point not in (None, world.position(slot)) or world.units[slot]["flying"]
    if ability.verb == Verb.ADDON and elsewhere:
        return _fly_to_addon(world, slot, order)
    if (verdict := check_order(world, slot, order)) != results.Success:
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
        case Verb.TRAIN | Verb.RESEARCH | Verb.ADDON:
            production.enqueue(world, slot, ability)
        case Verb.MORPH:
            tasks.drop_all(world, slot)
            production.enqueue(world, slot, ability)
        case Verb.WARP:
            construction.warp_in(world, slot, order)
        case Verb.CAST if spells.is_at_once(world, slot, ability):
            spells.cast(world, slot, order)
        case Verb.BREAK:
            world.end_cast(slot)
        case Verb.DEQUEUE if world.units[slot]["larva"]:
            production.remove(world, slot)
        case Verb.DEQUEUE | Verb.ABORT:
            production.cancel_last(world, slot)
        case Verb.DEMOLISH:
            construction.demolish(world, slot)
        case Verb.HALT:
            construction.halt(world, slot)
        case Verb.RALLY:
            world.rallies.setdefault(slot, {})[ability.remap] = order
        case Verb.LOAD:
            transports.load(world, slot, order, queue)
        case Verb.UNLOAD if order.point is None or order.target == slot:
            transports.unload(world, slot, ability)
        case Verb.RELAY:
            riders = cargo.passengers(world, slot)
            command(world, player, ability.remap, riders, order.point, order.target)
        case _:
            tasks.assign(world, slot, order, queue)
