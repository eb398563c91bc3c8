"""Who is who across replays and played matches, so that a player's games are found together."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import pyarrow as pa

from famml_bots.sc2.knowledge.outlines import Outline, Outlines
from famml_core.schema.rules import TAUGHT
from replay_store import Header, Store
from replay_store.selection import has_part

NAMING = "naming"
"""The kind of an episode in which a person says whose id is whose."""
SAME_SECONDS = 3
"""A match and its replay differ in length by no more than this."""


def name_opponent(store: Store, name: str, id: str) -> None:
    """Say that the opponent with this id on a ladder is the player of that name in replays."""
    about = {"name": name, "id": id}
    header = Header(game="sc2", kind=NAMING, engine=TAUGHT, version="", about=about)
    store.add(header, pa.table({"rule": [f"opponent {id} is {name}"]}))


class Players:
    """`played` are the outlines of each engine but replays."""

    def __init__(self, replayed: Outlines, played: Iterable[Outlines]) -> None:
        self._all, self._names = [replayed, *played], replayed.ids
        self._ids: Mapping[str, list[str]] = {
            name: [id for id in self._names if self._names[id] == name]
            for name in self._names.values()
        }

    def named(self, part: str = "") -> list[str]:
        """In lower case, the player with this name or id; or else all whose name has this part."""
        names = {self._names.get(name, name) for each in self._all for name in each}
        whole = self._names.get(part.casefold(), part.casefold())
        return [whole] if whole in names else sorted(n for n in names if has_part(part, n))

    def games(self, player: str) -> list[Outline]:
        """By a name or an id; the latest last. A match whose replay is here too counts once."""
        name = self._names.get(player.casefold(), player.casefold())
        keys = sorted({name, *self._ids.get(name, ())})
        games = [game for each in self._all for key in keys for game in each.of(key)]
        replays, matches = [each for each in games if each.engine == "replay"], []
        for match in (each for each in games if each.engine != "replay"):
            twins = (n for n, each in enumerate(replays) if _is_replay_of(match, each))
            twin = next(twins, None) if match.engine != "practice" else None
            whole = match if twin is None else replace(replays.pop(twin), opponent=match.opponent)
            matches.append(whole)
        return sorted([*replays, *matches], key=lambda each: (each.played, each.id))


def _is_replay_of(match: Outline, replay: Outline) -> bool:
    if abs(match.seconds - replay.seconds) > SAME_SECONDS:
        return False
    marks = {(e.result, e.enemy.race, "".join(e.map.casefold().split())) for e in (match, replay)}
    return len(marks) == 1
