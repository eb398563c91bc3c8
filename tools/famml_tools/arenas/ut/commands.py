"""What a living bot's commands do. Like UT2004, the server ignores those that it does not know."""

import math

from famml_bots.gamebots.codec import TURN, Message
from famml_tools.arenas.ut.floor import Point, cell_of, centre
from famml_tools.arenas.ut.match import Match, Pawn
from famml_tools.arenas.ut.reports import Reports

PATH_LIMIT = 16
"""UT2004 answers `GETPATH` with this many points at most."""


def obey(reports: Reports, pawn: Pawn, command: Message) -> None:
    game = reports.match
    match command.type:
        case "MOVE" if first := _point(command, "firstlocation"):
            pawn.route = [first, *filter(None, [_point(command, "secondlocation")])]
            pawn.focus = _target(game, pawn, command, "focus") or (
                pawn.focus if pawn.firing else None
            )
        case "STOP":
            pawn.route = []
        case "TURNTO":
            pawn.focus = _target(game, pawn, command) or _ahead(pawn, command) or pawn.focus
        case "SHOOT":
            pawn.focus, pawn.firing = _target(game, pawn, command) or pawn.focus, True
        case "STOPSHOOT":
            pawn.firing = False
        case "CHANGEWEAPON":
            for weapon in pawn.ammo:
                if game.inventory_id(pawn, weapon) == command.text("id"):
                    game.change_weapon(pawn, weapon)
        case "GETPATH":
            goal = _point(command, "location") or (pawn.x, pawn.y)
            pawn.tell("SPTH", MessageId=command.text("id"))
            for cell in game.floor.path(cell_of(pawn.x, pawn.y), cell_of(*goal))[:PATH_LIMIT]:
                pawn.tell("IPTH", RouteId=reports.point_id(cell), Location=(*centre(cell), 0))
            pawn.tell("EPTH")


def _point(command: Message, key: str) -> Point | None:
    vector = command.vector(key)
    return vector and vector[:2]


def _target(game: Match, pawn: Pawn, command: Message, prefix: str = "") -> Pawn | Point | None:
    """The player named, if no wall hides it; else the place given."""
    id = command.text(f"{prefix}target")
    for other in game.pawns:
        if other.id == id and other is not pawn and game.in_line(pawn, other):
            return other
    return _point(command, f"{prefix}location")


def _ahead(pawn: Pawn, command: Message) -> Point | None:
    if not (rotation := command.vector("rotation")):
        return None
    yaw = rotation[1] / TURN * math.tau
    return pawn.x + 500 * math.cos(yaw), pawn.y + 500 * math.sin(yaw)
