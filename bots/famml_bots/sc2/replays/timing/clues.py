"""How long a type takes, from the windows in which its orders may have been paid for.

One order gives a few spans of 7 s. The spans of many orders overlap only at the true time.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from famml_bots.sc2.replays.columns import Bools, Ints
from famml_bots.sc2.replays.forms import BOOST_SPEED, SAVED_LOOPS
from famml_bots.sc2.replays.ledger import SAMPLE_LOOPS
from famml_bots.sc2.replays.lives import Lives
from famml_bots.sc2.replays.timing.spending import GAS, Spending
from famml_core.arrays import Doubles
from famml_core.compiled import kernel

STEP_LOOPS = 16
"""Build times are whole seconds of the game's normal speed."""
TIMES = np.arange(6 * STEP_LOOPS, 300 * STEP_LOOPS, STEP_LOOPS)
"""Every build time that is considered, in loops."""
ORDERS_READ = 8
"""Of each type in a game. The first tell most, since little else is being made then."""
LEAST_GAS = 35
"""Less gas than this, gone from the bank, is an error in the income."""
EACH_BOOST, PART_BOOST, MISSED = 0.19, 1.2, 4.0
"""What counts against a build time: each chrono boost that an order needs, that it needs a part of
one, and an order that does not fit at all."""
_SLACK_LOOPS = 3

FIRST, WAIT, SPAN, MINERALS, SPENT_GAS, TOGETHER = range(6)
Clues = Ints
"""A row for each window in which an order may have begun. `FIRST` marks an order's first row.
`WAIT` is the loops from the window's end until the thing was ready, and `SPAN` is its length. An
upgrade also has the money that went missing then, and how many were ready `TOGETHER` at its end.
A queued upgrade was paid for early, so the end of any other is a window too, of no length."""


class Fit(NamedTuple):
    """The shortest and the longest of the build times that fit best, in loops."""

    shortest: int
    longest: int

    @property
    def middle(self) -> int:
        return (self.shortest + self.longest) // (2 * STEP_LOOPS) * STEP_LOOPS


def unit_clues(life: Lives, rows: Ints, spent: Spending) -> dict[str, Clues]:
    """For each type among some `untimed` lives of one player."""
    found = {}
    rows = rows[np.argsort(life.finished[rows], kind="stable")]
    for type_ in np.unique(life.type[rows]).tolist():
        price = spent.values[type_]
        if not (paid := price > 0).any():
            continue
        ready = life.finished[rows[life.type[rows] == type_][:ORDERS_READ]]
        covers, began = (
            (money[:, paid] >= price[paid]).all(axis=1) for money in (spent.training, spent.started)
        )
        # An order is in progress at every sample from its start until it is ready.
        unbroken_since = np.maximum.accumulate(np.where(covers, 0, spent.loops))
        since = unbroken_since[np.maximum(spent.loops.searchsorted(ready, "right") - 1, 0)]
        waits = ready[:, None] - spent.loops
        order, window = np.nonzero(began & (spent.loops > since[:, None]) & _possible(waits))
        if len(order):
            clues = np.zeros((len(order), TOGETHER + 1), np.int64)
            clues[:, FIRST], clues[:, WAIT] = np.diff(order, prepend=-1) > 0, waits[order, window]
            clues[:, SPAN] = SAMPLE_LOOPS
            found[life.names[type_]] = clues
    return found


def upgrade_clues(upgrades: Sequence[tuple[str, int]], spent: Spending) -> dict[str, Clues]:
    found, ends = {}, np.array([ready for _, ready in upgrades])
    for name, ready in upgrades:
        waits, gaps = ready - spent.loops, ready - ends
        windows = np.flatnonzero((spent.research[:, GAS] >= LEAST_GAS) & _possible(waits))
        if paid := len(windows):
            waits = np.append(waits[windows], gaps[(gaps >= TIMES[0]) & _possible(gaps)])
            clues = np.zeros((len(waits), TOGETHER + 1), np.int64)
            clues[0, FIRST], clues[:, WAIT], clues[:paid, SPAN] = 1, waits, SAMPLE_LOOPS
            clues[:paid, MINERALS:TOGETHER] = spent.research[windows]
            clues[:, TOGETHER] = np.sum(np.abs(gaps) < SAMPLE_LOOPS)
            found[name] = clues
    return found


def pooled(parts: Sequence[dict[str, Clues]]) -> dict[str, Clues]:
    found = defaultdict(list)
    for part in parts:
        for name, clues in part.items():
            found[name].append(clues)
    return {name: np.concatenate(each) for name, each in found.items()}


def doubts(clues: Clues, boostable: bool, extra: Doubles | None = None) -> Doubles:
    """How badly each of `TIMES` fits the orders. `extra` counts against each row."""
    extra = np.zeros(len(clues)) if extra is None else extra
    firsts = np.append(np.flatnonzero(clues[:, FIRST]), len(clues))
    return _summed(firsts, *_bounds(clues), extra, BOOST_SPEED if boostable else 1.0)


def fitting(clues: Clues, boostable: bool, loops: int) -> Bools:
    """The rows that a build time allows."""
    shortest, longest = _bounds(clues)
    return (shortest < loops) & (loops <= longest * (BOOST_SPEED if boostable else 1))


def best_fit(doubt: Doubles, near: float = 0) -> Fit:
    """The run of `TIMES` with the least doubt; of several, the one nearest to `near`."""
    best = np.flatnonzero(doubt <= doubt.min() + 1e-9)
    runs = np.split(TIMES[best], np.flatnonzero(np.diff(best) > 1) + 1)
    run = min(runs, key=lambda each: np.abs(each - near).min())
    return Fit(int(run[0]), int(run[-1]))


def _bounds(clues: Clues) -> tuple[Ints, Ints]:
    wait = clues[:, WAIT].astype(np.int64)
    return wait - _SLACK_LOOPS, wait + clues[:, SPAN] + _SLACK_LOOPS


@kernel
def _summed(firsts: Ints, lows: Ints, highs: Ints, extra: Doubles, speed: float) -> Doubles:
    """Each order counts by the window that suits a build time best."""
    total, least = np.zeros(len(TIMES)), np.empty(len(TIMES))
    for order in range(len(firsts) - 1):
        least[:] = MISSED
        for row in range(firsts[order], firsts[order + 1]):
            low, high = lows[row], highs[row]
            for at in range(np.searchsorted(TIMES, low + 1), len(TIMES)):
                if TIMES[at] > high * speed or extra[row] >= MISSED:
                    break
                boosts, rest = divmod(TIMES[at] - low, SAVED_LOOPS)
                doubt = EACH_BOOST * boosts + PART_BOOST * (rest > high - low)
                least[at] = min(least[at], doubt + extra[row])
        total += least
    return total


def _possible(waits: Ints) -> Bools:
    return np.asarray((waits >= 0) & (waits < TIMES[-1]))
