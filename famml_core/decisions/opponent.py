"""What the choices against one opponent add to all that is known from others.

Four accounts of an opponent compete, each a Gaussian process over our choices against them: they
are like those of their style, they are a case of their own, they drift, or they counter our last
choice. Each counts by how well it explains what those choices brought.
"""

from typing import Any, NamedTuple

import numpy as np

from famml_core.arrays import Doubles, Ints
from famml_core.decisions import tuning
from famml_core.decisions.worth import OWN, STYLE, Variances, Worth, missed

TYPICAL, UNIQUE, DRIFTING, COUNTERING = range(4)


class Record(NamedTuple):
    """Choices against the opponent, made or possible. One row may stand for all."""

    traits: Doubles
    """Of the moment and the option, paired."""
    options: Doubles
    """The option's traits."""
    option: Ints
    previous: Ints
    """What was chosen in the match before."""
    age: Doubles
    """In matches against them."""
    spell: Ints
    strange: Doubles
    """The share of their style that others cannot tell."""
    moment: Doubles


class Accounts:
    def __init__(
        self, worth: Worth, variances: Variances, made: Record, gain: Doubles, weight: Doubles
    ) -> None:
        """`worth` is what the other choices say. `gain` is the credit beyond the rules' advice."""
        self._worth, self._made, self._told = worth, made, worth.doubt @ made.traits.T
        self._parts, self._signal = variances.parts[[OWN, STYLE]].tolist(), variances.signal
        self._hidden = tuning.HIDDEN * variances.luck
        luck = variances.luck - self._hidden * (np.arange(4) >= DRIFTING)
        covariance = self._between(made, made.spell[:, None] == made.spell)
        covariance += luck[:, None, None] * np.diag(1 / weight)
        self._precision, surprise = np.linalg.inv(covariance), gain - self._expected(made)
        self._pull = self._precision @ surprise[:, :, None]
        misfit = (self._pull[:, :, 0] * surprise).sum(axis=1) + np.linalg.slogdet(covariance)[1]
        belief = np.exp((misfit.min() - misfit) / 2) * tuning.ACCOUNTS
        self.belief: Doubles = belief / belief.sum()
        """In each account."""

    def predict(self, now: Record, stays: float) -> Doubles:
        """In rows: each option's gain, the spread of that, and others' share in that.

        `stays` is the chance that the opponent's latest spell goes on.
        """
        between = self._between(now, stays * (self._made.spell == now.spell))
        gain = self._expected(now) + (between @ self._pull)[:, :, 0]
        shared, unplaced = (now.traits @ self._worth.doubt * now.traits).sum(axis=1), _unplaced(now)
        near, repeated = (now.moment**2).sum(), now.option == now.previous
        before = shared + self._own(1 - unplaced, unplaced, 1, now.strange, near, 0, True, repeated)
        after = before - (between @ self._precision * between).sum(axis=2)
        return self.belief @ np.array([gain, np.sqrt(np.maximum(after, 0)), shared / before])

    def _expected(self, record: Record) -> Doubles:
        """[account, choice]: its gain, before the opponent's own record is read."""
        expected = np.zeros((4, 1)) + record.traits @ self._worth.weights
        cost = tuning.REPEATING * self._signal**0.5
        expected[COUNTERING] -= cost * (record.option == record.previous)
        return expected

    def _between(self, one: Record, same_spell: Any) -> Doubles:
        """[account, one, made]: the covariance of some choices' gains with those made."""
        made = self._made
        return one.traits @ self._told + self._own(
            one.options[:, :-1] @ made.options[:, :-1].T,
            (one.option[:, None] == made.option) * _unplaced(one)[:, None],
            same_spell,
            np.sqrt(one.strange[:, None] * made.strange),
            one.moment @ made.moment.T,
            abs(one.age[:, None] - made.age),
            one.previous[:, None] == made.previous,
            (one.option == one.previous)[:, None] * (made.option == made.previous),
        )

    def _own(self, *pairs: Any) -> Doubles:
        """[account, ...]: the covariance of what is this opponent's own, for pairs of choices."""
        alike, unplaced, same_spell, strange, near, apart, same_previous, repeated = pairs
        ((own, strength), (style, level)), signal = self._parts, self._signal
        lasting, unknown = tuning.LASTING + (1 - tuning.LASTING) * same_spell, strange * same_spell
        typical = (own * lasting + style * unknown) * alike + signal * unplaced
        typical += strength + level * unknown
        alike, moving = alike + unplaced, signal + self._hidden
        unique = signal * alike * (1 + tuning.OWN_SITUATION * near)
        drifting = moving * alike * tuning.DRIFT**apart
        countering = moving * (alike * np.where(same_previous, *tuning.COUNTER_SHARES) + repeated)
        return np.asarray(np.array([0 * alike, unique, drifting, countering]) + typical)


def _unplaced(record: Record) -> Doubles:
    return missed(record.options[:, :-1])
