"""Brings `.SC2Replay` files into a store, from files, folders and zip packs."""

import glob
import hashlib
import os
import threading
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO

from replay_store.files import expanded
from replay_store.header import Header
from replay_store.sc2replay import LOOPS_A_SECOND, MAX_FILE_BYTES, Replay, ReplayError, read_replay
from replay_store.store import Store

SUFFIX = ".sc2replay"

# What `zipfile` raises for a pack that is cut off, corrupt, encrypted or packed in an unknown way.
_UNREADABLE = (OSError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


@dataclass(frozen=True)
class Source:
    """Where one replay is, and how to open it."""

    name: str
    open: Callable[[], IO[bytes]]

    def read(self) -> bytes:
        try:
            with self.open() as file:
                return file.read(MAX_FILE_BYTES + 1)
        except Exception as error:  # Each way of packing has errors of its own.
            raise ReplayError(_reason(error)) from error


@dataclass
class Imported:
    imported: int = 0
    duplicates: int = 0
    refused: list[dict[str, str]] = field(default_factory=list)


def convert(store: Store, data: bytes, name: str) -> None:
    """Store one replay as an episode."""
    replay = read_replay(data)
    store.add(header_of(replay, id_of(data), name), replay.events)


def import_replays(
    store: Store,
    paths: Iterable[str | Path],
    progress: Callable[[int, int], object] = lambda done, total: None,
    workers: int | None = None,
    convert: Callable[[Store, bytes, str], object] = convert,
) -> Imported:
    """Import so many files at once, by default on all cores. A refusal does not stop the rest.

    An episode's id is a hash of the file, so a second or resumed import skips what is there.
    """
    store.prepare()
    workers = workers or (os.cpu_count() or 1) + 1  # The spare one works while another syncs.
    outcome, stored, claim = Imported(), set(store.paths()), threading.Lock()

    def take(source: Source) -> bool | ReplayError:
        try:
            data = source.read()
            id = id_of(data)
            if id in stored:
                return False
            convert(store, data, source.name)
        except ReplayError as error:
            return ReplayError(str(error))  # Without its traceback, which would hold the bytes.
        with claim:  # Two copies may have been converted at once, into the same episode.
            if id in stored:
                return False
            stored.add(id)
        return True

    with ExitStack() as packs, ThreadPoolExecutor(workers) as pool:
        found = sources(paths, packs)
        try:
            for done, (source, taken) in enumerate(zip(found, pool.map(take, found), strict=True)):
                if isinstance(taken, ReplayError):
                    outcome.refused.append({"path": source.name, "reason": str(taken)})
                outcome.imported += taken is True
                outcome.duplicates += taken is False
                progress(done + 1, len(found))
        finally:
            pool.shutdown(cancel_futures=True)
    return outcome


def sources(paths: Iterable[str | Path], packs: ExitStack) -> list[Source]:
    """Every replay under some paths. A path that holds none is a source that fails when read."""
    found = []
    for path in map(expanded, paths):
        within = [source for each in _matches(path) for source in _sources(each, packs)]
        found += within or [_failing(path, "it holds no .SC2Replay file")]
    return found


def id_of(data: bytes) -> str:
    """The episode that a file becomes."""
    return hashlib.sha256(data).hexdigest()[:16]


def header_of(replay: Replay, id: str, name: str) -> Header:
    played = replay.played and datetime.fromtimestamp(replay.played, UTC)
    return Header(
        id=id,
        game="sc2",
        kind="replay",
        engine="replay",
        version=replay.version,
        result=replay.players[0].result if replay.players else None,
        played=played.isoformat(timespec="seconds") if played else None,
        map=replay.map,
        seconds=round(replay.loops / LOOPS_A_SECOND, 1),
        players=[asdict(player) for player in replay.players],
        about={"file": Path(name).name.encode(errors="replace").decode()},
    )


def _matches(path: Path) -> list[Path]:
    """The shells of Windows leave `*.SC2Replay` to the program."""
    if os.path.lexists(path):
        return [path]
    return sorted(map(Path, glob.glob(str(path)))) or [path]  # noqa: PTH207


def _sources(path: Path, packs: ExitStack) -> Iterator[Source]:
    try:
        if path.is_dir():
            for entry in sorted(path.iterdir()):
                folder = entry.is_dir() and not entry.is_symlink()
                if folder or _is_replay(entry.name) or entry.suffix.lower() == ".zip":
                    yield from _sources(entry, packs)
        elif path.suffix.lower() == ".zip":
            pack = packs.enter_context(zipfile.ZipFile(path))
            for member in pack.infolist():
                if _is_replay(member.filename):
                    yield Source(f"{path}/{member.filename}", partial(pack.open, member))
        else:
            yield Source(str(path), lambda: path.open("rb"))
    except _UNREADABLE as error:
        yield _failing(path, _reason(error))


def _is_replay(name: str) -> bool:
    """macOS leaves a `._` file of metadata beside each file that it zips or copies."""
    return name.lower().endswith(SUFFIX) and not Path(name).name.startswith("._")


def _failing(path: Path, reason: str) -> Source:
    def fail() -> IO[bytes]:
        raise OSError(0, reason)

    return Source(str(path), fail)


def _reason(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror[0].lower() + error.strerror[1:]
    return f"the zip pack cannot be read: {error}"
