"""The manual's examples for StarCraft II, as they are written, in matches that are cut short."""

import asyncio
import inspect
import re
import shlex
from pathlib import Path
from zipfile import ZipFile

import pytest
import sc2.main
from sc2.data import Race
from sc2.player import Bot, Computer
from typer.main import get_command

from famml_bots.game import Setting
from famml_tools.arenas.sc2.versus import play_match
from famml_tools.cli import add_games, app, run
from famml_tools.games.sc2 import StarCraft, launching
from famml_tools.ladder import wheels
from famml_tools.tournament.plan import read_plan
from replay_store import Store

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delenv("FAMML_HOME", raising=False)


def test_the_tutorial_leads_from_an_empty_folder_to_an_upload(monkeypatch, capsys):
    monkeypatch.delenv("SC2PATH", raising=False)
    monkeypatch.setattr(launching, "is_found", lambda: False)
    monkeypatch.setitem(StarCraft.settings, "game_minutes", Setting(1 / 3))
    monkeypatch.setattr(wheels, "fetch", lambda extras, folder: {})
    Path("my_bot.py").write_text(*blocks("tutorial.md", "python"), "utf-8")
    for line in "".join(blocks("tutorial.md", "sh")).splitlines():
        assert run(shlex.split(line)[1:]) == 0, line
    out, err = capsys.readouterr()
    assert "absent  game" in out and "IF minerals >= 50 AND supply >= 1 THEN SCV" in out
    assert re.findall("Opening: (.*)", err) == ["stay home", "worker rush"]
    with ZipFile("ladder.zip") as upload:
        assert {"run.py", "my_bot.py", "famml-upload/memory.arrow"} <= {*upload.namelist()}


def test_the_bot_of_the_how_to_plays_and_asks_memory_all_that_the_page_shows():
    exec(blocks("your-bot.md", "python")[0], names := {})
    bot = names["MyBot"]()
    asyncio.run(play_match(Bot(Race.Terran, bot), Computer(Race.Zerg), seed=0, limit=3))
    assert [each.result for each in Store().headers()] == ["tie"]
    assert bot.plan == "macro" and not bot.wants_turrets
    assert bot.memory.price("MissileTurret").minerals == 100


def test_the_bot_of_the_page_on_decisions_chooses_in_mid_match():
    exec(blocks("decisions.md", "python")[0].replace("240", "2"), names := {})
    bot = names["MyBot"]()
    asyncio.run(play_match(Bot(Race.Terran, bot), Computer(Race.Zerg), seed=0, limit=3))
    assert (bot.plan, bot.wave) == ("macro", 20)


def test_our_bot_plays_from_a_users_script(monkeypatch):
    signature = inspect.signature(sc2.main.run_game)

    def run_game(*args, **kwargs):
        players = signature.bind(*args, **kwargs).arguments["players"]
        asyncio.run(play_match(*players, seed=0, limit=3))

    monkeypatch.setattr(sc2.main, "run_game", run_game)
    monkeypatch.setattr("sc2.maps.get", str)
    exec(*blocks("playing.md", "python"), {})
    assert [each.players[0]["race"] for each in Store("my-home").headers()] == ["Protoss"]


def test_each_tournament_file_of_the_manual_is_valid():
    for name in ("new_bot.py", "old_bot.py", "new/my_bot.py", "old/my_bot.py"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("class Mine(BotAI): ...", "utf-8")
    kinds = []
    for text in blocks("tournaments.md", "toml"):
        Path("night.toml").write_text(text, "utf-8")
        kinds.append([player.kind for player in read_plan("night.toml")[0].players])
    assert kinds == [["python", "builtin"], ["python", "python"], ["python", "python"]]


def test_the_reference_names_every_command_and_option():
    def words(command):
        yield from (option.opts[0] for option in command.params if option.opts[0][0] == "-")
        for name, each in getattr(command, "commands", {}).items():
            yield from (name, *words(each))

    add_games()
    page = (DOCS / "commands.md").read_text("utf-8")
    assert [word for word in words(get_command(app)) if word not in page] == []
