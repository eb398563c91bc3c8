"""What workers do: harvest, construct and repair."""

import math

from . import kernel
from .records import (
    NOBODY,
    STARTING_MINERALS,
    Ledger,
    Record,
    Records,
    Signal,
    Verb,
    close_in,
    distance,
)

TOUCH = 0.1
BASE_RADIUS = 10.0
GAS_LOAD, GAS_LOOPS = 4, 32
RICH_MINERALS, RICH_GAS = 2, 4  # more in each load
# Units here have no inertia. These pauses stand for braking and turning, and set the mining rate.
PAUSE_AT_MINERALS, PAUSE_AT_GAS, PAUSE_AT_HALL = 22, 7, 18
FOUNDATION_HEALTH = 0.1
REPAIR_PRICE = 0.25


@kernel
def count_harvesters(units: Records, resources: int) -> None:
    """The map's resources fill the first slots."""
    for i in range(len(units)):
        unit = units[i]
        unit["assigned"] = 0
        unit["ideal"] = 3 if unit["refinery"] and unit["contents"] and unit["progress"] >= 1 else 0
    for i in range(len(units)):
        unit = units[i]
        harvesting = unit["verb"] == Verb.GATHER or unit["verb"] == Verb.RETURN
        if unit["alive"] and unit["worker"] and harvesting and unit["source"] != NOBODY:
            units[unit["source"]]["assigned"] += 1
    for i in range(len(units)):
        hall = units[i]
        if hall["alive"] and hall["hall"] and hall["progress"] >= 1:
            for j in range(resources):
                if _is_patch_near(units[j], hall["x"], hall["y"]):
                    hall["assigned"] += units[j]["assigned"]
                    hall["ideal"] += 2


@kernel
def _is_patch_near(unit: Record, x: float, y: float) -> bool:
    return bool(unit["mineral"] and unit["contents"] > 0 and distance(unit, x, y) < BASE_RADIUS)


@kernel
def harvest(units: Records, collected: Ledger) -> None:
    for i in range(len(units)):
        unit = units[i]
        if not unit["alive"] or (unit["verb"] != Verb.GATHER and unit["verb"] != Verb.RETURN):
            continue
        if unit["stunned"]:
            continue
        if unit["pause"] > 0:
            unit["pause"] -= 1
        elif unit["verb"] == Verb.RETURN:
            _deliver(units, unit, collected)
        elif unit["source"] == NOBODY:
            _change_patch(units, unit, 1 << 20)
            if unit["source"] == NOBODY:
                unit["signal"] = Signal.DONE
        else:
            _gather(units, unit, i)


@kernel
def _change_patch(units: Records, unit: Record, fewer_than: int) -> None:
    for j in range(len(units)):
        patch = units[j]
        if _is_patch_near(patch, unit["to_x"], unit["to_y"]) and patch["assigned"] < fewer_than:
            unit["source"] = unit["target"] = j
            fewer_than = patch["assigned"]
    if unit["source"] != NOBODY:
        units[unit["source"]]["assigned"] += 1


@kernel
def _gather(units: Records, unit: Record, slot: int) -> None:
    source = units[unit["source"]]
    gas = source["refinery"]
    unit["to_x"], unit["to_y"] = source["x"], source["y"]
    if unit["timer"] > 0:
        unit["timer"] -= 1
        if unit["timer"] == 0:
            _take_load(units, unit, source)
    elif not close_in(unit, source, TOUCH) or source["progress"] < 1:
        return
    elif unit["load"] > 0 and unit["load_is_gas"] == gas:
        unit["verb"], unit["target"] = Verb.RETURN, NOBODY
    elif source["contents"] == 0:
        unit["signal"] = Signal.DONE
    elif not unit["worker"]:  # A MULE shares a patch with whoever is on it.
        unit["timer"] = unit["harvest_loops"]
    elif source["user"] == NOBODY:
        source["user"] = slot
        unit["timer"] = GAS_LOOPS if gas else unit["harvest_loops"]
        unit["inside"] = unit["source"] if gas else NOBODY
    elif not gas and source["assigned"] > 1:
        source["assigned"] -= 1
        _change_patch(units, unit, source["assigned"])


