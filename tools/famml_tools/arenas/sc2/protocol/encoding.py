"""Protobuf bytes from columns of numbers, since filling messages one field at a time is slow."""

from collections.abc import Mapping
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from famml_core.compiled import kernel

Columns: TypeAlias = Mapping[str, Any]

VARINT, FLOAT, OPEN, CLOSE = range(4)
_WIRE_TYPES = {VARINT: 0, FLOAT: 5, OPEN: 2}
_LONGEST_FIELD = 12


def encode(message: Any, columns: Columns, rows: NDArray[np.bool_]) -> None:
    """Merge one copy of `columns` into `message` for each chosen row.

    A column is named after its field. It is a mapping for a nested message, else a pair: the
    values, and the rows in which the field is present. A repeated field takes a list of pairs.
    """
    keys: list[int] = []
    leaves: list[Any] = []
    _flatten(message.DESCRIPTOR, columns, keys, leaves)
    layout = np.array(keys).reshape(-1, 2)
    values = np.zeros((len(leaves), len(rows)))
    present = np.empty(values.shape, np.bool_)
    for index, column in enumerate(leaves):
        if column:
            values[index], present[index] = column
    out = np.empty(values.size * _LONGEST_FIELD, np.uint8)
    length = _write(layout, values, values.astype(np.float32).view(np.uint32), present, rows, out)
    message.MergeFromString(out[:length].tobytes())


def _flatten(descriptor: Any, columns: Columns, keys: list[int], leaves: list[Any]) -> None:
    for name, column in columns.items():
        key, form, inner = _field(descriptor, name)
        for entry in column if isinstance(column, list) else [column]:
            keys += key, form
            leaves.append(None if inner else entry)
        if inner:
            _flatten(inner, column, keys, leaves)
            keys += 0, CLOSE
            leaves.append(None)


@cache
def _field(descriptor: Any, name: str) -> tuple[int, int, Any]:
    field = descriptor.fields_by_name[name]
    form = OPEN if field.message_type else FLOAT if field.type == field.TYPE_FLOAT else VARINT
    return field.number << 3 | _WIRE_TYPES[form], form, field.message_type


@kernel
def _write(
    layout: NDArray[np.int64],
    values: NDArray[np.float64],
    bits: NDArray[np.uint32],
    present: NDArray[np.bool_],
    rows: NDArray[np.bool_],
    out: NDArray[np.uint8],
) -> int:
    """Keys and lengths are padded to two bytes, which protobuf allows. Empty messages are cut."""
    opened, depth, end = np.empty(len(layout), np.int64), 0, 0
    for row in range(len(rows)):
        for index in range(len(layout) if rows[row] else 0):
            key, form = layout[index, 0], layout[index, 1]
            if form == CLOSE:
                depth -= 1
                start = opened[depth]
                out[start - 2], out[start - 1] = (end - start) & 127 | 128, (end - start) >> 7
                end -= 4 if end == start else 0
            elif form == OPEN or present[index, row]:
                out[end], out[end + 1] = key & 127 | 128, key >> 7
                end += 2
                if form == OPEN:
                    end += 2
                    opened[depth] = end
                    depth += 1
                elif form == FLOAT:
                    for shift in range(0, 32, 8):
                        out[end] = bits[index, row] >> shift & 255
                        end += 1
                else:
                    number = int(values[index, row])
                    while number > 127:
                        out[end] = number & 127 | 128
                        number >>= 7
                        end += 1
                    out[end] = number
                    end += 1
    return end
