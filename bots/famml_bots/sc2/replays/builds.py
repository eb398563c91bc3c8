"""The episodic memory of replays: what each player made, and when."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from famml_bots.sc2.replays.columns import Ints, integers
from famml_bots.sc2.replays.game import Game, Player, release
from famml_bots.sc2.replays.lives import NEVER
from famml_bots.sc2.replays.roster import MORPH_LOOPS, ROSTERS
from replay_store.sc2replay import LOOPS_A_SECOND
from replay_store.selection import is_release

Table = NDArray[np.int32]

KEPT = 1000
"""Builds a race. Those of the oldest versions make room."""

UNNAMED = "#"
"""Starts the id of a game that no home has, as in the shipped memory."""

MEASURES = (
    "workers",
    "minerals_income",
    "gas_income",
    "minerals",
    "gas",
    "minerals_in_progress_army",
    "gas_in_progress_army",
    "minerals_in_progress_technology",
    "gas_in_progress_technology",
    "minerals_current_army",
    "gas_current_army",
    "supply_used",
)
SAMPLE_LOOPS = 160
SAMPLES = 101
"""A build keeps the player's statistics for the first 12 minutes."""

STARTED, FINISHED, MAKER, CYCLE = range(4)
_SHORTEST_CYCLE = 10


@dataclass(frozen=True, eq=False)
class Build:
    """One player's side of one game. Types are places in the race's roster."""

    id: str
    version: str
    race: str
    versus: str
    player: int
    """A checksum of the name; 0 if there is none."""
    result: str | None
    seconds: float
    made: Table
    """By time: the type, the second at which it first showed, and 1 for a hallucination."""
    stats: Table
    """[sample, measure]."""
    firsts: Table
    """For each type: the loops at which one was first started and first finished, the building
    that made the first, and the commonest seconds from one unit of a building to the next.
    -1 stands for none."""


def build_of(game: Game, player: Player, enemy: Player | None) -> Build:
    life, race, places = game.life, player["race"], game.places(player)
    # An egg or a cocoon does not show what is in it.
    hatched = (places >= len(ROSTERS[race].structures)) & (race == "Zerg")
    shown = np.where(hatched, life.finished, life.started)
    rows = np.flatnonzero((places >= 0) & (shown < NEVER))
    second = np.ceil(np.round(shown[rows] / LOOPS_A_SECOND, 6))
    made = np.column_stack([places[rows], second, life.hallucinated[rows]]).astype(np.int32)
    return Build(
        id=game.id,
        version=game.version,
        race=race,
        versus=enemy["race"] if enemy else "Random",
        player=zlib.crc32(player["name"].casefold().encode(errors="replace")),
        result=player["result"],
        seconds=round(game.seconds, 1),
        made=made[np.lexsort(made.T[[2, 0, 1]])],
        stats=_stats(game, player),
        firsts=_firsts(game, player, places),
    )


def imagined(race: str, versus: str, made: Mapping[str, Sequence[float]]) -> Build:
    """The build of a player of whom only this is known: when each thing was made."""
    roster = ROSTERS[race]
    listed = {name: [*times] for name, times in made.items() if name in roster.places}
    if min(listed.setdefault(roster.base, []), default=1) > 0:
        listed[roster.base].append(0)
    rows = [(roster.places[name], second, 0) for name, times in listed.items() for second in times]
    table = np.ceil(rows).astype(np.int32)
    return Build("", "", race, versus, 0, None, 0, table, table[:0], table[:0])


def _stats(game: Game, player: Player) -> Table:
    rows = np.flatnonzero(
        (integers(game.events, "player") == player["id"]) & (integers(game.events, "workers") >= 0)
    )
    samples = game.events.select(["loop", *MEASURES]).take(rows[:SAMPLES]).drop_null()
    loop, *columns = (column.to_numpy() for column in samples.columns)
    # A player's last sample is taken on leaving, out of step with the rest.
    in_step = loop // SAMPLE_LOOPS == np.arange(len(loop))
    return np.array(np.stack(columns, axis=1)[in_step], np.int32)


