"""Brings `.SC2Replay` files into a store, from files, folders and zip packs."""

import hashlib
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from replay_store.header import Header
from replay_store.sc2replay import LOOPS_A_SECOND, Replay, ReplayError, read_replay
from replay_store.sources import Source, sources
from replay_store.store import Store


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
    paths: str | Path | Iterable[str | Path],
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
        about={"file": Path(name).name.encode(errors="replace").decode(), "mods": [*replay.mods]},
    )
