"""The kinds of channel. Each turns the game's own values into numbers from 0 to 1, and back."""

import hashlib
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

import numpy as np

from famml_core.arrays import Floats
from famml_core.art.kernels import UNKNOWN
from famml_core.schema.rules import Range

CUES_KEPT = 4096
"""Games repeat their values, so a channel keeps the codes of this many."""
VALUES_NAMED = 20
"""An error lists no more of a channel's values than this."""


class Channel(ABC):
    """One named attribute of an event. `None`, or a masked value, is unknown."""

    def __init__(self, name: str, size: int) -> None:
        self.name, self.size = name, size
        self._cues: dict[Any, Floats] = {}

    def code(self, column: Any) -> Floats:
        """Complement-code a column of values, one row each."""
        values = column.tolist() if isinstance(column, np.ndarray) else column
        rows: dict[Any, int] = {}
        index = [rows.setdefault(self.plain(value), len(rows)) for value in values]
        cues = np.array([self.cue(value) for value in rows], np.float32)
        return cues.reshape(-1, 2 * self.size)[index]

    def cue(self, value: Any) -> Floats:
        """Complement-code one value. The array is shared: do not change it."""
        try:
            return self._cues[value]
        except (KeyError, TypeError):
            value = self.plain(value)
        if value in self._cues:
            return self._cues[value]
        if len(self._cues) == CUES_KEPT:
            self._cues.clear()
        if value is None:
            cue = np.full(2 * self.size, UNKNOWN, np.float32)
        else:
            point = self.scale(value)
            cue = _coded(point, point)
        self._cues[value] = cue
        return cue

    def plain(self, value: Any) -> Any:
        """The value in a form that can be a key."""
        try:
            hash(value)
        except TypeError:
            self.refuse(f"expected one value, not {value!r}")
        return value

    def admits(self, value: Any) -> bool:
        """Whether this channel can hold the value."""
        try:
            self.cue(value)
        except ValueError:
            return False
        return True

    def refuse(self, reason: str) -> NoReturn:
        raise ValueError(f"channel {self.name}: {reason}") from None

    @abstractmethod
    def scale(self, value: Any) -> Any:
        """One known value as `size` numbers from 0 to 1."""

    def box(self, term: Any) -> Floats:
        """Code a term of a rule; `None` means "don't care"."""
        return np.maximum(self.cue(term), 0)

    @abstractmethod
    def term(self, low: Floats, high: Floats) -> Any:
        """A node's box as a term of a rule; `None` if it does not care."""

    @abstractmethod
    def value(self, low: Floats, high: Floats) -> Any:
        """The one value that stands for a node's box."""


class Number(Channel):
    """A quantity from `low` to `high`. With `clip`, a value past an end counts as that end."""

    def __init__(
        self, name: str, low: float, high: float, *, whole: bool = False, clip: bool = False
    ) -> None:
        super().__init__(name, 1)
        if not -math.inf < low < high < math.inf:
            self.refuse(f"{low} to {high} is not a finite range")
        self.low, self.high, self.whole, self.clip = low, high, whole, clip
        # Weights are float32, so about six digits of the range are real.
        self._digits = 0 if whole else 5 - math.ceil(math.log10(high - low))

    def code(self, column: Any) -> Floats:
        if not isinstance(column, np.ndarray) or column.dtype == object or column.ndim != 1:
            return super().code(column)
        point = self.scale(np.ma.filled(column, self.low)).T
        cues = _coded(point, point)
        cues[np.ma.getmaskarray(column)] = UNKNOWN
        return cues

    def scale(self, value: Any) -> Any:
        # A bot senses new numbers at every step, and NumPy's checks cost ten times the division.
        if type(value) in (int, float) and self.low <= value <= self.high:
            return np.array([(value - self.low) / (self.high - self.low)])
        given = np.array([value])
        if given.dtype.kind not in "biuf" or (given.ndim > 1 and not isinstance(value, np.ndarray)):
            self.refuse(f"expected a number, not {value!r}")
        point = (given.astype(np.float64) - self.low) / (self.high - self.low)
        if self.clip:
            point = np.minimum(np.maximum(point, 0), 1)
        fits = (point >= 0) & (point <= 1)
        if not fits.all():
            self.refuse(f"values must be from {self.low} to {self.high}, not {given[~fits][0]}")
        return point

    def box(self, term: Any) -> Floats:
        if not isinstance(term, tuple | list):
            return super().box(term)
        if len(term) != 2:
            self.refuse(f"a range has two ends, not {term!r}")
        low, high = term
        ends = (
            self.scale(self.low if low is None else low),
            self.scale(self.high if high is None else high),
        )
        if ends[0] > ends[1]:
            self.refuse(f"the range {low} to {high} is empty")
        return _coded(*ends)

    def term(self, low: Floats, high: Floats) -> Range | None:
        ends = Range(self._unscale(low[0]), self._unscale(high[0]))
        if ends.low == ends.high and not self.clip:
            return ends
        ends = Range(ends.low if low[0] > 0 else None, ends.high if high[0] < 1 else None)
        return None if ends == (None, None) else ends

    def value(self, low: Floats, high: Floats) -> float:
        return self._unscale((low[0] + high[0]) / 2)

    def _unscale(self, point: Any) -> float:
        value = round(self.low + float(point) * (self.high - self.low), max(self._digits, 0))
        return int(value) if value.is_integer() else value


