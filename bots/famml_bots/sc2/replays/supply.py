"""The supply that each order takes.

Supply is taken when an order starts, which for a trained unit is no event. But where the money in
progress is exactly the price of the next few units to appear, those are the ones in training. From
one such sample to the next, the change in supply is an equation.
"""

import numpy as np
from numpy.typing import NDArray

from famml_bots.sc2.replays.columns import Ints
from famml_bots.sc2.replays.elimination import eliminate
from famml_bots.sc2.replays.ledger import ARMY, ECONOMY, Ledger, moment
from famml_bots.sc2.replays.lives import Lives
from famml_bots.sc2.replays.windows import Windows

_LONGEST_ORDER_LOOPS = 2600


def supplies(life: Lives, books: Ledger, seen: Windows, values: Ints) -> NDArray[np.float64]:
    """By type; NaN where unknown. `values` is money as [type, purpose, resource]."""
    types = len(values)
    in_training = books.in_progress - np.tensordot(seen.making, values, axes=1)
    taking = np.cumsum(seen.owned, axis=0)
    taking[:, :types] += seen.making
    known = np.ones(len(taking), bool)
    for purpose in ARMY, ECONOMY:
        price = _as_one(values[:, purpose])
        trained = seen.real & (life.started == life.finished) & (price > 0)[life.type]
        due = moment(life.player, life.finished)[trained]
        queue, due = life.type[trained][np.argsort(due, kind="stable")], np.sort(due)
        paid = np.append(0, np.cumsum(price[queue]))
        first = np.searchsorted(due, books.moment)
        horizon = np.searchsorted(due, books.moment + _LONGEST_ORDER_LOOPS)
        target = paid[first] + _as_one(in_training[:, purpose])
        last = np.clip(np.searchsorted(paid, target), first, horizon)
        known &= paid[last] == target
        for type_ in np.unique(queue):
            so_far = np.append(0, np.cumsum(queue == type_))
            taking[:, type_] += so_far[last] - so_far[first]

    unbroken = np.diff(np.cumsum(~seen.clean)[known]) == 0
    solved, votes = eliminate(
        np.diff(taking[known], axis=0)[unbroken], np.diff(books.half_supply[known])[unbroken, None]
    )
    halves = solved[:types, 0]
    # A guess at the queue can be wrong, most often by taking workers for something dearer.
    needed = np.select([values[:, ARMY].any(axis=1), halves > 0], [3, 6], 1)
    return np.where(votes[:types] >= needed, halves / 2, np.nan)


def _as_one(money: Ints) -> Ints:
    """Minerals and gas in one number, so that sums of both can be searched at once."""
    return money[:, 0] + (money[:, 1] << 24)
