"""Semantic memory of weapons: rules of weapon, distance and effectiveness, from fights."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from famml_bots.gamebots.events import BAND, BANDS, FIGHT, HEALTH, band
from famml_core import Episode, Network, Number, Range, Rule, Schema
from famml_core.kernels import Doubles
from famml_core.rules import remember

KILL_POINTS = 10
"""Points are damage dealt, less harm to oneself, and this many more for a kill."""
BORROWED = 4.0
"""Seconds of fire that the bands around count for, in a band's own estimate."""
PRIOR = 0.25
"""Seconds of fire that another engine's or version's rule counts for."""
CURIOSITY = 0.6
"""How much better than it seems a weapon is taken to be, after one second of fire."""
LOYALTY = 1.1
"""A change of weapon takes time, so the one in hand is worth this much more."""
RECENT, SURPRISE = 10.0, 400
"""A weapon has changed if its last `RECENT` seconds gave over twice or under half of what its
rules promised, and the greater of the two is `SURPRISE` points or more."""

_APART = np.subtract.outer(np.arange(BANDS), np.arange(BANDS))
_AROUND = np.exp(-np.abs(_APART) / 0.8)
_SCHEMA = Schema(*FIGHT.only("weapon", "distance").channels, Number("effectiveness", 0, 1))


def effectiveness(points_a_second: float) -> float:
    """The chance of a kill in one second of fire, were kills to come at random at this rate."""
    return 1 - math.exp(-max(points_a_second, 0) / HEALTH)


@dataclass
class Evidence:
    """What one weapon has done, by band."""

    seconds: Doubles = field(default_factory=lambda: np.zeros(BANDS))
    points: Doubles = field(default_factory=lambda: np.zeros(BANDS))
    recent: Doubles = field(default_factory=lambda: np.zeros((3, BANDS)))
    """Seconds, points, and points promised, fading as the weapon is fired."""
    fights: Doubles = field(default_factory=lambda: np.zeros(BANDS))
    episodes: list[list[str]] = field(default_factory=lambda: [[] for _ in range(BANDS)])

    def rates(self, prior: Doubles | None = None) -> Doubles:
        """Points a second. A band with little fire of its own leans on those around it."""
        weight, guess = (1e-9, 0.0) if prior is None else (PRIOR, prior)
        around = (_AROUND @ self.points + weight * guess) / (_AROUND @ self.seconds + weight)
        rates: Doubles = (self.points + BORROWED * around) / (self.seconds + BORROWED)
        return rates


class WeaponRules:
    """One rule for each weapon and band: the mean outcome, since a single shot says little.

    `prior` is what is believed from elsewhere. It guides `choose` until there is evidence here.
    """

    def __init__(self, prior: Sequence["WeaponRules"] = ()) -> None:
        self.evidence: dict[str, Evidence] = {}
        self.network = Network("weapon", _SCHEMA, then="effectiveness")
        self._prior = {name: seen.rates() for each in prior for name, seen in each.evidence.items()}
        self._nodes: dict[tuple[str, int], int] = {}
        self._read: dict[tuple[str, int], tuple[float, float]] = {}

    def absorb(self, episode: Episode) -> None:
        """Learn from one fight."""
        fresh: dict[str, Doubles] = {}
        for event in episode:
            if event.get("weapon") is not None:
                points = event["damage"] - event["harm"] + KILL_POINTS * event["kills"]
                tally = fresh.setdefault(event["weapon"], np.zeros((2, BANDS)))
                tally[:, band(event["distance"])] += event["firing"], points
        for weapon, (seconds, points) in fresh.items():
            seen = self.evidence.setdefault(weapon, Evidence())
            seen.recent *= math.exp(-seconds.sum() / RECENT)
            if _AROUND.dot(seen.seconds) @ seconds > RECENT * seconds.sum():
                seen.recent += seconds, points, seconds * seen.rates()
            seen.seconds += seconds
            seen.points += points
            seen.fights += seconds > 0
            for place in np.flatnonzero(seconds):
                remember(seen.episodes[place], episode.id)
            low, high = sorted(seen.recent[1:].sum(axis=1))
            if high >= max(SURPRISE, 2 * low):
                self._doubt_all_but_recent(seen)
        self._read = {key: known for key, known in self._read.items() if key[0] not in fresh}

    def choose(
        self, distance: float, loaded: Sequence[str], held: str = "", curious: bool = False
    ) -> str:
        """The most effective weapon. If `curious`, one is given the benefit of the doubt."""
        known = {weapon: self._recall(weapon, band(distance)) for weapon in loaded}
        best = max(max(rate for rate, _ in known.values()), 1.0)

        def worth(weapon: str) -> float:
            rate, seconds = known[weapon]
            doubt = CURIOSITY * best / math.sqrt(seconds + 0.05) if curious else 0
            return (rate + doubt) * (LOYALTY if weapon == held else 1)

        return max(loaded, key=worth)

    def rules(self) -> list[Rule]:
        """The rules of the bands in which a weapon was fired, the nearest and best first."""
        rules = [
            Rule(
                "weapon",
                {"weapon": weapon, "distance": _span(place)},
                {"effectiveness": round(effectiveness(seen.rates()[place]), 2)},
                support=int(seen.fights[place]),
                confidence=float(seen.seconds[place] / (seen.seconds[place] + BORROWED)),
                episodes=tuple(seen.episodes[place]),
            )
            for weapon, seen in self.evidence.items()
            for place in np.flatnonzero(seen.fights).tolist()
        ]
        return sorted(rules, key=lambda r: (r.given["distance"].low, -r.then["effectiveness"]))

    def snapshot(self) -> dict[str, Any]:
        """A copy, as JSON values."""
        return {
            weapon: [
                *(each.tolist() for each in (seen.seconds, seen.points, seen.recent, seen.fights)),
                [list(ids) for ids in seen.episodes],
            ]
            for weapon, seen in self.evidence.items()
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self._read.clear()
        for weapon, (*tallies, episodes) in snapshot.items():
            seconds, points, recent, fights = map(np.array, tallies)
            self.evidence[weapon] = Evidence(seconds, points, recent, fights, episodes)

    def _doubt_all_but_recent(self, changed: Evidence) -> None:
        """A patch replaces what was known of a weapon, and seldom touches only one."""
        for seen in self.evidence.values():
            kept = 1 / max(seen.seconds.sum(), 1)
            seen.seconds *= kept
            seen.points *= kept
        changed.seconds, changed.points = changed.recent[:2].copy()
        for seen in self.evidence.values():
            seen.recent[:] = 0
        self._read.clear()

    def _recall(self, weapon: str, place: int) -> tuple[float, float]:
        """Points a second by the network's rule, brought up to date, and the seconds behind it."""
        key = weapon, place
        if key not in self._read:
            seen, prior = self.evidence.get(weapon) or Evidence(), self._prior.get(weapon)
            terms = {"weapon": weapon, "distance": _span(place)}
            terms["effectiveness"] = min(effectiveness(seen.rates(prior)[place]), 0.999)
            self._nodes[key] = self.network.insert(terms, replacing=self._nodes.get(key))
            rule = self.network.complete({"weapon": weapon, "distance": place * BAND}) or {}
            seconds = float(_AROUND[place] @ seen.seconds) + (0 if prior is None else PRIOR)
            self._read[key] = -HEALTH * math.log(1 - rule["effectiveness"]), seconds
        return self._read[key]


def _span(place: int) -> Range:
    return Range(place * BAND, None if place == BANDS - 1 else (place + 1) * BAND - 1)
