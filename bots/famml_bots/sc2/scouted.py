"""What has been seen of an opponent, and where."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from famml_bots.sc2.names import type_named
from famml_core.schema.parsing import spelled

MAIN, NATURAL, PROXY = PLACES = "main", "natural", "proxy"
REACH = 23, 60
"""How far the first two places reach from their owner's start. `natural` takes in a third base."""
NOTHING = "nothing"
"""Seen at a place, it says that the place was looked over."""


class Scouted(dict[str, list[float]]):
    """For each type, the game second at which each one was first seen."""

    def __init__(self) -> None:
        self.placed: dict[tuple[str, str], list[float]] = {}
        """By type and place, the second by which each had been begun, if its place is known."""
        self.begun: dict[str, list[float]] = {}
        """By type, the very second at which each was begun that showed unfinished."""
        self.looks: dict[str, list[float]] = {}
        """When the main and the natural were looked over. What did not show was not there."""

    @classmethod
    def of(
        cls, seen: Mapping[Any, Iterable[Any]], named: Callable[[Any], str] = type_named
    ) -> "Scouted":
        """From `{"Barracks": [65, (70, "proxy")], "nothing": [(95, "natural")]}`.

        Whoever names a thing in the main or the natural has looked that place over.
        Raises a `ValueError` for an unknown type or place.
        """
        if isinstance(seen, Scouted):
            return seen
        scouted = cls()
        for thing, sightings in seen.items():
            name = NOTHING if str(thing).casefold() == NOTHING else named(thing)
            for each in sightings:
                second, place = each if isinstance(each, tuple | list) else (each, None)
                place = place and spelled(place, PLACES)
                if place in (MAIN, NATURAL):
                    scouted.look(place, second)
                elif name == NOTHING:
                    raise ValueError(f"'{NOTHING}' needs a place: {MAIN} or {NATURAL}")
                if name != NOTHING:
                    scouted.add(name, second, place)
        return scouted

    def add(self, name: str, second: float, place: str | None = None) -> None:
        self.setdefault(name, []).append(second)
        if place:
            self.placed.setdefault((name, place), []).append(second)

    def add_building(
        self, name: str, second: float, place: str | None, progress: float, build_seconds: float
    ) -> None:
        """How far a building has come, from 0 to 1, tells when it was begun."""
        begun = max(second - progress * build_seconds, 0)
        self.add(name, second)
        if place:
            self.placed.setdefault((name, place), []).append(begun)
        if progress < 1:
            self.begun.setdefault(name, []).append(begun)

    def look(self, place: str, second: float) -> None:
        self.looks.setdefault(place, []).append(second)

    @property
    def size(self) -> int:
        """It grows with each sighting and each look."""
        return sum(map(len, [*self.values(), *self.looks.values()]))


def place_at(distance: float) -> str:
    """The place that is so far from a player's start."""
    return MAIN if distance <= REACH[0] else NATURAL if distance <= REACH[1] else PROXY
