"""Bots on several machines learn from one another's finished episodes."""

import json
import queue
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from famml_bots.game import games
from famml_tools.errors import Usage
from famml_tools.live.link import LARGEST
from famml_tools.live.publishing import Live, topic
from replay_store import Header, Store, update
from replay_store.columns import arrow_schema, cell
from replay_store.episodes import read_episode

MOST_EVENTS, LARGEST_UNPACKED = 200_000, 64 << 20
WAITING_BYTES = 256 << 20
CATCH_UP_SECONDS = 1.0


class Sharing:
    """Call `offer` after a match and `collect` before the next. What arrives waits until then."""

    def __init__(
        self, live: Live, store: Store, game: str, warn: Callable[[str], object] = warnings.warn
    ) -> None:
        if live.link is None:
            raise Usage("sharing needs a broker: give --mqtt URL")
        self.store, self.game, self._link, self._warn = store, game, live.link, warn
        self._inbox: queue.SimpleQueue[tuple[str, bytes]] = queue.SimpleQueue()
        self._heard: set[int] = set()
        self._waiting = 0
        self._link.listen(f"episodes/{game}/+", self._hear)
        if self._link.connected.wait(CATCH_UP_SECONDS):  # A moment for what was shared before.
            time.sleep(CATCH_UP_SECONDS / 4)

    def offer(self, id: str) -> None:
        (path,) = self.store.find(id)
        self._link.post(topic("episodes", self.game, id), path.read_bytes())

    def collect(self) -> list[str]:
        """Store the new and sound episodes that have arrived, and give their ids."""
        known, taken = set(self.store.paths()), []
        self._waiting = 0
        while not self._inbox.empty():
            id, payload = self._inbox.get()
            if id in known:
                continue
            try:
                header, events = self._examine(id, payload)
            except Exception:  # Anyone may have sent anything.
                self._warn(f"Ignored a shared message that is not a sound episode: {id!r:.60}")
                continue
            known.add(self.store.add(header, events).id)
            taken.append(id)
        return taken

    def _hear(self, topic: str, payload: bytes) -> None:
        fits = 0 < len(payload) <= LARGEST and self._waiting < WAITING_BYTES
        if fits and (mark := hash((topic, payload))) not in self._heard:
            self._heard.add(mark)
            self._waiting += len(payload)
            self._inbox.put((topic.rpartition("/")[2], payload))

    def _examine(self, id: str, payload: bytes) -> tuple[Header, pa.Table]:
        """Raises unless it is a finished match of this game that a blank memory can learn from."""
        shape = pq.read_metadata(pa.BufferReader(payload))
        size = sum(shape.row_group(n).total_byte_size for n in range(shape.num_row_groups))
        _require(shape.num_rows <= MOST_EVENTS and size <= LARGEST_UNPACKED)
        schema = games()[self.game].events
        names = shape.schema.to_arrow_schema().names
        _require(names == [name for name in schema if name in names])
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch) / "offered"
            path.write_bytes(payload)
            header, events = read_episode(path)
            TypeAdapter(Header).validate_json(
                json.dumps(vars(header), allow_nan=False), strict=True
            )
            _require((header.id, header.game, header.kind) == (id, self.game, "play"))
            _require(header.status == "finished" and header.engine != "replay")
            _require(header.result in ("victory", "defeat", "tie"))
            _require(all(isinstance(player["name"], str) for player in header.players))
            # What an older famml recorded lacks the newer columns.
            every = [arrow_schema(schema).empty_table(), events]
            events = pa.concat_tables(every, promote_options="default")
            for name, channel in schema.items():
                for value in _distinct(events[name]):
                    cell(channel, value)
            trial = Store(Path(scratch) / "home")
            trial.add(header, events)
            learned = update(trial, games()[self.game].memory)
            _require(learned.new == 1)
            learned.memory.rules()
        return header, events


def _distinct(column: pa.ChunkedArray) -> list[object]:
    known = column.drop_null()
    return list((known if pa.types.is_list(known.type) else known.unique()).to_pylist())


def _require(holds: object) -> None:
    if not holds:
        raise ValueError("not a sound episode")
