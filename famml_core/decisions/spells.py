"""Each opponent's habits. A spell is a run of matches in which one opponent played alike."""

import numpy as np

from famml_core.arrays import Bools, Doubles, Floats, Ints
from famml_core.decisions import tuning
from famml_core.decisions.cases import Cases
from famml_core.decisions.scales import Scales


class Spells:
    """A tally is [total or count, ..., habit], and a habit is a feature that stays with opponents.

    The habits and their noise come from the first cases. `extend` takes in later ones.
    """

    def __init__(self, cases: Cases, is_number: Bools) -> None:
        self._cases, self._is_number = cases, is_number
        self.scales = scales = Scales(cases.facts, is_number)
        order = np.argsort(cases.opponents, kind="stable")
        features, opponents = scales.features(cases.facts)[order], cases.opponents[order]
        steps, again = np.diff(features, axis=0), np.diff(opponents) == 0
        noise = _noise(steps[again])
        self.is_habit, self.is_fixed = (
            np.isin(np.arange(len(is_number)), scales.column[1 - noise > least])
            for least in (tuning.HABIT, tuning.FIXED)
        )
        steadiest = np.argsort(noise, kind="stable")[: tuning.HABITS]
        self.habits = habits = steadiest[1 - noise[steadiest] > tuning.HABIT / 2]
        self._scales = scales.only(habits)
        seen, steps = _tally(features[:, habits]), steps[:, habits]

        # A change of style passes for noise, so the noise is measured again within the spells.
        self._meetings = np.append(np.bincount(opponents), 0)  # The last is for strangers.
        self._changes = np.zeros(len(self._meetings))
        for _ in range(tuning.DIVISIONS):
            self.noise: Doubles = _noise(steps[again])
            """For each habit, the share of its variance that comes anew in each match."""
            self._clarity = (1 - self.noise) / self.noise
            self.weight = scales.share[habits] / _redundancy(steps[again], scales.column[habits])
            starts = self._joined(seen, np.arange(len(order)), opponents)
            again = ~np.isin(np.arange(1, len(order)), starts)
            self._changes = np.append(np.bincount(opponents[starts]) - 1.0, 0).clip(0)
        self.tallies = np.add.reduceat(seen, starts, axis=1)
        self.of: Ints = np.empty(len(order), np.int64)
        """The spell of each match."""
        self.of[order] = np.append(0, np.cumsum(~again))
        self.latest = dict(zip(cases.opponents.tolist(), self.of.tolist(), strict=True))
        """Each opponent's spell."""

    def __len__(self) -> int:
        return int(self.tallies.shape[1])

    def extend(self) -> None:
        """Take in the latest match of the cases."""
        opponent, seen = int(self._cases.opponents[-1]), self._tally(self._cases.facts[-1])
        spell = self.latest.get(opponent, -1)
        if spell < 0 or self.change(self.tallies[:, spell], seen) > self.constancy(opponent):
            spell = self.latest[opponent] = len(self)
            self.tallies = np.append(self.tallies, seen[:, None], axis=1)
        else:
            self.tallies[:, spell] += seen
        self.of = np.append(self.of, spell)

    def _tally(self, facts: Doubles) -> Doubles:
        return _tally(self._scales.features(facts))

    def so_far(self, facts: Doubles) -> Doubles:
        """The tally of a match under way, in which what has not shown may yet."""
        return np.asarray(self._tally(facts) * ~np.isnan(facts[self._scales.column]))

    def means(self, tallies: Doubles) -> Doubles:
        """What each habit probably is: few matches leave it nearer to the usual 0."""
        return np.asarray(tallies[0] / (tallies[1] + 1 / self._clarity))

    def typical(self, spells: Ints) -> Doubles:
        """[spell, column]: the median or the commonest value of each fact that is a habit."""
        order = np.argsort(self.of, kind="stable")
        places = self.of[order].searchsorted(spells, "right")[:, None] - np.arange(
            1, tuning.TYPICAL + 1
        )
        matches = order[places.clip(0)]
        facts = self._cases.facts[matches]
        facts[(places < 0) | (self.of[matches] != spells[:, None])] = np.nan
        facts.sort(axis=1)
        middle = (~np.isnan(facts)).sum(axis=1) // 2
        commonest = (facts[:, :, None] == facts[:, None]).sum(axis=1).argmax(axis=1)
        chosen = np.where(self._is_number, middle, commonest)[:, None]
        return np.where(self.is_habit, np.take_along_axis(facts, chosen, axis=1)[:, 0], np.nan)

    def change(self, before: Doubles, after: Doubles) -> Doubles:
        """The evidence that two tallies are of different styles, which differ in some habits."""
        total, count = np.array([before, after, before + after]).swapaxes(0, 1)
        count = count * self._clarity + 1
        fit = (total**2 * self._clarity / self.noise / count - np.log(count)) / 2
        odds = np.exp(np.minimum(fit[0] + fit[1] - fit[2], tuning.MOST_SURPRISE))
        return np.asarray(np.log(tuning.ALTERED * odds + 1 - tuning.ALTERED) @ self.weight)

    def constancy(self, opponent: int | Ints) -> Doubles:
        """The evidence that a change needs: less in one who has changed often."""
        place = np.minimum(opponent, len(self._meetings) - 1)
        changes = self._changes[place] + tuning.CHANGING * tuning.MEETINGS_ASSUMED
        rate = changes / (self._meetings[place] + tuning.MEETINGS_ASSUMED)
        return np.asarray(np.maximum(np.log(1 / rate - 1), tuning.LEAST_CONSTANCY))

    def _joined(self, seen: Doubles, starts: Ints, opponents: Ints) -> Ints:
        """Where the spells start, once like neighbours are joined, the most alike first."""
        while len(starts) > 1:
            tallies, whose = np.add.reduceat(seen, starts, axis=1), opponents[starts]
            apart = self.change(tallies[:, :-1], tallies[:, 1:]) - self.constancy(whose[1:])
            apart[np.diff(whose) != 0] = np.inf
            apart[::2] += 1e-6  # Equal neighbours would wait for each other.
            around = np.concatenate([[np.inf], apart, [np.inf]])
            if not (joining := (apart < 0) & (apart <= around[:-2]) & (apart < around[2:])).any():
                break
            starts = starts[np.append(True, ~joining)]
        return starts


def _tally(features: Floats) -> Doubles:
    known = ~np.isnan(features)
    return np.array([np.where(known, features, 0), known], float)


def _noise(steps: Doubles) -> Doubles:
    squares = np.nansum(steps**2, axis=0, dtype=float) / 2 + tuning.PAIRS_ASSUMED / 3
    pairs = (~np.isnan(steps)).sum(axis=0) + tuning.PAIRS_ASSUMED
    return np.asarray((squares / pairs).clip(tuning.LEAST_NOISE, 0.99))


def _redundancy(steps: Doubles, columns: Ints) -> Doubles:
    """For each feature, the number of facts that wobble with it, and so tell the same."""
    steps = np.nan_to_num(steps)
    steps = steps / (np.linalg.norm(steps, axis=0) + 1e-9)
    shared = ((steps.T @ steps) ** 2 - 4 / (len(steps) + 1)).clip(0)
    return np.asarray(1 + (shared * (columns[:, None] != columns)).sum(axis=1))
