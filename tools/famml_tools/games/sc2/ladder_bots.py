"""Runs a ladder bot's folder as the AI Arena does, with its requests passing through a seat."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import WSMsgType, web
from google.protobuf.message import DecodeError  # type: ignore[import-untyped, unused-ignore]
from s2clientprotocol import sc2api_pb2 as api

from famml_tools.errors import brief
from famml_tools.games.sc2.seats import Seat
from famml_tools.matches.referee import RefereedMatch
from famml_tools.outputs import file_name


async def run_ladder_bot(seat: Seat) -> None:
    match, place = seat.match, seat.place
    assert isinstance(match, RefereedMatch)
    folder = match.folder / str(place) / "bot"
    (folder / "data").mkdir(exist_ok=True)
    environment = {name: value for name, value in os.environ.items() if name != "FAMML_HOME"}
    async with listen(seat) as port:
        command = _command(match.players[place].settings["command"], folder)
        command += ["--LadderServer", "127.0.0.1", "--GamePort", port, "--StartPort", port]
        # Bots name their files after this.
        command += ["--OpponentId", file_name(match.players[1 - place].name)]
        with match.turn(place, loading=True):
            try:
                process = await asyncio.create_subprocess_exec(
                    *command, cwd=folder, env=environment, stdin=asyncio.subprocess.DEVNULL
                )
            except OSError as error:
                match.forfeit(place, f"could not be started: {brief(error)}")
            code = await process.wait()
        if not match.decided:
            match.forfeit(place, f"exited with code {code} before the end")


@asynccontextmanager
async def listen(seat: Seat) -> AsyncIterator[str]:
    """Pose as the game on a free port, and give that port."""

    async def relay(request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(compress=False, max_msg_size=0)
        await socket.prepare(request)
        async for message in socket:
            data = message.data if message.type == WSMsgType.BINARY else b""
            try:
                asked = api.Request.FromString(data)
            except DecodeError:
                seat.match.forfeit(seat.place, "sent a message that is not a request")
            await socket.send_bytes((await seat.ask(asked)).SerializeToString())
        return socket

    app = web.Application()
    app.router.add_get("/sc2api", relay)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    yield str(runner.addresses[0][1])
    await runner.cleanup()


def _command(given: list[str], folder: Path) -> list[str]:
    program, *words = given or ["python", "run.py"]
    if program in ("python", "python3"):
        return [sys.executable, *words]
    return [str(folder / program) if (folder / program).is_file() else program, *words]
