"""Between a core `Schema` and Arrow."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from famml_core import Channel, Flags, Number, Schema, Symbol
from famml_core.arrays import Doubles
from famml_core.schema.episode import Table


def arrow_schema(schema: Schema) -> pa.Schema:
    """One column a channel, in the game's own units. An unknown value is null."""
    return pa.schema((name, _arrow_type(channel)) for name, channel in schema.items())


def _arrow_type(channel: Channel) -> pa.DataType:
    match channel:
        case Number():
            return pa.int64() if channel.whole else pa.float64()
        case Symbol():
            return pa.infer_type(channel.values)
        case Flags():
            return pa.list_(pa.infer_type(channel.values))
    return pa.string()


def cell(channel: Channel, value: Any) -> Any:
    """A value as its column holds it. One that does not fit is refused now, not at a flush."""
    if type(channel) is Number and type(value) is int and channel.low <= value <= channel.high:
        return value  # Most are such, and coding each would cost a match more than all the rest.
    channel.cue(value)
    match channel:
        case Number():
            if channel.whole and not (value % 1 == 0 and abs(value) < 2**63):
                channel.refuse(f"expected a whole number, not {value}")
            return int(value) if channel.whole else float(value)
        case Symbol():
            return channel.values[channel.place(value)]
        case Flags():
            return sorted(value)
    return value.encode(errors="replace")


class Columns(Table):
    """An Arrow table as the events of an `Episode`. A column is converted when it is asked for."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self._lists: dict[str, list[Any]] = {}

    def rows(self) -> Iterator[dict[str, Any]]:
        return map(dict.copy, self._rows)

    def listed(self, name: str) -> list[Any]:
        if name not in self._lists:
            known = self._known(name)
            self._lists[name] = [None] * len(self.table) if known is None else known.to_pylist()
        return self._lists[name]

    def numbers(self, name: str) -> Doubles:
        known = self._known(name)
        return np.full(len(self.table), np.nan) if known is None else np.asarray(known, np.float64)

    def _known(self, name: str) -> pa.ChunkedArray | None:
        column = self.table.column(self._places[name]) if name in self._places else None
        return column if column is not None and column.null_count < len(column) else None

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.table.schema.names)}

    @cached_property
    def _rows(self) -> list[dict[str, Any]]:
        """Kept, since each part of a memory plays the episode back for itself."""
        blank = dict.fromkeys(self._places)
        rows = [blank.copy() for _ in range(len(self.table))]
        for name in (name for name in blank if self._known(name) is not None):
            for row, value in zip(rows, self.listed(name), strict=True):
                row[name] = value
        return rows

    def __getitem__(self, name: str) -> Any:
        column = self.table[name]
        if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
            return column.to_pylist()
        if column.null_count:
            return np.ma.array(column.fill_null(0).to_numpy(), mask=column.is_null().to_numpy())
        return column.to_numpy()

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        yield from self.table.column_names

    def __len__(self) -> int:
        return int(self.table.num_columns)
