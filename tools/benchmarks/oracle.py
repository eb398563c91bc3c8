"""A learner that is told far more than a bot can see, to show what a ladder costs in any case."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from simulated_ladders import Ladder

SAMPLES = 4000


class Oracle:
    """It knows how the chances are drawn, and learns only which were, by Bayes' rule and UCB.

    After a match it is told the opponent's style and strength. It is told beforehand the style of
    one who counters or who is scouted, and the right choice in mid-match.
    """

    def __init__(self, ladder: Ladder, bonus: float) -> None:
        self.ladder, self.bonus = ladder, bonus
        drawn = Ladder(ladder.shape, 0).draw_chances(SAMPLES)
        self.chances = 0.5 + ladder.shape.contrast * (drawn - 0.5)
        self.moments = np.hstack([self.chances, self.chances**2])
        self.beliefs = np.full((len(ladder.chances), SAMPLES), 1 / SAMPLES)
        self.hopes = np.tile(self._hope(0), (len(self.beliefs), 1))
        self.met: dict[int, int] = {}

    def begin(self, *_: Any) -> None: ...

    def note(self, **_: Any) -> None: ...

    def choose(self, name: str, options: Sequence[Any], context: Any = None) -> Any:
        ladder, who = self.ladder, self.ladder.who
        if name == "plan":
            return options[ladder.answers[int(3 * context["army"] / 80)]]
        if ladder.shape.scouted or (ladder.counters[who] and who in self.met):
            styles = [ladder.style]
        elif who in self.met:
            styles = [self.met[who]]
        else:
            alike = ladder.races == ladder.races[who] if ladder.shape.racial else ladder.races >= 0
            styles = [style for other, style in self.met.items() if alike[other]] or [0]
        self.chosen = self.hopes[styles].mean(axis=0).argmax()
        return options[self.chosen]

    def end(self, result: float) -> None:
        ladder, style = self.ladder, self.ladder.style
        chance = (self.chances[:, self.chosen] + ladder.own[ladder.who].mean()).clip(0.02, 0.98)
        if ladder.shape.midmatch:
            chance = 0.6 * chance + 0.4
        self.beliefs[style] *= chance if result else 1 - chance
        self.beliefs[style] /= self.beliefs[style].sum()
        self.hopes[style], self.met[ladder.who] = self._hope(style), style

    def _hope(self, style: int) -> Any:
        mean, square = (self.beliefs[style] @ self.moments).reshape(2, -1)
        return mean + self.bonus * np.sqrt((square - mean**2).clip(0))


def floor(ladders: Any, seeds: range) -> float:
    """The mean regret on the ladders of some seeds, with the better of two bonuses."""
    return min(
        np.mean([(ladder := ladders(seed)).play(Oracle(ladder, bonus)) for seed in seeds])
        for bonus in (0.7, 1.4)
    )
