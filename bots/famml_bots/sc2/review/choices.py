"""What a bot chose in a match, and why."""

from typing import NamedTuple, cast

import pyarrow as pa
import pyarrow.compute as pc

from famml_core import Episode
from replay_store.columns import Columns
from replay_store.sc2replay import LOOPS_A_SECOND

_CHOOSING = ("opening", "choice", "attack", "mix", "plan")


class Choice(NamedTuple):
    second: float
    decision: str
    option: str
    reason: str


def choices(match: Episode) -> list[Choice]:
    """In the order that they were made. An order for a unit or a building is none."""
    events = cast(Columns, match.events).table.select(["loop", "event", "action", "rule"])
    found = []
    for row in events.filter(pc.is_in(events["event"], pa.array(_CHOOSING))).to_pylist():
        decision, option = row["event"], row["action"] or ""
        if decision == "choice":
            decision, _, option = option.partition(" = ")
        second = round((row["loop"] or 0) / LOOPS_A_SECOND, 1)
        found.append(Choice(second, decision, option, row["rule"] or ""))
    return found
