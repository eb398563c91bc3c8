"""What a memory holds about a pattern."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from famml_core.arrays import Doubles
from famml_core.graphical.axes import Axis, Grid
from famml_core.graphical.piecewise import Piecewise

TIE = 1e-9


class Belief:
    """A weight for each value of the pattern's variables: a density, along a continuous one."""

    __slots__ = ("axes", "table")

    def __init__(self, axes: Sequence[Axis], table: Doubles) -> None:
        self.axes, self.table = axes, table

    def __getitem__(self, values: Any) -> float:
        """The weight of a value, or of a tuple of them. A range `(low, high)` is integrated."""
        table = self.table
        for axis, value in zip(self.axes, values if len(self.axes) != 1 else [values], strict=True):
            table = np.tensordot(axis.mark(value) * axis.widths, table, 1)
        return float(table)

    def __float__(self) -> float:
        return float(self.table)

    def values(self) -> dict[Any, float]:
        """The values that have any weight, with it."""
        return {self._named(at): float(self.table[tuple(at)]) for at in np.argwhere(self.table)}

    def best(self) -> Any:
        """The value with the most weight; of several, the first."""
        return self._named(np.unravel_index(self.table.argmax(), self.table.shape))

    def is_tied(self) -> bool:
        return bool((self.table >= self.table.max() * (1 - TIE)).sum() > 1)

    def mean(self) -> float:
        """The expected value of a single numeric variable."""
        if len(self.axes) != 1:
            raise ValueError("a mean needs a pattern with one variable")
        return float(np.average(self.axes[0].values, weights=self.table * self.axes[0].widths))

    def function(self) -> Piecewise:
        """Refitted as linear pieces, with the `error` of the fit."""
        grids = [axis for axis in self.axes if isinstance(axis, Grid)]
        if not grids or len(grids) < len(self.axes):
            raise ValueError("a function needs a pattern whose variables are all continuous")
        return Piecewise.fitted(grids, self.table)

    def __repr__(self) -> str:
        return repr({value: round(weight, 3) for value, weight in self.values().items()})

    def _named(self, places: Any) -> Any:
        values = tuple(axis.values[at] for axis, at in zip(self.axes, places, strict=True))
        return values[0] if len(values) == 1 else values
