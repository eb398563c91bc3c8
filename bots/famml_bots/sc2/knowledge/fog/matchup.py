"""One matchup's graph."""

import numpy as np

from famml_bots.sc2.knowledge.fog import conditionals
from famml_bots.sc2.knowledge.fog.links import Links
from famml_bots.sc2.knowledge.fog.predicates import MOMENTS, Predicates, moment_at
from famml_bots.sc2.knowledge.fog.sight import TIMES, Sight
from famml_bots.sc2.knowledge.sides import Sides
from famml_bots.sc2.names import Sightings
from famml_core import consolidate
from famml_core.arrays import Doubles, Ints
from famml_core.graphical import GraphicalMemory

GAMES = 200
"""The most past games in episodic memory: the matchup's first, and of those the newest."""
OTHER_MATCHUP = 0.3
SEMANTIC_SHARE = 0.5


class Matchup:
    """Compiled once, and asked many times. With no past games, it has only the rules."""

    def __init__(
        self, past: Sides, versus: str, links: Links, semantic_share: float = SEMANTIC_SHARE
    ) -> None:
        self._predicates = predicates = Predicates(past.roster)
        self._remembers = bool(len(past))
        constraints = list(conditionals.constraints(predicates, links))
        if not self._remembers:
            self.graph = GraphicalMemory(constraints)
            return
        same = (past.versus == versus) | (versus not in past.versus)
        lasting = np.array([past.lasting(second) for second in MOMENTS])
        first = past.made.first[same, : len(past.roster.names)]
        styles = conditionals.styles_of(first)
        by_style = lasting[:, same] @ np.eye(styles.max() + 1)[styles] + 0.1

        games = np.argsort(same, kind="stable")[-GAMES:]
        counts = _counts(past, games)
        prior = (lasting * np.where(same, 1, OTHER_MATCHUP))[:, games] + 1e-6
        typical = (lasting * same)[:, games] + 1e-6
        self._sight = Sight(counts[len(counts) // 2], typical, prior, links)

        self.graph = GraphicalMemory(
            [
                *constraints,
                *conditionals.semantic(predicates, by_style),
                *conditionals.episodic(predicates, prior, conditionals.amounts_of(counts, typical)),
                conditionals.blend(predicates, semantic_share),
            ]
        )
        consolidate(conditionals.timings_of(predicates, first, styles), self.graph)

    def infer(self, seen: Sightings, at: float) -> Doubles:
        """For each type of the roster, the chance that the opponent has made one by second `at`."""
        predicates, roster = self._predicates, self._predicates.roster
        sightings, earliest = np.zeros(len(roster.names), np.int64), np.full(len(roster.names), at)
        for name, seconds in seen.items():
            if name in roster.places and (past := [each for each in seconds if each <= at]):
                place = roster.places[name]
                sightings[place] += len(past)
                earliest[place] = min(earliest[place], *past)
        owns = np.ones((len(roster.names), 2))
        owns[sightings > 0, 0] = owns[roster.places[roster.base], 0] = 0
        self.graph[predicates.owns] = owns
        if self._remembers:
            self._weigh(sightings, earliest, min(max(at, 1), MOMENTS[-1]))
        has: Doubles = self.graph[predicates.has(conditionals.unit)["has"]].table.clip(max=1)
        return has

    def _weigh(self, sightings: Ints, earliest: Doubles, at: float) -> None:
        predicates, moment = self._predicates, moment_at(at)
        passed = TIMES.mark((0, at))
        self.graph[predicates.moment] = moment
        self.graph[predicates.passed] = np.stack([1 - passed, passed], axis=1)
        self.graph[predicates.began], self.graph[predicates.amount] = self._sight.likelihoods(
            sightings, earliest, at, moment
        )


def _counts(past: Sides, games: Ints) -> Ints:
    """How many had been made, as [pace, moment, type, game]."""
    seconds = np.outer(conditionals.PACES, MOMENTS)
    steps, places = np.unique(seconds, return_inverse=True)
    counts = past.made.running(steps)[:, games, : len(past.roster.names)].transpose(0, 2, 1)
    return np.ascontiguousarray(counts)[places.reshape(seconds.shape)]
