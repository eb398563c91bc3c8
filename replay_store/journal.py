"""A running match: events appended to an Arrow IPC stream, which stays readable if cut off."""

import time
import zlib
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self

import pyarrow as pa

from famml_core import Schema
from famml_core.schema import Event
from replay_store.columns import arrow_schema, cell
from replay_store.files import KEY, make_folder, reading, replacing, stamp, stamped
from replay_store.header import Header

if TYPE_CHECKING:
    from filelock import FileLock

FLUSH_SECONDS = 1.0
FLUSH_EVENTS = 64
CHECKSUM = pa.field("famml_crc32", pa.uint32())
"""The last column holds that of the batch's other columns, and the metadata that of the header."""


class Journal:
    """Records one match. Leaving the `with` block without `finish` keeps it as interrupted.

    The file is a copy of the events, against the death of this process. It is written through
    `attempt`, which bears a fault of the disk: then the copy stops, and the match goes on.

    It holds a lock while it lives. The system frees that when the process dies, which is how
    another process knows that the journal is abandoned.
    """

    def __init__(
        self,
        path: Path,
        header: Header,
        schema: Schema,
        add: Callable[[Header, pa.Table], Header],
        attempt: Callable[[Callable[[], None]], None],
    ) -> None:
        self.header, self._path, self._schema = header, path, schema
        self._add, self._attempt = add, attempt
        self._columns = arrow_schema(schema).with_metadata(stamp(vars(header)))
        self._row = pa.struct(self._columns)
        self._events: list[Event] = []
        self._copied, self._flushed, self._finished = 0, time.monotonic(), False
        self._lock = lock_of(path)
        self._file: BinaryIO | None = None
        self._writer = ThreadPoolExecutor(1, "journal")
        self._writing: Future[None] | None = None
        attempt(self._start_copying)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Keep the match as interrupted, unless it is finished."""
        if not self._finished:
            self.finish(status="interrupted")

    def append(self, event: Event) -> None:
        """Add an event. One that does not fit the schema is refused, and the journal goes on."""
        self._schema.expect(event)
        known = ((name, value) for name, value in event.items() if value is not None)
        self._events.append({name: cell(self._schema[name], value) for name, value in known})
        waiting = len(self._events) - self._copied
        if waiting >= FLUSH_EVENTS or time.monotonic() - self._flushed >= FLUSH_SECONDS:
            self.flush_soon()

    def flush(self) -> None:
        """Hand the waiting events to the system, where they outlive this process."""
        if self._writing:
            self._writing.result()
        self._attempt(self._next_copy())

    def flush_soon(self) -> None:
        """Flush in another thread, so that a step of the match never waits for the disk."""
        self._writing = self._writer.submit(self._attempt, self._next_copy())

    def finish(self, **known: Any) -> Header:
        """Turn the journal into an episode, with what is now known of its header: the `result`.

        If that fails, the copy stays, and becomes an interrupted episode when there is room.
        """
        if self._finished:
            raise ValueError(f"the match {self.header.id} is finished already")
        self.header, self._finished = replace(self.header, **known), True
        try:
            self.flush()
            self._stop_copying()
            self.header = self._add(self.header, pa.table(self._batch(self._events)))
            with suppress(OSError):  # One that stays is removed when the home is next opened.
                self._path.unlink()
        finally:
            self._writer.shutdown()
            self._events.clear()
            release(self._lock)
        return self.header

    def _batch(self, events: list[Event]) -> pa.RecordBatch:
        return pa.RecordBatch.from_struct_array(pa.array(events, self._row))

    def _start_copying(self) -> None:
        make_folder(self._path.parent)
        self._lock.acquire()
        with replacing(self._path) as file:
            seal = {CHECKSUM.name: str(_schema_checksum(self._columns))}
            file.write(
                self._columns.append(CHECKSUM)
                .with_metadata(self._columns.metadata | seal)
                .serialize()
            )
        self._file = self._path.open("ab")

    def _next_copy(self) -> Callable[[], None]:
        waiting = self._events[self._copied :]
        self._copied, self._flushed = len(self._events), time.monotonic()
        return partial(self._copy, waiting)

    def _copy(self, events: list[Event]) -> None:
        try:
            if self._file and events:
                batch = self._batch(events)
                seal = pa.repeat(
                    pa.scalar(zlib.crc32(batch.serialize()), CHECKSUM.type), len(batch)
                )
                self._file.write(batch.append_column(CHECKSUM, seal).serialize())
                self._file.flush()
        except OSError:
            self._stop_copying()
            raise

    def _stop_copying(self) -> None:
        if self._file:
            with suppress(OSError):  # Closing tries a failed write again.
                self._file.close()
        self._file = None


def read_journal(path: Path) -> tuple[Header, pa.Table, bool]:
    """A journal's batches up to the first that is not sound, and whether it only ends early."""
    with reading(path):
        stream = pa.ipc.open_stream(data := pa.BufferReader(path.read_bytes()))
        shape, seal = stream.schema, stream.schema.metadata.get(CHECKSUM.name.encode())
        fields = stamped(shape.metadata, path)
        if sealed := bool(seal or CHECKSUM.name in shape.names):  # Format 1 has no checksums.
            shape = shape.remove(len(shape) - 1).with_metadata({KEY: shape.metadata[KEY]})
            if seal != str(_schema_checksum(shape)).encode():
                raise ValueError("the checksum of its header is wrong")
        header = Header(**fields)
    batches, sound = [], True
    with suppress(OSError, pa.ArrowException):
        for batch in stream:
            batch.validate(full=True)
            events = batch.select(shape.names)
            if sealed and batch.columns[-1][:1].to_pylist() != [zlib.crc32(events.serialize())]:
                sound = False
                break
            batches.append(events)
    events = pa.Table.from_batches(batches, shape).combine_chunks()
    return header, events, sound and not any(data.read())  # A power cut may leave zeros.


def _schema_checksum(shape: pa.Schema) -> int:
    return zlib.crc32(shape.metadata[KEY] + " ".join(shape.names).encode())


def lock_of(file: Path) -> "FileLock":
    from filelock import FileLock  # It is slow to import, and a reader needs no lock.

    return FileLock(file.with_suffix(".lock"), thread_local=False)


def release(lock: "FileLock") -> None:
    lock.release()
    with suppress(OSError):  # On Windows, another process may be trying the lock just now.
        Path(lock.lock_file).unlink()
