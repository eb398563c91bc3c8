"""Time the replay reader beside sc2reader, and beside unpacking alone, on the same files.

uv run python tools/benchmarks/replays.py FOLDER [--files 40] [--rounds 3]

With --whole, time `famml import` of the folder and `famml consolidate` beside a plain sc2reader
loop, each in a process of its own. With --copies 10, also import ten times as many files.
"""

import argparse
import io
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import mpyq
import sc2reader
from home import Cost, measure

from famml_bots.sc2.replays.prices import payments
from replay_store.sc2replay import read_replay

Item = TypeVar("Item")

PEER = "sc2reader, load_level=3"
READERS: dict[str, Callable[[bytes], object]] = {
    PEER: lambda data: sc2reader.load_replay(io.BytesIO(data), load_level=3),
    "famml read_replay": read_replay,
    "unpacking alone": lambda data: mpyq.MPQArchive(io.BytesIO(data), listfile=False).read_file(
        "replay.tracker.events"
    ),
}


def milliseconds(work: Callable[[Item], object], items: Sequence[Item]) -> float:
    """Mean CPU time an item, after one call that loads or compiles whatever is needed."""
    work(items[0])
    start = time.process_time()
    for item in items:
        work(item)
    return 1000 * (time.process_time() - start) / len(items)


LOOP = """
import pathlib, sys, sc2reader
for path in pathlib.Path(sys.argv[1]).rglob("*.SC2Replay"):
    sc2reader.load_replay(str(path), load_level=3)
"""


def timed(label: str, *arguments: object) -> Cost:
    print(f"{label:<32}{(cost := measure(sys.executable, *arguments))}", flush=True)
    return cost


def whole(folder: Path, copies: int) -> None:
    paths = sorted(folder.rglob("*.SC2Replay"))
    with tempfile.TemporaryDirectory() as scratch:

        def famml(label: str, home: str, *arguments: object) -> Cost:
            return timed(label, "-m", "famml_tools", *arguments, "--home", Path(scratch, home))

        famml("warming the kernels' cache", "warm", "import", *paths[:3])
        famml("warming the kernels' cache", "warm", "consolidate")
        peer = timed(PEER, "-c", LOOP, folder)
        ours = [
            famml(f"famml import, {len(paths)} files", "one", "import", folder),
            famml("famml consolidate", "one", "consolidate"),
        ]
        for label, steps in ("import", ours[:1]), ("from a folder to rules", ours):
            wall, cpu = sum(each.wall for each in steps), sum(each.cpu for each in steps)
            print(
                f"{label}: {peer.wall / wall:.1f}x by the clock, {peer.cpu / cpu:.1f}x by CPU time"
            )
        if copies > 1:
            pack = Path(scratch, "pack.zip")
            with zipfile.ZipFile(pack, "w") as archive:
                for copy in range(copies):
                    for path in paths:  # Bytes after the archive make a file distinct.
                        archive.writestr(f"{copy}/{path.name}", path.read_bytes() + bytes(copy))
            famml(f"famml import, {copies * len(paths)} files", "many", "import", pack)
            famml("famml consolidate", "many", "consolidate")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=40)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--whole", action="store_true")
    parser.add_argument("--copies", type=int, default=1)
    options = parser.parse_args()
    paths = sorted(options.folder.rglob("*.SC2Replay"))[: options.files]
    if not paths:
        parser.error(f"{options.folder} holds no .SC2Replay file")
    if options.whole:
        return whole(options.folder, options.copies)
    files = [path.read_bytes() for path in paths]

    # The readers take turns, so that a busy spell on the machine slows them all.
    rounds = [
        {name: milliseconds(read, files) for name, read in READERS.items()}
        for _ in range(options.rounds)
    ]
    best = {name: min(times[name] for times in rounds) for name in READERS}
    print(f"CPU time a file, {len(files)} files, best of {options.rounds} rounds")
    for name, taken in best.items():
        print(f"{name:<26}{taken:7.1f} ms{best[PEER] / taken:7.1f}x")
    tables = [read_replay(data).events for data in files]
    print(f"{'famml payments':<26}{milliseconds(payments, tables):7.1f} ms")


if __name__ == "__main__":
    main()
