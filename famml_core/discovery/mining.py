"""The search for boxes in which an outcome is higher than elsewhere. It only proposes.

A box's gain is the outcome's variance that it explains, as a chi-square.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from famml_core.arrays import Doubles, Ints
from famml_core.discovery.conditions import (
    Bound,
    Condition,
    Conditions,
    OneOf,
    centred,
    hull,
    inside,
    strata,
)

DEPTH = 3
"""The most features in one box."""
BEAM = 4
MOST_BOXES = 6
FEWEST_EVENTS = 5
TOLL = 6.0
"""The gain that each condition must bring. Noise often brings less."""
CUTS = np.array([0.02, *np.arange(1, 12) / 12, 0.98])
"""The quantiles at which the rough search may cut a number."""
BINS = len(CUTS) + 1
LOWS, HIGHS = np.triu_indices(BINS)


class Miner:
    """Searches one table. The features in `symbols` have no order; those in `numbers` do."""

    def __init__(self, table: Doubles, numbers: Sequence[int], symbols: Sequence[int]) -> None:
        self.table = table
        self._numbers = [each for each in numbers if not np.isnan(table[each]).all()]
        self._symbols = {each: np.unique(table[each], return_inverse=True) for each in symbols}
        self._cuts = [np.nanquantile(table[each], CUTS, method="lower") for each in self._numbers]
        # Each feature has bins of its own, so that one `bincount` makes all the histograms.
        self._bins = np.empty((table.shape[1], len(self._numbers)), np.int64)
        for place, feature in enumerate(self._numbers):
            bins = np.searchsorted(self._cuts[place], table[feature])
            self._bins[:, place] = np.where(np.isnan(table[feature]), BINS, bins)
        self._bins += (BINS + 1) * np.arange(len(self._numbers))

    def boxes(self, outcome: Doubles) -> list[Conditions]:
        """The best box, then the best among the events that it leaves, and so on."""
        found: list[Conditions] = []
        left = np.ones(len(outcome), np.bool_)
        while len(found) < MOST_BOXES and left.sum() >= 2 * FEWEST_EVENTS:
            rest = centred(outcome, strata(found, self.table))[left]
            if rest.std() <= 1e-9 * np.abs(outcome).max():
                break
            scores = np.zeros(len(outcome))
            scores[left] = rest / rest.std()
            box = self._search(scores, np.flatnonzero(left))
            if not box:
                break
            found.append(box)
            left &= ~inside(box, self.table)
        return merged(found, self.table, outcome)

    def _search(self, scores: Doubles, events: Ints) -> Conditions:
        """A beam search over rough cuts, whose winner then has its bounds set exactly."""
        beam: list[Conditions] = [frozenset()]
        worth: dict[Conditions, float] = {frozenset(): TOLL}  # a box as a whole pays once more
        for _ in range(DEPTH):
            level = {
                box | more: gained - TOLL * len(box | more)
                for box in beam
                for gained, more in self._narrowings(box, scores, events)
            }
            beam = sorted(level, key=level.__getitem__, reverse=True)[:BEAM]
            worth |= level
        box = max(worth, key=worth.__getitem__)
        features = sorted({each.feature for each in box})
        for feature in features * 2:
            box = self._refit(box, feature, scores, events)
        return box

    def _narrowings(
        self, box: Conditions, scores: Doubles, events: Ints
    ) -> Iterator[tuple[float, Conditions]]:
        """The best ways to restrict one more feature, each with the gain of the whole box."""
        met, used = events[inside(box, self.table)[events]], {each.feature for each in box}
        for feature in self._symbols:
            if feature not in used:
                gained, choice = self._choose(feature, met, scores, len(events))
                if choice:
                    yield gained, frozenset([choice])
        bins, width = self._bins[met].ravel(), len(self._numbers)
        totals = np.zeros((2, width, BINS + 1))
        for total, weights in zip(totals, (np.repeat(scores[met], width), None), strict=True):
            histograms = np.bincount(bins, weights, total.size).reshape(total.shape)
            total[:, 1:] = histograms[:, :BINS].cumsum(axis=1)
        sums, counts = totals[:, :, HIGHS + 1] - totals[:, :, LOWS]
        gains = gain(sums, counts, len(events)) * (counts < totals[1, :, -1:])
        gains[[feature in used for feature in self._numbers]] = 0
        net = gains - TOLL * ((LOWS > 0) & (HIGHS < BINS - 1))
        for place in np.argsort(-net.max(axis=1), kind="stable")[:BEAM]:
            best, feature = net[place].argmax(), self._numbers[place]
            cuts, low, high = self._cuts[place], LOWS[best], HIGHS[best]
            bounds = [Bound(feature, 1, np.nextafter(cuts[low - 1], np.inf))] if low else []
            bounds += [Bound(feature, -1, cuts[high])] if high < BINS - 1 else []
            if gains[place, best] > 0:
                yield gains[place, best], frozenset(bounds)

    def _choose(
        self, feature: int, met: Ints, scores: Doubles, total: int
    ) -> tuple[float, OneOf | None]:
        """The best set of symbols: some of those with the highest mean."""
        codes, places = self._symbols[feature]
        counts = np.bincount(places[met], minlength=len(codes))
        sums = np.bincount(places[met], scores[met], len(codes))
        seen = np.flatnonzero((counts > 0) & ~np.isnan(codes))
        # Rare symbols are drawn toward no effect, or luck would put them first.
        ranked = seen[np.argsort(-sums[seen] / (counts[seen] + FEWEST_EVENTS), kind="stable")]
        sizes = np.arange(1, len(ranked))
        gains = gain(sums[ranked].cumsum(), counts[ranked].cumsum(), total)[:-1]
        gains -= TOLL / 2 * (np.minimum(sizes, len(ranked) - sizes) - 1)
        if gains.max(initial=0) <= 0:
            return 0.0, None
        return gains.max(), OneOf(feature, frozenset(codes[ranked[: gains.argmax() + 1]].tolist()))

    def _refit(self, box: Conditions, feature: int, scores: Doubles, events: Ints) -> Conditions:
        """Set one feature's conditions anew, with all others held still."""
        for side in (0,) if feature in self._symbols else (1, -1):
            box = frozenset(c for c in box if (c.feature, getattr(c, "side", 0)) != (feature, side))
            met = events[inside(box, self.table)[events]]
            met = met[~np.isnan(self.table[feature, met])]
            condition: Condition | None
            if side:
                gained, value = cut(self.table[feature, met], side, scores[met], len(events))
                condition = Bound(feature, side, value)
            else:
                gained, condition = self._choose(feature, met, scores, len(events))
            if condition and gained > gain(scores[met].sum(), len(met), len(events)) + TOLL:
                box |= {condition}
        return box


