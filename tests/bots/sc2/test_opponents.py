"""What famml says of one opponent, and how their replays prime a match against them."""

import asyncio
import json

import pytest
from sc2.bot_ai import BotAI
from sc2.data import AIBuild, Difficulty, Race
from sc2.player import Bot, Computer

from famml_bots.sc2 import Remembering, Sc2Memory
from famml_bots.sc2.knowledge import history
from famml_core import Episode
from famml_tools.arenas.sc2.versus import play_match
from famml_tools.cli import run
from replay_store import Header, Store, update
from replay_store.selection import Selection
from tests.replay_fixtures import born
from tests.scripted_games import game, learned, played_again, saved

RUSH = [("Barracks", 40, 86), ("Barracks", 50, 96), ("Barracks", 60, 106)]
EXPAND = [("Barracks", 40, 86), ("CommandCenter", 100, 171), ("Factory", 130, 173)]
MARINES = [("Marine", 110 + 10 * n) for n in range(6)]
TWELVE_WORKERS = [born(0, n, "SCV", 1) for n in range(11)]


@pytest.fixture
def famml(tmp_path, capsys):
    def call(*arguments, code=0):
        assert run([*map(str, arguments), "--home", str(tmp_path / "home")]) == code
        out, errors = capsys.readouterr()
        return errors if code else json.loads(out) if "--json" in arguments else out + errors

    return call


def test_a_profile_tells_the_record_the_habits_and_what_beat_them(tmp_path, famml):
    zealots = [born(5000, n, "Zealot", 2) for n in range(3)]
    lost = game(EXPAND, won=False, more=zealots)
    learned(tmp_path, [game(RUSH, MARINES)] * 4 + [lost] * 2)
    (ada,) = famml("opponents", "ADA", "--json")
    assert (ada["name"], ada["games"], ada["wins"], ada["losses"]) == ("Ada", 6, 4, 2)
    assert ada["matchups"] == [{"matchup": "TvP", "games": 6, "wins": 4, "losses": 2}]
    assert [(each["name"], each["wins"], each["losses"]) for each in ada["openings"]] == [
        ("Barracks > Barracks > Barracks", 4, 0),
        ("Barracks > CommandCenter > Factory", 0, 2),
    ]
    assert {each["name"]: each["games"] for each in ada["tactics"]}["rush"] == 4
    assert {each["name"]: each["second"] for each in ada["timings"]}["Marine"] == 110
    assert [(each["name"], each["count"]) for each in ada["armies"]] == [("Marine", 6)]
    assert ada["beaten_by"][0] == {
        "kind": "army",
        "name": "Zealot",
        "games": 2,
        "wins": 0,
        "losses": 2,
    }
    assert list(ada["lacking"]) == ["choices"]
    assert [(each["name"], each["wins"]) for each in famml("opponents", "--json")] == [
        ("Ada", 4),
        ("Bob", 2),
    ]
    assert "rush    4 of 6" in famml("opponents", "ad")


def test_an_empty_or_thin_answer_says_what_is_lacking(tmp_path, famml):
    assert "No opponents" in famml("opponents") and famml("opponents", "--json") == []
    learned(tmp_path, [game(RUSH)])
    assert "no game of 'Cy'" in famml("opponents", "Cy", code=1)
    said = famml("opponents", "Ada")
    assert "five like games" in said and "a game that they lost" in said


def test_counts_outlast_the_details_and_a_game_in_two_files_counts_once(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "SIDES_KEPT", 2)
    learned(tmp_path, [game(RUSH)] * 4)
    (tmp_path / "replays" / "again.SC2Replay").write_bytes(played_again(game(RUSH, map="Alt"), 0))
    (tmp_path / "replays" / "0.SC2Replay").unlink()
    assert run(["import", str(tmp_path / "replays"), "--home", str(tmp_path / "home")]) == 0
    memory = update(Store(tmp_path / "home"), Sc2Memory).memory
    assert len(Store(tmp_path / "home").paths()) == 5
    assert len(memory.of("replay", history.History).memory) == 4
    assert memory.opponents("Ada")[0]["games"] == 4


def met(opponent, result="defeat", seconds=600, map=""):
    players = [{"name": "Bob", "race": "Protoss"}, {"name": opponent, "race": "Terran"}]
    about = {"players": players, "about": {"opponent": opponent}, "map": map}
    events = [{"event": "opening", "action": "safe", "loop": 0}]
    return Episode.of(
        "m", events, engine="sc2", about=about | {"result": result, "seconds": seconds}
    )


