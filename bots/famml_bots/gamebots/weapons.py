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
REACHES = (4.0, 1.5, 0.6)
"""A weapon is judged over all distances, then over fewer and fewer bands around its own."""
BORROWED = 8.0
"""The hits that each wider judgement counts for in the next. A belief from before counts for 1."""
CURIOSITY = 0.25
"""Standard errors that a curious bot adds to a weapon's worth, at first."""
ENOUGH = 300.0
"""Points' worth of fire after which a rule stands on its own."""
LOYALTY = 1.2
"""A change of weapon takes time, so the one in hand is worth this much more."""
RECENT, SURPRISE = 10.0, 400
"""A weapon has changed if its last `RECENT` seconds gave over twice or under half of what its
rules promised, and the greater of the two is `SURPRISE` points or more."""

_APART = np.subtract.outer(np.arange(BANDS), np.arange(BANDS))
_AROUND = [np.exp(-np.abs(_APART) / reach) for reach in REACHES]
_BEHIND = 0.75 * _AROUND[2] + 0.25 * _AROUND[1]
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
    blows: Doubles = field(default_factory=lambda: np.array([HEALTH / 2, HEALTH**2 / 4]))
    """The sum of the damage from batch to batch, and of its squares, after a made-up first hit."""
    episodes: list[list[str]] = field(default_factory=lambda: [[] for _ in range(BANDS)])

    @property
    def hit(self) -> float:
        """The damage of a typical hit. A weapon with few big hits takes longer to judge."""
        return float(self.blows[1] / self.blows[0])

    def judge(self, usual: Doubles, prior: Doubles | None) -> tuple[Doubles, Doubles]:
        """Points a second, and the points' worth of fire behind that.

        All weapons fade with distance, so what carries over between bands is the ratio to `usual`.
        """
        ratio, weight = (1.0 if prior is None else prior / usual), self.hit
        for around in _AROUND:
            expected = around @ (self.seconds * usual)
            ratio = (around @ self.points + weight * ratio) / (expected + weight)
            weight = BORROWED * self.hit
        return np.maximum(ratio, 0) * usual, usual * (_BEHIND @ self.seconds)


class WeaponRules:
    """One rule for each weapon and band: the mean outcome, since a single shot says little.

    `prior` is what is believed from elsewhere. It guides `choose` until there is evidence here.
    """

    def __init__(self, prior: Sequence["WeaponRules"] = ()) -> None:
        self.evidence: dict[str, Evidence] = {}
        self.network = Network("weapon", _SCHEMA, then="effectiveness")
        self._prior = {name: each._judge(name)[0] for each in prior for name in each.evidence}
        self._nodes: dict[tuple[str, int], int] = {}
        self._read: dict[tuple[str, int], tuple[float, float]] = {}
        self._review()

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
            rates, behind = self._judge(weapon)
            seen.recent += np.array([seconds, points, seconds * rates]) * (behind > HEALTH)
            seen.seconds += seconds
            seen.points += points
            seen.fights += seconds > 0
            for place in np.flatnonzero(seconds):
                remember(seen.episodes[place], episode.id)
            low, high = sorted(seen.recent[1:].sum(axis=1))
            if high >= max(SURPRISE, 2 * low):
                self._doubt_all_but_recent(seen)
        if fresh:
            self._review()

    def knows(self, weapon: str, distance: float) -> bool:
        """Whether there is enough fire behind a rule to need no second-hand evidence."""
        return self._recall(weapon, band(distance))[1] >= ENOUGH

    def choose(
        self, distance: float, loaded: Sequence[str], held: str = "", curious: bool = False
    ) -> str:
        """The most effective weapon. If `curious`, one is given the benefit of the doubt."""
        known = {weapon: self._recall(weapon, band(distance)) for weapon in loaded}
        # As in UCB, doubt grows with experience, so that no weapon is written off for good.
        experience = sum(behind for _, behind in known.values())
        scale = (
            CURIOSITY
            * self._usual[band(distance)]
            * math.sqrt(1 + math.log1p(experience / ENOUGH) ** 2)
        )

        def worth(weapon: str) -> float:
            rate, behind = known[weapon]
            hit = self.evidence[weapon].hit if weapon in self.evidence else HEALTH / 2
            doubt = scale * math.sqrt(hit / (behind + hit / 2)) if curious else 0
            return (rate + doubt) * (LOYALTY if weapon == held else 1)

        return max(loaded, key=worth)

    def rules(self) -> list[Rule]:
        """The rules of the bands in which a weapon was fired, the nearest and best first."""
        rules = [
            Rule(
                "weapon",
                {"weapon": weapon, "distance": _span(place)},
                {"effectiveness": round(effectiveness(rates[place]), 2)},
                support=int(seen.fights[place]),
                confidence=float(behind[place] / (behind[place] + BORROWED * seen.hit)),
                episodes=tuple(seen.episodes[place]),
            )
            for weapon, seen in self.evidence.items()
            for rates, behind in [self._judge(weapon)]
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
        self._review()

    def _judge(self, weapon: str) -> tuple[Doubles, Doubles]:
        return (self.evidence.get(weapon) or Evidence()).judge(self._usual, self._prior.get(weapon))

    def _review(self) -> None:
        """Work out what any weapon usually does in each band. Every rule then needs renewing."""
        seconds = sum((seen.seconds for seen in self.evidence.values()), np.zeros(BANDS))
        points = sum((seen.points for seen in self.evidence.values()), np.zeros(BANDS))
        overall = (max(points.sum(), 0) + HEALTH / 4) / (seconds.sum() + 1)
        near = _AROUND[-1]
        self._usual = (np.maximum(near @ points, 0) + 2 * overall) / (near @ seconds + 2)
        self._read.clear()

    def _doubt_all_but_recent(self, changed: Evidence) -> None:
        """A patch replaces what was known of a weapon, and seldom touches only one."""
        for seen in self.evidence.values():
            kept = 1 / max(seen.seconds.sum(), 1)
            seen.seconds *= kept
            seen.points *= kept
        changed.seconds, changed.points = changed.recent[:2].copy()
        for seen in self.evidence.values():
            seen.recent[:] = 0

    def _recall(self, weapon: str, place: int) -> tuple[float, float]:
        """Points a second by the network's rule, brought up to date, and what is behind it."""
        key = weapon, place
        if key not in self._read:
            rates, behind = self._judge(weapon)
            terms: dict[str, Any] = {"weapon": weapon, "distance": _span(place)}
            terms["effectiveness"] = min(effectiveness(rates[place]), 0.999)
            self._nodes[key] = self.network.insert(terms, replacing=self._nodes.get(key))
            rule = self.network.complete({"weapon": weapon, "distance": place * BAND}) or {}
            known = behind[place] + (HEALTH if weapon in self._prior else 0)
            self._read[key] = -HEALTH * math.log(1 - rule["effectiveness"]), known
        return self._read[key]


def _span(place: int) -> Range:
    return Range(place * BAND, None if place == BANDS - 1 else (place + 1) * BAND - 1)
