"""The values of a variable, and the cells that stand for them along one axis of a table."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from famml_core.arrays import Doubles
from famml_core.graphical.errors import cells

SAMPLES = np.array([0.0, 0.5, 1.0])
SIMPSON = np.array([1.0, 4.0, 1.0]) / 6
"""A region is held at its ends and middle, so a product of three lines keeps its integral."""
VALUES_NAMED = 12


class Symbols:
    """Named unit segments, one cell each. Integers are symbols too."""

    def __init__(self, values: Sequence[Any]) -> None:
        self.size = cells("a variable", [len(values)])
        self.values = tuple(values.tolist() if isinstance(values, np.ndarray) else values)
        self.places = {value: place for place, value in enumerate(self.values)}
        if not self.size or len(self.places) < self.size or isinstance(values, str):
            raise ValueError(f"expected a list of different values, not {values!r:.80}")
        self.widths: Doubles = np.ones(self.size)
        first = values.start if isinstance(values, range) else 0
        self.points: Doubles = np.arange(first + 0.5, first + self.size, dtype=np.float64)
        self.middles = self.points

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Symbols) and self.values == other.values

    def __hash__(self) -> int:
        return hash(self.values)

    def place(self, value: Any) -> int:
        try:
            return self.places[value]
        except (KeyError, TypeError):
            named = ", ".join(map(str, self.values[:VALUES_NAMED]))
            more = ", ..." * (self.size > VALUES_NAMED)
            raise ValueError(f"{value!r} is none of {named}{more}") from None

    def mark(self, value: Any, unique: bool = True) -> Doubles:
        """1 at a value, or at each of a set of values."""
        marks = np.zeros(self.size)
        marks[[self.place(each) for each in (value if isinstance(value, Set) else [value])]] = 1
        return marks


@dataclass(frozen=True)
class Reals:
    """The numbers from `low` to `high` in equal regions, cut again wherever a function breaks."""

    low: float
    high: float
    regions: int = 32

    def __post_init__(self) -> None:
        if not (-np.inf < self.low < self.high < np.inf and self.regions >= 1):
            raise ValueError(f"{self} needs finite ends, low below high, and a region")
        cells(str(self), [self.regions, len(SAMPLES)])

    def grid(self, breaks: Iterable[float] = ()) -> "Grid":
        inside = [each for each in breaks if self.low < each < self.high]
        return Grid(np.union1d(np.linspace(self.low, self.high, self.regions + 1), inside))


class Grid:
    """Regions of a continuous variable, three cells each."""

    def __init__(self, edges: Doubles) -> None:
        self.edges = edges
        spans = np.diff(edges)[:, None]
        self.points: Doubles = (edges[:-1, None] + spans * SAMPLES).ravel()
        self.middles: Doubles = np.repeat(self.points[1::3], 3)
        self.widths: Doubles = (spans * SIMPSON).ravel()
        self.values = tuple(self.points.tolist())
        self.size = len(self.points)

    def place(self, value: Any) -> int:
        """The cell nearest to a number, in the number's own region."""
        return int(self._shares(value).argmax())

    def mark(self, value: Any, unique: bool = True) -> Doubles:
        """1 over a range `(low, high)`; at a number, a spike of area 1 (height 1 if multiple)."""
        if isinstance(value, tuple) and len(value) == 2:
            low = self.edges[0] if value[0] is None else value[0]
            high = self.edges[-1] if value[1] is None else value[1]
            if not (low < high and low < self.edges[-1] and high > self.edges[0]):
                raise ValueError(f"{value!r} holds nothing {self._span()}")
            ends = self.edges[0] + self.widths.cumsum()
            inside = np.minimum(ends, high) - np.maximum(ends - self.widths, low)
            covered: Doubles = (inside / self.widths).clip(0, 1).round(9)
            return covered
        if unique:
            return self._shares(value) / self.widths
        return np.eye(1, self.size, self.place(value)).ravel()

    def _shares(self, value: Any) -> Doubles:
        """Weights on two cells that give any linear piece its exact value at a number."""
        if not (isinstance(value, Real) and self.edges[0] <= value <= self.edges[-1]):
            raise ValueError(f"{value!r} is no number {self._span()}")
        cell = min(int(self.points.searchsorted(float(value), "right")), self.size - 1) - 1
        along = (value - self.points[cell]) / (self.points[cell + 1] - self.points[cell])
        shares = np.zeros(self.size)
        shares[cell : cell + 2] = 1 - along, along
        return shares

    def _span(self) -> str:
        return f"from {self.edges[0]:g} to {self.edges[-1]:g}"


Axis = Symbols | Grid


def outer(vectors: Iterable[Doubles]) -> Doubles:
    """The product of one vector along each axis."""
    table: Doubles = np.ones(())
    for vector in vectors:
        table = np.multiply.outer(table, vector)
    return table
