"""The one history, in episodic memory: each side of a replay, and each match played."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import zip_longest
from operator import itemgetter
from typing import Any

import numpy as np

from famml_bots.memory import Estimator
from famml_bots.noticing import Noticing
from famml_bots.sc2.knowledge.outlines import Outline, Outlines, Play
from famml_bots.sc2.knowledge.tactics import ALL_IN_SECONDS, Made, tactics_of
from famml_bots.sc2.replays import forms
from famml_bots.sc2.replays.columns import integers, matches, texts
from famml_bots.sc2.replays.game import Player, ReplayGame, fingerprint
from famml_bots.sc2.replays.lives import NEVER
from famml_bots.sc2.roster import RACE_OF, ROSTERS, STARTING, UPGRADED_FROM
from famml_bots.sc2.scouted import PLACES, place_at
from famml_core import Episode, EpisodicMemory, Name, Number, Schema
from famml_core.arrays import Doubles
from famml_core.memory.episodic import Prepared
from famml_core.memory.precedence import release
from famml_core.schema import Event
from replay_store.sc2replay import LOOPS_A_SECOND

SIDES_KEPT = 1000
"""Of replays, for each race and start. Those of the oldest versions make room."""
MATCHES_KEPT, OPPONENTS_KEPT = 40, 500
EARLY_SECONDS = 360
"""Until then every fighter that is seen is kept, and later only the first of each type."""

RECOGNISED = 0.5
"""An opponent met is taken to have used a tactic to which the bot's sightings gave this chance."""
_OPPOSITE = {"victory": "defeat", "defeat": "victory"}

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
REPLAYED = Schema(*_TIMED, _amount("sample"), *map(_amount, (*TOTALS, *PLACES)))
"""An event is a structure, unit or upgrade that showed, or a sample of the player's totals.

An early structure has its second again under the place where it stood."""
MET = Schema(*_TIMED, Name("opening"), _amount("supply"), Number("reward", 0, 1))
"""An event is an enemy seen, an opening chosen, or the end of an attack with so much supply."""


class History(Noticing[list[tuple[Prepared, Outline]]], Estimator):
    """One engine's. It does not depend on the order of the replays.

    `memory` has the details of the newest games, and levels off. `outlines` has every game.
    """

    kind = "history"

    def __init__(self, engine: str) -> None:
        schema = REPLAYED if engine == "replay" else MET
        self.memory = EpisodicMemory(schema, capacity=10**9, decay=0, merge=False)
        self.outlines, self._engine = Outlines(), engine
        self._groups: dict[Hashable, list[int]] = {}

    def notice(self, episode: Episode) -> list[tuple[Prepared, Outline]]:
        if isinstance(episode, ReplayGame):
            sides = [(each["name"], side_of(episode, each, enemy)) for each, enemy in episode.duel]
            plays = [_play_of(*each) for each in sides]
            return [
                (self.memory.prepared(each), self._outline(each, episode.about, own, enemy))
                for (_, each), own, enemy in zip(sides, plays, plays[::-1], strict=True)
            ]
        if opponent := episode.about.get("about", {}).get("opponent"):
            about = {"opponent": opponent, "race": episode.about["players"][0]["race"]}
            about |= {name: episode.about.get(name) for name in ("result", "seconds")}
            meeting = meeting_of(episode.id, about, _met_in(episode))
            return [(self.memory.prepared(meeting), self._outline_met(meeting, episode.about))]
        return []

    def tally(self, episode: Episode, games: list[tuple[Prepared, Outline]]) -> None:
        for game, outline in games:
            self._keep(game)
            self.outlines.add(outline)

    def add(self, episode: Episode, header: Mapping[str, Any] | None = None) -> None:
        """Remember a side, or a meeting with what is known of its match's header."""
        self._keep(self.memory.prepared(episode))
        if "opponent" in episode.about:
            self.outlines.add(self._outline_met(episode, header or {}))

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
        return self.memory.snapshot() | {"outlines": self.outlines.snapshot()}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.memory.restore(snapshot)
        self.outlines.restore(snapshot["outlines"])
        for id in self.memory:
            self._join(id)

    def _keep(self, game: Prepared) -> None:
        self.memory.keep(game)
        ids = self._join(next(reversed(self.memory)))
        if "opponent" not in game.origin.about:
            if len(ids) > SIDES_KEPT * 1.1:
                self._trim()
            return
        old, ids[:] = ids[:-MATCHES_KEPT], ids[-MATCHES_KEPT:]
        if len(self._groups) > OPPONENTS_KEPT:
            old += self._groups.pop(next(iter(self._groups)))
        for id in old:
            self.memory.forget(id)

    def _outline_met(self, meeting: Episode, header: Mapping[str, Any]) -> Outline:
        return self._outline(meeting, header, *_plays_met(meeting, header))

    def _outline(self, game: Episode, header: Mapping[str, Any], own: Play, enemy: Play) -> Outline:
        """A meeting is told from the opponent's side."""
        result = game.about["result"]
        return Outline(
            game.id,
            self._engine,
            header.get("played") or "",
            header.get("map", ""),
            game.about["seconds"],
            _OPPOSITE.get(result, result) if "opponent" in game.about else result,
            game.about.get("workers"),
            own,
            enemy,
            game.about.get("opponent", ""),
        )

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
    names, loops = [*map(roster.names.__getitem__, places[rows].tolist())], shown[rows]
    stood: list[str | None] = [None] * len(names)
    built, distances = {*roster.structures} - UPGRADED_FROM.keys(), game.distances(player)[rows]
    for row in np.flatnonzero(places[rows] < len(roster.structures)).tolist():
        stood[row] = place_at(distances.item(row)) if names[row] in built else None
    later = [
        (name, at)
        for name, at in game.swaps(player).items()
        if not (loops[places[rows] == roster.places[name]] <= at).any()
    ]

    own, ready = integers(game.table, "player") == player["id"], integers(game.table, "loop")
    upgrades, upgrade = texts(game.table, "upgrade")
    rows = own & (upgrade >= 0) & (ready > 0) & ~matches(upgrades, forms.COSMETIC)[upgrade]
    later += zip(map(upgrades.__getitem__, upgrade[rows]), ready[rows].tolist(), strict=True)

    loop, totals = (each[:SAMPLES] for each in game.totals(player, TOTALS))
    whole = ~np.isnan(totals).any(axis=1)
    loop, totals = loop[whole], totals[whole]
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
    names += [name for name, _ in later]
    seconds = np.ceil((np.append(loops, [at for _, at in later]) / LOOPS_A_SECOND).round(6))
    made = [*zip_longest(names, seconds.astype(int).tolist(), stood)]
    return side(game.id, game.version, about, made, totals[in_step].astype(int))


