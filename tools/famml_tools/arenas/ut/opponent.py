"""The practice server's own bot. Its skill, from 0 to 7, is the steadiness of its aim."""

import math
import random
from collections.abc import Mapping

from famml_tools.arenas.ut.floor import CELL, Cell, cell_of, centre
from famml_tools.arenas.ut.match import Match
from famml_tools.arenas.ut.movement import jump
from famml_tools.arenas.ut.pawn import DOUBLE_JUMP_HEIGHT, STEP, Pawn
from famml_tools.arenas.ut.tables import Ballistics

SWERVE = 0.3
"""The chance at each batch that it turns back while strafing."""
NEAR = 5
"""The links that it goes out of its way for a weapon."""


class Opponent:
    """Gathers weapons, patrols the items, and strafes and fires at whoever it sees."""

    def __init__(
        self, match: Match, pawn: Pawn, weapons: Mapping[str, Ballistics], draw: random.Random
    ) -> None:
        self.match, self.pawn, self.weapons, self.draw = match, pawn, weapons, draw
        self._side, self._health = 1, 0
        self._goal: Cell | None = None

    def think(self) -> None:
        match, pawn = self.match, self.pawn
        hurt, self._health = pawn.health < self._health, pawn.health
        if pawn.health <= 0:
            return
        noticed = match.in_line if hurt else match.sees
        enemies = [other for other in match.pawns if other is not pawn and noticed(pawn, other)]
        enemy = min(enemies, key=lambda other: self._distance(other.x, other.y), default=None)
        if enemy:
            self._arm(self._distance(enemy.x, enemy.y))
            self.strafe(enemy)
        elif pawn.standing and (pawn.firing or not pawn.route or self._is_astray()):
            self._patrol()
        elif pawn.route and not (pawn.vx or pawn.vy) and self._is_at_ledge():
            jump(pawn, double=True)
        pawn.focus, pawn.firing = enemy, enemy is not None

    def strafe(self, enemy: Pawn) -> None:
        pawn = self.pawn
        if self.draw.random() < SWERVE:
            self._side = -self._side
        across = math.atan2(enemy.y - pawn.y, enemy.x - pawn.x) + self._side * math.pi / 2
        steps = [
            (pawn.x + far * math.cos(across), pawn.y + far * math.sin(across))
            for far in (CELL / 3, 2 * CELL / 3, CELL)
        ]
        if any(self.match.floor.ground(*step) < pawn.z - DOUBLE_JUMP_HEIGHT for step in steps):
            self._side, steps = -self._side, []
        pawn.route, self._goal = steps[-1:], None

    def _is_at_ledge(self) -> bool:
        rise = self.match.floor.ground(*self.pawn.route[0]) - self.pawn.z
        return STEP < rise < DOUBLE_JUMP_HEIGHT

    def _is_astray(self) -> bool:
        return self._distance(*self.pawn.route[0]) > 2 * CELL

    def _patrol(self) -> None:
        """A jump pad or a teleporter ends its route, and it then goes on to the same goal."""
        match, here = self.match, cell_of(self.pawn.x, self.pawn.y)
        lacking = [
            cell
            for cell, item in match.items.items()
            if item.kind.category == "Weapon"
            and item.kind.weapon not in self.pawn.ammo
            and self._distance(item.x, item.y) < 3 * CELL
        ]
        if self._goal is None or not match.graph.path(here, self._goal):
            near = [cell for cell in lacking if 0 < len(match.graph.path(here, cell)) <= NEAR]
            self._goal = self.draw.choice(near or list(match.items))
        path = match.graph.path(here, self._goal)
        self.pawn.route = [centre(cell) for cell in [here, *path] if path]

    def _arm(self, distance: float) -> None:
        """By a rule of thumb: damage a second, less for a shot that is slow to arrive."""

        def worth(name: str) -> float:
            weapon = self.weapons[name]
            flight = distance / weapon.speed if weapon.speed else 0
            return weapon.damage * weapon.pellets / weapon.interval / (1 + 4 * flight)

        loaded = [name for name, ammo in self.pawn.ammo.items() if ammo >= self.weapons[name].ammo]
        if (best := max(loaded, key=worth, default=self.pawn.wanted)) != self.pawn.wanted:
            self.match.change_weapon(self.pawn, best)

    def _distance(self, x: float, y: float) -> float:
        return math.hypot(x - self.pawn.x, y - self.pawn.y)
