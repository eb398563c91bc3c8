"""The contract of a game: famml's own two keep it, and a third needs no edit to famml."""

import json
import os
import tomllib
from pathlib import Path

import pytest

from famml_bots.game import GameError, check_game, games
from famml_tools.cli import GROUPS, add_games, run
from replay_store import Store

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "roshambo"
NIGHT = """
game = "roshambo"
matches = 4
rounds = 100
format = "gauntlet"
players = [
    {name = "computer", bot = "builtin"},
    {name = "trained", bot = "famml", memory = "frozen", home = "famml-home"},
    {name = "misled", bot = "famml", memory = "frozen", home = "misled"},
    {name = "cheat", bot = "cheat.py:Cheat"},
]
"""
CHEAT = """
class Cheat:
    def __init__(self, memory): ...
    def throw(self, last): return "dynamite"
"""


@pytest.fixture
def third(tmp_path, monkeypatch, capsys):
    """Installs the example as pip would, by the entry point in its own `pyproject.toml`."""
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text("utf-8"))["project"]
    ((name, target),) = project["entry-points"]["famml.games"].items()
    (info := tmp_path / "site" / "famml_roshambo-0.1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: 0.1.0\n", "utf-8")
    (info / "entry_points.txt").write_text(f"[famml.games]\n{name} = {target}\n", "utf-8")
    for folder in (info.parent, EXAMPLE):
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FAMML_HOME", raising=False)
    monkeypatch.setattr(GROUPS["play"], "registered_commands", [])

    def famml(*arguments):
        assert run([*arguments, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    games.cache_clear(), add_games.cache_clear()
    yield famml
    games.cache_clear(), add_games.cache_clear()


@pytest.mark.parametrize(("name", "brief"), [("sc2", {"game_minutes": 1}), ("ut", {"trials": 3})])
def test_famml_own_games_keep_the_contract(name, brief):
    check_game(games()[name], **brief)


@pytest.mark.usefixtures("third")
@pytest.mark.parametrize(
    ("flaw", "told"),
    [
        ({}, None),
        ({"kinds": ["custom"]}, "`kinds` must name every kind"),
        ({"engines": {}}, "it must give `engines`"),
        ({"name": "janken"}, "must be its `name`"),
        ({"play": lambda game, match: None}, "must call `match.decide`"),
        ({"play": lambda game, match: match.decide(0)}, "a match is one episode"),
        ({"tell": lambda game, header, events: (["one"], [[1, 2]])}, "must fill each column"),
    ],
)
def test_the_check_passes_the_example_and_names_a_flaw(flaw, told):
    game = type("Flawed", (type(games()["roshambo"]),), flaw)()
    if told is None:
        return check_game(game)
    with pytest.raises(GameError, match=told):
        check_game(game)


def test_a_third_game_plays_learns_is_taught_rated_and_reported(third):
    played = third("play", "roshambo", "--matches", "3", "--rounds", "100", "--seed", "1")
    assert [each["result"] for each in played["matches"][1:]] == ["victory"] * 2
    assert third("consolidate", "--rebuild")["episodes"] == 3
    best = sorted(third("rules", "habit"), key=lambda rule: -rule["support"])[:3]
    assert {rule["text"] for rule in best} == {
        "IF last = rock THEN next = paper",
        "IF last = paper THEN next = scissors",
        "IF last = scissors THEN next = rock",
    }
    for last, lie in ("rock", "scissors"), ("paper", "rock"), ("scissors", "paper"):
        third("teach", f"IF last = {last} THEN next = {lie}", "--home", "misled")

    Path("night.toml").write_text(NIGHT, "utf-8")
    Path("cheat.py").write_text(CHEAT, "utf-8")
    standings = {each["name"]: each for each in third("tournament", "night.toml")["standings"]}
    assert (standings["trained"]["wins"], standings["misled"]["wins"]) == (4, 0)
    assert standings["cheat"]["forfeits"] == 4
    assert third("report")["matches"] == 12 + 3
    assert "Rock, paper, scissors" in Path("report.html").read_text("utf-8")


def test_the_example_is_short_and_is_the_one_that_the_how_to_shows():
    files = [(EXAMPLE / name).read_text("utf-8") for name in ("roshambo.py", "pyproject.toml")]
    assert sum(each.count("\n") for each in files) < 100
    assert all(each in (ROOT / "docs" / "your-game.md").read_text("utf-8") for each in files)


def test_a_game_that_cannot_be_loaded_is_one_line(third, capsys):
    Path("site/famml_roshambo-0.1.0.dist-info/entry_points.txt").write_text(
        "[famml.games]\nlost = no_such_module:Game\n", "utf-8"
    )
    assert run(["rules"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "cannot load the game no_such_module:Game" in line


def test_a_rule_that_fits_two_games_needs_the_game_named(third, monkeypatch, capsys):
    game = games()["roshambo"]
    twin = type("Twin", (type(game),), {"memory": type("M", (game.memory,), {"game": "twin"})})
    monkeypatch.setitem(games(), "twin", twin())
    rule = "IF last = rock THEN next = rock"
    assert run(["teach", rule]) == 2
    assert "roshambo and twin: choose one with --game" in capsys.readouterr().err
    third("teach", rule, "--game", "twin")
    assert [each.game for each in Store().headers()] == ["twin"]
