"""Independent runs of each method, spread over the cores."""

import os
import signal
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor, as_completed
from multiprocessing import get_context
from typing import TypeVar

import numpy as np

Run = TypeVar("Run")
Progress = Callable[[int, int], None]

MOST_WORKERS = 61
"""Windows can wait on no more."""


def repeat(
    play: Callable[[str, int], Run],
    methods: Iterable[str],
    runs: int,
    seed: int,
    progress: Progress | None = None,
) -> dict[str, list[Run]]:
    """Call `play(method, seed)` for each run, in other processes; all methods get the same seeds.

    `play` must be a module's function, or a `partial` of one.
    """
    seeds = (np.random.SeedSequence(seed).generate_state(runs) >> 1).tolist()
    results: dict[str, list[Run]] = {method: [] for method in methods}
    pool = ProcessPoolExecutor(
        min(os.cpu_count() or 1, runs * len(results), MOST_WORKERS),
        get_context("spawn"),
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),  # Ctrl-C is for this process to report.
    )
    try:
        # Methods take turns, so that a busy moment of the machine slows them all alike.
        jobs = {pool.submit(play, method, each): method for each in seeds for method in results}
        for done, job in enumerate(as_completed(jobs), start=1):
            job.result()  # Stop at the first failure.
            if progress:
                progress(done, len(jobs))
    finally:
        pool.shutdown(cancel_futures=True)
    for job, method in jobs.items():
        results[method].append(job.result())
    return results
