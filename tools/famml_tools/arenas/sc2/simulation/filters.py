"""Picks units by a filter such as `enemy -structure Mechanical|Psionic`."""

import numpy as np
from numpy.typing import NDArray

from ..kernels.records import NOBODY, UNIT, Records
from ..maps.terrain import Point
from .world import World

Mask = NDArray[np.bool_]
COLUMNS = frozenset(UNIT.names or ())


def admits(world: World, words: str, units: Records, owner: int, caster: int = 0) -> Mask:
    """Each word must hold: `a|b` is either, and `-a` is not.

    A word is `own`, `enemy`, `self` (the `caster`'s tag), `finished`, a column of the unit that is
    not zero, a buff, or a type's name, trait or attribute.
    """
    mask: Mask = units["alive"] & (units["inside"] == NOBODY)
    for word in words.split():
        either = [_holds(world, w, units, owner, caster) for w in word.lstrip("-").split("|")]
        mask &= np.logical_or.reduce(either) ^ word.startswith("-")
    return mask


def around(world: World, point: Point, radius: float) -> NDArray[np.intp]:
    """The slots of the living units whose bodies reach into a circle, nearest first."""
    units = world.units
    away = np.hypot(units["x"] - point[0], units["y"] - point[1]) - units["radius"]
    slots = np.flatnonzero(units["alive"] & (away <= radius))
    nearest_first: NDArray[np.intp] = slots[away[slots].argsort(kind="stable")]
    return nearest_first


def _holds(world: World, word: str, units: Records, owner: int, caster: int) -> Mask:
    mask: Mask
    if word in ("own", "enemy"):
        mask = units["owner"] == (owner if word == "own" else 3 - owner)
    elif word == "self":
        mask = units["tag"] == caster
    elif word == "finished":
        mask = units["progress"] >= 1
    elif word in COLUMNS:
        mask = units[word] != 0
    elif word in world.rules.buffs:
        mask = units["buffs"] & world.rules.buffs[word].bit != 0
    else:
        mask = world.rules.types_that(word)[units["kind"]]
    return mask
