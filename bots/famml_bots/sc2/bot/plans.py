"""The openings that the bot chooses among. Memory adds those of the winners it has seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Plan:
    name: str
    army: Sequence[int]
    """The army supply to have at 0:00, 1:00, 2:00 and so on."""
    workers: int
    """This many workers come before that army."""
    army_to_expand: int
    """The army supply to have before the second base."""
    first_attack: int
    """The army supply from which memory is asked whether to attack."""
    steps: Sequence[tuple[str, float]] = ()
    """Buildings to start with, each with its game second."""

    def army_at(self, second: float) -> float:
        return float(np.interp(second / 60, range(len(self.army)), self.army))


STANDARD = Plan("standard", (0, 0, 2, 10, 24, 44, 56, 64, 80), 38, 0, 135)
PLANS = (
    Plan("push", (0, 0, 8, 20, 36, 50, 60, 72, 90), 22, 34, 24),
    STANDARD,
    Plan("safe", (0, 0, 8, 20, 32, 46, 60, 72, 90), 22, 14, 135),
    Plan("greedy", (0, 0, 0, 4, 8, 14, 30, 60, 90), 64, 0, 135),
)
