"""The one history, in episodic memory: each side of a replay, and each match played."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from famml_bots.memory import Estimator
from famml_bots.sc2.replays import forms
from famml_bots.sc2.replays.columns import integers, matches, texts
from famml_bots.sc2.replays.game import Player, ReplayGame, fingerprint
from famml_bots.sc2.replays.lives import NEVER
from famml_bots.sc2.roster import ROSTERS
from famml_core import Episode, EpisodicMemory, Name, Number, Schema
from famml_core.arrays import Doubles
from famml_core.memory.precedence import release
from famml_core.schema import Event
from replay_store.sc2replay import LOOPS_A_SECOND

SIDES_KEPT = 1000
"""Of replays, for each race and start. Those of the oldest versions make room."""
MATCHES_KEPT, OPPONENTS_KEPT = 40, 500
EARLY_SECONDS = 360
"""Until then every fighter that is seen is kept, and later only the first of each type."""

UNNAMED = "#"
"""Starts the id of a game that no home has, as in the shipped memory."""

TOTALS = (
    *("workers", "minerals_income", "gas_income", "minerals", "gas"),
    *("minerals_in_progress_army", "gas_in_progress_army"),
    *("minerals_in_progress_technology", "gas_in_progress_technology"),
    *("minerals_current_army", "gas_current_army", "supply_used"),
)
SAMPLE_LOOPS, SAMPLES = 160, 101
"""A side keeps the player's totals for the first 12 minutes."""


def _amount(name: str) -> Number:
    return Number(name, 0, 100_000, clip=True)


_TIMED = Name("type"), _amount("second")
REPLAYED = Schema(*_TIMED, _amount("sample"), *map(_amount, TOTALS))
"""An event is a structure, unit or upgrade that showed, or a sample of the player's totals."""
MET = Schema(*_TIMED, Name("opening"), _amount("supply"), Number("reward", 0, 1))
"""An event is an enemy seen, an opening chosen, or the end of an attack with so much supply."""


class History(Estimator):
    """One engine's. Its size levels off, and does not depend on the order of the replays."""

    kind = "history"

    def __init__(self, engine: str) -> None:
        schema = REPLAYED if engine == "replay" else MET
        self.memory = EpisodicMemory(schema, capacity=10**9, decay=0, merge=False)
        self._groups: dict[Hashable, list[int]] = {}

    def absorb(self, episode: Episode) -> None:
        if isinstance(episode, ReplayGame):
            for player, enemy in episode.duel:
                self.add(side_of(episode, player, enemy))
        elif opponent := episode.about.get("about", {}).get("opponent"):
            about = {"opponent": opponent, "race": episode.about["players"][0]["race"]}
            about |= {name: episode.about.get(name) for name in ("result", "seconds")}
            self.add(meeting_of(episode.id, about, _met_in(episode)))

    def add(self, episode: Episode) -> None:
        self.memory.absorb(episode)
        ids = self._join(next(reversed(self.memory)))
        if "opponent" not in episode.about:
            if len(ids) > SIDES_KEPT * 1.1:
                self._trim()
            return
        old, ids[:] = ids[:-MATCHES_KEPT], ids[-MATCHES_KEPT:]
        if len(self._groups) > OPPONENTS_KEPT:
            old += self._groups.pop(next(iter(self._groups)))
        for id in old:
            self.memory.forget(id)

    def against(self, opponent: str) -> list[int]:
        """The matches against one opponent, the latest last."""
        return self._groups.get(opponent, [])

    def sides(self, race: str) -> dict[int, list[int]]:
        """A race's sides by the workers that they start with, the newest version last."""
        self._trim()
        keys = (key for key in self._groups if isinstance(key, tuple) and key[0] == race)
        return {key[1]: self._groups[key] for key in keys}

    def snapshot(self) -> dict[str, Any]:
        self._trim()
        return self.memory.snapshot()

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.memory.restore(snapshot)
        for id in self.memory:
            self._join(id)

    def _join(self, id: int) -> list[int]:
        """Add an episode to its group, which becomes the latest."""
        about = self.memory.origin(id).about
        key = about.get("opponent") or (about["race"], about["workers"])
        self._groups[key] = ids = self._groups.pop(key, [])
        ids.append(id)
        return ids

    def _trim(self) -> None:
        def age(id: int) -> tuple[Any, ...]:
            return release(self.memory.origin(id).version), self.memory.origin(id).id

        for ids in (ids for key, ids in self._groups.items() if isinstance(key, tuple)):
            ids.sort(key=age)
            while len(ids) > SIDES_KEPT:
                self.memory.forget(ids.pop(0))


