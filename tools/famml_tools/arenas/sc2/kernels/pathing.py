"""Routes over the grid. A flood from the goal serves every unit that is going there."""

import math

import numpy as np
from numpy.typing import NDArray

from . import kernel
from .records import Grid, Record, Records, distance

OPEN, BUILT_ON, CLIFF = 0, 1, 2
UNREACHED = 1 << 30
LOOKAHEAD = 14
LEVEL, CLIFF_WIDTH = 16, 4

Field = NDArray[np.int32]


@kernel
def stamp(ground: Grid, units: Records, for_walking: bool) -> None:
    """Mark the cells under structures and rocks, and for walking those under force fields."""
    for i in range(len(units)):
        unit = units[i]
        if not unit["alive"] or (for_walking and unit["walkable"]):
            continue
        if unit["width"]:
            cover(ground, unit, unit["x"], unit["y"], for_walking, BUILT_ON)
        elif unit["barring"] and for_walking:
            x, y = int(unit["x"]), int(unit["y"])
            for row in range(max(y - 2, 0), min(y + 3, ground.shape[0])):
                for column in range(max(x - 2, 0), min(x + 3, ground.shape[1])):
                    if distance(unit, column + 0.5, row + 0.5) < unit["radius"]:
                        ground[row, column] = max(ground[row, column], BUILT_ON)


@kernel
def cover(ground: Grid, stats: Record, x: float, y: float, for_walking: bool, mark: int) -> None:
    """Mark a footprint. A `slant` makes it a diagonal band, and `rounded` corners are walkable."""
    width, depth, slant = stats["width"], stats["depth"], stats["slant"]
    left, bottom = int(x - width / 2), int(y - depth / 2)
    for row in range(max(bottom, 0), min(bottom + depth, ground.shape[0])):
        for column in range(max(left, 0), min(left + width, ground.shape[1])):
            dx, dy = column + 0.5 - x, row + 0.5 - y
            corner = abs(dx) > width / 2 - 1 and abs(dy) > depth / 2 - 1
            outside = slant and (abs(dx - slant * dy) > 3 or abs(dx + slant * dy) > 9)
            if not (outside or (for_walking and corner and stats["rounded"])):
                ground[row, column] = max(ground[row, column], mark)


@kernel
def widen(ground: Grid, wide: Grid) -> None:
    """Keep open only the cells that are part of an open square of two by two."""
    rows, columns = ground.shape
    for row in range(rows):
        for column in range(columns):
            wide[row, column] = max(ground[row, column], BUILT_ON)
    for row in range(rows - 1):
        for column in range(columns - 1):
            low = ground[row, column] | ground[row, column + 1]
            if not (low | ground[row + 1, column] | ground[row + 1, column + 1]):
                wide[row, column] = wide[row, column + 1] = OPEN
                wide[row + 1, column] = wide[row + 1, column + 1] = OPEN


@kernel
def open_cliffs(ground: Grid, heights: Grid) -> Grid:
    """The ground with a way across each cliff that parts two neighbouring levels."""
    climbable = ground.copy()
    rows, columns = ground.shape
    for row in range(CLIFF_WIDTH + 1, rows - CLIFF_WIDTH - 1):
        for column in range(CLIFF_WIDTH + 1, columns - CLIFF_WIDTH - 1):
            for dy, dx in ((0, 1), (1, 0), (1, 1), (1, -1)):
                for step in range(2, CLIFF_WIDTH + 2 if ground[row, column] == OPEN else 0):
                    if ground[row + dy * (step - 1), column + dx * (step - 1)] == OPEN:
                        break
                    far_row, far_column = row + dy * step, column + dx * step
                    rise = abs(int(heights[far_row, far_column]) - int(heights[row, column]))
                    if ground[far_row, far_column] == OPEN and LEVEL / 2 < rise < 1.5 * LEVEL:
                        for between in range(1, step):
                            climbable[row + dy * between, column + dx * between] = OPEN
    return climbable


@kernel
def nearest_open(ground: Grid, x: float, y: float) -> tuple[float, float]:
    """The point itself if it can be stood on, else the middle of the closest cell that can."""
    if ground[int(y), int(x)] == OPEN:
        return x, y
    rows, columns = ground.shape
    best, best_x, best_y, span = math.inf, x, y, 1
    while best > span * span and span < rows + columns:
        span *= 2
        for row in range(max(int(y) - span, 0), min(int(y) + span + 1, rows)):
            for column in range(max(int(x) - span, 0), min(int(x) + span + 1, columns)):
                dx, dy = column + 0.5 - x, row + 0.5 - y
                if ground[row, column] == OPEN and dx * dx + dy * dy < best:
                    best, best_x, best_y = dx * dx + dy * dy, column + 0.5, row + 0.5
    return best_x, best_y


