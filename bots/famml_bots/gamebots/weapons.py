"""Semantic memory of weapons: rules of weapon, distance and effectiveness, from fights."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from famml_bots.gamebots.events import BAND, BANDS, FIGHT, HEALTH, band
from famml_bots.gamebots.evidence import Evidence, Judgement
from famml_core import Episode, Network, Number, Range, Rule, Schema
from famml_core.arrays import Doubles
from famml_core.schema.rules import remember

KILL_POINTS = 10
"""Points are damage dealt, less harm to oneself, and this many more for a kill."""
CURIOSITY = 0.5
"""Standard errors that a curious bot adds to a weapon's worth, at first."""
ENOUGH = 300.0
"""Points' worth of fire after which a rule stands on its own."""
SURE_HITS = 8
"""The hits' worth of fire at which a rule's confidence is one half."""
LOYALTY = 1.2
"""A change of weapon takes time, so the one in hand is worth this much more."""
RECENT, SURPRISE, SURPRISING_HITS = 10.0, 400, 9
"""A weapon has changed if its last `RECENT` seconds gave over twice or under half of what its
rules promised, and the greater of the two is at least `SURPRISE` points and so many hits."""

_SCHEMA = Schema(*FIGHT.only("weapon", "distance").channels, Number("effectiveness", 0, 1))


def effectiveness(points_a_second: float) -> float:
    """The chance of a kill in one second of fire, were kills to come at random at this rate."""
    return 1 - math.exp(-max(points_a_second, 0) / HEALTH)


class WeaponRules:
    """One rule for each weapon and band: the mean outcome, since a single shot says little.

    `prior` is what is believed from elsewhere. It guides `choose` until there is evidence here.
    """

    def __init__(self, prior: Sequence["WeaponRules"] = ()) -> None:
        self.evidence: dict[str, Evidence] = {}
        self.network = Network("weapon", _SCHEMA, then="effectiveness")
        self._prior = {name: each._judge(name).rates for each in prior for name in each.evidence}
        self._nodes: dict[tuple[str, int], int] = {}
        self._judged: dict[str, Judgement] = {}
        self._read: dict[str, dict[int, float]] = {}

    def absorb(self, episode: Episode) -> None:
        """Learn from one fight."""
        fresh: dict[str, Doubles] = {}
        for event in episode:
            if event.get("weapon") is not None:
                points = event["damage"] - event["harm"] + KILL_POINTS * event["kills"]
                tally = fresh.setdefault(event["weapon"], np.zeros((2, BANDS)))
                tally[:, band(event["distance"])] += event["firing"], points
                damage = min(event["damage"], HEALTH)
                self.evidence.setdefault(event["weapon"], Evidence()).blows += damage, damage**2
        for weapon, (seconds, points) in fresh.items():
            seen = self.evidence[weapon]
            seen.recent *= math.exp(-seconds.sum() / RECENT)
            rates, _, behind = self._judge(weapon)
            seen.recent += np.array([seconds, points, seconds * rates]) * (behind > HEALTH)
            seen.seconds += seconds
            seen.points += points
            seen.fights += seconds > 0
            for place in np.flatnonzero(seconds):
                remember(seen.episodes[place], episode.id)
            self._renew(weapon)
            low, high = sorted(seen.recent[1:].sum(axis=1))
            if high >= max(SURPRISE, SURPRISING_HITS * seen.hit, 2 * low):
                self._doubt_all_but_recent(seen)

    def knows(self, weapon: str, distance: float) -> bool:
        """Whether there is enough fire behind a rule to need no second-hand evidence."""
        return bool(self._judge(weapon).behind[band(distance)] >= ENOUGH)

    def choose(
        self, distance: float, loaded: Sequence[str], held: str = "", curious: bool = False
    ) -> str:
        """The most effective weapon. If `curious`, one is given the benefit of the doubt."""
        place = band(distance)
        # As in UCB, doubt grows with experience, so that no weapon is written off for good.
        experience = sum(self._judge(weapon).behind[place] for weapon in loaded)
        benefit = curious * CURIOSITY * math.hypot(1, math.log1p(experience / ENOUGH))

        def worth(weapon: str) -> float:
            doubt = float(self._judge(weapon).doubts[place])
            hoped = self._recall(weapon, place) + benefit * doubt
            return hoped * (LOYALTY if weapon == held else 1)

        return max(loaded, key=worth)

    def rules(self) -> list[Rule]:
        """The rules of the bands in which a weapon was fired, the nearest and best first."""
        rules = [
            Rule(
                "weapon",
                {"weapon": weapon, "distance": _span(place)},
                {"effectiveness": round(effectiveness(rates[place]), 2)},
                support=int(seen.fights[place]),
                confidence=float(behind[place] / (behind[place] + SURE_HITS * seen.hit)),
                episodes=tuple(seen.episodes[place]),
            )
            for weapon, seen in self.evidence.items()
            for rates, _, behind in [self._judge(weapon)]
            for place in np.flatnonzero(seen.fights).tolist()
        ]
        return sorted(rules, key=lambda r: (r.given["distance"].low, -r.then["effectiveness"]))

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
        for weapon, (*tallies, episodes) in snapshot.items():
            seconds, points, recent, fights, blows = map(np.array, tallies)
            self.evidence[weapon] = Evidence(seconds, points, recent, fights, blows, episodes)
            self._renew(weapon)

    def _judge(self, weapon: str) -> Judgement:
        if weapon not in self._judged:
            seen = self.evidence.get(weapon) or Evidence()
            self._judged[weapon] = seen.judge(self._prior.get(weapon))
        return self._judged[weapon]

    def _renew(self, weapon: str) -> None:
        self._judged.pop(weapon, None)
        self._read.pop(weapon, None)

    def _doubt_all_but_recent(self, changed: Evidence) -> None:
        """A patch replaces what was known of a weapon, and seldom touches only one."""
        for seen in self.evidence.values():
            kept = 1 / max(seen.seconds.sum(), 1)
            seen.seconds *= kept
            seen.points *= kept
        changed.seconds, changed.points = changed.recent[:2].copy()
        for weapon, seen in self.evidence.items():
            seen.recent[:] = 0
            self._renew(weapon)

    def _recall(self, weapon: str, place: int) -> float:
        """Points a second by the network's rule, brought up to date."""
        key, read = (weapon, place), self._read.setdefault(weapon, {})
        if place not in read:
            terms: dict[str, Any] = {"weapon": weapon, "distance": _span(place)}
            terms["effectiveness"] = min(effectiveness(self._judge(weapon).rates[place]), 0.999)
            self._nodes[key] = self.network.insert(terms, replacing=self._nodes.get(key))
            rule = self.network.complete({"weapon": weapon, "distance": place * BAND}) or {}
            read[place] = -HEALTH * math.log(1 - rule["effectiveness"])
        return read[place]


def _span(place: int) -> Range:
    return Range(place * BAND, None if place == BANDS - 1 else (place + 1) * BAND - 1)
