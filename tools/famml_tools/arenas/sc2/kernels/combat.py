"""Choosing targets and shooting."""

import math

import numpy as np
from numpy.typing import NDArray

from . import kernel
from .records import (
    NEUTRAL,
    NOBODY,
    STIM_RATE,
    Record,
    Records,
    Signal,
    Verb,
    close_in,
    distance,
    gap,
)

SCAN_LOOPS = 4
SCAN_RANGE = 5.5
CHASE_RANGE = 14.0
FARTHEST = CHASE_RANGE + 5
BUNKER_RANGE = 1.0
LEAST_DAMAGE = 0.5
SHIELD_DELAY = 160
BOUNCE_RANGE, BOUNCE_SHARE = 3.0, 1 / 3
DASH_RANGE, DASH_LOOPS, DASH_RECHARGE = 4.0, 56, 160


@kernel
def fight(units: Records, weapons: Records, loop: int) -> None:
    """`weapons[owner, kind]` holds a type's weapon against the ground, then against the air."""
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
        unit["cooldown"] = max(unit["cooldown"] - 1, -1.0)
        sheltered = unit["inside"] != NOBODY
        if unit["verb"] > Verb.PATROL or (sheltered and not units[unit["inside"]]["bunker"]):
            continue
        body = units[unit["inside"]] if sheltered else unit
        extra = BUNKER_RANGE if sheltered else 0.0
        rooted = sheltered or unit["speed"] == 0 or unit["verb"] == Verb.HOLD
        if unit["verb"] == Verb.ATTACK and unit["target"] != NOBODY:
            unit["focus"] = unit["target"]
        elif (loop + i) % SCAN_LOOPS == 0 and (not unit["worker"] or unit["verb"] >= Verb.ATTACK):
            in_sight = foes[unit["owner"], : counts[unit["owner"]]]
            unit["focus"] = _choose(units, in_sight, weapons, unit, body, extra, rooted)
        if unit["focus"] == NOBODY:
            continue
        foe = units[unit["focus"]]
        weapon = weapon_against(weapons, unit, foe)
        if not is_targetable(foe, unit["owner"]) or weapon["damage"] == 0:
            unit["focus"] = NOBODY
        elif weapon["min_range"] <= max(gap(body, foe), 0.0) <= weapon["range"] + extra:
            if unit["cooldown"] <= 0:
                _shoot(units, i, weapon)
        elif rooted:
            unit["focus"] = unit["target"] = NOBODY
            if unit["verb"] == Verb.ATTACK:
                unit["signal"] = Signal.DONE
        else:
            close_in(unit, foe, weapon["range"])
            if unit["charges"] and unit["recharge"] == 0 and gap(unit, foe) < DASH_RANGE:
                unit["dashing"], unit["recharge"] = DASH_LOOPS, DASH_RECHARGE


@kernel
def weapon_against(weapons: Records, unit: Record, foe: Record) -> Record:
    """A Colossus is tall enough for weapons that hit only the air."""
    owner, kind = unit["owner"], unit["kind"]
    aloft = foe["flying"] or (foe["tall"] and weapons[owner, kind, 0]["damage"] == 0)
    return weapons[owner, kind, 1 if aloft else 0]


@kernel
def is_targetable(unit: Record, player: int) -> bool:
    return bool(unit["alive"] and unit["seen"] & player and unit["inside"] == NOBODY)


@kernel
def _choose(
    units: Records,
    foes: NDArray[np.int64],
    weapons: Records,
    unit: Record,
    body: Record,
    extra: float,
    rooted: bool,
) -> int:
    """Threats before the harmless, those in range before the rest, then the present foe."""
    best, best_rank = NOBODY, math.inf
    for j in foes:
        foe = units[j]
        far = abs(foe["x"] - body["x"]) > FARTHEST or abs(foe["y"] - body["y"]) > FARTHEST
        if far or foe["health"] <= 0 or foe["larva"]:
            continue
        weapon = weapon_against(weapons, unit, foe)
        space, reach = max(gap(body, foe), 0.0), weapon["range"] + extra
        present = j == unit["focus"]
        notice = reach if rooted else CHASE_RANGE if present else max(reach + 0.5, SCAN_RANGE)
        if weapon["damage"] == 0 or not weapon["min_range"] <= space <= notice:
            continue
        harmless = (foe["structure"] or foe["food"] == 0) and not (foe["armed"] or foe["bunker"])
        # A unit that cannot get at a threat, for a wall perhaps, hits what it can reach.
        blocked = unit["walked"] > 64 or (present and harmless)
        rank = 100 * harmless + (200 if blocked else 50) * (space > reach) + space - 3 * present
        if rank < best_rank:
            best, best_rank = j, rank
    return best


@kernel
def _shoot(units: Records, shooter: int, weapon: Record) -> None:
    unit = units[shooter]
    foe = units[unit["focus"]]
    period = weapon["period"] / (STIM_RATE if unit["stimmed"] else 1.0)
    unit["cooldown"] = period + (unit["cooldown"] if unit["cooldown"] > -1 else 0.0)
    unit["facing"] = math.atan2(unit["y"] - foe["y"], unit["x"] - foe["x"]) + math.pi
    _wound(foe, weapon, unit["attack_level"], 1.0)
    foe["hurt_by"] = unit["owner"]
    idle = foe["verb"] == Verb.STOP and foe["focus"] == NOBODY
    provoked = foe["owner"] != unit["owner"] and is_targetable(unit, foe["owner"])
    if idle and provoked and foe["armed"] and not foe["worker"]:
        foe["focus"] = shooter
    if weapon["suicide"]:
        unit["lifetime"] = 1
    if weapon["splash"] == 0 and weapon["bounces"] == 0:
        return
    centre, bounces, share = unit if weapon["suicide"] else foe, weapon["bounces"], 1.0
    for j in range(len(units)):
        other = units[j]
        spared = other["owner"] == unit["owner"] and not weapon["friendly_fire"]
        if spared or j == shooter or j == unit["focus"] or other["owner"] == NEUTRAL:
            continue
        if not other["alive"] or other["inside"] != NOBODY:
            continue
        away = distance(other, centre["x"], centre["y"]) - other["radius"]
        if bounces and away <= BOUNCE_RANGE:
            bounces, share = bounces - 1, share * BOUNCE_SHARE
        elif weapon["splash"] and away <= weapon["splash"] and other["flying"] == foe["flying"]:
            off = 0.0 if weapon["suicide"] else away / weapon["splash"]
            share = 1.0 if off <= 0.375 else 0.5 if off <= 0.625 else 0.25
        else:
            continue
        _wound(other, weapon, unit["attack_level"], share)
        other["hurt_by"] = unit["owner"]


@kernel
def _wound(unit: Record, weapon: Record, level: int, share: float) -> None:
    """Shields take a hit first, and armour counts only against what gets through."""
    damage = weapon["damage"] + level * weapon["step"]
    if unit["structure"] and weapon["against_structures"]:
        damage = weapon["against_structures"] + unit["armor"]
    elif unit["attributes"] & weapon["bonus_against"]:
        damage += weapon["bonus"] + level * weapon["bonus_step"]
    unit["shaken"] = SHIELD_DELAY
    for _ in range(int(weapon["attacks"])):
        hit = damage * share
        if unit["shield"] > 0:
            hit = max(hit - unit["shield_level"], LEAST_DAMAGE)
            absorbed = min(hit, unit["shield"])
            unit["shield"] -= absorbed
            unit["health"] -= max(hit - absorbed - unit["armor"], 0.0)
        else:
            unit["health"] -= max(hit - unit["armor"], LEAST_DAMAGE)
