"""Moving, seeing and fighting."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from s2clientprotocol import error_pb2 as results
from s2clientprotocol import raw_pb2 as raw
from s2clientprotocol import sc2api_pb2 as api
from sc2.ids.ability_id import AbilityId as A

from famml_tools.arenas.sc2.protocol.description import describe_map

WALL = [(36, 33), (34, 34), (33, 36)]


def place(unit):
    return unit.pos.x, unit.pos.y


def walkable(box, x, y):
    info = api.ResponseGameInfo()
    describe_map(box.world, box.world.players[1], info)
    grid = info.start_raw.pathing_grid
    cell = int(y) * grid.size.x + int(x)
    return bool(grid.data[cell // 8] >> (7 - cell % 8) & 1)


def test_a_marine_walks_at_its_real_speed(box):
    marine = box.put("Marine", 48, 45)
    box.order(A.MOVE, marine, (64, 45))
    box.run(112)
    assert box.find(marine).pos.x == pytest.approx(48 + 3.15 * 5)


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_a_unit_reaches_any_open_ground_in_the_time_the_pathing_query_implies(new_sandbox, seed):
    box = new_sandbox()
    box.put("Medivac", 109.5, 109.5)  # The query routes only around what has been seen.
    cells = np.argwhere(box.world.ground == 0)
    start, end = (tuple(cell[::-1] + 0.5) for cell in np.random.default_rng(seed).choice(cells, 2))
    hellion = box.put("Hellion", *start, armed=False)
    asked = {"unit_tag": hellion, "end_pos": {"x": end[0], "y": end[1]}}
    distance = box.query(pathing=[asked]).pathing[0].distance
    assert distance >= math.dist(start, end) - 1e-3
    box.order(A.MOVE, hellion, end)
    for _ in range(int(distance * 1.1 / (4.25 / 16) / 16) + 2):
        box.run(16)
        assert walkable(box, *place(box.find(hellion)))
    assert math.dist(place(box.find(hellion)), end) < 0.2


def test_a_crowd_gets_down_the_ramp_and_comes_to_rest(box):
    crowd = [box.put("Marine", 25 + i % 8, 20 + i // 8) for i in range(48)]
    box.order(A.ATTACK, crowd, (52, 46))
    box.run(700)
    assert all(
        math.dist(place(unit), (52, 46)) < 7 and not unit.orders for unit in box.all("Marine")
    )


def test_depots_wall_the_ramp_until_one_is_lowered_and_flyers_ignore_them(box):
    depots = [box.put("SupplyDepot", *site) for site in WALL]
    marine, viking = box.put("Marine", 28, 28), box.put("VikingFighter", 28, 28)
    box.order(A.MOVE, [marine, viking], (50, 45))
    box.run(400)
    assert box.find(marine).pos.z == box.one("CommandCenter").pos.z
    assert not box.find(marine).orders
    assert math.dist(place(box.find(viking)), (50, 45)) < 0.2
    box.order(A.MORPH_SUPPLYDEPOT_LOWER, depots[1])
    box.order(A.MOVE, marine, (50, 45))
    box.run(400)
    assert math.dist(place(box.find(marine)), (50, 45)) < 0.2


def test_attackers_break_through_a_wall(box):
    for site in WALL:
        box.put("SupplyDepot", *site)
    raiders = [box.put("Marauder", 46 + i, 46, owner=2) for i in range(6)]
    box.order(A.ATTACK, raiders, (18, 18), player=2)
    box.run(2500)
    assert box.match.results == {1: api.Defeat, 2: api.Victory}
    assert [(r.player_id, r.result) for r in box.see().player_result] == [(1, 2), (2, 1)]


def test_shift_orders_run_in_turn_and_a_patrol_comes_back(box):
    marine = box.put("Marine", 48, 45)
    box.order(A.MOVE, marine, (52, 45))
    box.order(A.PATROL, marine, (52, 50), queue=True)
    assert [order.ability_id for order in box.find(marine).orders] == [16, 17]
    box.run(200)
    beat = [box.run(4) or place(box.find(marine)) for _ in range(30)]
    assert np.min(beat, axis=0) == pytest.approx((52, 45), abs=0.5)
    assert np.max(beat, axis=0) == pytest.approx((52, 50), abs=0.5)


def test_the_enemy_is_absent_in_fog_and_shows_no_orders_in_sight(box):
    assert not [unit for unit in box.units() if unit.owner == 2]
    enemy = box.put("SCV", 28, 18, owner=2)
    box.order(A.MOVE, enemy, (50, 45), player=2)
    seen = box.find(enemy)
    assert (seen.alliance, list(seen.orders), seen.HasField("weapon_cooldown")) == (
        raw.Enemy,
        [],
        False,
    )
    assert box.order(A.STOP, enemy) == results.YouCantControlThatUnit
    box.run(200)
    assert box.find(enemy) is None
    assert (
        box.order(A.ATTACK, box.one("SCV").tag, enemy) == box.order(A.STOP, enemy) == results.Error
    )


def test_nothing_on_the_ground_sees_up_a_cliff(box):
    above, below = box.put("Marine", 40, 20), box.put("SCV", 46, 20, owner=2)
    assert box.find(below) is not None
    assert box.find(above, player=2) is None
    box.put("Medivac", 46, 20, owner=2)
    assert box.find(above, player=2) is not None


def test_a_structure_in_fog_is_a_snapshot_until_its_place_is_seen_again(box):
    def remembered():
        return [unit for unit in box.units() if unit.owner == 2]

    def may_build():
        asked = {"ability_id": 319, "target_pos": {"x": 60, "y": 45}}
        return box.query(placements=[asked], ignore_resource_requirements=True).placements[0].result

    depot = box.put("SupplyDepot", 60, 45, owner=2)
    assert walkable(box, 60, 45)
    assert may_build() == results.Success
    scout = box.put("SCV", 55, 45)
    box.order(A.MOVE, scout, (46, 45))
    box.run(100)
    box.world.units["health"][box.world.units["tag"] == depot] = 0
    box.run(16)
    assert depot not in box.see().observation.raw_data.event.dead_units
    [snapshot] = remembered()
    assert (snapshot.display_type, snapshot.health) == (raw.Snapshot, 0)
    assert not walkable(box, 60, 45)
    assert may_build() == results.CantBuildLocationInvalid
    assert box.order(A.ATTACK, scout, snapshot.tag) == results.Success
    box.run(100)
    assert not remembered()


@pytest.mark.parametrize(
    ("shooter", "victim", "damage"),
    [
        ("Marine", "Barracks", 6 - 1),
        ("Marauder", "Barracks", 20 - 1),
        ("Reaper", "Barracks", 2 * (4 - 1)),
        ("Hellion", "MULE", 14),
        ("Thor", "Medivac", 4 * (6 - 1)),
        ("VikingFighter", "Barracks", 0),
    ],
)
def test_a_shot_does_its_damage_with_bonus_less_armour(box, shooter, victim, damage):
    box.put(shooter, 50, 45)
    target = box.put(victim, 54.5, 45.5, owner=2)
    box.run(10)
    assert box.find(target).health_max - box.find(target).health == damage


def test_a_marine_kills_a_worker_in_eight_shots_and_both_sides_are_told(box):
    box.put("Marine", 50, 45)
    worker = box.put("SCV", 54, 45, owner=2)
    box.run(96)
    assert box.find(worker).health == 45 - 7 * 6
    box.run(8)
    for player in (1, 2):
        assert list(box.see(player).observation.raw_data.event.dead_units) == [worker]
    assert box.see().observation.score.score_details.killed_value_units == 50


def test_a_sieged_tank_outranges_its_sight_splashes_and_cannot_move(box):
    tank = box.put("SiegeTank", 47, 45)
    box.order(A.SIEGEMODE_SIEGEMODE, tank)
    box.run(70)
    assert box.order(A.MOVE, tank, (50, 45)) == results.NotSupported
    victims = [box.put("SCV", 60, y, owner=2) for y in (45, 45.75)]
    box.run(10)
    assert [box.find(tag, 2).health for tag in victims] == [45, 45]
    box.put("VikingFighter", 55, 45)
    box.run(10)
    assert [box.find(tag, 2).health for tag in victims] == [5, 5]


def test_a_bunker_hides_four_marines_who_fire_from_it(box):
    bunker = box.put("Bunker", 50.5, 45.5)
    marines = [box.put("Marine", 47, 43 + i) for i in range(5)]
    box.order(A.SMART, marines, bunker)
    box.run(60)
    assert (len(box.find(bunker).passengers), len(box.all("Marine"))) == (4, 1)
    worker = box.put("SCV", 58.5, 45.5, owner=2)
    box.run(6)
    assert box.find(worker).health == 45 - 4 * 6
    assert not box.find(bunker, player=2).passengers
    box.order(A.UNLOADALL, bunker)
    assert len(box.all("Marine")) == 5


def test_a_medivac_heals_and_carries_over_a_cliff(box):
    marine, medivac = box.put("Marine", 38, 20, health=5), box.put("Medivac", 36, 20)
    box.run(80)
    assert box.find(marine).health == 45
    box.order(A.LOAD, medivac, marine)
    box.run(20)
    box.order(A.UNLOADALLAT, medivac, (48, 20))
    box.run(100)
    assert math.dist(place(box.find(marine)), (48, 20)) < 0.5


@pytest.mark.parametrize("ability", [A.ATTACK, A.SMART, A.MOVE])
@pytest.mark.parametrize("ordered_first", [True, False])
def test_orders_on_a_snapshot_do_not_tell_that_its_structure_is_gone(
    new_sandbox, ability, ordered_first
):
    def story(destroyed):
        box = new_sandbox()
        depot, scout = (
            box.put("SupplyDepot", 64, 45, owner=2),
            box.put("Marine", 55, 45, armed=False),
        )
        box.order(A.MOVE, scout, (46, 45))
        box.run(100)
        [snapshot] = [unit.tag for unit in box.units() if unit.owner == 2]
        for ordering in (ordered_first, not ordered_first):
            if ordering:
                box.order(ability, scout, snapshot)
                box.order(ability, scout, snapshot, queue=True)
            elif destroyed:  # By no one's hand, since a kill shows in the score.
                box.world.units["lifetime"][box.world.units["tag"] == depot] = 1
            box.run(8)
        assert box.find(scout).orders[0].target_unit_tag == snapshot
        return box.see()

    assert story(destroyed=True) == story(destroyed=False)
