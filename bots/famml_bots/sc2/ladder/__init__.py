"""Plays one match as the AI Arena ladder asks: by its flags, with the home in `./data`."""

import asyncio
import gc
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from inspect import iscoroutinefunction
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, cast

import aiohttp
import sc2.main
import sc2.maps
from loguru import logger
from sc2.bot_ai import BotAI
from sc2.client import Client
from sc2.data import Race, Result
from sc2.main import _play_game
from sc2.player import Bot
from sc2.portconfig import Portconfig
from sc2.protocol import ProtocolError

from famml_bots.sc2.ladder.home import open_home
from famml_bots.sc2.recording.remembering import Remembering
from replay_store import StoreError

HOME = Path("data", "famml-home")
LAST_LOOP = 80_640
"""Past it a match is a tie: the ladder closes the socket, and sends no result."""
SKIPPED_LOOPS = 23
"""A second, which a bot may be behind the game in real time."""


def main(bot: BotAI, race: str, arguments: Sequence[str] | None = None) -> int:
    """Play the match that the command line names; gives the exit code."""
    flags = read_flags(arguments)
    bot.opponent_id = flags.OpponentId
    if isinstance(bot, Remembering):
        bot.memory_home = open_home(HOME)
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
    real = sc2.main.run_game, sc2.maps.get
    sc2.main.run_game = sc2.maps.get = lambda *arguments, **keywords: None
    try:
        kind = resolve_name(name)
    finally:
        sc2.main.run_game, sc2.maps.get = real
    if not (isinstance(kind, type) and issubclass(kind, BotAI)):
        raise TypeError(f"{name} does not derive from BotAI")
    # ares-sc2 imports well with PyPI's burnysc2, and then never sees a unit.
    needs_fork = iscoroutinefunction(getattr(kind, "_prepare_step", None))
    if needs_fork and not iscoroutinefunction(BotAI._prepare_step):
        raise ImportError("it needs ares-sc2's fork of burnysc2: install august-k/python-sc2")
    return kind


def load(name: str) -> BotAI:
    """Make the bot `module:Class`."""
    return bot_class(name)()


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
        client = _LadderClient(socket, bot)
        try:
            with suppress(_Over):
                player = Bot(Race[race], bot)
                return cast(Result, await _play_game(player, client, flags.RealTime, ports))
        except (OSError, StoreError):
            if not client._game_result:
                raise
            logger.exception("The match is over, but it could not be learned from")
        finally:
            if isinstance(bot, Remembering):
                bot.recorder.break_off()
        return client._game_result[client._player_id]


class _Over(BaseException):
    """Leaves a step past any `except Exception` of the bot's, once `on_end` has been called."""


class _LadderClient(Client):
    """Calls `on_end` at the two endings of which burnysc2 would never hear.

    Either can meet any request, even one from inside a hook.
    """

    def __init__(self, socket: aiohttp.ClientWebSocketResponse, bot: BotAI) -> None:
        super().__init__(socket)
        self._bot = bot

    async def _execute(self, **request: Any) -> Any:
        try:
            return await super()._execute(**request)
        except (ProtocolError, ConnectionError) as error:
            if self._game_result or not hasattr(self._bot, "state"):
                raise
            if isinstance(error, ConnectionError) or self._ws.closed:
                if self._bot.state.game_loop + self.game_step + SKIPPED_LOOPS < LAST_LOOP:
                    raise
                self._game_result: dict[int, Result] = {self._player_id: Result.Tie}
            elif error.is_game_over_error and "observation" not in request:
                await self.observation()  # The other player has left in mid-step.
            else:
                raise
        with suppress(ProtocolError, ConnectionError):  # A last word in the chat comes too late.
            await self._bot.on_end(self._game_result[self._player_id])
        raise _Over


async def _start_and_freeze(on_start: Callable[[], Awaitable[None]]) -> None:
    """A garbage collection that walks all that has been loaded takes longer than a frame may."""
    await on_start()
    gc.freeze()
    gc.set_threshold(20_000)  # A step makes thousands of objects, and frees them by itself.


def _url(flags: Namespace) -> str:
    host = flags.LadderServer or "127.0.0.1"
    return f"ws://{f'[{host}]' if ':' in host else host}:{flags.GamePort}/sc2api"
