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
    """[previous, option], against those who counter."""
    likeness: Doubles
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
    option, made = record.option, len(record.credit)
    pairs = option[:, None], option
    like = prior.signal * prior.likeness[pairs]
    repeated = option == record.previous
    drift = tuning.DRIFT**record.age
    covariance = np.empty((4, *like.shape))
    covariance[TYPICAL] = prior.doubt[pairs] + tuning.OWN_SHARE * like
    covariance[UNIQUE] = like
    covariance[DRIFTING] = like * np.minimum(ratio := drift[:, None] / drift, ratio.T)
    covariance[COUNTERING] = like * (0.2 + 0.6 * (record.previous[:, None] == record.previous))
    covariance[COUNTERING] += prior.signal * np.outer(repeated, repeated)

    # A choice in another situation, or against another style, says less about this one.
    bearing = np.empty((4, len(option)))
    bearing[:] = record.context * record.style
    bearing[COUNTERING] = record.context
    anywhere = prior.anywhere[option]
    mean = np.array(
        [prior.recalled[option], anywhere, anywhere, prior.countered[record.previous, option]]
    )
    mean = anywhere + bearing * (mean - anywhere)
    covariance *= bearing[:, :, None] * bearing[:, None]
    own = prior.signal * (1 - bearing[:, :made] ** 2) + prior.noise / record.weight
    diagonal = np.arange(len(option))
    covariance[:, diagonal[:made], diagonal[:made]] += own
    covariance += prior.strength

    past, across = covariance[:, :made, :made], covariance[:, :made, made:]
    surprise = (record.credit - mean[:, :made])[:, :, None]
    solved = np.linalg.solve(past, np.concatenate([surprise, across], axis=2))
    fit = -((surprise * solved[:, :, :1]).sum(axis=(1, 2)) + np.linalg.slogdet(past)[1]) / 2
    value = mean[:, made:] + (across * solved[:, :, :1]).sum(axis=1)
    # Strength is the same for every option, so doubt about it is no reason to try one.
    doubt = covariance[:, made:, made:] - across.transpose(0, 2, 1) @ solved[:, :, 1:]
    rows = doubt.mean(axis=2)
    variance = doubt.diagonal(axis1=1, axis2=2) - 2 * rows + rows.mean(axis=1, keepdims=True)
    return Accounts(fit, value, variance.clip(0))
