"""When upgrades were ordered: where the gas left the bank, near to where their build time says."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from famml_bots.sc2.replays.forms import BOOST_SPEED, SAVED_LOOPS
from famml_bots.sc2.replays.ledger import SAMPLE_LOOPS
from famml_bots.sc2.replays.timing.boosts import likeliest_start
from famml_bots.sc2.replays.timing.clues import LEAST_GAS, TIMES
from famml_bots.sc2.replays.timing.spending import GAS, Spending
from famml_core.arrays import Doubles, Ints

GAS_ERROR = 20
"""How far the gas that went missing may be from an upgrade's price."""
SHARED, CHEAPER, UNPAID = 1.0, 2.0, 5.0
"""What counts against a window: more went missing than the price, less did, or nothing."""
BOOSTED, CHANGED = 0.3, 2.0
"""Against a start that needs chrono boost, twice if only a part of one; and another build time."""
DRIFT = 4.0
"""Against another build time, for each factor of e between the two."""
EDGE_LOOPS = 48
"""A hurried upgrade's start is a guess within its window, and keeps this far from the ends."""
_ROUNDS = 2


class Research(NamedTuple):
    ready: int
    loops: int | None
    """The build time by the rules."""
    gas: float | None
    settled: bool
    """The build time was learned in this very version."""


def research_starts(
    upgrades: Sequence[Research], spent: Spending, boostable: bool
) -> list[int | None]:
    """The loop at which each was ordered; `None` where neither a rule nor the bank tells."""
    left = spent.research[:, GAS].astype(float)
    chosen: dict[int, tuple[int, float]] = {}
    timing = [_timing_doubt(each, spent, boostable) for each in upgrades]
    # Those with a rule choose first, and a second round frees a window that was taken in haste.
    order = sorted(range(len(upgrades)), key=lambda place: upgrades[place].loops is None)
    ends = np.array([each.ready for each in upgrades])
    # One that began as another ended was queued behind it, and paid for at any time before.
    order = [place for place in order if not _follows(upgrades[place], ends)]
    for place in order * _ROUNDS:
        window, took = chosen.pop(place, (0, 0))
        left[window] += took
        doubt = timing[place] + price_doubt(left, upgrades[place].gas or None)
        if left[window := int(doubt.argmin())] >= LEAST_GAS and doubt[window] < UNPAID:
            chosen[place] = window, min(upgrades[place].gas or np.inf, left[window])
            left[window] -= chosen[place][1]

    starts = [None if each.loops is None else each.ready - each.loops for each in upgrades]
    for place, (window, _) in chosen.items():
        high, (ready, loops, *_) = int(spent.loops[window]), upgrades[place]
        if loops and boostable:
            start = likeliest_start(ready, loops, high - SAMPLE_LOOPS, high)
            inside = min(max(start, high - SAMPLE_LOOPS + EDGE_LOOPS), high - EDGE_LOOPS)
            starts[place] = inside if timing[place][window] else start
        elif timing[place][window] or not loops:
            starts[place] = high - SAMPLE_LOOPS // 2
    return starts


def price_doubt(missing: Doubles, price: float | Ints | None) -> Doubles:
    """What counts against each amount of missing gas, as the payment for an upgrade."""
    off = np.zeros(len(missing)) if price is None else missing - price
    doubt = np.where(off > GAS_ERROR, SHARED, np.where(off < -GAS_ERROR, CHEAPER, 0))
    return np.where(missing < LEAST_GAS, UNPAID, doubt)


def _follows(upgrade: Research, ends: Ints) -> bool:
    return bool(upgrade.loops and np.abs(upgrade.ready - upgrade.loops - ends).min() <= 2)


def _timing_doubt(upgrade: Research, spent: Spending, boostable: bool) -> Doubles:
    """What counts against each window, by how long before the upgrade was ready it lies."""
    shortest = upgrade.ready - spent.loops
    longest, loops = shortest + SAMPLE_LOOPS, upgrade.loops
    possible = (shortest >= 0) & (shortest < TIMES[-1])
    if loops is None:
        return np.where(possible, shortest / TIMES[-1], np.inf)
    drift = DRIFT * np.abs(np.log(np.maximum(shortest + SAMPLE_LOOPS / 2, 1) / loops))
    doubt = np.where(possible, (UNPAID if upgrade.settled else CHANGED) + drift, np.inf)
    hurried = (shortest <= loops) & (longest * BOOST_SPEED >= loops) & boostable
    whole = (loops - shortest) % SAVED_LOOPS <= SAMPLE_LOOPS
    doubt = np.where(hurried, BOOSTED * (2 - whole) + drift / DRIFT, doubt)
    return np.where((shortest <= loops + 1) & (loops - 1 <= longest), 0, doubt)
