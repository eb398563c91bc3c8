"""One decision as it stands against one opponent: what each option on offer is worth now."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from famml_core.arrays import Doubles, Ints
from famml_core.decisions import tuning
from famml_core.decisions.opponent import Accounts, Prior, Record, accounts
from famml_core.decisions.options import Options
from famml_core.decisions.styles import Style

if TYPE_CHECKING:
    from famml_core.decisions.decision import Decision


class Estimate(NamedTuple):
    accounts: Accounts
    belief: Doubles
    """In each account."""
    value: Doubles
    own: Ints
    recalled: Doubles
    """For each option: its worth, the choices against this opponent, and those of like ones."""
    meetings: int
    condition: int
    """Of the rule that counts most."""


class Outlook:
    """Recalls the choices against like opponents once, so that a choice has little left to do."""

    def __init__(
        self, decision: "Decision", opponent: int, spell: int, style: Style, options: Options
    ) -> None:
        self._decision, self._options, count = decision, options, len(options)
        self._typical, self._met = decision.styles.typical(spell), decision.last_meeting(opponent)
        # The last place is for no option, and the last offer for an option that is not on offer.
        places = np.append(options.places(decision.labels, decision.numbers), count)
        offer, whose = places[decision.trials.option], decision.whose
        like = decision.likeness(spell, style)

        is_theirs = (whose.opponent == opponent) & (offer < count)
        theirs = np.flatnonzero(is_theirs)[-tuning.RECALLED // 8 :]
        others = np.flatnonzero(
            (like[whose.spell] > tuning.FAINTEST) & (offer < count) & ~is_theirs
        )
        rows = np.append(theirs, others[-tuning.RECALLED // 2 :])
        self._tried = np.bincount(offer[theirs], minlength=count)
        self._contexts, self._trials = decision.contexts[:, rows], decision.trials.only(rows)
        spells, group = np.unique(whose.spell[rows], return_inverse=True)
        self._cells, self._like = group * count + offer[rows], like[spells, None]
        # Many matches against one other opponent still show only that one.
        self._wear = (spells != spell)[:, None] * (
            tuning.OWN_SHARE * decision.signal / decision.noise
        )

        self._age = np.append(
            (self._met.number + 1 - whose.meeting[theirs]).clip(max=1000), [0] * count
        )
        self._offer = np.append(offer[theirs], np.arange(count))
        self._previous = places[np.append(whose.previous[theirs], [self._met.option] * count)]
        self._style = np.append(like[whose.spell[theirs]], np.ones(count))
        self._now = np.arange(len(theirs), len(theirs) + count)

        self._ruled = places[decision.guidelines.options]
        known = places[: len(decision.countered)]
        self._countered = np.zeros((count + 1, count + 1))
        self._countered[known[:, None], known] = decision.countered
        self._spread, self._identity = decision.signal * options.likeness, np.eye(count)

    def estimate(self, context: Doubles) -> Estimate:
        decision, count, made = self._decision, len(self._options), self._now[0]
        near = decision.situations.nearness(self._contexts, context)
        own = (self._age[:made] / (near[:made] + 1e-9)).argsort()[: tuning.OWN_CHOICES]
        weights = near * self._trials.weight
        weights[own] = 0
        weight, total = self._recall(weights)

        values, condition = decision.guidelines.values(
            np.where(np.isnan(context), self._typical, context)
        )
        ruled = np.full((2, count + 1), decision.guidelines.mean)
        ruled[:, self._ruled] = values
        anywhere, here = ruled[:, :count]
        doubt = np.linalg.solve(
            self._identity + self._spread * (weight / decision.noise), self._spread
        )
        prior = Prior(
            anywhere,
            here + doubt @ (total - weight * here) / decision.noise,
            doubt,
            self._countered,
            self._spread,
            decision.noise,
            decision.signal,
            decision.strength,
        )
        rows, bearing = np.concatenate([own, self._now]), np.ones(len(own) + count)
        bearing[: len(own)] = near[own]
        record = Record(
            self._offer[rows],
            self._previous[rows],
            self._age[rows],
            self._style[rows],
            bearing,
            self._trials.credit[own],
            self._trials.weight[own],
        )
        found = accounts(record, prior)
        belief = decision.common * np.exp(found.fit - found.fit.max())
        belief /= belief.sum()
        value = belief @ found.value
        return Estimate(found, belief, value, self._tried, weight, self._met.number, condition)

    def _recall(self, weights: Doubles) -> tuple[Doubles, Doubles]:
        """For each option, the weight of the like choices and the sum of their credit."""
        decision, shape = self._decision, (len(self._like), len(self._options))
        weight, total = (
            np.bincount(self._cells, each, shape[0] * shape[1]).reshape(shape)
            for each in (weights, weights * self._trials.credit)
        )
        share = self._like / (1 + weight * self._wear)
        counted = share * weight
        weights, totals = counted.sum(axis=0), (share * total).sum(axis=0)
        # An option is not worse for having been tried against the strong.
        usual = (totals + 2 * decision.guidelines.mean) / (weights + 2)
        surplus = total.sum(axis=1) - weight @ usual
        weakness = surplus / (weight.sum(axis=1) + decision.noise / decision.strength)
        return weights, totals - weakness @ counted
