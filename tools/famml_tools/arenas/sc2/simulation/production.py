"""Queues of units, research, add-ons and morphs, and what becomes of them when a unit is lost."""

import math

from ..kernels.pathing import nearest_open
from ..kernels.records import NOBODY, Signal, Verb
from . import alerts, buffs, cargo, rallies, tasks
from .placement import addon_site
from .players import PlayerState
from .rules import Ability, Kind, Price
from .world import Job, World

QUEUE_LENGTH = {1: 5, 2: 8}
CANCEL_REFUND = 0.75
QUEUED = (Verb.TRAIN, Verb.RESEARCH)
CHANGES = (Verb.MORPH, Verb.LAND)


def queue_count(world: World, slot: int) -> int:
    """How many units it trains at once."""
    addon = int(world.units[slot]["addon"])
    return 2 if addon != NOBODY and "reactor" in world.kind(addon).traits else 1


def price_of(world: World, slot: int, ability: Ability) -> Price:
    """A unit pays only once for a change of mode."""
    paid = world.owner(slot).paid_once
    again = ability.verb == Verb.MORPH and (int(world.units[slot]["tag"]), ability.id) in paid
    return Price() if again else ability.price


def has_food(player: PlayerState, ability: Ability) -> bool:
    fed = player.food_used + ability.food <= player.food_cap
    return fed or ability.food <= 0 or "food" in player.cheats


def enqueue(world: World, slot: int, ability: Ability) -> None:
    job, player = Job(ability), world.owner(slot)
    jobs = world.jobs.setdefault(slot, [])
    jobs.append(job)
    _note(world, slot, job, 1)
    if ability.verb == Verb.ADDON:
        site = addon_site(world.position(slot))
        job.site = world.grow(ability.makes, player.id, site)
    elif ability.verb in CHANGES:
        tasks.release(world, slot)
        world.units[slot]["verb"] = Verb.MORPH
    if ability.via:
        job.was = world.kind(slot)
        world.transform(slot, ability.via)
    if len(jobs) <= queue_count(world, slot):
        _start(player, job)


def stow(world: World, kind: Kind, maker: int) -> None:
    """Make an Interceptor or a nuke, which stays inside."""
    slot = world.spawn(kind, world.owner(maker).id, world.position(maker))
    world.units[slot]["inside"] = world.units[slot]["source"] = maker
    world.units[maker]["stock"] += 1


def advance(world: World) -> None:
    tempo, unpowered = world.units["tempo"], world.units["unpowered"]
    for slot, jobs in list(world.jobs.items()):
        for place, job in enumerate(jobs):
            if not job.started and (
                place >= queue_count(world, slot) or not _start(world.owner(slot), job)
            ):
                break
            job.loops += 0 if unpowered[slot] else tempo.item(slot)
            if job.loops >= job.ability.loops:
                _withdraw(world, slot, job)
                _deliver(world, slot, job)


def cancel_last(world: World, slot: int) -> None:
    job = world.jobs[slot][-1]
    _withdraw(world, slot, job)
    share = 1 if job.ability.verb in QUEUED else CANCEL_REFUND
    world.refund(world.owner(slot), price_of(world, slot, job.ability), share)
    if job.site != NOBODY:
        remove(world, job.site)
    if job.was:
        world.transform(slot, job.was)
    if job.ability.verb in CHANGES:
        tasks.finish(world, slot)


def remove(world: World, slot: int) -> None:
    """Take a unit out of the game. Its queue is refunded, and a bunker's crew survives."""
    unit = world.units[slot]
    while slot in world.jobs:
        cancel_last(world, slot)
    for parent, jobs in list(world.jobs.items()):
        if jobs[0].site == slot:
            _withdraw(world, parent, jobs[0])
    for parent in world.slots_where("addon", slot):
        _detach(world, parent)
    _abandon(world, slot)
    for made in world.slots_where("source", slot) if unit["hangar"] else ():
        remove(world, made)
    if unit["stored"] and unit["source"] != NOBODY:
        world.units[unit["source"]]["stock"] -= 1
    mourn_drone(world, slot)
    lab, carrier = int(unit["addon"]), int(unit["inside"])
    tasks.erase(world, slot)
    if lab != NOBODY:
        _part_with(world, lab)
    if carrier != NOBODY and world.units[carrier]["capacity"]:
        cargo.recount(world, carrier)


def _abandon(world: World, carrier: int) -> None:
    """Passengers leave a wreck on the ground, die in the air, and stay in a Nydus network."""
    hold, riders = world.units[carrier], world.slots_where("inside", carrier)
    other_doors = [door for door in cargo.doors(world, carrier) if door != carrier]
    for rider in riders:
        unit = world.units[rider]
        if other_doors:
            unit["inside"] = other_doors[0]
        elif hold["flying"] or hold["nydus"] or unit["stored"]:
            unit["health"], unit["hurt_by"] = 0, hold["hurt_by"]
            unit["inside"], unit["signal"] = NOBODY, Signal.DIED
        else:
            unit["inside"] = unit["focus"] = NOBODY


