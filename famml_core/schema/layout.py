"""Events as one table of plain numbers, for the memories that keep them as they were."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from famml_core.arrays import Doubles
from famml_core.schema import Events, Schema
from famml_core.schema.channels import CUES_KEPT, Channel, Flags, Name, Number, Symbol

PLACES = float(Name.LEVELS) ** -np.arange(4)
"""Joins the four parts of a name's code into one number below 1, without rounding."""
_PLAIN = {int, float, bool, type(None)}


class Feature(NamedTuple):
    """A row of the table: a whole channel, or one flag of it."""

    channel: Channel
    flag: Any = None


class Packed(NamedTuple):
    table: Doubles
    texts: dict[float, str]
    """Behind the codes of its names."""


class Layout:
    """One row a feature and one column an event; NaN is unknown.

    A number stays in its own units, a symbol is its place, a flag 0 or 1, and a name its hash.
    `held` gives a row of all that the memory still holds; the text of other names is let go.
    """

    def __init__(self, schema: Schema, held: Callable[[int], Doubles]) -> None:
        self.schema, self._held = schema, held
        self._texts: dict[float, str] = {}
        self._room = CUES_KEPT
        self.features: list[Feature] = []
        self.rows: dict[str, slice] = {}
        for name, channel in schema.items():
            if not isinstance(channel, Number | Symbol | Flags | Name):
                channel.refuse("expected a Number, Symbol, Flags or Name")
            flags = channel.values if isinstance(channel, Flags) else [None]
            self.rows[name] = slice(len(self.features), len(self.features) + len(flags))
            self.features += [Feature(channel, flag) for flag in flags]

    def pack(self, events: Events) -> Doubles:
        """Check columns of events and make a table of them."""
        return self.admit(self.packed(events))

    def packed(self, events: Events) -> Packed:
        """The half of `pack` that any layout of this schema can do, in any process."""
        given, count = self.schema.columns(events) if events else ({}, 0)
        for name, column in given.items():
            if getattr(column, "ndim", 1) != 1:
                self.schema[name].refuse(f"expected a column of values, not {column!r}")
        packed = Packed(np.full((len(self.features), count), np.nan), {})
        for name, column in given.items() if count else ():
            channel, rows = self.schema[name], self.rows[name]
            if isinstance(channel, Number):
                packed.table[rows] = _numbers(channel, column)
            else:
                packed.table[rows] = _codes(channel, column, packed.texts)
        return packed

    def admit(self, packed: Packed) -> Doubles:
        """The other half: keep the text of its names."""
        if len(self._texts) > self._room:
            self._drop_texts()
        self._texts |= packed.texts
        return packed.table

    def unpack(self, table: Doubles) -> dict[str, list[Any]]:
        """The columns of events that a table was made from."""
        return {
            name: [self.value(name, *codes) for codes in table[rows].T.tolist()]
            for name, rows in self.rows.items()
        }

    def value(self, name: str, *codes: float) -> Any:
        """What a channel's features stand for."""
        channel, code = self.schema[name], codes[0]
        if code != code:
            return None
        if isinstance(channel, Symbol):
            return channel.values[int(code)]
        if isinstance(channel, Flags):
            return frozenset(flag for flag, on in zip(channel.values, codes, strict=True) if on)
        if isinstance(channel, Number):
            return int(code) if channel.whole and code.is_integer() else code
        return self._texts[code]

    def names(self, name: str) -> list[str]:
        """The texts that the memory holds in a `Name` channel."""
        return [self._texts[code] for code in self._used(name)]

    def describe(self) -> dict[str, Any]:
        """What another process needs to read what is held: the features, and the text of names."""
        names = {name: self.names(name) for name in self.schema.texts}
        return {"channels": self._outline(), "names": names}

    def adopt(self, description: Mapping[str, Any]) -> None:
        """Get ready to read a table that `describe` described."""
        if description["channels"] != self._outline():
            raise ValueError(f"the snapshot is not of these channels: {', '.join(self.schema)}")
        for name, texts in description["names"].items():
            if texts:
                _codes(self.schema[name], texts, self._texts)

    def _drop_texts(self) -> None:
        used = {code for name in self.schema.texts for code in self._used(name)}
        self._texts = {code: text for code, text in self._texts.items() if code in used}
        self._room = 2 * len(self._texts) + CUES_KEPT

    def _used(self, name: str) -> list[float]:
        return [code for code in np.unique(self._held(self.rows[name].start)) if code == code]

    def _outline(self) -> list[list[str]]:
        return [
            [name, type(channel).__name__, *map(str, getattr(channel, "values", ()))]
            for name, channel in self.schema.items()
        ]


def _codes(channel: Channel, column: Any, texts: dict[float, str]) -> Doubles:
    """[flag, event], or one row. The text of each name goes into `texts`."""
    listed = column.tolist() if isinstance(column, np.ndarray) else column
    if isinstance(channel, Flags):
        listed = [*map(channel.plain, listed)]
    try:
        distinct = dict.fromkeys(listed)
    except TypeError:
        distinct = dict.fromkeys(map(channel.plain, listed))  # It says which value is at fault.
    codes = {value: _code(channel, value) for value in distinct}
    if isinstance(channel, Name):
        texts |= {code: str(text) for text, code in codes.items() if text is not None}
    return np.array([*map(codes.__getitem__, listed)]).T


@lru_cache(CUES_KEPT)
def _code(channel: Channel, value: Any) -> Any:
    """One number, or one for each flag."""
    point = channel.cue(value)[: channel.size].astype(np.float64)
    if isinstance(channel, Flags):
        return np.where(point < 0, np.nan, point)
    if value is None:
        return np.nan
    return float(point @ PLACES if isinstance(channel, Name) else point.argmax())


def _numbers(channel: Number, column: Any) -> Doubles:
    if (numbers := _sound_numbers(channel, column)) is not None:
        return numbers
    if isinstance(column, np.ndarray) and column.dtype != object:
        known, values = ~np.ma.getmaskarray(column), np.ma.compressed(column)
    else:
        listed = column.tolist() if isinstance(column, np.ndarray) else column
        known = np.array([value is not None for value in listed])
        values = np.array([channel.plain(value) for value in listed if value is not None], object)
        for value in {type(value): value for value in values.flat}.values():
            channel.cue(value)
        if values.ndim > 1:
            channel.refuse(f"expected a number, not {values[0]!r}")
        values = values.astype(np.float64)
    channel.scale(values)
    numbers = np.full(len(known), np.nan)
    numbers[known] = values
    return numbers


def _sound_numbers(channel: Number, column: Any) -> Doubles | None:
    """At once, if the column is plain numbers within the channel's range, as nearly all are."""
    if type(column) is list and {*map(type, column)} <= _PLAIN:
        numbers, gaps = np.array(column, np.float64), column.count(None)
    elif isinstance(column, np.ndarray) and column.dtype.kind in "biuf":
        numbers, mask = np.array(column, np.float64), getattr(column, "mask", False)
        np.copyto(numbers, np.nan, where=mask)
        gaps = int(np.count_nonzero(mask))
    else:
        return None
    sound = (
        numbers == numbers if channel.clip else (numbers >= channel.low) & (numbers <= channel.high)
    )
    return numbers if np.count_nonzero(sound) + gaps == len(numbers) else None
