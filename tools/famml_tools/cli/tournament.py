"""`famml tournament`, `report` and `watch`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from famml_tools.cli.options import Home, Json, Mqtt, Scheduler, Seed, open_store
from famml_tools.cli.output import answer, complain, counted, dump, progress, say, table, tell

if TYPE_CHECKING:
    from famml_tools.tournament import Results


def tournament(
    file: Annotated[Path, Argument(metavar="FILE.toml", help="The game and the players.")],
    workers: Annotated[
        int | None,
        Option(min=1, max=1024, help="Matches at once. [default: 1, or all of a cluster]"),
    ] = None,
    scheduler: Scheduler = None,
    fresh: Annotated[
        bool, Option("--fresh", help="Delete earlier results and start over.")
    ] = False,
    mqtt: Mqtt = None,
    seed: Seed = None,
    home: Home = None,
    json: Json = False,
) -> None:
    """Play or resume a tournament, and rate the players.

    It exits with 1 if a match is void because the engine failed. The next run plays that match
    again.

    \b
    With --json, one object:
    - name, game, engine, folder: the tournament, and where its results are.
    - matches, void: how many matches count, and how many are void.
    - standings: `[{name, wins, losses, ties, forfeits, rating, low, high,
      learning, unmodelled}]`, the best first. `low` and `high` are the rating's
      95% interval.
    - learners: each learning player's score in each match, in order.
    - test: `{verdict, matches, elo, alpha, beta, evidence, more_matches,
      text}`, or null if the file has no test.
    - unmodelled: the count of each order that the practice server cannot play.
    """
    from famml_tools.tournament import run_tournament
    from famml_tools.tournament.folder import Folder

    store = open_store(home)
    try:
        results = run_tournament(
            file,
            home=store,
            workers=workers,
            scheduler=scheduler,
            fresh=fresh,
            seed=seed,
            mqtt=mqtt,
            tell=tell,
        )
    except KeyboardInterrupt:
        tell("Interrupted. Finished matches are kept: run this again to go on.")
        raise
    folder = Folder.of(store, results.plan.name).path
    if json:
        dump(results.to_json() | {"folder": str(folder)})
    else:
        _show(results)
        say(f"The results are in {folder}. Next: famml report")
    if results.void:
        complain(f"the engine failed in {len(results.void)} of the matches: run this again")
        raise Exit(1)


def _show(results: "Results") -> None:
    table(
        ["player", "rating", "95% interval", "wins", "losses", "ties", "forfeits", "engine"],
        (
            [
                *(each.name, f"{each.rating:.0f}", f"{each.low:.0f} to {each.high:.0f}"),
                *(each.wins, each.losses, each.ties, each.forfeits, results.engine),
            ]
            for each in results.standings
        ),
    )
    say("")
    for caveat in results.caveats:
        say(caveat)
    for name, scores in results.learners.items():
        size = -(-len(scores) // 5)
        parts = [scores[start : start + size] for start in range(0, len(scores), size)]
        curve = ", ".join(f"{sum(part) / len(part):.0%}" for part in parts)
        caveat = "then it was frozen" if results.test else "its rating is an average over them"
        say(f"{name} learned, scoring {curve} in runs of {size}; {caveat}.")
    if results.test:
        say(f"{results.test['text']}, with memories frozen.")


def report(
    tournament: Annotated[
        str | None, Argument(help="One tournament's name or file. [default: the whole home]")
    ] = None,
    output: Annotated[Path, Option("--output", "-o", help="The file to write.")] = Path(
        "report.html"
    ),
    pages: Annotated[int, Option(min=0, metavar="N", help="Review the latest N games.")] = 1000,
    home: Home = None,
    json: Json = False,
) -> None:
    """Write an HTML report of games, players and rules.

    It is one file that works offline.

    \b
    With --json, one object:
    - output, matches: the file, and how many matches and replays it lists.
    """
    from famml_tools.report import write_report

    with progress("Writing the report") as advance:
        cores = os.cpu_count() or 1
        matches = write_report(output, open_store(home), tournament, pages, cores, advance)
    line = f"Wrote {output}, of {counted(matches, 'game')}. Open it in a browser."
    answer(json, {"output": str(output), "matches": matches}, line)


def watch(
    mqtt: Annotated[str, Option(metavar="URL", help="The broker.")] = "mqtt://127.0.0.1",
    source: Annotated[str | None, Option(help="Only this tournament or machine.")] = None,
    seconds: Annotated[float | None, Option(min=0, help="Stop after this long.")] = None,
    home: Home = None,
    json: Json = False,
) -> None:
    """Show what bots and tournaments publish, until interrupted.

    With --json, it prints the list of messages when it ends, each with its `topic`.
    """
    from famml_tools.live import watching

    messages = []
    try:
        for message in watching.watch(mqtt, tell, source, seconds):
            if json:
                messages.append(message)
                continue
            for line in watching.describe(message):
                say(line)
    except KeyboardInterrupt:
        pass  # The usual way to end.
    if json:
        dump(messages)
