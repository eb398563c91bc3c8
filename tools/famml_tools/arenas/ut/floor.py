"""A floor of square cells: walls, sight, and the navigation graph that joins the cells."""

import math
from collections import deque

CELL = 200
Cell = tuple[int, int]
Point = tuple[float, float]


def cell_of(x: float, y: float) -> Cell:
    return int(x // CELL), int(y // CELL)


def centre(cell: Cell) -> Point:
    return (cell[0] + 0.5) * CELL, (cell[1] + 0.5) * CELL


class Floor:
    def __init__(self, name: str, plan: str) -> None:
        self.name = name
        self.marks = {
            (column, row): mark
            for row, line in enumerate(plan.split())
            for column, mark in enumerate(line)
            if mark != "#"
        }
        """The cells that are not wall."""
        self.starts = [cell for cell, mark in self.marks.items() if mark == "S"]
        self.links = {cell: self._neighbours(*cell) for cell in self.marks}
        self._ways: dict[Cell, dict[Cell, Cell]] = {}

    def ray(self, x: float, y: float, dx: float, dy: float, limit: float) -> float:
        """How far a line of unit direction runs before it meets a wall; at most `limit`."""
        column, row = cell_of(x, y)
        across, down = (1 if dx > 0 else -1), (1 if dy > 0 else -1)
        wide, tall = CELL / (abs(dx) or 1e-12), CELL / (abs(dy) or 1e-12)
        next_x = abs(column + (dx > 0) - x / CELL) * wide if dx else math.inf
        next_y = abs(row + (dy > 0) - y / CELL) * tall if dy else math.inf
        while True:
            if next_x < next_y:
                reached, next_x, column = next_x, next_x + wide, column + across
            else:
                reached, next_y, row = next_y, next_y + tall, row + down
            if reached >= limit:
                return limit
            if (column, row) not in self.marks:
                return reached

    def clear(self, x: float, y: float, to_x: float, to_y: float) -> bool:
        """Whether no wall stands between two places."""
        apart = math.hypot(to_x - x, to_y - y)
        return not apart or self.ray(x, y, (to_x - x) / apart, (to_y - y) / apart, apart) == apart

    def path(self, start: Cell, goal: Cell) -> list[Cell]:
        """The cells after `start` on a way of fewest steps; empty if there is none."""
        if goal not in self.marks:
            return []
        if goal not in self._ways:
            way, waiting = self._ways.setdefault(goal, {goal: goal}), deque([goal])
            while waiting:
                here = waiting.popleft()
                fresh = [cell for cell in self.links[here] if cell not in way]
                way.update(dict.fromkeys(fresh, here))
                waiting.extend(fresh)
        path = []
        while start != goal and start in self._ways[goal]:
            path.append(start := self._ways[goal][start])
        return path

    def _neighbours(self, column: int, row: int) -> list[Cell]:
        """Straight steps first. A diagonal one may not cut a corner."""
        steps = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)]
        return [
            (column + a, row + b)
            for a, b in steps
            if self.marks.keys() >= {(column + a, row + b), (column + a, row), (column, row + b)}
        ]