def side_of(game: ReplayGame, player: Player, enemy: Player | None) -> Episode:
    """One player's game: all that showed but hallucinations, and the totals."""
    life, race, places = game.life, player["race"], game.places(player)
    roster = ROSTERS[race]
    # An egg or a cocoon does not show what is in it.
    hatched = (places >= len(roster.structures)) & (race == "Zerg")
    shown = np.where(hatched, life.finished, life.started)
    rows = (places >= 0) & (shown < NEVER) & ~life.hallucinated
    made = [*zip(map(roster.names.__getitem__, places[rows]), shown[rows].tolist(), strict=True)]
    made += [
        (n, at) for n, at in game.swaps(player).items() if all(m != n or t > at for m, t in made)
    ]

    own, loops = integers(game.table, "player") == player["id"], integers(game.table, "loop")
    names, upgrade = texts(game.table, "upgrade")
    rows = own & (upgrade >= 0) & (loops > 0) & ~matches(names, forms.COSMETIC)[upgrade]
    made += zip(map(names.__getitem__, upgrade[rows]), loops[rows].tolist(), strict=True)

    samples = np.flatnonzero(own & (integers(game.table, "workers") >= 0))[:SAMPLES]
    loop, *totals = (
        c.to_numpy() for c in game.table.select(["loop", *TOTALS]).take(samples).drop_null()
    )
    # A player's last sample is taken on leaving, out of step with the rest.
    in_step = loop // SAMPLE_LOOPS == np.arange(len(loop))
    about = {
        "race": race,
        "versus": enemy["race"] if enemy else "Random",
        "workers": game.workers(player),
        "player": fingerprint(player),
        "result": player["result"],
        "seconds": round(game.seconds, 1),
    }
    seconds = [(name, math.ceil(round(at / LOOPS_A_SECOND, 6))) for name, at in made]
    return side(game.id, game.version, about, seconds, np.array(totals).T[in_step].astype(int))


def side(
    id: str,
    version: str,
    about: Mapping[str, Any],
    made: Sequence[tuple[str, float]],
    totals: Doubles,
) -> Episode:
    """From each thing that showed with its second, and the totals as [sample, total]."""
    made, count = sorted(made, key=lambda each: each[::-1]), len(totals)
    numbers = np.full((2 + len(TOTALS), len(made) + count), np.nan)
    numbers[0, : len(made)] = [second for _, second in made]
    numbers[1:, len(made) :] = np.vstack([np.arange(count), totals.T])
    events = dict(zip([*REPLAYED][1:], np.ma.masked_invalid(numbers), strict=True))
    events["type"] = [name for name, _ in made] + [None] * count
    return Episode(id, events, "replay", version, about)


def meeting_of(id: str, about: Mapping[str, Any], events: Sequence[Event]) -> Episode:
    """One match against an opponent. A match that broke off lasted until its last event."""
    seconds = max([about["seconds"] or 0, *(each.get("second", 0) for each in events)])
    return Episode.of(id, [*events, {"second": seconds}], about={**about, "seconds": seconds})


def _met_in(match: Episode) -> list[Event]:
    events: list[Event] = []
    seen, second = set(), 0.0
    for event in match:
        second = round((event.get("loop") or 0) / LOOPS_A_SECOND, 1)
        match event.get("event"):
            case "opening":
                events.append({"second": second, "opening": event["action"]})
            case "attack" if event["reward"] is not None:
                events.append(
                    {"second": second, "supply": event["army"], "reward": event["reward"]}
                )
            case "seen":
                early = event["enemy_supply"] if second < EARLY_SECONDS else None
                if early or event["enemy"] not in seen:
                    seen.add(event["enemy"])
                    events.append({"second": second, "type": event["enemy"], "supply": early})
    return [*events, {"second": second}]
