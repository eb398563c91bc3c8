"""The tables of spells and buffs, read into values. A spell is a list of effects of a few kinds."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from ..kernels.records import LOOPS_PER_DATA_SECOND
from ..tables import read_toml

# The tables give these for a second, and the kernels want them for a loop.
RATES = ("speed", "regen", "rested_regen", "energy_regen", "burn")


class Change(NamedTuple):
    """A column of the stats or the weapons, a factor for it and a term."""

    column: str
    factor: float
    term: float


def read_changes(text: str) -> tuple[Change, ...]:
    """From such words as `speed*1.5 armor+2 cloaked=1`."""
    changes = []
    for column, sign, digits in re.findall(r"(\w+)([*+=])(-?[\d.]+)", text):
        term = float(digits) / (LOOPS_PER_DATA_SECOND if column in RATES else 1)
        factor, term = {"*": (float(digits), 0), "+": (1, term), "=": (0, term)}[sign]
        changes.append(Change(column, factor, term))
    return tuple(changes)


@dataclass(frozen=True)
class Buff:
    name: str
    id: int
    bit: int
    changes: tuple[Change, ...]


@dataclass(frozen=True)
class Effect:
    """One thing that a spell does: `do` names a function of effects.py, which reads the rest.

    It happens `at` the spell's target or point, the caster or what was summoned. With a `radius`
    it takes in every unit there, and `who` narrows them. It comes `after` some loops, a number of
    `times`, `every` so many loops, and only if its owner has the upgrade that it `needs`, `unless`
    they have another, and `versus` that race.
    """

    do: str
    at: str = "target"
    radius: float = 0
    who: str = ""
    after: int = 0
    times: int = 1
    every: int = 0
    needs: str = ""
    unless: str = ""
    versus: str = ""
    name: str = ""
    unit: str = ""
    id: int = 0
    lasts: int = 0
    to: str = ""
    sees: bool = False
    amount: float = 0
    bonus: float = 0
    against: str = ""
    against_shields: float = 0
    per_energy: float = 0
    health: float = 0
    shield: float = 0
    energy: float = 0


@dataclass(frozen=True, eq=False)
class Spell:
    name: str
    effects: tuple[Effect, ...]
    # What it may be cast on, as a filter: see `filters.admits`.
    target: str = ""
    # What the caster needs: life to pay, creep, the point in sight, a buff, or none of one.
    life: float = 0
    on_creep: bool = False
    in_sight: bool = False
    having: str = ""
    lacking: str = ""
    teleports: bool = False
    # A spell that `lasts` is bound to its caster, and so is one that keeps it busy for a `channel`.
    # It ends if it is cancelled, or the caster or the target dies, or they part by the `leash`, or,
    # if `fragile`, the caster is hit. A `firm` channel makes new orders wait.
    lasts: int = 0
    channel: int = 0
    leash: float = 0
    fragile: bool = False
    firm: bool = True
    # Its energy comes back if it ends before it has worked. The enemy gets the alert of this name.
    refunds: bool = False
    warns: str = ""
    # Its cooldown begins when it has worked and ended; or is shared by all of the player's units.
    rests_after: bool = False
    shared: bool = False
    # It waits for the end of this buff on its target.
    follows: str = ""
    # What sets off its autocast, if not any target, and from how far, if not its range.
    lures: str = ""
    lure_range: float = 0
    # The types whose hits, birth or death cast it.
    hits_of: str = ""
    birth_of: str = ""
    death_of: str = ""

    @property
    def bound_for(self) -> int:
        return self.lasts or self.channel


def read_spells() -> dict[str, Spell]:
    return {
        name: Spell(name, **entry | {"effects": tuple(Effect(**e) for e in entry["effects"])})
        for name, entry in read_toml("spells").items()
    }


def read_buffs() -> dict[str, Buff]:
    return {
        name: Buff(name, entry.get("id", 0), 1 << bit, read_changes(entry.get("changes", "")))
        for bit, (name, entry) in enumerate(read_toml("buffs").items())
    }
