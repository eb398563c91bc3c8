"""What a player of a replay ordered, when, and at what supply."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from famml_bots.sc2.replays import forms
from famml_bots.sc2.replays.columns import Ints, matches
from famml_bots.sc2.replays.game import Player, ReplayGame
from famml_bots.sc2.replays.lives import NEVER
from famml_bots.sc2.replays.prices import payments
from famml_bots.sc2.replays.timing.boosts import boosted_starts
from famml_bots.sc2.replays.timing.clues import FIRST, MISSED, STEP_LOOPS, TIMES, best_fit, doubts
from famml_bots.sc2.replays.timing.research import Research, research_starts
from famml_bots.sc2.replays.timing.spending import made_to_order, researched
from famml_bots.sc2.roster import MADE_OF, RACE_OF
from famml_core.arrays import Doubles
from replay_store.sc2replay import LOOPS_A_SECOND

OTHER_VERSION, THIS_VERSION = 0.75, 2.5
"""How many more of a game's orders another build time must explain, to replace a rule's. It must
also be half of them, since a unit that waits for supply looks slow."""
HURRIED_LOOPS = 24
"""What was ready this much sooner than its build time had chrono boost."""


class Known(NamedTuple):
    """What the rules say of one order, for one version of the game."""

    loops: int | None = None
    settled: bool = False
    """The build time was taught, or learned in this very version."""
    gas: float | None = None
    supply: float | None = None


class Order(NamedTuple):
    second: float
    """When it began. A unit that waited in a queue counts from when its turn came."""
    name: str
    supply: int | None
    """In use just before; `None` if the game does not tell."""
    ready: float | None = None
    """The second at which it was finished; `None` if it never was."""
    boosted: float = 0.0
    """The seconds that chrono boost saved."""
    cancelled: bool = False
    timed: bool = True
    """False where nothing tells how long it took, so that `second` is when it was ready."""
    row: int = -1
    """Of `game.life`; -1 for an upgrade."""


def orders(game: ReplayGame, player: Player, known: Mapping[str, Known]) -> list[Order]:
    """A player's units, structures and upgrades, in order. A pair of Zerglings is two.

    `Sc2Memory.orders` passes what the rules say. With nothing `known`, the game's own accounts
    still place most units within a few seconds. A unit or upgrade that was never ready is left out.
    """
    life, boostable = game.life, player["race"] in forms.BOOSTING_RACES
    rows = np.flatnonzero(made_to_order(game.table, life) & (life.player == player["id"]))
    starts, usual = _unit_starts(game, player, rows, known)
    columns = (life.type[rows], starts, life.finished[rows], usual, life.cancelled[rows], rows)
    made = [
        (start, life.names[type_], ready, loops, dropped, row)
        for type_, start, ready, loops, dropped, row in zip(
            *(column.tolist() for column in columns), strict=True
        )
    ]

    upgrades, spent = researched(game.table, player["id"]), game.spending(player)
    facts = [known.get(name, Known()) for name, _ in upgrades]
    research = [
        Research(ready, fact.loops, fact.gas, fact.settled)
        for (_, ready), fact in zip(upgrades, facts, strict=True)
    ]
    unaided = [each.loops and each.ready - each.loops for each in research]
    begun = research_starts(research, spent, boostable) if spent else unaided
    for (name, ready), start, fact in zip(upgrades, begun, facts, strict=True):
        made.append((ready if start is None else max(start, 0), name, ready, fact.loops, False, -1))

    made.sort(key=lambda each: each[0])
    loops, lives = np.array([(each[0], each[-1]) for each in made], np.int64).reshape(-1, 2).T
    found = []
    for each, supply in zip(made, _supplies(game, player, loops, lives, known), strict=True):
        start, name, ready, whole, dropped, row = each
        saved = (whole or 0) - (ready - start) if boostable else 0
        found.append(
            Order(
                start / LOOPS_A_SECOND,
                name,
                supply,
                ready / LOOPS_A_SECOND if ready < NEVER else None,
                saved / LOOPS_A_SECOND if saved >= HURRIED_LOOPS else 0.0,
                dropped,
                start < ready,
                row,
            )
        )
    return found


def _unit_starts(
    game: ReplayGame, player: Player, rows: Ints, known: Mapping[str, Known]
) -> tuple[Ints, Ints]:
    """The loop at which each life began, and its build time where its start is no event."""
    life, spent = game.life, game.spending(player)
    boostable = player["race"] in forms.BOOSTING_RACES
    hidden = life.started[rows] == life.finished[rows]
    loops = np.zeros(len(life.names), np.int64)
    for type_ in np.unique(life.type[rows[hidden]]).tolist():
        loops[type_] = _build_loops(game, life.names[type_], boostable, known)
    usual = loops[life.type[rows]] * hidden
    starts = life.started[rows] - usual
    if boostable and spent:
        starts[hidden] = boosted_starts(life, rows[hidden], usual[hidden], spent)
    return np.maximum(starts, 0), usual


def _build_loops(game: ReplayGame, name: str, boostable: bool, known: Mapping[str, Known]) -> int:
    """By the rules, unless this game shows otherwise; 0 if neither tells."""
    fact, clues = known.get(name, Known()), game.unit_clues.get(name)
    if clues is None:
        return fact.loops or 0
    doubt = doubts(clues, boostable)
    if fact.loops:
        ruled = doubt[np.abs(TIMES - fact.loops).argmin()]
        needed = max(THIS_VERSION if fact.settled else OTHER_VERSION, clues[:, FIRST].sum() / 2)
        if ruled - doubt.min() <= needed * MISSED:
            return fact.loops
    return best_fit(doubt, fact.loops or 0).middle


def _supplies(
    game: ReplayGame, player: Player, loops: Ints, rows: Ints, known: Mapping[str, Known]
) -> list[int | None]:
    life, (takes, frees) = game.life, _supply_by_type(game, known)
    # A Drone's supply is free as soon as its building starts. Its death comes later, by nobody.
    grown = matches(life.names, "Drone")[life.source]
    taken = np.append(takes[life.type] - grown, 0)[rows]
    lost = (life.player == player["id"]) & (life.killer_player >= 0) & (life.finished < NEVER)
    lost &= ~life.hallucinated
    back = (life.player == player["id"]) & grown & life.cancelled
    gone, rows = np.where(back, -1, frees[life.type]), np.flatnonzero(lost | back)
    changes = np.append(loops, life.died[rows]), np.append(taken, -gone[rows])
    return supply_before(len(loops), *changes, *game.supply_samples(player), STEP_LOOPS)


def supply_before(
    count: int,
    times: NDArray[Any],
    changes: Doubles,
    sampled: NDArray[Any],
    used: Doubles,
    slack: float = 0,
) -> list[int | None]:
    """The supply in use before each of the first `count` changes: the last sample's, with the
    changes since. The first sample stands for the start of the game. A change may be dated late by
    `slack`, so a sample as near as that is passed over."""
    if not len(sampled):
        return [None] * count
    order = np.argsort(times, kind="stable")
    so_far = np.append(0, changes[order].cumsum())
    sample = np.maximum(sampled.searchsorted(times[:count] - slack, "right") - 1, 0)
    counted = so_far[times[order].searchsorted(np.where(sample > 0, sampled[sample], 0))]
    supply = used[sample] + so_far[np.argsort(order)[:count]] - counted
    return [*np.ceil(supply.clip(0, forms.MOST_SUPPLY)).astype(int).tolist()]


def _supply_by_type(game: ReplayGame, known: Mapping[str, Known]) -> tuple[Doubles, Doubles]:
    """What one unit's order takes, and what its death frees."""
    paid = payments(game.table, game.life, game.valuation)
    measured = dict(zip(paid["action"].tolist(), paid["supply"].tolist(), strict=True))

    def takes(name: str) -> float:
        fact, own = known.get(name, Known()), measured.get(name, np.nan)
        supply = fact.supply or 0 if np.isnan(own) else own
        return max(supply, 0) / forms.UNITS_AN_ORDER.get(name, 1) if name in RACE_OF else 0

    names = game.life.names
    whole = [takes(name) + sum(map(takes, MADE_OF.get(name, ()))) for name in names]
    return np.array([*map(takes, names)]), np.array(whole)
