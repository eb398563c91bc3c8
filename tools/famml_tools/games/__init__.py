"""The games that famml brings, each behind the contract of `famml_bots.game`."""

from functools import cached_property
from pkgutil import resolve_name
from typing import Any

DIFFICULTIES = (
    *("VeryEasy", "Easy", "Medium", "MediumHard", "Hard", "Harder", "VeryHard"),
    *("CheatVision", "CheatMoney", "CheatInsane"),
)


def deferred(name: str) -> Any:
    """A part of a game that is imported at its first use, since most commands need few parts."""
    return cached_property(lambda game: resolve_name(name))
