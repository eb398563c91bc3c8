"""`famml serve`."""

from typing import Annotated

from typer import Option, Typer

from famml_tools.cli.options import Home
from famml_tools.cli.output import tell

app = Typer(help="Run a practice server for any bot.")


@app.command()
def sc2(
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8167,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    home: Home = None,
) -> None:
    """Answer the StarCraft II websocket protocol until interrupted."""
    import asyncio

    from famml_tools.arenas.sc2 import serve

    async def forever() -> None:
        async with serve(host, port) as url:
            tell(f"The practice server is at {url}")
            await asyncio.Event().wait()

    asyncio.run(forever())
