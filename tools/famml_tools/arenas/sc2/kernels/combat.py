"""Choosing targets, winding up and firing."""

import math

import numpy as np
from numpy.typing import NDArray

from . import kernel
from .records import NEUTRAL, NOBODY, Record, Records, Signal, Verb, close_in, distance, gap

SCAN_LOOPS = 4
SCAN_RANGE = 5.5
CHASE_RANGE = 14.0
FARTHEST = CHASE_RANGE + 5
BUNKER_RANGE = 1.0
MELEE_RANGE = 0.1
SLACK = 1.0  # A blow that has begun still lands on a target that has moved this much out of range.
DASH_RANGE, DASH_LOOPS, DASH_RECHARGE = 4.0, 56, 160
EXPOSED_LOOPS = 32


@kernel
def fight(units: Records, weapons: Records, shots: Records, fired: int, loop: int) -> int:
    """Add to the `fired` shots that are under way, and give their new number.

    `weapons[owner, kind]` holds a type's weapon against the ground, then against the air.
    """
    foes, counts = np.empty((3, len(units)), np.int64), np.zeros(3, np.int64)
    for j in range(len(units)):
        enemy = 3 - units[j]["owner"]
        if units[j]["owner"] != NEUTRAL and is_targetable(units[j], enemy):
            foes[enemy, counts[enemy]] = j
            counts[enemy] += 1
    for i in range(len(units)):
        unit = units[i]
        if not (unit["alive"] and unit["armed"]) or unit["progress"] < 1 or unit["unpowered"]:
            continue
        unit["cooldown"] = max(unit["cooldown"] - unit["haste"], -1.0)
        sheltered = unit["inside"] != NOBODY
        passing = unit["strafes"] and unit["verb"] == Verb.MOVE
        busy = unit["verb"] > Verb.PATROL and not passing
        if busy or (sheltered and not units[unit["inside"]]["bunker"]):
            continue
        if unit["disarmed"] or unit["stunned"]:
            unit["focus"] = NOBODY
            continue
        body = units[unit["inside"]] if sheltered else unit
        rooted = sheltered or passing or unit["speed"] == 0 or unit["verb"] == Verb.HOLD
        due = unit["fresh"] or ((loop + i) % SCAN_LOOPS == 0 and unit["aimed"] == 0)
        unit["fresh"] = False
        if unit["verb"] == Verb.ATTACK and unit["target"] != NOBODY:
            unit["focus"] = unit["target"]
        elif unit["holds_fire"] or unit["stored"]:
            unit["focus"] = NOBODY
        elif due and (not unit["worker"] or unit["verb"] >= Verb.ATTACK):
            in_sight = foes[unit["owner"], : counts[unit["owner"]]]
            unit["focus"] = _choose(units, in_sight, weapons, unit, body, rooted)
        if unit["focus"] == NOBODY:
            unit["aimed"] = 0
        elif _engage(units, weapons, unit, body, rooted) and fired < shots.shape[1] - 1:
            fired += _fire(units, weapons, i, shots[0, fired], loop)
    return fired


@kernel
def _engage(units: Records, weapons: Records, unit: Record, body: Record, rooted: bool) -> bool:
    """Get within range of the foe and wind up. True when the shot is ready."""
    foe = units[unit["focus"]]
    weapon = weapon_against(weapons, unit, foe)
    aimed, unit["aimed"] = unit["aimed"], 0
    reach = _range(unit, weapon)
    if not is_targetable(foe, unit["owner"]) or weapon["damage"] == 0:
        unit["focus"] = NOBODY
    elif _can_hit(body, foe, weapon, reach + SLACK * (aimed > 0)):
        if unit["cooldown"] > weapon["windup"]:
            return False
        unit["aimed"] = aimed + 1
        return bool((aimed + 1) * unit["haste"] > weapon["windup"] and unit["cooldown"] <= 0)
    elif rooted:
        unit["focus"] = NOBODY
        if unit["verb"] == Verb.ATTACK:
            unit["target"], unit["signal"] = NOBODY, Signal.DONE
    else:
        close_in(unit, foe, reach)
        ready = unit["charges"] and unit["autocast"] and unit["recharge"][0] == 0
        if ready and gap(unit, foe) < DASH_RANGE:
            unit["dashing"], unit["recharge"][0] = DASH_LOOPS, DASH_RECHARGE
    return False


@kernel
def _range(unit: Record, weapon: Record) -> float:
    reach: float = min(weapon["range"], MELEE_RANGE) if unit["blinded"] else weapon["range"]
    return reach + (BUNKER_RANGE if unit["inside"] != NOBODY else 0.0)


