"""Finds the replays in files, folders and zip packs."""

import glob
import os
import threading
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache, partial
from io import BytesIO
from pathlib import Path
from typing import IO

from replay_store.files import expanded
from replay_store.sc2replay import MAX_FILE_BYTES, ReplayError

SUFFIX = ".sc2replay"

MAX_PACK_DEPTH = 3
"""A zip in a zip in a zip."""
MAX_INNER_PACK_BYTES = 256 * 2**20
"""A zip within another is unpacked into memory."""
_OPEN_PACKS = 4

Members = tuple[zipfile.ZipInfo, ...]
"""The way from a zip on disk to something in it, through any zips between."""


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


def sources(paths: str | Path | Iterable[str | Path], packs: ExitStack) -> list[Source]:
    """Every replay under some paths. A path that holds none is a source that fails when read.

    Reading keeps a few zips open, until `packs` closes.
    """
    found, opened = [], _Packs()
    packs.callback(opened.close)
    for path in map(expanded, [paths] if isinstance(paths, str | os.PathLike) else paths):
        within = [source for each in _matches(path) for source in _sources(each, opened)]
        found += within or [_failing(str(path), "it holds no .SC2Replay file")]
    return found


class _Packs:
    """The zips last used stay open, since opening one reads its whole list of contents.

    One that is let go closes when the last of its members does.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._recent = lru_cache(_OPEN_PACKS)(self._load)

    def contents(self, path: Path, inner: Members) -> list[zipfile.ZipInfo]:
        with self._lock:
            return self._recent(path, inner).infolist()

    def open(self, path: Path, members: Members) -> IO[bytes]:
        with self._lock:
            return self._recent(path, members[:-1]).open(members[-1])

    def close(self) -> None:
        self._recent.cache_clear()

    def _load(self, path: Path, inner: Members) -> zipfile.ZipFile:
        if not inner:
            return zipfile.ZipFile(path)
        if len(inner) >= MAX_PACK_DEPTH:
            raise OSError(0, f"zips are read at most {MAX_PACK_DEPTH} deep: unpack the outer one")
        if inner[-1].file_size > MAX_INNER_PACK_BYTES:
            most = f"{MAX_INNER_PACK_BYTES // 2**20} MiB"
            raise OSError(0, f"a zip within a zip may have at most {most}: unpack the outer one")
        with self._recent(path, inner[:-1]).open(inner[-1]) as file:
            return zipfile.ZipFile(BytesIO(file.read(MAX_INNER_PACK_BYTES)))


def _matches(path: Path) -> list[Path]:
    """The shells of Windows leave `*.SC2Replay` to the program."""
    if os.path.lexists(path):
        return [path]
    return sorted(map(Path, glob.glob(str(path)))) or [path]  # noqa: PTH207


def _sources(path: Path, packs: _Packs) -> Iterator[Source]:
    try:
        if path.is_dir():
            for entry in sorted(path.iterdir()):
                if (entry.is_dir() and not entry.is_symlink()) or _ends(entry.name, SUFFIX, ".zip"):
                    yield from _sources(entry, packs)
        elif path.suffix.lower() == ".zip":
            yield from _packed(path, (), packs)
        else:
            yield Source(str(path), lambda: path.open("rb"))
    except OSError as error:
        yield _failing(str(path), _reason(error))


def _packed(path: Path, inner: Members, packs: _Packs) -> Iterator[Source]:
    name = "/".join([str(path), *(each.filename for each in inner)])
    try:
        contents = packs.contents(path, inner)
    except Exception as error:  # As in `Source.read`.
        yield _failing(name, _reason(error))
        return
    for member in contents:
        if _ends(member.filename, SUFFIX):
            yield Source(f"{name}/{member.filename}", partial(packs.open, path, (*inner, member)))
        elif _ends(member.filename, ".zip"):
            yield from _packed(path, (*inner, member), packs)


def _ends(name: str, *suffixes: str) -> bool:
    """macOS leaves a `._` file of metadata beside each file that it zips or copies."""
    return name.lower().endswith(suffixes) and not Path(name).name.startswith("._")


def _failing(name: str, reason: str) -> Source:
    def fail() -> IO[bytes]:
        raise OSError(0, reason)

    return Source(name, fail)


def _reason(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror[0].lower() + error.strerror[1:]
    return f"the zip pack cannot be read: {error}"
