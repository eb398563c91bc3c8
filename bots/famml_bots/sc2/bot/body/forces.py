"""A group of units as arrays, so that a battle of 200 supply costs a few array operations."""

from collections.abc import Collection, Iterable, Sequence
from enum import IntFlag
from itertools import chain
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray
from s2clientprotocol.raw_pb2 import Cloaked
from sc2.data import Attribute
from sc2.ids.upgrade_id import UpgradeId
from sc2.position import Point2
from sc2.unit import Unit
from scipy.spatial.distance import cdist

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.roster import TALL, WORKERS
from famml_core.arrays import Doubles

Mask = NDArray[np.bool_]
Index = int | np.intp

GROUND, AIR = 1, 2
"""What a weapon can hit, in the game's data; any other value is both."""
UNSEEN_WEAPONS = {
    "Bunker": (6, 6, 28),
    "Battlecruiser": (6, 6, 35),
    "WidowMineBurrowed": (5, 5, 15),
    "Baneling": (0.25, -1, 15),
    "VoidRay": (6, 6, 14),
    "Oracle": (4, -1, 15),
    "Carrier": (8, 8, 26),
    "Sentry": (5, 5, 6),
}
"""About the reach against ground and air, and the damage a second, of the units whose weapons the
game's data leaves out."""
LONGER_REACH = {
    UpgradeId.EVOLVEGROOVEDSPINES: (("Hydralisk",), 1),
    UpgradeId.LURKERRANGE: (("LurkerMPBurrowed",), 2),
    UpgradeId.EXTENDEDTHERMALLANCE: (("Colossus",), 2),
    UpgradeId.PHOENIXRANGEUPGRADE: (("Phoenix",), 2),
    UpgradeId.HISECAUTOTRACKING: (("MissileTurret", "PlanetaryFortress"), 1),
}
"""The game's data, as read at the start, has the reach without these. An enemy is taken to have
them all, since its research does not show."""

_read_type = attrgetter("unit_type", "is_flying")  # A Phoenix lifts what walks.
_read_state = attrgetter(
    *("pos.x", "pos.y", "radius", "health", "health_max", "shield", "shield_max", "energy"),
    *("weapon_cooldown", "is_flying", "build_progress", "cloak"),
    *("attack_upgrade_level", "armor_upgrade_level"),
)


class Trait(IntFlag):
    """The game's attributes, and what else a spell or a mode asks of its target."""

    ANY = 0
    LIGHT = 1 << Attribute.Light.value
    ARMORED = 1 << Attribute.Armored.value
    BIOLOGICAL = 1 << Attribute.Biological.value
    MECHANICAL = 1 << Attribute.Mechanical.value
    MASSIVE = 1 << Attribute.Massive.value
    STRUCTURE = 1 << Attribute.Structure.value
    HEROIC = 1 << Attribute.Heroic.value
    FLYING = 1 << 16
    WORKER = 1 << 17


class Arms:
    """What each kind of unit can do, read once from the game's data."""

    def __init__(self) -> None:
        self._kinds: dict[tuple[int, bool], int] = {}
        self._examples: list[Unit] = []
        self._named: dict[tuple[str, ...], Mask] = {}
        self.names: list[str] = []
        self.table = np.zeros((0, 7))
        self.blows = np.zeros((0, 0, 3))
        """For each kind against each other: the reach (-1 for none), what one attack takes with
        bonuses and armour, and the damage a second."""

    def kinds(self, units: Sequence[Unit]) -> list[int]:
        known = self._kinds.get
        kinds = [known(_read_type(unit._proto)) for unit in units]
        return [self._kind(u) if k is None else k for u, k in zip(units, kinds, strict=True)]

    def _kind(self, unit: Unit) -> int:
        if (type := _read_type(unit._proto)) not in self._kinds:
            self._kinds[type] = len(self._examples)
            self._examples.append(unit)
            self.names.append(unit.name)
            self.table = np.vstack([self.table, _facts(unit)])
            self.blows = np.pad(self.blows, ((0, 1), (0, 1), (0, 0)))
            self.blows[-1] = [_blow(unit, other) for other in self._examples]
            self.blows[:, -1] = [_blow(other, unit) for other in self._examples]
            self._named.clear()
        return self._kinds[type]

    def named(self, names: tuple[str, ...]) -> Mask:
        """Which kinds have one of these names."""
        if names not in self._named:
            self._named[names] = np.array([name in names for name in self.names], bool)
        return self._named[names]


def _facts(unit: Unit) -> tuple[float, ...]:
    data, name = unit._type_data._proto, unit.name
    ground = unit.ground_range if unit.can_attack_ground else -1
    air = unit.air_range if unit.can_attack_air else -1
    listed = ground, air, max(unit.ground_dps, unit.air_dps)
    ground, air, damage = UNSEEN_WEAPONS.get(name, listed)
    damage = max(damage, tuning.SUPPORT_DAMAGE.get(name, 0))
    weight = tuning.SPLASH.get(name, 1) * (1 + tuning.WORTH_A_CELL * (max(ground, air, 0) - 5))
    traits = sum(1 << each for each in data.attributes) + Trait.WORKER * (name in WORKERS)
    price = data.mineral_cost + data.vespene_cost
    return ground, air, damage, weight, data.movement_speed, price, traits


