"""What a bot is told: the handshake, and the batch of what it sees. Keys are in UT2004's order."""

import math
from functools import cache

from famml_bots.gamebots.codec import TURN, Vector, encode
from famml_tools.arenas.ut.floor import EYES, Cell, cell_of
from famml_tools.arenas.ut.match import Item, Match
from famml_tools.arenas.ut.movers import OPEN_SECONDS, Mover
from famml_tools.arenas.ut.pawn import GRAVITY, JUMP, Pawn
from famml_tools.arenas.ut.tables import Ballistics

SCORE_BATCHES = 5
NEARBY = 300
"""A mover this near along each axis is reported even if it is not in view."""


class Reports:
    def __init__(self, match: Match) -> None:
        self.match = match
        # Sight of what stays in its place is worked out once, from the middle of each cell.
        self._items_in_line, self._in_line = cache(self._items_from), cache(self._is_in_line)
        self._mover_line = cache(lambda mover, *state: _mover(mover, Visible=True))
        self._items = [(item, self._item(item, True)) for item in match.items.values()]

    def game_info(self, paused: bool) -> str:
        """`Engine` and `Version` are ours alone: they are how a bot tells practice from UT2004."""
        match = self.match
        return encode(
            "NFO",
            Gametype="BotDeathMatch",
            WeaponStay=True,
            GamePaused=paused,
            Level=match.floor.name,
            FragLimit=match.limits.frags,
            TimeLimit=math.ceil(match.limits.minutes),
            Engine=match.engine,
            Version=match.version,
        )

    def handshake(self, paused: bool) -> list[str]:
        match, graph = self.match, self.match.graph
        points = []
        for cell, links in graph.links.items():
            points += [self._point(cell), *_section("NGP", [self._link(cell, c) for c in links])]
        items = [self._item(item, False, graph.ids[c]) for c, item in match.items.items()]
        movers = [
            _mover(each, BasePos=each.base, DelayTime=each.delay, NavPointMarker=each.marker)
            for each in match.movers
        ]
        players = [encode("PLR", Id=each.id, Name=each.name, Team=255) for each in match.pawns]
        parts = {"MUT": [], "ITC": self._classes(), "NAV": points, "MOV": movers}
        parts |= {"INV": items, "PLR": players}
        lines = [line for name, part in parts.items() for line in _section(name, part)]
        return _section("HS", [self.game_info(paused), *lines])

    def batch(self, pawn: Pawn, number: int) -> list[str]:
        """The busiest lines are written directly: their names were cleaned when they arrived."""
        match, cell = self.match, cell_of(pawn.x, pawn.y)
        lines = [f"BEG {{Time {match.time:.2f}}}\r\n"]
        if number % SCORE_BATCHES == 0:
            lines += [encode("PLS", Id=p.id, Score=p.score, Deaths=p.deaths) for p in match.pawns]
        place, turn, speed = _motion(pawn)
        lines.append(
            f"SLF {{Id SELF_{pawn.id}}} {{BotId {pawn.id}}} {{Location {place}}} "
            f"{{Rotation {turn}}} {{Velocity {speed}}} {{Name {pawn.name}}} {{Team 255}} "
            f"{{Health {pawn.health}}} {{Weapon {match.inventory_id(pawn, pawn.weapon)}}} "
            f"{{Shooting {pawn.firing}}} {{Armor {int(pawn.armor)}}} "
            f"{{SmallArmor {int(pawn.small_armor)}}} {{PrimaryAmmo {pawn.ammo[pawn.weapon]}}} "
            f"{{SecondaryAmmo {pawn.rounds(pawn.weapon, alt=True)}}}\r\n"
        )
        lines += [self._player(other) for other in match.pawns if match.sees(pawn, other)]
        lines += [
            line
            for item, line in self._items_in_line(cell)
            if item.back_at <= match.time and pawn.facing(item.x, item.y)
        ]
        lines += [
            encode("PRJ", Id=id, Velocity=velocity, Location=at, Type=kind)
            for id, kind, at, velocity in match.projectiles()
            if pawn.facing(at[0], at[1]) and match.floor.clear(pawn.eyes, at)
        ]
        for mover in match.movers:
            x, y, z = mover.place
            near = (
                abs(x - pawn.x) < NEARBY and abs(y - pawn.y) < NEARBY and abs(z - pawn.z) < NEARBY
            )
            if near or (pawn.facing(x, y) and self._in_line(cell, (x, y, round(z)))):
                lines.append(self._mover_line(mover, round(z), round(mover.speed)))
        lines.append(f"END {{Time {match.time:.2f}}}\r\n")
        lines.append(f"UPD {{Loc {place}}} {{Rot {turn}}} {{Vel {speed}}}\r\n")
        return lines

    def _point(self, cell: Cell) -> str:
        graph = self.match.graph
        kind, place = graph.classes[cell], graph.places[cell]
        more: dict[str, object] = {} if kind == "PathNode" else {kind.removeprefix("UT"): True}
        if kind in ("Door", "LiftCenter"):
            more["Mover"] = graph.mover_id(cell)
        if kind == "LiftCenter":
            more["LiftOffset"] = 0, 0, 0
            place = next(each.place for each in self.match.movers if each.cell == cell)
        for lift, exits in graph.exits.items():
            if cell in exits:
                more |= {"Mover": graph.mover_id(lift), "LiftJumpExit": cell in exits[2:]}
        return encode("NAV", Id=graph.ids[cell], Location=place, **more)

    def _link(self, cell: Cell, end: Cell) -> str:
        """As in UT2004, what is said of a jump spot is said on every link to it."""
        graph = self.match.graph
        link, more = graph.links[cell][end], dict[str, object]()
        if graph.classes[end] == "JumpSpot":
            jumps = (links[end].needed_jump for links in graph.links.values() if end in links)
            more["ForceDoubleJump"] = any(each and each[2] > JUMP for each in jumps)
            if link.needed_jump:
                more |= {"CalculatedGravityZ": f"{-GRAVITY:.2f}", "NeededJump": link.needed_jump}
            more["OnlyTranslocator"] = graph.floor.marks[end] == "T"
        return encode("INGP", Id=graph.ids[end], Flags=link.flags, **more)

    def _player(self, other: Pawn) -> str:
        place, turn, speed = _motion(other)
        weapon = self.match.weapon_class(other.weapon) if other.weapon else None
        return (
            f"PLR {{Id {other.id}}} {{Rotation {turn}}} {{Location {place}}} {{Velocity {speed}}} "
            f"{{Name {other.name}}} {{Team 255}} {{Weapon {weapon}}} "
            f"{{Firing {other.firing * (1 + other.alt)}}}\r\n"
        )

    def _items_from(self, cell: Cell) -> list[tuple[Item, str]]:
        return [
            (it, line) for it, line in self._items if self._is_in_line(cell, (it.x, it.y, it.z))
        ]

    def _is_in_line(self, cell: Cell, place: Vector) -> bool:
        x, y, z = self.match.floor.places[cell]
        return self.match.floor.clear((x, y, z + EYES), place)

    def _item(self, item: Item, visible: bool, point: str | None = None) -> str:
        known = {"Id": item.id, "Location": (item.x, item.y, item.z), "Amount": item.kind.amount}
        return encode("INV", **known, Type=item.kind.type, Visible=visible, NavPointId=point)

    def _classes(self) -> list[str]:
        lines = []
        for kind in self.match.pickups:
            gun = self.match.guns.get(kind.weapon)
            ammo = gun and self.match.weapon_class(gun.weapon) + "Ammo"
            fire = self.match.weapons.get(kind.weapon) if kind is gun else None
            lines.append(
                encode(
                    "ITC",
                    InventoryType=self.match.weapon_class(kind.weapon)
                    if kind is gun
                    else str(ammo),
                    PickupType=kind.type,
                    ItemCategory=kind.category,
                    PriAmmoType=ammo,
                    PriDamageType=kind.damage_type or None,
                    Amount=kind.amount,
                    **(_fire_modes(fire) if fire else {}),
                )
            )
        return lines


