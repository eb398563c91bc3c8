"""Deaths, full disks and damaged files."""

import os
import shutil
from contextlib import suppress
from io import FileIO
from itertools import count
from pathlib import Path

import pyarrow as pa
import pytest

from replay_store import Store, StoreError, update
from replay_store.episodes import read_episode, read_header
from replay_store.export import export
from replay_store.files import Damaged, DiskFault
from replay_store.journal import read_journal
from tests.store_fixtures import SCHEMA, Total, full_disk, header, played


def a_days_work(store, finished):
    for id, health in {"a": 1, "b": 10}.items():
        finished.append(played(store, health, id=id))
        update(store, Total)
    update(store, Total, rebuild=True)


def assert_sound(home, finished):
    store = Store(home, warn=pytest.fail)
    episodes = list(store.playback())
    assert {each.id for each in episodes if each.about["result"]} >= set(finished)
    total = sum(event["health"] for episode in episodes for event in episode)
    assert update(store, Total).memory.health == total
    assert not list(home.glob("journal/*.arrows"))


def before_each_step(monkeypatch, act):
    """Call `act` before every sync, rename and deletion."""

    def preceded(step):
        return lambda *arguments, **options: (act(), step(*arguments, **options))[1]

    for owner, name in (os, "fsync"), (Path, "replace"), (Path, "unlink"):
        monkeypatch.setattr(owner, name, preceded(getattr(owner, name)))


def test_a_death_at_any_step_loses_and_doubles_nothing(tmp_path, monkeypatch):
    home, finished, left = tmp_path / "home", [], {}

    def copy():
        frozen = tmp_path / str(len(left))
        shutil.copytree(home, frozen, ignore=shutil.ignore_patterns("*.lock"))
        left[frozen] = list(finished)

    with monkeypatch.context() as watched:
        before_each_step(watched, copy)
        a_days_work(Store(home), finished)
    assert len(left) > 20
    for frozen, told in left.items():
        assert_sound(frozen, told)


@pytest.mark.parametrize("syncs", range(8))
def test_a_disk_that_fills_at_any_write_loses_and_doubles_nothing(tmp_path, monkeypatch, syncs):
    finished, done = [], count()
    with monkeypatch.context() as broken:
        broken.setattr(os, "fsync", lambda file: next(done) < syncs or full_disk())
        with pytest.raises(DiskFault, match="No space left on device; make room"):
            a_days_work(Store(tmp_path, warn=print), finished)
        assert len(Store(tmp_path, warn=print).headers()) == len(finished)
    assert_sound(tmp_path, finished)
    assert not list(tmp_path.rglob("*.tmp"))


def test_a_match_is_kept_whole_if_there_is_room_again_at_its_end(tmp_path, monkeypatch):
    class Full(FileIO):
        write = full_disk

    warnings, open = [], Path.open
    monkeypatch.setattr(
        Path, "open", lambda path, mode="r", **_: (Full if mode == "ab" else open)(path, mode)
    )
    played(store := Store(tmp_path, warn=warnings.append), *range(100), *range(100))
    assert [(each.result, each.events) for each in store.headers()] == [("victory", 200)]
    assert len(warnings) == 1 and "No space left" in warnings[0]


def test_an_export_to_a_full_disk_names_its_file_and_leaves_none(tmp_path, monkeypatch):
    played(store := Store(tmp_path / "home"), 1, id="a")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"No space left.*all\.csv"):
        export(store, store.find("a"), tmp_path / "all.csv")
    assert list(tmp_path.iterdir()) == [store.home]


def test_no_flipped_bit_of_an_episode_changes_what_is_read(tmp_path):
    store = Store(tmp_path)
    store.add(header(id="a"), pa.table({"health": [1, None], "enemy": ["Roach", "Ling"]}))
    data, sound = (path := store.paths()["a"]).read_bytes(), store.read("a")
    for place in range(len(data)):
        path.write_bytes(data[:place] + bytes([data[place] ^ 2]) + data[place + 1 :])
        with suppress(Damaged):
            assert read_header(path) == sound[0]
            assert read_episode(path) == sound


