"""`famml starter`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from famml_tools.cli.options import Home, Json, check_output, open_store, up_to_date
from famml_tools.cli.output import answer, counted
from famml_tools.errors import Failure
from famml_tools.outputs import is_starter


def starter(
    output: Annotated[Path, Option("--output", "-o", help="The file to write.")] = Path(
        "starter.arrow"
    ),
    home: Home = None,
    json: Json = False,
) -> None:
    """Write the home's knowledge as a starter memory.

    It holds what was learned from replays and sparring, and no names.

    \b
    With --json, one object:
    - output, bytes: the file and its size.
    - episodes: the number of replays behind it.
    """
    from famml_bots.sc2.starter import write_starter

    check_output(output, [".arrow"], "a starter memory", is_starter)
    store = open_store(home)
    replays = sum(header.kind == "replay" for header in store.headers())
    if not replays:
        raise Failure(f"there are no replays in {store.home}: see famml import")
    write_starter(output, up_to_date(store))
    size = output.stat().st_size
    line = f"Wrote {output}: {size / 1000:,.0f} kB from {counted(replays, 'replay')}."
    answer(json, {"output": str(output), "episodes": replays, "bytes": size}, line)
