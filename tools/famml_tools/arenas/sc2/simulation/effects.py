"""The kinds of effect that spells are made of. Each acts on a unit or on a place."""

import math
from collections.abc import Callable
from functools import partial

from s2clientprotocol.sc2api_pb2 import LarvaHatched

from ..kernels.damage import SHIELD_DELAY, hurt_slot
from ..kernels.pathing import nearest_open
from ..kernels.records import NOBODY, Verb
from ..maps.terrain import Point
from . import buffs, larvae, production, rallies, tasks
from .casts import Cast, Zone
from .kinds import attribute_mask
from .placement import SiteChecker, snap
from .spellbook import Effect
from .tags import find_tag
from .world import Order, World


def damage(world: World, cast: Cast, effect: Effect, slot: int) -> None:
    """`amount`, a `bonus` `against` an attribute, more `against_shields`, and some `per_energy`."""
    unit = world.units[slot]
    amount = effect.amount + effect.per_energy * unit["energy"]
    if unit["attributes"] & attribute_mask(effect.against):
        amount += effect.bonus
    unit["hurt_by"] = cast.owner
    hurt_slot(world.units, slot, float(amount), float(effect.against_shields))


def restore(world: World, _: Cast, effect: Effect, slot: int) -> None:
    """Add `health`, `shield` and `energy`, or take them."""
    unit = world.units[slot]
    for vital in ("health", "shield", "energy"):
        if change := getattr(effect, vital):
            unit[vital] = min(max(unit[vital] + change, 0), unit[f"{vital}_max"])
    if effect.shield < 0:
        unit["shaken"] = SHIELD_DELAY


def buff(world: World, cast: Cast, effect: Effect, slot: int) -> None:
    """The buff of that `name`, for as long as it `lasts`."""
    given = world.rules.buffs[effect.name]
    buffs.give(world, slot, given, effect.lasts and effect.lasts + cast.delay)
    if world.units[slot]["burn"]:
        world.units[slot]["hurt_by"] = cast.owner
    _when_over(world, cast, slot, partial(buffs.remove, world, slot, given))


def unbuff(world: World, _: Cast, effect: Effect, slot: int) -> None:
    buffs.remove(world, slot, world.rules.buffs[effect.name])


def move(world: World, cast: Cast, effect: Effect, slot: int) -> None:
    """`to` the point, the caster, the summoned or away from the centre, by `amount` at most."""
    unit, here, centre = world.units[slot], world.position(slot), cast.points[effect.at]
    dx, dy = here[0] - centre[0], here[1] - centre[1]
    if effect.to == "away":
        length = math.hypot(dx, dy) or 1
        goal = here[0] + dx / length * effect.amount, here[1] + dy / length * effect.amount
    elif effect.to == "point":
        goal = cast.aim or here
    elif (anchor := find_tag(world.units, cast.tags.get(effect.to, 0))) != NOBODY:
        goal = world.position(anchor)[0] + dx, world.position(anchor)[1] + dy
    else:
        return
    world.put(slot, landing(world, slot, goal, effect.amount))
    unit["dodges"] += effect.to != "away"
    if effect.to == "caster":
        tasks.interrupt(world, slot)


def landing(world: World, slot: int, goal: Point, farthest: float) -> Point:
    """Where a unit ends up that is moved towards a goal. A `farthest` of 0 is no limit."""
    unit, (x, y) = world.units[slot], world.position(slot)
    share = farthest / max(math.dist((x, y), goal), farthest) if farthest else 1
    x, y = world.terrain.clamp(x + (goal[0] - x) * share, y + (goal[1] - y) * share)
    return (x, y) if unit["flying"] else nearest_open(world.ground, float(x), float(y))


def morph(world: World, cast: Cast, effect: Effect, slot: int) -> None:
    """By the ability of that `id`. The unit then goes on with its orders."""
    if slot not in world.jobs:
        world.units[slot]["zone_x"], world.units[slot]["zone_y"] = cast.points["target"]
        tasks.postpone(world, slot)
        production.enqueue(world, slot, world.rules.abilities[effect.id])


