"""Abilities that change a unit at once. Their costs and durations are in the table."""

import math

from s2clientprotocol import error_pb2 as results

from ..kernels.fog import VISIBLE
from ..kernels.pathing import nearest_open
from ..kernels.records import NOBODY
from ..maps.terrain import Point
from .rules import Ability
from .world import Order, World

STIM_HEALTH = {"Stimpack": 10, "StimpackMarauder": 20}
BLINK_RANGE = 8
TRANSFUSED_HEALTH = 125
# What the target must be, besides the caster's own and finished.
TARGETS = {"SpawnLarva": "hatchery", "ChronoBoostEnergyCost": "structure", "Transfusion": "regen"}


def pay_energy(world: World, slot: int, ability: Ability) -> None:
    unit = world.units[slot]
    unit["energy"] -= ability.energy
    unit["recharge"] = ability.cooldown or unit["recharge"]


def check_cast(world: World, slot: int, order: Order) -> int:
    unit, player, link = world.units[slot], world.owner(slot), order.ability.row["link"]
    if unit["health"] <= STIM_HEALTH.get(link, 0):
        return results.NotEnoughLife
    if order.target != NOBODY:
        target = world.known(player)[order.target]
        ours = target["owner"] == player.id and target["progress"] >= 1 and target[TARGETS[link]]
        if not ours or (order.target == slot and not unit["structure"]):
            return results.CantTargetThatUnit
    elif order.point:
        x, y = _landing(world, slot, order.point)
        if player.sight[int(y), int(x)] != VISIBLE:
            return results.MustTargetVisibleLocation
    return results.Success


def cast(world: World, slot: int, order: Order) -> None:
    unit, target, ability = world.units[slot], world.units[order.target], order.ability
    pay_energy(world, slot, ability)
    match link := ability.row["link"]:
        case "SpawnLarva":
            target["injected"] += ability.loops
        case "ChronoBoostEnergyCost":
            target["boosted"] = ability.loops
        case "Transfusion":
            target["health"] = min(target["health"] + TRANSFUSED_HEALTH, target["health_max"])
        case "Blink" if order.point:
            unit["x"], unit["y"] = _landing(world, slot, order.point)
            unit["replan"] = 0
        case _:
            unit["health"] -= STIM_HEALTH[link]
            unit["stimmed"] = ability.loops


def _landing(world: World, slot: int, point: Point) -> Point:
    x, y = world.position(slot)
    share = BLINK_RANGE / max(math.dist((x, y), point), BLINK_RANGE)
    return nearest_open(world.ground, x + (point[0] - x) * share, y + (point[1] - y) * share)
