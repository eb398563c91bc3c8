"""The asyncio shell around a session: connecting, waiting, and coming back after a drop."""

import asyncio
import math
import os
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from famml_bots.gamebots.codec import Vector
from famml_bots.gamebots.protocol.session import Refused, Session
from famml_bots.gamebots.protocol.world import SeenPlayer, World

BACKLOG = 1 << 22
"""Bytes read at once, so that a slow bot skips to the newest batch."""
FIRST_WAIT, LONGEST_WAIT = 0.25, 8.0
DOUBLE_JUMP_DELAY = 0.39
"""The top of the first half, from which the second goes highest."""


class Client:
    """A bot's connection. `async for world in client` gives the newest batch each time round.

    Commands go out when the loop comes round, followed by a `PING`. The real server only answers
    that; a lock-step server takes it as leave to go on. The loop ends with the match. After it,
    or after an error, `world.events` holds what came later than the last batch.
    """

    def __init__(
        self,
        host: str,
        port: int,
        name: str | None,
        password: str | None,
        retries: int,
        patience: float,
    ) -> None:
        self.host, self.port, self.retries, self.patience = host, port, retries, patience
        self.world = World()
        self._session = Session(self.world, name, password)
        self._writer: asyncio.StreamWriter | None = None
        self._failures = 0

    def send(self, kind: str, /, **fields: object) -> None:
        """Any command, such as `send("JUMP", DoubleJump=True)`."""
        self._session.send(kind, **fields)

    def move(
        self, first: Vector, second: Vector | None = None, facing: SeenPlayer | Vector | None = None
    ) -> None:
        """Run straight to `first`, then to `second`."""
        focus = (
            {"FocusTarget": facing.id}
            if isinstance(facing, SeenPlayer)
            else {"FocusLocation": facing}
        )
        self.send("MOVE", FirstLocation=first, SecondLocation=second, **focus)

    def jump(self, double: bool = False) -> None:
        """Jump, or with `double` jump again at the top."""
        self.send("JUMP", DoubleJump=double or None, Delay=DOUBLE_JUMP_DELAY if double else None)

    def dodge(self, toward: Vector) -> None:
        """Leap some 290 units that way. The server takes one dodge a second."""
        turn = self.world.bearing(toward)
        self.send("DODGE", Direction=(math.cos(turn), math.sin(turn), 0))

    def shoot(self, player: SeenPlayer, alt: bool = False) -> None:
        """Fire until `stop_shooting` or a change of weapon. `alt` uses the alternate fire."""
        self.send("SHOOT", Target=player.id, Location=player.location, Alt=alt or None)

    def stop_shooting(self) -> None:
        """Release the trigger. Grenades, charged goo and loaded rockets leave only then."""
        self.send("STOPSHOOT")

    def wield(self, weapon: str) -> None:
        """Change to one of `world.weapons`."""
        self.send("CHANGEWEAPON", Id=self.world.weapons[weapon].id)

    async def __aiter__(self) -> AsyncGenerator[World, None]:
        world, seen = self.world, 0
        while True:
            try:
                await self._until(lambda: world.over or (world.alive and world.batches > seen))  # noqa: B023
            except OSError as error:
                await self.join(error)
                continue
            if world.over:
                return
            seen, self._failures = world.batches, 0
            yield world
            world.events = []
            self.send("PING")

    async def join(self, error: OSError | None = None) -> None:
        """Connect and shake hands, waiting twice as long after each failure in a row."""
        while True:
            if error is not None:
                self.close()
                if isinstance(error, Refused) or self._failures == self.retries:
                    kind = Refused if isinstance(error, Refused) else ConnectionError
                    raise kind(f"cannot play on {self.host}:{self.port}: {_why(error)}") from error
                await asyncio.sleep(min(FIRST_WAIT * 2**self._failures, LONGEST_WAIT))
                self._failures += 1
            self._session = Session(self.world, self._session.name, self._session.password)
            try:
                async with asyncio.timeout(self.patience):
                    self._reader, self._writer = await asyncio.open_connection(
                        self.host, self.port, limit=BACKLOG
                    )
                    return await self._until(lambda: self._session.joined)
            except OSError as failure:
                error = failure
            except UnicodeError:
                error = Refused("that is no host name")

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()
            self._writer = None

    async def leave(self) -> None:
        """Send what is waiting, and wait briefly for the server to hang up."""
        if self._writer is not None and self._session.joined and not self.world.over:
            with suppress(OSError):
                self._writer.write(self._session.outgoing())
                self._writer.write_eof()
                await asyncio.wait_for(self._reader.read(), 1)
        self.close()

    async def _until(self, ready: Callable[[], bool]) -> None:
        """Read until `ready`. A quiet server is pinged: none talks to a dead or paused bot."""
        pinged = False
        while self._writer is not None and not ready():
            if data := self._session.outgoing():
                self._writer.write(data)
            try:
                async with asyncio.timeout(self.patience / 2):
                    data = await self._reader.read(BACKLOG)
            except TimeoutError:
                if pinged:
                    raise
                pinged = True
                self.send("PING")
                continue
            if not data:
                break
            pinged = False
            self._session.receive(data)
        if not ready():
            raise ConnectionError("the server closed the connection")


@asynccontextmanager
async def connect(
    host: str = "127.0.0.1",
    port: int = 3000,
    *,
    name: str | None = "famml",
    password: str | None = None,
    retries: int = 6,
    patience: float = 10.0,
) -> AsyncIterator[Client]:
    """Join a GameBots2004 server as a bot; with `name=None`, join its control port.

    A server that is away, full, or silent for `patience` seconds is tried again `retries` times,
    at the start and after each drop. Then it is a `ConnectionError`.
    """
    client = Client(host, port, name, password, retries, patience)
    try:
        await client.join()
        yield client
        await client.leave()
    finally:
        client.close()


async def add_bot(
    host: str = "127.0.0.1",
    port: int = 3001,
    *,
    name: str = "Opponent",
    skill: int = 3,
    password: str | None = None,
) -> None:
    """Add one of the game's own bots, of skill 0 to 7, through the control port."""
    async with connect(host, port, name=None, password=password, retries=2) as control:
        # The real server takes 0 for no skill given, and would use its own default.
        control.send("ADDBOT", Name=name, Skill=skill or 0.01)


def _why(error: OSError) -> str:
    if isinstance(error, TimeoutError):
        return "the server does not answer"
    # asyncio replaces the system's words on POSIX. On Windows, it is the number that misleads.
    if error.errno and error.errno > 0 and os.name == "posix":
        return os.strerror(error.errno)
    return error.strerror or str(error)
