"""Homes of format 1, whose snapshot may be all that is left of some episodes.

That release deleted the matches that it pruned, and gave a tournament's player or a ladder bot a
memory without its episodes.
"""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from replay_store.snapshots import format_of, read_snapshot


def outlives(snapshot: Path, stored: Collection[str]) -> bool:
    """Whether a snapshot is of format 1, and has learned from an episode that is not stored."""
    if format_of(snapshot) > 1:
        return False
    saved = read_snapshot(snapshot)
    # A match with no order in it left no id, only a meeting with its opponent.
    meetings = sum(len(each[-1]) for each in saved["memory"].get("opponents", ()))
    return meetings > len(saved["episodes"]) or not set(_ids(saved)) <= set(stored)


def _ids(value: Any, listed: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _ids(each, listed or key in ("episodes", "id"))
    elif isinstance(value, list):
        for each in value:
            # A weapon's evidence is a list of lists of ids, under no key.
            yield from _ids(each, listed or (isinstance(each, str) and _is_id(each)))
    elif listed and isinstance(value, str):
        yield value


def _is_id(text: str) -> bool:
    return [len(part) for part in text.split("-")] == [8, 6, 9]
