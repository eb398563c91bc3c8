"""The games by their short names, and the words that users choose among. Quick to import."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from famml_core import Schema

RACES = ("Terran", "Protoss", "Zerg", "Random")
ENGINES = ("sc2", "practice", "replay", "ut2004", "doom")
STYLES = ("Random", "Rush", "Timing", "Power", "Macro", "Air")
DIFFICULTIES = (
    *("VeryEasy", "Easy", "Medium", "MediumHard", "Hard", "Harder", "VeryHard"),
    *("CheatVision", "CheatMoney", "CheatInsane"),
)

GAMES = {
    "sc2": ("famml_bots.sc2:Sc2Memory", "famml_bots.sc2.recording.events:ORDER"),
    "ut": ("famml_bots.gamebots:DeathmatchMemory", "famml_bots.gamebots.knowledge.events:FIGHT"),
}


def memory_of(game: str) -> type[Any]:
    kind: type[Any] = resolve_name(GAMES[game][0])
    return kind


def events_of(game: str) -> "Schema":
    """What a bot records in a match."""
    schema: Schema = resolve_name(GAMES[game][1])
    return schema