def _blow(unit: Unit, target: Unit) -> tuple[float, float, float]:
    facts, flies = target._type_data._proto, target._proto.is_flying
    if unit.name in UNSEEN_WEAPONS:
        ground, air, damage = UNSEEN_WEAPONS[unit.name]
        reach = air if flies else ground
        return (reach, damage, damage) if reach >= 0 else (-1, 0, 0)
    support = tuning.SUPPORT_DAMAGE.get(unit.name, 0)
    for weapon in unit._weapons:
        if weapon.type != (GROUND if flies else AIR) or target.name in TALL:
            bonus = sum(b.bonus for b in weapon.damage_bonus if b.attribute in facts.attributes)
            harm = max(weapon.damage + bonus - facts.armor, 0.5) * weapon.attacks
            return weapon.range, harm, max(harm / weapon.speed, support)
    return -1, 0, support


class Force:
    """Of `units`, those from number `seen` on are remembered, and not in sight."""

    def __init__(self, units: Sequence[Unit], arms: Arms, seen: int | None = None) -> None:
        self.units, self._arms = list(units), arms
        self.tags, raws = [unit.tag for unit in units], [unit._proto for unit in units]
        state = np.fromiter(chain.from_iterable(map(_read_state, raws)), float).reshape(-1, 14)
        self.kinds = np.array(arms.kinds(units), int)
        self.places = state[:, :2]
        self.radius, health, full_health, self.shield, full_shield, self.energy = state.T[2:8]
        self.cooldown, flying, built, cloak, weapons, armour = state.T[8:]
        life, full_life, levels = health + self.shield, full_health + full_shield, weapons + armour
        kinds = arms.table[self.kinds].T
        self.ground, self.air, self.damage, weight, self.speed, self.price, traits = kinds
        self.flying, self.built, self.hidden = flying > 0, built == 1, cloak == Cloaked
        self._traits = traits.astype(int) | self.flying * int(Trait.FLYING)
        self.works, self.stands = self.having(Trait.WORKER), self.having(Trait.STRUCTURE)
        self.armed = (np.maximum(self.ground, self.air) >= 0) & self.built
        self.in_sight = np.arange(len(units)) < (len(units) if seen is None else seen)
        self.exposed = self.in_sight & ~self.hidden
        """What can be aimed at."""
        # A cloaked unit does not show its life.
        self.life = np.where(self.hidden, tuning.HIDDEN_LIFE, life)
        self.health = self.life / np.maximum(full_life, 1)
        self._weight = weight * (1 + tuning.WORTH_A_LEVEL * levels) * self.built
        self._weight[self.works] *= tuning.WORKER_WORTH
        # By Lanchester's square law, strengths of this form add up.
        self.strength: Doubles = np.sqrt(self.life * self.damage) * self._weight

    def __len__(self) -> int:
        return len(self.units)

    def having(self, traits: Trait, but: Trait = Trait.ANY) -> Mask:
        """Those that have all of `traits`, and none of `but`."""
        return np.asarray(self._traits & (int(traits) | int(but)) == int(traits))

    def named(self, names: tuple[str, ...]) -> Mask:
        return np.asarray(self._arms.named(names)[self.kinds])

    def tagged(self, tags: Collection[int]) -> Mask:
        if not tags:
            return np.zeros(len(self.tags), bool)
        return np.fromiter(map(tags.__contains__, self.tags), bool, len(self.tags))

    def names(self, some: Mask) -> set[str]:
        return {self._arms.names[kind] for kind in set(self.kinds[some].tolist())}

    def distances(self, places: Sequence[Point2] | Doubles) -> Doubles:
        """One row a unit, one column a place."""
        return np.asarray(cdist(self.places, np.array(places, float).reshape(-1, 2)))

    def reach(self, other: "Force", upgrades: Collection[UpgradeId] = ()) -> Doubles:
        """From how far each of these hits each of the others; -1 if it cannot."""
        reach = self._arms.blows[:, :, 0].copy()
        for names, cells in (LONGER_REACH[each] for each in LONGER_REACH if each in upgrades):
            reach += cells * (self._arms.named(names)[:, None] & (reach >= 0))
        return np.asarray(reach[self.kinds][:, other.kinds])

    def harm(self, other: "Force") -> Doubles:
        """What one attack of each of these takes from each of the others."""
        return np.asarray(self._arms.blows[self.kinds, :, 1][:, other.kinds])

    def power(self, other: "Force", some: Mask, revealed: bool = False) -> Doubles:
        """The strength of each of these against some of the others, by what it can do to them."""
        shares = other.life * some * np.where(other.strength > 0, 1, 1e-3)
        hit = np.bincount(other.kinds, shares * (~other.hidden | revealed), len(self._arms.names))
        damage = self._arms.blows[:, :, 2] @ hit / max(shares.sum(), 1e-6)
        return np.asarray(np.sqrt(self.life * damage[self.kinds]) * self._weight)

    def near(self, place: Point2, radius: float | Doubles) -> Mask:
        return np.asarray(self.away(place) < radius)

    def away(self, place: Point2) -> Doubles:
        return np.asarray(np.hypot(self.places[:, 0] - place[0], self.places[:, 1] - place[1]))

    def nearest(self, place: Point2, among: Mask) -> np.intp:
        return np.where(among, self.away(place), np.inf).argmin()

    def place(self, index: Index) -> Point2:
        return Point2(self.places[index].tolist())

    def thickest(self, among: Mask) -> Point2:
        """Where most of their strength is: on the ground, if any of them walks there."""
        places, strength = self.places[among], (self.strength + 1)[among]
        company = (cdist(places, places) < tuning.COMPANY) @ strength
        middle = Point2(places[company.argmax()].tolist())
        walkers = among & ~self.flying & self.near(middle, tuning.COMPANY)
        return self.place(self.nearest(middle, walkers)) if walkers.any() else middle


def each(some: Mask) -> Iterable[int]:
    """The numbers of those that a mask picks."""
    return list(some.nonzero()[0].tolist())
