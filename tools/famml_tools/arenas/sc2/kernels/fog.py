"""What each player sees now, and remembers from before."""

import math

from . import kernel
from .records import NOBODY, Grid, Record, Records, distance

HIDDEN, FOGGED, VISIBLE = 0, 1, 2
HALF_A_CLIFF = 8
FOUNDATION_SIGHT = 4.0


@kernel
def look(units: Records, player: int, heights: Grid, sight: Grid, revealed: bool) -> None:
    """Redraw a player's visibility map. Nothing on the ground sees up a cliff."""
    rows, columns = sight.shape
    for row in range(rows):
        for column in range(columns):
            sight[row, column] = VISIBLE if revealed else min(sight[row, column], FOGGED)
    for i in range(len(units)):
        unit = units[i]
        if not unit["alive"] or unit["owner"] != player or unit["inside"] != NOBODY:
            continue
        x, y = int(unit["x"]), int(unit["y"])
        reach = unit["sight"] if unit["progress"] >= 1 else FOUNDATION_SIGHT
        highest = 255 if unit["flying"] else int(heights[y, x]) + HALF_A_CLIFF
        for row in range(max(y - int(reach), 0), min(y + int(reach) + 1, rows)):
            half = int(math.sqrt((reach + 0.5) ** 2 - (row - y) * (row - y)))
            left, right = max(x - half, 0), min(x + half + 1, columns)
            cells, levels = sight[row, left:right], heights[row, left:right]
            for k in range(len(cells)):
                cells[k] = VISIBLE if levels[k] <= highest else cells[k]
    for i in range(len(units)):
        unit = units[i]
        ours = unit["owner"] == player
        if unit["alive"] and (ours or (_in_sight(unit, sight) and _shows(units, unit, player))):
            unit["seen"] |= player
        else:
            unit["seen"] &= ~player


@kernel
def _shows(units: Records, unit: Record, player: int) -> bool:
    """Whether it is uncloaked, or within reach of one of the player's detectors."""
    if not unit["cloaked"]:
        return True
    for i in range(len(units)):
        eye = units[i]
        working = eye["alive"] and eye["progress"] >= 1 and not eye["unpowered"]
        ours = working and eye["owner"] == player
        if ours and distance(eye, unit["x"], unit["y"]) < eye["detects"]:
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
            memory["alive"] = memory["structure"] and not _in_sight(memory, sight)
            memory["seen"] = 0
