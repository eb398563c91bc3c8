"""When units began that chrono boost may have hurried.

Each is first given its whole build time, or as much as its building was free. Where more would then
be in progress at a sample than the accounts show, those that make up the difference began later.
"""

from itertools import combinations

import numpy as np

from famml_bots.sc2.replays.columns import Ints
from famml_bots.sc2.replays.forms import BOOST_SPEED, SAVED_LOOPS
from famml_bots.sc2.replays.lives import Lives
from famml_bots.sc2.replays.timing.spending import Spending

FASTEST = 2 * BOOST_SPEED
"""Some releases also double a Gateway's speed, once Warp Gate is researched."""
QUEUED, TOO_FAST = 1.0, 3.0
"""What counts against a later start, beyond 1 for each unit: that it could have followed the last
one at once, and that chrono boost alone cannot explain it."""
NEAR_LOOPS = 40
"""Where a boost from start to end fits, the guess is at most this much earlier."""
MOST_AT_ONCE, MOST_CANDIDATES = 3, 8


def boosted_starts(life: Lives, rows: Ints, loops: Ints, spent: Spending) -> Ints:
    """The loop at which each of one player's `untimed` lives began. `loops` are its build times."""
    ready, price = life.finished[rows], spent.values[life.type[rows]]
    free = _free_since(life, rows)
    earliest = np.maximum(ready - loops, np.where(ready - free >= loops / FASTEST, free, 0))
    first, last = (spent.loops.searchsorted(each, "right") for each in (earliest, ready))
    unboosted = first.copy()
    held = np.zeros((len(spent.loops) + 1, *price.shape[1:]), np.int64)
    np.add.at(held, first, price)
    np.add.at(held, last, -price)
    excess = held.cumsum(axis=0)[:-1] - spent.training

    for purpose in range(price.shape[1]):
        own, over = price[:, purpose], excess[:, purpose]
        for sample in np.flatnonzero(_rises(over)).tolist():
            left = ready - spent.loops[sample]
            movable = (first == sample) & (left >= loops / FASTEST) & own.any(axis=1)
            if len(units := np.flatnonzero(movable)[:MOST_CANDIDATES]):
                doubt = (
                    1 + QUEUED * (earliest == free) + TOO_FAST * (left < loops / BOOST_SPEED - 2)
                )
                doubt = doubt + 1e-4 * (ready - left - earliest)
                # What is never finished stays in the accounts as a shortfall, until it is dropped.
                targets = [over[sample].tolist(), (over[sample] - over[sample - 1]).tolist()]
                later = units[_adding_up(own[units].tolist(), doubt[units].tolist(), targets)]
                first[later] += 1
                over[sample] -= own[later].sum(axis=0)

    starts: Ints = earliest.copy()
    bounds = np.append(spent.loops, ready.max(initial=0))
    for row in np.flatnonzero(first > unboosted).tolist():
        low, high = bounds[first[row] - 1 : first[row] + 1].tolist()
        starts[row] = likeliest_start(int(ready[row]), int(loops[row]), low, high)
    return starts


def likeliest_start(ready: int, loops: int, low: int, high: int) -> int:
    """Within a window: after whole boosts if that fits, and else the middle of what is possible."""
    latest = round(ready - loops / BOOST_SPEED)
    fitting = [
        at for at in (*range(ready - loops, latest, SAVED_LOOPS), latest) if low <= at < high
    ]
    if fitting and fitting[0] != latest:
        return fitting[0]
    return max((low + latest) // 2, latest - NEAR_LOOPS) if fitting else (low + high) // 2


def _free_since(life: Lives, rows: Ints) -> Ints:
    """When each one's building was finished, or ended the unit before; 0 if it is not known."""
    order = np.lexsort((life.finished[rows], life.creator[rows]))
    maker, born = life.creator[rows][order], life.finished[rows][order]
    free = np.where(np.diff(maker, prepend=-1) == 0, np.roll(born, 1), life.finished[maker])
    return np.where(maker >= 0, free, 0)[np.argsort(order)]


def _rises(over: Ints) -> Ints:
    """Nonzero for the samples at which more is held than shown, or a shortfall has shrunk."""
    short = np.minimum(np.roll(over, 1, axis=0), 0)
    return np.asarray(np.count_nonzero(over > short, axis=1))


def _adding_up(prices: list[list[int]], doubts: list[float], targets: list[list[int]]) -> list[int]:
    """The likeliest few whose prices add up to the first target that any do."""
    for target in targets:
        sets = [
            chosen
            for count in range(1, MOST_AT_ONCE + 1)
            for chosen in combinations(range(len(prices)), count)
            if [*map(sum, zip(*(prices[each] for each in chosen), strict=True))] == target
        ]
        if sets or not any(target):
            return [*min(sets, key=lambda chosen: sum(doubts[each] for each in chosen), default=())]
    return []
