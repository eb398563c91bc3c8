"""`famml predict --seen`: from what was scouted, and no replay."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from famml_tools.cli.chances import likeliest_first, show_likely
from famml_tools.cli.output import clock, say, table
from famml_tools.cli.times import seconds
from famml_tools.errors import Failure, Usage, named
from famml_tools.games.sc2 import RACES

if TYPE_CHECKING:
    from famml_bots.sc2.memory import Sc2Memory

EXAMPLE = "write Reaper@2:30,2xBarracks@1:10/proxy,nothing@1:50/natural"
MOST = 200

_ITEM = re.compile(r"\s*(?:(\d{1,9})\s*[x*]?\s*)?([^@]*?)\s*@([^/]*)(?:/(.*))?", re.DOTALL)


class Sighting(NamedTuple):
    name: str
    second: float
    place: str | None


def read_sightings(texts: Sequence[str]) -> list[Sighting]:
    """Each as `[COUNTx]NAME@TIME[/PLACE]`. All are of one race."""
    from famml_bots.sc2.roster import RACE_OF

    seen = [each for item in filter(str.strip, ",".join(texts).split(",")) for each in _read(item)]
    races = {RACE_OF[each.name]: each.name for each in seen if each.name in RACE_OF}
    if not races:
        raise Usage(f"--seen names nothing that shows the race: {EXAMPLE}")
    if len(races) > 1:
        mixed = " and ".join(f"{name} is {race}" for race, name in races.items())
        raise Usage(f"--seen must be of one race, but {mixed}")
    return seen


def _read(item: str) -> list[Sighting]:
    from famml_bots.sc2.scouted import MAIN, NATURAL, NOTHING, PLACES

    found, wrong = _ITEM.fullmatch(item), f"--seen '{item.strip()}'"
    if not (found and found[2] and found[3].strip()):
        raise Usage(f"{wrong} needs a name and a time: {EXAMPLE}")
    if not 1 <= (count := int(found[1] or 1)) <= MOST:
        raise Usage(f"{wrong} needs a count from 1 to {MOST}")
    name = NOTHING if found[2].casefold() == NOTHING else _type_named(found[2])
    place = None if found[4] is None else named("place", found[4], PLACES)
    if name == NOTHING and place not in (MAIN, NATURAL):
        raise Usage(f"{wrong} needs a place: /{MAIN} or /{NATURAL}")
    return [Sighting(name, seconds("--seen", found[3]), place)] * count


def _type_named(word: str) -> str:
    from famml_bots.sc2.names import type_named
    from famml_bots.sc2.roster import RACE_OF

    with suppress(ValueError):
        word = type_named(word)
    return named("unit", word, RACE_OF)


def read_fog(
    memory: "Sc2Memory",
    sightings: Sequence[Sighting],
    versus: str,
    at: float,
    until: float,
    workers: int | None,
    player: str | None,
) -> dict[str, Any]:
    from famml_bots.sc2.roster import RACE_OF

    race = next(RACE_OF[each.name] for each in sightings if each.name in RACE_OF)
    versus = named("race", versus, RACES)
    seen: dict[str, list[tuple[float, str | None]]] = {}
    for name, second, place in sightings:
        if second > at:
            raise Usage(f"{name} was seen at {clock(second)}, after --at {clock(at)}")
        seen.setdefault(name, []).append((second, place))
    player = player and _whole_name(memory, player, race)
    units = memory.predict(race, versus, seen, at, until, workers=workers, player=player).units
    if not units:
        raise Failure(
            f"the home has no one-on-one game of {race} to go by: import some, or leave out --blank"
        )
    inference = memory.infer(race, versus, seen, at, workers, player)
    chances = {"has": inference.has, "units": units, "advice": inference.advice}
    chances["tactics"] = inference.tactics
    about = {"race": race, "versus": versus, "at": at, "until": until, "player": player}
    return about | {key: likeliest_first(each) for key, each in chances.items()}


def _whole_name(memory: "Sc2Memory", player: str, race: str) -> str:
    names = memory.players().named(player)
    if len(names) != 1:
        problem = f"{len(names)} players fit" if names else "the home has no game of"
        raise Failure(f"{problem} '{player}': see famml opponents")
    games = [each for each in memory.players().games(names[0]) if each.own.race == race]
    if not games:
        raise Failure(f"the home has no game of '{player}' as {race}: see famml opponents")
    name: str = games[-1].own.name
    return name


def show_fog(answer: Mapping[str, Any]) -> None:
    versus = answer["versus"].replace("Random", "any race")
    say(f"{answer['race']} against {versus}, at {clock(answer['at'])}")
    table(["  tactic", "chance"], ([f"  {t}", f"{p:.0%}"] for t, p in answer["tactics"].items()))
    say("")
    for key, heading in ("has", "has made"), ("units", f"makes by {clock(answer['until'])}"):
        show_likely(heading, answer[key])
        say("")
    table(["  advice", "need"], ([f"  get {a}", f"{p:.0%}"] for a, p in answer["advice"].items()))
