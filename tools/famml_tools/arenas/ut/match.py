"""A deathmatch, whichever engine moves it: who plays, what each wants, and what each is told."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

from famml_bots.gamebots.codec import Vector
from famml_tools.arenas.ut.floor import Cell, Floor
from famml_tools.arenas.ut.graph import graph_of
from famml_tools.arenas.ut.movers import movers_of
from famml_tools.arenas.ut.pawn import AROUND, Pawn
from famml_tools.arenas.ut.tables import FLAT, LEVELS, Ballistics, Pickup

BATCH = 0.25
"""Seconds from one batch to the next."""
FELL = "Fell"
"""A cause of harm, beside the names of fire modes."""


@dataclass(eq=False)
class Item:
    id: str
    kind: Pickup
    x: float
    y: float
    z: float = 0.0
    back_at: float = 0.0


@dataclass(frozen=True)
class Limits:
    """A match ends at the first of these; 0 is no limit."""

    frags: int = 0
    trials: int = 0
    """Deaths in all."""
    minutes: float = 0


class Match(ABC):
    engine: ClassVar[str]
    version: ClassVar[str]
    pickups: ClassVar[Sequence[Pickup]]
    seats: ClassVar[int]
    """Bots on sockets, at most."""
    opponents: ClassVar[int]
    """Built-in opponents, at most."""

    def __init__(self, limits: Limits, floor: Floor | None = None) -> None:
        self.limits, self.floor = limits, floor or Floor(**LEVELS[FLAT])
        self.graph = graph_of(self.floor)
        self.movers = movers_of(self.graph)
        self.weapons: Mapping[str, Ballistics] = {}
        """How the weapons fire, if the engine tells."""
        self.guns = {kind.weapon: kind for kind in self.pickups if kind.category == "Weapon"}
        self.damage_types = {name: kind.damage_type for name, kind in self.guns.items()}
        self.damage_types |= {"": "Engine.DamageType", FELL: "Engine.Fell"}
        kinds = {mark: kind for kind in self.pickups for mark in kind.marks}
        self.items: dict[Cell, Item] = {}
        for cell, mark in self.floor.marks.items():
            if mark in kinds:
                id = f"{self.floor.name}.Pickup{len(self.items)}"
                self.items[cell] = Item(id, kinds[mark], *self.floor.places[cell])
        self.pawns: list[Pawn] = []
        self.history: list[tuple[Pawn, Pawn]] = []
        """Each death, as the victim and the killer. One who fell has killed itself."""
        self.time, self.ended = 0.0, False
        self._serial = 0
        clear = self.floor.clear
        self._clear = lru_cache(64)(lambda time, start, end: clear(start, end))

    @property
    def over(self) -> bool:
        limits = self.limits
        return (
            self.ended
            or 0 < limits.trials <= len(self.history)
            or 0 < limits.minutes * 60 <= self.time
            or any(0 < limits.frags <= pawn.score for pawn in self.pawns)
        )

    @abstractmethod
    def advance(self) -> None:
        """Play on to the next batch."""

    def projectiles(self) -> list[tuple[str, str, Vector, Vector]]:
        """The id, class, place and velocity of all that flies."""
        return []

    def close(self) -> None:
        self.ended = True

    def join(self, name: str, skill: float | None = None) -> Pawn:
        self._serial += 1
        kind = "RemoteBot" if skill is None else "GBxBot"
        pawn = Pawn(f"{self.floor.name}.{kind}{self._serial}", name, skill)
        for other in self.pawns:
            other.tell("JOIN", Id=pawn.id, Name=name)
        self.pawns.append(pawn)
        return pawn

    def leave(self, pawn: Pawn) -> None:
        pawn.health = 0
        self.pawns.remove(pawn)
        for other in self.pawns:
            other.tell("LEFT", Id=pawn.id, Name=pawn.name)

    def in_line(self, pawn: Pawn, other: Pawn) -> bool:
        """Two who fight ask this of each other several times a batch, so the answer is kept."""
        return other.health > 0 and self._clear(self.time, *sorted((pawn.eyes, other.eyes)))

    def sees(self, pawn: Pawn, other: Pawn) -> bool:
        return (
            other is not pawn
            and pawn.facing(other.x, other.y, AROUND)
            and self.in_line(pawn, other)
        )

    def weapon_class(self, weapon: str) -> str:
        return self.guns[weapon].type.removesuffix("Pickup")

    def inventory_id(self, pawn: Pawn, weapon: str) -> str:
        return f"{self.floor.name}.{weapon}{pawn.life}"

    def born(self, pawn: Pawn) -> None:
        self._serial += 1
        pawn.life, pawn.health, pawn.armor, pawn.ammo = self._serial, 100, 0, {}
        pawn.route, pawn.focus, pawn.firing, pawn.vx, pawn.vy = [], None, False, 0, 0
        pawn.vz, pawn.standing, pawn.thrown, pawn.boost = 0, True, False, None
        pawn.small_armor, pawn.alt_ammo, pawn.held_since = 0, {}, None
        pawn.tell("SPW")
        first = next(kind for kind in self.guns.values() if not kind.marks)
        self.picked_up(pawn, Item(f"{self.floor.name}.Start{pawn.life}", first, *pawn.place))
        pawn.wanted = first.weapon
        self.drew(pawn, first.weapon)

    def picked_up(self, pawn: Pawn, item: Item) -> None:
        kind = item.kind
        id = self.inventory_id(pawn, kind.weapon) if kind.category == "Weapon" else "None"
        if kind.category == "Weapon" and kind.weapon not in pawn.ammo:
            pawn.tell("AIN", Id=id, Type=self.weapon_class(kind.weapon), PickupType=kind.type)
            pawn.ammo[kind.weapon] = kind.amount
            if (fire := self.weapons.get(kind.weapon)) and fire.alt and fire.alt.own_ammo:
                pawn.alt_ammo[kind.weapon] = fire.alt.own_ammo
        amounts = {"Amount": kind.amount, "AmountSec": pawn.alt_ammo.get(kind.weapon)}
        place = item.x, item.y, item.z
        pawn.tell("IPK", Id=item.id, InventoryId=id, Location=place, **amounts, Type=kind.type)

    def drew(self, pawn: Pawn, weapon: str) -> None:
        pawn.weapon, id = weapon, self.inventory_id(pawn, weapon)
        pawn.tell("CWP", Id=id, **_ammo(pawn, weapon), Type=self.weapon_class(weapon))

    def change_weapon(self, pawn: Pawn, weapon: str) -> None:
        pawn.firing, pawn.held_since, pawn.wanted = False, None, weapon
        if weapon != pawn.weapon:
            self.report_ammo(pawn, pawn.weapon)

    def report_ammo(self, pawn: Pawn, weapon: str) -> None:
        id, kind = self.inventory_id(pawn, weapon), self.weapon_class(weapon)
        pawn.tell("WUP", Id=id, **_ammo(pawn, weapon), InventoryType=kind)

    def wounded(self, victim: Pawn, shooter: Pawn, damage: int, cause: str) -> None:
        kind = self.damage_types[cause]
        if cause == FELL:
            return victim.tell("DAM", Damage=damage, DamageType=kind, CausedByWorld=True)
        seen = shooter.id if victim.facing(shooter.x, shooter.y) else None
        victim.tell("DAM", Damage=damage, DamageType=kind, Instigator=seen)
        shooter.tell("HIT", Id=victim.id, Damage=damage, DamageType=kind, WeaponName="")

    def died(self, victim: Pawn, killer: Pawn, cause: str) -> None:
        kind, by = self.damage_types[cause], "None" if cause == FELL else killer.id
        victim.tell("DIE", Killer=by, DamageType=kind)
        victim.health = 1  # Only the living can be seen, and the dying must be.
        for other in self.pawns:
            if other is not victim:
                seen = kind if self.sees(other, victim) else None
                other.tell("KIL", Id=victim.id, Killer=by, DamageType=seen)
            if other.focus is victim:
                other.focus = victim.place
        victim.health, victim.firing = 0, False
        victim.deaths += 1
        killer.score += -1 if killer is victim else 1
        self.history.append((victim, killer))


def _ammo(pawn: Pawn, weapon: str) -> dict[str, int]:
    return {"PrimaryAmmo": pawn.ammo[weapon], "SecondaryAmmo": pawn.rounds(weapon, alt=True)}
