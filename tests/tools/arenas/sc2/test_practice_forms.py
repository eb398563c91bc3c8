"""Lifting, landing, merging, riding and other changes of form or place."""

import math

import pytest
from s2clientprotocol import error_pb2 as results
from s2clientprotocol import sc2api_pb2 as api
from sc2.ids.ability_id import AbilityId as A
from sc2.ids.unit_typeid import UnitTypeId as U

from famml_tools.arenas.sc2.protocol.actions import act


def test_two_buildings_swap_an_add_on(box):
    barracks, factory = box.put("Barracks", 27.5, 12.5), box.put("Factory", 27.5, 18.5)
    box.put("SupplyDepot", 36, 24)
    box.grant(250, 50)
    box.order(A.BUILD_REACTOR, barracks)
    box.run(802)
    reactor = box.find(barracks).add_on_tag
    assert box.order(A.LIFT, [barracks, factory]) == results.Success
    assert box.order(A.LAND, barracks, (27.5, 18.5), queue=True) == results.Success
    assert box.order(A.LAND, factory, (27.5, 12.5), queue=True) == results.Success
    box.run(40)
    assert box.find(barracks).is_flying and box.find(reactor).unit_type == U.REACTOR.value
    box.run(200)
    assert box.place(barracks) == (27.5, 18.5) and not box.find(barracks).add_on_tag
    assert box.find(factory).add_on_tag == reactor
    assert box.find(reactor).unit_type == U.FACTORYREACTOR.value
    for _ in range(2):
        box.order(A.FACTORYTRAIN_HELLION, factory)
    box.run(481)
    assert len(box.all("Hellion")) == 2


def test_a_building_flies_to_where_its_add_on_was_asked_for_and_cannot_land_on_another(box):
    barracks, other = box.put("Barracks", 27.5, 12.5), box.put("FactoryFlying", 34.5, 24.5)
    box.grant(50, 25)
    assert box.order(A.LAND, other, (27.5, 12.5)) == results.CantLandLocationInvalid
    assert box.order(A.BUILD_TECHLAB, barracks, (30.5, 17.5)) == results.Success
    box.run(600)
    assert box.place(box.find(barracks).add_on_tag) == (33, 17)


def test_a_player_whose_last_building_flies_is_still_in_the_game(box):
    box.order(A.LIFT, box.one("CommandCenter").tag)
    box.run(400)
    assert box.all("CommandCenterFlying") and not box.match.results and box.bank() == (50, 0)


def test_a_crawler_walks_and_takes_root_on_creep_alone(box):
    box.put("Hatchery", 52.5, 45.5, crept=12)
    spine = box.put("SpineCrawler", 57, 45)
    box.order(A.SPINECRAWLERUPROOT_SPINECRAWLERUPROOT, spine)
    box.run(17)
    assert box.order(A.MORPH_ROOT, spine, (30, 12)) == results.CantLandLocationInvalid
    assert box.order(A.MORPH_ROOT, spine, (57, 50)) == results.Success
    box.run(260)
    assert (box.find(spine).unit_type, box.place(spine)) == (U.SPINECRAWLER.value, (57, 50))


def test_two_templar_merge_into_an_archon(box):
    pair = [box.put("HighTemplar", 50, 45), box.put("DarkTemplar", 55, 45)]
    supply = box.supply()
    assert box.order(A.MORPH_ARCHON, pair) == results.Success
    assert box.find(pair[0]).orders[0].ability_id == A.ARCHON_WARP_TARGET.value
    box.run(40)
    assert box.one("Archon").build_progress < 1 and box.find(pair[0]) is None
    box.run(192)
    assert (box.life(box.one("Archon").tag, 1), box.supply()) == (360, supply)


def test_orders_can_be_queued_around_a_change_of_mode(box):
    tank = box.put("SiegeTankSieged", 50, 45)
    box.order(A.UNSIEGE_UNSIEGE, tank)
    assert box.order(A.MOVE, tank, (56, 45), queue=True) == results.Success
    assert box.order(A.SIEGEMODE_SIEGEMODE, tank, queue=True) == results.Success
    box.run(200)
    assert box.find(tank).unit_type == U.SIEGETANKSIEGED.value
    assert box.place(tank) == pytest.approx((56, 45), abs=0.15)


def test_a_burrowed_roach_heals_fast_and_moves_only_with_its_claws(box):
    box.learn("Burrow")
    roach = box.put("Roach", 50, 45, health=10)
    box.order(A.BURROWDOWN, roach)
    box.run(170)
    assert box.life(roach, 1) == 60
    assert box.order(A.MOVE, roach, (55, 45)) == results.NotSupported
    box.learn("TunnelingClaws")
    assert box.order(A.MOVE, roach, (55, 45)) == results.Success


