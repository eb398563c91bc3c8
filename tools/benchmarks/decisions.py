"""Measure `Decisions` beside tuned bandits, on simulated ladders or on the practice league.

uv run --group bench python tools/benchmarks/decisions.py ladders [--tuning] [--cache FILE]
uv run --group bench python tools/benchmarks/decisions.py league TABLE.jsonl
uv run --group bench python tools/benchmarks/decisions.py speed

Each peer is tuned anew for each kind of ladder, on seeds that are not reported. `Decisions` has one
setting for all, from the ladders of `--tuning`. Regret is the wins that the best choices would have
brought more. The brackets hold a 95% bootstrap interval over the ladders drawn.
`oracle.py` says what the oracle is told, and `league_table.py` records the table.
`speed` runs without Numba.
"""

import argparse
import json
import random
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
from oracle import floor  # noqa: E402
from simulated_ladders import REPORTED, TUNING, Ladder, Shape  # noqa: E402

from famml_core import Decisions  # noqa: E402
from famml_core.decisions.matches import Match  # noqa: E402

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


def peers(name: str, draws: list[Draw], seeds: range, cache: Path | None) -> dict[str, np.ndarray]:
    """`draws` are one ladder with each way of crediting a choice. A peer gets its best."""
    saved = json.loads(cache.read_text("utf-8")) if cache and cache.exists() else {}
    if (key := f"{name}, {seeds}") not in saved:
        saved[key] = {
            peer: [*min((regrets(draw, tuned(draw, *how), seeds) for draw in draws), key=np.mean)]
            for peer, how in PEERS.items()
        }
        if cache:
            cache.write_text(json.dumps(saved), "utf-8")
    return {peer: np.array(each) for peer, each in saved[key].items()}


def compare(name: str, draws: list[Draw], seeds: range, cache: Path | None) -> None:
    ours, found = regrets(draws[0], Decisions, seeds), peers(name, draws, seeds, cache)
    print(f"{name}: famml {ours.mean():.1f},", *(f"{n} {r.mean():.1f}," for n, r in found.items()))
    for label, names in ("usual", [n for n in found if "+" not in n]), ("all", [*found]):
        best = min(names, key=lambda each: found[each].mean())
        print(f"    to the best of {label} peers, {best}: {ratio(ours, found[best])}", flush=True)


class Timed(Decisions):
    """Also asks again at the end of a match, when it has new facts."""

    def __init__(self) -> None:
        super().__init__(0, capacity=2 * MATCHES_HELD)
        self.times: dict[str, list[float]] = defaultdict(list)

    def timed(self, label: str, call: Callable[..., Any], *arguments: Any) -> Any:
        start, answer = time.thread_time(), call(*arguments)
        self.times[label].append(1000 * (time.thread_time() - start))
        return answer

    def begin(self, opponent: str, context: Any = None) -> None:
        if len(self) < MATCHES_HELD:
            self.match = Match(opponent, self.kinds.checked(context))
        else:
            self.timed("begin", super().begin, opponent, context)

    def choose(self, name: str, options: Any, context: Any = None) -> Any:
        if len(self) < MATCHES_HELD:  # The memory is filled with choices made at random.
            return super().choose(name, [random.choice(options)], context)
        self.asked = name, options, context
        return self.timed(name, super().choose, *self.asked)

    def end(self, result: float) -> None:
        if len(self) >= MATCHES_HELD:
            self.timed("plan, after new facts", super().choose, *self.asked)
            self.match.choices.pop()
        super().end(result)


def speed() -> None:
    """The CPU time of the calls in 500 matches, after 10,000 that are all remembered."""
    random.seed(0)
    Ladder(Shape(105, 100, midmatch=True, irrelevant=6), 0).play(mind := Timed())
    for name, times in mind.times.items():
        median, worst = np.percentile(times, [50, 99])
        print(f"{name}: median {median:.2f} ms, 99th percentile {worst:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["ladders", "league", "speed"])
    parser.add_argument("table", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, default=16)
    parser.add_argument("--cache", type=Path, help="a file that keeps the results of the peers")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--only", nargs="+", choices=[*REPORTED, *TUNING], metavar="LADDER")
    options = parser.parse_args()
    seeds = range(100, 100 + options.seeds)
    if options.what == "speed":
        speed()
    elif options.what == "league":
        table = read_table(options.table or parser.error("name the table"))
        draws: list[Draw] = [partial(League, table, graded) for graded in (True, False)]
        compare("practice league", draws, seeds, options.cache)
    else:
        shapes = TUNING if options.tuning else REPORTED
        for name in options.only or shapes:
            compare(name, [partial(Ladder, shapes[name])], seeds, options.cache)
            if not shapes[name].blended:
                print(f"    the oracle: {floor(partial(Ladder, shapes[name]), seeds):.1f}")


if __name__ == "__main__":
    main()
