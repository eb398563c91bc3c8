import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from replay_store import Store, StoreError, recall, update
from replay_store.export import export
from replay_store.journal import read_journal
from replay_store.selection import Selection, matchup
from replay_store.snapshots import read_snapshot, write_snapshot
from tests.store_fixtures import SCHEMA, Total, header, played

EVENTS = st.fixed_dictionaries(
    {
        "health": st.none() | st.integers(0, 100),
        "distance": st.none() | st.floats(0, 3000),
        "hit": st.none() | st.booleans(),
        "enemy": st.none() | st.text(),
        "carries": st.none() | st.sets(st.sampled_from(["rocket", "shock"])).map(sorted),
    }
)


@settings(max_examples=30)
@given(st.lists(EVENTS, max_size=150))
def test_events_play_back_as_they_were_recorded(tmp_path_factory, events):
    store = Store(tmp_path_factory.mktemp("home"))
    with store.record(header(), SCHEMA) as journal:
        for event in events:
            journal.append(event)
        journal.finish(result="tie")
    (episode,) = Store(store.home).playback()
    assert list(episode) == events
    assert (episode.about["status"], episode.about["events"]) == ("finished", len(events))
    assert not list(store.home.glob("journal/*"))


def test_an_event_that_does_not_fit_is_refused_and_the_rest_are_kept(tmp_path):
    store = Store(tmp_path)
    with store.record(header(), SCHEMA) as journal:
        journal.append({"health": 5})
        for bad in (101, 2.5, "full"):
            with pytest.raises(ValueError, match="channel health"):
                journal.append({"health": bad})
    assert [(h.status, h.result, h.events) for h in store.headers()] == [("interrupted", None, 1)]


def test_a_journal_cut_anywhere_keeps_its_whole_batches(tmp_path):
    journal = Store(tmp_path).record(header(), SCHEMA)
    (path,) = tmp_path.glob("journal/*.arrows")
    ends = [path.stat().st_size]
    for health in range(3):
        journal.append({"health": health})
        journal.flush()
        ends.append(path.stat().st_size)
    data, cut = path.read_bytes(), tmp_path / "cut"
    journal.close()
    for size in range(ends[0], len(data) + 1, 4):
        cut.write_bytes(data[:size])
        whole = sum(end <= size for end in ends[1:])
        assert read_journal(cut)[1]["health"].to_pylist() == list(range(whole))


