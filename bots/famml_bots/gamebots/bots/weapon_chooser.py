"""MemBot's choice of weapon and mode in one match, by the rules of semantic memory."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from famml_bots.gamebots.knowledge.estimator import WeaponEstimator
from famml_bots.gamebots.knowledge.events import MIDDLES, MODES, band
from famml_bots.gamebots.knowledge.weapons import Attack, points_a_second, slope
from famml_bots.gamebots.memory import DeathmatchMemory
from famml_core import Rule
from famml_core.arrays import Doubles
from famml_core.schema import Event
from famml_core.schema.rules import TAUGHT

BURST = 1.5
"""Seconds of fire after which the match's rules are stated anew."""
CURIOSITY = 0.5
"""Standard errors that a learning bot adds to an attack's worth, at first."""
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
        self.here, self.learning = (engine, version), learning
        self.semantic = memory.for_match(engine, version)
        self._estimator = memory.estimator(engine, version)
        self._fire: list[Event] = []
        self._is_due = False
        self._stale: dict[Attack, None] = {}
        self._rates: dict[Attack, tuple[Doubles, Doubles]] = {}
        self._hunches: dict[Attack, Doubles] = defaultdict(lambda: _EVERYWHERE)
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
        """The most effective attack. A learning bot gives each the benefit of the doubt."""
        known = self._rules(distance)
        rules = {attack: known.get(attack) or UNTRIED[band(distance)] for attack in attacks}
        # As in UCB, doubt grows with experience, so that no weapon is written off for good.
        experience = sum(r.confidence / (1 - r.confidence) for r in rules.values() if r.doubt)
        benefit = self.learning * CURIOSITY * math.log1p(experience)
        found = self.semantic["circumstance"]
        factors = _by_attack(found.matching(circumstances) if circumstances and found else ())

        def worth(attack: Attack) -> float:
            rule = rules[attack]
            doubt = rule.doubt / slope(rule.then["effectiveness"])
            factor = factors[attack].then["factor"] if attack in factors else 1
            loyalty = LOYALTY if attack.weapon == held else 1
            hunch = self._hunches[attack].item(band(distance)) ** (1 - rule.confidence)
            return (points_a_second(rule) + benefit * doubt) * factor * loyalty * hunch

        return max(attacks, key=worth)

    def rates(self, attack: Attack) -> Doubles:
        """The points a second that the rules give an attack in each band."""
        if attack not in self._rates:
            cues = (attack._asdict() | {"distance": distance} for distance in MIDDLES)
            rules = map(self.semantic["weapon"].retrieve, cues)
            known = [rule or untried for rule, untried in zip(rules, UNTRIED, strict=True)]
            rates, sure = np.array([(points_a_second(r), r.confidence) for r in known]).T
            self._rates[attack] = rates, 1 - sure
        rates, unsure = self._rates[attack]
        return rates * self._hunches[attack] ** unsure

    def guess(self, born_with: str, favourites: Mapping[str, Doubles]) -> None:
        """Form hunches, which multiply an attack's worth as far as its rule lacks confidence.

        What opponents favour in a band is likely to be good there, and a weapon that need not be
        fetched is likely to be poor. `favourites` has each weapon's share of sightings by band.
        """
        self._hunches = defaultdict(lambda: PLAIN * _EVERYWHERE)
        self._hunches |= {Attack(w): PLAIN + IMITATION * share for w, share in favourites.items()}
        self._hunches |= {Attack(born_with, mode): BORN_WITH * _EVERYWHERE for mode in MODES}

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
            self._rates.pop(attack, None)
        else:
            return False
        return True

    def _rules(self, distance: float) -> dict[Attack, Rule]:
        return _by_attack(self.semantic["weapon"].matching({"distance": int(distance)}))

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
