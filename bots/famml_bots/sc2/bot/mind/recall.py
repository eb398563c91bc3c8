"""Episodic memory proposes: what winners built and fielded from a situation like this one."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.mind.plans import Plan
from famml_bots.sc2.bot.mind.winners import ENEMIES, MOST_OF_A_KIND, TIMES, Winners
from famml_bots.sc2.roster import ROSTERS
from famml_core.arrays import Doubles

GAMES_NAMED = 3


class Milestone(NamedTuple):
    """By this second, enough of the games had ordered so many of a type."""

    second: float
    name: str
    number: int


@dataclass(frozen=True)
class Proposal:
    """With no game to recall, it proposes nothing."""

    source: str = "no game recalled"
    milestones: tuple[Milestone, ...] = ()
    fielded: Mapping[str, float] = field(default_factory=dict)
    """How many of each type they made from about now on, on average."""
    workers: Doubles = field(default_factory=lambda: np.full(len(TIMES), np.nan))
    army: Doubles = field(default_factory=lambda: np.zeros(len(TIMES)))
    copied: float = 0
    """From 0 to 1, how far they are those of a player whom the user wants copied."""

    def army_at(self, second: float) -> float:
        return float(np.interp(second, TIMES, self.army))

    def workers_at(self, second: float) -> float:
        return float(np.nan_to_num(np.interp(second, TIMES, self.workers), nan=tuning.MOST_WORKERS))

    def pace(self, second: float, workers: int) -> float:
        """The second of those games that ours has reached: a poorer bot builds as they did then."""
        enough = workers + tuning.WORKERS_BEHIND
        if not enough < min(self.workers[-1], tuning.WORKERS_FOR_FULL_PACE):
            return second
        return min(second, float(np.interp(enough, self.workers + TIMES / 1e6, TIMES)))


class Recall:
    def __init__(self, winners: Winners, census: Census) -> None:
        recipes, kit, units = census.recipes, census.kit, census.facts.units
        roster = ROSTERS[kit.race]
        self._winners, self._types, self._base = winners, [*recipes], roster.base
        self._landmarks = [n for n, name in enumerate(recipes) if name in roster.landmarks]
        self._supplies = np.array(
            [units[n].food_required if n in kit.fighters else 0 for n in recipes]
        )
        self._handled = np.log([tuning.HANDLED.get(name) or 1 for name in recipes])

    def propose(
        self, plan: Plan, second: float, own: Counter[str], seen: Mapping[str, float]
    ) -> Proposal:
        """`own` counts what we have ordered, and `seen` says when each enemy type first showed."""
        games = self._winners
        if not len(games):
            return Proposal()
        fit = games.prior + self._suits(plan) + self._is_like_ours(second, own) + self._met(seen)
        start, end = (int(TIMES.searchsorted(second + at)) for at in (0, plan.horizon))
        start, end = min(start, len(TIMES) - 8), min(end, len(TIMES) - 1)
        fit += self._fields_like_us(games.made[:, end], own)
        fit -= tuning.OVER * (games.seconds < second + tuning.RECALL_AHEAD * plan.horizon)
        best = np.argsort(-fit, kind="stable")[: tuning.GAMES_RECALLED]
        weights = np.exp(tuning.SHARPNESS * (fit[best] - fit[best[0]]))
        weights /= weights.sum()
        due = _median(games.ordered[best], weights, tuning.AGREEMENT)
        milestones = (
            Milestone(float(due[place, nth]), self._types[place], nth + 1)
            for place, nth in np.argwhere(due < np.inf).tolist()
        )
        lately = games.made[:, end] - games.made[:, start] + 0.01 * games.made[:, -1]
        usual = np.average(lately, axis=0, weights=np.exp(games.prior))
        fielded = weights @ lately[best] + tuning.ALL_WINNERS * usual
        named = ", ".join(games.names[best[:GAMES_NAMED]])
        return Proposal(
            named + f" and {len(best) - GAMES_NAMED} more" * (len(best) > GAMES_NAMED),
            tuple(sorted(milestones)),
            dict(zip(self._types, fielded.tolist(), strict=True)),
            np.maximum.accumulate(_median(games.workers[best], weights)),
            _median(games.army[best], weights),
            float(weights @ games.copied[best]),
        )

    def _suits(self, plan: Plan) -> Doubles:
        games, fit = self._winners, np.zeros(len(self._winners))
        for table, (second, weight) in (games.army, plan.army), (games.workers, plan.workers):
            amounts = table[:, TIMES.searchsorted(second)]
            fit += weight * np.clip((amounts - amounts.mean()) / (amounts.std() + 1), -2, 2)
        made = Counter[str]([self._base])
        for name, at in (each for each in plan.steps if each[0] in self._types):
            nth = min(made[name], MOST_OF_A_KIND - 1)
            ordered = games.ordered[:, self._types.index(name), nth]
            fit -= np.minimum(np.abs(ordered - at) / tuning.STEP_OFF_SECONDS, 1)
            made[name] += 1
        return fit

    def _is_like_ours(self, second: float, own: Counter[str]) -> Doubles:
        """What we have and they lacked counts against a game. What we lack can still be made."""
        theirs = (self._winners.ordered[:, self._landmarks] <= second + 30).sum(axis=2)
        ours = np.array([own[self._types[place]] for place in self._landmarks])
        gaps = np.sqrt(ours) - np.sqrt(theirs)
        return np.asarray(-tuning.UNLIKE_OURS * np.maximum(gaps, 0).sum(axis=1))

    def _fields_like_us(self, made: Doubles, own: Counter[str]) -> Doubles:
        """Those who fielded our army, or one that the body leads well, also built what it needs."""
        theirs, ours = made * self._supplies, self._supplies * [own[name] for name in self._types]
        shares = theirs / (theirs.sum(axis=1, keepdims=True) + 1)
        overlap = np.minimum(shares, ours / (ours.sum() + tuning.TELLING_ARMY)).sum(axis=1)
        handled = shares @ self._handled * (1 - self._winners.copied)
        return np.asarray(tuning.LIKE_OUR_ARMY * overlap + tuning.WELL_HANDLED * handled)

    def _met(self, seen: Mapping[str, float]) -> Doubles:
        """Whether their enemy had what ours has shown, and no later."""
        known = {ENEMIES.index(name): at for name, at in seen.items() if name in ENEMIES}
        late = np.maximum(self._winners.enemies[:, [*known]] - [*known.values()], 0)
        return np.asarray(-tuning.UNLIKE_THEIRS * np.minimum(late / 90, 1).sum(axis=1))


def _median(table: Doubles, weights: Doubles, share: float = 0.5) -> Doubles:
    """Along the first axis: the least that so much of the weight does not exceed."""
    order = np.argsort(table, axis=0)
    middle = (weights[order].cumsum(axis=0) >= share).argmax(axis=0)
    return np.asarray(np.take_along_axis(table, np.take_along_axis(order, middle[None], 0), 0)[0])
