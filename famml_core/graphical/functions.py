"""Turns each way of writing a function into a table."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from famml_core.arrays import Doubles
from famml_core.graphical.axes import Axis, Grid
from famml_core.graphical.errors import cells
from famml_core.graphical.piecewise import Piecewise


def tabulate(name: str, function: Any, axes: Sequence[Axis]) -> Doubles:
    """From a number, an array, nested dictionaries, a `Piecewise` or a Python function."""
    cells(name, (axis.size for axis in axes))
    try:
        table = _table(function, axes)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{name}: {error}") from None
    if not (table.min() >= 0 and table.max() < np.inf):
        raise ValueError(f"{name}: weights must be finite and not negative")
    return table


def breaks(function: Any, first: int = 0) -> Iterator[tuple[int, Doubles]]:
    """Where a function's pieces meet, with the place of the variable."""
    if isinstance(function, Piecewise):
        yield from enumerate(function.edges, first)
    elif isinstance(function, Mapping):
        for part in function.values():
            yield from breaks(part, first + 1)


def _table(function: Any, axes: Sequence[Axis]) -> Doubles:
    shape = tuple(axis.size for axis in axes)
    if isinstance(function, Piecewise):
        return function.sample(axes)
    if isinstance(function, Mapping):
        if not axes or isinstance(axes[0], Grid):
            raise ValueError("a dictionary needs a variable with symbols for its keys")
        table = np.zeros(shape)
        for value, part in function.items():
            table[axes[0].place(value)] = _table(part, axes[1:])
        return table
    if callable(function):
        values = [function(*point) for point in product(*(axis.values for axis in axes))]
        return np.array(values, np.float64).reshape(shape)
    table = np.asarray(function, np.float64)
    if table.ndim and table.shape != shape:
        raise ValueError(f"expected a table of shape {shape}, not {table.shape}")
    return table if table.ndim else np.full(shape, table)
