"""A `map` whose calls run side by side, and whose results come in order."""

import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from itertools import islice
from typing import Any, TypeVar

from replay_store.files import StoreError

Item = TypeVar("Item")

Spread = Callable[[Callable[[Any], Any], Iterable[Any]], Generator[Any, None, None]]

MOST_PROCESSES = 16
"""More would only wait for the one that takes in their results."""


def in_order(
    pool: Executor, workers: int, work: Callable[[Any], Item], items: Iterable[Any]
) -> Generator[Item, None, None]:
    """Unlike the pool's own `map`, it runs only a little ahead, so memory does not fill."""
    running: deque[Future[Item]] = deque()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for each in running:
            each.cancel()


def on_all_cores(work: Callable[[Any], Item], items: Iterable[Any]) -> Generator[Item, None, None]:
    """In processes. Without fork, a script that calls it needs `if __name__ == "__main__"`."""
    from concurrent.futures import ProcessPoolExecutor

    workers = min(os.cpu_count() or 1, MOST_PROCESSES)
    try:
        with ProcessPoolExecutor(workers, initializer=_serve_parent) as pool:
            yield from in_order(pool, workers, work, items)
    except BrokenExecutor as error:
        raise StoreError("a worker process was killed, perhaps for lack of memory") from error


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def _serve_parent() -> None:
    """Ctrl-C is the parent's to handle. A worker that outlived it would hold its locks for ever."""
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
