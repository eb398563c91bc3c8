"""One match between burnysc2 players in this process, with no sockets and so no races in time."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

from s2clientprotocol import sc2api_pb2 as api
from sc2.client import Client
from sc2.controller import Controller
from sc2.data import Result
from sc2.main import _play_game
from sc2.player import Bot, Computer

from .kernels.records import LOOPS_PER_SECOND
from .maps.terrain import MAPS
from .protocol.dispatcher import Dispatcher
from .simulation.rules import Rules
from .tables import LADDER_PATCH


@dataclass(frozen=True)
class Outcome:
    results: tuple[Result, Result]
    seconds: float
    errors: tuple[Exception | None, Exception | None]
    """What each bot raised. A bot that raises has lost."""
    unmodelled: tuple[Mapping[str, int], Mapping[str, int]]
    """Each player's orders that the server does not model, counted by name."""


async def play_match(
    first: Bot,
    second: Bot | Computer,
    map_name: str | Path = MAPS[0],
    seed: int | None = None,
    limit: int = 3600,
    prices: Mapping[str, tuple[int, int]] | None = None,
    patch: str = LADDER_PATCH,
    plan: str | None = None,
) -> Outcome:
    """Play to the end, or to a tie after `limit` game seconds. A computer plays `plan`.

    A map or a player that the server refuses raises burnysc2's `ProtocolError`.
    """
    dispatcher = Dispatcher(Rules(prices, patch), plan=plan)
    lines = [_Line(dispatcher), _Line(dispatcher)]
    where = SimpleNamespace(name=map_name, relative_path=map_name)
    await Controller(lines[0], None).create_game(where, [first, second], False, seed)
    lobby = lines[0].game.lobby
    assert lobby

    async def play(player: Bot | Computer, line: _Line) -> Result | Exception | None:
        try:
            if isinstance(player, Computer):
                return None
            result: Result = await _play_game(player, Client(line), False, None, limit)
        except Exception as error:
            if lobby.match is None:
                raise
            return error
        finally:
            dispatcher.disconnect(line.game)
        return result

    one, other = await asyncio.gather(play(first, lines[0]), play(second, lines[1]))
    assert lobby.match
    return Outcome(
        results=(_result(one, other), _result(other, one)),
        seconds=lobby.match.world.loop / LOOPS_PER_SECOND,
        errors=(_error(one), _error(other)),
        unmodelled=(dict(lobby.unmodelled[1]), dict(lobby.unmodelled.get(2, {}))),
    )


def _error(ending: object) -> Exception | None:
    return ending if isinstance(ending, Exception) else None


def _result(ours: object, theirs: object) -> Result:
    if {ours, theirs} == {Result.Tie, Result.Victory}:
        return Result.Tie  # The first to pass the limit has left, so the other is told it won.
    lost, won = (bool(_error(end)) or end == Result.Defeat for end in (ours, theirs))
    won, lost = won or ours == Result.Victory, lost or theirs == Result.Victory
    return Result.Tie if won == lost else Result.Victory if won else Result.Defeat


class _Line:
    """What burnysc2 uses of a websocket."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher, self.game = dispatcher, dispatcher.connect()
        self._request = api.Request()

    async def send_bytes(self, data: bytes) -> None:
        self._request = api.Request.FromString(data)

    async def receive_bytes(self) -> bytes:
        if self._request.HasField("step"):
            await asyncio.sleep(0)  # Lets the caller cancel or time out the match.
        response = await self._dispatcher.respond(self.game, self._request)
        return bytes((await self._dispatcher.release(self.game, response)).SerializeToString())
