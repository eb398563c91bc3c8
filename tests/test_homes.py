"""Homes as earlier releases wrote them. Never edit one: for a new format, add a folder."""

import errno
import json
import shutil
from pathlib import Path

import pytest

from famml_bots.gamebots import DeathmatchMemory
from famml_bots.sc2 import Sc2Memory
from famml_tools.cli import run
from replay_store import Store, latest
from replay_store.format1 import inheritance
from replay_store.snapshots import read_snapshot


@pytest.fixture
def home(tmp_path):
    return shutil.copytree(Path(__file__).parent / "homes" / "format-1", tmp_path / "home")


@pytest.fixture
def famml(home, capsys):
    def call(*arguments):
        assert run([*map(str, arguments), "--home", str(home), "--json"]) == 0
        out, errors = capsys.readouterr()
        assert errors.strip() == ""
        return json.loads(out)

    return call


def test_every_episode_of_format_1_is_read(famml, tmp_path):
    listed = famml("episodes", "list")
    assert [each["game"] for each in listed] == ["sc2"] * 4 + ["ut"] * 3
    lengths = [len(famml("episodes", "show", each["id"])["timeline"]) for each in listed]
    assert lengths == [362, 261, 281, 267, 657, 780, 655]
    assert famml("episodes", "export", "-o", tmp_path / "all.csv")["events"] == sum(lengths)


@pytest.mark.parametrize("flags", [[], ["--rebuild"]])
def test_the_memory_of_format_1_is_restored_or_else_rebuilt(home, famml, flags):
    saved = {path.stem: read_snapshot(path) for path in home.glob("memory/*.arrow")}
    stale = [
        id
        for kind in (Sc2Memory, DeathmatchMemory)
        for id in saved[kind.game]["episodes"]
        if flags or saved[kind.game]["revision"] != kind.revision
    ]
    outcome = famml("consolidate", *flags)
    assert (outcome["episodes"], outcome["total_episodes"]) == (len(stale), 7)
    rules = famml("rules")
    assert "IF minerals >= 400 THEN CommandCenter" in [rule["text"] for rule in rules]
    assert "ShockRifle" in [rule["if"].get("weapon") for rule in rules]


@pytest.mark.parametrize(
    "line", ["consolidate --rebuild", "episodes forget 20270102-045103", "import x", "play ut"]
)
def test_a_home_of_a_newer_format_is_refused_untouched(home, capsys, line):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in home.rglob("*")}

    (home / "famml.json").write_text('{"format": 99}', encoding="utf-8")
    (home / "journal").mkdir()
    (home / "journal" / "later.arrows").write_bytes(b"of a later layout")
    before = contents()
    assert run([*line.split(), "--home", str(home)]) == 1
    assert "upgrade famml" in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize("name", ["format-1-pruned", "format-1-inherited"])
def test_what_only_the_snapshot_of_format_1_holds_outlives_every_rebuild(home, capsys, name):
    """`rules.jsonl` is what that release listed for the home."""
    shutil.rmtree(home)
    shutil.copytree(Path(__file__).parent / "homes" / name, home)
    listed = (home / "rules.jsonl").read_text(encoding="utf-8").splitlines()
    latest = max(home.glob("episodes/sc2/*/*")).stem

    def lost():
        assert run(["rules", "--home", str(home), "--json"]) == 0
        out, errors = capsys.readouterr()
        rules = json.loads(out)
        assert "has lost" not in errors
        return [
            old
            for old in map(json.loads, listed)
            if not any(
                all(new[key] == old[key] for key in ("kind", "engine", "then", "support"))
                and old["if"].items() <= new["if"].items()
                for new in rules
            )
        ]

    assert len(listed) > 40 and lost() == []
    for line in "consolidate", "consolidate --rebuild", f"episodes forget {latest}":
        assert run([*line.split(), "--home", str(home)]) == 0
        assert ("taught stays" in capsys.readouterr().err) == ("forget" in line)
        assert lost() == []


def test_a_home_of_format_1_that_has_its_episodes_unlearns_a_forgotten_one(home, famml):
    ids = [each["id"] for each in famml("episodes", "list")]
    famml("episodes", "forget", *ids)
    assert famml("rules") == []


@pytest.mark.parametrize(("gone", "engine"), [("2027", "practice"), ("1d8f", "replay")])
def test_only_the_part_of_a_snapshot_that_lost_an_episode_is_inherited(gone, engine):
    path = Path(__file__).parent / "homes" / "format-1-inherited" / "memory" / "sc2.arrow"
    saved = read_snapshot(path)
    kept = inheritance(path, [id for id in saved["episodes"] if not id.startswith(gone)])
    part, whole = Sc2Memory(), Sc2Memory()
    part.restore(kept["memory"])
    whole.restore(saved["memory"])
    assert part.rules() == [rule for rule in whole.rules() if rule.engine == engine] != []
    assert len(kept["episodes"]) == {"practice": 5, "replay": 21}[engine]
    assert inheritance(path, saved["episodes"]) is None


@pytest.mark.parametrize("name", ["format-1", "format-1-pruned"])
def test_a_home_of_format_1_answers_the_same_when_it_cannot_be_written(tmp_path, name):
    def refuse():
        raise OSError(errno.EROFS, "Read-only file system")

    source = Path(__file__).parent / "homes" / name
    locked, free = (Store(shutil.copytree(source, tmp_path / each)) for each in "ab")
    locked._upgrade = refuse
    ours, theirs = (latest(store, Sc2Memory).memory for store in (locked, free))
    assert (ours.opponents(), ours.rules()) == (theirs.opponents(), theirs.rules())
    assert ours.opponents()
