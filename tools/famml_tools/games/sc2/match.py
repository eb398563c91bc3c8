"""One StarCraft II match, between any two kinds of player."""

import asyncio
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import aiohttp
from loguru import logger
from sc2.bot_ai import BotAI
from sc2.client import Client
from sc2.data import AIBuild, Difficulty, Race
from sc2.main import _play_game
from sc2.player import AbstractPlayer, Bot, Computer
from sc2.portconfig import Portconfig

from famml_bots.game import BUILTIN, GameError, Match, Player
from famml_bots.sc2 import FammlBot, Remembering
from famml_bots.sc2.recording.remembering import Recorder
from famml_tools.errors import Failure, Mistake, brief, named, player_key
from famml_tools.games import DIFFICULTIES
from famml_tools.games.sc2 import StarCraft, hosting
from famml_tools.games.sc2.ladder_bots import listen, run_ladder_bot
from famml_tools.games.sc2.launching import choose_engine
from famml_tools.games.sc2.seats import Seat
from famml_tools.matches.referee import GUEST, Guest, has_guest

BOTS = {"famml": FammlBot}
WARM_UP_MINUTES = 100 / 60


def settle(match: Match) -> dict[str, Any]:
    """Find what cannot work on this machine before any match starts."""
    wanted = match.settings["maps"]
    try:
        engine = choose_engine(match.engine)
        files = [name for name in wanted if engine == "sc2" and Path(name).is_file()]
        usual = hosting.find_map(engine, files[0] if files else None).stem
    except Failure as error:
        raise Mistake("engine", str(error)) from error
    hosting.find_patch(engine, match.settings.get("patch"))
    known = [*hosting.known_maps(engine)] or files
    maps = [
        name if name in files else named("map", name.removesuffix(".SC2Map"), known, key="maps")
        for name in wanted or [usual]
    ]
    for place, player in enumerate(match.players):
        if plan := player.settings.get("plan"):
            hosting.find_plan(engine, plan, player_key(place, "plan"))
    return {"engine": engine, "maps": maps}


def warm_up() -> None:
    """Load the kernels and the starter memory, by playing the first moments of a match."""
    with tempfile.TemporaryDirectory() as home:
        players = [Player("famml", home=Path(home)), Player(BUILTIN, BUILTIN, BUILTIN)]
        play(Match(StarCraft(), players, "practice", 0, {"game_minutes": WARM_UP_MINUTES}))


def play(match: Match) -> None:
    match.facts["unmodelled"] = [{}, {}]
    guest = Guest(match, _play_as_guest) if has_guest(match) else None
    players = [_entered(match, 0), _entered(match, GUEST, elsewhere=bool(guest))]
    if match.purpose == "play":
        _record(match, players)
    else:
        asyncio.run(_host(match, players, guest))


def _record(match: Match, players: list[Any]) -> None:
    """Outside a tournament, a bot without the mixin is recorded too, and the home gets a replay."""
    bot = players[0].ai
    recorder = bot.recorder if isinstance(bot, Remembering) else _set_up(Recorder(bot), match, 0)
    match.summary["unmodelled"] = recorder.figures["unmodelled"] = match.facts["unmodelled"][0]
    try:
        replay = asyncio.run(_host(match, players, None))
    except GameError:
        if recorder.error and not isinstance(recorder.error, GameError):
            match.forfeit(0, f"could not start: {brief(recorder.error)}")
        raise
    finally:
        recorder.break_off()
        if header := recorder.header:
            match.summary |= {"id": header.id, **header.about}
    if not (recorder.kept and recorder.store):
        match.fault("stopped, since the home could not store that match")
    if replay:
        with recorder.store.risking("The replay is not kept"):
            recorder.store.keep_replay(match.summary["id"], replay)


def _play_as_guest(address: Callable[[], str], match: Match) -> None:
    async def join(player: AbstractPlayer, url: str) -> None:
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(url, max_msg_size=0) as socket,
        ):
            with match.turn(GUEST, loading=True):
                await _play_game(player, Client(socket), False, None)

    asyncio.run(join(_entered(match, GUEST), address()))


def _entered(match: Match, seat: int, elsewhere: bool = False) -> AbstractPlayer:
    player = match.players[seat]
    race = Race[player.settings["race"].title() or "Random"]
    if player.kind == BUILTIN:
        level = Difficulty[named("difficulty", player.settings["difficulty"], DIFFICULTIES)]
        return Computer(race, level, AIBuild[_style(player)])
    if player.kind == "ladder" or elsewhere:
        return Bot(race, BotAI(), name=player.name)  # Only its place in the game's setup.
    if match.purpose != "play":
        logger.configure(handlers=[{"sink": sys.stderr, "level": "WARNING", "diagnose": False}])
        logger.enable("sc2")
    bot = match.bot(seat)
    if match.purpose != "play":
        bot.opponent_id = match.players[1 - seat].name
    if isinstance(bot, Remembering):
        _set_up(bot.recorder, match, seat)
    return Bot(race, bot, name=player.name)


def _set_up(recorder: Recorder, match: Match, seat: int) -> Recorder:
    player, rival = match.players[seat], match.players[1 - seat]
    recorder.mixin.memory_home = player.home
    recorder.mixin.memory_blank |= player.memory == "blank" or not player.settings["starter"]
    recorder.mixin.memory_explores &= player.memory != "frozen"
    if match.purpose != "play":
        recorder.figures["player"] = player.name
    if rival.kind == BUILTIN:
        recorder.opponent_style = (rival.settings["plan"] or "").title() or _style(rival)
    return recorder


def _style(player: Player) -> str:
    """By the protocol's name for it."""
    return str(player.settings["style"]).title().replace("Random", "RandomBuild")


async def _host(match: Match, players: list[AbstractPlayer], guest: Guest | None) -> bytes:
    """Gives the replay, if the engine makes one."""
    places = [seat for seat, player in enumerate(players) if isinstance(player, Bot)]
    ports = Portconfig() if len(places) > 1 else None
    match.facts["races"] = [each.settings["race"].lower() for each in match.players]
    async with hosting.created(match, players) as sockets:
        seats = [Seat(match, ports, *each) for each in zip(places, sockets, strict=True)]
        await seats[0].identify()
        await asyncio.gather(*(_take(seat, players[seat.place], guest) for seat in seats))
    return seats[0].replay


async def _take(seat: Seat, player: Bot, guest: Guest | None) -> None:
    match = seat.match
    if match.players[seat.place].kind == "ladder":
        await run_ladder_bot(seat)
    elif guest and seat.place == GUEST:
        async with listen(seat) as port:
            await guest.play(f"ws://127.0.0.1:{port}/sc2api")
    else:
        client = Client(seat.socket)
        client._Protocol__request = seat.ask
        with match.turn(seat.place, loading=True):
            await _play_game(player, client, match.settings.get("realtime", False), None)
    if not match.decided:  # burnysc2 logs an error in `on_start`, and goes no further.
        match.forfeit(seat.place, "crashed at the start")
    await seat.leave()
