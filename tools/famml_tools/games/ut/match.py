"""One deathmatch, on an engine of its own or on a server that is running."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from ctypes import c_bool
from pkgutil import resolve_name
from typing import Any, cast

from famml_bots import gamebots
from famml_bots.game import BUILTIN, Match
from famml_bots.gamebots import AdvanceBot, Client, MemBot, World
from famml_bots.gamebots.protocol.scoreboard import Scoreboard, death
from famml_tools.arenas.ut.tables import FLAT
from famml_tools.duels import MINUTES_A_TRIAL, duel, engine_named, level_named, visit
from famml_tools.errors import Failure, Mistake, brief, host_and_port, named
from famml_tools.games import DIFFICULTIES
from famml_tools.matches.referee import GUEST, Guest, RefereedMatch, has_guest

BOTS = {"famml": MemBot, **gamebots.BOTS}
SKILLS = {name.lower(): min(place, 7) for place, name in enumerate(DIFFICULTIES)}

Score = tuple[int, list[int], float]
"""A seat, its lead after each death, and the seconds that it played."""


def bot_class(name: str) -> Any:
    if not hasattr(kind := resolve_name(name), "play"):
        raise TypeError("it has no `async def play(self, client)`")
    return kind


def settle(match: Match) -> dict[str, Any]:
    """Find what cannot work on this machine before any match starts."""
    builtin = [each.kind == BUILTIN for each in match.players]
    if (server := match.settings["server"]) is not None:
        host_and_port("server", server)
        if match.engine != "auto":
            raise Mistake("engine", "leave it out when a server is given")
        for key in (key for key in ("maps", "extras") if match.settings.get(key)):
            raise Mistake(key, "leave it out when a server is given")
        if len(builtin) > 2 and any(builtin):
            raise Mistake("server", "its own bot would join every match: have two players")
        return {"engine": "auto", "at_once": 1}
    engine = named("", match.engine.replace("auto", "practice"), ("practice", "doom"), "engine")
    meet = builtin.count(False) > 1 and not (builtin[0] and match.settings["format"] == "gauntlet")
    if engine == "doom" and meet:
        raise Mistake("engine", "Doom seats one bot: put a builtin player first in a gauntlet")
    maps = [level_named(name, "maps") for name in match.settings.get("maps", ())]
    if engine == "doom" and (match.settings["extras"] or {*maps} - {FLAT}):
        raise Mistake("engine", f"Doom has one opponent, and only the map {FLAT}")
    try:
        engine_named(engine)
    except Failure as error:
        raise Mistake("engine", str(error)) from error
    return {"engine": engine, "maps": maps}


def warm_up() -> None:
    duel(MemBot(memory="blank", seed=0), trials=1, seed=0)


def play(match: Match) -> None:
    """`famml play` adds two settings: `joining` for `connect`, and `hosting` for `duel`."""
    settings, players = match.settings, match.players
    guest = Guest(match, _play_as_guest) if has_guest(match) else None
    places = [0] if guest else [place for place in (0, 1) if players[place].kind != BUILTIN]
    first, *others = seats = [_Seat(match, place) for place in places]
    if settings["server"] and match.purpose == "rehearsal":
        match.fault("a server may not begin for one bot, so this one is only made")
    if settings["server"]:
        scores = _visit(match, settings["server"], seats, guest)
        place, lead, seconds = max(scores, key=lambda each: len(each[1]))  # It tells what is seen.
        lead = lead[: settings["trials"]]
    else:
        place, other = first.place, guest.play if guest else others[0] if others else None
        skill = SKILLS.get(players[1 - place].settings.get("difficulty", ""), 0)
        rules = {"trials": settings["trials"], "engine": match.engine} | settings.get("hosting", {})
        rules |= {"level": settings["map"] or FLAT, "extras": settings["extras"]}
        played = duel(first, other or skill, seed=match.seed, **rules)
        lead, seconds = played.lead, played.game_seconds
    match.facts["timeline"][place], match.facts["game_seconds"] = [0, *lead], round(seconds, 1)
    match.decide(None if not lead or not lead[-1] else place if lead[-1] > 0 else 1 - place)


def _play_as_guest(address: Callable[[], str], match: Match) -> Score:
    seat = _Seat(match, GUEST)
    return _visit(match, address(), [seat], None)[0]


def _visit(match: Match, server: str, seats: list["_Seat"], guest: Guest | None) -> list[Score]:
    # A server in the match's process is silent for as long as the bot there takes over a step.
    patient = {} if match.settings["server"] else {"patience": match.settings["match_seconds"]}
    joining = {"retries": 2} | patient | match.settings.get("joining", {})
    guests = [guest.play] if guest else []
    return asyncio.run(visit(server, [*seats, *guests], Client.leave, **joining))[1]


class _Seat:
    """To the game it is the bot, and to the bot it is the client: it keeps time and score."""

    def __init__(self, match: Match, place: int) -> None:
        player = match.players[place]
        self.match, self.place, self.name = match, place, player.name
        self._lead: list[int] = []
        self._tally, self._scores = Counter(kills=0, deaths=0), Scoreboard()
        self._seconds, self._ended = 0.0, False
        self._called_off = match.clock.called_off if isinstance(match, RefereedMatch) else c_bool()
        with match.turn(place, loading=True):
            remembers = issubclass(match.bot_class(place), AdvanceBot)
        more = {"home": player.home, "memory": player.memory} if remembers else {}
        self._bot = match.bot(place, **more)

    async def play(self, client: Client) -> Score:
        match, self._client = self.match, client
        match.note(engine=client.world.level.engine)
        with match.turn(self.place, loading=True):
            told = await self._bot.play(cast(Client, self))
        if not self._ended:
            match.forfeit(self.place, "left before the end")
        match.summary |= {**self._tally, **(told if isinstance(told, dict) else {})}
        self._called_off.value = True
        return self.place, self._lead, self._seconds

    def __getattr__(self, name: str) -> Any:
        return getattr(self._client, name)

    async def __aiter__(self) -> AsyncIterator[World]:
        match, batches, began = self.match, aiter(self._client), None
        try:
            while True:
                with match.waiting(self.place, step=True):
                    world = await anext(batches, None)
                if world is None:
                    break
                began = world.time if began is None else began
                self._seconds = world.time - began
                self._count(world)
                yield world
                if self._is_enough():
                    world.events = []
                    break
        except OSError as error:
            match.fault(f"the server broke off: {brief(error)}")
        self._count(self._client.world)
        self._ended = True

    def _is_enough(self) -> bool:
        """A tournament's own engine ends the match. Elsewhere the bots leave."""
        trials, is_played = self.match.settings["trials"], self.match.purpose == "play"
        done = self._tally.total() if is_played else len(self._lead)
        long = self._seconds >= 60 * MINUTES_A_TRIAL * trials
        leaves = is_played or self.match.settings["server"]
        return bool(leaves and (self._called_off.value or long or done >= trials))

    def _count(self, world: World) -> None:
        lead, me = self._lead, world.id
        for victim, killer in filter(None, (death(event, me) for event in world.events)):
            self._scores.count(victim, killer, me)
            lead.append(self._scores.lead)
            self._tally.update(deaths=int(victim == me), kills=int(killer == me != victim))
        score = {**self._tally, "trials": len(lead), "lead": (lead or [0])[-1]}
        self.match.show(self.place, map=world.level.name, seconds=round(self._seconds), **score)
