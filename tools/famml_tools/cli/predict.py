"""`famml predict`."""

import re
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from famml_tools.cli.options import Home, Json, consolidated, open_store
from famml_tools.cli.output import clock, complain, dump, say, table, tell
from famml_tools.cli.sightings import read_fog, read_sightings, show_fog
from famml_tools.errors import Failure, Usage

LATEST = 10 * 3600
SPAN = 240
UNLIKELY = 0.05

_NUMBER = r"(\d+(?:[.,]\d+)?)"
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")
_WORDS = re.compile(
    rf"(?:{_NUMBER}h(?:ours?)?)?(?:{_NUMBER}(?:m|mins?|minutes?|'))?"
    rf"(?:{_NUMBER}(?:s|secs?|seconds?|\")?)?"
)


def predict(
    replays: Annotated[
        list[Path] | None, Argument(help="Replay files, folders of them, or zip packs.")
    ] = None,
    seen: Annotated[
        list[str] | None, Option(help="Sightings in place of a replay: Reaper@2:30,Factory@3:10.")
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
    real: Annotated[bool, Option("--real", help="Do not count hallucinations as made.")] = False,
    home: Home = None,
    json: Json = False,
) -> None:
    """Say which units each player of a replay will make next, or read a scouted opponent."""
    if bool(replays) == bool(seen) or (versus and not seen) or (real and seen):
        scouted = "--seen Reaper@2:30,Factory@3:10 (no spaces; and --versus)"
        raise Usage(f"give either replays (and --real) or {scouted}")
    sightings = read_sightings(seen, seconds) if seen else {}
    start = max(map(max, sightings.values()), default=240.0) if at is None else seconds("--at", at)
    end = start + SPAN if until is None else seconds("--until", until)
    if end <= start:
        raise Usage(f"--until {clock(end)} must be later than --at {clock(start)}")

    from dataclasses import asdict

    from famml_bots.sc2.replays.game import Game
    from replay_store.importing import id_of, sources
    from replay_store.sc2replay import LOOPS_A_SECOND, ReplayError, read_replay

    store = open_store(home)
    memory = consolidated(store).memory
    memory = memory if blank else memory.with_starter()
    if not replays:
        answer = read_fog(memory, sightings, versus or "Random", start, end)
        return dump(answer) if json else show_fog(answer, UNLIKELY)
    lore = memory.lore

    def answers(name: str, data: bytes) -> list[dict[str, Any]]:
        replay = read_replay(data)
        game = Game(id_of(data), replay.version, [*map(asdict, replay.players)], replay.events)
        if not game.life.standard:
            raise Failure("it is not a standard game: co-op, arcade and resumed games differ")
        if replay.loops / LOOPS_A_SECOND < start - 1:
            tell(f"{name} ends at {clock(replay.loops / LOOPS_A_SECOND)}, before --at.")
        found = []
        for player, prediction in lore.foresee(game, start, end, hallucinations=not real):
            if not prediction.units:
                raise Failure(
                    f"{store.home} has no other one-on-one game of {player['race']} to go by: "
                    "import some, or leave out --blank"
                )
            units = sorted(prediction.units.items(), key=lambda each: -each[1])
            found.append(
                {"path": name, "player": player["id"], "name": player["name"]}
                | {"race": player["race"], "at": start, "until": end}
                | {"units": {unit: round(chance, 4) for unit, chance in units}}
                | {"resembles": prediction.resembles}
            )
        return found

    predictions, failed = [], False
    with ExitStack() as packs:
        for source in sources(replays, packs):
            try:
                predictions += answers(source.name, source.read())
            except (ReplayError, Failure) as error:
                complain(f"{source.name}: {error}")
                failed = True
    if json:
        dump(predictions)
    for each in () if json else predictions:
        _show(each)
    raise Exit(1 if failed else 0)


def seconds(option: str, text: str) -> float:
    """A time of the game, as a clock shows it or with its units."""
    typed = "".join(text.lower().split())
    match = _CLOCK.fullmatch(typed) or _WORDS.fullmatch(typed)
    if not match or not typed:
        raise Usage(f"{option} '{text}' is not a time: write 4:30, 4m30s or 270")
    hours, minutes, rest = (float(part.replace(",", ".")) for part in match.groups("0"))
    total = 3600 * hours + 60 * minutes + rest
    if re.fullmatch(_NUMBER, typed) and 0 < total < 60:
        raise Usage(f"{option} '{text}' may be minutes or seconds: write {typed}m or {typed}s")
    if total > LATEST:
        raise Usage(f"{option} '{text}' is too late: a game lasts at most {LATEST // 3600} hours")
    return total


def _show(answer: dict[str, Any]) -> None:
    who = answer["name"] or f"player {answer['player']}"
    span = f"{clock(answer['at'])} to {clock(answer['until'])}"
    say(f"{answer['path']}: {who} ({answer['race']}), {span}")
    likely = (each for each in answer["units"].items() if each[1] >= UNLIKELY)
    table(["  unit", "chance"], ([f"  {unit}", f"{chance:.0%}"] for unit, chance in likely))
    if answer["resembles"]:
        say(f"  It resembles the episodes {', '.join(answer['resembles'])}.")
    say("")
