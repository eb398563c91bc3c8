"""One patch of the game: its types of unit, upgrades and abilities."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..kernels.buttons import BUTTON
from ..kernels.records import NOBODY, STATS, WEAPON, Records, Verb
from ..tables import LADDER_PATCH, patches, read_csv, read_toml
from .kinds import Kind, Price, fill_stats, fill_weapons, read_kinds
from .spellbook import Change, Spell, read_buffs, read_changes, read_spells

__all__ = ["PATCHES", "RACES", "RACE_TABLE", "Ability", "Kind", "Price", "Rules", "Upgrade"]

RACE_TABLE = read_toml("races")
RACES: tuple[str, ...] = tuple(RACE_TABLE)
PATCHES: tuple[str, ...] = tuple(patches())


@dataclass(frozen=True, eq=False)
class Upgrade:
    """`effects` pairs the types that it changes with what it does to them."""

    id: int
    name: str
    price: Price
    loops: int
    effects: tuple[tuple[list[int], tuple[Change, ...]], ...]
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
    spell: Spell | None
    via: Kind | None
    requires: tuple[str, ...]
    price: Price
    food: float
    energy: float
    loops: int
    cooldown: int
    reach: float
    row: Mapping[str, str]

    @property
    def makes(self) -> Kind:
        assert self.product is not None
        return self.product

    @property
    def casts(self) -> Spell:
        assert self.spell is not None
        return self.spell


class Rules:
    """`prices` replaces order prices by unit name. An unknown name or patch raises `ValueError`."""

    def __init__(
        self, prices: Mapping[str, tuple[int, int]] | None = None, patch: str = LADDER_PATCH
    ) -> None:
        if patch not in PATCHES:
            raise ValueError(
                f"The practice server has no patch {patch}: use {' or '.join(PATCHES)}."
            )
        self.patch, self.starting_workers = patch, int(patches()[patch]["workers"])
        rows = read_csv("abilities", patch)
        self.spells, self.buffs = read_spells(), read_buffs()
        # ResponseData also tells of what no ladder game has, since clients look up prices there.
        self.ability_rows = rows + read_csv("buttons")
        self.listed = read_kinds(prices or {}, patch)
        self.named = {n: kind for n, kind in self.listed.items() if "absent" not in kind.traits}
        self.kinds = {kind.id: kind for kind in self.named.values()}
        self.upgrades = {row["name"]: self._upgrade(row) for row in read_csv("upgrades", patch)}
        self.abilities = {int(row["id"]): self._ability(row) for row in rows}
        self._general = {
            int(row["id"]): int(row["remap"] or row["id"]) for row in self.ability_rows
        }
        self.stats: Records = np.zeros(max(self.kinds) + 1, STATS)
        self.weapons: Records = np.zeros((len(self.stats), 2), WEAPON)
        self.types_that = cache(self._types_that)
        self.offered = cache(self._offered)
        # [ability][kind]
        self.users = {a.id: self.types_that(a.row["users"]) for a in self.abilities.values()}
        self.usable: dict[int, list[Ability]] = {kind: [] for kind in self.kinds}
        for ability in self.abilities.values():
            for kind in self.users[ability.id].nonzero()[0].tolist():
                self.usable[kind].append(ability)
        # The same as ids, for the kernels.
        self.cards = np.zeros((len(self.stats), max(map(len, self.usable.values()))), np.int32)
        self.autocasts: dict[int, Ability] = {}
        for each in self.kinds.values():
            self._fill(each)
        self.buttons = self._buttons()
        self.lockable = [a for a in self.abilities.values() if a.requires or a.upgrade]
        self.required = {name.lstrip("-") for a in self.lockable for name in a.requires}
        # The buffs that a unit switches on and off.
        self.toggles = {spell.having for spell in self.spells.values() if spell.having}
        # Every way to make each unit or upgrade.
        self.orders: dict[str, list[Ability]] = {}
        for ability in self.abilities.values():
            if ability.upgrade or (ability.product and _charges(ability.row, ability.product)):
                self.orders.setdefault(ability.row["product"], []).append(ability)
        for name in set(prices or {}) - set(self.orders):
            raise ValueError(f"No order pays for a {name}, so it has no price to change.")
        self.on_hit, self.on_birth, self.on_death = map(
            self._spells_by, ("hits_of", "birth_of", "death_of")
        )

    def ability_to(self, verb: Verb, kind: int) -> Ability | None:
        return next((ability for ability in self.usable[kind] if ability.verb == verb), None)

    def _offered(self, kind: int, asked: int) -> list[Ability]:
        """What an id means to a type. As in the game, another type's form of it will do."""
        exact = [ability for ability in self.usable[kind] if ability.id == asked]
        general = self._general.get(asked)
        return exact or [ability for ability in self.usable[kind] if ability.remap == general]

    def _types_that(self, words: str) -> NDArray[np.bool_]:
        """For each type's id, whether it `is_among` the words."""
        table = np.zeros(len(self.stats), bool)
        table[[kind.id for kind in self.kinds.values() if kind.is_among(words)]] = True
        return table

    def _spells_by(self, occasion: str) -> dict[int, Spell]:
        return {
            kind: spell
            for spell in self.spells.values()
            for kind in self.types_that(getattr(spell, occasion)).nonzero()[0].tolist()
        }

    def _upgrade(self, row: Mapping[str, str]) -> Upgrade:
        parts = zip(row["affects"].split(";"), row["effects"].split(";"), strict=True)
        return Upgrade(
            id=int(row["id"]),
            name=row["name"],
            price=Price(int(row["minerals"]), int(row["vespene"])),
            loops=round(float(row["loops"] or 0)),
            effects=tuple(
                ([k.id for k in self.kinds.values() if k.is_among(words)], read_changes(changes))
                for words, changes in parts
                if changes
            ),
            row=row,
        )

    def _ability(self, row: Mapping[str, str]) -> Ability:
        verb, product = Verb[row["verb"]], self.named.get(row["product"])
        upgrade = self.upgrades.get(row["product"]) if verb == Verb.RESEARCH else None
        price, food, loops = (upgrade.price, 0.0, upgrade.loops) if upgrade else (Price(), 0.0, 0)
        if product and _charges(row, product):
            price, food = product.price, product.number("food") * product.batch
            if verb == Verb.MORPH:
                food -= self.named[product.row["base"]].number("food")
        return Ability(
            id=int(row["id"]),
            remap=int(row["remap"] or 0),
            verb=verb,
            target=row["target"],
            product=product,
            upgrade=upgrade,
            spell=self.spells[row["spell"]] if row["spell"] else None,
            via=self.named.get(row["via"]),
            requires=tuple(row["requires"].split()),
            price=Price(*map(int, row["price"].split())) if row["price"] else price,
            food=food,
            energy=float(row["energy"] or 0),
            loops=int(row["loops"] or (round(product.number("build_time")) if product else loops)),
            cooldown=int(row["cooldown"] or 0),
            reach=float(row["reach"] or row["range"] or 0),
            row=row,
        )

    def _fill(self, kind: Kind) -> None:
        stats, usable = self.stats[kind.id], self.usable[kind.id]
        fill_stats(kind, stats)
        fill_weapons(kind, self.weapons[kind.id])
        self.cards[kind.id, : len(usable)] = [ability.id for ability in usable]
        # A repair takes as long as building did, whatever mode the unit is in.
        original = self.listed[kind.row["unit_alias"] or kind.name]
        stats["build_time"] = original.number("build_time") or kind.number("lifetime")
        for verb, column in ((Verb.GATHER, "gather_ability"), (Verb.RETURN, "return_ability")):
            ability = self.ability_to(verb, kind.id)
            stats[column] = ability.id if ability else 0
        for ability in (each for each in usable if each.row["autocast"]):
            self.autocasts[kind.id] = ability
            if ability.spell:
                stats["lure"] = ability.spell.lure_range or ability.reach
            elif ability.verb in (Verb.REPAIR, Verb.MORPH):
                stats["lure"] = ability.reach

    def _buttons(self) -> Records:
        """A type's spells each have a timer of their own, and its other abilities share one."""
        buttons = np.zeros(max(self.abilities) + 1, BUTTON)
        links = list({ability.row["link"]: None for ability in self.abilities.values()})
        buttons["timer"] = NOBODY
        for ability in self.abilities.values():
            button = buttons[ability.id]
            button["verb"], button["link"] = ability.verb, links.index(ability.row["link"]) + 1
            button["minerals"], button["vespene"] = ability.price
            button["energy"], button["needs_lab"] = ability.energy, bool(ability.row["addon"])
            button["stocks"] = bool(ability.product and "stored" in ability.product.traits)
            morphs = ability.verb == Verb.MORPH
            button["needs_empty"] = morphs and not ability.makes.number("capacity")
            button["timer"] = 0 if ability.cooldown else NOBODY
            if spell := ability.spell:
                button["teleports"], button["binds"] = spell.teleports, bool(spell.bound_for)
                button["needs_creep"] = spell.on_creep
                for need in ("having", "lacking"):
                    button[need] = self.buffs[name].bit if (name := getattr(spell, need)) else 0
        for usable in self.usable.values():
            for timer, ability in enumerate(a for a in usable if a.spell and a.cooldown):
                buttons[ability.id]["timer"] = timer
        return buttons


def _charges(row: Mapping[str, str], product: Kind) -> bool:
    """A spell takes energy, and a change of mode takes nothing."""
    if row["verb"] == "MORPH":
        return product.row["base"] in row["users"].split() and not product.row["unit_alias"]
    return row["verb"] not in ("CAST", "LAND", "MERGE")