def _fire_modes(fire: Ballistics) -> dict[str, object]:
    told: dict[str, object] = {"UsesAltAmmo": bool(fire.alt and fire.alt.own_ammo)}
    for prefix, mode in ("Pri", fire), ("Sec", fire.alt):
        told[f"{prefix}FireOnRelease"] = bool(mode and mode.loads)
        told[f"{prefix}AmmoPerFire"] = mode.ammo if mode else 0
    return told


def _mover(mover: Mover, **more: object) -> str:
    motion = {"IsMoving": bool(mover.speed), "Velocity": (0, 0, mover.speed)}
    times = {"MoveTime": f"{mover.seconds:.2f}", "OpenTime": f"{OPEN_SECONDS:.2f}"}
    where = {"Id": mover.id, "Location": mover.place, "Type": "Engine.Mover"}
    return encode("MOV", **where, **motion, **times, State=mover.state, **more)


def _section(name: str, lines: list[str]) -> list[str]:
    return [f"S{name}\r\n", *lines, f"E{name}\r\n"]


def _motion(pawn: Pawn) -> tuple[str, str, str]:
    yaw = round(pawn.yaw / math.tau * TURN) % TURN
    place = f"{pawn.x:.2f},{pawn.y:.2f},{pawn.z:.2f}"
    return place, f"0,{yaw},0", f"{pawn.vx:.2f},{pawn.vy:.2f},{pawn.vz:.2f}"
