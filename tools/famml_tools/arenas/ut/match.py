"""A deathmatch, whichever engine moves it: who plays, what each wants, and what each is told."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from famml_bots.gamebots.codec import encode
from famml_tools.arenas.ut.floor import Cell, Floor, Point, centre
from famml_tools.arenas.ut.tables import ARENA, Pickup

BATCH = 0.25
"""Seconds from one batch to the next."""
SPEED = 440
TURN_RATE = 60_000 / 65_536 * math.tau
AHEAD, AROUND = 0.707, -0.3
"""The cosines of the angles within which UT2004 shows a bot things, and other players."""


@dataclass(eq=False)
class Pawn:
    id: str
    name: str
    skill: float | None = None
    """That of a built-in opponent; `None` for a bot on a socket."""
    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0
    vx: float = 0.0
    vy: float = 0.0
    health: int = 0
    armor: int = 0
    ammo: dict[str, int] = field(default_factory=dict)
    weapon: str = ""
    life: int = 0
    """A number for the present life that no other pawn or life has, for inventory ids."""
    score: int = 0
    deaths: int = 0
    route: list[Point] = field(default_factory=list)
    focus: "Pawn | Point | None" = None
    firing: bool = False
    leads: bool = True
    wanted: str = ""
    ready_at: float = 0.0
    """When it may next fire, finish a change of weapon, or come back to life."""
    outbox: list[str] = field(default_factory=list)

    def tell(self, kind: str, /, **fields: object) -> None:
        if self.skill is None:
            self.outbox.append(encode(kind, **fields))

    def facing(self, x: float, y: float, view: float = AHEAD) -> bool:
        dx, dy = x - self.x, y - self.y
        return dx * math.cos(self.yaw) + dy * math.sin(self.yaw) >= view * math.hypot(dx, dy)

    def turn(self, seconds: float) -> float:
        """How far it turns in this time, toward its focus or else the way that it goes."""
        focus = self.focus or (self.route[0] if self.route else None)
        if focus is None:
            return 0.0
        x, y = (focus.x, focus.y) if isinstance(focus, Pawn) else focus
        wanted = math.remainder(math.atan2(y - self.y, x - self.x) - self.yaw, math.tau)
        return min(max(wanted, -TURN_RATE * seconds), TURN_RATE * seconds)


@dataclass(eq=False)
class Item:
    id: str
    kind: Pickup
    x: float
    y: float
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
        self.limits, self.floor = limits, floor or Floor(**ARENA)
        self.guns = {kind.weapon: kind for kind in self.pickups if kind.category == "Weapon"}
        kinds = {mark: kind for kind in self.pickups for mark in kind.marks}
        self.items: dict[Cell, Item] = {}
        for cell, mark in self.floor.marks.items():
            if mark in kinds:
                id = f"{self.floor.name}.Pickup{len(self.items)}"
                self.items[cell] = Item(id, kinds[mark], *centre(cell))
        self.pawns: list[Pawn] = []
        self.history: list[tuple[Pawn, Pawn]] = []
        """Each death, as the victim and the killer."""
        self.time, self.ended = 0.0, False
        self._serial = 0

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

    def projectiles(self) -> list[tuple[str, str, Point, Point]]:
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
        return other.health > 0 and self.floor.clear(pawn.x, pawn.y, other.x, other.y)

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
        pawn.tell("SPW")
        first = next(kind for kind in self.guns.values() if not kind.marks)
        self.picked_up(pawn, Item(f"{self.floor.name}.Start{pawn.life}", first, pawn.x, pawn.y))
        pawn.wanted = first.weapon
        self.drew(pawn, first.weapon)

    def picked_up(self, pawn: Pawn, item: Item) -> None:
        kind = item.kind
        id = self.inventory_id(pawn, kind.weapon) if kind.category == "Weapon" else "None"
        if kind.category == "Weapon" and kind.weapon not in pawn.ammo:
            pawn.tell("AIN", Id=id, Type=self.weapon_class(kind.weapon), PickupType=kind.type)
            pawn.ammo[kind.weapon] = kind.amount
        place = item.x, item.y, 0
        pawn.tell(
            "IPK", Id=item.id, InventoryId=id, Location=place, Amount=kind.amount, Type=kind.type
        )

    def drew(self, pawn: Pawn, weapon: str) -> None:
        pawn.weapon, id = weapon, self.inventory_id(pawn, weapon)
        pawn.tell("CWP", Id=id, PrimaryAmmo=pawn.ammo[weapon], Type=self.weapon_class(weapon))

    def change_weapon(self, pawn: Pawn, weapon: str) -> None:
        pawn.firing, pawn.wanted = False, weapon
        if weapon != pawn.weapon:
            self.report_ammo(pawn, pawn.weapon)

    def report_ammo(self, pawn: Pawn, weapon: str) -> None:
        id, kind = self.inventory_id(pawn, weapon), self.weapon_class(weapon)
        pawn.tell("WUP", Id=id, PrimaryAmmo=pawn.ammo[weapon], InventoryType=kind)

    def wounded(self, victim: Pawn, shooter: Pawn, damage: int, weapon: str) -> None:
        kind = self.guns[weapon].damage_type if weapon else "Engine.DamageType"
        seen = shooter.id if victim.facing(shooter.x, shooter.y) else None
        victim.tell("DAM", Damage=damage, DamageType=kind, Instigator=seen)
        shooter.tell("HIT", Id=victim.id, Damage=damage, DamageType=kind, WeaponName="")

    def died(self, victim: Pawn, killer: Pawn, weapon: str) -> None:
        kind = self.guns[weapon].damage_type if weapon else "Engine.DamageType"
        victim.tell("DIE", Killer=killer.id, DamageType=kind)
        victim.health = 1  # Only the living can be seen, and the dying must be.
        for other in self.pawns:
            if other is not victim:
                seen = kind if self.sees(other, victim) else None
                other.tell("KIL", Id=victim.id, Killer=killer.id, DamageType=seen)
            if other.focus is victim:
                other.focus = victim.x, victim.y
        victim.health, victim.firing = 0, False
        victim.deaths += 1
        killer.score += -1 if killer is victim else 1
        self.history.append((victim, killer))
