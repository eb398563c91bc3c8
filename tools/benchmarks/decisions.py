"""Measure `Decisions` beside tuned bandits, on simulated ladders or on the practice league.

uv run --group bench python tools/benchmarks/decisions.py ladders [--seeds 8] [--tuning]
uv run --group bench python tools/benchmarks/decisions.py league TABLE.jsonl [--seeds 30]
uv run --group bench python tools/benchmarks/decisions.py speed

Each peer is tuned anew for each kind of ladder, on seeds that are not reported. `Decisions` has one
setting for all, from the ladders of `--tuning`. Regret is the wins that the best choices would have
brought more. The brackets hold a 95% bootstrap interval over the ladders drawn.
`league_table.py` records the table. `speed` runs without Numba.
"""

import argparse
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

sys.modules["numba"] = None  # type: ignore[assignment]  # As on the ladder.

from bandits import PEERS, Peer  # noqa: E402
from league import League, read_table  # noqa: E402
from simulated_ladders import REPORTED, TUNING, Ladder, Shape  # noqa: E402

from famml_core import Decisions  # noqa: E402

MATCHES_HELD = 10_000
PEER_SEEDS = range(1000, 1006)
FINALISTS = 4
"""The settings that do best on two seeds go on to the others."""

Draw = Callable[[int], Any]


def regrets(draw: Draw, player: Callable[[int], Any], seeds: range) -> np.ndarray:
    return np.array([draw(seed).play(player(seed)) for seed in seeds])


def tuned(draw: Draw, peer: type[Peer], fixed: dict[str, Any]) -> Callable[[int], Peer]:
    found = [partial(peer, **each) for each in peer.candidates() if fixed.items() <= each.items()]
    for seeds in PEER_SEEDS[:2], PEER_SEEDS[2:]:
        found = sorted(found, key=lambda each: regrets(draw, each, seeds).mean())[:FINALISTS]
    return found[0]


def ratio(ours: np.ndarray, theirs: np.ndarray) -> str:
    picks = np.random.default_rng(0).integers(len(ours), size=(2000, len(ours)))
    low, high = np.quantile(ours[picks].sum(axis=1) / theirs[picks].sum(axis=1), [0.025, 0.975])
    return f"{ours.sum() / theirs.sum():.2f} ({low:.2f} to {high:.2f})"


def compare(name: str, draws: list[Draw], seeds: range) -> None:
    """`draws` are one ladder with each way of crediting a choice. A peer gets its best."""
    ours = regrets(draws[0], Decisions, seeds)
    found = {
        peer: min((regrets(draw, tuned(draw, *how), seeds) for draw in draws), key=np.mean)
        for peer, how in PEERS.items()
    }
    print(f"{name}: famml {ours.mean():.1f},", *(f"{n} {r.mean():.1f}," for n, r in found.items()))
    for label, names in ("usual", [n for n in found if "+" not in n]), ("all", [*found]):
        best = min(names, key=lambda each: found[each].mean())
        print(f"    to the best of {label} peers, {best}: {ratio(ours, found[best])}", flush=True)


class Timed(Decisions):
    """Also asks again at the end of a match, when the new facts make it recall anew."""

    def __init__(self) -> None:
        super().__init__(0, capacity=2 * MATCHES_HELD)
        self.times: dict[str, list[float]] = defaultdict(list)

    def choose(self, name: str, *arguments: Any, label: str = "") -> Any:
        start, self.asked = time.thread_time(), (name, *arguments)
        option = super().choose(name, *arguments)
        self.times[label or name].append(1000 * (time.thread_time() - start))
        return option

    def end(self, result: float) -> None:
        if len(self) >= MATCHES_HELD:
            self.choose(*self.asked, label="plan, after new facts")
            self.match.choices.pop()
        super().end(result)


def speed() -> None:
    """The CPU time of the choices in 1,000 matches, after 10,000 that are all remembered."""
    Ladder(Shape(110, 100, midmatch=True, irrelevant=6), 0).play(mind := Timed())
    for name, times in mind.times.items():
        median, worst = np.percentile(times[-1000:], [50, 99])
        print(f"{name}: median {median:.2f} ms, 99th percentile {worst:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["ladders", "league", "speed"])
    parser.add_argument("table", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--only", nargs="+", choices=[*REPORTED, *TUNING], metavar="LADDER")
    options = parser.parse_args()
    seeds = range(100, 100 + options.seeds)
    if options.what == "speed":
        speed()
    elif options.what == "league":
        table = read_table(options.table or parser.error("name the table"))
        draws: list[Draw] = [partial(League, table, graded) for graded in (True, False)]
        compare("practice league", draws, seeds)
    else:
        shapes = TUNING if options.tuning else REPORTED
        for name in options.only or shapes:
            compare(name, [partial(Ladder, shapes[name])], seeds)


if __name__ == "__main__":
    main()
