"""Lays a cue along every remembered episode at once, to see where it fits."""

from collections.abc import Sequence

import numpy as np

from famml_core.event_nodes import EventNodes
from famml_core.kernels import Doubles, Floats, Ints

UNBROKEN = 1e-3
"""A bonus for each pair of cue events that are neighbours in the episode too. It breaks ties."""
TIE = UNBROKEN / 10
FIRST_LOOK = 6
"""After this many cue events, the leading episode sets a score that the others must reach."""


class Alignment:
    """The best way to pair the cue's events so far with each episode's, keeping their order.

    A pair scores the votes of the channels that agree, up to `most` in all, and events of either
    side may go unpaired. The episodes lie end to end, each raised above the last by more than any
    score, so that one running maximum serves them all.
    """

    def __init__(self, sequences: Sequence[Ints], most: float) -> None:
        self.episodes = np.arange(len(sequences))
        self.lengths = np.array([len(nodes) for nodes in sequences])
        self.nodes = np.concatenate(sequences)
        self.most, longest = most, self.lengths.max()
        self._floor: Doubles = np.repeat(
            self.episodes * (most + 1 + UNBROKEN * longest), self.lengths
        )
        self._upto: Doubles = self._floor.copy()  # the best score that uses no later event
        self._ending: Doubles = self._floor - 1  # the best that pairs the cue's latest with this

    @property
    def scores(self) -> Doubles:
        last: Ints = self.lengths.cumsum() - 1
        return self._upto[last] - self._floor[last]

    @property
    def endings(self) -> Doubles:
        """For each event, the score if the cue ends there."""
        return self._ending - self._floor

    def extend(self, agreement: Floats) -> None:
        before = np.maximum(self._upto[:-1], self._ending[:-1] + UNBROKEN)
        self._ending[0] = self._floor[0]
        np.maximum(before, self._floor[1:], out=self._ending[1:])
        self._ending += agreement
        np.maximum(self._upto, np.maximum.accumulate(self._ending), out=self._upto)

    def keep(self, least: float) -> None:
        """Give up the episodes that have scored less."""
        stays = self.scores >= least - TIE
        if not stays.all():
            events = np.repeat(stays, self.lengths)
            self.episodes, self.lengths = self.episodes[stays], self.lengths[stays]
            self.nodes, self._floor = self.nodes[events], self._floor[events]
            self._upto, self._ending = self._upto[events], self._ending[events]


def align(events: EventNodes, sequences: Sequence[Ints], cues: Floats, least: float) -> Alignment:
    """The alignment of the episodes that fit best, if they score `least` or more."""
    weights = events.weight(cues)
    alignment = Alignment(sequences, weights.sum())
    for done, cue in enumerate(cues, start=1):
        alignment.extend(events.agreement(cue, alignment.nodes))
        if done == FIRST_LOOK and len(alignment.episodes) > 1:
            leader = sequences[alignment.episodes[alignment.scores.argmax()]]
            least = align(events, [leader], cues, least).scores.max(initial=least)
        alignment.keep(least - (weights[done:] + UNBROKEN).sum())
        if not len(alignment.episodes):
            return alignment
    alignment.keep(alignment.scores.max())
    return alignment
