"""One deathmatch of a tournament, on an engine of its own or on a server that is running."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from pkgutil import resolve_name
from typing import Any, cast

from famml_bots.gamebots import BOTS, AdvanceBot, Client, World, connect
from famml_tools.duels import MINUTES_A_TRIAL, duel, engine_named, load_bot
from famml_tools.errors import Failure, brief, host_and_port
from famml_tools.games import DIFFICULTIES
from famml_tools.tournament.loading import build, checked
from famml_tools.tournament.mistakes import Mistake, player_key
from famml_tools.tournament.plan import Player
from famml_tools.tournament.referee import Referee

SKILLS = {name.lower(): min(place, 7) for place, name in enumerate(DIFFICULTIES)}


def check(referee: Referee) -> dict[str, Any]:
    """Find what cannot work on this machine before any match starts, and settle the engine."""
    plan = referee.plan
    engine = "auto" if plan.server else plan.engine.replace("auto", "practice")
    try:
        engine_named(engine.replace("auto", "practice"))
    except Failure as error:
        raise Mistake("engine", str(error)) from error
    for place, player, kind in checked(referee, _class_of):
        if not hasattr(kind, "play"):
            problem = f"'{player.bot}' has no `async def play(self, client)`"
            raise Mistake(player_key(place, "bot"), problem)
    return {"status": "checked", "engine": engine, "maps": []}


def warm_up() -> None:
    duel(load_bot("membot", memory="blank", seed=0), trials=1, seed=0)


def play(referee: Referee) -> dict[str, Any]:
    plan, players = referee.plan, referee.players
    seats = [_Seat(referee, place) for place in (0, 1) if players[place].kind != "builtin"]
    first = seats[0]
    if plan.server:
        asyncio.run(_visit(plan.server, seats))
        first = max(seats, key=lambda seat: len(seat.lead))  # A server tells only what is seen.
        lead, seconds = first.lead[: plan.trials], first.seconds
    else:
        other = seats[1] if seats[1:] else SKILLS[players[1 - first.place].difficulty]
        played = duel(
            first, other, trials=plan.trials, seed=referee.fixture.seed, engine=plan.engine
        )
        lead, seconds = played.lead, played.game_seconds
    referee.facts["timeline"][first.place] = [0, *lead]
    winner = None if not lead or not lead[-1] else first.place if lead[-1] > 0 else 1 - first.place
    return referee.facts | {"status": "played", "winner": winner, "game_seconds": round(seconds, 1)}


def _class_of(player: Player) -> Any:
    return resolve_name(player.bot) if ":" in player.bot else BOTS.get(player.bot, BOTS["membot"])


async def _visit(server: str, seats: list["_Seat"]) -> None:
    host, port = host_and_port("server", server)
    async with AsyncExitStack() as stack:
        joining = (connect(host, port, name=s.name, retries=2) for s in seats)
        clients = [await stack.enter_async_context(each) for each in joining]

        async def play(seat: _Seat, client: Client) -> None:
            await seat.play(client)
            for each in seats:
                each.called_off = True
            await client.leave()

        await asyncio.gather(*map(play, seats, clients))


class _Seat:
    """To the game it is the bot, and to the bot it is the client: it keeps time and score."""

    def __init__(self, referee: Referee, place: int) -> None:
        player = referee.players[place]
        self.referee, self.place, self.name = referee, place, player.name
        self.lead: list[int] = []
        self.seconds, self.called_off = 0.0, False
        with referee.blaming(place):
            kind = _class_of(player)
            remembers = {"home": referee.home(place), "memory": player.memory}
            more = remembers if issubclass(kind, AdvanceBot) else {}
            self._bot = build(kind, player, referee.seed(place), **more)

    async def play(self, client: Client) -> None:
        referee = self.referee
        self._client, self._ended = client, False
        referee.facts["engine"] = client.world.level.engine
        with referee.blaming(self.place):
            await self._bot.play(cast(Client, self))
        if not self._ended:
            referee.forfeit(self.place, "left before the end")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._client, name)

    async def __aiter__(self) -> AsyncIterator[World]:
        referee, place, plan = self.referee, self.place, self.referee.plan
        began = None
        referee.clock.stop(place)
        try:
            async for world in self._client:
                began = world.time if began is None else began
                self.seconds = world.time - began
                self._count(world)
                referee.clock.start(place)
                yield world
                referee.clock.stop(place)
                long = self.seconds >= 60 * MINUTES_A_TRIAL * plan.trials
                if plan.server and (self.called_off or long or len(self.lead) >= plan.trials):
                    world.events = []
                    break
        except OSError as error:
            referee.fault(f"the server broke off: {brief(error)}")
        self._count(self._client.world)
        self._ended = True
        referee.clock.start(place)

    def _count(self, world: World) -> None:
        """In a duel, any death but one's own is a point ahead, and one's own is a point behind."""
        for event in world.events:
            if event.type == "DIE" or (event.type == "KIL" and event.text("Id") != world.id):
                self.lead.append((self.lead or [0])[-1] + (-1 if event.type == "DIE" else 1))
        lead = (self.lead or [0])[-1]
        self.referee.show(self.place, seconds=round(self.seconds), trials=len(self.lead), lead=lead)
