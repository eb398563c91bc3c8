"""One deathmatch between two bots, on a server of its own, repeatable from a seed."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, cast

from famml_bots.gamebots import AdvanceBot, Client, connect
from famml_tools.arenas.ut import REBALANCED, WEAPONS, Host, Limits, Match, Practice, serve
from famml_tools.arenas.ut.floor import Floor
from famml_tools.arenas.ut.tables import FLAT, LEVELS
from famml_tools.errors import Failure, Usage, host_and_port, named
from famml_tools.games.ut import Deathmatch
from famml_tools.matches.loading import load
from replay_store import Store

MINUTES_A_TRIAL = 3
"""A duel in which no one gets killed ends after this long for each of its trials."""
EXTRAS_SKILL = 4
"""That of the built-in players who join a match between two bots."""


class Bot(Protocol):
    """Anything that plays until the client's loop ends."""

    async def play(self, client: Client) -> object: ...


Visitor = Callable[[str], Awaitable[object]]
"""Has a bot in another process join at `HOST:PORT`, and waits until it has played."""


@dataclass(frozen=True)
class Duel:
    """From the first bot's side. A kill scores 1 and a suicide or a fall -1."""

    engine: str
    scores: tuple[int, int]
    lead: list[int]
    """The score difference after each trial."""
    game_seconds: float

    @property
    def result(self) -> str:
        ours, theirs = self.scores
        return "victory" if ours > theirs else "defeat" if ours < theirs else "tie"


def load_bot(
    name: str,
    home: Store | str | Path | None = None,
    memory: str = "learning",
    seed: int | None = None,
) -> Bot:
    """One of `BOTS`, or a user's `module:Class`. Only a kind of `AdvanceBot` gets arguments."""
    kind = load(Deathmatch(), name)
    return kind(home, memory, seed) if issubclass(kind, AdvanceBot) else cast(Bot, kind())


def level_named(level: str, key: str = "") -> str:
    """A practice level's whole name, from one with or without its `DM-`."""
    bare = {name.removeprefix("DM-"): name for name in LEVELS}
    return bare[named("map", level[3:] if level[:3].upper() == "DM-" else level, bare, key)]


def engine_named(
    engine: str, rebalanced: bool = False, level: str = FLAT
) -> Callable[[Limits, int | None], Match]:
    """What makes a match on `practice` or `doom`, from its limits and a seed."""
    plan, weapons = LEVELS[level_named(level)], REBALANCED if rebalanced else WEAPONS
    if named("engine", engine, ("practice", "doom")) == "practice":
        return lambda limits, seed: Practice(limits, seed, weapons, Floor(**plan))
    if rebalanced:
        raise Usage("only the practice server's weapons can be rebalanced")
    if plan["name"] != FLAT:
        raise Usage(f"Doom has only the map {FLAT}")
    try:
        from famml_tools.arenas.doom import Doom
    except ImportError as error:
        raise Failure(f"Doom needs ViZDoom ({error}): pip install vizdoom") from error
    return Doom


def duel(
    first: Bot,
    second: Bot | Visitor | int = 3,
    *,
    trials: int = 25,
    seed: int | None = None,
    engine: str = "practice",
    rebalanced: bool = False,
    realtime: bool = False,
    level: str = FLAT,
    extras: int = 0,
) -> Duel:
    """Play until `trials` deaths. A number for `second` is the built-in opponent's skill, 0 to 7.

    `extras` more built-in players make it a free-for-all. The first bot is then measured against
    the second, or if that is built in, against the best of them all.

    >>> duel(load_bot("advancebot", seed=1), 0, trials=3, seed=1).result
    'victory'
    """
    if trials < 1:
        raise Usage(f"a duel needs one trial or more, not {trials}")
    limits = Limits(trials=trials, minutes=MINUTES_A_TRIAL * trials)
    match = engine_named(engine, rebalanced, level)(limits, seed)
    bots: list[Any] = [first] if isinstance(second, int) else [first, second]
    if len(bots) > match.seats:
        raise Usage(f"{match.engine} takes one bot, against its own opponent")
    opponents = (second,) * (1 + extras) if isinstance(second, int) else (EXTRAS_SKILL,) * extras
    if extras < 0 or len(opponents) > match.opponents:
        raise Usage(f"{match.engine} has room for {match.opponents} of its own opponents at most")

    async def end(client: Client) -> None:
        match.ended = True
        client.close()

    async def play() -> str:
        host = Host(lambda: match, opponents=opponents, players=len(bots))
        async with serve(host, realtime=realtime) as (port, _):
            clients, _ = await visit(f"127.0.0.1:{port}", bots, end, retries=0, patience=60)
        return clients[0].world.id

    ours = asyncio.run(play())
    builtin = [pawn.id for pawn in match.pawns if pawn.skill is not None]
    scores, lead, theirs = Counter[str](), [], 0
    for victim, killer in match.history[:trials]:
        scores[killer.id] += -1 if killer is victim else 1
        rivals = builtin if len(bots) == 1 else scores.keys() - {ours, *builtin}
        theirs = max((scores[id] for id in rivals), default=0)
        lead.append(scores[ours] - theirs)
    return Duel(match.engine, (scores[ours], theirs), lead, round(match.time, 2))


async def visit(
    server: str, bots: Sequence[Any], leave: Callable[[Client], Awaitable[None]], **joining: Any
) -> tuple[list[Client], list[Any]]:
    """Have bots, and then visitors, play at `HOST:PORT`; gives the clients and what each returned.

    They join in turn, so that each gets the same seat every time. `joining` is for `connect`.
    """

    async def play(bot: Bot, client: Client) -> object:
        try:
            return await bot.play(client)
        finally:
            await leave(client)

    async with AsyncExitStack() as stack:
        clients = []
        for bot in (each for each in bots if hasattr(each, "play")):
            name = getattr(bot, "name", type(bot).__name__)
            seat = connect(*host_and_port("server", server), name=name, **joining)
            clients.append(await stack.enter_async_context(seat))
        visits = [visitor(server) for visitor in bots[len(clients) :]]
        outcomes = await asyncio.gather(*map(play, bots, clients), *visits, return_exceptions=True)
    for error in (each for each in outcomes if isinstance(each, BaseException)):
        raise error
    return clients, outcomes
