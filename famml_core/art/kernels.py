"""The equations of fusion ART (Wang, Tan and Teow 2016), as array code.

A network's `weights` hold one row a feature and one column a node, so that every loop runs along
the nodes. Channel k owns the rows `edges[k]:edges[k + 1]`, and `sizes[k]` caches each node's |w|
there. A `cue` is one complement-coded input for all channels.
"""

from typing import Any

import numpy as np

from famml_core.arrays import Doubles, Floats, Ints
from famml_core.compiled import compiled_as, kernel

UNKNOWN = -1.0
"""Stands in a cue for both halves of an attribute that is not known."""
INSIDE = -1.0
"""As a vigilance, asks for the containment test: the cue lies inside the node's box."""
NO_MATCH = -1
SLACK = 1e-6
"""Rounding allowed for each attribute; without it, vigilance 1 could reject an identical input."""

VIGILANCE, CHOICE, RATE, CONTRIBUTION = range(4)
"""The rows of `tuning`, which has one column a channel."""


def _add_overlap_in_loops(weights: Any, first: int, cue: Any, shared: Any) -> None:
    whole, narrow = len(cue) - len(cue) % 4, cue.dtype.type
    # Four features a pass: the sums are read and written a quarter as often.
    for i in range(0, whole, 4):
        a, b, c, d = cue[i], cue[i + 1], cue[i + 2], cue[i + 3]
        p, q = weights[first + i], weights[first + i + 1]
        r, s = weights[first + i + 2], weights[first + i + 3]
        for j in range(len(shared)):
            shared[j] += narrow((min(p[j], a) + min(q[j], b)) + (min(r[j], c) + min(s[j], d)))
    for i in range(whole, len(cue)):
        a, p = cue[i], weights[first + i]
        for j in range(len(shared)):
            shared[j] += min(p[j], a)


@compiled_as(_add_overlap_in_loops)
def add_overlap(weights: Any, first: int, cue: Any, shared: Any) -> None:
    """Add |x ^ w| to each node's sum in `shared`: of float weights, or of a sketch's bytes."""
    least = np.minimum(weights[first : first + len(cue), : len(shared)], cue[:, None])
    shared += least.sum(axis=0, dtype=shared.dtype)


@kernel
def overlap(weights: Floats, first: int, cue: Floats, count: int) -> Floats:
    """|x ^ w| for each of the first `count` nodes, over the features from `first` on."""
    shared = np.zeros(count, np.float32)
    add_overlap(weights, first, cue, shared)
    return shared


@kernel
def complement(low: Floats, high: Floats, cues: Floats, first: int) -> bool:
    """Code the boxes [low, high] into `cues` from column `first`; False if one is not in [0, 1]."""
    width = low.shape[1]
    for row in range(len(low)):
        for i in range(width):
            if not 0 <= low[row, i] <= high[row, i] <= 1:
                return False
            cues[row, first + i] = low[row, i]
            cues[row, first + width + i] = 1 - high[row, i]
    return True


@kernel
def resonating(
    weights: Floats, sizes: Floats, count: int, edges: Ints, tuning: Doubles, cue: Floats
) -> tuple[Ints, Doubles]:
    """The nodes that pass vigilance in every known channel, in order, and each one's activation."""
    nodes, activation = np.empty(0, np.int64), np.empty(0)
    narrowed = False
    for k in range(len(edges) - 1):
        x, size = cue[edges[k] : edges[k + 1]], sizes[k, :count]
        if x.min() < 0:
            if x.max() < 0:
                continue
            size = overlap(weights, edges[k], (x >= 0).astype(np.float32), count)
            x = np.maximum(x, np.float32(0))
        shared = overlap(weights, edges[k], x, count)
        slack = SLACK * len(x) / 2
        least, given = np.float32(tuning[VIGILANCE, k] * x.sum() - slack), np.float32(slack)
        inside = tuning[VIGILANCE, k] == INSIDE
        if narrowed:
            still = shared[nodes] >= size[nodes] - given if inside else shared[nodes] >= least
            nodes, activation = nodes[still], activation[still]
        else:
            nodes = np.flatnonzero(shared >= size - given if inside else shared >= least)
            activation, narrowed = np.zeros(len(nodes)), True
        if len(nodes) == 0:
            break
        activation += tuning[CONTRIBUTION, k] * shared[nodes] / (tuning[CHOICE, k] + size[nodes])
    return nodes, activation


