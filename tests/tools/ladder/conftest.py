import asyncio
import threading
from contextlib import AsyncExitStack
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web
from s2clientprotocol import sc2api_pb2 as api

from famml_tools.arenas.sc2 import MAPS, serve
from famml_tools.ladder import wheels


class Controller:
    """Does what the ladder's does: it creates a game, then stands between that and the bot.

    After a few seconds it gives the bot `result`, which keeps a test short. With `abruptly`, it
    does so as when the other player has left, by refusing the next request of that kind. With
    `closing`, it shuts the socket at such a request instead, as at the time limit.
    """

    def __init__(self):
        self.result, self.abruptly, self.closing, self.joins = api.Victory, None, None, []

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
            late = over = False
            async for message in bot:
                asked = api.Request.FromString(message.data)
                if asked.HasField("join_game"):
                    self.joins.append(asked.join_game)
                response = await ask(asked)
                late |= response.step.simulation_loop >= 200
                if late and asked.WhichOneof("request") == self.closing:
                    await bot.close()
                    break
                over |= late and not (self.abruptly or self.closing)
                if late and asked.WhichOneof("request") == self.abruptly:
                    over = True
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


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FAMML_HOME", raising=False)

    def write(files, folder="."):
        for name, text in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text, encoding="utf-8")

    return write


@pytest.fixture
def offline(monkeypatch):
    monkeypatch.setattr(wheels, "fetch", lambda extras, folder: {})
