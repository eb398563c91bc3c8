"""Bradley-Terry ratings on the Elo scale."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

Doubles = NDArray[np.float64]

ELO = 400 / math.log(10)
"""Points for one unit of log odds."""
MEAN = 1500.0
Z = 1.96
VAGUE = 1e-3
"""The precision of a prior that only matters for a player whom nothing links to the rest."""
USUAL_SPREAD = 4.0
"""Results are taken to vary like coin tosses, until they show otherwise; this is the weight of
that belief, as a variance: that of 16 even matches."""


def rate(
    players: int, first: ArrayLike, second: ArrayLike, scores: ArrayLike, couples: ArrayLike
) -> tuple[Doubles, Doubles]:
    """Each player's rating, and half the width of its 95% interval, around a mean of 1500.

    A match is two player numbers, the first one's score (1, 0.5 or 0) and its couple's number.
    Firth's (1993) penalty removes the bias of few matches and keeps an unbeaten player finite.
    """
    first, second = np.asarray(first, int), np.asarray(second, int)
    scores = np.asarray(scores, float)
    points = np.zeros((players, players))
    np.add.at(points, (first, second), scores)
    np.add.at(points, (second, first), 1 - scores)
    matches = points + points.T

    strength = np.zeros(players)
    for _ in range(200):
        expected = 1 / (1 + np.exp(strength[None] - strength[:, None]))
        weight = expected * expected.T
        covariance = _covariance(matches * weight)
        own = np.diag(covariance)
        # The penalty amounts to this much of a tied match for each pair: one, at most.
        added = matches * weight * (own[None] + own[:, None] - 2 * covariance)
        surplus = points + added / 2 - (matches + added) * expected
        covariance = _covariance((matches + added) * weight)
        step = covariance @ (surplus.sum(1) - VAGUE * strength)
        strength += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-7:
            break

    centre = np.eye(players) - 1 / players
    variance = np.diag(centre @ covariance @ centre)
    chance = expected[first, second]
    surprise = (scores - chance) * np.sign(second - first)
    spread = _spread(surprise, chance, np.asarray(couples, int), players - 1)
    return MEAN + ELO * centre @ strength, Z * ELO * np.sqrt(spread * variance)


def _covariance(information: Doubles) -> Doubles:
    """Of the strengths, from what each pair's matches tell of their difference."""
    return np.asarray(np.linalg.inv(np.diag(information.sum(1) + VAGUE) - information), float)


def _spread(surprise: Doubles, chance: Doubles, couples: NDArray[np.int_], fitted: int) -> float:
    """How much more a couple's results vary than two coin tosses would.

    Less, if there are ties or one side of the map is better; more, if the seed decides both.
    """
    _, couple = np.unique(couples, return_inverse=True)
    by_couple = np.bincount(couple, surprise)
    if len(by_couple) <= fitted:
        return 1.0
    tosses = (chance * (1 - chance)).sum() * (1 - fitted / len(by_couple))
    return float((by_couple @ by_couple + USUAL_SPREAD) / (tosses + USUAL_SPREAD))
