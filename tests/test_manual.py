"""The manual's examples, as they are written, in matches that are cut short."""

import asyncio
import inspect
import json
import re
import shlex
from pathlib import Path
from zipfile import ZipFile

import pytest
import sc2.main
from sc2.data import Race
from sc2.player import Bot, Computer

from famml_bots.game import Setting
from famml_tools.arenas.sc2.versus import play_match
from famml_tools.cli import run
from famml_tools.games.sc2 import StarCraft, launching
from famml_tools.ladder import wheels
from famml_tools.tournament.plan import read_plan
from replay_store import Store

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    return [shlex.split(each, comments=True)[1:] for each in lines if each.startswith("famml ")]


def played(page, number, race=Race.Terran):
    exec(blocks(page, "python")[number].replace("240", "2"), names := {})
    bot = names["MyBot"]()
    asyncio.run(play_match(Bot(race, bot), Computer(Race.Zerg), seed=0, limit=3))
    return bot


def keys(document):
    """Those of the document, and of each object in its lists."""
    for each in document if isinstance(document, list) else [document]:
        for key, value in each.items() if isinstance(each, dict) else ():
            yield key
            yield from keys(value) if isinstance(value, list) else ()


def keys_missing_from_the_help(words, capsys):
    assert run([*words, "--json"]) == 0, words
    document = json.loads(capsys.readouterr().out)
    for each in (words, ["rules"]):  # The help of other commands points to that of rules.
        run([*each, "--help"])
    return set(keys(document)) - set(re.findall(r"\w+", capsys.readouterr().out))


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delenv("FAMML_HOME", raising=False)


def test_the_first_guide_leads_from_an_empty_folder_to_an_upload(monkeypatch, capsys):
    monkeypatch.delenv("SC2PATH", raising=False)
    monkeypatch.setattr(launching, "is_found", lambda: False)
    monkeypatch.setitem(StarCraft.settings, "game_minutes", Setting(1 / 3))
    monkeypatch.setattr(wheels, "fetch", lambda extras, folder: {})
    Path("my_bot.py").write_text(blocks("your-bot.md", "python")[0], "utf-8")
    for words in commands("your-bot.md"):
        assert run(words) == 0, words
    out, err = capsys.readouterr()
    assert "absent  game" in out and "1 decision rule learned" in out
    assert re.findall("Opening: (.*)", err) == ["stay home", "worker rush"]
    with ZipFile("ladder.zip") as upload:
        assert {"run.py", "my_bot.py", "famml-upload/memory.arrow"} <= {*upload.namelist()}


def test_the_bot_of_the_readme_plays_and_is_remembered():
    bot = played("../README.md", 0)
    assert [each.result for each in Store().headers()] == ["tie"]
    assert bot.plan == "macro" and not bot.needs_turrets


def test_the_bot_that_asks_about_the_opponent_fears_nothing_at_the_start():
    bot = played("your-bot.md", 1)
    assert not (bot.needs_bunker or bot.needs_turrets or bot.needs_scan)
    assert bot.turret_price.minerals == 100


def test_the_bot_that_follows_a_build_order_makes_workers():
    bot = played("your-bot.md", 2, Race.Protoss)
    assert bot.supply_used == 13 and not bot.recorder.follower.dropped


def test_the_bot_of_the_page_on_decisions_chooses_in_mid_match():
    bot = played("decisions.md", 0)
    assert (bot.plan, bot.wave) == ("macro", 20)


def test_the_analysts_commands_run_and_their_help_names_every_json_key(make_replay, capsys):
    Path("FOLDER").mkdir()
    for file in ("game.SC2Replay", "FOLDER/game.SC2Replay"):
        Path(file).write_bytes(make_replay())
    exec(*blocks("replays.md", "python"), names := {})
    assert "Acropolis LE" in capsys.readouterr().out
    for words in commands("replays.md") + commands("review.md"):
        words = [each.replace("NAME", names["replay"].players[0].name) for each in words]
        assert not keys_missing_from_the_help(words, capsys), words


def test_the_deathmatch_bot_of_the_guide_plays(capsys):
    Path("hunter.py").write_text(*blocks("deathmatch.md", "python"), "utf-8")
    words = [*commands("deathmatch.md")[-1], "--seed", "1"]
    assert "hunter.py:Hunter" in words and not keys_missing_from_the_help(words, capsys)


def test_our_bot_plays_from_a_users_script(monkeypatch):
    signature = inspect.signature(sc2.main.run_game)

    def run_game(*args, **kwargs):
        players = signature.bind(*args, **kwargs).arguments["players"]
        asyncio.run(play_match(*players, seed=0, limit=3))

    monkeypatch.setattr(sc2.main, "run_game", run_game)
    monkeypatch.setattr("sc2.maps.get", str)
    exec(*blocks("famml-bot.md", "python"), {})
    assert [each.players[0]["race"] for each in Store("my-home").headers()] == ["Protoss"]


def test_each_tournament_file_of_the_manual_is_valid():
    for name in ("new/my_bot.py", "old/my_bot.py"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("class Mine(BotAI): ...", "utf-8")
    kinds = []
    for text in blocks("tournaments.md", "toml"):
        Path("night.toml").write_text(text, "utf-8")
        kinds.append([player.kind for player in read_plan("night.toml")[0].players])
    assert kinds == [["python", "builtin"], ["python", "python"]]
