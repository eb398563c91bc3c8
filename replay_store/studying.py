"""Plays stored episodes back in order, with the reading and studying done side by side."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from famml_core import Episode
from replay_store.archive import PACK_SIZE, read_pack
from replay_store.episodes import read_episode
from replay_store.spreading import Spread, batches
from replay_store.store import Store, as_episode, well_named

FEWEST_SPREAD = 64
"""Fewer episodes are learned before other processes would have started."""
FILES_A_JOB = 16


class File(NamedTuple):
    name: str
    is_pack: bool

    def episodes(self, data: bytes | None = None) -> list[Episode]:
        path = Path(self.name)
        if self.is_pack:
            return [*map(as_episode, read_pack(path, data))]
        header, events = read_episode(path, data)
        return [as_episode((well_named(header, path), events))]


def played_back(
    store: Store,
    kind: Callable[[], Any],
    packs: Sequence[Path],
    paths: Sequence[Path],
    spread: Spread | None,
) -> Generator[Episode, None, None]:
    """The episodes of some packs, and then of some files, for a memory of this class."""
    jobs = [[File(str(path), True)] for path in packs]
    jobs += batches((File(str(path), False) for path in paths), FILES_A_JOB)
    if not spread or not _studies(kind) or PACK_SIZE * len(packs) + len(paths) < FEWEST_SPREAD:
        yield from (episode for job in jobs for file in job for episode in _read(store, file))
        return
    _studied(kind, _loaded(jobs[-1][-1:]))  # A forked worker inherits the kernels that this loads.
    with closing(spread(partial(_studied, kind), map(_loaded, jobs))) as results:
        for job, found in zip(jobs, results, strict=True):
            for file, episodes in zip(job, found, strict=True):
                yield from _read(store, file) if episodes is None else episodes


def _studies(kind: Any) -> bool:
    """A subclass with an `absorb` of its own needs the events that an inherited `study` drops."""
    own = (vars(each) for each in getattr(kind, "__mro__", ()))
    return "study" in next((each for each in own if each.keys() & {"study", "absorb"}), {})


def _read(store: Store, file: File) -> list[Episode]:
    with store.guarding(Path(file.name)):
        return file.episodes()
    return []


def _loaded(job: list[File]) -> list[tuple[File, bytes]]:
    """A worker may be on another machine, so it is sent the bytes."""

    def contents(file: File) -> bytes:
        with suppress(OSError):
            return Path(file.name).read_bytes()
        return b""

    return [(file, contents(file)) for file in job]


def _studied(kind: Callable[[], Any], job: list[tuple[File, bytes]]) -> list[list[Episode] | None]:
    """`None` for a file that fails. The home's own process then meets the fault, and names it."""
    memory = _blank(kind)

    def study(file: File, data: bytes) -> list[Episode] | None:
        with suppress(Exception):
            return [*map(memory.study, file.episodes(data))]
        return None

    return [study(*each) for each in job]


@cache
def _blank(kind: Callable[[], Any]) -> Any:
    return kind()
