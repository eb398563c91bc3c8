"""The plans that the bot chooses among. Each is a cue: which of the winners' games to recall."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from famml_bots.sc2.bot import tuning


@dataclass(frozen=True)
class Plan:
    name: str
    army: tuple[float, float] = (0, 0)
    workers: tuple[float, float] = (0, 0)
    """A second, and how much it counts for a game to have had many by then."""
    guard: float = 1.0
    core: float = 1.25
    """The army to keep and the workers that come before it, as multiples of those recalled."""
    expands: bool = True
    """Whether a new base comes before that army."""
    wary: bool = False
    """Whether it prepares for a rush that is only likely. Every plan does for one that is seen."""
    steady: int = 200
    """Up to so many, workers are made without a pause while there is work for them."""
    steps: Sequence[tuple[str, float]] = ()
    """The buildings of a learned opening, each with its second."""
    horizon: float = 240
    """How many seconds ahead the recalled games count: what they fielded by then makes the mix."""
    lasts: float = tuning.OPENING_SECONDS
    """The second at which it ends, unless an attack has ended it sooner."""
    reinforces: bool = True
    """Whether it lasts until its first attack is over, and not only until that begins."""
    waves: tuple[int, ...] = (110, 70, 140, 40)
    """The army supplies from which it may attack. With nothing learned, the first."""


STANDARD = Plan("standard")
SAFE = Plan("safe", army=(240, 1), workers=(240, 1.5), guard=1.6, core=1.1, wary=True)
PUSH = Plan(
    "push", (240, 2), (240, 0), 2.5, 0.3, expands=False, wary=True, steady=23, waves=(16, 26, 45)
)
RUSH = replace(
    PUSH, name="rush", army=(150, 2), workers=(180, -2), steady=0, horizon=90, waves=(10, 16)
)
POKE = replace(PUSH, name="poke", lasts=290, reinforces=False)
GREEDY = Plan("greedy", workers=(300, 1.5), guard=0.7, core=1.5)
PLANS = (PUSH, RUSH, POKE, SAFE, STANDARD, GREEDY)
