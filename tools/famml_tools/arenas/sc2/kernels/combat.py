"""Choosing targets, shooting, healing and dying."""

import math

import numpy as np
from numpy.typing import NDArray
from s2clientprotocol.data_pb2 import Biological

from famml_core.compiled import kernel

from .records import (
    LOOPS_PER_DATA_SECOND,
    NEUTRAL,
    NOBODY,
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
BUNKER_RANGE = 1.0
LEAST_DAMAGE = 0.5
HEAL_RANGE = 4.0
HEAL_PER_LOOP = 9 / LOOPS_PER_DATA_SECOND
HEALTH_PER_ENERGY = 4
ENERGY_PER_LOOP = 0.5625 / LOOPS_PER_DATA_SECOND
BIOLOGICAL = 1 << Biological


@kernel
def fight(units: Records, weapons: Records, loop: int) -> None:
    """`weapons[kind]` holds a type's weapon against the ground, then against the air."""
    foes, counts = np.empty((3, len(units)), np.int64), np.zeros(3, np.int64)
    for j in range(len(units)):
        enemy = 3 - units[j]["owner"]
        if units[j]["owner"] != NEUTRAL and _exposed(units[j], enemy):
            foes[enemy, counts[enemy]] = j
            counts[enemy] += 1
    for i in range(len(units)):
        unit = units[i]
        if not (unit["alive"] and unit["armed"]) or unit["progress"] < 1:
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
        weapon = weapons[unit["kind"], int(foe["flying"])]
        if not _exposed(foe, unit["owner"]) or weapon["damage"] == 0:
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


@kernel
def _exposed(unit: Record, player: int) -> bool:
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
        if foe["health"] <= 0:
            continue
        weapon = weapons[unit["kind"], int(foe["flying"])]
        space, reach = max(gap(body, foe), 0.0), weapon["range"] + extra
        present = j == unit["focus"]
        notice = reach if rooted else CHASE_RANGE if present else max(reach + 0.5, SCAN_RANGE)
        if weapon["damage"] == 0 or not weapon["min_range"] <= space <= notice:
            continue
        harmless = foe["structure"] and not (foe["armed"] or foe["bunker"])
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
    unit["cooldown"] = weapon["period"] + (unit["cooldown"] if unit["cooldown"] > -1 else 0.0)
    unit["facing"] = math.atan2(unit["y"] - foe["y"], unit["x"] - foe["x"]) + math.pi
    _wound(foe, weapon, 1.0)
    idle = foe["verb"] == Verb.STOP and foe["focus"] == NOBODY
    provoked = foe["owner"] != unit["owner"] and _exposed(unit, foe["owner"])
    if idle and provoked and foe["armed"] and not foe["worker"]:
        foe["focus"] = shooter
    if weapon["splash"] == 0:
        return
    for j in range(len(units)):
        other = units[j]
        spared = other["owner"] == unit["owner"] and not weapon["friendly_fire"]
        if spared or j == shooter or j == unit["focus"] or other["owner"] == NEUTRAL:
            continue
        if other["alive"] and other["inside"] == NOBODY and other["flying"] == foe["flying"]:
            off = (distance(other, foe["x"], foe["y"]) - other["radius"]) / weapon["splash"]
            if off <= 1:
                _wound(other, weapon, 1.0 if off <= 0.375 else 0.5 if off <= 0.625 else 0.25)


@kernel
def _wound(unit: Record, weapon: Record, share: float) -> None:
    bonus = weapon["bonus"] if unit["attributes"] & weapon["bonus_against"] else 0.0
    hit = max((weapon["damage"] + bonus) * share - unit["armor"], LEAST_DAMAGE)
    unit["health"] -= hit * weapon["attacks"]


@kernel
def heal(units: Records, loop: int) -> None:
    for i in range(len(units)):
        unit = units[i]
        if not (unit["alive"] and unit["healer"]):
            continue
        if unit["verb"] == Verb.HEAL:
            unit["focus"] = unit["target"]
        elif unit["verb"] > Verb.PATROL:
            continue
        elif unit["focus"] == NOBODY and (loop + i) % SCAN_LOOPS == 0 and unit["energy"] >= 5:
            nearest = HEAL_RANGE if unit["verb"] == Verb.HOLD else SCAN_RANGE
            for j in range(len(units)):
                if _is_patient(units[j], unit["owner"]) and gap(unit, units[j]) < nearest:
                    unit["focus"], nearest = j, gap(unit, units[j])
        if unit["focus"] == NOBODY:
            continue
        patient = units[unit["focus"]]
        if not _is_patient(patient, unit["owner"]) or unit["energy"] < 1:
            unit["focus"] = NOBODY
            if unit["verb"] == Verb.HEAL:
                unit["signal"] = Signal.DONE
        elif close_in(unit, patient, HEAL_RANGE):
            healed = min(HEAL_PER_LOOP, patient["health_max"] - patient["health"])
            patient["health"] += healed
            unit["energy"] -= healed / HEALTH_PER_ENERGY


@kernel
def _is_patient(unit: Record, player: int) -> bool:
    hurt = 0 < unit["health"] < unit["health_max"] and unit["attributes"] & BIOLOGICAL != 0
    return bool(hurt and unit["owner"] == player and _exposed(unit, player))


@kernel
def age(units: Records) -> None:
    """Deaths are settled after everyone has fired, so that no slot has the first shot."""
    for i in range(len(units)):
        unit = units[i]
        if not unit["alive"]:
            continue
        unit["energy"] = min(unit["energy"] + ENERGY_PER_LOOP, unit["energy_max"])
        if unit["health"] <= 0 or unit["lifetime"] == 1:
            unit["signal"] = Signal.DIED
        elif unit["lifetime"] > 1:
            unit["lifetime"] -= 1
