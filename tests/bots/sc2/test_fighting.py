"""The body in scenes that are staged on the practice server."""

import asyncio
import json
import runpy
from pathlib import Path

import pytest
from s2clientprotocol import sc2api_pb2 as api
from sc2.data import Difficulty, Race
from sc2.ids.ability_id import AbilityId as Ability
from sc2.ids.unit_typeid import UnitTypeId as Type
from sc2.player import Bot, Computer
from sc2.position import Point2

from famml_bots.sc2 import FammlBot
from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.fighting.modes import MODES
from famml_bots.sc2.bot.body.fighting.spellbook import SPELLS, Use
from famml_bots.sc2.bot.body.grids import at
from famml_tools.arenas.sc2 import MAPS
from famml_tools.arenas.sc2.versus import play_match

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "tools/benchmarks/fights.py"))
Scene, stage, middle = BENCHMARK["Scene"], BENCHMARK["stage"], BENCHMARK["_middle"]


def stand(bot, place):
    pass


def at_home(cells):
    return lambda bot: bot.start_location.towards(bot.game_info.map_center, cells)


def at_post(bot):
    return bot.sites.guard_post()


def near(cells):
    return lambda bot: middle(bot, 13 - cells)


def names(side):
    return sorted(unit.name for unit in side.units)


def test_every_spell_and_form_is_one_that_the_real_unit_has_with_that_kind_of_target(shared):
    units = json.loads((shared / "sc2" / "techtree.json").read_bytes())["Unit"]
    cards = {unit["name"]: {each["ability"] for each in unit["abilities"]} for unit in units}
    orders = [(mode.form, mode.leave, {1}) for mode in MODES]
    orders += [(mode.usual, mode.enter, {2 if mode.usual == "Liberator" else 1}) for mode in MODES]
    for spell in SPELLS:
        kinds = {Use.ON_FOES: {2, 3, 4}, Use.ON_SELF: {1}, Use.ON_FRIEND: {3}}.get(spell.use, {2})
        is_boost = spell.use == Use.AWAY and not spell.reach
        orders.append((spell.caster, spell.ability, {1} if is_boost else kinds))
    for path in (shared / "sc2" / "captures").glob("*/data.pb"):
        abilities = api.ResponseData.FromString(path.read_bytes()).abilities
        targets = {each.ability_id: each.target for each in abilities if each.available}
        for name, ability, kinds in orders:
            assert ability.value in cards[name]
            assert targets[ability.value] in kinds


def test_templar_storm_a_clump_and_merge_when_they_are_spent():
    scene = Scene("2 HighTemplar", "6 Corruptor", 20, their_place=near(9), enemy=stand, energy=80)
    bot = stage(scene)
    assert bot.used[Ability.PSISTORM_PSISTORM] == 2
    assert names(bot.side) == ["Archon"]


def test_tanks_siege_outside_a_cannons_reach_and_take_it_unharmed():
    bot = stage(Scene("2 SiegeTank", "1 Pylon 1 PhotonCannon", 25, near(-16), near(3)))
    assert bot.used[Ability.SIEGEMODE_SIEGEMODE]
    assert "PhotonCannon" not in names(bot.enemy.side)
    assert bot.side.lost < 0.05


def test_an_army_that_has_met_sieged_tanks_does_not_walk_into_them_again():
    scene = Scene("8 Stalker", "6 SiegeTankSieged 10 Marine", 60, enemy=stand)
    assert stage(scene).side.lost < 0.4


def test_units_step_out_from_under_biles():
    def bile(bot, place):
        for ravager in bot.units(Type.RAVAGER):
            ravager(Ability.EFFECT_CORROSIVEBILE, place)

    def beside(bot):
        return at_post(bot) + Point2((5, 0))

    scene = Scene("1 Corruptor", "2 Ravager", 10, at_post, beside, attacks=False, enemy=bile)
    bot = stage(scene)
    assert bot.used[Ability.MOVE]
    assert bot.side.lost == 0


def test_a_scan_shows_dark_templar_to_the_marines():
    scene = Scene("10 Marine 1 OrbitalCommand", "2 DarkTemplar", 12, at_home(8), at_home(16))
    bot = stage(scene)
    assert bot.used[Ability.SCANNERSWEEP_SCAN] == 1
    assert not bot.enemy.side.units


def test_workers_beat_as_many_workers():
    def rush(bot, place):
        for drone in bot.workers.idle:
            drone.attack(bot.enemy_start_locations[0])

    bot = stage(Scene("1 Pylon", "12 Drone", 35, at_home(-14), at_home(15), enemy=rush))
    assert len(bot.workers) >= 4
    assert len(bot.enemy.workers.closer_than(20, bot.start_location)) == 0


@pytest.mark.parametrize("army", ["4 VikingFighter", "6 Mutalisk"])
def test_a_lifted_building_is_hunted(army):
    async def hide(bot, place):
        if bot.townhalls:
            await bot.client.debug_kill_unit(bot.townhalls | bot.workers)

    def corner(bot):
        return bot.enemy_start_locations[0] + Point2((10, 10))

    scene = Scene(army, "1 Marine 1 BarracksFlying", 150, near(40), corner, enemy=hide)
    assert stage(scene).enemy.side.lost > 0.5


