"""Lifts and doors. Each sets off when a pawn comes, stays open a while, and goes back."""

from famml_tools.arenas.ut.floor import Cell
from famml_tools.arenas.ut.graph import Graph
from famml_tools.arenas.ut.pawn import Pawn

LIFT_SPEED = 500
OPEN_SECONDS = 1.5
DOOR_HEIGHT, DOOR_SECONDS = 256, 0.5


class Mover:
    """A lift, which rises under whoever stands on it."""

    state, delay = "StandOpenTimed", 0.25

    def __init__(self, graph: Graph, cell: Cell, travel: float, seconds: float) -> None:
        self.id, self.marker, self.floor = graph.mover_id(cell), graph.ids[cell], graph.floor
        self.cell, self.base, self.travel, self.seconds = cell, graph.places[cell], travel, seconds
        self.place, self.risen, self.speed = self.base, 0.0, 0.0
        self.began: float | None = None
        """When it set off, until it is back."""
        self._shape()

    @property
    def triggers(self) -> list[Cell]:
        return [self.cell]

    def trigger(self, pawn: Pawn, time: float) -> None:
        """Call while a pawn is in one of its `triggers`."""
        if self.began is None and pawn.standing:
            self.began = time + self.delay

    def move(self, since: float, tick: float) -> None:
        left = 2 * self.seconds + OPEN_SECONDS - since
        risen = self.travel * min(max(min(since, left) / self.seconds, 0), 1)
        self.risen, self.speed = risen, (risen - self.risen) / tick
        self.place = self.base[0], self.base[1], self.base[2] + risen
        if left <= 0 and not self.speed:
            self.began = None
        self._shape()

    def _shape(self) -> None:
        self.floor.planes[self.cell] = self.place[2], 0, 0


class Door(Mover):
    """It is a wall until it is half open, and never shuts on anyone. A locked one never opens."""

    state, delay = "TriggerOpenTimed", 0.0

    @property
    def triggers(self) -> list[Cell]:
        around = [(self.cell[0] + a, self.cell[1] + b) for a in (-1, 0, 1) for b in (-1, 0, 1)]
        return around if self.floor.marks[self.cell] == "D" else []

    def trigger(self, pawn: Pawn, time: float) -> None:
        self.began = time - self.seconds * self.risen / self.travel

    def _shape(self) -> None:
        if self.risen > self.travel / 2:
            self.floor.planes[self.cell] = self.base[2], 0, 0
        else:
            self.floor.planes.pop(self.cell, None)


def movers_of(graph: Graph) -> list[Mover]:
    rises = {
        lift: graph.places[exits[1]][2] - graph.places[lift][2]
        for lift, exits in graph.exits.items()
    }
    return [
        *(Mover(graph, lift, rise, rise / LIFT_SPEED) for lift, rise in rises.items()),
        *(Door(graph, cell, DOOR_HEIGHT, DOOR_SECONDS) for cell in graph.floor.marked("DX")),
    ]
