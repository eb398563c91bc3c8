"""Times fusion ART beside artlib and NumPy, on uniform random inputs, or with `unseen` on others.

    uv run python tools/benchmarks/art.py [learning] [unseen] [fusion] [falcon] [query] ...

Times are CPU times, the best of several repeats, except that artlib runs once and `batch` reads the
wall clock. Our times include checking and complement-coding the inputs; artlib's do not.
"""

import argparse
import os
import timeit
from collections.abc import Callable, Iterator
from time import perf_counter, process_time
from typing import Any

import artlib
import numpy as np
from artlib.optimized.backends.cpp.FuzzyART import FuzzyART as CppFuzzyART
from numpy.random import Generator

from famml_core import Agent, Episode, FusionART, Number, ProceduralMemory, Schema

CHOICE = 1e-3


def seconds(call: Callable[[], object], number: int = 1, repeat: int = 5) -> float:
    return min(timeit.repeat(call, number=number, repeat=repeat, timer=process_time)) / number


def modules(*vigilances: float) -> list[Any]:
    return [artlib.FuzzyART(vigilance, CHOICE, 1.0) for vigilance in vigilances]


def compare(name: str, sizes: list[int], vigilance: Any, channels: list[Any], peer: Any) -> str:
    coded = np.hstack([artlib.complement_code(channel) for channel in channels])
    # "MT~" keeps artlib from raising vigilance after a mismatch, which the paper does not do.
    theirs = seconds(lambda: peer.fit(coded, match_tracking="MT~"), repeat=1)
    nodes = FusionART(sizes, vigilance, CHOICE).learn(*channels)
    ours = seconds(lambda: FusionART(sizes, vigilance, CHOICE).learn(*channels))
    return (
        f"{name}: artlib {theirs:.2f} s, famml {ours:.4f} s, {theirs / ours:.0f}x; "
        f"{peer.n_clusters:,} and {nodes.max() + 1:,} nodes, "
        f"{np.count_nonzero(nodes != peer.labels_):,} rows placed otherwise"
    )


def learning(random: Generator) -> Iterator[str]:
    for rows, size, vigilance in (20_000, 8, 0.8), (10_000, 32, 0.7):
        name = f"C++ FuzzyART, {rows:,} x {size}, vigilance {vigilance}"
        peer = CppFuzzyART(vigilance, CHOICE, 1.0)
        yield compare(name, [size], vigilance, [random.random((rows, size))], peer)


def unseen(random: Generator) -> Iterator[str]:
    """Inputs by which nothing was tuned. The digits are real: UCI's, as scikit-learn has them."""
    from sklearn.datasets import load_digits

    centres = random.random((200, 24))[random.integers(200, size=10_000)]
    for kind, rows, vigilance in [
        ("uniform", random.random((15_000, 12)), 0.78),
        ("uniform", random.random((6000, 48)), 0.72),
        ("uniform", random.random((10_000, 20)), 0.55),
        ("skewed", random.beta(1, 3, (10_000, 16)), 0.85),
        ("200 clusters", random.normal(centres, 0.07).clip(0, 1), 0.87),
        ("digits", load_digits().data / 16, 0.8),
    ]:
        name = f"C++ FuzzyART, {kind}, {len(rows):,} x {rows.shape[1]}, vigilance {vigilance}"
        peer = CppFuzzyART(vigilance, CHOICE, 1.0)
        yield compare(name, [rows.shape[1]], vigilance, [rows], peer)


def fusion(random: Generator) -> Iterator[str]:
    channels = [random.random((1000, 8)), np.eye(3)[random.integers(3, size=1000)]]
    # With "MT~" artlib's test is strict, so at vigilance 1 not even an equal action would match.
    peer = artlib.FusionART(modules(0.7, 0.99), [0.5, 0.5], [16, 6])
    yield compare("FusionART, 1,000 x (8 + 3)", [8, 3], [0.7, 0.99], channels, peer)


