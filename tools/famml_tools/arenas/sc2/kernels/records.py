"""The layout of a unit in memory, and the geometry that every kernel shares."""

import math
from enum import IntEnum, auto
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
BUFFS_SHOWN, TIMERS = 3, 3


class Verb(IntEnum):
    """What an ability does. Those up to MORPH are also what a unit can be busy with."""

    STOP = 0
    HOLD = auto()
    # From here to UNLOAD, the unit goes somewhere first.
    ATTACK = auto()
    PATROL = auto()
    MOVE = auto()
    BUILD = auto()
    BOARD = auto()
    CAST = auto()
    LOAD = auto()
    LAND = auto()
    MERGE = auto()
    UNLOAD = auto()
    GATHER = auto()
    RETURN = auto()
    CONSTRUCT = auto()
    REPAIR = auto()
    HEAL = auto()
    CHANNEL = auto()
    RETRY = auto()  # A queued order has come up, and is to be checked and paid for.
    MORPH = auto()
    TRAIN = auto()
    RESEARCH = auto()
    ADDON = auto()
    WARP = auto()
    RALLY = auto()
    SMART = auto()
    HALT = auto()
    DEQUEUE = auto()
    ABORT = auto()
    DEMOLISH = auto()
    BREAK = auto()
    RELAY = auto()


class Gait(IntEnum):
    """Which ground a unit can walk on: a WIDE one needs a gap of two cells."""

    NARROW = 0
    WIDE = 1
    CLIMBING = 2


class Signal(IntEnum):
    NONE = 0
    DONE = 1
    ARRIVED = 2
    STUCK = 3
    BUILT = 4
    DIED = 5
    BORN = 6


def _fields(kind: str, names: str) -> list[tuple[str, str]]:
    return [(name, kind) for name in names.split()]


TRAITS = """structure flying armed worker healer hall refinery mineral geyser bunker walkable rich
tall cloaked inert pylon needs_power needs_creep warpgate battery hatchery larva tumor burrowed
cocoon minor rounded burns strafes stored ghostly barring disguised invulnerable disarmed tower
nydus lab"""
# Only buffs set these. A `watched` unit shows its enemy what it sees; a `pinned` one cannot blink.
STATES = """stimmed boosted injected stunned silenced revealed watched pinned blinded holds_fire
illusory razes"""
# Factors that are 1 unless a table changes them: on the rate of fire, the rate of production, and
# the damage taken from anything and from afar.
FACTORS = "haste tempo frailty ranged_frailty"

# What a unit takes from its type, its owner's research and its buffs. Each unit has its own copy,
# so that a kernel needs one array.
STATS = np.dtype(
    _fields("f8", "health_max energy_max armor radius speed sight build_time food provides")
    + _fields("f8", "shield_max regen rested_regen energy_regen burn creep_speed spread detects")
    + _fields("f4", FACTORS + " shield_armor ranged_armor extra_bonus barrier")
    # Radii: of its power field, of its sensors, of the circle that it guards, and what it adds
    # to the range of its spells, and within which an enemy sets off its autocast.
    + _fields("f4", "power radar zone reach_bonus lure")
    + _fields("i4", "attack_level armor_level shield_level charges buff gait slant hangar")
    + _fields("i4", "kind attributes width depth minerals vespene cargo_size capacity")
    + _fields("i4", "harvest harvest_loops gather_ability return_ability")
    + _fields("?", f"{TRAITS} {STATES}")
)

UNIT = np.dtype(
    STATS.descr
    + _fields("?", "alive unpowered off_creep autocast")
    + _fields("i8", "tag buffs")
    # Each has the bit of a player: who sees it, detects it, sees its blur, and has it on radar.
    + _fields("i1", "seen detected blurred tracked")
    # `inside` is its transport or refinery. `job` is the ability at the head of its queue.
    + _fields("i4", "owner inside addon lifetime signal job cargo stock")
    + _fields("i4", "guise")  # the type that it shows as, if not its own
    + _fields("i4", "hurt_by")  # the player who last damaged it, for the score
    + _fields("f8", "x y facing health shield energy progress cooldown crept growth")
    # Loops left: until abilities are ready, until shields regrow, of a charge, of a barrier, and
    # of being seen for having fired.
    + [("recharge", "f4", TIMERS)]
    + _fields("i4", "shaken dashing screened exposed")
    + _fields("f4", "screen")
    # The buffs that the game shows, and the loop and the length of the one that ends last.
    + [("buff_ids", "i2", BUFFS_SHOWN)]
    + _fields("i4", "buff_end buff_loops")
    # The order in hand. It is fulfilled within `near` of its point; `focus` is whom it shoots.
    + _fields("i4", "verb ability target focus aimed")
    + _fields("f8", "to_x to_y near")
    + _fields("?", "queued fresh casting")
    # How often it has blinked or boarded: a missile that was fired before misses.
    + _fields("i4", "dodges")
    + _fields("f4", "zone_x zone_y")
    # The walk: a goal for this loop, the next corner on the way, and where it was a while ago.
    + _fields("?", "moving")
    + _fields("f8", "goal_x goal_y reach way_x way_y mark_x mark_y was_x was_y")
    + _fields("i4", "replan walked")
    # Harvesting. `source` is a worker's resource, a refinery's geyser or whoever made the unit;
    # `user` works a resource.
    + _fields("i4", "source user contents load timer pause assigned ideal")
    + _fields("?", "load_is_gas")
    + _fields("f8", "owed_minerals owed_vespene"),
    align=True,
)

WEAPON = np.dtype(
    _fields("f8", "damage attacks range period windup bonus min_range")
    + _fields("f8", "against_structures against_shields")
    # What each level of the attack upgrade adds.
    + _fields("f8", "step bonus_step")
    # A missile's speed. Splash lies around the target, or along a `line` that starts at the
    # shooter, or a `sweep` across the target. In a circle it fades outwards, unless it has a
    # `flat` share of the damage.
    + _fields("f8", "flight splash line sweep flat")
    + _fields("i4", "bonus_against bounces")
    + _fields("?", "friendly_fire suicide piercing launches casts"),
    align=True,
)

SHOT = np.dtype(
    _fields("i8", "tag")  # the target's
    + _fields("i4", "due shooter owner kind plane level target dodges")
    + _fields("f8", "extra_bonus from_x from_y x y")
    + _fields("?", "aloft"),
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
