"""What Protoss, Zerg and research add. Expected figures are the real game's."""

import numpy as np
import pytest
from s2clientprotocol import error_pb2 as results
from sc2.ids.ability_id import AbilityId as A
from sc2.ids.buff_id import BuffId
from sc2.ids.upgrade_id import UpgradeId


@pytest.fixture
def zerg(new_sandbox):
    return new_sandbox(race="Zerg")


@pytest.fixture
def protoss(new_sandbox):
    return new_sandbox(race="Protoss")


def learn(box, *names):
    for name in names:
        box.world.research(box.world.players[1], box.rules.upgrades[name])


def creep_at(box, x, y):
    image = box.see().observation.raw_data.map_state.creep
    return np.unpackbits(np.frombuffer(image.data, np.uint8)).reshape(128, 128)[y, x]


def test_zerg_opens_with_an_overlord_and_three_larvae(zerg):
    assert zerg.supply() == (12, 14)
    assert [len(zerg.all(name)) for name in ("Drone", "Overlord", "Larva")] == [12, 1, 3]


def test_one_larva_becomes_an_egg_and_then_two_zerglings(zerg):
    zerg.put("SpawningPool", 26.5, 18.5)
    zerg.grant(50)
    assert zerg.order(A.LARVATRAIN_ZERGLING, [u.tag for u in zerg.all("Larva")]) == results.Success
    assert (zerg.bank(), zerg.supply()) == ((0, 0), (13, 14))
    assert zerg.one("Egg").orders[0].ability_id == A.LARVATRAIN_ZERGLING.value
    zerg.run(384)
    assert [len(zerg.all(name)) for name in ("Zergling", "Egg", "Larva")] == [2, 0, 3]
    assert zerg.supply() == (13, 14)


def test_a_larva_hides_the_cause_of_a_refusal(zerg):
    zerg.grant(49)
    larvae = [larva.tag for larva in zerg.all("Larva")]
    assert zerg.order(A.LARVATRAIN_DRONE, larvae[0]) == results.NotSupported
    zerg.grant(150)
    assert [zerg.order(A.LARVATRAIN_DRONE, tag) for tag in larvae] == [results.Success] * 3
    assert (zerg.bank(), zerg.supply(), len(zerg.all("Egg"))) == ((50, 0), (14, 14), 2)
    assert not zerg.see().action_errors


def test_an_injection_gives_three_larvae_after_29_seconds(zerg):
    queen, hall = zerg.put("Queen", 22.2, 18.5), zerg.one("Hatchery").tag
    assert zerg.order(A.EFFECT_INJECTLARVA, queen, hall) == results.Success
    zerg.run(28 * 22)
    assert list(zerg.find(hall).buff_ids) == [BuffId.QUEENSPAWNLARVATIMER.value]
    assert zerg.see().observation.player_common.larva_count == 3
    zerg.run(45)
    assert len(zerg.all("Larva")) == 6


def test_a_drone_becomes_its_building_and_comes_back_if_that_is_cancelled(zerg):
    zerg.grant(200)
    drone = zerg.one("Drone").tag
    off_creep = zerg.order(A.ZERGBUILD_SPAWNINGPOOL, drone, (34.5, 18.5))
    assert off_creep == results.CantBuildLocationInvalid
    zerg.order(A.ZERGBUILD_SPAWNINGPOOL, drone, (25.5, 18.5))
    zerg.run(200)
    assert (zerg.find(drone), zerg.supply(), zerg.bank()) == (None, (11, 14), (0, 0))
    zerg.order(A.CANCEL, zerg.one("SpawningPool").tag)
    assert (len(zerg.all("Drone")), zerg.bank()) == (12, (150, 0))


