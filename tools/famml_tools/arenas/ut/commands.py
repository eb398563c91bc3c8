"""What a living bot's commands do. Like UT2004, the server ignores those that it does not know."""

import math

from famml_bots.gamebots.codec import TURN, Message, Vector
from famml_tools.arenas.ut.floor import Point, cell_of
from famml_tools.arenas.ut.match import Match
from famml_tools.arenas.ut.movement import dodge, jump
from famml_tools.arenas.ut.pawn import Pawn

PATH_LIMIT = 16
"""UT2004 answers `GETPATH` with this many points at most."""


def obey(game: Match, pawn: Pawn, command: Message) -> None:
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
            pawn.alt = command.flag("alt")
        case "JUMP":
            jump(pawn, command.flag("doublejump"), command.number("delay"), command.number("force"))
        case "DODGE" if way := command.vector("direction"):
            dodge(pawn, pawn.yaw + math.atan2(way[1], way[0]), command.flag("double"), game.time)
        case "STOPSHOOT":
            pawn.firing = False
        case "CHANGEWEAPON":
            for weapon in pawn.ammo:
                if game.inventory_id(pawn, weapon) == command.text("id"):
                    game.change_weapon(pawn, weapon)
        case "GETPATH":
            goal = _point(command, "location") or (pawn.x, pawn.y)
            pawn.tell("SPTH", MessageId=command.text("id"))
            for cell in game.graph.path(cell_of(pawn.x, pawn.y), cell_of(*goal))[:PATH_LIMIT]:
                pawn.tell("IPTH", RouteId=game.graph.ids[cell], Location=game.graph.places[cell])
            pawn.tell("EPTH")


def _point(command: Message, key: str) -> Point | None:
    vector = command.vector(key)
    return vector and vector[:2]


def _target(game: Match, pawn: Pawn, command: Message, prefix: str = "") -> Pawn | Vector | None:
    """The player named, if no wall hides it; else the place given."""
    id = command.text(f"{prefix}target")
    for other in game.pawns:
        if other.id == id and other is not pawn and game.in_line(pawn, other):
            return other
    return command.vector(f"{prefix}location")


def _ahead(pawn: Pawn, command: Message) -> Vector | None:
    if not (rotation := command.vector("rotation")):
        return None
    yaw = rotation[1] / TURN * math.tau
    return pawn.x + 500 * math.cos(yaw), pawn.y + 500 * math.sin(yaw), pawn.z