def gain(sums: Any, counts: Any, total: int) -> Any:
    """For `counts` of `total` events, whose standard scores add up to `sums`."""
    spread = np.maximum(counts * (1 - counts / total), 0.5)
    return np.maximum(sums, 0) ** 2 / spread * (counts >= FEWEST_EVENTS)


def cut(values: Doubles, side: int, scores: Doubles, total: int) -> tuple[float, float]:
    """The gain of the best bound on one side of the values, and the bound."""
    order = np.argsort(-side * values)
    falling = side * values[order]
    gaps = np.flatnonzero(falling[:-1] > falling[1:])
    if not len(gaps):
        return 0.0, math.nan
    gains = gain(scores[order].cumsum()[gaps], gaps + 1, total)
    last = gaps[gains.argmax()]
    return gains.max(), side * roundest(float(falling[last + 1]), float(falling[last])) + 0.0


def roundest(above: float, most: float) -> float:
    """The number with the fewest digits in a gap, since the data cannot tell its numbers apart."""
    rounded = (round(near, d) for d in range(-12, 18) for near in ((above + most) / 2, most))
    return next((number for number in rounded if above < number <= most), most)


def merged(boxes: list[Conditions], table: Doubles, outcome: Doubles) -> list[Conditions]:
    """Replace two boxes by the one around both, wherever that explains the outcome as well."""

    def loss(boxes: list[Conditions]) -> float:
        unexplained = centred(outcome, strata(boxes, table)).var() / outcome.var()
        return len(outcome) * math.log(unexplained + 1e-9) + TOLL * sum(map(len, boxes))

    for first, second in combinations(boxes, 2):
        both = hull(first, second)
        if both and loss([both]) <= loss([first, second]):
            rest = [both if box == first else box for box in boxes if box != second]
            return merged(rest, table, outcome)
    return boxes
