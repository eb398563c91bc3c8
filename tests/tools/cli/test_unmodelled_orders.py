"""Every command that gives a result also says which orders the practice server does not model."""

import json
from pathlib import Path

import pytest

from famml_tools.cli import run

BOT = """
from sc2.bot_ai import BotAI
from sc2.ids.ability_id import AbilityId

class Dancer(BotAI):
    async def on_step(self, iteration):
        if iteration < 3:
            self.workers.first(AbilityId.TAUNT_TAUNT, self.start_location)
        elif iteration == 3:
            await self.client.debug_leave()
"""
TOURNAMENT = """
game = "sc2"
engine = "practice"
matches = 2
game_minutes = 0.05
players = [
    {name = "easy", bot = "builtin", plan = "Proxy"},
    {name = "dancer", bot = "dancer.py:Dancer"},
]
"""
WORDS = "orders that the practice server does not model (TAUNT_TAUNT {}x)"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FAMML_HOME", str(tmp_path / "home"))
    Path("dancer.py").write_text(BOT, "utf-8")
    Path("cup.toml").write_text(TOURNAMENT, "utf-8")


def test_play_and_the_homes_report_say_so(capsys):
    assert (
        run(["play", "sc2", "--bot", "dancer.py", "--engine", "practice", "--plan=DROP", "--json"])
        == 0
    )
    out, err = capsys.readouterr()
    assert json.loads(out)["unmodelled"] == {"TAUNT_TAUNT": 9}
    assert [each["unmodelled"] for each in json.loads(out)["matches"]] == [{"TAUNT_TAUNT": 3}] * 3
    assert json.loads(out)["matches"][0]["opponent"] == "Computer Easy Drop Random"
    assert err.count(WORDS.format(3)) == 3
    assert run(["report"]) == 0
    page = Path("report.html").read_text("utf-8")
    assert (page.count(WORDS.format(9)), page.count(WORDS.format(3))) == (1, 3)


def test_a_tournament_says_so_and_lets_no_debug_command_through(capsys):
    assert run(["tournament", "cup.toml"]) == 0
    assert f"dancer may mislead: it gave 6 {WORDS.format(6)}" in capsys.readouterr().out
    assert run(["tournament", "cup.toml", "--json"]) == 0
    results = json.loads(capsys.readouterr().out)
    assert results["unmodelled"] == {"TAUNT_TAUNT": 6}
    told = {each["name"]: (each["ties"], each["unmodelled"]) for each in results["standings"]}
    assert told == {"dancer": (2, {"TAUNT_TAUNT": 6}), "easy": (2, {})}
    assert run(["report"]) == 0
    page = Path("report.html").read_text("utf-8")
    assert (page.count(WORDS.format(6)), page.count(WORDS.format(3))) == (1, 2)
