"""Whether a fact bears on a decision: do the options rank otherwise on the two sides of a test?"""

from typing import NamedTuple

import numpy as np

from famml_core.arrays import Bools, Doubles, Ints
from famml_core.decisions.scales import Scales


class Trials(NamedTuple):
    """Choices with what they brought."""

    option: Ints
    credit: Doubles
    weight: Doubles

    def joined(self, later: "Trials") -> "Trials":
        return Trials(*(np.concatenate(both) for both in zip(self, later, strict=True)))

    def only(self, rows: Ints | Bools) -> "Trials":
        return Trials(self.option[rows], self.credit[rows], self.weight[rows])


def evidence(trials: Trials, passed: Bools, known: Bools, signal: float) -> Doubles:
    """For each test, the log odds that it matters. The tables are [trial, test].

    A test that makes every option better or worse alike does not matter.
    """
    chosen = (np.unique(trials.option)[:, None] == trials.option) * trials.weight
    usual = (chosen @ trials.credit / chosen.sum(axis=1)) @ (chosen > 0)
    noise = (((trials.credit - usual) ** 2).sum() + 4 * signal) / (len(usual) - len(chosen) + 1)
    tallying = np.concatenate([chosen, chosen * trials.credit]).astype(np.float32)
    shape = 2, len(chosen), passed.shape[1]
    (count, total), (others, rest) = (
        (tallying @ side.astype(np.float32)).reshape(shape).astype(float) + 1e-9
        for side in (passed & known, ~passed & known)
    )
    gap, blur = total / count - rest / others, noise * (1 / count + 1 / others)

    def fit(variance: Doubles) -> Doubles:
        precision = (1 / variance).sum(axis=0) + 1 / signal
        misfit = (gap**2 / variance + np.log(variance)).sum(axis=0) + np.log(precision)
        return np.asarray(((gap / variance).sum(axis=0) ** 2 / precision - misfit) / 2)

    return fit(blur + 2 * signal) - fit(blur)


def feature_evidence(scales: Scales, table: Doubles, trials: Trials, signal: float) -> Doubles:
    """The same for each feature, of whose tests any one may be the right one."""
    groups, count = scales.feature, len(scales.column)
    known = ~np.isnan(table[:, scales.tested]) | scales.is_presence[groups]
    found = evidence(trials, scales.passed(table), known, signal)
    top = np.full(count, -1e3)
    np.maximum.at(top, groups, found)
    odds = np.bincount(groups, np.exp(found - top[groups]), count) + 1e-9
    return np.asarray(top + np.log(odds / np.bincount(groups, minlength=count).clip(1)))


def chance(log_odds: Doubles) -> Doubles:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)
