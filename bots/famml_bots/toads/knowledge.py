"""What a solver is told: the four legal moves and the JRND strategy, as semantic networks."""

from typing import Any

from famml_bots.toads.puzzle import EMPTY, FROG, SQUARES, TOAD
from famml_core import Network, Schema, Symbol
from famml_core.schema import Event

WALL = "#"
BOARD = Schema(*(Symbol(f"square_{square}", [TOAD, FROG, EMPTY]) for square in SQUARES))
AROUND = ("far_left", "left", "here", "right", "far_right")
KINDS = ("slide", "jump")

MOVES = (
    {"here": TOAD, "right": EMPTY, "move": "slide"},
    {"here": TOAD, "right": FROG, "far_right": EMPTY, "move": "jump"},
    {"here": FROG, "left": EMPTY, "move": "slide"},
    {"here": FROG, "left": TOAD, "far_left": EMPTY, "move": "jump"},
)
PREFERENCES = (
    {"jump": True, "choice": "jump"},
    {"jump": False, "slide": True, "choice": "slide"},
)

_PADDED = (WALL, WALL, *BOARD, WALL, WALL)


def moves() -> Network:
    """From the five squares around an animal to the kind of move that it has, if any."""
    squares = (Symbol(name, [TOAD, FROG, EMPTY, WALL]) for name in AROUND)
    return _told(Network("move", Schema(*squares, Symbol("move", KINDS)), then="move"), MOVES)


def preferences() -> Network:
    """From the kinds of move on offer to the kind to make."""
    offers = (Symbol(kind, [False, True]) for kind in KINDS)
    schema = Schema(*offers, Symbol("choice", KINDS))
    return _told(Network("preference", schema, then="choice"), PREFERENCES)


def senses(board: str) -> dict[str, str]:
    return dict(zip(BOARD, board, strict=True))


def around(seen: Event, square: int) -> dict[str, Any]:
    """The cue for `moves` at one square."""
    return {name: seen.get(_PADDED[square + at], WALL) for at, name in enumerate(AROUND)}


def _told(network: Network, rules: tuple[Event, ...]) -> Network:
    for rule in rules:
        network.insert(rule)
    return network
