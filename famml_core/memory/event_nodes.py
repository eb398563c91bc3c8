"""The lower layer of EM-ART: one node for each distinct event."""

import hashlib
import math

import numpy as np

from famml_core.arrays import Doubles, Floats, Ints
from famml_core.art import FusionART, kernels
from famml_core.art.kernels import SLACK, UNKNOWN
from famml_core.compiled import kernel
from famml_core.schema.channels import Channel, Flags, Number, Symbol
from famml_core.schema.layout import Layout

CHOICES = 10
"""A number or a name counts as much as a symbol with this many values."""


class EventNodes:
    """A fusion ART with one channel a feature, beside the values that its weights round off.

    It learns at vigilance 1, where only an equal event resonates, so a hash does the search. A node
    lasts while an episode uses it, and then its number goes to a new event.
    """

    def __init__(self, layout: Layout, vigilance: float) -> None:
        self.art = FusionART([1] * len(layout.features), vigilance=1.0)
        self.values: Doubles = np.empty((len(layout.features), 0))
        self._uses: Ints = np.empty(0, np.int64)
        self._nodes: dict[bytes, int] = {}
        self._free: list[int] = []
        settings = [_settings(channel, vigilance) for channel, _ in layout.features]
        self._low, self._high, self._reach, self._share = np.array(settings, np.float64).T.copy()

    def hold(self, table: Doubles) -> Ints:
        """The node of each event, new if need be. It stays until `release` has undone each hold."""
        nodes = np.empty(table.shape[1], np.int64)
        for place, (key, cue) in enumerate(zip(_keys(table), self.cues(table), strict=True)):
            if key not in self._nodes:
                node = self._free.pop() if self._free else len(self.art)
                self._nodes[key] = self.art.write(node, cue)
            nodes[place] = self._nodes[key]
        if len(self.art) > len(self._uses):
            more = len(self.art) * 5 // 4 - len(self._uses)
            self.values = np.pad(self.values, [(0, 0), (0, more)])
            self._uses = np.pad(self._uses, (0, more))
        self.values[:, nodes] = table
        np.add.at(self._uses, nodes, 1)
        return nodes

    def release(self, nodes: Ints) -> None:
        np.subtract.at(self._uses, nodes, 1)
        unused = np.unique(nodes[self._uses[nodes] == 0])
        self._free += [self._nodes.pop(key) for key in _keys(self.values[:, unused])]

    def cues(self, table: Doubles) -> Floats:
        """Complement-code a table's events, one row each."""
        points = ((table.T - self._low) / (self._high - self._low)).clip(0, 1).astype(np.float32)
        cues = np.stack([points, 1 - points], axis=2).reshape(len(points), 2 * len(table))
        return np.ascontiguousarray(np.nan_to_num(cues, nan=UNKNOWN))

    def weight(self, cues: Floats) -> Doubles:
        """The votes of the channels that each cue knows: the most that a node can get."""
        known: Doubles = (cues[:, ::2] >= 0) @ self._share
        return known

    def agreement(self, cue: Floats, nodes: Ints) -> Floats:
        """The votes that each of the nodes gets from the cue's channels."""
        weights, _, count, _ = self.art.arrays()
        # Gathering weights costs several times as much as reading them in place.
        if len(nodes) < count // 8:
            return _votes(weights.take(nodes, axis=1), len(nodes), cue, self._reach, self._share)
        return _votes(weights, count, cue, self._reach, self._share)[nodes]


def _settings(channel: Channel, vigilance: float) -> tuple[float, float, float, float]:
    """A feature's two ends, the distance at which it stops agreeing, and its vote."""
    if isinstance(channel, Number):
        return channel.low, channel.high, 1 - vigilance + SLACK, _evidence(CHOICES)
    if isinstance(channel, Symbol):
        return 0, channel.size, SLACK, _evidence(channel.size)
    if isinstance(channel, Flags):
        return 0, 1, SLACK, _evidence(min(2**channel.size, CHOICES)) / channel.size
    return 0, 1, SLACK, _evidence(CHOICES)


def _evidence(choices: int) -> float:
    """The log odds that agreeing brings, if one value in ten is wrong: more where luck is rarer."""
    return math.log(9 * max(choices - 1, 1))


@kernel
def _votes(weights: Floats, count: int, cue: Floats, reach: Doubles, share: Doubles) -> Floats:
    """Each known channel votes, fully at a perfect match and not at all below its vigilance.

    Plain resonance wants every channel to pass, so one wrong value would lose the whole event.
    """
    votes, one = np.zeros(count, np.float32), np.float32(1)
    for k in range(len(reach)):
        if cue[2 * k] >= 0:
            match = kernels.overlap(weights, 2 * k, cue[2 * k : 2 * k + 2], count)
            slope, most = np.float32(1 / reach[k]), np.float32(share[k])
            votes += most * np.maximum(one - (one - match) * slope, np.float32(0))
    return votes


def _keys(table: Doubles) -> list[bytes]:
    return [hashlib.blake2b(event.tobytes(), digest_size=12).digest() for event in table.T]