def _firsts(game: Game, player: Player, places: Ints) -> Table:
    life, roster = game.life, ROSTERS[player["race"]]
    firsts = np.full((len(roster.names), 4), -1, np.int32)
    real = (places >= 0) & ~life.hallucinated & ~life.doubtful
    for column, loops in (FINISHED, life.finished), (STARTED, life.started):
        rows = np.flatnonzero(real & (loops < NEVER))
        rows = rows[np.argsort(loops[rows], kind="stable")]
        types, first = np.unique(places[rows], return_index=True)
        first = rows[first]
        firsts[types, column] = loops[first]
    sources = np.array([roster.places.get(name, -1) for name in life.names] + [-1])
    creators = np.where(life.creator >= 0, places[life.creator], -1)
    makers = np.where(life.source >= 0, sources[life.source], creators)[first]
    firsts[types, MAKER] = np.where(makers < len(roster.structures), makers, -1)
    # Where the first one has no start of its own, its birth stands for both.
    untimed = life.started[first] == life.finished[first]
    firsts[types[untimed], FINISHED] = life.finished[first[untimed]]
    for place in types[untimed & (life.started[first] > 0)]:
        firsts[place, STARTED] -= MORPH_LOOPS.get(roster.names[place], 0)

    rows = np.flatnonzero((life.creator >= 0) & real)
    rows = rows[np.lexsort((life.finished[rows], life.creator[rows]))]
    maker, born = life.creator[rows], life.finished[rows]
    free = np.where(np.diff(maker, prepend=-1) == 0, np.roll(born, 1), life.finished[maker])
    cycle = np.rint((born - free) / LOOPS_A_SECOND).astype(np.int64)
    usable = (cycle >= _SHORTEST_CYCLE) & (cycle < 128)
    tally = np.bincount((places[rows] * 128 + cycle)[usable], minlength=128 * len(firsts))
    tally = tally.reshape(-1, 128)
    firsts[:, CYCLE] = np.where(tally.any(axis=1), tally.argmax(axis=1), -1)
    return firsts


class Builds:
    """The builds of standard one-on-one games. The same whatever order the games come in."""

    def __init__(self) -> None:
        self._kept: dict[str, list[Build]] = {race: [] for race in ROSTERS}

    def absorb(self, game: Game) -> None:
        for player, enemy in game.duel:
            kept = self._kept[player["race"]]
            kept.append(build_of(game, player, enemy))
            if len(kept) > KEPT * 1.1:
                self.of(player["race"])

    def of(self, race: str, version: str = "") -> list[Build]:
        """A race's builds, those of the newest version last."""
        kept = self._kept[race]
        kept.sort(key=lambda build: (release(build.version), build.id))
        del kept[:-KEPT]
        return [build for build in kept if not version or is_release(build.version, version)]

    def __iter__(self) -> Iterator[Build]:
        return (build for race in ROSTERS for build in self.of(race))

    def snapshot(self) -> dict[str, Any]:
        builds = list(self)
        saved: dict[str, Any] = {}
        for name in (field.name for field in fields(Build)) if builds else ():
            column = [getattr(build, name) for build in builds]
            saved[name] = _packed(column) if isinstance(column[0], np.ndarray) else column
        return saved

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self._kept = {race: [] for race in ROSTERS}
        columns = (_unpacked(**c) if isinstance(c, dict) else c for c in snapshot.values())
        for values in zip(*columns, strict=True):
            build = Build(**dict(zip(snapshot, values, strict=True)))
            self._kept[build.race].append(build)


def _packed(tables: list[Table]) -> dict[str, Any]:
    """Column by column and byte by byte, which compresses to half the size of plain rows."""
    columns = np.ascontiguousarray(np.concatenate(tables).T, "<i4")
    planes = columns[..., None].view(np.uint8).transpose(2, 0, 1)
    return {"planes": planes.copy(), "lengths": [len(table) for table in tables]}


def _unpacked(planes: NDArray[np.uint8], lengths: list[int]) -> list[Table]:
    rows = np.ascontiguousarray(planes.T).view("<i4")[..., 0]
    return np.split(rows, np.cumsum(lengths)[:-1])