def possess(world: World, cast: Cast, _: Effect, slot: int) -> None:
    def hand_over(owner: int) -> None:
        tasks.interrupt(world, slot)
        world.end_cast(slot)
        world.hand_over(slot, owner)

    _when_over(world, cast, slot, partial(hand_over, int(world.units[slot]["owner"])))
    hand_over(cast.owner)


def vanish(world: World, _: Cast, effect: Effect, slot: int) -> None:
    """The unit's time is up, and a share of its price, the `amount`, comes back."""
    world.units[slot]["lifetime"] = 1
    if effect.amount:
        world.refund(world.owner(slot), world.kind(slot).price, effect.amount)


def lay(world: World, _: Cast, effect: Effect, slot: int) -> None:
    larvae.lay(world, slot, int(effect.amount))
    world.owner(slot).alerts.add(LarvaHatched)


def spend(world: World, cast: Cast, effect: Effect, _: Point) -> None:
    """Use up one of the player's stored units of that `name`."""
    stored = world.slots_where("kind", world.rules.named[effect.name].id)
    for slot in [slot for slot in stored if world.units[slot]["owner"] == cast.owner][:1]:
        production.remove(world, slot)


def zone(world: World, cast: Cast, effect: Effect, point: Point) -> None:
    """The game's effect of that `id`. One that `sees` gives sight and detection."""
    tag = cast.tags["caster"] if effect.at == "caster" else 0
    until = world.loop + effect.lasts
    shown = Zone(effect.id, cast.owner, point, effect.radius, until, effect.sees, tag)
    world.zones.append(shown)
    cast.undo.append(partial(setattr, shown, "until", 0))
    if effect.sees:
        world.look()


def summon(world: World, cast: Cast, effect: Effect, point: Point) -> None:
    """The ability's product or another `unit`, with the buff of that `name`, while it `lasts`."""
    kind = world.rules.named[effect.unit] if effect.unit else cast.product
    caster = find_tag(world.units, cast.tags["caster"])
    target = find_tag(world.units, cast.tags.get("target", 0))
    assert kind
    if world.is_full:
        return
    if "stored" in kind.traits:
        production.stow(world, kind, caster)
        return
    if kind.number("width"):
        point = snap(kind, point)
        if not SiteChecker(world, world.players[cast.owner], truly=True).allows(kind, point):
            return
    elif target != NOBODY and "mobile" in kind.traits:
        x, y = cast.points["caster"]  # A little off the target, on the caster's side of it.
        point = point[0] + (x > point[0]) - 0.5, point[1] + (y > point[1]) - 0.5
    slot = world.spawn(kind, cast.owner, point, lasts=effect.lasts)
    unit = world.units[slot]
    cast.tags["summoned"], cast.points["summoned"] = int(unit["tag"]), point
    if effect.name:
        buffs.give(world, slot, world.rules.buffs[effect.name])
    if cast.spell.bound_for:
        world.bind(slot, cast)
        _when_over(world, cast, slot, partial(vanish, world, cast, Effect("vanish"), slot))
    if target != NOBODY:
        rallies.send(world, slot, cast.aim, target)
    elif cast.aim and (advance := world.rules.ability_to(Verb.ATTACK, kind.id)) and unit["speed"]:
        tasks.assign(world, slot, Order(advance, cast.aim))


def _when_over(world: World, cast: Cast, slot: int, undo: Callable[[], object]) -> None:
    """Take something back from a unit when a bound spell ends, if the unit still lives."""
    tag = int(world.units[slot]["tag"])
    if cast.spell.bound_for:
        cast.undo.append(lambda: find_tag(world.units, tag) != NOBODY and undo())


ON_UNITS: dict[str, Callable[[World, Cast, Effect, int], None]] = {
    kind.__name__: kind
    for kind in (damage, restore, buff, unbuff, move, morph, possess, vanish, lay)
}
ON_PLACES: dict[str, Callable[[World, Cast, Effect, Point], None]] = {
    kind.__name__: kind for kind in (spend, zone, summon)
}
