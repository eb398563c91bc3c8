"""The practice server's facts: its levels, its pickups, and how UT2004's weapons fire."""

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
    """One way to fire a weapon."""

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
    projectile: str
    ammo: int
    """What a shot uses."""
    falls: int = 0
    """1 for a shot that is tossed, and falls as it flies."""
    fuse: float = 0.0
    """The seconds that it lies where it lands before it bursts."""
    loads: int = 0
    """For a shot that leaves when the trigger is let go, the most loads that it takes."""
    load_seconds: float = 0.0
    load_damage: float = 0.0
    """What each load after the first adds. With 0, each load is a shot of its own."""
    hold: float = 0.0
    """The seconds after which it leaves unasked, if it does."""
    own_ammo: int = 0
    damage_type: str = ""
    alt: "Ballistics | None" = None

    @property
    def weapon(self) -> str:
        return self.name.removesuffix(" alt")

    def scaled(self) -> "Ballistics":
        damage, more = self.damage * self.rebalanced, self.load_damage * self.rebalanced
        return replace(self, damage=damage, load_damage=more, alt=self.alt and self.alt.scaled())


def read_table(path: Path, kind: type[Row]) -> list[Row]:
    types: Any = {column.name: column.type for column in fields(kind)}  # type: ignore[arg-type]
    rows = csv.DictReader(path.read_text(encoding="utf-8").splitlines())
    return [kind(**{name: types[name](value) for name, value in row.items()}) for row in rows]


_PLANS = (path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("levels/*.toml")))
LEVELS: dict[str, dict[str, Any]] = {level["name"]: level for level in map(tomllib.loads, _PLANS)}
FLAT = "DM-Practice"
PICKUPS = read_table(FOLDER / "items.csv", Pickup)
_ALTS = {each.weapon: each for each in read_table(FOLDER / "alternate_fire.csv", Ballistics)}
WEAPONS = {
    each.name: replace(each, alt=_ALTS.get(each.name))
    for each in read_table(FOLDER / "weapons.csv", Ballistics)
}
REBALANCED = {name: each.scaled() for name, each in WEAPONS.items()}
