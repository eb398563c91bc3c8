"""`famml play ut`, `serve ut` and `serve doom`."""

from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from famml_tools.cli.options import Home, Json, Mqtt, Seed, Share, open_store
from famml_tools.cli.output import clock, counted, dump, say, tell
from famml_tools.cli.weapons import draw_weapons
from famml_tools.errors import Usage, host_and_port, named

if TYPE_CHECKING:
    from famml_bots.gamebots import AdvanceBot
    from famml_tools.arenas.ut import Host, Limits

Skill = Annotated[int, Option(min=0, max=7, help="The built-in opponent's skill.")]
Password = Annotated[str | None, Option(help="The server's password.")]
Rebalanced = Annotated[
    bool, Option("--rebalanced", help="Weaken the practice server's best weapons, and the reverse.")
]
Realtime = Annotated[
    bool, Option("--realtime", help="Run at the speed people play, not as fast as the bots.")
]
Port = Annotated[int, Option(min=0, max=65535, help="For bots. 0 takes any free port.")]
ControlPort = Annotated[
    int | None, Option(min=0, max=65535, help="[default: the port after the bots']")
]
Address = Annotated[str, Option("--host", help="The address to listen on.")]
Frags = Annotated[int, Option(min=0, help="The score that ends a match; 0 for no end.")]


def play(
    server: Annotated[
        str | None, Option(metavar="HOST:PORT", help="A GameBots2004 server to join.")
    ] = None,
    engine: Annotated[
        str | None, Option(help="Without --server: practice or doom. [default: practice]")
    ] = None,
    matches: Annotated[int, Option(min=1, help="How many matches to play.")] = 3,
    trials: Annotated[int, Option(min=1, help="The kills and deaths that end a match.")] = 25,
    bot: Annotated[str, Option(help="membot, rlbot, rlbot_plus or advancebot.")] = "membot",
    skill: Skill = 4,
    add_bot: Annotated[
        bool, Option("--add-bot", help="Have the --server add an opponent of its own.")
    ] = False,
    control_port: ControlPort = None,
    password: Password = None,
    rebalanced: Rebalanced = False,
    realtime: Realtime = False,
    blank: Annotated[
        bool, Option("--blank", help="Changes nothing: deathmatch has no starter memory.")
    ] = False,
    mqtt: Mqtt = None,
    share: Share = False,
    seed: Seed = None,
    home: Home = None,
    json: Json = False,
) -> None:
    """Play deathmatch on a UT2004 server, or else on the practice server or in Doom."""
    if server is not None and (engine or rebalanced or realtime):
        raise Usage("--engine, --rebalanced and --realtime are for a server that famml starts")
    address, port = ("127.0.0.1", 0) if server is None else host_and_port("--server", server)

    import asyncio

    from famml_bots import gamebots
    from famml_tools import duels
    from famml_tools.arenas.ut import Limits, serve
    from famml_tools.live.playing import broadcasting
    from replay_store import recall

    store = open_store(home)
    player = gamebots.BOTS[named("bot", bot, gamebots.BOTS)](store, seed=seed)
    ports: AbstractAsyncContextManager[tuple[int, int]]
    if server is None:
        limits = Limits(minutes=duels.MINUTES_A_TRIAL * trials)
        host = _host(engine or "practice", limits, seed, rebalanced, opponents=(skill,))
        ports = serve(host, realtime=realtime)
    else:
        ports = nullcontext((port, _control_port(port, control_port) if add_bot else 0))
    store.prepare()

    async def play_all() -> list[dict[str, Any]]:
        played: list[dict[str, Any]] = []
        async with ports as (bots, control):
            if add_bot and server:
                await gamebots.add_bot(address, control, skill=skill, password=password)
            for number in range(1, matches + 1):
                joining = gamebots.connect(
                    address, bots, name=player.name, password=password, retries=5
                )
                async with joining as client, broadcast.showing(partial(_state, player)):
                    level = client.world.level
                    if not played:
                        tell(f"Playing {level.name} on {_ENGINES[level.engine]}.")
                    played.append(match := await player.play(client, trials))
                (tell if json else say)(f"Match {number} of {matches} {_outcome(match)}")
                broadcast.after(match)
        return played

    with broadcasting(mqtt, share, store, "ut", player.name, tell) as broadcast:
        played = asyncio.run(play_all())
    engine = played[-1]["engine"]
    memory = recall(store, gamebots.DeathmatchMemory).memory
    learned = [rule for rule in memory.rules(kinds=["weapon"]) if rule.engine == engine]
    if json:
        dump({"engine": engine, "matches": played, "rules": [rule.to_json() for rule in learned]})
    else:
        draw_weapons(learned)
        say(f"{counted(len(learned), 'weapon rule')} in {store.home}: see famml rules weapon")


