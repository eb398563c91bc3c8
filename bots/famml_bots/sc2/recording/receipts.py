"""Works out what became of an order from what the game shows next.

Only one order is open at a time, so whatever leaves the bank is its price.
"""

from dataclasses import dataclass
from typing import Any

from sc2.bot_ai import BotAI
from sc2.data import ActionResult
from sc2.ids.ability_id import AbilityId
from sc2.ids.unit_typeid import UnitTypeId
from sc2.unit import Unit
from sc2.unit_command import UnitCommand

from famml_core.schema import Event

PATIENCE = 24
"""Game loops to wait for any sign of an accepted order; in real time, it takes effect late."""

SHORTAGES = {
    "NotEnoughMinerals": "minerals",
    "NotEnoughVespene": "gas",
    "NotEnoughFood": "supply",
    "FoodUsageImpossible": "supply",
}
MISHAPS = (
    *("CantBuild", "CantFind", "CantSee", "CantTarget", "CantLand", "CantTrainTooFar", "AddOn"),
    *("CouldntReach", "MustTarget", "Target", "AlreadyTargeted", "UnitCantMove", "YouCant"),
    *("Queue", "CantQueue", "OrderQueue", "NotWhileOccupied", "BuildingIsUnder", "Cooldown"),
)
"""Codes about the site or the maker, which say nothing of price or prerequisites."""
UNBIDDEN = frozenset(
    each.value for each in AbilityId if each.name.startswith(("EFFECT_REPAIR", "MORPH_WARPGATE"))
)
"""Orders that a unit may give itself, and that are paid for."""
SPENDERS = frozenset(UnitTypeId[name].value for name in ("CARRIER", "GATEWAY", "MULE", "SCV"))
_CARRIER = UnitTypeId.CARRIER.value


def turned_down(code: str) -> dict[str, Any]:
    """The outcome of an order that the game answered with an error."""
    outcome = "failed" if code.startswith(MISHAPS) else "refused"
    return {"outcome": outcome, "code": code, "short": SHORTAGES.get(code)}


def code_name(result: int) -> str:
    return next((each.name for each in ActionResult if each.value == result), str(result))


@dataclass(frozen=True)
class Books:
    """Running totals that income does not move, so that their rise is what was taken."""

    minerals: float
    gas: float
    supply: float
    workers: int
    scored: tuple[float, float]
    """The game's own count of minerals and gas spent, as a check."""

    @classmethod
    def of(cls, bot: BotAI) -> "Books":
        score, common = bot.state.score, bot.state.common
        return cls(
            score.collected_minerals - common.minerals,
            score.collected_vespene - common.vespene,
            common.food_used,
            common.food_workers,
            (score.spent_minerals, score.spent_vespene),
        )


@dataclass
class OpenOrder:
    event: dict[str, Any]
    command: UnitCommand
    is_unit: bool
    books: Books
    queued: int
    """How many such orders its maker had already."""
    crowded: bool
    """Some unit may be spending with no order of ours."""
    queues: set[tuple[int, int, int]]
    """A unit that waits in one of these takes its supply only when it starts."""
    disturbed: bool = False
    """Something else may have moved the books: a death or a failure brings a refund."""

    @classmethod
    def of(cls, bot: BotAI, command: UnitCommand, event: Event, is_unit: bool) -> "OpenOrder":
        event = {"event": "order", "loop": bot.state.game_loop, **event}
        queued, crowded = len(_like(command, command.unit)), _spends_unbidden(bot, command)
        queues = _queues(bot) if is_unit else set()
        return cls(event, command, is_unit, Books.of(bot), queued, crowded, queues)

    def is_shown(self, bot: BotAI) -> bool:
        """Whether the maker is seen to be at it."""
        return len(self._orders(bot)) > self.queued

    def settle(self, bot: BotAI, lost_any: bool) -> dict[str, Any] | None:
        """The outcome, or `None` while it is too soon to tell."""
        for error in bot.state.action_errors:
            if error.unit_tag == self.command.unit.tag:
                return turned_down(code_name(error.result))
            self.disturbed = True
        self.disturbed |= lost_any
        books = Books.of(bot)
        took = round(books.minerals - self.books.minerals), round(books.gas - self.books.gas)
        scored = tuple(round(a - b) for a, b in zip(books.scored, self.books.scored, strict=True))
        if max(map(min, took, scored)) <= 0 and bot.state.game_loop - self.event["loop"] < PATIENCE:
            return None
        if max(scored) <= 0 and not self.is_shown(bot):
            # The game took the order and did nothing, as it does for some that it cannot afford.
            return turned_down("Ignored") | ({"outcome": "failed"} if self.disturbed else {})
        self.crowded |= _spends_unbidden(bot, self.command)
        if self.crowded and not self.is_shown(bot):
            return {"outcome": "failed", "code": "Unseen"}
        if self.disturbed or self.crowded or took != scored or min(took) < 0 or max(took) == 0:
            return {"outcome": "paid"}
        outcome = {"outcome": "paid", "took_minerals": took[0], "took_gas": took[1]}
        supply = int(books.supply - self.books.supply)
        if not self.is_unit:
            return outcome | {"took_supply": 0}
        # A unit that has not started has not shown its supply, and a drone's own goes as it builds.
        waiting = not supply and not all(order.progress for order in self._orders(bot))
        if waiting or self.queued or supply < 0 or books.workers < self.books.workers:
            return outcome
        return outcome | {"took_supply": supply} if self.queues <= _queues(bot) else outcome

    def _orders(self, bot: BotAI) -> list[Any]:
        maker = bot.all_own_units.find_by_tag(self.command.unit.tag)
        return _like(self.command, maker) if maker else []


def _like(command: UnitCommand, maker: Unit) -> list[Any]:
    """From the raw orders: burnysc2 raises on any whose ability is newer than it is."""
    return [order for order in maker._proto.orders if order.ability_id == command.ability.value]


def _queues(bot: BotAI) -> set[tuple[int, int, int]]:
    """Each building in which something waits: its tag, its orders and how many of those wait."""
    buildings = (each._proto for each in bot.structures if each._proto.orders)
    return {
        (raw.tag, len(raw.orders), waiting)
        for raw in buildings
        if (waiting := sum(not order.progress for order in raw.orders))
    }


def _spends_unbidden(bot: BotAI, command: UnitCommand) -> bool:
    """A Carrier buys Interceptors with no order, and others repair or morph by autocast."""
    spenders = (each._proto for each in bot.all_own_units if each._proto.unit_type in SPENDERS)
    return any(
        unit.unit_type == _CARRIER
        or (unit.tag != command.unit.tag and any(o.ability_id in UNBIDDEN for o in unit.orders[:]))
        for unit in spenders
    )
