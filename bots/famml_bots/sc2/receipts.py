"""Works out what became of an order from what the game shows next.

Only one order is open at a time, so whatever leaves the bank is its price.
"""

from dataclasses import dataclass
from typing import Any

from sc2.bot_ai import BotAI
from sc2.data import ActionResult
from sc2.ids.ability_id import AbilityId
from sc2.position import Point2

from famml_bots.sc2.events import MEASURES
from famml_core.schema import Event

PATIENCE = 24
"""Game loops to wait for any sign of an accepted order; in real time, it takes effect late."""

SHORTAGES = {"NotEnoughMinerals": "minerals", "NotEnoughVespene": "gas", "NotEnoughFood": "supply"}
MISHAPS = ("CantBuild", "CantFind", "CantSee", "CantTarget", "CouldntReach", "Queue", "CantQueue")
"""Codes about the site or the maker, which say nothing of price or prerequisites."""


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
    scored: tuple[float, float]
    """The game's own count of minerals and gas spent, as a check."""

    @classmethod
    def of(cls, bot: BotAI) -> "Books":
        score, common = bot.state.score, bot.state.common
        return cls(
            score.collected_minerals - common.minerals,
            score.collected_vespene - common.vespene,
            common.food_used,
            (score.spent_minerals, score.spent_vespene),
        )


@dataclass
class OpenOrder:
    event: dict[str, Any]
    maker: int
    ability: AbilityId
    site: Point2 | None
    is_unit: bool
    books: Books
    queued: int
    """How many such orders its maker had already."""
    disturbed: bool = False
    """Something else may have moved the books: a death or a failure brings a refund."""

    def settle(self, bot: BotAI, now: Event, lost_any: bool) -> dict[str, Any] | None:
        """The outcome, or `None` while it is too soon to tell."""
        for error in bot.state.action_errors:
            if error.unit_tag == self.maker:
                return turned_down(code_name(error.result))
            self.disturbed = True
        self.disturbed |= lost_any
        books, maker = Books.of(bot), bot.all_own_units.find_by_tag(self.maker)
        orders = [o for o in maker.orders if o.ability.exact_id == self.ability] if maker else []
        took = round(books.minerals - self.books.minerals), round(books.gas - self.books.gas)
        scored = tuple(round(a - b) for a, b in zip(books.scored, self.books.scored, strict=True))
        late = bot.state.game_loop - self.event["loop"] >= PATIENCE
        if max(took) <= 0 and not late:
            return None
        if max(scored) <= 0 and len(orders) <= self.queued:
            # The game took the order and did nothing, as it does for some that it cannot afford.
            return turned_down("Ignored") | ({"outcome": "failed"} if self.disturbed else {})
        if self.disturbed or took != scored or min(took) < 0 or max(took) == 0:
            return {"outcome": "paid"}
        supply = int(books.supply - self.books.supply)
        gained = {f"gained_{name}": now[name] - self.event[name] for name in MEASURES}
        outcome = {"outcome": "paid", "took_minerals": took[0], "took_gas": took[1]}
        # A unit that is paid for but has not started has not shown what supply it takes.
        if supply < 0 or (self.is_unit and not supply and not all(o.progress for o in orders)):
            return outcome
        return outcome | {"took_supply": supply} | gained
