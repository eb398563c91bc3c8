"""The websocket around `Game`."""

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

from aiohttp import WSMsgType, web
from google.protobuf.message import DecodeError  # type: ignore[import-untyped, unused-ignore]
from s2clientprotocol import sc2api_pb2 as api

from .match import Match
from .observation import observe
from .protocol import Game
from .rules import RACES, Rules
from .terrain import MAPS, draw_map

log = logging.getLogger(__name__)


@asynccontextmanager
async def serve(
    host: str = "127.0.0.1", port: int = 0, prices: Mapping[str, tuple[int, int]] | None = None
) -> AsyncIterator[str]:
    """Listen on the running event loop and yield the URL. Each connection has its own game.

    `prices` changes what orders cost, by unit name, as a balance patch would.
    """
    rules = Rules(prices)
    _warm_up(rules)
    sockets: set[web.WebSocketResponse] = set()

    async def connect(request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(compress=False, timeout=1)
        await socket.prepare(request)
        sockets.add(socket)
        try:
            with suppress(ConnectionError):
                await _converse(socket, Game(rules))
        finally:
            sockets.discard(socket)
        return socket

    app = web.Application()
    app.router.add_get("/sc2api", connect)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port).start()
        yield f"ws://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}/sc2api"
    finally:
        await asyncio.gather(*(socket.close() for socket in list(sockets)))
        await runner.cleanup()


async def _converse(socket: web.WebSocketResponse, game: Game) -> None:
    async for message in socket:
        data = message.data if message.type == WSMsgType.BINARY else b""
        await socket.send_bytes((await _respond(game, data)).SerializeToString())
        if game.status == api.quit:
            await socket.close()


async def _respond(game: Game, data: bytes) -> api.Response:
    try:
        request = api.Request.FromString(data)
    except DecodeError:
        return api.Response(error=["The message is not a Request."], status=game.status)
    while (delay := game.delay(request)) > 0:
        await asyncio.sleep(delay)
    try:
        return game.respond(request)
    except Exception as error:
        log.exception("The practice server failed on a request")
        return api.Response(error=[f"The practice server failed: {error!r}"], status=game.status)


def _warm_up(rules: Rules) -> None:
    """Compile the kernels now, or a match in real time would lose its first seconds to that."""
    match = Match(rules, draw_map(MAPS[0]), [(RACES[0], None)] * 2, seed=0)
    match.run(1)
    observe(match, match.world.players[1], api.InterfaceOptions(), api.ResponseObservation())
