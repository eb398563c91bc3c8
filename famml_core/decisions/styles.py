"""How each opponent plays, and who else plays like that.

A spell is a run of matches in which one opponent played alike. Its style is their facts' mean.
"""

from typing import NamedTuple

import numpy as np

from famml_core.arrays import Bools, Doubles, Floats, Ints
from famml_core.decisions import tuning
from famml_core.decisions.cases import Cases
from famml_core.decisions.scales import Scales


class Style(NamedTuple):
    """For each feature, the sum of the values seen and their number."""

    total: Floats
    seen: Floats


class Styles:
    def __init__(self, cases: Cases, is_number: Bools) -> None:
        self._cases, self._is_number = cases, is_number
        self.scales = Scales(cases.facts, is_number)
        features = self.scales.features(cases.facts)
        self.steady = _steadiness(features, cases.opponents)
        """For each feature, the share of its variance that stays from one meeting to the next."""
        self.is_habit, self.is_fixed = (
            np.isin(np.arange(len(is_number)), self.scales.column[self.steady > least])
            for least in (tuning.HABIT, tuning.FIXED)
        )
        self._divide(tuning.CHANGE)
        changes = np.array([each for each in self._changes if each])
        most = tuning.RESTLESS * len(changes) + tuning.RESTLESS_ASSUMED
        if (changes >= tuning.CHANGE).sum() > most:
            self._divide(max(float(np.quantile(changes, tuning.STARTLING)), tuning.CHANGE))

    def _divide(self, threshold: float) -> None:
        """Make the spells anew. One ends where the evidence of a change reaches the threshold."""
        self._threshold = threshold
        self.spells: list[int] = []
        """Of each match."""
        self.latest: dict[int, int] = {}
        """Each opponent's spell."""
        self._changes: list[float] = []
        self._matches: list[list[int]] = []
        self._typical: dict[int, Doubles] = {}
        self._styles = np.zeros((2, 0, len(self.steady)), np.float32)
        self.extend()

    def __len__(self) -> int:
        return len(self._matches)

    def extend(self) -> None:
        """Take in the matches that the cases have gained."""
        first = len(self.spells)
        features = self.scales.features(self._cases.facts[first:])
        if (lacking := len(self) + len(features) - self._styles.shape[1]) > 0:
            self._styles = np.pad(self._styles, [(0, 0), (0, lacking + 50), (0, 0)])
        for seen, opponent in zip(features, self._cases.opponents[first:].tolist(), strict=True):
            spell, style, change = self._continued(opponent, seen)
            if spell < 0:
                spell = self.latest[opponent] = len(self)
                self._matches.append([])
            self._styles[:, spell] = np.array(style)
            self._matches[spell].append(len(self.spells))
            self._typical.pop(spell, None)
            self.spells.append(spell)
            self._changes.append(change)

    def expected(self, opponent: int, facts: Doubles) -> tuple[int, Style]:
        """An opponent's spell, or -1, and their style, given the facts of this match so far."""
        seen = self.scales.features(facts)
        seen[self.scales.is_presence & np.isnan(facts[self.scales.column])] = np.nan
        return self._continued(opponent, seen)[:2]

    def style(self, spell: int) -> Style:
        return Style(*self._styles[:, spell])

    def typical(self, spell: int) -> Doubles:
        """The median or the commonest value of each fact that is a habit."""
        if spell < 0:
            return np.full(len(self.is_habit), np.nan)
        if spell not in self._typical:
            facts = np.sort(self._cases.facts[self._matches[spell][-tuning.OWN_CHOICES :]], axis=0)
            middle = (~np.isnan(facts)).sum(axis=0) // 2
            commonest = (facts[:, None] == facts).sum(axis=0).argmax(axis=0)
            values = facts[np.where(self._is_number, middle, commonest), np.arange(len(middle))]
            self._typical[spell] = np.where(self.is_habit, values, np.nan)
        return self._typical[spell]

    def likeness(self, style: Style, spells: Ints, features: Ints, relevance: Doubles) -> Doubles:
        """The chance that each spell is of this style. A feature counts by its relevance."""
        steady, relevance = self.steady[features], relevance.astype(np.float32)
        total, count = self._styles[:, spells[:, None], features]
        count, own = count + 1e-6, style.seen[features] + 1e-6
        squared = (total / count - style.total[features] / own) ** 2
        blur = (1 - steady) * (1 / count + 1 / own)
        alike, apart = blur + 2 * tuning.STYLE_WIDTH * steady, blur + 2 * steady
        odds = np.sqrt(apart / alike) * np.exp(squared / 2 * (1 / apart - 1 / alike))
        fit = np.log(relevance * odds + 1 - relevance) @ self.scales.share[features]
        likeness: Doubles = 1 / (1 + np.exp(tuning.UNLIKE - tuning.SHARPNESS * fit))
        return likeness

    def agreement(self) -> Doubles:
        """For each feature, how surely it goes with some other fact: the signs of a style do."""
        total, count = self._styles[:, : len(self)]
        means = total / (count + (1 - self.steady) / self.steady) * (count > 0)
        means /= np.linalg.norm(means, axis=0) + 1e-6
        other = self.scales.column[:, None] != self.scales.column
        other &= (self.steady > tuning.HABIT) & ~self.scales.is_presence
        closest = ((means.T @ means) ** 2 * other).max(axis=1, initial=0).clip(max=0.9)
        evidence = -len(self) / 2 * np.log1p(-closest) - np.log(len(self) * len(closest) + 1) / 2
        return np.asarray(evidence, float)

    def _continued(self, opponent: int, seen: Floats) -> tuple[int, Style, float]:
        """The spell that these features continue, or -1; its style now; the evidence of change."""
        known, change = ~np.isnan(seen), 0.0
        seen = np.where(known, seen, 0)
        if (spell := self.latest.get(opponent, -1)) >= 0:
            (total, count), steady = self._styles[:, spell], self.steady
            gain = steady / (1 - steady + count * steady)
            variance = (1 - steady) * (1 + gain)
            surprise = ((seen - gain * total) ** 2 / variance - seen**2 + np.log(variance)) / 2
            odds = (1 + np.exp(np.minimum(surprise, tuning.MOST_SURPRISE))) / 2
            # What never changes says nothing of whether the style has.
            telling = known & ((steady <= tuning.FIXED) | (odds > 1))
            if (change := float(np.log(odds) @ (telling * self.scales.share))) < self._threshold:
                return spell, Style(total + seen, count + known), change
        return -1, Style(seen, known.astype(np.float32)), change


def _steadiness(features: Floats, opponents: Ints) -> Floats:
    order = np.argsort(opponents, kind="stable")
    steps = np.diff(features[order], axis=0)[np.diff(opponents[order]) == 0] ** 2 / 2
    pairs = (~np.isnan(steps)).sum(axis=0)
    unsteady = (np.nansum(steps, axis=0) + tuning.PAIRS_ASSUMED / 3) / (
        pairs + tuning.PAIRS_ASSUMED
    )
    return np.asarray((1 - unsteady).clip(0.01, 0.95), np.float32)
