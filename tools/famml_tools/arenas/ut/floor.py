"""The ground of a level, in square cells: its walls, its heights, and what they hide."""

import math
from collections.abc import Sequence
from typing import Any

from famml_bots.gamebots.codec import Vector

CELL = 200
RADIUS, HALF_HEIGHT, EYES = 25, 44, 38
"""A pawn is a cylinder. Every height is that of the centre of a pawn who stands there."""
STOREY = 50
"""The height of one unit in a level's file."""
PIT = -1000

Cell = tuple[int, int]
Point = tuple[float, float]
Plane = tuple[float, float, float]
"""The height at the origin, and the rise along x and along y."""

_WALL = math.inf, 0, 0
_RAMPS = {"-": (1, 0), "|": (0, 1)}


def cell_of(x: float, y: float) -> Cell:
    return int(x // CELL), int(y // CELL)


def centre(cell: Cell) -> Point:
    return (cell[0] + 0.5) * CELL, (cell[1] + 0.5) * CELL


class Floor:
    """Takes the keys of a level's file, which `tables/levels/README.md` explains."""

    def __init__(
        self,
        name: str,
        plan: str,
        heights: str = "",
        pads: Sequence[str] = (),
        teleporters: Sequence[str] = (),
    ) -> None:
        self.name, self.marks = name, _cells(plan)
        """The cells that are not wall."""
        self.starts = self.marked("S")
        digits = _cells(heights) or dict.fromkeys(self.marks, "0")
        self.planes = {cell: _plane(digits, cell) for cell in self.marks}
        """Lifts and doors change these: a shut door has none, like a wall."""
        self.places = {cell: (*centre(cell), self.height(cell, *centre(cell))) for cell in digits}
        """The middle of each cell, with lifts down."""
        cells = {mark: cell for cell, mark in self.marks.items()}
        self.pads = {cells[pair[0]]: cells[pair[1]] for pair in pads}
        self.teleporters = {cells[pair[0]]: cells[pair[1]] for pair in teleporters}

    def marked(self, marks: str) -> list[Cell]:
        return [cell for wanted in marks for cell, mark in self.marks.items() if mark == wanted]

    def height(self, cell: Cell, x: float, y: float) -> float:
        base, along_x, along_y = self.planes.get(cell, _WALL)
        return base + along_x * x + along_y * y

    def ground(self, x: float, y: float) -> float:
        """What a pawn would stand on here: the highest ground under any part of it."""
        left, right = (x - RADIUS) // CELL, (x + RADIUS) // CELL
        top, bottom = (y - RADIUS) // CELL, (y + RADIUS) // CELL
        planes: dict[Any, Plane] = self.planes
        highest = -math.inf
        for column in (left,) if left == right else (left, right):
            for row in (top,) if top == bottom else (top, bottom):
                base, along_x, along_y = planes.get((column, row), _WALL)
                if (height := base + along_x * x + along_y * y) > highest:
                    highest = height
        return highest

    def ray(self, start: Vector, way: Vector, limit: float) -> float:
        """How far a line of unit direction runs before it meets wall or ground; at most `limit`."""
        (x, y, z), (dx, dy, dz), planes = start, way, self.planes
        column, row = cell_of(x, y)
        across, down = (1 if dx > 0 else -1), (1 if dy > 0 else -1)
        wide, tall = CELL / (abs(dx) or 1e-12), CELL / (abs(dy) or 1e-12)
        next_x = abs(column + (dx > 0) - x / CELL) * wide if dx else math.inf
        next_y = abs(row + (dy > 0) - y / CELL) * tall if dy else math.inf
        entered, above, climb, last = 0.0, 0.0, 0.0, None
        while plane := planes.get((column, row)):
            if plane != last:
                base, along_x, along_y = last = plane
                above = z + HALF_HEIGHT - base - along_x * x - along_y * y
                climb = dz - along_x * dx - along_y * dy
                if above + climb * entered < 0:
                    break
            if next_x < next_y:
                entered, next_x, column = next_x, next_x + wide, column + across
            else:
                entered, next_y, row = next_y, next_y + tall, row + down
            if above + climb * entered < 0:
                return min(-above / climb, limit)
            if entered >= limit:
                return limit
        return entered

    def clear(self, start: Vector, end: Vector) -> bool:
        """Whether nothing stands between two places."""
        if not (apart := math.dist(start, end)):
            return True
        (x, y, z), (to_x, to_y, to_z) = start, end
        way = (to_x - x) / apart, (to_y - y) / apart, (to_z - z) / apart
        return self.ray(start, way, apart) == apart


def _cells(grid: str) -> dict[Cell, str]:
    return {
        (column, row): mark
        for row, line in enumerate(grid.split())
        for column, mark in enumerate(line)
        if mark != "#"
    }


def _plane(digits: dict[Cell, str], cell: Cell) -> Plane:
    """A ramp runs evenly between the level cells at its two ends."""
    if (digit := digits[cell]) not in _RAMPS:
        return PIT if digit == "~" else STOREY * int(digit, 36), 0, 0
    (a, b), first, last = _RAMPS[digit], cell, cell
    while digits[first] == digit:
        first = first[0] - a, first[1] - b
    while digits[last] == digit:
        last = last[0] + a, last[1] + b
    begins, ends = CELL * (a * first[0] + b * first[1] + 1), CELL * (a * last[0] + b * last[1])
    base = _plane(digits, first)[0]
    rise = (_plane(digits, last)[0] - base) / (ends - begins)
    return base - rise * begins, rise * a, rise * b
