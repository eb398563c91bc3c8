"""Measure the StarCraft II bot against the practice server's hardest opponent.

    uv run python tools/benchmarks/strength.py wins [--matches 50] [--race Zerg]
    uv run python tools/benchmarks/strength.py pace [--race Zerg]
    uv run python tools/benchmarks/strength.py memory [--runs 1] [--race Zerg] [--method cycling]

`wins` plays each match from a new home with the starter memory. The opponent's race, its plan and
the map take turns. It also gives the bot's medians, to set beside those of `opponent.py`.

`pace` plays the plan `standard` undisturbed against each race, and sets its median workers and
supply beside those of the starter's replays.

`memory` plays 20 matches from a blank home against one plan, and counts the last ten's losses.
"""

import argparse
import asyncio
from collections.abc import Callable
from itertools import cycle, product
from tempfile import TemporaryDirectory

import numpy as np
from loguru import logger
from sc2.data import Difficulty, Race, Result
from sc2.player import Bot, Computer

from famml_bots.sc2 import FammlBot
from famml_bots.sc2.bot.mind.plans import PLANS
from famml_bots.sc2.knowledge.history import SAMPLE_LOOPS, TOTALS, History
from famml_bots.sc2.knowledge.sides import Sides
from famml_bots.sc2.memory import shipped
from famml_core.schema.rules import wilson
from famml_tools.arenas.sc2 import MAPS, RACES, opponent
from famml_tools.arenas.sc2.versus import play_match

MINUTES, PACE_MINUTES = (4, 6), (4, 6, 8)
RIVALS = {"Terran": ("Terran", "macro"), "Protoss": ("Zerg", "macro"), "Zerg": ("Protoss", "air")}
"""For each race, an opponent that its first opening finds hard."""


class Measured(FammlBot):
    async def on_start(self) -> None:
        await super().on_start()
        self.figures: dict[int, tuple[int, float]] = {}

    async def on_step(self, iteration: int) -> None:
        await super().on_step(iteration)
        minute = int(self.time // 60)
        if minute in MINUTES and minute not in self.figures:
            army = [u for u in self.units - self.workers if self.calculate_supply_cost(u.type_id)]
            values = (self.calculate_unit_value(unit.type_id) for unit in army)
            self.figures[minute] = self.supply_workers, sum(v.minerals + v.vespene for v in values)


def wins(bot: FammlBot, race: str, versus: str, plan: str, map: str, seed: int) -> bool:
    rival = Computer(Race[versus], Difficulty.VeryHard)
    outcome = asyncio.run(play_match(Bot(Race[race], bot), rival, map, seed, plan=plan))
    if outcome.errors[0]:
        raise outcome.errors[0]
    return outcome.results[0] == Result.Victory


def share(count: int, total: int) -> str:
    low, high = wilson(count / total, total)
    return f"{count} of {total}, {count / total:.0%} ({low:.0%} to {high:.0%})"


def measure_wins(race: str, seeds: range) -> None:
    lost, figures = [], []
    for seed, plan, versus in zip(seeds, cycle(opponent.PLANS), cycle(RACES)):
        map = MAPS[(seed + seed // len(MAPS)) % len(MAPS)]
        with TemporaryDirectory() as home:
            bot = Measured(home, seed=seed)
            if not wins(bot, race, versus, plan, map, seed):
                lost.append(f"{versus} {plan} (seed {seed})")
        figures.append([bot.figures.get(minute, (np.nan, np.nan)) for minute in MINUTES])
    print(f"{race} won {share(len(seeds) - len(lost), len(seeds))}; not against {lost}")
    for minute, (workers, army) in zip(MINUTES, np.nanmedian(figures, axis=0), strict=True):
        print(f"  median at {minute}:00: {workers:.0f} workers, army value {army:.0f}", flush=True)


class Paced(FammlBot):
    def __init__(self, home: str, seed: int) -> None:
        super().__init__(home, opening="standard", seed=seed)
        self.figures: list[tuple[float, float, float]] = []

    async def on_step(self, iteration: int) -> None:
        await super().on_step(iteration)
        self.figures.append((self.time, self.supply_workers, self.supply_used))


def measure_pace(race: str, seed: int) -> None:
    seconds, ours = 60 * np.array(PACE_MINUTES), []
    for versus in RACES:
        with TemporaryDirectory() as home:
            bot, rival = Paced(home, seed), Computer(Race[versus], Difficulty.VeryEasy)
            asyncio.run(play_match(Bot(Race[race], bot), rival, MAPS[0], seed, int(seconds[-1])))
        times, *counts = np.transpose(bot.figures)
        ours.append([np.interp(seconds, times, each) for each in counts])
    sides = Sides.recalled(race, bot.memory.workers, [shipped().of("replay", History)])
    real = np.nanmedian(sides.totals[:, np.rint(seconds * 22.4 / SAMPLE_LOOPS).astype(int)], axis=0)
    for total, medians in zip(("workers", "supply_used"), np.median(ours, axis=0), strict=True):
        pairs = zip(PACE_MINUTES, medians, real[:, TOTALS.index(total)], strict=True)
        print(race, total, *(f"{m}:00 {a:.0f} of {b:.0f}" for m, a, b in pairs), sep="; ")


def learning(play: Callable[[FammlBot, int], bool], home: str) -> list[bool]:
    return [play(FammlBot(home, blank=True, seed=n), n) for n in range(20)][10:]


def learning_off(play: Callable[[FammlBot, int], bool], home: str) -> list[bool]:
    """It finds out prices within a match, or it could not play, and keeps nothing."""
    return [play(FammlBot(f"{home}/{n}", blank=True, seed=n), n) for n in range(10, 20)]


def cycling(play: Callable[[FammlBot, int], bool], home: str) -> list[bool]:
    """It learns everything but the opening, of which it takes the next after each loss."""
    won: list[bool] = []
    for n in range(20):
        opening = PLANS[won.count(False) % len(PLANS)].name
        won.append(play(FammlBot(home, blank=True, opening=opening, seed=n), n))
    return won[10:]


METHODS = {each.__name__: each for each in (learning, learning_off, cycling)}


def measure_memory(methods: list[str], races: list[str], runs: int, first_seed: int) -> None:
    for method in methods:
        won = []
        for race, run in product(races, range(runs)):

            def play(bot: FammlBot, n: int, race: str = race, run: int = run) -> bool:
                seed = first_seed + 20 * run + n
                return wins(bot, race, *RIVALS[race], MAPS[n % len(MAPS)], seed)

            with TemporaryDirectory() as home:
                won += METHODS[method](play, home)
            print(f"  {method}, {race}: lost {won[-10:].count(False)} of 10", flush=True)
        print(f"{method} lost {share(won.count(False), len(won))}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["wins", "pace", "memory"])
    parser.add_argument("--race", choices=RACES, action="append")
    parser.add_argument("--method", choices=METHODS, action="append")
    parser.add_argument("--matches", type=int, default=50)
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()
    logger.disable("sc2")
    races = options.race or list(RACES)
    print("On the practice server, with 95% intervals. A tie is not a win.")
    if options.measure == "memory":
        measure_memory(options.method or list(METHODS), races, options.runs, options.seed)
    elif options.measure == "pace":
        for race in races:
            measure_pace(race, options.seed)
    else:
        for race in races:
            measure_wins(race, range(options.seed, options.seed + options.matches))


if __name__ == "__main__":
    main()
