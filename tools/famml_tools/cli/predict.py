"""`famml predict`."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from famml_tools.cli.chances import likeliest_first, show_likely
from famml_tools.cli.options import Home, Json, open_store, up_to_date
from famml_tools.cli.output import clock, complain, dump, say, tell
from famml_tools.cli.sightings import read_fog, read_sightings, show_fog
from famml_tools.cli.times import seconds
from famml_tools.errors import Failure, Usage

if TYPE_CHECKING:
    from famml_bots.sc2 import Sc2Memory

SPAN = 240

Answer = dict[str, Any]
"""One player's prediction, as `--json` gives it."""


def predict(
    replays: Annotated[
        list[Path] | None, Argument(help="Replay files, folders of them, or zip packs.")
    ] = None,
    seen: Annotated[
        list[str] | None,
        Option(
            help="In place of a replay: Reaper@2:30,2xBarracks@1:10/proxy,nothing@1:50/natural."
        ),
    ] = None,
    player: Annotated[
        str | None, Option(help="Any part of a name. With --seen, their past games weigh in.")
    ] = None,
    versus: Annotated[str | None, Option(help="With --seen, the race of whoever saw them.")] = None,
    at: Annotated[
        str | None,
        Option(help="Read the game up to here: 4m30s or 270. By default 4:00, or the last --seen."),
    ] = None,
    until: Annotated[
        str | None, Option(help="Predict up to here. [default: 4 minutes after --at]")
    ] = None,
    blank: Annotated[
        bool, Option("--blank", help="Leave out the starter memory: use the home alone.")
    ] = False,
    workers: Annotated[
        int | None,
        Option(min=1, help="With --seen, the starting workers. [default: as in the newest games]"),
    ] = None,
    real: Annotated[bool, Option("--real", hidden=True)] = False,
    home: Home = None,
    json: Json = False,
) -> None:
    """Predict a player's units from a replay or from sightings.

    In --seen, write Name@time for each unit sighted and 3xName@time for several. After a building
    you may add its place: /main, /natural or /proxy. Naming the main or the natural says that you
    looked it over, so list every building that was there. nothing@1:40/natural is a look that found
    nothing.

    \b
    With --json, for replays, a list with an object for each player:
    - path, player, name, race: the file, and the player's number, name and
      race.
    - at, until: the span of the prediction, in seconds.
    - units: for each unit, the probability that the player makes one in that
      span. The text leaves out those under 5%.
    - resembles: up to three of the home's episodes that are like this game.

    \b
    With --json, for --seen, one object:
    - race, versus, player, at, until: the question that was asked.
    - has: for each building, unit and upgrade, the probability that the
      opponent has made it by `at`, lost ones included.
    - units: for each unit, the probability that one is made next.
    - advice: how much `detection` and `anti-air` are called for, from 0 to 1.
    - tactics: the probability of a `rush`, a `proxy` and an `all-in`.
    """
    if bool(replays) == bool(seen) or ((versus or workers) and not seen):
        scouted = "--seen Reaper@2:30,Factory@3:10 (no spaces; and --versus)"
        raise Usage(f"give either replays or {scouted}")
    sightings = read_sightings(seen) if seen else []
    last = max((each.second for each in sightings), default=240.0)
    start = last if at is None else seconds("--at", at)
    end = start + SPAN if until is None else seconds("--until", until)
    if end <= start:
        raise Usage(f"--until {clock(end)} must be later than --at {clock(start)}")

    store = open_store(home)
    memory = up_to_date(store)
    memory = memory if blank else memory.with_starter()
    if replays:
        foresee = partial(_foresee, memory, store.home, start, end)
        raise Exit(_report(replays, foresee, player, json))
    answer = read_fog(memory, sightings, versus or "Random", start, end, workers, player)
    (dump if json else show_fog)(answer)


def _report(
    replays: list[Path],
    foresee: Callable[[str, bytes], list[Answer]],
    player: str | None,
    json: bool,
) -> int:
    """Print the answers for every replay that can be read; gives the exit code."""
    from replay_store.sc2replay import ReplayError
    from replay_store.selection import has_part
    from replay_store.sources import sources

    answers, code = [], 0
    with ExitStack() as packs:
        for source in sources(replays, packs):
            try:
                answers += foresee(source.name, source.read())
            except (ReplayError, Failure) as error:
                complain(f"{source.name}: {error}")
                code = 1
    names = sorted({each["name"] for each in answers})
    answers = [each for each in answers if has_part(player, each["name"])]
    if names and not answers:
        raise Failure(f"no player is named '{player}': these replays have {', '.join(names[:8])}")
    if json:
        dump(answers)
    else:
        for answer in answers:
            _show(answer)
    return code


def _foresee(
    memory: "Sc2Memory", home: Path, at: float, until: float, name: str, data: bytes
) -> list[Answer]:
    from famml_bots.sc2.replays.game import ReplayGame
    from replay_store.importing import id_of
    from replay_store.sc2replay import LOOPS_A_SECOND, read_replay

    replay = read_replay(data)
    game = ReplayGame.read(id_of(data), replay)
    if not game.life.standard:
        raise Failure("it is not a standard game: co-op, arcade and resumed games differ")
    if (length := replay.loops / LOOPS_A_SECOND) < at - 1:
        tell(f"{name} ends at {clock(length)}, before --at.")
    answers = []
    for player, prediction in memory.foresee(game, at, until):
        if not prediction.units:
            raise Failure(
                f"{home} has no other one-on-one game of {player['race']} to go by: "
                "import some, or leave out --blank"
            )
        if (workers := game.workers(player)) != prediction.workers:
            tell(
                f"{name}: memory has too few games of {player['race']} that start with {workers} "
                f"workers, so this goes by games that start with {prediction.workers}."
            )
        answers.append(
            {
                "path": name,
                "player": player["id"],
                "name": player["name"],
                "race": player["race"],
                "at": at,
                "until": until,
                "units": likeliest_first(prediction.units),
                "resembles": prediction.resembles,
            }
        )
    return answers


def _show(answer: Answer) -> None:
    who = answer["name"] or f"player {answer['player']}"
    span = f"{clock(answer['at'])} to {clock(answer['until'])}"
    say(f"{answer['path']}: {who} ({answer['race']}), {span}")
    show_likely("unit", answer["units"])
    if answer["resembles"]:
        say(f"  It resembles the episodes {', '.join(answer['resembles'])}.")
    say("")
