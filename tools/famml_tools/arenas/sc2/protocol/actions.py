"""Actions and queries, from the protocol's tags and points into the world's terms."""

import math
from functools import lru_cache, partial
from typing import Any

import numpy as np
from s2clientprotocol import error_pb2 as results
from s2clientprotocol import query_pb2 as query
from s2clientprotocol import sc2api_pb2 as api

from ..kernels.buttons import list_lit
from ..kernels.pathing import route_length
from ..kernels.records import NOBODY, Verb
from ..maps.terrain import Point
from ..simulation import autocast, transports
from ..simulation.commands import command, shortfall
from ..simulation.placement import SiteChecker, addon_site, snap
from ..simulation.players import PlayerState
from ..simulation.rules import Rules
from ..simulation.tags import find_slots, find_tag, find_tags
from ..simulation.world import FOR_GOOD, World


def act(world: World, player: PlayerState, action: api.Action) -> int:
    if action.HasField("action_chat") or action.action_raw.HasField("camera_move"):
        return results.Success
    if action.action_raw.HasField("toggle_autocast"):
        toggle = action.action_raw.toggle_autocast
        ours = _own_slots(world, player, toggle.unit_tags)
        toggled = [autocast.toggle(world, slot, toggle.ability_id) for slot in ours]
        return results.Success if any(toggled) else results.NotSupported
    if action.action_ui.HasField("cargo_panel"):
        index = action.action_ui.cargo_panel.unit_index
        carriers = _own_slots(world, player, [player.selected])
        unloaded = any(transports.unload_one(world, slot, index) for slot in carriers)
        return results.Success if unloaded else results.Error
    if not action.action_raw.HasField("unit_command"):
        return results.NotSupported
    order, known = action.action_raw.unit_command, world.known(player)
    slots = find_slots(known, order.unit_tags)
    ours = [slot for slot in slots if known[slot]["owner"] == player.id]
    if slots and not ours:
        return results.YouCantControlThatUnit
    player.selected = int(known[ours[0]]["tag"]) if ours else 0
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
    if request.abilities:
        _list_abilities(world, player, [asked.unit_tag for asked in request.abilities], free, out)
    if request.placements:
        checker = SiteChecker(world, player)
        for site in request.placements:
            out.placements.add(result=_placement(world, player, checker, site, free))


def _own_slots(world: World, player: PlayerState, tags: Any) -> list[int]:
    slots = find_slots(world.units, tags)
    return [slot for slot in slots if world.units[slot]["owner"] == player.id]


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


def _list_abilities(
    world: World, player: PlayerState, tags: list[int], free: bool, out: Any
) -> None:
    """Bots ask this of all their units on every step, so it is answered in bulk."""
    own, kinds = find_tags(world.known(player), np.array(tags, np.uint64), player.id)
    minerals, vespene = (FOR_GOOD, FOR_GOOD) if "free" in player.cheats else world.bank(player)
    means = int(minerals), int(vespene), free
    lit = list_lit(world.units, own, world.rules.cards, world.buttons(player), world.loop, means)
    answers = map(partial(_card, world.rules), tags, kinds.tolist(), lit.tolist())
    out.MergeFromString(b"".join(answers))


@lru_cache(maxsize=1 << 13)
def _card(rules: Rules, tag: int, kind: int, lit: int) -> bytes:
    """A `ResponseQuery` that lists one unit's abilities, but not the older ids that still work."""
    response = query.ResponseQuery()
    card = response.abilities.add(unit_tag=tag, unit_type_id=kind or None)
    for place, ability in enumerate(rules.usable.get(kind, ())):
        if lit >> place & 1 and not ability.row["unavailable"]:
            card.abilities.add(ability_id=ability.id, requires_point=ability.target == "Point")
    return bytes(response.SerializeToString())


def _placement(
    world: World, player: PlayerState, checker: SiteChecker, asked: Any, free: bool
) -> int:
    ability = world.rules.abilities.get(asked.ability_id) or next(
        (a for a in world.rules.abilities.values() if a.remap and a.remap == asked.ability_id), None
    )
    if ability is None or not ability.product:
        return results.NotSupported
    if "Point" not in ability.target and ability.verb != Verb.BUILD:
        return results.NotSupported
    point = _point(asked.target_pos)
    if not world.terrain.holds(*point):
        return results.CantBuildLocationInvalid
    free |= "free" in player.cheats
    if not free and (verdict := shortfall(world.bank(player), ability.price)) != results.Success:
        return verdict
    site = addon_site(point) if ability.verb == Verb.ADDON else point
    return checker.judge(ability.makes, snap(ability.makes, site))
