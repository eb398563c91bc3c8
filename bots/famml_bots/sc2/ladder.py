"""Plays one match as the AI Arena ladder asks: by its flags, with the home in `./data`."""

import asyncio
import gc
import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, cast
from unittest.mock import patch

import aiohttp
from loguru import logger
from sc2.bot_ai import BotAI
from sc2.client import Client
from sc2.data import Race, Result
from sc2.main import _play_game
from sc2.player import Bot
from sc2.portconfig import Portconfig
from sc2.protocol import ProtocolError

from famml_bots.sc2.memory import Sc2Memory
from famml_bots.sc2.remembering import Remembering
from replay_store import Store, StoreError, prune

HOME = Path("data", "famml-home")
MATCHES_KEPT = 200
DAMAGED_KEPT = 10

Prepare = Callable[[Store], object]


def main(
    bot: BotAI, race: str, arguments: Sequence[str] | None = None, prepare: Prepare | None = None
) -> int:
    """Play the match that the command line names; gives the exit code.

    `prepare` may add to the home before a bot that remembers reads it.
    """
    flags = read_flags(arguments)
    bot.opponent_id = flags.OpponentId
    if isinstance(bot, Remembering):
        bot.memory_home = open_home(HOME, prepare)
    bot.on_start = partial(_start_and_freeze, bot.on_start)
    try:
        result = asyncio.run(join(bot, race, flags))
    except (aiohttp.ClientError, ProtocolError, ConnectionError) as error:
        print(f"The game at {_url(flags)} gave no result: {error}", file=sys.stderr)
        return 1
    print(f"{result.name} against {flags.OpponentId or 'an unnamed opponent'}")
    return 0


def bot_class(name: str) -> Any:
    """Import `module:Class`. A call of `run_game` at the top of its file is passed over."""
    with patch("sc2.main.run_game"), patch("sc2.maps.get"):
        return resolve_name(name)


def load(name: str) -> BotAI:
    """Make the bot `module:Class`."""
    bot = bot_class(name)()
    if not isinstance(bot, BotAI):
        raise TypeError(f"{name} is not a BotAI")
    return bot


def read_flags(arguments: Sequence[str] | None = None) -> Namespace:
    """The ladder's flags. It may pass others, which are ignored."""
    parser = ArgumentParser(description="Join an AI Arena ladder match.", allow_abbrev=False)
    parser.add_argument("--GamePort", type=int, required=True, help="where the game listens")
    parser.add_argument("--LadderServer", nargs="?", help="the game's host; by default this one")
    parser.add_argument("--StartPort", type=int, nargs="?", help="the players' ports follow it")
    parser.add_argument("--OpponentId", nargs="?", help="the same in every match against them")
    parser.add_argument("--RealTime", action="store_true", help="the game follows the clock")
    return parser.parse_known_args(arguments)[0]


async def join(bot: BotAI, race: str, flags: Namespace) -> Result:
    """Join a game that someone else has created, and play it to its end."""
    start, ports = flags.StartPort, None
    if start is not None:
        ports = Portconfig(1, [start + 2, start + 3], [[start + 4, start + 5]])
    async with (
        aiohttp.ClientSession() as session,
        session.ws_connect(_url(flags), max_msg_size=0) as socket,
    ):
        client = Client(socket)
        try:
            try:
                player = Bot(Race[race], bot)
                return cast(Result, await _play_game(player, client, flags.RealTime, ports))
            except ProtocolError as error:
                if not error.is_game_over_error:
                    raise
                # The other player left in mid-step, and burnysc2 would never hear the result.
                await client.observation()
                await bot.on_end(client._game_result[client._player_id])
        except (OSError, StoreError):
            if not client._game_result:
                raise
            logger.exception("The match is over, but it could not be learned from")
        finally:
            if isinstance(bot, Remembering):
                bot.recorder.break_off()
        return cast(Result, client._game_result[client._player_id])


def open_home(home: Path, prepare: Prepare | None = None) -> Store:
    """A store to play from, whatever state the home is in.

    This is the time to prune: once a match has ended, the ladder may stop the process.
    """
    try:
        return _tidied(home, prepare)
    except Exception:
        aside = home.with_name(f"{home.name}.damaged")
        logger.exception(f"{home} cannot be used: moving it to {aside} and starting anew")
    try:
        shutil.rmtree(aside, ignore_errors=True)
        home.replace(aside)
    except OSError:
        home = home.with_name(f"{home.name}.spare")
    return _tidied(home, prepare)


async def _start_and_freeze(on_start: Callable[[], Awaitable[None]]) -> None:
    """A garbage collection that walks all that has been loaded takes longer than a frame may."""
    await on_start()
    gc.freeze()


def _tidied(home: Path, prepare: Prepare | None) -> Store:
    store = Store(home, warn=logger.warning)
    with store.risking("Playing on with the home as it was"):
        damaged = sorted(home.glob("damaged/*"))[:-DAMAGED_KEPT]
        for path in (*damaged, *home.glob("**/.*.tmp")):  # The latter are writes that were cut off.
            path.unlink(missing_ok=True)
        store.prepare()
        if prepare:
            with logger.catch(message="Playing on without the uploaded memory"):
                prepare(store)
        prune(store, Sc2Memory, MATCHES_KEPT)
    return store


def _url(flags: Namespace) -> str:
    host = flags.LadderServer or "127.0.0.1"
    return f"ws://{f'[{host}]' if ':' in host else host}:{flags.GamePort}/sc2api"