def test_a_tumour_spreads_creep_and_one_more_tumour(zerg):
    queen = zerg.put("Queen", 28, 18)
    assert zerg.order(A.BUILD_CREEPTUMOR, queen, (29.5, 18.5)) == results.Success
    assert not creep_at(zerg, 36, 18)
    zerg.run(900)
    assert creep_at(zerg, 36, 18)
    tumour = zerg.one("CreepTumorBurrowed").tag
    zerg.put("Marine", 33, 18, owner=2, armed=False)
    assert zerg.find(tumour, player=2) is None
    assert zerg.order(A.BUILD_CREEPTUMOR, tumour, (36.5, 18.5)) == results.Success
    zerg.run(900)
    assert len(zerg.all("CreepTumorBurrowed")) == 2
    assert zerg.order(A.BUILD_CREEPTUMOR, tumour, (33.5, 22.5)) == results.NotSupported


@pytest.mark.parametrize(
    ("source", "ability", "product", "price", "supply"),
    [
        ("Zergling", A.MORPHTOBANELING_BANELING, "Baneling", (25, 25), 0),
        ("Roach", A.MORPHTORAVAGER_RAVAGER, "Ravager", (25, 75), 1),
        ("Overlord", A.MORPH_OVERSEER, "Overseer", (50, 50), 0),
        ("Hatchery", A.UPGRADETOLAIR_LAIR, "Lair", (150, 100), 0),
    ],
)
def test_a_morph_keeps_the_tag_and_takes_the_difference(
    zerg, source, ability, product, price, supply
):
    for index, name in enumerate(["SpawningPool", "BanelingNest", "Lair"]):
        zerg.put(name, 26.5 + 5 * index, 10.5)
    tag = zerg.put(source, 30.5, 22.5)
    zerg.grant(*price)
    used = zerg.supply()[0]
    assert zerg.order(ability, tag) == results.Success
    zerg.run(1280)
    unit = zerg.find(tag)
    assert (unit.unit_type, unit.health) == (zerg.rules.named[product].id, unit.health_max)
    assert (zerg.bank(), zerg.supply()[0]) == ((0, 0), used + supply)


def test_a_baneling_bursts_on_everything_near_it(zerg):
    baneling = zerg.put("Baneling", 50, 45)
    victims = [zerg.put("SCV", 50.9, y, owner=2) for y in (44.2, 45, 45.8)]
    zerg.run(10)
    assert [zerg.find(tag, 2).health for tag in victims] == [45 - 35] * 3
    assert zerg.find(baneling) is None


def test_a_gateway_needs_power_to_be_placed_and_to_work(protoss):
    pylon = protoss.put("Pylon", 28, 18)
    protoss.grant(250)
    probe = protoss.one("Probe").tag
    unpowered = protoss.order(A.PROTOSSBUILD_GATEWAY, probe, (35.5, 18.5))
    assert unpowered == results.CantBuildLocationInvalid
    protoss.order(A.PROTOSSBUILD_GATEWAY, probe, (31.5, 21.5))
    protoss.run(200)
    assert not protoss.find(probe).orders
    protoss.run(1040)
    gateway = protoss.one("Gateway")
    assert (gateway.is_powered, gateway.shield) == (True, 500)
    assert [s.tag for s in protoss.see().observation.raw_data.player.power_sources] == [pylon]
    protoss.order(A.GATEWAYTRAIN_ZEALOT, gateway.tag)
    protoss.world.units["health"][protoss.world.units["tag"] == pylon] = 0
    protoss.run(700)
    assert not protoss.one("Gateway").is_powered
    assert not protoss.all("Zealot")


def test_chrono_boost_makes_work_half_as_fast_again(protoss):
    nexus = protoss.one("Nexus").tag
    protoss.order(A.NEXUSTRAIN_PROBE, nexus)
    assert protoss.order(A.EFFECT_CHRONOBOOSTENERGYCOST, nexus, nexus) == results.Success
    assert protoss.order(A.EFFECT_CHRONOBOOSTENERGYCOST, nexus, nexus) == results.NotEnoughEnergy
    protoss.run(181)
    assert len(protoss.all("Probe")) == 12
    protoss.run(1)
    assert len(protoss.all("Probe")) == 13


