"""Tallies what each weapon does in fights, and states the weapon rules that follow."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from famml_bots.gamebots.knowledge.events import BAND, BANDS, HEALTH, band
from famml_bots.gamebots.knowledge.evidence import Evidence, Judgement
from famml_bots.gamebots.knowledge.weapons import effectiveness, points_a_second, slope
from famml_core import Episode, Range, Rule
from famml_core.arrays import Doubles
from famml_core.schema import Event
from famml_core.schema.rules import EVIDENCE_KEPT, remember

KILL_POINTS = 10
"""Points are damage dealt, less harm to oneself, and this many more for a kill."""
ENOUGH = 300.0
"""Points' worth of fire after which a rule needs no hints."""
SURE_HITS = 8
"""The hits' worth of fire at which a rule's confidence is one half."""
RECENT, SURPRISE, SURPRISING_HITS = 10.0, 400, 9
"""A weapon has changed if its last `RECENT` seconds gave over twice or under half of what its
rules promised, and the greater of the two is at least `SURPRISE` points and so many hits."""

_SPANS = [Range(n * BAND, (n + 1) * BAND - 1 if n < BANDS - 1 else None) for n in range(BANDS)]


class WeaponEstimator:
    """One rule for each weapon and band: the mean outcome, since a single shot says little.

    `prior` are rules from elsewhere, the least trusted first. Evidence here soon overrides them.
    """

    kind = "weapon"

    def __init__(self, prior: Iterable[Rule] = ()) -> None:
        self.evidence: dict[str, Evidence] = defaultdict(Evidence)
        self._prior: dict[str, Doubles] = {}
        self._judged: dict[str, Judgement] = {}
        for rule in prior:
            rates = self._prior.setdefault(rule.given["weapon"], np.zeros(BANDS))
            rates[band(rule.given["distance"].low)] = points_a_second(rule)

    def absorb(self, episode: Episode) -> None:
        """Learn from one fight."""
        self.tally([event for event in episode if event.get("weapon") is not None], episode.id)

    def tally(self, fire: list[Event], episode: str = "") -> list[str]:
        """Count rows of fire; gives the weapons whose rules have changed.

        A row that is only a `hint` counts where little else is known.
        """
        fresh: dict[str, Doubles] = defaultdict(lambda: np.zeros((2, BANDS)))
        for event in [each for each in fire if not (each.get("hint") and self._knows(each))]:
            points = event["damage"] - event["harm"] + KILL_POINTS * event["kills"]
            fresh[event["weapon"]][:, band(event["distance"])] += event["firing"], points
            damage = min(event["damage"], HEALTH)
            self.evidence[event["weapon"]].blows += damage, damage**2
        changed = list(fresh)
        for weapon, (seconds, points) in fresh.items():
            seen = self.evidence[weapon]
            seen.recent *= math.exp(-seconds.sum() / RECENT)
            rates, _, behind = self._judge(weapon)
            seen.recent += np.array([seconds, points, seconds * rates]) * (behind > HEALTH)
            seen.seconds += seconds
            seen.points += points
            seen.fights += seconds > 0
            for place in np.flatnonzero(seconds):
                remember(seen.episodes[place], episode)
            del self._judged[weapon]
            low, high = sorted(seen.recent[1:].sum(axis=1))
            if high >= max(SURPRISE, SURPRISING_HITS * seen.hit, 2 * low):
                self._doubt_all_but_recent(seen)
                changed = list(self.evidence)
        return changed

    def rules(self) -> list[Rule]:
        """The rules of every weapon that is known, the nearest and best first."""
        rules = [rule for weapon in self._prior | self.evidence for rule in self.about(weapon)]
        return sorted(rules, key=lambda r: (r.given["distance"].low, -r.then["effectiveness"]))

    def about(self, weapon: str, engine: str = "", version: str = "") -> list[Rule]:
        """A weapon's rule in each band. One without support is inferred from the other bands."""
        seen, rules = self.evidence.get(weapon) or Evidence(), []
        rates, doubts, behind = self._judge(weapon)
        confidences = behind / (behind + SURE_HITS * seen.hit)
        anywhere = sorted(set().union(*seen.episodes))[-EVIDENCE_KEPT:]
        for place, span in enumerate(_SPANS):
            chance = round(effectiveness(rates.item(place)), 2)
            rule = Rule(
                self.kind,
                {"weapon": weapon, "distance": span},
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

    def snapshot(self) -> dict[str, Any]:
        """A copy, as JSON values."""
        return {
            weapon: [
                *(each.tolist() for each in list(vars(seen).values())[:-1]),
                [list(ids) for ids in seen.episodes],
            ]
            for weapon, seen in self.evidence.items()
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self._judged.clear()
        for weapon, (*tallies, episodes) in snapshot.items():
            seconds, points, recent, fights, blows = map(np.array, tallies)
            self.evidence[weapon] = Evidence(seconds, points, recent, fights, blows, episodes)

    def _knows(self, fire: Event) -> bool:
        return bool(self._judge(fire["weapon"]).behind[band(fire["distance"])] >= ENOUGH)

    def _judge(self, weapon: str) -> Judgement:
        if weapon not in self._judged:
            seen = self.evidence.get(weapon) or Evidence()
            self._judged[weapon] = seen.judge(self._prior.get(weapon))
        return self._judged[weapon]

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
