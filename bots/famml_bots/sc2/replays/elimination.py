"""Solves `counts @ values == totals` in whole numbers, when some of the equations are wrong.

An equation with one unknown left votes for that unknown's value. Values that several equations
agree on are settled first, and each one settled frees more equations to vote.
"""

import numpy as np

from famml_bots.sc2.replays.columns import Ints
from famml_core.compiled import kernel

_AGREEMENT = 0.7


@kernel
def eliminate(counts: Ints, totals: Ints) -> tuple[Ints, Ints]:
    """Each unknown's values, none negative, and its votes: 0 where it stays unknown."""
    equations, unknowns = counts.shape
    width = totals.shape[1]
    rest = totals.copy()
    values = np.zeros((unknowns, width), np.int64)
    votes = np.zeros(unknowns, np.int64)
    unsettled = np.zeros(equations, np.int64)
    for row in range(equations):
        for unknown in range(unknowns):
            unsettled[row] += counts[row, unknown] != 0

    needed = 2
    while needed:
        progress = False
        for unknown in range(unknowns):
            if votes[unknown]:
                continue
            winner, agreed, voters = _poll(counts[:, unknown], rest, unsettled)
            if agreed < max(needed, _AGREEMENT * voters):
                continue
            votes[unknown], progress = agreed, True
            for part in range(width):
                values[unknown, part] = rest[winner, part] // counts[winner, unknown]
            for row in range(equations):
                if counts[row, unknown]:
                    unsettled[row] -= 1
                    for part in range(width):
                        rest[row, part] -= counts[row, unknown] * values[unknown, part]
        needed = 2 if progress else needed - 1
    return values, votes


@kernel
def _poll(counts: Ints, rest: Ints, unsettled: Ints) -> tuple[int, int, int]:
    """An equation of the majority (by Boyer and Moore's vote), its allies, and all the voters."""
    winner = lead = agreed = voters = 0
    for counting in (False, True):
        for row in range(len(counts)):
            if unsettled[row] != 1 or not counts[row]:
                continue
            if not counting and not lead:
                winner = row
            same = possible = True
            for part in range(rest.shape[1]):
                amount = rest[row, part]
                same &= amount * counts[winner] == rest[winner, part] * counts[row]
                possible &= amount % counts[row] == 0 and amount * counts[row] >= 0
            if counting:
                agreed += same and possible
                voters += 1
            else:
                lead += 1 if same else -1
    return winner, agreed, voters
