"""The table of events: its columns, and the fields of each kind of tracker event that fill them."""

import pyarrow as pa

LOOPS_A_SECOND = 22.4
"""At the speed "faster", at which every ladder game is played."""


def _by_purpose(measure: str) -> list[str]:
    return [
        f"{resource}_{measure}_{purpose}"
        for resource in ("minerals", "gas")
        for purpose in ("army", "economy", "technology")
    ]


# A player's statistics, in the order of their field numbers.
STATISTICS = (
    "minerals",
    "gas",
    "minerals_income",
    "gas_income",
    "workers",
    *_by_purpose("in_progress"),
    *_by_purpose("current"),
    *_by_purpose("lost"),
    *_by_purpose("killed"),
    "supply_used",
    "supply_made",
    "minerals_active_forces",
    "gas_active_forces",
    *_by_purpose("friendly_fire"),
)

SUPPLIES = ("supply_used", "supply_made")
TEXTS = ("unit_type", "ability", "upgrade")

# The file gives a unit as an index and a count of that index's reuses. The table joins the two.
UNITS = ("unit", "creator", "killer")

_UNIT = ("unit_index", "unit_reuse")
_PLACED = (*_UNIT, "unit_type", "player", "upkeep_player", "x", "y")

# Kinds in the order of their event ids, each with its fields in the order of their numbers.
KINDS = {
    "stats": ("player", "statistics"),
    "born": (*_PLACED, "creator_index", "creator_reuse", "ability"),
    "died": (*_UNIT, "killer_player", "x", "y", "killer_index", "killer_reuse"),
    "owner_changed": (*_UNIT, "player", "upkeep_player"),
    "type_changed": (*_UNIT, "unit_type"),
    "upgrade": ("player", "upgrade", "count"),
    "started": _PLACED,
    "finished": _UNIT,
    "positions": ("first_index", "positions"),
    "setup": ("player", "player_type", "user", "slot"),
}

TEXT = pa.dictionary(pa.int32(), pa.string())
POSITION = pa.struct([("unit_index", pa.int32()), ("x", pa.int32()), ("y", pa.int32())])

EVENT_SCHEMA = pa.schema(
    [
        ("loop", pa.int32()),
        ("kind", TEXT),
        ("player", pa.int32()),
        ("unit", pa.int64()),
        ("unit_type", TEXT),
        ("x", pa.int32()),
        ("y", pa.int32()),
        ("upkeep_player", pa.int32()),
        ("creator", pa.int64()),
        ("ability", TEXT),
        ("killer", pa.int64()),
        ("killer_player", pa.int32()),
        ("upgrade", TEXT),
        ("count", pa.int32()),
        ("positions", pa.list_(pa.field("element", POSITION))),
        ("player_type", pa.int32()),
        ("user", pa.int32()),
        ("slot", pa.int32()),
        *((name, pa.float64() if name in SUPPLIES else pa.int32()) for name in STATISTICS),
    ]
)
