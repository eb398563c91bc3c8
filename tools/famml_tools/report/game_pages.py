"""The page of each episode, made on several cores when there are many."""

import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

from famml_bots.game import games
from famml_tools.report.packs import pack
from replay_store import Store, latest

PACKS_A_WORKER = 6
"""A worker loads the memory for itself, which pays only if it has so many packs to make."""
MOST_WORKERS = 8


class Batch(NamedTuple):
    """Episodes of one game, for one pack."""

    game: str
    home: Path
    """Where they are kept, which in a tournament is not the report's home."""
    paths: Sequence[Path]


class Packed(NamedTuple):
    ids: list[str]
    text: str
    warnings: list[str]


class GamePages:
    """Reads each game's memory from a home, once, when it is first needed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.memory = cache(self._memory)

    def packed(self, batches: Sequence[Batch], workers: int) -> Iterator[Packed]:
        workers = min(workers, len(batches) // PACKS_A_WORKER, MOST_WORKERS)
        if workers < 2:
            yield from map(self.pack, batches)
            return
        pool = ProcessPoolExecutor(
            workers,
            get_context("spawn"),
            initializer=signal.signal,
            initargs=(signal.SIGINT, signal.SIG_IGN),  # Ctrl-C is for this process to report.
        )
        try:
            yield from pool.map(_pack_in_worker, [self._store.home] * len(batches), batches)
        finally:
            pool.shutdown(cancel_futures=True)

    def pack(self, batch: Batch) -> Packed:
        game, memory, warnings = games()[batch.game], self.memory(batch.game), list[str]()
        episodes = Store(batch.home, warnings.append).tables(batch.paths)
        pages = {header.id: [*game.page(memory, header, events)] for header, events in episodes}
        return Packed([*pages], pack(pages), warnings)

    def _memory(self, game: str) -> Any:
        return latest(self._store, games()[game].memory).memory


@cache
def _pages_of(home: Path) -> GamePages:
    return GamePages(Store(home, lambda warning: None))  # The first process has told of the home.


def _pack_in_worker(home: Path, batch: Batch) -> Packed:
    return _pages_of(home).pack(batch)
