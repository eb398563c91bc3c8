"""ResponseData, and the grids of the map."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from s2clientprotocol import raw_pb2 as raw
from s2clientprotocol import sc2api_pb2 as api

from ..kernels.pathing import OPEN
from ..simulation.players import PlayerState
from ..simulation.rules import Kind, Rules
from ..simulation.world import World


def fill_image(image: Any, grid: NDArray[Any]) -> None:
    """A grid of flags goes eight cells to a byte, first cell in the highest bit."""
    flags = grid.dtype == bool
    image.bits_per_pixel = 1 if flags else 8
    image.size.y, image.size.x = grid.shape
    image.data = (np.packbits(grid) if flags else grid).tobytes()


def describe_map(world: World, player: PlayerState, out: api.ResponseGameInfo) -> None:
    """burnysc2 asks for it on every step."""
    name = "ground" if world.loop else "first ground"
    if name not in player.maps:
        player.maps[name] = _ground(world, player).SerializeToString()
    out.map_name = world.terrain.name
    out.start_raw.MergeFromString(player.maps[name])


def describe_sight(world: World, player: PlayerState, out: raw.MapState) -> None:
    if "sight" not in player.maps:
        state = raw.MapState()
        fill_image(state.visibility, player.sight)
        fill_image(state.creep, world.known_creep(player).view(bool))
        player.maps["sight"] = state.SerializeToString()
    out.MergeFromString(player.maps["sight"])


def _ground(world: World, player: PlayerState) -> raw.StartRaw:
    terrain, start = world.terrain, raw.StartRaw()
    start.map_size.x, start.map_size.y = terrain.size
    fill_image(start.pathing_grid, world.known_ground(player, at_start=world.loop == 0) == OPEN)
    fill_image(start.placement_grid, terrain.plots == OPEN)
    fill_image(start.terrain_height, terrain.heights)
    area = start.playable_area
    area.p0.x, area.p0.y, area.p1.x, area.p1.y = terrain.playable
    for x, y in terrain.starts:
        if (x, y) != player.start:
            start.start_locations.add(x=x, y=y)
    return start


def describe_rules(rules: Rules, request: api.RequestData, out: api.ResponseData) -> None:
    out.SetInParent()
    for row in rules.ability_rows if request.ability_id else ():
        ability = out.abilities.add(
            ability_id=int(row["id"]),
            link_name=row["link"],
            link_index=int(row["index"]),
            button_name=row["button"],
            friendly_name=row["name"],
            available=not row["unavailable"],
            cast_range=float(row["range"] or 0),
            target=row["target"],
        )
        if row["remap"]:
            ability.remaps_to_ability_id = int(row["remap"])
        if row["footprint"]:
            ability.is_building, ability.footprint_radius = True, float(row["footprint"])
            ability.is_instant_placement = row["target"] == "PointOrNone"
    for kind in sorted(rules.listed.values(), key=lambda k: k.id) if request.unit_type_id else ():
        _describe_kind(rules, kind, out.units.add())
    for upgrade in rules.upgrades.values() if request.upgrade_id else ():
        out.upgrades.add(
            upgrade_id=upgrade.id,
            name=upgrade.name,
            mineral_cost=upgrade.price.minerals,
            vespene_cost=upgrade.price.vespene,
            research_time=upgrade.loops,
            ability_id=int(upgrade.row["ability"]),
        )


def _describe_kind(rules: Rules, kind: Kind, out: Any) -> None:
    def id_of(column: str) -> int | None:
        return rules.listed[kind.row[column]].id if kind.row[column] else None

    out.MergeFrom(
        type(out)(
            unit_id=kind.id,
            name=kind.name,
            available=True,
            race=kind.row["race"],
            mineral_cost=kind.value.minerals,
            vespene_cost=kind.value.vespene,
            food_required=kind.number("food"),
            food_provided=kind.number("provides"),
            build_time=kind.number("build_time"),
            ability_id=int(kind.number("ability")),
            cargo_size=int(kind.number("cargo_size")),
            attributes=kind.row["attributes"].split(),
            movement_speed=kind.number("speed"),
            armor=kind.number("armor"),
            sight_range=kind.number("sight"),
            has_minerals="mineral" in kind.traits,
            has_vespene=bool(kind.traits & {"geyser", "refinery"}),
            tech_alias=[rules.listed[name].id for name in kind.row["tech_alias"].split()],
            unit_alias=id_of("unit_alias"),
            tech_requirement=id_of("tech_requirement"),
            require_attached=bool(kind.row["require_attached"]),
        )
    )
    # The game leaves some weapons out, the Void Ray's among them.
    for row in (row for row in kind.weapons if not row["unlisted"]):
        weapon = out.weapons.add(
            type=row["type"],
            damage=float(row["damage"] or 0),
            attacks=int(row["attacks"]),
            range=float(row["range"] or 0),
            speed=float(row["period"] or 0),
        )
        if row["bonus"]:
            weapon.damage_bonus.add(attribute=row["bonus_against"], bonus=float(row["bonus"]))
