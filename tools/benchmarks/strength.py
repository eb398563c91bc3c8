"""Measure the StarCraft II bot against the practice server's opponent.

    uv run python tools/benchmarks/strength.py wins [--race Zerg] [--level CheatInsane]
    uv run python tools/benchmarks/strength.py pace [--race Zerg]

`wins` plays each match from a new home with the starter memory. The opponent's race, its plan and
the map take turns. It also gives the bot's medians, to set beside those of `opponent.py`.

`pace` plays the plan `standard` undisturbed against each race, and sets its median workers and
supply beside those of the starter's replays.
"""

import argparse
import asyncio
import gc
from itertools import cycle
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from loguru import logger
from sc2.data import Difficulty, Race, Result
from sc2.player import Bot, Computer

from famml_bots.sc2 import FammlBot
from famml_bots.sc2.knowledge.history import SAMPLE_LOOPS, TOTALS, History
from famml_bots.sc2.knowledge.sides import Sides
from famml_bots.sc2.memory import shipped
from famml_core.schema.rules import wilson
from famml_tools.arenas.sc2 import MAPS, RACES, opponent
from famml_tools.arenas.sc2.versus import play_match

MINUTES, PACE_MINUTES = (4, 6), (4, 6, 8)
LIMIT_SECONDS = 1500
UNTUNED = MAPS[3:]
"""The bot was tuned on the others."""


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


class Rival(NamedTuple):
    level: str
    race: str
    plan: str

    def __str__(self) -> str:
        return " ".join(self)


def wins(bot: FammlBot, race: str, rival: Rival, seed: int, label: str = "") -> bool:
    """The seed also picks the map."""
    map = UNTUNED[(seed + seed // len(UNTUNED)) % len(UNTUNED)]
    players = Bot(Race[race], bot), Computer(Race[rival.race], Difficulty[rival.level])
    outcome = asyncio.run(play_match(*players, map, seed, LIMIT_SECONDS, plan=rival.plan))
    if outcome.errors[0]:
        raise outcome.errors[0]
    result = outcome.results[0].name
    opening = bot.strategy.plan.name
    print(
        f"{label} {race} {opening} against {rival}, seed {seed}: {result}, {outcome.seconds:.0f} s",
        flush=True,
    )
    return outcome.results[0] == Result.Victory


def share(count: int, total: int) -> str:
    low, high = wilson(count / total, total)
    return f"{count} of {total}, {count / total:.0%} ({low:.0%} to {high:.0%})"


def measure_wins(race: str, level: str, seeds: range) -> None:
    won, figures = 0, []
    for seed, plan, versus in zip(seeds, cycle(opponent.PLANS), cycle(RACES)):
        with TemporaryDirectory() as home:
            bot = Measured(home, seed=seed)
            won += wins(bot, race, Rival(level, versus, plan), seed)
        figures.append([bot.figures.get(minute, (np.nan, np.nan)) for minute in MINUTES])
    print(f"{race} won {share(won, len(seeds))}")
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
            match = play_match(Bot(Race[race], bot), rival, UNTUNED[0], seed, int(seconds[-1]))
            if error := asyncio.run(match).errors[0]:
                raise error
        times, *counts = np.transpose(bot.figures)
        ours.append([np.interp(seconds, times, each) for each in counts])
    sides = Sides.recalled(race, bot.memory.workers, [shipped().of("replay", History)])
    real = np.nanmedian(sides.totals[:, np.rint(seconds * 22.4 / SAMPLE_LOOPS).astype(int)], axis=0)
    for total, medians in zip(("workers", "supply_used"), np.median(ours, axis=0), strict=True):
        pairs = zip(PACE_MINUTES, medians, real[:, TOTALS.index(total)], strict=True)
        print(race, total, *(f"{m}:00 {a:.0f} of {b:.0f}" for m, a, b in pairs), sep="; ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["wins", "pace"])
    parser.add_argument("--race", choices=RACES, action="append")
    parser.add_argument("--level", choices=opponent.DIFFICULTIES, default="VeryHard")
    parser.add_argument("--matches", type=int, default=39)
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()
    logger.disable("sc2")
    gc.freeze()  # Or collections take a seventh of a match.
    print("On the practice server, with 95% intervals. A tie is not a win.")
    for race in options.race or RACES:
        if options.measure == "pace":
            measure_pace(race, options.seed)
        else:
            measure_wins(race, options.level, range(options.seed, options.seed + options.matches))


if __name__ == "__main__":
    main()
