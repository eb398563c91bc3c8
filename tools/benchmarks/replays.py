"""Time the replay reader beside sc2reader, and beside unpacking alone, on the same files.

uv run python tools/benchmarks/replays.py FOLDER [--files 40] [--rounds 3]

With --whole, time the whole `famml import` of the folder beside a plain sc2reader loop, each in a
process of its own. With --copies 10, also import ten times as many distinct files.
"""

import argparse
import io
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import mpyq
import sc2reader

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
for path in pathlib.Path(sys.argv[1]).glob("*.SC2Replay"):
    sc2reader.load_replay(str(path), load_level=3)
"""


def measure(label: str, *arguments: object) -> tuple[float, float]:
    """Run Python; prints and gives its wall and CPU seconds. Needs a POSIX system."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, process.returncode, used = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"{label} failed")
    wall, cpu = time.perf_counter() - start, used.ru_utime + used.ru_stime
    megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{label:<32}{wall:7.1f} s wall{cpu:7.1f} s CPU{megabytes:7.0f} MB", flush=True)
    return wall, cpu


def whole(folder: Path, copies: int) -> None:
    paths = sorted(folder.glob("*.SC2Replay"))
    with tempfile.TemporaryDirectory() as scratch:

        def famml(label: str, home: str, *arguments: object) -> tuple[float, float]:
            return measure(label, "-m", "famml_tools", *arguments, "--home", Path(scratch, home))

        famml("warming the kernels' cache", "warm", "import", paths[0])
        peer = measure(PEER, "-c", LOOP, folder)
        ours = famml(f"famml import, {len(paths)} files", "one", "import", folder)
        print(f"{peer[0] / ours[0]:.1f}x by the wall clock, {peer[1] / ours[1]:.1f}x by CPU time")
        famml("famml consolidate", "one", "consolidate")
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
    paths = sorted(options.folder.glob("*.SC2Replay"))[: options.files]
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
