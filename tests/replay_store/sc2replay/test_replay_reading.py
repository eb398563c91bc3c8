import io
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pyarrow.parquet as pq
import pytest

from replay_store.sc2replay import EVENT_SCHEMA, Player, ReplayError, read_replay
from tests.replay_fixtures import Raw, born, died, optional, setup, stats, tracker


def filled(events):
    return [{k: v for k, v in row.items() if v is not None} for row in events.to_pylist()]


def test_a_replay_tells_its_version_map_time_and_players(make_replay):
    data = make_replay(events=[born(77, 1, "SCV", 1)], version="4.10.1.75800", map="Dämmertürme")
    replay = read_replay(data)
    assert (replay.version, replay.map, replay.loops) == ("4.10.1.75800", "Dämmertürme", 77)
    assert replay.played == 1_700_000_000
    assert replay.players == (
        Player(1, "Ada", "Terran", "victory", team=1, computer=False),
        Player(2, "Bob", "Protoss", "defeat", team=2, computer=False),
    )


def test_each_event_fills_its_own_columns_and_leaves_the_rest_null(make_replay):
    events = [
        born(5, 3, "Marine", 1, ability="BarracksTrain"),
        died(900, 3, killer_player=2, killer=4),
        (960, 8, {0: 100, 1: [0, 11, 12, 5, 21, 22]}),
    ]
    marine = {"unit": 3 * 2**18 + 1, "x": 10, "y": 20}
    assert filled(read_replay(make_replay(events=events)).events) == [
        {"loop": 5, "kind": "born", "player": 1, "upkeep_player": 1, "unit_type": "Marine"}
        | {"ability": "BarracksTrain"}
        | marine,
        {"loop": 900, "kind": "died", "killer_player": 2, "killer": 4 * 2**18 + 1} | marine,
        {
            "loop": 960,
            "kind": "positions",
            "positions": [
                {"unit_index": 100, "x": 11, "y": 12},
                {"unit_index": 105, "x": 21, "y": 22},
            ],
        },
    ]


def test_statistics_are_in_the_games_own_units(make_replay):
    sample = stats(160, 2, supply=12.5, minerals=-75, current={"economy": (600, 25)})
    (row,) = read_replay(make_replay(events=[sample])).events.to_pylist()
    assert (row["player"], row["supply_used"], row["minerals"]) == (2, 12.5, -75)
    assert (row["minerals_current_economy"], row["gas_current_economy"]) == (600, 25)


def test_events_and_fields_of_a_future_release_are_skipped(make_replay):
    bits, choice, byte = Raw(b"\x01\x12\xff\x01"), Raw(b"\x03\x02\x09\x02"), Raw(b"\x06\x01")
    novelty = {0: [bits, choice, byte, Raw(b"\x07abcd"), Raw(b"\x08abcdefgh")], 1: optional("new")}
    events = [
        (10, 42, novelty),
        (30, 0, {7: novelty, 1: {0: 50, 99: novelty, 1: "no longer a number", 4: 12}, 0: 1}),
    ]
    assert filled(read_replay(make_replay(events=events)).events) == [
        {"loop": 30, "kind": "stats", "player": 1, "minerals": 50, "workers": 12}
    ]


@pytest.mark.parametrize("packing", ["zlib", "stored", "sectors"])
def test_an_archive_that_another_tool_repacked_reads_the_same(make_replay, packing):
    assert read_replay(make_replay(packing=packing)) == read_replay(make_replay())


def test_an_anonymised_file_is_read_from_its_backup_details(make_replay):
    players = [{"name": "", "race": "Zerg"}, {"name": "", "race": "Zerg", "computer": True}]
    replay = read_replay(make_replay(players=players, anonymised=True, played=None))
    assert replay.played is None
    assert replay.players[1] == Player(2, "", "Zerg", None, team=2, computer=True)


def test_a_name_loses_its_clan_tag(make_replay):
    players = [{"name": "&lt;Liquid&gt;<sp/>Snute", "race": "Zerg"}]
    assert read_replay(make_replay(players=players)).players[0].name == "Snute"


def test_races_are_named_in_english_whatever_the_client_language(make_replay):
    players = [{"name": "A", "race": race} for race in ("테란", "神族", "ザーグ")]
    replay = read_replay(make_replay(players=players, events=[born(0, 1, "Drone", 3)]))
    assert [player.race for player in replay.players] == ["Terran", "Protoss", "Zerg"]


def test_an_archon_partner_without_units_has_the_teams_race(make_replay):
    teams = [("ザーグ", 1), ("ザーグ", 1), ("テラン", 2), ("テラン", 2)]
    players = [{"name": "A", "race": race, "team": team} for race, team in teams]
    events = [*map(setup, (1, 2, 3, 4)), born(0, 1, "Drone", 1), born(0, 2, "SCV", 3)]
    replay = read_replay(make_replay(players=players, events=events))
    assert [(player.race, player.team) for player in replay.players] == [
        *[("Zerg", 1)] * 2,
        *[("Terran", 2)] * 2,
    ]


@pytest.mark.parametrize("events", [[setup(1), setup(8)], [stats(1, 8), stats(1, 1)]])
def test_player_ids_skip_the_empty_seats(make_replay, events):
    assert [player.id for player in read_replay(make_replay(events=events)).players] == [1, 8]


def test_events_come_back_from_parquet_unchanged(make_replay):
    events, file = read_replay(make_replay()).events, io.BytesIO()
    pq.write_table(events, file)
    assert pq.read_table(file).schema == EVENT_SCHEMA
    assert pq.read_table(file).to_pylist() == events.to_pylist()


def test_the_manuals_query_runs(make_replay, pytestconfig):
    manual = (pytestconfig.rootpath / "docs/reference/replay-files.md").read_text(encoding="utf-8")
    database = duckdb.connect()
    database.register("events", read_replay(make_replay()).events)
    query = manual.split("```sql")[1].split("```")[0]
    assert database.sql(query).fetchall() == [
        (1, "Starport", 4),
        (1, "Marine", 25),
        (1, "Medivac", 39),
    ]


def test_threads_read_at_once_without_mixing_their_files(make_replay):
    files = [make_replay(orders=[(f"Unit{n}", n, 0, 1)] * n) for n in range(1, 40)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read_replay, files)) == list(map(read_replay, files))


def test_the_loop_counter_wraps_where_a_saved_game_was_loaded(make_replay):
    events = [born(3040, 1, "SCV", 1), (2**32, *setup(1)[1:]), died(2**32 + 3120, 1)]
    read = read_replay(make_replay(events=tracker(events))).events
    assert read["loop"].to_pylist() == [3040, 0, 3120]
    with pytest.raises(ReplayError, match="damaged"):
        read_replay(make_replay(events=tracker([born(2**31, 1, "SCV", 1)])))


def test_a_replay_lists_the_mods_that_were_added_to_the_game(make_replay):
    own = ["Mods/Liberty.SC2Mod", "Mods/VoidMulti.SC2Mod"]
    games = {}, {"mods": ["ab" * 6]}, {"mod_paths": own}, {"mod_paths": [*own, "Mods/My.SC2Mod"]}
    mods = [read_replay(make_replay(**each)).mods for each in games]
    assert mods == [(), ("abababababab",), (), ("Mods/My.SC2Mod",)]
