"""`famml spar`."""

from typing import Annotated

from typer import Argument

from famml_tools.cli.options import Home, Json, consolidated, open_store
from famml_tools.cli.output import answer, counted, progress, table
from famml_tools.errors import Usage, named


def spar(
    units: Annotated[
        list[str] | None, Argument(help="Two types or more. [default: every fighter]")
    ] = None,
    home: Home = None,
    json: Json = False,
) -> None:
    """Learn counters from staged fights on the practice server.

    Each type fights each other type, in armies of equal cost. With every fighter, that takes a few
    minutes.

    \b
    With --json, one object:
    - id, engine: the episode that holds the fights.
    - fights: `[{type, count, worth, lost, enemy_type, enemy_count, enemy_worth,
      enemy_lost}]`.
    """
    from loguru import logger

    from famml_tools.games.sc2 import sparring

    names = [*dict.fromkeys(named("fighter", each, sparring.FIGHTERS) for each in units or ())]
    if len(names) == 1:
        raise Usage(f"name another type for {names[0]} to fight, or none for every fighter")
    store = open_store(home)
    store.prepare()
    logger.disable("sc2")
    with progress("Sparring") as advance:
        header, fights = sparring.spar(names or sparring.FIGHTERS, advance)
    store.add(header, fights)
    consolidated(store)
    if names and not json:
        rows = ([*each.values()] for each in fights.to_pylist())
        table(["type", "count", "worth", "lost", "enemy", "count", "worth", "lost"], rows)
    answer(
        json,
        {"id": header.id, "engine": header.engine, "fights": fights.to_pylist()},
        f"Stored {counted(len(fights), 'fight')} on the practice server as {header.id}. "
        "Next: famml rules counter",
    )
