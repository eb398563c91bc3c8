"""Staged fights on the practice server: the bot's body beside the same army on attack-move.

    uv run python tools/benchmarks/fights.py [--seeds 3] [--first-seed 1000] [NAME ...]

Both armies are created in the middle of the map, out of each other's sight. The enemy attack-moves,
stims and sieges. The figure is the share of its army that it loses less the share that we lose, by
price and life, within a minute.
"""

import argparse
import asyncio
import inspect
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from loguru import logger
from sc2.bot_ai import BotAI
from sc2.data import Race
from sc2.ids.ability_id import AbilityId
from sc2.ids.unit_typeid import UnitTypeId
from sc2.ids.upgrade_id import UpgradeId
from sc2.player import Bot
from sc2.position import Point2
from sc2.unit import Unit

from famml_bots.sc2 import FammlBot
from famml_bots.sc2.bot.body.quick_bot import QuickBot
from famml_bots.sc2.roster import RACE_OF
from famml_tools.arenas.sc2 import MAPS
from famml_tools.arenas.sc2.versus import play_match

FIGHTS = {
    "bio": ("24 Marine 6 Marauder 3 Medivac", "16 Roach 8 Hydralisk"),
    "tanks": ("16 Marine 4 SiegeTank", "14 Roach 12 Zergling"),
    "mines": ("14 Marine 5 WidowMine", "30 Zergling 4 Mutalisk"),
    "liberators": ("14 Marine 4 Liberator", "10 Stalker 2 Zealot"),
    "ghosts": ("10 Marauder 4 Ghost", "8 Zealot 2 Archon 2 Immortal"),
    "mech": ("6 Hellion 3 Cyclone 2 Thor 1 Raven", "12 Roach 8 Mutalisk"),
    "fleet": ("3 Battlecruiser 4 VikingFighter 2 Banshee", "12 Stalker 4 VoidRay"),
    "gateway": ("10 Stalker 4 Zealot 2 Sentry", "20 Marine 8 Marauder"),
    "sentries": ("8 Stalker 4 Sentry", "12 Roach 12 Zergling"),
    "templar": ("8 Zealot 4 Stalker 4 HighTemplar", "44 Marine"),
    "robotics": ("8 Stalker 2 Colossus 3 Disruptor", "20 Roach 10 Hydralisk"),
    "stargate": ("5 Phoenix 2 Oracle 3 VoidRay", "14 Hydralisk 4 Queen"),
    "carriers": ("4 Carrier 2 Tempest", "30 Marine 6 VikingFighter"),
    "ravagers": ("12 Roach 6 Ravager", "20 Marine 4 SiegeTank"),
    "banelings": ("36 Zergling 12 Baneling", "28 Marine 4 Marauder"),
    "lurkers": ("10 Hydralisk 4 LurkerMP", "8 Zealot 10 Stalker 1 Observer"),
    "casters": ("12 Hydralisk 2 Infestor 2 Viper", "30 Marine 3 SiegeTank 2 Medivac"),
    "hosts": ("10 Roach 5 SwarmHostMP", "8 Stalker 2 Immortal"),
    "brood": ("4 BroodLord 5 Corruptor 2 Ultralisk", "14 Stalker 4 VoidRay 2 Archon"),
}
APART = 26
WORKERS = UnitTypeId.SCV, UnitTypeId.PROBE, UnitTypeId.DRONE


@dataclass
class Scene:
    """Armies are written as "24 Marine 3 Medivac". Places are functions of our bot."""

    ours: str
    theirs: str
    seconds: int = 60
    our_place: Callable[[BotAI], Point2] = lambda bot: _middle(bot, APART / 2)
    their_place: Callable[[BotAI], Point2] = lambda bot: _middle(bot, -APART / 2)
    attacks: bool = True
    """Whether our side is told to attack."""
    enemy: Callable[[BotAI, Point2], Awaitable[None] | None] | None = None
    """The enemy's step, given where our army is; by default `charge`."""
    energy: int = 150
    """What our casters start with."""
    buildings: Callable[[FammlBot], dict[Point2, str]] = lambda bot: {}
    """More of ours, each at its own place."""


def _middle(bot: BotAI, nearer: float) -> Point2:
    return bot.game_info.map_center.towards(bot.start_location, nearer)


def _parts(army: str) -> list[tuple[int, str]]:
    words = army.split()
    return list(zip(map(int, words[::2]), words[1::2], strict=True))


def _race(army: str) -> Race:
    return Race[RACE_OF[_parts(army)[0][1]]]


def _created(bot: BotAI, natives: set[int]) -> list[Unit]:
    """With what they have become, and without what they summon."""
    units = (unit for unit in bot.all_own_units if unit.tag not in natives)
    return [unit for unit in units if unit.name in RACE_OF]


def _worth(units: list[Unit]) -> float:
    prices = (unit._type_data._proto for unit in units)
    lives = ((1 + unit.shield_health_percentage) / 2 for unit in units)
    return float(
        sum((p.mineral_cost + p.vespene_cost) * n for p, n in zip(prices, lives, strict=True))
    )


