"""What MemBot expects of its opponents, recalled from the sightings in episodic memory."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from famml_bots.gamebots.codec import Vector
from famml_bots.gamebots.knowledge.events import BAND, BANDS, PLACES, SIGHTING, band
from famml_bots.gamebots.protocol.world import Me
from famml_core import Episode, EpisodicMemory
from famml_core.arrays import Doubles
from famml_core.schema import Event

NEAR = 350
"""A sighting from this far away still tells something of the place where the bot is."""
AHEAD_SECONDS = 0.3
"""A bot needs this long to turn, so it asks about the place where it will be by then."""
GRID, FAR = 150, 2000
"""Places are told apart this finely, and the one that the bot faces is this far off."""
RECALLED = 1500
"""So many of the latest sightings on a map are gone by."""
MEETING, SURPRISE = 1.0, 3.0
"""One after so many seconds unseen begins a fight, and so counts this many times."""
ENOUGH = 0.5
"""The sightings' worth below which a place reminds the bot of nothing."""

_AROUND = 0.4 ** np.abs(np.subtract.outer(np.arange(BANDS), np.arange(BANDS)))
"""A sighting counts a little in the bands next to its own."""
_TURNS = np.arange(16) * math.tau / 16
_WAYS = np.array([np.cos(_TURNS), np.sin(_TURNS)])


class Expected(NamedTuple):
    place: Vector
    """Facing it covers the most ways from which an opponent has come."""
    distance: float


class EnemyRecall:
    """`episodic` is the match's own. If `learning`, each fight is added to it when it is over."""

    def __init__(self, episodic: EpisodicMemory, map: str, learning: bool) -> None:
        self.episodic, self.learning = episodic, learning
        self.bands: Doubles = np.ones(BANDS) / BANDS
        """The share of sightings in each band of distance."""
        self._map, self._fight = map, list[Event]()
        self._unread = [id for id in episodic if episodic.origin(id).about["map"] == map]
        self._table: Doubles = np.empty((len(PLACES) + 1, 0))
        self._weapons: dict[str | None, dict[str, Doubles]] = defaultdict(dict)
        self._is_over = False
        self._favourites: dict[str | None, dict[str, Doubles]] = {}
        self.last_seen: Vector | None = None
        for id in episodic:
            self._count_weapons(id)
        self._recall()

    def note(self, sightings: Sequence[Event], fight_over: bool) -> None:
        self._fight += sightings if self.learning else ()
        for event in sightings:
            self.last_seen = event["enemy_x"], event["enemy_y"], event["enemy_z"]
        self._is_over |= fight_over and bool(self._fight)

    def catch_up(self) -> bool:
        """Do one small part of the work between fights; gives whether there was any."""
        if self._is_over:
            columns = {name: np.array([row[name] for row in self._fight]) for name in SIGHTING}
            self.episodic.absorb(Episode("", columns, about={"map": self._map}))
            self._unread.append(next(reversed(self.episodic)))
            self._is_over, self._fight = False, []
        elif self._unread:
            self._count_weapons(self._unread[-1])
            self._recall()
        else:
            return False
        return True

    def expect(self, me: Me) -> Expected | None:
        """Where and how far away opponents came into view, when the bot was about here before."""
        ahead = zip(me.location, me.velocity, strict=True)
        return self._expected(*(GRID * round((at + v * AHEAD_SECONDS) / GRID) for at, v in ahead))

    def favourites(self, opponent: str | None) -> dict[str, Doubles]:
        """Each weapon's share of the sightings of one opponent, or of all, in each band."""
        return self._favourites.setdefault(opponent, {})

    def _expect(self, x: int, y: int, z: int) -> Expected | None:
        apart = np.square(self._from - [[x], [y], [z]]).sum(axis=0)
        weights = self._weights * np.exp(apart / (-2 * NEAR**2))
        if (total := weights.sum()) < ENOUGH:
            return None
        dx, dy = (FAR * _WAYS[:, (weights @ self._covered).argmax()]).tolist()
        return Expected((x + dx, y + dy, z), round(weights @ self._distances / total, -2))

    def _count_weapons(self, id: int) -> None:
        for event in self.episodic[id]:
            places = [event[name] for name in PLACES]
            for opponent in event["opponent"], None:
                counts = self._weapons[opponent].setdefault(event["holding"], np.zeros(BANDS))
                counts += _AROUND[band(math.dist(places[:3], places[3:]))]

    def _recall(self) -> None:
        """A line of sight runs both ways, so each sighting also tells of its other end."""
        _, new = self.episodic.gather(self._unread, *PLACES, "unseen")
        self._table, self._unread = np.hstack([self._table, new])[:, -RECALLED:], []
        ours, theirs, unseen = self._table[:3].T, self._table[3:6].T, self._table[6]
        self._from, lines = np.hstack([ours.T, theirs.T]), np.vstack([theirs - ours, ours - theirs])
        self._weights = np.tile(np.where(unseen > MEETING, SURPRISE, 1), 2)
        self._distances = np.linalg.norm(lines, axis=1)
        self._covered = np.exp(2 * lines[:, :2] @ _WAYS / (self._distances[:, None] + 1))
        bands = np.minimum(self._distances // BAND, BANDS - 1).astype(int)
        counts = np.bincount(bands, minlength=BANDS) + 1
        self.bands = counts / counts.sum()
        self._expected, self._favourites = cache(self._expect), {}
        for opponent, seen in self._weapons.items():
            total = sum(seen.values()) + 1
            self._favourites[opponent] = {weapon: n / total for weapon, n in seen.items()}
