"""Unmodified burnysc2 against the server, over a real websocket."""

import asyncio
import random
from pathlib import Path
from types import SimpleNamespace

import aiohttp
import pytest
from s2clientprotocol import sc2api_pb2 as api
from sc2.bot_ai import BotAI
from sc2.client import Client
from sc2.controller import Controller
from sc2.data import Difficulty, Race, Result
from sc2.ids.ability_id import AbilityId
from sc2.ids.unit_typeid import UnitTypeId as U
from sc2.main import _play_game
from sc2.player import Bot, Computer
from sc2.protocol import ProtocolError

from famml_tools.arenas.sc2 import MAPS, serve
from famml_tools.arenas.sc2.maps.terrain import draw_map


async def play_on(
    socket, bot, name=MAPS[0], versus=Race.Terran, realtime=False, limit=1200, seed=1
):
    players = [Bot(Race.Terran, bot), Computer(versus, Difficulty.VeryEasy)]
    where = SimpleNamespace(name=name, relative_path=Path("Ladder") / f"{name}.SC2Map")
    await Controller(socket, None).create_game(where, players, realtime, seed)
    client = Client(socket)
    client.game_step = 8
    return await _play_game(players[0], client, realtime, game_time_limit=limit)


def connected(use, prices=None):
    async def main():
        async with (
            serve(prices=prices) as url,
            aiohttp.ClientSession() as session,
            session.ws_connect(url) as socket,
        ):
            return await use(socket)

    return asyncio.run(main())


def play(bot, prices=None, **options):
    return connected(lambda socket: play_on(socket, bot, **options), prices)


class Idle(BotAI):
    async def on_step(self, iteration):
        pass


class Marines(BotAI):
    async def on_step(self, iteration):
        if not self.townhalls:
            return
        hall = self.townhalls.first
        yard = hall.position.towards(self.game_info.map_center, 9)
        if self.supply_left < 5 and not self.already_pending(U.SUPPLYDEPOT):
            if self.can_afford(U.SUPPLYDEPOT):
                await self.build(U.SUPPLYDEPOT, near=yard)
        elif self.supply_workers < 20 and hall.is_idle:
            self.train(U.SCV)
        elif self.structures(U.BARRACKS).amount < 4 and self.can_afford(U.BARRACKS):
            await self.build(U.BARRACKS, near=yard, placement_step=5)
        else:
            self.train(U.MARINE, 4)
        for depot in self.structures(U.SUPPLYDEPOT).ready:
            depot(AbilityId.MORPH_SUPPLYDEPOT_LOWER)
        if iteration % 10 == 0:
            await self.distribute_workers()
        if self.supply_army >= 20:
            for marine in self.units(U.MARINE).idle:
                marine.attack(
                    self.enemy_structures.random_or(self.enemy_start_locations[0]).position
                )


@pytest.mark.parametrize("name", MAPS[:2])
def test_a_plain_marine_bot_beats_the_easiest_opponent(name):
    random.seed(0)
    assert play(Marines(), name=name) == Result.Victory


def test_a_bot_that_does_nothing_loses_to_the_easiest_opponent_but_late():
    bot = Idle()
    assert play(bot) == Result.Defeat
    assert 8 * 60 < bot.time < 15 * 60


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("name", MAPS)
def test_burnysc2_finds_every_base_and_a_wall_that_seals_the_ramp(name, seed):
    class Walls(BotAI):
        async def on_step(self, iteration):
            ramp = self.main_base_ramp
            self.route = await self.client.query_pathing(
                self.workers[0], self.enemy_start_locations[0]
            )
            if iteration == 0:
                self.open_route, self.bases = self.route, self.expansion_locations_list
                assert await self.can_place_single(U.BARRACKS, ramp.barracks_correct_placement)
                assert all(await self.can_place(U.COMMANDCENTER, self.free_bases()))
                self.sites = [*ramp.corner_depots, ramp.depot_in_middle]
            if self.sites and self.can_afford(U.SUPPLYDEPOT):
                self.workers[len(self.sites)].build(U.SUPPLYDEPOT, self.sites.pop())

        def free_bases(self):
            return [each for each in self.bases if each != self.start_location]

    bot = Walls()
    play(bot, name=name, limit=45, seed=seed)
    assert set(bot.bases) == set(draw_map(name).bases)
    assert bot.structures(U.SUPPLYDEPOT).amount == 3
    assert bot.open_route > bot.start_location.distance_to(bot.enemy_start_locations[0])
    assert bot.route is None


def test_burnysc2_works_out_order_prices_under_a_balance_patch():
    bot = Idle()
    play(bot, prices={"Marine": (65, 5), "CommandCenter": (300, 0)}, limit=1)
    costs = [bot.calculate_cost(unit) for unit in (U.MARINE, U.ORBITALCOMMAND, U.BARRACKSTECHLAB)]
    assert [(cost.minerals, cost.vespene) for cost in costs] == [(65, 5), (150, 0), (50, 25)]


def test_a_game_in_real_time_runs_on_without_being_stepped():
    bot = Idle()
    assert play(bot, realtime=True, limit=1) == Result.Tie
    assert bot.time > 0


def test_one_connection_outlives_bad_messages_and_hosts_matches_in_turn():
    async def use(socket):
        for send in (socket.send_bytes(b"\xff\xff"), socket.send_str("hello")):
            await send
            assert api.Response.FromString(await socket.receive_bytes()).error
        with pytest.raises(ProtocolError, match="no map named"):
            await play_on(socket, Idle(), "Nowhere")
        return [await play_on(socket, Idle(), name, Race.Random, limit=2) for name in MAPS]

    assert connected(use) == [Result.Tie] * len(MAPS)
