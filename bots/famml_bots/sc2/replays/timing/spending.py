"""The orders whose start is no event, and the money that went to them between two samples.

A unit in training is part of the money in progress. Research is in no account: it shows as gas
that was mined and is nowhere.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from famml_bots.sc2.replays import forms
from famml_bots.sc2.replays.columns import Bools, Ints, integers, matches, texts
from famml_bots.sc2.replays.ledger import SAMPLE_LOOPS
from famml_bots.sc2.replays.lives import NEVER, Lives
from famml_bots.sc2.replays.prices import Valuation, is_ordered
from replay_store.sc2replay import LOOPS_A_SECOND

GAS = 1
"""The column of gas in an amount of money."""


@dataclass(frozen=True)
class Spending:
    """One player's. Money is [sample, purpose, resource], or [sample, resource] for research."""

    loops: Ints
    """Of each sample. It shows what happened before that loop."""
    training: Ints
    """The money in progress on orders whose start is no event."""
    started: Ints
    """How much of that is new since the sample before."""
    research: Ints
    """What left the bank since the sample before, and is in no account."""
    values: Ints
    """What each type holds while in progress: [type, purpose, resource]; 0 if unknown."""

    def window(self, loop: float) -> int:
        """The first sample to show what happened at `loop`, or their number if none does."""
        return int(self.loops.searchsorted(loop, "right"))


def spending(valuation: Valuation | None, player: int) -> Spending | None:
    """`None` for a game whose accounts cannot be read."""
    if valuation is None:
        return None
    books, seen, values = valuation.books, valuation.seen, valuation.values
    rows = np.flatnonzero(books.moment // (2 * NEVER) == player)
    if not len(rows):
        return None
    loops = books.moment[rows] % (2 * NEVER)
    training = books.in_progress[rows] - np.tensordot(seen.making[rows], values, axes=1)
    started = _rise(training) + np.tensordot(seen.trained[rows], values, axes=1)
    minutes = _rise(loops).clip(0, SAMPLE_LOOPS) / LOOPS_A_SECOND / 60
    placed = (books.in_progress + books.current + books.lost)[rows].sum(axis=1) + books.bank[rows]
    research = np.rint(books.income[rows] * minutes[:, None] - _rise(placed)).astype(np.int64)
    return Spending(loops, training, started, research, values)


def untimed(events: pa.Table, life: Lives) -> Bools:
    """The lives that were ordered, and whose start is no event."""
    born = (life.started == life.finished) & (life.finished > 0)
    return np.asarray(born & made_to_order(events, life))


def made_to_order(events: pa.Table, life: Lives) -> Bools:
    """The lives that a build order lists."""
    ordered = is_ordered(events, life)[life.type] & ~life.named(forms.AMMUNITION)
    return ordered & (life.player > 0) & (life.started > 0) & ~life.hallucinated


def researched(events: pa.Table, player: int) -> list[tuple[str, int]]:
    """Each upgrade of a player, with the loop at which it was ready."""
    (names, upgrade), loops = texts(events, "upgrade"), integers(events, "loop")
    rows = (upgrade >= 0) & (loops > 0) & (integers(events, "player") == player)
    rows &= ~matches(names, forms.COSMETIC)[upgrade]
    first: dict[str, int] = {}
    for place, loop in zip(upgrade[rows].tolist(), loops[rows].tolist(), strict=True):
        first.setdefault(names[place], loop)
    return [*first.items()]


def _rise(samples: Ints) -> Ints:
    return np.diff(samples, axis=0, prepend=samples[:1])
