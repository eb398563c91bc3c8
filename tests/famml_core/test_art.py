import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from famml_core import Box, FusionART
from famml_core.art import sketch


def textbook(channels, vigilance, rate=1.0, choice=1e-3):
    """The paper's steps as written: rank all nodes, then try them one by one."""
    nodes, winners = [], []
    for row in zip(*channels, strict=True):
        x = [np.concatenate([part, 1 - part]) for part in row]
        shared = [[np.minimum(a, b).sum() for a, b in zip(x, w, strict=True)] for w in nodes]
        activation = [
            sum(s / (choice + part.sum()) for s, part in zip(each, w, strict=True))
            for each, w in zip(shared, nodes, strict=True)
        ]
        for j in sorted(range(len(nodes)), key=lambda j: -activation[j]):
            if all(s / a.sum() >= v for s, a, v in zip(shared[j], x, vigilance, strict=True)):
                nodes[j] = [
                    (1 - rate) * b + rate * np.minimum(a, b)
                    for a, b in zip(x, nodes[j], strict=True)
                ]
                break
        else:
            j = len(nodes)
            nodes.append(x)
        winners.append(j)
    return winners


@settings(max_examples=40)
@given(
    seed=st.integers(0, 10**6),
    sizes=st.lists(st.integers(1, 5), min_size=1, max_size=3),
    vigilance=st.sampled_from([0.3, 0.6, 0.85]),
    rate=st.sampled_from([1.0, 0.5]),
)
def test_learning_agrees_with_the_papers_steps(seed, sizes, vigilance, rate):
    random = np.random.default_rng(seed)
    # Values that float32 holds exactly, so that rounding cannot decide a close contest.
    channels = [random.integers(0, 257, (60, size)) / 256 for size in sizes]
    art = FusionART(sizes, vigilance, choice=0.1, rate=rate)
    expected = textbook(channels, [vigilance] * len(sizes), rate, choice=0.1)
    assert art.learn(*channels).tolist() == expected


@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), vigilance=st.floats(0.1, 1))
def test_each_row_ends_inside_its_node_and_no_box_outgrows_vigilance(seed, vigilance):
    rows = np.random.default_rng(seed).random((300, 4))
    art = FusionART([4], vigilance)
    for row, node in zip(rows, art.learn(rows), strict=True):
        ((low, high),) = art.read(node)
        assert np.all((low - 1e-6 <= row) & (row <= high + 1e-6))
        assert (high - low).sum() <= 4 * (1 - vigilance) + 1e-4


def test_one_row_at_a_time_gives_the_same_nodes_as_a_batch():
    rows = np.random.default_rng(1).random((500, 3))
    one, batch = FusionART([3], 0.9), FusionART([3], 0.9)
    assert [one.learn(row) for row in rows] == batch.learn(rows).tolist()
    assert [one.match(row) for row in rows] == batch.match(rows).tolist()


@pytest.mark.parametrize(
    ("sizes", "vigilance", "rate"),
    [
        ([8], 0.9, 1.0),
        ([32], 0.5, 0.5),
        ([1, 12, 5], [0, 0.8, 0.7], 0.5),
        ([9], 1, 1),
        ([900], 0.67, 1),
    ],
)
def test_a_batch_that_is_searched_in_a_sketch_loses_no_winner(sizes, vigilance, rate):
    random, channels = np.random.default_rng(4), []
    for size in sizes:
        rows = random.random((1500 if size < 100 else 200, size))
        channels.append(np.vstack([rows, rows.round(1), rows])[random.permutation(3 * len(rows))])
    *points, last = channels
    unknown = np.ma.array(last, mask=random.random(last.shape) < 0.02 / last.shape[1])
    for rows in unknown, Box(0.95 * last, last):
        one, batch = (FusionART(sizes, vigilance, rate=rate) for _ in range(2))
        each = map(Box, *rows) if isinstance(rows, Box) else rows
        nodes = [one.learn(*row) for row in zip(*points, each, strict=True)]
        assert batch.learn(*points, rows).tolist() == nodes
        assert batch.weights.size > 1.5 * sketch.LEAST_WEIGHTS


