"""Spells, played by protocol. The expected figures are the game's, as its patch notes give them."""

import math

import pytest
from s2clientprotocol import error_pb2 as results
from s2clientprotocol import raw_pb2 as raw
from s2clientprotocol import sc2api_pb2 as api
from sc2.ids.ability_id import AbilityId as A
from sc2.ids.buff_id import BuffId
from sc2.ids.effect_id import EffectId

from famml_tools.arenas.sc2.protocol.actions import act

HERE, THERE = (50, 45), (55, 45)
REFIT = "BattlecruiserEnableSpecializations"


def toggle(box, ability, tag):
    order = {"toggle_autocast": {"ability_id": ability.value, "unit_tags": [tag]}}
    return act(box.world, box.world.players[1], api.Action(action_raw=order))


def effects(box, player=1):
    return [EffectId(effect.effect_id) for effect in box.see(player).observation.raw_data.effects]


@pytest.mark.parametrize(
    ("caster", "upgrade", "ability", "aim", "victim", "loops", "damage"),
    [
        ("HighTemplar", "PsiStormTech", A.PSISTORM_PSISTORM, "point", "MULE", 70, 60),
        ("HighTemplar", "PsiStormTech", A.PSISTORM_PSISTORM, "point", "WarpPrism", 70, 80),
        ("HighTemplar", None, A.FEEDBACK_FEEDBACK, "unit", "Raven", 8, 25),
        ("Ghost", None, A.EMP_EMP, "point", "Disruptor", 16, 100),
        ("Ghost", None, A.EFFECT_GHOSTSNIPE, "unit", "Overlord", 36, 130),
        ("Battlecruiser", REFIT, A.YAMATO_YAMATOGUN, "unit", "Armory", 50, 240),
        ("Ravager", None, A.EFFECT_CORROSIVEBILE, "point", "Medivac", 44, 60),
        ("Infestor", None, A.FUNGALGROWTH_FUNGALGROWTH, "point", "Medivac", 90, 25),
        ("Viper", None, A.PARASITICBOMB_PARASITICBOMB, "unit", "Medivac", 170, 120),
        ("Disruptor", None, A.EFFECT_PURIFICATIONNOVA, "point", "Armory", 55, 100),
        ("Cyclone", None, A.LOCKON_LOCKON, "unit", "Armory", 324, 400),
        ("Reaper", None, A.KD8CHARGE_KD8CHARGE, "point", "MULE", 35, 5),
    ],
)  # fmt: skip
def test_a_spell_does_its_damage(box, caster, upgrade, ability, aim, victim, loops, damage):
    box.learn(*filter(None, [upgrade]))
    mage = box.put(caster, *HERE, energy=200, cooldown=1000)
    foe = box.put(victim, 54.5, 45.5, owner=2)
    before = box.life(foe)
    assert box.order(ability, mage, foe if aim == "unit" else (54.5, 45.5)) == results.Success
    box.run(loops)
    assert before - box.life(foe) == damage


def test_a_spell_needs_its_research_its_energy_and_a_fitting_target(box):
    templar, ghost = box.put("HighTemplar", *HERE, energy=70), box.put("Ghost", 50, 47)
    tank = box.put("WarpPrism", *THERE, owner=2)
    assert box.order(A.PSISTORM_PSISTORM, templar, THERE) == results.NotSupported
    box.learn("PsiStormTech")
    assert box.order(A.PSISTORM_PSISTORM, templar, THERE) == results.NotEnoughEnergy
    assert A.PSISTORM_PSISTORM.value not in box.abilities(templar)
    assert box.order(A.EFFECT_GHOSTSNIPE, ghost, tank) == results.CantTargetThatUnit


def test_two_storms_on_one_spot_do_no_more_than_one(box):
    box.learn("PsiStormTech")
    foe = box.put("WarpPrism", *THERE, owner=2)
    for y in (44, 46):
        box.order(A.PSISTORM_PSISTORM, box.put("HighTemplar", 50, y, energy=75), THERE)
    box.run(4)
    assert effects(box, player=2) == [EffectId.PSISTORMPERSISTENT] * 2
    box.run(70)
    assert (box.life(foe), effects(box)) == (100, [])


