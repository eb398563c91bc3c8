"""Knows a game again in another file, as each player and observer saves one.

The files differ in time, language and length, but hold the same events until the first one ends.
"""

import zlib
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from famml_bots.memory import Estimator
from famml_bots.noticing import Noticing
from famml_bots.sc2.replays.columns import integers
from famml_bots.sc2.replays.game import ReplayGame
from famml_core import Episode

_SPAN_LOOPS = 160
_MOST_SPANS = 10_000  # Twenty hours. It bounds the work on a file that is made up.
_COLUMNS = ("unit", "x", "minerals", "minerals_current_army", "minerals_current_technology")
_MIXER = 0x5851F42D4C957F2D
_CHECKSUM = np.dtype("<u4")


class Copies(Noticing[bytes], Estimator):
    """The games met so far, each as a checksum of its events in every few seconds."""

    kind = "copies"

    def __init__(self) -> None:
        self._by_start: dict[bytes, list[bytes]] = defaultdict(list)

    def notice(self, game: Episode) -> bytes | None:
        return _checksums(game) if isinstance(game, ReplayGame) else None

    def is_new(self, game: Episode) -> bool:
        """Whether the game was not met before. From now on it has been."""
        if not (checksums := self.evidence_in(game)):
            return True
        alike = self._by_start[checksums[: _CHECKSUM.itemsize]]
        if new := not any(_covers(known, checksums) for known in alike):
            alike.append(checksums)
        return new

    def snapshot(self) -> dict[str, Any]:
        games = [checksums for alike in self._by_start.values() for checksums in alike]
        return {"bytes": [*map(len, games)], "checksums": np.frombuffer(b"".join(games), np.uint8)}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self._by_start.clear()
        at = 0
        for size in snapshot.get("bytes", ()):
            checksums, at = snapshot["checksums"][at : at + size].tobytes(), at + size
            self._by_start[checksums[: _CHECKSUM.itemsize]].append(checksums)


def _covers(known: bytes, other: bytes) -> bool:
    """A game that broke off early must not hide every later one of two bots that start alike."""
    return known.startswith(other) or (other.startswith(known) and len(other) <= 2 * len(known))


def _checksums(game: ReplayGame) -> bytes:
    """The span in which a file ends is left out: it is cut short, and holds the final totals."""
    rows = integers(game.table, "loop")
    spans = np.clip(rows // _SPAN_LOOPS, 0, _MOST_SPANS)
    for name in _COLUMNS:
        rows = rows * _MIXER + integers(game.table, name)
    sums = np.zeros(spans.max(initial=0) + 1, np.int64)
    np.add.at(sums, spans, rows * _MIXER)
    # A computer's name is in the language of whoever saved the file.
    people = [player["name"] for player in game.players if not player.get("computer")]
    return ((sums[:-1] >> 32) ^ zlib.crc32(ascii(people).encode())).astype(_CHECKSUM).tobytes()
