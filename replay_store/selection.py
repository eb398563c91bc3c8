"""Picks episodes by what their headers say."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from famml_core.memory.precedence import is_release
from replay_store.header import Header


@dataclass(frozen=True)
class Selection:
    """Every field that is given must fit, in any letter case.

    `matchup` ("TvZ"), `opponent` and `result` are read from one player's side. In a replay, that is
    whichever side fits the matchup and the opponent; its header comes back with that side first.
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

    def of(self, headers: Iterable[Header]) -> list[Header]:
        fitting = (
            header
            for header in headers
            if _same(self.engine, header.engine)
            and _within(self.map, header.map)
            and is_release(header.version, self.version or "")
        )
        return [seen for header in fitting if (seen := self._side(header))]

    def _side(self, header: Header) -> Header | None:
        views = [header]
        if header.kind == "replay" and (self.matchup or self.opponent):
            views = [_seen_by(header, player) for player in header.players]
        for view in views:
            rivals = [player["name"] for player in sides(view)[1]]
            if (
                _same(self.matchup and _in_order(self.matchup), matchup(view))
                and _same(self.result, view.result or "")
                and (not self.opponent or any(_within(self.opponent, name) for name in rivals))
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


def _in_order(wanted: str) -> str:
    return "v".join("".join(sorted(side)) for side in wanted.upper().split("V"))


def _seen_by(header: Header, player: dict[str, Any]) -> Header:
    others = [each for each in header.players if each is not player]
    return replace(header, players=[player, *others], result=player["result"])


def _same(wanted: str | None, found: str) -> bool:
    return not wanted or wanted.casefold() == found.casefold()


def _within(wanted: str | None, found: str) -> bool:
    return not wanted or wanted.casefold().replace(" ", "") in found.casefold().replace(" ", "")
