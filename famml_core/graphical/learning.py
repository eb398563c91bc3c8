"""Functions that are counted from episodes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from famml_core.arrays import Doubles, Ints
from famml_core.graphical.axes import Axis, Grid
from famml_core.graphical.errors import cells
from famml_core.graphical.patterns import Variable
from famml_core.schema import Events


@dataclass(frozen=True)
class Learned:
    """P(`of` | `given`), from the events' columns that are named as these variables are.

    For each value of `given` it imagines some events: `smoothing` of them spread evenly, and
    `backoff` of them spread as the real ones are when the last of `given` is disregarded.
    """

    of: Variable
    given: Sequence[Variable] = ()
    smoothing: float = 1.0
    backoff: float = 0.0

    def __post_init__(self) -> None:
        if not 0 < self.smoothing < np.inf:
            raise ValueError(f"smoothing must be above 0, not {self.smoothing}")
        if not 0 <= self.backoff < np.inf or (self.backoff and not self.given):
            raise ValueError("backoff must not be negative, and needs a variable in `given`")

    @property
    def over(self) -> tuple[Variable, ...]:
        return (*self.given, self.of)


class Tally:
    """The counts behind a `Learned` function.

    A number is shared between the two edges of its region, so the function runs in straight lines
    from edge to edge.
    """

    def __init__(self, name: str, learned: Learned, axes: Sequence[Axis]) -> None:
        self.name, self.learned, self.axes = name, learned, axes
        cells(name, (axis.size for axis in axes))
        self.counts: Doubles = np.zeros([len(_widths(axis)) for axis in axes])

    def count(self, events: Events) -> tuple[Ints, Doubles]:
        """What some events would add, and where. Those with an unknown value add nothing."""
        columns = [events.get(variable.name) for variable in self.learned.over]
        if any(column is None for column in columns):
            return np.zeros(0, np.int64), np.zeros(0)
        if len(set(map(len, columns))) > 1:  # type: ignore[arg-type]
            raise ValueError(f"{self.name}: its columns differ in length")
        places, shares = np.zeros((1, 1), np.int64), np.ones((1, 1))
        for axis, size, column in zip(self.axes, self.counts.shape, columns, strict=True):
            try:
                at, share = _bins(axis, column)
            except (ValueError, TypeError) as error:
                raise ValueError(f"{self.name}: {error}") from None
            places = np.concatenate([places * size + each for each in at])
            shares = np.concatenate([shares * each for each in share])
        return places.ravel(), shares.ravel()

    def add(self, places: Ints, shares: Doubles) -> None:
        np.add.at(self.counts.reshape(-1), places, shares)

    def table(self) -> Doubles:
        widths = _widths(self.axes[-1])
        counts = self.counts + self.learned.smoothing * widths / widths.sum()
        if self.learned.backoff:
            pooled = counts.sum(axis=-2, keepdims=True)
            counts += self.learned.backoff * pooled / pooled.sum(axis=-1, keepdims=True)
        table: Doubles = counts / counts.sum(axis=-1, keepdims=True) / widths
        for place, axis in enumerate(self.axes):
            if isinstance(axis, Grid):
                cell = np.arange(axis.size)
                low, high = cell // 3 + (cell % 3 == 2), cell // 3 + (cell % 3 > 0)
                table = (table.take(low, place) + table.take(high, place)) / 2
        return table

    def snapshot(self) -> dict[str, Any]:
        return {"counts": self.counts.copy(), "axes": self._labels()}

    def check(self, snapshot: Mapping[str, Any] | None) -> Doubles:
        """The counts of a snapshot, if it was made with the same domains."""
        if snapshot is None or snapshot["axes"] != self._labels():
            raise ValueError(f"{self.name}: the snapshot was made with other conditionals")
        return np.array(snapshot["counts"], np.float64)

    def _labels(self) -> list[list[str]]:
        return [list(map(str, a.edges if isinstance(a, Grid) else a.values)) for a in self.axes]


def _widths(axis: Axis) -> Doubles:
    """How much of the axis each count stands for."""
    return np.convolve(np.diff(axis.edges), [0.5, 0.5]) if isinstance(axis, Grid) else axis.widths


def _bins(axis: Axis, column: Any) -> tuple[list[Ints], list[Doubles]]:
    """The counts that each value falls to, and its shares. An end takes what lies beyond."""
    values = column.tolist() if isinstance(column, np.ndarray) else column
    if not isinstance(axis, Grid):
        places = np.array([-1 if each is None else axis.place(each) for each in values], np.int64)
        return [places.clip(0)], [(places >= 0).astype(np.float64)]
    numbers = np.array(values, np.float64)
    known = ~np.isnan(numbers)
    along = np.interp(np.nan_to_num(numbers), axis.edges, np.arange(len(axis.edges)))
    low = along.astype(np.int64).clip(0, len(axis.edges) - 2)
    return [low, low + 1], [known * (low + 1 - along), known * (along - low)]
