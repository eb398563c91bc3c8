"""Reads a `.SC2Replay` file of any release since 2.0.8 into its players and a table of events."""

from typing import TYPE_CHECKING

from famml_core.exports import exports

if TYPE_CHECKING:
    from replay_store.sc2replay.columns import EVENT_SCHEMA, LOOPS_A_SECOND
    from replay_store.sc2replay.limits import MAX_FILE_BYTES, ReplayError
    from replay_store.sc2replay.players import Player
    from replay_store.sc2replay.replay import Replay, read_replay

__all__ = [
    "EVENT_SCHEMA",
    "LOOPS_A_SECOND",
    "MAX_FILE_BYTES",
    "Player",
    "Replay",
    "ReplayError",
    "read_replay",
]

if not TYPE_CHECKING:
    __getattr__, __dir__ = exports(
        __name__,
        {
            "columns": "EVENT_SCHEMA LOOPS_A_SECOND",
            "limits": "MAX_FILE_BYTES ReplayError",
            "players": "Player",
            "replay": "Replay read_replay",
        },
    )
