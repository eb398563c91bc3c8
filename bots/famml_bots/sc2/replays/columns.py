"""A table of events as NumPy columns, with -1 for null."""

import re
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

COLUMNS_KEPT = 32
"""A game's analyses ask for the same few columns again and again."""


class _Same:
    """A table as a key. Arrow's own have no hash."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table

    def __hash__(self) -> int:
        return id(self.table)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.table is self.table


def integers(events: pa.Table, name: str) -> Ints:
    """The array is shared, and read-only."""
    return _integers(_Same(events), name)


def texts(events: pa.Table, name: str) -> tuple[tuple[str, ...], Ints]:
    """A column's distinct texts, and each row's index into them."""
    return _texts(_Same(events), name)


@lru_cache(COLUMNS_KEPT)
def matches(names: tuple[str, ...], pattern: str | re.Pattern[str]) -> Bools:
    """Which names match as a whole. A last False follows, for the index -1."""
    match = re.compile(pattern).fullmatch
    return _shared(np.array([match(name) is not None for name in names] + [False]))


@lru_cache(COLUMNS_KEPT)
def _integers(events: _Same, name: str) -> Ints:
    return _filled(events.table[name])


@lru_cache(COLUMNS_KEPT)
def _texts(events: _Same, name: str) -> tuple[tuple[str, ...], Ints]:
    column = events.table[name].combine_chunks()
    if not pa.types.is_dictionary(column.type):
        column = column.dictionary_encode()
    return tuple(column.dictionary.to_pylist()), _filled(column.indices)


def _filled(column: pa.Array | pa.ChunkedArray) -> Ints:
    return _shared(np.asarray(column.fill_null(-1), np.int64))


def _shared(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
