"""Play many short matches in one process and one home, and show whether memory and time level off.

uv run python tools/benchmarks/endurance.py [--matches 500] [--games sc2 ut]

The games take turns. Each line covers the matches since the line before: median CPU times, and the
range of resident memory. A match's time includes its practice server and its consolidation.
"""

import argparse
import time
from collections import defaultdict
from statistics import median
from tempfile import TemporaryDirectory

import psutil
import short_matches

from famml_bots.gamebots import MemBot
from replay_store import Store

LINES = 10

times: dict[str, list[float]] = defaultdict(list)


class TimedSc2(short_matches.Leaver):
    async def on_step(self, iteration: int) -> None:
        start = time.thread_time()
        await super().on_step(iteration)
        times["sc2 step"].append(time.thread_time() - start)


class TimedUt(MemBot):
    def step(self) -> None:
        start = time.thread_time()
        super().step()
        times["ut step"].append(time.thread_time() - start)


BOTS = {"sc2": TimedSc2, "ut": TimedUt}


def footprint() -> str:
    process = psutil.Process()
    handles = process.num_handles() if psutil.WINDOWS else process.num_fds()
    return f"{handles} handles, {process.num_threads()} threads"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=500)
    parser.add_argument("--games", nargs="+", choices=BOTS, default=list(BOTS))
    given = parser.parse_args()
    with TemporaryDirectory() as home:
        store, resident = Store(home), []
        for number in range(given.matches):
            turn, place = divmod(number, len(given.games))
            game, start = given.games[place], time.process_time()
            short_matches.GAMES[game](store, turn, BOTS[game])
            times[f"{game} match"].append(time.process_time() - start)
            resident.append(psutil.Process().memory_info().rss >> 20)
            if (number + 1) % max(given.matches // LINES, 1) == 0:
                spent = (
                    f"{name} {1000 * median(times.pop(name)):.3g} ms" for name in sorted(times)
                )
                held = f"{min(resident)} to {max(resident)} MB, {footprint()}"
                print(f"{number + 1:5}: {', '.join(spent)}; {held}", flush=True)
                resident.clear()


if __name__ == "__main__":
    main()
