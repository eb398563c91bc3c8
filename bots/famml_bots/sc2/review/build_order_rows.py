"""A build order as rows that a person reads."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from famml_bots.sc2.review.words import clock
from famml_bots.sc2.roster import ROSTERS

HEADINGS = ("supply", "time", "order")
ONE_LINE_SECONDS = 3
"""Like orders within this time share a line."""


def rows(steps: Sequence[dict[str, Any]], workers: bool = False) -> Iterator[list[Any]]:
    hidden = () if workers else [roster.worker for roster in ROSTERS.values()]
    for text, run in groupby((step for step in steps if step["name"] not in hidden), key=_text):
        waiting = list(run)
        while waiting:
            first = waiting[0]
            count = sum(step["second"] - first["second"] <= ONE_LINE_SECONDS for step in waiting)
            yield [first["supply"], clock(first["second"]), f"{count} x " * (count > 1) + text]
            del waiting[:count]


def _text(step: dict[str, Any]) -> str:
    notes = {"chrono": "chrono boost", "cancelled": "cancelled"}
    notes["untimed"] = "ready then; its build time is not known"
    notes["becomes"] = f"becomes a {step.get('becomes', {}).get('name')}"
    return " ".join([step["name"], *(f"({note})" for key, note in notes.items() if key in step)])
