"""What remembered choices say of the options' worth: a Bayesian linear model of their credit.

A credit is the sum of a weight for each pair of a trait of the moment and a trait of the option,
what is peculiar to the spell, and luck. How much each part varies is itself learned.
"""

from typing import NamedTuple

import numpy as np

from famml_core.arrays import Doubles, Ints
from famml_core.decisions import tuning

ANYWHERE, STYLE, SITUATION, JOINT, OWN = range(5)
"""The parts of a credit. Each varies between the options, and for all of them alike."""


class Recalled(NamedTuple):
    """Choices: their traits, and the places of their spells and options."""

    traits: Doubles
    spell: Ints
    option: Ints
    gain: Doubles
    """The credit beyond the rules' advice."""
    weight: Doubles
    parts: Ints
    """To which each trait belongs."""
    options: Doubles
    """[option, trait]."""
    strange: Doubles
    """For each spell, the share of its style that others cannot tell."""


class Variances(NamedTuple):
    parts: Doubles
    """[part, between the options or for all alike]."""
    luck: float

    @property
    def signal(self) -> float:
        """Between the options, against one opponent."""
        return float(self.parts[[ANYWHERE, STYLE, OWN], 0].sum())

    @classmethod
    def assumed(cls, variance: float, luck: float, apart: float) -> "Variances":
        """`apart` is the share of what a style would explain that is each opponent's own."""
        parts = np.array(tuning.PARTS) * max(variance - luck, tuning.LEAST_SIGNAL * variance)
        moved = apart * parts[[ANYWHERE, STYLE], 0]
        parts[[ANYWHERE, STYLE], 0] -= moved
        parts[OWN, 0] += moved.sum()
        return cls(parts, luck)


class Worth:
    """A `doubt` is a covariance, and a `pull` is evidence that a doubt turns into a mean."""

    def __init__(self, recalled: Recalled, variances: Variances) -> None:
        traits, spell, option, gain, weight, parts, options, strange = self._recalled = recalled
        self._variances, weight, (count, size) = variances, weight / variances.luck, options.shape
        self._alike = alike = (np.arange(size) == size - 1).astype(np.int64)
        prior = variances.parts[parts[:, None], alike]
        prior[0, -1] = tuning.LEVEL
        self._prior = prior.ravel()
        self._own = variances.parts[OWN, alike] + strange[:, None] * variances.parts[STYLE, alike]
        self._rows = rows = paired(traits, options[option])

        # Each spell's peculiarities are integrated out, from the sums of its choices by option.
        width = traits.shape[1] + 1
        cells = (spell[:, None] * width + np.arange(width)) * count + option[:, None]
        terms = np.column_stack([traits, gain]) * weight[:, None]
        totals = np.bincount(cells.ravel(), terms.ravel(), len(strange) * width * count)
        sums = totals.reshape(-1, width, count)
        squares = (options[:, :, None] * options[:, None]).reshape(count, -1)
        shared = (sums[:, :-1].reshape(-1, count) @ squares).reshape(-1, rows.shape[1], size)
        self._own_doubt = np.linalg.inv(shared[:, :size] + np.eye(size) / self._own[:, None])
        self._own_pull = sums[:, -1] @ options
        self._own_gain = (self._own_doubt @ self._own_pull[:, :, None])[:, :, 0]
        shared = shared.transpose(0, 2, 1)
        self._spill = self._own_doubt @ shared  # How far the weights explain those away.
        flat, weighed = shared.reshape(-1, rows.shape[1]), rows.T * weight
        precision = weighed @ rows - flat.T @ self._spill.reshape(flat.shape)
        self.doubt: Doubles = np.linalg.inv(precision + np.diag(1 / self._prior))
        self._pull = weighed @ gain - self._own_gain.ravel() @ flat
        self.weights: Doubles = self.doubt @ self._pull

    def fit(self) -> float:
        """The log likelihood of the credits, for comparing variances with the same luck."""
        explained = self.weights @ self._pull + (self._own_gain * self._own_pull).sum()
        narrowed = sum(np.linalg.slogdet(each)[1].sum() for each in (self.doubt, self._own_doubt))
        return float(explained + narrowed - np.log(self._prior).sum() - np.log(self._own).sum()) / 2

    def values(self, options: Ints) -> Doubles:
        """[choice, option]: its gain there, but for what is peculiar to the spell."""
        found = self._recalled
        weights = self.weights.reshape(found.traits.shape[1], -1)
        return np.asarray(found.traits @ weights @ found.options[options].T)

    def residuals(self) -> Doubles:
        """Of each choice, what the model leaves to luck."""
        found, own = self._recalled, self._own_gain - self._spill @ self.weights
        peculiar = (own[found.spell] * found.options[found.option]).sum(axis=1)
        return np.asarray(found.gain - self._rows @ self.weights - peculiar)

    def variances(self, variance: float, apart: float) -> Variances:
        """A better estimate, by MacKay's rule: the squares found, over the number determined."""
        found, parts = self._recalled, self._variances.parts
        own = self._own_gain - self._spill @ self.weights
        doubt = self._own_doubt.diagonal(0, 1, 2) + (self._spill @ self.doubt * self._spill).sum(2)
        share, settled = parts[OWN, self._alike] / self._own, 1 - doubt / self._own
        determined = 1 - self.doubt.diagonal() / self._prior
        part = (2 * found.parts[:, None] + self._alike).ravel()
        part[len(self._alike) - 1] = parts.size  # The mean credit is no part.
        part = np.append(part, 2 * OWN + self._alike)
        squares = np.append(self.weights**2, ((share * own) ** 2).sum(axis=0))
        count = np.append(determined, (share * settled).sum(axis=0))
        squared, counted = (np.bincount(part, x)[:-1].reshape(-1, 2) for x in (squares, count))
        free = max(float(found.weight.sum() - determined.sum() - settled.sum()), 0)
        left = float(found.weight @ self.residuals() ** 2)
        luck = (left + tuning.LUCK_ASSUMED * tuning.LUCK * variance) / (free + tuning.LUCK_ASSUMED)
        firmness = np.array(tuning.PARTS_ASSUMED)[:, None]
        assumed = firmness * Variances.assumed(variance, luck, apart).parts
        return Variances((squared + assumed) / (counted + firmness), luck)


def missed(traits: Doubles) -> Doubles:
    """For each row, the share that its traits miss."""
    return np.asarray(np.maximum(1 - (traits**2).sum(axis=1), 0))


def paired(traits: Doubles, options: Doubles) -> Doubles:
    """For each row, the products of the moment's traits and the option's."""
    size = traits.shape[1] * options.shape[1]
    return (traits[:, :, None] * options[:, None]).reshape(len(options), size)
