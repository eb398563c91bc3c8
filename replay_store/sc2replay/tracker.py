"""Decodes `replay.tracker.events` straight into Arrow columns.

The stream repeats three values: the loops since the last event, an event id, and a struct. A first
pass checks and counts them. A second copies each known field into its slot, a row of one matrix,
which Arrow then wraps. For a text or a list, the slot holds its position in the stream.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from famml_core.compiled import kernel
from replay_store.sc2replay.columns import (
    EVENT_SCHEMA,
    KINDS,
    POSITION,
    STATISTICS,
    SUPPLIES,
    TEXTS,
    UNITS,
)
from replay_store.sc2replay.limits import MAX_EVENTS, check_limit, damaged
from replay_store.sc2replay.versioned import (
    ARRAY,
    BLOB,
    CHOICE,
    INTEGER,
    MALFORMED,
    OPTIONAL,
    STRUCT,
    integer,
    new_stack,
    refusal,
    skip,
)

Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
Bytes = NDArray[np.uint8]

_LAYOUTS = (*KINDS.values(), STATISTICS)
_NAMES = dict.fromkeys(["loop", "kind", *(name for layout in _LAYOUTS for name in layout)])
_SLOTS = {name: slot for slot, name in enumerate(_NAMES)}
_ENCODINGS = dict.fromkeys(TEXTS, BLOB) | {"positions": ARRAY, "statistics": STRUCT}
_REUSE_BITS = 18
_SUPPLY_SCALE = 4096
_INT32_MAX = 2**31 - 1
# Where a saved game was loaded, the counter steps back to 0 by a wait that wraps around.
_LOOP_RANGE = 2**32


def _field_table() -> Int64s:
    """By layout and field number: the slot, and the encoding that is expected there."""
    table = np.full((len(_LAYOUTS), len(STATISTICS), 2), -1, np.int64)
    for row, layout in zip(table, _LAYOUTS, strict=True):
        row[: len(layout)] = [(_SLOTS[name], _ENCODINGS.get(name, INTEGER)) for name in layout]
    return table


_FIELDS = _field_table()


def read_events(data: bytes) -> pa.Table:
    """One row for each event of a known kind."""
    stack = new_stack()
    count = _count_events(data, stack)
    if count < 0:
        raise refusal(count, "tracker events")
    check_limit("tracker events", count, MAX_EVENTS)
    values = np.zeros((len(_SLOTS), count), np.int32)
    present = np.zeros((len(_SLOTS), (count + 63) // 64 * 8), np.uint8)
    rows = _fill(data, _FIELDS, values, present, stack)
    if rows < 0:
        raise refusal(rows, "tracker events")
    values = values[:, :rows]
    columns = [_column(data, field, values, present) for field in EVENT_SCHEMA]
    return pa.Table.from_arrays(columns, schema=EVENT_SCHEMA)


def _column(data: bytes, field: pa.Field, values: Int32s, present: Bytes) -> pa.Array:
    name = field.name
    if name in UNITS:
        index, reuse = _SLOTS[f"{name}_index"], _SLOTS[f"{name}_reuse"]
        tags = (values[index].astype(np.int64) << _REUSE_BITS) + values[reuse]
        return _wrap(field.type, len(tags), present[index], tags)
    cells, valid = values[_SLOTS[name]], present[_SLOTS[name]]
    if name == "kind":
        return pa.DictionaryArray.from_arrays(
            _wrap(pa.int32(), len(cells), valid, cells), pa.array(list(KINDS))
        )
    if name in TEXTS:
        texts = _wrap(pa.string(), len(cells), valid, *_gather_texts(data, cells))
        encoded = texts.dictionary_encode()
        try:
            encoded.dictionary.validate(full=True)
        except pa.ArrowInvalid as error:
            raise damaged("a name in its tracker events is not text") from error
        return encoded
    if name == "positions":
        offsets, items = _gather_positions(data, cells, values[_SLOTS["first_index"]])
        parts = [_wrap(pa.int32(), len(part), None, part) for part in items[:, : offsets[-1]]]
        positions = pa.StructArray.from_arrays(parts, fields=list(POSITION))
        buffers = [pa.py_buffer(valid), pa.py_buffer(offsets)]
        return pa.Array.from_buffers(field.type, len(cells), buffers, children=[positions])
    return _wrap(
        field.type, len(cells), valid, cells / _SUPPLY_SCALE if name in SUPPLIES else cells
    )


def _wrap(kind: pa.DataType, rows: int, *buffers: NDArray[np.generic] | None) -> pa.Array:
    wrapped = [None if buffer is None else pa.py_buffer(buffer) for buffer in buffers]
    return pa.Array.from_buffers(kind, rows, wrapped)


@kernel
def _count_events(data: bytes, stack: Int64s) -> int:
    at = values = 0
    while 0 <= at < len(data):
        at = skip(data, at, stack)
        values += 1
    return at if at < 0 else MALFORMED if values % 3 else values // 3


@kernel
def _fill(data: bytes, fields: Int64s, values: Int32s, present: Bytes, stack: Int64s) -> int:
    """Returns the number of rows filled, or a fault."""
    statistics = len(fields) - 1
    at = row = loop = 0
    while at < len(data):
        if data[at] != CHOICE:
            return MALFORMED
        at = integer(data, at + 1)[1]
        if data[at] != INTEGER:
            return MALFORMED
        wait, at = integer(data, at + 1)
        if data[at] != INTEGER or not 0 <= wait < _LOOP_RANGE:
            return MALFORMED
        loop = (loop + wait) % _LOOP_RANGE
        if loop > _INT32_MAX:
            return MALFORMED
        kind, at = integer(data, at + 1)
        if not 0 <= kind < statistics or data[at] != STRUCT:
            at = skip(data, at, stack)
            continue
        byte, bit = row >> 3, 1 << (row & 7)
        values[0, row], values[1, row] = loop, kind
        present[0, byte] |= bit
        present[1, byte] |= bit
        left, at = integer(data, at + 1)
        left_inside = 0  # Fields to come in the statistics, which are a struct within the event.
        while left or left_inside:
            if left_inside:
                layout, left_inside = statistics, left_inside - 1
            else:
                layout, left = kind, left - 1
            number, at = integer(data, at)
            if data[at] == OPTIONAL and data[at + 1]:
                at += 2
            encoding = data[at]
            if not 0 <= number < fields.shape[1] or fields[layout, number, 1] != encoding:
                at = skip(data, at, stack)
                continue
            if encoding == STRUCT:
                left_inside, at = integer(data, at + 1)
                continue
            if encoding == INTEGER:
                value, at = integer(data, at + 1)
                if not -_INT32_MAX - 1 <= value <= _INT32_MAX:
                    continue
            else:
                value, at = at + 1, skip(data, at, stack)
            slot = fields[layout, number, 0]
            values[slot, row] = value
            present[slot, byte] |= bit
        row += 1
    return row


@kernel
def _gather_texts(data: bytes, starts: Int32s) -> tuple[Int32s, Bytes]:
    """Arrow's offsets and characters for the blobs at `starts`, where 0 means none."""
    offsets = np.empty(len(starts) + 1, np.int32)
    characters = np.empty(len(data), np.uint8)
    offsets[0] = size = 0
    for row in range(len(starts)):
        if starts[row]:
            length, at = integer(data, int(starts[row]))
            for place in range(length):
                characters[size + place] = data[at + place]
            size += length
        offsets[row + 1] = size
    return offsets, characters


@kernel
def _gather_positions(data: bytes, starts: Int32s, firsts: Int32s) -> tuple[Int32s, Int32s]:
    """Arrow's offsets, and rows of index, x and y. The file gives each index as a step."""
    offsets = np.empty(len(starts) + 1, np.int32)
    items = np.empty((3, len(data) // 6 + 1), np.int32)  # Three integers take 6 bytes at least.
    offsets[0] = size = 0
    for row in range(len(starts)):
        if starts[row]:
            length, at = integer(data, int(starts[row]))
            index = int(firsts[row])
            for place in range(length):
                if data[at] != INTEGER:
                    break
                value, at = integer(data, at + 1)
                if place % 3 == 0:
                    value = index = index + value
                items[place % 3, size] = value & _INT32_MAX
                size += place % 3 == 2
        offsets[row + 1] = size
    return offsets, items
