"""The practice server's speed, and its share of a match's time.

    python tools/benchmarks/practice.py [--seeds 3] [--minutes 12]

`FammlBot` plays `veryhard` with each race, in one process and from a new home. It plays first as it
is. It then plays at a game step of 2 and asks for the abilities of all its units on every step, as
the fork of burnysc2 that ares-sc2 uses does. Times are CPU times. The server's are those of reading
a request, answering it and writing the response, and include the simulation and its opponent.
"""

import argparse
import asyncio
import tempfile
import time
from pathlib import Path

from loguru import logger
from sc2.data import AIBuild, Difficulty, Race
from sc2.player import Bot, Computer

from famml_bots.sc2 import FammlBot
from famml_tools.arenas.sc2 import MAPS, RACES, versus


class Asking(FammlBot):
    async def on_step(self, iteration: int) -> None:
        await self.get_available_abilities(self.all_own_units)
        await super().on_step(iteration)
        self.client.game_step = 2


class TimedLine(versus._Line):
    spent = 0.0

    async def send_bytes(self, data: bytes) -> None:
        TimedLine.spent -= time.process_time()
        await super().send_bytes(data)

    async def receive_bytes(self) -> bytes:
        data = await super().receive_bytes()
        TimedLine.spent += time.process_time()
        return data


def play(kind: type[FammlBot], seed: int, seconds: int) -> tuple[float, float, float]:
    """Seconds of the game, of the whole match and of the server."""
    race, rival = Race[RACES[seed % 3]], Race[RACES[(seed + seed // 3 + 1) % 3]]
    with tempfile.TemporaryDirectory() as home:
        bot, opponent = kind(), Computer(rival, Difficulty.VeryHard, AIBuild.Macro)
        bot.memory_home, TimedLine.spent, began = Path(home), 0.0, time.process_time()
        match = versus.play_match(Bot(race, bot), opponent, MAPS[seed % len(MAPS)], seed, seconds)
        outcome = asyncio.run(match)
        return outcome.seconds, time.process_time() - began, TimedLine.spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--minutes", type=int, default=12)
    options = parser.parse_args()
    logger.disable("sc2")
    versus._Line = TimedLine
    play(Asking, 0, 30)  # Loads the kernels and the starter.
    for kind in (FammlBot, Asking):
        for seed in range(options.seeds):
            game, whole, server = play(kind, seed, 60 * options.minutes)
            print(
                f"{kind.__name__:9} {RACES[seed % 3]:8} {game:4.0f} s of game, "
                f"{game / whole:4.0f}x real time, the server {server / whole:.0%} "
                f"({game / server:.0f}x alone)"
            )


if __name__ == "__main__":
    main()
