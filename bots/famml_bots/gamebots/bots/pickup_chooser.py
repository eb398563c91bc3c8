"""Which pickup MemBot fetches: the one that its rules say adds the most strength for the way."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from famml_bots.gamebots.bots.body import LOW_AMMO, Body
from famml_bots.gamebots.bots.weapon_chooser import WeaponChooser
from famml_bots.gamebots.knowledge.events import HEALTH
from famml_bots.gamebots.knowledge.pickups import PickupEstimator
from famml_bots.gamebots.knowledge.weapons import Attack
from famml_bots.gamebots.protocol.level import Item, short
from famml_core import Precedence, Rule
from famml_core.arrays import Doubles
from famml_core.schema import Event

UNKNOWN = 0.2
"""The worth of an item that no rule speaks of, to a bot that can learn what it gives."""
SPARE = 0.02
"""The worth of one more weapon, even if it is no better than those in hand."""
SETTING_OUT = 500
"""Added to every way, so that a trifle at the bot's feet does not outrank all else."""
COMMITMENT = 1.3
"""The item that the bot is going for is worth this much more, or it would dither."""


class PickupChooser:
    """Strength is the damage that a bot can take times the rate at which it deals its own.

    An item's worth is the logarithm of the factor by which it raises that.
    """

    def __init__(self, body: Body, weapons: WeaponChooser, estimator: PickupEstimator) -> None:
        self.body, self.world, self.weapons, self._estimator = body, body.world, weapons, estimator
        self._rule = cache(self._retrieve)
        self._needs: object = None
        self._worths: dict[str, float] = {}

    def choose(self, items: Sequence[Item], bands: Doubles) -> Item | None:
        """`bands` is the share of fights that is expected in each band of distance."""
        world, me = self.world, self.world.me
        if world.enemy and self.body.item in items:  # A fight leaves no time to think again.
            return self.body.item
        ready = [name for name in world.loaded if world.weapons[name].ammo >= LOW_AMMO]
        if self._needs != (needs := (ready, [*world.weapons], me.health, me.armor)):
            best = np.max([np.ones(len(bands)), *map(self._rates, ready)], axis=0)
            kinds = {item.type: item for item in world.level.items}
            worths = {kind: self._worth(item, ready, best, bands) for kind, item in kinds.items()}
            self._needs, self._worths = needs, {k: worth for k, worth in worths.items() if worth}
        for_the_way = {
            item: self._worths[item.type]
            * (COMMITMENT if item == self.body.item else 1)
            / (self.body.distance_to(item) + SETTING_OUT)
            for item in items
            if item.type in self._worths
        }
        within_reach = (item for item, worth in for_the_way.items() if worth)
        return max(within_reach, key=for_the_way.__getitem__, default=None)

    def note(self, pickups: Iterable[Event]) -> None:
        engine, version = self.weapons.here
        for rule in self._estimator.tally(pickups) if self.weapons.learning else ():
            self.weapons.semantic.state([replace(rule, engine=engine, version=version)])
            self._rule.cache_clear()
            self._needs = None

    def _worth(self, item: Item, ready: list[str], best: Doubles, bands: Doubles) -> float:
        me = self.world.me
        if item.weapon:
            is_held = item.weapon in self.world.weapons
            if item.weapon in ready or is_held != (item.category == "Ammo"):
                return 0
            return SPARE + float(bands @ np.log(np.maximum(self._rates(item.weapon) / best, 1)))
        if (rule := self._rule(item.type)) is None:
            is_of_use = item.category != "Health" or me.health < HEALTH
            return UNKNOWN * (self.weapons.learning and is_of_use)
        level = {"health": me.health, "armor": me.armor}.get(rule.then["raises"], math.inf)
        gain = min(rule.then["by"], max(rule.then["up_to"] - level, 0))
        return math.log1p(gain / max(me.health + me.armor, 1))

    def _rates(self, weapon: str) -> Doubles:
        return self.weapons.rates(Attack(weapon))

    def _retrieve(self, kind: str) -> Rule | None:
        rules = self.weapons.semantic["pickup"].matching({"item": short(kind)})
        return next(reversed(Precedence(*self.weapons.here).ordered(rules)), None)
