import io
import random
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from famml_bots.sc2.replays.prices import payments
from replay_store.sc2replay import read_replay
from tests.replay_fixtures import (
    ORDERS,
    born,
    changed,
    died,
    finished,
    shopping,
    started,
    stats,
    upgraded,
)

START = born(0, 1, "SCV", 1), stats(1, 1)


def rows(events):
    paid = payments(events)
    return list(zip(paid["action"], paid["minerals"], paid["gas"], paid["supply"], strict=True))


@pytest.fixture
def prices(make_replay):
    def measure(*events):
        paid = rows(read_replay(make_replay(events=events)).events)
        return {action: (minerals, gas) for action, minerals, gas, _ in paid}

    return measure


def tech(minerals, gas=0):
    return {"technology": (minerals, gas)}


def test_each_order_gives_a_row_with_whatever_price_the_game_charged(make_replay):
    orders = [("Starport", 135, 85, 0), ("Marine", 65, 5, 3)]
    assert sorted(rows(read_replay(make_replay(orders=orders)).events)) == sorted(orders * 4)


def test_events_give_the_same_rows_after_being_stored(make_replay):
    events, file = read_replay(make_replay()).events, io.BytesIO()
    pq.write_table(events, file, row_group_size=7)
    assert sorted(rows(pq.read_table(file))) == sorted(ORDERS * 4)


def one_forge(in_progress, *more):
    return (
        *START,
        started(80, 2, "Forge", 1),
        stats(160, 1, in_progress=in_progress),
        finished(240, 2),
        *more,
        stats(320, 1, current=tech(150)),
    )


def test_one_order_is_enough_only_if_the_money_in_progress_agrees(prices):
    assert prices(*one_forge(tech(150))) == {"Forge": (150, 0)}
    assert prices(*one_forge(tech(100))) == {}


def test_a_window_in_which_research_ended_is_not_used(prices):
    assert prices(*one_forge(tech(150), upgraded(250, 1, "WarpGateResearch"))) == {}
    assert prices(*one_forge(tech(150), upgraded(250, 1, "SprayProtoss"))) == {"Forge": (150, 0)}


def test_two_unknowns_in_one_window_give_nothing(prices):
    assert prices(*one_forge(tech(150), born(250, 3, "Zealot", 1, ability="GatewayTrain"))) == {}


def test_a_hallucination_does_not_count(prices):
    feigned = born(250, 3, "Phoenix", 1, ability="HallucinationPhoenix")
    assert prices(*one_forge(tech(150), feigned)) == {"Forge": (150, 0)}


@pytest.mark.parametrize(
    ("name", "ability", "ordered"),
    [
        ("BroodlingEscort", "BroodLordHangar", False),
        ("ParasiticBombRelayDummy", "ParasiticBomb", False),
        ("Broodling", None, False),
        ("Nuke", "ArmSiloWithNuke", True),
        ("Marine", None, True),
        ("NextYearsUnit", "FactoryTrain", True),
    ],
)
def test_only_what_a_player_orders_gets_a_price(prices, name, ability, ordered):
    events = [*START]
    for turn in (1, 2):  # Each time, something that no event shows is finished with it.
        events.append(born(160 * turn - 9, 1 + turn, name, 1, ability=ability))
        events.append(stats(160 * turn, 1, current={"army": (75 * turn, 0)}))
    assert prices(*events) == ({name: (75, 0)} if ordered else {})


def test_a_morph_costs_only_what_it_adds(prices):
    assert prices(
        born(0, 1, "CommandCenter", 1),
        stats(1, 1, current={"economy": (400, 0)}),
        stats(160, 1, current={"economy": (400, 0)}, in_progress={"economy": (150, 0)}),
        changed(200, 1, "OrbitalCommand"),
        changed(210, 1, "OrbitalCommandFlying"),
        stats(320, 1, current={"economy": (550, 0)}),
    ) == {"OrbitalCommand": (150, 0)}


def test_a_zerg_building_costs_its_value_less_the_drone(prices):
    assert prices(
        born(0, 1, "Hatchery", 1),
        stats(1, 1, in_progress={"economy": (50, 0)}),
        born(100, 2, "Drone", 1),
        stats(160, 1, current={"economy": (50, 0)}),
        started(200, 3, "SpawningPool", 1),
        stats(320, 1, in_progress=tech(250)),
        finished(400, 3),
        died(401, 2),
        stats(480, 1, current=tech(250)),
    ) == {"Drone": (50, 0), "SpawningPool": (200, 0)}


def test_a_game_with_a_start_of_its_own_gives_no_rows(prices):
    assert prices(*shopping(ORDERS), born(0, 99, "K5Kerrigan", 1)) == {}


def test_no_events_give_empty_columns(make_replay):
    paid = payments(read_replay(make_replay()).events.slice(0, 0))
    assert {name: len(column) for name, column in paid.items()} == dict.fromkeys(
        ["action", "minerals", "gas", "supply"], 0
    )


def test_scrambled_events_give_no_negative_price(make_replay):
    chance = random.Random(2)
    zerg = born(0, 50, "Drone", 1), changed(900, 4, "Lair"), died(999, 5, killer=4)
    table = read_replay(make_replay(events=[*shopping(ORDERS), *zerg, upgraded(9, 1, "A")])).events
    for _ in range(300):
        events = table
        for name in chance.sample([*table.column_names[:13], "supply_used"], 3):
            cells = table[name].to_pylist()
            odd = [] if pa.types.is_dictionary(table[name].type) else [-(2**31), 2**31 - 1]
            for _ in range(6):
                cells[chance.randrange(len(cells))] = chance.choice([*cells, *[None, *odd] * 5])
            column = pa.array(cells, table[name].type)
            events = events.set_column(table.column_names.index(name), name, column)
        assert all(minerals >= 0 and gas >= 0 for _, minerals, gas, _ in rows(events))


def test_measuring_prices_loads_no_game_client():
    script = "import sys, famml_bots.sc2.replays.prices; print(*sys.modules)"
    assert "sc2" not in subprocess.check_output([sys.executable, "-c", script], text=True).split()
