"""What a player will make next, from the builds that are remembered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from famml_bots.sc2.replays.builds import UNNAMED, Build
from famml_bots.sc2.replays.columns import Bools, Ints
from famml_bots.sc2.replays.roster import ROSTERS
from famml_core.kernels import Doubles

RESEMBLED = 3
FEWEST_LASTING = 20
"""If fewer builds than this lasted until the time asked about, the longest stand in."""


@dataclass(frozen=True)
class Prediction:
    units: dict[str, float]
    """For each unit of the race, the probability that the player makes one in the time."""
    resembles: tuple[str, ...] = ()
    """The home's episodes that are most like this game."""


class Recollection:
    """One race's builds, laid out so that any span of time is a slice."""

    def __init__(self, race: str, builds: Sequence[Build]) -> None:
        self.roster, self.builds = ROSTERS[race], builds
        self.shape = len(builds), len(self.roster.names)
        self.versus = np.array([build.versus for build in builds], str)
        self.seconds = np.array([build.seconds for build in builds])
        self.named = np.array([not build.id.startswith(UNNAMED) for build in builds], bool)
        made = np.concatenate([np.empty((0, 3), np.int64), *(build.made for build in builds)])
        owner = np.repeat(np.arange(len(builds)), [len(build.made) for build in builds])
        order = np.argsort(made[:, 1], kind="stable")
        self._cell = (owner * self.shape[1] + made[:, 0])[order]
        self._second, self._real = made[order, 1].astype(float), made[order, 2] == 0
        self.first = np.full(self.shape, np.inf)
        np.minimum.at(self.first.ravel(), self._cell[self._real], self._second[self._real])

    def counts(self, after: float, until: float, hallucinations: bool = False) -> Ints:
        """How many [build, type] showed after one second and up to another."""
        span = slice(*self._second.searchsorted([after, until], side="right"))
        cells = self._cell[span] if hallucinations else self._cell[span][self._real[span]]
        return np.bincount(cells, minlength=self.first.size).reshape(self.shape)

    def lasting(self, until: float) -> Bools:
        return self.seconds >= min(until, np.sort(self.seconds)[-FEWEST_LASTING:][0])

    def answer(self, chances: Doubles, likeness: Doubles) -> Prediction:
        """`likeness` is 0 for the builds that must not be named."""
        nearest = np.argsort(-likeness * self.named, kind="stable")[: 2 * RESEMBLED]
        ids = (self.builds[row].id for row in nearest if likeness[row] > 0 and self.named[row])
        units = dict(zip(self.roster.units, chances.tolist(), strict=True))
        return Prediction(units, tuple(dict.fromkeys(ids))[:RESEMBLED])


def from_sightings(
    past: Recollection, versus: str, seen: Mapping[str, Sequence[float]], at: float, until: float
) -> Prediction:
    """Weigh each build by how well it allows what was seen. What was not seen counts for nothing."""
    roster = past.roster
    fit = np.zeros(len(past.builds))
    for name, seconds in seen.items():
        times = [second for second in seconds if second <= at]
        if times and name in roster.places:
            late = np.maximum(past.first[:, roster.places[name]] - min(times), 0)
            fit += np.log(0.1 + np.exp(-late / 30))
    prior = past.lasting(until) * np.where((past.versus == versus) | (versus == "Random"), 1, 0.05)
    weights = prior * np.exp(fit - fit.max())
    weights *= weights.sum() / (weights @ weights)
    made = past.counts(at, until)[:, len(roster.structures) :] > 0
    usual = (prior @ made + 0.1) / (prior.sum() + 0.5)
    return past.answer((weights @ made + 2 * usual) / (weights.sum() + 2), weights)
