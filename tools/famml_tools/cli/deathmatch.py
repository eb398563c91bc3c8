"""`famml play ut`, `serve ut` and `serve doom`."""

from collections.abc import Callable, Collection, Mapping
from inspect import signature
from typing import Annotated, Any

from typer import Option

from famml_bots.game import games
from famml_tools.cli.options import Home, Seed, with_options
from famml_tools.cli.output import clock, counted, tell
from famml_tools.cli.play import Setup, play_command, source_of
from famml_tools.errors import Usage, host_and_port, named
from famml_tools.games import DIFFICULTIES

_SERVED = {
    "practice": "the practice server: a simulation, not the real game",
    "doom": "the Doom engine",
}
ENDLESS = 10_000
"""More trials than a match has, so that its end is left to the bot."""

Skill = Annotated[int, Option(min=0, max=7, help="The built-in opponent's skill.")]
Password = Annotated[str | None, Option(help="The server's password.")]
Rebalanced = Annotated[
    bool, Option("--rebalanced", help="Weaken the practice server's best weapons, and the reverse.")
]
Map = Annotated[
    str | None,
    Option(help="The practice level: Practice (the default), Foundry, Ravine, Tower or Harbour."),
]
Realtime = Annotated[
    bool, Option("--realtime", help="Run at the speed people play, not as fast as the bots.")
]
ControlPort = Annotated[
    int | None, Option(min=0, max=65535, help="For control clients. [default: the next port]")
]


def play(
    server: Annotated[
        str | None, Option(metavar="HOST:PORT", help="A GameBots2004 server to join.")
    ] = None,
    engine: Annotated[
        str | None, Option(help="Without --server: practice or doom. [default: practice]")
    ] = None,
    trials: Annotated[int, Option(min=1, help="The kills and deaths that end a match.")] = 25,
    bot: Annotated[
        str, Option(help="membot, rlbot, rlbot_plus, advancebot or FILE.py:Class.")
    ] = "membot",
    map: Map = None,
    opponents: Annotated[
        int, Option(min=1, max=8, help="Built-in opponents, who also fight each other.")
    ] = 1,
    skill: Skill = 4,
    add_bot: Annotated[
        bool, Option("--add-bot", help="Have the --server add its own --opponents.")
    ] = False,
    control_port: ControlPort = None,
    password: Password = None,
    rebalanced: Rebalanced = False,
    realtime: Realtime = False,
    blank: Annotated[
        bool, Option("--blank", help="Changes nothing: deathmatch has no starter memory.")
    ] = False,
) -> Setup:
    """Play deathmatch on a UT2004 server, or else on the practice server or in Doom.

    \b
    With --json, one object:
    - engine: `ut2004`, `practice` or `doom`.
    - matches: `[{id, engine, result, kills, deaths, game_seconds,
      wall_seconds}]`.
    - rules: the weapon rules learned, as famml rules gives them.
    - unmodelled: always empty in deathmatch.
    """
    import asyncio

    from famml_bots import gamebots
    from famml_tools.arenas.ut.tables import FLAT
    from famml_tools.duels import engine_named

    if server is not None and (engine or map or rebalanced or realtime):
        raise Usage(
            "--engine, --map, --rebalanced and --realtime are for a server that famml starts"
        )
    if server is not None and opponents > 1 and not add_bot:
        raise Usage("--opponents on a --server needs --add-bot")
    source = source_of(game := games()["ut"], bot)
    engine_named(engine := named("engine", engine or "practice", _SERVED), rebalanced, map or FLAT)
    if engine == "doom" and opponents > 1:
        raise Usage("Doom has one opponent: leave out --opponents")
    if server is not None:
        address, port = host_and_port("--server", server)
        if add_bot:
            control = _control_port(port, control_port)
            for name in ["Opponent", *(f"Opponent{n + 1}" for n in range(1, opponents))]:
                asyncio.run(
                    gamebots.add_bot(address, control, name=name, skill=skill, password=password)
                )
    settings = {
        "trials": trials,
        "server": server,
        "map": map,
        "extras": opponents - 1,
        "joining": {"password": password, "retries": 5},
        "hosting": {"trials": ENDLESS + trials, "rebalanced": rebalanced, "realtime": realtime},
    }
    notes = [] if server else [f"This is {_SERVED[engine]}."]
    theirs = {"difficulty": DIFFICULTIES[skill].lower()}
    return Setup(
        game, source, engine, settings, theirs=theirs, notes=lambda _: notes, outcome=_score
    )


def serve(
    engine: str,
    port: Annotated[int, Option(min=0, max=65535, help="For bots. 0 takes any free port.")] = 3000,
    control_port: ControlPort = None,
    address: Annotated[str, Option("--host", help="The address to listen on.")] = "127.0.0.1",
    map: Map = None,
    opponents: Annotated[int, Option(min=0, max=8, help="Built-in opponents.")] = 1,
    skill: Skill = 4,
    players: Annotated[int, Option(min=1, max=8, help="Bots that a match waits for.")] = 1,
    frags: Annotated[int, Option(min=0, help="The score that ends a match; 0 for no end.")] = 25,
    password: Password = None,
    rebalanced: Rebalanced = False,
    realtime: Realtime = False,
    seed: Seed = None,
    home: Home = None,
) -> None:
    import asyncio
    import random

    from famml_tools.arenas.ut import Host, Limits, server
    from famml_tools.arenas.ut.tables import FLAT
    from famml_tools.duels import engine_named

    new_match, draw = engine_named(engine, rebalanced, map or FLAT), random.Random(seed)
    seats: Any = {"opponents": (skill,) * opponents, "players": players, "password": password}
    host = Host(lambda: new_match(Limits(frags), draw.getrandbits(31)), **seats)

    async def forever() -> None:
        ports = port, _control_port(port, control_port)
        async with server.serve(host, address, *ports, realtime=realtime) as (bots, controls):
            tell(f"Bots join at {address}:{bots}, and control is at port {controls}.")
            tell(f"This is {_SERVED[engine]}.")
            await asyncio.Event().wait()

    asyncio.run(forever())


def _serving(engine: str, fixed: Collection[str] = ()) -> Callable[..., None]:
    """`serve` on one engine, without the options that it has no use for."""

    def command(**options: Any) -> None:
        serve(engine, **options)

    taken = [p for p in signature(serve).parameters.values() if p.name not in ("engine", *fixed)]
    help = f"Answer the GameBots2004 protocol until interrupted, with {_SERVED[engine]}."
    return with_options(command, taken, help)


def _score(match: Mapping[str, Any]) -> str:
    score = f"{counted(match['kills'], 'kill')} and {counted(match['deaths'], 'death')}"
    return f"{match['result']}, {score} in {clock(match['game_seconds'])}"


def _control_port(port: int, given: int | None) -> int:
    if given is None and port == 65535:
        raise Usage("no port comes after 65535: give --control-port")
    return (port and port + 1) if given is None else given


COMMANDS = {
    "play ut": play_command(play),
    "serve ut": _serving("practice"),
    "serve doom": _serving("doom", ["map", "opponents", "players", "rebalanced"]),
}
