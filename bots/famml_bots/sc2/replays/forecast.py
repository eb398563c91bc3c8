"""What a player will make next, from the builds that are remembered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from famml_bots.sc2.replays.builds import MEASURES, SAMPLE_LOOPS, UNNAMED, Build
from famml_bots.sc2.replays.columns import Bools, Ints
from famml_bots.sc2.replays.roster import ROSTERS
from famml_core.kernels import Doubles
from replay_store.sc2replay import LOOPS_A_SECOND

RESEMBLED = 3
FEWEST_LASTING = 20
"""If fewer builds than this lasted until the time asked about, the longest stand in."""
MOST_COMPARED = 700
MOST_COPIES = 3
SURE = 0.995

# Chosen by cross-validation: see tools/benchmarks/predict.py.
_RECENT_SECONDS = 45
_LATE_SECONDS, _SURPRISE, _OTHER_MATCHUP, _USUAL_GAMES = 30, 0.1, 0.05, 5


@dataclass(frozen=True)
class Prediction:
    units: dict[str, float]
    """For each unit of the race, the probability that the player makes one in the time."""
    resembles: tuple[str, ...] = ()
    """The home's episodes that are most like this game."""


class Recollection:
    """One race's builds, laid out so that any span of time is a slice."""

    def __init__(self, race: str, builds: Sequence[Build], enemies: Sequence[Build | None]) -> None:
        self.roster, self.builds, self.enemies = ROSTERS[race], builds, enemies
        self.versus = np.array([build.versus for build in builds], str)
        self.seconds = np.array([build.seconds for build in builds])
        self.named = np.array([not build.id.startswith(UNNAMED) for build in builds], bool)
        cell, second, real = _cells(builds, len(self.roster.names))
        order = np.argsort(second, kind="stable")
        self._cell, self._second, self._real = cell[order], second[order], real[order]
        self.first = np.full((len(builds), len(self.roster.names)), np.inf)
        np.minimum.at(self.first.ravel(), cell[real], second[real])
        self._enough = np.sort(self.seconds)[-FEWEST_LASTING:].min(initial=np.inf)

    def made(self, after: float, until: float, hallucinations: bool = False) -> Bools:
        """Whether each [build, unit] showed after one second and up to another."""
        span = slice(*self._second.searchsorted([after, until], side="right"))
        made = np.zeros(self.first.shape, bool)
        made.ravel()[self._cell[span][hallucinations | self._real[span]]] = True
        return made[:, len(self.roster.structures) :]

    def lasting(self, until: float) -> Bools:
        return self.seconds >= min(until, self._enough)

    def answer(self, chances: Doubles, likeness: Doubles) -> Prediction:
        """`likeness` is 0 for the builds that must not be named."""
        likeness = likeness * self.named
        nearest = np.argsort(-likeness, kind="stable")[: 2 * RESEMBLED]
        ids = dict.fromkeys(self.builds[row].id for row in nearest if likeness[row] > 0)
        units = zip(self.roster.units, chances.clip(1 - SURE, SURE).tolist(), strict=True)
        return Prediction(dict(units), tuple(ids)[:RESEMBLED])


def from_sightings(
    past: Recollection,
    versus: str,
    known: Mapping[str, float],
    at: float,
    until: float,
    hallucinations: bool = False,
) -> Prediction:
    """Weigh each build by whether it had each `known` type by that second. What was not seen
    counts for nothing. The fewer builds fit, the more the matchup's usual play fills in."""
    known = {name: second for name, second in known.items() if name in past.roster.places}
    late = past.first[:, [past.roster.places[name] for name in known]] - list(known.values())
    fit = np.log(_SURPRISE + np.exp(-np.maximum(late, 0) / _LATE_SECONDS)).sum(axis=1)
    matchup = (past.versus == versus) | (versus not in ROSTERS)
    prior = past.lasting(until) * np.where(matchup, 1, _OTHER_MATCHUP)
    weights = prior * np.exp(fit - fit.max())
    weights *= weights.sum() / (weights @ weights)
    fitting, usual = np.array([weights, prior]) @ past.made(at, until, hallucinations)
    usual = (usual + 0.1) / (prior.sum() + 0.5)
    chances = (fitting + _USUAL_GAMES * usual) / (weights.sum() + _USUAL_GAMES)
    return past.answer(chances, weights * matchup)


