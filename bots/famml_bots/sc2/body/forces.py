"""A group of units as arrays, so that a battle of 200 supply costs a few array operations."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sc2.position import Point2
from sc2.unit import Unit
from scipy.spatial.distance import cdist

from famml_bots.sc2.watch import WORKERS

Doubles = NDArray[np.float64]

UNSEEN_WEAPONS = {
    "Bunker": 28,
    "Battlecruiser": 35,
    "Baneling": 15,
    "VoidRay": 12,
    "Oracle": 15,
    "Carrier": 26,
    "Sentry": 6,
}
"""The damage a second of units whose weapons the game's data leaves out."""


class Arms:
    """What each type of unit can do, read once from the game's data."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[float, ...]] = {}

    def of(self, unit: Unit) -> tuple[float, ...]:
        """Reach against ground and air (-1 for none), damage a second, and whether it works."""
        type = unit._proto.unit_type
        if type not in self._known:
            ground = unit.ground_range if unit.can_attack_ground else -1
            air = unit.air_range if unit.can_attack_air else -1
            damage = max(unit.ground_dps, unit.air_dps) or UNSEEN_WEAPONS.get(unit.name, 0)
            self._known[type] = ground, air, damage, unit.name in WORKERS, unit.is_structure
        return self._known[type]


class Force:
    def __init__(self, units: Sequence[Unit], arms: Arms) -> None:
        self.units = units
        raws = (unit._proto for unit in units)
        rows = [
            (
                r.pos.x,
                r.pos.y,
                r.radius,
                r.health + r.shield,
                r.is_flying,
                r.build_progress,
                *arms.of(u),
            )
            for u, r in zip(units, raws, strict=True)
        ]
        table = np.array(rows, float).reshape(-1, 11)
        self.places = table[:, :2]
        self.radius, self.life, flying, built, self.ground, self.air, self.damage = table.T[2:9]
        self.flying, self.works, self.stands = flying > 0, table[:, 9] > 0, table[:, 10] > 0
        # By Lanchester's square law, strengths of this form add up.
        self.strength: Doubles = np.sqrt(self.life * self.damage) * (built == 1)
        self.strength[self.works] *= 0.4

    def __len__(self) -> int:
        return len(self.units)

    def distances(self, places: Sequence[Point2] | Doubles) -> Doubles:
        """One row a unit, one column a place."""
        return np.asarray(cdist(self.places, np.array(places, float).reshape(-1, 2)))

    def near(self, place: Point2, radius: float) -> NDArray[np.bool_]:
        return np.asarray(np.hypot(*(self.places - place).T) < radius)

    def place(self, index: int | np.intp) -> Point2:
        return Point2(self.places[index].tolist())
