"""What a bot records: the course of the match, what each order took, each choice of memory."""

import pyarrow as pa

from famml_bots.sc2.roster import STRUCTURES
from famml_core import Flags, Name, Number, Schema, Symbol

RESOURCES = ("minerals", "gas", "supply")

MEASURES = {
    "supply": ("supply_cap", "room"),
    "workers": ("workers", "workers"),
    "gas": ("gas_buildings", "wells"),
    "expansion": ("bases", "bases"),
    "production": ("production", "lines"),
    "tech": ("tech", "tech"),
    "army": ("army", "army"),
    "detection": ("detectors", "detectors"),
}
"""For each goal, the sense that an order for it must raise, and its column in an episode."""


def _count(name: str, high: int, low: int = 0) -> Number:
    return Number(name, low, high, whole=True, clip=True)


SENSES = Schema(
    _count("minerals", 50_000),
    _count("gas", 50_000),
    Number("supply", 0, 200, clip=True),
    Flags("has", STRUCTURES),
)
"""The bank, the free supply, and the kinds of building that stand ready."""

EFFECTS = Schema(
    *(_count(f"took_{name}", 50_000) for name in RESOURCES),
    *(_count(f"gained_{column}", 500, -500) for _, column in MEASURES.values()),
)

US, ENEMY = 1, 2
"""The `player` of an event: a place in the header's list, counted from 1."""

COURSE = ("ordered", "started", "finished", "died", "totals")
"""The events that tell how a match went. They are most of an episode, and teach memory nothing."""

_COURSE = Schema(
    _count("player", ENEMY),
    Name("type"),
    _count("unit", 2**40),
    Name("killer"),
    _count("attackers", 500),
    _count("minerals_income", 50_000),
    _count("gas_income", 50_000),
    _count("worker_count", 500),
    _count("supply_used", 500),
    _count("supply_cap", 500),
    _count("army_value", 100_000),
)

ORDER = Schema(
    _count("loop", 1_000_000),
    Symbol(
        "event",
        ["order", "seen", "opening", "choice", "note", "reward", "attack", "mix", *COURSE, "plan"],
    ),
    Symbol("goal", [*MEASURES, "opening"]),
    Name("action"),
    Symbol("outcome", ["paid", "refused", "failed"]),
    Name("code"),
    Symbol("short", RESOURCES),
    Name("rule"),
    Name("details"),
    Name("enemy"),
    Number("enemy_supply", 0, 200, clip=True),
    Number("reward", 0, 1),
    *SENSES.channels,
    *(_count(column, 500) for _, column in MEASURES.values()),
    *EFFECTS.channels,
    _count("x", 256),
    _count("y", 256),
    Number("progress", 0, 1, clip=True),
    _count("undetected", 1),
    *_COURSE.channels,
)


def lessons(events: pa.Table) -> pa.Table:
    """The part of a played match that memory learns from."""
    if "army_value" not in events.column_names:
        return events
    kept = events.select([name for name in events.column_names if name not in _COURSE])
    return kept.filter(pa.array([e not in COURSE for e in events["event"].to_pylist()], pa.bool_()))
