"""Finds, starts and stops the real StarCraft II."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path

import aiohttp
from loguru import logger
from sc2.paths import Paths
from sc2.sc2process import SC2Process

from famml_tools.errors import Failure, named
from famml_tools.matches.lifetimes import tied

logger.disable("sc2")  # burnysc2 logs to stdout, where results go.

STARTING_SECONDS = 180
DOWNLOADS = "github.com/Blizzard/s2client-proto#downloads"


def is_found() -> bool:
    try:
        return Path(Paths.EXECUTABLE).exists()
    except (SystemExit, OSError, ValueError, AttributeError):  # burnysc2's ways to say no.
        return False


def no_game() -> str:
    where = vars(Paths).get("BASE", "its usual folder")  # Asking `Paths` would search again.
    return (
        f"StarCraft II was not found in {where}. Install it from Battle.net (on Linux, from "
        f"{DOWNLOADS}), or set SC2PATH to the folder that holds its Versions"
    )


def _is_stand_in() -> bool:
    """Whether what burnysc2 finds was made by `serve sc2 --install`."""
    from famml_tools.arenas.sc2.installation import MARKER

    return Path(Paths.BASE, MARKER).exists()


def choose_engine(wanted: str) -> str:
    wanted = named("engine", wanted, ("auto", "sc2", "practice"))
    if wanted == "practice" or (wanted == "auto" and (not is_found() or _is_stand_in())):
        return "practice"
    if not is_found():
        raise Failure(no_game())
    if _is_stand_in():
        raise Failure(f"{Paths.BASE} is the practice server: set SC2PATH to StarCraft II's folder")
    return "sc2"


@asynccontextmanager
async def launched(
    session: aiohttp.ClientSession,
) -> AsyncIterator[aiohttp.ClientWebSocketResponse]:
    """A socket to a new copy of the game.

    burnysc2's own `async with` takes over Ctrl-C, waits minutes for a game that has crashed, and
    cannot receive a replay of more than 4 MB.
    """
    game = SC2Process()
    with ExitStack() as ties:
        try:
            async with await _start(game, session, ties) as socket:
                yield socket
        finally:
            with suppress(OSError):  # Windows may still hold the files in its scratch folder.
                game._clean()


async def _start(
    game: SC2Process, session: aiohttp.ClientSession, ties: ExitStack
) -> aiohttp.ClientWebSocketResponse:
    try:
        with _stdout_to_stderr():
            game._process = game._launch()
        ties.enter_context(tied(game._process.pid))
        async with asyncio.timeout(STARTING_SECONDS):
            while not (code := game._process.poll()):  # Under Wine, a starter exits with 0.
                with suppress(aiohttp.ClientError):
                    return await session.ws_connect(game.ws_url, max_msg_size=0)
                await asyncio.sleep(0.25)
        problem = f"exited with code {code}: see that the game starts by itself"
    except TimeoutError:
        problem = f"did not answer at {game.ws_url} within {STARTING_SECONDS} s"
    except OSError as error:
        problem = f"cannot be started: {error.strerror}"
    raise Failure(f"{Paths.EXECUTABLE} {problem}")


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """The game inherits our stdout, and must not print into a JSON document."""
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)
