"""What the real game calls dead and is no loss, on the real game's recorded data."""

from types import SimpleNamespace

import pytest
from s2clientprotocol import error_pb2 as errors
from s2clientprotocol import raw_pb2 as raw
from s2clientprotocol import sc2api_pb2 as api
from sc2.game_data import GameData
from sc2.ids.ability_id import AbilityId
from sc2.ids.unit_typeid import UnitTypeId as U
from sc2.ids.upgrade_id import UpgradeId
from sc2.unit import Unit

from famml_bots.sc2.recording.game_facts import GameFacts
from famml_bots.sc2.recording.order_log import OrderLog
from famml_bots.sc2.recording.unit_log import UnitLog
from famml_bots.sc2.scouted import Scouted


class Match:
    """Shows a log one observation after another."""

    def __init__(self, capture):
        data = GameData(api.ResponseData.FromString((capture / "data.pb").read_bytes()))
        state = SimpleNamespace(game_loop=0, observation_raw=raw.ObservationRaw())
        self.bot, self.rows = SimpleNamespace(game_data=data, state=state, time=0), []
        memory = SimpleNamespace(facts=GameFacts(data), seen=Scouted())
        self.bot.game_info = SimpleNamespace(start_locations=[])
        memory.record = lambda **event: self.rows.append(event)
        self.orders = OrderLog(self.bot, memory)
        self.log = UnitLog(self.bot, memory, self.orders.cancelled)
        first = api.ResponseObservation.FromString((capture / "observation.pb").read_bytes())
        self.start = [u for u in first.observation.raw_data.units if u.alliance == raw.Self]

    def show(self, own=(), enemies=(), dead=(), steps=8):
        for step in range(steps):
            self.bot.all_own_units = [Unit(each, self.bot) for each in own]
            self.bot.all_enemy_units = [Unit(each, self.bot) for each in enemies]
            self.bot.state.dead_units = set(() if step else dead)
            self.log.step()
            self.bot.state.game_loop += 4

    def order(self, ability, tag, result=errors.Success):
        command = {"unit_command": {"ability_id": ability.value, "unit_tags": [tag]}}
        request = api.RequestAction(actions=[{"action_raw": command}])
        self.orders.answered(request, api.ResponseAction(result=[result]))

    def told(self, event, *columns):
        self.log.close()
        rows = (row for row in self.rows if row["event"] == event)
        return [tuple(map(row.get, columns)) if columns else row["type"] for row in rows]


@pytest.fixture(params=["AcropolisLE", "PylonAIE_v4"])
def match(shared, request):
    return Match(shared / "sc2" / "captures" / request.param)


def unit(kind, tag, x=50, **more):
    return raw.Unit(
        unit_type=kind.value, tag=tag, pos={"x": x, "y": 50}, **{"build_progress": 1} | more
    )


def test_what_a_real_match_starts_with_is_finished_and_a_worker_that_stays_dead_is_lost(match):
    worker = next(each for each in match.start if each.unit_type == U.SCV.value)
    match.show(match.start)
    match.show([each for each in match.start if each is not worker], dead=[worker.tag], steps=30)
    assert match.told("finished").count("SCV") >= 12
    assert match.told("died", "type", "x", "loop") == [("SCV", int(worker.pos.x), 32)]


def test_a_worker_that_is_called_dead_in_a_gas_building_and_comes_out_is_no_loss(match):
    worker, refinery = unit(U.SCV, 1), unit(U.REFINERY, 2, x=52)
    match.show([worker, refinery])
    match.show([refinery], dead=[1])
    match.show([worker, refinery], steps=30)
    assert match.told("died") == []
    assert match.told("finished") == ["SCV", "Refinery"]


@pytest.mark.parametrize("whose", ["own", "enemies"])
@pytest.mark.parametrize("at_once", [True, False])
def test_a_drone_that_became_a_building_is_no_loss(match, whose, at_once):
    site, other = unit(U.SPAWNINGPOOL, 2, build_progress=0.01), unit(U.DRONE, 3, x=53)
    match.show(**{whose: [unit(U.DRONE, 1, x=51), other]}, steps=7)
    match.show(**{whose: [site, other]}, dead=[1] * at_once)
    match.show(**{whose: [unit(U.SPAWNINGPOOL, 2)]}, dead=[3] + [1] * (not at_once))
    assert match.told("died", "unit") == [(3,)]


