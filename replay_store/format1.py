"""Homes of format 1, whose snapshot may be all that is left of some episodes.

That release deleted the matches that it pruned, and gave a tournament's player or a ladder bot a
memory without its episodes.
"""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from replay_store.snapshots import format_of, read_snapshot


def inheritance(snapshot: Path, stored: Collection[str]) -> dict[str, Any] | None:
    """Of a snapshot of format 1, what cannot be learned again from the stored episodes.

    That is what its matches taught if one is gone, and what its replays taught if one is gone.
    """
    if format_of(snapshot) > 1:
        return None
    saved = read_snapshot(snapshot)
    memory, lost = saved["memory"], set(_ids(saved)).difference(stored)
    # A match with no order in it left no id, only a meeting with its opponent.
    meetings = sum(len(each[-1]) for each in memory.get("opponents", ()))
    played = any(map(_is_match, lost)) or meetings > sum(map(_is_match, saved["episodes"]))
    replayed = not all(map(_is_match, lost))
    if played == replayed or "requirements" not in memory:
        return saved if played or replayed else None
    blank: dict[str, Any] = (
        {"builds": {}} if played else {"habits": [], "opponents": [], "orders": {}}
    )
    ledgers = [each for each in memory["requirements"] if (each[0] != "replay") == played]
    return saved | {
        "episodes": [id for id in saved["episodes"] if _is_match(id) == played],
        "memory": memory | blank | {"requirements": ledgers},
    }


def _ids(value: Any, listed: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _ids(each, listed or key in ("episodes", "id"))
    elif isinstance(value, list):
        for each in value:
            # A weapon's evidence is a list of lists of ids, under no key.
            yield from _ids(each, listed or (isinstance(each, str) and _is_match(each)))
    elif listed and isinstance(value, str):
        yield value


def _is_match(text: str) -> bool:
    return [len(part) for part in text.split("-")] == [8, 6, 9]
