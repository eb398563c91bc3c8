"""Aiming, firing and the flight of shots. What a weapon is good for comes from here alone."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from famml_bots.gamebots.codec import Vector
from famml_tools.arenas.ut.floor import HALF_HEIGHT, RADIUS, Floor
from famml_tools.arenas.ut.pawn import GRAVITY, Pawn
from famml_tools.arenas.ut.tables import Ballistics


@dataclass(slots=True)
class Shot:
    shooter: Pawn
    fire: Ballistics
    damage: float
    place: Vector
    way: Vector
    """Its direction, of length 1."""
    speed: float
    reach: float
    """How much farther it can go. For a shot that flies straight, that allows for walls."""
    fuse: float | None = None
    """The seconds until it bursts, once it lies on the ground."""
    number: int = 0
    spent: bool = False

    @property
    def velocity(self) -> Vector:
        return self.way[0] * self.speed, self.way[1] * self.speed, self.way[2] * self.speed

    def fly(self, floor: Floor, pawns: Sequence[Pawn], seconds: float) -> list[tuple[Pawn, float]]:
        """Go on for a time; gives those whom it has hurt, with the damage."""
        if self.fuse is not None:
            self.fuse -= seconds
            return self._burst(floor, pawns, None) if self.fuse <= 0 else []
        flown = self.speed * seconds or math.inf
        if self.fire.falls:
            vx, vy, vz = self.velocity
            vz -= GRAVITY * seconds
            self.speed = math.hypot(vx, vy, vz)
            self.way, flown = (
                (vx / self.speed, vy / self.speed, vz / self.speed),
                self.speed * seconds,
            )
            if (free := floor.ray(self.place, self.way, flown)) < flown:
                self.reach = free
        (x, y, z), (dx, dy, dz), struck = self.place, self.way, None
        if not (flying := flown < self.reach):
            flown = self.reach
        for pawn in pawns:
            in_line = abs((pawn.x - x) * dy - (pawn.y - y) * dx) <= RADIUS
            if in_line and pawn is not self.shooter and (met := self._meets(pawn)) < flown:
                flown, struck, flying = met, pawn, False
        far, self.reach = flown if flying else flown - 1, self.reach - flown
        self.place = x + dx * far, y + dy * far, z + dz * far
        if flying:
            return []
        if self.fire.fuse and not struck:
            self.fuse, self.speed = self.fire.fuse, 0
            return []
        return self._burst(floor, pawns, struck)

    def _meets(self, pawn: Pawn) -> float:
        """How far along its line it would enter a pawn."""
        (x, y, z), (dx, dy, dz) = self.place, self.way
        x, y, z, level = pawn.x - x, pawn.y - y, pawn.z - z, dx * dx + dy * dy or 1e-12
        inside = RADIUS**2 * level - (x * dy - y * dx) ** 2
        if inside < 0 or pawn.health <= 0:
            return math.inf
        middle, half = (x * dx + y * dy) / level, math.sqrt(inside) / level
        low, high = sorted((z + side) / (dz or 1e-12) for side in (-HALF_HEIGHT, HALF_HEIGHT))
        enters = max(middle - half, low, 0)
        return enters if enters <= min(middle + half, high) else math.inf

    def _burst(
        self, floor: Floor, pawns: Sequence[Pawn], struck: Pawn | None
    ) -> list[tuple[Pawn, float]]:
        self.spent, (x, y, z), splash = True, self.place, self.fire.splash
        hurt = [(struck, self.damage)] if struck else []
        for pawn in pawns if splash else ():
            height = max(abs(z - pawn.z) - HALF_HEIGHT, 0)
            apart = max(math.hypot(pawn.x - x, pawn.y - y, height) - RADIUS, 0)
            if pawn is not struck and apart < splash and floor.clear(pawn.place, self.place):
                hurt.append((pawn, self.damage * (1 - apart / splash)))
        return hurt


def volley(
    floor: Floor, pawn: Pawn, fire: Ballistics, loads: int, draw: random.Random
) -> Iterator[Shot]:
    """The shots that leave a weapon at once."""
    error = fire.aim * (1 if pawn.skill is None else 2 ** ((4 - pawn.skill) / 3))
    aimed_yaw, aimed_pitch = _aim(pawn, fire)
    aimed_yaw, aimed_pitch = draw.gauss(aimed_yaw, error), draw.gauss(aimed_pitch, error)
    damage = fire.damage + (loads - 1) * fire.load_damage
    for _ in range(fire.pellets * (1 if fire.load_damage else loads)):
        yaw = aimed_yaw + draw.uniform(-fire.spread, fire.spread)
        pitch = aimed_pitch + draw.uniform(-fire.spread, fire.spread)
        way = math.cos(yaw) * math.cos(pitch), math.sin(yaw) * math.cos(pitch), math.sin(pitch)
        reach = fire.reach if fire.falls else floor.ray(pawn.eyes, way, fire.reach)
        yield Shot(pawn, fire, damage, pawn.eyes, way, fire.speed, reach)


def _aim(pawn: Pawn, fire: Ballistics) -> tuple[float, float]:
    """The yaw and pitch to the focus, or to where its course will take it."""
    focus = pawn.focus
    if focus is None:
        return pawn.yaw, 0.0
    x, y, z = focus.place if isinstance(focus, Pawn) else focus
    if not pawn.facing(x, y):
        return pawn.yaw, 0.0
    if isinstance(focus, Pawn) and fire.speed and pawn.leads:
        flight = math.dist((x, y, z), pawn.place) / fire.speed
        x, y = x + focus.vx * flight, y + focus.vy * flight
    if fire.splash and not fire.fuse and z <= pawn.eyes[2]:
        z -= HALF_HEIGHT  # At the feet, so that a miss bursts nearby.
    far, rise = max(math.hypot(x - pawn.x, y - pawn.y), 2 * RADIUS), z - pawn.eyes[2]
    if fire.falls:  # The lower of the two arcs, or else the longest.
        square = fire.speed**2
        spare = square**2 - GRAVITY * (GRAVITY * far**2 + 2 * rise * square)
        rise = (square - math.sqrt(spare)) / GRAVITY if spare > 0 else far
    return math.atan2(y - pawn.y, x - pawn.x), math.atan2(rise, far)
