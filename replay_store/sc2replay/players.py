"""Who played: the lobby's list in `replay.details`, matched to the ids that events use."""

import html
from dataclasses import dataclass

import pyarrow as pa

from replay_store.sc2replay.versioned import Value, field, number_field, text_field

_PLAYER_LIST = 0
_NAME, _RACE, _CONTROL, _TEAM, _RESULT = 0, 2, 4, 5, 8
_COMPUTER = 3
_RESULTS = {1: "victory", 2: "defeat", 3: "tie"}

# Other languages are told by the player's first worker, so this list need not be complete.
_RACE_NAMES = {
    "Terran": ("Terran", "Terraner", "Terrano", "Terranie", "Терраны", "테란", "人类", "人類"),
    "Protoss": ("Protoss", "Protosi", "Протоссы", "프로토스", "星灵", "神族"),
    "Zerg": ("Zerg", "Zergi", "Зерги", "저그", "异虫", "蟲族"),
}
_RACES = {name: race for race, names in _RACE_NAMES.items() for name in names}
_WORKERS = {"SCV": "Terran", "Probe": "Protoss", "Drone": "Zerg"}


@dataclass(frozen=True)
class Player:
    id: int
    """As in the `player` column of the events."""
    name: str
    """Without the clan tag; empty in some anonymised files."""
    race: str
    """Terran, Protoss or Zerg. A custom game's own race keeps the name that it has in the file."""
    result: str | None
    """victory, defeat or tie; None if the recording ended before the game was decided."""
    team: int
    """Counted from 1."""
    computer: bool


def read_players(details: Value, events: pa.Table) -> tuple[Player, ...]:
    entries = field(details, _PLAYER_LIST)
    if not isinstance(entries, list):
        return ()
    ids = _ids(events, len(entries))
    spoken = [text_field(entry, _RACE) for entry in entries]
    races = _RACES
    if not races.keys() >= set(spoken):
        # Keyed by the word, so that it serves an Archon partner too, who owns no units.
        seen = _races_by_worker(events)
        races = {word: seen[id] for id, word in zip(ids, spoken, strict=True) if id in seen} | races
    return tuple(
        Player(
            id=id,
            name=html.unescape(text_field(entry, _NAME).rpartition("<sp/>")[2]),
            race=races.get(word, word),
            result=_RESULTS.get(number_field(entry, _RESULT)),
            team=number_field(entry, _TEAM) + 1,
            computer=number_field(entry, _CONTROL) == _COMPUTER,
        )
        for id, word, entry in zip(ids, spoken, entries, strict=True)
    )


def _ids(events: pa.Table, count: int) -> list[int]:
    """Ids rise in the lobby's order, with gaps. Early releases have no setup events."""
    for filled in "player_type", "minerals":
        ids = events["player"].filter(events[filled].is_valid()).drop_null().unique()
        if len(ids) == count:
            return sorted(ids.to_pylist())
    return list(range(1, count + 1))


def _races_by_worker(events: pa.Table) -> dict[int, str]:
    pairs = zip(events["player"].to_pylist(), events["unit_type"].to_pylist(), strict=True)
    return {player: _WORKERS[unit] for player, unit in reversed(list(pairs)) if unit in _WORKERS}
