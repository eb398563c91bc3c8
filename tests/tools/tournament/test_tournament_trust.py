"""A tournament keeps the user's files, and rates only the code that it began with."""

import json
import os
import shutil
from pathlib import Path

import pytest

from famml_bots.game import games
from famml_tools.cli import run
from famml_tools.report import write_report
from famml_tools.tournament.folder import Folder
from replay_store import Store, update

HOMES = Path(__file__).parents[2] / "homes"
BOT = """
class Bot:
    async def play(self, client):
        async for world in client:
            if world.time > 1:
                import helper
                helper.act()
"""
FILE = """
game = "ut"
matches = 2
trials = 1
players = [{name = "one", bot = "bot.py:Bot"}, {name = "other", bot = "membot"}]
"""
LATE_CRASH = "def act(calls=[]):\n    calls.append(1)\n    if calls[3:]: raise KeyError('old')"
NIGHT = Path("tournaments/night")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files, folder=Path()):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8", newline="\n")


def project(file=FILE):
    return {"night.toml": file, "bot.py": BOT, "helper.py": "def act(): pass"}


def play(*options, file="night.toml"):
    return run(["tournament", str(file), "--home", ".", *options])


def records():
    return Folder(NIGHT).results().records


def test_the_users_files_in_the_tournaments_folder_outlast_its_start_and_a_fresh_one():
    mine = project() | {"logs/notes.txt": "a", "players/other/run.py": "b", "replays/x.txt": "c"}
    write(mine, NIGHT)
    assert play(file=NIGHT / "night.toml") == 0
    before = set(Store(NIGHT / "players/other").paths())
    assert play("--fresh", file=NIGHT / "night.toml") == 0
    after = set(Store(NIGHT / "players/other").paths())
    assert (len(before), len(after), before & after) == (2, 2, set())
    assert {name: (NIGHT / name).read_text("utf-8") for name in mine} == mine


@pytest.mark.parametrize(
    "name", ["standings.csv", "plan.json", "logs/1.txt", "players/one/data.zip", "../night.lock"]
)
def test_a_file_of_the_users_where_a_result_would_go_stops_the_tournament(name, capsys):
    write(project() | {NIGHT / name: "mine"})
    assert play("--fresh") == 2
    assert f"{Path(name).name} is not this tournament's" in capsys.readouterr().err
    assert (NIGHT / name).read_text("utf-8") == "mine"


def test_a_fresh_start_keeps_a_match_that_the_user_played_into_a_players_home(capsys):
    write(project())
    assert play() == 0
    home = NIGHT / "players/other"
    assert run(["play", "ut", "--matches", "1", "--trials", "1", "--home", str(home)]) == 0
    assert play("--fresh") == 2
    assert "is not this tournament's" in capsys.readouterr().err
    assert (len(Store(home).paths()), len(records())) == (3, 2)


def test_a_deathmatch_bot_that_cannot_start_leaves_the_earlier_results(capsys):
    write(project())
    assert play() == 0
    write({"bot.py": BOT.replace("        async for", "        import numpi\n        async for")})
    assert play("--fresh") == 2
    assert "cannot start: it crashed with ModuleNotFoundError" in capsys.readouterr().err
    assert [each.status for each in records()] == ["played"] * 2


def test_each_bot_has_its_own_helper_even_if_it_is_imported_in_a_step():
    text = FILE.replace("bot.py", "new/bot.py").replace("membot", "old/bot.py:Bot")
    write({"night.toml": text, "new/bot.py": BOT, "old/bot.py": BOT})
    write({"new/helper.py": "def act(): pass", "old/helper.py": LATE_CRASH})
    assert play() == 0
    texts = [each.text for each in records()]
    assert texts == ["one beat other, who crashed with KeyError: 'old'"] * 2


def test_a_changed_helper_stops_a_resumed_tournament_and_another_file_does_not(capsys):
    write(project() | {"analysis.py": ""})
    assert play() == 0
    write({"night.toml": FILE.replace("= 2", "= 3"), "helper.py": "def act(): return 1"})
    assert play() == 2
    assert "helper.py has changed since this tournament began" in capsys.readouterr().err
    assert len(records()) == 2
    write({"helper.py": project()["helper.py"], "analysis.py": "print(1)"})
    assert play() == 0
    assert len(records()) == 3


def test_a_helper_that_changes_while_the_tournament_runs_stops_it(monkeypatch, capsys):
    write(project())
    monkeypatch.setattr(
        "famml_tools.cli.tournament.tell",
        lambda line: line.startswith("Match 1") and write({"helper.py": "def act(:"}),
    )
    assert play() == 2
    assert "helper.py has changed" in capsys.readouterr().err
    assert len(records()) == 1


def test_an_inherited_home_can_be_rebuilt_and_is_no_part_of_the_results():
    shutil.copytree(HOMES / "format-1", "trained")
    write(project(FILE.replace('"membot"', '"membot", home = "trained"')))
    assert play() == play("--fresh") == 0
    home, own = Store(NIGHT / "players/other"), records()[0].episodes[1]
    inherited = set(Store("trained").paths("ut"))
    home.forget(own)
    learned = update(home, games()["ut"].memory, rebuild=True).episodes
    assert (len(inherited), set(learned) - inherited) == (3, {records()[1].episodes[0]})
    assert inherited < set(learned)
    assert write_report("report.html", ".", "night") == 2


@pytest.fixture
def first_release():
    """A tournament of `project()` as the first release left it, in a home of its own."""
    write(project())
    os.utime("helper.py", (0, 0))
    shutil.copytree(HOMES / "tournament-1", NIGHT)


@pytest.mark.usefixtures("first_release")
def test_a_tournament_of_the_first_release_reports_goes_on_and_starts_over(capsys):
    assert write_report("report.html", ".") == 2
    write({"night.toml": FILE.replace("= 2", "= 3"), NIGHT / "logs/notes.txt": "mine"})
    assert play("--json") == 0
    assert json.loads(capsys.readouterr().out)["matches"] == 3
    old = set(Store(NIGHT / "players/other").paths())
    assert play("--fresh") == 0
    assert old.isdisjoint(Store(NIGHT / "players/other").paths())
    assert (NIGHT / "logs/notes.txt").read_text("utf-8") == "mine"


@pytest.mark.usefixtures("first_release")
@pytest.mark.parametrize("name", ["bot.py", "helper.py"])
def test_a_tournament_of_the_first_release_does_not_go_on_with_changed_code(name, capsys):
    write({name: project()[name] + "\n# changed", "night.toml": FILE.replace("= 2", "= 3")})
    os.utime(NIGHT / "versions.json", (1, 1))
    assert play() == 2
    assert "has changed since this tournament began" in capsys.readouterr().err
