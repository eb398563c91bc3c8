"""How like the moment of one choice is to another, by the facts that bear on a decision."""

import numpy as np

from famml_core.arrays import Bools, Doubles
from famml_core.decisions import tuning
from famml_core.decisions.evidence import Trials, chance, feature_evidence
from famml_core.decisions.scales import Scales


class Situations:
    """Gives a moment a few traits: waves over the range of each fact, as high as it is relevant."""

    def __init__(
        self, contexts: Doubles, is_number: Bools, is_fixed: Bools, trials: Trials, signal: float
    ) -> None:
        scales = Scales(contexts, is_number)
        found = feature_evidence(scales, contexts, trials, signal)
        idle = (is_fixed & ~np.isnan(contexts).any(axis=0))[scales.column]
        found[idle] = -np.inf
        odds = found + tuning.CONTEXT_FACT + np.log(scales.share / (scales.share @ ~idle + 1))
        relevance = chance(odds - tuning.RIVALRY * odds.max(initial=0))
        waves = np.arange(1, len(tuning.WAVES) + 1)
        is_graded = is_number[scales.column] & ~scales.is_presence
        heights = relevance[:, None] * np.where(is_graded[:, None], tuning.WAVES, (waves == 1) / 2)
        highest = np.argsort(-heights.ravel(), kind="stable")[: tuning.CONTEXT_TRAITS]
        features, waves = divmod(
            highest[heights.flat[highest] > tuning.LEAST_RELEVANCE], len(waves)
        )
        self._heights, self._waves = np.sqrt(2 * heights[features, waves]), np.pi * (waves + 1)
        self._scales = scales.only(features)
        self._usual = np.nanmean(self._waved(contexts), axis=0)
        self.is_sure = bool(relevance.max(initial=0) > tuning.SURE)
        """Whether the first trait surely matters."""

    def traits(self, contexts: Doubles) -> Doubles:
        """[choice, trait]. What is unknown counts as usual."""
        waved = self._waved(contexts) - self._usual
        return np.where(np.isnan(waved), 0, waved)

    def _waved(self, contexts: Doubles) -> Doubles:
        return np.asarray(self._heights * np.cos(self._waves * self._scales.shares(contexts)))
