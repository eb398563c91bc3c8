"""Where spells, forms and transports meet. The figures are those of the ladder's game data."""

import pytest
from s2clientprotocol import error_pb2 as results
from s2clientprotocol import sc2api_pb2 as api
from sc2.ids.ability_id import AbilityId as A
from sc2.ids.unit_typeid import UnitTypeId as U

from famml_tools.arenas.sc2.protocol.actions import act
from famml_tools.arenas.sc2.simulation.rules import Rules
from tests.tools.arenas.sc2.books import check_the_books

HERE, THERE = (50.5, 45.5), (55.5, 45.5)


def hallucinate(box, ability, name):
    box.order(ability, box.put("Sentry", *HERE, energy=200))
    return [unit.tag for unit in box.all(name)]


def test_hallucinations_only_move_and_fight_and_are_worth_nothing(box):
    box.grant(1000)
    probes = hallucinate(box, A.HALLUCINATION_PROBE, "Probe")
    templar = hallucinate(box, A.HALLUCINATION_HIGHTEMPLAR, "HighTemplar")
    assert box.order(A.PROTOSSBUILD_PYLON, probes, THERE) == results.NotSupported
    assert box.order(A.HARVEST_GATHER, probes, box.one("MineralField").tag) == results.NotSupported
    assert box.order(A.MORPH_ARCHON, templar) == results.NotSupported
    assert box.order(A.ATTACK, probes, THERE) == results.Success
    box.put("SiegeTankSieged", 62, 45, owner=2)
    box.put("Overlord", 56, 45, owner=2)
    box.order(A.MOVE, [unit.tag for unit in box.all("Sentry")], (30, 20))
    box.run(60)
    score = box.see().observation.score.score_details
    assert len(box.all("Probe")) < 4 and score.lost_minerals.economy == 0
    assert score.total_value_units == 12 * 50 + 2 * 150


@pytest.mark.parametrize(
    ("caster", "ability"),
    [("Viper", A.EFFECT_ABDUCT), ("Infestor", A.NEURALPARASITE_NEURALPARASITE)],
)
def test_a_unit_that_is_snatched_while_it_warps_in_still_arrives(box, caster, ability):
    box.grant(100)
    box.learn("NeuralParasite", player=2)
    box.put("Pylon", 54, 49)
    box.order(A.WARPGATETRAIN_ZEALOT, box.put("WarpGate", 50.5, 49.5), THERE)
    zealot = box.one("Zealot").tag
    mage = box.put(caster, 60, 45, owner=2, energy=200)
    assert box.order(ability, mage, zealot, player=2) == results.Success
    box.run(90)
    assert box.find(zealot, player=2).build_progress == 1


def test_a_parasite_takes_over_what_a_carrier_is_building(box):
    box.learn("NeuralParasite")
    carrier = box.put("Carrier", *THERE, owner=2, cooldown=1000, disarmed=True)
    box.run(8)
    box.order(A.NEURALPARASITE_NEURALPARASITE, box.put("Infestor", *HERE, energy=200), carrier)
    box.run(2)
    assert box.find(carrier).owner == 1
    check_the_books(box.world)


@pytest.mark.parametrize(
    ("carrier", "morph", "needs"),
    [
        ("CommandCenter", A.UPGRADETOORBITAL_ORBITALCOMMAND, "Barracks"),
        ("OverlordTransport", A.MORPH_OVERSEER, "Lair"),
    ],
)
def test_no_passenger_is_shut_in_by_a_morph(box, carrier, morph, needs):
    box.grant(500, 500)
    box.put(needs, 60.5, 50.5)
    full, empty = box.put(carrier, *HERE), box.put(carrier, 50.5, 38.5)
    box.order(A.SMART if carrier[0] == "O" else A.STOP, box.put("SCV", 54, 45), full)
    box.order(A.LOADALL, full)
    box.run(40)
    assert box.find(full).passengers and morph.value not in box.abilities(full)
    assert box.order(morph, empty) == results.Success
    assert box.order(A.LOADALL, empty) == results.NotSupported


def test_a_drop_over_no_ground_fails_and_the_next_order_follows(box):
    medivac = box.put("Medivac", *THERE)
    box.order(A.LOAD, medivac, box.put("Marine", *THERE))
    box.run(4)
    box.put("CommandCenter", *THERE)
    box.order(A.UNLOADALLAT, medivac, THERE)
    box.order(A.MOVE, medivac, (30, 20), queue=True)
    box.run(4)
    assert len(box.see().action_errors) == 1
    assert [order.ability_id for order in box.find(medivac).orders] == [A.MOVE_MOVE.value]


