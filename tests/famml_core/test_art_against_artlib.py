import artlib
import numpy as np
import pytest
from artlib.optimized.backends.cpp.FuzzyART import FuzzyART

from famml_core import FusionART


@pytest.mark.parametrize(
    ("size", "vigilance", "rate"), [(8, 0.8, 1.0), (32, 0.6, 1.0), (3, 0.7, 0.5)]
)
def test_one_channel_gives_the_nodes_and_weights_of_artlibs_fuzzy_art(size, vigilance, rate):
    rows = np.random.default_rng(0).random((1000, size))
    peer = FuzzyART(vigilance, 1e-3, rate).fit(artlib.complement_code(rows))
    art = FusionART([size], vigilance, rate=rate)
    assert art.learn(rows).tolist() == peer.labels_.tolist()
    assert np.allclose(art.weights.T, peer.W, atol=1e-5)


def test_channels_with_their_own_parameters_give_the_nodes_of_artlibs_fusion_art():
    random = np.random.default_rng(1)
    channels = [random.random((150, 3)), random.random((150, 2))]
    vigilance, choice, rate, contribution = [0.6, 0.4], [0.01, 0.5], [1.0, 0.5], [0.25, 0.75]
    modules = [artlib.FuzzyART(*each) for each in zip(vigilance, choice, rate, strict=True)]
    peer = artlib.FusionART(modules, contribution, [6, 4])
    coded = np.hstack([artlib.complement_code(channel) for channel in channels])
    peer.fit(coded, match_tracking="MT~")  # By default, artlib raises vigilance after a mismatch.
    art = FusionART([3, 2], vigilance, choice, rate, contribution)
    assert art.learn(*channels).tolist() == peer.labels_.tolist()
