"""The websocket around `Session`, and the link of two servers whose clients play each other."""

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

from aiohttp import ClientError, ClientSession, ClientWebSocketResponse, WSMsgType, web
from google.protobuf.message import DecodeError  # type: ignore[import-untyped, unused-ignore]
from s2clientprotocol import sc2api_pb2 as api

from .maps.terrain import MAPS, draw_map
from .opponent import Script
from .protocol.dispatcher import Dispatcher
from .protocol.observation import observe
from .protocol.session import Listener, Session
from .simulation.match import Match
from .simulation.rules import RACES, Rules
from .tables import LADDER_PATCH

LOOPBACK = "127.0.0.1"
HOST_PATIENCE_SECONDS = 120

log = logging.getLogger(__name__)


@asynccontextmanager
async def serve(
    host: str = LOOPBACK,
    port: int = 0,
    prices: Mapping[str, tuple[int, int]] | None = None,
    installed: Path | None = None,
    on_unmodelled: Listener | None = None,
    patch: str = LADDER_PATCH,
    plan: str | None = None,
) -> AsyncIterator[str]:
    """Listen on the running event loop and yield the URL. Each connection has its own game.

    `patch` is one of `PATCHES`, and `prices` changes what its orders cost, by unit name.
    `installed` is a folder that `install` made. `on_unmodelled` is called with the player's id
    and the name of each order that the server does not model; without it, they are logged.
    `plan` is the one of `PLANS` that a computer plays.
    """
    rules = Rules(prices, patch)
    server = _Server(rules, Dispatcher(rules, installed, on_unmodelled, plan))
    await server.runner.setup()
    try:
        await web.TCPSite(server.runner, host, port).start()
        address = f"[{host}]" if ":" in host else host
        yield f"ws://{address}:{server.runner.addresses[0][1]}/sc2api"
    finally:
        await asyncio.gather(*(socket.close() for socket in list(server.sockets)))
        await server.runner.cleanup()


def warm_up(rules: Rules) -> None:
    """Compile the kernels now, or a match in real time would lose its first seconds to that."""
    match = Match(rules, draw_map(MAPS[0]), [(race, Script("Hard")) for race in RACES[-2:]], seed=0)
    match.run(1)
    observe(match, match.world.players[1], api.InterfaceOptions(), api.ResponseObservation())


class _Server:
    def __init__(self, rules: Rules, dispatcher: Dispatcher) -> None:
        app = web.Application()
        app.router.add_get("/sc2api", self._connect)
        self.runner = web.AppRunner(
            app, access_log=None, shutdown_timeout=1, handler_cancellation=True
        )
        self.sockets: set[web.WebSocketResponse] = set()
        self._dispatcher = dispatcher
        # Clients time their connection and their pings, so those do not wait for the compiler.
        self._warm = asyncio.ensure_future(asyncio.to_thread(warm_up, rules))

    async def _connect(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(compress=False, timeout=1)
        session = self._dispatcher.connect()
        await socket.prepare(request)
        self.sockets.add(socket)
        try:
            with suppress(ConnectionError):
                await self._converse(socket, session)
        finally:
            self.sockets.discard(socket)
            self._dispatcher.disconnect(session)
        return socket

    async def _converse(self, socket: web.WebSocketResponse, session: Session) -> None:
        async for message in socket:
            request = _parse(message.data if message.type == WSMsgType.BINARY else b"")
            entry = request.join_game
            if entry.server_ports.game_port and session.lobby_for(entry) is None:
                await _relay(socket, request)
                continue
            await socket.send_bytes((await self._respond(session, request)).SerializeToString())
            if session.status == api.quit:
                await socket.close()

    async def _respond(self, session: Session, request: api.Request) -> api.Response:
        if not request.HasField("ping"):
            await asyncio.shield(self._warm)
        response = await self._dispatcher.respond(session, request)
        port = request.join_game.server_ports.game_port
        if not (port and session.is_waiting):
            return await self._dispatcher.release(session, response)
        # As the real host does, it awaits the other player's copy of the game on this port.
        door = web.TCPSite(self.runner, LOOPBACK, port)
        try:
            await door.start()
        except (OSError, OverflowError) as error:
            log.warning("The second player cannot join through port %s: %s", port, error)
        try:
            return await self._dispatcher.release(session, response)
        finally:
            with suppress(RuntimeError):  # The server has stopped it already.
                await door.stop()


def _parse(data: bytes) -> api.Request:
    """What is not a Request is taken for an empty one, which the game refuses."""
    request = api.Request()
    try:
        request.ParseFromString(data)
    except DecodeError:
        request.Clear()
    return request


async def _relay(socket: web.WebSocketResponse, request: api.Request) -> None:
    """Pass a guest's requests to the server that hosts its game, until it leaves that game."""
    entry = request.join_game
    async with AsyncExitStack() as stack:
        try:
            if entry.host_ip not in ("", LOOPBACK, "localhost"):
                raise ConnectionError("it joins only games on this machine")
            client = await stack.enter_async_context(ClientSession())
            host = await _reach(client, entry.server_ports.game_port)
            await stack.enter_async_context(host)
        except (ConnectionError, ClientError) as error:
            reason = f"The practice server could not reach the host: {error}"
            refusal = api.Response(id=request.id, error=[reason], status=api.launched)
            refusal.join_game.error = refusal.join_game.NetworkError
            await socket.send_bytes(refusal.SerializeToString())
            return
        # The host seats its guest by these ports. Should its game be gone, it must not relay again.
        entry.host_ip = "relayed"
        data = request.SerializeToString()
        while True:
            await host.send_bytes(data)
            if (reply := await host.receive()).type != WSMsgType.BINARY:
                break
            await socket.send_bytes(reply.data)
            if (status := api.Response.FromString(reply.data).status) == api.launched:
                return
            if status == api.quit or (message := await socket.receive()).type != WSMsgType.BINARY:
                break
            data = message.data
    await socket.close()


async def _reach(client: ClientSession, port: int) -> ClientWebSocketResponse:
    if not 0 < port < 1 << 16:
        raise ConnectionError(f"{port} is not a port")
    with suppress(TimeoutError):
        async with asyncio.timeout(HOST_PATIENCE_SECONDS):
            while True:
                with suppress(OSError):
                    return await client.ws_connect(f"ws://{LOOPBACK}:{port}/sc2api", max_msg_size=0)
                await asyncio.sleep(0.1)
    raise ConnectionError(f"no game was opened on port {port} in {HOST_PATIENCE_SECONDS} s")
