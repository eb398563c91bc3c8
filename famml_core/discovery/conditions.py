"""Conditions on the features of a table, and the boxes that they make together."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from famml_core.arrays import Bools, Doubles, Ints


@dataclass(frozen=True)
class Bound:
    """The feature is at least `value` if `side` is 1, and at most `value` if it is -1."""

    feature: int
    side: int
    value: float

    def holds(self, table: Doubles) -> Bools:
        values: Doubles = table[self.feature]
        return values >= self.value if self.side > 0 else values <= self.value


@dataclass(frozen=True)
class OneOf:
    """The feature, a symbol or a name, has one of these codes."""

    feature: int
    codes: frozenset[float]

    def holds(self, table: Doubles) -> Bools:
        return np.isin(table[self.feature], list(self.codes))


Condition = Bound | OneOf
Conditions = frozenset[Condition]


def inside(conditions: Iterable[Condition], table: Doubles) -> Bools:
    """The events that are known to meet every condition."""
    met = np.ones(table.shape[1], np.bool_)
    for condition in conditions:
        met &= condition.holds(table)
    return met


def strata(boxes: Iterable[Conditions], table: Doubles) -> Ints:
    """Number the groups of events that the boxes treat alike: inside, outside or undecided."""
    groups = np.zeros(table.shape[1], np.int64)
    for box in boxes:
        possible = np.all([c.holds(table) | np.isnan(table[c.feature]) for c in box], axis=0)
        groups = np.unique(3 * groups + possible + inside(box, table), return_inverse=True)[1]
    return groups


def centred(values: Doubles | Bools, groups: Ints) -> Doubles:
    """Each value less the mean of its group."""
    means = np.bincount(groups, values) / np.maximum(np.bincount(groups), 1)
    rest: Doubles = values - means[groups]
    return rest


def hull(first: Conditions, second: Conditions) -> Conditions:
    """The smallest box that holds both."""
    wider: set[Condition] = set()
    for one in first:
        for other in (each for each in second if each.feature == one.feature):
            if isinstance(one, OneOf) and isinstance(other, OneOf):
                wider.add(OneOf(one.feature, one.codes | other.codes))
            elif isinstance(one, Bound) and isinstance(other, Bound) and one.side == other.side:
                wider.add(min(one, other, key=lambda bound: bound.side * bound.value))
    return frozenset(wider)


def ordered(conditions: Conditions) -> list[Condition]:
    """By feature, a lower bound before an upper."""
    return sorted(conditions, key=lambda each: (each.feature, -getattr(each, "side", 0)))