def side(
    id: str,
    version: str,
    about: Mapping[str, Any],
    things: Sequence[tuple[str, float] | tuple[str, float, str | None]],
    totals: Doubles,
) -> Episode:
    """From each thing that showed with its second and any place, and totals as [sample, total]."""
    made = sorted(things, key=itemgetter(1, 0))
    early, count = [Made(*each) for each in made if each[1] <= ALL_IN_SECONDS], len(totals)
    numbers = np.full((len(REPLAYED) - 1, len(made) + count), np.nan)
    numbers[0, : len(made)] = [each[1] for each in made]
    numbers[1 : -len(PLACES), len(made) :] = np.vstack([np.arange(count), totals.T])
    for row, place in enumerate(PLACES, -len(PLACES)):
        numbers[row, : len(early)] = [e.second if e.place == place else np.nan for e in early]
    masked = map(np.ma.MaskedArray, numbers, np.isnan(numbers))
    events: dict[str, Any] = dict(zip([*REPLAYED][1:], masked, strict=True))
    events["type"] = [each[0] for each in made] + [None] * count
    workers = {n * SAMPLE_LOOPS / LOOPS_A_SECOND: each for n, each in enumerate(totals[:, 0])}
    tactics = tactics_of(about["race"], early, workers, about["seconds"])
    return Episode(id, events, "replay", version, {**about, "tactics": tactics})


def meeting_of(id: str, about: Mapping[str, Any], events: Sequence[Event]) -> Episode:
    """One match against an opponent. A match that broke off lasted until its last event."""
    seconds = max([about["seconds"] or 0, *(each.get("second", 0) for each in events)])
    return Episode.of(id, [*events, {"second": seconds}], about={**about, "seconds": seconds})


def _play_of(name: str, side: Episode) -> Play:
    made = zip(side.events["type"], np.ma.filled(side.events["second"], 0).tolist(), strict=True)
    race, tactics = side.about["race"], side.about["tactics"]
    return Play.of(name, race, (each for each in made if each[1] > 0), tactics)


def opponent_named(header: Mapping[str, Any], opponent: str) -> str:
    """One who has no id is known to a match by name and race, and to a person by name."""
    name = opponent.rpartition(" ")[0]
    return name if name in [each.get("name") for each in header.get("players", ())] else opponent


def _plays_met(meeting: Episode, header: Mapping[str, Any]) -> tuple[Play, Play]:
    """The opponent's as far as it was seen, and the bot's."""
    about, opponent = header.get("about", {}), meeting.about["opponent"]
    players: list[Mapping[str, Any]] = [*header.get("players", ()), {}, {}]
    us, them = players[:2]
    seen = [(name, at) for name, at in meeting.select("type", "second") if name is not None]
    race = next(filter(None, (RACE_OF.get(name) for name, _ in seen)), them.get("race", ""))
    seen = [each for each in seen if each[0] not in STARTING]
    # The first base that shows is most likely the one that they started with.
    bases = [each for each in seen if race in ROSTERS and each[0] == ROSTERS[race].base]
    for first in bases[:1]:
        seen.remove(first)
    chances = about.get("tactics")
    tactics = [each for each, p in chances.items() if p > RECOGNISED] if chances else None
    opening = next(filter(None, meeting.column("opening")), "")
    ours = Play(about.get("player") or us.get("name", ""), meeting.about["race"], opening)
    return Play.of(opponent_named(header, opponent), race, seen, tactics), ours


def _met_in(match: Episode) -> list[Event]:
    events: list[Event] = []
    seen, loop = set(), 0
    for loop, kind, action, reward, army, enemy, supply in match.select(
        "loop", "event", "action", "reward", "army", "enemy", "enemy_supply"
    ):
        match kind:
            case "opening":
                events.append({"second": _second(loop), "opening": action})
            case "attack" if reward is not None:
                events.append({"second": _second(loop), "supply": army, "reward": reward})
            case "seen":
                early = supply if (second := _second(loop)) < EARLY_SECONDS else None
                if early or enemy not in seen:
                    seen.add(enemy)
                    events.append({"second": second, "type": enemy, "supply": early})
    return [*events, {"second": _second(loop)}]


def _second(loop: int | None) -> float:
    return round((loop or 0) / LOOPS_A_SECOND, 1)
