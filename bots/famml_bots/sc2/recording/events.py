"""What a bot records: each order and what came of it, each enemy seen, each choice of memory."""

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

ORDER = Schema(
    _count("loop", 1_000_000),
    Symbol("event", ["order", "seen", "opening", "attack", "mix"]),
    Symbol("goal", [*MEASURES, "opening"]),
    Name("action"),
    Symbol("outcome", ["paid", "refused", "failed"]),
    Name("code"),
    Symbol("short", RESOURCES),
    Name("rule"),
    Name("enemy"),
    Number("enemy_supply", 0, 200, clip=True),
    Number("reward", 0, 1),
    *SENSES.channels,
    *(_count(column, 500) for _, column in MEASURES.values()),
    *EFFECTS.channels,
)