@kernel
def _can_hit(body: Record, foe: Record, weapon: Record, reach: float) -> bool:
    if body["zone"]:
        return bool(distance(foe, body["zone_x"], body["zone_y"]) <= body["zone"])
    return bool(weapon["min_range"] <= max(gap(body, foe), 0.0) <= reach)


@kernel
def plane_of(weapons: Records, unit: Record, foe: Record) -> int:
    """0 for the ground and 1 for the air. A Colossus is in both, and meets the heavier weapon."""
    if not foe["tall"]:
        return int(foe["flying"])
    low, high = weapons[unit["owner"], unit["kind"], 0], weapons[unit["owner"], unit["kind"], 1]
    bonus = high["bonus"] if foe["attributes"] & high["bonus_against"] else 0.0
    return int((high["damage"] + bonus) * high["attacks"] > low["damage"] * low["attacks"])


@kernel
def weapon_against(weapons: Records, unit: Record, foe: Record) -> Record:
    return weapons[unit["owner"], unit["kind"], plane_of(weapons, unit, foe)]


@kernel
def is_targetable(unit: Record, player: int) -> bool:
    present = unit["alive"] and unit["inside"] == NOBODY and not unit["invulnerable"]
    return bool(present and unit["seen"] & player)


@kernel
def _choose(
    units: Records,
    foes: NDArray[np.int64],
    weapons: Records,
    unit: Record,
    body: Record,
    rooted: bool,
) -> int:
    """Threats before the harmless, those in range before the rest, then the present foe."""
    best, best_rank = NOBODY, math.inf
    for j in foes:
        foe = units[j]
        far = abs(foe["x"] - body["x"]) > FARTHEST or abs(foe["y"] - body["y"]) > FARTHEST
        if far or foe["health"] <= 0 or foe["larva"] or foe["disguised"]:
            continue
        weapon = weapon_against(weapons, unit, foe)
        space, reach = max(gap(body, foe), 0.0), _range(unit, weapon)
        present = j == unit["focus"]
        notice = reach if rooted else CHASE_RANGE if present else max(reach + 0.5, SCAN_RANGE)
        if weapon["damage"] == 0 or not _can_hit(body, foe, weapon, notice):
            continue
        harmless = (foe["structure"] or foe["food"] == 0) and not (foe["armed"] or foe["bunker"])
        if weapon["suicide"] and harmless and foe["structure"] and not unit["razes"]:
            continue
        # A unit that cannot get at a threat, for a wall perhaps, hits what it can reach.
        blocked = unit["walked"] > 64 or (present and harmless)
        rank = 100 * harmless + (200 if blocked else 50) * (space > reach) + space - 3 * present
        if rank < best_rank:
            best, best_rank = j, rank
    return best


@kernel
def _fire(units: Records, weapons: Records, shooter: int, shot: Record, loop: int) -> int:
    """How many shots leave: a Carrier sends Interceptors instead, and a Baneling itself."""
    unit = units[shooter]
    foe = units[unit["focus"]]
    plane = plane_of(weapons, unit, foe)
    weapon = weapons[unit["owner"], unit["kind"], plane]
    unit["cooldown"] = weapon["period"] + (unit["cooldown"] if unit["cooldown"] > -1 else 0.0)
    unit["aimed"], unit["exposed"] = 0, EXPOSED_LOOPS
    unit["facing"] = math.atan2(unit["y"] - foe["y"], unit["x"] - foe["x"]) + math.pi
    idle = foe["verb"] == Verb.STOP and foe["focus"] == NOBODY and not foe["holds_fire"]
    provoked = foe["owner"] != unit["owner"] and is_targetable(unit, foe["owner"])
    if idle and provoked and foe["armed"] and not foe["worker"]:
        foe["focus"] = shooter
    if weapon["suicide"]:
        unit["lifetime"] = 1
    if weapon["suicide"] or weapon["launches"] or unit["illusory"]:
        return 0
    aim(units, shooter, unit["focus"], plane, shot)
    away = distance(unit, foe["x"], foe["y"])
    shot["due"] = loop + (int(away / weapon["flight"]) if weapon["flight"] else 0)
    return 1


@kernel
def aim(units: Records, shooter: int, target: int, plane: int, shot: Record) -> None:
    unit, foe = units[shooter], units[target]
    shot["shooter"], shot["owner"], shot["kind"] = shooter, unit["owner"], unit["kind"]
    shot["plane"], shot["level"] = plane, unit["attack_level"]
    shot["extra_bonus"] = unit["extra_bonus"]
    shot["target"], shot["tag"], shot["dodges"] = target, foe["tag"], foe["dodges"]
    shot["from_x"], shot["from_y"], shot["x"], shot["y"] = unit["x"], unit["y"], foe["x"], foe["y"]
    shot["aloft"] = foe["flying"]
