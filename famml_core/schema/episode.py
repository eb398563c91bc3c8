"""An episode: the events of one match or trial, in order."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from famml_core.arrays import Doubles
from famml_core.schema import Event, Events


class Table(Mapping[str, Any]):
    """Columns that have a quicker way to their rows than to convert each column."""

    @abstractmethod
    def rows(self) -> Iterator[dict[str, Any]]: ...

    @abstractmethod
    def listed(self, name: str) -> list[Any]:
        """A column as plain values, all `None` if there is no such column. Do not change it."""

    def numbers(self, name: str) -> Doubles:
        return np.array(self.listed(name), np.float64)


class Rows(Table):
    """Events that were played back already, so that each has every channel."""

    def __init__(self, rows: Sequence[dict[str, Any]]) -> None:
        self._rows, self._names = rows, rows[0] if rows else {}

    def rows(self) -> Iterator[dict[str, Any]]:
        return map(dict.copy, self._rows)

    def listed(self, name: str) -> list[Any]:
        return [row.get(name) for row in self._rows]

    def __getitem__(self, name: str) -> list[Any]:
        if name not in self._names:
            raise KeyError(name)
        return self.listed(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


@dataclass(frozen=True)
class Episode:
    """One match or trial: its `events` as a column for each channel, and where they come from.

    Iterating gives the events one by one, each as a dictionary. A channel that is absent or `None`
    is unknown.
    """

    id: str
    events: Events
    engine: str = ""
    version: str = ""
    about: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, id: str, events: Iterable[Event], **origin: Any) -> "Episode":
        """Make an episode from single events."""
        rows = list(events)
        names = dict.fromkeys(name for row in rows for name in row)
        return cls(id, {name: [row.get(name) for row in rows] for name in names}, **origin)

    def column(self, name: str) -> Sequence[Any]:
        """One channel's value in each event; `None` where it is unknown."""
        if isinstance(self.events, Table):
            return self.events.listed(name)
        column = self.events[name] if name in self.events else [None] * len(self)
        return cast(Sequence[Any], column.tolist() if isinstance(column, np.ndarray) else column)

    def numbers(self, name: str) -> Doubles:
        """The same of a number, with NaN where it is unknown."""
        if isinstance(self.events, Table):
            return self.events.numbers(name)
        return np.array(self.column(name), np.float64)

    def select(self, *names: str) -> Iterator[tuple[Any, ...]]:
        """Each event's values of some channels, which is far quicker than playing it back whole."""
        return zip(*map(self.column, names), strict=True)

    def __len__(self) -> int:
        return next((len(column) for column in self.events.values()), 0)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        if isinstance(self.events, Table):
            return self.events.rows()
        names = list(self.events)
        columns = (c.tolist() if isinstance(c, np.ndarray) else c for c in self.events.values())
        return (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))
