"""Creates a StarCraft II game, on the real game or the practice server."""

import re
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

import aiohttp
from sc2.controller import Controller
from sc2.main import _setup_host_game
from sc2.maps import Map
from sc2.paths import PF, Paths
from sc2.player import AbstractPlayer, Computer
from sc2.protocol import ProtocolError

from famml_bots.game import Match
from famml_tools.errors import Failure, Mistake, named
from famml_tools.games.sc2.launching import DOWNLOADS, launched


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


def find_patch(engine: str, name: str | None) -> str:
    """Without a name, the ladder's. Only the practice server can be asked for another."""
    from famml_tools.arenas.sc2 import PATCHES

    if name and engine != "practice":
        raise Mistake("patch", "only the practice server has patches to choose from")
    return named("patch", name or PATCHES[0], PATCHES, key="patch")


def find_plan(engine: str, name: str, key: str) -> str:
    """The practice opponent's plan of this name. `key` is where the user gave it."""
    from famml_tools.arenas.sc2 import PLANS

    if engine != "practice":
        raise Mistake(key, "only the practice opponent has plans: the real game's takes a style")
    return named("plan", name, PLANS, key=key)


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

            patch = find_patch(match.engine, match.settings.get("patch"))
            wanted = max(each.settings.get("plan") or "" for each in match.players)
            plan = wanted and find_plan(match.engine, wanted, "plan")
            url = await enter(serve(on_unmodelled=partial(_count, match), patch=patch, plan=plan))
            sockets = [await enter(session.ws_connect(url, max_msg_size=0)) for _ in bots]
        else:
            sockets = [await enter(launched(session)) for _ in bots]
        path, realtime = (
            find_map(match.engine, match.settings["map"]),
            match.settings.get("realtime"),
        )
        await create(sockets[0], match.engine, path, players, bool(realtime), match.seed)
        yield sockets


def _count(match: Match, player_id: int, name: str) -> None:
    counts = match.facts["unmodelled"][player_id - 1]
    counts[name] = counts.get(name, 0) + 1
    match.note(unmodelled=match.facts["unmodelled"])


async def create(
    socket: aiohttp.ClientWebSocketResponse,
    engine: str,
    path: Path,
    players: Sequence[AbstractPlayer],
    realtime: bool = False,
    seed: int | None = None,
) -> None:
    place = Map(path if engine == "practice" else path.absolute())
    if engine == "sc2" and PF == "Linux" and Paths.MAPS.name != "maps":
        place.relative_path = place.path  # The Linux build ships `Maps`, but looks in `maps`.
    try:
        await _setup_host_game(Controller(socket, None), place, players, realtime, seed)
    except (RuntimeError, ProtocolError) as error:
        raise Failure(f"the game would not start the match: {error}") from error
