"""The price of each order, measured from one replay with no price table.

Between two samples, the value of what a player owns rises by what was finished and falls by what
died. That makes each window an equation in the prices. A price is kept if two windows agree on it,
or if one gives it and the money in progress, a separate account, moved by the same amount.
"""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from famml_bots.sc2.replays import forms
from famml_bots.sc2.replays.columns import Bools, Ints, among, integers, matches, texts
from famml_bots.sc2.replays.elimination import eliminate
from famml_bots.sc2.replays.ledger import Ledger, ledger
from famml_bots.sc2.replays.lives import Lives, lives
from famml_bots.sc2.replays.supply import supplies
from famml_bots.sc2.replays.windows import Windows, windows
from famml_bots.sc2.roster import ROSTERS

# No standard game comes near these. They bound the work on a file that is made up.
_MAX_TYPES = 400
_MAX_CELLS = 1_000_000

_ORDERS = {name for each in ROSTERS.values() for name in (each.worker, *each.places)}
_ORDERS.update(forms.OTHER_ORDERS)


class Valuation(NamedTuple):
    """A game's accounts, solved for the value of each type."""

    books: Ledger
    seen: Windows
    values: Ints
    """[type, purpose, resource]"""
    trusted: Bools
    explained: Bools
    """The windows that add up."""


def valuation(events: pa.Table, life: Lives) -> Valuation | None:
    """`None` for a game that does not start as a standard one does."""
    if not _is_standard(life, books := ledger(events)):
        return None
    seen = windows(events, life, books)
    return Valuation(books, seen, *_values(life, books, seen))


def payments(
    events: pa.Table, life: Lives | None = None, valued: Valuation | None = None
) -> dict[str, NDArray[Any]]:
    """One row for each order whose price was measured: action, minerals, gas and supply.

    Supply is NaN where it could not be measured. A game that does not start as a standard one
    does, such as a co-op or arcade game, has prices of its own and gives no rows.
    """
    life = life or lives(events)
    if not (valued := valued or valuation(events, life)):
        return _rows(np.empty(0, object), np.empty((0, 3)))
    books, seen, values, trusted, explained = valued
    price = np.column_stack([values.sum(axis=1), supplies(life, books, seen, values)])
    price[~(trusted & is_ordered(events, life))] = np.nan

    index = {name: place for place, name in enumerate(life.names)}
    if "Drone" in index:
        grown = np.unique(life.type[life.source == index["Drone"]])
        price[grown, :2] -= price[index["Drone"], :2]
    for name, twins in forms.TWINS.items():
        priced = [index[twin] for twin in twins if twin in index and trusted[index[twin]]]
        if name in index and priced and not values[index[name]].any():
            price[index[name]] = price[priced[0]]

    paid = (price[:, :2].min(axis=1) >= 0) & (price[:, :2].max(axis=1) > 0)
    measured = seen.real & paid[life.type] & explained[seen.finished] & ~life.named(forms.MERGED)
    batch = np.array([forms.UNITS_AN_ORDER.get(name, 1) for name in life.names])
    orders = np.bincount(life.type[measured], minlength=len(batch)) // batch
    return _rows(
        np.array(life.names, object).repeat(orders), (price * batch[:, None]).repeat(orders, axis=0)
    )


def _rows(actions: NDArray[Any], prices: NDArray[Any]) -> dict[str, NDArray[Any]]:
    minerals, gas, supply = prices.T.copy()
    return {"action": actions, "minerals": minerals, "gas": gas, "supply": supply}


def _is_standard(life: Lives, books: Ledger) -> bool:
    return (
        life.standard
        and len(life.names) <= _MAX_TYPES
        and 0 < len(life.names) * len(books.moment) <= _MAX_CELLS
    )


def is_ordered(events: pa.Table, life: Lives) -> Bools:
    """The types that a player orders: those known, and any that a building or larva trained.

    What a spell or a weapon spawns is free, but can take the value of what appears with it.
    """
    abilities, ability = texts(events, "ability")
    trained = integers(events, "unit")[matches(abilities, forms.TRAINING)[ability]]
    ordered = np.array([name in _ORDERS for name in life.names])
    ordered[life.type[among(life.unit, trained) & (life.source < 0)]] = True
    return ordered


def _values(life: Lives, books: Ledger, seen: Windows) -> tuple[Ints, Bools, Bools]:
    """Values as [type, purpose, resource], the types to trust, and the windows that add up."""
    change = np.diff(books.current, axis=0, prepend=0).reshape(len(books.current), -1)
    solved, votes = eliminate(seen.owned[seen.clean], change[seen.clean])
    explained = (
        seen.clean
        & (seen.owned @ solved == change).all(axis=1)
        & ~seen.owned[:, votes == 0].any(axis=1)
    )
    types = len(life.names)
    values = solved[:types].reshape(types, *books.current.shape[1:])
    one_purpose = values.any(axis=2).sum(axis=1) == 1
    confirmed = _confirmed(life, books, seen, values)
    return values, one_purpose & (votes[:types] + confirmed >= 2), explained


def _confirmed(life: Lives, books: Ledger, seen: Windows, values: Ints) -> Bools:
    """The types whose value the money in progress held, and gained or gave up exactly."""
    unaccounted = books.in_progress - np.tensordot(seen.making, values, axes=1)
    spent = np.diff(unaccounted, axis=0, prepend=0) + np.tensordot(seen.trained, values, axes=1)
    exact = (np.count_nonzero(spent, axis=2) == 0) & ~books.opening[:, None]
    held = unaccounted.min(axis=2) >= 0
    agrees = held[seen.started] & (exact[seen.started] | exact[seen.finished])
    rows = seen.real & (agrees & (values.max(axis=2) > 0)[life.type]).any(axis=1)
    return np.bincount(life.type[rows], minlength=len(values)) > 0
