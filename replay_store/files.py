"""What every stored file has in common: a format version, and a write that is whole or absent."""

import json
import os
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from pyarrow import ArrowException

FORMAT = 2
"""The version of the home's layout and of every file in it."""

KEY = b"famml"
"""Of the metadata that `stamp` writes."""

_WAITS = (0.01, 0.05, 0.2, 0.5, 1.0)
_LONGEST_WRITE = 3600


class StoreError(Exception):
    """Something that the user can put right. The message is one line that says what."""


class Damaged(StoreError):
    """A stored file cannot be read."""


class Foreign(Damaged):
    """A file in a home is sound, but famml did not write it."""


class DiskFault(StoreError):
    """The home cannot be written, as when the disk is full. What it holds is sound."""


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write under a temporary name, sync, then rename, so that no reader sees half a file.

    When the block has ended, the file outlives a power cut.
    """
    make_folder(path.parent)
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _rename(temporary, path)
        _sync_folder(path.parent)
    except OSError as error:
        if error.errno and not error.filename:  # A failed write does not say to which file.
            error.filename = str(path)
        raise
    finally:
        temporary.unlink(missing_ok=True)


def make_folder(folder: Path) -> None:
    """With its parents. Each is synced, or a power cut could take it with all that it holds."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _sync_folder(folder.parent)


def _sync_folder(folder: Path) -> None:
    """Windows and some network drives cannot, and keep their folders in order by themselves."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def sweep(folder: Path) -> None:
    """Delete the temporary files that killed processes left."""
    for path in folder.glob(".*.????????.tmp"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _LONGEST_WRITE:
                path.unlink()


def _rename(source: Path, target: Path) -> None:
    """Windows refuses while another process, or a virus scanner, has either file open."""
    for wait in _WAITS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(wait)
    source.replace(target)


def expanded(path: str | Path) -> Path:
    """With `~` spelt out. One that names no user is a file's name, as in a shell."""
    first = Path(*Path(path).parts[:1])
    with suppress(RuntimeError):
        if first == Path("~") or first.expanduser().is_dir():  # Windows makes up a user's folder.
            return Path(path).expanduser()
    return Path(path)


def stamp(fields: Mapping[str, Any]) -> dict[bytes, bytes]:
    """Arrow metadata that holds these JSON fields and the format version."""
    return {KEY: json.dumps({"format": FORMAT, **fields}).encode()}


def stamped(metadata: Mapping[bytes, bytes] | None, path: Path) -> dict[str, Any]:
    """The fields that `stamp` wrote."""
    fields: dict[str, Any] = json.loads((metadata or {})[KEY])
    check_format(fields.pop("format"), path)
    return fields


def check_format(version: int, path: Path) -> None:
    if version > FORMAT:
        raise StoreError(
            f"{path} has format {version}, and this famml reads up to {FORMAT}: upgrade famml"
        )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Tell a damaged file from a fault of the system, which says nothing about the file."""
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, AttributeError, ArrowException) as error:
        if isinstance(error, OSError) and error.errno is not None:
            raise
        raise Damaged(f"{path} is damaged") from error
