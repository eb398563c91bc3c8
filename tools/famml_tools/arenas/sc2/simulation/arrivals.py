"""What a unit does when it has come to where its order takes it."""

from s2clientprotocol import error_pb2 as results

from ..kernels.records import NOBODY, Verb
from . import construction, production, spells, tasks, transports
from .commands import command, has_energy, is_available
from .placement import SiteChecker
from .world import Order, World


def arrive(world: World, slot: int) -> None:
    unit = world.units[slot]
    verb, target = int(unit["verb"]), int(unit["target"])
    if verb == Verb.RETRY:
        _retry(world, slot)
        return
    order = tasks.in_hand(world, slot)
    match verb:
        case Verb.BUILD:
            construction.start_building(world, slot, order)
        case Verb.BOARD if target != NOBODY and transports.board(world, slot, target):
            pass
        case Verb.LOAD if target != NOBODY:
            transports.board(world, target, slot)
            tasks.finish(world, slot)
        case Verb.UNLOAD if unit["cargo"]:
            transports.unload(world, slot, order.ability)
            if unit["cargo"] and world.loop >= unit["pause"]:  # One was due, and could not leave.
                tasks.fail(world, slot, results.CantFindPlacementLocation)
        case Verb.CAST:
            _cast(world, slot, order)
        case Verb.LAND:
            _land(world, slot, order)
        case Verb.MERGE if target != NOBODY and world.units[target]["target"] == slot:
            _merge(world, slot, order)
        case Verb.PATROL:
            if slot in world.waiting and world.waiting[slot][-1].ability is order.ability:
                world.waiting[slot].append(Order(order.ability, world.position(slot)))
            tasks.finish(world, slot)
        case _:
            tasks.finish(world, slot)


def _retry(world: World, slot: int) -> None:
    """Give the first of the waiting orders as if it were new, and queue the rest behind it."""
    order, *rest = world.waiting.pop(slot)
    player = world.owner(slot)
    tasks.finish(world, slot)
    verdict = command(world, player, order.ability.id, [slot], order.point, order.target)
    if verdict != results.Success:
        player.errors.append((int(world.units[slot]["tag"]), order.ability.id, verdict))
        rest = [] if order.ability.verb == Verb.LAND else rest
    for later in rest:
        tasks.assign(world, slot, later, queue=True)


def _cast(world: World, slot: int, order: Order) -> None:
    ability = order.ability
    lost = ability.target == "Unit" and order.target == NOBODY
    verdict = results.CantTargetThatUnit if lost else spells.check(world, slot, order)
    if not is_available(world, slot, ability):
        verdict = results.NotSupported
    elif not has_energy(world, slot, ability):
        verdict = results.NotEnoughEnergy
    if verdict != results.Success:
        tasks.fail(world, slot, verdict)
        return
    tasks.release(world, slot)
    spells.cast(world, slot, order)
    if int(world.units[slot]["verb"]) == Verb.STOP:
        tasks.finish(world, slot)


def _land(world: World, slot: int, order: Order) -> None:
    """It takes up its site at once, and can work when it has settled."""
    assert order.point
    if not SiteChecker(world, world.owner(slot), truly=True).allows(
        order.ability.makes, order.point
    ):
        world.waiting.pop(slot, None)  # An add-on that was to follow would try to land again.
        tasks.fail(world, slot, results.CantLandLocationInvalid)
        return
    world.put(slot, order.point)
    world.transform(slot, order.ability.makes)
    production.enqueue(world, slot, order.ability)


def _merge(world: World, slot: int, order: Order) -> None:
    if int(world.units[order.target]["verb"]) != Verb.MERGE:
        tasks.finish(world, slot)
        return
    owner, (x, y), (to_x, to_y) = world.owner(slot), *map(world.position, (slot, order.target))
    for templar in (slot, order.target):
        production.remove(world, templar)
    world.grow(order.ability.makes, owner.id, ((x + to_x) / 2, (y + to_y) / 2), order.ability.loops)
