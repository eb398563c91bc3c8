"""Toads and Frogs: the paper's Table VII, with its learning and decision-time curves."""

from collections.abc import Callable
from functools import partial
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from famml_bots.toads import METHODS, Solver
from famml_bots.toads.puzzle import SQUARES, Puzzle
from famml_tools.experiments.results import Chart, Figures, Result
from famml_tools.experiments.runs import Progress, repeat

TRIAL = np.dtype([("solved", bool), ("decisions", int), ("queries", int), ("seconds", float)])
"""`seconds` is the time of the trial's median decision."""
Trials = NDArray[Any]
"""A `TRIAL` for each trial of a run, or a row of them for each run."""

WARM_UP = 30
WINDOW = 10
"""The paper's learning curve counts the successes in this many trials."""

PAPER = {
    "td_falcon": {"success_percent": 87.62, "first_success": 124.1},
    "q_learning": {"success_percent": 55.53, "first_success": 171.1},
    "feasibility": {"success_percent": 0.49, "first_success": 357.4},
    "jrnd": {"success_percent": 25.45, "first_success": 3.4},
    "sp": {"success_percent": 93.41, "first_success": 65.9},
    "ps": {"success_percent": 94.02, "first_success": 59.1},
}
COLUMNS = {
    "success_percent": "success %",
    "first_success": "first success",
    "decision_us": "decision us",
    "early_decision_us": "first ten",
    "late_decision_us": "last ten",
    "queries_per_decision": "queries",
}


def run(runs: int, trials: int, seed: int, progress: Progress | None = None) -> Result:
    played = repeat(partial(play, trials=trials), METHODS, runs, seed, progress)
    records = {method: np.stack(each) for method, each in played.items()}
    methods = {method: figures(each) for method, each in records.items()}

    def chart(title: str, y: str, curve: Callable[[Trials], Any]) -> Chart:
        lines = {method: _recent(curve(each)) for method, each in records.items()}
        return Chart(title, "trial", y, lines, log_x=True)

    return Result(
        "Toads and Frogs",
        {"runs": runs, "trials": trials, "seed": seed},
        methods,
        COLUMNS,
        PAPER,
        charts=[
            chart("Learning", "% solved of the last ten", lambda t: 100 * t["solved"].mean(axis=0)),
            chart("Decision time", "microseconds a decision", _decision_us),
            chart(
                "Use of semantic memory",
                "queries a decision",
                lambda t: t["queries"].sum(axis=0) / t["decisions"].sum(axis=0),
            ),
        ],
        notes=[
            "An illegal move loses the trial, for every method.",
            *(
                f"{method}: first success leaves out {unsolved} of {runs} runs, which had none."
                for method, each in methods.items()
                if (unsolved := each["unsolved_runs"])
            ),
        ],
    )


def play(method: str, seed: int, trials: int) -> Trials:
    """One run: a new player's trials, in order."""
    # A throwaway player loads the kernels and fills the caches of coded boards. Otherwise every
    # method's decisions would speed up at first, and that would pass for transfer.
    throwaway = Solver(method, seed)
    for _ in range(WARM_UP):
        _trial(throwaway)
    solver = Solver(method, seed)
    solver.agent.procedural.actions.code(SQUARES)
    return np.array([_trial(solver) for _ in range(trials)], TRIAL)


def figures(trials: Trials) -> Figures:
    """Sum up one method's runs."""
    solved, times = trials["solved"], _decision_us(trials)
    firsts = solved.argmax(axis=1)[solved.any(axis=1)] + 1
    return {
        "success_percent": round(100 * float(solved.mean()), 3),
        "first_success": round(float(firsts.mean()), 2) if len(firsts) else None,
        "unsolved_runs": len(solved) - len(firsts),
        "decision_us": round(float(times.mean()), 1),
        "early_decision_us": round(float(times[:WINDOW].mean()), 1),
        "late_decision_us": round(float(times[-WINDOW:].mean()), 1),
        "queries_per_decision": round(
            float(trials["queries"].sum() / trials["decisions"].sum()), 4
        ),
    }


def _trial(solver: Solver) -> tuple[bool, int, int, float]:
    puzzle, queries, seconds = Puzzle(), 0, []
    while not puzzle.over:
        asked, start = solver.agent.queries, perf_counter()
        square = solver.choose(puzzle.board)
        seconds.append(perf_counter() - start)
        queries += solver.agent.queries - asked
        puzzle.move(square)
        solver.learn(puzzle)
    return puzzle.solved, len(seconds), queries, median(seconds)


def _decision_us(trials: Trials) -> Any:
    """For each trial, the median run: a mean would count the moments that other programs ran."""
    return 1e6 * np.median(trials["seconds"], axis=0)


def _recent(points: Any) -> list[float]:
    return [float(points[max(end - WINDOW, 0) : end].mean()) for end in range(1, len(points) + 1)]