def test_an_attack_on_a_building_that_has_flown_away_unseen_comes_to_an_end(box):
    barracks, scout = box.put("Barracks", 64.5, 45.5, owner=2), box.put("Observer", 60, 45)
    box.order(A.MOVE, scout, (20, 20))
    box.run(100)
    marine = box.put("Marine", 46, 45, speed=0.02)
    assert box.order(A.ATTACK, marine, barracks) == results.Success
    box.order(A.LIFT, barracks, player=2)
    box.order(A.MOVE, barracks, (100, 45), queue=True, player=2)
    box.run(900)
    assert not box.find(marine).orders


def test_a_gateway_stays_one_when_it_is_changed_back_and_pays_for_its_change_once(new_sandbox):
    for box in (new_sandbox(), new_sandbox(Rules(patch="5.0.16"))):
        box.grant(25, 25)
        box.learn("WarpGateResearch")
        box.put("Pylon", 54, 49)
        gate = box.put("Gateway", *HERE)
        for ability, kind in [(A.MORPH_WARPGATE, U.WARPGATE), (A.MORPH_GATEWAY, U.GATEWAY)] * 2:
            assert box.order(ability, gate) == results.Success
            box.run(170)
            assert box.find(gate).unit_type == kind.value and not box.find(gate).orders
    assert box.bank() == (0, 0)


def test_a_lurker_that_comes_up_no_longer_holds_its_fire(box):
    lurker = box.put("LurkerMPBurrowed", *HERE)
    box.order(A.BEHAVIOR_HOLDFIREON, lurker)
    box.order(A.BURROWUP, lurker)
    box.run(12)
    assert not box.find(lurker).buff_ids


@pytest.mark.parametrize(("foe", "rises"), [("SCV", True), ("Medivac", False)])
def test_a_burrowed_unit_on_autocast_comes_up_for_what_it_can_attack(box, foe, rises):
    roach = box.put("RoachBurrowed", *HERE)
    box.put(foe, 52.5, 45.5, owner=2)
    box.run(16)
    assert box.find(roach).is_burrowed
    toggle = {"toggle_autocast": {"ability_id": A.BURROWUP_ROACH.value, "unit_tags": [roach]}}
    assert act(box.world, box.world.players[1], api.Action(action_raw=toggle)) == results.Success
    box.run(16)
    assert box.find(roach).is_burrowed != rises


def test_creep_recedes_and_then_larvae_die_and_structures_wither(new_sandbox):
    box = new_sandbox(race="Zerg")
    pool, hatchery = box.put("SpawningPool", 25.5, 18.5), box.one("Hatchery").tag
    box.world.units["health"][box.world.units["tag"] == hatchery] = 0
    box.run(200)
    assert len(box.all("Larva")) == 3 and box.life(pool, player=1) == 1000
    box.run(1500)
    before = box.life(pool, player=1)
    box.run(160)
    assert not box.all("Larva") and not box.world.creep.any()
    assert before - box.life(pool, player=1) == pytest.approx(10 * (3 - 0.2734), abs=1)


def test_transfusion_is_listed_only_on_creep(new_sandbox):
    box = new_sandbox(race="Zerg")
    queens = box.put("Queen", 24, 18, energy=50), box.put("Queen", *HERE, energy=50)
    box.run(1)
    listed = [A.TRANSFUSION_TRANSFUSION.value in box.abilities(queen) for queen in queens]
    assert listed == [True, False]


def test_a_gas_building_can_be_placed_by_query_and_is_rich_on_a_rich_geyser(box):
    box.grant(75)
    geyser = box.put("RichVespeneGeyser", *THERE, owner=16)
    builder = box.put("SCV", 53, 45)
    sites = [
        {"ability_id": A.TERRANBUILD_REFINERY.value, "target_pos": {"x": x, "y": y}}
        for x, y in (THERE, HERE)
    ]
    answers = [site.result for site in box.query(placements=sites).placements]
    assert answers == [results.Success, results.CantBuildLocationInvalid]
    box.order(A.TERRANBUILD_REFINERY, builder, geyser)
    box.run(20)
    assert [unit.unit_type for unit in box.units()].count(U.REFINERYRICH.value) == 1


