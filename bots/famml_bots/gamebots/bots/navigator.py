"""Takes a bot along the navigation graph: over ledges and gaps, and by lift, pad and teleporter."""

import math

from famml_bots.gamebots.bots.failed_links import FailedLinks
from famml_bots.gamebots.codec import Vector
from famml_bots.gamebots.protocol.client import Client
from famml_bots.gamebots.protocol.graph import LEDGE, Move
from famml_bots.gamebots.protocol.motion import SECOND_JUMP, SPEED, STEP
from famml_bots.gamebots.protocol.world import SeenPlayer

REACHED, TOUCHED = 130, 45
"""How near a point, and the end of a path or the middle of a lift, must be."""
SLOPE = 100
"""How far above or below a point a bot that walks to it may still be."""
HOP_SECONDS = 0.6
"""A bot that has got no nearer for this long jumps, in case something low is in its way."""
PATIENCE = 1.5
"""The seconds without getting nearer after which a link has failed."""
WAITS = {Move.DOOR: 4.0, Move.BOARD: 8.0, Move.RIDE: 8.0, Move.PAD: 3.0, Move.DOUBLE_JUMP: 2.5}
"""The same for the moves that take longer. A lift may stay away for four seconds."""
LOCKED_SECONDS = 0.75
"""The same for a door that the bot sees standing still."""
IN_LINE = 0.9
"""The share of its speed that a bot must have toward the far side before it jumps."""
CARRIED_OFF = 600
"""A bot that is this far from where it just was, and not on purpose, has lost its path."""
JOSTLED = 150
"""A link is not blamed while another player is this near."""

Facing = SeenPlayer | Vector | None


