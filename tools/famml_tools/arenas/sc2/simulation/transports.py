"""Loading and unloading."""

from ..kernels.records import NOBODY, Verb
from . import cargo, rallies, tasks
from .filters import around
from .rules import Ability
from .world import Order, World

CALL_RADIUS = 8


def board(world: World, slot: int, carrier: int) -> bool:
    if not cargo.fits(world, slot, carrier):
        return False
    tasks.drop_all(world, slot)
    world.end_cast(slot)
    cargo.take_in(world, slot, carrier)
    return True


def load(world: World, carrier: int, order: Order, queue: bool) -> None:
    """The passenger comes, and a transport that can move goes to meet it.

    With no target, a Command Center calls in the workers around it.
    """
    hold, here = world.units[carrier], world.position(carrier)
    called = [order.target]
    if order.target == NOBODY:
        near = around(world, here, CALL_RADIUS).tolist()
        called = [slot for slot in near if cargo.fits(world, slot, carrier)]
        called = called[: hold["capacity"] - hold["cargo"]]
    elif hold["speed"]:
        tasks.assign(world, carrier, order, queue)
    for slot in called:
        if click := world.rules.ability_to(Verb.SMART, world.kind(slot).id):
            tasks.assign(world, slot, Order(click, here, carrier))


def unload(world: World, carrier: int, ability: Ability) -> None:
    """Begin to let the passengers out, one in each of the ability's periods."""
    world.unloading.setdefault(carrier, ability.loops)
    keep_unloading(world, carrier)


def keep_unloading(world: World, carrier: int) -> None:
    """A transport's `pause` is the loop from which the next may leave."""
    hold = world.units[carrier]
    while hold["cargo"] and world.loop >= hold["pause"] and unload_one(world, carrier, 0):
        hold["pause"] = world.loop + world.unloading[carrier]
    if not hold["cargo"]:
        del world.unloading[carrier]


def unload_one(world: World, carrier: int, index: int) -> bool:
    riders = cargo.passengers(world, carrier)
    rally = world.rallies.get(carrier, {}).get(tasks.RALLY_UNITS)
    if not 0 <= index < len(riders) or world.units[carrier]["stunned"]:
        return False
    if not cargo.let_out(world, riders[index], carrier, rally.point if rally else None):
        return False
    tasks.drop_all(world, riders[index])
    if rally:
        rallies.send(world, riders[index], rally.point, rally.target)
    return True
