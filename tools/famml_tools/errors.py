"""Errors that the command shows as one line, with no traceback."""

from collections.abc import Iterable

CHOICES_LISTED = 12


class Failure(Exception):
    """The job could not be done. Exit code 1."""


class Usage(Failure):
    """The job was asked for wrongly. Exit code 2."""


class Mistake(Usage):
    """In a setting, named by its key in a tournament's file."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}")
        self.key, self.problem = key, problem


def player_key(place: int, key: str) -> str:
    """Players are counted from 1, as a person reads the file."""
    return f"players[{place + 1}].{key}"


def brief(error: BaseException) -> str:
    """An exception of someone else's code, in one short line."""
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")[:200]


def nearest(word: str, choices: Iterable[str]) -> str:
    from famml_core.schema.parsing import Misspelt

    return Misspelt(word, choices).nearest


def named(what: str, word: str, choices: Iterable[str], key: str = "") -> str:
    """The choice that a user means, in any letter case and with or without spaces.

    Raises `Usage`, or for the value of a `key` a `Mistake`, with the nearest choice.
    """
    from famml_core.schema.parsing import Misspelt, spelled

    choices = list(choices)
    try:
        return str(spelled(word, choices))
    except Misspelt as error:
        hint = f"did you mean '{error.nearest}'?"
    hint += f" The choices are {', '.join(choices)}." * (1 < len(choices) <= CHOICES_LISTED)
    if key:
        raise Mistake(key, f"'{word}' is not known: {hint}")
    raise Usage(f"unknown {what} '{word}': {hint}")


def host_and_port(key: str, address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and len(port) < 6 and 0 < int(port) < 65536):
        raise Mistake(key, f"it takes HOST:PORT, such as 127.0.0.1:3000, not '{address}'")
    return host.strip("[]"), int(port)