def test_a_spare_medivac_drops_marines_on_the_enemys_workers():
    scene = Scene("40 Marine 2 Medivac", "1 Pylon", 70, attacks=False, enemy=stand)
    scene.their_place = lambda bot: bot.enemy_start_locations[0] + Point2((0, -8))
    bot = stage(scene)
    assert bot.used[Ability.UNLOADALLAT]
    assert len(bot.enemy.workers) < 6


def storm_the_base(bot, place):
    for unit in bot.units(Type.ZERGLING).idle if bot.time > 3 else ():
        unit.attack(bot.enemy_start_locations[0])


def walled(ours, theirs, seconds, **kinds):
    def pieces(bot):
        return {site: kinds[kind] for site, kind in bot.sites.wall.pieces.items()}

    def below(bot):
        return bot.main_base_ramp.bottom_center.towards(bot.main_base_ramp.top_center, -9)

    scene = Scene(ours, theirs, seconds, lambda bot: bot.sites.wall.post, below, attacks=False)
    scene.enemy, scene.buildings = storm_the_base, pieces
    return scene


def test_marines_hold_a_repaired_wall():
    bot = stage(walled("3 Marine", "12 Zergling", 26, depot="SupplyDepot", barracks="Barracks"))
    assert bot.used[Ability.EFFECT_REPAIR]
    assert not bot.enemy.side.units
    assert (names(bot.side).count("Marine"), len(bot.workers)) == (3, 12)


def test_a_zealot_holds_the_gap_in_the_wall():
    bot = stage(walled("1 Zealot 1 Stalker", "10 Zergling", 7, plain="Gateway", pylon="Pylon"))
    assert bot.used[Ability.HOLDPOSITION]
    assert not any(at(bot.sites.wall.inside, each.position) for each in bot.enemy.side.units)


def test_tanks_get_out_through_the_wall():
    scene = walled("2 SiegeTank", "1 Overlord", 10, depot="SupplyDepot", barracks="Barracks")
    scene.attacks, scene.their_place = True, near(30)
    bot = stage(scene)
    assert not any(at(bot.sites.wall.inside, each.position) for each in bot.units(Type.SIEGETANK))


def test_marines_man_a_bunker():
    scene = Scene("4 Marine 1 Bunker", "1 Pylon", 5, at_home(9), attacks=False)
    assert stage(scene).structures(Type.BUNKER).first.cargo_used == 4


def test_a_spare_queen_starts_creep_that_spreads_by_itself():
    bot = stage(Scene("2 Queen", "1 Pylon", 35, at_home(6), attacks=False, energy=30))
    assert bot.used[Ability.EFFECT_INJECTLARVA]
    tumours = bot.structures.filter(lambda each: each.name.startswith("CreepTumor"))
    assert tumours.furthest_distance_to(bot.start_location) > 14  # Beyond a Hatchery's creep.


def test_sentries_cast_force_fields_before_roaches():
    bot = stage(Scene("2 Sentry 4 Stalker", "8 Roach", 4, their_place=near(12)))
    assert bot.used[Ability.FORCEFIELD_FORCEFIELD] > 1


def test_defenders_do_not_chase_a_faster_enemy_that_shoots_and_runs():
    away = []

    def lure(bot, place):
        for stalker in bot.units(Type.STALKER):
            if stalker.weapon_cooldown or stalker.distance_to(place) < 6:
                stalker.move(bot.start_location)
            else:
                stalker.attack(place)
        away.append(place)

    def outside(bot):
        return at_post(bot).towards(bot.game_info.map_center, 10)

    bot = stage(Scene("6 Zealot", "2 Stalker", 30, at_post, outside, attacks=False, enemy=lure))
    assert max(at_post(bot).distance_to(place) for place in away[5:]) < 1.5 * tuning.LEASH


def test_roaches_close_in_between_shots_on_what_outranges_them():
    away = []

    def watch(bot, place):
        away.extend(each.distance_to(place) for each in bot.units(Type.IMMORTAL))

    stage(Scene("5 Roach", "1 Immortal", 8, their_place=near(10), enemy=watch))
    assert min(away) < 3  # They can fire from 5.


def test_defenders_who_are_cut_off_from_the_first_base_do_not_flee_through_the_enemy():
    def natural(bot):
        return min(set(bot.expansion_locations_list) - {bot.start_location}, key=bot.sites.walk)

    bot = stage(Scene("1 Roach", "1 Marine", 1, attacks=False, enemy=stand))
    cut_off, ramp = natural(bot), bot.main_base_ramp.bottom_center
    refuge = bot.army._contact._refuge
    assert refuge(cut_off, ramp, None).distance_to(ramp) > cut_off.distance_to(ramp)
    assert bot.sites.walk(refuge(cut_off, ramp, None)) > bot.sites.walk(ramp)
    assert refuge(bot.main_base_ramp.top_center, ramp, None).distance_to(bot.start_location) < 8


def test_no_builder_or_repairer_is_sent_into_a_worker_rush(tmp_path):
    bot, rival = FammlBot(tmp_path, seed=5), Computer(Race.Terran, Difficulty.VeryHard)
    asyncio.run(play_match(Bot(Race.Terran, bot), rival, MAPS[0], 5, 100, plan="workers"))
    assert len(bot.workers) >= 12
