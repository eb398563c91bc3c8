"""Events as one table of plain numbers, for the memories that keep them as they were."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from famml_core.arrays import Doubles
from famml_core.schema import Events, Schema
from famml_core.schema.channels import CUES_KEPT, Channel, Flags, Name, Number, Symbol

PLACES = float(Name.LEVELS) ** -np.arange(4)
"""Joins the four parts of a name's code into one number below 1, without rounding."""


class Feature(NamedTuple):
    """A row of the table: a whole channel, or one flag of it."""

    channel: Channel
    flag: Any = None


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
        given, count = self.schema.columns(events) if events else ({}, 0)
        for name, column in given.items():
            if getattr(column, "ndim", 1) != 1:
                self.schema[name].refuse(f"expected a column of values, not {column!r}")
        if len(self._texts) > self._room:
            self._drop_texts()
        table = np.full((len(self.features), count), np.nan)
        for name, column in given.items() if count else ():
            channel = self.schema[name]
            packer = _numbers if isinstance(channel, Number) else self._codes
            table[self.rows[name]] = packer(channel, column)
        return table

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
                self._codes(self.schema[name], texts)

    def _codes(self, channel: Channel, column: Any) -> Doubles:
        distinct: dict[Any, int] = {}
        listed = column.tolist() if isinstance(column, np.ndarray) else column
        index = [distinct.setdefault(channel.plain(value), len(distinct)) for value in listed]
        points = np.array([channel.cue(value)[: channel.size] for value in distinct], np.float64)
        if isinstance(channel, Flags):
            codes = points.T
        elif isinstance(channel, Name):
            codes = np.array([points @ PLACES])
            spelled = zip(codes[0].tolist(), distinct, strict=True)
            self._texts |= {code: str(text) for code, text in spelled if text is not None}
        else:
            codes = np.array([points.argmax(axis=1)])
        packed: Doubles = np.where(points[:, 0] < 0, np.nan, codes)[:, index]
        return packed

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


def _numbers(channel: Channel, column: Any) -> Doubles:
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
