"""Rally points, and sending a new unit to one."""

import math

from ..kernels.records import NOBODY, Verb
from ..maps.terrain import Point
from . import tasks
from .world import Order, World


def to_minerals(world: World, hall: int) -> None:
    patches = world.slots_where("mineral", True)
    here = world.position(hall)
    patch = min(patches, key=lambda slot: math.dist(here, world.position(slot)), default=NOBODY)
    if patch != NOBODY and math.dist(here, world.position(patch)) < 10:
        rally = Order(tasks.worker_rally(world, hall), world.position(patch), patch)
        world.rallies.setdefault(hall, {}).setdefault(tasks.RALLY_WORKERS, rally)


def send(world: World, slot: int, point: Point | None, target: int) -> None:
    """Give a unit the right click that a rally point stands for."""
    click = world.rules.ability_to(Verb.SMART, world.kind(slot).id)
    if target != NOBODY and not world.known(world.owner(slot))[target]["alive"]:
        target = NOBODY
    if click and (order := tasks.smart(world, slot, Order(click, point, target))):
        tasks.assign(world, slot, order)
