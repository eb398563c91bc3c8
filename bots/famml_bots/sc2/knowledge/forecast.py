"""How much each remembered side counts, when all that a player has done is known: a kernel
regression on their traits."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from famml_bots.sc2.knowledge.history import SAMPLE_LOOPS, SAMPLES, TOTALS
from famml_bots.sc2.knowledge.sides import Sides
from famml_bots.sc2.roster import ROSTERS
from famml_core import Timelines
from famml_core.arrays import Bools, Doubles, Floats
from famml_core.memory.precedence import release
from replay_store.sc2replay import LOOPS_A_SECOND

MOST_COMPARED = 700
MOST_COPIES = 3
RECENT_SECONDS = 45
"""This and the numbers below were chosen by cross-validation: see tools/benchmarks/predict.py."""
SAMPLES_BACK = (0, 1, 3, 7)
"""The samples of a player's totals that are traits, counted from the last."""
PRICES, PAID_SECONDS = np.arange(25, 325, 25), 30
"""Each of these amounts in production is a trait, and how often it was paid in about so long."""
REACH, LIKENESS, SLOPE = 1.2, 1.1, 0.05
"""The distance at which likeness has fallen to 1 / e, its weight, and that of a linear trend."""
SAME_PLAYER, SAME_RELEASE = 0.15, 0.15
BUILDS_APART = 8000
"""The game's build number rises by about 3,000 a year. After so many, a fashion counts 1 / e."""
FARTHEST = 5
"""Standard deviations. A rare trait must not outweigh all others."""


def regress(past: Sides, own: Sides, at: float, until: float) -> tuple[Doubles, Doubles]:
    """Each past side's weight, and its likeness to the one side of `own`.

    Sides are alike by what they and their enemies made, how lately, by their economies, what they
    have just paid for, their release and their player.
    """
    weights, likeness = np.zeros((2, len(past)))
    matchup = (past.versus == own.versus[0]) | (own.versus[0] not in ROSTERS)
    made = _made(Timelines.joined([own.made], past.made.values), at)
    rows = np.flatnonzero(past.lasting(until) & ~_itself(past, own, made, at))
    rows = rows[np.argsort(matchup[rows], kind="stable")][-MOST_COMPARED:]
    if not len(rows):
        return weights, likeness
    traits = np.hstack([made, _context(own, at)])[0]
    if own.enemies.episodes[0] is own.made.episodes[0]:
        traits[-_enemy(own, at).shape[1] :] = np.nan
    known = ~np.isnan(traits)
    recall = _recall(past, at, until, tuple(rows.tolist()), tuple(known.tolist()))
    weights[rows], alike = recall.weigh(traits[known], own)
    likeness[rows] = alike * matchup[rows]
    return weights, likeness


class _Recall:
    """Some past sides, made ready for any side that has the `known` traits."""

    def __init__(
        self, past: Sides, at: float, until: float, rows: tuple[int, ...], known: tuple[bool, ...]
    ) -> None:
        units = slice(len(past.roster.structures), len(past.roster.names))
        outcomes = past.made.between(at, until)[[*rows], units].astype(np.float32)
        self._labels = _labels(past)[:, [*rows]]
        traits = _traits(past, at)[[*rows]][:, [*known]]
        having = ~np.isnan(traits)
        self._mean = np.nansum(traits, axis=0) / having.sum(axis=0).clip(1)
        traits = np.where(having, traits, self._mean)
        self._varying = traits.std(axis=0) > 1e-9
        self._spread = traits.std(axis=0)[self._varying]
        self._scores = self._standard(traits)

        # A trait counts by how much it says of the outcomes, within a matchup.
        same = (self._labels[0, :, None] == self._labels[0]).astype(np.float32)
        scores, outcomes = (
            each - same @ each / same.sum(axis=1, keepdims=True)
            for each in (self._scores, outcomes)
        )
        said = np.square(scores.T @ outcomes).sum(axis=1) / (scores.var(axis=0) + 0.1)
        self._stretch = np.sqrt(said / max(said @ self._scores.var(axis=0), 1e-9))
        kernel, _ = self._kernel(self._scores, self._labels)
        self._inverse = np.linalg.inv(kernel + np.eye(len(rows))).astype(np.float32)

    def weigh(self, traits: Doubles, own: Sides) -> tuple[Doubles, Doubles]:
        kernel, alike = self._kernel(self._standard(traits[None]), _labels(own))
        return self._inverse @ kernel[0], alike[0]

    def _standard(self, traits: Doubles) -> Floats:
        scores = (traits - self._mean)[:, self._varying] / self._spread
        return np.asarray(scores.clip(-FARTHEST, FARTHEST), np.float32)

    def _kernel(self, scores: Floats, labels: Doubles) -> tuple[Doubles, Doubles]:
        """Between some sides and the past ones; and the part of it that is their likeness."""
        these, those = scores * self._stretch, self._scores * self._stretch
        products = these @ those.T
        norms = np.square(these).sum(axis=1)[:, None] + np.square(those).sum(axis=1)
        alike = np.exp(-np.sqrt(np.maximum(norms - 2 * products, 0)) / REACH)
        versus, player, build = labels[:, :, None]
        same = versus == self._labels[0]
        kernel = 1 + 0.5 * same + (LIKENESS * alike + SLOPE * products) * (0.8 + same)
        habit = SAME_PLAYER * ((player == self._labels[1]) & (player > 0))
        fashion = SAME_RELEASE * np.exp(-np.abs(build - self._labels[2]) / BUILDS_APART)
        return kernel + (habit + fashion) * (0.3 + same) * (1 + alike), alike


