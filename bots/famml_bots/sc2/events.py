"""What a bot records: each order and what came of it, each enemy seen, each choice of memory."""

from famml_bots.sc2.goals import GOALS
from famml_bots.sc2.races import KITS
from famml_core import Flags, Name, Number, Schema, Symbol

RETRY_STEPS = {"minerals": 50, "gas": 25, "supply": 1}
"""The resources, and how much more of each makes a refused order worth another try."""

MEASURES = tuple(measure for measure, _ in GOALS.values())


def _count(name: str, high: int, low: int = 0) -> Number:
    return Number(name, low, high, whole=True, clip=True)


SENSES = Schema(
    _count("minerals", 50_000),
    _count("gas", 50_000),
    Number("supply", 0, 200, clip=True),
    Flags("has", [name for kit in KITS.values() for name in kit.structures]),
)
"""The bank, the free supply, and the kinds of building that stand ready."""

ORDER = Schema(
    _count("loop", 1_000_000),
    Symbol("event", ["order", "seen", "opening", "attack", "mix"]),
    Symbol("goal", [*GOALS, "opening"]),
    Name("action"),
    Symbol("outcome", ["paid", "refused", "failed"]),
    Name("code"),
    Symbol("short", RETRY_STEPS),
    Name("rule"),
    Name("enemy"),
    Number("enemy_supply", 0, 200, clip=True),
    Number("reward", 0, 1),
    *SENSES.channels,
    *(_count(name, 500) for name in MEASURES),
    *(_count(f"took_{name}", 50_000) for name in RETRY_STEPS),
    *(_count(f"gained_{name}", 500, -500) for name in MEASURES),
)
