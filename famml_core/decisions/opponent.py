"""What the choices against one opponent add to all that is known from others.

Four accounts of an opponent compete, each a Gaussian process over our choices against them: they
are like those of their style, they are a case of their own, they drift, or they counter our last
choice. Each counts by how well it explains what those choices brought.
"""

from typing import NamedTuple

import numpy as np

from famml_core.arrays import Doubles, Ints
from famml_core.decisions import tuning

TYPICAL, UNIQUE, DRIFTING, COUNTERING = range(4)


class Record(NamedTuple):
    """Our choices against the opponent, and then one row for each option now."""

    option: Ints
    previous: Ints
    """What was chosen in the match before."""
    age: Ints
    """In matches against them."""
    style: Doubles
    """How surely they played as they do now."""
    context: Doubles
    """How like the situation was."""
    credit: Doubles
    weight: Doubles
    """These two end with the last choice made."""


class Prior(NamedTuple):
    """What each option is worth before the opponent's own record is read."""

    anywhere: Doubles
    recalled: Doubles
    doubt: Doubles
    """The covariance of `recalled`."""
    countered: Doubles
    """[previous, option]: what is gained against those who counter."""
    spread: Doubles
    """The covariance of the options' worth."""
    noise: float
    signal: float
    strength: float
    """The variances of luck, of the options' worth, and of how hard an opponent is."""


class Accounts(NamedTuple):
    """Tables are [account, option]."""

    fit: Doubles
    """The log likelihood of each account."""
    value: Doubles
    variance: Doubles


def accounts(record: Record, prior: Prior) -> Accounts:
    option, previous, made, size = (
        record.option,
        record.previous,
        len(record.credit),
        len(record.option),
    )
    pairs = option[:, None], option
    spread, repeated, drift = prior.spread[pairs], option == previous, tuning.DRIFT**record.age
    ratio = drift[:, None] / drift
    whole = np.zeros((4, size + 1, size + 1))
    covariance = whole[:, :size, :size]
    covariance[TYPICAL] = prior.doubt[pairs] + tuning.OWN_SHARE * spread
    covariance[UNIQUE] = spread
    covariance[DRIFTING] = spread * np.minimum(ratio, ratio.T)
    covariance[COUNTERING] = spread * np.where(
        previous[:, None] == previous, *tuning.COUNTER_SHARES
    )
    covariance[COUNTERING] += prior.signal * repeated[:, None] * repeated

    # A choice in another situation, or against another style, says less about this one.
    bearing = np.array([*[record.context * record.style] * 3, record.context])
    gain = np.zeros((4, size))
    gain[TYPICAL] = (prior.recalled - prior.anywhere)[option]
    gain[COUNTERING] = prior.countered[previous, option]
    mean = prior.anywhere[option] + bearing * gain
    covariance *= bearing[:, :, None] * bearing[:, None]
    covariance += prior.strength
    before = covariance[:, made:, made:].copy()

    # With the surprises as a last row, one factorisation gives the fit and the predictions. Only
    # the columns of the choices made are read, so the rest of the diagonal need only be large.
    diagonal = whole.reshape(4, -1)[:, :: size + 2]
    diagonal[:, :made] += prior.signal * (1 - bearing[:, :made] ** 2) + prior.noise / record.weight
    diagonal[:, made:] += 1e12
    whole[:, size, :made] = record.credit - mean[:, :made]
    factor = np.linalg.cholesky(whole)
    told = factor[:, made:, :made] @ factor[:, made:, :made].transpose(0, 2, 1)
    fit = -told[:, -1, -1] / 2 - np.log(factor.diagonal(0, 1, 2)[:, :made]).sum(axis=1)
    # Strength is the same for every option, so doubt about it is no reason to try one.
    doubt, share = before - told[:, :-1, :-1], np.full(size - made, 1 / (size - made))
    common = doubt @ share
    variance = doubt.diagonal(0, 1, 2) - 2 * common + (common @ share)[:, None]
    return Accounts(fit, mean[:, made:] + told[:, -1, :-1], np.maximum(variance, 0))
