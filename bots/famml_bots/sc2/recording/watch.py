"""Watches a match for memory: the enemies that come into view, and what a bot's orders take."""

import re

from s2clientprotocol import sc2api_pb2 as api
from sc2.bot_ai import BotAI
from sc2.constants import IS_SNAPSHOT
from sc2.data import Attribute
from sc2.ids.ability_id import AbilityId
from sc2.unit import Unit
from sc2.unit_command import UnitCommand

from famml_bots.sc2.recording.bot_memory import BotMemory
from famml_bots.sc2.recording.receipts import PATIENCE, OpenOrder

LOOK_LOOPS = 20
"""Enemies are looked over about once a second, which keeps the cost of a step low."""

WORKERS = ("SCV", "Probe", "Drone")
PASSING = ("", "Larva", "Egg", "Broodling", "Interceptor", "LocustMP", "MULE", "KD8Charge")

_SPENDS = re.compile(
    "TRAIN|BUILD|RESEARCH|MORPH(?!_SUPPLYDEPOT)|UPGRADE|WARP|CANCEL|HALT|REPAIR|SALVAGE"
)
SPENDING = frozenset(each.value for each in AbilityId if _SPENDS.search(each.name))
"""Every order that might take from the bank or give back to it."""


class Watch:
    def __init__(self, bot: BotAI, memory: BotMemory) -> None:
        self.bot, self.memory = bot, memory
        self._met: set[tuple[object, str]] = set()
        self._due = 0
        self._quiet = 0  # Until this loop, an earlier order may still be about to be paid.
        self._open: OpenOrder | None = None
        self._building: tuple[int, set[int]] = -1, set()

    def before_step(self) -> None:
        if self.bot.state.game_loop >= self._due:
            self._due = self.bot.state.game_loop + LOOK_LOOPS
            self._look()
        if order := self._open:
            self._settle(order)

    def sent(self, request: api.RequestAction) -> None:
        """Follow an order if it is the only one under way that could move the bank.

        Every request comes through here, from whichever hook or framework.
        """
        commands = (action.action_raw.unit_command for action in request.actions)
        orders = [(each.ability_id, tag) for each in commands for tag in each.unit_tags]
        moving = [order for order in orders if order[0] in SPENDING or order[1] in self._builders()]
        if not moving:
            return
        loop, (ability, tag) = self.bot.state.game_loop, moving[0]
        alone = len(moving) == 1 and self._open is None and loop >= self._quiet
        self._open = self._follow(ability, tag) if alone and tag not in self._builders() else None
        self._quiet = loop + (PATIENCE if self.bot.realtime else 1)

    def _look(self) -> None:
        facts, second = self.memory.facts, round(self.bot.time, 1)
        for unit in self.bot.all_enemy_units:
            name = facts.of(unit)
            if name not in PASSING and self._is_new(unit, name):
                self.memory.seen.setdefault(name, []).append(second)
                supply = 0 if name in WORKERS else facts.units[name].food_required
                self.memory.record(event="seen", enemy=name, enemy_supply=supply)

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

    def _follow(self, ability: int, tag: int) -> OpenOrder | None:
        facts, maker = self.memory.facts, self.bot.all_own_units.find_by_tag(tag)
        if maker is None or ability not in SPENDING or AbilityId(ability) not in facts.made:
            return None
        name = facts.made[AbilityId(ability)]
        is_unit = (
            name in facts.units and Attribute.Structure.value not in facts.units[name].attributes
        )
        command = UnitCommand(AbilityId(ability), maker)
        return OpenOrder.of(self.bot, command, {"action": name}, is_unit)

    def _settle(self, order: OpenOrder) -> None:
        """Only payments are kept: a refusal of someone else's order cannot be told from a slip."""
        outcome = order.settle(self.bot, bool(self.bot.state.dead_units))
        if outcome is not None:
            self._open = None
            if "took_minerals" in outcome and order.is_shown(self.bot):
                self.memory.record(**order.event, **outcome)

    def _builders(self) -> set[int]:
        """The workers that have a building paid for. Another order to one may bring a refund."""
        if self._building[0] != self.bot.state.game_loop:
            workers = (each._proto for each in self.bot.workers)
            busy = {w.tag for w in workers for order in w.orders if order.ability_id in SPENDING}
            self._building = self.bot.state.game_loop, busy
        return self._building[1]
