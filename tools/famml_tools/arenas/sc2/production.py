"""Queues of units, add-ons and morphs, and what becomes of them when a unit is lost."""

import math

from . import tasks
from .kernels.pathing import nearest_open
from .kernels.records import NOBODY, Verb
from .placement import addon_site
from .rules import Ability
from .terrain import Point
from .world import Job, Order, Player, World

QUEUE_LENGTH = {1: 5, 2: 8}
CANCEL_REFUND = 0.75


def lanes(world: World, slot: int) -> int:
    """How many units it trains at once."""
    addon = int(world.units[slot]["addon"])
    return 2 if addon != NOBODY and "reactor" in world.kind(addon).traits else 1


def has_food(player: Player, ability: Ability) -> bool:
    return player.food_used + ability.makes.number("food") <= player.food_cap


def enqueue(world: World, slot: int, ability: Ability) -> None:
    job, player = Job(ability), world.owner(slot)
    jobs = world.jobs.setdefault(slot, [])
    jobs.append(job)
    if ability.verb == Verb.ADDON:
        site = addon_site(world.position(slot))
        job.site = world.spawn(ability.makes, player.id, site, finished=False)
        world.units[job.site]["verb"], world.units[job.site]["target"] = Verb.CONSTRUCT, job.site
    elif ability.verb == Verb.MORPH:
        tasks.drop_all(world, slot)
        world.units[slot]["verb"] = Verb.MORPH
    if len(jobs) <= lanes(world, slot):
        _start(player, job)


def advance(world: World) -> None:
    for slot, jobs in list(world.jobs.items()):
        for job in jobs[: lanes(world, slot)] if len(jobs) > 1 else jobs:
            if job.started or _start(world.owner(slot), job):
                job.loops += 1
                if job.loops >= job.ability.loops:
                    _withdraw(world, slot, job)
                    _deliver(world, slot, job)


def cancel_last(world: World, slot: int) -> None:
    job = world.jobs[slot][-1]
    _withdraw(world, slot, job)
    share = 1 if job.ability.verb == Verb.TRAIN else CANCEL_REFUND
    world.refund(world.owner(slot), job.ability.price, share)
    if job.site != NOBODY:
        remove(world, job.site)
    if job.ability.verb == Verb.MORPH:
        tasks.finish(world, slot)


def open_doors(world: World, slot: int) -> None:
    """A structure is finished. The builder of a refinery stays to work it."""
    world.complete(slot)
    for builder in world.slots_where("target", slot):
        if world.units[builder]["verb"] != Verb.CONSTRUCT:
            continue
        tasks.finish(world, builder)
        if world.units[slot]["refinery"] and world.units[builder]["verb"] == Verb.STOP:
            send(world, builder, world.position(slot), slot)
    if world.units[slot]["hall"]:
        rally_to_minerals(world, slot)


def rally_to_minerals(world: World, hall: int) -> None:
    patches = world.slots_where("mineral", True)
    here = world.position(hall)
    patch = min(patches, key=lambda slot: math.dist(here, world.position(slot)), default=NOBODY)
    ability = world.rules.ability_to(Verb.RALLY, world.kind(hall).id)
    if ability and patch != NOBODY and math.dist(here, world.position(patch)) < 10:
        world.rallies.setdefault(hall, Order(ability, world.position(patch), patch))


def send(world: World, slot: int, point: Point | None, target: int) -> None:
    """Give a unit the right click that a rally point stands for."""
    click = world.rules.ability_to(Verb.SMART, world.kind(slot).id)
    if target != NOBODY and not world.known(world.owner(slot))[target]["alive"]:
        target = NOBODY
    if click and (order := tasks.smart(world, slot, Order(click, point, target))):
        tasks.assign(world, slot, tasks.for_the_living(world, order))


def remove(world: World, slot: int) -> None:
    """Take a unit out of the game. Its queue is refunded, and a bunker's crew survives."""
    unit = world.units[slot]
    while slot in world.jobs:
        cancel_last(world, slot)
    for parent, jobs in list(world.jobs.items()):
        if jobs[0].site == slot:
            _withdraw(world, parent, jobs[0])
    for parent in world.slots_where("addon", slot):
        for job in world.jobs.get(parent, []):
            if job.ability.row["addon"] and not job.started:
                _withdraw(world, parent, job)
                world.refund(world.owner(parent), job.ability.price)
    if unit["flying"]:
        for passenger in world.slots_where("inside", slot):
            remove(world, passenger)
    tasks.drop_all(world, slot)
    tasks.unload(world, slot)
    tasks.forget(world, slot)
    world.rallies.pop(slot, None)
    world.erase(slot)


def _start(player: Player, job: Job) -> bool:
    """Supply is taken when training starts, not when it is queued."""
    if job.ability.verb == Verb.TRAIN:
        if not has_food(player, job.ability):
            return False
        player.food_used += job.ability.makes.number("food")
    job.started = True
    return True


def _withdraw(world: World, slot: int, job: Job) -> None:
    world.jobs[slot] = [other for other in world.jobs[slot] if other is not job]
    if not world.jobs[slot]:
        del world.jobs[slot]
    if job.started and job.ability.verb == Verb.TRAIN:
        world.owner(slot).food_used -= job.ability.makes.number("food")


def _deliver(world: World, slot: int, job: Job) -> None:
    unit, player, kind = world.units[slot], world.owner(slot), job.ability.makes
    if job.ability.verb == Verb.ADDON:
        unit["addon"] = job.site
    elif job.ability.verb == Verb.MORPH:
        world.transform(slot, kind)
        player.score["total_value_structures"] += sum(job.ability.price)
        tasks.finish(world, slot)
    else:
        rally = world.rallies.get(slot)
        x, y = world.position(slot)
        to_x, to_y = rally.point if rally and rally.point else (x - 1, y - 2)
        angle, step = math.atan2(to_y - y, to_x - x), unit["radius"] + kind.number("radius")
        door = world.terrain.clamp(x + step * math.cos(angle), y + step * math.sin(angle))
        door = nearest_open(world.ground, float(door[0]), float(door[1]))
        recruit = world.spawn(kind, player.id, door)
        if rally:
            send(world, recruit, rally.point, rally.target)
