"""Picks episodes by what their headers say."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from famml_core.memory.precedence import is_release
from replay_store.header import Header


@dataclass(frozen=True)
class Selection:
    """Every field that is given must fit, in any letter case.

    `matchup` ("TvZ"), `player`, `opponent` and `result` are read from one player's side. In a
    replay, that is whichever side fits the matchup and the names; its header comes back with that
    side first.
    """

    engine: str | None = None
    version: str | None = None
    """A release, such as "4.10", takes in its patches."""
    map: str | None = None
    """Any part of the name."""
    matchup: str | None = None
    opponent: str | None = None
    """Any part of the name."""
    result: str | None = None
    player: str | None = None
    """Any part of the name. A match played is also seen from the side of an opponent so named."""

    def of(self, headers: Iterable[Header]) -> list[Header]:
        return [*self.each_of(headers)]

    def each_of(self, headers: Iterable[Header]) -> Iterator[Header]:
        fitting = (
            header
            for header in headers
            if _same(self.engine, header.engine)
            and has_part(self.map, header.map)
            and is_release(header.version, self.version or "")
        )
        return filter(None, map(self._side, fitting))

    def _side(self, header: Header) -> Header | None:
        views = [header]
        if self.player or (header.kind == "replay" and (self.matchup or self.opponent)):
            views = [_seen_by(header, player) for player in header.players]
        for view in views:
            others = sides(view)[1] if self.opponent else []
            rivals = [name for player in others for name in _names(header, player)]
            own = _names(header, view.players[0]) if self.player else []
            if (
                (not self.matchup or _same(_in_order(self.matchup), matchup(view)))
                and _same(self.result, view.result or "")
                and (not self.opponent or any(has_part(self.opponent, name) for name in rivals))
                and (not self.player or any(has_part(self.player, name) for name in own))
            ):
                return view
        return None


def sides(header: Header) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The first player's team, and everyone else."""
    teams = [player.get("team", place) for place, player in enumerate(header.players)]
    pairs = list(zip(teams, header.players, strict=True))
    ours = [player for team, player in pairs if team == teams[0]]
    return ours, [player for team, player in pairs if team != teams[0]]


def matchup(header: Header) -> str:
    """Such as "TvZ", or "PTvZZ" for teams; empty in a game without races."""
    races = ["".join(sorted(p.get("race", "")[:1] for p in side)) for side in sides(header)]
    return "v".join(races) if any(races) else ""


def has_part(wanted: str | None, name: str) -> bool:
    """Whether a name has this part, in any letter case and with or without spaces."""
    return not wanted or wanted.casefold().replace(" ", "") in name.casefold().replace(" ", "")


def _names(header: Header, player: dict[str, Any]) -> list[str]:
    """In a match played, a ladder or a tournament has its own names for the two sides."""
    given = header.about.get("player" if player is header.players[0] else "opponent")
    return [player["name"], *([given] if given else ())]


def _in_order(wanted: str) -> str:
    return "v".join("".join(sorted(side)) for side in wanted.upper().split("V"))


def _seen_by(header: Header, player: dict[str, Any]) -> Header:
    others = [each for each in header.players if each is not player]
    result = player.get("result", header.result if player is header.players[0] else None)
    return replace(header, players=[player, *others], result=result)


def _same(wanted: str | None, found: str) -> bool:
    return not wanted or wanted.casefold() == found.casefold()
