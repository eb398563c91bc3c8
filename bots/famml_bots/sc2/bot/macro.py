"""Gives the orders that memory chooses, one at a time, and reports back what became of each."""

from collections import Counter
from typing import Any

from sc2.bot_ai import BotAI
from sc2.position import Point2
from sc2.unit import Unit
from sc2.unit_command import UnitCommand

from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.sites import Sites
from famml_bots.sc2.bot.chooser import Choice
from famml_bots.sc2.bot.races import Product
from famml_bots.sc2.recording.events import MEASURES, SENSES
from famml_bots.sc2.recording.receipts import OpenOrder, turned_down
from famml_core.schema import Event

REST = 45
"""Game loops before an order that came to nothing may be given again."""


class Macro:
    def __init__(self, bot: BotAI, census: Census, sites: Sites) -> None:
        self.bot, self.census, self.sites, self.kit = bot, census, sites, census.kit
        self.outcomes: Counter[str] = Counter()
        self.open: OpenOrder | None = None
        self._resting: dict[str, int] = {}
        self._turned_down: dict[str, Any] | None = None
        self._own: set[int] = set()
        self._sent: dict[int, Point2] = {}  # The latest site of each builder.

    def settle(self, now: Event) -> Event | None:
        """The event of the open order, once the game has shown its outcome."""
        bot = self.bot
        # Never shrinks: a worker inside a refinery is not listed, and can still die.
        self._own |= bot.all_own_units.tags
        for error in bot.state.action_errors:  # A paid order can fail when its builder arrives.
            if site := self._sent.pop(error.unit_tag, None):
                self.sites.bar(site)
        lost_any = not self._own.isdisjoint(bot.state.dead_units)
        outcome = self.open and (self._turned_down or self.open.settle(bot, lost_any))
        if not self.open or not outcome:
            return None
        if "took_minerals" in outcome and ("took_supply" in outcome or self.open.queued):
            outcome |= {
                f"gained_{column}": now[sense] - self.open.event[column]
                for sense, column in MEASURES.values()
            }
        return self._close(self.open, outcome)

    def available(self, now: Event) -> dict[str, Product]:
        """What the bot cares to make now and has a free maker for."""
        census, loop = self.census, self.bot.state.game_loop
        return {
            name: product
            for name, product in self.kit.products.items()
            if name in census.recipes
            and now["workers"] >= product.after
            and census.counts[name] < min(product.limit, product.a_base * now["bases"] or 200)
            and (not product.follows or product.follows in census.researched)
            and loop >= self._resting.get(name, 0)
            and (self.kit.worker in product.by or self._makers(name))
        }

    async def give(self, choice: Choice, now: Event) -> None:
        """Send an order, which stays open until `settle` gives its event."""
        bot, name = self.bot, choice.action
        command, site = self._command(name)
        if command is None:
            self._resting[name] = bot.state.game_loop + 2 * REST
            return
        event = {name: now[name] for name in SENSES} | vars(choice)
        event |= {column: now[sense] for sense, column in MEASURES.values()}
        is_unit = name not in self.kit.structures and self.kit.products[name].role != "upgrade"
        self.open = OpenOrder.of(bot, command, event, is_unit)
        bot.unit_tags_received_action.add(command.unit.tag)
        if site is not None:
            self._sent[command.unit.tag] = site
        # Sent at once, since burnysc2 drops the answers to the orders that it batches.
        errors = await bot.client.actions([command])
        self._turned_down = turned_down(errors[0].name) if errors else None

    def _makers(self, name: str) -> list[Unit]:
        product = self.kit.products[name]
        units = [
            unit
            for maker in product.by
            for unit in self.census.ready.get(maker, ())
            if len(unit._proto.orders) < 1 + (bool(unit.add_on_tag) and unit.has_reactor)
            and not (unit.is_structure and (unit.is_flying or self._is_dark(unit)))
        ]
        if product.site == "add-on":
            return [u for u in units if not u.has_add_on and self.sites.has_room_for_add_on(u)]
        return units

    def _is_dark(self, unit: Unit) -> bool:
        needs_power = self.kit.ground == "power" and unit.name not in self.kit.bases
        return bool(needs_power and not unit.is_powered)

    def _command(self, name: str) -> tuple[UnitCommand | None, Point2 | None]:
        kind, ability = self.kit.products[name].site, self.census.facts.abilities[name]
        if kind in ("", "add-on"):
            maker = max(self._makers(name), key=lambda unit: unit.has_techlab)
            return UnitCommand(ability, maker), maker.add_on_position if kind else None
        workers = self.census.free_workers()
        target = self.sites.find(kind, self.census.planned) if workers else None
        if target is None:
            return None, None
        maker = min(
            workers, key=lambda each: each.distance_to(target) + 5 * each.is_carrying_resource
        )
        return UnitCommand(ability, maker, target), target.position

    def _close(self, order: OpenOrder, outcome: dict[str, Any]) -> Event:
        self.open = None
        self.outcomes[outcome["outcome"]] += 1
        if outcome["outcome"] != "paid":
            self._resting[order.event["action"]] = self.bot.state.game_loop + REST
            site = self._sent.pop(order.command.unit.tag, None)
            if outcome["outcome"] == "failed" and site is not None:
                self.sites.bar(site)
        return order.event | outcome
