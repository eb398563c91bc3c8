"""A player's view of the match as a ResponseObservation. It draws only on what they know."""

from typing import Any

from s2clientprotocol import raw_pb2 as raw
from s2clientprotocol import sc2api_pb2 as api

from ..kernels.records import NOBODY, Records, Verb
from ..simulation import cargo, tasks
from ..simulation.match import Match
from ..simulation.players import PlayerState
from ..simulation.tags import shown_tag
from ..simulation.world import World
from . import signs
from .description import describe_sight
from .score import describe_standing
from .unit_list import altitude, list_units

PASSENGER_VITALS = ("health", "health_max", "shield", "shield_max", "energy", "energy_max")


def observe(match: Match, player: PlayerState, options: Any, out: api.ResponseObservation) -> None:
    world, view = match.world, out.observation
    view.game_loop = world.loop
    describe_standing(match, player, options.score, view)

    data = view.raw_data
    data.player.camera.x, data.player.camera.y = player.start
    describe_sight(world, player, data.map_state)
    data.player.upgrade_ids.extend(upgrade.id for upgrade in player.upgrades.values())
    places, known = list_units(world, player, options, data), player.memory
    _add_details(world, known, places, data.units)
    signs.add_effects(world, player, data)
    if options.show_placeholders:
        _add_placeholders(world, player, places, data.units)

    data.event.dead_units.extend(player.dead + signs.spent_missiles(world, player))
    for tag, ability, result in player.errors:
        out.action_errors.add(unit_tag=tag, ability_id=ability, result=result)
    player.dead.clear()
    player.errors.clear()
    for player_id, result in match.results.items():
        out.player_result.add(player_id=player_id, result=result)


def _add_details(world: World, known: Records, places: list[int], units: Any) -> None:
    """The lists that only a few of the player's units have."""
    for slot, jobs in world.jobs.items():
        # A Carrier's orders do not show the Interceptor that it builds.
        if places[slot] != NOBODY and jobs[0].ability.row["product"] != "Interceptor":
            unit = units[places[slot]]
            unit.is_active = True
            for job in jobs:
                unit.orders.add(ability_id=job.ability.id, progress=job.loops / job.ability.loops)
    for slot, orders in world.waiting.items():
        for order in orders if places[slot] != NOBODY else ():
            entry = units[places[slot]].orders.add(ability_id=order.ability.id)
            if order.target != NOBODY:
                entry.target_unit_tag = shown_tag(known, order.target)
            elif order.point:
                entry.target_world_space_pos.x, entry.target_world_space_pos.y = order.point
    for slot, rallies in world.rallies.items():
        for rally in rallies.values() if places[slot] != NOBODY else ():
            assert rally.point
            entry = units[places[slot]].rally_targets.add()
            entry.point.x, entry.point.y = rally.point
            if rally.target != NOBODY:
                entry.tag = shown_tag(known, rally.target)
    for slot in world.units["cargo"].nonzero()[0].tolist():
        for rider in known[cargo.passengers(world, slot)] if places[slot] != NOBODY else ():
            vitals = {name: rider[name] for name in PASSENGER_VITALS}
            units[places[slot]].passengers.add(tag=rider["tag"], unit_type=rider["kind"], **vitals)


def _add_placeholders(world: World, player: PlayerState, places: list[int], units: Any) -> None:
    """The outlines of structures that are ordered and not yet begun."""
    plans = [
        order
        for slot, orders in world.waiting.items()
        for order in orders
        if places[slot] != NOBODY and tasks.is_paid_site(world, order)
    ]
    builders = world.slots_where("verb", Verb.BUILD.value)
    plans += [tasks.in_hand(world, slot) for slot in builders if places[slot] != NOBODY]
    for plan in plans:
        x, y = plan.point or player.start
        units.add(
            display_type=raw.Placeholder,
            alliance=raw.Self,
            unit_type=plan.ability.makes.id,
            owner=player.id,
            pos={"x": x, "y": y, "z": altitude(world.terrain.heights, float(x), float(y))},
            radius=plan.ability.makes.number("radius"),
        )
