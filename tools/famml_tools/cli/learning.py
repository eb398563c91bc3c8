"""`famml import`, `consolidate` and `rules`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from famml_tools.cli.episodes import show_headers
from famml_tools.cli.options import Engine, Home, Json, Version, open_store
from famml_tools.cli.output import complain, counted, dump, progress, say, table, tell
from famml_tools.errors import Failure, named

if TYPE_CHECKING:
    from famml_bots.sc2 import Sc2Memory
    from famml_core import Rule
    from replay_store import Store
    from replay_store.memories import Remembered

KINDS = ("resource", "weapon", "counter", "tech", "opening", "discovered", "procedure")


def import_(
    paths: Annotated[list[Path], Argument(help="Replay files, folders of them, or zip packs.")],
    home: Home = None,
    json: Json = False,
) -> None:
    """Read .SC2Replay files into the home."""
    from replay_store import import_replays

    with progress("Importing") as advance:
        outcome = import_replays(open_store(home), paths, advance)
    for each in outcome.refused:
        complain(f"{each['path']}: {each['reason']}")
    if json:
        dump(vars(outcome))
    else:
        say(
            f"Imported {counted(outcome.imported, 'replay')}, "
            f"skipped {counted(outcome.duplicates, 'duplicate')}, refused {len(outcome.refused)}."
            + (" Next: famml consolidate" if outcome.imported else "")
        )
    raise Exit(1 if outcome.refused else 0)


def consolidate(
    rebuild: Annotated[bool, Option("--rebuild", help="Learn again from every episode.")] = False,
    home: Home = None,
    json: Json = False,
) -> None:
    """Turn the new episodes into rules."""
    known = consolidated(open_store(home), rebuild)
    count = len(known.memory.rules())
    if json:
        dump({"episodes": known.new, "total_episodes": len(known.episodes), "rules": count})
    else:
        say(
            f"Consolidated {counted(known.new, 'new episode')} of {len(known.episodes):,}. "
            f"The home has {counted(count, 'rule')}" + (": see famml rules" if count else ".")
        )


def consolidated(store: "Store", rebuild: bool = False) -> "Remembered[Sc2Memory]":
    from famml_bots.sc2 import Sc2Memory
    from replay_store import update

    with progress("Consolidating") as advance:
        return update(store, Sc2Memory, rebuild=rebuild, progress=advance)


def rules(
    kind: Annotated[str | None, Argument(help=f"One of {', '.join(KINDS)}.")] = None,
    why: Annotated[
        str | None, Option(metavar="ID", help="Name the episodes behind this rule.")
    ] = None,
    starter: Annotated[
        bool, Option("--starter", help="Add the shipped rules, where the home has none.")
    ] = False,
    engine: Engine = None,
    version: Version = None,
    home: Home = None,
    json: Json = False,
) -> None:
    """List what the home has learned."""
    kinds = [named("kind of rule", kind, KINDS)] if kind else KINDS
    engine = engine and named("engine", engine, ("sc2", "practice", "replay"))

    from famml_bots.sc2 import Sc2Memory
    from replay_store import recall

    store = open_store(home)
    known = recall(store, Sc2Memory)
    if behind := len(store.paths().keys() ^ set(known.episodes)):
        tell(f"The rules are {counted(behind, 'episode')} behind the home: run famml consolidate")
    memory = known.memory.with_starter() if starter else known.memory
    found = [r for r in memory.rules(version or "", kinds) if engine in (None, r.engine)]
    if why is not None:
        _explain(store, [rule for rule in found if rule.id == why.lower()], why, json)
    elif json:
        dump([rule.to_json() for rule in found])
    elif found:
        show_rules(found)
    else:
        tell(f"No such rules in {store.home} yet. They come from famml play and famml import.")


def show_rules(found: Sequence["Rule"]) -> None:
    table(
        ["id", "rule", "seen", "confidence", "engine"],
        (
            [rule.id, rule.text, f"{rule.support}x", _confidence(rule), _origin(rule)]
            for rule in found
        ),
    )


def _confidence(rule: "Rule") -> str:
    interval = " ({:.0%} to {:.0%})".format(*rule.interval) if rule.interval else ""
    return f"{rule.confidence:.0%}{interval}"


def _origin(rule: "Rule") -> str:
    release = ".".join(rule.version.split(".")[:3])
    return rule.engine if rule.engine == "practice" else f"{rule.engine} {release}"


def _explain(store: "Store", found: Sequence["Rule"], id: str, json: bool) -> None:
    if not found:
        raise Failure(f"there is no rule '{id}' in {store.home}: see famml rules")
    if json:
        dump([rule.to_json() | {"episodes": rule.episodes} for rule in found])
        return
    show_rules(found[:1])
    say("")
    if headers := store.headers(found[0].episodes):
        say("The latest episodes behind it:")
        show_headers(headers)
    else:
        say("None of the episodes behind it is in this home.")
