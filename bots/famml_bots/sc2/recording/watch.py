"""Watches a match for memory: its units and totals, the orders sent, and what they take."""

import re
from collections import Counter

from s2clientprotocol import sc2api_pb2 as api
from sc2.bot_ai import BotAI
from sc2.data import Attribute
from sc2.ids.ability_id import AbilityId
from sc2.unit_command import UnitCommand

from famml_bots.sc2.recording.bot_memory import BotMemory
from famml_bots.sc2.recording.events import US
from famml_bots.sc2.recording.order_log import OrderLog
from famml_bots.sc2.recording.receipts import PATIENCE, OpenOrder
from famml_bots.sc2.recording.unit_log import UnitLog

TOTALS_LOOPS = 160
"""As often as a replay gives them."""
MOST_RECEIPTS = 8
"""Following an order is the dearest part of recording, and so many payments settle a price."""

_SPENDS = re.compile(
    "TRAIN|BUILD|RESEARCH|MORPH(?!_SUPPLYDEPOT)|UPGRADE|WARP|CANCEL|HALT|REPAIR|SALVAGE"
)
SPENDING = frozenset(each.value for each in AbilityId if _SPENDS.search(each.name))
"""Every order that might take from the bank or give back to it."""


class Watch:
    def __init__(self, bot: BotAI, memory: BotMemory) -> None:
        self.bot, self.memory = bot, memory
        self.orders = OrderLog(bot, memory)
        self._units = UnitLog(bot, memory, self.orders.cancelled)
        self._due = 0
        self._quiet = 0  # Until this loop, an earlier order may still be about to be paid.
        self._open: OpenOrder | None = None
        self._receipts: Counter[str] = Counter()
        self._building: tuple[int, set[int]] = -1, set()

    def before_step(self) -> None:
        self._units.step()
        self.memory.choosing.look()
        if (loop := self.bot.state.game_loop) >= self._due:
            self._due = loop - loop % TOTALS_LOOPS + TOTALS_LOOPS
            self._record_totals()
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

    def close(self) -> None:
        """Record what the last observation shows. No step follows it."""
        self._units.close()
        self._record_totals()

    def _record_totals(self) -> None:
        common, score = self.bot.state.common, self.bot.state.score
        self.memory.record(
            event="totals",
            player=US,
            minerals=common.minerals,
            gas=common.vespene,
            minerals_income=round(score.collection_rate_minerals),
            gas_income=round(score.collection_rate_vespene),
            worker_count=common.food_workers,
            supply_used=common.food_used,
            supply_cap=common.food_cap,
            army_value=self._units.army_value(),
        )

    def _follow(self, ability: int, tag: int) -> OpenOrder | None:
        facts = self.memory.facts
        name = facts.made.get(AbilityId(ability)) if ability in SPENDING else None
        if name is None or self._receipts[name] >= MOST_RECEIPTS:
            return None
        if (maker := self.bot.all_own_units.find_by_tag(tag)) is None:
            return None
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
                self._receipts[order.event["action"]] += "took_supply" in outcome
                self.memory.record(**order.event, **outcome)

    def _builders(self) -> set[int]:
        """The workers that have a building paid for. Another order to one may bring a refund."""
        if self._building[0] != self.bot.state.game_loop:
            workers = (each._proto for each in self.bot.workers)
            busy = {w.tag for w in workers for order in w.orders if order.ability_id in SPENDING}
            self._building = self.bot.state.game_loop, busy
        return self._building[1]
