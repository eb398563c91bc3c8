"""Counts and times as a player says them."""

from collections.abc import Mapping, Sequence

TYPES_NAMED = 3

_SPOKEN = {
    "VikingFighter": "Viking",
    "HellionTank": "Hellbat",
    "LurkerMP": "Lurker",
    "LurkerDenMP": "LurkerDen",
    "SwarmHostMP": "SwarmHost",
}
_PLURALS = {"Colossus": "Colossi", "Nexus": "Nexuses", "Phoenix": "Phoenixes", "Roach": "Roaches"}


def clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def several(name: str, count: int = 2) -> str:
    """The name of so many units of a type."""
    name = _SPOKEN.get(name, name)
    if count == 1 or name.endswith(("Barracks", "Templar")):
        return name
    is_soft = name.endswith("y") and not name.endswith("ay")
    return _PLURALS.get(name, f"{name[:-1]}ies" if is_soft else f"{name}s")


def units(counts: Mapping[str, int], named: int = TYPES_NAMED) -> str:
    """Such as "11 SCVs, 2 Marines, 1 Bunker and 3 more", or "nothing"."""
    words = [f"{count} {several(name, count)}" for name, count in counts.items()]
    if len(words) > named + 1:
        words[named:] = [f"{sum([*counts.values()][named:])} more"]
    return listed(words) or "nothing"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
