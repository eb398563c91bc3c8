"""The practice engine. What a weapon is good for comes from here alone: aim, spread and flight."""

import math
import random
from collections.abc import Mapping
from dataclasses import dataclass

from famml_tools.arenas.ut.floor import CELL, Floor, Point, cell_of, centre
from famml_tools.arenas.ut.match import BATCH, SPEED, Item, Limits, Match, Pawn
from famml_tools.arenas.ut.opponent import Opponent
from famml_tools.arenas.ut.tables import PICKUPS, WEAPONS, Ballistics

TICKS = 5
TICK = BATCH / TICKS
RADIUS, HALF_HEIGHT, EYES = 25, 44, 38
"""A pawn is a cylinder. Heights are from its centre."""
GRAB = 60
SWITCH_SECONDS, DEAD_SECONDS, ITEM_SECONDS = 0.45, 1.0, 27.5


@dataclass(slots=True)
class Shot:
    number: int
    shooter: Pawn
    weapon: Ballistics
    x: float
    y: float
    dx: float
    dy: float
    slope: float
    reach: float
    """How far it gets before a wall, the floor or the end of its range."""
    flown: float = 0.0

    def place(self) -> Point:
        return self.x + self.dx * self.flown, self.y + self.dy * self.flown


class Practice(Match):
    """One flat floor. Weapons stay where they lie, as UT2004 has it by default."""

    engine, version, pickups, seats, opponents = "practice", "1", PICKUPS, 8, 8

    def __init__(
        self,
        limits: Limits,
        seed: int | None = None,
        weapons: Mapping[str, Ballistics] = WEAPONS,
        floor: Floor | None = None,
    ) -> None:
        super().__init__(limits, floor)
        self.weapons, self.draw = weapons, random.Random(seed)
        self.shots: list[Shot] = []
        self._opponents: list[Opponent] = []
        self._fired = 0

    def join(self, name: str, skill: float | None = None) -> Pawn:
        pawn = super().join(name, skill)
        if skill is not None:
            self._opponents.append(Opponent(self, pawn, self.weapons, self.draw))
        return pawn

    def advance(self) -> None:
        for opponent in self._opponents:
            opponent.think()
        for _ in range(TICKS):
            self.tick()

    def tick(self) -> None:
        self.time += TICK
        living = [pawn for pawn in self.pawns if pawn.health > 0]
        for pawn in living:
            self._move(pawn)
        for pawn in living:  # All fire before any is hit, so that no seat has the first shot.
            self._use_weapon(pawn)
        if self.shots:
            self.shots = [shot for shot in self.shots if self._fly(shot)]
        for pawn in self.pawns:
            if pawn.health <= 0 and self.time >= pawn.ready_at:
                self._spawn(pawn)

    def projectiles(self) -> list[tuple[str, str, Point, Point]]:
        return [
            (
                f"{self.floor.name}.ProjectileProID{shot.number}",
                f"XWeapons.{shot.weapon.name}Projectile",
                shot.place(),
                (shot.dx * shot.weapon.speed, shot.dy * shot.weapon.speed),
            )
            for shot in self.shots
        ]

    def change_weapon(self, pawn: Pawn, weapon: str) -> None:
        if weapon not in (pawn.weapon, pawn.wanted):
            pawn.ready_at = max(pawn.ready_at, self.time + SWITCH_SECONDS)
        super().change_weapon(pawn, weapon)

    def died(self, victim: Pawn, killer: Pawn, weapon: str) -> None:
        super().died(victim, killer, weapon)
        victim.ready_at = self.time + DEAD_SECONDS

    def _spawn(self, pawn: Pawn) -> None:
        """At a start that no one is near or can see, if there is one."""
        living = [other for other in self.pawns if other.health > 0]
        starts = [centre(cell) for cell in self.floor.starts]
        quiet = [
            (x, y)
            for x, y in starts
            if not any(
                math.hypot(x - p.x, y - p.y) < 6 * CELL or self.floor.clear(x, y, p.x, p.y)
                for p in living
            )
        ]
        pawn.x, pawn.y = self.draw.choice(quiet or starts)
        self.born(pawn)

    def _move(self, pawn: Pawn) -> None:
        pawn.yaw += pawn.turn(TICK)
        x, y, marks = pawn.x, pawn.y, self.floor.marks
        if pawn.route:
            dx, dy = pawn.route[0][0] - x, pawn.route[0][1] - y
            share = SPEED * TICK / max(math.hypot(dx, dy), SPEED * TICK)
            if share == 1:
                del pawn.route[0]
            # One axis at a time, so that a pawn slides along a wall.
            if ((x + dx * share + math.copysign(RADIUS, dx)) // CELL, y // CELL) in marks:
                pawn.x += dx * share
            if (pawn.x // CELL, (y + dy * share + math.copysign(RADIUS, dy)) // CELL) in marks:
                pawn.y += dy * share
        pawn.vx, pawn.vy = (pawn.x - x) / TICK, (pawn.y - y) / TICK
        item = self.items.get(cell_of(x, y))
        if item and item.back_at <= self.time and math.hypot(item.x - x, item.y - y) < GRAB:
            self._take(pawn, item)

    def _take(self, pawn: Pawn, item: Item) -> None:
        kind = item.kind
        if kind.category == "Weapon":
            if kind.weapon not in pawn.ammo:
                self.picked_up(pawn, item)
            return
        if kind.category == "Ammo" and pawn.ammo.get(kind.weapon, kind.most) < kind.most:
            pawn.ammo[kind.weapon] = min(pawn.ammo[kind.weapon] + kind.amount, kind.most)
        elif kind.category == "Health" and pawn.health < kind.most:
            pawn.health = min(pawn.health + kind.amount, kind.most)
        elif kind.category == "Shield" and pawn.armor < kind.most:
            pawn.armor = min(pawn.armor + kind.amount, kind.most)
        else:
            return
        item.back_at = self.time + ITEM_SECONDS
        self.picked_up(pawn, item)

    def _use_weapon(self, pawn: Pawn) -> None:
        if self.time < pawn.ready_at:
            return
        if pawn.wanted != pawn.weapon:
            self.drew(pawn, pawn.wanted)
        if pawn.firing and pawn.ammo[pawn.weapon]:
            weapon = self.weapons[pawn.weapon]
            pawn.ammo[pawn.weapon] -= 1
            pawn.ready_at = max(pawn.ready_at, self.time - TICK) + weapon.interval
            self._fire(pawn, weapon)

    def _fire(self, pawn: Pawn, weapon: Ballistics) -> None:
        yaw, distance = self._aim(pawn, weapon)
        # A weapon with splash is aimed at the feet.
        slope = -(EYES + (HALF_HEIGHT if weapon.splash else 0)) / max(distance, 2 * RADIUS)
        error = weapon.aim * (1 if pawn.skill is None else 2 ** ((4 - pawn.skill) / 3))
        yaw, slope = self.draw.gauss(yaw, error), self.draw.gauss(slope, error)
        for _ in range(weapon.pellets):
            way, rise = (a + self.draw.uniform(-weapon.spread, weapon.spread) for a in (yaw, slope))
            dx, dy = math.cos(way), math.sin(way)
            limit = min(weapon.reach, (EYES + HALF_HEIGHT) / -rise if rise < 0 else math.inf)
            reach = self.floor.ray(pawn.x, pawn.y, dx, dy, limit) - 1
            self._fired += 1
            self.shots.append(Shot(self._fired, pawn, weapon, pawn.x, pawn.y, dx, dy, rise, reach))

    def _aim(self, pawn: Pawn, weapon: Ballistics) -> tuple[float, float]:
        """The direction and distance of the focus, or of where its course will take it."""
        focus = pawn.focus
        if focus is None:
            return pawn.yaw, weapon.reach
        x, y = (focus.x, focus.y) if isinstance(focus, Pawn) else focus
        if not pawn.facing(x, y):
            return pawn.yaw, weapon.reach
        if isinstance(focus, Pawn) and weapon.speed and pawn.leads:
            flight = math.hypot(x - pawn.x, y - pawn.y) / weapon.speed
            x, y = x + focus.vx * flight, y + focus.vy * flight
        return math.atan2(y - pawn.y, x - pawn.x), math.hypot(x - pawn.x, y - pawn.y)

    def _fly(self, shot: Shot) -> bool:
        """Move a shot on by one tick; false once it has struck something."""
        weapon, start, struck = shot.weapon, shot.flown, None
        shot.flown = min(start + weapon.speed * TICK, shot.reach) if weapon.speed else shot.reach
        for pawn in self.pawns:
            x, y = pawn.x - shot.x, pawn.y - shot.y
            along = x * shot.dx + y * shot.dy
            if (
                start - RADIUS <= along <= shot.flown
                and abs(x * shot.dy - y * shot.dx) <= RADIUS
                and abs(EYES + shot.slope * along) <= HALF_HEIGHT
                and pawn is not shot.shooter
                and pawn.health > 0
            ):
                shot.flown, struck = along, pawn
        if struck is None and shot.flown < shot.reach:
            return True
        if struck:
            self._hurt(struck, shot, weapon.damage)
        x, y = shot.place()
        for pawn in self.pawns if weapon.splash else ():
            height = max(EYES + shot.slope * shot.flown - HALF_HEIGHT, 0)
            apart = max(math.hypot(pawn.x - x, pawn.y - y, height) - RADIUS, 0)
            if (
                pawn is not struck
                and apart < weapon.splash
                and self.floor.clear(pawn.x, pawn.y, x, y)
            ):
                self._hurt(pawn, shot, weapon.damage * (1 - apart / weapon.splash))
        return False

    def _hurt(self, victim: Pawn, shot: Shot, amount: float) -> None:
        if victim.health > 0 and (damage := round(amount)):
            absorbed = min(victim.armor, damage // 2)
            victim.armor -= absorbed
            victim.health -= damage - absorbed
            # As in UT2004, a killing blow is reported as a death and not as damage.
            if victim.health > 0:
                self.wounded(victim, shot.shooter, damage - absorbed, shot.weapon.name)
            else:
                self.died(victim, shot.shooter, shot.weapon.name)
