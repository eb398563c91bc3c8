"""The options on offer: which remembered ones count for each, and how alike they are."""

from collections.abc import Sequence

import numpy as np

from famml_core.arrays import Doubles, Ints
from famml_core.decisions import tuning
from famml_core.decisions.matches import Value, is_number, label


class Options:
    def __init__(self, given: Sequence[Value]) -> None:
        labels = [*map(label, given)]
        self.labels = [*dict.fromkeys(labels)]
        self.given = [*map(labels.index, self.labels)]
        """Where each distinct option first stands among those given."""
        self.values = offered = [given[place] for place in self.given]
        numbers = np.array([float(each) if is_number(each) else np.nan for each in offered])
        self._ordered = np.argsort(numbers)[: (~np.isnan(numbers)).sum()]
        self._numbers = numbers[self._ordered]
        self.likeness: Doubles = np.eye(len(offered))
        """Near numbers share evidence. Nearness goes by their order, so any spacing will do."""
        ranks = np.arange(len(self._ordered))
        reach = max(tuning.NEAR * (len(ranks) - 1), 0.5)
        near = np.exp(-(((ranks[:, None] - ranks) / reach) ** 2) / 2)
        self.likeness[np.ix_(self._ordered, self._ordered)] = 0.95 * near + 0.05 * np.eye(
            len(ranks)
        )

    def __len__(self) -> int:
        return len(self.labels)

    def places(self, labels: Sequence[str], numbers: Doubles) -> Ints:
        """The offer that each remembered option counts for, or `len(self)` if it is none.

        A number that is no longer offered counts for the nearest, unless it is far outside.
        """
        offered = {each: place for place, each in enumerate(self.labels)}
        places = np.array([offered.get(each, len(self)) for each in labels], np.int64)
        if len(steps := np.diff(self._numbers) / 2):
            edges = np.append(
                self._numbers[0] - steps[0], self._numbers + np.append(steps, steps[-1])
            )
            near = np.concatenate([[len(self)], self._ordered, [len(self)]])
            places = np.minimum(places, near[edges.searchsorted(numbers)])
        return places
