"""A game of one number, a memory that adds it up, and a full disk."""

import errno
from typing import ClassVar

from famml_core import Flags, Name, Number, Schema, Symbol
from replay_store import Header

SCHEMA = Schema(
    Number("health", 0, 100, whole=True),
    Number("distance", 0, 3000),
    Symbol("hit", [False, True]),
    Name("enemy"),
    Flags("carries", ["rocket", "shock"]),
)


def full_disk(*arguments, **options):
    raise OSError(errno.ENOSPC, "No space left on device")


def header(**fields):
    return Header(**{"game": "duel", "kind": "play", "engine": "practice", "version": "1"} | fields)


def played(store, *healths, **fields):
    with store.record(header(**fields), SCHEMA) as journal:
        for health in healths:
            journal.append({"health": health})
        return journal.finish(result="victory").id


class Total:
    game: ClassVar = "duel"
    revision: ClassVar = 1

    def __init__(self):
        self.health = 0

    def absorb(self, episode):
        self.health += int(episode.events["health"].sum())

    def snapshot(self):
        return {"health": self.health}

    def restore(self, snapshot):
        self.health = snapshot["health"]
