"""Counter rules: which units trade well against which, from deaths and their killers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from famml_bots.memory import Estimator
from famml_bots.noticing import Noticing
from famml_bots.sc2.knowledge.prices import Prices, price_of
from famml_bots.sc2.knowledge.trades import SUMS, Trades
from famml_bots.sc2.replays import forms
from famml_bots.sc2.replays.game import Player, ReplayGame
from famml_bots.sc2.roster import MADE_OF, PROXIES, UNITS
from famml_core import Episode, Rule
from famml_core.arrays import Doubles, Ints
from famml_core.memory.precedence import is_release, release

ENOUGH_GAMES = 500
"""Older versions are left out once the newer ones give a pair this many games."""
EPISODES_KEPT = 10
DEFENCELESS, GUESS = "cannot_shoot_back", "no_sure_counter"
"""A rule with neither of these terms says that the counter trades well."""

_PLACES = {name: place for place, name in enumerate(UNITS)}
_BANELING = _PLACES["Baneling"]


@dataclass
class Tally:
    """Over the games of one version."""

    sums: Doubles = field(default_factory=lambda: np.zeros((len(SUMS), len(UNITS), len(UNITS))))
    """[sum, unit, enemy]. They are counts, so that prices can be learned later."""
    episodes: dict[str, list[str]] = field(default_factory=dict)


class Counters(Noticing[tuple[Ints, Doubles]], Estimator):
    kind = "counter"

    def __init__(self, prices: Prices) -> None:
        self._prices = prices
        self._tallies: dict[str, Tally] = {}

    def notice(self, game: Episode) -> tuple[Ints, Doubles] | None:
        """The few cells of the sums that the game adds to, and what it adds."""
        if not (isinstance(game, ReplayGame) and game.life.standard):
            return None
        sums = _tallied(game).ravel()
        cells = np.flatnonzero(sums != 0)
        return cells, sums[cells]

    def tally(self, game: Episode, sums: tuple[Ints, Doubles]) -> None:
        if game.version not in self._tallies:
            self._tallies[game.version] = Tally()
        tally, (cells, amounts) = self._tallies[game.version], sums
        tally.sums.flat[cells] += amounts
        pairs = (divmod(cell, len(UNITS)) for cell in cells[cells < len(UNITS) ** 2].tolist())
        for unit, enemy in (pair for pair in pairs if pair[0] < pair[1]):
            behind = tally.episodes.setdefault(_pair(UNITS[unit], UNITS[enemy]), [])
            behind[:] = *behind[1 - EPISODES_KEPT :], game.id

    def rules_of(self, wanted: str) -> Iterator[Rule]:
        """One for each pair of armed, priced units of which one has the better of it."""
        prices = {rule.then["action"]: price_of(rule) for rule in self._prices.rules_of(wanted)}
        versions = [each for each in self._tallies if is_release(each, wanted)]
        versions.sort(key=release, reverse=True)
        sums, used = Tally().sums, []
        for each in versions:
            # Units of another expansion of the game are other units in all but name.
            same_game = min(release(each)[:1], (3,)) == min(release(versions[0])[:1], (3,))
            adding = self._tallies[each].sums * (sums[0] < ENOUGH_GAMES) * same_game
            sums += adding
            used.append(adding[0] > 0)
        trades = Trades(sums, np.array([worth(name, prices) for name in UNITS], float))
        for (a, b), verdict in sorted(trades.verdicts(), key=lambda each: each[0][::-1]):
            met = verdict.witness, b
            pooled = [each for each, pairs in zip(versions, used, strict=True) if pairs[met]]
            lists = (self._tallies[v].episodes.get(_pair(UNITS[met[0]], UNITS[b])) for v in pooled)
            behind = [id for ids in lists for id in reversed(ids or ())][:EPISODES_KEPT]
            terms = {DEFENCELESS: verdict.defenceless, GUESS: verdict.interval[0] <= 0.5}
            yield Rule(
                self.kind,
                {"enemy": UNITS[b]} | {name: True for name in terms if terms[name]},
                {"action": UNITS[a]},
                support=int(sums[0][met]),
                confidence=verdict.edge,
                interval=verdict.interval,
                episodes=tuple(reversed(behind)),
                version=pooled[0],
            )

    def snapshot(self) -> dict[str, Any]:
        return {
            v: {"sums": t.sums.copy(), "episodes": t.episodes} for v, t in self._tallies.items()
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        """Format 1 lacks the sums of exposure, which come last."""
        self._tallies = {}
        for version, saved in snapshot.items():
            tally = Tally(episodes={pair: [*ids] for pair, ids in saved["episodes"].items()})
            tally.sums[: len(saved["sums"])] = saved["sums"]
            self._tallies[version] = tally


def worth(name: str, prices: Mapping[str, Mapping[str, float]]) -> float:
    """Minerals and gas in one unit, with those in what it was made of; 0 if any is unknown."""
    price = prices.get(name, {})
    paid = (price.get("minerals", 0) + price.get("gas", 0)) / forms.UNITS_AN_ORDER.get(name, 1)
    parts = [worth(part, prices) for part in MADE_OF.get(name, ())]
    return paid + sum(parts) if all(parts) and (paid or forms.MERGED.fullmatch(name)) else 0


def _tallied(game: ReplayGame) -> Doubles:
    """One game's part of `Tally.sums`."""
    life = game.life
    victims = np.array([_PLACES.get(name, -1) for name in life.names])[life.type]
    proxies = {proxy: unit for proxy, unit in PROXIES.items() if unit in life.names}
    killers = np.array([_PLACES.get(proxies.get(name, name), -1) for name in life.names])[life.type]
    teams = np.zeros(len(victims), np.int64)
    for player in game.players:
        teams[life.player == player["id"]] = player["team"]
    victims[life.hallucinated | life.doubtful] = -1
    killer = life.killer
    rows = (victims >= 0) & (killer >= 0) & (killers[killer] >= 0) & (teams[killer] != teams)
    kills, shots, exposure = np.zeros((3, len(UNITS), len(UNITS)))
    np.add.at(kills, (killers[killer[rows]], victims[rows]), 1)
    for player in game.players:
        slain = np.flatnonzero(rows & (life.player[killer] == player["id"]))
        if (armies := _armies(game, player, victims, life.died[slain])) is not None:
            np.add.at(shots, (killers[killer[slain]], victims[slain]), 1)
            np.add.at(exposure.T, victims[slain], armies)
    # A Baneling that goes off is lost too: to what Banelings killed, in proportion to its worth.
    burst = np.sum((victims == _BANELING) & (life.killer_player == life.player))
    blasted = (killer >= 0) & (teams[killer] != teams) & (killers[killer] == _BANELING)
    values = game.valuation.values.sum(axis=(1, 2)) if game.valuation else np.ones(len(life.names))
    worths = values[life.type].clip(1) * blasted
    np.add.at(kills[:, _BANELING], victims[rows], burst * worths[rows] / max(worths.sum(), 1))
    return np.stack([kills + kills.T > 0, kills, kills * kills, kills * kills.T, shots, exposure])


def _armies(game: ReplayGame, player: Player, types: Ints, loops: Ints) -> Doubles | None:
    """[loop, type]: how many the player had for each supply of army; `None` without totals."""
    life, (sampled, totals) = game.life, game.totals(player, ("supply_used", "workers"))
    supply = totals[:, 0] - totals[:, 1]
    if not np.any(supply > 0):
        return None
    before = np.maximum(sampled.searchsorted(loops), 1) - 1
    own, steps = (life.player == player["id"]) & (types >= 0), np.sort(loops)
    changes = np.zeros((len(steps) + 1, len(UNITS)))
    np.add.at(changes, (steps.searchsorted(life.finished[own]), types[own]), 1)
    gone = np.maximum(np.minimum(life.died, life.morphed), life.finished)[own]
    np.add.at(changes, (steps.searchsorted(gone, "right"), types[own]), -1)
    counts = changes.cumsum(axis=0)[steps.searchsorted(loops)]
    armies: Doubles = counts / np.maximum(supply[before], counts.sum(axis=1) / 2).clip(1)[:, None]
    return armies


def _pair(unit: str, enemy: str) -> str:
    return " ".join(sorted((unit, enemy)))
