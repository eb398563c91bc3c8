"""`famml serve`."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from famml_tools.cli.options import Home
from famml_tools.cli.output import tell
from famml_tools.outputs import expect_outside_store

app = Typer(help="Run a practice server for any bot.")


@app.command()
def sc2(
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
    home: Home = None,
) -> None:
    """Answer the StarCraft II websocket protocol until interrupted."""
    import asyncio

    from famml_tools.arenas.sc2 import MAPS, installation, serve
    from famml_tools.arenas.sc2.server import warm_up
    from famml_tools.arenas.sc2.simulation.rules import Rules
    from famml_tools.errors import Usage

    if install:
        expect_outside_store(install)
        pairs = (entry.partition("=") for entry in maps or ())
        installation.install(install, {name: source or MAPS[0] for name, _, source in pairs})
        warm_up(Rules())
        tell(f"Set SC2PATH to {install.resolve()}, and run_game plays on the practice server.")
        return
    if maps:
        raise Usage("--map names a map for --install; a client of the server chooses its own")

    async def forever() -> None:
        async with serve(host, port) as url:
            tell(f"The practice server is at {url}")
            await asyncio.Event().wait()

    asyncio.run(forever())
