"""Units in one another's way: friends make room, and enemies do not."""

import math

import numpy as np

from . import kernel
from .movement import slide
from .records import NOBODY, Grid, Record, Records, Signal, Verb, distance, gap

HARDEST_SHOVE = 0.12
PATCH = 2  # the width of the widest unit on foot
MOST_CLASHES = 2048
CLASH_MARGIN, SQUEEZE = 0.3, 0.05


@kernel
def jostle(units: Records, grounds: Grid) -> None:
    """Push overlapping units apart. Harvesters pass through everyone, as in the game."""
    # Each patch of the map chains its units, so that only neighbours are compared.
    rows, columns = grounds.shape[1] // PATCH + 3, grounds.shape[2] // PATCH + 3
    latest = np.full((rows, columns), NOBODY, np.int16)
    earlier = np.empty(len(units), np.int16)
    clashes, count = np.empty((MOST_CLASHES, 2), np.int16), 0
    for i in range(len(units)):
        unit = units[i]
        if not _takes_room(unit):
            continue
        row, column = int(unit["y"]) // PATCH + 1, int(unit["x"]) // PATCH + 1
        for near in range(9):
            j = latest[row + near // 3 - 1, column + near % 3 - 1]
            while j != NOBODY:
                other = units[j]
                if unit["flying"] != other["flying"]:
                    pass
                elif unit["owner"] == other["owner"] or unit["flying"]:
                    _make_room(unit, other, grounds, i)
                elif count < MOST_CLASHES and gap(unit, other) < CLASH_MARGIN:
                    clashes[count, 0], clashes[count, 1] = i, j
                    count += 1
                j = earlier[j]
        earlier[i], latest[row, column] = latest[row, column], i
    for clash in range(count):
        _block(units[clashes[clash, 0]], units[clashes[clash, 1]], grounds)
    for i in range(len(units)):
        units[i]["was_x"], units[i]["was_y"] = units[i]["x"], units[i]["y"]


@kernel
def _takes_room(unit: Record) -> bool:
    harvesting = unit["verb"] == Verb.GATHER or unit["verb"] == Verb.RETURN
    absent = unit["ghostly"] or unit["larva"] or unit["burrowed"] or unit["barring"] or harvesting
    return bool(unit["alive"] and not absent and not unit["width"] and unit["inside"] == NOBODY)


@kernel
def _make_room(unit: Record, other: Record, grounds: Grid, slot: int) -> None:
    dx, dy = unit["x"] - other["x"], unit["y"] - other["y"]
    clearance = unit["radius"] + other["radius"]
    if dx * dx + dy * dy >= clearance * clearance or unit["structure"] or other["structure"]:
        return
    apart = math.sqrt(dx * dx + dy * dy)
    shove = min((clearance - apart) / 2, HARDEST_SHOVE)
    dx, dy = (dx / apart, dy / apart) if apart > 0 else (math.cos(slot), math.sin(slot))
    _give_way(unit, other, grounds[unit["gait"]], dx * shove, dy * shove)
    _give_way(other, unit, grounds[other["gait"]], -dx * shove, -dy * shove)


@kernel
def _block(unit: Record, other: Record, grounds: Grid) -> None:
    """The one that came on slips round the other, or goes back if there is no room for that."""
    if distance(unit, unit["was_x"], unit["was_y"]) < distance(
        other, other["was_x"], other["was_y"]
    ):
        unit, other = other, unit
    overlap, apart = -gap(unit, other), distance(unit, other["x"], other["y"])
    if overlap <= 0 or unit["speed"] == 0:
        return
    dx, dy = unit["x"] - other["x"], unit["y"] - other["y"]
    dx, dy = (dx / apart, dy / apart) if apart > 0 else (1.0, 0.0)
    from_x, from_y = unit["was_x"] - other["x"], unit["was_y"] - other["y"]
    push = min(overlap, 0.9)
    slide(unit, grounds[unit["gait"]], dx * push, dy * push)
    squeezed = gap(unit, other) < -SQUEEZE and math.hypot(from_x, from_y) > apart
    if squeezed or dx * from_x + dy * from_y < 0:
        unit["x"], unit["y"] = unit["was_x"], unit["was_y"]


@kernel
def _give_way(unit: Record, other: Record, ground: Grid, dx: float, dy: float) -> None:
    if unit["speed"] == 0 or unit["verb"] == Verb.HOLD or unit["verb"] >= Verb.CONSTRUCT:
        return
    slide(unit, ground, dx, dy)
    # A crowd cannot all stand on one point: to touch someone who got there is to arrive.
    going = unit["verb"] == Verb.MOVE or unit["verb"] == Verb.ATTACK
    free = unit["target"] == NOBODY and unit["focus"] == NOBODY
    same = unit["to_x"] == other["to_x"] and unit["to_y"] == other["to_y"]
    close = distance(unit, unit["to_x"], unit["to_y"]) < 6
    if going and free and same and close and other["verb"] == Verb.STOP:
        unit["signal"] = Signal.ARRIVED