def test_a_batch_large_enough_for_threads_keeps_its_order():
    rows = np.random.default_rng(2).random((2000, 8))
    art = FusionART([8], 1.0)
    art.learn(rows)
    assert art.match(rows[::-1]).tolist() == list(range(1999, -1, -1))


def test_no_match_is_minus_one_and_a_query_never_learns():
    art = FusionART([2], 0.9)
    assert art.match([0.5, 0.5]) == -1
    art.learn([0.1, 0.1])
    assert art.match([0.9, 0.9]) == -1
    assert art.match([0.9, 0.9], vigilance=0) == 0
    assert len(art) == 1


def test_a_missing_channel_is_read_out_from_the_winner():
    art = FusionART([1, 2], [0.9, 1.0])
    art.learn([[0.1], [0.8]], [[1, 0], [0, 1]])
    assert art.read(art.match([0.82], None))[1].low.tolist() == [0, 1]
    assert art.match(None, [1, 0]) == 0


def test_an_unknown_attribute_neither_counts_in_a_match_nor_wipes_the_node():
    art = FusionART([2], 1.0)
    art.learn([[0.25, 0.5], [0.75, 1.0]])
    cue = np.ma.array([0.75, np.nan], mask=[False, True])
    assert art.match(cue) == art.learn(cue) == 1
    assert art.read(1)[0].low.tolist() == art.read(1)[0].high.tolist() == [0.75, 1.0]


def test_containment_finds_wide_rules_and_prefers_the_most_specific():
    art = FusionART([2], 0.9)
    art.insert(Box([[0.2, 0], [0.5, 0.5]], [[1, 1], [1, 1]]))
    assert art.match([0.6, 0.6]) == -1
    assert art.matches([0.6, 0.6], inside=True).tolist() == [1, 0]
    assert art.match([[0.2, 0.1], [0.19, 0.1]], inside=True).tolist() == [0, -1]


def test_match_tracking_splits_a_state_box_that_predicts_the_wrong_label():
    states, labels = [[0.4], [0.6], [0.9], [0.55]], [[0], [0], [1], [1]]
    plain, tracking = (FusionART([1, 1], [0.5, 1], contribution=[1, 0], tracking=t) for t in (0, 1))
    assert plain.learn(states, labels).tolist() == [0, 0, 1, 1]
    assert tracking.learn(states, labels).tolist() == [0, 0, 1, 2]


def test_match_tracking_overwrites_a_perfect_mismatch():
    art = FusionART([1, 1], [0.5, 1], tracking=True)
    assert art.learn([[0.5], [0.5]], [[0], [1]]).tolist() == [0, 0]
    assert art.read(0)[1].low.tolist() == [1]


@pytest.mark.parametrize(
    "bad",
    [[[0.5], [np.nan]], [[0.5], [1.5]], [[0.5], [-1]], [[0.5, 0.5]] * 2, [[0.5]], [0.5], "ab", 0.5],
)
def test_bad_input_names_its_channel_and_changes_nothing(bad):
    art = FusionART([2, 1], 0.9, names=["state", "reward"])
    art.learn([0.1, 0.1], [0.2])
    before = art.weights.copy()
    with pytest.raises(ValueError, match="channel reward"):
        art.learn([[0.9, 0.9], [0.3, 0.3]], bad)
    assert np.array_equal(art.weights, before)


@pytest.mark.parametrize(
    "setting", [{"vigilance": 2}, {"choice": 0}, {"rate": np.nan}, {"vigilance": [1, 1, 1]}]
)
def test_a_bad_parameter_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        FusionART([1, 1], **{"vigilance": 0.5} | setting)


def test_the_kernels_give_the_same_nodes_without_numba():
    program = (
        "import sys; sys.modules['numba'] = None\n"
        "import numpy as np; from famml_core import FusionART\n"
        "rows = np.random.default_rng(3).integers(0, 257, (1500, 12)) / 256\n"
        "print(FusionART([7, 5], 0.85).learn(rows[:, :7], rows[:, 7:]).tolist())"
    )
    plain = subprocess.check_output([sys.executable, "-c", program], text=True, env=os.environ)
    rows = np.random.default_rng(3).integers(0, 257, (1500, 12)) / 256
    assert plain.strip() == str(FusionART([7, 5], 0.85).learn(rows[:, :7], rows[:, 7:]).tolist())
