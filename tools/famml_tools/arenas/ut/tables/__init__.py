"""The practice server's facts: its map, its pickups, and the primary fire of UT2004's weapons."""

import csv
import tomllib
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, TypeVar

Row = TypeVar("Row")
FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Pickup:
    """A class of item. The weapon with no mark on the plan is the one that players start with."""

    marks: str
    type: str
    category: str
    weapon: str
    amount: int
    most: int
    damage_type: str


@dataclass(frozen=True)
class Ballistics:
    name: str
    damage: float
    interval: float
    """Seconds between shots."""
    pellets: int
    aim: float
    """The standard deviation of a shot's direction, in radians."""
    spread: float
    """How far each pellet may stray from the shot, in radians."""
    speed: float
    """0 for a shot that arrives at once."""
    splash: float
    reach: float
    rebalanced: float
    """What a rebalanced server multiplies the damage by."""


def read_table(path: Path, kind: type[Row]) -> list[Row]:
    columns: Any = fields(kind)  # type: ignore[arg-type]
    rows = csv.DictReader(path.read_text(encoding="utf-8").splitlines())
    return [kind(*(column.type(row[column.name]) for column in columns)) for row in rows]


ARENA = tomllib.loads((FOLDER / "arena.toml").read_text(encoding="utf-8"))
PICKUPS = read_table(FOLDER / "items.csv", Pickup)
WEAPONS = {each.name: each for each in read_table(FOLDER / "weapons.csv", Ballistics)}
REBALANCED = {name: replace(w, damage=w.damage * w.rebalanced) for name, w in WEAPONS.items()}
