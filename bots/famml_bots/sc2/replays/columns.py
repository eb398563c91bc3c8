"""A table of events as NumPy columns, with -1 for null."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from famml_core.arrays import Doubles

Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

NAMES_KEPT = 1024
COLUMNS_KEPT = 64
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


def sampled(events: pa.Table, names: Sequence[str]) -> Doubles:
    """[name, sample] of the rows that hold a player's totals, with NaN for null."""
    table = _Same(events)
    return np.array([_sampled(table, name) for name in names])


def among(values: Ints, wanted: Ints) -> Bools:
    """As `np.isin`, which takes ten times as long over a game's few thousand units."""
    wanted = np.sort(wanted)
    return np.asarray(wanted.searchsorted(values) < wanted.searchsorted(values, "right"))


@lru_cache(COLUMNS_KEPT)
def matches(names: tuple[str, ...], pattern: str | re.Pattern[str]) -> Bools:
    """Which names match as a whole. A last False follows, for the index -1."""
    return _shared(np.array([*map(_matcher(pattern), names), False]))


@cache
def _matcher(pattern: str | re.Pattern[str]) -> Callable[[str], bool]:
    match = re.compile(pattern).fullmatch
    return lru_cache(NAMES_KEPT)(lambda name: match(name) is not None)


@lru_cache(COLUMNS_KEPT)
def _integers(events: _Same, name: str) -> Ints:
    return _filled(events.table[name])


@lru_cache(COLUMNS_KEPT)
def _texts(events: _Same, name: str) -> tuple[tuple[str, ...], Ints]:
    column = events.table[name].combine_chunks()
    if not pa.types.is_dictionary(column.type):
        column = column.dictionary_encode()
    return tuple(column.dictionary.to_pylist()), _filled(column.indices)


@lru_cache(1)
def _samples(events: _Same) -> Ints:
    has_workers, has_supply = (_cells(events.table[name])[1] for name in ("workers", "supply_used"))
    return np.flatnonzero(has_workers | has_supply)


@lru_cache(COLUMNS_KEPT)
def _sampled(events: _Same, name: str) -> Doubles:
    rows, (values, known) = _samples(events), _cells(events.table[name])
    return np.where(known[rows], values[rows], np.nan)


def _filled(column: pa.Array | pa.ChunkedArray) -> Ints:
    values, known = _cells(column)
    return _shared(values.astype(np.int64) | (known.view(np.int8) - 1))


def _cells(column: pa.Array | pa.ChunkedArray) -> tuple[NDArray[Any], NDArray[np.uint8]]:
    """A view of its numbers, and 1 for each that is known. Arrow's own kernels are far slower."""
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    (bits, data), span = column.buffers(), slice(column.offset, column.offset + len(column))
    values = np.frombuffer(data or b"", column.type.to_pandas_dtype(), span.stop)[span]
    if bits is None:
        return values, np.ones(len(values), np.uint8)
    return values, np.unpackbits(np.frombuffer(bits, np.uint8), bitorder="little")[span]


def _shared(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
