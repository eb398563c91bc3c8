"""Hosts one StarCraft II match, on the real game or the practice server."""

import re
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import aiohttp
from sc2.bot_ai import BotAI
from sc2.client import Client
from sc2.controller import Controller
from sc2.data import AIBuild, Difficulty, Race, Result
from sc2.main import _play_game, _setup_host_game
from sc2.maps import Map
from sc2.paths import PF, Paths
from sc2.player import AbstractPlayer, Bot, Computer
from sc2.protocol import ProtocolError

from famml_bots.sc2.recording.remembering import Recorder, Remembering
from famml_tools.errors import Failure, named
from famml_tools.launching import DOWNLOADS, launched
from replay_store import Header

LONGEST_MATCH = 3600
"""Game seconds until a match is a tie, as on the AI Arena ladder."""


@dataclass(frozen=True)
class Match:
    engine: str
    """Either "sc2" or "practice"."""
    map: Path
    race: str = "Terran"
    versus: str = "Random"
    difficulty: str = "Easy"
    realtime: bool = False
    seed: int | None = None
    style: str = "RandomBuild"
    """The built-in AI's build, by the protocol's name for it."""
    prices: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    """A balance patch for the practice server."""


@dataclass(frozen=True)
class Played:
    result: Result
    replay: bytes | None


def known_maps(engine: str) -> dict[str, Path]:
    if engine == "practice":
        from famml_tools.arenas.sc2 import MAPS

        return {each: Path(f"{each}.SC2Map") for each in MAPS}
    # The game's own pack of mini-games has no opponent to play against.
    found = (p for p in sorted(Paths.MAPS.rglob("*.SC2Map")) if p.parent.name != "mini_games")
    return {path.stem: path for path in found}


def find_map(engine: str, name: str | None) -> Path:
    """A map by name or, for the real game, by path. Without a name, the first."""
    if engine != "practice" and name and Path(name).is_file():
        return Path(name).resolve()
    if not (maps := known_maps(engine)):
        raise Failure(
            f"there is no .SC2Map file in {Paths.MAPS}: make that folder, and unpack into it the "
            f"maps of aiarena.net or a ladder pack from {DOWNLOADS}"
        )
    if name is None:
        return next(iter(maps.values()))
    what = "practice map" if engine == "practice" else "map"
    return maps[named(what, re.sub(r"(?i)\.sc2map$", "", name), maps)]


async def play(match: Match, bot: Remembering | Recorder) -> Header:
    """Play a match with a bot that is recorded, and keep its replay if the engine gives one."""
    recorder = bot if isinstance(bot, Recorder) else bot.recorder
    try:
        replay = (await host(match, recorder.bot)).replay
    finally:
        recorder.break_off()
    if recorder.error or recorder.header is None or recorder.store is None:
        raise Failure(f"the bot could not start: {recorder.error or 'the match was over already'}")
    if replay:
        with recorder.store.risking("The replay is not kept"):
            recorder.store.keep_replay(recorder.header.id, replay)
    return recorder.header


async def host(match: Match, bot: BotAI) -> Played:
    """Play a match to its end. The bot's side of it is the same whichever engine answers."""
    players = [
        Bot(Race[match.race], bot, name="famml"),
        Computer(Race[match.versus], Difficulty[match.difficulty], AIBuild[match.style]),
    ]
    async with created(match, players) as (socket,):
        client = Client(socket)
        try:
            result = await _play_game(players[0], client, match.realtime, None, LONGEST_MATCH)
        except (ProtocolError, ConnectionError) as error:
            raise Failure(f"the game broke off the match: {error}") from error
        replay = None
        with suppress(ProtocolError, ConnectionError):  # The practice server has none to give.
            replay = (await client._execute(save_replay={})).save_replay.data
        with suppress(ProtocolError, ConnectionError):
            await client.leave()
            await client.quit()
        return Played(result, replay)


@asynccontextmanager
async def created(
    match: Match, players: Sequence[AbstractPlayer]
) -> AsyncIterator[list[aiohttp.ClientWebSocketResponse]]:
    """Create a game of these players, and give each bot a socket on which to join it.

    The real game runs one copy of itself for each bot.
    """
    bots = range(sum(not isinstance(player, Computer) for player in players))
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        session = await enter(aiohttp.ClientSession())
        if match.engine == "practice":
            from famml_tools.arenas.sc2 import serve

            url = await enter(serve(prices=match.prices))
            sockets = [await enter(session.ws_connect(url, max_msg_size=0)) for _ in bots]
        else:
            sockets = [await enter(launched(session)) for _ in bots]
        await create(sockets[0], match, players)
        yield sockets


async def create(
    socket: aiohttp.ClientWebSocketResponse, match: Match, players: Sequence[AbstractPlayer]
) -> None:
    place = Map(match.map if match.engine == "practice" else match.map.absolute())
    if match.engine == "sc2" and PF == "Linux" and Paths.MAPS.name != "maps":
        place.relative_path = place.path  # The Linux build ships `Maps`, but looks in `maps`.
    try:
        await _setup_host_game(Controller(socket, None), place, players, match.realtime, match.seed)
    except (RuntimeError, ProtocolError) as error:
        raise Failure(f"the game would not start the match: {error}") from error
