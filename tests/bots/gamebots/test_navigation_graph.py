"""Links as the real server words them, and as Pogamut judges them."""

import pytest

from famml_bots.gamebots.codec import Decoder
from famml_bots.gamebots.protocol.graph import Graph, Move

JUMP = "{Flags 256} {ForceDoubleJump False} {CalculatedGravityZ -950.00} {NeededJump 440,0,%d}"


def graph(*points):
    """Each point is a location, what else its `NAV` says, and its links by their ends."""
    lines = []
    for number, (location, more, links) in enumerate(points):
        lines += [f"NAV {{Id DM-A.P{number}}} {{Location {location}}} {more}"]
        lines += [f"INGP {{Id DM-A.P{end}}} {link}" for end, link in links.items()]
    return Graph(Decoder().feed("\r\n".join([*lines, ""]).encode()))


@pytest.mark.parametrize(
    ("start", "link", "rise", "move"),
    [
        ("", "{Flags 1}", 200, Move.WALK),
        ("", "{Flags 1} {ForceDoubleJump True} {OnlyTranslocator True}", 0, Move.WALK),
        ("", "{Flags 17}", 0, Move.DOOR),
        ("", "{Flags 9}", -300, Move.DROP),
        ("", "{Flags 9}", 50, Move.JUMP),
        ("", JUMP % 300, 0, Move.JUMP),
        ("", JUMP % 500, 100, Move.DOUBLE_JUMP),
        ("", JUMP % 563, 170, None),
        ("", JUMP % 1400, 0, None),
        ("", JUMP % 300 + " {OnlyTranslocator True}", 0, None),
        ("{JumpPad True}", JUMP % 1400, 600, Move.PAD),
        *(("", f"{{Flags {1 | flag}}}", 0, None) for flag in (2, 4, 64, 128, 512)),
    ],
)
def test_a_link_is_taken_as_its_keys_say(start, link, rise, move):
    read = graph(("0,0,0", start, {1: link}), (f"300,0,{rise}", "", {}))
    assert read.moves.get((0, 1)) == move


def test_no_path_leads_through_a_teleporter_without_being_sent():
    walk, send, teleporter = "{Flags 1}", "{Flags 32}", "{Teleporter True}"
    read = graph(
        ("0,0,0", "", {1: walk}),
        ("300,0,0", teleporter, {2: walk, 3: send}),
        ("600,0,0", "", {}),
        ("0,900,0", teleporter, {}),
    )
    assert read.path((0, 0, 0), (600, 0, 0)) == []
    assert read.path((0, 0, 0), (0, 900, 0))[1:3] == [(300, 0, 0), (0, 900, 0)]
