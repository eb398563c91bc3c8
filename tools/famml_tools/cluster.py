"""Work on a Dask cluster. Files cross as bytes, so no disk need be shared."""

import logging
import tempfile
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager, suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from famml_tools.errors import Failure
from famml_tools.plain_data import from_bytes, to_bytes
from replay_store import Store, import_replays
from replay_store.files import replacing
from replay_store.importing import Imported, convert
from replay_store.sc2replay import ReplayError
from replay_store.spreading import Spread, in_order

PATIENCE = 10


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A client of the scheduler at `address`, which has a worker by then."""
    try:
        from distributed import Client
    except ImportError as error:
        raise Failure('--scheduler needs Dask: pip install "dask[distributed]"') from error
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Failure(f"there is no Dask scheduler at {address}: {error}") from error
    # Dask logs a traceback for a lost scheduler, which is told below in one line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "Sending large graph")  # A ladder bot's folder, once.
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * PATIENCE)
        except TimeoutError as error:
            raise Failure(f"{address} has no workers: start `dask worker {address}`") from error
        try:
            yield client
        except (Exception, CancelledError) as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise Failure(f"lost the scheduler at {address}: run this again to go on") from error


@contextmanager
def spreading_on(address: str) -> Iterator[Spread]:
    """For `update`: the workers study the episodes, and this machine learns from what they find."""
    with connected(address) as client:
        ours, theirs = _revision(), client.run(_revision, on_error="return").values()
        if any(each != ours for each in theirs):
            raise Failure(f"a worker of {address} has another release of famml, or none")
        pool, threads = client.get_executor(pure=False), sum(client.nthreads().values())

        def spread(work: Callable[[Any], Any], jobs: Iterable[Any]) -> Generator[Any, None, None]:
            with closing(in_order(pool, threads, partial(_as_bytes, work), jobs)) as results:
                yield from ([*map(from_bytes, each)] for each in results)

        yield spread


def _revision() -> str:
    from famml_bots.sc2 import Sc2Memory

    return f"{version('famml')} {Sc2Memory.revision}"


def _as_bytes(work: Callable[[Any], list[Any]], job: Any) -> list[bytes]:
    """What has no plain form goes back as `None`, and this machine reads that file itself."""

    def sent(found: Any) -> bytes:
        with suppress(TypeError):
            return to_bytes(found)
        return to_bytes(None)

    return [*map(sent, work(job))]


def import_on(
    address: str,
    store: Store,
    paths: str | Path | Iterable[str | Path],
    progress: Callable[[int, int], object],
    workers: int | None = None,
) -> Imported:
    """As `import_replays`: this machine reads the files and keeps the episodes."""
    with connected(address) as client:

        def convert_there(store: Store, data: bytes, name: str) -> None:
            match client.submit(_converted, data, name, pure=False).result():
                case str(refusal):
                    raise ReplayError(refusal)
                case (place, episode):
                    with store.writing(), replacing(store.home / place) as file:
                        file.write(episode)

        # Twice the threads, so that a worker's next file is on its way while it reads one.
        workers = workers or 2 * sum(client.nthreads().values())
        return import_replays(store, paths, progress, workers, convert_there)


def _converted(data: bytes, name: str) -> tuple[str, bytes] | str:
    """The episode's place in a home and its bytes, or why the replay is refused."""
    with tempfile.TemporaryDirectory() as home:
        try:
            convert(store := Store(home), data, name)
        except ReplayError as error:
            return str(error)
        (path,) = store.paths().values()
        return path.relative_to(home).as_posix(), path.read_bytes()