def test_matches_are_told_from_the_opponents_side_with_our_choices():
    memory = Sc2Memory()
    for result in ["victory"] * 45 + ["defeat"] * 5:
        memory.absorb(met("bot7", result))
    (bot7,) = memory.opponents("bot7")
    assert (bot7["games"], bot7["wins"], bot7["losses"]) == (50, 5, 45)
    assert [(c["option"], c["wins"], c["losses"]) for c in bot7["choices"]] == [("safe", 45, 5)]
    assert ("opening", "safe") in [(each["kind"], each["name"]) for each in bot7["beaten_by"]]
    assert bot7["tactics"] == [] and "scouts them" in bot7["lacking"]["tactics"]


def test_a_match_and_its_replay_are_one_game(tmp_path):
    memory = learned(tmp_path, [game(RUSH)])
    (replay,) = memory.players().games("Ada")
    memory.absorb(met("Ada", seconds=replay.seconds + 1, map=replay.map))
    memory.absorb(met("Ada", seconds=300, map=replay.map))
    assert memory.opponents("Ada")[0]["engines"] == {"replay": 1, "sc2": 1}


class Asker(Remembering, BotAI):
    def __init__(self, home, opponent):
        self.memory_home, self.opponent_id = home, opponent

    async def on_step(self, iteration):
        self.asked = self.memory.expects("Ghost", 300), self.memory.suspects("rush")
        await self.client.leave()


def test_replays_prime_a_match_against_that_name_or_a_given_id(tmp_path, famml):
    games = [game(RUSH, [("Ghost", 280)], more=TWELVE_WORKERS)] * 4
    famml("import", *saved(tmp_path / "replays", games), "--opponent", "ada=bot-7")
    famml("consolidate", "--rebuild")

    def asked(opponent):
        bot = Asker(tmp_path / "home", opponent)
        rival = Computer(Race.Terran, Difficulty.Easy, AIBuild.Macro)
        assert asyncio.run(play_match(Bot(Race.Zerg, bot), rival, seed=0)).errors[0] is None
        return bot.asked

    assert min(*asked("Ada"), *asked("bot-7")) > 0.7 and max(asked("bot-8")) < 0.2
    (ada,) = famml("opponents", "bot-7", "--json")
    assert (ada["name"], ada["engines"]) == ("Ada", {"replay": 4, "practice": 2})
    line = "predict", "--seen", "Barracks@1:00", "--json"
    assert famml(*line, "--player", "ad")["units"]["Ghost"] > 0.7 > famml(*line)["units"]["Ghost"]
    assert "no game of 'Cy'" in famml(*line, "--player", "Cy", code=1)


def test_a_wrong_id_is_refused_in_one_line(tmp_path, famml):
    (path,) = saved(tmp_path / "replays", [game(RUSH)])
    assert "NAME=ID" in famml("import", path, "--opponent", "Ada", code=2)
    assert "no replay" in famml("import", path, "--opponent", "Cy=7", code=1)


def test_episodes_and_predictions_are_picked_by_player(tmp_path, famml):
    learned(tmp_path, [game(RUSH), game(RUSH, name="Cy", won=False)])
    listed = famml("episodes", "--player", "bob", "--result", "victory", "--json")
    assert [[p["name"] for p in each["players"]] for each in listed] == [["Bob", "Cy"]]
    assert len(famml("episodes", "--player", "ada", "--json")) == 1
    answers = famml("predict", tmp_path / "replays", "--player", "cy", "--json")
    assert [each["name"] for each in answers] == ["Cy"]
    assert "have Ada, Bob, Cy" in famml("predict", tmp_path / "replays", "--player", "X", code=1)


def test_the_names_that_a_tournament_gives_filter_too():
    players = [{"name": "FammlBot", "result": "victory"}, {"name": "Computer", "result": "defeat"}]
    about = {"player": "learner", "opponent": "house"}
    match = Header(
        game="sc2", kind="play", engine="practice", version="", players=players, about=about
    )
    assert [each.result for each in Selection(player="learn", opponent="house").of([match])] == [
        "victory"
    ]
    assert [each.result for each in Selection(player="house").of([match])] == ["defeat"]
    assert Selection(player="house", opponent="house").of([match]) == []
