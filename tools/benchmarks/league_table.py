"""Record the practice league's table of matches, from which `league.py` draws ladders.

uv run python tools/benchmarks/league_table.py TABLE.jsonl [--seeds 3]

A plain python-sc2 Terran bot plays each of its openings and each of its plans against each
opponent. Both plans of one seed share the match up to the choice. A run goes on where the last
one stopped.
"""

import argparse
import asyncio
import json
import random
from itertools import product
from pathlib import Path
from typing import NamedTuple

from loguru import logger
from sc2.bot_ai import BotAI
from sc2.data import AIBuild, Difficulty, Race
from sc2.ids.unit_typeid import UnitTypeId as Id
from sc2.player import Bot, Computer

from famml_bots.sc2.knowledge.choices import Trade
from famml_bots.sc2.recording.choosing import traded
from famml_bots.sc2.recording.sightings import is_attacked
from famml_tools.arenas.sc2 import MAPS
from famml_tools.arenas.sc2.versus import play_match


class Opening(NamedTuple):
    workers: int
    """Until the choice of a plan."""
    barracks: tuple[int, ...]
    """The second from which each is built; likewise `bases`."""
    bases: tuple[int, ...]
    wave: int = 1000
    """The marines that attack before the choice of a plan."""


OPENINGS = {
    "greedy": Opening(50, (130, 170, 200, 220, 240, 260), (0, 40, 150)),
    "standard": Opening(34, (40, 120, 140, 170, 200, 230), (0, 80)),
    "safe": Opening(21, (35, 55, 75, 150, 260), (0, 190)),
    "rush": Opening(16, (30, 40, 55, 75), (0, 300), wave=8),
}
PLANS = {"attack": 15, "build up": 60}
"""The marines that each waits for."""
PLAN_SECOND, LIMIT, STEP = 270, 720, 44
OPPONENTS = [
    " ".join(each)
    for each in product(
        ("Harder", "Hard"), ("Terran", "Protoss", "Zerg"), ("Rush", "Timing", "Macro", "Air")
    )
]


class Marines(BotAI):
    def __init__(self, opening: str, plan: str) -> None:
        self.opening, self.plan = OPENINGS[opening], plan
        self.seen: dict[tuple[object, str], tuple[float, str, float]] = {}
        self.first_attack: float | None = None
        self.attacking, self.traded_early = False, Trade()

    async def on_start(self) -> None:
        self.client.game_step = STEP

    async def on_step(self, iteration: int) -> None:
        self.look()
        if not self.townhalls or not self.workers:
            await self.client.leave()
            return
        if iteration % 4 == 0:
            await self.distribute_workers()
        await self.spend()
        self.fight()

    def look(self) -> None:
        for unit in self.all_enemy_units:
            data = self.game_data.units[unit.type_id.value]._proto
            supply = 0 if data.name in ("SCV", "Probe", "Drone") else data.food_required
            mark = unit.position_tuple if unit.is_structure else unit.tag
            self.seen.setdefault((mark, data.name), (round(self.time, 1), data.name, supply))
        if self.time <= PLAN_SECOND:
            self.traded_early = traded(self)
        if self.first_attack is None and is_attacked(self):
            self.first_attack = round(self.time, 1)

    async def spend(self) -> None:
        late = self.time > PLAN_SECOND
        barracks = self.structures(Id.BARRACKS)
        for hall in self.townhalls.ready.idle:
            wanted = min(20 * len(self.townhalls), 50) if late else self.opening.workers
            if self.supply_workers < wanted and self.can_afford(Id.SCV):
                hall.train(Id.SCV)
        coming = 8 * self.already_pending(Id.SUPPLYDEPOT)
        if self.supply_cap < 200 and self.supply_left + coming < 3 + 2 * len(barracks):
            await self.put_up(Id.SUPPLYDEPOT)
        for each in barracks.ready.idle:
            if self.can_afford(Id.MARINE):
                each.train(Id.MARINE)
        if self.count(Id.COMMANDCENTER) < sum(self.time >= at for at in self.opening.bases):
            if self.can_afford(Id.COMMANDCENTER):
                await self.expand_now()
        elif self.count(Id.BARRACKS) < sum(self.time >= at for at in self.opening.barracks) or (
            late and self.minerals > 400 and len(barracks) < 12
        ):
            await self.put_up(Id.BARRACKS)

    def count(self, kind: Id) -> float:
        return len(self.structures(kind).ready) + self.already_pending(kind)

    async def put_up(self, kind: Id) -> None:
        if self.can_afford(kind) and self.tech_requirement_progress(kind) == 1:
            near = self.start_location.towards(self.game_info.map_center, 10)
            await self.build(kind, near=near, placement_step=4)

    def fight(self) -> None:
        marines = self.units(Id.MARINE)
        wave = PLANS[self.plan] if self.time > PLAN_SECOND else self.opening.wave
        self.attacking = len(marines) >= (wave / 3 if self.attacking else wave)
        raiders = self.enemy_units.in_distance_of_group(self.townhalls, 22)
        front = self.townhalls.closest_to(self.game_info.map_center).position
        if raiders:
            target, sent = raiders.closest_to(front).position, marines
        elif self.attacking and self.enemy_structures:
            target, sent = self.enemy_structures.closest_to(marines.center).position, marines
        elif self.attacking:
            start = self.enemy_start_locations[0]
            searching = self.is_visible(start)
            target = random.choice(self.expansion_locations_list) if searching else start
            sent = marines.idle if self.state.game_loop % (8 * STEP) else marines
        else:
            target = front.towards(self.game_info.map_center, 5)
            sent = marines.further_than(8, target)
        for marine in sent:
            marine.attack(target)


def record(opponent: str, opening: str, plan: str, seed: int) -> dict[str, object]:
    random.seed(seed)
    level, race, style = opponent.split()
    bot, map_name = Marines(opening, plan), MAPS[seed % len(MAPS)]
    enemy = Computer(Race[race], Difficulty[level], AIBuild[style])
    outcome = asyncio.run(
        play_match(Bot(Race.Terran, bot), enemy, map_name, seed, LIMIT, plan=style)
    )
    if outcome.errors[0]:
        raise outcome.errors[0]
    return {
        "key": [opponent, opening, plan, seed],
        "race": race,
        "map": map_name,
        "result": outcome.results[0].name.lower(),
        "seconds": round(outcome.seconds, 1),
        "first_attack": bot.first_attack,
        "trades": [bot.traded_early, traded(bot)],
        "seen": list(bot.seen.values()),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    logger.remove()
    with options.table.open("a+", encoding="utf-8") as file:
        file.seek(0)
        done = {tuple(json.loads(line)["key"]) for line in file}
        for seed, *rest in product(range(options.seeds), OPPONENTS, OPENINGS, PLANS):
            if (*rest, seed) not in done:
                print(json.dumps(record(*rest, seed)), file=file, flush=True)


if __name__ == "__main__":
    main()