@pytest.mark.parametrize("content", [b"", b"PAR1", bytes(4096)], ids=len)
def test_showing_a_damaged_episode_sets_it_aside(tmp_path, content):
    store = Store(tmp_path, warn=(warnings := []).append)
    played(store, 1, id="a")
    store.paths()["a"].write_bytes(content)
    with pytest.raises(StoreError, match="cannot be read"):
        store.read("a")
    assert "a.parquet is damaged" in warnings[0]
    assert (tmp_path / "damaged" / "a.parquet").read_bytes() == content


def test_a_damaged_file_that_cannot_be_moved_is_still_named(tmp_path, monkeypatch):
    store = Store(tmp_path, warn=(warnings := []).append)
    played(store, 1, id="a")
    store.paths()["a"].write_bytes(b"")
    monkeypatch.setattr(Path, "mkdir", full_disk)
    assert store.headers() == []
    assert "a.parquet is damaged, and is passed over" in warnings[0]


def test_a_copy_of_an_episode_under_another_name_is_not_learned_again(tmp_path):
    store = Store(tmp_path, warn=(warnings := []).append)
    played(store, 5, id="a")
    shutil.copy(path := store.paths()["a"], path.with_stem("a (1)"))
    assert [update(store, Total).memory.health for _ in range(2)] == [5, 5]
    assert len(warnings) == 1 and "a (1).parquet is a misnamed copy" in warnings[0]


def test_a_journal_damaged_in_the_middle_is_named_and_its_start_is_kept(tmp_path):
    journal, ends = Store(tmp_path / "live").record(header(id="a"), SCHEMA), []
    source = tmp_path / "live" / "journal" / "a.arrows"
    for health in range(3):
        journal.append({"health": health})
        journal.flush()
        ends.append(source.stat().st_size)
    data = source.read_bytes()
    journal.close()
    (tmp_path / "journal").mkdir()
    (tmp_path / "journal" / "a.arrows").write_bytes(
        data[: ends[0]] + bytes(40) + data[ends[0] + 40 :]
    )
    store = Store(tmp_path, warn=(warnings := []).append)
    assert store.read("a")[1]["health"].to_pylist() == [0]
    assert "a.arrows is damaged" in warnings[0] and (tmp_path / "damaged" / "a.arrows").exists()


def test_an_episode_that_cannot_be_learned_from_is_named(tmp_path):
    store = Store(tmp_path)
    store.add(header(id="odd"), pa.table({"mana": [1]}))
    with pytest.raises(StoreError, match=r"odd\.parquet.*famml episodes forget odd"):
        update(store, Total)


def test_a_rebuild_needs_nothing_of_the_old_snapshot(tmp_path, monkeypatch):
    played(store := Store(tmp_path), 4)
    update(store, Total)
    monkeypatch.setattr(Total, "restore", pytest.fail)
    assert update(store, Total, rebuild=True).memory.health == 4


def test_old_temporary_files_are_swept_and_those_being_written_are_not(tmp_path):
    played(store := Store(tmp_path), 1, id="a")
    old, new = (store.paths()["a"].with_name(f".{id}.parquet.0123abcd.tmp") for id in "bc")
    old.touch()
    new.touch()
    os.utime(old, (0, 0))
    store.prepare()
    assert (old.exists(), new.exists()) == (False, True)


def test_no_flipped_bit_of_a_journal_changes_what_is_read(tmp_path):
    with Store(tmp_path).record(header(id="a"), SCHEMA) as journal:
        for health in (1, 2):
            journal.append({"health": health, "enemy": "Roach", "carries": {"shock": True}})
            journal.flush()
        data = (tmp_path / "journal" / "a.arrows").read_bytes()
    (path := tmp_path / "copy.arrows").write_bytes(data)
    sound, events, whole = read_journal(path)
    assert whole and events["health"].to_pylist() == [1, 2]
    for place in range(len(data)):
        path.write_bytes(data[:place] + bytes([data[place] ^ 2]) + data[place + 1 :])
        with suppress(Damaged):
            found, start, _ = read_journal(path)
            assert (found, start.to_pylist()) == (sound, events[: len(start)].to_pylist())
