"""Checking a spell, casting it, and carrying out its effects when they are due."""

import math
from functools import partial

from s2clientprotocol import error_pb2 as results

from ..kernels.damage import SHIELD_DELAY
from ..kernels.fog import VISIBLE
from ..kernels.records import NOBODY, Verb
from ..maps.terrain import Point
from . import alerts, buffs, effects
from .casts import Cast
from .filters import admits, around
from .kinds import Kind
from .placement import SiteChecker, snap
from .rules import Ability
from .spellbook import Effect, Spell
from .tags import find_tag
from .world import Order, World

WATCH_LOOPS = 4


def check(world: World, slot: int, order: Order) -> int:
    """The game's code for what is wrong with it, by what the player knows."""
    unit, player, spell = world.units[slot], world.owner(slot), order.ability.casts
    if unit["health"] <= spell.life:
        return results.NotEnoughLife
    if order.target != NOBODY and spell.target:
        target = world.known(player)[order.target : order.target + 1]
        fit = admits(world, f"{spell.target} -invulnerable", target, player.id, unit["tag"])
        if not (fit[0] and target[0]["seen"]):
            return results.CantTargetThatUnit
    if order.point is None:
        return results.Success
    reach = min(order.ability.reach, spell.leash or math.inf)
    if not unit["speed"] and _space(world, slot, order.point, order.target) > reach:
        return results.TargetIsOutOfRange
    if spell.in_sight:
        farthest = spell.effects[0].amount
        x, y = effects.landing(world, slot, order.point, farthest) if farthest else order.point
        seen = order.target != NOBODY and world.units[order.target]["seen"] & player.id
        if not (seen or player.sight[int(y), int(x)] == VISIBLE):
            return results.MustTargetVisibleLocation
    if (product := order.ability.product) and product.number("width"):
        return SiteChecker(world, player).judge(product, snap(product, order.point))
    return results.Success


def cast(world: World, slot: int, order: Order) -> None:
    """Pay for it and set it off. A spell with a channel becomes the caster's order."""
    unit, ability, spell = world.units[slot], order.ability, order.ability.casts
    unit["energy"] -= ability.energy
    unit["health"] -= spell.life
    begun = prepare(world, spell, slot, order.point, order.target, ability.product)
    if spell.rests_after:
        begun.undo.append(lambda: world.rest(slot, ability) if begun.worked else None)
    else:
        world.rest(slot, ability)
    if spell.refunds:
        refund = partial(effects.restore, world, begun, Effect("restore", energy=ability.energy))
        begun.undo.append(lambda: begun.worked or refund(slot))
    if spell.warns:
        alerts.warn_enemy(world, slot, spell.warns)
    if spell.follows:
        begun.delay = buffs.left(world, order.target, world.rules.buffs[spell.follows])
    if spell.channel:
        unit["verb"], unit["ability"], unit["target"] = Verb.CHANNEL, ability.id, order.target
        unit["to_x"], unit["to_y"] = begun.points["target"]
        unit["focus"] = NOBODY
    if spell.bound_for:
        world.bind(slot, begun)
        world.later(WATCH_LOOPS, partial(_watch, world, slot, begun, world.loop))
    set_off(world, begun)
    if spell.bound_for:
        world.later(spell.bound_for, partial(_run_out, world, slot, begun))


def prepare(
    world: World,
    spell: Spell,
    slot: int,
    aim: Point | None = None,
    target: int = NOBODY,
    product: Kind | None = None,
) -> Cast:
    unit, here = world.units[slot], world.position(slot)
    tags = {"caster": int(unit["tag"])}
    if target != NOBODY:
        tags["target"] = int(world.units[target]["tag"])
    points = {"caster": here, "target": aim or here}
    return Cast(spell, int(unit["owner"]), tags, points, aim, product)


def set_off(world: World, begun: Cast) -> None:
    player = world.players[begun.owner]
    for effect in begun.spell.effects:
        enemy = world.players[3 - begun.owner].race
        wanted = (not effect.needs or effect.needs in player.upgrades) and (
            effect.unless not in player.upgrades and effect.versus in ("", enemy)
        )
        if wanted:
            after = effect.after and effect.after + begun.delay
            world.later(after, partial(_apply, world, begun, effect, effect.times))


def is_at_once(world: World, slot: int, ability: Ability) -> bool:
    """Whether it is cast from where the unit stands, and leaves its orders alone."""
    far_reaching = ability.target == "None" or ability.reach > max(world.terrain.size)
    return not ability.casts.channel and bool(far_reaching or world.units[slot]["structure"])


def _apply(world: World, begun: Cast, effect: Effect, left: int) -> None:
    if begun.over:
        return
    tag = begun.tags.get(effect.at, 0)
    slot = find_tag(world.units, tag)
    if slot != NOBODY:
        begun.points[effect.at] = world.position(slot)
    elif effect.at != "target":
        return
    point, begun.worked = begun.points[effect.at], True
    if effect.do == "spell":
        tags = begun.tags | ({"caster": tag} if effect.at == "summoned" else {})
        spell, points = world.rules.spells[effect.name], dict(begun.points)
        set_off(world, Cast(spell, begun.owner, tags, points, begun.aim, begun.product))
    elif effect.do in effects.ON_PLACES:
        effects.ON_PLACES[effect.do](world, begun, effect, point)
    else:
        for each in _taken_in(world, begun, effect, slot):
            effects.ON_UNITS[effect.do](world, begun, effect, each)
    if left > 1:
        world.later(effect.every, partial(_apply, world, begun, effect, left - 1))


def _taken_in(world: World, begun: Cast, effect: Effect, slot: int) -> list[int]:
    if not effect.radius and (slot == NOBODY or effect.at == "caster"):
        return [slot] * (slot != NOBODY)
    slots = around(world, begun.points[effect.at], effect.radius) if effect.radius else [slot]
    who = effect.who if effect.do == "vanish" else f"{effect.who} -invulnerable"
    fit = admits(world, who, world.units[slots], begun.owner, begun.tags["caster"])
    return [int(each) for each, admitted in zip(slots, fit, strict=True) if admitted]


def _watch(world: World, slot: int, begun: Cast, since: int) -> None:
    if begun.over:
        return
    unit, spell = world.units[slot], begun.spell
    broken = unit["stunned"] or unit["silenced"]
    broken |= spell.fragile and unit["shaken"] > SHIELD_DELAY - (world.loop - since)
    if "target" in begun.tags:
        target = find_tag(world.units, begun.tags["target"])
        foe = world.units[target]
        broken |= target == NOBODY or foe["inside"] != NOBODY or not foe["seen"] & begun.owner
        space = _space(world, slot, world.position(target), target)
        broken |= bool(spell.leash) and space > spell.leash
    if broken:
        world.end_cast(slot)
    else:
        world.later(WATCH_LOOPS, partial(_watch, world, slot, begun, since))


def _run_out(world: World, slot: int, begun: Cast) -> None:
    """It ends after whatever else is due in this loop."""
    if not begun.over:
        world.agenda[world.loop].append(lambda: None if begun.over else world.end_cast(slot))


def _space(world: World, slot: int, point: Point, target: int) -> float:
    """From the unit's edge to a point, or to the edge of the target there."""
    radii = world.units[slot]["radius"] + (world.units[target]["radius"] if target != NOBODY else 0)
    return float(math.dist(world.position(slot), point) - radii)
