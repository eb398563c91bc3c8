"""What cost a player most, in plain words.

A finding's `cost` weighs it against all that the player had in play then, so that 11 workers at
3:00 count for more than 20 Marines at 15:00.
"""

from collections.abc import Sequence
from typing import Any

from famml_bots.sc2.review import idle_money, losses
from famml_bots.sc2.review.fights import Fight
from famml_bots.sc2.review.side import Side

MOST_FINDINGS = 5
LEAST_COST = 0.03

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
    rushed = losses.rushed(side, unseen)
    rush = [*losses.rush(side, rushed)]
    idle = [*idle_money.supply_block(side), *idle_money.unspent(side)]
    # A larger army would not have helped against what it could not see.
    seen = 1 - side.course.value(unseen) / max(side.course.value(side.losses), 1)
    found = [
        *losses.detection(side, unseen),
        *rush,
        *(each | {"cost": round(each["cost"] * seen, 3)} for each in idle),
        *idle_money.few_workers(side),
        *losses.lost_fights(side, fights, [*unseen, *(rushed if rush else ())]),
    ]
    found.sort(key=lambda each: -each["cost"])
    return [each for each in found if each["cost"] >= LEAST_COST][:MOST_FINDINGS]
