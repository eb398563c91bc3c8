"""The home folder: every episode, and the memories made from them."""

import errno
import json
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any

import pyarrow as pa

from famml_core import Episode, Schema
from replay_store import format1
from replay_store.archive import Stored, ids_in_pack, in_packs, read_pack, write_pack
from replay_store.columns import Columns
from replay_store.episodes import read_episode, read_header, write_episode
from replay_store.files import (
    FORMAT,
    KEY,
    Damaged,
    DiskFault,
    Foreign,
    StoreError,
    check_format,
    expanded,
    make_folder,
    reading,
    replacing,
    sweep,
)
from replay_store.header import Header
from replay_store.journal import Journal, lock_of, read_journal, release
from replay_store.listing import Listing
from replay_store.snapshots import write_snapshot

_PLAIN_NAME = re.compile(r"\w[\w.-]{0,99}", re.ASCII)
_OWN_FILES = ("famml.json", "memory/*.arrow", "journal/*.arrows", "episodes/*/*/*.parquet")


class Store:
    """Opens a home: `home`, else `FAMML_HOME`, else `./famml-home`. Many processes may share one.

    The folder is made at the first write. Opening it turns the journals of dead processes into
    interrupted episodes. A damaged file is moved to `damaged/`, and `warn` is told. A folder that
    has someone else's files where a home has its own is refused.
    """

    def __init__(
        self, home: str | Path | None = None, warn: Callable[[str], object] = warnings.warn
    ) -> None:
        self.home = expanded(home or os.environ.get("FAMML_HOME") or "famml-home")
        self.warn = warn
        self._marker = self.home / "famml.json"
        if self.home.exists() and not self.home.is_dir():
            raise StoreError(f"the home {self.home} is a file: give a folder")
        if self._format() is None:
            self._expect_own_files()
        for journal in sorted(self.home.glob("journal/*.arrows")):
            with self.risking(f"The interrupted match {journal.stem} is not stored yet"):
                self._recover(journal)

    @classmethod
    def of(cls, home: "Store | str | Path | None") -> "Store":
        """The store itself, if it is open already."""
        return home if isinstance(home, Store) else cls(home)

    def prepare(self) -> None:
        """Make the home, and fail now rather than after a match if it cannot be written."""
        probe = self.home / f".{os.getpid()}.tmp"
        with self.writing():
            try:
                probe.write_bytes(b"famml")
            finally:
                probe.unlink(missing_ok=True)
        self._sweep()

    def record(self, header: Header, schema: Schema) -> Journal:
        """Start the journal of a match. Only its `finish` fails if the disk does."""
        self._path(header)
        path = self.home / "journal" / f"{header.id}.arrows"
        return Journal(path, header, schema, self.add, self._journaling)

    def add(self, header: Header, events: pa.Table) -> Header:
        """Store a whole episode."""
        path = self._path(header)
        with self.writing():
            return write_episode(path, header, events)

    def paths(self, game: str | None = None, kind: str = "*") -> Mapping[str, Path]:
        """The file of each episode by id, in order of id, which for matches played is by time."""
        return Listing(self.home.glob(f"episodes/{game or '*'}/{kind}/"))

    def headers(self, ids: str | Iterable[str] | None = None) -> list[Header]:
        """Those of the episodes that the home has, by default all; the oldest first."""
        return sorted(self.each_header(ids), key=lambda header: header.played or "")

    def each_header(self, ids: str | Iterable[str] | None = None) -> Iterator[Header]:
        """The same one at a time, in order of id or as given."""
        paths, ids = self.paths(), [ids] if isinstance(ids, str) else ids
        for path in paths.values() if ids is None else filter(None, map(paths.get, ids)):
            with self.guarding(path):
                yield well_named(read_header(path), path)

    def find(self, *ids: str) -> list[Path]:
        """The files of some episodes. The start of an id will do, if only one id starts so."""
        paths = self.paths()
        return [paths[id] for id in self._spelled_out(ids, paths)]

    def read(self, id: str) -> tuple[Header, pa.Table]:
        """One episode's header and events."""
        for episode in self.tables(self.find(id)):
            return episode
        raise StoreError(f"the episode '{id}' in {self.home} cannot be read")

    def tables(self, paths: Iterable[Path]) -> Iterator[tuple[Header, pa.Table]]:
        for path in paths:
            with self.guarding(path):
                header, events = read_episode(path)
                yield well_named(header, path), events

    def playback(self, paths: Iterable[Path] | None = None) -> Iterator[Episode]:
        """Episodes as the memories take them; by default, all."""
        return map(as_episode, self.tables(self.paths().values() if paths is None else paths))

    def packs(self, game: str | None = None) -> list[Path]:
        """The files of the archive, the oldest first."""
        return sorted(self.home.glob(f"archive/{game or '*'}/*.parquet"))

    def archived(self, game: str | None = None) -> Iterator[tuple[Path, list[Stored]]]:
        """Each pack of the archive with its matches, the oldest first."""
        for path in self.packs(game):
            with self.guarding(path):
                yield path, read_pack(path)

    def archived_ids(self) -> dict[str, Path]:
        """The pack of each archived match. It reads only the packs' headers."""
        packs: dict[str, Path] = {}
        for path in self.home.glob("archive/*/*.parquet"):
            with self.guarding(path):
                packs |= dict.fromkeys(ids_in_pack(path), path)
        return packs

    def archive(
        self, game: str, paths: Iterable[Path], kept: Callable[[pa.Table], pa.Table]
    ) -> None:
        """Move the `kept` part of episodes to where only consolidation and `forget` look."""
        folder, paths = self.home / "archive" / game, list(paths)
        number, latest = 0, []
        for path in sorted(folder.glob("[0-9]" * 6 + ".parquet"))[-1:]:
            number = int(path.stem) + 1
            with self.guarding(path):
                latest, number = read_pack(path), number - 1
        with self.writing():
            parts = ((header, kept(events)) for header, events in self.tables(paths))
            cut = ((replace(header, events=len(part)), part) for header, part in parts)
            episodes = {each[0].id: each for each in chain(latest, cut)}
            for place, pack in enumerate(in_packs(episodes.values()), number):
                write_pack(folder / f"{place:06}.parquet", pack)
            for path in paths:
                if path.stem in episodes:
                    path.unlink(missing_ok=True)

    def forget(self, *ids: str) -> list[str]:
        """Delete episodes, or none if any id is wrong. The next consolidation unlearns them."""
        paths = self.paths()
        games = {id: path.parents[1].name for id, path in paths.items()}
        games |= {id: pack.parent.name for id, pack in self.archived_ids().items()}
        forgotten = self._spelled_out(ids, games)
        for game in {games[id] for id in forgotten}:
            with self.consolidating(game), self.writing():
                self.snapshot_path(game).unlink(missing_ok=True)
                for path in self.home.glob(f"archive/{game}/*.parquet"):
                    with self.guarding(path):
                        if not set(forgotten).isdisjoint(ids_in_pack(path)):
                            rest = [each for each in read_pack(path) if each[0].id not in forgotten]
                            write_pack(path, rest)
                for id in forgotten:
                    if id in paths and games[id] == game:
                        paths[id].unlink(missing_ok=True)
        return forgotten

    def keep_replay(self, id: str, data: bytes) -> Path:
        """Keep the game's own recording of a match."""
        path = self.home / "replays" / f"{id}.SC2Replay"
        with self.writing(), replacing(path) as file:
            file.write(data)
        return path

    def snapshot_path(self, game: str) -> Path:
        return self.home / "memory" / f"{game}.arrow"

    def inherited_path(self, game: str) -> Path:
        """Of a memory that came without its episodes. Every rebuild starts from it."""
        return self.home / "inherited" / f"{game}.arrow"

    def inheritance(self, game: str) -> dict[str, Any]:
        """What a snapshot of format 1 holds and no episode does; in most homes, nothing."""
        with self.guarding(snapshot := self.snapshot_path(game)):
            return format1.inheritance(snapshot, self.paths(game)) or {}
        return {}

    def keep_inherited(self, game: str) -> None:
        """Set the inheritance aside for good, before the snapshot is replaced."""
        if kept := self.inheritance(game):
            write_snapshot(self.inherited_path(game), kept)

    @contextmanager
    def consolidating(self, game: str) -> Iterator[None]:
        """Wait until no other process is changing a game's memory."""
        snapshot = self.snapshot_path(game)
        with self.writing():
            make_folder(snapshot.parent)
            held = lock_of(snapshot).acquire()
        with held:
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Make sure that the home exists, and report a failed write as one line."""
        try:
            if self._format() != FORMAT:
                self._upgrade()
            yield
        except OSError as error:
            full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            raise DiskFault(
                f"cannot write to the home {self.home}: {error.strerror or error}; "
                f"{'make room, or ' if full else ''}choose another with --home or FAMML_HOME"
            ) from error

    @contextmanager
    def risking(self, loss: str) -> Iterator[None]:
        """Go on after a fault of the disk, and tell `warn` what it has cost."""
        try:
            yield
        except (DiskFault, OSError) as fault:
            self.warn(f"{loss}: {fault}")

    @contextmanager
    def guarding(self, path: Path) -> Iterator[None]:
        """Set a file aside if it proves damaged. One that another process removed is no fault."""
        try:
            yield
        except FileNotFoundError:
            pass
        except Foreign as error:
            self.warn(f"{error}, and is passed over")
        except Damaged as error:
            names = (path.name + (f".{n}" if n else "") for n in count())
            places = (self.home / "damaged" / name for name in names)
            aside = next(each for each in places if not each.exists())
            with self.risking(f"{error}, and is passed over"):
                with suppress(FileNotFoundError):
                    aside.parent.mkdir(exist_ok=True)
                    path.replace(aside)
                self.warn(f"{error}: moved it to {aside}")

    def _format(self) -> int | None:
        """By the home's marker; `None` if that is absent or damaged."""
        try:
            with reading(self._marker):
                check_format(found := json.loads(self._marker.read_bytes())["format"], self._marker)
        except (FileNotFoundError, NotADirectoryError, Damaged):
            return None
        return int(found)

    def _expect_own_files(self) -> None:
        """A folder without a sound marker is a home if it is new, or if famml wrote its files."""
        files = [path for pattern in _OWN_FILES for path in self.home.glob(pattern)]
        small = (path for path in files[:20] if path.is_file() and path.stat().st_size < 1 << 27)
        if files and not any(KEY in path.read_bytes() for path in small if path != self._marker):
            raise StoreError(
                f"{self.home} is not a famml home, since famml did not write {files[0]}: "
                "choose another folder with --home or FAMML_HOME"
            )

    def _upgrade(self) -> None:
        """Mark the home as of this format. Files of format 1 stay as they are."""
        for snapshot in self.home.glob("memory/*.arrow"):
            self.keep_inherited(snapshot.stem)
        with replacing(self._marker) as file:
            file.write(json.dumps({"format": FORMAT}).encode())

    def _spelled_out(self, starts: Iterable[str], ids: Mapping[str, object]) -> list[str]:
        found = []
        for start in starts:
            fits = [start] if start in ids else [i for i in ids if start and i.startswith(start)]
            if len(fits) != 1:
                problem = f"{len(fits)} episodes start with" if fits else "there is no episode"
                raise StoreError(f"{problem} '{start}' in {self.home}: see `famml episodes list`")
            found += fits
        return list(dict.fromkeys(found))

    def _journaling(self, write: Callable[[], None]) -> None:
        with self.risking("This match is held in memory until it ends"), self.writing():
            write()

    def _sweep(self) -> None:
        for pattern in ("episodes/*/*/", "journal/", "archive/*/", "memory/", "replays/"):
            for folder in self.home.glob(pattern):
                sweep(folder)

    def _path(self, header: Header) -> Path:
        for name in (header.game, header.kind, header.id):
            if not _PLAIN_NAME.fullmatch(name):
                raise StoreError(f"{name!r} cannot name a file: use letters, digits, - and _")
        return self.home / "episodes" / header.game / header.kind / f"{header.id}.parquet"

    def _recover(self, journal: Path) -> None:
        lock = lock_of(journal)
        try:
            lock.acquire(blocking=False)
        except OSError:  # Still being played, or this home is read-only.
            return
        try:
            with self.guarding(journal):
                header, events, whole = read_journal(journal)
                if not self._path(header).exists():
                    self.add(replace(header, status="interrupted"), events)
                    if not whole:
                        raise Damaged(f"{journal} is damaged after {len(events)} events")
                journal.unlink()
        finally:
            release(lock)
        self._sweep()


def as_episode(stored: Stored) -> Episode:
    header, events = stored
    return Episode(header.id, Columns(events), header.engine, header.version, vars(header))


def well_named(header: Header, path: Path) -> Header:
    """A copy under another name, as syncing programs make, would be learned again and again."""
    if header.id != path.stem:
        raise Damaged(f"{path} is a misnamed copy of the episode {header.id}")
    return header
