"""The price of each order, measured from one replay with no price table.

Between two samples, the value of what a player owns rises by what was finished and falls by what
died. That makes each window an equation in the prices. A price is kept if two windows agree on it,
or if one gives it and the money in progress, a separate account, moved by the same amount.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from famml_bots.sc2.replays import forms
from famml_bots.sc2.replays.elimination import eliminate
from famml_bots.sc2.replays.ledger import ARMY, ECONOMY, Ledger, ledger, moment
from famml_bots.sc2.replays.lives import NEVER, Bools, Ints, Lives, lives

# No standard game comes near these. They bound the tables below for a file that is made up.
_MAX_TYPES = 400
_MAX_CELLS = 10_000_000

_LONGEST_ORDER_LOOPS = 2600


@dataclass(frozen=True)
class _Windows:
    """What happened in each window. Counts are [window, type]."""

    real: Bools
    """The lives that count."""
    started: Ints
    """The window in which each life started."""
    finished: Ints
    owned: Ints
    """The change in finished orders. A dead Lair takes away a Lair and a Hatchery."""
    making: Ints
    """The change in unfinished orders, of those whose start is an event."""
    trained: Ints
    """Orders finished, of those whose start is no event."""
    clean: Bools
    """Nothing happened that the counts leave out."""


def payments(events: pa.Table) -> dict[str, NDArray[np.generic]]:
    """One row for each order whose price was measured: action, minerals, gas and supply.

    Supply is NaN where it could not be measured. A game that does not start as a standard one
    does, such as a co-op or arcade game, has prices of its own and gives no rows.
    """
    life, books = lives(events), ledger(events)
    if not _is_standard(life, books):
        return {"action": np.empty(0, object)} | {
            name: np.empty(0) for name in ("minerals", "gas", "supply")
        }
    windows = _windows(life, books)
    values, trusted, explained = _values(life, books, windows)
    supply = _supplies(life, books, windows, values)

    price = values.sum(axis=1)
    if "Drone" in life.names:  # A Zerg building's value includes its Drone.
        drone = life.names.index("Drone")
        grown = np.unique(life.type[life.source == drone])
        price[grown] -= price[drone]
        trusted[grown] &= trusted[drone]
    trusted &= (price >= 0).all(axis=1) & price.any(axis=1)

    measured = windows.real & explained[windows.finished] & ~life.named(forms.MERGED)
    batch = np.array([forms.UNITS_AN_ORDER.get(name, 1) for name in life.names])
    units = np.bincount(life.type[measured], minlength=len(batch)) * trusted
    rows = np.repeat(np.arange(len(batch)), units // batch)
    minerals, gas = (price * batch[:, None])[rows].T.astype(float)
    return {
        "action": np.array(life.names, object)[rows],
        "minerals": minerals,
        "gas": gas,
        "supply": (supply * batch)[rows],
    }


def _is_standard(life: Lives, books: Ledger) -> bool:
    at_start = (life.finished == 0) & (life.player > 0)
    return bool(
        at_start.any()
        and life.named(forms.STANDARD_START)[at_start].all()
        and len(books.moment)
        and len(life.names) <= _MAX_TYPES
        and len(life.names) * (len(books.moment) + len(life.type)) <= _MAX_CELLS
    )


def _windows(life: Lives, books: Ledger) -> _Windows:
    samples, types = len(books.moment), len(life.names)
    started, finished, ended = (
        books.window(life.player, loop) for loop in (life.started, life.finished, life.ended)
    )

    def tally(window: Ints, rows: Bools, type_: Ints = life.type) -> Ints:
        cells = np.bincount((window * types + type_)[rows], minlength=samples * types)
        return cells.reshape(samples, types)

    real = (life.player > 0) & ~life.hallucinated & ~life.named("Larva")
    done, timed = real & (life.finished < NEVER), real & (life.started < life.finished)
    # A Drone leaves the accounts when its building starts, though it dies when that is done.
    drone = life.names.index("Drone") if "Drone" in life.names else types
    used_up = (life.type == drone) & (life.killer_player < 0)
    grown = real & (life.source == drone)
    owned = (
        tally(finished, done) - tally(ended, done & ~used_up) - tally(started, grown, life.source)
    )
    # A morph's own order is all that it adds, so each form also counts as those it came from.
    morphed = np.flatnonzero(real & (life.source >= 0) & ~grown)
    sources = dict(zip(life.type[morphed].tolist(), life.source[morphed].tolist(), strict=True))
    whole = owned.copy()
    for form in sources:
        lineage = [form]
        while lineage[-1] in sources and sources[lineage[-1]] not in lineage:
            lineage.append(sources[lineage[-1]])
            owned[:, lineage[-1]] += whole[:, form]

    clean = ~books.opening
    merged = real & life.named(forms.MERGED)
    clean[started[merged]] = clean[finished[merged]] = clean[ended[real & ~done]] = False
    return _Windows(
        real=real,
        started=started,
        finished=finished,
        owned=owned,
        making=tally(started, timed) - tally(np.where(done, finished, ended), timed),
        trained=tally(finished, done & ~timed),
        clean=clean,
    )


def _values(life: Lives, books: Ledger, windows: _Windows) -> tuple[Ints, Bools, Bools]:
    """Values as [type, purpose, resource], the types to trust, and the windows that add up."""
    change = _steps(books.current)
    flat = change.reshape(len(change), -1)
    values, votes = eliminate(windows.owned[windows.clean], flat[windows.clean])
    values = values.reshape(len(values), *change.shape[1:])
    explained = (
        windows.clean
        & (_worth(windows.owned, values) == change).all(axis=(1, 2))
        & ~windows.owned[:, votes == 0].any(axis=1)
    )

    unseen_orders = _steps(books.in_progress) - _worth(windows.making - windows.trained, values)
    balanced = ~unseen_orders.any(axis=2) & ~books.opening[:, None]
    purposes = values.any(axis=2)
    seen = (balanced[windows.started] | balanced[windows.finished]) & purposes[life.type]
    confirmed = np.zeros(len(values), bool)
    confirmed[life.type[windows.real & seen.any(axis=1)]] = True
    return values, (purposes.sum(axis=1) == 1) & (votes + confirmed >= 2), explained


def _supplies(life: Lives, books: Ledger, windows: _Windows, values: Ints) -> NDArray[np.float64]:
    """Each type's supply, or NaN.

    Supply is taken when an order starts, which for a trained unit is no event. But where the money
    in progress is exactly the price of the next few units to appear, those are the ones in training.
    """
    samples, types = windows.owned.shape
    making = _running(windows.making, books.opening)
    rest = books.in_progress - _worth(making, values)
    taking = np.cumsum(windows.owned, axis=0) + making
    known = np.ones(samples, bool)
    for purpose in ARMY, ECONOMY:
        price = _as_one(values[:, purpose])
        queue = np.flatnonzero(
            windows.real & (life.started == life.finished) & (price > 0)[life.type]
        )
        due = moment(life.player[queue], life.finished[queue])
        queue, due = life.type[queue[np.argsort(due)]], np.sort(due)
        paid = np.append(0, np.cumsum(price[queue]))
        first = np.searchsorted(due, books.moment)
        horizon = np.searchsorted(due, books.moment + _LONGEST_ORDER_LOOPS)
        target = paid[first] + _as_one(rest[:, purpose])
        last = np.clip(np.searchsorted(paid, target), first, horizon)
        known &= paid[last] == target
        for type_ in np.unique(queue):
            so_far = np.append(0, np.cumsum(queue == type_))
            taking[:, type_] += so_far[last] - so_far[first]

    kept = np.flatnonzero(known)
    unbroken = np.diff(np.cumsum(~windows.clean)[kept]) == 0
    halves, votes = eliminate(
        np.diff(taking[kept], axis=0)[unbroken], np.diff(books.half_supply[kept])[unbroken, None]
    )
    # A guess at the queue can be wrong, so one vote settles only that a building takes none.
    building = (halves[:, 0] == 0) & ~values[:, ARMY].any(axis=1)
    return np.where(votes + building * (votes > 0) >= 2, halves[:, 0] / 2, np.nan)


def _steps(levels: Ints) -> Ints:
    return np.diff(levels, axis=0, prepend=0)


def _running(steps: Ints, opening: Bools) -> Ints:
    """Running totals that start again with each player."""
    totals = np.cumsum(steps, axis=0)
    running: Ints = totals - totals[np.flatnonzero(opening)[np.cumsum(opening) - 1]]
    return running


def _worth(counts: Ints, values: Ints) -> Ints:
    return np.tensordot(counts, values, axes=1)


def _as_one(money: Ints) -> Ints:
    """Minerals and gas in one number, so that sums of both can be searched at once."""
    return money[:, 0] + (money[:, 1] << 24)
