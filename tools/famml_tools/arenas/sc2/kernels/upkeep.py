"""Healing, regrowth, timers and dying."""

from s2clientprotocol.data_pb2 import Biological, Massive

from . import kernel
from .combat import SCAN_LOOPS, SCAN_RANGE, is_targetable
from .records import (
    LOOPS_PER_DATA_SECOND,
    NEUTRAL,
    NOBODY,
    TIMERS,
    Record,
    Records,
    Signal,
    Verb,
    close_in,
    gap,
)

HEAL_RANGE, HEAL_PER_LOOP, HEALTH_PER_ENERGY = 4.0, 9 / LOOPS_PER_DATA_SECOND, 4
BATTERY_RANGE, BATTERY_PER_LOOP, SHIELD_PER_ENERGY = 6.0, 36 / LOOPS_PER_DATA_SECOND, 3
SHIELD_PER_LOOP = 2 / LOOPS_PER_DATA_SECOND
FIRE_PER_LOOP = 3 / LOOPS_PER_DATA_SECOND
BIOLOGICAL, MASSIVE = 1 << Biological, 1 << Massive


@kernel
def heal(units: Records, loop: int) -> None:
    """A Medivac restores health, and a battery shields."""
    for i in range(len(units)):
        unit = units[i]
        if not (unit["alive"] and unit["healer"]) or unit["unpowered"] or unit["progress"] < 1:
            continue
        reach = BATTERY_RANGE if unit["battery"] else HEAL_RANGE
        if unit["verb"] == Verb.HEAL:
            unit["focus"] = unit["target"]
        elif unit["verb"] > Verb.PATROL:
            continue
        elif not unit["autocast"]:
            unit["focus"] = NOBODY
        elif unit["focus"] == NOBODY and (loop + i) % SCAN_LOOPS == 0 and unit["energy"] >= 5:
            nearest = reach if unit["verb"] == Verb.HOLD else max(reach, SCAN_RANGE)
            for j in range(len(units)):
                if j != i and _can_be_healed(units[j], unit) and gap(unit, units[j]) < nearest:
                    unit["focus"], nearest = j, gap(unit, units[j])
        if unit["focus"] == NOBODY:
            continue
        patient = units[unit["focus"]]
        gone = unit["battery"] and gap(unit, patient) > reach
        if gone or unit["silenced"] or unit["energy"] < 1 or not _can_be_healed(patient, unit):
            unit["focus"] = NOBODY
            if unit["verb"] == Verb.HEAL:
                unit["signal"] = Signal.DONE
        elif unit["battery"]:
            healed = min(BATTERY_PER_LOOP, patient["shield_max"] - patient["shield"])
            patient["shield"] += healed
            unit["energy"] -= healed / SHIELD_PER_ENERGY
        elif close_in(unit, patient, reach):
            healed = min(HEAL_PER_LOOP, patient["health_max"] - patient["health"])
            patient["health"] += healed
            unit["energy"] -= healed / HEALTH_PER_ENERGY


@kernel
def _can_be_healed(unit: Record, healer: Record) -> bool:
    if healer["battery"]:
        wounded = unit["shield"] < unit["shield_max"] and (unit["armed"] or not unit["structure"])
    else:
        living = unit["attributes"] & BIOLOGICAL != 0 and not unit["structure"]
        wounded = living and unit["health"] < unit["health_max"]
    ours = unit["owner"] == healer["owner"] and unit["progress"] >= 1
    return bool(wounded and ours and unit["health"] > 0 and is_targetable(unit, healer["owner"]))


@kernel
def age(units: Records) -> None:
    """Deaths are settled after everyone has fired, so that no slot has the first shot."""
    for i in range(len(units)):
        unit = units[i]
        if not unit["alive"]:
            continue
        if unit["health"] <= 0 or unit["lifetime"] == 1:
            unit["signal"] = Signal.DIED
        elif unit["progress"] >= 1 and unit["owner"] != NEUTRAL:
            _regrow(unit)
            for timer in range(TIMERS):
                unit["recharge"][timer] = max(unit["recharge"][timer] - unit["tempo"], 0.0)
            unit["lifetime"] -= unit["lifetime"] > 0
            unit["shaken"] -= unit["shaken"] > 0
            unit["dashing"] -= unit["dashing"] > 0
            unit["screened"] -= unit["screened"] > 0
            unit["exposed"] -= unit["exposed"] > 0
            if unit["barring"] and _is_trodden_on(units, unit):
                unit["lifetime"] = 1


@kernel
def _is_trodden_on(units: Records, field: Record) -> bool:
    """A massive unit crushes a force field."""
    for j in range(len(units)):
        unit = units[j]
        heavy = unit["alive"] and unit["attributes"] & MASSIVE and not unit["flying"]
        if heavy and unit["inside"] == NOBODY and gap(unit, field) < 0.5:
            return True
    return False


@kernel
def _regrow(unit: Record) -> None:
    unit["energy"] = min(max(unit["energy"] + unit["energy_regen"], 0.0), unit["energy_max"])
    regen = unit["regen"]
    if unit["shaken"] == 0:
        regen += unit["rested_regen"]
        unit["shield"] = min(unit["shield"] + SHIELD_PER_LOOP, unit["shield_max"])
    if unit["burns"] and unit["health"] < unit["health_max"] / 3:
        regen -= FIRE_PER_LOOP
    unit["health"] = min(unit["health"] + regen, unit["health_max"])
