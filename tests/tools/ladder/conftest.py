import asyncio
import threading
from contextlib import AsyncExitStack

import aiohttp
import pytest
from aiohttp import web
from s2clientprotocol import sc2api_pb2 as api

from famml_tools.arenas.sc2 import MAPS, serve


class Controller:
    """Does what the ladder's does: it creates a game, then stands between that and the bot.

    After a few seconds it gives the bot `result`, which keeps a test short. With `abruptly`, it
    does so as when the other player has left, by refusing a step.
    """

    def __init__(self):
        self.result, self.abruptly, self.joins = api.Victory, False, []

    def flags(self, opponent="rival"):
        return [
            *("--GamePort", str(self.port), "--LadderServer", "127.0.0.1"),
            *("--StartPort", "5690", "--OpponentId", opponent, "--Unheard", "of"),
        ]

    async def converse(self, request):
        bot = web.WebSocketResponse(compress=False)
        await bot.prepare(request)
        async with AsyncExitStack() as stack:
            url = await stack.enter_async_context(serve())
            session = await stack.enter_async_context(aiohttp.ClientSession())
            game = await stack.enter_async_context(session.ws_connect(url, max_msg_size=0))

            async def ask(request):
                await game.send_bytes(request.SerializeToString())
                return api.Response.FromString(await game.receive_bytes())

            rival = {"type": api.Computer, "race": "Terran", "difficulty": api.VeryEasy}
            setup = {"player_setup": [{"type": api.Participant}, rival], "random_seed": 1}
            await ask(api.Request(create_game={"local_map": {"map_path": MAPS[0]}, **setup}))
            over = False
            async for message in bot:
                asked = api.Request.FromString(message.data)
                if asked.HasField("join_game"):
                    self.joins.append(asked.join_game)
                response = await ask(asked)
                if response.step.simulation_loop >= 200:
                    over = True
                    if self.abruptly:
                        response = api.Response(error=["Game has already ended"], status=api.ended)
                elif over and response.HasField("observation"):
                    response.observation.player_result.add(player_id=1, result=self.result)
                    response.status = api.ended
                await bot.send_bytes(response.SerializeToString())
        return bot


@pytest.fixture
def controller():
    controller, loop, app = Controller(), asyncio.new_event_loop(), web.Application()
    app.router.add_get("/sc2api", controller.converse)
    runner = web.AppRunner(app, shutdown_timeout=1)
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", 0).start())
    controller.port = runner.addresses[0][1]
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    yield controller
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.run_until_complete(runner.cleanup())
    loop.close()
