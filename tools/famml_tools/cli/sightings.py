"""`famml predict --seen`: from what was scouted, and no replay."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from famml_tools.cli.chances import likeliest_first, show_likely
from famml_tools.cli.output import clock, say, table
from famml_tools.cli.times import seconds
from famml_tools.errors import Failure, Usage, named
from famml_tools.games.sc2 import RACES

if TYPE_CHECKING:
    from famml_bots.sc2.memory import Sc2Memory

Sightings = dict[str, list[float]]
EXAMPLE = "write Reaper@2:30,Factory@3:10"


def read_sightings(texts: Sequence[str]) -> Sightings:
    """The seconds of each type's sightings, under the game's own names. All are of one race."""
    from famml_bots.sc2.roster import RACE_OF

    seen: Sightings = {}
    for item in filter(str.strip, ",".join(texts).split(",")):
        name, _, time = item.partition("@")
        if not name.strip() or not time.strip():
            raise Usage(f"--seen '{item.strip()}' needs a name and a time: {EXAMPLE}")
        seen.setdefault(_type_named(name.strip()), []).append(seconds("--seen", time))
    if not seen:
        raise Usage(f"--seen names nothing: {EXAMPLE}")
    if len(races := {RACE_OF[name]: name for name in seen}) > 1:
        mixed = " and ".join(f"{name} is {race}" for race, name in races.items())
        raise Usage(f"--seen must be of one race, but {mixed}")
    return seen


def _type_named(word: str) -> str:
    from famml_bots.sc2.names import type_named
    from famml_bots.sc2.roster import RACE_OF

    with suppress(ValueError):
        word = type_named(word)
    return named("unit", word, RACE_OF)


def read_fog(
    memory: "Sc2Memory", seen: Sightings, versus: str, at: float, until: float, workers: int | None
) -> dict[str, Any]:
    from famml_bots.sc2.roster import RACE_OF

    race, versus = RACE_OF[next(iter(seen))], named("race", versus, RACES)
    for name, times in seen.items():
        if max(times) > at:
            raise Usage(f"{name} was seen at {clock(max(times))}, after --at {clock(at)}")
    units = memory.predict(race, versus, seen, at, until, workers=workers).units
    if not units:
        raise Failure(
            f"the home has no one-on-one game of {race} to go by: import some, or leave out --blank"
        )
    inference = memory.infer(race, versus, seen, at, workers)
    chances = {"has": inference.has, "units": units, "advice": inference.advice}
    about = {"race": race, "versus": versus, "at": at, "until": until}
    return about | {key: likeliest_first(each) for key, each in chances.items()}


def show_fog(answer: Mapping[str, Any]) -> None:
    say(f"{answer['race']} against {answer['versus']}, at {clock(answer['at'])}")
    for key, heading in ("has", "has made"), ("units", f"makes by {clock(answer['until'])}"):
        show_likely(heading, answer[key])
        say("")
    table(["  advice", "need"], ([f"  get {a}", f"{p:.0%}"] for a, p in answer["advice"].items()))