@kernel
def _take_load(units: Records, unit: Record, source: Record) -> None:
    gas = source["refinery"]
    load = GAS_LOAD if gas else unit["harvest"]
    if gas and units[source["source"]]["rich"]:
        load += RICH_GAS
    elif source["rich"] and unit["worker"]:
        load += RICH_MINERALS
    unit["load"] = min(load, source["contents"])
    unit["load_is_gas"], unit["pause"] = gas, PAUSE_AT_GAS if gas else PAUSE_AT_MINERALS
    unit["verb"], unit["target"], unit["inside"] = Verb.RETURN, NOBODY, NOBODY
    source["contents"] -= unit["load"]
    if unit["worker"]:
        source["user"] = NOBODY
    if gas:
        units[source["source"]]["contents"] = source["contents"]
    elif source["contents"] == 0:
        source["signal"] = Signal.DIED
    if unit["queued"]:
        unit["signal"] = Signal.DONE


@kernel
def _deliver(units: Records, unit: Record, collected: Ledger) -> None:
    if unit["target"] == NOBODY:
        nearest = math.inf
        for j in range(len(units)):
            hall = units[j]
            ours = hall["hall"] and hall["alive"] and hall["owner"] == unit["owner"]
            if ours and hall["progress"] >= 1 and distance(unit, hall["x"], hall["y"]) < nearest:
                unit["target"], nearest = j, distance(unit, hall["x"], hall["y"])
    if unit["target"] == NOBODY:
        unit["signal"] = Signal.DONE
    elif close_in(unit, units[unit["target"]], TOUCH):
        collected[unit["owner"], int(unit["load_is_gas"])] += unit["load"]
        unit["load"], unit["pause"] = 0, PAUSE_AT_HALL
        unit["verb"], unit["target"] = Verb.GATHER, unit["source"]
        if unit["queued"]:
            unit["signal"] = Signal.DONE


@kernel
def construct(units: Records, collected: Ledger, spent: Ledger) -> None:
    """Raise and repair. What has no builder, such as a warp-in, is its own target."""
    for i in range(len(units)):
        unit = units[i]
        if not unit["alive"] or (unit["verb"] != Verb.CONSTRUCT and unit["verb"] != Verb.REPAIR):
            continue
        work = units[unit["target"]]
        if work["health"] <= 0 or unit["stunned"] or not close_in(unit, work, 0.5):
            continue
        if unit["verb"] == Verb.REPAIR:
            _repair(unit, work, collected[unit["owner"]], spent[unit["owner"]])
            continue
        gain = work["health_max"] * (1 - FOUNDATION_HEALTH) / work["growth"]
        work["health"] = min(work["health"] + gain, work["health_max"])
        gain = work["shield_max"] * (1 - FOUNDATION_HEALTH) / work["growth"]
        work["shield"] = min(work["shield"] + gain, work["shield_max"])
        work["progress"] += 1 / work["growth"]
        if work["progress"] > 1 - 1e-9:
            work["health"] = min(work["health"] + 1e-6, work["health_max"])
            work["progress"], work["signal"] = 1.0, Signal.BUILT


@kernel
def _repair(unit: Record, work: Record, collected: Ledger, spent: Ledger) -> None:
    share = min(1 / work["build_time"], 1 - work["health"] / work["health_max"])
    minerals = unit["owed_minerals"] + share * REPAIR_PRICE * work["minerals"]
    vespene = unit["owed_vespene"] + share * REPAIR_PRICE * work["vespene"]
    broke = minerals > STARTING_MINERALS + collected[0] - spent[0] or (
        work["vespene"] > 0 and vespene > collected[1] - spent[1]
    )
    if share <= 0 or broke:
        unit["signal"] = Signal.DONE
        return
    spent[0] += int(minerals)
    spent[1] += int(vespene)
    unit["owed_minerals"], unit["owed_vespene"] = minerals % 1, vespene % 1
    work["health"] = min(
        work["health"] + work["health_max"] / work["build_time"], work["health_max"]
    )
