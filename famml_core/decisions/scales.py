"""Facts of any type and size on one scale, with ranges that come from the values seen."""

import math
from copy import copy

import numpy as np

from famml_core.arrays import Bools, Doubles, Floats, Ints

CUTS = 7
"""A number is cut at this many quantiles, and at as many even steps."""
WORDS = 8
"""The most frequent values of a text that are told apart."""


class Scales:
    """A test asks whether a column lies from `low` to `high`; a feature counts tests passed.

    A number has one feature, a text one for each value, and each has one for being known at all.
    """

    def __init__(self, table: Doubles, is_number: Bools) -> None:
        tests: list[tuple[float, ...]] = []
        features: list[tuple[float, ...]] = []
        for column, values in enumerate(table.T):
            known = values[~np.isnan(values)]
            groups = _cuts(known) if is_number[column] else _words(known)
            for group in groups + [[(-np.inf, np.inf)]] * (0 < len(known) < len(values)):
                tests += [(column, *ends, len(features)) for ends in group]
                features.append((column, group[0][1] == np.inf, 1 / max(len(groups), 1)))
        tested, self.low, self.high, feature = np.reshape(tests, (-1, 4)).T
        self.tested, self.feature = tested.astype(int), feature.astype(int)
        column, presence, self.share = np.reshape(features, (-1, 3)).T
        self.column, self.is_presence = column.astype(int), presence > 0
        self._counting = (self.feature[:, None] == np.arange(len(features))).astype(np.float32)
        self._sizes, counts = self._counting.sum(axis=0), self._counts(table)
        self._mean, self._spread = np.nanmean(counts, axis=0), np.nanstd(counts, axis=0).clip(0.2)
        self.grain: Doubles = np.array([*map(_grain, counts.T)])
        """For each feature, the variance that stands for the steps between its values."""

    def passed(self, table: Doubles) -> Bools:
        """[..., test]."""
        values = table[..., self.tested]
        passed: Bools = (values >= self.low) & (values <= self.high)
        return passed

    def features(self, table: Doubles) -> Floats:
        """[..., feature], with a mean of 0 and a spread of 1; NaN where the fact is unknown."""
        return np.asarray((self._counts(table) - self._mean) / self._spread, np.float32)

    def shares(self, table: Doubles) -> Floats:
        """[..., feature]: the share of its tests that is passed."""
        return np.asarray(self._counts(table) / self._sizes)

    def only(self, features: Ints) -> "Scales":
        """For these features alone, which is quicker."""
        few, tests = copy(self), np.isin(self.feature, features)
        few.tested, few.low, few.high = self.tested[tests], self.low[tests], self.high[tests]
        few.column, few.is_presence = self.column[features], self.is_presence[features]
        few._counting = self._counting[np.ix_(tests, features)]
        few._mean, few._spread = self._mean[features], self._spread[features]
        few._sizes = self._sizes[features]
        return few

    def _counts(self, table: Doubles) -> Floats:
        unknown = np.isnan(table[..., self.column]) & ~self.is_presence
        return np.where(unknown, np.nan, self.passed(table).astype(np.float32) @ self._counting)


def _cuts(values: Doubles) -> list[list[tuple[float, float]]]:
    """Each cut is a round number between two values that were seen."""
    distinct, values = np.unique(values), np.sort(values)
    if len(distinct) < 2:
        return []
    shares = np.arange(1, CUTS + 1) / (CUTS + 1)
    low, high = values[len(values) // 20], values[-1 - len(values) // 20]
    points = np.append(values[(shares * len(values)).astype(int)], low + shares * (high - low))
    above = distinct.searchsorted(points, "right").clip(1, len(distinct) - 1)
    ends = zip(distinct[above - 1].tolist(), distinct[above].tolist(), strict=True)
    return [[(-np.inf, _round_between(*each)) for each in ends]]


def _round_between(low: float, high: float) -> float:
    return round((low + high) / 2, -math.floor(math.log10(high - low) - math.log10(2)))


def _words(values: Doubles) -> list[list[tuple[float, float]]]:
    words, first, counts = np.unique(values, return_index=True, return_counts=True)
    frequent = words[np.lexsort((first, -counts))][: WORDS if len(words) > 2 else len(words) - 1]
    return [[(word, word)] for word in frequent.tolist()]


def _grain(counts: Floats) -> float:
    times = np.bincount(counts[~np.isnan(counts)].astype(np.int64))
    shares = times[times > 0] / times.sum()
    return float(np.exp(2 * shares @ np.log(shares)))
