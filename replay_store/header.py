"""What is known of an episode without reading its events."""

import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any


def _fresh_id() -> str:
    """Sorts by time, and differs between processes and machines."""
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"[:-3] + secrets.token_hex(3)


def is_ahead(id: str) -> bool:
    """Whether a match is dated later than now, so that it was played before the clock was set."""
    return id[:8].isdecimal() and id[8:9] == "-" and id[:15] > _fresh_id()[:15]


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True, kw_only=True)
class Header:
    id: str = field(default_factory=_fresh_id)
    game: str
    kind: str
    """Episodes of one game and kind have the same columns: "play" or "replay"."""
    engine: str
    version: str
    result: str | None = None
    """For the first player: "victory", "defeat" or "tie"."""
    status: str = "finished"
    """Or "interrupted": the match broke off, and its events end at the last flush."""
    events: int = 0
    played: str | None = field(default_factory=_now)
    map: str = ""
    seconds: float | None = None
    players: list[dict[str, Any]] = field(default_factory=list)
    about: dict[str, Any] = field(default_factory=dict)