def test_the_enemy_is_warned_of_a_nuke_and_of_a_worm(box):
    box.grant(75, 75)
    box.put("Nuke", *HERE)
    box.order(A.TACNUKESTRIKE_NUKECALLDOWN, box.put("Ghost", *HERE), (60, 45))
    box.order(A.BUILD_NYDUSWORM, box.put("NydusNetwork", 30.5, 20.5), (46.5, 45.5))
    box.world.players[1].cheats.add("fast_build")
    box.run(8)
    assert box.world.players[2].alerts == {api.NuclearLaunchDetected, api.NydusWormDetected}


def test_a_hit_breaks_off_a_salvage_and_a_snipe_whose_energy_comes_back(box):
    box.grant(0)
    bunker, ghost = box.put("Bunker", 50.5, 50.5), box.put("Ghost", *HERE, energy=50)
    for y in (45.5, 52.5):
        box.put("Marine", 54, y, owner=2, health=500, health_max=500)
    box.order(A.SALVAGEEFFECT_SALVAGE, bunker)
    box.order(A.EFFECT_GHOSTSNIPE, ghost, box.put("Overlord", *THERE, owner=2))
    box.run(90)
    assert box.find(bunker) and box.bank() == (0, 0) and box.find(ghost).energy > 50


@pytest.mark.parametrize(
    ("attacker", "victims", "damage"),
    [
        ("Sentry", ["Pylon"], [10]),
        ("Ultralisk", ["MULE", "MULE"], [35, 12]),
        ("WidowMineBurrowed", ["WidowMineBurrowed"], [90]),
    ],
)
def test_a_first_hit_does_its_damage(box, attacker, victims, damage):
    box.put("Observer", *HERE)
    box.put(attacker, *HERE)
    state = {"speed": 0, "autocast": False}
    foes = [box.put(name, 52 + 0.8 * n, 45.5, 2, **state) for n, name in enumerate(victims)]
    before = [box.life(foe) for foe in foes]
    while box.life(foes[0]) == before[0] and box.world.loop < 40:
        box.run(1)
    assert [life - box.life(foe) for life, foe in zip(before, foes, strict=True)] == damage


def test_a_fungal_growth_holds_a_boosted_medivac_back_and_keeps_troops_out_of_it(box):
    medivac, marine = box.put("Medivac", *HERE), box.put("Marine", *HERE, cooldown=1000)
    infestor = box.put("Infestor", *THERE, owner=2, energy=75)
    box.order(A.FUNGALGROWTH_FUNGALGROWTH, infestor, HERE, player=2)
    box.run(16)
    assert box.order(A.LOAD, medivac, marine) == results.CantLoadThatUnit
    box.order(A.EFFECT_MEDIVACIGNITEAFTERBURNERS, medivac)
    box.order(A.MOVE, medivac, (50.5, 60))
    box.run(16)
    assert box.place(medivac)[1] - HERE[1] == pytest.approx(2.5 * 1.7 / 4, abs=0.05)


def test_a_supply_drop_mends_and_strengthens_its_depot(box):
    depot = box.put("SupplyDepot", 56, 46, health=200)
    box.order(A.SUPPLYDROP_SUPPLYDROP, box.put("OrbitalCommand", *HERE), depot)
    box.run(66)
    assert box.life(depot, player=1) == 500


def test_a_viper_consumes_for_20_seconds_of_the_games_data(box):
    viper, depot = box.put("Viper", *HERE, energy_regen=0), box.put("SupplyDepot", 54, 46)
    box.order(A.VIPERCONSUMESTRUCTURE_VIPERCONSUME, viper, depot)
    for energy, life in ((75, 325), (100, 250), (100, 250)):
        box.run(162)
        assert (box.find(viper).energy, box.life(depot, player=1)) == (energy, life)


def test_a_mothership_recalls_within_five_cells_after_80_loops(box):
    near, far = box.put("Probe", 55, 45.5), box.put("Probe", 56.5, 45.5)
    box.order(A.EFFECT_MASSRECALL, box.put("Mothership", 30, 20), HERE)
    box.run(76)
    assert box.place(near) == (55, 45.5)
    box.run(8)
    assert (box.place(near), box.place(far)) == ((34.5, 20), (56.5, 45.5))


def test_a_contaminated_hatchery_grows_no_larvae(box):
    hatchery = box.put("Hatchery", *HERE)
    box.order(
        A.CONTAMINATE_CONTAMINATE, box.put("Overseer", *THERE, 2, energy=125), hatchery, player=2
    )
    box.run(400)
    assert not box.all("Larva")
    box.run(100)
    assert box.all("Larva")
