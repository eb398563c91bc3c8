"""Interceptors, which fight whom their Carrier fights and then return to it."""

import math

from . import kernel
from .combat import is_targetable
from .records import NOBODY, Records, Verb, close_in, gap, head_for

LAUNCH_RANGE, LEASH = 8.0, 14.0
LAUNCH_LOOPS = 4
ORBIT, ORBIT_TURN = 2.5, 0.12


@kernel
def escort(units: Records, loop: int) -> None:
    for i in range(len(units)):
        unit = units[i]
        if not (unit["alive"] and unit["stored"] and unit["armed"]) or unit["source"] == NOBODY:
            continue
        carrier = units[unit["source"]]
        quarry = carrier["focus"]
        if quarry == NOBODY and carrier["verb"] == Verb.MOVE:
            quarry = unit["target"]
        docked = unit["inside"] != NOBODY
        reach = LAUNCH_RANGE if docked else LEASH
        if quarry != NOBODY and is_targetable(units[quarry], unit["owner"]):
            foe = units[quarry]
            if gap(carrier, foe) <= reach and not (docked and (loop + i) % LAUNCH_LOOPS):
                unit["inside"], unit["verb"], unit["target"] = NOBODY, Verb.ATTACK, quarry
                if unit["cooldown"] > LAUNCH_LOOPS:
                    angle = i + loop * ORBIT_TURN
                    x, y = foe["x"] + ORBIT * math.cos(angle), foe["y"] + ORBIT * math.sin(angle)
                    head_for(unit, x, y, 0.1)
                continue
        unit["verb"], unit["target"], unit["focus"] = Verb.STOP, NOBODY, NOBODY
        if not docked and close_in(unit, carrier, 0.0):
            unit["inside"], unit["dodges"] = unit["source"], unit["dodges"] + 1
            unit["health"], unit["shield"] = unit["health_max"], unit["shield_max"]
