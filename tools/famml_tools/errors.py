"""Errors that the command shows as one line, with no traceback."""

import difflib
from collections.abc import Iterable


class Failure(Exception):
    """The job could not be done. Exit code 1."""


class Usage(Failure):
    """The job was asked for wrongly. Exit code 2."""


def brief(error: BaseException) -> str:
    """An exception of someone else's code, in one short line."""
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")[:200]


def named(what: str, word: str, choices: Iterable[str]) -> str:
    """The choice that a user means, in any letter case and with or without spaces."""

    def bare(text: str) -> str:
        return "".join(filter(str.isalnum, text)).lower()

    known = {bare(choice): choice for choice in choices}
    if bare(word) in known:
        return known[bare(word)]
    near = difflib.get_close_matches(bare(word), known, n=8, cutoff=0) if len(known) > 12 else known
    raise Usage(f"unknown {what} '{word}': choose from {', '.join(known[each] for each in near)}")


def host_and_port(what: str, address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and len(port) < 6 and 0 < int(port) < 65536):
        raise Usage(f"{what} takes HOST:PORT, such as 127.0.0.1:3000, not '{address}'")
    return host.strip("[]"), int(port)
