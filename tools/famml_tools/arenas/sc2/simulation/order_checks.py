"""What is wrong with an order's target or timing, by what the player knows."""

import math

from s2clientprotocol import error_pb2 as results

from ..kernels.combat import weapon_against
from ..kernels.fog import VISIBLE
from ..kernels.records import NEUTRAL, NOBODY, Record, Verb
from . import production, spells, tasks
from .placement import SiteChecker, addon_site
from .world import Order, World


def check_order(world: World, slot: int, order: Order, queue: bool) -> int:
    """The game's code for it, or Success if there is none."""
    unit, player, ability = world.units[slot], world.owner(slot), order.ability
    target = world.known(player)[order.target] if order.target != NOBODY else None
    ours = target is not None and target["owner"] == player.id
    match ability.verb:
        case Verb.TRAIN | Verb.RESEARCH if _is_queue_full(world, slot):
            return results.QueueIsFull
        case Verb.BUILD | Verb.WARP if order.point and not tasks.is_resumption(world, order):
            if unit["tumor"] and math.dist(order.point, world.position(slot)) > tasks.TUMOR_REACH:
                return results.TargetIsOutOfRange
            return SiteChecker(world, player).judge(ability.makes, order.point)
        case Verb.CAST:
            return spells.check_cast(world, slot, order)
        case Verb.ADDON:
            return _to_addon(world, slot, order)
        case Verb.MORPH:
            return _to_morph(world, slot, order, queue)
        case Verb.SUMMON if order.point:
            x, y = order.point
            if not (player.sight[int(y), int(x)] == VISIBLE if target is None else target["seen"]):
                return results.MustTargetVisibleLocation
        case Verb.ATTACK | Verb.PATROL if target is None and not unit["speed"]:
            return results.MustTargetUnit
        case Verb.ATTACK if target is not None:
            return _to_attack(world, slot, order, target)
        case Verb.GATHER if target is not None:
            return _to_gathering(unit, target)
        case Verb.REPAIR if not (ours and tasks.is_repairable(world, order.target, slot)):
            return results.RequiresRepairTarget
        case Verb.HEAL if not (ours and "Biological" in world.kind(order.target).row["attributes"]):
            return results.RequiresHealTarget
        case Verb.LOAD if not (ours and tasks.fits(world, order.target, slot)):
            return results.CantLoadThatUnit
    return results.Success


def _is_queue_full(world: World, slot: int) -> bool:
    return (
        len(world.jobs.get(slot, ()))
        >= production.QUEUE_LENGTH[production.queue_count(world, slot)]
    )


def _to_addon(world: World, slot: int, order: Order) -> int:
    if order.point not in (None, world.position(slot)):
        return results.NotSupported  # It would have to lift off.
    checker = SiteChecker(world, world.owner(slot), truly=True)
    if checker.judge(order.ability.makes, addon_site(world.position(slot))) != results.Success:
        return results.CantFindPlacementLocation
    return results.Success


def _to_morph(world: World, slot: int, order: Order, queue: bool) -> int:
    unit, player, (x, y) = world.units[slot], world.owner(slot), world.position(slot)
    if queue and int(unit["verb"]) != Verb.STOP:
        return results.CantQueueThatOrder
    if unit["walkable"] and SiteChecker(world, player).is_stood_on((x, y), unit["width"] / 2):
        return results.CantBuildLocationInvalid
    lands = unit["flying"] and "flying" not in order.ability.makes.traits
    if lands and world.ground[int(y), int(x)]:
        return results.CantLandLocationInvalid
    return results.Success


def _to_attack(world: World, slot: int, order: Order, target: Record) -> int:
    unit = world.units[slot]
    if order.target == slot or target["owner"] == NEUTRAL:
        return results.CantTargetThatUnit
    if unit["armed"] and not weapon_against(world.weapons, unit, target)["damage"]:
        return results.MustTargetGroundUnits if target["flying"] else results.MustTargetAirUnits
    return results.Success


def _to_gathering(unit: Record, target: Record) -> int:
    if target["geyser"]:
        return results.MustBuildRefineryFirst
    own_gas = target["refinery"] and target["owner"] == unit["owner"] and unit["worker"]
    return results.Success if target["mineral"] or own_gas else results.MustTargetResources
