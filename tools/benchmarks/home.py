"""Time every command, and the calls of the store and the memory, in a small home and a large one.

uv run python tools/benchmarks/home.py [--matches 10 10000] [--source HOME] [--replays FOLDER]

A home is made of the test fixture's practice matches under new ids: one in fifty is a deathmatch,
and the rest StarCraft II, from `--source` if that is given: the fixture's are of format 1.
Forgetting costs a rebuild of one game, so it is timed on the smaller. The commands that play do not
depend on the home, and run once. `--replays` adds those that read a folder of replays.
`--against FAMML` runs the everyday commands in turns with another installation's `famml`.
`ladder-zip` is timed by ladder.py. `serve` and `watch` have no end.

A command's times include starting Python, and its memory is that of its largest process. A command
of under two seconds runs three times and counts by its best. It needs a POSIX system.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from famml_bots.sc2 import Sc2Memory
from famml_bots.sc2.recording.events import ORDER
from replay_store import Store, prune, recall, update
from replay_store.episodes import read_episode

FIXTURE = Path(__file__).parents[2] / "tests" / "homes" / "format-1"
FAMML = sys.executable, "-m", "famml_tools"
APART = {"PYTHONPATH": ""}
"""Another installation must not import this one's code."""
QUICK_SECONDS, QUICK_RUNS = 2, 3
sources = {"sc2": FIXTURE, "ut": FIXTURE}

