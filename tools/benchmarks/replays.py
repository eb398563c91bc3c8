"""Time the replay reader beside sc2reader, and beside unpacking alone, on the same files.

uv run python tools/benchmarks/replays.py FOLDER [--files 40] [--rounds 3]
"""

import argparse
import io
import time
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=40)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    paths = sorted(options.folder.glob("*.SC2Replay"))[: options.files]
    if not paths:
        parser.error(f"{options.folder} holds no .SC2Replay file")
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
