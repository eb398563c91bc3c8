"""A level's navigation graph: the links that a bot can take, how, and the shortest ways."""

import math
from collections.abc import Iterable
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np

from famml_bots.gamebots.codec import Flag, Message, Vector
from famml_bots.gamebots.protocol.motion import (
    DOUBLE_JUMP_HEIGHT,
    GRAVITY,
    JUMP,
    SAFE_FALL,
    SPEED,
    STEP,
    peak,
)
from famml_core.arrays import Doubles

POINTS_LIMIT = 5000
"""Navigation points kept. The largest UT2004 maps have about 2,000."""
UNTAKEABLE = Flag.FLY | Flag.SWIM | Flag.LADDER | Flag.PROSCRIBED | Flag.PLAYER_ONLY
HARDEST_JUMP = 680
"""The greatest `NeededJump` that is made without a rocket or the shield gun, as Pogamut has it."""
LEDGE = 125
"""How far from its point a ledge is taken to end."""
UPRIGHT = 3
"""Height counts this many times in finding the nearest point, which keeps it to one's own floor."""
HARMFUL_FALL = 2000
"""The walk that is worth taking to avoid one."""
SEARCHED_AT_ONCE = 100_000
"""Pairs of points. A small level is searched whole, and a large one as the bot gets about."""


class Move(Enum):
    """How a link is crossed."""

    WALK = auto()
    DOOR = auto()
    DROP = auto()
    JUMP = auto()
    DOUBLE_JUMP = auto()
    BOARD = auto()
    """Onto a lift."""
    RIDE = auto()
    """With a lift, and off it."""
    PAD = auto()
    TELEPORT = auto()


_DELAYS = {Move.JUMP: 100, Move.DOUBLE_JUMP: 300, Move.BOARD: 300}
"""What a move costs beside its length, as units walked."""


class Graph:
    """Points are known by their numbers. A teleporter has a second point, as the way in."""

    def __init__(self, handshake: Iterable[Message] = ()) -> None:
        self.points: list[Vector] = []
        self.names: list[str] = []
        self.moves: dict[tuple[int, int], Move] = {}
        """Each link that a bot can take."""
        self.lifts: dict[int, tuple[str, float]] = {}
        """For the point on each lift, its mover and its height above that."""
        self.doors: dict[int, str] = {}
        """For the point in each doorway, its mover."""
        self._read(handshake)
        self.links: list[list[int]] = [[] for _ in self.points]
        """For each point, the ends of those links."""
        for start, end in self.moves:
            self.links[start].append(end)
        carried = (Move.PAD, Move.TELEPORT, Move.RIDE)
        self.hazards = {start for (start, _), move in self.moves.items() if move in carried}
        """The points that take away whoever steps on them, or may be shut."""
        self.hazards.update(self.doors)
        scaled = np.array(self.points).reshape(-1, 3) * (1, 1, UPRIGHT)
        self._array = np.c_[scaled, np.square(scaled).sum(axis=1) / 2]
        """One product with this orders the points by their distance from a place."""
        self._extra: dict[tuple[int, int], float] = {}
        self._searches: dict[int, tuple[Doubles, Any]] = {}
        self._latest: tuple[int, list[float]] = -1, []

    def nearest(self, location: Vector, but: Iterable[int] = ()) -> int:
        """The number of the nearest navigation point."""
        x, y, z = location
        apart = self._array.dot((-x, -y, -z * UPRIGHT, 1))
        for each in but:
            apart[each] = math.inf
        return int(apart.argmin())

    def distances(self, start: int) -> list[float]:
        """The length of the best way to each point; `inf` where there is none."""
        if self._latest[0] != start:
            self._latest = start, self._search(start)[0].tolist()
        return self._latest[1]

    def route(self, start: int, goal: int) -> list[int]:
        """The points of the best way, with both ends; empty if there is none."""
        before, route = self._search(start)[1], [goal]
        while route[-1] != start:
            if (point := before.item(route[-1])) < 0:
                return []
            route.append(point)
        return route[::-1]

    def path(self, start: Vector, goal: Vector) -> list[Vector]:
        """The places to go through, ending at `goal`; empty if there is no way."""
        if not self.points:
            return [goal]
        route = self.route(self.nearest(start), self.nearest(goal))
        return [*(self.points[each] for each in route), goal] if route else []

    def strides(self, start: int) -> list[int]:
        """The points next to one that are reached by plain walking, with nothing to fear."""
        return [
            end
            for end in self.links[start]
            if self.moves[start, end] in (Move.WALK, Move.DOOR)
            and end not in self.hazards
            and (start, end) not in self._extra
        ]

    def avoid(self, start: int, end: int, detour: float) -> None:
        """Take a link only where it saves more than `detour`; with `inf`, never."""
        self._extra[start, end] = detour
        self._searches, self._latest = {}, (-1, [])

    def _search(self, start: int) -> tuple[Doubles, Any]:
        if start not in self._searches:
            from scipy.sparse.csgraph import dijkstra

            costs, count = self._lengths.copy(), SEARCHED_AT_ONCE // len(self.points)
            for link, detour in self._extra.items():
                costs[link] += detour
            starts = range(len(self.points))[start - start % count :][:count]
            found = dijkstra(costs, indices=starts, return_predecessors=True)
            self._searches.update(zip(starts, zip(*found, strict=True), strict=True))
        return self._searches[start]

    @cached_property
    def _lengths(self) -> Any:
        from scipy.sparse import csr_array

        lengths = [
            _length(move, self.points[start], self.points[end])
            for (start, end), move in self.moves.items()
        ]
        ends = np.array(list(self.moves), np.int32).reshape(-1, 2).T
        return csr_array((lengths, tuple(ends)), shape=(len(self.points),) * 2, dtype=float)

    def _read(self, handshake: Iterable[Message]) -> None:
        told: list[Message] = []
        links: list[tuple[int, Message]] = []
        kept = False
        for message in handshake:
            if message.type == "NAV":
                location = message.vector("Location")
                kept = location is not None and len(told) < POINTS_LIMIT
                if location and kept:
                    told.append(message)
                    self.points.append(location)
            elif message.type == "INGP" and kept:
                links.append((len(told) - 1, message))
        numbers = {point.text("Id"): number for number, point in enumerate(told)}
        self.names = [point.text("Id").rpartition(".")[2] for point in told]
        for number, point in enumerate(told):
            if point.flag("LiftCenter"):
                offset = point.vector("LiftOffset") or (0, 0, 0)
                self.lifts[number] = point.text("Mover"), offset[2]
            elif point.flag("Door"):
                self.doors[number] = point.text("Mover")
        for start, link in links:
            end = numbers.get(link.text("Id"), start)
            places = self.points[start], self.points[end]
            if end != start and (move := _move(told[start], told[end], link, *places)):
                self.moves[start, end] = move
        self._split_teleporters()

    def _split_teleporters(self) -> None:
        """One who comes out of a teleporter can walk on, but one who walks in cannot."""
        entrances = {}
        for start in sorted(
            {link[0] for link, move in self.moves.items() if move is Move.TELEPORT}
        ):
            entrances[start] = len(self.points)
            self.points.append(self.points[start])
            self.names.append(self.names[start])
        self.moves = {
            (entrances[start], end)
            if move is Move.TELEPORT
            else (start, entrances.get(end, end)): move
            for (start, end), move in self.moves.items()
        }


