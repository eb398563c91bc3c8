"""One decision as it stands against one opponent: what each option on offer is worth now."""

from typing import NamedTuple

import numpy as np

from famml_core.arrays import Doubles, Ints
from famml_core.decisions import tuning
from famml_core.decisions.decision import Decision
from famml_core.decisions.evidence import chance
from famml_core.decisions.opponent import Accounts, Record
from famml_core.decisions.options import Offer
from famml_core.decisions.styles import strange
from famml_core.decisions.worth import paired


class Estimate(NamedTuple):
    """For each option on offer."""

    value: Doubles
    doubt: Doubles
    """The spread of the value."""
    shared: Doubles
    """The share of the doubt that is about other opponents too."""
    own: Doubles
    like: Doubles
    """The choices of it against this opponent, and against their like."""
    condition: int
    """Of the rule that counts most."""


class Outlook:
    """Recalls and weighs the choices once, so that a choice has little left to do."""

    def __init__(self, decision: Decision, opponent: int, facts: Doubles) -> None:
        self._decision, spells, whose = decision, decision.spells, decision.whose
        self.met = decision.last_meeting(opponent)
        self._spell, self._constancy = spells.latest.get(opponent, -1), spells.constancy(opponent)
        self._habits = spells.tallies[:, self._spell] * (self._spell >= 0)
        self._typical = spells.typical(np.array([self._spell]))[0]
        self._places = {each: place for place, each in enumerate(decision.labels)}

        theirs = np.flatnonzero(is_theirs := whose.opponent == opponent)
        older, latest = theirs[: -tuning.OWN_CHOICES], theirs[-tuning.OWN_CHOICES :]
        worth = decision.worth(np.delete(np.arange(len(is_theirs)), latest))
        # The last row is for an option that has never been chosen.
        chosen = np.arange(len(decision.labels) + 1)[:, None] == decision.trials.option
        self._own = chosen[:, theirs].sum(axis=1)
        self._like = (chosen & ~is_theirs) @ decision.style_traits[whose.spell]
        made = self._made(latest, older[whose.spell[older] == self._spell])
        self.accounts = Accounts(worth, decision.variances, *made)
        self._styles: dict[bytes, tuple[float, Doubles, Doubles, Doubles]] = {}
        self._offers: dict[Offer, tuple[Doubles, Ints]] = {}
        self._now = np.array([[self.met.option], [0], [self._spell]])
        self._style(facts)

    def estimate(self, offer: Offer, facts: Doubles, context: Doubles) -> Estimate:
        """`facts` are of the match so far, and `context` is all that is known at the choice."""
        decision, (stays, style, unknown, like) = self._decision, self._style(facts)
        moment, (options, option) = decision.situations.traits(context[None]), self._offer(offer)
        traits, (previous, age, spell) = paired(decision.traits(style, moment), options), self._now
        now = Record(traits, options, option, previous, age, spell, unknown, moment)
        value, doubt, shared = self.accounts.predict(now, stays)
        situation = np.where(np.isnan(context), self._typical, context)
        advice, condition = decision.guidelines.advice(situation, option)
        return Estimate(advice + value, doubt, shared, self._own[option], like[option], condition)

    def _style(self, facts: Doubles) -> tuple[float, Doubles, Doubles, Doubles]:
        """The chance that their spell goes on, their traits, how strange, and the like choices."""
        decision, spells = self._decision, self._decision.spells
        facts = np.where(decision.is_telling, facts, np.nan)
        if (key := facts.tobytes()) not in self._styles:
            seen = spells.so_far(facts)
            stays = float(chance(self._constancy - spells.change(self._habits, seen)))
            either = np.array([self._habits + seen, seen]).transpose(1, 0, 2)
            style = np.array([[stays, 1 - stays]]) @ decision.styles.traits(either)
            like = np.maximum(self._like @ style[0], 0)
            self._styles = {key: (stays, style, strange(style), like)}
        return self._styles[key]

    def _offer(self, offer: Offer) -> tuple[Doubles, Ints]:
        """The options' traits and places."""
        if offer not in self._offers:
            places = np.array([self._places.get(each, len(self._places)) for each in offer.labels])
            traits = self._decision.options.traits(offer.labels, offer.numbers)
            self._offers = {offer: (traits, places)}
        return self._offers[offer]

    def _made(self, latest: Ints, older: Ints) -> tuple[Record, Doubles, Doubles]:
        """A record with its gains and weights. The older choices count as one for each option."""
        decision, rows = self._decision, np.append(latest, older[::-1])
        option, credit, weight = decision.trials.only(rows)
        _, spell, previous, meeting = (each[rows] for each in decision.whose)
        group = np.append(np.arange(len(latest)), len(latest) + option[len(latest) :])
        first = np.sort(np.unique(group, return_index=True)[1])[: 2 * tuning.OWN_CHOICES]
        shares = (group[first, None] == group) * weight
        weight = shares.sum(axis=1)
        shares /= weight[:, None]
        styles, moments = decision.style_traits[spell], decision.moments[rows]
        options = decision.option_traits[option[first]]
        record = Record(
            paired(shares @ decision.traits(styles, moments), options),
            options,
            option[first],
            np.where(first < len(latest), previous[first], -2 - first),
            shares @ (self.met.number + 1 - meeting),
            spell[first],
            strange(styles[first]),
            shares @ moments,
        )
        return record, shares @ (credit - decision.advised[rows]), weight
