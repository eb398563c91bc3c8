"""The practice server's own bot. Its skill, from 0 to 7, is the steadiness of its aim."""

import math
import random
from collections.abc import Mapping

from famml_tools.arenas.ut.floor import CELL, cell_of, centre
from famml_tools.arenas.ut.match import Match, Pawn
from famml_tools.arenas.ut.tables import Ballistics

SWERVE = 0.3
"""The chance at each batch that it turns back while strafing."""


class Opponent:
    """Gathers weapons, patrols the items, and strafes and fires at whoever it sees."""

    def __init__(
        self, match: Match, pawn: Pawn, weapons: Mapping[str, Ballistics], draw: random.Random
    ) -> None:
        self.match, self.pawn, self.weapons, self.draw = match, pawn, weapons, draw
        self._side, self._health = 1, 0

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
        elif pawn.firing or not pawn.route:
            self._patrol()
        pawn.focus, pawn.firing = enemy, enemy is not None

    def strafe(self, enemy: Pawn) -> None:
        pawn = self.pawn
        if self.draw.random() < SWERVE:
            self._side = -self._side
        across = math.atan2(enemy.y - pawn.y, enemy.x - pawn.x) + self._side * math.pi / 2
        pawn.route = [(pawn.x + CELL * math.cos(across), pawn.y + CELL * math.sin(across))]

    def _patrol(self) -> None:
        match, here = self.match, cell_of(self.pawn.x, self.pawn.y)
        lacking = [
            cell
            for cell, item in match.items.items()
            if item.kind.category == "Weapon"
            and item.kind.weapon not in self.pawn.ammo
            and self._distance(item.x, item.y) < 3 * CELL
        ]
        goal = self.draw.choice(lacking or list(match.items))
        self.pawn.route = [centre(cell) for cell in [here, *match.floor.path(here, goal)]]

    def _arm(self, distance: float) -> None:
        """By a rule of thumb: damage a second, less for a shot that is slow to arrive."""

        def worth(name: str) -> float:
            weapon = self.weapons[name]
            flight = distance / weapon.speed if weapon.speed else 0
            return weapon.damage * weapon.pellets / weapon.interval / (1 + 4 * flight)

        loaded = [name for name, ammo in self.pawn.ammo.items() if ammo]
        if (best := max(loaded, key=worth, default=self.pawn.wanted)) != self.pawn.wanted:
            self.match.change_weapon(self.pawn, best)

    def _distance(self, x: float, y: float) -> float:
        return math.hypot(x - self.pawn.x, y - self.pawn.y)
