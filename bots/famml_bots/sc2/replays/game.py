"""One replay, worked through once for all the kinds of knowledge that learn from it."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pyarrow as pa

from famml_bots.sc2.replays import forms
from famml_bots.sc2.replays.balance import filed_version
from famml_bots.sc2.replays.columns import Ints, among, integers, matches, sampled, texts
from famml_bots.sc2.replays.lives import Lives, lives
from famml_bots.sc2.replays.prices import Valuation, valuation
from famml_bots.sc2.replays.timing.clues import Clues, Fit, best_fit, doubts, pooled, unit_clues
from famml_bots.sc2.replays.timing.spending import Spending, spending, untimed
from famml_bots.sc2.roster import ROSTERS, UPGRADED_FROM
from famml_core import Episode
from famml_core.arrays import Doubles
from replay_store.columns import Columns
from replay_store.sc2replay import LOOPS_A_SECOND
from replay_store.store import as_episode

if TYPE_CHECKING:
    from replay_store.sc2replay import Replay

Player = Mapping[str, Any]
"""As in an episode's header: id, name, race, team and result."""


_ADDONS = [name for name in ROSTERS["Terran"].structures if name.endswith(("TechLab", "Reactor"))]


class ReplayGame(Episode):
    """An imported replay's episode, with what follows from its events."""

    @classmethod
    def of_episode(cls, episode: Episode) -> "ReplayGame":
        """With the version that it teaches, which for a mod is not its release."""
        if isinstance(episode, ReplayGame):
            return episode
        version = filed_version(episode.about, cast(Columns, episode.events).table)
        return cls(episode.id, episode.events, episode.engine, version, episode.about)

    @classmethod
    def read(cls, id: str, replay: "Replay") -> "ReplayGame":
        from replay_store.importing import header_of  # Most commands need no reader of replays.

        return cls.of_episode(as_episode((header_of(replay, id, ""), replay.events)))

    @property
    def table(self) -> pa.Table:
        return cast(Columns, self.events).table

    @property
    def players(self) -> Sequence[Player]:
        return list(self.about["players"])

    @cached_property
    def life(self) -> Lives:
        return lives(self.table)

    @cached_property
    def seconds(self) -> float:
        return float(integers(self.table, "loop").max(initial=0)) / LOOPS_A_SECOND

    @cached_property
    def sides(self) -> list[tuple[Player, Player | None]]:
        """Each player of a known race who owns anything, with the first such enemy."""
        owners = set(np.unique(self.life.player).tolist())
        active = [p for p in self.players if p["race"] in ROSTERS and p["id"] in owners]
        return [(p, next((e for e in active if e["team"] != p["team"]), None)) for p in active]

    @cached_property
    def duel(self) -> list[tuple[Player, Player]]:
        """Both sides of a standard one-on-one game, and none of any other."""
        if len(self.players) != 2 or not self.life.standard:
            return []
        return [(player, enemy) for player, enemy in self.sides if enemy]

    @cached_property
    def valuation(self) -> Valuation | None:
        return valuation(self.table, self.life)

    @cached_property
    def unit_clues(self) -> dict[str, Clues]:
        """On the build time of each type whose start is no event, from all the players."""
        life, rows = self.life, untimed(self.table, self.life)
        return pooled(
            [
                unit_clues(life, np.flatnonzero(rows & (life.player == player["id"])), spent)
                for player, _ in self.sides
                if (spent := self.spending(player))
            ]
        )

    def morph_loops(self, name: str) -> Fit:
        """How long a morph whose start is no event took, by this game alone; else 0."""
        is_morph = name in UPGRADED_FROM or name in forms.SOURCES
        clues = self.unit_clues.get(name) if is_morph else None
        return Fit(0, 0) if clues is None else best_fit(doubts(clues, boostable=False))

    def spending(self, player: Player) -> Spending | None:
        return self._spending.get(player["id"])

    @cached_property
    def _spending(self) -> dict[int, Spending | None]:
        return {player["id"]: spending(self.valuation, player["id"]) for player, _ in self.sides}

    def totals(self, player: Player, names: Sequence[str]) -> tuple[Ints, Doubles]:
        """The loop of each of a player's samples, and [sample, name] with NaN for the unknown."""
        owners, loops, workers = sampled(self.table, ("player", "loop", "workers"))
        own = (owners == player["id"]) & (workers >= 0)
        return loops[own].astype(np.int64), sampled(self.table, names).T[own]

    def supply_samples(self, player: Player) -> tuple[Ints, Doubles]:
        """The loop of each of a player's samples, and the supply in use then."""
        used = self.table["supply_used"].to_numpy()
        rows = (integers(self.table, "player") == player["id"]) & ~np.isnan(used)
        return integers(self.table, "loop")[rows], used[rows]

    def until(self, second: float) -> "ReplayGame":
        """The game as it stood then."""
        kept = integers(self.table, "loop") <= second * LOOPS_A_SECOND + 1e-6
        players = [{**player, "result": None} for player in self.players]
        return replace(self, about={"players": players}, events=Columns(self.table.filter(kept)))

    def places(self, player: Player) -> Ints:
        """Each life's place in the player's roster; -1 if it has none, or is another's."""
        places = ROSTERS[player["race"]].places
        by_type = np.array([places.get(name, -1) for name in self.life.names], np.int64)
        return np.where(self.life.player == player["id"], by_type[self.life.type], -1)

    def distances(self, player: Player) -> Doubles:
        """How far from the player's start each life's unit first stood."""
        own = (self.life.player == player["id"]) & self.life.named(ROSTERS[player["race"]].base)
        if self._first_places is None or not own.any():
            return np.zeros(len(own))
        x, y = self._first_places
        start = np.flatnonzero(own)[self.life.started[own].argmin()]
        distances: Doubles = np.hypot(x - x[start], y - y[start])
        return distances

    @cached_property
    def _first_places(self) -> tuple[Ints, Ints] | None:
        unit, x, y = (integers(self.table, name) for name in ("unit", "x", "y"))
        if not len(rows := np.flatnonzero((unit >= 0) & (x >= 0))):
            return None
        units, first = np.unique(unit[rows], return_index=True)
        rows = rows[first[units.searchsorted(self.life.unit).clip(max=len(units) - 1)]]
        return x[rows], y[rows]

    def workers(self, player: Player) -> int:
        """How many the player started with. Timings compare only between games that start alike."""
        owned = (self.life.player == player["id"]) & (self.life.finished == 0)
        return int(np.sum(owned & self.life.named(ROSTERS[player["race"]].worker)))

    def swaps(self, player: Player) -> dict[str, int]:
        """The loop at which an add-on first took each name by changing buildings."""
        first = {name: loop for loop, _, name in reversed(self.addon_moves(player))}
        return {name: first[name] for name in _ADDONS if name in first}

    def addon_moves(self, player: Player) -> list[tuple[int, int, str]]:
        """Each time that a building landed at an add-on: the loop, the add-on, and its new name."""
        if player["race"] != "Terran":
            return []
        (names, types), (kinds, kind) = (texts(self.table, each) for each in ("unit_type", "kind"))
        rows = matches(kinds, "type_changed")[kind] & matches(names, "|".join(_ADDONS))[types]
        if not rows.any():
            return []
        loop, unit = (integers(self.table, each) for each in ("loop", "unit"))
        rows[rows] = among(unit[rows], self.life.unit[self.life.player == player["id"]])
        return [(int(loop[at]), int(unit[at]), names[types[at]]) for at in np.flatnonzero(rows)]


def fingerprint(player: Player) -> int:
    """A checksum of the name; 0 if there is none."""
    return zlib.crc32(player["name"].casefold().encode(errors="replace"))
