"""Sightings as evidence: how likely they are, for each timing and each amount of a type."""

import math

import numpy as np

from famml_bots.sc2.knowledge.fog.links import SURE, Links
from famml_bots.sc2.knowledge.fog.predicates import AMOUNTS, SECONDS
from famml_core.arrays import Doubles, Ints

MOST_COVERED = 0.6
"""However much has been seen, no more than this share of the opponent's things is taken as seen."""
DOUBT = 0.005
"""What is left to a timing or an amount that the sightings speak against."""
FRESH_SECONDS = 30

TIMES = SECONDS.grid()
_COUNTS = np.arange(60)
_WAYS = np.array([[math.comb(made, seen) for made in _COUNTS] for seen in _COUNTS], np.float64)
_AMOUNT_OF = np.eye(len(AMOUNTS))[np.searchsorted(AMOUNTS, _COUNTS, "right") - 1]
_SPREAD = _AMOUNT_OF / np.maximum(_COUNTS, 1)[:, None]
_SPREAD /= _SPREAD.sum(axis=0)
"""[count, amount]: how an amount is spread over its counts, the smaller being likelier."""


class Sight:
    """The more has been seen, beside what players usually have, the more an absence says.

    `counts` is [moment, type, game]. `typical` weighs the matchup's games at each moment, and
    `prior` all of them.
    """

    def __init__(self, counts: Ints, typical: Doubles, prior: Doubles, links: Links) -> None:
        things, owners = (np.einsum("mtg,mg->mt", each, typical) for each in (counts, counts > 0))
        self._usual = (things + 1) / (owners + 1)
        self._expected = things / typical.sum(axis=1, keepdims=True)
        family = links.needs | (links.follows > SURE) | np.eye(len(links.needs), dtype=bool)
        both = np.stack([counts, family.T.astype(np.float32) @ counts], axis=1)
        self._counts = both.clip(1, _COUNTS[-1]).astype(np.int8)
        """[moment, 2, type, game]: the type alone, and with all that it leads to."""
        self._owners = ((counts > 0) * prior[:, None] + 1e-12).astype(np.float32)

    def likelihoods(
        self, sightings: Ints, earliest: Doubles, at: float, moment: int
    ) -> tuple[Doubles, Doubles]:
        """[type, second] for when the first was made, and [type, amount]."""
        usual, seen = self._usual[moment], sightings > 0
        # A swarm of one type at our gate shows little of the rest, so numerous types count less.
        met, all_of = np.array([sightings.clip(max=usual), self._expected[moment]]) @ usual**-0.5
        missed = 1 - min(met / (all_of + 1), MOST_COVERED)
        all_missed = missed**_COUNTS
        # To miss a Spire is also to miss its Mutalisks.
        alone, with_family = (all_missed.take(self._counts[moment]) * self._owners[moment]).sum(2)
        family_missed = with_family / alone

        began = 1 - np.outer(1 - missed**usual * family_missed, TIMES.mark((0, at)))
        # The longer a type has been there, the less likely is any one second of sighting it.
        age = FRESH_SECONDS + np.abs(at - TIMES.points)
        began[seen] = (earliest[seen, None] + 5 >= TIMES.points) + DOUBT
        began[seen] *= age ** (-1 / sightings[seen, None])

        # Binomial in the count, up to a factor that is the same for all counts.
        amounts = _WAYS[sightings.clip(max=_COUNTS[-1])] * all_missed @ _SPREAD
        amounts = amounts / amounts.max(axis=1, keepdims=True) + DOUBT
        # Past games already tie a structure to its family in part.
        amounts[~seen, 1:] *= np.sqrt(family_missed[~seen, None])
        return began, amounts
