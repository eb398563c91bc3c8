"""MemBot's choice of weapon and mode in one match, by the rules of semantic memory."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from famml_bots.gamebots.knowledge.estimator import WeaponEstimator
from famml_bots.gamebots.knowledge.events import MIDDLES, MODES, band
from famml_bots.gamebots.knowledge.weapons import Attack, points_a_second, slope
from famml_bots.gamebots.memory import DeathmatchMemory
from famml_core import Rule
from famml_core.arrays import Doubles
from famml_core.compiled import load_numba
from famml_core.schema import Event
from famml_core.schema.rules import TAUGHT

BURST = 1.5
"""Seconds of fire after which the match's rules are stated anew."""
CURIOSITY = 0.7
"""Standard errors that a learning bot adds to an attack's worth, times the log of experience."""
LOYALTY = 1.4
"""A change of weapon takes a third of a fight, so the one in hand is worth this much more."""
PLAIN, BORN_WITH, IMITATION = 0.7, 0.3, 1.4
"""The hunch about most attacks and about the first weapon, and what an opponent's use adds."""
UNTRIED = WeaponEstimator().about(Attack(""))
"""For each band, what is believed of an attack that no rule speaks of."""
_EVERYWHERE = np.ones(len(MIDDLES))


class WeaponChooser:
    """`semantic` is the match's own. If `learning`, an estimator revises it between bursts."""

    def __init__(self, memory: DeathmatchMemory, engine: str, version: str, learning: bool) -> None:
        load_numba()
        self.here, self.learning = (engine, version), learning
        self.semantic = memory.for_match(engine, version)
        self._estimator = memory.estimator(engine, version)
        self._fire: list[Event] = []
        self._is_due = False
        self._stale: dict[Attack, None] = {}
        self._curves: dict[Attack, tuple[Doubles, Doubles]] = {}
        self._hunches: dict[Attack, Doubles] = defaultdict(lambda: _EVERYWHERE)
        # Out of a fight, step after step asks the same.
        self._worths, self.rates = lru_cache(self._judge), lru_cache(self._rates)
        if learning:  # A rule from elsewhere is only a guess here, so it has to be doubted anew.
            weapons = self.semantic["weapon"]
            borrowed = {Attack.of(r.given) for r in weapons.rules() if self._is_foreign(r)}
            weapons.withdraw(self._is_foreign)
            self._stale = dict.fromkeys(sorted(borrowed))
            while self.catch_up():
                pass

    def choose(
        self,
        distance: float,
        attacks: Sequence[Attack],
        held: str = "",
        circumstances: Mapping[str, int] | None = None,
    ) -> Attack:
        """The most effective attack at this distance, in these circumstances."""
        worths = dict(self._worths(int(distance), tuple(attacks)))
        if circumstances and (found := self.semantic["circumstance"]):
            for attack, rule in _by_attack(found.matching(circumstances)).items():
                worths[attack] = worths.get(attack, 0) * rule.then["factor"]
        return max(attacks, key=lambda a: worths[a] * (LOYALTY if a.weapon == held else 1))

    def guess(self, born_with: str, favourites: Mapping[str, Doubles]) -> None:
        """Form hunches, which multiply an attack's worth as far as its rule lacks confidence.

        What opponents favour in a band is likely to be good there, and a weapon that need not be
        fetched is likely to be poor. `favourites` has each weapon's share of sightings by band.
        """
        self._hunches = defaultdict(lambda: PLAIN * _EVERYWHERE)
        for weapon, share in favourites.items():
            self._hunches[Attack(weapon)] = PLAIN + IMITATION * share
        self._hunches |= {Attack(born_with, mode): BORN_WITH * _EVERYWHERE for mode in MODES}
        self._think_again()

    def note(self, fire: Iterable[Event], fight_over: bool) -> None:
        """Take in rows of fire: the bot's own, and hints from the enemy's."""
        if self.learning:
            self._fire += fire
            self._is_due |= fight_over or sum(event["firing"] for event in self._fire) >= BURST

    def catch_up(self) -> bool:
        """Tally the fire, or else state one attack's rules anew; gives whether there was work."""
        if self._is_due:
            self._stale |= dict.fromkeys(self._estimator.tally(self._fire))
            self._is_due, self._fire = False, []
        elif self._stale:
            del self._stale[attack := next(iter(self._stale))]
            self.semantic.state(self._estimator.about(attack, *self.here))
            self._curves.pop(attack, None)
            self._think_again()
        else:
            return False
        return True

    def _judge(self, distance: int, attacks: Sequence[Attack]) -> dict[Attack, float]:
        """Points a second. A learning bot gives each attack the benefit of the doubt."""
        place, known = band(distance), self.semantic["weapon"].matching({"distance": distance})
        rules = dict.fromkeys(attacks, UNTRIED[place]) | _by_attack(known)
        # As in UCB, doubt grows with experience, so that no weapon is written off for good.
        experience = sum(r.confidence / (1 - r.confidence) for r in rules.values() if r.doubt)
        benefit = self.learning * CURIOSITY * math.log1p(experience)

        def worth(attack: Attack, rule: Rule) -> float:
            doubt = rule.doubt / slope(rule.then["effectiveness"])
            hunch: float = self._hunches[attack].item(place) ** (1 - rule.confidence)
            return (points_a_second(rule) + benefit * doubt) * hunch

        return {attack: worth(attack, rules[attack]) for attack in attacks}

    def _rates(self, attack: Attack) -> Doubles:
        """The points a second that are expected of an attack in each band."""
        if attack not in self._curves:
            cues = (attack._asdict() | {"distance": distance} for distance in MIDDLES)
            rules = map(self.semantic["weapon"].retrieve, cues)
            known = [rule or untried for rule, untried in zip(rules, UNTRIED, strict=True)]
            rates, sure = np.array([(points_a_second(r), r.confidence) for r in known]).T
            self._curves[attack] = rates, 1 - sure
        rates, unsure = self._curves[attack]
        return rates * self._hunches[attack] ** unsure

    def _think_again(self) -> None:
        self._worths.cache_clear()
        self.rates.cache_clear()

    def _is_foreign(self, rule: Rule) -> bool:
        return rule.engine != TAUGHT and (rule.engine, rule.version) != self.here


def _by_attack(rules: Sequence[Rule]) -> dict[Attack, Rule]:
    """The first rule about each attack. One that names no mode is about both."""
    return {
        Attack(rule.given["weapon"], mode): rule
        for rule in reversed(rules)
        for mode in MODES
        if rule.given.get("mode", mode) == mode
    }
