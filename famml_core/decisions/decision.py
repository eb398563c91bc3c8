"""All that playback finds out about one decision."""

from typing import NamedTuple

import numpy as np

from famml_core.arrays import Bools, Doubles, Ints
from famml_core.decisions import tuning
from famml_core.decisions.cases import Cases
from famml_core.decisions.evidence import Trials, feature_evidence
from famml_core.decisions.guidelines import Guidelines, conditions
from famml_core.decisions.options import Options
from famml_core.decisions.situations import Situations
from famml_core.decisions.spells import Spells
from famml_core.decisions.styles import Styles, strange
from famml_core.decisions.worth import (
    ANYWHERE,
    JOINT,
    OWN,
    SITUATION,
    STYLE,
    Recalled,
    Variances,
    Worth,
)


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

    def __init__(self, name: str, cases: Cases, spells: Spells, is_number: Bools) -> None:
        self._word, self._cases, self.spells = cases.word(name), cases, spells
        self.labels: list[str] = []
        """The options that have been chosen. An option is a place in this."""
        self._numbers: Doubles = np.empty(0)
        self._last: dict[int, Meeting] = {}
        rows = np.flatnonzero(cases.choices["decision"] == self._word)[-tuning.RECALLED :]
        choices, contexts = cases.choices[rows], cases.contexts[rows]
        self._rewards = _reward_range(choices["credit"][choices["rewarded"] > 0])
        self._taken, (self.trials, self.whose) = len(cases.choices), self._read(rows)
        self._place_options()
        known = ~np.isnan(contexts)
        grew = known & (contexts != cases.facts[choices["match"]])
        self.is_telling = grew.sum(axis=0) <= tuning.GROWING * known.sum(axis=0)
        """A fact that is still growing at the choice says nothing yet of a style."""

        count, assumed = len(rows), tuning.EVEN_ASSUMED
        self._variance = (count * self.trials.credit.var() + assumed / 4) / (count + assumed)
        self.variances = Variances.assumed(self._variance, tuning.LUCK * self._variance, 0)
        self._apart, self._is_joint, self.advised = 0.0, False, np.full(count, 0.5)
        self.style_traits, self.moments = np.empty((len(spells), 0)), np.empty((count, 0))
        """[spell, trait], and [choice, trait] of its situation."""
        self._refit()

        met, places = np.unique(self.whose.spell, return_inverse=True)
        typical, signal = spells.typical(met)[places], self.variances.signal
        found = feature_evidence(spells.scales, typical, self._pooled(), signal)
        self.styles = Styles(spells, met, found[spells.habits])
        self.style_traits = self.styles.traits(spells.tallies)
        self._judge_styles()
        unexplained = self.trials._replace(credit=self._refit().residuals())
        signal = tuning.CONTEXT_SIGNAL * self._variance
        self.situations = Situations(contexts, is_number, spells.is_fixed, unexplained, signal)
        self.moments, self._is_joint = self.situations.traits(contexts), self.situations.is_sure
        for _ in range(tuning.FITTINGS if self._is_joint else 1):
            worth = self._refit()
        self._find_rules(worth, np.where(known, contexts, typical), is_number, choices["match"])

    def extend(self) -> None:
        """Take in the latest match of the cases."""
        cases, spell = self._cases, int(self.spells.of[-1])
        rows = self._taken + np.flatnonzero(cases.choices["decision"][self._taken :] == self._word)
        self._taken, known = len(cases.choices), len(self.labels)
        traits = self.styles.traits(self.spells.tallies[:, [spell]])
        before = self.style_traits
        self.style_traits = np.vstack([before[:spell], traits, before[spell + 1 :]])
        if not len(rows):
            return
        trials, whose = self._read(rows)
        self.trials = self.trials.joined(trials)
        self.whose = Whose(*map(np.append, self.whose, whose))
        self.moments = np.vstack([self.moments, self.situations.traits(cases.contexts[rows])])
        if len(self.labels) > known:
            self._place_options()
        typical = self.spells.typical(np.array([spell]))[0]
        for context, option, credit in zip(cases.contexts[rows], *trials[:2], strict=True):
            situation = np.where(np.isnan(context), typical, context)
            self.guidelines.reinforce(situation, option, credit, cases.ids[-1])
        self.advised = self.guidelines.advised(self.trials.option)

    def last_meeting(self, opponent: int) -> Meeting:
        return self._last.get(opponent, Meeting())

    def traits(self, styles: Doubles, moments: Doubles) -> Doubles:
        """[choice, trait], from those of its style and of its situation."""
        traits = [np.ones((len(styles), 1)), styles, moments]
        if self._is_joint:
            others = styles[:, : tuning.JOINT_TRAITS], moments[:, 1 : tuning.JOINT_TRAITS]
            traits += [moments[:, :1] * each for each in others]
        return np.concatenate(traits, axis=1)

    def worth(self, rows: Ints) -> Worth:
        """What these choices say."""
        spells, places = np.unique(self.whose.spell[rows], return_inverse=True)
        styles, (option, credit, weight) = self.style_traits[spells], self.trials.only(rows)
        traits = self.traits(styles[places], self.moments[rows])
        sizes = [1, styles.shape[1], self.moments.shape[1]]
        sizes.append(traits.shape[1] - sum(sizes))
        parts = np.repeat([ANYWHERE, STYLE, SITUATION, JOINT], sizes)
        choices = traits, places, option, credit - self.advised[rows], weight
        return Worth(Recalled(*choices, parts, self.option_traits, strange(styles)), self.variances)

    def _refit(self) -> Worth:
        worth = self.worth(np.arange(len(self.moments)))
        self.variances = worth.variances(self._variance, self._apart)
        return worth

    def _judge_styles(self) -> None:
        """How far those who look alike are alike: each answer counts by how well it fits."""
        fits, luck = [], self.variances.luck
        for apart in tuning.APART:
            self.variances = Variances.assumed(self._variance, luck, apart)
            fits.append(self.worth(np.arange(len(self.moments))).fit())
        belief = np.exp(np.array(fits) - max(fits)) * tuning.APART_CHANCES
        self._apart = float(belief @ tuning.APART / belief.sum())
        self.variances = Variances.assumed(self._variance, luck, self._apart)

    def _find_rules(
        self, worth: Worth, situations: Doubles, is_number: Bools, matches: Ints
    ) -> None:
        """The conditions come from the model, which has a view of the options not taken too."""
        options, trials = self._commonest()[: tuning.OPTIONS_RULED], self.trials
        values = worth.values(options) * trials.weight[:, None]
        least = (tuning.RULE_GAIN * trials.weight.sum() + tuning.RULE_LEAST) * self._variance**0.5
        found = conditions(situations, is_number, values, least)
        ids = [self._cases.ids[match] for match in matches.tolist()]
        self.guidelines = Guidelines(found, options, situations, trials, ids)
        self.advised = self.guidelines.advised(trials.option)

    def _commonest(self) -> Ints:
        return np.argsort(-np.bincount(self.trials.option), kind="stable")

    def _pooled(self) -> Trials:
        """The trials, weighed so that many against one opponent still show only that one."""
        trials, parts = self.trials, self.variances.parts
        pairs = self.whose.spell * len(self.labels) + trials.option
        cell = np.unique(pairs, return_inverse=True)[1]
        repeats = (np.bincount(cell, trials.weight)[cell] - 1).clip(0)
        own = parts[OWN].sum() + tuning.WEAR * parts[STYLE, 0]
        wear = 1 + repeats * own / (own + self.variances.luck)
        return trials._replace(weight=trials.weight / wear)

    def _place_options(self) -> None:
        order = self._commonest()
        self.options = Options([self.labels[each] for each in order], self._numbers[order])
        self.option_traits = self.options.traits(self.labels, self._numbers)

    def _read(self, rows: Ints) -> tuple[Trials, Whose]:
        cases, choices, whose, options = self._cases, self._cases.choices[rows], [], []
        places = {each: place for place, each in enumerate(self.labels)}
        for match, word, number in choices[["match", "option", "number"]].tolist():
            if (option := places.setdefault(cases.words[word], len(places))) == len(self.labels):
                self.labels.append(cases.words[word])
                self._numbers = np.append(self._numbers, number)
            opponent = int(cases.opponents[match])
            last, previous, latest, meeting = self._last.get(opponent, Meeting())
            if match != latest:
                previous, meeting = last, meeting + 1
            self._last[opponent] = Meeting(option, previous, match, meeting)
            whose.append((opponent, self.spells.of[match], previous, meeting))
            options.append(option)
        rewarded, (low, high) = choices["rewarded"] > 0, self._rewards
        scaled = ((choices["credit"] - low) / (high - low)).clip(0, 1)
        # The choices that one result credits share it.
        match = choices["match"] - choices["match"][0]
        weight = np.where(rewarded, 1, 1 / np.bincount(match, ~rewarded)[match].clip(1))
        credit = np.where(rewarded, scaled, choices["credit"])
        return Trials(np.array(options), credit, weight), Whose(*np.array(whose).T.copy())


def _reward_range(rewards: Doubles) -> tuple[float, float]:
    """Rewards from 0 to 1 are taken as they are, and others are laid over that range."""
    if ((rewards >= 0) & (rewards <= 1)).all():
        return 0, 1
    for tail in 0.05, 0:
        low, high = np.quantile(rewards, [tail, 1 - tail]).tolist()
        if low < high:
            return low, high
    return low - abs(low), high + abs(high)
