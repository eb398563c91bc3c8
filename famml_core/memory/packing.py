"""A table of events in a form that compresses well, and is unpacked a row at a time."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from famml_core.arrays import Doubles, Ints


def packed(rows: Iterable[Doubles]) -> dict[str, Any]:
    """Each row's distinct values, and every cell's place among them, byte after byte."""
    found = [*map(_distinct, rows)]
    places = np.array([each for _, each in found], "<u4")
    planes = places[..., None].view(np.uint8).transpose(0, 2, 1)
    return {
        "values": np.concatenate([values for values, _ in found]),
        "distinct": [len(values) for values, _ in found],
        "planes": planes[:, : 1 + (int(places.max(initial=1)).bit_length() - 1) // 8].copy(),
    }


def _distinct(row: Doubles) -> tuple[Doubles, Ints]:
    """As `np.unique` with its inverse, which is slow on the many NaN of a sparse row."""
    known = np.flatnonzero(row == row)
    values, inverse = np.unique(row[known], return_inverse=True)
    places = np.full(len(row), len(values))
    places[known] = inverse
    return np.append(values, [np.nan] * (len(known) < len(row))), places


class PackedTable:
    """Reads as the table that was packed."""

    def __init__(self, saved: Mapping[str, Any]) -> None:
        self._values = np.split(saved["values"], np.cumsum(saved["distinct"])[:-1])
        self._planes = saved["planes"]
        self._rows: dict[int, Doubles] = {}

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, row: int) -> Doubles:
        if row not in self._rows:
            planes = enumerate(self._planes[row].astype(np.uint32))
            self._rows[row] = self._values[row][sum(plane << 8 * n for n, plane in planes)]
        return self._rows[row]
