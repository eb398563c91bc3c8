"""What the real game does and the practice server does not, on the real game's recorded data."""

from types import SimpleNamespace

import pytest
from s2clientprotocol import raw_pb2 as raw
from s2clientprotocol import sc2api_pb2 as api
from sc2.game_data import GameData
from sc2.ids.ability_id import AbilityId
from sc2.ids.unit_typeid import UnitTypeId
from sc2.unit import Unit
from sc2.unit_command import UnitCommand
from sc2.units import Units

from famml_bots.sc2.knowledge.prices import price_of
from famml_bots.sc2.recording.game_facts import GameFacts
from famml_bots.sc2.recording.receipts import OpenOrder, turned_down
from famml_bots.sc2.recording.unit_log import UnitLog
from famml_bots.sc2.scouted import Scouted


@pytest.fixture(scope="module")
def data(shared):
    def of(capture):
        recorded = (shared / "sc2" / "captures" / capture / "data.pb").read_bytes()
        return GameData(api.ResponseData.FromString(recorded))

    return of


@pytest.fixture
def bot(data):
    common = SimpleNamespace(minerals=50, vespene=0, food_used=12, food_workers=12)
    score = api.Observation().score.score_details
    state = SimpleNamespace(game_loop=0, common=common, score=score, action_errors=[])
    return SimpleNamespace(game_data=data("PylonAIE_v4"), state=state, time=0)


def unit(bot, kind, tag, x=0, **more):
    return Unit(raw.Unit(unit_type=kind.value, tag=tag, pos={"x": x}, **more), bot)


@pytest.mark.parametrize(("capture", "baneling"), [("AcropolisLE", 80), ("PylonAIE_v4", 4121)])
def test_an_order_that_a_patch_has_withdrawn_gives_way_to_its_successor(data, capture, baneling):
    abilities = GameFacts(data(capture)).abilities
    assert abilities["Baneling"].value == baneling
    assert abilities["TerranVehicleAndShipArmorsLevel1"].value == 864


def test_shades_snapshots_and_a_building_in_flight_are_no_further_enemies(bot):
    memory = SimpleNamespace(facts=GameFacts(bot.game_data), seen=Scouted())
    memory.record, bot.game_info = lambda **event: None, SimpleNamespace(start_locations=[])
    log, bot.all_own_units, bot.state.dead_units = UnitLog(bot, memory), [], ()
    bot.state.observation_raw = raw.ObservationRaw()
    for look in range(3):
        bot.state.game_loop = 100 * look
        fogged = {"display_type": raw.Snapshot if look else raw.Visible}
        bot.all_enemy_units = [
            unit(bot, UnitTypeId.ADEPT, 1),
            unit(bot, UnitTypeId.ADEPTPHASESHIFT, 10 + look),
            unit(bot, UnitTypeId.BARRACKSFLYING, 2, x=look),
            unit(bot, UnitTypeId.SIEGETANKSIEGED, 20 + look, **fogged),
            unit(bot, UnitTypeId.FACTORY, 30 + look, x=9, **fogged),
        ]
        log.step()
    assert memory.seen == {"Adept": [0], "Barracks": [0], "SiegeTank": [0], "Factory": [0]}


def test_an_order_waits_for_its_payment_though_its_maker_has_an_unknown_ability(bot):
    maker = unit(bot, UnitTypeId.SCV, 1, orders=[{"ability_id": 9999}])
    bot.all_own_units = bot.structures = Units([maker], bot)
    order = OpenOrder.of(bot, UnitCommand(AbilityId.TERRANBUILD_REFINERY, maker), {}, False)
    bot.state.score.collected_minerals = 25  # Counted, but not in the bank yet.
    assert order.settle(bot, lost_any=False) is None
    bot.state.common.minerals, bot.state.score.spent_minerals = 0, 75
    assert order.settle(bot, lost_any=False)["took_minerals"] == 75


@pytest.mark.parametrize("code", ["CantLandLocationInvalid", "OrderQueueIsFull", "Cooldown"])
def test_a_fault_of_the_site_or_the_maker_says_nothing_of_the_price(code):
    assert turned_down(code)["outcome"] == "failed"


@pytest.mark.parametrize(
    ("kind", "orders"),
    [
        (UnitTypeId.CARRIER, []),
        (UnitTypeId.GATEWAY, [{"ability_id": AbilityId.MORPH_WARPGATE.value}]),
    ],
)
def test_what_a_unit_buys_with_no_order_is_not_added_to_a_price(bot, kind, orders):
    nexus = unit(bot, UnitTypeId.NEXUS, 1)
    bot.all_own_units, bot.state.common.minerals = Units([nexus], bot), 100
    bot.structures = [nexus]
    order = OpenOrder.of(bot, UnitCommand(AbilityId.NEXUSTRAIN_PROBE, nexus), {}, True)
    busy = unit(bot, UnitTypeId.NEXUS, 1, orders=[{"ability_id": order.command.ability.value}])
    bot.all_own_units[:] = busy, unit(bot, kind, 2, orders=orders)
    bot.state.common.minerals, bot.state.score.spent_minerals = 35, 65
    assert order.settle(bot, lost_any=False) == {"outcome": "paid"}


@pytest.mark.parametrize(("capture", "queen"), [("AcropolisLE", 150), ("PylonAIE_v4", 175)])
def test_the_games_own_data_gives_the_price_of_each_order(data, capture, queen):
    rules = GameFacts(data(capture)).prices("sc2", "4.10")
    prices = {rule.then["action"]: tuple(price_of(rule).values()) for rule in rules}
    cards = {
        "Queen": (queen, 0, 2),
        "Zergling": (50, 0, 1),
        "Baneling": (25, 25, 0),
        "Ravager": (25, 75, 1),
        "Overseer": (50, 50, 0),
        "SpawningPool": (200, 0, 0),
        "Hive": (200, 150, 0),
        "NydusCanal": (75, 75, 0),
        "OrbitalCommand": (150, 0, 0),
        "Stimpack": (100, 100, 0),
    }
    assert {name: prices[name] for name in cards} == cards
    assert prices.keys().isdisjoint(["MULE", "AutoTurret", "Archon", "Larva"])
