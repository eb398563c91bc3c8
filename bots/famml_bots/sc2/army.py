"""Gathers the army, defends with it, attacks, and hunts down the last building."""

import numpy as np
from sc2.bot_ai import BotAI
from sc2.position import Point2
from sc2.unit import Unit

from famml_bots.sc2.census import Census
from famml_bots.sc2.sites import Sites

ATTACK_SUPPLY = 45
"""The army sets out at this size, and comes home when it has shrunk to a third of it."""
HOME_RADIUS = 20


class Army:
    def __init__(self, bot: BotAI, census: Census, sites: Sites, seed: int | None) -> None:
        self.bot, self.census, self.sites = bot, census, sites
        self.attacking = False
        self._random = np.random.default_rng(seed)
        self._unsearched = [*bot.enemy_start_locations, *reversed(sites.expansions)]

    def step(self) -> None:
        bot, kit = self.bot, self.census.kit
        fighters = [
            unit
            for name, units in self.census.ready.items()
            if name in kit.products and name not in (kit.worker, *kit.structures)
            for unit in units
        ]
        self.attacking = bot.supply_army >= ATTACK_SUPPLY / (3 if self.attacking else 1)
        self._unsearched = [site for site in self._unsearched if not bot.is_visible(site)]
        target = self._threat() or (self._objective() if self.attacking else self._rally())
        for unit in fighters:
            if target is None:
                self._roam(unit)
            elif not _is_heading(unit, target):
                unit.attack(target)

    def _threat(self) -> Point2 | None:
        bot = self.bot
        enemies = bot.all_enemy_units.filter(lambda enemy: enemy.can_be_attacked)
        for base in bot.townhalls if enemies else ():
            nearest = enemies.closest_to(base)
            if nearest.distance_to(base) < HOME_RADIUS:
                return nearest.position
        return None

    def _objective(self) -> Point2 | None:
        if self.bot.enemy_structures:
            return self.bot.enemy_structures.closest_to(self._rally()).position
        return self._unsearched[0] if self._unsearched else None

    def _rally(self) -> Point2:
        bot = self.bot
        bases = [base.position for base in bot.townhalls] or [bot.start_location]
        return max(bases, key=self.sites.walk).towards(bot.game_info.map_center, 7)

    def _roam(self, unit: Unit) -> None:
        """Send an idle unit to some ground that is out of sight."""
        if unit.is_idle:
            hidden = self.bot.state.visibility.data_numpy != 2
            y, x = np.nonzero(hidden & self.sites.reachable)
            for pick in self._random.integers(len(x), size=1) if len(x) else ():
                unit.attack(Point2((float(x[pick]) + 0.5, float(y[pick]) + 0.5)))


def _is_heading(unit: Unit, target: Point2) -> bool:
    """Whether a new order would only restart the one that it has."""
    aim = unit.order_target
    if isinstance(aim, Point2):
        return bool(aim.distance_to(target) < 3)
    return aim is not None or bool(unit.distance_to(target) < 5)
