"""Checks that a home, StarCraft II and a UT2004 server are fit to play with."""

import asyncio
import os
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from pathlib import Path
from typing import Literal, NamedTuple

import aiohttp
from sc2.bot_ai import BotAI
from sc2.client import Client
from sc2.data import Race
from sc2.paths import Paths
from sc2.player import Bot, Computer
from sc2.protocol import ProtocolError

from famml_bots.gamebots import connect
from famml_tools.errors import Failure
from famml_tools.games.sc2 import hosting
from famml_tools.games.sc2.launching import (
    STARTING_SECONDS,
    choose_engine,
    is_found,
    launched,
    no_game,
)
from replay_store import Store, StoreError

SPAWNING_SECONDS = 15


class Check(NamedTuple):
    name: str
    status: Literal["ok", "absent", "failed"]
    """What is absent does not keep famml from working."""
    text: str


async def check_home(home: Path | None, warn: Callable[[str], object]) -> AsyncIterator[Check]:
    """A home that is not there yet is not made."""
    try:
        store = Store(home, warn)
        path = store.home.absolute()
        tempfile.TemporaryFile(dir=next(p for p in (path, *path.parents) if p.exists())).close()
    except StoreError as error:
        yield Check("home", "failed", str(error))
    except OSError as error:
        yield Check("home", "failed", f"cannot write to it: {error.strerror}; give --home")
    else:
        yield Check("home", "ok", f"{path} can be written; episodes: {len(store.paths()):,}")


async def check_sc2(map: str | None) -> AsyncIterator[Check]:
    """Find the game and its maps, start it, and load one map. The first failure ends it."""
    name = "game"
    if not (is_found() or os.environ.get("SC2PATH")):
        yield Check(name, "absent", f"{no_game()}. Until then, the practice server plays")
        return
    try:
        choose_engine("sc2")
        yield Check(name, "ok", str(Paths.EXECUTABLE))
        name = "maps"
        path = hosting.find_map("sc2", map)
        yield Check(name, "ok", f"{len(hosting.known_maps('sc2'))} in {Paths.MAPS}")
        name = "handshake"
        async with (
            aiohttp.ClientSession() as session,
            launched(session) as socket,
            asyncio.timeout(STARTING_SECONDS),
        ):
            client = Client(socket)
            yield Check(name, "ok", f"version {(await client.ping()).ping.game_version} answers")
            name = "match"
            players = [Bot(Race.Terran, BotAI()), Computer(Race.Terran)]
            await hosting.create(socket, "sc2", path, players)
            await client.join_game("famml", Race.Terran)
            await client.observation()
            yield Check(name, "ok", f"{path.stem} loads, and a bot can join")
    except Failure as error:
        yield Check(name, "failed", str(error))
    except (ProtocolError, OSError) as error:
        yield Check(name, "failed", f"the game broke off: {str(error) or 'it does not answer'}")


async def check_ut(host: str, port: int, password: str | None) -> AsyncIterator[Check]:
    """Join as a bot until the first batch."""
    name = "handshake"
    try:
        async with connect(host, port, name="famml doctor", password=password, retries=0) as client:
            level = client.world.level
            yield Check(name, "ok", f"{host}:{port} ({level.engine}) plays {level.name}")
            name = "level"
            parts = {"NavPoints": any(level.links), "Inventory": level.items, "ITC": level.weapons}
            if lacking := [f"bExport{part}" for part, found in parts.items() if not found]:
                raise Failure(f"bots need more of it: set {', '.join(lacking)} in GameBots2004.ini")
            yield Check(name, "ok", f"{len(level.points)} points, {len(level.items)} items")
            name = "match"
            async with asyncio.timeout(SPAWNING_SECONDS), aclosing(client.__aiter__()) as batches:
                if not (world := await anext(batches, None)):
                    raise Failure("it has just ended: try again")
            yield Check(name, "ok", f"a bot spawns with {world.me.health} health")
    except TimeoutError:
        yield Check(name, "failed", f"no bot spawns in {SPAWNING_SECONDS} s: is the game paused?")
    except (Failure, OSError) as error:
        yield Check(name, "failed", str(error))
