"""Which units have a reason to use an ability by themselves."""

import numpy as np
from numpy.typing import NDArray

from . import kernel
from .combat import is_targetable
from .records import NOBODY, Record, Records, Verb, gap


@kernel
def tempted(units: Records) -> NDArray[np.int64]:
    """The slots worth a closer look, among them those whose energy a buff has used up."""
    slots, count = np.empty(len(units), np.int64), 0
    for i in range(len(units)):
        unit = units[i]
        if not unit["alive"] or unit["progress"] < 1:
            continue
        drained = unit["energy_regen"] < 0 and unit["energy"] == 0
        if drained or (unit["autocast"] and _has_cause(units, unit)):
            slots[count] = i
            count += 1
    return slots[:count]


@kernel
def _has_cause(units: Records, unit: Record) -> bool:
    if unit["hangar"] or (unit["needs_power"] and not unit["healer"]):  # a Carrier or a Gateway
        return bool(unit["job"] == 0 and (unit["structure"] or unit["stock"] < unit["hangar"]))
    free = unit["verb"] <= Verb.PATROL and unit["inside"] == NOBODY and not unit["casting"]
    if not (free and unit["lure"] and unit["recharge"][0] == 0):
        return False
    for j in range(len(units)):
        other = units[j]
        if unit["harvest"]:  # It repairs.
            wanted = other["owner"] == unit["owner"] and other["health"] < other["health_max"]
        else:
            wanted = other["owner"] == 3 - unit["owner"]
        if wanted and is_targetable(other, unit["owner"]) and gap(unit, other) <= unit["lure"]:
            return True
    return False
