"""One decision's rules, in procedural memory: what each option is worth where one fact holds."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from famml_core.arrays import Bools, Doubles, Ints
from famml_core.decisions import tuning
from famml_core.decisions.evidence import Trials
from famml_core.decisions.scales import WORDS, Scales
from famml_core.memory.procedural import ProceduralMemory
from famml_core.schema import Schema
from famml_core.schema.channels import Number
from famml_core.schema.rules import EVIDENCE_KEPT, Range


class Condition(NamedTuple):
    """A fact's column, or -1 for any situation, and the values that it may have."""

    column: int
    values: Range
    gain: float
    """The credit that heeding the fact would have brought more."""


class Guidelines:
    """A choice starts from these values, and recall corrects them.

    The conditions are found in playback. Each later choice moves the values of those that it met.
    """

    def __init__(
        self,
        conditions: list[Condition],
        options: Ints,
        situations: Doubles,
        trials: Trials,
        ids: list[str],
    ) -> None:
        self.conditions = [Condition(-1, Range(), 0), *conditions]
        self._columns = sorted({each.column for each in conditions})
        # The ends of a channel lie just past its rules' bounds, so that no scale costs precision.
        channels = [_channel(column, conditions) for column in self._columns]
        self.memory = ProceduralMemory(
            Schema(*channels or [Number("none", 0, 1)]), options.tolist()
        )
        self.mean = float(
            np.average([*trials.credit, 0.5], weights=[*trials.weight, tuning.EVEN_ASSUMED])
        )
        self._held = np.ones((len(situations), len(self.conditions)), bool)
        for (column, values, _), met in zip(self.conditions, self._held.T, strict=True):
            if terms := {str(column): values} if column >= 0 else {}:
                met[:] = _holds(situations[:, column], values)
            for option in options.tolist():
                rows = np.flatnonzero(met & (trials.option == option))
                value = trials.credit[rows].mean() if len(rows) else self.mean
                self.memory.insert(
                    terms, option, value, len(rows), [ids[row] for row in rows[-EVIDENCE_KEPT:]]
                )
        self.options = options
        self._weights = np.array([each.gain**2 for each in self.conditions]) + 1e-9
        self._facts = np.array([each.column for each in self.conditions])
        self._read()

    def reinforce(self, situation: Doubles, option: int, credit: float, episode: str) -> None:
        self._held = np.vstack([self._held, met := self._met(situation)])
        for place in np.flatnonzero(self.options == option).tolist():
            for condition in np.flatnonzero(met).tolist():
                self.memory.average(condition * len(self.options) + place, credit, episode)
        self._read()

    def advice(self, situation: Doubles, options: Ints) -> tuple[Doubles, int]:
        """What these options are worth here by the rules, and the weightiest condition."""
        met = self._met(situation)
        return self._advice(met, options), int((met * self._weights).argmax())

    def advised(self, options: Ints) -> Doubles:
        """The same for the option of each choice made so far."""
        return self._advice(self._held, options)

    def _advice(self, met: Bools, options: Ints) -> Doubles:
        weights, gains = met * self._weights, (options[:, None] == self.options) @ self._gains.T
        return np.asarray(0.5 + (weights * gains).sum(axis=-1) / weights.sum(axis=-1))

    def _read(self) -> None:
        """Tables are [condition, option]. One with little support is drawn to the broader."""
        values, support = (each.reshape(-1, len(self.options)) for each in self.memory.worth())
        trust = support / (support + tuning.RULE_ASSUMED)
        self._gains = tuning.RULE_TRUST * (values - values[0]) * trust
        self.best: list[int] = (
            np.where(support, (values - self.mean) * trust, -1).argmax(axis=1).tolist()
        )
        """For each condition, the place of the option that has done best."""

    def _met(self, situation: Doubles) -> Bools:
        met = self._facts < 0
        if self._columns:
            values = zip(self._columns, situation[self._columns].tolist(), strict=True)
            state = {str(column): value for column, value in values if value == value}
            nodes = self.memory.covering(state)[:: len(self.options)] // len(self.options)
            met[nodes] |= ~np.isnan(situation[self._facts[nodes]])
        return met


def conditions(
    situations: Doubles, is_number: Bools, worth: Doubles, least: float
) -> list[Condition]:
    """On the few facts that tell best which option is worth most. `worth` is [choice, option]."""
    scales, gains = Scales(situations, is_number), np.zeros(len(is_number))
    known = ~np.isnan(situations[:, scales.tested])
    np.maximum.at(gains, scales.tested, _gains(worth, scales.passed(situations), known))
    return [
        Condition(column, values, gains[column])
        for column in np.argsort(-gains, kind="stable")[: tuning.FACTS_RULED].tolist()
        if gains[column] > max(least, tuning.RULE_SHARE * gains.max())
        for values in _ranges(scales, column, situations[:, column], worth, least)
    ]


def _gains(worth: Doubles, passed: Bools, known: Bools) -> Doubles:
    """For each test, what the best option on each side of it brings more than one for both."""
    one, other = ((side & known).T @ worth for side in (passed, ~passed))
    return np.asarray(one.max(axis=1) + other.max(axis=1) - (one + other).max(axis=1))


def _ranges(
    scales: Scales, column: int, values: Doubles, worth: Doubles, least: float
) -> Iterator[Range]:
    """The values of one fact, in groups that each have one best option."""
    tests = np.flatnonzero((scales.tested == column) & (scales.high < np.inf))
    if scales.low[tests[0]] > -np.inf:
        words, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        yield from (Range(each, each) for each in words[np.argsort(-counts)[:WORDS]].tolist())
        return
    cuts = scales.high[tests]

    def split(span: Range, depth: int) -> Iterator[Range]:
        found = _gains(worth, values[:, None] <= cuts, _holds(values, span)[:, None])
        if depth < tuning.DEPTH and found.max() > least:
            cut = float(cuts[found.argmax()])
            yield from split(Range(span.low, cut), depth + 1)
            yield from split(Range(cut, span.high), depth + 1)
        else:
            yield span

    yield from split(Range(), 0)


def _holds(values: Doubles, span: Range) -> Bools:
    low, high = span
    return (values >= (-np.inf if low is None else low)) & (
        values <= (np.inf if high is None else high)
    )


def _channel(column: int, conditions: list[Condition]) -> Number:
    ends: Any = [
        e for each in conditions if each.column == column for e in each.values if e is not None
    ]
    margin = (max(ends) - min(ends)) or abs(ends[0]) / 100 or 1
    return Number(str(column), min(ends) - margin, max(ends) + margin, clip=True)