def test_a_live_journal_is_left_alone_and_a_killed_one_is_kept_as_interrupted(tmp_path):
    program = (
        "import sys; from famml_core import *; from replay_store import *\n"
        "header = Header(game='duel', kind='play', engine='practice', version='1')\n"
        "journal = Store(sys.argv[1]).record(header, Schema(Number('health', 0, 100)))\n"
        "journal.append({'health': 7}); journal.flush(); journal.append({'health': 8})\n"
        "print(flush=True); input()"
    )
    command = [sys.executable, "-c", program, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as player:
        player.stdout.readline()
        assert Store(tmp_path).headers() == []
        player.kill()
    (episode,) = Store(tmp_path).playback()
    assert (episode.about["status"], list(episode)) == ("interrupted", [{"health": 7}])


def test_a_death_between_storing_a_match_and_removing_its_journal_does_not_undo_the_result(
    tmp_path,
):
    journal = Store(tmp_path).record(header(), SCHEMA)
    (path,) = tmp_path.glob("journal/*.arrows")
    left = path.read_bytes()
    journal.finish(result="victory")
    path.write_bytes(left)
    assert [each.result for each in Store(tmp_path).headers()] == ["victory"]


def test_consolidation_reads_only_new_episodes_and_unlearns_forgotten_ones(tmp_path):
    store = Store(tmp_path)
    first = played(store, 1, 2)
    assert update(store, Total).new == 1
    played(store, 10)
    known = update(store, Total)
    assert (known.new, known.memory.health, update(store, Total).new) == (1, 13, 0)
    store.forget(first)
    assert update(store, Total).memory.health == recall(store, Total).memory.health == 10


def test_a_snapshot_of_another_revision_is_rebuilt(tmp_path):
    store = Store(tmp_path)
    played(store, 4)
    update(store, Total)
    known = update(store, type("Later", (Total,), {"revision": 2}))
    assert (known.new, known.memory.health) == (1, 4)


@pytest.mark.parametrize("pattern", ["episodes/*/*/a.parquet", "memory/*.arrow"])
def test_a_damaged_file_is_named_and_set_aside(tmp_path, pattern):
    warnings = []
    store = Store(tmp_path, warn=warnings.append)
    played(store, 1, id="a")
    played(store, 2, id="b")
    update(store, Total)
    (path,) = tmp_path.glob(pattern)
    path.write_bytes(path.read_bytes()[:-40])
    known = update(store, Total, rebuild=True)
    assert known.memory.health == (2 if "episodes" in pattern else 3)
    assert len(warnings) == 1
    assert path.name in warnings[0]
    assert (tmp_path / "damaged" / path.name).exists()


def test_no_flipped_byte_of_a_snapshot_changes_what_is_read(tmp_path):
    state = {"w": np.arange(60, dtype=np.float32).reshape(6, 10), "deep": [{"x": np.ones(0, bool)}]}
    path = tmp_path / "memory.arrow"
    write_snapshot(path, state)
    data = path.read_bytes()
    np.testing.assert_equal(read_snapshot(path), state)
    for place in range(0, len(data), 3):
        path.write_bytes(data[:place] + bytes([data[place] ^ 4]) + data[place + 1 :])
        try:
            found = read_snapshot(path)
        except StoreError:
            continue
        np.testing.assert_equal(found, state)


def test_every_file_carries_the_format_and_a_newer_home_is_refused_untouched(tmp_path):
    store = Store(tmp_path)
    played(store, 1)
    update(store, Total)
    snapshot = pa.ipc.open_file((tmp_path / "memory" / "duel.arrow").read_bytes())
    for schema in (pq.read_schema(*store.paths().values()), snapshot.schema):
        assert json.loads(schema.metadata[b"famml"])["format"] == 2
    (tmp_path / "famml.json").write_text('{"format": 99}', encoding="utf-8")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(StoreError, match="format 99"):
        Store(tmp_path)
    assert sorted(tmp_path.rglob("*")) == before


def test_reading_does_not_make_a_home(tmp_path):
    store = Store(tmp_path / "none")
    assert (store.headers(), update(store, Total).episodes) == ([], [])
    assert not store.home.exists()


def test_an_id_cannot_leave_the_home_and_an_unclear_one_forgets_nothing(tmp_path):
    store = Store(tmp_path)
    with pytest.raises(StoreError, match="cannot name a file"):
        played(store, 1, id="../x")
    played(store, 1, id="ab1")
    played(store, 1, id="ab2")
    with pytest.raises(StoreError, match="2 episodes start with 'ab'"):
        store.forget("ab1", "ab")
    assert list(store.paths()) == ["ab1", "ab2"]


def test_an_export_joins_episodes_of_any_columns_and_keeps_formulas_as_text(tmp_path):
    store = Store(tmp_path)
    store.add(header(id="a", map="=1+1"), pa.table({"has": [["x", "y"]], "gain": [-3]}))
    store.add(header(id="b"), pa.table({"unit": pa.array(["@Marine"]).dictionary_encode()}))
    paths = list(store.paths().values())
    assert export(store, paths, tmp_path / "all.CSV") == 2
    with (tmp_path / "all.CSV").open(encoding="utf-8-sig", newline="") as file:
        first, second = csv.DictReader(file)
    assert (first["map"], first["has"], first["gain"]) == ("'=1+1", "x y", "-3")
    assert (second["episode"], second["unit"]) == ("b", "'@Marine")
    export(store, paths, tmp_path / "all.parquet")
    assert pq.read_table(tmp_path / "all.parquet")["map"].to_pylist() == ["=1+1", ""]


def test_a_replay_is_selected_from_the_side_that_fits():
    players = [
        {"name": "Ann", "race": "Zerg", "team": 1, "result": "defeat"},
        {"name": "Bo", "race": "Terran", "team": 2, "result": "victory"},
    ]
    replay = header(kind="replay", version="4.10.1", map="Acropolis LE", players=players)

    def results(**wanted):
        return [each.result for each in Selection(**wanted).of([replay])]

    assert results(matchup="tvz", result="victory", map="acropolisle", version="4.10") == [
        "victory"
    ]
    assert results(opponent="bo") == ["defeat"]
    assert results(matchup="TvZ", opponent="bo") == results(version="4.1") == []


def test_an_export_holds_columns_whose_types_or_names_clash(tmp_path):
    store = Store(tmp_path)
    spots = [[{"unit_index": 7, "x": 1, "y": 2}, {"unit_index": 8, "x": 3, "y": 4}], None]
    store.add(header(id="a"), pa.table({"enemy": [True, None], "positions": spots, "n": [1, 2]}))
    store.add(
        header(id="b", map="Acropolis"), pa.table({"enemy": ["Roach"], "map": [3], "n": [0.5]})
    )
    paths = list(store.paths().values())
    export(store, paths, tmp_path / "all.parquet")
    found = pq.read_table(tmp_path / "all.parquet").to_pydict()
    assert (found["enemy"], found["n"]) == (["true", None, "Roach"], [1, 2, 0.5])
    assert (found["map"], found["event_map"]) == (["", "", "Acropolis"], [None, None, 3])
    assert found["positions"] == [*spots, None]
    export(store, paths, tmp_path / "all.csv")
    with (tmp_path / "all.csv").open(encoding="utf-8", newline="") as file:
        assert [row["positions"] for row in csv.DictReader(file)] == ["7:1:2 8:3:4", "", ""]


def test_an_export_keeps_every_event_in_order_across_row_groups(tmp_path, monkeypatch):
    monkeypatch.setattr("replay_store.export.GROUP_ROWS", 3)
    monkeypatch.setattr("replay_store.export.FILES_A_JOB", 1)
    store = Store(tmp_path)
    for id, healths in {"a": [1, 2], "b": [], "c": [3, 4], "d": [5]}.items():
        played(store, *healths, id=id)
    export(store, list(store.paths().values()), tmp_path / "all.parquet")
    file = pq.ParquetFile(tmp_path / "all.parquet")
    found = file.read().to_pydict()
    assert (found["episode"], found["health"]) == (list("aaccd"), [1, 2, 3, 4, 5])
    assert file.num_row_groups == 2


@settings(max_examples=30)
@given(st.text(), st.sampled_from([0, 200, 20_000]))
def test_a_header_is_read_back_whatever_its_text(tmp_path_factory, text, padding):
    store = Store(tmp_path_factory.mktemp("home"), warn=pytest.fail)
    odd = header(map=text + 'famml\x18\x08{}\x00, "checksums"' + " " * padding)
    assert [store.add(odd, pa.table({"famml": ["{}"]}))] == store.headers()


def test_a_write_waits_for_a_file_that_windows_holds_open(tmp_path, monkeypatch):
    rename, refusals = Path.replace, [PermissionError(13, "Access is denied")] * 2

    def replace(source, target):
        if refusals:
            raise refusals.pop()
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    played(Store(tmp_path), 3)
    assert [each.events for each in Store(tmp_path).headers()] == [1]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_episodes_in_a_folder_whose_name_is_not_utf_8_are_not_taken_for_damaged(tmp_path):
    store = Store(tmp_path / "caf\udce9", warn=pytest.fail)
    played(store, 3)
    assert [each.events for each in store.headers()] == [1]
    assert export(store, list(store.paths().values()), tmp_path / "all.csv") == 1


def test_a_team_matchup_fits_in_any_order_and_a_game_without_races_has_none():
    races = [("Zerg", 1), ("Terran", 1), ("Protoss", 2)]
    teams = header(players=[{"name": "", "race": race, "team": team} for race, team in races])
    assert Selection(matchup="ztvp").of([teams]) == [teams]
    assert matchup(header(players=[{"name": "MemBot"}, {"name": "Opponent"}])) == ""


def test_an_export_has_a_column_that_only_one_of_many_episodes_has(tmp_path):
    store = Store(tmp_path)
    for id, columns in {"a": {"n": [1]}, "b": {"n": [2], "rare": ["x"]}, "c": {"n": [3]}}.items():
        store.add(header(id=id), pa.table(columns))
    assert export(store, [*store.paths().values()], tmp_path / "all.parquet") == 3
    found = pq.read_table(tmp_path / "all.parquet").to_pydict()
    assert (found["episode"], found["rare"]) == (["a", "b", "c"], [None, "x", None])