class _Listed(Channel):
    """A channel with one attribute for each of a fixed list of values."""

    def __init__(self, name: str, values: Iterable[Any]) -> None:
        self.values = tuple(values)
        super().__init__(name, len(self.values))
        self._places = {value: place for place, value in enumerate(self.values)}
        if not self.values or len(self._places) < len(self.values):
            self.refuse("list one value or more, each once")

    def place(self, value: Any) -> int:
        """Where a value stands in `values`."""
        try:
            return self._places[value]
        except (KeyError, TypeError):
            more = ", ..." if self.size > VALUES_NAMED else ""
            named = ", ".join(map(str, self.values[:VALUES_NAMED]))
            self.refuse(f"{value!r} is not one of {named}{more}")

    def _marks(self, values: Iterable[Any]) -> Floats:
        marks = np.zeros(self.size, np.float32)
        marks[[self.place(value) for value in values]] = 1
        return marks

    def _marked(self, marks: Any) -> tuple[Any, ...]:
        return tuple(self.values[place] for place in np.flatnonzero(marks))


class Symbol(_Listed):
    """One of a fixed list of values, such as a weapon or an action."""

    def scale(self, value: Any) -> Floats:
        return self._marks([value])

    def box(self, term: Any) -> Floats:
        if not isinstance(term, tuple | list | set | frozenset) or term in self.values:
            return super().box(term)
        allowed = self._marks(term)
        if not allowed.any():
            self.refuse("a rule must allow at least one value")
        return _coded(allowed * (allowed.sum() == 1), allowed)

    def term(self, low: Floats, high: Floats) -> Any:
        allowed = self._marked(high >= high.max() / 2)
        if len(allowed) == 1:
            return allowed[0]
        return allowed if len(allowed) < self.size else None

    def value(self, low: Floats, high: Floats) -> Any:
        return self.values[int((low + high).argmax())]


class Flags(_Listed):
    """Any subset of a fixed list, such as the buildings that stand.

    In a rule, a set means "at least these"; a mapping to true or false can also rule some out.
    """

    def plain(self, value: Any) -> Any:
        if value is not None and (isinstance(value, str) or not isinstance(value, Iterable)):
            self.refuse(f"expected a set of names, not {value!r}")
        return None if value is None else frozenset(value)

    def scale(self, value: Any) -> Floats:
        return self._marks(value)

    def box(self, term: Any) -> Floats:
        wanted = term if isinstance(term, Mapping) else dict.fromkeys(self.plain(term) or (), True)
        present = self._marks(flag for flag in wanted if wanted[flag])
        return _coded(present, 1 - self._marks(flag for flag in wanted if not wanted[flag]))

    def term(self, low: Floats, high: Floats) -> dict[Any, bool] | None:
        present = dict.fromkeys(self._marked(low > 0.5), True)
        return present | dict.fromkeys(self._marked(high < 0.5), False) or None

    def value(self, low: Floats, high: Floats) -> frozenset[Any]:
        return frozenset(self._marked(low + high > 1))


class Name(Channel):
    """Any text, for when the values cannot be listed in advance. It matches exactly or not at all.

    The code is a 48-bit hash, so it is the same in every process. The text behind it is kept only
    for what is learned or stated, through `code` and `box`; a query leaves nothing behind.
    """

    LEVELS = 4096

    def __init__(self, name: str) -> None:
        super().__init__(name, 4)
        self._spelled: dict[bytes, str] = {}

    def scale(self, value: Any) -> Any:
        if not isinstance(value, str):
            self.refuse(f"expected text, not {value!r}")
        digest = hashlib.blake2b(value.encode(errors="replace"), digest_size=8).digest()
        return np.frombuffer(digest, "<u2") % self.LEVELS / self.LEVELS

    def code(self, column: Any) -> Floats:
        cues = super().code(column)
        for text in set(column.tolist() if isinstance(column, np.ndarray) else column) - {None}:
            self._spelled[self.cue(text)[: self.size].tobytes()] = str(text)
        return cues

    def box(self, term: Any) -> Floats:
        self.code([term])
        return super().box(term)

    def term(self, low: Floats, high: Floats) -> str | None:
        if (low != high).any():
            return None
        return self._spelled[np.asarray(low, np.float32).tobytes()]

    def value(self, low: Floats, high: Floats) -> str | None:
        return self.term(low, high)


def _coded(low: Any, high: Any) -> Floats:
    low, high = np.asarray(low, np.float32), np.asarray(high, np.float32)
    return np.concatenate([low, 1 - high], axis=-1)
