"""Gives the orders that memory chooses, one at a time, and reports back what became of each."""

from collections import Counter
from typing import Any

from sc2.bot_ai import BotAI
from sc2.data import ActionResult
from sc2.position import Point2
from sc2.unit import Unit
from sc2.unit_command import UnitCommand

from famml_bots.sc2.census import Census
from famml_bots.sc2.events import ORDER
from famml_bots.sc2.mind import Choice, Mind
from famml_bots.sc2.receipts import Books, OpenOrder, turned_down
from famml_bots.sc2.sites import Sites
from famml_core.schema import Event

REST = 45
"""Game loops before an order that came to nothing may be given again."""


class Macro:
    def __init__(self, bot: BotAI, census: Census, sites: Sites, mind: Mind) -> None:
        self.bot, self.census, self.sites, self.mind = bot, census, sites, mind
        self.kit = census.kit
        self.outcomes: Counter[str] = Counter()
        self._open: OpenOrder | None = None
        self._resting: dict[str, int] = {}
        self._own: set[int] = set()
        self._sent: dict[int, Point2] = {}  # The latest site of each builder.

    async def step(self) -> None:
        bot, now = self.bot, self.census.senses()
        # Never shrinks: a worker inside a refinery is not listed, and can still die.
        self._own |= bot.all_own_units.tags
        self._bar_failed_sites()
        if order := self._open:
            outcome = order.settle(bot, now, not self._own.isdisjoint(bot.state.dead_units))
            if outcome is None:
                return
            self._close(order, outcome)
        makers = {
            name: found for name in self.census.abilities if (found := self._makers(name, now))
        }
        score = bot.state.score
        income = {
            "minerals": score.collection_rate_minerals / 60,
            "gas": score.collection_rate_vespene / 60,
        }
        if choice := self.mind.choose(now, income, makers):
            await self._give(choice, makers[choice.action], now)

    def _makers(self, name: str, now: Event) -> list[Unit]:
        """The units that are free to take an order."""
        product, census = self.kit.products[name], self.census
        resting = self.bot.state.game_loop < self._resting.get(name, 0)
        if resting or census.counts[name] >= product.most * now["bases"]:
            return []
        units = [unit for maker in product.by for unit in census.ready.get(maker, ())]
        if product.by == (self.kit.worker,):
            return census.free_workers
        if product.site == "add-on":
            idle = (unit for unit in units if unit.is_idle and not unit.has_add_on)
            return [u for u in idle if not u.is_flying and self.sites.has_room_for_add_on(u)]
        return [u for u in units if len(u.orders) < 1 + u.has_reactor and not u.is_flying]

    async def _give(self, choice: Choice, makers: list[Unit], now: Event) -> None:
        bot, name = self.bot, choice.action
        kind, ability = self.kit.products[name].site, self.census.abilities[name]
        target: Point2 | Unit | None = None
        if kind in ("", "add-on"):
            maker = max(makers, key=lambda unit: unit.has_techlab)
            site = maker.add_on_position if kind else None
        elif (target := self.sites.find(kind, self.census.planned)) is None:
            self._resting[name] = bot.state.game_loop + 5 * REST
            return
        else:
            site = target.position
            maker = min(makers, key=lambda u: u.distance_to(site) + 5 * u.is_carrying_resource)
        event = {name: value for name, value in now.items() if name in ORDER}
        event |= {"loop": bot.state.game_loop, **vars(choice)}
        queued = sum(each.ability.exact_id == ability for each in maker.orders)
        is_unit = name not in self.kit.structures
        order = OpenOrder(event, maker.tag, ability, site, is_unit, Books.of(bot), queued)
        bot.unit_tags_received_action.add(maker.tag)
        self._open = order
        # Sent at once, since burnysc2 drops the answers to the orders that it batches.
        for result in await bot.client.actions([UnitCommand(ability, maker, target)]):
            if result != ActionResult.Success:
                self._close(order, turned_down(result.name))
        if site is not None:
            self._sent[maker.tag] = site

    def _close(self, order: OpenOrder, outcome: dict[str, Any]) -> None:
        self._open = None
        self.outcomes[outcome["outcome"]] += 1
        if outcome["outcome"] != "paid":
            self._resting[order.event["action"]] = self.bot.state.game_loop + REST
        if outcome["outcome"] == "failed" and order.site is not None:
            self.sites.barred.add(order.site)
        self.mind.note(order.event | outcome)

    def _bar_failed_sites(self) -> None:
        """A build order that was paid for can still fail when its worker gets there."""
        for error in self.bot.state.action_errors:
            if site := self._sent.pop(error.unit_tag, None):
                self.sites.barred.add(site)
