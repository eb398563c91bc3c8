"""Runs a ladder bot's folder as the AI Arena does, with its requests passing through a seat."""

import asyncio
import os
import sys
from pathlib import Path

from aiohttp import WSMsgType, web
from google.protobuf.message import DecodeError  # type: ignore[import-untyped, unused-ignore]
from s2clientprotocol import sc2api_pb2 as api

from famml_tools.errors import brief
from famml_tools.tournament.plan import file_name
from famml_tools.tournament.referee import LOADING_SECONDS
from famml_tools.tournament.sc2_seats import Seat


async def run_ladder_bot(seat: Seat) -> None:
    referee, place = seat.table.referee, seat.place
    folder = referee.folder / str(place) / "bot"
    (folder / "data").mkdir(exist_ok=True)
    runner = await listen(seat)
    port = runner.addresses[0][1]
    command = _command(referee.players[place].command, folder)
    command += ["--LadderServer", "127.0.0.1", "--GamePort", str(port), "--StartPort", str(port)]
    # Bots name their files after this.
    command += ["--OpponentId", file_name(referee.players[1 - place].name)]
    environment = {name: value for name, value in os.environ.items() if name != "FAMML_HOME"}
    referee.clock.start(place, LOADING_SECONDS)
    try:
        process = await asyncio.create_subprocess_exec(
            *command, cwd=folder, env=environment, stdin=asyncio.subprocess.DEVNULL
        )
    except OSError as error:
        referee.forfeit(place, f"could not be started: {brief(error)}")
    code = await process.wait()
    if not seat.table.over:
        referee.forfeit(place, f"exited with code {code} before the end")
    referee.clock.stop(place)
    await runner.cleanup()


async def listen(seat: Seat) -> web.AppRunner:
    """Pose as the game on a free port."""

    async def relay(request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(compress=False, max_msg_size=0)
        await socket.prepare(request)
        async for message in socket:
            data = message.data if message.type == WSMsgType.BINARY else b""
            try:
                asked = api.Request.FromString(data)
            except DecodeError:
                seat.table.referee.forfeit(seat.place, "sent a message that is not a request")
            await socket.send_bytes((await seat.ask(asked)).SerializeToString())
        return socket

    app = web.Application()
    app.router.add_get("/sc2api", relay)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    return runner


def _command(given: list[str], folder: Path) -> list[str]:
    program, *words = given or ["python", "run.py"]
    if program in ("python", "python3"):
        return [sys.executable, *words]
    return [str(folder / program) if (folder / program).is_file() else program, *words]
