"""The units of an observation, written straight to protobuf bytes.

Filling messages one field at a time would take most of a step.
"""

import math
from collections import namedtuple
from typing import Any

import numpy as np
from numpy.typing import NDArray
from s2clientprotocol import common_pb2 as common
from s2clientprotocol import raw_pb2 as raw

from ..kernels import kernel
from ..kernels.records import NEUTRAL, NOBODY, Grid, Record, Records, Verb
from ..simulation.players import PlayerState
from ..simulation.tags import SNAPSHOT_SHIFT
from ..simulation.world import World

CARRYING_MINERALS, CHARGING, BARRIER = 271, 30, 102
FLYING_HEIGHT = 3.75
LONGEST_UNIT = 400  # in bytes
# A message's numbers by the number of their field, with NaN for a field that is absent.
Fields = NDArray[np.float64]
Bytes = NDArray[np.uint8]


def _layout(message: Any) -> tuple[Any, int]:
    """Its fields' numbers by name, and a bit for each one that is a float."""
    fields = message.DESCRIPTOR.fields
    numbers = namedtuple("numbers", [field.name for field in fields])  # type: ignore[misc]
    floats = sum(1 << field.number for field in fields if field.type == field.TYPE_FLOAT)
    return numbers(*(field.number for field in fields)), floats


UNIT, UNIT_FLOATS = _layout(raw.Unit)
ORDER, ORDER_FLOATS = _layout(raw.UnitOrder)
POINT = _layout(common.Point)[0]
VIEW, PLAYER, POWER = (_layout(m)[0] for m in (raw.ObservationRaw, raw.PlayerRaw, raw.PowerSource))
FIELDS = max(UNIT) + 1


def list_units(
    world: World, player: PlayerState, options: Any, out: raw.ObservationRaw
) -> list[int]:
    """Gives the place in the list of each of the player's own slots, and NOBODY for the rest."""
    known, shadows = world.known(player), (options.show_cloaked, options.show_burrowed_shadows)
    places, data = np.empty(len(known), np.int64), np.empty(len(known) * LONGEST_UNIT, np.uint8)
    heights = world.terrain.heights
    length = _write_all(known, world.units, player.id, world.loop, shadows, heights, places, data)
    out.MergeFromString(data[:length].tobytes())
    listed: list[int] = places.tolist()
    return listed


@kernel
def altitude(heights: Grid, x: float, y: float) -> float:
    return float(heights[int(y), int(x)] - 127.0) / 8


@kernel
def _write_all(
    known: Records,
    units: Records,
    player: int,
    loop: int,
    shadows: tuple[bool, bool],
    heights: Grid,
    places: NDArray[np.int64],
    out: Bytes,
) -> int:
    fields, end, count = np.empty(FIELDS), 0, 0
    for slot in range(len(known)):
        unit, truth = known[slot], units[slot]
        listed = unit["alive"] and unit["inside"] == NOBODY
        own = listed and unit["owner"] == player
        places[slot] = count if own else NOBODY
        blurred = truth["blurred"] & player and shadows[int(truth["burrowed"])]
        sensed = truth["alive"] and truth["inside"] == NOBODY
        if not (listed or (sensed and (blurred or truth["tracked"] & player))):
            continue
        fields[:] = math.nan
        if not listed:
            unit = truth
            _tell_unseen(unit, not blurred, fields)
        else:
            _tell_kind(unit, player, fields)
        if listed and unit["seen"]:
            _tell_state(unit, player, loop, fields)
        if own:
            _tell_work(known, unit, fields)
        start = _open(out, end, VIEW.units)
        end = _write(out, start, fields, UNIT_FLOATS)
        height = altitude(heights, unit["x"], unit["y"]) + FLYING_HEIGHT * unit["flying"]
        end = _write_point(out, end, UNIT.pos, unit["x"], unit["y"], height)
        if listed and unit["seen"]:
            end = _write_buffs(out, end, unit)
        if own and fields[UNIT.is_active]:
            end = _write_order(out, end, known, unit, fields[: len(ORDER) + 1])
        _close(out, start, end)
        count += 1
        if own and unit["pylon"] and unit["progress"] >= 1:
            end = _write_power(out, end, unit)
    return end


