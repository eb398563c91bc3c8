"""`famml episodes`: list, show, export and forget."""

import re
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from famml_bots.game import Game, games
from famml_tools.cli.options import (
    Engine,
    Home,
    Json,
    Version,
    check_output,
    consolidated,
    engine_named,
    open_store,
)
from famml_tools.cli.output import answer, clock, counted, dump, say, table, tell
from famml_tools.errors import Failure, Usage, named

if TYPE_CHECKING:
    from replay_store import Header, Store

app = Typer(help="List, show, export or forget episodes.")

Ids = Annotated[list[str] | None, Argument(help="Episodes, by id or the start of one.")]
Matchup = Annotated[str | None, Option(help="Such as TvZ, from the first race's side.")]
MapName = Annotated[str | None, Option("--map", help="Any part of the map's name.")]
Opponent = Annotated[str | None, Option(help="Any part of an opponent's name.")]
Player = Annotated[str | None, Option(help="Any part of the name of the side to see from.")]
Result = Annotated[str | None, Option(help="victory, defeat or tie.")]


def with_default(arguments: list[str]) -> list[str]:
    """`famml episodes` with no command means `famml episodes list`."""
    following = arguments[1] if len(arguments) > 1 else "-"
    if arguments[:1] == ["episodes"] and following[:1] == "-" and following not in ("-h", "--help"):
        return ["episodes", "list", *arguments[1:]]
    return arguments


@app.command("list")
def list_(
    matchup: Matchup = None,
    map: MapName = None,
    opponent: Opponent = None,
    player: Player = None,
    result: Result = None,
    version: Version = None,
    engine: Engine = None,
    home: Home = None,
    json: Json = False,
) -> None:
    """List episodes, the oldest first.

    Plain famml episodes does the same. A replay is read from the side that fits --matchup, --player
    and --opponent, or else from its first player's.

    \b
    With --json, a list with an object for each episode:
    - id, game, kind: the kind is `play`, `replay` or `taught`, for example.
    - engine, version: the engine is `sc2`, `practice`, `replay`, `ut2004`,
      `doom` or `taught`.
    - result: `victory`, `defeat`, `tie` or null.
    - status: `finished`, or `interrupted` for a match that broke off.
    - played, map, seconds, events: its date, map, length and number of events.
    - players: `[{name, race, result, computer}]`. A replay adds `id` and
      `team`.
    - about: further facts, which depend on the game and the kind.
    """
    store = open_store(home)
    found = _select(store, None, engine, version, map, matchup, opponent, result, player)
    headers = sorted(found, key=lambda header: header.played or "")
    if json:
        dump([vars(header) for header in headers])
    elif headers:
        show_headers(headers)
    else:
        tell(f"No such episodes in {store.home}. They come from famml play and famml import.")


@app.command()
def show(
    id: Annotated[str, Argument(help="An episode's id, or the start of one.")],
    home: Home = None,
    json: Json = False,
) -> None:
    """Show one episode as a short timeline.

    \b
    With --json, the keys of famml episodes list, and also:
    - timeline: every event, with the columns that it fills.
    """
    header, events = open_store(home).read(id)
    if json:
        rows = ({k: v for k, v in row.items() if v is not None} for row in events.to_pylist())
        dump(vars(header) | {"timeline": list(rows)})
    else:
        show_headers([header])
        say("")
        game = games().get(header.game) if header.kind in ("play", "replay") else None
        table(*(game or Game()).tell(header, events))


@app.command()
def export(
    ids: Ids = None,
    output: Annotated[
        Path, Option("--output", "-o", help="A .parquet or .csv file to write.")
    ] = Path("episodes.parquet"),
    matchup: Matchup = None,
    map: MapName = None,
    opponent: Opponent = None,
    player: Player = None,
    result: Result = None,
    version: Version = None,
    engine: Engine = None,
    home: Home = None,
    json: Json = False,
) -> None:
    """Write the events of some episodes, by default all, to one file.

    \b
    With --json, one object:
    - output, episodes, events: the file, and how much it holds.
    """
    from replay_store.export import FORMATS, export, is_export

    check_output(output, FORMATS, "an export", is_export)
    store = open_store(home)
    headers = _select(store, ids, engine, version, map, matchup, opponent, result, player)
    oldest_first = sorted(((each.played or "", each.id) for each in headers), key=itemgetter(0))
    if not (paths := store.find(*(id for _, id in oldest_first))):
        raise Failure(f"there are no such episodes in {store.home}, so nothing was written")
    rows = export(store, paths, output)
    line = f"Wrote {counted(rows, 'event')} of {counted(len(paths), 'episode')} to {output}"
    answer(json, {"output": str(output), "episodes": len(paths), "events": rows}, line)


@app.command()
def forget(ids: Ids = None, home: Home = None, json: Json = False) -> None:
    """Delete episodes for good, and unlearn what came from them.

    This rebuilds the game's memory from the episodes that remain, so name them all at once.

    \b
    With --json, one object:
    - forgotten: their ids.
    """
    if not ids:
        raise Usage("name the episodes to forget: see famml episodes list")

    store = open_store(home)
    forgotten = store.forget(*ids)
    for game in games():
        if lasting := set(forgotten).intersection(consolidated(store, game=game).episodes):
            source = f"{store.inherited_path(game)}, which has no episodes to be rebuilt from"
            tell(f"What {counted(len(lasting), 'episode')} taught stays: it is part of {source}.")
    answer(json, {"forgotten": forgotten}, f"Forgot {counted(len(forgotten), 'episode')}.")


def show_headers(headers: Sequence["Header"]) -> None:
    """A rule that was taught stands in the place of the players."""
    from famml_core.schema.rules import TAUGHT, Rule
    from replay_store.selection import matchup, sides

    def who(header: "Header") -> str:
        if header.kind == TAUGHT:
            return Rule.restored(header.about).text
        return " v ".join(", ".join(p["name"] for p in side) for side in sides(header) if side)

    table(
        ["id", "engine", "version", "result", "length", "events", "matchup", "map", "players"],
        (
            [
                header.id,
                header.engine,
                header.version,
                header.result if header.status == "finished" else header.status,
                clock(header.seconds),
                header.events,
                matchup(header),
                header.map,
                who(header),
            ]
            for header in headers
        ),
    )


def _select(store: "Store", ids: list[str] | None, *wanted: str | None) -> Iterator["Header"]:
    from dataclasses import replace

    from replay_store.selection import Selection

    selection = Selection(*wanted)
    result = selection.result and named("result", selection.result, ("victory", "defeat", "tie"))
    if selection.matchup and not re.fullmatch(r"(?i)[tpzr]+v[tpzr]+", selection.matchup):
        raise Usage(f"--matchup takes each side's initials, such as TvZ, not '{selection.matchup}'")
    headers = store.each_header([path.stem for path in store.find(*ids)] if ids else None)
    return replace(selection, result=result, engine=engine_named(selection.engine)).each_of(headers)
