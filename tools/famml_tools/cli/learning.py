"""`famml import`, `consolidate` and `rules`."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from famml_bots.game import Game, games
from famml_tools.cli.episodes import show_headers
from famml_tools.cli.opponents import Ids, keep_ids, read_ids
from famml_tools.cli.options import (
    Engine,
    Home,
    Json,
    Scheduler,
    Version,
    consolidated,
    engine_named,
    open_store,
)
from famml_tools.cli.output import answer, complain, counted, dump, progress, say, table, tell
from famml_tools.errors import Failure, named

if TYPE_CHECKING:
    from famml_core import Rule
    from replay_store import Store


def import_(
    paths: Annotated[list[Path], Argument(help="Replay files, folders of them, or zip packs.")],
    workers: Annotated[
        int | None, Option(min=1, max=1024, help="Files at once. [default: the cores + 1]")
    ] = None,
    opponent: Ids = None,
    scheduler: Scheduler = None,
    home: Home = None,
    json: Json = False,
) -> None:
    """Read .SC2Replay files into the home.

    A file that the home already has is skipped, so an interrupted import can be run again. A file
    that cannot be read is named with the reason, the others are imported, and the exit code is 1.

    \b
    With --json, one object:
    - imported, duplicates: how many files were new, and how many were skipped.
    - refused: `[{path, reason}]`.
    """
    from famml_tools.cluster import import_on
    from replay_store import import_replays

    bring = partial(import_on, scheduler) if scheduler else import_replays
    names, store = read_ids(opponent), open_store(home)
    with progress("Importing") as advance:
        outcome = bring(store, paths, advance, workers)
    for each in outcome.refused:
        complain(f"{each['path']}: {each['reason']}")
    answer(
        json,
        vars(outcome),
        f"Imported {counted(outcome.imported, 'replay')}, "
        f"skipped {counted(outcome.duplicates, 'duplicate')}, refused {len(outcome.refused)}."
        + (" Next: famml consolidate" if outcome.imported else ""),
    )
    keep_ids(store, names)
    raise Exit(1 if outcome.refused else 0)


def consolidate(
    rebuild: Annotated[bool, Option("--rebuild", help="Learn again from every episode.")] = False,
    scheduler: Scheduler = None,
    home: Home = None,
    json: Json = False,
) -> None:
    """Turn the new episodes into rules.

    \b
    With --json, one object:
    - episodes: how many were learned just now.
    - total_episodes, rules: how many the memory now holds.
    """
    from famml_tools.cluster import spreading_on

    store = open_store(home)
    with spreading_on(scheduler) if scheduler else nullcontext() as spread:
        known = [consolidated(store, rebuild, game, spread) for game in games()]
    new, total = sum(each.new for each in known), sum(len(each.episodes) for each in known)
    count = sum(len(each.memory.rules()) for each in known)
    answer(
        json,
        {"episodes": new, "total_episodes": total, "rules": count},
        f"Consolidated {counted(new, 'new episode')} of {total:,}. "
        f"The home has {counted(count, 'rule')}" + (": see famml rules" if count else "."),
    )


def rules(
    kind: Annotated[
        str | None, Argument(help="Only this kind, such as resource or weapon.")
    ] = None,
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
    """List what the home has learned.

    \b
    With --json, a list with an object for each rule:
    - id, kind, text: the rule's id, its kind, and its words.
    - engine, version: where it was learned. A taught rule's engine is `taught`.
    - if, then: its two sides. A range is `[low, high]`, and an open end is
      null.
    - support, confidence: how much evidence it has, and how well it holds.
    - interval, doubt: the 95% interval of a rate, and the standard error of an
      estimate. Each is null where it does not apply.
    - episodes: only with --why, the ids of the latest episodes behind it.
    """
    kinds = [*{each: None for game in games().values() for each in game.kinds}]
    kinds, engine = [named("kind of rule", kind, kinds)] if kind else kinds, engine_named(engine)

    from replay_store.memories import inherited, recall

    store = open_store(home)
    known = [recall(store, game.memory) for game in games().values()]
    stored = {id for game in games() for id in store.paths(game)}
    learned = {id for each in known for id in each.episodes}
    if behind := len(stored - learned):
        tell(f"The rules are {counted(behind, 'episode')} behind the home: run famml consolidate")
    if learned - stored:
        stored |= store.archived_ids().keys()
        stored |= {id for game in games().values() for id in inherited(store, game.memory).episodes}
    if gone := len(learned - stored):
        lost = f"The home has lost {counted(gone, 'episode')} behind these rules"
        tell(f"{lost}: famml consolidate --rebuild learns from the rest")
    found: dict[Game, list[Rule]] = {}
    for game, memory in zip(games().values(), (each.memory for each in known), strict=True):
        memory = memory.with_starter() if starter else memory
        found[game] = [r for r in memory.rules(version or "", kinds) if engine in (None, r.engine)]
    listed = [rule for each in found.values() for rule in each]
    if why is not None:
        _explain(store, [rule for rule in listed if rule.id == why.lower()], why, json)
    elif json:
        dump([rule.to_json() for rule in listed])
    elif listed:
        show_rules(listed)
        for game, own in found.items():
            show_charts(game, own)
    elif not behind:
        tell(f"No such rules in {store.home} yet. They come from famml play, import and teach.")


def show_rules(found: Sequence["Rule"]) -> None:
    table(
        ["id", "rule", "seen", "confidence", "engine"],
        (
            [rule.id, rule.text, f"{rule.support}x", _confidence(rule), _origin(rule)]
            for rule in found
        ),
    )


def show_charts(game: Game, rules: Sequence["Rule"]) -> bool:
    """Gives whether the game had any."""
    for caption, chart in (charts := list(game.charts(rules))):
        say("")
        say(caption)
        table(*chart)
    return bool(charts)


def _confidence(rule: "Rule") -> str:
    interval = " ({:.0%} to {:.0%})".format(*rule.interval) if rule.interval else ""
    return f"{rule.confidence:.0%}{interval}"


def _origin(rule: "Rule") -> str:
    release = ".".join(rule.version.split(".")[:3])
    return rule.engine if rule.engine == "practice" else f"{rule.engine} {release}".strip()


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
