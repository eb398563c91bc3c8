"""The types of unit, from their tables, and what each brings to the kernels."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from s2clientprotocol.data_pb2 import Attribute

from ..kernels.records import FACTORS, LOOPS_PER_DATA_SECOND, STATS, TRAITS, WEAPON, Gait, Record
from ..tables import read_csv
from .spellbook import RATES, read_changes

ENERGY_REGEN = 0.5625


class Price(NamedTuple):
    minerals: int = 0
    vespene: int = 0


@dataclass(frozen=True, eq=False)
class Kind:
    """A type of unit. `price` is what its order takes; `value` adds what it was made from."""

    id: int
    name: str
    price: Price
    value: Price
    traits: frozenset[str]
    counts_as: frozenset[str]
    row: Mapping[str, str]
    weapons: tuple[Mapping[str, str], ...]

    def number(self, column: str) -> float:
        return float(self.row[column] or 0)

    @cached_property
    def words(self) -> frozenset[str]:
        """Its name, traits and attributes."""
        return self.traits | {self.name, *self.row["attributes"].split()}

    def is_among(self, words: str) -> bool:
        """Whether a list of names and traits takes it in, and `-Name` does not leave it out."""
        listed = words.split()
        return not self.words.isdisjoint(listed) and f"-{self.name}" not in listed

    @property
    def batch(self) -> int:
        """How many one order makes."""
        return int(self.row["batch"] or 1)


def read_kinds(prices: Mapping[str, tuple[int, int]], patch: str) -> dict[str, Kind]:
    rows, weapons = read_csv("units", patch), read_csv("weapons")
    for name, amounts in prices.items():
        if all(row["name"] != name for row in rows):
            raise ValueError(f"The practice server has no unit named {name!r} to price.")
        if len(amounts) != 2 or not all(isinstance(n, int) and 0 <= n < 10**6 for n in amounts):
            raise ValueError(f"The price of {name} must be whole minerals and gas, not {amounts}.")
    kinds: dict[str, Kind] = {}
    for row in rows:
        name, traits = row["name"], frozenset(row["traits"].split())
        price = Price(*prices.get(name, (int(row["minerals"]), int(row["vespene"]))))
        base = kinds[row["base"]].value if row["base"] else Price()
        batch = int(row["batch"] or 1)
        arms = tuple(weapon for weapon in weapons if weapon["unit"] == name)
        implied = {
            "armed": bool(arms) and "passive" not in traits,
            "mobile": float(row["speed"] or 0) > 0 and "inert" not in traits,
            "shielded": bool(row["shield"]),
            "structure": "Structure" in row["attributes"],
        }
        kinds[name] = Kind(
            id=int(row["id"]),
            name=name,
            price=price,
            value=Price(*(part // batch + rest for part, rest in zip(price, base, strict=True))),
            traits=traits | {trait for trait, holds in implied.items() if holds},
            counts_as=frozenset([name, *row["tech_alias"].split()]),
            row=row,
            weapons=arms,
        )
    return kinds


def fill_stats(kind: Kind, stats: Record) -> None:
    for column in set(STATS.names or ()) & set(kind.row) - {"attributes"}:
        stats[column] = kind.number(column)
    for trait in TRAITS.split():
        stats[trait] = trait in kind.traits
    for factor in FACTORS.split():
        stats[factor] = 1
    stats["kind"] = kind.id
    stats["minerals"], stats["vespene"] = kind.value
    stats["health_max"], stats["energy_max"] = kind.number("health"), kind.number("energy")
    stats["shield_max"], stats["energy_regen"] = kind.number("shield"), ENERGY_REGEN
    stats["speed"] *= "mobile" in kind.traits
    stats["food"] *= not kind.row["lifetime"]  # The data gives a shade its Adept's supply.
    stats["attributes"] = attribute_mask(kind.row["attributes"])
    wide = Gait.WIDE if "wide" in kind.traits else Gait.NARROW
    stats["gait"] = Gait.CLIMBING if "climber" in kind.traits else wide
    for column in RATES:
        stats[column] /= LOOPS_PER_DATA_SECOND
    for column, _, value in read_changes(kind.row["other"]):
        stats[column] = value


def fill_weapons(kind: Kind, weapons: Record) -> None:
    """`weapons` are the one against the ground and the one against the air."""
    for row in kind.weapons:
        for plane in {"Ground": [0], "Air": [1], "Any": [0, 1]}[row["type"]]:
            weapon = weapons[plane]
            for column in set(WEAPON.names or ()) & set(row) - {"bonus_against"}:
                weapon[column] = float(row[column] or 0)
            for column, _, value in read_changes(row["other"]):
                weapon[column] = value
            weapon["period"] *= LOOPS_PER_DATA_SECOND
            weapon["windup"] *= LOOPS_PER_DATA_SECOND
            weapon["flight"] /= LOOPS_PER_DATA_SECOND
            weapon["bonus_against"] = attribute_mask(row["bonus_against"])


def attribute_mask(attributes: str) -> int:
    return sum(1 << Attribute.Value(name) for name in attributes.split())