def test_a_cancelled_building_is_no_loss_and_its_drone_can_die_later(match):
    drone = unit(U.DRONE, 1)
    match.show([drone])
    match.show([unit(U.EXTRACTOR, 2, build_progress=0.1)])
    match.order(AbilityId.CANCEL_BUILDINPROGRESS, 2)
    match.show([drone], dead=[2])
    match.show(dead=[1])
    assert match.told("died") == ["Drone"]


def test_templars_that_merge_and_hallucinations_that_end_are_no_losses(match):
    feigned = unit(U.PHOENIX, 4, is_hallucination=True)
    match.show([unit(U.HIGHTEMPLAR, 1), unit(U.HIGHTEMPLAR, 2, x=51), feigned])
    match.show([unit(U.ARCHON, 3, build_progress=0.1)], dead=[1, 2, 4])
    assert match.told("died") == []


def test_a_unit_that_dies_inside_a_transport_is_lost(match):
    medivac = unit(U.MEDIVAC, 2, is_flying=True)
    match.show([unit(U.MARINE, 1), medivac])
    match.show([medivac], steps=30)
    assert match.log.army_value() == 50 + 200
    match.show(dead=[1, 2])
    assert match.told("died") == ["Marine", "Medivac"]
    assert match.log.army_value() == 0


def test_a_mode_is_no_new_unit_and_a_morph_is(match):
    for kinds in [
        (U.SIEGETANK, U.COMMANDCENTER, U.BARRACKSTECHLAB),
        (U.SIEGETANKSIEGED, U.COMMANDCENTERFLYING, U.TECHLAB),
        (U.SIEGETANK, U.ORBITALCOMMAND, U.FACTORYTECHLAB),
    ]:
        match.show([unit(kind, tag) for tag, kind in enumerate(kinds, start=1)])
    made = ["SiegeTank", "CommandCenter", "BarracksTechLab", "OrbitalCommand"]
    assert match.told("finished") == made


def test_an_enemy_that_morphed_out_of_sight_dies_once_and_as_what_it_became(match):
    match.show(enemies=[unit(U.ROACH, 1)])
    match.show()
    match.show([unit(U.MARINE, 2, x=54)], [unit(U.RAVAGER, 1)])
    match.show([unit(U.MARINE, 2, x=54)], dead=[1, 77])
    assert match.told("died", "player", "type", "killer") == [(2, "Ravager", "Marine")]


def test_the_killer_is_a_foe_that_could_reach_and_a_blur_comes_first(match):
    lings = [unit(U.ZERGLING, 10 + n, x=51 + 3 * n) for n in range(3)]
    blur = unit(U.DARKTEMPLAR, 20, x=91, cloak=raw.Cloaked, display_type=raw.Hidden)
    own = [unit(U.MARINE, 1), unit(U.MEDIVAC, 2, is_flying=True), unit(U.MARINE, 3, x=90)]
    foes = [*lings, blur, unit(U.STALKER, 21, x=94), unit(U.STALKER, 22, x=94)]
    match.show(own, foes)
    match.show([], foes, dead=[1, 2, 3])
    killers = match.told("died", "killer", "attackers", "undetected")
    assert killers == [("Zergling", 3, None), (None, 0, None), ("DarkTemplar", 1, 1)]


def test_orders_are_named_by_what_they_make_and_a_refusal_is_not_repeated(match):
    match.show([unit(U.WARPGATE, 1)])
    match.bot.state.observation_raw.player.upgrade_ids.append(
        UpgradeId.PROTOSSGROUNDWEAPONSLEVEL1.value
    )
    match.order(AbilityId.WARPGATETRAIN_ZEALOT, 1)
    match.order(AbilityId.RESEARCH_PROTOSSGROUNDWEAPONS, 1)
    match.order(AbilityId.ATTACK, 1)
    for _ in range(5):
        match.order(AbilityId.NEXUSTRAIN_PROBE, 1, errors.NotEnoughFood)
    assert match.told("ordered", "type", "code") == [
        ("Zealot", None),
        ("ProtossGroundWeaponsLevel2", None),
        ("Probe", "NotEnoughFood"),
    ]
