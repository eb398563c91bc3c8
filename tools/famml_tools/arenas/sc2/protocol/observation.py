"""A player's view of the match as a ResponseObservation. It draws only on what they know."""

from typing import Any

import numpy as np
from s2clientprotocol import raw_pb2 as raw
from s2clientprotocol import sc2api_pb2 as api

from ..kernels.power_and_creep import POWER_RADIUS
from ..kernels.records import NEUTRAL, NOBODY, Records, Verb
from ..maps.terrain import Point, Terrain
from ..simulation import tasks
from ..simulation.match import Match
from ..simulation.world import SNAPSHOT_SHIFT, Order, PlayerState, World, shown_tag
from . import encoding
from .description import fill_image
from .score import describe_score

CARRYING_MINERALS, INJECTED, BOOSTED = 271, 11, 281
FLYING_HEIGHT = 3.75


def observe(match: Match, player: PlayerState, options: Any, out: api.ResponseObservation) -> None:
    world, view = match.world, out.observation
    known = world.known(player)
    own = known["alive"] & (known["owner"] == player.id)
    view.game_loop = world.loop
    _count(world, player, known, own, view.player_common)
    if options.score:
        describe_score(match, player, view.score)

    data = view.raw_data
    data.player.camera.x, data.player.camera.y = player.start
    fill_image(data.map_state.visibility, player.sight)
    fill_image(data.map_state.creep, world.known_creep(player).view(bool))
    data.player.upgrade_ids.extend(upgrade.id for upgrade in player.upgrades.values())
    for pylon in known[own & known["pylon"] & (known["progress"] >= 1)]:
        source = data.player.power_sources.add(radius=POWER_RADIUS, tag=int(pylon["tag"]))
        source.pos.x, source.pos.y = pylon["x"], pylon["y"]
    listed = known["alive"] & (known["inside"] == NOBODY)
    encoding.encode(data, {"units": _columns(world.terrain, known, own)}, listed)
    _add_details(world, known, own, listed, data.units)
    if options.show_placeholders:
        _add_placeholders(world, player, known, own, data.units)

    data.event.dead_units.extend(player.dead)
    for tag, ability, result in player.errors:
        out.action_errors.add(unit_tag=tag, ability_id=ability, result=result)
    player.dead.clear()
    player.errors.clear()
    for player_id, result in match.results.items():
        out.player_result.add(player_id=player_id, result=result)


def _altitude(terrain: Terrain, x: Any, y: Any) -> Any:
    return (terrain.heights[np.int64(y), np.int64(x)] - 127.0) / 8


def _columns(terrain: Terrain, units: Records, own: Any) -> encoding.Columns:
    seen, neutral = units["seen"] > 0, units["owner"] == NEUTRAL
    tags = units["tag"] + ~seen * SNAPSHOT_SHIFT
    x, y, verb, target = units["x"], units["y"], units["verb"], units["target"]
    ability = np.where(verb == Verb.GATHER.value, units["gather_ability"], units["ability"])
    ability = np.where(verb == Verb.RETURN.value, units["return_ability"], ability)
    constructing = verb == Verb.CONSTRUCT.value
    busy = own & (verb > 0) & (verb < Verb.MORPH.value) & (units["progress"] >= 1)
    # A builder's order names its site, or the geyser under it, and never the structure.
    target = np.where(constructing, units["source"][target], target)
    aimed = busy & (target != NOBODY) & units["alive"][target]
    walking = busy & ~aimed & (verb != Verb.HOLD.value) & (verb != Verb.RETURN.value)
    engaged = own & (units["focus"] != NOBODY) & (seen & units["alive"])[units["focus"]]
    employer = own & (units["hall"] | units["refinery"])
    # No type of unit can bear two of these. `buff` is the one that depends on its type.
    buff = CARRYING_MINERALS * (units["load"] > 0) + INJECTED * (units["injected"] > 0)
    buff = np.where(units["boosted"], BOOSTED, buff)
    own_buff = (units["stimmed"] > 0) | (units["load_is_gas"] & (units["load"] > 0))
    buff = np.where(own_buff, units["buff"], buff)
    cloak = np.where(own, raw.CloakedAllied, raw.CloakedDetected)
    cloak = np.where(units["cloaked"] & ~units["tumor"], cloak, raw.NotCloaked)
    shielded, levelled = seen & (units["shield_max"] > 0), seen & ~neutral
    return {
        "display_type": (np.where(seen, raw.Visible, raw.Snapshot), True),
        "alliance": (np.where(own, raw.Self, np.where(neutral, raw.Neutral, raw.Enemy)), True),
        "tag": (tags, True),
        "unit_type": (units["kind"], True),
        "owner": (units["owner"], True),
        "pos": {
            "x": (x, True),
            "y": (y, True),
            "z": (_altitude(terrain, x, y) + FLYING_HEIGHT * units["flying"], True),
        },
        "facing": (units["facing"], seen),
        "radius": (units["radius"], True),
        "build_progress": (units["progress"], True),
        "cloak": (np.where(seen, cloak, raw.CloakedUnknown), True),
        "health": (units["health"], seen),
        "health_max": (units["health_max"], seen),
        "shield": (units["shield"], shielded),
        "shield_max": (units["shield_max"], shielded),
        "is_powered": (~units["unpowered"], seen & units["needs_power"]),
        "is_burrowed": (units["tumor"], seen & units["tumor"] & units["cloaked"]),
        "detect_range": (units["detects"], seen & (units["detects"] > 0)),
        "attack_upgrade_level": (units["attack_level"], levelled),
        "armor_upgrade_level": (units["armor_level"], levelled),
        "shield_upgrade_level": (units["shield_level"], levelled),
        "energy": (units["energy"], seen),
        "energy_max": (units["energy_max"], seen),
        "mineral_contents": (units["contents"], seen & units["mineral"]),
        "vespene_contents": (units["contents"], seen & (units["geyser"] | units["refinery"])),
        "is_flying": (units["flying"], seen),
        "is_active": (busy, own),
        "buff_ids": (buff, seen & (buff > 0)),
        "orders": {
            "ability_id": (ability, busy),
            "target_unit_tag": (tags[target], aimed),
            "target_world_space_pos": {
                "x": (units["to_x"], walking),
                "y": (units["to_y"], walking),
            },
        },
        "add_on_tag": (tags[units["addon"]], own & (units["addon"] != NOBODY)),
        "cargo_space_max": (units["capacity"], own & (units["capacity"] > 0)),
        "assigned_harvesters": (units["assigned"], employer),
        "ideal_harvesters": (units["ideal"], employer),
        "weapon_cooldown": (np.maximum(units["cooldown"], 0), own & units["armed"]),
        "engaged_target_tag": (tags[units["focus"]], engaged),
    }


