"""Which of two units has the better of it, from the sums of their kills and their exposure."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from famml_bots.sc2.roster import CASTERS, FLYING, LANDING, LIFTING, RACE_OF, TALL, UNITS
from famml_core.arrays import Doubles
from famml_core.schema.rules import wilson

SUMS = "games", "kills", "squares", "products", "shots", "exposure"
"""For [unit, enemy], where in a game the unit killed x and lost y: of 1, x, x * x and x * y. Then
of x where the killer's army is known, and of the unit's part in that army at each enemy's death."""

FEWEST_GAMES, FEWEST_ONE_SIDED = 8, 4
MOST_TOSSES = 4
"""However alike its fights went, a game counts as no more coin tosses than this."""
WIDEST_GUESS = 0.5
"""An edge whose interval is wider than this is no ground even for a guess."""
ARMED = 0.05
"""A unit that is seen in armies, and kills less than this share of what it loses, is unarmed."""
BLIND, ABLE, GOOD = 0.05, 0.15, 0.5
"""Of the kills in the air or on the ground that its part in the army would give it, a unit without
a weapon for them makes less than the first share. One that is of use there makes the second,
and one that is taken to be so against an enemy that it has not met, the third."""
FEWEST_DUE = 10
"""So many kills must have been due, to say either."""
ONE_SIDED = 0.95
"""Against an enemy that cannot shoot back, this share of the value lost must be the enemy's."""

_FLIES, _LANDS, _TALL, _CASTS, _LIFTS = (
    np.array([unit in names for unit in UNITS])
    for names in (FLYING, LANDING, TALL, CASTERS, LIFTING)
)
LAYERS = np.array([_FLIES & ~_LANDS, ~_FLIES & ~_TALL])
"""[air or ground, unit]: those that are always there alone."""
BY_SPELL = _CASTS[:, None] | np.outer(_LIFTS, LAYERS[1])
"""[unit, enemy]. To be out of an enemy's reach is no counter without a weapon for it."""


class Verdict(NamedTuple):
    edge: float
    interval: tuple[float, float]
    defenceless: bool
    witness: int
    """The unit whose games against the enemy are the evidence."""


class Trades:
    """Its tables are [unit, enemy]. `values` has each unit's worth, or 0 if that is unknown."""

    def __init__(self, sums: Doubles, values: Doubles) -> None:
        self._games, kills, self._squares, self._products, self._shots, exposure = sums
        self._values, self._killed = values, kills * values
        due = exposure * values[:, None]
        self._due = due * self._shots.sum() / max(due.sum(), 1e-9)
        """The kills that it would have made, if each unit killed by its worth."""

    def verdicts(self) -> Iterator[tuple[tuple[int, int], Verdict]]:
        """For each pair in which the unit surely counters the enemy; then, for each race that has
        no such unit against an enemy, for its best guess."""
        found = [(pair, verdict) for pair, verdict in self._weighed() if verdict.edge > 0.5]
        answered = set()
        for (a, b), verdict in sorted(found, key=lambda each: -each[1].interval[0]):
            low, high = verdict.interval
            if low > 0.5 or (high - low < WIDEST_GUESS and (RACE_OF[UNITS[a]], b) not in answered):
                answered.add((RACE_OF[UNITS[a]], b))
                yield (a, b), verdict

    def _weighed(self) -> Iterator[tuple[tuple[int, int], Verdict]]:
        harmless = self._killed.sum(axis=1) <= ARMED * self._killed.sum(axis=0)
        armed = ~(harmless & self._due.any(axis=1)) & (self._values > 0)
        rates, odds = self._reach(), self._exposure_odds()
        blind = (rates < BLIND) & LAYERS.any(axis=0) & ~BY_SPELL.T
        possible = np.outer(armed, armed) & ~(rates < ABLE) & ~np.eye(len(UNITS), dtype=bool)
        for a, b in np.argwhere(possible).tolist():
            if self._games[a, b] >= FEWEST_ONE_SIDED:
                verdict = self._measured(a, b, odds[a, b], blind[b, a])
            elif blind[b, a] and rates[a, b] >= GOOD and not self._killed[b, a]:
                verdict = self._inferred(a, b)
            else:
                continue
            if verdict:
                yield (a, b), verdict

    def _measured(self, a: int, b: int, odds: float, blind: bool) -> Verdict | None:
        share, tosses = self._share(a, b)
        if not share:
            return None
        if blind and share >= ONE_SIDED:
            return Verdict(share, wilson(share, tosses), True, a)
        edge, enough = _tempered(share, odds), self._games[a, b] >= FEWEST_GAMES
        # A unit that is only kept out of harm's way loses little, but kills less than its due.
        is_counter = enough and self._shots[a, b] >= self._due[a, b]
        return Verdict(edge, wilson(edge, tosses), False, a) if is_counter else None

    def _inferred(self, a: int, b: int) -> Verdict | None:
        """Two that have hardly met go by the unit, as far out of reach, that the enemy met most."""
        games = self._games[:, b] * LAYERS[LAYERS[:, a].argmax()] * (self._killed[:, b] > 0)
        witness = int(games.argmax())
        verdict = self._measured(witness, b, np.nan, True) if games.any() else None
        return verdict if verdict and verdict.defenceless else None

    def _reach(self) -> Doubles:
        """The share of its due that a unit kills where the enemy is; NaN if little was due."""
        shots, due = self._shots @ LAYERS.T, self._due @ LAYERS.T
        air, ground = (shots / np.where(due >= FEWEST_DUE, due, np.nan)).T[..., None]
        rates: Doubles = np.where(_TALL, np.maximum(air, ground), np.where(_FLIES, air, ground))
        return rates

    def _exposure_odds(self) -> Doubles:
        """The product of two odds, by kills over those due: as they are, and beside each unit's
        usual rate. NaN where exposure is unknown."""
        rates = (self._shots + 1) / (self._due + 1)
        worth = self._values * (rates > ABLE)
        usual = ((self._shots * worth).sum(axis=1) + 1) / ((self._due * worth).sum(axis=1) + 1)
        product = rates * rates / usual[:, None]
        return np.where(self._due * self._due.T > 0, product / product.T, np.nan)

    def _share(self, a: int, b: int) -> tuple[float, float]:
        """The enemy's share of the value lost, and the number of coin tosses that it is worth."""
        total = self._killed[a, b] + self._killed[b, a]
        share = float(self._killed[a, b] / total)
        # The variance of a ratio of sums over games.
        won, lost = (1 - share) * self._values[b], share * self._values[a]
        spread = won**2 * self._squares[a, b] + lost**2 * self._squares[b, a]
        spread -= 2 * won * lost * self._products[a, b]
        games = self._games[a, b]
        tosses = share * (1 - share) * total**2 / spread if spread > 1e-6 else games
        return share, float(min(tosses, MOST_TOSSES * games))


def _tempered(share: float, exposure_odds: float) -> float:
    """The geometric mean of three odds. By value alone, whatever stands at the back would counter
    whatever stands in front."""
    if np.isnan(exposure_odds):
        return share
    won = np.cbrt(share * exposure_odds)
    return float(won / (won + np.cbrt(1 - share)))
