import math

import numpy as np
import pytest
from scipy.stats import binom, norm

from famml_tools.tournament.ratings import rate
from famml_tools.tournament.sequential import SequentialTest


def chance(elo):
    return 1 / (1 + 10 ** (-elo / 400))


def duel(scores):
    count = len(scores)
    return rate(2, [0] * count, [1] * count, scores, np.arange(count) // 2)


def test_three_wins_in_four_are_191_points():
    (ours, theirs), _ = duel([1, 1, 1, 0] * 1000)
    assert ours - theirs == pytest.approx(400 * math.log10(3), abs=0.5)
    assert ours + theirs == pytest.approx(3000)


def test_an_unbeaten_player_is_rated_as_if_half_a_match_had_gone_each_way():
    (ours, theirs), (margin, _) = duel([1] * 10)
    assert ours - theirs == pytest.approx(400 * math.log10(10.5 / 0.5), abs=2)
    assert 1500 < ours - margin < ours + margin < 2100


def test_a_player_without_matches_could_be_of_any_strength():
    ratings, margins = rate(3, [0, 1], [1, 0], [1, 0], [0, 0])
    assert np.isfinite(ratings).all()
    assert margins[2] > 2000


@pytest.mark.parametrize(
    ("players", "matches", "ties"), [(4, 10, 0), (8, 10, 0), (2, 100, 0), (5, 40, 0.3)]
)
def test_95_percent_intervals_hold_the_truth(players, matches, ties):
    draw, held = np.random.default_rng(players), []
    first, second = (np.repeat(side, matches) for side in np.triu_indices(players, 1))
    while len(held) < 2000:
        truth = draw.normal(0, 120, players)
        score = chance(truth[first] - truth[second])
        tied, luck = 2 * ties * np.minimum(score, 1 - score), draw.random(len(first))
        scores = np.where(luck < tied, 0.5, luck < score + tied / 2)
        ratings, margins = rate(players, first, second, scores, np.arange(len(first)) // 2)
        held += list(abs(ratings - 1500 - (truth - truth.mean())) <= margins)
    assert 0.93 <= np.mean(held) <= 0.97


def decide(true_elo, draw, same=0.0):
    """`same` is how often the seed decides both matches of a couple alike."""
    test = SequentialTest(100, alpha=0.05, beta=0.1)
    while test.verdict == "undecided":
        one, other = draw.random(2) < chance(true_elo)
        test.add(int(one) + int(one if draw.random() < same else other))
    return test


@pytest.mark.parametrize("same", [0, 0.7])
def test_the_sequential_test_keeps_its_error_rates(same):
    draw = np.random.default_rng(1)
    for true_elo, wrong, stated in (0, "stronger", 0.05), (100, "not stronger", 0.1):
        errors = sum(decide(true_elo, draw, same).verdict == wrong for _ in range(400))
        assert errors <= binom.ppf(0.95, 400, stated)


def test_twice_the_difference_takes_under_half_the_matches_of_a_fixed_test():
    p, draw = chance(100), np.random.default_rng(2)
    fixed = ((norm.isf(0.05) / 2 + norm.isf(0.1) * math.sqrt(p * (1 - p))) / (p - 0.5)) ** 2
    assert np.mean([2 * sum(decide(200, draw).counts) for _ in range(200)]) <= fixed / 2


def test_a_bot_against_its_own_copy_is_found_no_stronger():
    test = SequentialTest(100)
    for _ in range(10):
        test.add(1)
    assert test.verdict == "not stronger"


@pytest.mark.parametrize("played", [5, 40])
def test_an_undecided_test_says_about_how_many_more_couples_it_needs(played):
    draw, said, needed = np.random.default_rng(1), [], []
    for _ in range(120):
        test, share = SequentialTest(60), draw.uniform(0.4, 0.7)
        while test.verdict == "undecided":
            if sum(test.counts) == played:
                said.append(test.couples_left)
            test.add(draw.binomial(2, share))
        needed += [sum(test.counts) - played] * (sum(test.counts) > played)
    assert test.couples_left == 0
    assert np.mean(said) == pytest.approx(np.mean(needed), rel=0.3)