def serve_ut(
    port: Port = 3000,
    control_port: ControlPort = None,
    address: Address = "127.0.0.1",
    opponents: Annotated[int, Option(min=0, max=8, help="Built-in opponents.")] = 1,
    skill: Skill = 4,
    players: Annotated[int, Option(min=1, max=8, help="Bots that a match waits for.")] = 1,
    frags: Frags = 25,
    password: Password = None,
    rebalanced: Rebalanced = False,
    realtime: Realtime = False,
    seed: Seed = None,
    home: Home = None,
) -> None:
    """Answer the GameBots2004 protocol with the practice server until interrupted."""
    from famml_tools.arenas.ut import Limits

    seats = {"opponents": (skill,) * opponents, "players": players, "password": password}
    host = _host("practice", Limits(frags), seed, rebalanced, **seats)
    _serve(host, "practice", address, port, control_port, realtime)


def serve_doom(
    port: Port = 3000,
    control_port: ControlPort = None,
    address: Address = "127.0.0.1",
    skill: Skill = 4,
    frags: Frags = 25,
    password: Password = None,
    realtime: Realtime = False,
    seed: Seed = None,
    home: Home = None,
) -> None:
    """Answer the GameBots2004 protocol with Doom, for one bot, until interrupted."""
    from famml_tools.arenas.ut import Limits

    host = _host("doom", Limits(frags), seed, False, opponents=(skill,), password=password)
    _serve(host, "doom", address, port, control_port, realtime)


_ENGINES = {
    "practice": "the practice server: a simulation, not the real game",
    "doom": "the Doom engine",
    "ut2004": "UT2004",
}


def _state(player: "AdvanceBot") -> dict[str, Any]:
    world, outcomes = player.world, player.outcomes
    score = {"kills": outcomes["kill"], "deaths": outcomes["death"]}
    return {"engine": world.level.engine, "seconds": round(world.time), **score}


def _outcome(match: dict[str, Any]) -> str:
    score = f"{counted(match['kills'], 'kill')} and {counted(match['deaths'], 'death')}"
    return f"({match['engine']}): {match['result']}, {score} in {clock(match['game_seconds'])}"


def _host(
    engine: str, limits: "Limits", seed: int | None, rebalanced: bool, **seats: Any
) -> "Host":
    import random

    from famml_tools.arenas.ut import Host
    from famml_tools.duels import engine_named

    new_match, draw = engine_named(engine, rebalanced), random.Random(seed)
    return Host(lambda: new_match(limits, draw.getrandbits(31)), **seats)


def _serve(
    host: "Host", engine: str, address: str, port: int, control: int | None, realtime: bool
) -> None:
    import asyncio

    from famml_tools.arenas.ut import serve

    async def forever() -> None:
        ports = port, _control_port(port, control)
        async with serve(host, address, *ports, realtime=realtime) as (bots, controls):
            tell(f"Bots join at {address}:{bots}, and control is at port {controls}.")
            tell(f"This is {_ENGINES[engine]}.")
            await asyncio.Event().wait()

    asyncio.run(forever())


def _control_port(port: int, given: int | None) -> int:
    if given is None and port == 65535:
        raise Usage("no port comes after 65535: give --control-port")
    return (port and port + 1) if given is None else given
