"""What each player finished, started and lost between one sample and the next."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from famml_bots.sc2.replays import forms
from famml_bots.sc2.replays.columns import Bools, Ints, integers, matches, texts
from famml_bots.sc2.replays.ledger import Ledger
from famml_bots.sc2.replays.lives import NEVER, Lives


@dataclass(frozen=True)
class Windows:
    """Counts are [window, type]."""

    real: Bools
    """The lives that the accounts can hold."""
    started: Ints
    """The window in which each life started."""
    finished: Ints
    owned: Ints
    """The change in finished orders, and after these columns as many for irregular losses.

    A morphed unit dies for more than its last order, and a salvaged one for an unknown part, so
    what those losses are worth is an unknown of its own.
    """
    making: Ints
    """The orders unfinished at the sample, of those whose start is an event."""
    trained: Ints
    """The orders finished, of those whose start is no event."""
    clean: Bools
    """Nothing happened that the counts leave out."""


def windows(events: pa.Table, life: Lives, books: Ledger) -> Windows:
    samples, types = len(books.moment), len(life.names)
    started, finished, died = (
        books.window(life.player, loop) for loop in (life.started, life.finished, life.died)
    )

    def tally(window: Ints, rows: Bools, type_: Ints = life.type) -> Ints:
        cells = np.bincount((window * types + type_)[rows], minlength=samples * types)
        return cells.reshape(samples, types)

    real = (life.player > 0) & ~life.hallucinated & ~life.named("Larva")
    done, timed = real & (life.finished < NEVER), real & (life.started < life.finished)
    # A Zerg building is valued whole, and its Drone leaves the accounts as soon as it starts.
    grown = real & matches(life.names, "Drone")[life.source]
    vanished = life.killer_player < 0
    lost = done & ~(vanished & np.isin(life.type, life.source))
    irregular = vanished | ((life.source >= 0) & ~grown)
    owned = tally(finished, done) - tally(died, lost & ~irregular)
    owned -= tally(started, grown, life.source)

    clean = ~books.opening
    unsure = real & (life.doubtful | life.named(forms.MERGED))
    clean[started[unsure]] = clean[finished[unsure]] = False
    clean[died[real & (life.doubtful | ~done)]] = False
    clean[_upgraded(events, books)] = False

    making = tally(started, timed) - tally(np.where(done, finished, died), timed)
    making = np.cumsum(making, axis=0)
    making -= making[np.flatnonzero(books.opening)[np.cumsum(books.opening) - 1]]
    return Windows(
        real=real,
        started=started,
        finished=finished,
        owned=np.hstack([owned, -tally(died, lost & irregular)]),
        making=making,
        trained=tally(finished, done & ~timed),
        clean=clean,
    )


def _upgraded(events: pa.Table, books: Ledger) -> Ints:
    """The windows in which research ended. Some releases count it among what a player owns."""
    names, upgrade = texts(events, "upgrade")
    rows = (upgrade >= 0) & ~matches(names, forms.COSMETIC)[upgrade]
    return books.window(integers(events, "player")[rows], integers(events, "loop")[rows])