def charge(bot: BotAI, place: Point2) -> None:
    walkers = bot.enemy_units.not_flying.visible
    for unit in bot.units.exclude_type((UnitTypeId.LARVA, UnitTypeId.OVERLORD, *WORKERS)):
        gap = walkers.closest_distance_to(unit) if walkers and "Tank" in unit.name else np.inf
        if unit.name in ("SiegeTank", "SiegeTankSieged") and (gap < 14) == bool(
            unit.movement_speed
        ):
            unit(AbilityId.SIEGEMODE_SIEGEMODE if gap < 14 else AbilityId.UNSIEGE_UNSIEGE)
        elif unit.name in ("Marine", "Marauder") and unit.weapon_cooldown and not unit.buffs:
            if unit.health_percentage > 0.7 and UpgradeId.STIMPACK in bot.state.upgrades:
                unit(AbilityId.EFFECT_STIM)
        elif unit.movement_speed and not unit.engaged_target_tag:
            unit.attack(place)


class Side:
    """What is kept of one side: its army's worth at the start, and its units as last seen."""

    def __init__(self) -> None:
        self.natives: set[int] = set()
        self.units: list[Unit] = []
        self.start = self.worth = 0.0

    def count(self, bot: BotAI) -> None:
        self.units = _created(bot, self.natives)
        self.worth = _worth(self.units)
        self.start = self.start or self.worth

    @property
    def lost(self) -> float:
        return 1 - self.worth / self.start

    @property
    def middle(self) -> Point2:
        return Point2(np.median([unit.position for unit in self.units], axis=0).tolist())


class Enemy(QuickBot):
    def __init__(self, scene: Scene, rival: Side) -> None:
        super().__init__()
        self.scene, self.side, self.rival = scene, Side(), rival

    async def on_start(self) -> None:
        self.side.natives = self.all_own_units.tags
        self.client.game_step = 8
        await self.client.debug_upgrade()

    async def on_step(self, iteration: int) -> None:
        self.side.count(self)
        if not self.side.units:
            return
        place = self.rival.middle if self.rival.units else self.enemy_start_locations[0]
        if inspect.isawaitable(step := (self.scene.enemy or charge)(self, place)):
            await step


class Staged(FammlBot):
    """The body alone: it makes nothing. With `plain`, it only charges."""

    def __init__(self, home: str, scene: Scene, seed: int, plain: bool) -> None:
        super().__init__(home, blank=True, seed=seed)
        self.scene, self.plain, self.side = scene, plain, Side()
        self.enemy = Enemy(scene, self.side)
        self.used: Counter[AbilityId] = Counter()

    async def _create(self) -> None:
        self.side.natives = self.all_own_units.tags
        scene, random = self.scene, np.random.default_rng(self.seed)
        await self.client.debug_upgrade()
        for at, name in scene.buildings(self).items():
            await self.client.debug_create_unit([[UnitTypeId[name.upper()], 1, at, self.player_id]])
        for army, place, owner in (
            (scene.ours, scene.our_place, self.player_id),
            (scene.theirs, scene.their_place, 3 - self.player_id),
        ):
            for count, name in _parts(army):
                at = place(self) + Point2(random.uniform(-2, 2, 2).tolist())
                await self.client.debug_create_unit([[UnitTypeId[name.upper()], count, at, owner]])

    async def on_step(self, iteration: int) -> None:
        if not iteration:
            return await self._create()
        is_first = not self.side.start
        self.side.count(self)
        if is_first and (casters := [unit.tag for unit in self.side.units if unit.energy_max]):
            await self.client.debug_set_unit_value(casters, 1, self.scene.energy)
        if self.plain:
            self.client.game_step = 8
            if self.enemy.side.units:
                charge(self, self.enemy.side.middle)
        else:
            await super().on_step(iteration)
        self.used.update(order.generic_id for order in self.state.actions_unit_commands)
        if iteration > 3 and not (self.side.units and self.enemy.side.units):
            await self.client.leave()

    async def _make(self) -> Any:
        pass

    def _should_attack(self) -> bool:
        return self.scene.attacks


def stage(scene: Scene, seed: int = 0, plain: bool = False) -> Staged:
    with TemporaryDirectory() as home:
        bot = Staged(home, scene, seed, plain)
        players = Bot(_race(scene.ours), bot), Bot(_race(scene.theirs), bot.enemy)
        outcome = asyncio.run(play_match(*players, MAPS[0], seed, scene.seconds))
    for error in filter(None, outcome.errors):
        raise error
    return bot


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*FIGHTS])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=1000)
    options = parser.parse_args()
    logger.disable("sc2")
    seeds, rows = range(options.first_seed, options.first_seed + options.seeds), []
    print("On the practice server: attack-move, then the body")
    for name in options.names:
        scene = Scene(*FIGHTS[name])
        bots = [[stage(scene, seed, plain) for seed in seeds] for plain in (True, False)]
        rows.append(np.mean([[b.enemy.side.lost - b.side.lost for b in row] for row in bots], 1))
        print(f"{name:12} {rows[-1][0]:+5.0%} {rows[-1][1]:+5.0%}", flush=True)
    plain, body = np.mean(rows, axis=0)
    print(f"{'mean':12} {plain:+5.0%} {body:+5.0%}")


if __name__ == "__main__":
    main()
