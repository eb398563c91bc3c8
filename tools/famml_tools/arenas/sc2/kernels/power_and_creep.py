"""What structures lay on the ground around them: pylon power and creep."""

from . import kernel
from .fog import HALF_A_CLIFF
from .pathing import OPEN
from .records import LOOPS_PER_DATA_SECOND, NOBODY, Grid, Records, distance

FIRST_CREEP, CREEP_PER_LOOP = 3.5, 0.0125
WITHERING_PER_LOOP = 3 / LOOPS_PER_DATA_SECOND


@kernel
def is_powered(units: Records, heights: Grid, player: int, x: float, y: float) -> bool:
    """A pylon powers its own level and those below it."""
    for i in range(len(units)):
        unit = units[i]
        if unit["pylon"] and unit["alive"] and unit["owner"] == player and unit["progress"] >= 1:
            highest = int(heights[int(unit["y"]), int(unit["x"])]) + HALF_A_CLIFF
            below = unit["flying"] or heights[int(y), int(x)] <= highest
            if below and distance(unit, x, y) <= unit["power"]:
                return True
    return False


@kernel
def power(units: Records, heights: Grid) -> None:
    for i in range(len(units)):
        unit = units[i]
        if unit["alive"] and unit["needs_power"]:
            unit["unpowered"] = not is_powered(
                units, heights, int(unit["owner"]), unit["x"], unit["y"]
            )


@kernel
def spread(units: Records, heights: Grid, ground: Grid, creep: Grid, loops: int) -> None:
    """Lay creep around each source, `loops` after the last time. It does not cross a cliff."""
    rows, columns = creep.shape
    for i in range(len(units)):
        unit = units[i]
        if not (unit["alive"] and unit["spread"] > 0) or unit["progress"] < 1 or unit["walked"]:
            continue
        reach = min(max(unit["crept"], FIRST_CREEP) + CREEP_PER_LOOP * loops, unit["spread"])
        unit["crept"] = reach
        x, y, span = int(unit["x"]), int(unit["y"]), int(reach)
        for row in range(max(y - span, 0), min(y + span + 1, rows)):
            for column in range(max(x - span, 0), min(x + span + 1, columns)):
                near = (row - y) * (row - y) + (column - x) * (column - x) <= reach * reach
                level = (
                    abs(float(heights[row, column]) - float(heights[y, x])) <= 1.5 * HALF_A_CLIFF
                )
                if near and level and ground[row, column] == OPEN:
                    creep[row, column] = 1


@kernel
def recede(creep: Grid) -> None:
    """Take away the outermost cells. `spread` puts back those that still have a source."""
    before = creep.copy()
    for row in range(1, creep.shape[0] - 1):
        for column in range(1, creep.shape[1] - 1):
            across = before[row, column - 1] & before[row, column + 1]
            creep[row, column] &= across & before[row - 1, column] & before[row + 1, column]


@kernel
def wither(units: Records, creep: Grid, loops: int) -> None:
    """Off creep, a structure that needs it loses life, and a larva with no hatchery dies."""
    for i in range(len(units)):
        unit = units[i]
        if not unit["alive"] or creep[int(unit["y"]), int(unit["x"])]:
            continue
        if unit["needs_creep"]:
            unit["health"] -= WITHERING_PER_LOOP * loops
        elif unit["larva"] and not unit["cocoon"] and unit["source"] == NOBODY:
            unit["lifetime"] = 1