@kernel
def _tag(unit: Record) -> float:
    return float(unit["tag"] + (0 if unit["seen"] else SNAPSHOT_SHIFT))


@kernel
def _tell_unseen(unit: Record, blip: bool, fields: Fields) -> None:
    """An undetected unit shows its type and place, and a blip only its place."""
    fields[UNIT.display_type], fields[UNIT.alliance] = raw.Hidden, raw.Enemy
    fields[UNIT.is_blip] = blip
    if not blip:
        fields[UNIT.tag], fields[UNIT.unit_type] = unit["tag"], unit["kind"]
        fields[UNIT.owner], fields[UNIT.cloak] = unit["owner"], raw.Cloaked
        fields[UNIT.radius], fields[UNIT.build_progress] = unit["radius"], 1
        fields[UNIT.is_flying], fields[UNIT.is_burrowed] = unit["flying"], unit["burrowed"]


@kernel
def _tell_kind(unit: Record, player: int, fields: Fields) -> None:
    """All that a snapshot shows."""
    other = raw.Neutral if unit["owner"] == NEUTRAL else raw.Enemy
    fields[UNIT.display_type] = raw.Visible if unit["seen"] else raw.Snapshot
    fields[UNIT.alliance] = raw.Self if unit["owner"] == player else other
    fields[UNIT.tag], fields[UNIT.unit_type] = _tag(unit), unit["guise"] or unit["kind"]
    fields[UNIT.owner], fields[UNIT.cloak] = unit["owner"], raw.CloakedUnknown
    fields[UNIT.radius], fields[UNIT.build_progress] = unit["radius"], unit["progress"]


@kernel
def _tell_state(unit: Record, player: int, loop: int, fields: Fields) -> None:
    """What shows of a unit in sight."""
    own = unit["owner"] == player
    cloak = raw.CloakedAllied if own else raw.CloakedDetected
    fields[UNIT.cloak] = cloak if unit["cloaked"] and not unit["tumor"] else raw.NotCloaked
    fields[UNIT.facing], fields[UNIT.is_flying] = unit["facing"], unit["flying"]
    fields[UNIT.health], fields[UNIT.health_max] = max(unit["health"], 0.0), unit["health_max"]
    fields[UNIT.energy], fields[UNIT.energy_max] = unit["energy"], unit["energy_max"]
    if unit["shield_max"]:
        fields[UNIT.shield], fields[UNIT.shield_max] = unit["shield"], unit["shield_max"]
    if unit["owner"] != NEUTRAL:
        fields[UNIT.attack_upgrade_level] = unit["attack_level"]
        fields[UNIT.armor_upgrade_level] = unit["armor_level"]
        fields[UNIT.shield_upgrade_level] = unit["shield_level"]
    if unit["needs_power"]:
        fields[UNIT.is_powered] = not unit["unpowered"]
    if unit["burrowed"]:
        fields[UNIT.is_burrowed] = True
    if unit["illusory"] and (own or unit["detected"] & player):
        fields[UNIT.is_hallucination] = True
    if unit["detects"] or unit["radar"]:
        fields[UNIT.detect_range], fields[UNIT.radar_range] = unit["detects"], unit["radar"]
    if unit["mineral"]:
        fields[UNIT.mineral_contents] = unit["contents"]
    elif unit["geyser"] or unit["refinery"]:
        fields[UNIT.vespene_contents] = unit["contents"]
    if unit["buff_end"] > loop:
        fields[UNIT.buff_duration_remain] = unit["buff_end"] - loop
        fields[UNIT.buff_duration_max] = unit["buff_loops"]


@kernel
def _tell_work(known: Records, unit: Record, fields: Fields) -> None:
    """What only its owner knows."""
    fields[UNIT.is_active] = Verb.STOP < unit["verb"] < Verb.RETRY and unit["progress"] >= 1
    if unit["addon"] != NOBODY:
        fields[UNIT.add_on_tag] = _tag(known[unit["addon"]])
    if unit["capacity"]:
        fields[UNIT.cargo_space_taken], fields[UNIT.cargo_space_max] = (
            unit["cargo"],
            unit["capacity"],
        )
    if unit["hall"] or unit["refinery"]:
        fields[UNIT.assigned_harvesters] = unit["assigned"]
        fields[UNIT.ideal_harvesters] = unit["ideal"]
    if unit["armed"]:
        fields[UNIT.weapon_cooldown] = max(unit["cooldown"], 0.0)
    if unit["focus"] != NOBODY and known[unit["focus"]]["alive"] and known[unit["focus"]]["seen"]:
        fields[UNIT.engaged_target_tag] = _tag(known[unit["focus"]])


