"""What each player sees now, and remembers from before."""

import math

import numpy as np
from numpy.typing import NDArray

from . import kernel
from .records import NEUTRAL, NOBODY, Grid, Record, Records, distance

HIDDEN, FOGGED, VISIBLE = 0, 1, 2
HALF_A_CLIFF = 8
FOUNDATION_SIGHT = 4.0
TOWER_REACH = 2.5
# Rows of x, y and a radius.
Circles = NDArray[np.float64]


@kernel
def look(
    units: Records, player: int, heights: Grid, sight: Grid, scans: Circles, bare: bool
) -> None:
    """Redraw a player's visibility map. Nothing on the ground sees up a cliff, unless `bare`."""
    rows, columns = sight.shape
    for row in range(rows):
        for column in range(columns):
            sight[row, column] = VISIBLE if bare else min(sight[row, column], FOGGED)
    for scan in scans:
        _light(sight, heights, scan[0], scan[1], scan[2], 255)
    for i in range(len(units)):
        unit = units[i]
        if not unit["alive"] or unit["inside"] != NOBODY:
            continue
        x, y = unit["x"], unit["y"]
        if unit["owner"] == player:
            reach = unit["sight"] if unit["progress"] >= 1 else FOUNDATION_SIGHT
            lofty = unit["flying"] or unit["tall"]
            highest = 255 if lofty else int(heights[int(y), int(x)]) + HALF_A_CLIFF
            _light(sight, heights, x, y, reach, highest)
        elif unit["tower"] and _holders(units, unit) == player:
            _light(sight, heights, x, y, unit["sight"], 255)
        elif unit["watched"] or unit["exposed"]:
            _light(sight, heights, x, y, 1.0, 255)
    notice(units, player, sight, scans)


@kernel
def _light(sight: Grid, heights: Grid, at_x: float, at_y: float, reach: float, top: int) -> None:
    rows, columns = sight.shape
    x, y = int(at_x), int(at_y)
    for row in range(max(y - int(reach), 0), min(y + int(reach) + 1, rows)):
        half = int(math.sqrt((reach + 0.5) ** 2 - (row - y) * (row - y)))
        left, right = max(x - half, 0), min(x + half + 1, columns)
        cells, levels = sight[row, left:right], heights[row, left:right]
        for k in range(len(cells)):
            cells[k] = VISIBLE if levels[k] <= top else cells[k]


@kernel
def _holders(units: Records, tower: Record) -> int:
    """The bits of the players who have a unit on foot beside a watchtower."""
    players = 0
    for i in range(len(units)):
        unit = units[i]
        on_foot = unit["alive"] and not (unit["flying"] or unit["structure"] or unit["burrowed"])
        if on_foot and unit["owner"] != NEUTRAL and unit["inside"] == NOBODY:
            beside = distance(unit, tower["x"], tower["y"]) <= TOWER_REACH + unit["radius"]
            players |= unit["owner"] * beside
    return players


@kernel
def notice(units: Records, player: int, sight: Grid, scans: Circles) -> None:
    """Mark the units that a player sees, sees only as a blur, and has only on radar."""
    has_radar = False
    for i in range(len(units)):
        has_radar |= units[i]["radar"] > 0 and units[i]["owner"] == player
    for i in range(len(units)):
        unit = units[i]
        for_others = ~player
        unit["seen"] &= for_others
        unit["detected"] &= for_others
        unit["blurred"] &= for_others
        unit["tracked"] &= for_others
        if not unit["alive"]:
            continue
        if unit["owner"] == player:
            unit["seen"] |= player
        elif _in_sight(unit, sight):
            secret = unit["cloaked"] or unit["illusory"]
            if secret and (unit["revealed"] or _is_detected(units, unit, player, scans)):
                unit["detected"] |= player
            if unit["detected"] & player or not unit["cloaked"]:
                unit["seen"] |= player
            elif unit["walked"] or not (unit["burrowed"] or unit["structure"]):
                unit["blurred"] |= player
        elif has_radar and not (unit["cloaked"] or unit["width"]):
            unit["tracked"] |= player * _is_within(units, unit, player, True)


@kernel
def _is_detected(units: Records, unit: Record, player: int, scans: Circles) -> bool:
    for scan in scans:
        if distance(unit, scan[0], scan[1]) < scan[2]:
            return True
    return _is_within(units, unit, player, False)


@kernel
def _is_within(units: Records, unit: Record, player: int, by_radar: bool) -> bool:
    """Whether one of the player's detectors reaches it, or else one of their sensor towers."""
    for i in range(len(units)):
        eye = units[i]
        reach = eye["radar"] if by_radar else eye["detects"]
        working = reach and eye["alive"] and eye["progress"] >= 1 and not eye["unpowered"]
        if working and eye["owner"] == player and distance(eye, unit["x"], unit["y"]) < reach:
            return True
    return False


@kernel
def _in_sight(unit: Record, sight: Grid) -> bool:
    """Any cell of a structure gives it away."""
    left, bottom = int(unit["x"] - unit["width"] / 2), int(unit["y"] - unit["depth"] / 2)
    for row in range(bottom, bottom + max(unit["depth"], 1)):
        for column in range(left, left + max(unit["width"], 1)):
            if sight[row, column] == VISIBLE:
                return True
    return False


@kernel
def remember(units: Records, player: int, sight: Grid, known: Records) -> None:
    """Copy what the player sees into `known`. A structure stays there until it is seen gone."""
    for i in range(len(units)):
        unit, memory = units[i], known[i]
        if unit["alive"] and unit["seen"] & player:
            known[i] = unit
            memory["alive"] = unit["owner"] == player or unit["inside"] == NOBODY
        elif memory["alive"]:
            memory["alive"] = memory["width"] > 0 and not _in_sight(memory, sight)
            memory["seen"] = 0
