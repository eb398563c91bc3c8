"""A table of events as NumPy columns, with -1 for null."""

import re

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def integers(events: pa.Table, name: str) -> Ints:
    return np.asarray(events[name].fill_null(-1), np.int64)


def texts(events: pa.Table, name: str) -> tuple[tuple[str, ...], Ints]:
    """A column's distinct texts, and each row's index into them."""
    column = events[name].combine_chunks()
    if not pa.types.is_dictionary(column.type):
        column = column.dictionary_encode()
    return tuple(column.dictionary.to_pylist()), np.asarray(column.indices.fill_null(-1), np.int64)


def matches(names: tuple[str, ...], pattern: str | re.Pattern[str]) -> Bools:
    """Which names match as a whole. A last False follows, for the index -1."""
    match = re.compile(pattern).fullmatch
    return np.array([match(name) is not None for name in names] + [False])