_recall = lru_cache(len(ROSTERS) ** 2)(_Recall)


@lru_cache(len(ROSTERS))
def _traits(past: Sides, at: float) -> Doubles:
    return np.hstack([_made(past.made, at), _context(past, at)])


def _labels(sides: Sides) -> Doubles:
    """For each side, as numbers: the enemy's race, the player, and the game's build."""
    versus = [[*ROSTERS, race].index(race) for race in sides.versus.tolist()]
    builds = [(0, *release(each.version))[-1] for each in sides.made.episodes]
    return np.array([versus, sides.about("player"), builds], float)


def _made(made: Timelines, at: float) -> Doubles:
    """For each type: how many, whether any, how many lately, and how long ago the first."""
    counts, recent = (made.counts(np.ceil(at), fading) for fading in (np.inf, RECENT_SECONDS))
    return np.hstack([counts, counts > 0, recent, np.maximum(np.ceil(at) - made.first, 0)])


def _context(sides: Sides, at: float) -> Doubles:
    """The player's economy, and then the enemy's side. What is unknown is NaN."""
    last = [_sample(sides.totals, at, back) for back in SAMPLES_BACK]
    return np.hstack([*last, last[0] - last[1], *_paid(sides.totals, at), _enemy(sides, at)])


def _paid(totals: Doubles, at: float) -> Iterator[Doubles]:
    """A unit in training does not show, but its price does: 125 gas is a Siege Tank."""
    ages = np.arange(0, 4 * PAID_SECONDS, SAMPLE_LOOPS / LOOPS_A_SECOND)
    samples = np.stack([_sample(totals, at, back) for back in range(len(ages) + 1)], axis=2)
    for resource in "minerals", "gas":
        making, made = (
            samples[:, TOTALS.index(f"{resource}_{state}_army")]
            for state in ("in_progress", "current")
        )
        paid = -np.diff(making + made)[:, None] == PRICES[:, None]
        traits = np.hstack([making[:, :1] == PRICES, paid @ np.exp(-ages / PAID_SECONDS)])
        yield np.where(np.isnan(making[:, :1]), np.nan, traits)


def _enemy(sides: Sides, at: float) -> Doubles:
    made, second = sides.enemies, np.ceil(at)
    age = np.maximum(second - made.first, 0)
    return np.hstack([made.counts(second), age, _sample(sides.enemy_totals, at)])


def _sample(totals: Doubles, at: float, back: int = 0) -> Doubles:
    sample = int(at * LOOPS_A_SECOND / SAMPLE_LOOPS) - back
    return totals[:, sample] if 0 < sample < SAMPLES else np.full_like(totals[:, 0], np.nan)


def _itself(past: Sides, own: Sides, made: Doubles, at: float) -> Bools:
    """The game under any name: cut short, saved by the other player, or in the shipped memory.

    Many sides that agree to the second are not this game but a bot that repeats itself.
    """
    ids, id = np.array([each.id for each in past.made.episodes], str), own.made.episodes[0].id
    agree = (np.abs(_traits(past, at)[:, : made.shape[1]] - made) < 1e-6).all(axis=1)
    twins = set(ids[agree] if id else ())
    return np.isin(ids, [id, *(twins if len(twins) <= MOST_COPIES else ())])
