"""Measures consolidation, rule discovery and episodic recall on synthetic episodes.

    uv run python tools/benchmarks/memories.py [consolidation] [discovery] [recall] [--trials N]

Times are CPU times. Peak memory is the whole process's, which needs Linux or macOS.
"""

import argparse
import multiprocessing
import resource
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from time import process_time
from typing import Any

import numpy as np
from numpy.random import Generator

from famml_core import (
    Discovery,
    Episode,
    EpisodicMemory,
    Flags,
    Name,
    Network,
    Number,
    Schema,
    SemanticMemory,
    Symbol,
    consolidate,
)

Columns = dict[str, Any]
Row = tuple[object, ...]

WEAPONS = ["shock", "rocket", "flak", "link", "minigun", "sniper"]
BEHAVIOURS = ["roam", "collect", "escape", "fight"]
KITS = np.array([frozenset(), {"amp"}, {"armour"}, {"amp", "armour"}], object)
FIGHT = Schema(
    Number("x", 0, 5000),
    Number("y", 0, 5000),
    Number("distance", 0, 3000),
    Number("health", 0, 100, whole=True),
    Number("ammunition", 0, 50, whole=True),
    Symbol("weapon", WEAPONS),
    Symbol("behaviour", BEHAVIOURS),
    Flags("has", ["amp", "armour"]),
    Name("enemy"),
    Symbol("kill", [False, True]),
)
ORDERS = Schema(Symbol("action", range(20)), Symbol("place", range(8)), Symbol("result", range(3)))
DICE = Schema(*(Symbol(name, range(4)) for name in "abc"))
POINTS = Schema(*(Number(name, 0, 1) for name in "abcd"))
UNITS = [f"unit{number}" for number in range(60)]
ARMIES = Schema(*(Number(unit, 0, 200, whole=True) for unit in UNITS), Symbol("won", [False, True]))


def drift(random: Generator, count: int) -> Any:
    """A random walk between 0 and 1."""
    return np.abs((2 * random.random() + random.normal(0, 0.03, count).cumsum()) % 2 - 1)


def fight(random: Generator, count: int) -> Columns:
    """The shock rifle kills between 600 and 1800; nothing else matters."""
    distance, weapon = 3000 * drift(random, count), random.choice(WEAPONS, count)
    deadly = (weapon == "shock") & (distance >= 600) & (distance <= 1800)
    return {
        "x": 5000 * drift(random, count),
        "y": 5000 * drift(random, count),
        "distance": distance,
        "health": (100 * drift(random, count)).round(),
        "ammunition": (50 * drift(random, count)).round(),
        "weapon": weapon,
        "behaviour": random.choice(BEHAVIOURS, count),
        "has": random.choice(KITS, count),
        "enemy": np.full(count, random.choice(["Xan", "Malcolm", "Brock"])),
        "kill": random.random(count) < np.where(deadly, 0.9, 0.15),
    }


def armies(random: Generator, count: int) -> Columns:
    """Five of one unit and few of another win; nothing else matters."""
    seen = dict(zip(UNITS, random.poisson(4, (len(UNITS), count)), strict=True))
    strong = (seen["unit7"] >= 5) & (seen["unit30"] <= 4)
    return seen | {"won": random.random(count) < np.where(strong, 0.8, 0.4)}


def points(random: Generator, count: int) -> Columns:
    return {name: drift(random, count) for name in POINTS}


def orders(random: Generator, count: int) -> Columns:
    """Any of 480 events, so that every episode's events are also those of many others."""
    return {name: random.integers(0, channel.size, count) for name, channel in ORDERS.items()}


def dice(random: Generator, count: int) -> Columns:
    """Any of only 64 events: a noisy cue is sometimes more like another episode than its own."""
    return {name: random.integers(0, 4, count) for name in DICE}


def openings(random: Generator, count: int) -> Columns:
    """One of ten build orders, with half of its events changed."""
    usual, own = orders(np.random.default_rng(random.integers(10)), count), orders(random, count)
    changed = random.random(count) < 0.5
    return {name: np.where(changed, own[name], usual[name]) for name in ORDERS}