def test_a_prism_picks_up_from_afar_drops_one_at_a_time_and_powers_a_warp_in(box):
    prism, gate = box.put("WarpPrism", 50, 45), box.put("WarpGate", 27.5, 12.5)
    box.put("Pylon", 31, 12)
    zealots = [box.put("Zealot", 55, y) for y in (44, 46)]
    for zealot in zealots:
        box.order(A.LOAD, prism, zealot, queue=True)
    box.run(3)
    assert [rider.tag for rider in box.find(prism).passengers] == zealots
    box.order(A.UNLOADALLAT, prism, prism)
    box.run(2)
    assert box.find(prism).cargo_space_taken == 2
    box.run(16)
    box.order(A.MORPH_WARPPRISMPHASINGMODE, prism)
    box.run(25)
    box.grant(100)
    assert box.order(A.WARPGATETRAIN_ZEALOT, gate, (52, 47)) == results.Success
    box.run(81)
    assert [zealot.build_progress for zealot in box.all("Zealot")] == [1, 1, 1]


def test_the_cargo_panel_lets_one_passenger_out(box):
    medivac, riders = box.put("Medivac", 50, 45), [box.put("Marine", 50, y) for y in (45, 46)]
    box.order(A.SMART, riders, medivac)
    box.run(4)
    box.order(0, medivac)
    click = api.Action(action_ui={"cargo_panel": {"unit_index": 1}})
    assert act(box.world, box.world.players[1], click) == results.Success
    assert [marine.tag for marine in box.all("Marine")] == riders[1:]


def test_units_cross_the_map_through_a_nydus_worm(box):
    network, roach = box.put("NydusNetwork", 30.5, 12.5), box.put("Roach", 33, 12)
    box.grant(75, 75)
    assert box.order(A.BUILD_NYDUSWORM, network, (55.5, 45.5)) == results.MustTargetVisibleLocation
    box.put("Overlord", 55, 45)
    assert box.order(A.BUILD_NYDUSWORM, network, (55.5, 45.5)) == results.Success
    box.order(A.SMART, roach, network)
    box.run(324)
    assert box.order(A.UNLOADALL, box.one("NydusCanal").tag) == results.Success
    assert math.dist(box.place(roach), (55.5, 45.5)) < 3


def test_a_command_center_carries_five_workers(box):
    hall = box.one("CommandCenter").tag
    assert box.order(A.LOADALL, hall) == results.Success
    box.run(40)
    assert len(box.find(hall).passengers) == 5 and len(box.all("SCV")) == 7


def test_a_drone_is_reported_dead_when_its_building_is_finished(new_sandbox):
    box = new_sandbox(race="Zerg")
    drone, geyser = box.one("Drone").tag, box.one("VespeneGeyser").tag
    box.order(A.ZERGBUILD_EXTRACTOR, drone, geyser)
    box.run(200)
    assert drone not in box.see().observation.raw_data.event.dead_units
    box.run(400)
    assert drone in box.see().observation.raw_data.event.dead_units


def test_a_player_has_one_mothership_at_most(box):
    box.put("FleetBeacon", 27.5, 12.5)
    nexus = box.put("Nexus", 34.5, 12.5)
    box.grant(800, 800)
    verdicts = [box.order(A.NEXUSTRAINMOTHERSHIP_MOTHERSHIP, nexus) for _ in range(2)]
    assert verdicts == [results.Success, results.NotSupported]


def test_a_move_that_is_given_during_a_change_of_mode_waits_for_its_end(box):
    viking = box.put("VikingFighter", 50, 45)
    box.order(A.MORPH_VIKINGASSAULTMODE, viking)
    assert box.order(A.MOVE, viking, (53, 45)) == results.Success
    box.run(80)
    assert box.find(viking).unit_type == U.VIKINGASSAULT.value
    assert box.place(viking) == pytest.approx((53, 45), abs=0.15)


def test_an_attack_that_is_given_during_a_warp_in_waits_for_its_end(box):
    box.put("Pylon", 31, 12)
    box.grant(100)
    box.order(A.WARPGATETRAIN_ZEALOT, box.put("WarpGate", 27.5, 12.5), (33, 14))
    assert box.order(A.ATTACK, box.one("Zealot").tag, (33, 20)) == results.Success
    box.run(130)
    assert box.place(box.one("Zealot").tag) == pytest.approx((33, 20), abs=0.15)