@kernel
def flood(ground: Grid, x: float, y: float, field: Field, queues: Field) -> None:
    """Number each cell by its steps to the goal, or to the open cells around a covered goal.

    Structures are crossed last, so a unit that is walled off walks up to the wall. A map has a
    rim of cliff, which is why no neighbour needs a bounds check.
    """
    rows, columns = ground.shape
    for cell in range(rows * columns):
        field[cell] = UNREACHED
    open_x, open_y = nearest_open(ground, x, y)
    span = max(abs(int(open_x) - int(x)), abs(int(open_y) - int(y)))
    head = tail = walls = walls_crossed = steps = 0
    for row in range(max(int(y) - span, 0), min(int(y) + span + 1, rows)):
        for column in range(max(int(x) - span, 0), min(int(x) + span + 1, columns)):
            if ground[row, column] == OPEN:
                field[row * columns + column] = 0
                queues[0, tail] = row * columns + column
                tail += 1
    cells = ground.ravel()
    while head < tail or walls_crossed < walls:
        if head < tail:
            cell = queues[0, head]
            head += 1
        else:
            cell = queues[1, walls_crossed]
            walls_crossed += 1
            field[cell] = steps + 1
        steps = field[cell]
        for neighbour in (cell - 1, cell + 1, cell - columns, cell + columns):
            if field[neighbour] != UNREACHED:
                continue
            if cells[neighbour] == OPEN:
                field[neighbour] = steps + 1
                queues[0, tail] = neighbour
                tail += 1
            elif cells[neighbour] == BUILT_ON:
                field[neighbour] = UNREACHED - 1
                queues[1, walls] = neighbour
                walls += 1


@kernel
def can_step(ground: Grid, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Whether a step of under one cell ends in the open and cuts between no two corners."""
    if ground[int(to_y), int(to_x)] != OPEN:
        return False
    return bool(ground[int(y), int(to_x)] == OPEN or ground[int(to_y), int(x)] == OPEN)


@kernel
def is_clear(ground: Grid, x: float, y: float, to_x: float, to_y: float, short: float) -> bool:
    """Whether the straight line is open, up to `short` of its end."""
    length = math.hypot(to_x - x, to_y - y)
    if length <= short:
        return True
    steps = int((length - short) * 4) + 1
    scale = (length - short) / length / steps
    dx, dy = (to_x - x) * scale, (to_y - y) * scale
    for _ in range(steps):
        if not can_step(ground, x, y, x + dx, y + dy):
            return False
        x, y = x + dx, y + dy
    return True


@kernel
def next_corner(ground: Grid, field: Field, x: float, y: float) -> tuple[float, float]:
    """The farthest point down the field that is in a straight line; (x, y) if there is none."""
    columns = ground.shape[1]
    row, column = int(y), int(x)
    corner_x, corner_y = x, y
    for ahead in range(LOOKAHEAD):
        best_row, best_column = row, column
        for r in range(row - 1, row + 2):
            for c in range(column - 1, column + 2):
                lower = field[r * columns + c] < field[best_row * columns + best_column]
                if lower and (ground[r, column] == OPEN or ground[row, c] == OPEN):
                    best_row, best_column = r, c
        if (best_row == row and best_column == column) or ground[best_row, best_column] != OPEN:
            break
        row, column = best_row, best_column
        if ahead > 0 and not is_clear(ground, x, y, column + 0.5, row + 0.5, 0.0):
            break
        corner_x, corner_y = column + 0.5, row + 0.5
    return corner_x, corner_y


def route_length(ground: Grid, start: tuple[float, float], end: tuple[float, float]) -> float:
    """How far it is on foot; 0 if there is no way, as the game reports it."""
    field, queues = np.empty(ground.size, np.int32), np.empty((2, ground.size), np.int32)
    flood(ground, *end, field, queues)
    here = nearest_open(ground, *start)
    length = math.dist(start, here)
    while field[int(here[1]) * ground.shape[1] + int(here[0])] and not is_clear(
        ground, *here, *end, 0.0
    ):
        corner = next_corner(ground, field, *here)
        if corner == here:
            return 0.0
        length += math.dist(here, corner)
        here = corner
    return length + math.dist(here, end)
