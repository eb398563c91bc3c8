"""The tables, read into unit types and abilities."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from s2clientprotocol.data_pb2 import Attribute

from .kernels.records import LOOPS_PER_DATA_SECOND, STATS, TRAITS, WEAPON, Records, Verb
from .tables import read_csv, read_toml

RACE_TABLE = read_toml("races")
RACES: tuple[str, ...] = tuple(RACE_TABLE)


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


@dataclass(frozen=True, eq=False)
class Ability:
    id: int
    remap: int
    verb: Verb
    target: str
    product: Kind | None
    price: Price
    loops: int
    row: Mapping[str, str]

    @property
    def makes(self) -> Kind:
        assert self.product is not None
        return self.product


class Rules:
    """One patch of the game. `prices` replaces order prices by unit name."""

    def __init__(self, prices: Mapping[str, tuple[int, int]] | None = None) -> None:
        self.ability_rows = read_csv("abilities")
        self.named = _kinds(prices or {})
        self.kinds = {kind.id: kind for kind in self.named.values()}
        rows = [row for row in self.ability_rows if row["verb"]]
        self.abilities = {int(row["id"]): _ability(row, self.named) for row in rows}
        self.usable = {kind.id: self._usable_by(kind) for kind in self.kinds.values()}
        self.stats: Records = np.zeros(max(self.kinds) + 1, STATS)
        self.weapons: Records = np.zeros((len(self.stats), 2), WEAPON)
        for kind in self.kinds.values():
            self._fill_stats(kind)
            self._fill_weapons(kind)
        made = [(a, a.product) for a in self.abilities.values() if a.product]
        self.orders = {kind.name: a for a, kind in made if _charges(a.verb, kind)}
        for name in set(prices or {}) - set(self.orders):
            raise ValueError(f"No order pays for a {name}, so it has no price to change.")

    def ability_to(self, verb: Verb, kind: int) -> Ability | None:
        return next((ability for ability in self.usable[kind] if ability.verb == verb), None)

    def _usable_by(self, kind: Kind) -> list[Ability]:
        names = kind.traits | {kind.name}
        return [a for a in self.abilities.values() if names & set(a.row["users"].split())]

    def _fill_stats(self, kind: Kind) -> None:
        stats = self.stats[kind.id]
        for column in set(STATS.names or ()) & set(kind.row) - {"attributes"}:
            stats[column] = kind.number(column)
        for trait in TRAITS.split():
            stats[trait] = trait in kind.traits
        stats["kind"] = kind.id
        stats["minerals"], stats["vespene"] = kind.value
        stats["health_max"], stats["energy_max"] = kind.number("health"), kind.number("energy")
        stats["speed"] /= LOOPS_PER_DATA_SECOND
        stats["attributes"] = _mask(kind.row["attributes"])
        # A repair takes as long as building did, whatever mode the unit is in.
        original = self.named[kind.row["unit_alias"] or kind.name]
        stats["build_time"] = original.number("build_time") or kind.number("lifetime")
        for verb, column in ((Verb.GATHER, "gather_ability"), (Verb.RETURN, "return_ability")):
            ability = self.ability_to(verb, kind.id)
            stats[column] = ability.id if ability else 0

    def _fill_weapons(self, kind: Kind) -> None:
        for row in kind.weapons:
            for plane in {"Ground": [0], "Air": [1], "Any": [0, 1]}[row["type"]]:
                weapon = self.weapons[kind.id, plane]
                for column in set(WEAPON.names or ()) - {"bonus_against"}:
                    weapon[column] = float(row[column] or 0)
                weapon["period"] *= LOOPS_PER_DATA_SECOND
                weapon["bonus_against"] = _mask(row["bonus_against"])


def _mask(attributes: str) -> int:
    return sum(1 << Attribute.Value(name) for name in attributes.split())


def _charges(verb: Verb, product: Kind) -> bool:
    """Summoning takes energy, and a change of mode takes nothing."""
    if verb == Verb.MORPH:
        return bool(product.row["base"]) and not product.row["unit_alias"]
    return verb != Verb.SUMMON


def _kinds(prices: Mapping[str, tuple[int, int]]) -> dict[str, Kind]:
    rows, weapons = read_csv("units"), read_csv("weapons")
    for name, amounts in prices.items():
        if all(row["name"] != name for row in rows):
            raise ValueError(f"The practice server has no unit named {name!r} to price.")
        if len(amounts) != 2 or not all(isinstance(n, int) and 0 <= n < 10**6 for n in amounts):
            raise ValueError(f"The price of {name} must be whole minerals and gas, not {amounts}.")
    kinds: dict[str, Kind] = {}
    for row in rows:
        name = row["name"]
        price = Price(*prices.get(name, (int(row["minerals"]), int(row["vespene"]))))
        base = kinds[row["base"]].value if row["base"] else Price()
        arms = tuple(weapon for weapon in weapons if weapon["unit"] == name)
        implied = {
            "armed": bool(arms),
            "mobile": float(row["speed"] or 0) > 0,
            "structure": "Structure" in row["attributes"],
        }
        kinds[name] = Kind(
            id=int(row["id"]),
            name=name,
            price=price,
            value=Price(price.minerals + base.minerals, price.vespene + base.vespene),
            traits=frozenset(row["traits"].split()) | {t for t, holds in implied.items() if holds},
            counts_as=frozenset([name, *row["tech_alias"].split()]),
            row=row,
            weapons=arms,
        )
    return kinds


def _ability(row: Mapping[str, str], named: Mapping[str, Kind]) -> Ability:
    verb, product = Verb[row["verb"]], named.get(row["product"])
    return Ability(
        id=int(row["id"]),
        remap=int(row["remap"] or 0),
        verb=verb,
        target=row["target"],
        product=product,
        price=product.price if product and _charges(verb, product) else Price(),
        loops=round(float(row["loops"] or (product.number("build_time") if product else 0))),
        row=row,
    )
