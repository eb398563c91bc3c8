"""The outline of every game, by player. It outlasts the details that history lets go."""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

import numpy as np

from famml_bots.sc2.knowledge.openings import LANDMARKS, SECONDS
from famml_bots.sc2.roster import ROSTERS

OUTLINED_SECONDS = 720


@dataclass(frozen=True)
class Play:
    """What one side did. Of an opponent met, it is what the bot saw, at the second it saw it."""

    name: str
    race: str
    opening: str = ""
    tactics: list[str] | None = None
    """`None` if they are not known."""
    army: dict[str, int] = field(default_factory=dict)
    """How many of each unit there were in the whole game."""
    first: dict[str, int] = field(default_factory=dict)
    """The second at which each type first showed, up to `OUTLINED_SECONDS`."""

    @classmethod
    def of(
        cls, name: str, race: str, made: Iterable[tuple[str, float]], tactics: list[str] | None
    ) -> "Play":
        """From each thing that showed with its second, less the base that it started with."""
        made, roster = sorted(made, key=itemgetter(1)), ROSTERS.get(race)
        first = {n: round(at) for n, at in reversed(made) if at <= OUTLINED_SECONDS}
        if roster is None:
            return cls(name, race, tactics=tactics, first=first)
        marks = [n for n, at in made if at <= SECONDS and n in roster.landmarks]
        counts = Counter(map(itemgetter(0), made))
        army = {name: count for name, count in counts.items() if name in roster.units}
        return cls(name, race, " > ".join(marks[: LANDMARKS[race]]), tactics, army, first)


@dataclass(frozen=True)
class Outline:
    """One game from one player's side."""

    id: str
    engine: str
    played: str
    map: str
    seconds: float
    result: str | None
    workers: int | None
    """How many a player starts with; `None` if that is not known."""
    own: Play
    enemy: Play
    opponent: str = ""
    """Of a match played, what the bot knew them by."""


class Outlines:
    """A player's are kept packed until they are asked for, so a match pays for its opponent alone.

    Names are told apart in no letter case.
    """

    def __init__(self) -> None:
        self.ids: dict[str, str] = {}
        """For an opponent's id on a ladder, their name in replays; both in lower case."""
        self._packed: dict[str, bytes] = {}
        self._added: dict[str, list[bytes]] = {}

    def __iter__(self) -> Iterator[str]:
        """The names, in lower case."""
        return iter(sorted(self._packed.keys() | self._added.keys()))

    def add(self, outline: Outline) -> None:
        if name := outline.own.name.casefold():
            self._added.setdefault(name, []).append(json.dumps(outline, default=vars).encode())

    def of(self, name: str) -> list[Outline]:
        return [
            Outline(**each | {side: Play(**each[side]) for side in ("own", "enemy")})
            for each in map(json.loads, self._lines(name.casefold()))
        ]

    def snapshot(self) -> dict[str, Any]:
        self._packed |= {name: zlib.compress(b"\n".join(self._lines(name))) for name in self._added}
        self._added = {}
        return {
            "ids": list(self.ids.items()),
            "sizes": [(name, len(packed)) for name, packed in self._packed.items()],
            "packed": np.frombuffer(b"".join(self._packed.values()), np.uint8),
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.ids, self._packed, self._added, at = dict(snapshot["ids"]), {}, {}, 0
        for name, size in snapshot["sizes"]:
            self._packed[name], at = snapshot["packed"][at : at + size].tobytes(), at + size

    def _lines(self, name: str) -> list[bytes]:
        packed = self._packed.get(name)
        return [
            *(zlib.decompress(packed).split(b"\n") if packed else ()),
            *self._added.get(name, ()),
        ]
