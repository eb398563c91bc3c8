"""A group of units as arrays, so that a battle of 200 supply costs a few array operations."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sc2.position import Point2
from sc2.unit import Unit
from scipy.spatial.distance import cdist

from famml_bots.sc2.roster import WORKERS
from famml_core.arrays import Doubles

GROUND, AIR = 1, 2
"""What a weapon can hit, in the game's data; any other value is both."""
UNSEEN_WEAPONS = {
    "Bunker": (6, 6, 28),
    "Battlecruiser": (6, 6, 35),
    "WidowMineBurrowed": (5, 5, 15),
    "Baneling": (2, -1, 15),
    "VoidRay": (6, 6, 12),
    "Oracle": (4, -1, 15),
    "Carrier": (8, 8, 26),
    "Sentry": (5, 5, 6),
    "Disruptor": (9, -1, 20),
}
"""About the reach against ground and air, and the damage a second, of the units whose weapons the
game's data leaves out."""


class Arms:
    """What each type of unit can do, read once from the game's data."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[float, ...]] = {}
        self._examples: list[Unit] = []
        self.harm = np.zeros((0, 0))
        """What one attack of each kind takes from each other kind, with bonuses and armour."""

    def of(self, unit: Unit) -> tuple[float, ...]:
        """Reach against ground and air (-1 for none), damage a second, whether it works,
        whether it stands, and its kind."""
        type = unit._proto.unit_type
        if type not in self._known:
            ground = unit.ground_range if unit.can_attack_ground else -1
            air = unit.air_range if unit.can_attack_air else -1
            weapons = UNSEEN_WEAPONS.get(
                unit.name, (ground, air, max(unit.ground_dps, unit.air_dps))
            )
            traits = unit.name in WORKERS, unit.is_structure
            self._known[type] = *weapons, *traits, len(self._examples)
            self._examples.append(unit)
            self.harm = np.pad(self.harm, (0, 1))
            self.harm[-1] = [_harm(unit, other) for other in self._examples]
            self.harm[:, -1] = [_harm(other, unit) for other in self._examples]
        return self._known[type]


def _harm(unit: Unit, target: Unit) -> float:
    facts, cannot_hit = target._type_data._proto, GROUND if target.is_flying else AIR
    for weapon in unit._weapons:
        if weapon.type != cannot_hit:
            bonus = sum(b.bonus for b in weapon.damage_bonus if b.attribute in facts.attributes)
            hit = max(weapon.damage + bonus - facts.armor, 0.5)
            return float(hit * weapon.attacks)
    return 0


class Force:
    def __init__(self, units: Sequence[Unit], arms: Arms) -> None:
        self.units, self._arms = units, arms
        rows = [(*_state(unit._proto), *arms.of(unit)) for unit in units]
        table = np.array(rows, float).reshape(-1, 14)
        self.places = table[:, :2]
        self.radius, self.life, self.full_life, self.cooldown, flying, built = table.T[2:8]
        self.ground, self.air, self.damage, works, stands, kinds = table.T[8:]
        self.flying, self.works, self.stands = flying > 0, works > 0, stands > 0
        self._kinds = kinds.astype(int)
        # By Lanchester's square law, strengths of this form add up.
        self.strength: Doubles = np.sqrt(self.life * self.damage) * (built == 1)
        self.strength[self.works] *= 0.4

    def __len__(self) -> int:
        return len(self.units)

    def distances(self, places: Sequence[Point2] | Doubles) -> Doubles:
        """One row a unit, one column a place."""
        return np.asarray(cdist(self.places, np.array(places, float).reshape(-1, 2)))

    def harm(self, other: "Force") -> Doubles:
        """What one attack of each of these takes from each of the others."""
        return np.asarray(self._arms.harm[self._kinds][:, other._kinds])

    def near(self, place: Point2, radius: float) -> NDArray[np.bool_]:
        return np.asarray(np.hypot(*(self.places - place).T) < radius)

    def place(self, index: int | np.intp) -> Point2:
        return Point2(self.places[index].tolist())


def _state(raw: Any) -> tuple[float, ...]:
    life = raw.health + raw.shield, raw.health_max + raw.shield_max
    at = raw.pos
    return at.x, at.y, raw.radius, *life, raw.weapon_cooldown, raw.is_flying, raw.build_progress
