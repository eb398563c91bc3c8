"""The players' accounts, sampled every 160 loops. A window is the time that a sample closes."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from famml_bots.sc2.replays.columns import Bools, Ints, sampled
from famml_bots.sc2.replays.lives import NEVER
from famml_core.arrays import Doubles
from replay_store.sc2replay import LOOPS_A_SECOND

SAMPLE_LOOPS = 160
INCOME_LAG = (1.0, 2.2)
"""The seconds by which the game's rates of minerals and gas trail the accounts."""
_PURPOSES = ("army", "economy", "technology")
ARMY, ECONOMY = _PURPOSES.index("army"), _PURPOSES.index("economy")


@dataclass(frozen=True)
class Ledger:
    """One row a sample, by player and then by time. Money is [sample, purpose, resource]."""

    moment: Ints
    opening: Bools
    """A player's first sample, which closes no window."""
    current: Ints
    """The value of all that stands finished."""
    in_progress: Ints
    """What was paid for all that is being made."""
    lost: Ints
    bank: Ints
    """[sample, resource], as is `income`, which is for a minute."""
    income: Ints
    half_supply: Ints
    """Supply in use, doubled so that a Zergling's is whole."""

    def window(self, player: Ints, loop: Ints) -> Ints:
        """The first sample to show what happened at `loop`; an opening one if none does."""
        return np.searchsorted(self.moment, moment(player, loop), side="right") % len(self.moment)


def moment(player: Ints, loop: Ints) -> Ints:
    """One number that sorts by player and then by time."""
    return player * 2 * NEVER + loop


def ledger(events: pa.Table) -> Ledger:
    money = [
        f"{resource}_{measure}_{purpose}"
        for measure in ("current", "in_progress", "lost")
        for purpose in _PURPOSES
        for resource in ("minerals", "gas")
    ]
    money += ["minerals", "gas", "minerals_income", "gas_income"]
    samples = sampled(events, ["player", "loop", "supply_used", *money]).T
    samples = samples[~np.isnan(samples).any(axis=1)]
    player, loop = samples[:, :2].T.astype(np.int64)
    moments, amounts = moment(player, loop), samples[:, 3:].astype(np.int64)
    order = np.argsort(moments, kind="stable")
    bank, income = amounts[order, -4:-2], amounts[order, -2:]
    amounts = amounts[order, :-4].reshape(-1, 3, len(_PURPOSES), 2)
    return Ledger(
        moment=moments[order],
        opening=np.diff(player[order], prepend=-NEVER) != 0,
        current=amounts[:, 0],
        in_progress=amounts[:, 1],
        lost=amounts[:, 2],
        bank=bank,
        income=income,
        half_supply=np.rint(2 * samples[order, 2]).astype(np.int64),
    )


def collected(events: pa.Table, player: int) -> tuple[Doubles, Doubles]:
    """The second of each of a player's samples, and the minerals and gas mined by then."""
    books = ledger(events)
    rows = books.moment // (2 * NEVER) == player
    seconds, income = books.moment[rows] % (2 * NEVER) / LOOPS_A_SECOND, books.income[rows] / 60
    mined = (income * np.diff(seconds, prepend=0)[:, None]).cumsum(axis=0)
    return seconds, mined + income * INCOME_LAG
