"""The practice floor as a Doom level, so that one navigation graph serves both engines."""

import struct
from dataclasses import dataclass
from pathlib import Path

from famml_tools.arenas.ut.floor import CELL, Floor, centre
from famml_tools.arenas.ut.tables import Pickup, read_table

SCALE = 25 / 16
"""Units on the wire to one of Doom's: a player is then as wide as in UT2004."""
PLAYER_START, DEATHMATCH_START = 1, 11

_ALWAYS = "".join(f"{flag}=true;" for flag in ("single", "dm", *(f"skill{n}" for n in range(1, 6))))
_CORNERS = [(0, 0), (0, 1), (1, 1), (1, 0), (0, 0)]
"""Clockwise, since a wall faces to the right of its direction."""
_BEYOND = [(-1, 0), (0, 1), (1, 0), (0, -1)]


@dataclass(frozen=True)
class Thing(Pickup):
    thing: int
    """Its number in a level."""
    actor: str
    slot: int
    rounds: int
    """Ammunition for one shot."""
    missile: str


THINGS = read_table(Path(__file__).with_name("items.csv"), Thing)


def wad(floor: Floor) -> bytes:
    """A WAD file with one map in the text format UDMF: one room, flat and evenly lit."""
    numbers = {mark: each.thing for each in THINGS for mark in each.marks} | {"S": DEATHMATCH_START}
    things = [(cell, numbers[mark]) for cell, mark in floor.marks.items() if mark in numbers]
    text = ['namespace="zdoom";']
    for cell, number in [(floor.starts[0], PLAYER_START), *things]:
        x, y = centre(cell)
        text.append(f"thing{{x={x / SCALE};y={y / SCALE};type={number};{_ALWAYS}}}")
    corners: dict[tuple[int, int], int] = {}
    walls = [
        [
            corners.setdefault((column + a, row + b), len(corners))
            for a, b in _CORNERS[side : side + 2]
        ]
        for column, row in floor.marks
        for side, (across, down) in enumerate(_BEYOND)
        if (column + across, row + down) not in floor.marks
    ]
    text += [f"vertex{{x={x * CELL / SCALE};y={y * CELL / SCALE};}}" for x, y in corners]
    for number, (start, end) in enumerate(walls):
        text.append(f"linedef{{v1={start};v2={end};sidefront={number};blocking=true;}}")
        text.append('sidedef{sector=0;texturemiddle="STARTAN2";}')
    text.append('sector{heightceiling=128;texturefloor="FLAT1";textureceiling="FLAT1";}')
    body = "\n".join(text).encode()
    lumps = [(b"MAP01", 0), (b"TEXTMAP", len(body)), (b"ENDMAP", 0)]
    directory = b"".join(struct.pack("<ii8s", 12, size, name) for name, size in lumps)
    return struct.pack("<4sii", b"PWAD", len(lumps), 12 + len(body)) + body + directory