def _move(start: Message, end: Message, link: Message, here: Vector, there: Vector) -> Move | None:
    """`None` for a link that a bot cannot take."""
    flags = int(link.number("Flags"))
    if flags & UNTAKEABLE:
        return None
    if start.flag("JumpPad"):
        return Move.PAD if flags & (Flag.SPECIAL | Flag.FORCED) else None
    if flags & Flag.SPECIAL and start.flag("Teleporter") and end.flag("Teleporter"):
        return Move.TELEPORT
    if start.flag("LiftCenter"):
        return None if end.flag("LiftJumpExit") else Move.RIDE
    if end.flag("LiftCenter"):
        return Move.BOARD
    needed, rise = link.vector("NeededJump") or (0, 0, 0), there[2] - here[2]
    if any(needed) or flags & Flag.FORCED:
        too_high = needed[2] > HARDEST_JUMP or (any(needed) and rise > DOUBLE_JUMP_HEIGHT)
        if too_high or link.flag("OnlyTranslocator"):
            return None
    if not (any(needed) or flags & Flag.JUMP):
        door = flags & Flag.DOOR or start.flag("Door") or end.flag("Door")
        return Move.DOOR if door else Move.WALK
    falling = math.sqrt(2 * max(-rise, 0) / GRAVITY)
    if rise < -STEP and math.dist(here[:2], there[:2]) < LEDGE + SPEED * falling:
        return Move.DROP
    double = link.flag("ForceDoubleJump") or needed[2] > JUMP or rise > peak(JUMP)
    return Move.DOUBLE_JUMP if double else Move.JUMP


def _length(move: Move, here: Vector, there: Vector) -> float:
    if move is Move.TELEPORT:
        return 1.0
    hurts = move is not Move.WALK and here[2] - there[2] > peak(SAFE_FALL)
    return 1 + math.dist(here, there) + _DELAYS.get(move, 0) + HARMFUL_FALL * hurts
