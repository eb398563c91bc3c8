"""A mistake in a tournament's file, told by its key and the nearest valid word."""

import difflib
from collections.abc import Iterable

from famml_tools.errors import Usage, named


class Mistake(Usage):
    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}")
        self.key, self.problem = key, problem


def nearest(word: str, choices: Iterable[str]) -> str:
    known = {choice.lower(): choice for choice in choices}
    return known[difflib.get_close_matches(word.lower(), known, n=1, cutoff=0)[0]]


def meant(word: str, choices: Iterable[str]) -> str:
    """The choice that a word names, in any letter case."""
    choices = list(choices)
    try:
        return named("value", word, choices)
    except Usage:
        others = f" The choices are {', '.join(choices)}." if 1 < len(choices) <= 12 else ""
        guess = nearest(word, choices)
        raise ValueError(f"'{word}' is not known: did you mean '{guess}'?{others}") from None


def meant_at(key: str, word: str, choices: Iterable[str]) -> str:
    try:
        return meant(word, choices)
    except ValueError as error:
        raise Mistake(key, str(error)) from None


def player_key(place: int, key: str) -> str:
    """Players are counted from 1, as a person reads the file."""
    return f"players[{place + 1}].{key}"