def consolidate_million(count: int) -> Row:
    def memories() -> tuple[SemanticMemory, Discovery]:
        weapons = Network("weapon", FIGHT.only("weapon", "distance", "kill"), "kill", vigilance=0.9)
        return SemanticMemory(weapons), Discovery(FIGHT, "kill")

    random = np.random.default_rng(0)
    episodes = [Episode(str(number), fight(random, 10**6 // count)) for number in range(count)]
    consolidate([Episode("compiles the kernels", fight(random, 10))], *memories())
    semantic, discovery = memories()
    start = process_time()
    consolidate(episodes, semantic, discovery)
    middle = process_time()
    rules = discovery.rules()
    end = process_time()
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    size = discovery.snapshot()["events"].nbytes / 1e6
    return count, f"{middle - start:.1f}", round(peak), f"{end - middle:.2f}", len(rules), size


def consolidation(trials: int) -> Iterator[Row]:
    yield "episodes of 1M events", "absorb s", "peak MB", "rules() s", "rules", "sample MB"
    for count in (1000, 4):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            yield fresh.submit(consolidate_million, count).result()


def discovery(trials: int) -> Iterator[Row]:
    yield "episodes x events", "planted found", "and alone", "shuffled", "per episode", "rules() s"
    for make, schema, planted, count, length in [
        (fight, FIGHT, {"weapon", "distance"}, 3, 500),
        (fight, FIGHT, {"weapon", "distance"}, 30, 100),
        (armies, ARMIES, {"unit7", "unit30"}, 400, 2),
    ]:
        outcome, tally, slowest = list(schema)[-1], np.zeros(4), 0.0
        for seed in range(trials):
            random = np.random.default_rng(seed)
            real, shuffled, constant = (Discovery(schema, outcome) for _ in range(3))
            for number in range(count):
                id, seen = f"{seed}-{number}", make(random, length)
                other = make(random, length)[outcome]
                real.absorb(Episode(id, seen))
                shuffled.absorb(Episode(id, seen | {outcome: other}))
                constant.absorb(
                    Episode(id, seen | {outcome: np.full(length, random.random() < 0.5)})
                )
            start = process_time()
            found = [set(rule.given) for rule in real.rules()]
            slowest = max(slowest, process_time() - start)
            alarms = bool(shuffled.rules()), bool(constant.rules())
            tally += planted in found, found == [planted], *alarms
        shares = (f"{each / trials:.1%}" for each in tally)
        yield f"{make.__name__}, {count} x {length}", *shares, f"{slowest:.2f}"


def fifth(random: Generator, events: Columns, unbroken: bool) -> Columns:
    count = len(next(iter(events.values())))
    if unbroken:
        chosen = random.integers(count - count // 5 + 1) + np.arange(count // 5)
    else:
        chosen = np.sort(random.choice(count, count // 5, replace=False))
    return {name: column[chosen] for name, column in events.items()}


def spoiled(random: Generator, cue: Columns, make: Callable[[Generator, int], Columns]) -> Columns:
    """Each value has one chance in ten of being replaced by another that its channel can take."""
    wrong = {name: column.astype(object) for name, column in cue.items()}
    for name, column in wrong.items():
        for place in np.flatnonzero(random.random(len(column)) < 0.1):
            while column[place] == cue[name][place]:
                column[place] = make(random, 1)[name].tolist()[0]
    return wrong


def recall(trials: int) -> Iterator[Row]:
    yield "1,000 episodes", "scattered", "10% wrong", "unbroken", "10% wrong", "ms a recall"
    for make, schema, shortest, longest in [
        (points, POINTS, 10, 10),
        (points, POINTS, 100, 100),
        (orders, ORDERS, 20, 20),
        (orders, ORDERS, 100, 100),
        (orders, ORDERS, 20, 300),
        (dice, DICE, 60, 60),
        (openings, ORDERS, 50, 50),
        (fight, FIGHT, 10, 200),
        (fight, FIGHT, 1000, 1000),
    ]:
        random, memory = np.random.default_rng(0), EpisodicMemory(schema)
        played = [make(random, count) for count in random.integers(shortest, longest + 1, 1000)]
        consolidate((Episode(str(n), events) for n, events in enumerate(played)), memory)
        asked = random.integers(1000, size=max(1, min(trials, trials * 300 // longest)))
        shares, spent = [], 0.0
        for unbroken, noisy in [(False, False), (False, True), (True, False), (True, True)]:
            hits = 0
            for number in asked:
                cue = fifth(random, played[number], unbroken)
                cue = spoiled(random, cue, make) if noisy else cue
                start = process_time()
                found = memory.recall(Episode("cue", cue))
                spent += process_time() - start
                hits += found is not None and found.episode.id == str(number)
            shares.append(f"{hits}/{len(asked)}")
        label = f"{make.__name__}, {shortest} to {longest}"
        yield label, *shares, round(1000 * spent / len(asked) / 4)


def main() -> None:
    tables = {table.__name__: table for table in (consolidation, discovery, recall)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(tables)}; by default all")
    parser.add_argument("--trials", type=int, default=100)
    options = parser.parse_args()
    for name in options.tables or tables:
        print(f"\n{name}")
        for label, *figures in tables[name](options.trials):
            print(f"{label!s:24}", *(f"{figure!s:>14}" for figure in figures), flush=True)


if __name__ == "__main__":
    main()