@kernel
def _write_buffs(out: Bytes, end: int, unit: Record) -> int:
    """The kernels keep three themselves. A unit's `buff` is the one for its load of gas."""
    load = (unit["buff"] if unit["load_is_gas"] else CARRYING_MINERALS) * (unit["load"] > 0)
    kept = load + CHARGING * (unit["dashing"] > 0) + BARRIER * (unit["screened"] > 0)
    for place in range(len(unit["buff_ids"]) + 1):
        if buff := unit["buff_ids"][place - 1] if place else kept:
            end = _write_number(out, _write_number(out, end, UNIT.buff_ids << 3), buff)
    return end


@kernel
def _write_order(out: Bytes, end: int, known: Records, unit: Record, fields: Fields) -> int:
    verb, target = unit["verb"], unit["target"]
    fields[:] = math.nan
    fields[ORDER.ability_id] = unit["ability"]
    if verb == Verb.GATHER or verb == Verb.RETURN:
        gathers = verb == Verb.GATHER
        fields[ORDER.ability_id] = unit["gather_ability"] if gathers else unit["return_ability"]
    elif verb == Verb.CONSTRUCT:
        # A builder's order names its site, or the geyser under it, and never the structure.
        target = known[target]["source"]
    aimed = target != NOBODY and known[target]["alive"]
    if aimed:
        fields[ORDER.target_unit_tag] = _tag(known[target])
    start = _open(out, end, UNIT.orders)
    end = _write(out, start, fields, ORDER_FLOATS)
    if not (aimed or verb == Verb.HOLD or verb == Verb.RETURN):
        end = _write_point(out, end, ORDER.target_world_space_pos, unit["to_x"], unit["to_y"], 0.0)
    return _close(out, start, end)


@kernel
def _write_power(out: Bytes, end: int, unit: Record) -> int:
    player = _open(out, end, VIEW.player)
    start = _open(out, player, PLAYER.power_sources)
    end = _write_point(out, start, POWER.pos, unit["x"], unit["y"], 0.0)
    end = _write_float(out, end, POWER.radius, unit["power"])
    end = _write_number(out, _write_number(out, end, POWER.tag << 3), unit["tag"])
    return _close(out, player, _close(out, start, end))


@kernel
def _write_point(out: Bytes, end: int, field: int, x: float, y: float, z: float) -> int:
    start = _open(out, end, field)
    end = _write_float(out, _write_float(out, start, POINT.x, x), POINT.y, y)
    return _close(out, start, _write_float(out, end, POINT.z, z))


@kernel
def _write(out: Bytes, end: int, fields: Fields, floats: int) -> int:
    for field in range(len(fields)):
        if math.isnan(fields[field]):
            continue
        if floats >> field & 1:
            end = _write_float(out, end, field, fields[field])
        else:
            end = _write_number(out, _write_number(out, end, field << 3), int(fields[field]))
    return end


@kernel
def _write_float(out: Bytes, end: int, field: int, value: float) -> int:
    end, bits = _write_number(out, end, field << 3 | 5), np.float32(value).view(np.uint32)
    for byte in range(4):
        out[end + byte] = bits >> 8 * byte & 255
    return end + 4


@kernel
def _write_number(out: Bytes, end: int, number: int) -> int:
    while number > 127:
        out[end] = number & 127 | 128
        number, end = number >> 7, end + 1
    out[end] = number
    return end + 1


@kernel
def _open(out: Bytes, end: int, field: int) -> int:
    """Where a nested message starts. Its length is padded to two bytes, which protobuf allows."""
    return _write_number(out, end, field << 3 | 2) + 2


@kernel
def _close(out: Bytes, start: int, end: int) -> int:
    out[start - 2], out[start - 1] = (end - start) & 127 | 128, (end - start) >> 7
    return end
