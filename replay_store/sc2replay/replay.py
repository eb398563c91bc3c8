"""A replay: its header, its details and its tracker events."""

from dataclasses import dataclass

import pyarrow as pa

from replay_store.sc2replay.archive import Archive
from replay_store.sc2replay.limits import MAX_DETAILS_BYTES, MAX_TRACKER_BYTES, ReplayError, damaged
from replay_store.sc2replay.mods import read_mods
from replay_store.sc2replay.players import Player, read_players
from replay_store.sc2replay.tracker import read_events
from replay_store.sc2replay.versioned import decode, field, number_field, text_field

_SIGNATURE, _VERSION, _LOOPS = 0, 1, 3  # Fields of the header.
_TITLE, _TIME = 1, 5  # Fields of the details.

_FIRST_TRACKED_RELEASE = (2, 0, 8)

# The game keeps time as Windows does, in ticks since 1601.
_TICKS_A_SECOND = 10**7
_SECONDS_BEFORE_1970 = 11_644_473_600
_SECONDS_UNTIL_3000 = 32_503_680_000


@dataclass(frozen=True)
class Replay:
    version: str
    """The game's release and build, such as 4.10.1.75800."""
    map: str
    """In the language of the client that saved the file."""
    loops: int
    played: float | None
    """Unix time; None if the file does not say."""
    players: tuple[Player, ...]
    events: pa.Table
    """One row a tracker event, in `EVENT_SCHEMA`."""
    mods: tuple[str, ...] = ()
    """Those added to the game, for observers or with other rules: a hash or a path of each."""


def read_replay(data: bytes) -> Replay:
    """Read the bytes of a `.SC2Replay` file, or raise `ReplayError`. Safe to call from threads."""
    archive = Archive(data)
    header = decode(archive.preamble, "header")
    if not text_field(header, _SIGNATURE).startswith("StarCraft II replay"):
        raise ReplayError("not a StarCraft II replay")
    release = tuple(number_field(field(header, _VERSION), part) for part in (1, 2, 3, 4))
    version = ".".join(map(str, release))
    loops = number_field(header, _LOOPS)
    if not 0 <= loops < 2**31 or min(release) < 0:
        raise damaged("its header cannot be decoded")

    tracker = archive.member("replay.tracker.events", MAX_TRACKER_BYTES)
    if not tracker and release < _FIRST_TRACKED_RELEASE:
        raise ReplayError(f"release {version} is too old to hold tracker events (new in 2.0.8)")
    if not tracker:
        raise ReplayError("the replay holds no tracker events")
    listed = archive.member("replay.details", MAX_DETAILS_BYTES)
    listed = listed or archive.member("replay.details.backup", MAX_DETAILS_BYTES)
    if not listed:
        raise damaged("its details are missing")

    details = decode(listed, "details")
    events = read_events(tracker)
    played = number_field(details, _TIME) / _TICKS_A_SECOND - _SECONDS_BEFORE_1970
    return Replay(
        version=version,
        map=text_field(details, _TITLE),
        loops=loops,
        played=played if 0 < played < _SECONDS_UNTIL_3000 else None,
        players=read_players(details, events),
        events=events,
        mods=read_mods(details),
    )
