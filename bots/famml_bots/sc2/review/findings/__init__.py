"""What cost a player most, in plain words.

A finding's `cost` weighs it against all that the player had in play then, so that 11 workers at
3:00 count for more than 20 Marines at 15:00.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from famml_bots.sc2.review.fights import Fight
from famml_bots.sc2.review.findings import idle_money, losses, rushes
from famml_bots.sc2.review.findings.side import Side

MOST_FINDINGS = 5
LEAST_COST = 0.03
BANK_IN_A_RUSH = 0.5
"""Of the cost of unspent money, the share that goes to a rush which took everything."""

KINDS = {
    "rush": "a rush did damage",
    "detection": "units were lost for lack of detection",
    "supply_block": "supply was blocked",
    "unspent": "money lay unspent",
    "few_workers": "too few workers were made",
    "workers_lost": "workers were lost",
    "fight": "a fight went badly",
}


def findings(side: Side, fights: Sequence[Fight]) -> list[dict[str, Any]]:
    """The costliest first."""
    if not len(side.seconds):
        return []
    unseen = losses.undetected(side, fights)
    rushed = rushes.rushed(side, unseen)
    rush = [*rushes.rush(side, rushed)]
    # A rush strikes before a bank is spent, and its finding names the bank.
    in_time = 1 - BANK_IN_A_RUSH * sum(each["cost"] for each in rush)
    blocked = [*idle_money.supply_block(side)]
    idle = [*blocked, *_scaled(idle_money.unspent(side), in_time)]
    # A larger army would not have helped against what it could not see.
    seen = 1 - side.course.value(unseen) / max(side.course.value(side.losses), 1)
    found = [
        *losses.detection(side, unseen),
        *rush,
        *_scaled(idle, seen),
        *idle_money.few_workers(side),
        *losses.lost_fights(side, fights, [*unseen, *rushed], rush + blocked),
    ]
    found.sort(key=lambda each: -each["cost"])
    return [each for each in found if each["cost"] >= LEAST_COST][:MOST_FINDINGS]


def _scaled(found: Iterable[dict[str, Any]], factor: float) -> list[dict[str, Any]]:
    return [each | {"cost": round(each["cost"] * factor, 3)} for each in found]
