"""Actions and queries, from the protocol's tags and points into the world's terms."""

import math
from typing import Any

from s2clientprotocol import error_pb2 as results
from s2clientprotocol import query_pb2 as query
from s2clientprotocol import sc2api_pb2 as api

from ..kernels.pathing import route_length
from ..kernels.records import NOBODY, Verb
from ..maps.terrain import Point
from ..simulation.commands import command, has_energy, is_available, shortfall
from ..simulation.placement import SiteChecker, addon_site, snap
from ..simulation.world import PlayerState, World, find_tag


def act(world: World, player: PlayerState, action: api.Action) -> int:
    if action.HasField("action_chat") or action.action_raw.HasField("camera_move"):
        return results.Success
    if not action.action_raw.HasField("unit_command"):
        return results.NotSupported
    order, known = action.action_raw.unit_command, world.known(player)
    slots = {find_tag(known, tag): None for tag in order.unit_tags}
    slots.pop(NOBODY, None)
    ours = [slot for slot in slots if known[slot]["owner"] == player.id]
    if slots and not ours:
        return results.YouCantControlThatUnit
    ours = [s for s in ours if known[s]["inside"] == NOBODY or known[s]["verb"] == Verb.GATHER]
    point, target = None, NOBODY
    if order.HasField("target_unit_tag"):
        target = find_tag(known, order.target_unit_tag)
        if target == NOBODY or known[target]["inside"] != NOBODY:
            return results.Error
    elif order.HasField("target_world_space_pos"):
        point = _point(order.target_world_space_pos)
        if not math.isfinite(sum(point)):
            return results.Error
    if not order.ability_id:
        return results.NotSupported
    return command(world, player, order.ability_id, ours, point, target, order.queue_command)


def answer(
    world: World, player: PlayerState, request: query.RequestQuery, out: query.ResponseQuery
) -> None:
    out.SetInParent()
    free = request.ignore_resource_requirements
    for question in request.pathing:
        out.pathing.add(distance=_distance(world, player, question))
    for asked in request.abilities:
        _list_abilities(world, player, asked.unit_tag, free, out.abilities.add())
    if request.placements:
        checker = SiteChecker(world, player)
        for site in request.placements:
            out.placements.add(result=_placement(world, player, checker, site, free))


def _point(message: Any) -> Point:
    return message.x, message.y


def _distance(world: World, player: PlayerState, question: query.RequestQueryPathing) -> float:
    start, end, flying = _point(question.start_pos), _point(question.end_pos), False
    if question.HasField("unit_tag"):
        known = world.known(player)
        if (slot := find_tag(known, question.unit_tag)) == NOBODY:
            return 0
        start, flying = (float(known[slot]["x"]), float(known[slot]["y"])), known[slot]["flying"]
    terrain = world.terrain
    if not (terrain.holds(*start) and terrain.holds(*end)):
        return 0
    if flying:
        return math.dist(start, end)
    if terrain.ground[int(end[1]), int(end[0])]:
        return 0
    return route_length(world.known_ground(player), start, end)


def _list_abilities(world: World, player: PlayerState, tag: int, free: bool, out: Any) -> None:
    known = world.known(player)
    out.unit_tag = tag
    if (slot := find_tag(known, tag)) == NOBODY:
        return
    out.unit_type_id = int(known[slot]["kind"])
    for ability in (
        world.rules.usable[out.unit_type_id] if known[slot]["owner"] == player.id else ()
    ):
        affordable = shortfall(world.bank(player), ability.price) == results.Success
        affordable |= "free" in player.cheats
        if is_available(world, slot, ability) and (
            free or (affordable and has_energy(world, slot, ability))
        ):
            out.abilities.add(ability_id=ability.id, requires_point=ability.target == "Point")


def _placement(
    world: World, player: PlayerState, checker: SiteChecker, asked: Any, free: bool
) -> int:
    ability = world.rules.abilities.get(asked.ability_id) or next(
        (a for a in world.rules.abilities.values() if a.remap and a.remap == asked.ability_id), None
    )
    if ability is None or ability.verb not in (Verb.BUILD, Verb.ADDON, Verb.WARP):
        return results.NotSupported
    point = _point(asked.target_pos)
    if not world.terrain.holds(*point):
        return results.CantBuildLocationInvalid
    free |= "free" in player.cheats
    if not free and (verdict := shortfall(world.bank(player), ability.price)) != results.Success:
        return verdict
    site = addon_site(point) if ability.verb == Verb.ADDON else point
    return checker.judge(ability.makes, snap(ability.makes, site))
