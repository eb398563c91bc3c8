"""The server's numbers beside the real game's. PylonAIE_v4 was recorded on patch 5.0.14."""

import numpy as np
import pytest
from s2clientprotocol import error_pb2 as results
from s2clientprotocol import raw_pb2 as raw
from s2clientprotocol import sc2api_pb2 as api

from famml_tools.arenas.sc2.maps.terrain import Terrain
from famml_tools.arenas.sc2.simulation.placement import SiteChecker
from famml_tools.arenas.sc2.simulation.world import World

# That capture was made in god mode, which multiplies damage by ten.
GOD_MODE = 10


@pytest.fixture
def capture(shared):
    def read(name, file, message):
        return message.FromString((shared / "sc2" / "captures" / name / f"{file}.pb").read_bytes())

    return read


@pytest.fixture
def data(new_game):
    return (
        new_game()
        .respond(api.Request(data={"ability_id": True, "unit_type_id": True, "upgrade_id": True}))
        .data
    )


def test_every_unit_is_described_as_the_real_game_describes_it(capture, data):
    real = {unit.unit_id: unit for unit in capture("PylonAIE_v4", "data", api.ResponseData).units}
    for ours in data.units:
        theirs = real[ours.unit_id]
        for field in set(ours.DESCRIPTOR.fields_by_name) - {"weapons"}:
            assert getattr(ours, field) == getattr(theirs, field), (ours.name, field)
        for mine, true in zip(ours.weapons, theirs.weapons, strict=True):
            assert (mine.type, mine.attacks) == (true.type, true.attacks)
            assert mine.damage * GOD_MODE == true.damage
            assert (mine.range, mine.speed) == pytest.approx((true.range, true.speed), abs=1e-3)
            bonuses = [(b.attribute, b.bonus * GOD_MODE) for b in mine.damage_bonus]
            assert bonuses == [(b.attribute, b.bonus) for b in true.damage_bonus]


def test_every_ability_is_described_as_the_real_game_describes_it(capture, data):
    real = capture("PylonAIE_v4", "data", api.ResponseData).abilities
    for ours in data.abilities:
        for field, value in ours.ListFields():
            assert value == getattr(real[ours.ability_id], field.name), (
                ours.ability_id,
                field.name,
            )
        assert ours.remaps_to_ability_id == real[ours.ability_id].remaps_to_ability_id


def test_every_upgrade_is_described_as_the_real_game_describes_it(capture, data):
    real = capture("PylonAIE_v4", "data", api.ResponseData).upgrades
    assert len(data.upgrades) > 90
    assert [ours.name for ours in data.upgrades if ours != real[ours.upgrade_id]] == []


def test_a_match_opens_as_a_real_one_does(capture, box):
    def opening(response):
        view = response.observation
        hall = next(unit for unit in view.raw_data.units if unit.unit_type == 18)
        orders = [order.ability_id for unit in view.raw_data.units for order in unit.orders]
        staff = hall.assigned_harvesters, hall.ideal_harvesters, len(hall.rally_targets)
        return view.player_common, view.score.score, staff, orders, round(hall.pos.z)

    real = capture("BerlingradAIE", "observation", api.ResponseObservation)
    assert opening(box.see()) == opening(real)


def test_a_snapshot_holds_no_field_that_a_real_one_lacks(capture, box):
    def fields(units):
        snapshots = [unit for unit in units if unit.display_type == raw.Snapshot]
        return {field.name for unit in snapshots for field, _ in unit.ListFields()}

    real = capture("BerlingradAIE", "observation", api.ResponseObservation)
    assert {"pos", "tag"} < fields(box.units()) <= fields(real.observation.raw_data.units)


def test_every_real_start_is_a_legal_site_and_a_step_towards_its_minerals_is_not(
    shared, capture, sc2_rules
):
    hall = sc2_rules.named["CommandCenter"]
    for folder in (shared / "sc2" / "captures").iterdir():
        image = capture(folder.name, "game_info", api.ResponseGameInfo).start_raw.placement_grid
        plots = 1 - np.unpackbits(np.frombuffer(image.data, np.uint8)).reshape(-1, image.size.x)
        world = World(sc2_rules, Terrain("", plots, plots, plots, (), (), (), ()))
        units = capture(
            folder.name, "observation", api.ResponseObservation
        ).observation.raw_data.units
        x, y = next((u.pos.x, u.pos.y) for u in units if u.unit_type == hall.id and u.owner == 1)
        near = [u for u in units if abs(u.pos.x - x) + abs(u.pos.y - y) < 14]
        patches = [(u.pos.x, u.pos.y) for u in near if u.mineral_contents]
        for patch in patches:
            world.spawn(sc2_rules.named["MineralField"], 16, patch)
        for geyser in (u for u in near if u.vespene_contents):
            world.spawn(sc2_rules.named["VespeneGeyser"], 16, (geyser.pos.x, geyser.pos.y))
        survey = SiteChecker(world, world.seat("Terran", (x, y)), truly=True)
        closer = tuple(np.sign(np.mean(patches, axis=0) - (x, y)) + np.array([x, y]))
        assert survey.judge(hall, (x, y)) == results.Success, folder.name
        assert survey.judge(hall, closer) == results.CantBuildTooCloseToResources, folder.name
