"""Where matches run: on this machine's cores or on a Dask cluster, through the same function."""

import json
import os
import queue
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from famml_tools.cluster import connected
from famml_tools.errors import brief
from famml_tools.matches.lifetimes import stop_tree
from famml_tools.matches.zips import data_of, opened, pack, unpack

Show = Callable[..., object]
"""Takes a bot's live state as keywords."""

LOG_BYTES = 1 << 20
"""The end of a log is kept."""

ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # Or sets would come out in another order in each process.
    "PYTHONUNBUFFERED": "1",
    "PYTHONIOENCODING": "utf-8:replace",
    "PYTHONLEGACYWINDOWSSTDIO": "1",  # Or printing would fail once the console gives way to a log.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


@dataclass(frozen=True)
class Workers:
    submit: Callable[..., "Future[bytes]"]
    """Takes the zips of a task, and gives the zip of its outcome."""
    slots: Callable[[], int]
    share: Callable[[bytes], object]
    """Stands for a zip that many tasks need, so that it travels once."""
    remote: bool


@contextmanager
def local(count: int, game: str, show: Show) -> Iterator[Workers]:
    supervisors = Supervisors()
    with ThreadPoolExecutor(count) as threads:
        try:
            for _ in range(min(count, os.cpu_count() or 1)):
                supervisors.start(game)
            submit = partial(threads.submit, partial(supervisors.run, show))
            yield Workers(submit, lambda: count, bytes, remote=False)
        finally:
            supervisors.stop()


@contextmanager
def cluster(address: str, show: Show) -> Iterator[Workers]:
    """Live state comes back through the scheduler, so no worker needs the broker's password."""
    with connected(address) as client:
        topic = f"famml-{uuid.uuid4().hex}"
        client.subscribe_topic(topic, lambda event: show(**event[1]))
        yield Workers(
            partial(client.get_executor(pure=False).submit, run_on_dask, topic),
            lambda: sum(client.nthreads().values()),
            partial(client.submit, bytes),  # Unlike `scatter`, this outlives a worker.
            remote=True,
        )


def run_on_dask(topic: str, *zips: bytes) -> bytes:
    from distributed import get_worker

    worker = get_worker()
    return _ON_THIS_WORKER.run(lambda **state: worker.log_event(topic, state), *zips)


def outcome(future: "Future[bytes]") -> tuple[dict[str, Any], dict[str, bytes]]:
    """A task's verdict, and the files that it left."""
    try:
        files = opened(future.result())
    except CancelledError:
        raise
    except Exception as error:  # Dask gives up on a task that has seen several workers die.
        return voided(brief(error)), {}
    return json.loads(files.pop("verdict.json")), files


def voided(reason: str) -> dict[str, Any]:
    return {"status": "void", "reason": reason}


class Supervisors:
    """One for each match in progress. They are kept between matches, and end with this process."""

    def __init__(self) -> None:
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
        self._all: list[subprocess.Popen[bytes]] = []
        self._stopped = False

    def start(self, *games: str) -> None:
        if self._stopped:
            raise OSError("the tournament is over")
        start = "from famml_tools.matches.supervisor import main; main()"
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", start, *games],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ENVIRONMENT,
            # Ctrl-C must reach only the tournament, or a bot would forfeit for it.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._all.append(process)
        self._idle.put(process)

    def stop(self) -> None:
        self._stopped = True
        for process in self._all:
            if process.poll() is None:
                stop_tree(process.pid)
        while not self._idle.empty():
            self._idle.get().communicate()

    def run(self, show: Show, task: bytes, modules: bytes, *bots: bytes) -> bytes:
        """Unpack a task, have it done, and pack what it leaves."""
        with tempfile.TemporaryDirectory(prefix="famml-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch)
            (folder / "modules").mkdir()
            unpack(modules, folder / "modules")
            for seat, bot in enumerate(bots):
                unpack(bot, folder / str(seat) / "bot")
            unpack(task, folder)
            verdict = self._ask(folder, show)
            return pack({"verdict.json": json.dumps(verdict).encode(), **_left_in(folder)})

    def _ask(self, folder: Path, show: Show) -> dict[str, Any]:
        while True:
            with suppress(queue.Empty):
                process = self._idle.get_nowait()
                break
            self.start()
        assert process.stdin and process.stdout
        with suppress(OSError):
            process.stdin.write(json.dumps(str(folder)).encode() + b"\n")
            process.stdin.flush()
        for message in map(json.loads, process.stdout):
            if "verdict" in message:
                self._idle.put(process)
                return dict(message["verdict"])
            if message["state"]:
                show(**message["state"])
        process.communicate()
        return voided(f"the worker's process died with code {process.returncode}")


_ON_THIS_WORKER = Supervisors()


def _left_in(folder: Path) -> dict[str, bytes | Path]:
    files: dict[str, bytes | Path] = {}
    with suppress(FileNotFoundError), (folder / "log.txt").open("rb") as log:
        log.seek(max(log.seek(0, os.SEEK_END) - LOG_BYTES, 0))
        files["log.txt"] = log.read()
    for seat in "01":
        for episode in folder.glob(f"{seat}/home/episodes/*/play/*.parquet"):
            files[f"{seat}/episode.parquet"] = episode
        if data := data_of(folder / seat / "bot"):
            files[f"{seat}/data.zip"] = pack(data)
    return files | {each.name: each for each in folder.glob("match.*")}
