"""Findings about money that never became an army: supply blocks, a bank, too few workers."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from famml_bots.sc2.event_table import MOST_SUPPLY
from famml_bots.sc2.replays.columns import Bools
from famml_bots.sc2.review.course import is_fighter
from famml_bots.sc2.review.findings.side import WORKER_VALUE, Side
from famml_bots.sc2.review.words import clock
from famml_bots.sc2.roster import WORKERS
from famml_core.arrays import Doubles

BRIEF_SECONDS = 12
"""The first seconds of a supply block cost nothing: production catches up."""
FELT_BANK, FELT_SECONDS = 300, 60
"""A block counts if it ends with so much in the bank, or lasts so long."""
LONG_SECONDS, HELD_UP = 30, 0.5
"""After so long, at least this share of the income is not spent as planned, if at all."""
FULL = MOST_SUPPLY - 10
"""From this supply on, there is nothing left to buy."""
USUAL_SUPPLY = 2
"""With less than this to spare, most units cannot be made."""
FEW_WORKERS, ENOUGH_WORKERS = 0.75, 60
"""Under this share of the enemy's workers is few, unless it is that many."""
MULE_WORKERS = 4
"""An Orbital Command's MULEs mine about as much as so many workers."""


def blocks(side: Side) -> list[tuple[int, int]]:
    """The first and the last sample of each supply block."""
    cap, used = side.totals["supply_cap"], side.totals["supply_used"]
    tight = ((cap - used < _least_supply(side)) & (cap < MOST_SUPPLY))[: side.undecided]
    # A player who fills each new depot at once is at the cap all the time, and not stuck.
    stuck = tight[:-1] & tight[1:] & (np.diff(cap[: side.undecided]) <= 0)
    edges = np.flatnonzero(np.diff(stuck, prepend=False, append=False)).reshape(-1, 2)
    length = np.diff(side.seconds[edges]).ravel()
    # Many builds wait at the cap on purpose, to put the money into a building.
    felt = (side.bank[edges[:, 1]] >= FELT_BANK) | (length > FELT_SECONDS)
    return [(first, last) for first, last in edges[felt & (length > BRIEF_SECONDS)].tolist()]


def supply_block(side: Side) -> Iterator[dict[str, Any]]:
    """All of a game's blocks as one finding, at the worst."""
    seconds, income, found = side.seconds, side.income / 60, []
    for first, end in blocks(side):
        length = seconds[end] - seconds[first]
        piled = (side.bank[end] - side.bank[first]) * (1 - BRIEF_SECONDS / length)
        held = max(piled, HELD_UP * income[first:end].mean() * (length - LONG_SECONDS), 0)
        found.append((held / side.most_in_play[end], held, length, first, end))
    if found:
        cost, held, lasted = np.sum(found, axis=0)[:3]
        _, _, length, first, end = max(found)
        used, cap = (side.totals[name][end - 1] for name in ("supply_used", "supply_cap"))
        text = f"supply blocked at {used:.0f}/{cap:.0f} for {clock(length)}"
        if side.bank[end] > side.bank[first] + FELT_BANK:
            text += f", while the bank rose to {side.bank[end]:,.0f}"
        if len(found) > 1:
            text += f"; {len(found)} blocks took {clock(lasted)} in all"
        yield side.finding("supply_block", seconds[first], text, held, cost)


def unspent(side: Side) -> Iterator[dict[str, Any]]:
    """The bank at its worst, without what piled up for lack of supply."""
    excused: Bools = side.totals["supply_used"] >= FULL
    for first, end in blocks(side):
        excused[first + 1 : end + 1] = True
    piled, held = 0.0, []
    for bank, rise, is_excused in zip(
        side.bank, np.diff(side.bank, prepend=side.bank[0]), excused, strict=True
    ):
        piled = min(piled + max(rise, 0) * is_excused, bank)
        held.append(piled)
    idle = (side.spare - held)[: side.undecided]
    cost = idle / side.most_in_play[: side.undecided]
    if idle[worst := int(cost.argmax())] > 0:
        since = np.flatnonzero(np.append(True, idle[:worst] <= 0))[-1]
        minerals, gas, army = (side.totals[n][worst] for n in ("minerals", "gas", "army_value"))
        text = f"left {minerals:,.0f} minerals and {gas:,.0f} gas unspent"
        text += f", beside an army worth {army:,.0f}"
        if since < worst:
            text += f"; the bank had been high since {clock(side.seconds[since])}"
        yield side.finding("unspent", side.seconds[worst], text, idle[worst], cost[worst])


def few_workers(side: Side) -> Iterator[dict[str, Any]]:
    """Workers that were never made, against the one enemy's."""
    if len(side.course.players) != 2 or not side.enemies:
        return
    seconds, course = side.seconds[: side.undecided], side.course

    def count(event: str, player: int, types: Collection[str] = WORKERS) -> Doubles:
        times = [each.second for each in course.of(event, player, types)]
        return np.searchsorted(times, seconds, "right").astype(np.float64)

    enemy, ours = side.enemies[0], side.totals["workers"][: side.undecided]
    if course.is_replay:
        totals = course.totals(enemy)
        theirs = np.append(0, totals["workers"])[totals["second"].searchsorted(seconds, "right")]
    else:
        theirs = count("seen", enemy) - count("died", enemy)
    orbitals = (count("finished", each, ["OrbitalCommand"]) for each in (side.id, enemy))
    made = ours + count("died", side.id) + MULE_WORKERS * np.subtract(*orbitals).clip(0)
    lacking = (theirs - made) * (made < np.minimum(FEW_WORKERS * theirs, ENOUGH_WORKERS))
    cost = WORKER_VALUE * lacking / side.most_in_play[: side.undecided]
    if cost[worst := int(cost.argmax())] > 0:
        text = f"had only {ours[worst]:.0f} workers, against {theirs[worst]:.0f}"
        text += "" if course.is_replay else " seen"
        value = WORKER_VALUE * lacking[worst]
        yield side.finding("few_workers", seconds[worst], text, value, cost[worst])


def _least_supply(side: Side) -> float:
    """What the player's smallest fighter takes: with only Immortals, 3 to spare is a block."""
    made = filter(is_fighter, side.course.types("finished", side.id))
    taken = filter(None, (side.course.prices.get(name, {}).get("supply") for name in made))
    return max(min(taken, default=0), USUAL_SUPPLY)
