"""Keeps a memory's snapshot in step with the episodes, which are the truth."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from famml_core import Episode
from replay_store.files import StoreError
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
    path = store.snapshot_path(kind.game)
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
    """Play the new episodes back to the memory and save it; with `rebuild`, start from nothing."""
    path = store.snapshot_path(kind.game)
    if not path.exists() and not store.paths(kind.game):
        return Remembered(kind(), [])
    with store.consolidating(kind.game):
        if rebuild:
            with store.guarding(path):
                read_snapshot(path)  # Only to name it, if it is damaged.
        known = Remembered(kind(), []) if rebuild else recall(store, kind)
        stored, learned = store.paths(kind.game), set(known.episodes)
        paths = {id: stored[id] for id in stored if id not in learned}
        for episode in store.playback(paths.values()):
            try:
                known.memory.absorb(episode)
            except (ValueError, LookupError, TypeError) as error:
                raise StoreError(
                    f"cannot learn from {paths[episode.id]} ({error!r}): "
                    f"`famml episodes forget {episode.id}` deletes it"
                ) from error
            known.episodes.append(episode.id)
            known.new += 1
            progress(known.new, len(paths))
        if known.new or rebuild:
            _save(store, known)
    return known


def prune(store: Store, kind: type[Memory], keep: int) -> int:
    """Delete all but the latest `keep` matches played, keeping what they taught; gives how many."""
    update(store, kind)
    with store.consolidating(kind.game):
        known = recall(store, kind)
        played = list(store.paths(kind.game, "play").values())
        learned = set(known.episodes)
        old = {
            path.stem: path for path in played[: max(len(played) - keep, 0)] if path.stem in learned
        }
        if old:
            with store.writing():
                for path in old.values():
                    path.unlink(missing_ok=True)
            known.episodes = [id for id in known.episodes if id not in old]
            _save(store, known)
    return len(old)


def _save(store: Store, known: Remembered[Memory]) -> None:
    state = {"revision": known.memory.revision, "episodes": known.episodes}
    with store.writing():
        write_snapshot(
            store.snapshot_path(known.memory.game), state | {"memory": known.memory.snapshot()}
        )
