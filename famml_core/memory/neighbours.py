"""Weighted recall by a forest that is grown for one cue.

Only the branch that holds the cue is grown, in all the trees at once, so nothing is trained ahead.
After Geurts, Ernst and Wehenkel's extremely randomized trees.
"""

import numpy as np

from famml_core.arrays import Floats

TREES, DEPTH, SMALLEST_LEAF = 96, 12, 3
QUESTIONS, ASKED = 128, 0.6
"""At each depth so many questions are drawn, and each tree chooses among this share of them."""
MIXTURES = 3
"""A tree tries to tell so many random mixtures of the outcomes, which is quicker than all."""


def forest_weights(traits: Floats, outcomes: Floats, cue: Floats) -> Floats:
    """Each case's share of the leaves that hold the cue. Tables are [case, column].

    >>> traits = np.float32([[n % 2, n // 2] for n in range(20)])
    >>> weights = forest_weights(traits, outcomes=traits[:, :1], cue=np.float32([1, 4]))
    >>> round(float(weights @ traits[:, 0]), 2)
    1.0
    """
    rng, (cases, width) = np.random.default_rng(0), traits.shape
    columns, low, high = traits.T.copy(), traits.min(axis=0), traits.max(axis=0)
    mixed = rng.standard_normal((MIXTURES, TREES, outcomes.shape[1]), np.float32) @ outcomes.T
    inside = np.ones((TREES, cases), np.float32)
    targets = np.concatenate([inside[None], mixed])
    for _ in range(DEPTH):
        asked, case = (rng.integers(size, size=QUESTIONS) for size in (width, cases))
        cut = (columns[asked, case] + rng.uniform(low[asked], high[asked])).astype(np.float32) / 2
        agrees = ((columns[asked] > cut[:, None]) == (cue[asked] > cut)[:, None]).astype(np.float32)
        held = targets * inside
        sums = (held.reshape(-1, cases) @ agrees.T).reshape(len(held), TREES, QUESTIONS)
        totals = held.sum(axis=2, keepdims=True)
        kept, left = sums[0], totals[0] - sums[0]
        gain = np.square(sums[1:] - totals[1:] * kept / totals[0]).sum(axis=0)
        allowed = (np.minimum(kept, left) >= SMALLEST_LEAF) & (rng.random(kept.shape) < ASKED)
        gain *= allowed / np.maximum(kept * left, 1)
        inside *= np.where(gain.max(axis=1, keepdims=True) > 1e-9, agrees[gain.argmax(axis=1)], 1)
    weights: Floats = (inside / inside.sum(axis=1, keepdims=True)).mean(axis=0)
    return weights
