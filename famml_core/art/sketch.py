"""Learns a large batch faster, with the same outcome: a coarse copy rules out most nodes.

A node's sketch has, for each attribute, the middle of its box in a byte, and for each channel, half
the sum of its complements. Both count in `levels` steps from 0 to 1, and are rounded up.
"""

import math

import numpy as np
from numpy.typing import NDArray

from famml_core.arrays import Doubles, Floats, Ints
from famml_core.art.kernels import NO_MATCH, RATE, VIGILANCE, adapt, add_overlap, winner
from famml_core.compiled import HAS_NUMBA, kernel

Bytes = NDArray[np.uint8]
Sums = NDArray[np.uint16]

LEVELS = 63
"""The steps from 0 to 1 in a sketch, so that four values add up within a byte."""
LANES = 64
"""A sketch is read in whole vectors of so many nodes, and its rows are an odd number of them."""
MARGIN = 1e-4
"""For each attribute, by which a shortlist errs on the safe side of rounding."""
LEAST_CUES, LEAST_WEIGHTS = 128, 12_000
"""From so many of both, a sketch can save more than it costs."""
GATHERING = 32
"""A node on a shortlist takes about so many times as long to read as one of a whole network."""
PATIENCE = 16
"""A sketch is given up when so many more of its shortlists were too long than were not."""


def may_pay(cues: int, weights: int) -> bool:
    """Its loops pay only when they are compiled."""
    return HAS_NUMBA and cues >= LEAST_CUES and weights >= LEAST_WEIGHTS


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
    """As `kernels.learn`, but it also stops when the sketch rules out too few nodes."""
    room = (weights.shape[1] // LANES + 1 | 1) * LANES
    middles = np.zeros((len(weights) // 2, room), np.uint8)
    rests = np.zeros((len(sizes), room), np.uint16)
    levels, credit = min(LEVELS, 0xFFFF // len(weights)), PATIENCE  # Their sums have 16 bits.
    for node in range(count):
        _sketch(weights, edges, node, levels, middles, rests)
    for row in range(len(cues)):
        if count == weights.shape[1] or credit == 0:
            return row, count
        cue = cues[row]  # Iterating would lose its layout, and compile every kernel again.
        few = _shortlist(middles, rests, count, edges, tuning, cue, levels)
        if GATHERING * len(few) >= count:
            node, credit = winner(weights, sizes, count, edges, tuning, cue), credit - 1
        else:
            node, credit = _winner_among(few, weights, sizes, edges, tuning, cue), credit + 1
        winners[row] = count if node == NO_MATCH else node
        adapt(weights, sizes, edges, tuning[RATE], winners[row], cue, node == NO_MATCH)
        _sketch(weights, edges, winners[row], levels, middles, rests)
        count += node == NO_MATCH
    return len(cues), count


@kernel
def _draw(coded: Floats, levels: int, middles: Bytes) -> float:
    """Sketch one channel of a node or cue: the middles of its box, rounded up to whole levels.

    Gives the sum of its complements.
    """
    rest = 0.0
    for i in range(len(middles)):
        low, complement = coded[i], coded[len(middles) + i]
        middles[i] = math.ceil(levels * (low + 1 - complement) / 2)
        rest += complement
    return rest


@kernel
def _sketch(
    weights: Floats, edges: Ints, node: int, levels: int, middles: Bytes, rests: Sums
) -> None:
    """Bring a node's sketch up to date."""
    for k in range(len(edges) - 1):
        first, last = edges[k], edges[k + 1]
        rest = _draw(weights[first:last, node], levels, middles[first // 2 : last // 2, node])
        rests[k, node] = math.ceil(levels * rest / 2)


@kernel
def _shortlist(
    middles: Bytes, rests: Sums, count: int, edges: Ints, tuning: Doubles, cue: Floats, levels: int
) -> Ints:
    """Every node that passes vigilance, and some that nearly do, found in the nodes' sketches.

    A box that holds two others is at least as wide as from the far end of one to that of the other.
    So with d attributes, |x ^ w| <= 2 |middle(x) ^ middle(w)| + |rest(x)| + |rest(w)| - d, where
    the rest is the half with the complements. That reads one byte an attribute in place of eight.
    """
    nodes, narrowed = np.empty(0, np.int64), False
    for k in range(len(edges) - 1):
        x = cue[edges[k] : edges[k + 1]]
        if x.min() < 0 or tuning[VIGILANCE, k] == 0:
            continue
        own = np.empty(len(x) // 2, np.uint8)
        needed = tuning[VIGILANCE, k] * x.sum() + (1 - MARGIN) * len(own) - _draw(x, levels, own)
        least = np.uint16(max(levels * needed / 2, 0))
        shared = rests[k, : (count + LANES - 1) // LANES * LANES].copy()
        add_overlap(middles, edges[k] // 2, own, shared)
        if narrowed:
            nodes = nodes[shared[nodes] >= least]
        elif least:  # Spare columns are zeros, and must not pass.
            nodes, narrowed = _reaching(shared, least), True
        if narrowed and len(nodes) <= 1:
            break
    return nodes if narrowed else np.arange(count)


@kernel
def _reaching(values: Sums, least: np.uint16) -> Ints:
    """Where values are at least so high, as few of them are."""
    passes = np.zeros((len(values) + 7) // 8 * 8, np.bool_)
    for i in range(len(values)):
        passes[i] = values[i] >= least
    places, found, words = np.empty(len(passes), np.int64), 0, passes.view(np.uint64)
    for word in range(len(words)):
        if words[word]:  # Eight at a glance.
            for i in range(8 * word, 8 * word + 8):
                places[found] = i
                found += passes[i]
    return places[:found]


@kernel
def _winner_among(
    nodes: Ints, weights: Floats, sizes: Floats, edges: Ints, tuning: Doubles, cue: Floats
) -> int:
    if len(nodes) == 0:
        return NO_MATCH
    best = winner(weights[:, nodes], sizes[:, nodes], len(nodes), edges, tuning, cue)
    return NO_MATCH if best == NO_MATCH else int(nodes[best])
