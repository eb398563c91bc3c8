"""Nothing that was learned is lost, and nothing of anyone else's is touched."""

import os
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from replay_store import Store, StoreError, copy_home, latest, prune, recall, update
from tests.store_fixtures import Total, full_disk, header, played

Later = type("Later", (Total,), {"revision": 2})


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "name", ["episodes/a/b/data.parquet", "memory/notes.arrow", "journal/x.arrows", "famml.json"]
)
def test_a_folder_with_someone_elses_files_is_no_home(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text('{"theirs": 1}', encoding="utf-8")
    before = contents(tmp_path)
    with pytest.raises(StoreError, match="is not a famml home"):
        Store(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("marker", [None, b"", b"rubbish"])
def test_a_home_that_has_lost_its_marker_is_still_a_home(tmp_path, marker):
    played(Store(tmp_path), 4)
    path = tmp_path / "famml.json"
    path.unlink() if marker is None else path.write_bytes(marker)
    assert update(Store(tmp_path), Total).memory.health == 4


def test_a_strangers_table_in_a_home_stays_where_it_is(tmp_path):
    played(store := Store(tmp_path, warn=(warnings := []).append), 4)
    pq.write_table(pa.table({"n": [1]}), theirs := tmp_path / "episodes/duel/play/mine.parquet")
    assert (len(store.headers()), update(store, Total).memory.health) == (1, 4)
    assert theirs.exists() and "is not an episode" in warnings[0]


def test_one_damaged_file_does_not_replace_another(tmp_path):
    store = Store(tmp_path, warn=print)
    for content in b"first", b"second":
        played(store, 1, id="a")
        store.paths()["a"].write_bytes(content)
        store.headers()
    assert sorted(each.read_bytes() for each in tmp_path.glob("damaged/*")) == [b"first", b"second"]


def test_pruned_matches_are_learned_again_and_can_be_forgotten(tmp_path, monkeypatch):
    monkeypatch.setattr("replay_store.archive.PACK_SIZE", 3)
    store = Store(tmp_path)
    for n in range(9):
        played(store, *[1] * 2**n, id=f"match{n}")
        assert prune(store, Total, keep=2) == (n >= 2)
    assert list(store.paths()) == ["match7", "match8"]
    assert [len(pack) for _, pack in store.archived()] == [3, 3, 1]
    assert update(store, Later).memory.health == 511
    assert update(store, Later, rebuild=True).memory.health == 511
    store.forget("match1", "match6", "match8")
    assert update(store, Later).memory.health == 511 - 2 - 64 - 256


def test_a_death_while_pruning_doubles_nothing(tmp_path, monkeypatch):
    store = Store(tmp_path)
    for n in range(3):
        played(store, 2**n)
    unlink = Path.unlink
    with monkeypatch.context() as broken, pytest.raises(StoreError):
        broken.setattr(
            Path, "unlink", lambda p, **o: full_disk() if p.suffix == ".parquet" else unlink(p, **o)
        )
        prune(store, Total, keep=1)
    assert update(store, Total, rebuild=True).memory.health == 7
    assert (prune(store, Total, keep=1), update(store, Later).memory.health) == (2, 7)


@pytest.mark.parametrize("learned_at_once", [False, True])
def test_matches_of_a_clock_that_was_ahead_are_pruned_before_the_newest(tmp_path, learned_at_once):
    store = Store(tmp_path)
    for n in range(3):
        played(store, 1, id=f"20990101-00000{n}-000abcdef")
    if not learned_at_once:
        update(store, Total)
    newest = played(store, 1)
    assert prune(store, Total, keep=1) == 3
    assert list(store.paths()) == [newest]


def test_a_copy_of_a_home_can_forget_one_match_and_keep_the_rest(tmp_path):
    source, target = Store(tmp_path / "a"), Store(tmp_path / "b")
    ids = [played(source, 2**n) for n in range(3)]
    prune(source, Total, keep=2)
    copy_home(source, target, "duel")
    target.forget(ids[2])
    assert [update(each, Later).memory.health for each in (source, target)] == [7, 3]


def test_a_reader_of_a_home_that_cannot_be_written_still_learns_what_is_new(tmp_path, monkeypatch):
    played(store := Store(tmp_path), 1)
    update(store, Total)
    store.add(header(), pa.table({"health": [10]}))
    monkeypatch.setattr(os, "fsync", full_disk)
    assert (latest(store, Total).memory.health, recall(store, Total).memory.health) == (11, 1)
