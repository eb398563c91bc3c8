"""The folder for SC2PATH, two bots through the real protocol, and captures as maps."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import aiohttp
import numpy as np
import pytest
from s2clientprotocol import sc2api_pb2 as api
from sc2.bot_ai import BotAI
from sc2.controller import Controller
from sc2.data import Race, Result
from sc2.main import play_from_websocket
from sc2.maps import Map
from sc2.paths import BINPATH
from sc2.player import Bot, Computer
from sc2.portconfig import Portconfig

from famml_tools.arenas.sc2 import MAPS, serve
from famml_tools.arenas.sc2.installation import EXECUTABLES, install
from famml_tools.arenas.sc2.kernels.pathing import route_length
from famml_tools.arenas.sc2.maps.lookup import MapError, find_map
from famml_tools.arenas.sc2.simulation.match import Match
from famml_tools.arenas.sc2.versus import play_match
from famml_tools.cli import run

USERS_SCRIPT = """
from sc2 import maps
from sc2.bot_ai import BotAI
from sc2.data import Race
from sc2.main import run_game
from sc2.player import Bot

class Idle(BotAI):
    async def on_step(self, iteration):
        self.client.game_step = 32

class Rush(BotAI):
    async def on_step(self, iteration):
        self.client.game_step = 24
        if iteration == 0:
            print("PING", (await self.client.ping()).ping.game_version)
        for worker in self.workers.idle if iteration else self.workers:
            worker.attack(self.enemy_start_locations[0])

players = [Bot(Race.Terran, Idle()), Bot(Race.Zerg, Rush())]
results = run_game(maps.get("AcropolisLE"), players, False, save_replay_as="a.SC2Replay")
print("RESULTS", *(result.name for result in results))
"""


class Idle(BotAI):
    async def on_step(self, iteration):
        pass


class Resigning(BotAI):
    async def on_step(self, iteration):
        if iteration == 3:
            await self.client.leave()


def test_an_unchanged_script_plays_two_bots_with_run_game_on_an_installed_folder(tmp_path):
    folder = tmp_path / "Star Craft"
    assert run(["serve", "sc2", "--install", str(folder), "--map", "AcropolisLE"]) == 0
    environment = {**os.environ, "SC2PATH": str(folder), "SC2_WSL_DETECT": "0"}
    done = subprocess.run(
        [sys.executable, "-c", USERS_SCRIPT],
        env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=200, check=False,
    )  # fmt: skip
    assert "RESULTS Defeat Victory" in done.stdout, done.stdout + done.stderr
    assert "PING practice" in done.stdout


def test_the_executable_is_where_burnysc2_looks_on_each_system(tmp_path):
    assert {system: BINPATH[system] for system in EXECUTABLES} == EXECUTABLES
    assert install(tmp_path, {}, "Darwin").is_file()


@pytest.mark.parametrize("found", ["Versions/Base75689/SC2_x64", "Versions/Base93333/SC2_x64", "a"])
def test_a_folder_with_anything_else_in_it_is_left_alone(tmp_path, capsys, found):
    (tmp_path / found).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / found).write_bytes(b"real")
    assert run(["serve", "sc2", "--install", str(tmp_path)]) == 1
    assert "was left as it is" in capsys.readouterr().err
    assert [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()] == [b"real"]


@pytest.mark.parametrize("name", ["../Escape", "Acropolis=Nowhere", "="])
def test_a_bad_map_is_refused_before_anything_is_written(tmp_path, name):
    assert run(["serve", "sc2", "--install", str(tmp_path / "game"), "--map", name]) == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("rivals", [0, 1])
def test_a_bot_joins_a_game_that_someone_else_created_as_on_the_ladder(rivals):
    bots = [Bot(Race.Zerg, Resigning()), *[Bot(Race.Protoss, Idle())] * rivals]

    async def main():
        async with serve() as url:
            async with aiohttp.ClientSession() as session, session.ws_connect(url) as socket:
                players = [*bots, Computer(Race.Terran)][:2]
                await Controller(socket, None).create_game(Map(Path(MAPS[0])), players, False)
            ports = Portconfig()
            return await asyncio.gather(*(play_from_websocket(url, b, False, ports) for b in bots))

    assert asyncio.run(main()) == [Result.Defeat, Result.Victory][: len(bots)]


def test_every_capture_loads_with_a_way_between_its_starts_and_full_mining(shared, sc2_rules):
    for folder in (shared / "sc2" / "captures").iterdir():
        terrain = find_map(str(folder))
        assert len(terrain.starts) == (4 if folder.name == "CactusValleyLE" else 2)
        assert route_length(terrain.ground, *terrain.starts[:2]) > 80, folder.name
        match = Match(sc2_rules, terrain, [("Protoss", None)] * 2, seed=7)
        match.run(1344)
        assert match.world.collected[1:, 0].min() > 620, folder.name


@pytest.mark.parametrize("name", ["AcropolisLE", "BerlingradAIE"])
def test_a_bot_on_a_capture_sees_the_real_map(shared, name):
    class Surveyor(Idle):
        async def on_start(self):
            self.first_grid = self.game_info.pathing_grid.data_numpy.copy()

    folder = shared / "sc2" / "captures" / name
    real = api.ResponseGameInfo.FromString((folder / "game_info.pb").read_bytes()).start_raw
    [enemy] = [(start.x, start.y) for start in real.start_locations]
    for seed in range(9):
        bot = Surveyor()
        asyncio.run(play_match(Bot(Race.Terran, bot), Computer(Race.Zerg), folder, seed, limit=1))
        if bot.enemy_start_locations == [enemy]:
            break
    grid = np.unpackbits(np.frombuffer(real.pathing_grid.data, np.uint8))
    assert (bot.first_grid.ravel() != grid).sum() == 0
    assert bot.game_info.terrain_height.data_numpy.tobytes() == real.terrain_height.data
    assert set(bot.expansion_locations_list) == set(find_map(str(folder)).bases)
    assert not any(bot.in_pathing_grid(patch) for patch in bot.mineral_field)


@pytest.mark.parametrize("content", [None, b"", b"\xff\xff"])
def test_a_broken_capture_is_refused_by_name(tmp_path, content):
    for file in ("game_info", "data", "observation") if content is not None else ():
        (tmp_path / f"{file}.pb").write_bytes(content)
    with pytest.raises(MapError, match=f"{tmp_path.name} cannot be played"):
        find_map(str(tmp_path))
