"""`famml play sc2` and `serve sc2`."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from famml_bots.game import games
from famml_tools.cli.options import Home
from famml_tools.cli.output import clock, counted, tell
from famml_tools.cli.play import Setup, play_command
from famml_tools.errors import Usage, named
from famml_tools.games import DIFFICULTIES
from famml_tools.games.sc2 import RACES, STYLES
from famml_tools.matches.source import find
from famml_tools.outputs import expect_outside_store

Patch = Annotated[
    str | None,
    Option(help="The practice server's balance: 5.0.14 as on the ladder, or 5.0.16 as in retail."),
]
Plan = Annotated[
    str | None, Option(help="One plan for the practice opponent, such as proxy, cloak or drop.")
]


def play(
    bot: Annotated[
        str | None,
        Option(metavar="FILE.py", help="Your own bot: a file, a project's folder or a module."),
    ] = None,
    race: Annotated[
        str | None, Option(help="The bot's race. [default: the one its code names, else terran]")
    ] = None,
    versus: Annotated[
        str, Option(help="The opponent: terran, protoss, zerg or random.")
    ] = "random",
    difficulty: Annotated[
        str,
        Option(
            help="veryeasy, easy, medium, mediumhard, hard, harder, veryhard, cheatvision, "
            "cheatmoney or cheatinsane."
        ),
    ] = "easy",
    style: Annotated[
        str, Option(help="The opponent's style: rush, timing, power, macro, air or random.")
    ] = "random",
    plan: Plan = None,
    map: Annotated[
        str | None, Option(help="A map's name, or a .SC2Map file. [default: the first found]")
    ] = None,
    engine: Annotated[str, Option(help="sc2, practice, or auto: sc2 if it is installed.")] = "auto",
    patch: Patch = None,
    mode: Annotated[
        str, Option(help="How famml's own bot uses its memories: pr, sp or ps.")
    ] = "ps",
    blank: Annotated[
        bool, Option("--blank", help="Leave out the starter memory: in a new home, know nothing.")
    ] = False,
    realtime: Annotated[bool, Option("--realtime", help="Run at the speed people play.")] = False,
) -> Setup:
    """Play StarCraft II against the built-in AI, or the practice server if it is not installed.

    A match that lasts an hour of game time is a tie.

    \b
    With --json, one object:
    - engine: `sc2` or `practice`.
    - matches: `[{id, engine, result, game_seconds, wall_seconds, opponent,
      enemy_starts, tactics, trade, unmodelled}]`. With famml's own bot, a match
      also has `mode`, `seed`, `opening`, `orders`, `refused` and
      `memory_ms_p99`.
    - rules: the resource rules learned, as famml rules gives them.
    - unmodelled: the count of each order that the practice server cannot play.
    """
    from loguru import logger

    from famml_tools.games.sc2.hosting import find_map, find_patch, find_plan
    from famml_tools.games.sc2.launching import choose_engine

    source, mode = find(bot), named("mode", mode, ("pr", "sp", "ps"))
    own = {"race": named("race", race or source.race or "Terran", RACES), "starter": not blank}
    theirs = {
        "race": named("race", versus, RACES),
        "difficulty": named("difficulty", difficulty, DIFFICULTIES),
        "style": named("style", style, STYLES),
    }
    found = choose_engine(engine)
    if plan:
        theirs["plan"] = find_plan(found, plan, "--plan")
    settings = {"map": str(find_map(found, map)), "realtime": realtime}
    settings |= {"patch": find_patch(found, patch)} if patch else {}
    logger.remove()  # Bots log as burnysc2 does: to stdout, where results go.
    logger.add(lambda line: print(line, end="", file=sys.stderr), level="INFO")

    def notes(store: Any) -> list[str]:
        reason = "StarCraft II was not found, so this" if engine.lower() == "auto" else "This"
        lines = [f"{reason} is the practice server: a simulation, not the real game."]
        earlier = sum(len(store.paths("sc2", kind)) for kind in ("play", "replay"))
        known = f"The bot knows this home's {counted(earlier, 'episode')}; a new --home has none."
        return lines * (found == "practice") + [known] * bool(blank and earlier)

    options = {} if bot else {"mode": mode}
    return Setup(games()["sc2"], source, found, settings, options, own, theirs, notes, _outcome)


def _outcome(match: Mapping[str, Any]) -> str:
    orders = (
        "orders" in match and f", {counted(match['orders'], 'order')}, {match['refused']} refused"
    )
    return f"{match['result']} at {clock(match['game_seconds'])}{orders or ''}"


def serve(
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8167,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    install: Annotated[
        Path | None,
        Option(metavar="DIR", help="Do not listen: make a folder that SC2PATH can point to."),
    ] = None,
    maps: Annotated[
        list[str] | None,
        Option(
            "--map",
            metavar="NAME[=SOURCE]",
            help="With --install: a map name that your bot asks for. It stands for SOURCE, a "
            "practice map or a capture's folder. Repeat it for more.",
        ),
    ] = None,
    patch: Patch = None,
    plan: Plan = None,
    home: Home = None,
) -> None:
    """Answer the StarCraft II websocket protocol until interrupted."""
    import asyncio

    from famml_tools.arenas.sc2 import MAPS, installation, server
    from famml_tools.arenas.sc2.simulation.rules import Rules
    from famml_tools.games.sc2.hosting import find_patch, find_plan

    balance, plan = find_patch("practice", patch), plan and find_plan("practice", plan, "--plan")
    if install and plan:
        raise Usage("an installed server takes its plan from the variable FAMML_PLAN")
    if install:
        expect_outside_store(install)
        pairs = (entry.partition("=") for entry in maps or ())
        installation.install(
            install, {name: source or MAPS[0] for name, _, source in pairs}, patch=balance
        )
        server.warm_up(Rules())
        tell(f"Set SC2PATH to {install.resolve()}, and run_game plays on the practice server.")
        return
    if maps:
        raise Usage("--map names a map for --install; a client of the server chooses its own")

    async def forever() -> None:
        async with server.serve(host, port, patch=balance, plan=plan) as url:
            tell(f"The practice server is at {url}")
            await asyncio.Event().wait()

    asyncio.run(forever())


COMMANDS = {"play sc2": play_command(play), "serve sc2": serve}
