"""One deathmatch of a tournament, on an engine of its own or on a server that is running."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack
from itertools import count
from pkgutil import resolve_name
from typing import Any, cast

from famml_bots.gamebots import BOTS, AdvanceBot, Client, World, connect
from famml_tools.duels import MINUTES_A_TRIAL, duel, engine_named, load_bot
from famml_tools.errors import Failure, brief, host_and_port
from famml_tools.games import DIFFICULTIES
from famml_tools.tournament.loading import build, checked, load
from famml_tools.tournament.mistakes import Mistake
from famml_tools.tournament.plan import Player
from famml_tools.tournament.processes import CONTEXT, GUEST, Guest, has_guest
from famml_tools.tournament.referee import Referee

SKILLS = {name.lower(): min(place, 7) for place, name in enumerate(DIFFICULTIES)}
SERVER_SECONDS = 10

Score = tuple[int, list[int], float]
"""A seat, its lead after each death, and the seconds that it played."""


def check(referee: Referee) -> dict[str, Any]:
    """Find what cannot work on this machine before any match starts, and settle the engine."""
    plan = referee.plan
    engine = "auto" if plan.server else plan.engine.replace("auto", "practice")
    try:
        engine_named(engine.replace("auto", "practice"))
    except Failure as error:
        raise Mistake("engine", str(error)) from error
    return {"status": "checked", "engine": engine, "maps": []}


def warm_up() -> None:
    duel(load_bot("membot", memory="blank", seed=0), trials=1, seed=0)


def rehearse(referee: Referee) -> dict[str, Any]:
    if not hasattr(checked(referee, _class_of), "play"):
        raise Mistake("bot", f"'{referee.players[0].bot}' has no `async def play(self, client)`")
    if referee.plan.server:  # It may not begin for one bot, so this one is only made.
        _Seat(referee, 0, None)
        return {"status": "checked"}
    return play(referee)


def play(referee: Referee) -> dict[str, Any]:
    plan, players = referee.plan, referee.players
    called_off = CONTEXT.RawValue("b", False)
    guest = Guest(referee, _play_as_guest, called_off) if has_guest(players) else None
    places = [0] if guest else [place for place in (0, 1) if players[place].kind != "builtin"]
    first, *others = seats = [_Seat(referee, place, called_off) for place in places]
    if plan.server:
        scores = asyncio.run(_visit(plan.server, seats, guest))
        place, lead, seconds = max(scores, key=lambda each: len(each[1]))  # It tells what is seen.
        lead = lead[: plan.trials]
    else:
        place = first.place
        other = guest.play if guest else others[0] if others else None
        played = duel(
            first,
            other or SKILLS[players[1 - place].difficulty],
            trials=plan.trials,
            seed=referee.fixture.seed,
            engine=plan.engine,
        )
        lead, seconds = played.lead, played.game_seconds
    referee.facts["timeline"][place] = [0, *lead]
    winner = None if not lead or not lead[-1] else place if lead[-1] > 0 else 1 - place
    return referee.facts | {"status": "played", "winner": winner, "game_seconds": round(seconds, 1)}


def _play_as_guest(referee: Referee, address: Callable[[], str], called_off: Any) -> Score:
    seat = _Seat(referee, GUEST, called_off)
    return asyncio.run(_visit(address(), [seat], None))[0]


def _class_of(player: Player) -> Any:
    if player.class_name:
        return load(player, resolve_name)
    return BOTS.get(player.bot, BOTS["membot"])


async def _visit(server: str, seats: list["_Seat"], guest: Guest | None) -> list[Score]:
    host, port = host_and_port("server", server)
    plan = seats[0].referee.plan
    # A server in the match's process is silent for as long as the bot there takes over a step.
    patience = SERVER_SECONDS if plan.server else plan.match_seconds
    async with AsyncExitStack() as stack:
        joining = (connect(host, port, name=s.name, retries=2, patience=patience) for s in seats)
        clients = [await stack.enter_async_context(each) for each in joining]

        async def play(seat: _Seat, client: Client) -> Score:
            await seat.play(client)
            seat.called_off.value = True
            await client.leave()
            return seat.place, seat.lead, seat.seconds

        guests = [guest.play(server)] if guest else []
        return await asyncio.gather(*map(play, seats, clients), *guests)


class _Seat:
    """To the game it is the bot, and to the bot it is the client: it keeps time and score."""

    def __init__(self, referee: Referee, place: int, called_off: Any) -> None:
        player = referee.players[place]
        self.referee, self.place, self.name = referee, place, player.name
        self.lead: list[int] = []
        self.seconds, self.called_off = 0.0, called_off
        with referee.blaming(place):
            kind = _class_of(player)
            remembers = {"home": referee.home(place), "memory": player.memory}
            more = remembers if issubclass(kind, AdvanceBot) else {}
            self._bot = build(kind, player, referee.seed(place), **more)

    async def play(self, client: Client) -> None:
        referee = self.referee
        self._client, self._ended = client, False
        referee.note(engine=client.world.level.engine)
        with referee.blaming(self.place):
            await self._bot.play(cast(Client, self))
        if not self._ended:
            referee.forfeit(self.place, "left before the end")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._client, name)

    async def __aiter__(self) -> AsyncIterator[World]:
        referee, place, plan = self.referee, self.place, self.referee.plan
        began, steps = None, count()
        referee.clock.stop(place)
        try:
            async for world in self._client:
                began = world.time if began is None else began
                self.seconds = world.time - began
                self._count(world)
                referee.stepping(next(steps))
                referee.clock.start(place)
                yield world
                referee.clock.stop(place)
                long = self.seconds >= 60 * MINUTES_A_TRIAL * plan.trials
                enough = len(self.lead) >= plan.trials
                if plan.server and (self.called_off.value or long or enough):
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
