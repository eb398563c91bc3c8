"""Working memory: the only place where the other memories meet."""

from collections.abc import Iterator, Mapping
from typing import Any

from famml_core.schema import Event, Schema
from famml_core.schema.channels import Flags


class WorkingMemory(Mapping[str, Any]):
    """What is known now: one slot for each channel of a schema, and no more.

    It reads like a dictionary of the slots that are known. NaN, a value out of range or a wrong
    shape raises a `ValueError` that names the channel.
    """

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._channels = dict(schema)
        self._slots: dict[str, Any] = {}

    def write(self, values: Event) -> None:
        """Fill slots; `None` empties one. If any value is refused, nothing changes."""
        self._slots = self._filled(self._slots.copy(), values)

    def sense(self, values: Event) -> None:
        """Replace everything with a new situation."""
        self._slots = self._filled({}, values)

    def known(self) -> dict[str, Any]:
        """The filled slots as they are now."""
        return self._slots.copy()

    def load(self, known: Event) -> None:
        """Return to what `known` gave, without checking it again."""
        self._slots = dict(known)

    def get(self, name: str, default: Any = None) -> Any:
        return self._slots.get(name, default)

    def __getitem__(self, name: str) -> Any:
        return self._slots[name]

    def __contains__(self, name: object) -> bool:
        return name in self._slots

    def __iter__(self) -> Iterator[str]:
        return iter(self._slots)

    def __len__(self) -> int:
        return len(self._slots)

    def _filled(self, slots: dict[str, Any], values: Event) -> dict[str, Any]:
        for name, value in values.items():
            if name not in self._channels:
                self.schema.expect([name])
            if value is None:
                slots.pop(name, None)
            else:
                channel = self._channels[name]
                # Flags are frozen, or the game could change them under a remembered step.
                slots[name] = channel.plain(value) if type(channel) is Flags else value
                channel.cue(slots[name])
        return slots
