import asyncio

import pytest
from sc2.data import AIBuild, Difficulty, Race, Result
from sc2.player import Bot, Computer

from famml_bots.sc2 import FammlBot
from famml_tools.arenas.sc2.versus import play_match


def play(bot, race, versus, style):
    rival = Computer(versus, Difficulty.VeryHard, style)
    outcome = asyncio.run(play_match(Bot(race, bot), rival, seed=0, plan=style.name))
    assert outcome.errors == (None, None)
    return outcome.results[0]


@pytest.mark.parametrize(
    ("race", "versus"),
    [(Race.Terran, Race.Zerg), (Race.Protoss, Race.Terran), (Race.Zerg, Race.Protoss)],
)
def test_each_race_holds_the_hardest_rush_and_destroys_the_last_building(tmp_path, race, versus):
    bot = FammlBot(tmp_path, seed=0)
    assert play(bot, race, versus, AIBuild.Rush) == Result.Victory
    (episode,) = bot.recorder.store.playback()
    noticed = {"seen", "note", "reward", "totals", "ordered", "started", "finished", "died"}
    decisions = [event for event in episode if event["event"] not in noticed]
    assert {e["event"] for e in decisions} == {
        "opening",
        "plan",
        "order",
        "mix",
        "choice",
        "attack",
    }
    assert all(event["rule"] for event in decisions)
