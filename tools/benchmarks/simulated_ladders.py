"""Simulated ladders for `decisions.py`. No game is played: a table gives each chance to win."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

RACES, MAPS = ("Terran", "Protoss", "Zerg"), ("Pylon", "Ley", "Tor", "Ult", "Inc")


@dataclass(frozen=True)
class Shape:
    opponents: int = 30
    meetings: int = 10
    styles: int = 4
    """With none, the opponents share nothing: each has a table of its own, whatever its facts."""
    options: int = 5
    numeric: bool = False
    """Whether the options are numbers, of which those near the best one do nearly as well."""
    peaked: bool = False
    """Whether one option beats a style and the others lose alike; else all are drawn evenly."""
    facts: int = 4
    noise: float = 0.4
    """Of a fact from match to match, beside a spread of 1 between styles."""
    irrelevant: int = 2
    """Facts that are drawn anew in each match."""
    quirks: int = 0
    """Facts that stay with an opponent and say nothing of what beats them."""
    own: float = 0.05
    """How far an opponent's chances lie from their style's."""
    strength: float = 0.05
    changing: float = 0.2
    """The share of opponents who take another style once."""
    countering: float = 0.0
    """The share who take the style that does best against our last choice."""
    racial: float = 0.0
    """The share whose race follows from their style."""
    midmatch: bool = False
    """Whether a second choice follows, whose best option depends on what this match has shown."""
    mixing: float = 0.0
    """The share who toss a coin between two styles in each match."""
    scouted: int = 0
    """The facts that are seen before the choice."""
    blended: bool = False
    """Whether each opponent is a blend of the styles, so that they form no groups."""
    looks: int = 0
    """With no styles: the groups into which the facts fall all the same."""
    contrast: float = 1.0
    """Multiplies how far the chances lie from a half."""


TUNING = {
    "plain": Shape(),
    "peaked": Shape(40, 10, 3, 4, peaked=True, facts=3),
    "noisy": Shape(30, 12, 5, 6, noise=0.8, irrelevant=8, quirks=3, facts=5),
    "uneven": Shape(28, 10, 3, 4, peaked=True, strength=0.2, own=0.1, changing=0.4),
    "numbers": Shape(options=9, numeric=True, racial=0.6),
    "countering": Shape(24, 14, 4, 4, peaked=True, countering=0.4),
    "mid-match": Shape(options=4, midmatch=True),
    "nothing shared": Shape(styles=0),
    "one opponent": Shape(1, 120, changing=1.0, facts=0, irrelevant=0),
    "clear": Shape(30, 10, 5, 5, peaked=True, facts=2, noise=0.15, own=0, contrast=1.3),
    "one fact": Shape(30, 10, 3, 4, peaked=True, facts=1, noise=0.2, quirks=3),
    "blended": Shape(30, 10, 3, 4, peaked=True, blended=True, contrast=1.5),
    "mixing": Shape(24, 12, 3, 4, peaked=True, mixing=0.6, scouted=1),
    "false likeness": Shape(24, 12, 0, 5, peaked=True, looks=3),
    "few, long": Shape(8, 30, 0, 4),
}
REPORTED = {
    "40 opponents, 4 styles": Shape(40, 10, 4, 6, facts=3),
    "60 opponents, 5 styles": Shape(60, 8, 5, 5, facts=6, racial=0.5),
    "20 opponents, 3 styles": Shape(20, 12, 3, 4),
    "one answer to each style": Shape(36, 10, 4, 5, peaked=True),
    "very noisy facts": Shape(40, 10, noise=1.0),
    "25 irrelevant facts": Shape(40, 10, irrelevant=20, quirks=5),
    "half of them change": Shape(40, 12, changing=0.5, peaked=True),
    "a third counter us": Shape(36, 10, 5, 5, peaked=True, countering=0.33),
    "strong and weak": Shape(40, 10, 4, 4, strength=0.2),
    "12 numeric options": Shape(40, 10, 3, 12, numeric=True),
    "a choice in mid-match": Shape(40, 10, 3, 5, midmatch=True, irrelevant=5),
    "little luck": Shape(48, 10, 6, 6, peaked=True, facts=5, noise=0.25, contrast=1.5),
    "blends of styles": Shape(40, 10, 4, 5, peaked=True, blended=True, facts=5, contrast=1.5),
    "two styles each, scouted": Shape(36, 10, 4, 4, peaked=True, mixing=0.7, scouted=2),
    "nothing shared": Shape(40, 10, 0, 4),
    "nothing shared, but they look alike": Shape(36, 10, 0, 5, looks=4),
    "nothing shared, long": Shape(12, 40, 0, 6, peaked=True),
}


class Ladder:
    """One drawn ladder. Every player meets the same opponents in the same order."""

    def __init__(self, shape: Shape, seed: int) -> None:
        self.shape, self.random = shape, np.random.default_rng(seed)
        random, styles = self.random, shape.styles or 2 * shape.opponents
        self.options: list[Any] = [f"build {n}" for n in range(shape.options)]
        if shape.numeric:
            self.options = [20 + 15 * n for n in range(shape.options)]
        self.chances = self.draw_chances(styles)
        self.centres = random.normal(size=(styles, shape.facts))
        self.styles = random.integers(styles, size=(shape.opponents, 2))
        if not shape.styles:
            self.styles = np.arange(styles).reshape(-1, 2)
        self.own = random.normal(0, shape.own, (shape.opponents, shape.options))
        self.own += random.normal(0, shape.strength, (shape.opponents, 1))
        self.quirks = random.normal(size=(shape.opponents, shape.quirks))
        changes = random.random(shape.opponents) < shape.changing
        when = random.uniform(0.25, 0.75, shape.opponents) * shape.meetings
        self.change_at = np.where(changes, when, np.inf)
        self.counters = random.random(shape.opponents) < shape.countering
        racial = random.random(shape.opponents) < shape.racial
        self.races = np.where(racial, self.styles[:, 0], random.integers(3, size=len(racial))) % 3
        self.scales = 10 ** random.uniform(-2, 4, shape.facts + shape.irrelevant + shape.quirks)
        self.answers = random.permutation(3)
        self.chances = 0.5 + shape.contrast * (self.chances - 0.5)
        self.mixers = np.arange(shape.opponents) < shape.mixing * shape.opponents
        if shape.looks:
            self.centres = self.centres[random.integers(shape.looks, size=styles)]
        if shape.blended:
            blends = random.dirichlet([0.5] * styles, 2 * shape.opponents)
            self.chances, self.centres = blends @ self.chances, blends @ self.centres
            self.styles = np.arange(len(blends)).reshape(-1, 2)

    def play(self, player: Any) -> float:
        """The regret: the wins that the best choices would have brought more, on average."""
        return sum(self._matches(player))

    def _matches(self, player: Any) -> Iterator[float]:
        shape, random = self.shape, self.random
        met, last = np.zeros(shape.opponents, int), {}
        for who in random.permutation(np.arange(shape.opponents).repeat(shape.meetings)):
            changed = random.random() < 0.5 if self.mixers[who] else met[who] >= self.change_at[who]
            style = self.styles[who, int(changed)]
            if self.counters[who] and who in last:
                style = self.chances[:, last[who]].argmin()
            met[who] += 1
            self.who, self.style = who, style  # For the oracle alone.
            chances = (self.chances[style] + self.own[who]).clip(0.02, 0.98)
            facts = self._facts(who, style)
            player.begin(f"bot{who}", {"race": RACES[self.races[who]], "map": self._pick(MAPS)})
            player.note(**{f"fact{n}": facts.get(f"fact{n}") for n in range(shape.scouted)})
            last[who] = self.options.index(player.choose("opening", self.options))
            chance, best = chances[last[who]], chances.max()
            if shape.midmatch:
                chance, best = 0.6 * chance + 0.4 * self._midmatch(player), 0.6 * best + 0.4
            player.note(**facts)
            player.end(float(random.random() < chance))
            yield best - chance

    def _midmatch(self, player: Any) -> bool:
        army, bank, clock = self.random.random(3)
        context = {"army": 80 * army, "bank": 3000 * bank, "night": bool(clock < 0.5)}
        plans = ["attack", "expand", "defend"]
        return bool(player.choose("plan", plans, context) == plans[self.answers[int(3 * army)]])

    def draw_chances(self, styles: int) -> Any:
        shape, random = self.shape, self.random
        if shape.numeric:
            off = np.linspace(0, 1, shape.options) - random.random((styles, 1))
            return 0.2 + 0.6 * np.exp(-((off / 0.25) ** 2))
        if not shape.peaked:
            return random.uniform(0.1, 0.9, (styles, shape.options))
        chances = random.uniform(0.2, 0.4, (styles, shape.options))
        chances[np.arange(styles), np.resize(random.permutation(shape.options), styles)] = 0.8
        return chances

    def _facts(self, who: int, style: int) -> dict[str, Any]:
        """Numbers of any scale, heavy tails, truths and words. One in ten goes unseen."""
        shape, random = self.shape, self.random
        telling = self.centres[style] + random.normal(0, shape.noise, shape.facts)
        quirks = self.quirks[who] + random.normal(0, shape.noise, shape.quirks)
        facts = {}
        for n, value in enumerate([*telling, *random.normal(size=shape.irrelevant), *quirks]):
            word = "low" if value < -0.5 else "high" if value > 0.5 else "middle"
            scale = self.scales[n]
            forms = scale * (value + 5), scale * np.exp(value), bool(value > 0), scale * value, word
            if random.random() > 0.1:
                facts[f"fact{n}"] = forms[n % len(forms)]
        return facts

    def _pick(self, values: tuple[str, ...]) -> str:
        return values[self.random.integers(len(values))]
