"""Who rides in transports, bunkers and the Nydus network, and how they get out."""

import math

from ..kernels.pathing import nearest_open
from ..kernels.records import NOBODY, Verb
from ..maps.terrain import Point
from .world import World

DROP_REACH = 1.5


def doors(world: World, carrier: int) -> list[int]:
    """The carrier itself, or every finished part of its player's Nydus network."""
    units = world.units
    if not units[carrier]["nydus"]:
        return [carrier]
    ours = (units["owner"] == units[carrier]["owner"]) & (units["progress"] >= 1)
    return [slot for slot in world.slots_where("nydus", True) if ours[slot]]


def passengers(world: World, carrier: int) -> list[int]:
    if not world.units[carrier]["capacity"]:
        return []
    return [slot for door in doors(world, carrier) for slot in world.slots_where("inside", door)]


def fits(world: World, slot: int, carrier: int) -> bool:
    unit, hold, traits = world.units[slot], world.units[carrier], world.kind(slot).traits
    if hold["bunker"]:
        welcome = bool(traits & {"infantry", "worker"})
    else:
        welcome = "worker" in traits or hold["nydus"] or not hold["structure"]
    held = unit["burrowed"] or unit["stunned"] or unit["pinned"] or slot in world.jobs
    free = unit["progress"] >= 1 and not (unit["lifetime"] or held)
    ready = hold["progress"] >= 1 and int(hold["verb"]) != Verb.MORPH
    ready &= hold["owner"] == unit["owner"]
    room = 0 < unit["cargo_size"] <= hold["capacity"] - hold["cargo"]
    return bool(welcome and free and ready and room and unit["inside"] == NOBODY)


def take_in(world: World, slot: int, carrier: int) -> None:
    unit = world.units[slot]
    unit["inside"], unit["dodges"] = carrier, unit["dodges"] + 1
    world.unloading.pop(carrier, None)
    recount(world, carrier)


def let_out(world: World, slot: int, carrier: int, towards: Point | None = None) -> bool:
    """False if the transport flies over no ground. A building's door faces `towards`."""
    unit, hold, (x, y) = world.units[slot], world.units[carrier], world.position(carrier)
    if towards and (away := math.dist(towards, (x, y))):
        x, y = x + (towards[0] - x) / away, y + (towards[1] - y) / away
    spot = nearest_open(world.routes.grounds[unit["gait"]], x, y)
    if hold["flying"] and math.dist(spot, (x, y)) > DROP_REACH:
        return False
    world.put(slot, spot)
    unit["inside"] = unit["focus"] = NOBODY
    recount(world, carrier)
    return True


def recount(world: World, carrier: int) -> None:
    units = world.units
    units["cargo"][doors(world, carrier)] = units["cargo_size"][passengers(world, carrier)].sum()
