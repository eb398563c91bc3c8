"""Where a command may write: never into a home's store, and over no file but its own output."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path

from famml_tools.errors import Usage

STORED = ("episodes", "memory", "journal", "archive", "inherited")
"""The folders of a home that only the store writes to."""
PICTURE_TITLE = "famml experiment"

# The first release put no title in a picture. It is known by its size: up to four charts abreast.
_UNTITLED_PICTURE = re.compile(
    rb"IHDR\0\0(\x02\x94|\x05\x28|\x07\xbc|\x0a\x50)\0\0\x02\x1c"
    rb'|width="(396|792|1188|1584)pt" height="324pt"'
    rb"|/MediaBox \[ 0 0 (396|792|1188|1584) 324 \]"
)
_PLAIN = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]*")


def file_name(name: str) -> str:
    """Safe on any system, and different for names that differ, if only in letter case."""
    if _PLAIN.fullmatch(name):
        return name
    words = re.findall(r"[a-z0-9]+", name.lower())
    return "-".join([*words, hashlib.sha256(name.encode()).hexdigest()[:8]])


def expect_outside_store(output: Path) -> None:
    place = output.resolve()
    for folder in (place, *place.parents):
        if folder.name.lower() in STORED and (folder.parent / "famml.json").is_file():
            raise Usage(f"cannot write {output}: {folder} is a home's own. Name another place")


def expect_replaceable(output: Path, kind: str, is_ours: Callable[[Path], bool]) -> None:
    """Raise `Usage` unless `output` is new, or is `kind` of famml's, such as "a report"."""
    expect_outside_store(output)
    if (output.exists() or output.is_symlink()) and not (output.is_file() and is_ours(output)):
        raise Usage(
            f"{output} is not {kind} that famml wrote, and was left as it is: "
            "name another with --output, or move it away"
        )


def is_report(path: Path) -> bool:
    start = _start_of(path)
    return start.startswith(b"<!doctype html>") and b"<title>famml report</title>" in start


def is_picture(path: Path) -> bool:
    start = _start_of(path)
    titled = PICTURE_TITLE.encode() in start
    return b"Matplotlib" in start and (titled or bool(_UNTITLED_PICTURE.search(start)))


def is_starter(path: Path) -> bool:
    """One of format 1 has no mark, but unlike a home's snapshot it has no opponents."""
    from replay_store import StoreError
    from replay_store.snapshots import read_snapshot

    try:
        saved = read_snapshot(path)
    except StoreError:
        return False
    memory = saved["memory"]
    return "starter" in saved or ("habits" in memory and "opponents" not in memory)


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1 << 22)
