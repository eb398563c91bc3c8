"""All that is known of one decision, and what it says each option is worth now."""

import math
from typing import NamedTuple

import numpy as np

from famml_core.arrays import Bools, Doubles, Ints
from famml_core.decisions import tuning
from famml_core.decisions.cases import Cases
from famml_core.decisions.evidence import Trials, chance, evidence, pooled
from famml_core.decisions.guidelines import Condition, Guidelines, conditions
from famml_core.decisions.opponent import COUNTERING, Accounts, Prior, Record, accounts
from famml_core.decisions.options import Options
from famml_core.decisions.scales import Scales
from famml_core.decisions.styles import Style, Styles


class Meeting(NamedTuple):
    """The latest with one opponent."""

    option: int = -1
    previous: int = -1
    match: int = -1
    number: int = 0
    suspicion: float = 0.0
    """The evidence that their style changes when our choice does."""


class Cue(NamedTuple):
    opponent: int
    spell: int
    style: Style
    context: Doubles
    previous: int
    """The option of the last match against them, or -1."""


class Estimate(NamedTuple):
    accounts: Accounts
    belief: Doubles
    """In each account."""
    own: Ints
    recalled: Doubles
    """For each option: the choices against this opponent, and the weight of the like ones."""
    meetings: int
    condition: int


