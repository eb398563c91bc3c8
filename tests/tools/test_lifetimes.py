"""Outside a tournament nobody watches a bot, so a game has to end with the bot's process."""

import os
import subprocess
import sys

import pytest

from famml_tools.arenas.sc2.installation import install
from tests.tournament_fixtures import eventually, gone

DEATH = """
import psutil
def die():
    print(*(each.pid for each in psutil.Process().children(recursive=True)), flush=True)
    psutil.Process().kill()
"""
GAMES = {
    "sc2": """
import asyncio, aiohttp
from famml_tools.games.sc2.launching import launched
async def play():
    async with aiohttp.ClientSession() as session, launched(session):
        die()
asyncio.run(play())
""",
    "doom": """
from famml_tools.arenas.doom import Doom
from famml_tools.arenas.ut import Limits
match = Doom(Limits(), 1)
match.join("bot")
match.advance()
die()
""",
}


@pytest.mark.parametrize("game", GAMES)
def test_a_bot_that_kills_its_own_process_leaves_no_game_running(game, tmp_path):
    install(tmp_path / "game", {})
    places = {"SC2PATH": str(tmp_path / "game"), "TMPDIR": str(tmp_path)}
    command = [sys.executable, "-c", DEATH + GAMES[game]]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | places) as bot:
        started = [*map(int, bot.stdout.readline().split())]
    assert started
    eventually(lambda: all(map(gone, started)), 20)
