"""One matchup's graph."""

from collections.abc import Mapping, Sequence

import numpy as np

from famml_bots.sc2.fog import memories
from famml_bots.sc2.fog.sight import TIMES, Sight
from famml_bots.sc2.fog.tech import Tech
from famml_bots.sc2.fog.terms import MOMENTS, THREATS, Terms, moment_at
from famml_bots.sc2.replays.builds import Build
from famml_bots.sc2.replays.columns import Ints
from famml_bots.sc2.replays.forecast import Recollection
from famml_core import consolidate
from famml_core.graphical import GraphicalMemory
from famml_core.kernels import Doubles

GAMES = 200
"""The most past games in episodic memory: the matchup's first, and of those the newest."""
OTHER_MATCHUP = 0.3
SEMANTIC_SHARE = 0.5


class Matchup:
    """Compiled once, and asked many times. With no past games, it has only the rules."""

    def __init__(
        self, past: Recollection, versus: str, tech: Tech, semantic_share: float = SEMANTIC_SHARE
    ) -> None:
        self._terms = terms = Terms(past.roster)
        self._remembers = bool(past.builds)
        conditionals = [*memories.constraints(terms, tech), memories.advise(terms, tech)]
        if not self._remembers:
            self.graph = GraphicalMemory(conditionals)
            return
        same = (past.versus == versus) | (versus not in past.versus)
        lasting = np.array([past.lasting(second) for second in MOMENTS])
        styles = memories.styles_of(tech.first[same])
        by_style = lasting[:, same] @ np.eye(styles.max() + 1)[styles] + 0.1

        games = np.argsort(same, kind="stable")[-GAMES:]
        counts = _counts([past.builds[game] for game in games], tech.first[games])
        prior = (lasting * np.where(same, 1, OTHER_MATCHUP))[:, games] + 1e-6
        typical = (lasting * same)[:, games] + 1e-6
        self._sight = Sight(counts[len(counts) // 2], typical, prior, tech)

        self.graph = GraphicalMemory(
            [
                *conditionals,
                *memories.semantic(terms, by_style),
                *memories.episodic(terms, prior, memories.amounts_of(counts, typical)),
                memories.blend(terms, semantic_share),
            ]
        )
        consolidate(memories.timings_of(terms, tech.first[same], styles), self.graph)

    def infer(
        self, seen: Mapping[str, Sequence[float]], at: float
    ) -> tuple[dict[str, float], dict[str, float]]:
        """What the opponent has made by second `at`, and the weight of each piece of advice."""
        terms, roster = self._terms, self._terms.roster
        sightings, earliest = np.zeros(len(roster.names), np.int64), np.full(len(roster.names), at)
        for name, seconds in seen.items():
            if name in roster.places and (past := [each for each in seconds if each <= at]):
                place = roster.places[name]
                sightings[place] += len(past)
                earliest[place] = min(earliest[place], *past)
        owns = np.ones((len(roster.names), 2))
        owns[sightings > 0, 0] = owns[roster.places[roster.base], 0] = 0
        self.graph[terms.owns] = owns
        if self._remembers:
            self._weigh(sightings, earliest, min(max(at, 1), MOMENTS[-1]))
        has = self.graph[terms.has(memories.unit)["has"]].table.clip(max=1).tolist()
        advice = self.graph[terms.advice(memories.advice)["advice"]].table.clip(max=1).tolist()
        known = {name: chance for name, chance in zip(roster.names, has, strict=True) if chance}
        return known, dict(zip(THREATS, advice, strict=True))

    def _weigh(self, sightings: Ints, earliest: Doubles, at: float) -> None:
        terms, moment = self._terms, moment_at(at)
        passed = TIMES.mark((0, at))
        self.graph[terms.moment] = moment
        self.graph[terms.passed] = np.stack([1 - passed, passed], axis=1)
        self.graph[terms.began], self.graph[terms.amount] = self._sight.likelihoods(
            sightings, earliest, at, moment
        )


def _counts(builds: Sequence[Build], first: Doubles) -> Ints:
    """How many had been made, as [pace, moment, type, game]."""
    seconds = np.outer(memories.PACES, MOMENTS)
    steps, places = np.unique(seconds, return_inverse=True)
    made = np.zeros((len(steps) + 1, first.shape[1], len(builds)), np.int16)
    for game, build in enumerate(builds):
        kind, second, _ = build.made[build.made[:, 2] == 0].T
        np.add.at(made, (steps.searchsorted(second), kind, game), 1)
    counts: Ints = np.maximum(made.cumsum(0, np.int16)[:-1], steps[:, None, None] >= first.T)
    return counts[places.reshape(seconds.shape)]
