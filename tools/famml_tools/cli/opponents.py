"""`famml opponents`, and the ids that `famml import --opponent` gives them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from famml_tools.cli.options import Home, Json, open_store, up_to_date
from famml_tools.cli.output import counted, dump, say, table, tell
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
    """List the known players, or say how one of them plays.

    They are the players of imported one-on-one replays and the opponents that your bot has met. A
    record is `games`, `wins` and `losses`, from that player's side. Ties and matches that broke off
    make up the rest of its games.

    \b
    With --json, a list with an object for each player:
    - name, ids, games, wins, losses: who it is, and their whole record.
    - engines, episodes: how many games come from each engine, and their ids.
    - matchups, maps: a record for each `matchup` and each `map`.
    - openings: `{matchup, engine, name}` with a record. The name is the order
      of the first bases, production and tech buildings.
    - tactics: a record for each `name` of rush, proxy and all-in, `of` so many
      games in which the tactic is known.
    - timings: `{matchup, engine, workers, name, second, earliest, games, of}`,
      the median second of each first building or unit, up to 12:00.
    - armies: `{matchup, engine, workers, name, count, games, of}`, the median
      number of each unit in the games that had it.
    - beaten_by: `{kind, name}` with a record, for each enemy `opening`,
      `tactic`, `army` unit and `player` that they lost to at least as often as
      usual. The surest comes first.
    - choices: `{engine, decision, option, reason}` with your bot's own record.
    - lacking: for each key that is empty or thin, what would fill it.
    """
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
    from famml_tools.games.sc2.opponent_page import score

    def line(row: Row) -> list[Any]:
        used = (f"{each['name']} {each['games']}" for each in row["tactics"] if each["games"])
        matchups = " ".join(each["matchup"] for each in row["matchups"])
        return [row["name"], row["games"], score(row), matchups, ", ".join(used)]

    table(["name", "games", "won-lost", "matchups", "tactics"], map(line, found))


def _show(found: Row) -> None:
    from famml_tools.games.sc2.opponent_page import AS_SEEN, sections

    engines = ", ".join(f"{engine} {count}" for engine, count in found["engines"].items())
    games = counted(found["games"], "game")
    say(f"{found['name']}: {games} ({engines}), won {found['wins']}, lost {found['losses']}")
    if found["engines"].keys() != {"replay"}:
        say(AS_SEEN)
    for section in sections(found, OPENINGS_SHOWN):
        say("")
        if section.table:
            table(*section.table)
        for line in section.note.splitlines():
            say(line)
