"""One short StarCraft II tournament on the practice server, with every kind of player."""

from contextlib import chdir

import pytest

from famml_tools.errors import Usage
from famml_tools.matches.zips import opened
from famml_tools.tournament import run_tournament
from famml_tools.tournament.folder import Folder
from replay_store import Store

BOTS = """
from sc2 import maps
from sc2.bot_ai import BotAI
from sc2.main import run_game

run_game(maps.get("a map that only its author has"), [], realtime=False)

class Resigns(BotAI):
    async def on_step(self, iteration):
        if iteration == 3:
            await self.client.leave()

class FailsToStart(BotAI):
    async def on_start(self):
        raise KeyError("no such opening")
    async def on_step(self, iteration):
        pass

class Crashes(BotAI):
    async def on_step(self, iteration):
        raise KeyError("no such target")

class ImportsLate(BotAI):
    async def on_step(self, iteration):
        import no_such_library
"""
TWIN = """
from sc2.bot_ai import BotAI

class Twin(BotAI):
    async def on_step(self, iteration):
        import helper
        if iteration == helper.PATIENCE:
            await self.client.leave()
"""
# It knows only the ladder's flags and the protocol, and notes each result in ./data.
LADDER_BOT = """
import asyncio, sys, aiohttp
from s2clientprotocol import sc2api_pb2 as api

flags = dict(zip(sys.argv[1::2], sys.argv[2::2]))

async def main():
    url = "ws://{--LadderServer}:{--GamePort}/sc2api".format_map(flags)
    async with aiohttp.ClientSession() as session, session.ws_connect(url) as socket:
        async def ask(**request):
            await socket.send_bytes(api.Request(**request).SerializeToString())
            return api.Response.FromString(await socket.receive_bytes())

        me = (await ask(join_game=dict(race="Zerg", options=dict(raw=True)))).join_game.player_id
        while not (results := (await ask(observation={})).observation.player_result):
            await ask(step=dict(count=22))
            if "--stop" in flags:
                sys.exit(int(flags["--stop"]))
        (ours,) = (api.Result.Name(each.result) for each in results if each.player_id == me)
        print(flags["--OpponentId"], ours, file=open("data/famml-home/seen.txt", "a"))

asyncio.run(main())
"""
FILE = """
game = "sc2"
engine = "practice"
format = "gauntlet"
matches = 2
game_minutes = 0.6
maps = "practice canyon"
players = [
    {name = "ladder", bot = "ladder"},
    {name = "learner", bot = "famml", race = "protoss"},
    {name = "computer", bot = "builtin", race = "zerg", style = "rush"},
    {name = "quitter", bot = "sc2_bots.py:Resigns"},
    {name = "broken", bot = "sc2_bots:Crashes"},
    {name = "absent", bot = "ladder", command = ["python", "run.py", "--stop", "3"]},
]
"""


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sc2")
    (folder / "ladder/data/famml-home").mkdir(parents=True)
    files = {"sc2_bots.py": BOTS, "ladder/run.py": LADDER_BOT, "all.toml": FILE}
    for name, text in (files | {"ladder/data/famml-home/seen.txt": "before\n"}).items():
        (folder / name).write_text(text, "utf-8")
    return folder


@pytest.fixture(scope="module")
def results(place):
    return run_tournament(place / "all.toml", home=place / "home", workers=2)


def against(results, name):
    return [each for each in results.matches if name in each.players]


def test_a_game_that_reaches_its_limit_is_a_tie_for_both_bots(place, results):
    matches = against(results, "learner") + against(results, "computer")
    assert [(m.status, m.winner, round(m.game_seconds)) for m in matches] == [
        ("played", None, 36)
    ] * 4
    headers = Store(place / "home/tournaments/all/players/learner").headers()
    assert [(h.result, h.about["opponent"], h.players[0]["race"]) for h in headers] == [
        ("tie", "ladder", "Protoss")
    ] * 2
    assert {(m.engine, m.map) for m in matches} == {("practice", "PracticeCanyon")}


def test_a_bot_that_resigns_loses_and_one_that_fails_forfeits(place, results):
    assert {each.text for each in against(results, "quitter")} == {"ladder beat quitter"}
    assert {m.reason for m in against(results, "absent")} == {"exited with code 3 before the end"}
    for match in against(results, "broken"):
        assert match.text == "ladder beat broken, who crashed with KeyError: 'no such target'"
        log = place / "home/tournaments/all" / match.log
        assert "no such target" in log.read_text("utf-8")


def test_a_ladder_bot_keeps_its_data_between_matches_and_its_own_folder_is_untouched(
    place, results
):
    data = Folder.of(Store(place / "home"), "all").home("ladder") / "data.zip"
    lines = opened(data.read_bytes())["data/famml-home/seen.txt"].decode().splitlines()
    assert lines == ["before", *["learner Tie", "computer Tie", "quitter Victory"] * 2]
    assert (place / "ladder/data/famml-home/seen.txt").read_text("utf-8") == "before\n"


def test_the_race_recorded_is_the_one_that_a_ladder_bot_joins_with(results):
    assert {m.races[m.players.index("ladder")] for m in results.matches} == {"zerg"}


def duel(place, home, one, other, **keys):
    players = [{"name": "one"} | one, {"name": "other"} | other]
    plan = {"game": "sc2", "engine": "practice", "game_minutes": 0.1, "matches": 2} | keys
    with chdir(place):
        return run_tournament(plan | {"players": players}, home=home)


def test_the_race_recorded_of_a_random_player_is_the_one_that_it_drew(place, tmp_path):
    results = duel(place, tmp_path, {"bot": "famml", "race": "random"}, {"bot": "famml"})
    headers = Store(tmp_path / "tournaments/tournament/players/one").headers()
    drawn = [each.players[0]["race"].lower() for each in headers]
    assert [m.races for m in results.matches] == [[drawn[0], "terran"], ["terran", drawn[1]]]
    assert "random" not in drawn


@pytest.mark.parametrize(
    ("bot", "error"),
    [
        ({"bot": "sc2_bots:FailsToStart"}, "KeyError: 'no such opening'"),
        ({"bot": "sc2_bots:ImportsLate"}, "No module named 'no_such_library'"),
        ({"bot": "ladder", "command": ["python", "-c", "import ares_"]}, "No module named 'ares_'"),
        ({"bot": "ladder", "command": ["no-such-program"]}, "could not be started"),
    ],
)
def test_a_bot_that_cannot_start_stops_the_tournament_with_its_error(place, tmp_path, bot, error):
    with pytest.raises(Usage, match=rf"players\[2\]\.bot: 'other' cannot start: .*{error}"):
        duel(place, tmp_path, {"bot": "builtin"}, bot)
    assert not (tmp_path / "tournaments/tournament").exists()


def test_two_versions_of_a_bot_each_import_their_own_helper(tmp_path):
    for name, patience in (("new", 1000), ("old", 3)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "bot.py").write_text(TWIN, "utf-8")
        (tmp_path / name / "helper.py").write_text(f"PATIENCE = {patience}", "utf-8")
    results = duel(tmp_path, "home", {"bot": "new/bot.py"}, {"bot": "old/bot.py"})
    assert [each.text for each in results.matches] == ["one beat other"] * 2


def test_a_map_that_is_not_there_is_reported_with_the_nearest(place):
    (path := place / "typo.toml").write_text(FILE.replace("canyon", "canon"), "utf-8")
    with pytest.raises(Usage, match=r"typo\.toml: maps: .*did you mean 'PracticeCanyon'"):
        run_tournament(path, home=place / "home")