TEACH = "teach 'IF enemy = Mutalisk THEN Thor'"
READING = (
    "episodes list",
    "episodes show copy-000001",
    "episodes export copy-000001 -o one.csv",
    "episodes export -o all.parquet",
    "rules",
    "opponents",
    "review copy-000001",
    "build-order copy-000001",
    "predict --seen Reaper@2:30,Factory@3:10",
    "report -o report.html",
)
PLAYING = (
    "doctor",
    "play sc2 --matches 1 --engine practice --seed 1",
    "play ut --matches 1 --seed 1",
    "spar Marine Zergling Zealot",
    "tournament duels.toml",
    "experiment toads --runs 1 --trials 100 --seed 1",
)
DUELS = """game = "ut"
matches = 4
players = [{name = "ours", bot = "famml"}, {name = "theirs", bot = "builtin"}]
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:7.2f} s wall{self.cpu:7.2f} s CPU{self.megabytes:6.0f} MB"


# A child's peak memory starts from its parent's, so a small process starts the command.
_MEASURING = """
import os, subprocess, sys, time
start, process = time.perf_counter(), subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, used = os.wait4(process.pid, 0)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss, status)
"""


def measure(*arguments: object, codes: Sequence[int] = (0,), **options: object) -> Cost:
    """Run a program once. It must end with one of the `codes`."""
    command = [sys.executable, "-S", "-c", _MEASURING, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=True, **options)
    wall, cpu, peak, status = map(float, done.stdout.split())
    if os.waitstatus_to_exitcode(int(status)) not in codes:
        sys.exit(f"{shlex.join(command[4:])} failed: {done.stderr}")
    return Cost(wall, cpu, peak / (2**20 if sys.platform == "darwin" else 2**10))


def command(home: Path, line: str, famml: Sequence[object] = FAMML, **options: object) -> Cost:
    environment = os.environ | {"FAMML_HOME": str(home)} | ({} if famml == FAMML else APART)
    return measure(*famml, *shlex.split(line), cwd=home, env=environment, **options)


def show(home: Path, line: str, label: str = "", again: bool = True, **options: object) -> None:
    costs = [command(home, line, **options)]
    if again and costs[0].wall < QUICK_SECONDS:
        costs += [command(home, line, **options) for _ in range(QUICK_RUNS - 1)]
    print(f"  {label or line:<50}{min(costs)}", flush=True)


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


def time_home(home: Path) -> None:
    for line in ("consolidate --rebuild", "consolidate", *READING):
        show(home, line)
    fill(Store(home), 1)
    show(home, "consolidate", "consolidate, one new match", again=False)
    show(home, "episodes forget copy-000009", "episodes forget, a deathmatch", again=False)
    show(home, TEACH)
    for name, work in calls(home):
        times = []
        for _ in range(QUICK_RUNS):  # The best leaves out the loading of kernels.
            start = time.process_time()
            work()
            times.append(time.process_time() - start)
        print(f"  {name:<64}{min(times):7.3f} s CPU", flush=True)


def calls(home: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    store, (header, events) = Store(home), read_episode(originals("sc2")[0])
    rows, numbers = events.to_pylist(), count()

    def memory() -> Sc2Memory:
        return recall(store, Sc2Memory).memory

    def start() -> None:
        memory = update(Store(home), Sc2Memory).memory.with_starter()
        memory.for_match(header.engine, header.version)

    def record_and_end() -> None:
        with store.record(replace(header, id=f"new-{next(numbers)}"), ORDER) as journal:
            for row in rows:
                journal.append(row)
            journal.finish()
        update(store, Sc2Memory)

    known, seen = memory().with_starter(), {"Reaper": [150], "Factory": [190]}
    yield "Store(home)", lambda: Store(home)
    yield "store.paths()", store.paths
    yield "store.headers()", store.headers
    yield "store.read(id)", lambda: store.read("copy-000001")
    yield "recall(store, Sc2Memory)", memory
    yield "recall, and memory.rules()", lambda: memory().rules()
    yield "recall, and memory.opponents()", lambda: memory().opponents()
    yield "memory.openings()", lambda: known.openings("Terran", "Zerg")
    yield "memory.predict()", lambda: known.predict("Terran", "Zerg", seen, 200, 360)
    yield "memory.infer()", lambda: known.infer("Terran", "Zerg", seen, 200)
    yield "a match's start", start
    yield "a match's recording and end", record_and_end


def time_replays(home: Path, folder: Path) -> None:
    paths = sorted(folder.resolve().rglob("*.SC2Replay"))
    print(f"{len(paths):,} replays")
    every, one = (shlex.quote(str(each)) for each in (folder.resolve(), paths[0]))
    show(home, f"import {every}", "import FOLDER", again=False)
    show(home, "consolidate", again=False)
    for line in ("rules", "opponents", "report -o report.html", "starter -o starter.arrow"):
        show(home, line)
    for word in "review", "build-order", "predict":
        show(home, f"{word} {one}", f"{word} REPLAY")
    for word in "review", "build-order":
        show(home, f"{word} {every}", f"{word} FOLDER")


def time_playing(home: Path) -> None:
    print("Playing, on the practice servers")
    (home / "duels.toml").write_text(DUELS, encoding="utf-8")
    for line in PLAYING:  # Without the real game, `doctor` ends with 1.
        show(home, line, again=False, codes=(0, 1) if line == "doctor" else (0,))


def time_against(folder: Path, other: str, runs: int = 5) -> None:
    """Each has a copy of the fixture, and runs what it has a command for."""
    print(f"The fixture's home, best of {runs}: this famml, and {other}")
    sides = {FAMML: folder / "ours", (other,): folder / "theirs"}
    for famml, home in sides.items():
        shutil.copytree(FIXTURE, home)
        command(home, "consolidate", famml)
    theirs = subprocess.check_output([other, "--help"], env=os.environ | APART, text=True)
    game = originals("sc2")[0].stem
    lines = "--help", "episodes", "rules", "report -o report.html", "consolidate", "opponents"
    for line in (*lines, f"review {game}", f"build-order {game}", TEACH):
        both = [*sides.items()][: 1 + (line == "--help" or f"\n  {line.split()[0]} " in theirs)]
        rounds = [[command(home, line, famml) for famml, home in both] for _ in range(runs)]
        best = map(min, zip(*rounds, strict=True))
        print(f"  {line.removesuffix(game):<40}", *best, sep="  ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, nargs="+", default=[10, 10_000])
    parser.add_argument("--source", type=Path, default=FIXTURE)
    parser.add_argument("--replays", type=Path)
    parser.add_argument("--against", metavar="FAMML")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:

        def new_home(name: str) -> Path:
            (home := Path(scratch, name)).mkdir()
            return home

        if arguments.against:
            time_against(new_home("against"), arguments.against)
        sources["sc2"] = arguments.source
        for matches in arguments.matches:
            print(f"{matches:,} matches")
            fill(Store(home := new_home(str(matches))), matches)
            time_home(home)
        if arguments.replays:
            time_replays(new_home("replays"), arguments.replays)
        time_playing(new_home("playing"))
        store, paths = Store(new_home("archive")), originals("sc2")  # Copies would pack too well.
        for path in paths:
            store.add(*read_episode(path))
        prune(store, Sc2Memory, keep=0)
        for name, files in ("stored", paths), ("archived", store.packs()):
            print(f"{name}: {sum(p.stat().st_size for p in files) / len(paths):,.0f} bytes a match")


if __name__ == "__main__":
    main()
