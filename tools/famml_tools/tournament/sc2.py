"""One StarCraft II match of a tournament, between any two kinds of player."""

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

from famml_bots.sc2 import FammlBot, Remembering
from famml_bots.sc2.ladder import bot_class
from famml_tools import hosting
from famml_tools.errors import Failure, named
from famml_tools.games import DIFFICULTIES
from famml_tools.launching import choose_engine
from famml_tools.tournament.ladder import listen, run_ladder_bot
from famml_tools.tournament.loading import build, checked, load
from famml_tools.tournament.mistakes import Mistake, meant_at, player_key
from famml_tools.tournament.plan import Player
from famml_tools.tournament.processes import GUEST, Guest, has_guest
from famml_tools.tournament.referee import Referee
from famml_tools.tournament.sc2_seats import Seat, Table

WARM_UP_SECONDS = 100


def check(referee: Referee) -> dict[str, Any]:
    """Find what cannot work on this machine before any match starts, and settle the engine."""
    plan = referee.plan
    try:
        engine = choose_engine(plan.engine)
        files = [name for name in plan.maps if engine == "sc2" and Path(name).is_file()]
        usual = hosting.find_map(engine, files[0] if files else None).stem
    except Failure as error:
        raise Mistake("engine", str(error)) from error
    known = [*hosting.known_maps(engine)] or files
    maps = [
        name if name in files else meant_at("maps", name.removesuffix(".SC2Map"), known)
        for name in plan.maps or [usual]
    ]
    for place, player in enumerate(plan.players):
        if engine == "practice" and player.difficulty.startswith("cheat"):
            problem = "the practice server does not cheat: did you mean 'veryhard'?"
            raise Mistake(player_key(place, "difficulty"), problem)
    return {"status": "checked", "engine": engine, "maps": maps}


def warm_up() -> None:
    """Load the kernels and the starter memory, by playing the first moments of a match."""
    match = hosting.Match("practice", hosting.find_map("practice", None), seed=0)

    async def briefly(bot: FammlBot) -> None:
        players = [Bot(Race.Terran, bot), Computer(Race.Terran)]
        async with hosting.created(match, players) as (socket,):
            await _play_game(players[0], Client(socket), False, None, WARM_UP_SECONDS)

    with tempfile.TemporaryDirectory() as home:
        asyncio.run(briefly(FammlBot(home, seed=0)))


def rehearse(referee: Referee) -> dict[str, Any]:
    player = referee.players[0]
    if player.kind == "python" and not issubclass(checked(referee, _class_of), BotAI):
        raise Mistake("bot", f"'{player.bot}' is not a kind of BotAI")
    return play(referee)


def play(referee: Referee) -> dict[str, Any]:
    guest = Guest(referee, _play_as_guest) if has_guest(referee.players) else None
    _log_warnings()
    players = [_entered(referee, 0), _entered(referee, GUEST, elsewhere=bool(guest))]
    return asyncio.run(_play(referee, players, guest))


def _play_as_guest(referee: Referee, address: Callable[[], str]) -> None:
    async def join(player: AbstractPlayer, url: str) -> None:
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(url, max_msg_size=0) as socket,
        ):
            with referee.blaming(GUEST):
                await _play_game(player, Client(socket), False)

    _log_warnings()
    asyncio.run(join(_entered(referee, GUEST), address()))


def _log_warnings() -> None:
    logger.configure(handlers=[{"sink": sys.stderr, "level": "WARNING", "diagnose": False}])
    logger.enable("sc2")


def _class_of(player: Player) -> Any:
    return load(player, bot_class) if player.class_name else FammlBot


def _entered(referee: Referee, seat: int, elsewhere: bool = False) -> AbstractPlayer:
    player = referee.players[seat]
    race = Race[referee.fixture.races[seat].title() or "Random"]
    if player.kind == "builtin":
        level = Difficulty[named("difficulty", player.difficulty, DIFFICULTIES)]
        return Computer(race, level, AIBuild[player.style.title().replace("Random", "RandomBuild")])
    if player.kind == "ladder" or elsewhere:
        return Bot(race, BotAI(), name=player.name)  # Only its place in the game's setup.
    with referee.blaming(seat):
        bot = build(_class_of(player), player, referee.seed(seat))
        bot.opponent_id = referee.players[1 - seat].name
        if isinstance(bot, Remembering):
            bot.memory_home = referee.home(seat)
            bot.memory_blank |= player.memory == "blank" or not player.starter
            bot.memory_explores &= player.memory != "frozen"
        return Bot(race, bot, name=player.name)


async def _play(
    referee: Referee, players: list[AbstractPlayer], guest: Guest | None
) -> dict[str, Any]:
    engine, fixture = referee.plan.engine, referee.fixture
    match = hosting.Match(engine, hosting.find_map(engine, fixture.map), seed=fixture.seed)
    places = [seat for seat, player in enumerate(players) if isinstance(player, Bot)]
    table = Table(referee, len(places))
    async with hosting.created(match, players) as sockets:
        seats = [Seat(table, *each) for each in zip(places, sockets, strict=True)]
        await table.identify(seats[0])
        await asyncio.gather(*(_take(seat, players[seat.place], guest) for seat in seats))
    return table.verdict


async def _take(seat: Seat, player: Bot, guest: Guest | None) -> None:
    referee = seat.table.referee
    if referee.players[seat.place].kind == "ladder":
        await run_ladder_bot(seat)
    elif guest and seat.place == GUEST:
        relay = await listen(seat)
        await guest.play(f"ws://127.0.0.1:{relay.addresses[0][1]}/sc2api")
        await relay.cleanup()
    else:
        with referee.blaming(seat.place):
            await _play_game(player, _Client(seat), False)
    if not seat.table.over:  # burnysc2 logs an error in `on_start`, and goes no further.
        referee.forfeit(seat.place, "crashed at the start")
    await seat.leave()


class _Client(Client):
    """Talks to the game through a seat."""

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat.socket)
        self._Protocol__request = seat.ask
