"""The trial of proposed rules on episodes that the search never saw."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from famml_core.arrays import Bools, Doubles, Ints
from famml_core.discovery.conditions import (
    Condition,
    Conditions,
    centred,
    inside,
    ordered,
    strata,
)

ADDS = 0.01
"""A rule stays beside the others if what it adds is less likely than this to be luck."""
NEEDED = 1e-3
"""The same for a condition. It is strict, as the episodes that suggested it have a say too."""
SMALLEST_EFFECT = 0.1
"""In standard deviations: five points, for an outcome that comes half of the time."""
FEW = 60
DISSENT = 0.05
"""When episodes are few, those against an effect may weigh this much of those for it."""


@dataclass(frozen=True)
class Claim:
    """That `then` is more likely where `given` holds."""

    given: Conditions
    then: Condition


class Holdout:
    """Splits events, which come by episode and then by time, into `mined` and `held` episodes."""

    def __init__(self, table: Doubles, episodes: Ints) -> None:
        self._table, self._episodes = table, episodes
        present = np.unique(episodes)
        self._split = episodes.searchsorted(present[len(present) // 2])
        self.mined, self.held = table[:, : self._split], table[:, self._split :]

    def sift(self, claims: Sequence[Claim], level: float) -> list[Claim]:
        """Those that hold, in their simplest form, and add to the others. Put the best first."""
        kept: list[Claim] = []
        for claim in claims:
            if self.chance(claim) <= level:
                simple = self._simplest(claim)
                if max(self.chance(simple), self.chance(simple, kept)) <= level:
                    kept.append(simple)
        # An early claim may be no more than a rough outline of later ones.
        for claim in kept[:-1]:
            others = [each for each in kept if each is not claim]
            if self.chance(claim, others) > ADDS:
                kept = others
        return kept

    def chance(self, claim: Claim, known: Sequence[Claim] = ()) -> float:
        """How likely luck is to bear out a claim this well, beyond what `known` ones explain."""
        groups = strata((each.given for each in known), self.held)
        met, right = inside(claim.given, self.held), claim.then.holds(self.held)
        return chance(met, right, groups, self._episodes[self._split :])

    def _simplest(self, claim: Claim) -> Claim:
        while len(claim.given) > 1:
            doubts = {each: self._doubt(claim, each) for each in ordered(claim.given)}
            weakest = max(doubts, key=doubts.__getitem__)
            if doubts[weakest] <= NEEDED:
                break
            claim = replace(claim, given=claim.given - {weakest})
        return claim

    def _doubt(self, claim: Claim, condition: Condition) -> float:
        """The chance that a condition makes no difference where the others hold."""
        rest = inside(claim.given - {condition}, self._table)
        rest &= ~np.isnan(self._table[condition.feature])
        met, right = condition.holds(self._table)[rest], claim.then.holds(self._table)[rest]
        return chance(met, right, np.zeros(len(met), np.int64), self._episodes[rest])


def chance(met: Bools, right: Bools, groups: Ints, episodes: Ints) -> float:
    """The p-value of `right` being more common where `met`, within groups of events."""
    x, y = centred(met, groups), centred(right, groups)
    if not len(x) or (x * y).sum() <= SMALLEST_EFFECT * right.std() * (x * x).sum() + 1e-9:
        return 1.0
    episodes = np.unique(episodes, return_inverse=True)[1]
    return min(1.0, _across(x, y, episodes), 2 * _within(x, y, episodes))


def _across(x: Doubles, y: Doubles, episodes: Ints) -> float:
    """A score test in which each episode is one observation, however many events it has."""
    effects = np.bincount(episodes, x * y)
    means = np.bincount(episodes, y) / np.bincount(episodes)
    expected = np.square(np.bincount(episodes, x)).sum() * np.square(means).mean()
    expected += np.square(centred(x, episodes)).sum() * centred(y, episodes).var()
    # The variance seen is too low when a likely outcome just happens not to fail, and the one
    # expected is too low when events are correlated or the outcome is rare.
    variance = max(np.square(effects).sum(), expected)
    return math.erfc(effects.sum() / math.sqrt(2 * variance)) / 2


def _within(x: Doubles, y: Doubles, episodes: Ints) -> float:
    """For episodes too few to test across: if they agree, shift each one's outcomes in time.

    A shift keeps the runs and drifts of both series and breaks only the link between them. An
    outcome that is constant over an episode gives no evidence here.
    """
    x, y = centred(x, episodes), centred(y, episodes)
    effects = np.bincount(episodes, x * y)
    backing, against = effects[effects > 1e-9], -effects[effects < 0].sum()
    if len(effects) > FEW or len(backing) < 2 or against > DISSENT * backing.sum():
        return 1.0
    starts = np.flatnonzero(np.diff(episodes)) + 1
    shifted = [
        np.fft.irfft(np.fft.rfft(a).conj() * np.fft.rfft(b), len(a))
        for a, b in zip(np.split(x, starts), np.split(y, starts), strict=True)
    ]
    # Chernoff's bound on the share of all combinations of shifts that do as well as none.
    slopes = np.geomspace(1, 1000, 16)[:, None] / effects.sum()
    bounds = np.zeros(len(slopes))
    for each in shifted:
        bounds += np.log(np.exp(slopes * (each - each.max())).mean(axis=1))
        bounds += slopes[:, 0] * (each.max() - each[0])
    return math.exp(min(bounds.min(), 0))
