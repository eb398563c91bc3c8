"""Working memory: the only place where the other memories meet."""

from collections.abc import Iterator, Mapping
from typing import Any

from famml_core.schema import Event, Schema


class WorkingMemory(Mapping[str, Any]):
    """One slot for each channel of a schema, and no more: the schema is its capacity.

    It reads like a dictionary of the slots that are known.
    """

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._slots: dict[str, Any] = {}

    def write(self, values: Event) -> None:
        """Fill slots; `None` empties one. If any value is refused, nothing changes."""
        self._check(values)
        self._slots.update(values)
        for name, value in values.items():
            if value is None:
                del self._slots[name]

    def sense(self, values: Event) -> None:
        """Replace everything with a new situation."""
        self._check(values)
        self._slots = {name: value for name, value in values.items() if value is not None}

    def copy(self) -> "WorkingMemory":
        twin = WorkingMemory(self.schema)
        twin._slots = self._slots.copy()
        return twin

    def get(self, name: str, default: Any = None) -> Any:
        return self._slots.get(name, default)

    def __getitem__(self, name: str) -> Any:
        return self._slots[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._slots)

    def __len__(self) -> int:
        return len(self._slots)

    def _check(self, values: Event) -> None:
        self.schema.expect(values)
        for name, value in values.items():
            self.schema[name].cue(value)
