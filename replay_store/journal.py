"""A running match: events appended to an Arrow IPC stream, which stays readable if cut off."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
from filelock import FileLock

from famml_core import Schema
from famml_core.schema import Event
from replay_store.columns import arrow_schema, cell
from replay_store.files import reading, replacing, stamp, stamped
from replay_store.header import Header

FLUSH_SECONDS = 1.0
FLUSH_EVENTS = 64


class Journal:
    """Records one match. Leaving the `with` block without `finish` keeps it as interrupted.

    It holds a lock while it lives. The system frees that when the process dies, which is how
    another process knows that the journal is abandoned.
    """

    def __init__(
        self, path: Path, header: Header, schema: Schema, add: Callable[[Header, pa.Table], Header]
    ) -> None:
        self.header, self._path, self._schema, self._add = header, path, schema, add
        self._columns = arrow_schema(schema).with_metadata(stamp(vars(header)))
        self._row = pa.struct(self._columns)
        self._waiting: list[Event] = []
        self._flushed = time.monotonic()
        path.parent.mkdir(parents=True, exist_ok=True)
        self._lock = lock_of(path)
        self._lock.acquire()
        with replacing(path) as file:
            file.write(self._columns.serialize())
        self._file = path.open("ab")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Keep the match as interrupted, unless it is finished."""
        if not self._file.closed:
            self.finish(status="interrupted")

    def append(self, event: Event) -> None:
        """Add an event. One that does not fit the schema is refused, and the journal goes on."""
        self._schema.expect(event)
        known = ((name, value) for name, value in event.items() if value is not None)
        self._waiting.append({name: cell(self._schema[name], value) for name, value in known})
        if len(self._waiting) >= FLUSH_EVENTS or time.monotonic() - self._flushed >= FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        """Hand the waiting events to the system, where they outlive this process."""
        if self._waiting:
            rows, self._waiting = pa.array(self._waiting, self._row), []
            self._file.write(pa.RecordBatch.from_struct_array(rows).serialize())
            self._file.flush()
        self._flushed = time.monotonic()

    def finish(self, **known: Any) -> Header:
        """Turn the journal into an episode, with what is now known of its header: the `result`."""
        try:
            with self._file:
                self.flush()
            self.header = self._add(replace(self.header, **known), read_journal(self._path)[1])
            self._path.unlink()
        finally:
            release(self._lock)
        return self.header


def read_journal(path: Path) -> tuple[Header, pa.Table]:
    """Every whole batch of a journal."""
    with reading(path):
        stream = pa.ipc.open_stream(path.read_bytes())
        header = Header(**stamped(stream.schema.metadata, path))
    batches = []
    with suppress(OSError, pa.ArrowException):  # The last batch may have been cut off.
        for batch in stream:
            batch.validate(full=True)
            batches.append(batch)
    return header, pa.Table.from_batches(batches, stream.schema).combine_chunks()


def lock_of(journal: Path) -> FileLock:
    return FileLock(journal.with_suffix(".lock"), thread_local=False)


def release(lock: FileLock) -> None:
    lock.release()
    with suppress(OSError):  # On Windows, another process may be trying the lock just now.
        Path(lock.lock_file).unlink()
