"""Rushes, proxies and all-ins: the rule, and how they are told from sightings."""

import asyncio
import json

import pytest
from sc2.bot_ai import BotAI
from sc2.data import AIBuild, Difficulty, Race
from sc2.player import Bot, Computer

from famml_bots.sc2 import Remembering, Sc2Memory
from famml_bots.sc2.knowledge.tactics import Made, tactics_of
from famml_bots.sc2.scouted import Scouted
from famml_tools.arenas.sc2.versus import play_match
from famml_tools.cli import run
from replay_store import Store, update

GROWING = {0: 12, 30: 14, 50: 16, 240: 40}


@pytest.mark.parametrize(
    ("race", "made", "seconds", "tactics"),
    [
        ("Terran", [("Barracks", 40), ("CommandCenter", 100), ("Barracks", 110)], 600, []),
        ("Terran", [("Barracks", 40), ("Barracks", 55), ("CommandCenter", 200)], 600, ["rush"]),
        ("Terran", [("Barracks", 40, "proxy")], 200, ["rush", "proxy", "all-in"]),
        ("Terran", [("Barracks", 40), ("Factory", 90)], 600, ["all-in"]),
        ("Terran", [("Barracks", 40), ("Factory", 90)], 200, []),
        ("Protoss", [("Gateway", 40), ("Nexus", 90), ("Stargate", 130, "proxy")], 600, ["proxy"]),
        ("Protoss", [("Pylon", 50, "proxy"), ("Gateway", 60), ("Nexus", 90)], 600, []),
        ("Zerg", [("SpawningPool", 18), ("Hatchery", 90)], 600, ["rush"]),
        ("Zerg", [("SpawningPool", 52), ("Hatchery", 80)], 600, []),
    ],
)
def test_a_whole_game_is_named_as_a_player_would(race, made, seconds, tactics):
    assert tactics_of(race, [Made(*each) for each in made], GROWING, seconds) == tactics


@pytest.fixture
def predict(tmp_path, capsys):
    def call(seen, code=0):
        line = ["predict", "--seen", seen, "--versus", "zerg", "--home", str(tmp_path), "--json"]
        assert run(line) == code
        out, errors = capsys.readouterr()
        return errors if code else json.loads(out)

    return call


def test_three_early_barracks_foretell_marines_and_one_foretells_hellions(predict):
    three, one = predict("3xBarracks@1:05"), predict("Barracks@1:05")
    assert three["tactics"]["rush"] > 0.9 and one["tactics"]["rush"] < 0.2
    assert three["units"]["Marine"] > 0.8 > 0.5 > three["units"]["Hellion"]
    assert one["units"]["Hellion"] > 0.8
    assert predict("Barracks@1:05,Barracks@1:05,barracks@65") == three


def test_an_army_that_is_too_large_for_its_time_is_a_rush_with_no_building_seen(predict):
    army, few = (predict(f"{count}xMarine@3:05")["tactics"]["rush"] for count in (15, 4))
    assert army > 0.9 and few < 0.6


def test_the_place_of_a_sighting_counts_and_so_does_an_empty_main(predict):
    assert predict("Barracks@1:00/proxy")["tactics"]["proxy"] == 1
    assert predict("3 Barracks@1:05/main")["tactics"]["proxy"] < 0.1
    usual = predict("Depot@1:15/main,Barracks@1:15/main,Refinery@1:15/main")
    empty = predict("Depot@1:15/main,nothing@1:10/natural")
    assert usual["tactics"]["proxy"] < 0.05 and empty["tactics"]["proxy"] > 0.8
    assert empty["has"]["Barracks"] > 0.9


@pytest.mark.parametrize(
    ("seen", "complaint"),
    [
        ("Barracks@1:00/moon", "main, natural, proxy"),
        ("Barracks@1:00,nothing@1:00", "needs a place"),
        ("nothing@1:00/main", "shows the race"),
        ("0xBarracks@1:00", "a count from 1"),
        ("3x@1:00", "needs a name"),
    ],
)
def test_a_wrong_place_or_count_gets_one_line(predict, seen, complaint):
    errors = predict(seen, code=2)
    assert complaint in errors and errors.count("\n") == 1


def test_how_far_a_pool_has_come_tells_a_rush_from_a_safe_opening():
    def rush(progress):
        seen = Scouted.of({"nothing": [(55, "natural")]})
        seen.add_building("SpawningPool", 60, "main", progress, 46)
        return Sc2Memory().with_starter().infer("Zerg", "Protoss", seen, 60).tactics["rush"]

    assert rush(0.9) > 0.8 and rush(0.2) < 0.5


def test_a_second_pylon_that_comes_when_the_third_should_says_that_one_is_elsewhere():
    def proxy(second_pylon):
        seen = Scouted.of({"nothing": [(145, "natural"), (142, "main")]})
        built = [("Pylon", 18), ("Gateway", 38), ("Assimilator", 47), ("Assimilator", 55)]
        built += [("Gateway", 69), ("CyberneticsCore", 85), ("Pylon", second_pylon)]
        for name, second in built:
            seen.add_building(name, second + 5, "main", 0.25, 20)
        return Sc2Memory().with_starter().infer("Protoss", "Protoss", seen, 150).tactics["proxy"]

    assert proxy(135) > 0.5 > proxy(96)


def test_a_memory_without_replays_claims_no_tactic():
    assert Sc2Memory().infer("Terran", "Zerg", {"Barracks": [60] * 3}, 60).tactics == {}


class Scout(Remembering, BotAI):
    def __init__(self, home):
        self.memory_home = home

    async def on_start(self):
        self.client.game_step, main = 16, self.enemy_start_locations[0]
        for offset in [(9, 0), (0, 9), (-9, 0), (0, -9)] * 4:
            self.workers[0].move(main.offset(offset), queue=True)

    async def on_step(self, iteration):
        self.rush = self.memory.suspects("rush")


@pytest.mark.parametrize("style", ["Rush", "Macro"])
def test_a_bot_that_scouts_knows_a_rush_and_remembers_it_of_the_opponent(tmp_path, style):
    bot, rival = Scout(tmp_path), Computer(Race.Terran, Difficulty.VeryHard, AIBuild[style])
    match = play_match(Bot(Race.Zerg, bot), rival, seed=0, limit=110, plan=style)
    assert asyncio.run(match).errors[0] is None
    assert (bot.rush > 0.5) == (style == "Rush") and "main" in bot.memory.seen.looks
    (profile,) = update(Store(tmp_path), Sc2Memory).memory.opponents()
    assert (profile["name"], profile["tactics"][0]["games"]) == (
        f"Computer VeryHard {style}",
        style == "Rush",
    )
