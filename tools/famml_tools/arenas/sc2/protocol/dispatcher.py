"""Clients' games on one event loop: it holds each response until the game may give it."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from s2clientprotocol import sc2api_pb2 as api

from ..opponent import plan_named
from ..simulation.rules import Rules
from .lobby import Lobby
from .session import Listener, Session

OPEN_GAMES = 64
# burnysc2 kills both processes when either bot is done, so the first to leave waits for the other.
FAREWELL_SECONDS = 5

log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(
        self,
        rules: Rules,
        installed: Path | None = None,
        listener: Listener | None = None,
        plan: str | None = None,
    ) -> None:
        """The arguments are those of each `Session`. An unknown plan raises `ValueError`."""
        self._lobbies = deque[Lobby](maxlen=OPEN_GAMES)
        self._news = asyncio.Event()
        self.connect = partial(
            Session,
            rules,
            lobbies=self._lobbies,
            installed=installed,
            listener=listener,
            plan=plan and plan_named(plan),
        )

    def disconnect(self, session: Session) -> None:
        session.disconnect()
        self._announce()

    async def respond(self, session: Session, request: api.Request) -> api.Response:
        while (delay := session.delay(request)) > 0:
            await asyncio.sleep(delay)
        lobby = session.lobby
        try:
            response = session.respond(request)
        except Exception as error:
            log.exception("The practice server failed on a request")
            reason = f"The practice server failed: {error!r}"
            response = api.Response(error=[reason], status=session.status)
        self._announce()
        if request.HasField("leave_game") and lobby and lobby.match:
            with suppress(TimeoutError):
                async with asyncio.timeout(FAREWELL_SECONDS):
                    await self._until(lambda: lobby.left == lobby.entries.keys())
        return response

    async def release(self, session: Session, response: api.Response) -> api.Response:
        """Wait for the other player to join or to step, if the game must."""
        await self._until(lambda: not session.is_waiting)
        return session.up_to_date(response)

    def _announce(self) -> None:
        self._news.set()
        self._news.clear()

    async def _until(self, holds: Callable[[], bool]) -> None:
        while not holds():
            await self._news.wait()
