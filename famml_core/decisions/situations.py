"""How like the moment of a remembered choice is to this one."""

import numpy as np

from famml_core.arrays import Bools, Doubles, Floats
from famml_core.decisions import tuning
from famml_core.decisions.evidence import Trials, chance, feature_evidence
from famml_core.decisions.scales import Scales


class Situations:
    """Compares by the few facts that bear on a decision, each as surely as it does."""

    def __init__(
        self, contexts: Doubles, is_number: Bools, is_fixed: Bools, trials: Trials, signal: float
    ) -> None:
        scales = self._scales = Scales(contexts, is_number)
        found = feature_evidence(scales, contexts, trials, signal)
        found[(is_fixed & ~np.isnan(contexts).any(axis=0))[scales.column]] = -np.inf
        relevance = chance(found - tuning.RIVALRY * found.max(initial=0) + tuning.CONTEXT_FACT)
        ranked = np.argsort(-relevance, kind="stable")[: tuning.CONTEXT_FEATURES]
        self._compared = ranked[relevance[ranked] > tuning.LEAST_RELEVANCE]
        self._relevance = relevance[self._compared, None].astype(np.float32)
        # The surer a fact, the finer the distinctions that it can bear.
        fineness = np.sqrt(
            (1 + found[self._compared, None].clip(0) / 4) / max(self._relevance.sum(), 1)
        )
        self._fineness = (tuning.CONTEXT_SHARPNESS * fineness).astype(np.float32)

    def features(self, contexts: Doubles) -> Floats:
        """[feature, choice], to be remembered. What was unknown counts as usual."""
        return np.nan_to_num(self._scales.features(contexts)[:, self._compared].T)

    def nearness(self, remembered: Floats, context: Doubles) -> Doubles:
        """From 0 to 1 for each choice. What is unknown now counts for nothing."""
        if not len(self._compared):
            return np.ones(remembered.shape[1])
        now = self._scales.features(context)[self._compared, None]
        distance = np.fmax((remembered - now) ** 2, 0)
        near = 1 - self._relevance + self._relevance * np.exp(-self._fineness * distance)
        return np.asarray(near.prod(axis=0), float)