class Navigator:
    """Follows a path over jumps, lifts, doors and teleporters, for which `move` is not enough.

    Call `look()` at each batch, `plan(goal)` once, and `walk()` until it gives false. Call `stop()`
    before you move by other means.
    """

    _closest: float
    """How near it has been to the end of the present link."""

    def __init__(self, client: Client) -> None:
        self.client, self.world, self.failed = client, client.world, FailedLinks(client.world)
        self.goal: Vector | None = None
        self.here = 0
        """The nearest point."""
        self._route: list[int] = []
        self._last: int | None = None
        """The point that the present link began at."""
        self._shunned: set[int] = set()
        """Points that were nearest, but could not be walked to or led nowhere."""
        self._was_at = self.world.me.location
        self._begin_leg()

    @property
    def airborne(self) -> bool:
        return abs(self.world.me.velocity[2]) > 1

    @property
    def committed(self) -> bool:
        """Whether it is in the midst of a jump or a ride, which it must `walk` to the end."""
        return self._move is Move.RIDE or (self._move is not Move.WALK and self.airborne)

    def look(self) -> None:
        level = self.world.level
        self.failed.apply()
        for event in self.world.events:
            if event.type == "DIE" and event.text("Killer") == "None":
                self._blame()
            if event.type in ("DIE", "SPW", "INITED"):
                self.goal, self._route, self._last, self._shunned = None, [], None, set()
        if level.points:
            self.here = level.nearest(self.world.me.location, self._shunned)
        last, moved = self._last, self.world.distance(self._was_at)
        while self._route and self._has_reached():
            if self._last is not None:
                self.failed.tried(self._last, self._route[0], passed=True)
                self._shunned.clear()
            self._last = self._route.pop(0)
            self._begin_leg()
        if moved > CARRIED_OFF and self._last == last:
            self.goal, self._route = None, []
        self._was_at = self.world.me.location

    def distance(self, point: int) -> float:
        """The length of the way to a point; `inf` if there is none."""
        return self.world.level.distances(self.here)[point]

    def plan(self, goal: Vector) -> None:
        """Find a path to the goal. If there is none, the attribute `goal` is left as `None`."""
        level = self.world.level
        route = level.route(self.here, level.nearest(goal)) if level.points else []
        self.goal = goal if route or not level.points else None
        if self.goal is None and not level.links[self.here]:
            self._shunned.add(self.here)
        if self._last is not None and self._route[:1] and route[:2] == [self._last, self._route[0]]:
            self._route = route[1:]  # The same link goes on, and so does the wait for it.
            return
        self._route, self._last = route, None
        if route and self._has_reached():
            self._last = route.pop(0)
        self._begin_leg()

    def stop(self) -> None:
        self.goal, self._route = None, self._route[: self.committed]

    def walk(self, facing: Facing = None) -> bool:
        """Follow the path; false once it has ended, or has failed and there is no other."""
        world, move = self.world, self._move
        ahead = [world.level.points[each] for each in self._route[:2]]
        ahead += [self.goal] if self.goal else []
        if not ahead or (not self._route and self._is_near(ahead[0], TOUCHED, SLOPE)):
            self.goal = None
            return False
        if (apart := world.distance(ahead[0])) < self._closest - TOUCHED:
            self._closest, self._gained_at = apart, world.time
        waited = world.time - self._gained_at
        if waited > self._patience(move) and not self.airborne:
            goal = self.goal if self._blame() else None
            self._shunned |= set(self._route[:1] if self._last is None else ())
            self.goal, self._route = None, []
            if goal:
                self.plan(goal)
            return bool(self.goal) and self.walk(facing)
        if move is Move.WALK and waited > HOP_SECONDS and not self.airborne:
            self.client.jump()
        first, *second = self._cross(move, ahead)
        self.client.move(first, second[0] if second else None, facing)
        return True

    def stride(self, start: int, yaw: float) -> tuple[float, int]:
        """The safe step from a point that goes most that way, after the cosine of its error."""
        level, (x, y, _) = self.world.level, self.world.me.location
        around = ((each, level.points[each]) for each in level.strides(start) or [start])
        return max((math.cos(math.atan2(p[1] - y, p[0] - x) - yaw), each) for each, p in around)

    @property
    def _move(self) -> Move:
        if self._last is None or not self._route:
            return Move.WALK
        return self.world.level.moves[self._last, self._route[0]]

    def _begin_leg(self) -> None:
        self._closest, self._gained_at, self._running_up = math.inf, self.world.time, False
        self._door_places: set[Vector] = set()

    def _patience(self, move: Move) -> float:
        door = self.world.level.doors.get(self._route[0]) if move is Move.DOOR else None
        if door and (place := self.world.movers.get(door)):
            self._door_places.add(place)
            if len(self._door_places) == 1:
                return LOCKED_SECONDS
        return WAITS.get(move, PATIENCE)

    def _cross(self, move: Move, ahead: list[Vector]) -> list[Vector]:
        """The one or two places to run to now."""
        level, end = self.world.level, ahead[0]
        if self._last is None or move in (Move.WALK, Move.DOOR):
            # A lift, a pad or a teleporter must be met on its own terms, so the run ends before it.
            onward = level.moves[self._route[0], self._route[1]] if self._route[1:] else None
            return ahead[: 1 if onward in (Move.BOARD, Move.RIDE, Move.PAD, Move.TELEPORT) else 2]
        start = level.points[self._last]
        if self.airborne:
            return [end]
        match move:
            case Move.JUMP | Move.DOUBLE_JUMP:
                return self._jump(start, end, double=move is Move.DOUBLE_JUMP)
            case Move.BOARD if self._is_away(self._route[0]):
                return [start]
            case Move.RIDE if end[2] > self.world.me.location[2] + 2 * STEP:
                return [(start[0], start[1], self.world.me.location[2])]
            case Move.PAD | Move.TELEPORT:
                return [start]
        return [end]

    def _jump(self, start: Vector, end: Vector, double: bool) -> list[Vector]:
        """Jump at a run just past the start, and again wherever a ledge stops the bot."""
        (x, y, _), (vx, vy, _) = self.world.me.location, self.world.me.velocity
        length = math.dist(start[:2], end[:2]) or 1
        dx, dy = (end[0] - start[0]) / length, (end[1] - start[1]) / length
        along, aside = (
            (x - start[0]) * dx + (y - start[1]) * dy,
            (x - start[0]) * dy - (y - start[1]) * dx,
        )
        stopped = self._running_up and math.hypot(vx, vy) < SPEED / 10
        running = vx * dx + vy * dy > IN_LINE * SPEED and along < LEDGE
        on_course = along >= LEDGE or (along >= 0 and abs(aside) < TOUCHED)
        self._running_up = not (on_course and (running or stopped))
        if not self._running_up:
            self.client.jump(double)
        return [start, end] if self._running_up and along < LEDGE else [end]

    def _is_away(self, point: int) -> bool:
        """Whether a lift is seen above the bot. Its place at the handshake says nothing of now."""
        mover, offset = self.world.level.lifts[point]
        place = self.world.movers.get(mover)
        return place is not None and place[2] + offset > self.world.me.location[2] + STEP

    def _has_reached(self) -> bool:
        level, move, (point, *later) = self.world.level, self._move, self._route[:2]
        onward = level.moves[point, later[0]] if later else None
        place = level.points[point]
        if onward is Move.TELEPORT and self._is_near(level.points[later[0]], REACHED, SLOPE):
            return True
        if onward is Move.PAD and self.world.me.velocity[2] > SECOND_JUMP:
            return True
        if move in (Move.WALK, Move.DOOR) and point not in level.lifts:
            # A shut door can be within reach, so only passing it tells that it opens.
            return self._is_near(place, REACHED if move is Move.WALK else 2 * TOUCHED, SLOPE)
        if self.airborne:
            return False
        if point in level.lifts:
            return self._is_near(place, TOUCHED, math.inf)
        return self._is_near(place, REACHED, STEP + 10)

    def _is_near(self, place: Vector, across: float, up: float) -> bool:
        x, y, z = self.world.me.location
        return math.hypot(place[0] - x, place[1] - y) < across and abs(place[2] - z) < up

    def _blame(self) -> bool:
        """Count a failure against the present link; gives whether there was one to blame."""
        jostled = any(self.world.distance(each.location) < JOSTLED for each in self.world.players)
        if self._last is None or not self._route or jostled:
            return False
        self.failed.tried(self._last, self._route[0], passed=False)
        return True
