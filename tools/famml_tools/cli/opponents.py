"""`famml opponents`, and the ids that `famml import --opponent` gives them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from famml_tools.cli.options import Home, Json, open_store, up_to_date
from famml_tools.cli.output import clock, counted, dump, say, table, tell
from famml_tools.errors import Failure, Usage

if TYPE_CHECKING:
    from replay_store import Store

Ids = Annotated[
    list[str] | None,
    Option("--opponent", metavar="NAME=ID", help="A player of the replays, and their ladder id."),
]
Row = Mapping[str, Any]

OPENINGS_SHOWN = 12
SOURCES = "They come from famml play, and from famml import of one-on-one replays."


def opponents(
    name: Annotated[
        str | None, Argument(help="A player's name or ladder id, or any part of a name.")
    ] = None,
    home: Home = None,
    json: Json = False,
) -> None:
    """List the players of replays and the opponents met, or say what one of them does."""
    store = open_store(home)
    found = up_to_date(store).opponents(name or "")
    if name and not found:
        raise Failure(f"{store.home} has no game of '{name}': see famml opponents. {SOURCES}")
    if json:
        dump(found)
    elif name and len(found) == 1:
        _show(found[0])
    elif found:
        _list(found)
    if not found:
        tell(f"No opponents in {store.home} yet. {SOURCES}")


def read_ids(pairs: Sequence[str] | None) -> dict[str, str]:
    """For each id, its name."""
    names = {}
    for pair in pairs or ():
        name, _, id = (each.strip() for each in pair.rpartition("="))
        if not (name and id):
            raise Usage(f"--opponent takes a name in the replays and an id, NAME=ID, not '{pair}'")
        names[id] = name
    return names


def keep_ids(store: "Store", names: Mapping[str, str]) -> None:
    from famml_bots.sc2.knowledge.players import NAMING, name_opponent

    headers = store.headers() if names else []
    replayed = {p["name"].casefold() for h in headers if h.kind == "replay" for p in h.players}
    known = {h.about["id"]: h.about["name"] for h in headers if h.kind == NAMING}
    for id, name in names.items():
        if name.casefold() not in replayed:
            raise Failure(f"no replay in {store.home} has a player '{name}': see famml opponents")
        if known.get(id) != name:
            name_opponent(store, name, id)


def _list(found: Sequence[Row]) -> None:
    def line(row: Row) -> list[Any]:
        used = (f"{each['name']} {each['games']}" for each in row["tactics"] if each["games"])
        matchups = " ".join(each["matchup"] for each in row["matchups"])
        return [row["name"], row["games"], _score(row), matchups, ", ".join(used)]

    table(["name", "games", "won-lost", "matchups", "tactics"], map(line, found))


def _show(found: Row) -> None:
    engines = ", ".join(f"{engine} {count}" for engine, count in found["engines"].items())
    games = counted(found["games"], "game")
    say(f"{found['name']}: {games} ({engines}), won {found['wins']}, lost {found['losses']}")
    if found["engines"].keys() != {"replay"}:
        say("Of a match played, this has only what the bot saw, at the time that it saw it.")

    def part(key: str, headings: str, line: Callable[[Row], Iterable[Any]], most: int = 0) -> None:
        say("")
        if rows := found[key][: most or None]:
            table(headings.split(", "), ([*line(row)] for row in rows))
        if more := len(found[key]) - len(rows):
            say(f"and {more} more, which --json gives")
        if lacking := found["lacking"].get(key):
            say(f"For {key.replace('beaten_by', 'what beats them')}, famml lacks {lacking}.")

    def kind(row: Row) -> str:
        start = row.get("workers") not in (None, 12) and f", {row['workers']} workers"
        return f"{row['matchup']} {row['engine']}{start or ''}"

    part("matchups", "matchup, games, won-lost", lambda r: (r["matchup"], *_record(r)))
    part("maps", "map, games, won-lost", lambda r: (r["map"], *_record(r)))
    part(
        "openings",
        "opening, in, games, won-lost",
        lambda r: (r["name"], kind(r), *_record(r)),
        OPENINGS_SHOWN,
    )
    part("tactics", "tactic, games, won-lost", lambda r: (r["name"], _part(r), _score(r)))
    part(
        "timings",
        "timing, in, usual, earliest, games",
        lambda r: (r["name"], kind(r), clock(r["second"]), clock(r["earliest"]), _part(r)),
    )
    part("armies", "unit, in, usually, games", lambda r: (r["name"], kind(r), r["count"], _part(r)))
    part(
        "beaten_by",
        "beaten by, kind, lost",
        lambda r: (r["name"], r["kind"], f"{r['losses']} of {r['games']}"),
    )
    part(
        "choices",
        "our choice, in, games, we won-lost",
        lambda r: (f"{r['decision']} = {r['option']}", r["engine"], *_record(r)),
    )


def _record(row: Row) -> tuple[int, str]:
    return row["games"], _score(row)


def _score(row: Row) -> str:
    return f"{row['wins']}-{row['losses']}"


def _part(row: Row) -> str:
    return f"{row['games']} of {row['of']}"
