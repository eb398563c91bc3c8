"""Gives a bot's sightings their places, and notes where its scouts have looked."""

import math
from typing import Any

import numpy as np
from s2clientprotocol import raw_pb2 as raw
from sc2.bot_ai import BotAI
from sc2.position import Point2

from famml_bots.sc2.knowledge.tactics import ALL_IN_SECONDS
from famml_bots.sc2.recording.survey import Survey
from famml_bots.sc2.scouted import MAIN, Scouted, place_at
from replay_store.sc2replay import LOOPS_A_SECOND

IN_SIGHT = 2
"""In the game's map of visibility."""


class Lookout:
    """On a map with several enemy starts, places are unknown until a building shows which."""

    def __init__(self, bot: BotAI, seen: Scouted) -> None:
        self._bot, self._seen = bot, seen
        self._starts = list(bot.game_info.start_locations)
        self._survey: Survey | None = None

    def note_building(self, name: str, unit: Any, build_loops: float) -> None:
        """`unit` is as the wire gives it."""
        where, second = (unit.pos.x, unit.pos.y), round(self._bot.time, 1)
        own = [each for each in self._starts if place_at(math.dist(each, where)) == MAIN]
        self._starts = own or self._starts
        place = place_at(math.dist(self._starts[0], where)) if len(self._starts) == 1 else None
        if unit.display_type == raw.Visible:
            takes = build_loops / LOOPS_A_SECOND
            self._seen.add_building(name, second, place, unit.build_progress, takes)
        else:
            self._seen.add(name, second, place)

    def look(self) -> None:
        if self._bot.time > ALL_IN_SECONDS or len(self._starts) != 1:
            return
        if self._survey is None:
            self._survey = Survey(self._seen, self._starts[0], self._natural(self._starts[0]))
        cells = self._bot.state.visibility.data_numpy
        x, y = self._survey.points.astype(int).clip(0, np.array(cells.shape[::-1]) - 1).T
        self._survey.note(round(self._bot.time, 1), cells[y, x] == IN_SIGHT)

    def _natural(self, start: Point2) -> Point2:
        sites = self._bot.expansion_locations_list
        outside = (each for each in sites if place_at(each.distance_to(start)) != MAIN)
        return min(outside, key=start.distance_to, default=start)
