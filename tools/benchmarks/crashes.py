"""Kill matches, imports and consolidations, crowd a home and fill a disk; check the home each time.

uv run python tools/benchmarks/crashes.py REPLAYS [--kills 200] [--players 8] [--disk FOLDER]

Half of the kills come after a random time. The rest come just before a random operation on a file
of the home, since those moments are too short to hit by chance. `--disk` is the empty folder of a
small file system, such as `mount -t tmpfs -o size=4m tmpfs FOLDER` makes.
"""

import argparse
import multiprocessing
import random
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import short_matches
from home import fill

from famml_bots.game import GameError, games
from replay_store import Store, import_replays, update
from replay_store.files import DiskFault

PAGE, LARGEST_DISK = 4096, 64 << 20

if "forkserver" in multiprocessing.get_all_start_methods():
    PROCESSES = multiprocessing.get_context("forkserver")
    PROCESSES.set_forkserver_preload(["famml_tools.games.sc2.match", "famml_tools.duels"])
else:
    PROCESSES = multiprocessing.get_context("spawn")


@dataclass
class Matches:
    games: Sequence[str] = tuple(short_matches.GAMES)
    seed: int = 0

    def prepare(self, store: Store) -> None:
        fill(store, 2)

    def run(self, store: Store) -> Iterator[str]:
        """Gives the id of each episode that the user has been told is finished."""
        for game in self.games:
            yield short_matches.GAMES[game](store, self.seed).id

    def resume(self, store: Store) -> object:
        """Finish the job; gives what must be the same as if nothing had happened."""
        return [each.id for each in store.headers() if each.id.startswith("copy")]


@dataclass
class Import:
    replays: Sequence[Path]

    def prepare(self, store: Store) -> None:
        pass

    def run(self, store: Store) -> Iterator[str]:
        import_replays(store, self.replays)
        yield from store.paths()

    def resume(self, store: Store) -> object:
        import_replays(store, self.replays)
        return list(store.tables(store.paths().values()))