def test_research_turns_a_gateway_into_a_warp_gate_which_warps_in_under_power(protoss):
    protoss.put("Pylon", 28, 18)
    gate, core = protoss.put("Gateway", 31.5, 21.5), protoss.put("CyberneticsCore", 31.5, 15.5)
    protoss.grant(350, 150)
    verdicts = [protoss.order(A.RESEARCH_WARPGATE, core) for _ in range(2)]
    assert verdicts == [results.Success, results.NotSupported]
    protoss.run(2240 + 170)
    upgrades = protoss.see().observation.raw_data.player.upgrade_ids
    assert list(upgrades) == [UpgradeId.WARPGATERESEARCH.value]
    assert protoss.order(A.WARPGATETRAIN_STALKER, gate, (38, 18)) != results.Success
    assert protoss.order(A.WARPGATETRAIN_STALKER, gate, (26, 20)) == results.Success
    assert protoss.order(A.WARPGATETRAIN_STALKER, gate, (26, 16)) == results.NotSupported
    assert (protoss.supply()[0], protoss.one("Stalker").build_progress) == (14, 0)
    protoss.run(80)
    assert protoss.one("Stalker").build_progress == 1
    protoss.run(440)
    assert protoss.order(A.WARPGATETRAIN_STALKER, gate, (26, 16)) == results.Success


def test_shields_take_damage_first_and_regrow_and_a_battery_hastens_that(protoss):
    zealot = protoss.put("Zealot", 30, 18, armed=False)
    protoss.put("Marauder", 35, 18, owner=2, lifetime=150)
    protoss.run(150)
    # Seven shots of 10: five on the shields, and two against 1 armour.
    assert (protoss.find(zealot).shield, protoss.find(zealot).health) == (0, 82)
    protoss.run(320)
    assert 15 < protoss.find(zealot).shield < 25
    protoss.put("Pylon", 28, 22)
    protoss.put("ShieldBattery", 31, 22)
    protoss.run(24)
    assert (protoss.find(zealot).shield, protoss.find(zealot).health) == (50, 82)


def test_a_stalker_blinks_eight_cells_once_that_is_researched(protoss):
    stalker = protoss.put("Stalker", 48, 45)
    assert protoss.order(A.EFFECT_BLINK, stalker, (60, 45)) == results.NotSupported
    learn(protoss, "BlinkTech")
    assert protoss.order(A.EFFECT_BLINK, stalker, (60, 45)) == results.Success
    assert protoss.find(stalker).pos.x == 56
    assert protoss.order(A.EFFECT_BLINK, stalker, (48, 45)) == results.NotSupported


def test_an_observer_is_a_blur_until_a_detector_is_near(box):
    observer = box.put("Observer", 24, 18, owner=2)
    assert box.find(observer).health == 0
    box.put("MissileTurret", 30, 18)
    assert box.find(observer).health == 40


def test_a_viking_can_shoot_a_colossus(box):
    box.put("VikingFighter", 50, 45)
    colossus = box.put("Colossus", 55, 45, owner=2)
    box.run(10)
    assert box.find(colossus).shield == 100 - 2 * 14


def test_upgrades_improve_units_old_and_new_and_only_the_researchers(box):
    veteran = box.put("Marine", 50, 45)
    learn(box, "ShieldWall", "TerranInfantryWeaponsLevel1", "TerranInfantryArmorsLevel1")
    recruit, enemy = box.put("Marine", 30, 20), box.put("Marine", 54, 45, owner=2)
    box.run(10)
    assert [box.find(tag).health for tag in (veteran, recruit, enemy)] == [55 - 5, 55, 45 - 7]


@pytest.mark.parametrize(
    ("name", "upgrade", "speed"),
    [
        ("Zergling", "zerglingmovementspeed", 6.58),
        ("Roach", "GlialReconstitution", 4.2),
        ("Zealot", "Charge", 4.72),
        ("Marine", "Stimpack", 4.72),
    ],
)
def test_research_gives_the_real_speed(box, name, upgrade, speed):
    learn(box, upgrade)
    unit = box.put(name, 47, 45)
    box.order(A.EFFECT_STIM, unit)
    box.order(A.MOVE, unit, (65, 45))
    box.run(56)
    assert (box.find(unit).pos.x - 47) / 2.5 == pytest.approx(speed, rel=0.01)
    assert box.find(unit).health_max - box.find(unit).health == (10 if name == "Marine" else 0)
