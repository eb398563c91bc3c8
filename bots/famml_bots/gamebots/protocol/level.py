"""What the handshake says: which engine answers, its navigation graph, items and weapons."""

from collections.abc import Iterable
from typing import NamedTuple

from famml_bots.gamebots.codec import Message, Vector
from famml_bots.gamebots.protocol.graph import Graph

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
    point: int | None = None
    """For an item of the level, the number of the nearest navigation point."""


class FireMode(NamedTuple):
    ammo: int = 1
    """What a shot uses."""
    on_release: bool = False
    """Whether it is loaded while the trigger is held, and leaves when that is let go."""
    own_ammo: bool = False


class Level(Graph):
    """A map, with its `name`, `engine`, `version`, navigation `points` and pickups (`items`).

    `path(start, goal)` gives a way along the `links` that a bot can take, and `moves[start, end]`
    says how each link is taken. The real game does not name itself, so a server that names no
    engine is `ut2004`.
    """

    def __init__(self, handshake: Iterable[Message] = ()) -> None:
        self.name, self.engine, self.version = "", "ut2004", ""
        self.damage_types = dict(DAMAGE_TYPES)
        self.weapons: dict[str, str] = {}
        """The weapon that each class of pickup is or loads."""
        self._categories: dict[str, str] = {}
        self.modes: dict[tuple[str, bool], FireMode] = {}
        """Each fire mode, by weapon and by whether it is the alternate fire.

        One that shoots nothing is left out. A mode's `on_release` says that it fires when let go.
        """
        super().__init__(handshake := list(handshake))
        for info in (message for message in handshake if message.type == "NFO"):
            self.name = info.text("Level")
            if info.text("Engine") in ("practice", "doom"):
                self.engine, self.version = info.text("Engine"), info.text("Version")
        self.players = {m.text("Id"): m.text("Name") for m in handshake if m.type == "PLR"}
        """The names of those who were there first, by id."""
        self._read_classes([message for message in handshake if message.type == "ITC"])
        items = (self.item(message) for message in handshake if message.type == "INV")
        self.items = [
            item._replace(point=self.nearest(item.location)) if self.points else item
            for item in items
            if item
        ]

    def item(self, message: Message) -> Item | None:
        location, kind = message.vector("Location"), message.text("Type")
        category, weapon = self._categories.get(kind, "Other"), self.weapons.get(kind, "")
        return location and Item(message.text("Id"), kind, location, category, weapon)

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
                        self.modes[weapon, alt] = FireMode(ammo, loads_up, alt and own)
                if each.text("PriDamageType") not in ("", "None"):
                    self.damage_types.setdefault(short(each.text("PriDamageType")), weapon)
        for each in classes:
            if each.text("ItemCategory") in ("Weapon", "Ammo"):
                self.weapons[each.text("PickupType")] = loads.get(each.text("InventoryType"), "")