@kernel
def winner(
    weights: Floats, sizes: Floats, count: int, edges: Ints, tuning: Doubles, cue: Floats
) -> int:
    """The most active of the nodes that resonate; of equals, the oldest."""
    nodes, activation = resonating(weights, sizes, count, edges, tuning, cue)
    return int(nodes[activation.argmax()]) if len(nodes) else NO_MATCH


@kernel
def match(
    weights: Floats, sizes: Floats, count: int, edges: Ints, tuning: Doubles, cues: Floats
) -> Ints:
    """The winner for each cue."""
    winners = np.empty(len(cues), np.int64)
    for row in range(len(cues)):
        winners[row] = winner(weights, sizes, count, edges, tuning, cues[row])
    return winners


@kernel
def adapt(
    weights: Floats, sizes: Floats, edges: Ints, rates: Doubles, node: int, cue: Floats, fresh: bool
) -> None:
    """Move a node toward the cue. A fresh one copies it, and does not care about the unknown."""
    for k in range(len(edges) - 1):
        for i in range(edges[k], edges[k + 1]):
            if fresh:
                weights[i, node] = max(cue[i], 0)
            elif 0 <= cue[i] < weights[i, node]:
                weights[i, node] = (1 - rates[k]) * weights[i, node] + rates[k] * cue[i]
        sizes[k, node] = weights[edges[k] : edges[k + 1], node].sum()


@kernel
def learn(
    weights: Floats,
    sizes: Floats,
    count: int,
    edges: Ints,
    tuning: Doubles,
    cues: Floats,
    winners: Ints,
) -> tuple[int, int]:
    """Learn cues until they or the spare columns run out; gives the cues done and the new count."""
    for row in range(len(cues)):
        if count == weights.shape[1]:
            return row, count
        node = winner(weights, sizes, count, edges, tuning, cues[row])
        fresh = node == NO_MATCH
        winners[row] = count if fresh else node
        adapt(weights, sizes, edges, tuning[RATE], winners[row], cues[row], fresh)
        count += fresh
    return len(cues), count


@kernel
def track(
    weights: Floats, sizes: Floats, count: int, edges: Ints, tuning: Doubles, cue: Floats
) -> tuple[int, bool]:
    """Search with match tracking on the first channel; gives a node and whether to overwrite it."""
    passing, _ = resonating(weights, sizes, count, edges, tuning, cue)
    lenient = tuning.copy()
    lenient[VIGILANCE, 1:] = 0
    nodes, activation = resonating(weights, sizes, count, edges, lenient, cue)
    x = np.maximum(cue[: edges[1]], np.float32(0))
    shared, slack = overlap(weights, 0, x, count), SLACK * len(x) / 2
    while len(nodes):
        best = nodes[activation.argmax()]
        if (passing == best).any():
            return best, False
        if shared[best] >= x.sum() - slack:
            return best, True
        closer = shared[nodes] > shared[best] + slack
        nodes, activation = nodes[closer], activation[closer]
    return count, True


@kernel
def action_values(
    weights: Floats,
    sizes: Floats,
    count: int,
    edges: Ints,
    tuning: Doubles,
    cue: Floats,
    otherwise: Doubles,
) -> Doubles:
    """TD-FALCON's read-out for all actions in one pass: the value of each action's best node.

    The last two channels are the action and the value, and the cue lacks both.
    """
    values, best = otherwise.copy(), np.full(len(otherwise), -1.0)
    nodes, activation = resonating(weights, sizes, count, edges, tuning, cue)
    for i in range(len(nodes)):
        action = weights[edges[-3] : edges[-3] + len(values), nodes[i]].argmax()
        if activation[i] > best[action]:
            values[action], best[action] = weights[edges[-2], nodes[i]], activation[i]
    return values
