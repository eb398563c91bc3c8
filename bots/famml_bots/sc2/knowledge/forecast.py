"""How much each remembered side counts, when all that a player has done is known."""

import numpy as np

from famml_bots.sc2.knowledge.history import SAMPLE_LOOPS, SAMPLES, TOTALS
from famml_bots.sc2.knowledge.sides import Sides
from famml_bots.sc2.roster import ROSTERS
from famml_core.arrays import Bools, Doubles, Ints
from replay_store.sc2replay import LOOPS_A_SECOND

MOST_COMPARED = 700
MOST_COPIES = 3
RECENT_SECONDS = 45
"""This and the weights below were chosen by cross-validation: see tools/benchmarks/predict.py."""


def regress(past: Sides, own: Sides, at: float, until: float) -> tuple[Doubles, Doubles]:
    """Each past side's weight in a kernel regression, and its likeness to the one side of `own`.

    Sides are alike by what they made, how lately, their economy, their enemy and their player.
    """
    weights, likeness = np.zeros((2, len(past)))
    matchup = (past.versus == own.versus[0]) | (own.versus[0] not in ROSTERS)
    made = np.concatenate([_made(past, at), _made(own, at)], axis=1)
    rows = np.flatnonzero(past.lasting(until) & ~_itself(past, own, made))
    rows = rows[np.argsort(matchup[rows], kind="stable")][-MOST_COMPARED:]
    if not len(rows):
        return weights, likeness
    versus, player = (np.append(past.about(n)[rows], own.about(n)) for n in ("versus", "player"))
    same = versus[:, None] == versus

    counts, recent, age = made[:, [*rows, -1]]
    traits = [
        _scaled(np.sign(counts), 0.03),
        1.5 * _scaled(np.log1p(counts), 0.03),
        1.5 * _scaled(np.log1p(recent), 0.03),
        _scaled(age, 0.003),
        *_economy(past, rows, own, at),
    ]
    products = _products(np.hstack(traits))
    norms = np.diag(products)
    alike = np.exp((2 * products - norms[:, None] - norms) / 1.5)
    kernel = 1 + 0.5 * same + (0.8 * alike + 0.1 * products) * (0.8 + same)
    kernel += 0.25 * (player[:, None] == player) * (player > 0) * (0.3 + same)
    if own.enemies.episodes[0] is not own.made.episodes[0]:
        threats = np.log1p(np.vstack([past.enemies.counts(at)[rows], own.enemies.counts(at)]))
        threats -= same @ threats / same.sum(axis=1, keepdims=True)
        kernel += 0.15 * _products(_scaled(threats, 0.05)) * same

    weights[rows] = np.linalg.solve(kernel[:-1, :-1] + np.eye(len(rows)), kernel[-1, :-1])
    likeness[rows] = alike[-1, :-1] * matchup[rows]
    return weights, likeness


def _made(sides: Sides, at: float) -> Doubles:
    """[how many, how many lately, how long ago the first] for each [side, type of the roster]."""
    made, at = sides.made, np.ceil(at)
    age = np.maximum(at - made.first, 0) / max(at, 1)
    return np.stack([made.counts(at), made.counts(at, RECENT_SECONDS), age])[
        ..., : len(sides.roster.names)
    ]


def _itself(past: Sides, own: Sides, made: Doubles) -> Bools:
    """The game under any name: cut short, saved by the other player, or in the shipped memory.

    Many sides that agree to the second are not this game but a bot that repeats itself.
    """
    ids, id = np.array([each.id for each in past.made.episodes], str), own.made.episodes[0].id
    twins = set(ids[np.isclose(made[:, :-1], made[:, -1:]).all(axis=(0, 2))] if id else ())
    return np.isin(ids, [id, *(twins if len(twins) <= MOST_COPIES else ())])


def _economy(past: Sides, rows: Ints, own: Sides, at: float) -> list[Doubles]:
    sample = int(at * LOOPS_A_SECOND / SAMPLE_LOOPS)
    if not 0 < sample < SAMPLES or np.isnan(own.totals[0, sample, 0]):
        return []
    last = np.vstack([each.totals[:, sample - 1 : sample + 1] for each in (past, own)])[[*rows, -1]]
    making = ["in_progress" in total for total in TOTALS]
    economy = np.hstack([last.mean(axis=1), last[:, 1, making]], dtype=float)
    having, scores = ~np.isnan(economy[:, 0]), np.zeros(economy.shape)
    scores[having] = _scaled(economy[having], 1)
    return [scores]


def _scaled(columns: Doubles, floor: float) -> Doubles:
    """Standard scores. The `floor` under the variance keeps a rare trait from outweighing all."""
    scores: Doubles = (columns - columns.mean(axis=0)) / np.sqrt(columns.var(axis=0) + floor)
    return scores


def _products(rows: Doubles) -> Doubles:
    products: Doubles = rows @ rows.T / max(np.square(rows).sum() / len(rows), 1e-9)
    return products
