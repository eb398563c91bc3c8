"""A sequential test of one player against another, which stops as soon as it knows.

It is the generalised sequential probability ratio test over couples of matches, as chess engine
testers use it. A couple scores 0, 0.5, 1, 1.5 or 2, so ties and an unfair map need no model.
"""

import math
from dataclasses import dataclass, field
from statistics import NormalDist, fmean

SHARES = (0, 0.25, 0.5, 0.75, 1)
"""Of a couple's two points."""
PRIOR_COUNTS = (1, 0, 2, 0, 1)
"""What a forecast assumes before any match: four couples between equals."""


@dataclass
class SequentialTest:
    """`alpha` bounds the chance of calling an equal player stronger, and `beta` that of missing
    one who is stronger by `elo`."""

    elo: float
    alpha: float = 0.05
    beta: float = 0.05
    counts: list[int] = field(default_factory=lambda: [0] * len(SHARES))
    evidence: float = 0.0
    """The log of the likelihood ratio, in favour of stronger."""

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta), -math.log(self.alpha)

    @property
    def verdict(self) -> str:
        low, high = self.bounds
        if low < self.evidence < high:
            return "undecided"
        return "stronger" if self.evidence > 0 else "not stronger"

    @property
    def couples_left(self) -> int:
        """About how many more it needs, on average over the strengths that fit the counts.

        The evidence is taken for a random walk with a drift, between the two bounds.
        """
        if self.verdict != "undecided":
            return 0
        counts = [seen + prior for seen, prior in zip(self.counts, PRIOR_COUNTS, strict=True)]
        mean = fmean(SHARES, counts)
        variance = fmean([(share - mean) ** 2 for share in SHARES], counts)
        edge, (low, high) = self._stronger - 0.5, self.bounds
        belief, spread = NormalDist(mean, math.sqrt(variance / sum(counts))), edge**2 / variance

        def steps(share: float) -> float:
            drift = edge * (share - 0.5 - edge / 2) / variance or 1e-6
            rate, behind, width = 2 * abs(drift) / spread, self.evidence - low, high - low
            behind = behind if drift > 0 else width - behind
            reaches_far_bound = math.expm1(-rate * behind) / math.expm1(-rate * width)
            return (reaches_far_bound * width - behind) / abs(drift)

        return math.ceil(fmean(steps(belief.inv_cdf((n + 0.5) / 21)) for n in range(21)))

    @property
    def _stronger(self) -> float:
        """The share of the points that a player who is stronger by `elo` takes."""
        return float(1 / (1 + 10 ** (-self.elo / 400)))

    def add(self, points: float) -> None:
        """Count one couple, by the first player's points."""
        self.counts[round(2 * points)] += 1
        self.evidence = self._likelihood(self._stronger) - self._likelihood(0.5)

    def _likelihood(self, mean: float) -> float:
        """Of the distribution with this mean that fits the counts best, up to a constant.

        That one is `count / (1 + tilt * (share - mean))`, at the tilt that maximises the sum below.
        """
        seen = [(n, share - mean) for n, share in zip(self.counts, SHARES, strict=True) if n]
        low, high = -1 / (1 - mean), 1 / mean
        for _ in range(30):
            tilt = (low + high) / 2
            rising = sum(n * gap / (1 + tilt * gap) for n, gap in seen) > 0
            low, high = (tilt, high) if rising else (low, tilt)
        return -sum(n * math.log1p(tilt * gap) for n, gap in seen)
