"""What each memory is worth to the StarCraft II bot, in a league on the practice server.

    uv run python tools/benchmarks/emptied.py [--level VeryHard] [--method whole] [--meetings 10]

Each race starts from the starter in a new home, and meets one opponent of each race in turn. The
seed deals each of the nine opponents a plan of its own. Every method gets the same seeds and maps.
An emptied memory stays empty, except that `refilled` lets semantic memory learn within each match.
`cycling` has all memories, but takes its next opening at each meeting with an opponent.
"""

import argparse
import gc
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np
from loguru import logger
from strength import Rival, share, wins

from famml_bots.sc2 import FammlBot, Sc2Memory
from famml_bots.sc2.bot.mind.plans import PLANS
from famml_bots.sc2.knowledge.choices import Choices
from famml_bots.sc2.knowledge.history import History
from famml_bots.sc2.knowledge.orders import OrderRules
from famml_bots.sc2.knowledge.wins import Wins
from famml_bots.sc2.recording import bot_memory
from famml_tools.arenas.sc2 import RACES, opponent
from famml_tools.experiments.results import spelled, with_interval


def nothing(*_: Any) -> None:
    pass


NO_RULES = [
    (bot_memory, "OrderRules", lambda *_: OrderRules()),
    (Sc2Memory, "for_match", lambda *_: Sc2Memory().semantic),
]
METHODS: dict[str, list[tuple[Any, str, Any]]] = {
    "whole": [],
    "episodic": [
        (History, "restore", nothing),
        (History, "absorb", nothing),
        (Wins, "absorb", nothing),
    ],
    "semantic": [*NO_RULES, (OrderRules, "learn", nothing)],
    "procedural": [(Choices, "absorb", nothing)],
    "cycling": [],
    "refilled": NO_RULES,
}
"""What each replaces, to keep a memory empty."""


def league(level: str, seed: int) -> dict[str, list[Rival]]:
    """Each race's opponents."""
    plans = iter(np.random.default_rng(seed).permutation(opponent.PLANS).tolist())
    return {race: [Rival(level, versus, next(plans)) for versus in RACES] for race in RACES}


def season(
    method: str, race: str, rivals: list[Rival], meetings: int, first_seed: int
) -> tuple[list[bool], set[str]]:
    """Whether each match was won, and the types of fighter that were fielded."""
    logger.disable("sc2")
    gc.freeze()
    for each in METHODS[method]:
        patch.object(*each).start()
    won, fielded = [], set()
    with TemporaryDirectory() as home:
        for seed, (nth, rival) in enumerate(product(range(meetings), rivals), first_seed):
            opening = PLANS[nth % len(PLANS)].name if method == "cycling" else None
            bot = FammlBot(home, opening=opening, seed=seed)
            bot.opponent_id = str(rival)
            won.append(wins(bot, race, rival, seed, method))
            events = bot.recorder.store.read(bot.recorder.header.id)[1].to_pylist()
            made = {each["action"] for each in events if each["outcome"] == "paid"}
            fielded |= made.intersection(bot.census.kit.fighters)
    return won, fielded


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", choices=METHODS, action="append")
    parser.add_argument("--level", choices=opponent.DIFFICULTIES, default="CheatMoney")
    parser.add_argument("--meetings", type=int, default=10)
    parser.add_argument("--seed", type=int, default=3000)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    methods = options.method or [*METHODS]
    print("On the practice server, with 95% intervals. A tie is not a win.")
    with ProcessPoolExecutor(options.workers, max_tasks_per_child=1) as pool:
        jobs = {
            method: [
                pool.submit(season, method, race, rivals, options.meetings, options.seed)
                for race, rivals in league(options.level, options.seed).items()
            ]
            for method in methods
        }
        results = {}
        for method, seasons in jobs.items():
            won, fielded = zip(*(each.result() for each in seasons), strict=True)
            results[method] = won = np.concatenate(won).astype(int)
            lead = spelled(with_interval("lead", won - results[methods[0]]), "+.0%")
            types = len(set().union(*fielded))
            print(
                f"{method}: {share(won.sum(), len(won))}; {lead} on {methods[0]}; {types} types",
                flush=True,
            )


if __name__ == "__main__":
    main()
