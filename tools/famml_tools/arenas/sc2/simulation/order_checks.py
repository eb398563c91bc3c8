"""What is wrong with an order's target or timing, by what the player knows."""

import math

from s2clientprotocol import error_pb2 as results

from ..kernels.combat import weapon_against
from ..kernels.fog import VISIBLE
from ..kernels.records import NOBODY, Record, Verb
from . import cargo, production, spells, tasks
from .placement import SiteChecker, addon_site
from .world import Order, World


def check_order(world: World, slot: int, order: Order) -> int:
    """The game's code for it, or Success if there is none."""
    unit, player, ability = world.units[slot], world.owner(slot), order.ability
    target = world.known(player)[order.target] if order.target != NOBODY else None
    ours = target is not None and target["owner"] == player.id
    match ability.verb:
        case Verb.TRAIN | Verb.RESEARCH if _is_queue_full(world, slot):
            return results.QueueIsFull
        case Verb.BUILD | Verb.WARP if order.point and not tasks.is_resumption(world, order):
            return _to_site(world, slot, order)
        case Verb.LAND if order.point:
            fine = SiteChecker(world, player).allows(ability.makes, order.point)
            return results.Success if fine else results.CantLandLocationInvalid
        case Verb.CAST:
            return spells.check(world, slot, order)
        case Verb.MERGE if not (
            ours and ability in world.rules.usable[world.kind(order.target).id]
        ):
            return results.CantTargetThatUnit
        case Verb.ADDON:
            return _to_addon(world, slot, order)
        case Verb.MORPH:
            return _to_morph(world, slot, order)
        case Verb.ATTACK | Verb.PATROL if target is None and not (
            unit["speed"] or unit["stunned"] or unit["inside"] != NOBODY
        ):
            return results.MustTargetUnit
        case Verb.ATTACK if target is not None:
            return _to_attack(world, slot, order, target)
        case Verb.GATHER if target is not None:
            return _to_gathering(unit, target)
        case Verb.REPAIR if not (ours and tasks.is_repairable(world, order.target, slot)):
            return results.RequiresRepairTarget
        case Verb.HEAL if not (
            ours
            and world.kind(order.target).is_among("shielded" if unit["battery"] else "Biological")
        ):
            return results.RequiresHealTarget
        case Verb.LOAD if target is not None and not (
            ours and cargo.fits(world, order.target, slot)
        ):
            return results.CantLoadThatUnit
    return results.Success


def _is_queue_full(world: World, slot: int) -> bool:
    return (
        len(world.jobs.get(slot, ()))
        >= production.QUEUE_LENGTH[production.queue_count(world, slot)]
    )


def _to_site(world: World, slot: int, order: Order) -> int:
    """A tumour and a Nydus worm are planted from afar, and a worm needs sight."""
    assert order.point
    player, ability, (x, y) = world.owner(slot), order.ability, order.point
    if ability.reach and math.dist(order.point, world.position(slot)) > ability.reach:
        return results.TargetIsOutOfRange
    verdict = SiteChecker(world, player).judge(ability.makes, order.point)
    if verdict == results.Success and ability.reach and player.sight[int(y), int(x)] != VISIBLE:
        return results.MustTargetVisibleLocation
    return verdict


def _to_addon(world: World, slot: int, order: Order) -> int:
    checker = SiteChecker(world, world.owner(slot), truly=True)
    site = addon_site(order.point or world.position(slot))
    fine = checker.allows(order.ability.makes, site)
    return results.Success if fine else results.CantFindPlacementLocation


def _to_morph(world: World, slot: int, order: Order) -> int:
    unit, player, (x, y) = world.units[slot], world.owner(slot), world.position(slot)
    if unit["walkable"] and SiteChecker(world, player).is_stood_on((x, y), unit["width"] / 2):
        return results.CantBuildLocationInvalid
    lands = unit["flying"] and "flying" not in order.ability.makes.traits
    if lands and world.ground[int(y), int(x)]:
        return results.CantLandLocationInvalid
    return results.Success


def _to_attack(world: World, slot: int, order: Order, target: Record) -> int:
    unit = world.units[slot]
    if order.target == slot or target["invulnerable"]:
        return results.CantTargetThatUnit
    if unit["armed"] and not weapon_against(world.weapons, unit, target)["damage"]:
        return results.MustTargetGroundUnits if target["flying"] else results.MustTargetAirUnits
    return results.Success


def _to_gathering(unit: Record, target: Record) -> int:
    if target["geyser"]:
        return results.MustBuildRefineryFirst
    own_gas = target["refinery"] and target["owner"] == unit["owner"] and unit["worker"]
    return results.Success if target["mineral"] or own_gas else results.MustTargetResources
