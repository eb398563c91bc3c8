"""What a player is shown besides units: effects, radar rings, and missiles that have landed."""

import math

import numpy as np
from numpy.typing import NDArray
from s2clientprotocol import raw_pb2 as raw

from ..kernels import kernel
from ..kernels.damage import MISSILES_LANDED, UNDER_WAY
from ..kernels.fog import VISIBLE
from ..kernels.records import NOBODY, Records
from ..maps.terrain import Point
from ..simulation.players import PlayerState
from ..simulation.tags import SLOT_SHIFT, TAG_BASE, find_tag
from ..simulation.world import SLOTS, World

GUARDED_SOON, GUARDED, SPINES = 8, 9, 12
SIEGING = 2554  # the ability by which a Liberator comes to guard a circle
MISSILE_SLOTS = 1024


def add_effects(world: World, player: PlayerState, out: raw.ObservationRaw) -> None:
    def add(effect: int, owner: int, radius: float, *points: Point) -> None:
        held = [point for point in points if world.terrain.holds(*point)]
        if owner == player.id or any(player.sight[int(y), int(x)] == VISIBLE for x, y in held):
            alliance = raw.Self if owner == player.id else raw.Enemy
            positions = [{"x": x, "y": y} for x, y in points]
            out.effects.add(
                effect_id=effect, pos=positions, alliance=alliance, owner=owner, radius=radius
            )

    units = world.units
    for zone in (zone for zone in world.zones if zone.until > world.loop):
        if not zone.tag:
            add(zone.id, zone.owner, zone.radius, zone.point)
        elif (slot := find_tag(units, zone.tag)) != NOBODY:
            add(zone.id, zone.owner, zone.radius, world.position(slot))
    for slot in _marked(units).tolist():
        unit = units[slot]
        if not unit["radar"]:
            radius = world.rules.stats[world.rules.abilities[SIEGING].makes.id]["zone"]
            effect = GUARDED if unit["zone"] else GUARDED_SOON
            add(effect, int(unit["owner"]), radius, (unit["zone_x"], unit["zone_y"]))
        elif unit["progress"] >= 1:  # Both players see a Sensor Tower's ring.
            out.radar.add(pos={"x": unit["x"], "y": unit["y"]}, radius=unit["radar"])
    if not (under_way := world.tally.item(UNDER_WAY)):
        return
    shots = world.shots[0, :under_way]
    lines = world.weapons["line"][shots["owner"], shots["kind"], 0]
    for index in np.flatnonzero(lines).tolist():
        shot = shots[index]
        x, y = shot["from_x"], shot["from_y"]
        angle, steps = math.atan2(shot["y"] - y, shot["x"] - x), range(1, int(lines[index]) + 1)
        spines = [(x + step * math.cos(angle), y + step * math.sin(angle)) for step in steps]
        add(SPINES, int(shot["owner"]), 0.5, *spines)


@kernel
def _marked(units: Records) -> NDArray[np.int64]:
    """The slots of the units that draw a circle."""
    slots, count = np.empty(len(units), np.int64), 0
    for i in range(len(units)):
        unit = units[i]
        if unit["alive"] and (unit["zone"] or unit["radar"] or unit["job"] == SIEGING):
            slots[count], count = i, count + 1
    return slots[:count]


def spent_missiles(world: World, player: PlayerState) -> list[int]:
    """The game reports each missile among the dead, under a tag that no observation has shown."""
    first, player.missiles_mourned = player.missiles_mourned, int(world.tally[MISSILES_LANDED])
    return [
        TAG_BASE + (SLOTS + number % MISSILE_SLOTS << SLOT_SHIFT) + number // MISSILE_SLOTS + 1
        for number in range(first, player.missiles_mourned)
    ]
