"""Functions that are linear in each of a set of rectilinear regions."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from famml_core.arrays import Doubles
from famml_core.graphical.axes import SIMPSON, Axis, Grid, outer
from famml_core.graphical.errors import cells


class Piecewise:
    """Maps regions to `(constant, slope, ...)`, and is 0 elsewhere. Ranges are half-open.

    >>> f = Piecewise({((0, 10), (5, 15)): (0, 0.5, 0), ((10, 25), (5, 15)): 1})
    >>> f(4, 5), f(10, 5), f(10, 15), f.integral()
    (2.0, 1.0, 0.0, 400.0)
    """

    error = 0.0
    """After a refit, how far it lies at most from the samples that it was fitted to."""

    def __init__(self, pieces: Mapping[Any, float | Sequence[float]]) -> None:
        regions = [np.array(region, np.float64, ndmin=2) for region in pieces]
        if not regions or any(
            region.shape != (len(regions[0]), 2) or not (np.diff(region) > 0).all()
            for region in regions
        ):
            raise ValueError("each region needs one range (low, high) for every variable")
        self.edges = [np.unique(ends) for ends in np.stack(regions, axis=1)]
        shape = [len(edges) - 1 for edges in self.edges]
        cells("a piecewise function", shape)
        self.terms: Doubles = np.zeros([*shape, 1 + len(shape)])
        taken = np.zeros(shape, bool)
        for region, (key, given) in zip(regions, pieces.items(), strict=True):
            box = tuple(
                slice(*np.searchsorted(*pair)) for pair in zip(self.edges, region, strict=True)
            )
            terms = np.atleast_1d(given)
            if len(terms) not in (1, 1 + len(shape)):
                raise ValueError(f"region {key} needs a constant, or that and a slope a variable")
            if taken[box].any():
                raise ValueError(f"region {key} overlaps another")
            taken[box], self.terms[box][..., : len(terms)] = True, terms

    @classmethod
    def through(cls, points: Mapping[float, float]) -> Self:
        """Straight lines from point to point, in one variable."""
        x, y = np.array(sorted(points.items()), np.float64).reshape(-1, 2).T
        slopes = np.diff(y) / np.diff(x)
        return cls({(x[i], x[i + 1]): (y[i] - m * x[i], m) for i, m in enumerate(slopes)})

    @classmethod
    def fitted(cls, grids: Sequence[Grid], samples: Doubles) -> Self:
        """The least-squares linear piece in each region, levelled where it would dip below 0.

        Both keep the region's integral.
        """
        count = len(grids)
        split = samples.reshape([size for grid in grids for size in (grid.size // 3, 3)])
        split = np.moveaxis(split, range(1, 2 * count, 2), range(count, 2 * count))
        split = split.reshape(*split.shape[:count], -1)
        weights = outer([SIMPSON] * count).ravel()
        offsets = np.indices([3] * count).reshape(count, -1) - 1.0
        means, tilts = split @ weights, 3 * (split * weights) @ offsets.T
        dip = np.abs(tilts).sum(axis=-1)
        tilts *= np.divide(means, dip, out=np.ones_like(dip), where=dip > means)[..., None]

        self = cls.__new__(cls)
        self.edges = [grid.edges for grid in grids]
        self.error = float(np.abs(means[..., None] + tilts @ offsets - split).max())
        middles, spans = self._regions()
        slopes = 2 * tilts / spans
        constants = means - (slopes * middles).sum(axis=-1)
        self.terms = np.concatenate([constants[..., None], slopes], axis=-1)
        return self

    def __call__(self, *point: Any) -> Any:
        """The value at a point, or at arrays of points."""
        values = self._at(point, point)
        return values if values.ndim else float(values)

    def integral(self) -> float:
        middles, spans = self._regions()
        return float((self(*np.moveaxis(middles, -1, 0)) * spans.prod(axis=-1)).sum())

    def sample(self, axes: Sequence[Axis]) -> Doubles:
        """As a table. A cell at the end of a region takes that region's piece."""
        points = np.ix_(*(axis.points for axis in axes))
        values = self._at(points, np.ix_(*(axis.middles for axis in axes)))
        # A line that ends at 0 may miss it by a rounding error, on either side.
        return np.where(np.abs(values) < 1e-13 * np.abs(values).max(), 0.0, values)

    def _at(self, point: Sequence[Any], near: Sequence[Any]) -> Doubles:
        if len(point) != len(self.edges):
            raise ValueError(f"the function has {len(self.edges)} variables, not {len(point)}")
        bordered = np.pad(self.terms, [(1, 1)] * len(point) + [(0, 0)])
        places = (edges.searchsorted(x, "right") for edges, x in zip(self.edges, near, strict=True))
        constant, *slopes = np.moveaxis(bordered[tuple(places)], -1, 0)
        return np.asarray(constant + sum(map(np.multiply, slopes, point)))

    def _regions(self) -> tuple[Doubles, Doubles]:
        """Each region's middle and span, with a last axis for the variables."""
        lows = np.stack(np.meshgrid(*(edges[:-1] for edges in self.edges), indexing="ij"), -1)
        spans = np.stack(np.meshgrid(*map(np.diff, self.edges), indexing="ij"), -1)
        return lows + spans / 2, spans
