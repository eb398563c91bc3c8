"""Measure the deathmatch learners from empty memories: on each level, less one memory, and in Doom.

uv run python tools/benchmarks/deathmatch.py [levels rivals memories bands doom]
    [--maps Tower Ravine] [--runs 10] [--seed 2000]
"""

import argparse
from functools import cache
from typing import NamedTuple

import numpy as np

from famml_bots.gamebots import BOTS, AdvanceBot, MemBot
from famml_tools.arenas.ut.tables import FLAT, LEVELS
from famml_tools.duels import duel, level_named
from famml_tools.experiments.deathmatch import DOOM_SKILL, PAPER_TRIALS, best_rated, near_best
from famml_tools.experiments.results import spelled, with_interval

FEW_RUNS, EPISODIC_RUNS = 2, 5
"""On each level, for differences that are taken over all levels: large ones, and a small one."""
BAND_RUNS, DOOM_RUNS = 6, 8


class Plan(NamedTuple):
    maps: list[str]
    runs: int
    seed: int

    def seed_of(self, level: str, run: int) -> int:
        return self.seed + 100 * [*LEVELS].index(level) + run


def without(emptied: str) -> type[MemBot]:
    class Forgetful(MemBot):
        def learns(self, memory: str) -> bool:
            return memory != emptied

    return Forgetful


@cache
def play(kind: type[AdvanceBot], level: str, seed: int, trials: int) -> tuple[list[int], list]:
    """The lead before and after each trial, and the attacks that MemBot then rates best."""
    bot = kind(memory="blank", seed=seed)
    lead = duel(bot, AdvanceBot(seed=seed + 1), trials=trials, seed=seed, level=level).lead
    return [0, *lead], best_rated(bot) if kind is MemBot else []


def leads(kind: type[AdvanceBot], plan: Plan, runs: int, trial: int) -> np.ndarray:
    """A duel begins the same however long it goes on, so each is played once for all its uses."""
    found = []
    for level in plan.maps:
        for run in range(runs):
            is_banded = kind is MemBot and level == FLAT and run < BAND_RUNS
            is_compared = kind in (MemBot, BOTS["rlbot_plus"]) and run < FEW_RUNS
            trials = 100 if is_banded else 50 if is_compared else PAPER_TRIALS
            found.append(play(kind, level, plan.seed_of(level, run), trials)[0][: trial + 1][-1])
    return np.array(found)


def show(what: str, runs) -> None:
    figure = spelled(with_interval("", np.asarray(runs)), "+.1f")
    print(f"{what:<52}{figure}, {len(runs)} runs", flush=True)


def levels(plan: Plan) -> None:
    for level in plan.maps:
        ours = leads(MemBot, plan._replace(maps=[level]), plan.runs, PAPER_TRIALS)
        show(f"MemBot's lead at 25 on {level}", ours)


def rivals(plan: Plan) -> None:
    for name in "rlbot", "rlbot_plus":
        show(f"{BOTS[name].name}'s lead at 25", leads(BOTS[name], plan, FEW_RUNS, PAPER_TRIALS))
    ours, theirs = (leads(BOTS[name], plan, FEW_RUNS, 50) for name in ("membot", "rlbot_plus"))
    show("MemBot's margin over RLBot++ at 50", ours - theirs)


def memories(plan: Plan) -> None:
    for name, runs in {
        "semantic": FEW_RUNS,
        "procedural": FEW_RUNS,
        "episodic": EPISODIC_RUNS,
    }.items():
        whole, less = (leads(kind, plan, runs, PAPER_TRIALS) for kind in (MemBot, without(name)))
        show(f"cost at 25 of an empty {name} memory", whole - less)


def bands(plan: Plan) -> None:
    choices = [play(MemBot, FLAT, plan.seed_of(FLAT, run), 100)[1] for run in range(BAND_RUNS)]
    show("% of bands within 10% of the best after 100 trials", near_best(choices))


def doom(plan: Plan) -> None:
    found = {}
    for name in "membot", "rlbot":
        played = [
            duel(BOTS[name](memory="blank", seed=each), DOOM_SKILL, seed=each, engine="doom")
            for each in range(plan.seed, plan.seed + DOOM_RUNS)
        ]
        found[name] = np.array([each.scores[0] - each.scores[1] for each in played])
        show(f"Doom: {BOTS[name].name}'s lead at 25", found[name])
        show("Doom: its game seconds for those trials", [each.game_seconds for each in played])
    show("Doom: MemBot's margin over RLBot at 25", found["membot"] - found["rlbot"])


def main() -> None:
    parts = {part.__name__: part for part in (levels, rivals, memories, bands, doom)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    parser.add_argument("--maps", nargs="+", type=level_named, default=[*LEVELS])
    parser.add_argument("--runs", type=int, default=10, help="on each map, for `levels`")
    parser.add_argument("--seed", type=int, default=2000)
    options = parser.parse_args()
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for name in options.parts or parts:
        parts[name](Plan(options.maps, options.runs, options.seed))


if __name__ == "__main__":
    main()
