"""The tables, read into unit types, upgrades and abilities."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from s2clientprotocol.data_pb2 import Attribute

from ..kernels.records import LOOPS_PER_DATA_SECOND, STATS, TRAITS, WEAPON, Records, Verb
from ..tables import read_csv, read_toml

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

    def is_among(self, words: str) -> bool:
        """Whether a list of names and traits takes it in."""
        return any(word == self.name or word in self.traits for word in words.split())

    @property
    def batch(self) -> int:
        """How many one order makes."""
        return int(self.row["batch"] or 1)


@dataclass(frozen=True, eq=False)
class Upgrade:
    """Each effect is a column of the stats or the weapons, a factor for it and a term."""

    id: int
    name: str
    price: Price
    loops: int
    affects: tuple[int, ...]
    effects: tuple[tuple[str, float, float], ...]
    row: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Ability:
    """`food` is the supply that it adds, and `via` the egg or cocoon that its user becomes."""

    id: int
    remap: int
    verb: Verb
    target: str
    product: Kind | None
    upgrade: Upgrade | None
    via: Kind | None
    requires: tuple[str, ...]
    price: Price
    food: float
    energy: float
    loops: int
    cooldown: int
    row: Mapping[str, str]

    @property
    def makes(self) -> Kind:
        assert self.product is not None
        return self.product


class Rules:
    """One patch of the game. `prices` replaces order prices by unit name."""

    def __init__(self, prices: Mapping[str, tuple[int, int]] | None = None) -> None:
        rows = read_csv("abilities")
        # ResponseData also tells of what is not modelled, since clients look up prices there.
        self.ability_rows = rows + read_csv("buttons")
        self.listed = _kinds(prices or {})
        self.named = {n: kind for n, kind in self.listed.items() if "absent" not in kind.traits}
        self.kinds = {kind.id: kind for kind in self.named.values()}
        self.upgrades = {row["name"]: self._upgrade(row) for row in read_csv("upgrades")}
        self.abilities = {int(row["id"]): self._ability(row) for row in rows}
        self.usable = {kind.id: self._usable_by(kind) for kind in self.kinds.values()}
        self.stats: Records = np.zeros(max(self.kinds) + 1, STATS)
        self.weapons: Records = np.zeros((len(self.stats), 2), WEAPON)
        # [ability][kind]
        self.users = {ability: np.zeros(len(self.stats), bool) for ability in self.abilities}
        for kind in self.kinds.values():
            for ability in self.usable[kind.id]:
                self.users[ability.id][kind.id] = True
            self._fill_stats(kind)
            self._fill_weapons(kind)
        # Every way to make each unit or upgrade.
        self.orders: dict[str, list[Ability]] = {}
        for ability in self.abilities.values():
            if ability.upgrade or (ability.product and _charges(ability.row, ability.product)):
                self.orders.setdefault(ability.row["product"], []).append(ability)
        for name in set(prices or {}) - set(self.orders):
            raise ValueError(f"No order pays for a {name}, so it has no price to change.")

    def ability_to(self, verb: Verb, kind: int) -> Ability | None:
        return next((ability for ability in self.usable[kind] if ability.verb == verb), None)

    def _usable_by(self, kind: Kind) -> list[Ability]:
        return [a for a in self.abilities.values() if kind.is_among(a.row["users"])]

    def _upgrade(self, row: Mapping[str, str]) -> Upgrade:
        effects = re.findall(r"(\w+)([*+])([\d.]+)", row["effects"])
        return Upgrade(
            id=int(row["id"]),
            name=row["name"],
            price=Price(int(row["minerals"]), int(row["vespene"])),
            loops=round(float(row["loops"] or 0)),
            affects=tuple(k.id for k in self.kinds.values() if k.is_among(row["affects"])),
            effects=tuple(
                (column, float(n), 0) if sign == "*" else (column, 1, float(n))
                for column, sign, n in effects
            ),
            row=row,
        )

    def _ability(self, row: Mapping[str, str]) -> Ability:
        verb, product = Verb[row["verb"]], self.named.get(row["product"])
        upgrade = self.upgrades.get(row["product"]) if verb == Verb.RESEARCH else None
        price, food, loops = (upgrade.price, 0.0, upgrade.loops) if upgrade else (Price(), 0.0, 0)
        if product:
            price = product.price if _charges(row, product) else Price()
            food, loops = (
                product.number("food") * product.batch,
                round(product.number("build_time")),
            )
            food -= self.named[row["users"]].number("food") if verb == Verb.MORPH else 0
        return Ability(
            id=int(row["id"]),
            remap=int(row["remap"] or 0),
            verb=verb,
            target=row["target"],
            product=product,
            upgrade=upgrade,
            via=self.named.get(row["via"]),
            requires=tuple(row["requires"].split()),
            price=price,
            food=food,
            energy=float(row["energy"] or 0),
            loops=int(row["loops"] or loops),
            cooldown=int(row["cooldown"] or 0),
            row=row,
        )

    def _fill_stats(self, kind: Kind) -> None:
        stats = self.stats[kind.id]
        for column in set(STATS.names or ()) & set(kind.row) - {"attributes"}:
            stats[column] = kind.number(column)
        for trait in TRAITS.split():
            stats[trait] = trait in kind.traits
        stats["kind"] = kind.id
        stats["minerals"], stats["vespene"] = kind.value
        stats["health_max"], stats["energy_max"] = kind.number("health"), kind.number("energy")
        stats["shield_max"] = kind.number("shield")
        stats["speed"] *= ("mobile" in kind.traits) / LOOPS_PER_DATA_SECOND
        stats["regen"] /= LOOPS_PER_DATA_SECOND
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


def _charges(row: Mapping[str, str], product: Kind) -> bool:
    """Summoning takes energy, and a change of mode takes nothing."""
    if row["verb"] == "MORPH":
        return product.row["base"] == row["users"] and not product.row["unit_alias"]
    return row["verb"] != "SUMMON"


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
        batch = int(row["batch"] or 1)
        arms = tuple(weapon for weapon in weapons if weapon["unit"] == name)
        implied = {
            "armed": bool(arms),
            "mobile": float(row["speed"] or 0) > 0 and "inert" not in row["traits"],
            "shielded": bool(row["shield"]),
            "structure": "Structure" in row["attributes"],
        }
        kinds[name] = Kind(
            id=int(row["id"]),
            name=name,
            price=price,
            value=Price(*(part // batch + rest for part, rest in zip(price, base, strict=True))),
            traits=frozenset(row["traits"].split()) | {t for t, holds in implied.items() if holds},
            counts_as=frozenset([name, *row["tech_alias"].split()]),
            row=row,
            weapons=arms,
        )
    return kinds
