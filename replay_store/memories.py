"""Keeps a memory's snapshot in step with the episodes, which are the truth."""

from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from famml_core import Episode
from replay_store.files import DiskFault, StoreError, replacing
from replay_store.header import is_ahead
from replay_store.snapshots import read_snapshot, write_snapshot
from replay_store.spreading import Spread
from replay_store.store import Store
from replay_store.studying import played_back

Progress = Callable[[int, int], object]


def _quietly(done: int, total: int) -> None:
    pass


class Storable(Protocol):
    """All that is learned about one game."""

    game: ClassVar[str]
    revision: ClassVar[int]
    """Raised when the snapshot's contents change meaning; an older one is then rebuilt.

    An inherited memory cannot be rebuilt. To read an older one, the class needs a static method
    `upgraded(snapshot, revision)`, which gives it as a snapshot of this revision.
    """

    def absorb(self, episode: Episode) -> None: ...
    def snapshot(self) -> dict[str, Any]: ...
    def restore(self, snapshot: Mapping[str, Any]) -> None: ...


Memory = TypeVar("Memory", bound=Storable)


@dataclass
class Remembered(Generic[Memory]):
    memory: Memory
    episodes: list[str]
    """The episodes that it has learned from."""
    new: int = 0
    """How many of them it learned just now."""


def recall(store: Store, kind: type[Memory]) -> Remembered[Memory]:
    """The memory as last consolidated. Without a usable snapshot, it is what the home inherited."""
    return _saved(store, kind) or inherited(store, kind)


def update(
    store: Store,
    kind: type[Memory],
    *,
    rebuild: bool = False,
    progress: Progress = _quietly,
    spread: Spread | None = None,
) -> Remembered[Memory]:
    """Play the new episodes back to the memory and save it; with `rebuild`, all of them anew.

    With `spread=on_all_cores`, other processes study many episodes at once. That needs the class
    to have a method `study(episode)`, whose result `absorb` takes. The same is learned either way.
    """
    path = store.snapshot_path(kind.game)
    if not path.exists() and not store.paths(kind.game) and not any(store.archived(kind.game)):
        return inherited(store, kind)
    with store.consolidating(kind.game):
        if rebuild:
            with store.guarding(path):
                read_snapshot(path)  # Only to name it, if it is damaged.
        saved = None if rebuild else _saved(store, kind, upgrading=False)
        known = _learn(store, kind, saved, progress, spread)
        if known.new or not saved:
            with store.writing():
                save(known, path)
    return known


def latest(
    store: Store, kind: type[Memory], progress: Progress = _quietly, spread: Spread | None = None
) -> Remembered[Memory]:
    """As `update`, for a reader: if the home cannot be written, what is new is not saved."""
    with suppress(DiskFault):
        return update(store, kind, progress=progress, spread=spread)
    return _learn(store, kind, _saved(store, kind, upgrading=False), progress, spread)


def prune(store: Store, kind: type[Memory], keep: int) -> int:
    """Archive all but the latest `keep` matches played; gives how many.

    The latest are those learned last, since the clock that dated them may have been wrong.
    If the class has a static method `lessons(table)`, the archive keeps only what that gives.
    """
    learned, kept = update(store, kind).episodes, getattr(kind, "lessons", lambda events: events)
    with store.consolidating(kind.game):
        played = store.paths(kind.game, "play")
        ids = [id for id in learned if id in played]
        if old := ids[: max(len(ids) - keep, 0)]:
            store.archive(kind.game, (played[id] for id in old), kept)
    return len(old)


def copy_home(source: Store, target: Store, game: str) -> None:
    """Give `target` a game's memory, and all that it can be rebuilt from."""
    memories = source.inherited_path(game), source.snapshot_path(game)
    files = [*source.paths(game).values(), *source.packs(game)]
    with target.writing():
        for path in [*files, *filter(Path.exists, memories)]:
            place = target.home / path.relative_to(source.home)
            place.parent.mkdir(parents=True, exist_ok=True)
            try:
                place.hardlink_to(path)  # No stored file is ever changed in place.
            except OSError:
                with replacing(place) as file:
                    file.write(path.read_bytes())
        target.keep_inherited(game)


def _learn(
    store: Store,
    kind: type[Memory],
    saved: Remembered[Memory] | None,
    progress: Progress,
    spread: Spread | None,
) -> Remembered[Memory]:
    """Go on from a saved memory, or else start again."""
    known = saved or inherited(store, kind)
    stored, learned = store.paths(kind.game), set(known.episodes)
    new = [stored[id] for id in stored if id not in learned]
    new.sort(key=lambda path: not is_ahead(path.stem))
    packs = [] if saved else store.packs(kind.game)
    with closing(played_back(store, kind, packs, new, spread)) as episodes:
        for episode in (each for each in episodes if each.id not in learned):
            try:
                known.memory.absorb(episode)
            except (ValueError, LookupError, TypeError) as error:
                raise StoreError(
                    f"cannot learn from {stored.get(episode.id, episode.id)} ({error!r}): "
                    f"`famml episodes forget {episode.id}` deletes it"
                ) from error
            learned.add(episode.id)
            known.episodes.append(episode.id)
            known.new += 1
            progress(known.new, max(len(new), known.new))
    return known


def _saved(store: Store, kind: type[Memory], upgrading: bool = True) -> Remembered[Memory] | None:
    with store.guarding(path := store.snapshot_path(kind.game)):
        saved = read_snapshot(path)
        if saved["revision"] == kind.revision or (upgrading and hasattr(kind, "upgraded")):
            return _restored(kind, saved, path)
    return None


def inherited(store: Store, kind: type[Memory]) -> Remembered[Memory]:
    """What came to the home without its episodes; in most homes, nothing."""
    with store.guarding(path := store.inherited_path(kind.game)):
        return load(kind, path)
    # A home of format 1 sets it aside at its first write.
    if kept := store.inheritance(kind.game):
        return _restored(kind, kept, store.snapshot_path(kind.game))
    return Remembered(kind(), [])


def _restored(kind: type[Memory], saved: Mapping[str, Any], path: Path) -> Remembered[Memory]:
    memory, state = kind(), saved["memory"]
    if saved["revision"] != kind.revision:
        if not (upgraded := getattr(kind, "upgraded", None)):
            raise StoreError(
                f"{path} holds what no episode does, in revision {saved['revision']}: "
                f"{kind.__name__} needs `upgraded` to read it"
            )
        state = upgraded(state, saved["revision"])
    memory.restore(state)
    return Remembered(memory, saved["episodes"])


def load(kind: type[Memory], path: Path) -> Remembered[Memory]:
    return _restored(kind, read_snapshot(path), path)


def save(known: Remembered[Memory], path: Path) -> None:
    state = {"revision": known.memory.revision, "episodes": known.episodes}
    write_snapshot(path, state | {"memory": known.memory.snapshot()})
