"""Watches a match for memory: the enemies that come into view, and what a bot's orders take."""

import re

from sc2.bot_ai import BotAI
from sc2.constants import IS_SNAPSHOT
from sc2.data import Attribute
from sc2.ids.ability_id import AbilityId
from sc2.unit import Unit
from sc2.unit_command import UnitCommand

from famml_bots.sc2.match_memory import MatchMemory
from famml_bots.sc2.receipts import PATIENCE, OpenOrder

LOOK_LOOPS = 20
"""Enemies are looked over about once a second, which keeps the cost of a step low."""

WORKERS = ("SCV", "Probe", "Drone")
PASSING = ("", "Larva", "Egg", "Broodling", "Interceptor", "LocustMP", "MULE", "KD8Charge")

_SPENDS = re.compile(
    "TRAIN|BUILD|RESEARCH|MORPH(?!_SUPPLYDEPOT)|UPGRADE|WARP|CANCEL|HALT|REPAIR|SALVAGE"
)
SPENDING = frozenset(each for each in AbilityId if _SPENDS.search(each.name))
"""Every order that might take from the bank or give back to it."""


class Watch:
    def __init__(self, bot: BotAI, memory: MatchMemory) -> None:
        self.bot, self.memory = bot, memory
        self._met: set[tuple[object, str]] = set()
        self._due = 0
        self._quiet = 0  # In real time, an earlier order may still be about to be paid.
        self._open: OpenOrder | None = None

    def before_step(self) -> None:
        if self.bot.state.game_loop >= self._due:
            self._due = self.bot.state.game_loop + LOOK_LOOPS
            self._look()
        if order := self._open:
            self._settle(order)

    def after_step(self) -> None:
        """Follow an order if it is the only one of this step that could move the bank."""
        if orders := [each for each in self.bot.actions if each.ability in SPENDING]:
            loop = self.bot.state.game_loop
            alone = len(orders) == 1 and self._open is None and loop >= self._quiet
            known = orders[0].ability in self.memory.names.made
            self._open = self._follow(orders[0]) if alone and known else None
            self._quiet = loop + PATIENCE * self.bot.realtime

    def _look(self) -> None:
        names, second = self.memory.names, round(self.bot.time, 1)
        for unit in self.bot.all_enemy_units:
            name = names.of(unit)
            if name not in PASSING and self._is_new(unit, name):
                self.memory.seen.setdefault(name, []).append(second)
                supply = 0 if name in WORKERS else names.facts[name].food_required
                self.memory.note(event="seen", enemy=name, enemy_supply=supply)

    def _is_new(self, unit: Unit, name: str) -> bool:
        # In the fog, a thing has a new tag each time. A building is then known by its place.
        if unit.is_hallucination or (
            unit._proto.display_type == IS_SNAPSHOT and not unit.is_structure
        ):
            return False
        marks = {(unit.tag, name), (unit.position_tuple if unit.is_structure else unit.tag, name)}
        is_new = self._met.isdisjoint(marks)
        self._met |= marks
        return is_new

    def _follow(self, command: UnitCommand) -> OpenOrder:
        names = self.memory.names
        name = names.made[command.ability]
        is_unit = (
            name in names.facts and Attribute.Structure.value not in names.facts[name].attributes
        )
        return OpenOrder.of(self.bot, command, {"action": name}, is_unit)

    def _settle(self, order: OpenOrder) -> None:
        """Only payments are kept: a refusal of someone else's order cannot be told from a slip."""
        outcome = order.settle(self.bot, bool(self.bot.state.dead_units))
        if outcome is not None:
            self._open = None
            if "took_minerals" in outcome and order.is_shown(self.bot) and not self._is_repairing():
                self.memory.note(**order.event, **outcome)

    def _is_repairing(self) -> bool:
        repairs = (AbilityId.EFFECT_REPAIR_SCV.value, AbilityId.EFFECT_REPAIR_MULE.value)
        return any(o.ability_id in repairs for each in self.bot.workers for o in each._proto.orders)