def falcon(random: Generator) -> Iterator[str]:
    """The two revise values differently, so they do the same job but not with the same nodes."""
    states, actions = random.random((1000, 8)), random.integers(4, size=1000)
    rewards = random.random((1000, 1)) / 10
    peer = artlib.TD_FALCON(*modules(0.7, 1.0, 0.0), np.array([0.5, 0.25, 0.25]), [16, 8, 2])
    for module, size in zip(peer.fusion_art.modules, (8, 4, 1), strict=True):
        module.prepare_data(np.array([np.zeros(size), np.ones(size)]))  # Fixes its input range.
    coded = [artlib.complement_code(each) for each in (states, np.eye(4)[actions], rewards)]
    theirs = seconds(lambda: peer.partial_fit(*coded), repeat=1)

    names = [f"x{place}" for place in range(8)]
    events = dict(zip(names, states.T, strict=True)) | {"action": actions, "reward": rewards[:, 0]}

    def learned() -> ProceduralMemory:
        schema = Schema(*(Number(name, 0, 1) for name in names))
        memory = ProceduralMemory(schema, range(4), vigilance=0.5)
        memory.absorb(Episode("steps", events))
        return memory

    memory, ours = learned(), seconds(learned)
    yield (
        f"TD_FALCON, learning 1,000 steps: artlib {theirs:.2f} s, famml {ours:.4f} s, "
        f"{theirs / ours:.0f}x; {peer.fusion_art.n_clusters} and {len(memory)} nodes"
    )
    theirs = seconds(lambda: peer.get_action(coded[0][0], np.eye(4)), repeat=3)
    ours = seconds(
        lambda: memory.best(dict(zip(names, random.random(8).tolist(), strict=True))), 500
    )
    yield (
        f"TD_FALCON, choosing an action: artlib {1e6 * theirs:,.0f} us, famml {1e6 * ours:.0f} us, "
        f"{theirs / ours:.0f}x"
    )


def filled(random: Generator, nodes: int, vigilance: float) -> FusionART:
    art = FusionART([32], vigilance)
    art.insert(random.random((nodes, 32)))
    return art


def query(random: Generator) -> Iterator[str]:
    """At vigilance 0 every node resonates and must be ranked, which is the slowest case."""
    for nodes, number in (1000, 1000), (100_000, 20):
        for vigilance in 0.75, 0.0:
            art, cue = filled(random, nodes, vigilance), random.random(32)
            weights = np.ascontiguousarray(art.weights)
            ours = seconds(lambda art=art, cue=cue: art.match(cue), number, repeat=15)
            read = min(seconds(each, number, repeat=15) for each in (weights.max, weights.sum))
            yield (
                f"one query, {nodes:,} nodes x 32, vigilance {vigilance}: {1e6 * ours:.1f} us; "
                f"NumPy reads the weights in {1e6 * read:.1f} us ({ours / read:.2f}x)"
            )


def batch(random: Generator) -> Iterator[str]:
    art, cues = filled(random, 10_000, 0.75), random.random((10_000, 32))
    art.match(cues[:2])
    timings = []
    for _ in range(5):
        wall, cpu = perf_counter(), process_time()
        art.match(cues)
        timings.append((perf_counter() - wall, process_time() - cpu))
    wall, cpu = min(timings)
    alone = seconds(lambda: [art.match(cue) for cue in cues], repeat=2)
    yield (
        f"10,000 queries, 10,000 nodes x 32: {wall:.2f} s as a batch, {alone:.2f} s one by one; "
        f"{cpu / wall:.1f} of {os.cpu_count()} cores busy"
    )


def agent(random: Generator) -> Iterator[str]:
    schema = Schema(*(Number(f"x{place}", 0, 1) for place in range(8)))
    memory = ProceduralMemory(schema, range(50), vigilance=0.5)
    player = Agent(memory, mode="pr", seed=0)
    states = [dict(zip(schema, row, strict=True)) for row in random.random((5000, 8)).tolist()]
    for state in states[:2000]:
        memory.reinforce(state, random.integers(50), random.random())
    calls = {"act": player.act, "reinforce": lambda state: memory.reinforce(state, 0, 0.5)}
    for name, call in calls.items():
        for kind, seen in ("new", states), ("familiar", states[:100]):
            each = seconds(lambda call=call, seen=seen: list(map(call, seen))) / len(seen)
            yield f"{name}, 8 {kind} numbers, {len(memory):,} rules: {1e6 * each:.0f} us"


PARTS = {part.__name__: part for part in (learning, unseen, fusion, falcon, query, batch, agent)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}: choose from {', '.join(PARTS)}")
    for part in parts:
        for line in PARTS[part](np.random.default_rng(0)):
            print(line, flush=True)
