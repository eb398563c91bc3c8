"""What the handshake says: which engine answers, its navigation graph and its items."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from famml_bots.gamebots.codec import Message, Vector

POINTS_LIMIT = 5000
"""Navigation points kept. The largest UT2004 maps have about 2,000."""
UNWALKABLE = 2 | 64 | 128
"""Link flags: flying, ladders, and links that the map's author has forbidden."""

DAMAGE_TYPES = {
    "DamTypeAssaultBullet": "AssaultRifle",
    "DamTypeAssaultGrenade": "AssaultRifle",
    "DamTypeBioGlob": "BioRifle",
    "DamTypeShockBeam": "ShockRifle",
    "DamTypeShockBall": "ShockRifle",
    "DamTypeShockCombo": "ShockRifle",
    "DamTypeLinkPlasma": "LinkGun",
    "DamTypeLinkShaft": "LinkGun",
    "DamTypeMinigunBullet": "Minigun",
    "DamTypeMinigunAlt": "Minigun",
    "DamTypeFlakChunk": "FlakCannon",
    "DamTypeFlakShell": "FlakCannon",
    "DamTypeRocket": "RocketLauncher",
    "DamTypeRocketHoming": "RocketLauncher",
    "DamTypeSniperShot": "SniperRifle",
    "DamTypeSniperHeadShot": "SniperRifle",
}
"""The weapon behind each of UT2004's kinds of damage. An item class may name more."""
ALT_DAMAGE_TYPES = frozenset(
    f"DamType{kind}"
    for kind in (
        "AssaultGrenade",
        "ShockBall",
        "ShockCombo",
        "LinkShaft",
        "MinigunAlt",
        "FlakShell",
    )
)
"""Those that only alternate fire does. Globs and rockets are of one kind in both modes."""


def short(name: str) -> str:
    """A class without its package: `XWeapons.FlakCannon` is `FlakCannon`."""
    return name.rpartition(".")[2]


class Item(NamedTuple):
    id: str
    type: str
    location: Vector
    category: str
    """Weapon, Ammo, Health, Shield, Armor, Adrenaline or Other."""
    weapon: str
    """The weapon that it is or loads, if any."""


class FireMode(NamedTuple):
    ammo: int = 1
    """What a shot uses."""
    on_release: bool = False
    """Whether it is loaded while the trigger is held, and leaves when that is let go."""
    own_ammo: bool = False


_PLAIN = FireMode()


class Level:
    """A map. The real game does not name itself, so a server that names no engine is `ut2004`."""

    def __init__(self, handshake: Iterable[Message] = ()) -> None:
        self.name, self.engine, self.version = "", "ut2004", ""
        self.points: list[Vector] = []
        self.damage_types = dict(DAMAGE_TYPES)
        self.weapons: dict[str, str] = {}
        """The weapon that each class of pickup is or loads."""
        self._categories: dict[str, str] = {}
        self._modes: dict[tuple[str, bool], FireMode] = {}
        handshake = list(handshake)
        for info in (message for message in handshake if message.type == "NFO"):
            self.name = info.text("Level")
            if info.text("Engine") in ("practice", "doom"):
                self.engine, self.version = info.text("Engine"), info.text("Version")
        self._read_classes([message for message in handshake if message.type == "ITC"])
        self.links = self._read_graph(handshake)
        """For each point, those that can be walked to in a straight line."""
        items = (self.item(message) for message in handshake if message.type == "INV")
        self.items = [item for item in items if item]
        self._array = np.array(self.points).reshape(-1, 3)

    def item(self, message: Message) -> Item | None:
        location, kind = message.vector("Location"), message.text("Type")
        category, weapon = self._categories.get(kind, "Other"), self.weapons.get(kind, "")
        return location and Item(message.text("Id"), kind, location, category, weapon)

    def fire_mode(self, weapon: str, alt: bool = False) -> FireMode | None:
        """`None` for an alternate fire that shoots nothing, such as a zoom, or is not told of."""
        return self._modes.get((weapon, alt), None if alt else _PLAIN)

    def nearest(self, location: Vector) -> int:
        """The number of the nearest navigation point."""
        return int(np.square(self._array - location).sum(axis=1).argmin())

    def path(self, start: Vector, goal: Vector) -> list[Vector]:
        """The points to walk through, ending at `goal`; empty if there is no way."""
        if not self.points:
            return [goal]
        here, there = self.nearest(start), self.nearest(goal)
        following, path = self._following[there], [self.points[here]]
        while here != there:
            if (here := following[here]) < 0:
                return []
            path.append(self.points[here])
        return [*path, goal]

    @cached_property
    def _following(self) -> Any:
        """For each goal and each point, the next point on the shortest way."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

        pairs = [(start, end) for start, ends in enumerate(self.links) for end in ends]
        starts, ends = np.array(pairs, np.int32).reshape(-1, 2).T
        lengths = 1 + np.linalg.norm(self._array[starts] - self._array[ends], axis=1)
        backwards = csr_array((lengths, (ends, starts)), shape=(len(self.points),) * 2)
        return dijkstra(backwards, return_predecessors=True)[1]

    def _read_classes(self, classes: list[Message]) -> None:
        loads = {}
        for each in classes:
            self._categories[each.text("PickupType")] = each.text("ItemCategory")
            if each.text("ItemCategory") == "Weapon":
                weapon = short(each.text("InventoryType"))
                loads[each.text("InventoryType")] = loads[each.text("PriAmmoType")] = weapon
                for prefix, alt in ("Pri", False), ("Sec", True):
                    if (ammo := int(each.number(f"{prefix}AmmoPerFire"))) > 0:
                        loads_up, own = (
                            each.flag(f"{prefix}FireOnRelease"),
                            each.flag("UsesAltAmmo"),
                        )
                        self._modes[weapon, alt] = FireMode(ammo, loads_up, alt and own)
                if each.text("PriDamageType") not in ("", "None"):
                    self.damage_types.setdefault(short(each.text("PriDamageType")), weapon)
        for each in classes:
            if each.text("ItemCategory") in ("Weapon", "Ammo"):
                self.weapons[each.text("PickupType")] = loads.get(each.text("InventoryType"), "")

    def _read_graph(self, handshake: list[Message]) -> list[list[int]]:
        numbers: dict[str, int] = {}
        ends: list[list[str]] = []
        current: list[str] = []
        for message in handshake:
            if message.type == "NAV":
                current, location = [], message.vector("Location")
                if location and len(self.points) < POINTS_LIMIT:
                    numbers[message.text("Id")] = len(self.points)
                    self.points.append(location)
                    ends.append(current)
            elif message.type == "INGP" and not int(message.number("Flags")) & UNWALKABLE:
                current.append(message.text("Id"))
        return [[numbers[id] for id in dict.fromkeys(ids) if id in numbers] for ids in ends]