class Decision:
    """Made by playback of the cases. `extend` takes in later ones, on the scales found then."""

    def __init__(self, name: str, cases: Cases, styles: Styles, is_number: Bools) -> None:
        self._word, self._cases, self._styles = cases.word(name), cases, styles
        self.labels: list[str] = []
        """The options that have been chosen. An option is a place in this."""
        self._numbers: Doubles = np.empty(0)
        self._last: dict[int, Meeting] = {}
        rows = np.flatnonzero(cases.choices["decision"] == self._word)[-tuning.RECALLED :]
        choices, contexts = cases.choices[rows], cases.contexts[rows]
        self._rewards = _reward_range(choices["credit"][choices["rewarded"] > 0])
        self._trials, self._whose = self._read(rows)
        self._taken = len(cases.choices)
        self._judge_luck()
        finals = cases.facts[choices["match"]]
        known = ~np.isnan(contexts)
        self._is_final = (known & (contexts != finals)).sum(axis=0) <= 0.2 * known.sum(axis=0)
        """A fact that is still growing at the choice says nothing yet of a style."""

        spells, places = np.unique(self._whose[1], return_inverse=True)
        typical = np.array([*map(styles.typical, spells.tolist())])[places]
        self._weigh_habits(typical)
        self._weigh_context(contexts, is_number, self._unexplained())
        self._find_guidelines(np.where(known, contexts, typical), is_number, choices["match"])
        self._judge_opponents(contexts)

    def extend(self) -> None:
        cases = self._cases
        rows = self._taken + np.flatnonzero(cases.choices["decision"][self._taken :] == self._word)
        self._taken = len(cases.choices)
        if not len(rows):
            return
        trials, whose = self._read(rows)
        self._trials = Trials(*map(np.append, self._trials, trials))
        self._whose = np.append(self._whose, whose, axis=1)
        self._contexts = np.append(self._contexts, self._features(cases.contexts[rows]).T, axis=1)
        for row, spell, option, credit in zip(rows, whose[1], *trials[:2], strict=True):
            situation = self._situation(cases.contexts[row], spell)
            self.guidelines.reinforce(
                situation, option, credit, cases.ids[cases.choices["match"][row]]
            )

    def cue(self, opponent: int, facts: Doubles, context: Doubles) -> Cue:
        spell, style = self._styles.expected(opponent, np.where(self._is_final, facts, np.nan))
        return Cue(opponent, spell, style, context, self._last.get(opponent, Meeting()).option)

    def estimate(self, cue: Cue, options: Options, places: Ints | None = None) -> Estimate:
        count = len(options)
        places = self._places(options) if places is None else places
        offer, (opponents, spells, previous, meeting) = places[self._trials.option], self._whose
        context = self._nearness(cue.context)
        like = self._likeness(cue)

        theirs = np.flatnonzero((opponents == cue.opponent) & (offer < count))
        *_, meetings, suspicion = self._last.get(cue.opponent, Meeting())
        age = meetings + 1 - meeting[theirs]
        nearest = np.argsort(np.log(age) - np.log(context[theirs] + 1e-9))[: tuning.OWN_CHOICES]
        own = theirs[nearest]
        weights = context * self._trials.weight
        weights[own] = 0
        weight, total = self._recall(like, offer, weights, count, cue.spell)

        situation = self._situation(cue.context, cue.spell)
        *values, condition = self.guidelines.values(situation)
        anywhere, here = ruled = np.full((2, count + 1), self.guidelines.mean)
        ruled[:, places[self.guidelines.options]] = values
        anywhere, here = anywhere[:count], here[:count]
        spread = self.signal * options.likeness
        doubt = np.linalg.solve(np.eye(count) + spread * weight / self.noise, spread)
        recalled = here + doubt @ (total - weight * here) / self.noise
        countered = np.zeros((count + 1, count + 1))
        countered[places[: len(self._countered), None], places[: len(self._countered)]] = (
            self._countered
        )
        countered = countered[:, :count] + anywhere
        prior = Prior(
            anywhere,
            recalled,
            doubt,
            countered,
            options.likeness,
            self.noise,
            self.signal,
            self.strength,
        )
        now = np.ones(count)
        record = Record(
            np.append(offer[own], np.arange(count)),
            places[np.append(previous[own], [cue.previous] * count)],
            np.append(age[nearest].clip(max=1000), 0 * now),
            np.append(like[spells[own]], now),
            np.append(context[own], now),
            self._trials.credit[own],
            self._trials.weight[own],
        )
        found = accounts(record, prior)
        found.fit[COUNTERING] += suspicion
        belief = self._common * np.exp(found.fit - found.fit.max())
        tried = np.bincount(offer[theirs], minlength=count)
        return Estimate(found, belief / belief.sum(), tried, weight, meetings, condition)

    def _recall(
        self, like: Doubles, offer: Ints, weights: Doubles, count: int, spell: int
    ) -> tuple[Doubles, Doubles]:
        """For each option, the weight of the like choices and the sum of their credit."""
        cells, size = self._whose[1] * (count + 1) + offer, len(like) * (count + 1)
        weight, total = (
            np.bincount(cells, each, size).reshape(len(like), -1)[:, :count]
            for each in (weights, weights * self._trials.credit)
        )
        # Many matches against one other opponent still show only that one.
        share = like[:, None] / (1 + weight * (tuning.OWN_SHARE * self.signal / self.noise))
        if spell >= 0:
            share[spell] = 1
        weights, totals = (share * weight).sum(axis=0), (share * total).sum(axis=0)
        # An option is not worse for having been tried against the strong.
        usual = (totals + 2 * self.guidelines.mean) / (weights + 2)
        weakness = (total.sum(axis=1) - weight @ usual) / (
            weight.sum(axis=1) + self.noise / self.strength
        )
        return weights, totals - weakness @ (share * weight)

    def _nearness(self, context: Doubles) -> Doubles:
        """Of each choice's situation to this one, by the facts that matter and are known."""
        if not len(self._compared):
            return np.ones(self._contexts.shape[1])
        features = self._scales.features(context)[self._compared]
        known = ~np.isnan(features)
        distance = self._contexts[known] - features[known, None]
        return np.exp(-self._context_weights[known] @ (distance * distance)).astype(float)

    def _likeness(self, cue: Cue) -> Doubles:
        """Of each spell to the cue's style."""
        known = self._habits[cue.style.count[self._habits] > 0][: tuning.FEATURES]
        found = self._habit_evidence[known]
        relevance = chance(found - tuning.RIVALRY * found.max(initial=0)).clip(max=0.99)
        like = np.zeros(len(self._styles))
        spells = np.arange(len(like))[-tuning.SPELLS_RECALLED :]
        like[spells] = self._styles.likeness(cue.style, spells, known, relevance)
        if cue.spell >= 0:
            like[cue.spell] = 1
        return like

    def _places(self, options: Options) -> Ints:
        """The offer that each option counts for, and last, for no option, `len(options)`."""
        return np.append(options.places(self.labels, self._numbers), len(options))

    def _read(self, rows: Ints) -> tuple[Trials, Ints]:
        """Some choices, and for each its opponent, spell, previous option and meeting."""
        cases, choices, whose, options = self._cases, self._cases.choices[rows], [], []
        places = {each: place for place, each in enumerate(self.labels)}
        for match, word, number in choices[["match", "option", "number"]].tolist():
            if (option := places.setdefault(cases.words[word], len(places))) == len(self.labels):
                self.labels.append(cases.words[word])
                self._numbers = np.append(self._numbers, number)
            opponent = int(cases.opponents[match])
            last, previous, latest, meeting, suspicion = self._last.get(opponent, Meeting())
            if match != latest:
                if last != previous:
                    suspicion = _suspected(suspicion, self._styles.changes[match])
                previous, meeting = last, meeting + 1
            self._last[opponent] = Meeting(option, previous, match, meeting, suspicion)
            whose.append((opponent, self._styles.spells[match], previous, meeting))
            options.append(option)
        rewarded, (low, high) = choices["rewarded"] > 0, self._rewards
        scaled = ((choices["credit"] - low) / (high - low)).clip(0, 1)
        # The choices that one result credits share it.
        match = choices["match"] - choices["match"][0]
        weight = np.where(rewarded, 1, 1 / np.bincount(match, ~rewarded)[match].clip(1))
        credit = np.where(rewarded, scaled, choices["credit"])
        return Trials(np.array(options), credit, weight), np.array(whose).T.copy()

    def _judge_luck(self) -> None:
        """Split the variance of credit into luck and signal, by how one choice's results differ."""
        option, credit, _ = self._trials
        variance = (len(credit) * credit.var() + 0.5) / (len(credit) + 2)
        cells, cell, count = np.unique(
            self._whose[1] * len(self.labels) + option, return_inverse=True, return_counts=True
        )
        within = ((credit - (np.bincount(cell, credit) / count)[cell]) ** 2).sum()
        assumed = tuning.NOISE_ASSUMED
        self.noise = (within + assumed * tuning.NOISE * variance) / (
            len(cell) - len(count) + assumed
        )
        # What the results of different options against one opponent have in common is strength.
        gains = np.bincount(cell, credit - credit.mean()) / count
        spell = cells // len(self.labels)
        common = (np.bincount(spell, gains) ** 2).sum() - (gains**2).sum()
        pairs = (np.bincount(spell) ** 2).sum() - len(spell)
        self.strength = max(common / (pairs + assumed), 0) + tuning.STRENGTH * variance
        self.signal = max(variance - self.noise - self.strength, tuning.LEAST_SIGNAL * variance)

    def _evidence(self, scales: Scales, table: Doubles, trials: Trials) -> Doubles:
        """For each feature, that it bears on the decision."""
        known = ~np.isnan(table[:, scales.tested]) | scales.is_presence[scales.feature]
        found = evidence(trials, scales.passed(table), known, self.signal)
        return pooled(found, scales.feature, len(scales.column))

    def _weigh_habits(self, typical: Doubles) -> None:
        styles = self._styles
        found = self._evidence(styles.scales, typical, self._trials) + tuning.STYLE_FACT
        self._habit_evidence = found + styles.agreement().clip(-tuning.AGREEMENT, tuning.AGREEMENT)
        ranked = np.argsort(-chance(self._habit_evidence) * styles.steady, kind="stable")
        self._habits = ranked[styles.steady[ranked] > tuning.HABIT / 2]

    def _unexplained(self) -> Trials:
        """The trials, less what is usual for their option in their spell."""
        option, credit, weight = self._trials
        cell = np.unique(self._whose[1] * len(self.labels) + option, return_inverse=True)[1]
        usual = np.bincount(option, credit) / np.bincount(option)
        rest = credit - usual[option]
        own = np.bincount(cell, rest) / (np.bincount(cell) + self.noise / self.signal / 2)
        return Trials(option, rest - own[cell], weight)

    def _weigh_context(self, contexts: Doubles, is_number: Bools, trials: Trials) -> None:
        scales = self._scales = Scales(contexts, is_number)
        found = self._evidence(scales, contexts, trials)
        found[
            self._styles.is_fixed[scales.column] & ~np.isnan(contexts).any(axis=0)[scales.column]
        ] = -np.inf
        relevance = chance(found - tuning.RIVALRY * found.max(initial=0) + tuning.CONTEXT_FACT)
        ranked = np.argsort(-relevance, kind="stable")[: tuning.CONTEXT_FEATURES]
        self._compared = ranked[relevance[ranked] > 0.05]
        relevance = relevance[self._compared]
        # The surer a fact, the finer the distinctions that it can bear.
        fineness = np.sqrt(1 + found[self._compared].clip(0) / 4)
        weights = tuning.CONTEXT_SHARPNESS * relevance * fineness / max(relevance.sum(), 1) ** 0.5
        self._context_weights = weights.astype(np.float32)
        self._contexts = self._features(contexts).T.copy()

    def _features(self, contexts: Doubles) -> Doubles:
        features = self._scales.features(contexts)[..., self._compared]
        return np.where(np.isnan(features), 0, features)

    def _situation(self, context: Doubles, spell: int) -> Doubles:
        return np.where(np.isnan(context), self._styles.typical(spell), context)

    def _find_guidelines(self, situations: Doubles, is_number: Bools, matches: Ints) -> None:
        scales, trials = Scales(situations, is_number), self._trials
        found = np.full(len(is_number), -np.inf)
        features = np.where(scales.is_presence, -np.inf, self._evidence(scales, situations, trials))
        np.maximum.at(found, scales.column, features)
        ranked = np.argsort(-found, kind="stable").tolist()
        ruled = [
            Condition(column, values, found[column])
            for column in ranked[: tuning.FACTS_RULED]
            if found[column] > max(tuning.RULE_EVIDENCE, tuning.RULE_SHARE * found.max())
            for values in conditions(scales, situations, trials, column, self.signal)
        ]
        ids = [self._cases.ids[match] for match in matches.tolist()]
        self.guidelines = Guidelines(self._cases, ruled, situations, trials, ids)

    def _judge_opponents(self, contexts: Doubles) -> None:
        """How common each account of an opponent is, and what has worked against countering."""
        count, assumed = min(len(self.labels), tuning.OPTIONS_RULED), np.array(tuning.ACCOUNTS)
        repeating = -tuning.REPEATING * self.signal**0.5 * np.eye(count)
        self._common, self._countered = assumed, repeating
        opponents, spells, previous, meeting = self._whose
        latest = {opponents[row]: row for row in np.flatnonzero(meeting > 2)}
        rows = sorted(latest.values())[-tuning.OPPONENTS_JUDGED :]
        pairs = zip(self.labels[:count], self._numbers[:count].tolist(), strict=True)
        options = Options([label if number != number else number for label, number in pairs])
        places, fits = self._places(options), np.empty((len(rows), len(assumed)))
        for place, row in enumerate(rows):
            cue = Cue(
                opponents[row], spells[row], self._styles.style(spells[row]), contexts[row], -1
            )
            fit = self.estimate(cue, options, places).accounts.fit
            fits[place] = np.exp(fit - fit.max())
        for _ in range(10):
            beliefs = fits * self._common / (fits @ self._common)[:, None]
            common = beliefs.sum(axis=0) + tuning.ACCOUNTS_ASSUMED * assumed
            self._common = common / common.sum()

        countering = np.zeros(opponents.max() + 1)
        countering[opponents[rows]] = beliefs[:, COUNTERING]
        option, credit, weight = self._trials
        weight = (
            weight
            * countering[opponents]
            * (previous >= 0)
            * (np.maximum(previous, option) < count)
        )
        cell = (previous * count + option).clip(0, count**2 - 1)
        rest = credit - self.guidelines.mean - repeating.ravel()[cell]
        gain = np.bincount(cell, weight * rest, count**2)
        gain = gain / (np.bincount(cell, weight, count**2) + self.noise / self.signal)
        self._countered = repeating + gain.reshape(count, count)


def _suspected(suspicion: float, change: float) -> float:
    """The suspicion after a match that followed a switch of ours, with its evidence of a change."""
    odds = math.exp(min(change, 20)) - 1
    suspicion += math.log((1 + tuning.ANSWERING * odds) / (1 + tuning.CHANGING * odds))
    return min(max(suspicion, tuning.INNOCENCE), 6)


def _reward_range(rewards: Doubles) -> tuple[float, float]:
    """Rewards from 0 to 1 are taken as they are, and others are laid over that range."""
    if ((rewards >= 0) & (rewards <= 1)).all():
        return 0, 1
    for tail in 0.05, 0:
        low, high = np.quantile(rewards, [tail, 1 - tail]).tolist()
        if low < high:
            return low, high
    return low - abs(low), high + abs(high)