def mourn_drone(world: World, structure: int) -> None:
    if tag := world.drones.pop(structure, 0):
        world.owner(structure).dead.append(tag)


def _detach(world: World, parent: int) -> None:
    """It loses its add-on, and the queued units that needed it."""
    world.units[parent]["addon"] = NOBODY
    for job in world.jobs.get(parent, []):
        if job.ability.row["addon"] and not job.started:
            _withdraw(world, parent, job)
            world.refund(world.owner(parent), job.ability.price)


def _part_with(world: World, addon: int) -> None:
    """An add-on that stands alone is a plain one, and its research is called off."""
    while addon in world.jobs:
        cancel_last(world, addon)
    world.transform(addon, world.rules.named[world.kind(addon).row["tech_alias"]])


def _attach(world: World, slot: int) -> None:
    """A building that has landed takes over a lone add-on at its side."""
    site, name = addon_site(world.position(slot)), world.kind(slot).name
    for addon in world.slots_where("owner", world.owner(slot).id):
        fitted = world.rules.named.get(name + world.kind(addon).name)
        if fitted and world.position(addon) == site and world.units[addon]["progress"] >= 1:
            world.transform(addon, fitted)
            world.units[slot]["addon"] = addon


def _note(world: World, slot: int, job: Job, sign: int) -> None:
    """Keep the unit's and its player's view of the queue in step with it."""
    jobs, player, name = world.jobs.get(slot), world.owner(slot), job.ability.row["product"]
    world.units[slot]["job"] = jobs[0].ability.id if jobs else 0
    player.under_way[name] += sign
    player.stale |= bool(job.ability.upgrade) or name in world.rules.required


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
    _note(world, slot, job, -1)
    if job.started:
        world.owner(slot).food_used -= job.ability.food


def _deliver(world: World, slot: int, job: Job) -> None:
    unit, player, ability = world.units[slot], world.owner(slot), job.ability
    alerts.delivered(world, slot, ability)
    if ability.upgrade:
        world.research(player, ability.upgrade)
    elif ability.verb == Verb.ADDON:
        unit["addon"] = job.site
    elif ability.verb in CHANGES:
        _change(world, slot, ability)
    elif "stored" in ability.makes.traits:
        stow(world, ability.makes, slot)
    else:
        for _ in range(ability.makes.batch):
            _make_unit(world, slot, ability.makes)
        if ability.via:
            tasks.erase(world, slot)


def _change(world: World, slot: int, ability: Ability) -> None:
    """A morph, a lift-off or a landing is over."""
    unit, player, was = world.units[slot], world.owner(slot), world.kind(slot)
    world.transform(slot, ability.makes)
    buffs.remove_toggles(world, slot)
    if (autocast := world.rules.autocasts.get(ability.makes.id)) and autocast.product is was:
        unit["autocast"] = False  # Or else a Gateway would at once be a WarpGate again.
    group = "structures" if unit["structure"] else "units"
    player.score[f"total_value_{group}"] += sum(price_of(world, slot, ability))
    if ability.row["price"]:
        player.paid_once.add((int(unit["tag"]), ability.id))
    if ability.verb == Verb.LAND:
        _attach(world, slot)
        if unit["hall"]:
            world.rallies.pop(slot, None)
            rallies.to_minerals(world, slot)
    elif unit["flying"] and unit["structure"]:
        if (addon := int(unit["addon"])) != NOBODY:
            _detach(world, slot)
            _part_with(world, addon)
        returning = (world.units["target"] == slot) & (world.units["verb"] == Verb.RETURN.value)
        world.units["target"][returning] = NOBODY
    tasks.finish(world, slot)
    if ability.via and (rally := world.rallies.pop(slot, {}).get(tasks.RALLY_UNITS)):
        rallies.send(world, slot, rally.point, rally.target)


def _make_unit(world: World, slot: int, kind: Kind) -> None:
    """What hatches from an egg follows its own rally point, or else its hatchery's."""
    unit = world.units[slot]
    points = world.rallies.get(int(unit["source"]) if unit["larva"] else slot, {})
    rally = points.get(tasks.RALLY_WORKERS if "worker" in kind.traits else tasks.RALLY_UNITS)
    rally = world.rallies.get(slot, {}).get(tasks.RALLY_UNITS, rally) if unit["larva"] else rally
    x, y = world.position(slot)
    to_x, to_y = rally.point if rally and rally.point else (x - 1, y - 2)
    angle, step = math.atan2(to_y - y, to_x - x), unit["radius"] + kind.number("radius")
    door = world.terrain.clamp(x + step * math.cos(angle), y + step * math.sin(angle))
    door = nearest_open(world.ground, float(door[0]), float(door[1]))
    recruit = world.spawn(kind, int(unit["owner"]), door)
    if rally:
        rallies.send(world, recruit, rally.point, rally.target)
