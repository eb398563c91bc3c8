"""One decision's rules, in procedural memory: what each option is worth where one fact holds."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from famml_core.arrays import Bools, Doubles, Ints
from famml_core.decisions import tuning
from famml_core.decisions.cases import Cases
from famml_core.decisions.evidence import Trials, evidence
from famml_core.decisions.scales import WORDS, Scales
from famml_core.memory.procedural import ProceduralMemory
from famml_core.schema import Schema
from famml_core.schema.channels import Number
from famml_core.schema.rules import EVIDENCE_KEPT, Range


class Condition(NamedTuple):
    """A fact's column, or -1 for any situation, and the values that it may have."""

    column: int
    values: Range
    evidence: float


class Guidelines:
    """A choice starts from these values, and recall corrects them.

    The conditions are found in playback. Each later choice moves the values of those that it met.
    """

    def __init__(
        self,
        cases: Cases,
        conditions: list[Condition],
        situations: Doubles,
        trials: Trials,
        ids: list[str],
    ) -> None:
        self._cases, self.conditions = cases, [Condition(-1, Range(), 0), *conditions]
        self._columns = sorted({each.column for each in conditions})
        # The ends of a channel lie just past its rules' bounds, so that no scale costs precision.
        channels = [_channel(column, conditions) for column in self._columns]
        counts = np.bincount(trials.option)
        options = np.argsort(-counts, kind="stable")[
            : min(tuning.OPTIONS_RULED, (counts > 0).sum())
        ]
        self.memory = ProceduralMemory(
            Schema(*channels or [Number("none", 0, 1)]), options.tolist()
        )
        self.mean = float(
            (trials.weight @ trials.credit + tuning.EVEN / 2) / (trials.weight.sum() + tuning.EVEN)
        )
        for column, values, _ in self.conditions:
            terms = {str(column): values} if column >= 0 else {}
            met = _holds(situations[:, column], values) if terms else trials.weight > 0
            for option in options.tolist():
                rows = np.flatnonzero(met & (trials.option == option))
                value = trials.credit[rows].mean() if len(rows) else self.mean
                self.memory.insert(
                    terms, option, value, len(rows), [ids[row] for row in rows[-EVIDENCE_KEPT:]]
                )
        self.options = options
        self._evidence = np.array([each.evidence for each in self.conditions])
        self._facts = np.array([each.column for each in self.conditions])
        self._read()

    def reinforce(self, situation: Doubles, option: int, credit: float, episode: str) -> None:
        for place in np.flatnonzero(self.options == option).tolist():
            for condition in self._met(situation).tolist():
                self.memory.average(condition * len(self.options) + place, credit, episode)
        self._read()

    def values(self, situation: Doubles) -> tuple[Doubles, int]:
        """Each option's worth anywhere and here, as two rows, and the weightiest condition."""
        met = self._met(situation)
        weights = np.exp((self._evidence[met] - self._evidence[met].max()) / tuning.RULE_TEMPER)
        here = weights @ self._worth[met] / weights.sum()
        return np.array([self._worth[0], here]), int(met[weights.argmax()])

    def _read(self) -> None:
        """Tables are [condition, option]. One with little support is drawn to the broader."""
        values, support = (each.reshape(-1, len(self.options)) for each in self.memory.worth())
        anywhere = self.mean + (values[0] - self.mean) * support[0] / (support[0] + tuning.GENERAL)
        trust = support / (support + tuning.PARTICULAR)
        self._worth = np.vstack([anywhere, (anywhere + (values - anywhere) * trust)[1:]])
        self.best: list[int] = (
            np.where(support, (values - self.mean) * trust, -1).argmax(axis=1).tolist()
        )
        """For each condition, the place of the option that has done best."""

    def _met(self, situation: Doubles) -> Ints:
        if not self._columns:
            return np.zeros(1, np.int64)
        values = zip(self._columns, situation[self._columns].tolist(), strict=True)
        state = {str(column): value for column, value in values if value == value}
        met = self.memory.covering(state)[:: len(self.options)] // len(self.options)
        return np.asarray(met[(met == 0) | ~np.isnan(situation[self._facts[met]])])


def conditions(
    scales: Scales, situations: Doubles, trials: Trials, column: int, signal: float
) -> Iterator[Range]:
    """The values of one fact, in groups within which the options rank alike."""
    values = situations[:, column]
    tests = np.flatnonzero((scales.tested == column) & (scales.high < np.inf))
    if scales.low[tests[0]] > -np.inf:
        words, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        yield from (Range(each, each) for each in words[np.argsort(-counts)[:WORDS]].tolist())
        return
    cuts = scales.high[tests]

    def split(span: Range, depth: int) -> Iterator[Range]:
        inside = _holds(values, span)[:, None]
        found = evidence(trials, values[:, None] <= cuts, inside, signal)
        if depth == 0 or (depth < tuning.DEPTH and found.max() > tuning.RULE_EVIDENCE):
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
