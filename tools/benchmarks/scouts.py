"""A worker scout, simulated on a replay. It sees what stands within its sight, and nothing else.

It leaves between 0:17 and 0:45, and walks to the enemy's natural and on into the main. It circles
the main and looks at the natural in turn, and is lost ten seconds after the enemy's first fighter
comes out. Its owner's buildings see what is beside them too. Cliffs and walls are left out.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from famml_bots.sc2.event_table import event_table
from famml_bots.sc2.recording.survey import Survey
from famml_bots.sc2.replays.game import ReplayGame
from famml_bots.sc2.roster import ROSTERS
from famml_bots.sc2.scouted import REACH, Scouted, place_at

UNTIL = 150
SPAN = "seen", "finished", "died"
SPEED, DETOUR = 3.94, 1.2
"""A worker's speed, and how much longer the way to the natural is than a straight line."""
SIGHT, BUILDING_SIGHT, BUILDING_RADIUS = 8, 9, 1.5
LEAVES, CIRCLE, CHASED_SECONDS = (17, 45), 9, 10


@dataclass
class Base:
    """What one player had by `UNTIL`."""

    race: str
    names: list[str]
    spans: np.ndarray
    """[thing, when it was begun, finished and lost]"""
    points: np.ndarray

    @property
    def start(self) -> np.ndarray:
        return self.points[self.names.index(ROSTERS[self.race].base)]

    @property
    def is_structure(self) -> np.ndarray:
        return np.isin(self.names, ROSTERS[self.race].structures)


def bases_of(game: ReplayGame) -> list[Base]:
    """One for each side of `game.duel`."""
    table = event_table(game).select(["second", "event", "player", "type", "unit", "x", "y"])
    rows = table.slice(0, int(np.searchsorted(table["second"], UNTIL + 90))).to_pylist()
    when = {(each["event"], each["unit"], each["type"]): each["second"] for each in rows}
    bases = []
    for player, _ in game.duel:
        names = ROSTERS[player["race"]].names
        own = [e for e in rows if (e["event"], e["player"]) == ("seen", player["id"])]
        own = [each for each in own if each["type"] in names and each["second"] <= UNTIL]
        spans = np.array([[when.get((k, e["unit"], e["type"]), np.inf) for k in SPAN] for e in own])
        points = np.array([(each["x"], each["y"]) for each in own], float)
        bases.append(Base(player["race"], [each["type"] for each in own], spans, points))
    return bases


def naturals(bases: Iterable[tuple[str, Base]]) -> dict[tuple, np.ndarray]:
    """For each map and start, where most players put their second base: a player knows the map."""
    found = defaultdict(Counter)
    for map, base in bases:
        halls = base.points[np.array(base.names) == ROSTERS[base.race].base]
        found[map, *base.start].update(tuple(each) for each in halls[1:2])
    return {key: np.array(each.most_common(1)[0][0]) for key, each in found.items() if each}


def scouted(ours: Base, theirs: Base, natural: np.ndarray, random: np.random.Generator) -> Scouted:
    seen, unseen = Scouted(), np.ones(len(theirs.names), bool)
    survey, is_structure = Survey(seen, theirs.start, natural), theirs.is_structure
    began, finished, ended = theirs.spans.T
    lost = began[~is_structure].min(initial=np.inf) + CHASED_SECONDS
    gaps = np.linalg.norm(theirs.points[:, None] - ours.points[ours.is_structure], axis=2)
    overlooked = np.where(gaps < BUILDING_SIGHT, ours.spans[ours.is_structure, 0], np.inf).min(1)
    walk = _walk(ours.start, path(theirs.start, natural, random), random.uniform(*LEAVES))
    for second, here in enumerate(walk):
        near = is_structure & (overlooked <= second)
        if second <= lost:
            gaps = np.linalg.norm(theirs.points - here, axis=1)
            near |= is_structure & (gaps <= SIGHT + BUILDING_RADIUS)
            # A replay does not say where a unit walks. The scout meets those made nearby.
            near |= ~is_structure & (gaps <= REACH[0])
            survey.note(second, np.linalg.norm(survey.points - here, axis=1) <= SIGHT)
        for row in np.flatnonzero(near & unseen & (began <= second) & (second < ended)):
            place = place_at(np.linalg.norm(theirs.points[row] - theirs.start))
            if is_structure[row]:
                takes = np.clip(finished[row] - began[row], 1e-6, UNTIL)
                progress = 1 if finished[row] <= second else (second - began[row]) / takes
                seen.add_building(theirs.names[row], second, place, progress, takes)
            else:
                seen.add(theirs.names[row], second)
            unseen[row] = False
    return seen


def path(main: np.ndarray, natural: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The scout's stops, once it has left home."""
    towards = np.arctan2(*(natural - main)[::-1])
    angles = towards + random.choice([-1, 1]) * np.linspace(0, 2 * np.pi, 13)
    circle = main + CIRCLE * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.array([natural, *circle] * 5)


def _walk(home: np.ndarray, stops: np.ndarray, leaves: float) -> np.ndarray:
    """Where the scout is at each second."""
    stops = np.array([home, *stops])
    legs = np.linalg.norm(np.diff(stops, axis=0), axis=1) / SPEED
    legs[0] *= DETOUR
    arrivals = np.cumsum([leaves, *legs])
    return np.column_stack([np.interp(range(UNTIL + 1), arrivals, axis) for axis in stops.T])
