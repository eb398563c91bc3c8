"""The uncertainty of a rate."""

import math

Z = 1.96


def wilson(rate: float, games: float) -> tuple[float, float]:
    """The 95% interval of a rate over independent games."""
    pull = Z * Z / games
    reach = math.sqrt(pull * rate * (1 - rate) + pull * pull / 4)
    low, high = ((rate + pull / 2 + side * reach) / (1 + pull) for side in (-1, 1))
    return max(min(low, rate), 0.0), min(max(high, rate), 1.0)
