"""A player's view of the match as a ResponseObservation. It draws only on what they know."""

from typing import Any

import numpy as np
from s2clientprotocol import raw_pb2 as raw
from s2clientprotocol import sc2api_pb2 as api

from ..kernels.records import BUFFS_SHOWN, NEUTRAL, NOBODY, Records, Verb
from ..maps.terrain import Point
from ..simulation import cargo, tasks
from ..simulation.match import Match
from ..simulation.world import SNAPSHOT_SHIFT, Order, PlayerState, World, shown_tag
from . import encoding, signs
from .description import fill_image
from .score import describe_score

CARRYING_MINERALS, CHARGING, BARRIER = 271, 30, 102
FLYING_HEIGHT = 3.75
PASSENGER_VITALS = ("health", "health_max", "shield", "shield_max", "energy", "energy_max")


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
        source = data.player.power_sources.add(radius=pylon["power"], tag=int(pylon["tag"]))
        source.pos.x, source.pos.y = pylon["x"], pylon["y"]
    listed = known["alive"] & (known["inside"] == NOBODY)
    encoding.encode(data, {"units": _columns(world, player, known, own)}, listed)
    _add_details(world, known, own, listed, data.units)
    signs.add_unseen(world, player, options, data)
    signs.add_effects(world, player, data)
    if options.show_placeholders:
        _add_placeholders(world, player, known, own, data.units)

    data.event.dead_units.extend(player.dead + signs.spent_missiles(world, player))
    for tag, ability, result in player.errors:
        out.action_errors.add(unit_tag=tag, ability_id=ability, result=result)
    player.dead.clear()
    player.errors.clear()
    for player_id, result in match.results.items():
        out.player_result.add(player_id=player_id, result=result)


def _columns(world: World, player: PlayerState, units: Records, own: Any) -> encoding.Columns:
    seen, neutral = units["seen"] > 0, units["owner"] == NEUTRAL
    tags = units["tag"] + ~seen * SNAPSHOT_SHIFT
    x, y, verb, target = units["x"], units["y"], units["verb"], units["target"]
    ability = np.where(verb == Verb.GATHER.value, units["gather_ability"], units["ability"])
    ability = np.where(verb == Verb.RETURN.value, units["return_ability"], ability)
    constructing = verb == Verb.CONSTRUCT.value
    busy = own & (verb > 0) & (verb < Verb.RETRY.value) & (units["progress"] >= 1)
    # A builder's order names its site, or the geyser under it, and never the structure.
    target = np.where(constructing, units["source"][target], target)
    aimed = busy & (target != NOBODY) & units["alive"][target]
    walking = busy & ~aimed & (verb != Verb.HOLD.value) & (verb != Verb.RETURN.value)
    engaged = own & (units["focus"] != NOBODY) & (seen & units["alive"])[units["focus"]]
    employer = own & (units["hall"] | units["refinery"])
    # No type can bear two of these, which the kernels keep. `buff` is a worker's load of gas.
    buff = np.where(units["load_is_gas"], units["buff"], CARRYING_MINERALS) * (units["load"] > 0)
    buff += CHARGING * (units["dashing"] > 0) + BARRIER * (units["screened"] > 0)
    buffs = [buff, *(units["buff_ids"][:, place] for place in range(BUFFS_SHOWN))]
    buff_left = np.maximum(units["buff_end"] - world.loop, 0)
    timed = seen & (buff_left > 0)
    cloak = np.where(own, raw.CloakedAllied, raw.CloakedDetected)
    cloak = np.where(units["cloaked"] & ~units["tumor"], cloak, raw.NotCloaked)
    unmasked = units["illusory"] & (own | (units["detected"] & player.id > 0))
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
            "z": (world.terrain.altitude(x, y) + FLYING_HEIGHT * units["flying"], True),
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
        "is_burrowed": (True, seen & units["burrowed"]),
        "is_hallucination": (True, unmasked),
        "radar_range": (units["radar"], seen & (units["radar"] > 0)),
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
        "buff_ids": [(ids, seen & (ids > 0)) for ids in buffs],
        "buff_duration_remain": (buff_left, timed),
        "buff_duration_max": (units["buff_loops"], timed),
        "orders": {
            "ability_id": (ability, busy),
            "target_unit_tag": (tags[target], aimed),
            "target_world_space_pos": {
                "x": (units["to_x"], walking),
                "y": (units["to_y"], walking),
            },
        },
        "add_on_tag": (tags[units["addon"]], own & (units["addon"] != NOBODY)),
        "cargo_space_taken": (units["cargo"], own & (units["capacity"] > 0)),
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
        if shown[slot] and not (known[slot]["hangar"] and known[slot]["flying"]):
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
    for slot in np.flatnonzero(own & listed & (known["cargo"] > 0)).tolist():
        for rider in known[cargo.passengers(world, slot)]:
            vitals = {name: rider[name] for name in PASSENGER_VITALS}
            units[rows[slot]].passengers.add(tag=rider["tag"], unit_type=rider["kind"], **vitals)


def _add_placeholders(
    world: World, player: PlayerState, known: Records, own: Any, units: Any
) -> None:
    """The outlines of structures that are ordered and not yet begun."""
    plans: list[Order] = [
        order
        for slot, orders in world.waiting.items()
        for order in orders
        if own[slot] and tasks.is_paid_site(world, order)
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
            pos={"x": x, "y": y, "z": world.terrain.altitude(x, y)},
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
