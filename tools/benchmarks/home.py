"""Time the commands and the store's calls in a small home and a large one.

uv run python tools/benchmarks/home.py [--matches 10 10000] [--source HOME]

A home is made of the test fixture's practice matches under new ids: one in fifty is a deathmatch,
and the rest StarCraft II, from `--source` if that is given: the fixture's are of format 1.
Forgetting costs a rebuild of one game, so it is timed on the smaller.
Times are seconds of CPU, which for a command include starting Python.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from famml_bots.sc2 import Sc2Memory
from famml_bots.sc2.recording.events import ORDER
from replay_store import Store, prune, recall, update
from replay_store.episodes import read_episode

FIXTURE = Path(__file__).parents[2] / "tests" / "homes" / "format-1"
sources = {"sc2": FIXTURE, "ut": FIXTURE}


def originals(game: str) -> list[Path]:
    return sorted(sources[game].glob(f"episodes/{game}/play/*.parquet"))


def fill(store: Store, matches: int) -> None:
    """Add copies of the fixture's matches, against fifty opponents."""
    episodes = {game: cycle(map(read_episode, originals(game))) for game in ("sc2", "ut")}
    for number in islice(count(len(store.paths())), matches):
        id, game = f"copy-{number:06}", "ut" if number % 50 == 9 else "sc2"
        header, events = next(episodes[game])
        about = header.about | {"opponent": f"bot {number % 50}"}
        store.add(replace(header, id=id, about=about), events)


def command(home: Path, line: str) -> float:
    before = os.times()
    subprocess.run(
        [sys.executable, "-m", "famml_tools", *line.split()],
        cwd=home,
        env=os.environ | {"FAMML_HOME": str(home)},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    after = os.times()
    # Windows does not count a child's CPU time, so there the clock has to do.
    return sum(after[2:4]) - sum(before[2:4]) or after.elapsed - before.elapsed


def call(work: Callable[[], object]) -> float:
    """The best of three, which leaves out the loading of kernels."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def timings(home: Path, matches: int) -> Iterator[tuple[str, float]]:
    fill(store := Store(home), matches)
    for line in (
        "--help",
        "consolidate --rebuild",
        "consolidate",
        "episodes list",
        "episodes show copy-000001",
        "episodes export copy-000001 -o one.csv",
        "episodes export -o all.parquet",
        "rules",
        "predict --seen Reaper@2:30,Factory@3:10",
    ):
        yield line, command(home, line)
    fill(store, 1)
    yield "consolidate, one new match", command(home, "consolidate")
    yield "episodes forget, a deathmatch", command(home, "episodes forget copy-000009")

    header, events = read_episode(originals("sc2")[0])
    rows, numbers = events.to_pylist(), count()

    def start() -> None:
        memory = update(Store(home), Sc2Memory).memory.with_starter()
        memory.for_match(header.engine, header.version)

    def record_and_end() -> None:
        with store.record(replace(header, id=f"new-{next(numbers)}"), ORDER) as journal:
            for row in rows:
                journal.append(row)
            journal.finish()
        update(store, Sc2Memory)

    yield "Store(home)", call(lambda: Store(home))
    yield "store.paths()", call(store.paths)
    yield "store.read(id)", call(lambda: store.read("copy-000001"))
    yield "recall(store, Sc2Memory)", call(lambda: recall(store, Sc2Memory))
    yield "a match's start", call(start)
    yield "a match's recording and end", call(record_and_end)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, nargs="+", default=[10, 10_000])
    parser.add_argument("--source", type=Path, default=FIXTURE)
    arguments = parser.parse_args()
    sources["sc2"] = arguments.source
    for matches in arguments.matches:
        print(f"{matches:,} matches")
        with TemporaryDirectory() as home:
            for name, seconds in timings(Path(home), matches):
                print(f"  {name:<42}{seconds:8.3f}", flush=True)
    with TemporaryDirectory() as home:
        store, paths = Store(home), originals("sc2")  # Copies would compress too well.
        for path in paths:
            store.add(*read_episode(path))
        prune(store, Sc2Memory, keep=0)
        for name, files in ("stored", paths), ("archived", [p for p, _ in store.archived()]):
            print(f"{name}: {sum(p.stat().st_size for p in files) / len(paths):,.0f} bytes a match")


if __name__ == "__main__":
    main()