def test_bile_can_be_stepped_out_of(box):
    ravager, foe = box.put("Ravager", *HERE), box.put("Medivac", *THERE, owner=2)
    box.order(A.EFFECT_CORROSIVEBILE, ravager, THERE)
    box.run(8)
    assert effects(box, player=2) == [EffectId.RAVAGERCORROSIVEBILECP]
    assert box.order(A.EFFECT_CORROSIVEBILE, ravager, THERE) == results.NotSupported
    box.order(A.MOVE, foe, (58, 45), player=2)
    box.run(60)
    assert box.life(foe) == 150


def test_a_cloaked_banshee_is_a_blur_until_it_is_scanned_and_shows_when_its_energy_ends(box):
    box.learn("BansheeCloak", player=2)
    marine, orbital = (
        box.put("Marine", *HERE, health=1000, health_max=1000),
        box.put("OrbitalCommand", 30.5, 12.5),
    )
    banshee = box.put("Banshee", 53, 45, owner=2, energy=45)
    assert box.order(A.BEHAVIOR_CLOAKON, banshee, player=2) == results.Success
    box.run(8)
    blur = box.find(banshee)
    assert (blur.display_type, blur.cloak, blur.health) == (raw.Hidden, raw.Cloaked, 0)
    assert box.order(A.ATTACK, marine, banshee) != results.Success
    box.order(A.SCANNERSWEEP_SCAN, orbital, THERE)
    assert box.find(banshee).cloak == raw.CloakedDetected
    box.order(A.MOVE, marine, (48, 45))
    box.order(A.MOVE, marine, (50, 50), queue=True)
    box.run(8)
    box.world.units["disarmed"][box.world.units["tag"] == marine] = True
    box.run(210)
    assert box.find(banshee).cloak == raw.Cloaked
    box.run(160)
    assert box.find(banshee).cloak == raw.NotCloaked


def test_a_widow_mine_burrows_fires_by_itself_and_is_seen_while_it_reloads(box):
    mine = box.put("WidowMine", *HERE)
    assert box.order(A.BURROWDOWN, mine) == results.Success
    box.run(56)
    prism, friend = box.put("WarpPrism", 54, 45, owner=2), box.put("Medivac", 54, 46.6, owner=2)
    assert box.find(mine).is_burrowed and box.find(mine, player=2) is None
    box.run(40)
    assert (box.life(prism), box.life(friend)) == (180 - 125 - 35, 150 - 40)
    assert box.find(mine, player=2).display_type == raw.Visible
    box.run(400)
    assert box.life(friend) == 110


def test_autocast_can_be_switched_off_and_on(box):
    medivac, hurt = box.put("Medivac", *HERE), box.put("Marine", 52, 45, health=10)
    box.grant(50, 50)
    scv, tank = box.put("SCV", 60, 50), box.put("SiegeTank", 63, 50, health=170)
    assert (
        toggle(box, A.MEDIVACHEAL_HEAL, medivac)
        == toggle(box, A.EFFECT_REPAIR, scv)
        == results.Success
    )
    assert toggle(box, A.EFFECT_REPAIR, medivac) == results.NotSupported
    box.run(100)
    assert (box.life(hurt, 1), box.life(tank, 1)) == (10, 175)


def test_a_buff_shows_with_its_time_left_and_then_goes(box):
    raven, foe = box.put("Raven", *HERE, energy=200), box.put("SiegeTankSieged", 58, 45, owner=2)
    marine = box.put("Marine", 48, 45, health=45)
    box.world.units["cooldown"][box.world.units["tag"] == foe] = 16
    box.learn("InterferenceMatrix")
    box.order(A.EFFECT_INTERFERENCEMATRIX, raven, foe)
    box.order(A.HOLDPOSITION, marine)
    box.run(100)
    seen = box.find(foe)
    assert list(seen.buff_ids) == [BuffId.RAVENSCRAMBLERMISSILE.value]
    assert 0 < seen.buff_duration_remain < seen.buff_duration_max
    assert box.life(marine, 1) == 45
    box.run(160)
    assert not box.find(foe).buff_ids and box.life(marine, 1) < 45