@dataclass
class Consolidation:
    rebuild: bool
    matches: int = 30

    def prepare(self, store: Store) -> None:
        fill(store, self.matches // 3)
        learn(store)
        fill(store, self.matches - self.matches // 3)

    def run(self, store: Store) -> Iterator[str]:
        learn(store, self.rebuild)
        yield from store.paths()

    def resume(self, store: Store) -> object:
        learn(store)
        return [update(store, game.memory).memory.rules() for game in games().values()]


Job = Matches | Import | Consolidation


def learn(store: Store, rebuild: bool = False) -> list[str]:
    known = (update(store, game.memory, rebuild=rebuild) for game in games().values())
    return [id for each in known for id in each.episodes]


def opened(home: Path) -> Store:
    def fail(warning: str) -> None:
        raise AssertionError(warning)

    return Store(home, warn=fail)


def check(home: Path, finished: Sequence[str]) -> None:
    """The home opens, nothing is damaged, and each episode is there and learned exactly once."""
    store = opened(home)
    statuses = {header.id: header.status for header, _ in store.tables(store.paths().values())}
    assert all(statuses.get(id) == "finished" for id in finished), "an episode is lost"
    assert sorted(learn(store)) == sorted(statuses), "the memory lacks or doubles an episode"
    assert not list(home.glob("journal/*.arrows")), "a journal is left"


def work(job: Job, home: Path, pipe: Connection, last_operation: int | None) -> None:
    operations = count()

    def hook(event: str, arguments: tuple[object, ...]) -> None:
        on_file = event in ("open", "os.rename", "os.remove", "os.mkdir")
        writes = event != "open" or arguments[1] != "r"
        ours = on_file and writes and str(home) in str(arguments[0])
        if ours and next(operations) == last_operation:
            psutil.Process().kill()

    sys.addaudithook(hook)
    pipe.send_bytes(b"started")
    for id in job.run(opened(home)):
        pipe.send_bytes(id.encode())
    pipe.send_bytes(b"#%d" % next(operations))


class Worker:
    """A job in a process of its own."""

    def __init__(self, job: Job, home: Path, last_operation: int | None = None) -> None:
        self._pipe, theirs = PROCESSES.Pipe(duplex=False)
        self.process = PROCESSES.Process(target=work, args=(job, home, theirs, last_operation))
        self.process.start()
        theirs.close()
        self._pipe.recv_bytes()
        self.operations: int | None = None
        """How many the job took, if it came to its end."""

    def wait(self, seconds: float | None = None) -> list[str]:
        """Kill it if it takes longer than this; gives the episodes that it finished."""
        if seconds is not None:
            self.process.join(seconds)
            self.process.kill()
        said = []
        with self._pipe, suppress(EOFError, OSError):
            while True:
                said.append(self._pipe.recv_bytes().decode())
        self.process.join()
        assert self.process.exitcode != 1, "the job failed by itself"
        if said and said[-1].startswith("#"):
            self.operations = int(said.pop()[1:])
        return said


def trials(job: Job, folder: Path) -> Callable[[], Path]:
    """Gives a function that makes a fresh home, as the job finds it."""
    job.prepare(opened(start := folder / "start"))
    start.mkdir(exist_ok=True)

    def fresh() -> Path:
        shutil.rmtree(home := folder / "home", ignore_errors=True)
        return shutil.copytree(start, home)

    return fresh


def kill(job: Job, kills: int, draw: random.Random) -> int:
    """Gives how many runs it took, since one may end before its kill comes."""
    with TemporaryDirectory() as folder:
        fresh = trials(job, Path(folder))
        whole, start = Worker(job, home := fresh()), time.monotonic()
        whole.wait()
        seconds, expected = time.monotonic() - start, job.resume(opened(home))
        runs = 0
        while kills:
            aimed = kills % 2
            worker = Worker(job, fresh(), draw.randrange(whole.operations) if aimed else None)
            check(home, worker.wait(None if aimed else draw.uniform(0, seconds)))
            assert job.resume(opened(home)) == expected, "the job ends otherwise after a kill"
            kills, runs = kills - (worker.operations is None), runs + 1
        return runs


def crowd(players: int, games: Sequence[str]) -> int:
    """Play into one new home from many processes; gives how many matches it then holds."""
    with TemporaryDirectory() as folder:
        home = Path(folder, "home")
        workers = [Worker(Matches(games, seed), home) for seed in range(players)]
        finished = [id for worker in workers for id in worker.wait()]
        check(home, finished)
        assert sorted(finished) == list(opened(home).paths()), "a match is doubled"
        return len(finished)


def squeeze(job: Job, disk: Path, draw: random.Random, times: int = 12) -> int:
    """Run with more and more room on the disk; gives how often that was too little."""
    faults, ballast = 0, disk / "ballast"
    with TemporaryDirectory(dir=disk) as folder:
        fresh = trials(job, Path(folder))
        list(job.run(opened(home := fresh())))
        expected = job.resume(opened(home))
        for step in range(times):
            room, told, finished = PAGE * draw.randrange(2**step // 2, 2**step), [], []
            fresh()
            ballast.write_bytes(bytes(max(shutil.disk_usage(disk).free - room // 8, 0)))
            try:
                for id in job.run(Store(home, warn=told.append)):
                    finished += [] if "not stored" in "".join(told) else [id]
            except DiskFault as fault:
                assert job != Matches(["sc2"]), "a full disk ended a match"
                told.append(str(fault))
            except GameError:  # `play` finishes the match, and then stops.
                assert "not stored" in "".join(told), told
            finally:
                Store(home, warn=told.append).headers()
                ballast.unlink()
            assert all("make room" in line for line in told), told
            check(home, finished)
            assert job.resume(opened(home)) == expected, "the job ends otherwise after a full disk"
            faults += bool(told)
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replays", type=Path, help="a folder of .SC2Replay files")
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--players", type=int, default=8)
    parser.add_argument("--disk", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if given.disk and shutil.disk_usage(given.disk).total > LARGEST_DISK:
        parser.error(f"--disk will be filled: it may hold {LARGEST_DISK >> 20} MB at most")

    draw = random.Random(given.seed)
    jobs = {
        "a StarCraft II match": Matches(["sc2"]),
        "a deathmatch": Matches(["ut"]),
        "an import": Import(draw.sample(sorted(given.replays.rglob("*.SC2Replay")), 6)),
        "a consolidation": Consolidation(rebuild=False),
        "a rebuild": Consolidation(rebuild=True),
    }
    for place, (name, job) in enumerate(jobs.items()):
        if kills := len(range(place, given.kills, len(jobs))):
            runs = kill(job, kills, draw)
            print(f"{name}: sound after {kills} kills in {runs} runs", flush=True)
        if given.disk:
            print(f"{name}: sound after {squeeze(job, given.disk, draw)} full disks", flush=True)
    if given.players:
        played = crowd(given.players, [*short_matches.GAMES] * 3)
        print(f"{given.players} processes: {played} matches, each once")


if __name__ == "__main__":
    main()
