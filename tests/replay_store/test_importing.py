import io
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from replay_store import Store, import_replays


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "home")


@pytest.fixture
def games(make_replay):
    return [make_replay(map=f"Map {number}") for number in range(12)]


def maps(store):
    return sorted(header.map for header in store.headers())


def test_folders_and_packs_are_searched_in_any_letter_case(tmp_path, store, games):
    deep = tmp_path / "in" / "Saison é" / "week 1"
    deep.mkdir(parents=True)
    (deep / "a.sc2replay").write_bytes(games[0])
    (deep.parent / "b.SC2REPLAY").write_bytes(games[1])
    (deep / "._a.sc2replay").write_bytes(b"metadata")
    (deep / "notes.txt").write_bytes(b"gg")
    with zipfile.ZipFile(deep / "pack.ZIP", "w", zipfile.ZIP_DEFLATED) as pack:
        pack.writestr("finals/c.SC2Replay", games[2])
        pack.writestr("__MACOSX/finals/._c.SC2Replay", b"metadata")
    outcome = import_replays(store, [tmp_path / "in"])
    assert (outcome.imported, outcome.duplicates, outcome.refused) == (3, 0, [])
    assert maps(store) == ["Map 0", "Map 1", "Map 2"]


def test_duplicates_are_told_by_content(tmp_path, store, games):
    for name in "abc":
        (tmp_path / f"{name}.SC2Replay").write_bytes(games[0])
    first = import_replays(store, [tmp_path])
    (tmp_path / "a.SC2Replay").write_bytes(games[1])
    second = import_replays(store, [tmp_path])
    assert [(each.imported, each.duplicates) for each in (first, second)] == [(1, 2), (1, 2)]


def test_an_interrupted_import_goes_on(tmp_path, store, games):
    for number, data in enumerate(games):
        (tmp_path / f"{number}.SC2Replay").write_bytes(data)

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_replays(store, [tmp_path], interrupt)
    before, steps = len(store.paths()), []
    outcome = import_replays(store, [tmp_path], lambda *step: steps.append(step))
    assert before and (outcome.duplicates, outcome.imported) == (before, 12 - before)
    assert steps == [(done, 12) for done in range(1, 13)]
    assert len(set(maps(store))) == 12


def test_what_cannot_be_read_is_refused_by_name_and_the_rest_comes_in(tmp_path, store, games):
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.SC2Replay").write_bytes(games[0][:-40])
    (tmp_path / "good.SC2Replay").write_bytes(games[1])
    (tmp_path / "broken.zip").write_bytes(b"PK not a pack")
    with zipfile.ZipFile(tmp_path / "rotten.zip", "w") as pack:
        pack.writestr("a.SC2Replay", games[2])
    rotten = (tmp_path / "rotten.zip").read_bytes().replace(b"MPQ\x1a", b"MPQ\x00")
    (tmp_path / "rotten.zip").write_bytes(rotten)
    names = ["empty", "cut.SC2Replay", "missing", "broken.zip", "rotten.zip", "good.SC2Replay"]
    outcome = import_replays(store, [tmp_path / name for name in names])
    assert maps(store) == ["Map 1"]
    words = ["holds no", "replay", "no such file", "zip pack", "zip pack"]
    for refusal, name, word in zip(outcome.refused, names[:-1], words, strict=True):
        assert name in refusal["path"] and word in refusal["reason"]


def test_a_pattern_that_the_shell_left_is_expanded(tmp_path, store, games):
    for name, data in zip(["a1", "a2", "[b]", "b"], games, strict=False):
        (tmp_path / f"{name}.SC2Replay").write_bytes(data)
    given = [tmp_path / "a*.SC2Replay", tmp_path / "[b].SC2Replay", "~no-such-user/*.SC2Replay"]
    outcome = import_replays(store, given)
    assert maps(store) == ["Map 0", "Map 1", "Map 2"]
    assert len(outcome.refused) == 1


@pytest.mark.parametrize("kind", [str, Path])
def test_one_path_needs_no_list(tmp_path, store, games, kind, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.SC2Replay").write_bytes(games[0])
    outcome = import_replays(store, kind("a.SC2Replay"))
    assert (outcome.imported, outcome.refused) == (1, [])
    (id,) = store.paths()
    assert [header.map for header in store.headers(id)] == ["Map 0"]


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as pack:
        for name, data in members.items():
            pack.writestr(name, data)
    return file.getvalue()


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such limit to set")
def test_more_zips_than_may_be_open_at_once_are_imported_and_predicted(tmp_path, games):
    for number in range(200):
        (tmp_path / f"{number}.zip").write_bytes(zipped({"a.SC2Replay": games[number % 12]}))
    script = """if True:
        import resource, sys
        from famml_tools.cli import run
        resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))
        sys.exit(run(["import", ".", "--workers", "4"]) or run(["predict", "."]))"""
    command = [sys.executable, "-c", script]
    environment = os.environ | {"FAMML_HOME": "home"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert len(maps(Store(tmp_path / "home"))) == 12
    assert done.stdout.count("Ada (Terran)") == 200


def test_a_zip_in_a_pack_is_read_or_named(tmp_path, store, games, monkeypatch):
    monkeypatch.setattr("replay_store.sources.MAX_INNER_PACK_BYTES", 50_000)
    group = zipped({"b.SC2Replay": games[1], "deep.zip": zipped({"c.SC2Replay": games[2]})})
    members = {
        "day 1.ZIP": zipped({"a.SC2Replay": games[0], "group.zip": group}),
        "__MACOSX/._day 1.ZIP": b"metadata",
        "broken.zip": b"PK not a pack",
        "large.zip": bytes(50_001),
        "d.SC2Replay": games[3],
    }
    (pack := tmp_path / "pack.zip").write_bytes(zipped(members))
    refused = import_replays(store, pack).refused
    assert maps(store) == ["Map 0", "Map 1", "Map 3"]
    expected = {
        f"{pack}/day 1.ZIP/group.zip/deep.zip": "at most 3 deep",
        f"{pack}/broken.zip": "cannot be read",
        f"{pack}/large.zip": "may have at most",
    }
    assert [each["path"] for each in refused] == list(expected)
    assert all(expected[each["path"]] in each["reason"] for each in refused)
