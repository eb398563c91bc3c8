"""Queues of units, research, add-ons and morphs, and what becomes of them when a unit is lost."""

import math

from ..kernels.pathing import nearest_open
from ..kernels.power_and_creep import POWER_RADIUS
from ..kernels.records import NOBODY, Verb
from ..kernels.upkeep import CHRONO_RATE
from ..maps.terrain import Point
from . import alerts, spells, tasks
from .placement import addon_site
from .rules import Ability, Kind
from .world import Job, Order, PlayerState, World

QUEUE_LENGTH = {1: 5, 2: 8}
CANCEL_REFUND = 0.75
QUEUED = (Verb.TRAIN, Verb.RESEARCH)
TUMOR_REST = 304
FAST_WARP, SLOW_WARP = 80, 256


def queue_count(world: World, slot: int) -> int:
    """How many units it trains at once."""
    addon = int(world.units[slot]["addon"])
    return 2 if addon != NOBODY and "reactor" in world.kind(addon).traits else 1


def has_food(player: PlayerState, ability: Ability) -> bool:
    fed = player.food_used + ability.food <= player.food_cap
    return fed or ability.food <= 0 or "food" in player.cheats


def enqueue(world: World, slot: int, ability: Ability) -> None:
    job, player = Job(ability), world.owner(slot)
    jobs = world.jobs.setdefault(slot, [])
    jobs.append(job)
    if ability.verb == Verb.ADDON:
        site = addon_site(world.position(slot))
        job.site = world.grow(ability.makes, player.id, site)
    elif ability.verb == Verb.MORPH:
        tasks.drop_all(world, slot)
        world.units[slot]["verb"] = Verb.MORPH
    if ability.via:
        job.was = world.kind(slot)
        world.transform(slot, ability.via)
    if len(jobs) <= queue_count(world, slot):
        _start(player, job)


def warp_in(world: World, gate: int, order: Order) -> None:
    """It is quick under a pylon that also reaches a Nexus or a warp gate."""
    assert order.point
    own = world.units[world.units["alive"] & (world.units["owner"] == world.owner(gate).id)]
    own = own[own["structure"] & (own["progress"] >= 1)]
    fast = any(
        math.dist((pylon["x"], pylon["y"]), order.point) <= POWER_RADIUS
        and math.dist((pylon["x"], pylon["y"]), (building["x"], building["y"]))
        <= POWER_RADIUS + building["radius"]
        for pylon in own[own["pylon"]]
        for building in own[own["hall"] | own["warpgate"]]
    )
    spells.pay_energy(world, gate, order.ability)
    recruit = world.grow(order.ability.makes, world.owner(gate).id, order.point)
    world.units[recruit]["build_time"] = FAST_WARP if fast else SLOW_WARP


def open_warp_gates(world: World) -> None:
    """Once the research is done, an idle gateway changes by itself."""
    [morph] = world.rules.orders["WarpGate"]
    if any(player.meets(morph) for player in world.players.values()):
        for slot in world.slots_where("kind", world.rules.named["Gateway"].id):
            unit = world.units[slot]
            idle = unit["progress"] >= 1 and not unit["unpowered"] and slot not in world.jobs
            if idle and world.owner(slot).meets(morph):
                enqueue(world, slot, morph)


def advance(world: World) -> None:
    boosted, unpowered = world.units["boosted"], world.units["unpowered"]
    for slot, jobs in list(world.jobs.items()):
        for place, job in enumerate(jobs):
            if not job.started and (
                place >= queue_count(world, slot) or not _start(world.owner(slot), job)
            ):
                break
            job.loops += 0 if unpowered[slot] else CHRONO_RATE if boosted[slot] else 1
            if job.loops >= job.ability.loops:
                _withdraw(world, slot, job)
                _deliver(world, slot, job)