def from_builds(
    past: Recollection,
    build: Build,
    enemy: Build | None,
    at: float,
    until: float,
    hallucinations: bool = False,
) -> Prediction:
    """Kernel regression over the remembered builds, when all that the player did is known.

    Builds are alike by what they made, how lately, their economy, their enemy and their player.
    """
    matchup = (past.versus == build.versus) | (build.versus not in ROSTERS)
    usable = past.lasting(until) & ~_itself(past, build, at)
    rows = np.flatnonzero(usable)
    rows = rows[np.argsort(matchup[rows], kind="stable")][-MOST_COMPARED:]
    if not len(rows):
        return Prediction({})
    builds = [*(past.builds[row] for row in rows.tolist()), build]
    enemies = [*(past.enemies[row] for row in rows.tolist()), enemy]
    versus = np.array([each.versus for each in builds])
    player = np.array([each.player for each in builds])
    same = versus[:, None] == versus

    products = _products(_traits(builds, len(past.roster.names), at))
    norms = np.diag(products)
    alike = np.exp((2 * products - norms[:, None] - norms) / 1.5)
    kernel = 1 + 0.5 * same + (0.8 * alike + 0.1 * products) * (0.8 + same)
    kernel += 0.25 * (player[:, None] == player) * (player > 0) * (0.3 + same)
    if enemy is not None:
        kernel += 0.15 * _products(_threats(enemies, same, at)) * same

    weights = np.linalg.solve(kernel[:-1, :-1] + np.eye(len(rows)), kernel[-1, :-1])
    likeness = np.zeros(len(usable))
    likeness[rows] = alike[-1, :-1] * matchup[rows]
    return past.answer(weights @ past.made(at, until, hallucinations)[rows], likeness)


def _itself(past: Recollection, build: Build, at: float) -> Bools:
    """The game under any name: cut short, saved by the other player, or in the shipped memory.

    Many builds that agree to the second are not this game but a bot that repeats itself.
    """

    def start(each: Build) -> bytes:
        return each.made[: each.made[:, 1].searchsorted(int(at), side="right"), :2].tobytes()

    own = start(build) if build.id else None
    twins = {each.id for each in past.builds if own and start(each) == own}
    ids = {build.id} | (twins if len(twins) <= MOST_COPIES else set())
    return np.array([each.id in ids for each in past.builds], bool)


def _cells(builds: Sequence[Build | None], width: int) -> tuple[Ints, Doubles, Bools]:
    """Of each thing made: its place in a [build, type] table, its second, whether it was real."""
    tables = [each.made if each else np.empty((0, 3), np.int64) for each in builds]
    made = np.concatenate([np.empty((0, 3), np.int64), *tables])
    owner = np.repeat(np.arange(len(builds)), [len(table) for table in tables])
    return owner * width + made[:, 0], made[:, 1].astype(float), made[:, 2] == 0


def _traits(builds: Sequence[Build], width: int, at: float) -> Doubles:
    """A row for each build, from what it had done by `at`. The last is the one asked about."""
    cell, second, _ = _cells(builds, width)
    cell, ago = cell[second <= np.ceil(at)], np.maximum(at - second[second <= np.ceil(at)], 0)
    counts, recent, age = np.zeros((3, len(builds) * width))
    np.add.at(counts, cell, 1)
    np.add.at(recent, cell, np.exp(-ago / _RECENT_SECONDS))
    np.maximum.at(age, cell, ago / max(at, 1))
    counts, recent, age = (each.reshape(-1, width) for each in (counts, recent, age))
    traits = [
        _scaled(np.sign(counts), 0.03),
        1.5 * _scaled(np.log1p(counts), 0.03),
        1.5 * _scaled(np.log1p(recent), 0.03),
        _scaled(age, 0.003),
    ]
    sample = int(at * LOOPS_A_SECOND / SAMPLE_LOOPS)
    if 0 < sample < len(builds[-1].stats):
        having = np.array([len(each.stats) > sample for each in builds])
        last = np.array([b.stats[sample - 1 : sample + 1] for b in builds if len(b.stats) > sample])
        making = ["in_progress" in measure for measure in MEASURES]
        economy = np.hstack([last.mean(axis=1), last[:, 1, making]])
        traits.append(np.zeros((len(builds), economy.shape[1])))
        traits[-1][having] = _scaled(economy, 1)
    return np.hstack(traits)


def _threats(enemies: Sequence[Build | None], same: Bools, at: float) -> Doubles:
    """What each build's enemy had made, beside what is usual in the matchup."""
    width = max(len(roster.names) for roster in ROSTERS.values())
    cell, second, _ = _cells(enemies, width)
    counts = np.bincount(cell[second <= np.ceil(at)], minlength=len(enemies) * width)
    amounts = np.log1p(counts).reshape(-1, width)
    return _scaled(amounts - same @ amounts / same.sum(axis=1, keepdims=True), 0.05)


def _scaled(columns: Doubles, floor: float) -> Doubles:
    """Standard scores. The `floor` under the variance keeps a rare trait from outweighing all."""
    scores: Doubles = (columns - columns.mean(axis=0)) / np.sqrt(columns.var(axis=0) + floor)
    return scores


def _products(rows: Doubles) -> Doubles:
    products: Doubles = rows @ rows.T / max(np.square(rows).sum() / len(rows), 1e-9)
    return products
