"""`--patch` reaches the practice server by every way that starts one."""

import asyncio
import subprocess
import sys
from pathlib import Path

import aiohttp
import pytest
from portpicker import pick_unused_port
from s2clientprotocol import sc2api_pb2 as api

from famml_tools.cli import run

BOT = """
from pathlib import Path
from sc2.bot_ai import BotAI

class Counter(BotAI):
    async def on_step(self, iteration):
        Path(__file__).with_name("workers.txt").write_text(str(len(self.workers)))
        await self.client.leave()
"""
TOURNAMENT = """
game = "sc2"
engine = "practice"
patch = "{}"
matches = 1
players = [{{name = "easy", bot = "builtin"}}, {{name = "counter", bot = "headcount.py:Counter"}}]
"""
PLAY = ["play", "sc2", "--bot", "headcount.py", "--engine", "practice", "--matches", "1"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FAMML_HOME", str(tmp_path / "home"))
    Path("headcount.py").write_text(BOT, "utf-8")


def test_play_starts_with_the_patchs_workers():
    assert run([*PLAY, "--patch", "5.0.16"]) == 0
    assert Path("workers.txt").read_text("utf-8") == "8"


def test_a_tournament_file_names_its_patch():
    Path("cup.toml").write_text(TOURNAMENT.format("5.0.16"), "utf-8")
    assert run(["tournament", "cup.toml"]) == 0
    assert Path("workers.txt").read_text("utf-8") == "8"


@pytest.mark.parametrize("command", ["serve", "install"])
def test_a_server_says_which_patch_it_plays(command):
    port, serve = str(pick_unused_port()), ["serve", "sc2", "--patch", "5.0.16"]
    line = [sys.executable, "-m", "famml_tools", *serve, "--port", port]
    if command == "install":
        assert run([*serve, "--install", "game"]) == 0
        [executable] = (p for p in Path("game/Versions").resolve().rglob("SC2*") if p.is_file())
        line = [executable, "-listen", "127.0.0.1", "-port", port, "-dataDir", "game"]

    async def ping(server):
        async with aiohttp.ClientSession() as session:
            while server.poll() is None:
                try:
                    socket = await session.ws_connect(f"ws://127.0.0.1:{port}/sc2api")
                except aiohttp.ClientConnectionError:
                    await asyncio.sleep(0.1)
                    continue
                await socket.send_bytes(api.Request(ping={}).SerializeToString())
                return api.Response.FromString(await socket.receive_bytes()).ping.game_version

    with subprocess.Popen(line) as server:
        try:
            assert asyncio.run(asyncio.wait_for(ping(server), 200)).endswith("+5.0.16")
        finally:
            server.terminate()


@pytest.mark.parametrize(
    "command",
    [
        [*PLAY, "--patch", "4.10"],
        ["serve", "sc2", "--patch", "4.10"],
        ["serve", "sc2", "--install", "game", "--patch", "4.10"],
        ["tournament", "cup.toml"],
    ],
)
def test_an_unknown_patch_is_refused_with_the_known_ones(command, capsys):
    Path("cup.toml").write_text(TOURNAMENT.format("4.10"), "utf-8")
    assert run(command) == 2
    assert "5.0.16" in capsys.readouterr().err and not Path("game").exists()
