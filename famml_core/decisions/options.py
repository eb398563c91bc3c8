"""The options of a decision, and how alike they are."""

import math
from collections.abc import Sequence

import numpy as np

from famml_core.arrays import Doubles
from famml_core.decisions import tuning
from famml_core.decisions.matches import Value, is_number, label


class Offer:
    """The distinct options of one call."""

    def __init__(self, given: Sequence[Value]) -> None:
        first: dict[str, int] = {}
        for place, each in enumerate(given):
            first.setdefault(label(each), place)
        self.labels, self.given = [*first], [*first.values()]
        """`given` is where each first stands among those given."""
        self.values = [given[place] for place in self.given]
        self.numbers = np.array(
            [float(each) if is_number(each) else np.nan for each in self.values]
        )

    def __len__(self) -> int:
        return len(self.labels)


class Options:
    """Gives an option traits: one of its own for a name, and shared ones for near numbers.

    `labels` and `numbers` are of those that were chosen, the most often first.
    """

    def __init__(self, labels: Sequence[str], numbers: Doubles) -> None:
        names = [each for each, number in zip(labels, numbers, strict=True) if math.isnan(number)]
        self._names = {name: place for place, name in enumerate(names[: tuning.OPTIONS_RULED])}
        self._numbers = known = np.unique(numbers[~np.isnan(numbers)])
        # Nearness goes by order as much as by size, so that any spacing will do.
        self._span = float(np.ptp(known) if len(known) > 1 else abs(known).sum()) or 1
        self._places = (np.linspace(0, 1, len(known)) + (known - known[:1]) / self._span) / 2
        self._centres = np.linspace(0, 1, min(len(known), tuning.NUMBER_TRAITS))
        self._reach = max(tuning.NEAR, 0.6 / max(len(known) - 1, 1))

    def traits(self, labels: Sequence[str], numbers: Doubles) -> Doubles:
        """[option, trait]. The squares sum to 1, or less for a new one. All share the last."""
        names = np.array([self._names.get(each, -1) for each in labels], np.int64)
        named, near = names[:, None] == np.arange(len(self._names)), np.empty((len(labels), 0))
        if len(known := self._numbers):
            beyond = (numbers - numbers.clip(known[0], known[-1])) / self._span
            places = np.interp(numbers, known, self._places) + beyond.clip(-9, 9)
            near = np.nan_to_num(np.exp(-(((places[:, None] - self._centres) / self._reach) ** 2)))
            near /= np.linalg.norm(near, axis=1, keepdims=True).clip(1)
        return np.concatenate([named, near, np.ones((len(labels), 1))], axis=1)
