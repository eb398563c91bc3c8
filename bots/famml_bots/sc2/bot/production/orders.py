"""Gives one order at a time, and tells what became of each."""

from collections import Counter
from dataclasses import dataclass
from math import inf
from typing import Any

from sc2.bot_ai import BotAI
from sc2.position import Point2
from sc2.unit_command import UnitCommand

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.sites import Sites
from famml_bots.sc2.recording.receipts import OpenOrder, turned_down
from famml_bots.sc2.review.words import clock
from famml_core.schema import Event


@dataclass(eq=False)
class Want:
    """One unit, building or upgrade to order."""

    name: str
    reason: str
    second: float = 0
    """Not before then."""
    goal: str = "opening"
    source: str = ""
    """For an add-on that is to be taken over from another building: its name there."""
    chains: bool = True
    """Whether what it lacks is made for it."""
    awaits: str = ""
    """What the planner last found it waiting for."""
    is_stuck: bool = False
    """Nothing that is under way will end that wait."""
    _stuck_since: float = inf

    def given_up(self, now: float) -> str:
        """The reason to drop it, once it has been stuck for too long."""
        is_stuck = self.is_stuck and self.second <= now
        self._stuck_since = min(self._stuck_since, now) if is_stuck else inf
        if now < self._stuck_since + tuning.STEP_PATIENCE:
            return ""
        return f"it has waited for {self.awaits} since {clock(self._stuck_since)}"


@dataclass(frozen=True)
class Receipt:
    want: Want
    event: Event
    """The order with its outcome, as memory records it."""
    maker: int
    site: Point2 | None

    @property
    def is_paid(self) -> bool:
        return bool(self.event["outcome"] == "paid")


class Orders:
    def __init__(self, bot: BotAI, census: Census, sites: Sites) -> None:
        self.bot, self.census, self.sites = bot, census, sites
        self.outcomes: Counter[str] = Counter()
        self.open: tuple[Want, OpenOrder, Point2 | None] | None = None
        self._resting: dict[str, tuple[int, str]] = {}
        self._answer: dict[str, Any] | None = None
        self._own: set[int] = set()
        self._sent: dict[int, Point2] = {}  # The latest site of each builder.

    def refusal(self, name: str) -> str:
        """The game's answer to such an order, if it turned one down a moment ago."""
        until, code = self._resting.get(name, (0, ""))
        return code if self.bot.state.game_loop < until else ""

    async def give(self, want: Want, commands: list[UnitCommand], event: Event) -> None:
        """Send an order, which stays open until `settle` gives its receipt."""
        bot, first, recipes = self.bot, commands[0], self.census.recipes
        is_unit = want.name in self.census.facts.units and not recipes.is_structure(want.name)
        site = first.target.position if first.target else None
        site = first.unit.add_on_position if recipes[want.name].site == "add-on" else site
        self.open = want, OpenOrder.of(bot, first, event, is_unit), site
        bot.unit_tags_received_action.update(each.unit.tag for each in commands)
        bot.actions[:] = [each for each in bot.actions if each.unit.tag != first.unit.tag]
        if site is not None:
            self._sent[first.unit.tag] = site
        # Sent at once, since burnysc2 drops the answers to the orders that it batches.
        errors = await bot.client.actions(commands)
        merges = {"outcome": "paid"} if len(commands) > 1 else None  # For nothing.
        self._answer = turned_down(errors[0].name) if errors else merges

    def settle(self) -> Receipt | None:
        """That of the open order, once the game has shown its outcome."""
        bot = self.bot
        # Never shrinks: a worker inside a refinery is not listed, and can still die.
        self._own |= bot.all_own_units.tags
        for error in bot.state.action_errors:  # A paid order can fail when its builder arrives.
            if site := self._sent.pop(error.unit_tag, None):
                self.sites.bar(site)
        if self.open is None:
            return None
        want, order, site = self.open
        lost_any = not self._own.isdisjoint(bot.state.dead_units)
        if not (outcome := self._answer or order.settle(bot, lost_any)):
            return None
        if outcome.get("code") == "Unseen" and site and bot.all_own_units.closer_than(0.5, site):
            outcome = {"outcome": "paid"}  # A warp-in, or a building that was begun at once.
        self.open, maker = None, order.command.unit.tag
        self.outcomes[outcome["outcome"]] += 1
        if outcome["outcome"] != "paid":
            self._resting[want.name] = bot.state.game_loop + tuning.REST_LOOPS, outcome["code"]
            self._sent.pop(maker, None)
            if outcome["outcome"] == "failed" and site is not None:
                self.sites.bar(site)
        return Receipt(want, order.event | outcome, maker, site)
