"""Larvae: those that a hatchery grows by itself, and those that a queen injects."""

import math
from collections import Counter

from ..kernels.pathing import nearest_open
from .world import World

NATURAL_LARVAE, MOST_LARVAE = 3, 19
LARVA_LOOPS = 240


def tend(world: World, loops: int) -> None:
    """Let `loops` pass. A hatchery's `pause` counts towards its next larva."""
    halls = world.slots_where("hatchery", True)
    counts = _by_hatchery(world) if halls else Counter()
    for slot in halls:
        hall = world.units[slot]
        if hall["progress"] < 1 or not hall["tempo"]:
            continue
        if hall["pause"] > 0:
            hall["pause"] -= loops
        elif counts[slot] < NATURAL_LARVAE:
            lay(world, slot, 1)
            hall["pause"] = LARVA_LOOPS - loops


def lay(world: World, hall: int, count: int) -> None:
    (x, y), first = world.position(hall), _by_hatchery(world)[hall]
    for index in range(first, min(first + count, MOST_LARVAE)):
        angle = 0.25 * (index % 7 - 3)
        spot = world.terrain.clamp(x + 3.1 * math.sin(angle), y - 3.1 * math.cos(angle))
        spot = nearest_open(world.ground, float(spot[0]), float(spot[1]))
        larva = world.spawn(world.rules.named["Larva"], world.owner(hall).id, spot)
        world.units[larva]["source"] = hall
    world.units[hall]["pause"] = world.units[hall]["pause"] or LARVA_LOOPS


def _by_hatchery(world: World) -> Counter[int]:
    larvae = world.slots_where("kind", world.rules.named["Larva"].id)
    return Counter(world.units["source"][larvae].tolist())
