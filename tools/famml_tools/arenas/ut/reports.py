"""What a bot is told: the handshake, and the batch of what it sees. Keys are in UT2004's order."""

import math

from famml_bots.gamebots.codec import TURN, encode
from famml_tools.arenas.ut.floor import Cell, cell_of, centre
from famml_tools.arenas.ut.match import Item, Match, Pawn

SCORE_BATCHES = 5


class Reports:
    def __init__(self, match: Match) -> None:
        self.match = match
        self._in_line: dict[Cell, list[tuple[Item, str]]] = {}
        self._numbers = {cell: number for number, cell in enumerate(match.floor.marks)}

    def point_id(self, cell: Cell) -> str:
        return f"{self.match.floor.name}.PathNode{self._numbers[cell]}"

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
        match = self.match
        points = []
        for cell, links in match.floor.links.items():
            points.append(encode("NAV", Id=self.point_id(cell), Location=(*centre(cell), 0)))
            points += _section("NGP", [encode("INGP", Id=self.point_id(c), Flags=1) for c in links])
        items = [self._item(item, False, self.point_id(c)) for c, item in match.items.items()]
        players = [encode("PLR", Id=each.id, Name=each.name, Team=255) for each in match.pawns]
        parts = {"MUT": [], "ITC": self._classes(), "NAV": points, "MOV": []}
        parts |= {"INV": items, "PLR": players}
        lines = [line for name, part in parts.items() for line in _section(name, part)]
        return _section("HS", [self.game_info(paused), *lines])

    def batch(self, pawn: Pawn, number: int) -> list[str]:
        """The busiest lines are written directly: their names were cleaned when they arrived."""
        match = self.match
        lines = [f"BEG {{Time {match.time:.2f}}}\r\n"]
        if number % SCORE_BATCHES == 0:
            lines += [encode("PLS", Id=p.id, Score=p.score, Deaths=p.deaths) for p in match.pawns]
        place, turn, speed = _motion(pawn)
        lines.append(
            f"SLF {{Id SELF_{pawn.id}}} {{BotId {pawn.id}}} {{Location {place}}} "
            f"{{Rotation {turn}}} {{Velocity {speed}}} {{Name {pawn.name}}} {{Team 255}} "
            f"{{Health {pawn.health}}} {{Weapon {match.inventory_id(pawn, pawn.weapon)}}} "
            f"{{Shooting {pawn.firing}}} {{Armor {pawn.armor}}} "
            f"{{PrimaryAmmo {pawn.ammo[pawn.weapon]}}}\r\n"
        )
        lines += [self._player(other) for other in match.pawns if match.sees(pawn, other)]
        lines += [
            line
            for item, line in self._items_in_line(cell_of(pawn.x, pawn.y))
            if item.back_at <= match.time and pawn.facing(item.x, item.y)
        ]
        lines += [
            encode("PRJ", Id=id, Velocity=(*velocity, 0), Location=(x, y, 0), Type=kind)
            for id, kind, (x, y), velocity in match.projectiles()
            if pawn.facing(x, y) and match.floor.clear(pawn.x, pawn.y, x, y)
        ]
        lines.append(f"END {{Time {match.time:.2f}}}\r\n")
        lines.append(f"UPD {{Loc {place}}} {{Rot {turn}}} {{Vel {speed}}}\r\n")
        return lines

    def _player(self, other: Pawn) -> str:
        place, turn, speed = _motion(other)
        weapon = self.match.weapon_class(other.weapon) if other.weapon else None
        return (
            f"PLR {{Id {other.id}}} {{Rotation {turn}}} {{Location {place}}} {{Velocity {speed}}} "
            f"{{Name {other.name}}} {{Team 255}} {{Weapon {weapon}}} "
            f"{{Firing {other.firing:d}}}\r\n"
        )

    def _items_in_line(self, cell: Cell) -> list[tuple[Item, str]]:
        """Items do not move, so sight of them is worked out once, from the middle of each cell."""
        if cell not in self._in_line:
            self._in_line[cell] = [
                (item, self._item(item, True))
                for item in self.match.items.values()
                if self.match.floor.clear(*centre(cell), item.x, item.y)
            ]
        return self._in_line[cell]

    def _item(self, item: Item, visible: bool, point: str | None = None) -> str:
        known = {"Id": item.id, "Location": (item.x, item.y, 0), "Amount": item.kind.amount}
        return encode("INV", **known, Type=item.kind.type, Visible=visible, NavPointId=point)

    def _classes(self) -> list[str]:
        lines = []
        for kind in self.match.pickups:
            gun = self.match.guns.get(kind.weapon)
            ammo = gun and self.match.weapon_class(gun.weapon) + "Ammo"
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
                )
            )
        return lines


def _section(name: str, lines: list[str]) -> list[str]:
    return [f"S{name}\r\n", *lines, f"E{name}\r\n"]


def _motion(pawn: Pawn) -> tuple[str, str, str]:
    yaw = round(pawn.yaw / math.tau * TURN) % TURN
    return f"{pawn.x:.2f},{pawn.y:.2f},0.00", f"0,{yaw},0", f"{pawn.vx:.2f},{pawn.vy:.2f},0.00"
