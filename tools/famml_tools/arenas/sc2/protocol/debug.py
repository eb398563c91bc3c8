"""Debug commands, from the protocol's tags and points into the world's terms."""

import math

from s2clientprotocol import debug_pb2 as debug
from s2clientprotocol import error_pb2 as results
from s2clientprotocol import sc2api_pb2 as api

from ..kernels.records import NEUTRAL, NOBODY
from ..simulation import cheats
from ..simulation.match import Match
from ..simulation.players import PlayerState
from ..simulation.rules import RACES
from ..simulation.tags import find_slots, find_tag
from ..simulation.world import World
from .actions import act
from .unmodelled import name_of_type

VALUES = {
    debug.DebugSetUnitValue.Energy: "energy",
    debug.DebugSetUnitValue.Life: "health",
    debug.DebugSetUnitValue.Shields: "shield",
}


def obey(match: Match, player: PlayerState, command: debug.DebugCommand) -> str | None:
    """Gives the command's name if it is not modelled. As in the game, nonsense is ignored."""
    world = match.world
    match command.WhichOneof("command"):
        case "game_state":
            cheats.use(world, player, debug.DebugGameState.Name(command.game_state))
        case "create_unit":
            return _create(world, command.create_unit)
        case "kill_unit":
            for tag in command.kill_unit.tag:
                if (slot := find_tag(world.units, tag)) != NOBODY:
                    cheats.kill(world, slot)
        case "unit_value":
            _set_value(world, command.unit_value)
        case "end_game":
            won = command.end_game.end_result == debug.DebugEndGame.DeclareVictory
            match.doomed = world.players[3 - player.id] if won else player
        case "test_process":
            return "debug test_process"
    return None


def act_for_either(world: World, player: PlayerState, action: api.Action) -> int:
    """Under `control_enemy`, the other player's units obey too, but for what costs money."""
    result, order = act(world, player, action), action.action_raw.unit_command
    if "control_enemy" not in player.cheats or not order.unit_tags:
        return result
    enemy = world.players[3 - player.id]
    if enemy.id not in world.units["owner"][find_slots(world.units, order.unit_tags)]:
        return result
    meant = (a for a in world.rules.abilities.values() if order.ability_id in (a.id, a.remap))
    if any(any(ability.price) for ability in meant):
        return result
    theirs = act(world, enemy, action)
    return result if result == results.Success else theirs


def _create(world: World, order: debug.DebugCreateUnit) -> str | None:
    kind, point = world.rules.kinds.get(order.unit_type), (order.pos.x, order.pos.y)
    name = name_of_type(order.unit_type)
    if kind is None:
        return name and f"debug create {name}"
    owner = order.owner if kind.row["race"] in RACES else NEUTRAL
    if kind.row["race"] in RACES and owner not in world.players:
        return f"debug create {name} for no player"
    if math.isfinite(sum(point)):
        cheats.create(world, kind, owner, point, order.quantity)
    return None


def _set_value(world: World, order: debug.DebugSetUnitValue) -> None:
    slot, column = find_tag(world.units, order.unit_tag), VALUES[order.unit_value]
    # The game ignores a value of 0.
    if slot != NOBODY and order.value > 0:
        world.units[slot][column] = min(order.value, world.units[slot][f"{column}_max"])
