"""Lays a cue along every remembered episode at once, to see where it fits."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from famml_core.arrays import Doubles, Floats, Ints
from famml_core.memory.event_nodes import EventNodes

UNBROKEN = 1e-3
"""A bonus for each pair of cue events that are neighbours in the episode too. It breaks ties."""
TIE = UNBROKEN / 10
FIRST_LOOK = 6
"""After this many cue events, the leading episode sets a bar that the others must reach."""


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
        self.most = most
        step = most + 1 + UNBROKEN * self.lengths.max()
        self._floor: Doubles = np.repeat(self.episodes * step, self.lengths)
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

    def keep(self, stays: NDArray[np.bool_]) -> None:
        if not stays.all():
            events = np.repeat(stays, self.lengths)
            self.episodes, self.lengths = self.episodes[stays], self.lengths[stays]
            self.nodes, self._floor = self.nodes[events], self._floor[events]
            self._upto, self._ending = self._upto[events], self._ending[events]


def align(
    events: EventNodes, sequences: Sequence[Ints], cues: Floats, vigilance: float, costs: Doubles
) -> Alignment:
    """The episodes that pass vigilance and lose least. `costs` is each one's price for a lost vote.

    Losses only grow along the cue, so giving an episode up early never changes the answer.
    """
    weights = events.weight(cues)
    perfect = (weights + UNBROKEN).cumsum() - UNBROKEN
    alignment = Alignment(sequences, weights.sum())
    allowed = np.full(len(sequences), perfect[-1] - vigilance * alignment.most)
    for done, cue in enumerate(cues):
        alignment.extend(events.agreement(cue, alignment.nodes))
        alignment.keep(perfect[done] - alignment.scores <= allowed[alignment.episodes] + TIE)
        if not len(alignment.episodes):
            return alignment
        if done == FIRST_LOOK and len(alignment.episodes) > 1:
            leader = alignment.episodes[alignment.scores.argmax()]
            alone = align(events, [sequences[leader]], cues, vigilance, costs[[leader]])
            loss = (perfect[-1] - alone.scores).min(initial=np.inf) * costs[leader]
            allowed = np.minimum(allowed, max(loss, 0) / costs)
    losses = (perfect[-1] - alignment.scores) * costs[alignment.episodes]
    alignment.keep(losses <= losses.min() + TIE)
    return alignment
