"""How like one spell is to another, by the habits that bear on a decision."""

import numpy as np

from famml_core.arrays import Doubles, Ints
from famml_core.decisions import tuning
from famml_core.decisions.evidence import chance
from famml_core.decisions.spells import Spells
from famml_core.decisions.worth import missed


class Styles:
    """Gives a spell a few traits. The more alike two spells, the larger their traits' product.

    A habit counts by the `evidence` that it bears on the decision, and by whether it goes with
    other facts, as the signs of a style do and an opponent's quirks do not.
    """

    def __init__(self, spells: Spells, recalled: Ints, evidence: Doubles) -> None:
        tallies, steady = spells.tallies[:, recalled], 1 - spells.noise
        means = spells.means(tallies)
        means /= np.linalg.norm(means, axis=0) + 1e-9
        together, columns = means.T @ means, spells.scales.column[spells.habits]
        closest = (together**2 * (columns[:, None] != columns)).max(axis=1, initial=0).clip(max=0.9)
        agreement = -len(means) / 2 * np.log1p(-closest) - np.log(means.size + 1) / 2
        odds = tuning.AGREEING * agreement.clip(max=tuning.AGREEMENT) + tuning.BEARING * evidence
        odds -= tuning.COARSE * spells.scales.grain[spells.habits].clip(max=0.25)
        weight = spells.weight * chance(odds - tuning.RIVALRY * odds.max(initial=0))
        self._kept = kept = np.argsort(-weight, kind="stable")[: tuning.FEATURES]
        self._noise, spread = spells.noise[kept], np.sqrt(steady[kept])
        self._weight = weight[kept] / (weight[kept] @ steady[kept] + tuning.FAINT)

        spread_of_noise = (self._weight @ self._noise + tuning.FAINT) ** 0.5
        self._sharpness = self._weight * tuning.SHARPNESS / spread_of_noise

        # Habits that go together tell of each other, so a race alone hints at the rest.
        related = together[np.ix_(kept, kept)] * len(means) / (len(means) + tuning.SPELLS_ASSUMED)
        np.fill_diagonal(related, 1)
        self._precision = np.linalg.inv(related * spread[:, None] * spread)
        self._identity = np.eye(len(kept))
        self._marks = self._believed(tallies[:, -tuning.LANDMARKS :])[0]
        sizes, axes = np.linalg.eigh(self._likeness(self._marks, 0 * self._marks))
        wanted = np.flatnonzero(sizes > tuning.LEAST_TRAIT * len(sizes))[::-1]
        wanted = wanted[: tuning.STYLE_TRAITS if len(kept) else 0]
        self._axes = axes[:, wanted] / np.sqrt(sizes[wanted])

    def traits(self, tallies: Doubles) -> Doubles:
        """[spell, trait], the broadest first. The squares sum to about 1, or less if strange."""
        return np.asarray(self._likeness(*self._believed(tallies)) @ self._axes)

    def _believed(self, tallies: Doubles) -> tuple[Doubles, Doubles]:
        """The mean and the variance of each spell's habits."""
        total, count = tallies[:, :, self._kept] / self._noise
        doubt = np.linalg.inv(self._precision + count[:, None] * self._identity)
        return (doubt @ total[:, :, None])[:, :, 0], doubt.diagonal(0, 1, 2)

    def _likeness(self, means: Doubles, doubt: Doubles) -> Doubles:
        """[spell, landmark]: partly by nearness, and partly by leaning the same way."""
        blur = 1 + 2 * self._sharpness * doubt
        far = ((means[:, None] - self._marks) ** 2 @ (self._sharpness / blur)[:, :, None])[:, :, 0]
        far += np.log(blur.prod(axis=1, keepdims=True)) / 2
        leaning = (self._weight * means) @ self._marks.T
        return np.asarray((1 - tuning.LEANING) * np.exp(-far) + tuning.LEANING * leaning)


def strange(traits: Doubles) -> Doubles:
    """The share of each style that others cannot tell. A near miss is mostly noise in the facts."""
    return missed(traits) ** 2
