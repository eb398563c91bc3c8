"""What the bot wants, most urgent first. Which order serves which goal is for memory to learn."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from famml_bots.sc2.recording.events import MEASURES
from famml_core import Goal, Goals
from famml_core.schema import Event

MAX_SUPPLY = 200
MAX_WORKERS = 64
WORKERS_A_BASE = 22

ENOUGH = {"supply": 8, "army": 3}
"""The rise in a goal's measure that earns the full reward, where that is not 1."""


def _reward(measure: str, enough: float, before: Event, after: Event) -> float:
    """The share of `enough` that an order gained, less a little for what it took."""
    gained = min(max(after[f"gained_{measure}"] / enough, 0), 1)
    spent = after["took_minerals"] + after["took_gas"]
    return float(gained * max(1 - spent / 1000, 0.3))


def goals() -> Goals:
    return Goals(
        *(
            Goal(name, partial(_reward, column, ENOUGH.get(name, 1)))
            for name, (_, column) in MEASURES.items()
        )
    )


@dataclass(frozen=True)
class Want:
    goal: str
    is_open: Callable[[Event], bool]
    patience: float = 0
    """For how many seconds of income the bot will save up."""
    picky: bool = False
    """Whether only the best order for the goal will do, rather than any that helps."""
    urgency: int = 0
    """Only orders that are marked at least this urgent will do."""


def _always(now: Event) -> bool:
    return True


def _short_of_supply(now: Event) -> bool:
    spare = now["workers"] / 5 + now["army"] / 8
    return bool(now["supply_cap"] < min(now["workers"] + now["army"] + spare, MAX_SUPPLY))


def _outmatched(now: Event) -> bool:
    return bool(now["army"] < now["threat"])


def _short_of_workers(now: Event) -> bool:
    return bool(now["workers"] < min(now["jobs"] + 8, MAX_WORKERS))


def _short_of_gas(now: Event) -> bool:
    wanted = (
        now["gas_buildings_wanted"]
        if now["bases"] > 1 or now["workers"] > 23
        else min(now["gas_buildings_wanted"], 1)
    )
    return bool(now["gas_buildings"] < wanted and now["gas"] < 150)


def _short_of_bases(now: Event) -> bool:
    crowded = now["workers"] > max(now["jobs"] - 2, 17) and now["jobs"] < MAX_WORKERS - 6
    crowded |= now["minerals"] > 1200 and now["jobs"] < MAX_WORKERS + WORKERS_A_BASE
    return bool(crowded and now["army"] >= max(now["army_to_expand"], now["threat"]))


def _short_of_production(now: Event) -> bool:
    return bool(now["production"] < min(now["production_wanted"] + now["minerals"] // 400, 18))


WANTS = (
    Want("supply", _short_of_supply, 30, picky=True),
    Want("production", lambda now: now["production"] == 0 and now["workers"] > 14, 10),
    Want("tech", _always, 5, urgency=2),
    Want("army", _outmatched, 3),
    Want("production", lambda now: _outmatched(now) and _short_of_production(now)),
    Want("detection", lambda now: now["detectors"] < now["detectors_wanted"], 10),
    Want("workers", lambda n: _short_of_workers(n) and n["workers"] < n["core"], 3, picky=True),
    Want("gas", _short_of_gas, 10, picky=True),
    Want("expansion", lambda now: _short_of_bases(now) and now["bases"] < 2, 45, picky=True),
    Want("tech", _always, 5, urgency=1),
    Want("production", lambda now: now["production"] < now["production_wanted"] - 1, 5),
    Want("army", lambda now: now["army"] < now["guard"], 6),
    Want("workers", _short_of_workers, 3, picky=True),
    Want("production", lambda now: now["army"] < now["guard"] and _short_of_production(now), 5),
    Want(
        "expansion",
        lambda n: _short_of_bases(n) and n["army"] >= min(0.85 * n["guard"], 40),
        45,
        True,
    ),
    Want("tech", _always, 5),
    Want("army", _always, 6),
    Want("production", _short_of_production),
)
