"""MemBot's choice of weapon in one match, by the rules of semantic memory."""

import math
from collections.abc import Iterable, Sequence
from functools import cache

from famml_bots.gamebots.knowledge.estimator import WeaponEstimator
from famml_bots.gamebots.knowledge.events import band
from famml_bots.gamebots.knowledge.weapons import points_a_second, slope
from famml_bots.gamebots.memory import DeathmatchMemory
from famml_core import Rule
from famml_core.schema import Event
from famml_core.schema.rules import TAUGHT

BURST = 1.5
"""Seconds of fire after which the match's rules are stated anew."""
CURIOSITY = 0.5
"""Standard errors that a learning bot adds to a weapon's worth, at first."""
LOYALTY = 1.2
"""A change of weapon takes time, so the one in hand is worth this much more."""
UNTRIED = WeaponEstimator().about("")
"""For each band, what is believed of a weapon that no rule speaks of."""


class WeaponChooser:
    """`semantic` is the match's own. If `learning`, an estimator revises it between bursts."""

    def __init__(self, memory: DeathmatchMemory, engine: str, version: str, learning: bool) -> None:
        self.here, self.learning = (engine, version), learning
        self.semantic = memory.for_match(engine, version)
        self._estimator = memory.estimator(engine, version)
        self._fire: list[Event] = []
        self._fight_was_over = False
        self._rule = cache(self._retrieve)  # Out of a fight, every step asks the same.
        if learning:  # A rule from elsewhere is only a guess here, so it has to be doubted anew.
            borrowed = [rule for rule in self.semantic.rules() if self._is_foreign(rule)]
            self.semantic.withdraw(self._is_foreign)
            self._restate(sorted({rule.given["weapon"] for rule in borrowed}))

    def choose(self, distance: float, loaded: Sequence[str], held: str = "") -> str:
        """The most effective weapon. A learning bot gives each the benefit of the doubt."""
        rules = {weapon: self._rule(weapon, int(distance)) for weapon in loaded}
        # As in UCB, doubt grows with experience, so that no weapon is written off for good.
        experience = sum(r.confidence / (1 - r.confidence) for r in rules.values() if r.doubt)
        benefit = self.learning * CURIOSITY * math.hypot(1, math.log1p(experience))

        def worth(weapon: str) -> float:
            rule = rules[weapon]
            doubt = rule.doubt / slope(rule.then["effectiveness"])
            return (points_a_second(rule) + benefit * doubt) * (LOYALTY if weapon == held else 1)

        return max(loaded, key=worth)

    def note(self, fire: Iterable[Event], fight_over: bool) -> None:
        """Take in rows of fire: the bot's own, and hints from the enemy's."""
        if not self.learning:
            return
        self._fire += fire
        # The step that ends a fight is busy with habits, so the rules wait for the next.
        due, self._fight_was_over = self._fight_was_over, fight_over
        if due or sum(event["firing"] for event in self._fire) >= BURST:
            self._restate(self._estimator.tally(self._fire))
            self._fire.clear()

    def _retrieve(self, weapon: str, distance: int) -> Rule:
        cue = {"weapon": weapon, "distance": distance}
        return self.semantic["weapon"].retrieve(cue) or UNTRIED[band(distance)]

    def _restate(self, weapons: Iterable[str]) -> None:
        for weapon in weapons:
            self.semantic.state(self._estimator.about(weapon, *self.here))
            self._rule.cache_clear()

    def _is_foreign(self, rule: Rule) -> bool:
        return rule.engine != TAUGHT and (rule.engine, rule.version) != self.here
