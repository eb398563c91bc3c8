"""Sightings of opponents in episodic memory, and the favourite weapons and places in them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from famml_bots.gamebots.knowledge.events import PLACES, SIGHTING
from famml_bots.gamebots.protocol.world import World
from famml_core import Episode, EpisodicMemory, Range, Rule
from famml_core.schema.rules import remember

SIGHTINGS_KEPT = 5000
LOOK_SECONDS = 0.7
"""An opponent that stays in view is noted this often."""
SQUARE = 800
"""The side of a favourite place."""
FAVOURITES = 3


class SightingLog:
    def __init__(self) -> None:
        self._seen: dict[str, float] = {}
        self._noted: dict[str, float] = {}

    def read(self, world: World) -> list[dict[str, Any]]:
        """A row if the nearest opponent has come into view, or has not been noted for a while."""
        if (enemy := world.enemy) is None:
            return []
        unseen = min(max(world.time - self._seen.get(enemy.id, -math.inf), 0), 60)
        self._seen[enemy.id] = world.time
        if 0 <= world.time - self._noted.get(enemy.id, -math.inf) < LOOK_SECONDS:
            return []
        self._noted[enemy.id] = world.time
        places = dict(zip(PLACES, map(round, (*world.me.location, *enemy.location)), strict=True))
        seen = {"opponent": enemy.name, "holding": enemy.weapon, "unseen": round(unseen, 2)}
        return [seen | places]


class Enemies:
    """The latest sightings. A bot recalls from `episodic`; the rules sum it up for a reader."""

    kind = "enemy"

    def __init__(self) -> None:
        self.episodic = EpisodicMemory(SIGHTING, capacity=SIGHTINGS_KEPT, merge=False)

    def absorb(self, episode: Episode) -> None:
        rows = [event for event in episode if event.get("opponent") is not None]
        columns = {name: [row[name] for row in rows[-SIGHTINGS_KEPT:]] for name in SIGHTING}
        about = {"map": episode.about.get("map") or ""}
        self.episodic.absorb(Episode(episode.id, columns, about=about))

    def rules(self) -> Iterator[Rule]:
        """Each opponent's most seen weapons, and its most seen places on each map."""
        counts: dict[tuple[Any, ...], Counter[Any]] = defaultdict(Counter)
        episodes: dict[tuple[Any, ...], list[str]] = defaultdict(list)
        for episode in self.episodic.values():
            for event in episode:
                who = ("opponent", event["opponent"])
                square = tuple((axis, _side(event[f"enemy_{axis}"])) for axis in "xy")
                for given, then in [
                    ((who,), (("weapon", event["holding"]),)),
                    ((who, ("map", episode.about["map"])), square),
                ]:
                    if all(value for _, value in given + then):  # A server may leave a name out.
                        counts[given][then] += 1
                        remember(episodes[given, then], episode.id)
        for given, seen in sorted(counts.items()):
            for then, count in seen.most_common(FAVOURITES):
                behind = tuple(episodes[given, then])
                yield Rule(self.kind, dict(given), dict(then), count, count / seen.total(), behind)

    def snapshot(self) -> dict[str, Any]:
        return self.episodic.snapshot()

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.episodic.restore(snapshot)


def _side(coordinate: int) -> Range:
    low = coordinate // SQUARE * SQUARE
    return Range(low, low + SQUARE - 1)