def _add_details(world: World, known: Records, own: Any, listed: Any, units: Any) -> None:
    """The lists that only a few of the player's units have."""
    rows, shown = (listed.cumsum() - 1).tolist(), (own & listed).tolist()
    for slot, jobs in world.jobs.items():
        if shown[slot]:
            unit = units[rows[slot]]
            unit.is_active = True
            for job in jobs:
                unit.orders.add(ability_id=job.ability.id, progress=job.loops / job.ability.loops)
    for slot, orders in world.waiting.items():
        for order in orders if shown[slot] else ():
            entry = units[rows[slot]].orders.add(ability_id=order.ability.id)
            if order.target != NOBODY:
                entry.target_unit_tag = shown_tag(known, order.target)
            elif order.point:
                entry.target_world_space_pos.x, entry.target_world_space_pos.y = order.point
    for slot, rallies in world.rallies.items():
        for rally in rallies.values() if shown[slot] else ():
            assert rally.point
            entry = units[rows[slot]].rally_targets.add()
            entry.point.x, entry.point.y = rally.point
            if rally.target != NOBODY:
                entry.tag = shown_tag(known, rally.target)
    for slot in np.flatnonzero(own & ~listed & (known["verb"] != Verb.GATHER.value)).tolist():
        rider = known[slot]
        carrier = units[rows[rider["inside"]]]
        carrier.cargo_space_taken += int(rider["cargo_size"])
        carrier.passengers.add(
            tag=int(rider["tag"]),
            unit_type=int(rider["kind"]),
            health=rider["health"],
            health_max=rider["health_max"],
        )


def _add_placeholders(
    world: World, player: PlayerState, known: Records, own: Any, units: Any
) -> None:
    """The outlines of structures that are ordered and not yet begun."""
    plans: list[Order] = [
        order
        for slot, orders in world.waiting.items()
        for order in orders
        if own[slot] and order.ability.verb == Verb.BUILD and not tasks.is_resumption(world, order)
    ]
    for slot in np.flatnonzero(own & (known["verb"] == Verb.BUILD.value)).tolist():
        site: Point = known[slot]["to_x"], known[slot]["to_y"]
        plans.append(Order(world.rules.abilities[int(known[slot]["ability"])], site))
    for plan in plans:
        x, y = plan.point or player.start
        units.add(
            display_type=raw.Placeholder,
            alliance=raw.Self,
            unit_type=plan.ability.makes.id,
            owner=player.id,
            pos={"x": x, "y": y, "z": _altitude(world.terrain, x, y)},
            radius=plan.ability.makes.number("radius"),
        )


def _count(
    world: World, player: PlayerState, known: Records, own: Any, out: api.PlayerCommon
) -> None:
    workers = own & known["worker"]
    army = own & ~known["structure"] & (known["harvest"] == 0) & (known["food"] > 0)
    training = sum(
        job.started and job.ability.food > 0 and "worker" in job.ability.makes.traits
        for slot, jobs in world.jobs.items()
        for job in jobs
        if own[slot]
    )
    out.player_id = player.id
    out.minerals, out.vespene = world.bank(player)
    out.food_cap, out.food_used = int(player.food_cap), int(player.food_used)
    # A worker in training counts as supply used, yet as neither worker nor army.
    out.food_workers = int(workers.sum())
    out.food_army = out.food_used - out.food_workers - training
    out.idle_worker_count = int((workers & (known["verb"] == 0) & (known["inside"] < 0)).sum())
    out.army_count, out.warp_gate_count = int(army.sum()), player.finished["WarpGate"]
    if player.race == "Zerg":
        out.larva_count = player.finished["Larva"]
