"""Time what `Remembering` adds to the steps of a plain burnysc2 bot, on the practice server.

    uv run python tools/benchmarks/mixin.py [--matches 4]

Both parts are timed in the same steps, since two matches would differ by more than the mixin.
The plain part is burnysc2 and the bot, without the server. Times are CPU times.
"""

import argparse
import asyncio
import time
from collections import Counter
from tempfile import TemporaryDirectory

from loguru import logger
from sc2.bot_ai import BotAI
from sc2.data import Difficulty, Race
from sc2.ids.unit_typeid import UnitTypeId
from sc2.player import Bot, Computer

from famml_bots.sc2 import Remembering
from famml_bots.sc2.recording.order_log import OrderLog
from famml_bots.sc2.recording.watch import Watch
from famml_tools.arenas.sc2.protocol.session import Session
from famml_tools.arenas.sc2.versus import play_match

spent: Counter[str] = Counter()


class Marines(Remembering, BotAI):
    """As small as the bots of python-sc2's examples."""

    async def on_step(self, iteration: int) -> None:
        if not iteration:
            spent.clear()
            self.start = time.thread_time()
        self.steps, self.seconds = iteration, time.thread_time() - self.start
        near = self.start_location.towards(self.game_info.map_center, 9)
        if self.supply_left < 5 and not self.already_pending(UnitTypeId.SUPPLYDEPOT):
            await self.build(UnitTypeId.SUPPLYDEPOT, near)
        elif self.minerals > 200 and len(self.structures(UnitTypeId.BARRACKS)) < 4:
            await self.build(UnitTypeId.BARRACKS, near, placement_step=4)
        self.train(UnitTypeId.SCV if self.supply_workers < 18 else UnitTypeId.MARINE)
        if len(marines := self.units(UnitTypeId.MARINE).idle) > 14:
            for marine in marines:
                marine.attack(self.enemy_structures.random_or(self.enemy_start_locations[0]))


def clock(owner: type, method: str, account: str) -> None:
    plain = getattr(owner, method)

    def timed(*args):
        start = time.thread_time()
        result = plain(*args)
        spent[account] += time.thread_time() - start
        return result

    setattr(owner, method, timed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=4)
    logger.disable("sc2")
    clock(Session, "respond", "server")
    clock(Watch, "before_step", "mixin")
    clock(Watch, "sent", "mixin")
    clock(OrderLog, "answered", "mixin")
    for seed in range(parser.parse_args().matches):
        with TemporaryDirectory() as Marines.memory_home:
            bot, rival = Marines(), Computer(Race.Random, Difficulty.Hard)
            asyncio.run(play_match(Bot(Race.Terran, bot), rival, seed=seed, limit=600))
        plain, mixin = bot.seconds - spent.total(), spent["mixin"]
        each = f"{1000 * plain / bot.steps:.2f} ms and {1000 * mixin / bot.steps:.3f} ms"
        print(f"{bot.steps} steps: plain and mixin {each}, {mixin / plain:.1%} more", flush=True)


if __name__ == "__main__":
    main()