def cancel_last(world: World, slot: int) -> None:
    job = world.jobs[slot][-1]
    _withdraw(world, slot, job)
    share = 1 if job.ability.verb in QUEUED else CANCEL_REFUND
    world.refund(world.owner(slot), job.ability.price, share)
    if job.site != NOBODY:
        remove(world, job.site)
    if job.was:
        world.transform(slot, job.was)
    if job.ability.verb == Verb.MORPH:
        tasks.finish(world, slot)


def demolish(world: World, slot: int) -> None:
    """Cancel an unfinished structure. A drone comes back out of it."""
    kind, player, site = world.kind(slot), world.owner(slot), world.position(slot)
    world.refund(player, kind.price, CANCEL_REFUND)
    remove(world, slot)
    if kind.row["base"]:
        world.spawn(
            world.rules.named[kind.row["base"]], player.id, nearest_open(world.ground, *site)
        )


def complete_structure(world: World, slot: int) -> None:
    """A structure or a warp-in is finished. The builder of a refinery stays to work it."""
    world.complete(slot)
    alerts.built(world, slot)
    for builder in world.slots_where("target", slot):
        if int(world.units[builder]["verb"]) != Verb.CONSTRUCT:
            continue
        tasks.finish(world, builder)
        if world.units[slot]["refinery"] and int(world.units[builder]["verb"]) == Verb.STOP:
            send(world, builder, world.position(slot), slot)
    if world.units[slot]["hall"]:
        rally_to_minerals(world, slot)
    if world.units[slot]["tumor"]:
        world.transform(slot, world.rules.named["CreepTumorBurrowed"])
        world.units[slot]["recharge"] = TUMOR_REST


def rally_to_minerals(world: World, hall: int) -> None:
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
    for larva in world.slots_where("source", slot) if unit["hatchery"] else ():
        if larva not in world.jobs:
            remove(world, larva)
    tasks.unload(world, slot)
    tasks.erase(world, slot)


def _start(player: PlayerState, job: Job) -> bool:
    """Supply is taken when training starts, not when it is queued."""
    if not has_food(player, job.ability):
        return False
    player.food_used += job.ability.food
    job.started = True
    return True


def _withdraw(world: World, slot: int, job: Job) -> None:
    world.jobs[slot] = [other for other in world.jobs[slot] if other is not job]
    if not world.jobs[slot]:
        del world.jobs[slot]
    if job.started:
        world.owner(slot).food_used -= job.ability.food


def _deliver(world: World, slot: int, job: Job) -> None:
    unit, player, ability = world.units[slot], world.owner(slot), job.ability
    alerts.delivered(world, slot, ability)
    if ability.upgrade:
        world.research(player, ability.upgrade)
    elif ability.verb == Verb.ADDON:
        unit["addon"] = job.site
    elif ability.verb == Verb.MORPH:
        world.transform(slot, ability.makes)
        group = "structures" if unit["structure"] else "units"
        player.score[f"total_value_{group}"] += sum(ability.price)
        tasks.finish(world, slot)
    else:
        for _ in range(ability.makes.batch):
            _make_unit(world, slot, ability.makes)
        if ability.via:
            tasks.erase(world, slot)


def _make_unit(world: World, slot: int, kind: Kind) -> None:
    """What hatches from an egg follows its hatchery's rally point."""
    unit = world.units[slot]
    rallies = world.rallies.get(int(unit["source"]) if unit["larva"] else slot, {})
    rally = rallies.get(tasks.RALLY_WORKERS if "worker" in kind.traits else tasks.RALLY_UNITS)
    x, y = world.position(slot)
    to_x, to_y = rally.point if rally and rally.point else (x - 1, y - 2)
    angle, step = math.atan2(to_y - y, to_x - x), unit["radius"] + kind.number("radius")
    door = world.terrain.clamp(x + step * math.cos(angle), y + step * math.sin(angle))
    door = nearest_open(world.ground, float(door[0]), float(door[1]))
    recruit = world.spawn(kind, int(unit["owner"]), door)
    if rally:
        send(world, recruit, rally.point, rally.target)
