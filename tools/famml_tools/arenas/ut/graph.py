"""A level's navigation graph, with a point in each cell, described in UT2004's terms."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from famml_bots.gamebots.codec import Flag, Vector
from famml_tools.arenas.ut.floor import CELL, PIT, STOREY, Cell, Floor
from famml_tools.arenas.ut.pawn import GRAVITY, JUMP_HEIGHT, SPEED, STEP

STRAIGHT = (1, 0), (0, 1), (-1, 0), (0, -1)
DIAGONAL = (1, 1), (1, -1), (-1, 1), (-1, -1)
WIDEST_GAP = 2
"""The cells that a link to a jump spot may cross."""
CLASSES = {"S": "PlayerStart", "E": "LiftCenter", "D": "Door", "X": "Door"}
CLASSES |= dict.fromkeys("JT", "JumpSpot")


class Link(NamedTuple):
    flags: int
    simple: bool = True
    """Whether a pawn gets across by running, and by jumping when a ledge stops it."""
    needed_jump: Vector | None = None


class Graph:
    def __init__(self, floor: Floor) -> None:
        self.floor = floor
        self.places = {cell: place for cell, place in floor.places.items() if place[2] > PIT}
        self.exits = {
            lift: sorted(self._around(lift), key=lambda cell: self.places[cell][2])
            for lift in floor.marked("E")
        }
        """A lift's exits: where it rests, where it stops, and any that only a jump reaches."""
        self.classes = {cell: CLASSES.get(floor.marks[cell], "PathNode") for cell in self.places}
        self.classes |= {cell: "LiftExit" for cells in self.exits.values() for cell in cells}
        self.classes |= dict.fromkeys(floor.pads, "UTJumpPad")
        self.classes |= {cell: "Teleporter" for pair in floor.teleporters.items() for cell in pair}
        self.ids = {
            cell: f"{floor.name}.{kind}{number}"
            for number, (cell, kind) in enumerate(self.classes.items())
        }
        self.links = {cell: dict(self._links(cell)) for cell in self.places}
        self._into = defaultdict(list)
        for cell, links in self.links.items():
            for end in (end for end, link in links.items() if link.simple):
                self._into[end].append(cell)
        self._ways: dict[Cell, dict[Cell, Cell]] = {}

    def mover_id(self, cell: Cell) -> str:
        return f"{self.floor.name}.Mover{self.floor.marked('EDX').index(cell)}"

    def path(self, start: Cell, goal: Cell) -> list[Cell]:
        """The cells after `start` on a way of fewest simple links; empty if there is none."""
        if goal not in self.places:
            return []
        if goal not in self._ways:
            way, waiting = self._ways.setdefault(goal, {goal: goal}), deque([goal])
            while waiting:
                here = waiting.popleft()
                fresh = [cell for cell in self._into[here] if cell not in way]
                fresh.sort(key=lambda cell: math.dist(cell, here))
                way.update(dict.fromkeys(fresh, here))
                waiting.extend(fresh)
        path = []
        while start != goal and start in self._ways[goal]:
            path.append(start := self._ways[goal][start])
        return path

    def _links(self, cell: Cell) -> Iterator[tuple[Cell, Link]]:
        floor, (column, row) = self.floor, cell
        if cell in floor.pads:
            yield floor.pads[cell], Link(Flag.SPECIAL | Flag.FORCED)
            return
        if cell in floor.teleporters:
            yield floor.teleporters[cell], Link(Flag.SPECIAL)
        for end in self._around(cell):
            rise = self._ledge(cell, end)
            if cell in self.exits or end in self.exits:
                yield end, Link(Flag.SPECIAL, end not in self.exits.get(cell, [])[2:])
            elif abs(rise) <= STEP:
                door = Flag.DOOR * (self.classes[end] == "Door")
                yield end, Link(Flag.WALK | door, floor.marks[end] != "X")
            elif rise < JUMP_HEIGHT:
                yield end, Link(Flag.WALK | Flag.JUMP)
        for a, b in DIAGONAL if self._is_plain(cell) else ():
            end, corners = (column + a, row + b), [(column + a, row), (column, row + b)]
            if all(map(self._is_plain, [end, *corners])) and not any(
                abs(self._ledge(corner, each)) > STEP for corner in corners for each in (cell, end)
            ):
                yield end, Link(Flag.WALK)
        if self._is_plain(cell):
            yield from self._jumps(cell)

    def _jumps(self, cell: Cell) -> Iterator[tuple[Cell, Link]]:
        """Up a ledge or over a gap to a jump spot, whether or not anyone can jump that well."""
        height = self.places[cell][2]
        for a, b in STRAIGHT:
            for far in range(1, WIDEST_GAP + 2):
                end = cell[0] + a * far, cell[1] + b * far
                if end not in self.floor.places:
                    break
                rise, seconds = self.floor.places[end][2] - height, far * CELL / SPEED
                if self.classes.get(end) == "JumpSpot" and (far > 1 or rise > STEP):
                    needed = a * SPEED, b * SPEED, rise / seconds + GRAVITY * seconds / 2
                    simple = far == 1 and rise <= 2 * STOREY and self.floor.marks[end] == "J"
                    yield end, Link(Flag.FORCED, simple, needed)
                if rise >= -STEP:
                    break

    def _around(self, cell: Cell) -> list[Cell]:
        return [end for a, b in STRAIGHT if (end := (cell[0] + a, cell[1] + b)) in self.places]

    def _ledge(self, cell: Cell, end: Cell) -> float:
        """The rise where two cells meet."""
        x, y = (CELL * (a + b + 1) / 2 for a, b in zip(cell, end, strict=True))
        return self.floor.height(end, x, y) - self.floor.height(cell, x, y)

    def _is_plain(self, cell: Cell) -> bool:
        return cell in self.places and self.floor.marks[cell] not in "EDX"


@lru_cache(maxsize=8)
def graph_of(floor: Floor) -> Graph:
    """It takes longer to draw than a short match to play."""
    return Graph(floor)
