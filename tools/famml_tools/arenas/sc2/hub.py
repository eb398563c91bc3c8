"""Clients' games on one event loop: it holds each response until the game may give it."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from s2clientprotocol import sc2api_pb2 as api

from .lobby import Lobby
from .protocol import Game
from .rules import Rules

OPEN_GAMES = 64
# burnysc2 kills both processes when either bot is done, so the first to leave waits for the other.
FAREWELL_SECONDS = 5

log = logging.getLogger(__name__)


class Hub:
    def __init__(self, rules: Rules, installed: Path | None = None) -> None:
        self._rules, self._installed = rules, installed
        self._lobbies = deque[Lobby](maxlen=OPEN_GAMES)
        self._news = asyncio.Event()

    def connect(self) -> Game:
        return Game(self._rules, lobbies=self._lobbies, installed=self._installed)

    def disconnect(self, game: Game) -> None:
        game.disconnect()
        self._announce()

    async def respond(self, game: Game, request: api.Request) -> api.Response:
        while (delay := game.delay(request)) > 0:
            await asyncio.sleep(delay)
        lobby = game.lobby
        try:
            response = game.respond(request)
        except Exception as error:
            log.exception("The practice server failed on a request")
            reason = f"The practice server failed: {error!r}"
            response = api.Response(error=[reason], status=game.status)
        self._announce()
        if request.HasField("leave_game") and lobby and lobby.match:
            with suppress(TimeoutError):
                async with asyncio.timeout(FAREWELL_SECONDS):
                    await self._until(lambda: lobby.left == lobby.entries.keys())
        return response

    async def release(self, game: Game, response: api.Response) -> api.Response:
        """Wait for the other player to join or to step, if the game must."""
        await self._until(lambda: not game.is_waiting)
        return game.up_to_date(response)

    def _announce(self) -> None:
        self._news.set()
        self._news.clear()

    async def _until(self, holds: Callable[[], bool]) -> None:
        while not holds():
            await self._news.wait()
