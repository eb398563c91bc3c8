"""The openings that the bot chooses among. Memory adds those of the winners it has seen."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    name: str
    army_a_worker: float
    """The army supply to keep for each worker past `unguarded`."""
    unguarded: int
    army_to_expand: int
    """The army supply to have before the second base."""
    first_attack: int
    """The army supply from which memory is asked whether to attack."""
    steps: Sequence[tuple[str, float]] = ()
    """Buildings to start with, each with its game second."""


PLANS = (
    Plan("standard", 0.8, 28, 0, 110),
    Plan("safe", 1.0, 14, 10, 100),
    Plan("greedy", 0.7, 45, 0, 120),
    Plan("push", 2.5, 18, 34, 24),
)