def test_concussive_shells_halve_the_speed_of_what_they_hit(box):
    box.learn("PunisherGrenades")
    box.put("Marauder", *HERE)
    foe = box.put("Infestor", 54, 45, owner=2)
    box.run(10)
    assert list(box.find(foe).buff_ids) == [BuffId.SLOW.value]
    box.order(A.MOVE, foe, (54, 53), player=2)
    box.run(16)
    assert box.place(foe, 2)[1] - 45 == pytest.approx(2.25 / 2, abs=0.1)


def test_a_graviton_beam_lifts_a_unit_until_it_is_cancelled(box):
    phoenix, foe = box.put("Phoenix", *HERE), box.put("Marauder", 53, 45, owner=2)
    box.order(A.GRAVITONBEAM_GRAVITONBEAM, phoenix, foe)
    box.run(20)
    box.order(A.MOVE, phoenix, (48, 40))
    box.run(20)
    assert box.find(foe).is_flying and box.place(phoenix) == HERE
    assert box.order(A.CANCEL, phoenix) == results.Success
    box.run(20)
    assert not box.find(foe).is_flying and box.place(phoenix) != HERE


def test_a_parasite_gives_a_unit_back_when_its_infestor_dies(box):
    box.learn("NeuralParasite")
    infestor, foe = box.put("Infestor", *HERE, energy=100), box.put("Medivac", *THERE, owner=2)
    box.order(A.NEURALPARASITE_NEURALPARASITE, infestor, foe)
    box.run(16)
    assert box.find(foe).alliance == raw.Self
    assert box.order(A.MOVE, foe, (57, 45)) == results.Success
    box.world.units["health"][box.world.units["tag"] == infestor] = 0
    box.run(2)
    assert box.find(foe, player=2).alliance == raw.Self


@pytest.mark.parametrize("cancelled", [False, True])
def test_an_adept_goes_to_its_shade_unless_it_is_cancelled(box, cancelled):
    adept = box.put("Adept", *HERE)
    box.order(A.ADEPTPHASESHIFT_ADEPTPHASESHIFT, adept, (62, 45))
    box.run(100)
    if cancelled:
        assert box.order(A.CANCEL, box.one("AdeptPhaseShift").tag) == results.Success
    box.run(70)
    assert box.place(adept) == pytest.approx(HERE if cancelled else (62, 45), abs=0.2)
    assert not box.all("AdeptPhaseShift")


def test_a_hallucination_does_no_harm_takes_no_supply_and_is_known_only_to_a_detector(box):
    sentry = box.put("Sentry", *HERE, energy=75, cooldown=1000)
    foe, supply = box.put("Medivac", *THERE, owner=2), box.supply()
    box.order(A.HALLUCINATION_STALKER, sentry)
    box.run(80)
    [fake, _] = box.all("Stalker")
    assert fake.is_hallucination and not box.find(fake.tag, player=2).is_hallucination
    assert (box.life(foe), box.supply()) == (150, supply)
    box.put("Raven", 56, 47, owner=2)
    assert box.find(fake.tag, player=2).is_hallucination


def test_jumps_recalls_and_abductions_move_units(box):
    cruiser, nexus = box.put("Battlecruiser", *HERE), box.put("Nexus", 30.5, 12.5)
    zealot, viper = box.put("Zealot", 60, 50), box.put("Viper", 50, 38, energy=75)
    foe = box.put("WarpPrism", 58, 38, owner=2)
    box.order(A.EFFECT_TACTICALJUMP, cruiser, (100, 60))
    box.order(A.EFFECT_MASSRECALL, nexus, (60, 50))
    box.order(A.EFFECT_ABDUCT, viper, foe)
    box.run(125)
    assert box.place(cruiser) == (100, 60)
    assert math.dist(box.place(zealot), (30.5, 12.5)) < 5
    assert math.dist(box.place(foe), box.place(viper)) < 2
    assert A.EFFECT_MASSRECALL_NEXUS.value not in box.abilities(box.put("Nexus", 36.5, 12.5))


