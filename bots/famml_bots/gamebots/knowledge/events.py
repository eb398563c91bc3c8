"""What a deathmatch bot records. A row is a step of behaviour, a moment of fire, or an outcome."""

from famml_core import Name, Number, Schema, Symbol

BEHAVIOURS = ("roam", "collect", "escape", "fight")
HEALTH = 100
BAND, BANDS = 300, 10
"""Distances are kept in bands of 300 units. The last has no upper end."""


def _amount(name: str, high: int) -> Number:
    return Number(name, 0, high, whole=True, clip=True)


STATE = Schema(
    _amount("health", HEALTH),
    Symbol("damaged", [False, True]),
    Symbol("enemy", [False, True]),
    Symbol("armed", [False, True]),
    Symbol("behaviour", BEHAVIOURS),
)
"""The paper's state: health, being damaged, enemy seen, enough ammunition, current behaviour."""

FIGHT = Schema(
    _amount("second", 1_000_000),
    *STATE.channels,
    Symbol("action", BEHAVIOURS),
    Number("reward", -1, 1),
    Name("weapon"),
    _amount("distance", BAND * BANDS),
    Number("firing", 0, 60, clip=True),
    _amount("damage", 10_000),
    _amount("harm", 10_000),
    _amount("kills", 100),
    Symbol("outcome", ["kill", "death"]),
)
"""`firing` is in seconds, and `harm` is what the weapon did to the bot itself."""


def band(distance: float) -> int:
    return min(int(distance // BAND), BANDS - 1)
