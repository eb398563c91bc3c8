"""Keeps a memory's snapshot in step with the episodes, which are the truth."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from filelock import FileLock

from famml_core import Episode
from replay_store.snapshots import read_snapshot, write_snapshot
from replay_store.store import Store


class GameMemory(Protocol):
    """All that is learned about one game."""

    game: ClassVar[str]
    revision: ClassVar[int]
    """Raised when the snapshot's contents change meaning; an older one is then rebuilt."""

    def absorb(self, episode: Episode) -> None: ...
    def snapshot(self) -> dict[str, Any]: ...
    def restore(self, snapshot: Mapping[str, Any]) -> None: ...


Memory = TypeVar("Memory", bound=GameMemory)


@dataclass
class Remembered(Generic[Memory]):
    memory: Memory
    episodes: list[str]
    """The episodes that it has learned from."""
    new: int = 0
    """How many of them it learned just now."""


def recall(store: Store, kind: type[Memory]) -> Remembered[Memory]:
    """The memory as last consolidated; an empty one if there is no usable snapshot."""
    path = _path(store, kind)
    with store.guarding(path):
        saved = read_snapshot(path)
        if saved["revision"] == kind.revision:
            memory = kind()
            memory.restore(saved["memory"])
            return Remembered(memory, saved["episodes"])
    return Remembered(kind(), [])


def update(
    store: Store,
    kind: type[Memory],
    *,
    rebuild: bool = False,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Remembered[Memory]:
    """Play the new episodes back to the memory and save it. If any is gone, start from nothing."""
    path = _path(store, kind)
    if not store.paths(kind.game) and not path.exists():
        return Remembered(kind(), [])
    with store.writing():
        path.parent.mkdir(exist_ok=True)
        lock = FileLock(path.with_suffix(".lock")).acquire()
    with lock:
        known, paths = recall(store, kind), store.paths(kind.game)
        rebuild = rebuild or not paths.keys() >= set(known.episodes)
        if rebuild:
            known = Remembered(kind(), [])
        for id in known.episodes:
            del paths[id]
        for episode in store.playback(paths.values()):
            known.memory.absorb(episode)
            known.episodes.append(episode.id)
            known.new += 1
            progress(known.new, len(paths))
        if known.new or rebuild:
            state = {"revision": kind.revision, "episodes": known.episodes}
            with store.writing():
                write_snapshot(path, state | {"memory": known.memory.snapshot()})
    return known


def _path(store: Store, kind: type[GameMemory]) -> Path:
    return store.home / "memory" / f"{kind.game}.arrow"
