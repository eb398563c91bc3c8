"""All that playback finds out about one decision."""

from typing import Any, NamedTuple

import numpy as np

from famml_core.arrays import Bools, Doubles, Ints
from famml_core.decisions import tuning
from famml_core.decisions.cases import Cases
from famml_core.decisions.evidence import Trials, chance, feature_evidence
from famml_core.decisions.guidelines import Condition, Guidelines, conditions
from famml_core.decisions.opponent import COUNTERING
from famml_core.decisions.options import Options
from famml_core.decisions.outlook import Outlook
from famml_core.decisions.scales import Scales
from famml_core.decisions.situations import Situations
from famml_core.decisions.styles import Style, Styles


class Meeting(NamedTuple):
    """The latest with one opponent."""

    option: int = -1
    previous: int = -1
    match: int = -1
    number: int = 0


class Whose(NamedTuple):
    """For each choice: whom it was against, what was chosen the match before, and which meeting."""

    opponent: Ints
    spell: Ints
    previous: Ints
    meeting: Ints


class Decision:
    """Made by playback of the cases. `extend` takes in later ones, on the scales found then."""

    def __init__(self, name: str, cases: Cases, styles: Styles, is_number: Bools) -> None:
        self._word, self._cases, self.styles = cases.word(name), cases, styles
        self.labels: list[str] = []
        """The options that have been chosen. An option is a place in this."""
        self.numbers: Doubles = np.empty(0)
        self._last: dict[int, Meeting] = {}
        rows = np.flatnonzero(cases.choices["decision"] == self._word)[-tuning.RECALLED :]
        choices, contexts = cases.choices[rows], cases.contexts[rows]
        self._rewards = _reward_range(choices["credit"][choices["rewarded"] > 0])
        self.trials, self.whose = self._read(rows)
        self._taken = len(cases.choices)
        self._outlook: tuple[Any, Any] = None, None
        self._judge_luck()
        finals = cases.facts[choices["match"]]
        known = ~np.isnan(contexts)
        self._is_telling = styles.is_habit & (
            (known & (contexts != finals)).sum(axis=0) <= 0.2 * known.sum(axis=0)
        )
        """A fact that is still growing at the choice says nothing yet of a style."""

        spells, places = np.unique(self.whose.spell, return_inverse=True)
        typical = np.array([*map(styles.typical, spells.tolist())])[places]
        self._weigh_habits(typical)
        self.situations = Situations(
            contexts, is_number, styles.is_fixed, self._unexplained(), self.signal
        )
        self.contexts = self.situations.features(contexts)
        self._find_guidelines(np.where(known, contexts, typical), is_number, choices["match"])
        self._judge_opponents(contexts)

    def extend(self) -> None:
        cases = self._cases
        rows = self._taken + np.flatnonzero(cases.choices["decision"][self._taken :] == self._word)
        self._taken, self._outlook = len(cases.choices), (None, None)
        if not len(rows):
            return
        trials, whose = self._read(rows)
        self.trials = self.trials.joined(trials)
        self.whose = Whose(*map(np.append, self.whose, whose))
        self.contexts = np.append(
            self.contexts, self.situations.features(cases.contexts[rows]), axis=1
        )
        for row, spell, option, credit in zip(rows, whose.spell, *trials[:2], strict=True):
            context = cases.contexts[row]
            situation = np.where(np.isnan(context), self.styles.typical(spell), context)
            self.guidelines.reinforce(
                situation, option, credit, cases.ids[cases.choices["match"][row]]
            )

    def outlook(self, opponent: int, facts: Doubles, options: Options) -> Outlook:
        """Against an opponent who has shown these facts so far. The latest is kept."""
        facts = np.where(self._is_telling, facts, np.nan)
        if (key := (opponent, facts.tobytes(), options)) != self._outlook[0]:
            expected = self.styles.expected(opponent, facts)
            self._outlook = key, Outlook(self, opponent, *expected, options)
        outlook: Outlook = self._outlook[1]
        return outlook

    def last_meeting(self, opponent: int) -> Meeting:
        return self._last.get(opponent, Meeting())

    def likeness(self, spell: int, style: Style) -> Doubles:
        """Of each spell to a style."""
        known = self._habits[style.seen[self._habits] > 0][: tuning.FEATURES]
        found = self._habit_evidence[known]
        relevance = chance(found - tuning.RIVALRY * found.max(initial=0)).clip(max=0.99)
        like = np.zeros(len(self.styles))
        spells = np.arange(len(like))[-tuning.SPELLS_RECALLED :]
        like[spells] = self.styles.likeness(style, spells, known, relevance)
        if spell >= 0:
            like[spell] = 1
        return like

    def _read(self, rows: Ints) -> tuple[Trials, Whose]:
        cases, choices, whose, options = self._cases, self._cases.choices[rows], [], []
        places = {each: place for place, each in enumerate(self.labels)}
        for match, word, number in choices[["match", "option", "number"]].tolist():
            if (option := places.setdefault(cases.words[word], len(places))) == len(self.labels):
                self.labels.append(cases.words[word])
                self.numbers = np.append(self.numbers, number)
            opponent = int(cases.opponents[match])
            last, previous, latest, meeting = self._last.get(opponent, Meeting())
            if match != latest:
                previous, meeting = last, meeting + 1
            self._last[opponent] = Meeting(option, previous, match, meeting)
            whose.append((opponent, self.styles.spells[match], previous, meeting))
            options.append(option)
        rewarded, (low, high) = choices["rewarded"] > 0, self._rewards
        scaled = ((choices["credit"] - low) / (high - low)).clip(0, 1)
        # The choices that one result credits share it.
        match = choices["match"] - choices["match"][0]
        weight = np.where(rewarded, 1, 1 / np.bincount(match, ~rewarded)[match].clip(1))
        credit = np.where(rewarded, scaled, choices["credit"])
        return Trials(np.array(options), credit, weight), Whose(*np.array(whose).T.copy())

    def _judge_luck(self) -> None:
        """Split the variance of credit into luck and signal, by how one choice's results differ."""
        option, credit, _ = self.trials
        variance = (len(credit) * credit.var() + 0.5) / (len(credit) + 2)
        cells, cell, count = np.unique(
            self.whose.spell * len(self.labels) + option, return_inverse=True, return_counts=True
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

    def _weigh_habits(self, typical: Doubles) -> None:
        styles = self.styles
        found = (
            feature_evidence(styles.scales, typical, self.trials, self.signal) + tuning.STYLE_FACT
        )
        self._habit_evidence = found + styles.agreement().clip(-tuning.AGREEMENT, tuning.AGREEMENT)
        ranked = np.argsort(-chance(self._habit_evidence) * styles.steady, kind="stable")
        self._habits = ranked[styles.steady[ranked] > tuning.HABIT / 2]

    def _unexplained(self) -> Trials:
        """The trials, less what is usual for their option in their spell."""
        option, credit, weight = self.trials
        cell = np.unique(self.whose.spell * len(self.labels) + option, return_inverse=True)[1]
        usual = np.bincount(option, credit) / np.bincount(option)
        rest = credit - usual[option]
        own = np.bincount(cell, rest) / (np.bincount(cell) + self.noise / self.signal / 2)
        return Trials(option, rest - own[cell], weight)

    def _find_guidelines(self, situations: Doubles, is_number: Bools, matches: Ints) -> None:
        scales, trials = Scales(situations, is_number), self.trials
        found = np.full(len(is_number), -np.inf)
        features = np.where(
            scales.is_presence, -np.inf, feature_evidence(scales, situations, trials, self.signal)
        )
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
        self.common, self.countered = assumed, repeating
        opponents, spells, previous, meeting = self.whose
        latest = {opponents[row]: row for row in np.flatnonzero(meeting > 2)}
        rows = sorted(latest.values())[-tuning.OPPONENTS_JUDGED :]
        pairs = zip(self.labels[:count], self.numbers[:count].tolist(), strict=True)
        options = Options([label if number != number else number for label, number in pairs])
        fits = np.empty((len(rows), len(assumed)))
        for place, row in enumerate(rows):
            outlook = Outlook(
                self, opponents[row], spells[row], self.styles.style(spells[row]), options
            )
            fit = outlook.estimate(contexts[row]).accounts.fit
            fits[place] = np.exp(fit - fit.max())
        for _ in range(10):
            beliefs = fits * self.common / (fits @ self.common)[:, None]
            common = beliefs.sum(axis=0) + tuning.ACCOUNTS_ASSUMED * assumed
            self.common = common / common.sum()

        countering = np.zeros(opponents.max() + 1)
        countering[opponents[rows]] = beliefs[:, COUNTERING]
        option, credit, weight = self.trials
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
        self.countered = repeating + gain.reshape(count, count)


def _reward_range(rewards: Doubles) -> tuple[float, float]:
    """Rewards from 0 to 1 are taken as they are, and others are laid over that range."""
    if ((rewards >= 0) & (rewards <= 1)).all():
        return 0, 1
    for tail in 0.05, 0:
        low, high = np.quantile(rewards, [tail, 1 - tail]).tolist()
        if low < high:
            return low, high
    return low - abs(low), high + abs(high)
