"""The layout of a unit in memory, and the geometry that every kernel shares."""

import math
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import kernel

Records: TypeAlias = NDArray[Any]
Record: TypeAlias = Any
Grid: TypeAlias = NDArray[np.uint8]
Ledger: TypeAlias = NDArray[np.int64]

NOBODY = -1
NEUTRAL = 16
STARTING_MINERALS = 50
LOOPS_PER_SECOND = 22.4
# The game's data counts speeds and periods in seconds of "normal" speed.
LOOPS_PER_DATA_SECOND = 16
STIM_RATE = 1.5


class Verb(IntEnum):
    """What an ability does. Those up to MORPH are also what a unit can be busy with."""

    STOP = 0
    HOLD = 1
    ATTACK = 2
    PATROL = 3
    MOVE = 4
    BUILD = 5
    BOARD = 6
    CAST = 7
    UNLOAD = 8
    GATHER = 9
    RETURN = 10
    CONSTRUCT = 11
    REPAIR = 12
    HEAL = 13
    MORPH = 14
    TRAIN = 15
    RESEARCH = 16
    ADDON = 17
    WARP = 18
    SUMMON = 19
    LOAD = 20
    RALLY = 21
    SMART = 22
    HALT = 23
    DEQUEUE = 24
    ABORT = 25
    DEMOLISH = 26


class Signal(IntEnum):
    NONE = 0
    DONE = 1
    ARRIVED = 2
    STUCK = 3
    BUILT = 4
    DIED = 5


def _fields(kind: str, names: str) -> list[tuple[str, str]]:
    return [(name, kind) for name in names.split()]


TRAITS = """structure flying armed worker healer hall refinery mineral geyser bunker walkable rich
tall cloaked inert pylon needs_power warpgate battery hatchery larva tumor"""

# What a unit takes from its type. Each unit has its own copy, so that a kernel needs one array.
STATS = np.dtype(
    _fields("f8", "health_max energy_max armor radius speed sight build_time food")
    + _fields("f8", "shield_max regen creep_speed spread detects")
    + _fields("i4", "attack_level armor_level shield_level charges buff")
    + _fields("i4", "kind attributes width depth minerals vespene cargo_size capacity")
    + _fields("i4", "harvest harvest_loops gather_ability return_ability")
    + _fields("?", TRAITS)
)

UNIT = np.dtype(
    STATS.descr
    + _fields("?", "alive")
    + _fields("i8", "tag")
    # `seen` has the bit of each player who sees it; `inside` is its transport or refinery.
    + _fields("i4", "owner seen inside addon lifetime signal")
    + _fields("i4", "hurt_by")  # the player who last damaged it, for the score
    + _fields("f8", "x y facing health shield energy progress cooldown crept")
    + _fields("?", "unpowered")
    # Loops left: until its ability is ready, until shields regrow, and of each effect on it.
    + _fields("f8", "recharge")
    + _fields("i4", "shaken stimmed dashing boosted injected")
    # The order in hand. It is fulfilled within `near` of its point; `focus` is whom it shoots.
    + _fields("i4", "verb ability target focus")
    + _fields("f8", "to_x to_y near")
    + _fields("?", "queued")
    # The walk: a goal for this loop, the next corner on the way, and where it was a while ago.
    + _fields("?", "moving")
    + _fields("f8", "goal_x goal_y reach way_x way_y mark_x mark_y")
    + _fields("i4", "replan walked")
    # Harvesting. `source` is a worker's resource or a refinery's geyser; `user` works a resource.
    + _fields("i4", "source user contents load timer pause assigned ideal")
    + _fields("?", "load_is_gas")
    + _fields("f8", "owed_minerals owed_vespene"),
    align=True,
)

WEAPON = np.dtype(
    _fields("f8", "damage attacks range period bonus min_range splash against_structures")
    # What each level of the attack upgrade adds.
    + _fields("f8", "step bonus_step")
    + _fields("i4", "bonus_against bounces")
    + _fields("?", "friendly_fire suicide"),
    align=True,
)


@kernel
def distance(unit: Record, x: float, y: float) -> float:
    dx, dy = unit["x"] - x, unit["y"] - y
    return math.sqrt(dx * dx + dy * dy)


@kernel
def gap(unit: Record, other: Record) -> float:
    """Edge to edge, which is how the game measures range."""
    space: float = distance(unit, other["x"], other["y"]) - unit["radius"] - other["radius"]
    return space


@kernel
def head_for(unit: Record, x: float, y: float, reach: float) -> bool:
    """Whether the unit is within reach of a point. If not, it walks there during this loop."""
    if distance(unit, x, y) <= reach:
        return True
    if abs(unit["goal_x"] - x) + abs(unit["goal_y"] - y) > 1:
        unit["replan"] = 0
    unit["goal_x"], unit["goal_y"], unit["reach"] = x, y, reach
    unit["moving"] = True
    return False


@kernel
def close_in(unit: Record, other: Record, within: float) -> bool:
    return head_for(unit, other["x"], other["y"], unit["radius"] + other["radius"] + within)
