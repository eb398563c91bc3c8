"""One short StarCraft II tournament on the practice server, with every kind of player."""

import pytest

from famml_tools.errors import Usage
from famml_tools.tournament import run_tournament
from famml_tools.tournament.folder import Folder
from famml_tools.tournament.parcels import opened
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
    {name = "broken", bot = "sc2_bots:FailsToStart"},
    {name = "absent", bot = "ladder", command = ["python", "-c", "exit(3)"]},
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
        assert match.text == "ladder beat broken, who crashed at the start"
        log = place / "home/tournaments/all" / match.log
        assert "no such opening" in log.read_text("utf-8")


def test_a_ladder_bot_keeps_its_data_between_matches_and_its_own_folder_is_untouched(
    place, results
):
    data = Folder.of(Store(place / "home"), "all").home("ladder") / "data.zip"
    lines = opened(data.read_bytes())["data/famml-home/seen.txt"].decode().splitlines()
    assert lines == ["before", *["learner Tie", "computer Tie", "quitter Victory"] * 2]
    assert (place / "ladder/data/famml-home/seen.txt").read_text("utf-8") == "before\n"


def test_a_map_that_is_not_there_is_reported_with_the_nearest(place):
    (path := place / "typo.toml").write_text(FILE.replace("canyon", "canon"), "utf-8")
    with pytest.raises(Usage, match=r"typo\.toml: maps: .*did you mean 'PracticeCanyon'"):
        run_tournament(path, home=place / "home")
