"""Counter rules: which units trade well against which, from deaths and their killers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from famml_bots.memory import Estimator
from famml_bots.sc2.knowledge.prices import Prices, price_of
from famml_bots.sc2.replays import forms
from famml_bots.sc2.replays.game import ReplayGame
from famml_bots.sc2.roster import MADE_OF, PROXIES, UNITS
from famml_core import Episode, Rule
from famml_core.arrays import Doubles
from famml_core.memory.precedence import is_release, release
from famml_core.schema.rules import wilson

FEWEST_GAMES = 8
ENOUGH_GAMES = 100
"""Older versions are left out once the newer ones give a pair this many games."""
EPISODES_KEPT = 10

_PLACES = {name: place for place, name in enumerate(UNITS)}
_BANELING = _PLACES["Baneling"]


@dataclass
class Tally:
    """Over the games of one version, for [unit, enemy] where the unit killed x and lost y."""

    sums: Doubles = field(default_factory=lambda: np.zeros((4, len(UNITS), len(UNITS))))
    """Of 1, x, x * x and x * y. They are counts, so that prices can be learned later."""
    episodes: dict[str, list[str]] = field(default_factory=dict)


class Counters(Estimator):
    kind = "counter"

    def __init__(self, prices: Prices) -> None:
        self._prices = prices
        self._tallies: dict[str, Tally] = {}

    def absorb(self, game: Episode) -> None:
        if not (isinstance(game, ReplayGame) and game.life.standard):
            return
        kills = _kills(game)
        met = kills + kills.T > 0
        if game.version not in self._tallies:
            self._tallies[game.version] = Tally()
        tally = self._tallies[game.version]
        tally.sums += np.stack([met, kills, kills * kills, kills * kills.T])
        for unit, enemy in np.argwhere(np.triu(met, 1)).tolist():
            behind = tally.episodes.setdefault(_pair(UNITS[unit], UNITS[enemy]), [])
            behind[:] = *behind[1 - EPISODES_KEPT :], game.id

    def rules_of(self, wanted: str) -> Iterator[Rule]:
        """One for each pair of priced units whose whole interval favours one side."""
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
        values = [worth(name, prices) for name in UNITS]
        games, kills, squares, products = sums
        for a, b in np.argwhere(games >= FEWEST_GAMES).tolist():
            if a == b or not (values[a] and values[b]):
                continue
            total = kills[a, b] * values[b] + kills[b, a] * values[a]
            share = float(kills[a, b] * values[b] / total)
            # The variance of a ratio of sums over games, as the number of coin tosses it is worth.
            won, lost = (1 - share) * values[b], share * values[a]
            spread = won**2 * squares[a, b] + lost**2 * squares[b, a]
            spread -= 2 * won * lost * products[a, b]
            tosses = share * (1 - share) * total**2 / spread if spread > 1e-6 else np.inf
            interval = wilson(share, float(min(tosses, games[a, b])))
            if interval[0] > 0.5:
                pooled = [each for each, pairs in zip(versions, used, strict=True) if pairs[a, b]]
                lists = (self._tallies[v].episodes.get(_pair(UNITS[a], UNITS[b])) for v in pooled)
                behind = [id for ids in lists for id in reversed(ids or ())][:EPISODES_KEPT]
                yield Rule(
                    self.kind,
                    {"enemy": UNITS[b]},
                    {"action": UNITS[a]},
                    support=int(games[a, b]),
                    confidence=share,
                    interval=interval,
                    episodes=tuple(reversed(behind)),
                    version=pooled[0],
                )

    def snapshot(self) -> dict[str, Any]:
        return {
            v: {"sums": t.sums.copy(), "episodes": t.episodes} for v, t in self._tallies.items()
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self._tallies = {
            version: Tally(saved["sums"].copy(), {k: [*v] for k, v in saved["episodes"].items()})
            for version, saved in snapshot.items()
        }


def worth(name: str, prices: Mapping[str, Mapping[str, float]]) -> float:
    """Minerals and gas in one unit, with those in what it was made of; 0 if any is unknown."""
    price = prices.get(name, {})
    paid = (price.get("minerals", 0) + price.get("gas", 0)) / forms.UNITS_AN_ORDER.get(name, 1)
    parts = [worth(part, prices) for part in MADE_OF.get(name, ())]
    return paid + sum(parts) if all(parts) and (paid or forms.MERGED.fullmatch(name)) else 0


def _kills(game: ReplayGame) -> Doubles:
    """How many [killer, victim] there were between enemies."""
    life = game.life
    victims = np.array([_PLACES.get(name, -1) for name in life.names])[life.type]
    proxies = {proxy: unit for proxy, unit in PROXIES.items() if unit in life.names}
    killers = np.array([_PLACES.get(proxies.get(name, name), -1) for name in life.names])[life.type]
    teams = np.zeros(len(victims), np.int64)
    for player in game.players:
        teams[life.player == player["id"]] = player["team"]
    real = (victims >= 0) & ~life.hallucinated & ~life.doubtful
    killer = life.killer
    rows = real & (killer >= 0) & (killers[killer] >= 0) & (teams[killer] != teams)
    kills = np.zeros((len(UNITS), len(UNITS)))
    np.add.at(kills, (killers[killer[rows]], victims[rows]), 1)
    # A Baneling that goes off is lost too: to what Banelings killed, in proportion.
    burst = np.sum((victims == _BANELING) & (life.killer_player == life.player))
    blasted = killer[(killer >= 0) & (teams[killer] != teams)]
    kills[:, _BANELING] += burst * kills[_BANELING] / max(np.sum(killers[blasted] == _BANELING), 1)
    return kills


def _pair(unit: str, enemy: str) -> str:
    return " ".join(sorted((unit, enemy)))
