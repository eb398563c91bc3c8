"""Old matches, a hundred to a file. Much of a match's own file describes its columns."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path

import pyarrow as pa

from replay_store.episodes import read_episode, read_header, write_episode
from replay_store.header import Header

PACK_SIZE = 100

Stored = tuple[Header, pa.Table]


def read_pack(path: Path, data: bytes | None = None) -> list[Stored]:
    pack, events = read_episode(path, data)
    headers = [Header(**each) for each in pack.about["episodes"]]
    starts = accumulate((each.events for each in headers), initial=0)
    return [(h, events.slice(at, h.events)) for h, at in zip(headers, starts, strict=False)]


def ids_in_pack(path: Path) -> list[str]:
    return [each["id"] for each in read_header(path).about["episodes"]]


def write_pack(path: Path, episodes: list[Stored]) -> None:
    """A pack is an episode of episodes, so it has the same checksums."""
    if not episodes:
        path.unlink()
        return
    headers, tables = zip(*episodes, strict=True)
    about = {"episodes": [vars(each) for each in headers]}
    pack = Header(
        id=path.stem, game=headers[0].game, kind="pack", engine="", version="", about=about
    )
    write_episode(path, pack, pa.concat_tables(tables).combine_chunks())


def in_packs(episodes: Iterable[Stored]) -> Iterator[list[Stored]]:
    """Runs of episodes with the same columns, each short enough for one file."""
    pack: list[Stored] = []
    for episode in episodes:
        if pack and (len(pack) == PACK_SIZE or pack[0][1].schema != episode[1].schema):
            yield pack
            pack = []
        pack.append(episode)
    if pack:
        yield pack
