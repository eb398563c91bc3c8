"""What is raised on a site: structures, and units that warp in."""

import math

from s2clientprotocol import error_pb2 as results

from ..kernels.pathing import nearest_open
from ..kernels.records import NOBODY, Verb, gap
from . import alerts, cargo, production, rallies, tasks
from .placement import SiteChecker
from .world import Order, World

TUMOR_REST = 304
FAST_WARP, SLOW_WARP = 80, 256


def start_building(world: World, slot: int, order: Order) -> None:
    unit, player, ability = world.units[slot], world.owner(slot), order.ability
    assert order.point
    verdict = SiteChecker(world, player, truly=True).judge(ability.makes, order.point)
    if not player.meets(ability):
        verdict = results.BuildTechRequirementsNotMet
    if unit["energy"] < ability.energy or (ability.cooldown and unit["recharge"][0]):
        verdict = results.NotEnoughEnergy
    if verdict != results.Success:
        tasks.fail(world, slot, verdict)
        return
    unit["energy"] -= ability.energy
    world.rest(slot, ability)
    attended = bool(unit["worker"] and world.rules.ability_to(Verb.HALT, int(unit["kind"])))
    if attended:
        structure = world.spawn(ability.makes, player.id, order.point, finished=False)
    else:
        structure = world.grow(ability.makes, player.id, order.point)
    if order.target != NOBODY:
        tap(world, structure, order.target)
    unit["verb"], unit["target"] = Verb.CONSTRUCT, structure
    if ability.makes.row["base"]:
        # A drone becomes what it builds, and the game reports it dead when that is over.
        world.drones[structure] = int(unit["tag"])
        tasks.erase(world, slot, mourned=False)
    elif not attended:
        tasks.finish(world, slot)


def tap(world: World, structure: int, geyser: int) -> None:
    """Join a gas building to its geyser. On a rich one it shows as the rich type."""
    unit = world.units[structure]
    unit["source"], unit["contents"] = geyser, world.units[geyser]["contents"]
    if world.units[geyser]["rich"]:
        unit["guise"] = world.rules.listed[f"{world.kind(structure).name}Rich"].id


def halt(world: World, slot: int) -> None:
    """Call off a builder, or whoever builds this structure."""
    for builder in world.slots_where("target", slot) if world.units[slot]["width"] else [slot]:
        unit = world.units[builder]
        if int(unit["verb"]) == Verb.CONSTRUCT and unit["worker"]:
            tasks.finish(world, builder)


def demolish(world: World, slot: int) -> None:
    """Cancel an unfinished structure. A drone comes back out of it."""
    kind, player, site = world.kind(slot), world.owner(slot), world.position(slot)
    world.refund(player, kind.price, production.CANCEL_REFUND)
    production.remove(world, slot)
    if kind.row["base"]:
        world.spawn(
            world.rules.named[kind.row["base"]], player.id, nearest_open(world.ground, *site)
        )


def complete_structure(world: World, slot: int) -> None:
    """A structure or a warp-in is finished. The builder of a refinery stays to work it."""
    world.complete(slot)
    alerts.built(world, slot)
    production.mourn_drone(world, slot)
    for builder in world.slots_where("target", slot):
        if int(world.units[builder]["verb"]) != Verb.CONSTRUCT:
            continue
        tasks.finish(world, builder)
        if world.units[slot]["refinery"] and int(world.units[builder]["verb"]) == Verb.STOP:
            rallies.send(world, builder, world.position(slot), slot)
    if world.units[slot]["hall"]:
        rallies.to_minerals(world, slot)
    if world.units[slot]["nydus"]:
        cargo.recount(world, slot)
    if world.units[slot]["tumor"]:
        world.transform(slot, world.rules.named["CreepTumorBurrowed"])
        world.units[slot]["recharge"][0] = TUMOR_REST


def warp_in(world: World, gate: int, order: Order) -> None:
    """It is quick under a Warp Prism, or a pylon that also reaches a Nexus or a warp gate."""
    assert order.point
    own = world.units[world.units["alive"] & (world.units["owner"] == world.owner(gate).id)]
    own = own[own["progress"] >= 1]
    fast = any(
        math.dist((pylon["x"], pylon["y"]), order.point) <= pylon["power"]
        and (pylon["flying"] or gap(pylon, building) + pylon["radius"] <= pylon["power"])
        for pylon in own[own["pylon"]]
        for building in own[own["hall"] | own["warpgate"]]
    )
    world.rest(gate, order.ability)
    loops = FAST_WARP if fast else SLOW_WARP
    world.grow(order.ability.makes, world.owner(gate).id, order.point, loops)
