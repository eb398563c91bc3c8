"""The sockets and the clock around a host."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

from famml_tools.arenas.ut.host import Host, Seat
from famml_tools.arenas.ut.match import BATCH

PATIENCE = 30.0
"""Seconds that lock-step waits for a bot's `PING` before it goes on in real time."""
UNREAD_LIMIT = 1 << 23
"""A client that leaves this many bytes unread is dropped."""


class _Server:
    def __init__(self, host: Host, realtime: bool) -> None:
        self.host, self.realtime = host, realtime
        self.writers: dict[Seat, asyncio.StreamWriter] = {}
        self._news = asyncio.Event()

    async def talk(
        self, control: bool, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        seat = self.host.connect(control)
        self.writers[seat] = writer
        try:
            self._flush()
            while not seat.closed and (data := await reader.read(1 << 16)):
                answering = seat.thinking and not self.realtime
                self.host.receive(seat, data)
                self._news.set()
                if not answering or seat.thinking or not self.host.running:
                    self._flush()  # Otherwise the `PONG` can go out with the next batch.
        except (OSError, asyncio.CancelledError):
            pass
        finally:
            self.host.disconnect(seat)
            self._flush()
            self._news.set()

    async def keep_time(self) -> None:
        host, clock = self.host, asyncio.get_running_loop().time
        while True:
            due = clock() + BATCH / host.speed
            await asyncio.sleep(0)
            if self.realtime or any(not seat.pings for seat in host.playing):
                await asyncio.sleep(due - clock())
            if not self.realtime:
                await self._wait_for_answers()
            if host.running:
                host.step()
                self._flush()
            else:
                await self._next_news()

    async def _wait_for_answers(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE):
                while any(seat.thinking and seat.pings for seat in self.host.seats):
                    await self._next_news()
        for seat in self.host.seats:
            seat.pings &= not seat.thinking

    async def _next_news(self) -> None:
        self._news.clear()
        await self._news.wait()

    def _flush(self) -> None:
        for seat, writer in list(self.writers.items()):
            if seat.outbox and not writer.is_closing():
                writer.write("".join(seat.outbox).encode())
            seat.outbox.clear()
            if writer.transport.get_write_buffer_size() > UNREAD_LIMIT:
                writer.transport.abort()
            if seat.closed:
                self.writers.pop(seat).close()


@asynccontextmanager
async def serve(
    host: Host,
    address: str = "127.0.0.1",
    port: int = 0,
    control_port: int = 0,
    *,
    realtime: bool = False,
) -> AsyncIterator[tuple[int, int]]:
    """Listen for bots and for control clients; gives the two ports. 0 takes any free port.

    Unless `realtime`, the game goes on as soon as each bot has answered its batch with `PING`.
    """
    server, ports = _Server(host, realtime), []
    owner = asyncio.current_task()
    async with AsyncExitStack() as stack:
        stack.callback(host.drop_match)
        for control, wanted in (False, port), (True, control_port):
            listener = await asyncio.start_server(partial(server.talk, control), address, wanted)
            stack.callback(listener.close)
            ports.append(listener.sockets[0].getsockname()[1])
        clock = asyncio.create_task(server.keep_time())
        # A fault in the engine must stop whoever waits here, not leave them waiting.
        clock.add_done_callback(lambda _: clock.cancelled() or (owner and owner.cancel()))
        try:
            yield ports[0], ports[1]
        finally:
            for seat, writer in server.writers.items():
                host.disconnect(seat)
                writer.close()
            if not clock.cancel():
                clock.result()
