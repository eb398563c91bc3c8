"""Blizzard's "versioned" encoding: a type byte precedes each value, and a number each field.

`skip` is the one function that checks bounds. Everything else reads only what it has passed over.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from famml_core.compiled import kernel
from replay_store.sc2replay.limits import MAX_NESTING, ReplayError, damaged

ARRAY, BITS, BLOB, CHOICE, OPTIONAL, STRUCT, BYTE, FOUR_BYTES, EIGHT_BYTES, INTEGER = range(10)

# Faults, returned in place of a position.
MALFORMED, TOO_DEEP = -1, -2

Value: TypeAlias = "int | bytes | list[Value] | dict[int, Value] | None"

_LONGEST_INTEGER = 10


@kernel
def integer(data: bytes, at: int) -> tuple[int, int]:
    """The integer at `at`, and the position after it. Its lowest bit is the sign."""
    byte = data[at]
    negative = byte & 1
    value = (byte >> 1) & 0x3F
    shift = 6
    while byte & 0x80:
        at += 1
        byte = data[at]
        value |= (byte & 0x7F) << shift
        shift += 7
    return -value if negative else value, at + 1


@kernel
def _holds_integer(data: bytes, at: int) -> bool:
    stop = min(at + _LONGEST_INTEGER, len(data))
    while at < stop and data[at] & 0x80:
        at += 1
    return at < stop


@kernel
def skip(data: bytes, at: int, stack: NDArray[np.int64]) -> int:
    """The position after the value at `at`, or a fault. `stack` comes from `new_stack`."""
    depth = 0
    left, numbered = 1, 0  # Values to come at this depth; whether a number precedes each.
    while left or depth:
        if not left:
            depth -= 1
            left, numbered = stack[depth, 0], stack[depth, 1]
            continue
        left -= 1
        if numbered:
            if not _holds_integer(data, at):
                return MALFORMED
            at = integer(data, at)[1]
        if at + 1 >= len(data):
            return MALFORMED
        kind = data[at]
        at += 1
        inner = 0
        if kind == OPTIONAL:
            inner = 1 if data[at] else 0
            at += 1
        elif kind == CHOICE:
            inner = 1
        elif BYTE <= kind <= EIGHT_BYTES:
            at += 1 if kind == BYTE else 4 if kind == FOUR_BYTES else 8
        elif kind > INTEGER or not _holds_integer(data, at):
            return MALFORMED
        else:
            count, at = integer(data, at)
            if kind == INTEGER:
                continue
            if not 0 <= count <= 8 * len(data):
                return MALFORMED
            if kind == BLOB:
                at += count
            elif kind == BITS:
                at += (count + 7) // 8
            else:
                inner = count
        if inner:
            if depth == len(stack):
                return TOO_DEEP
            stack[depth, 0], stack[depth, 1] = left, numbered
            depth += 1
            left, numbered = inner, 1 if kind == STRUCT else 1 if kind == CHOICE else 0
    return at if at <= len(data) else MALFORMED


def new_stack() -> NDArray[np.int64]:
    return np.empty((MAX_NESTING, 2), np.int64)


def refusal(fault: int, part: str) -> ReplayError:
    if fault == TOO_DEEP:
        return ReplayError(f"the replay is over a limit: {part} nested over {MAX_NESTING} deep")
    return damaged(f"its {part} cannot be decoded")


def decode(data: bytes, part: str) -> Value:
    """The first value in `data`. A struct or a choice becomes a dict by field number."""
    end = skip(data, 0, new_stack())
    if end < 0:
        raise refusal(end, part)
    return _value(data, 0)[0]


def _value(data: bytes, at: int) -> tuple[Value, int]:
    kind, at = data[at], at + 1
    if kind == OPTIONAL:
        return _value(data, at + 1) if data[at] else (None, at + 1)
    if kind == BYTE:
        return data[at], at + 1
    if kind in (FOUR_BYTES, EIGHT_BYTES):
        end = at + (4 if kind == FOUR_BYTES else 8)
        return data[at:end], end
    count, at = (1, at) if kind == CHOICE else integer(data, at)
    if kind == INTEGER:
        return count, at
    if kind in (BLOB, BITS):
        end = at + (count if kind == BLOB else (count + 7) // 8)
        return data[at:end], end
    fields: dict[int, Value] = {}
    for place in range(count):
        number, at = (place, at) if kind == ARRAY else integer(data, at)
        fields[number], at = _value(data, at)
    return list(fields.values()) if kind == ARRAY else fields, at


def field(value: Value, number: int) -> Value:
    return value.get(number) if isinstance(value, dict) else None


def number_field(value: Value, number: int) -> int:
    """An integer field; 0 where it is absent."""
    found = field(value, number)
    return found if isinstance(found, int) else 0


def text_field(value: Value, number: int) -> str:
    """A text field; empty where it is absent."""
    found = field(value, number)
    return found.decode("utf-8", "replace") if isinstance(found, bytes) else ""
