"""A kind of event: named, typed channels in the game's own units."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from famml_core.arrays import Floats
from famml_core.schema.channels import CUES_KEPT, Channel, Name, Number

Event = Mapping[str, Any]
"""One value a channel. A channel that is absent or `None` is unknown."""
Events = Mapping[str, Any]
"""One column a channel, all of the same length."""
Setting = float | Mapping[str, float]


class Schema(Mapping[str, Channel]):
    """Describes events once, for working memory, the store, the networks and the printed rules.

    >>> from famml_core import Symbol
    >>> fight = Schema(Symbol("weapon", ["rocket", "shock"]), Number("distance", 0, 3000))
    >>> list(fight)
    ['weapon', 'distance']
    """

    def __init__(self, *channels: Channel) -> None:
        self.channels = channels
        self._named = {channel.name: channel for channel in channels}
        names = [channel.name for channel in channels]
        if twice := [name for name in self._named if names.count(name) > 1]:
            raise ValueError(f"channel {twice[0]}: a schema holds each name once")
        if not channels:
            raise ValueError("a schema needs at least one channel")
        self.sizes = [channel.size for channel in channels]
        self.texts = [channel.name for channel in channels if isinstance(channel, Name)]
        """The channels that hold any text."""
        self._cues: dict[tuple[Any, ...], Floats] = {}
        self._boxes: dict[Any, Floats] = {}

    def __getitem__(self, name: str) -> Channel:
        return self._named[name]

    def __contains__(self, name: object) -> bool:
        return name in self._named

    def __iter__(self) -> Iterator[str]:
        return iter(self._named)

    def __len__(self) -> int:
        return len(self.channels)

    def only(self, *names: str) -> "Schema":
        """Some of the channels, in the order given."""
        self.expect(names)
        return Schema(*(self[name] for name in names))

    def expect(self, names: Any) -> None:
        """Refuse names that are no channel of this schema."""
        for name in names:
            if name not in self._named:
                raise ValueError(f"there is no channel {name}; the channels are {', '.join(self)}")

    def expect_some(self, event: Event) -> None:
        """Refuse an event that says nothing about any channel, as one with misspelt names would."""
        for name in self._named:
            if event.get(name) is not None:
                return
        raise ValueError(f"expected a value for one of the channels {', '.join(self)}")

    def cue(self, event: Event) -> Floats:
        """Code one event, passing over values of other channels. Do not change the array."""
        values = tuple(map(event.get, self._named))
        try:
            return self._cues[values]
        except (KeyError, TypeError):
            cue = np.concatenate(list(map(Channel.cue, self.channels, values)))
        if len(self._cues) == CUES_KEPT:
            self._cues.clear()
        with suppress(TypeError):  # A mutable set of flags cannot be a key.
            self._cues[values] = cue
        return cue

    def columns(self, events: Events) -> tuple[dict[str, Any], int]:
        """The columns of these channels, and their one length. There must be some."""
        given = {name: events[name] for name in self if name in events}
        if not given:
            raise ValueError(f"the events have none of the channels {', '.join(self)}")
        first = next(iter(given))
        for name, column in given.items():
            if isinstance(column, str) or not hasattr(column, "__len__"):
                self[name].refuse(f"expected a column of values, not {column!r}")
            if len(column) != len(given[first]):
                self[name].refuse(f"{len(column)} values, but {first} has {len(given[first])}")
        return given, len(given[first])

    def code(self, events: Events) -> Floats:
        """Code columns of events, one row each."""
        given, rows = self.columns(events)
        parts = [
            channel.code(given[name]) if name in given else np.tile(channel.cue(None), (rows, 1))
            for name, channel in self.items()
        ]
        return np.hstack(parts)

    def box(self, terms: Event) -> Floats:
        """Code the terms of a rule. A channel that is left out does not matter."""
        self.expect(terms)
        return np.concatenate([self._box(each, terms.get(each.name)) for each in self.channels])

    def _box(self, channel: Channel, term: Any) -> Floats:
        """Rules that are stated anew in a match mostly repeat their terms."""
        with suppress(KeyError, TypeError):
            return self._boxes[channel.name, term]
        if len(self._boxes) == CUES_KEPT:
            self._boxes.clear()
        box = channel.box(term)
        with suppress(TypeError):
            self._boxes[channel.name, term] = box
        return box

    def terms(self, boxes: Any) -> dict[str, Any]:
        """A node's boxes as the terms of a rule, without those that do not matter."""
        terms = {name: self[name].term(*box) for name, box in zip(self, boxes, strict=True)}
        return {name: term for name, term in terms.items() if term is not None}

    def event(self, boxes: Any) -> dict[str, Any]:
        """The event at the centre of a node's boxes."""
        return {name: self[name].value(*box) for name, box in zip(self, boxes, strict=True)}

    def spellings(self, nodes: Iterable[Any]) -> dict[str, list[str]]:
        """The text behind the hashes in some nodes' boxes, for `spell` in another process."""
        events = [self.event(boxes) for boxes in nodes] if self.texts else []
        return {name: list(dict.fromkeys(event[name] for event in events)) for name in self.texts}

    def spell(self, spellings: Mapping[str, list[Any]]) -> None:
        for name, texts in spellings.items():
            self[name].code(texts)

    def each(self, setting: Setting) -> list[float]:
        """A vigilance or rate for each channel: 1 unless set.

        A single number sets the `Number` channels alone, since symbols have no "nearly".
        """
        if not isinstance(setting, Mapping):
            return [setting if isinstance(channel, Number) else 1.0 for channel in self.channels]
        self.expect(setting)
        for name, value in setting.items():
            if isinstance(self[name], Name) and value != 1:
                self[name].refuse("a name matches exactly or not at all, so its setting must be 1")
        return [setting.get(name, 1.0) for name in self]