def test_a_liberator_shoots_only_into_its_circle(box):
    liberator = box.put("Liberator", *HERE)
    inside, outside = box.put("MULE", 58, 45, owner=2), box.put("MULE", 47, 45, owner=2)
    box.order(A.MORPH_LIBERATORAGMODE, liberator, THERE)
    box.run(8)
    assert effects(box, player=2) == [EffectId.LIBERATORTARGETMORPHDELAYPERSISTENT]
    box.run(100)
    assert effects(box) == [EffectId.LIBERATORTARGETMORPHPERSISTENT]
    assert (box.life(inside), box.life(outside)) == (0, 60)


def test_a_nuke_is_built_called_down_and_used_up(box):
    box.put("Factory", 30.5, 20.5)
    academy, ghost = box.put("GhostAcademy", 30.5, 12.5), box.put("Ghost", 48, 45, holds_fire=True)
    foe = box.put("Armory", 58.5, 45.5, owner=2)
    box.grant(100, 100)
    assert box.order(A.TACNUKESTRIKE_NUKECALLDOWN, ghost, (58.5, 45.5)) == results.NotSupported
    assert box.order(A.BUILD_NUKE, academy) == results.Success
    box.run(962)
    assert box.order(A.TACNUKESTRIKE_NUKECALLDOWN, ghost, (58.5, 45.5)) == results.Success
    box.run(322)
    assert box.life(foe) == 750 - 500
    assert A.TACNUKESTRIKE_NUKECALLDOWN.value not in box.abilities(ghost)


def test_a_carrier_starts_with_four_interceptors_buys_four_more_and_fights_with_them(box):
    carrier = box.put("Carrier", *HERE)
    box.grant(100)
    box.run(800)
    assert box.bank() == (40, 0) and not box.all("Interceptor")
    foe = box.put("Armory", 56.5, 45.5, owner=2)
    box.run(60)
    assert len(box.all("Interceptor")) == 8 and box.life(foe) < 750 - 60
    box.world.units["health"][box.world.units["tag"] == carrier] = 0
    box.run(3)
    assert not box.all("Interceptor")


def test_swarm_hosts_and_brood_lords_fight_with_what_they_spawn(box):
    foe = box.put("Armory", 60.5, 45.5, owner=2)
    box.order(A.EFFECT_SPAWNLOCUSTS, box.put("SwarmHostMP", 48, 45), (60, 45))
    box.run(200)
    assert len(box.all("LocustMP")) == 2 and box.life(foe) < 700
    box.put("BroodLord", 52, 50)
    box.run(30)
    assert box.all("Broodling")


def test_a_baneling_explodes_when_it_is_killed_and_a_zerg_building_leaves_broodlings(box):
    foe = box.put("MULE", 51.5, 45, owner=2)
    box.put("Baneling", *HERE, health=0)
    box.put("SpawningPool", 60.5, 50.5, health=0)
    box.run(2)
    assert box.life(foe) == 60 - 35 and len(box.all("Broodling")) == 6


def test_a_supply_drop_and_a_salvage_pay_out(box):
    orbital, depot = box.put("OrbitalCommand", 30.5, 12.5), box.put("SupplyDepot", 30, 20)
    bunker, cap = box.put("Bunker", 35.5, 20.5), box.supply()[1]
    box.grant(0)
    box.order(A.SUPPLYDROP_SUPPLYDROP, orbital, depot)
    box.order(4128, bunker)
    box.run(90)
    assert (box.supply()[1], box.bank(), box.find(bunker)) == (cap + 8, (75, 0), None)


def test_a_stasis_ward_springs_on_ground_units(box):
    box.order(A.BUILD_STASISTRAP, box.put("Oracle", *HERE), (52.5, 45.5))
    box.run(90)
    foe = box.put("Marauder", 54, 45, owner=2)
    box.run(8)
    box.order(A.MOVE, foe, (60, 45), player=2)
    box.put("Marine", 50, 46)
    box.run(100)
    assert (box.place(foe, 2), box.life(foe)) == ((54, 45), 125)
    assert not box.all("OracleStasisTrap")
