"""What decides fights and walls: gaps, bodies, cliffs, rocks, towers, wind-up and missiles."""

import math

import pytest
from s2clientprotocol import error_pb2 as results
from sc2.ids.ability_id import AbilityId as A

from famml_tools.arenas.sc2.maps.captures import load_capture
from famml_tools.arenas.sc2.simulation.world import World


def pen(box):
    """Walls around (55.5, 45.5), with a gap of one cell in the west, at (51.5, 45.5)."""
    for x, y in [(51.5, 43.5), (51.5, 47.5), (59.5, 42.5), (59.5, 45.5), (59.5, 48.5)]:
        box.put("Armory", x, y)
    for x in (53.5, 56.5):
        box.put("Armory", x, 40.5)
        box.put("Armory", x, 50.5)


@pytest.mark.parametrize(
    ("name", "passes"), [("Stalker", True), ("Archon", False), ("Thor", False)]
)
def test_only_a_narrow_unit_passes_a_gap_of_one_cell(box, name, passes):
    pen(box)
    unit = box.put(name, 47, 45.5)
    box.order(A.MOVE, unit, (55.5, 45.5))
    box.run(200)
    assert (box.place(unit)[0] > 53) == passes


def test_a_zealot_holds_a_gap_against_a_crowd_of_zerglings(box):
    pen(box)
    box.order(A.HOLDPOSITION, box.put("Zealot", 51.5, 45.5, cooldown=1000))
    box.learn("zerglingmovementspeed", player=2)
    lings = [box.put("Zergling", 47 + i % 2, 43 + i // 2, owner=2) for i in range(12)]
    for _ in range(30):
        box.order(A.MOVE, lings, (55.5, 45.5), player=2)
        box.run(8)
    assert max(box.place(ling, 2)[0] for ling in lings) < 51.5


def test_a_force_field_bars_the_way_until_a_massive_unit_treads_on_it(box):
    pen(box)
    box.order(A.FORCEFIELD_FORCEFIELD, box.put("Sentry", 56, 45, cooldown=1000), (50, 45.5))
    ling = box.put("Zergling", 46, 45.5, owner=2)
    box.order(A.MOVE, ling, (55, 45.5), player=2)
    box.run(60)
    assert math.dist(box.place(ling, 2), (55, 45.5)) > 4
    box.order(A.MOVE, box.put("Ultralisk", 46, 47, owner=2), (50, 45.5), player=2)
    box.run(40)
    assert not box.all("ForceField")


@pytest.mark.parametrize(
    ("name", "jumps"), [("Reaper", True), ("Colossus", True), ("Hellion", False)]
)
def test_reapers_and_colossi_cross_a_cliff(box, name, jumps):
    unit = box.put(name, 39, 12)
    box.order(A.MOVE, unit, (48, 12))
    box.run(80)
    assert (math.dist(box.place(unit), (48, 12)) < 0.2) == jumps


def test_a_rock_stands_in_the_way_until_it_is_destroyed(box):
    rock, thor = (
        box.put("DestructibleRockEx14x4", 56, 45, owner=16, health=100),
        box.put("Thor", 50, 45),
    )
    site = [{"ability_id": A.TERRANBUILD_SUPPLYDEPOT.value, "target_pos": {"x": 56, "y": 45}}]

    def can_build():
        [answer] = box.query(placements=site, ignore_resource_requirements=True).placements
        return answer.result == results.Success

    box.run(60)
    assert not can_build()
    assert box.order(A.ATTACK, thor, rock) == results.Success
    box.run(60)
    assert box.find(rock) is None and can_build()


def test_a_watchtower_gives_its_sight_to_whoever_stands_alone_beside_it(box):
    box.put("XelNagaTower", 50, 45, owner=16)
    far = box.put("Overlord", 66, 50, owner=2)
    box.put("MULE", 52, 45)
    assert box.find(far)
    box.put("MULE", 48, 45, owner=2)
    assert box.find(far) is None


def test_a_sensor_tower_shows_blips(box):
    box.put("SensorTower", 46.5, 45.5)
    box.put("Overlord", 64, 50, owner=2)
    [blip] = [unit for unit in box.units() if unit.is_blip]
    assert (blip.pos.x, blip.unit_type) == (64, 0)
    assert box.see(player=2).observation.raw_data.radar


def test_a_move_during_the_wind_up_cancels_the_shot_and_a_repeated_attack_does_not(box):
    thor, foe = box.put("Thor", 50, 45), box.put("Armory", 55.5, 45.5, owner=2)
    box.run(8)
    box.order(A.MOVE, thor, (49, 45))
    box.run(8)
    assert box.life(foe) == 750
    for _ in range(8):
        box.order(A.ATTACK, thor, (55.5, 45.5))
        box.run(2)
    assert box.life(foe) == 750 - 2 * 29


@pytest.mark.parametrize("blinks", [False, True])
def test_a_blink_dodges_a_missile_which_is_reported_dead_either_way(box, blinks):
    box.learn("BlinkTech")
    stalker = box.put("Stalker", 50, 45, cooldown=1000)
    box.order(A.HOLDPOSITION, stalker)
    box.order(A.ATTACK, box.put("Marauder", 56, 45, owner=2), stalker, player=2)
    box.run(2)
    if blinks:
        box.order(A.EFFECT_BLINK, stalker, (50, 50))
    box.run(8)
    assert len(box.see().observation.raw_data.event.dead_units) == 1
    assert box.life(stalker, 1) == (160 if blinks else 140)


def test_a_lurker_hits_everything_in_its_line_and_nothing_beside_it(box):
    box.put("LurkerMPBurrowed", 50, 45)
    foes = [box.put("MULE", x, y, owner=2) for x, y in [(53, 45), (58, 45), (56, 47)]]
    box.run(20)
    assert [box.life(foe) for foe in foes] == [40, 40, 60]


def test_a_phoenix_fires_while_it_moves_and_an_immortal_has_a_barrier(box):
    phoenix, overlord = box.put("Phoenix", 48, 45), box.put("Overlord", 53, 46, owner=2)
    immortal = box.put("Immortal", 60, 52, cooldown=1000)
    box.order(A.HOLDPOSITION, immortal)
    box.put("Marauder", 65, 52, owner=2)
    box.order(A.MOVE, phoenix, (60, 45))
    box.run(40)
    assert box.life(overlord) < 200 and box.life(immortal, 1) == 300


def test_the_rocks_and_towers_of_a_capture_stand_on_open_ground(shared, sc2_rules):
    terrain = load_capture(shared / "sc2" / "captures" / "Equilibrium513AIE")
    world = World(sc2_rules, terrain)
    for name, x, y in terrain.resources:
        world.spawn(sc2_rules.named[name], 16, (x, y))
    assert ("XelNagaTower", 112, 102) in terrain.resources
    assert ("DestructibleRockEx1HorizontalHuge", 87, 91) in terrain.resources
    assert world.ground[91, 87] and not terrain.ground[91, 87]


def test_a_building_that_burns_down_never_shows_less_than_no_life(box):
    depot, lives = box.put("SupplyDepot", 30, 20, health=1), []
    while seen := box.find(depot):
        lives.append(seen.health)
        box.run(1)
    assert len(lives) > 3 and min(lives) >= 0
