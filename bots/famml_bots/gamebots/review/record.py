"""Notes who killed whom, with what and where, as far as the wire shows; and the level's ground."""

import math
from typing import Any

from famml_bots.gamebots.codec import Vector
from famml_bots.gamebots.protocol.level import ALT_DAMAGE_TYPES, Level, short
from famml_bots.gamebots.protocol.scoreboard import death
from famml_bots.gamebots.protocol.world import World

SQUARE = 200
"""The side of a square of the map."""
FRESH_SECONDS = 2.0
"""Where a player was seen longer ago than this is not taken for where it is."""
FALL = "a fall"
_HAZARDS = {"Fell": FALL, "FellLava": "lava", "Drowned": "drowning", "Crushed": "crushing"}


class FragLog:
    def __init__(self, name: str) -> None:
        self._name = name
        self._names: dict[str, str] = {}
        self._seen: dict[str, tuple[float, Vector]] = {}
        self._wounded_by: dict[str, str] = {}
        self._time = 0.0

    @property
    def rivals(self) -> list[str]:
        return [name for name in self._names.values() if name != self._name]

    def read(self, world: World) -> list[dict[str, Any]]:
        """A row for each death since the last look, which also says where everyone was."""
        if world.id not in self._names:
            self._names[world.id] = self._name
            for id, name in world.level.players.items():
                self._meet(id, name)
        rows = []
        for event in world.events:
            if event.type == "JOIN":
                self._meet(event.text("Id"), event.text("Name"))
            elif event.type == "HIT":
                self._wounded_by[event.text("Id")] = event.text("DamageType")
            elif died := death(event, world.id):
                rows.append(self._frag(world, *died, event.text("DamageType")))
        self._time = world.time
        self._seen[world.id] = world.time, world.me.location
        for player in world.players:
            self._meet(player.id, player.name)
            self._seen[player.id] = world.time, player.location
        return rows

    def _frag(self, world: World, victim: str, killer: str, kind: str) -> dict[str, Any]:
        wound = self._wounded_by.pop(victim, "")  # A kill out of sight comes without its weapon.
        kind = short(kind or wound * (killer == world.id))
        cause = _HAZARDS.get(kind) or world.level.damage_types.get(kind)
        row: dict[str, Any] = {"victim": self._meet(victim), "killer": self._meet(killer)}
        row["cause"] = cause and cause + " alt" * (kind in ALT_DAMAGE_TYPES)
        there, here = self._place(victim), self._place(killer)
        if there:
            row |= {"place_x": round(there[0]), "place_y": round(there[1])}
        if there and here and killer != victim:
            row["apart"] = round(math.dist(there, here))
        self._seen.pop(victim, None)
        return row

    def _place(self, id: str) -> Vector | None:
        time, place = self._seen.get(id, (-math.inf, None))
        return place if self._time - time <= FRESH_SECONDS else None

    def _meet(self, id: str, name: str = "") -> str:
        """Gives a player's name, with a number after it if another has the same."""
        if id not in self._names:
            told, count = name or short(id) or "someone", 1
            while (name := told + f" ({count})" * (count > 1)) in self._names.values():
                count += 1
            self._names[id] = name
        return self._names[id]


def ground(level: Level) -> list[dict[str, int]]:
    """A row for each square that a navigation point or a walk between two lies in."""
    squares: dict[tuple[int, int], int] = {}
    for start, here in enumerate(level.points):
        places = [here]
        for there in (level.points[end] for end in level.strides(start)):
            steps = int(min(math.dist(here, there), 10 * SQUARE) / SQUARE + 0.5)
            shares = (step / steps for step in range(1, steps))
            places += [_between(here, there, share) for share in shares]
        for x, y, z in places:
            square = int(x // SQUARE), int(y // SQUARE)
            squares[square] = max(round(z), squares.get(square, round(z)))
    return [
        {"place_x": x * SQUARE, "place_y": y * SQUARE, "ground": height}
        for (x, y), height in squares.items()
    ]


def _between(here: Vector, there: Vector, share: float) -> Vector:
    x, y, z = (a + (b - a) * share for a, b in zip(here, there, strict=True))
    return x, y, z
