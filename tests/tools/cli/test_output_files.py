"""A command that writes where it is told replaces only its own kind of output."""

import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from matplotlib.figure import Figure

from famml_bots.sc2 import starter
from famml_tools.cli import run
from famml_tools.outputs import is_picture, is_starter

HOME = Path(__file__).parents[2] / "homes" / "format-1"
TOADS = ["experiment", "toads", "--runs", "1", "--trials", "2"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FAMML_HOME", "home")
    return shutil.copytree(HOME, tmp_path / "home")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["report", "-o", "night.toml"], "night.toml"),
        (["report"], "report.html"),
        (["starter"], "starter.arrow"),
        ([*TOADS, "-o", "holiday.png"], "holiday.png"),
        (TOADS, "home/experiments/toads.png"),
    ],
)
def test_a_file_of_the_users_is_left_as_it_is(command, name, capsys):
    (path := Path(name)).parent.mkdir(exist_ok=True)
    path.write_bytes(b"mine")
    assert run(command) == 2
    told = capsys.readouterr()
    assert f"{path} is not a" in told.err
    assert (told.out, path.read_bytes()) == ("", b"mine")


@pytest.mark.parametrize(
    "command",
    [
        ["report", "-o", "home/episodes/new/page.html"],
        ["starter", "-o", "home/memory/new.arrow"],
        ["episodes", "export", "-o", "home/episodes/sc2/play/new.parquet"],
        [*TOADS, "-o", "home/episodes/../memory/curves.png"],
        ["serve", "sc2", "--install", "home/journal"],
    ],
)
def test_nothing_is_written_among_a_homes_own_files(command, home, capsys):
    before = set(home.rglob("*"))
    assert run(command) == 2
    assert "is a home's own" in capsys.readouterr().err
    assert set(home.rglob("*")) == before


def test_a_report_replaces_a_report():
    assert run(["report"]) == 0
    with Path("report.html").open("ab") as page:
        page.write(b"stale")
    assert run(["report"]) == 0
    assert b"stale" not in Path("report.html").read_bytes()[-10:]


@pytest.mark.parametrize("name", ["a.png", "a.svg", "a.PDF"])
def test_a_picture_replaces_an_experiments_but_no_other_chart(name):
    Figure().savefig(name)
    assert run([*TOADS, "-o", name]) == 2
    Figure(figsize=(11, 4.5), dpi=120).savefig(name)  # As the first release drew two charts.
    old = Path(name).read_bytes()
    assert run([*TOADS, "-o", name]) == 0
    assert Path(name).read_bytes() != old
    assert is_picture(Path(name))


def test_a_copy_of_a_homes_memory_is_not_taken_for_a_starter(home):
    assert is_starter(starter.PATH)
    assert not any(is_starter(home / "memory" / name) for name in ("sc2.arrow", "ut.arrow"))


@pytest.mark.parametrize("name", ["all.parquet", "all.CSV"])
def test_an_export_replaces_an_export(name, home):
    first = min(home.glob("episodes/*/*/*.parquet")).stem
    assert run(["episodes", "export", first, "-o", name]) == 0
    size = Path(name).stat().st_size
    assert run(["episodes", "export", "-o", name]) == 0
    assert Path(name).stat().st_size > size


def test_an_export_replaces_no_episode_and_no_other_table(home):
    episode = min(home.glob("episodes/*/*/*.parquet"))
    Path("mine.csv").write_bytes(b"episode,engine,version,map,result,my notes\n")
    Path("cut.parquet").write_bytes(b"PAR1")
    columns = {name: ["mine"] for name in ("episode", "engine", "version", "map", "result")}
    pq.write_table(pa.table(columns), "mine.parquet")
    kept = [
        episode,
        shutil.copy(episode, "copy.parquet"),
        "mine.csv",
        "cut.parquet",
        "mine.parquet",
    ]
    for path in map(Path, kept):
        before = path.read_bytes()
        assert run(["episodes", "export", "-o", str(path)]) == 2
        assert path.read_bytes() == before
