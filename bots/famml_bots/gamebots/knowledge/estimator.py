"""Tallies what each weapon does in fights, and states the weapon rules that follow."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from famml_bots.gamebots.knowledge.events import BAND, BANDS, HEALTH, band
from famml_bots.gamebots.knowledge.evidence import Evidence, Judgement
from famml_bots.gamebots.knowledge.weapons import (
    Attack,
    effectiveness,
    points,
    points_a_second,
    slope,
)
from famml_core import Episode, Range, Rule
from famml_core.arrays import Doubles
from famml_core.schema import Event
from famml_core.schema.rules import EVIDENCE_KEPT, remember

ENOUGH = 300.0
"""Points' worth of fire after which a rule needs no hints."""
SURE_HITS = 8
"""The hits' worth of fire at which a rule's confidence is one half."""
RECENT, SURPRISE, SURPRISING_HITS = 10.0, 400, 9
"""A weapon has changed if its last `RECENT` seconds gave over twice or under half of what its
rules promised, and the greater of the two is at least `SURPRISE` points and so many hits."""

_SPANS = [Range(n * BAND, (n + 1) * BAND - 1 if n < BANDS - 1 else None) for n in range(BANDS)]


class WeaponEstimator:
    """One rule for each attack and band: the mean outcome, since a single shot says little.

    `prior` are rules from elsewhere, the least trusted first. Evidence here soon overrides them.
    """

    kind = "weapon"

    def __init__(self, prior: Iterable[Rule] = ()) -> None:
        self.evidence: dict[Attack, Evidence] = defaultdict(Evidence)
        self._prior: dict[Attack, Doubles] = {}
        self._judged: dict[Attack, Judgement] = {}
        for rule in prior:
            rates = self._prior.setdefault(Attack.of(rule.given), np.zeros(BANDS))
            rates[band(rule.given["distance"].low)] = points_a_second(rule)

    def absorb(self, episode: Episode) -> None:
        """Learn from one fight."""
        self.tally([event for event in episode if event.get("firing") is not None], episode.id)

    def tally(self, fire: list[Event], episode: str = "") -> list[Attack]:
        """Count rows of fire; gives the attacks whose rules have changed.

        A row that is only a `hint` counts where little else is known.
        """
        fresh: dict[Attack, Doubles] = defaultdict(lambda: np.zeros((2, BANDS)))
        named = (each for each in fire if each["weapon"])  # A server may leave the name out.
        for event in [each for each in named if not (each.get("hint") and self._knows(each))]:
            attack = Attack.of(event)
            fresh[attack][:, band(event["distance"])] += event["firing"], points(event)
            damage = min(event["damage"], HEALTH)
            self.evidence[attack].blows += damage, damage**2
        changed = list(fresh)
        for attack, (seconds, earned) in fresh.items():
            seen = self.evidence[attack]
            seen.recent *= math.exp(-seconds.sum() / RECENT)
            rates, _, behind = self._judge(attack)
            seen.recent += np.array([seconds, earned, seconds * rates]) * (behind > HEALTH)
            seen.seconds += seconds
            seen.points += earned
            seen.fights += seconds > 0
            for place in np.flatnonzero(seconds):
                remember(seen.episodes[place], episode)
            del self._judged[attack]
            low, high = sorted(seen.recent[1:].sum(axis=1))
            if high >= max(SURPRISE, SURPRISING_HITS * seen.hit, 2 * low):
                self._doubt_all_but_recent(seen)
                changed = list(self.evidence)
        return changed

    def rules(self) -> list[Rule]:
        """The rules of every weapon that is known, the nearest and best first."""
        rules = [rule for attack in self._prior | self.evidence for rule in self.about(attack)]
        return sorted(rules, key=lambda r: (r.given["distance"].low, -r.then["effectiveness"]))

    def about(self, attack: Attack, engine: str = "", version: str = "") -> list[Rule]:
        """An attack's rule in each band. One without support is inferred from the other bands."""
        seen, rules = self.evidence.get(attack) or Evidence(), []
        rates, doubts, behind = self._judge(attack)
        confidences = behind / (behind + SURE_HITS * seen.hit)
        anywhere = sorted(set().union(*seen.episodes))[-EVIDENCE_KEPT:]
        for place, span in enumerate(_SPANS):
            chance = round(effectiveness(rates.item(place)), 2)
            rule = Rule(
                self.kind,
                {"weapon": attack.weapon, "mode": attack.mode, "distance": span},
                {"effectiveness": chance},
                support=int(seen.fights[place]),
                confidence=confidences.item(place),
                episodes=tuple(seen.episodes[place] or anywhere),
                engine=engine,
                version=version,
                doubt=doubts.item(place) * slope(chance),
            )
            rules.append(rule)
        return rules

    def snapshot(self) -> list[Any]:
        """A copy, as JSON values."""
        return [
            [
                *attack,
                *(each.tolist() for each in list(vars(seen).values())[:-1]),
                [list(ids) for ids in seen.episodes],
            ]
            for attack, seen in self.evidence.items()
        ]

    def restore(self, snapshot: Iterable[Any]) -> None:
        self._judged.clear()
        for weapon, mode, *tallies, episodes in snapshot:
            seconds, earned, recent, fights, blows = map(np.array, tallies)
            seen = Evidence(seconds, earned, recent, fights, blows, episodes)
            self.evidence[Attack(weapon, mode)] = seen

    def _knows(self, fire: Event) -> bool:
        return bool(self._judge(Attack.of(fire)).behind[band(fire["distance"])] >= ENOUGH)

    def _judge(self, attack: Attack) -> Judgement:
        if attack not in self._judged:
            seen = self.evidence.get(attack) or Evidence()
            self._judged[attack] = seen.judge(self._prior.get(attack))
        return self._judged[attack]

    def _doubt_all_but_recent(self, changed: Evidence) -> None:
        """A patch replaces what was known of a weapon, and seldom touches only one."""
        recent = changed.recent[:2].copy()
        for seen in self.evidence.values():
            kept = 1 / max(seen.seconds.sum(), 1)
            seen.seconds *= kept
            seen.points *= kept
            seen.recent[:] = 0
        changed.seconds, changed.points = recent
        self._judged.clear()
