"""The built-in maps are fair, whole and unlike one another."""

import numpy as np
import pytest

from famml_tools.arenas.sc2 import MAPS
from famml_tools.arenas.sc2.kernels.pathing import OPEN, UNREACHED, flood, route_length
from famml_tools.arenas.sc2.maps.terrain import draw_map


def steps_from(terrain, start):
    field = np.empty(terrain.ground.size, np.int32)
    flood(terrain.ground, *start, field, np.empty((2, field.size), np.int32))
    return field.reshape(terrain.ground.shape)


@pytest.mark.parametrize("name", MAPS)
def test_all_ground_can_be_reached_and_both_players_walk_as_far_to_their_bases(name):
    terrain = draw_map(name)
    one, other = (steps_from(terrain, start) for start in terrain.starts)
    assert (one[terrain.ground == OPEN] < UNREACHED).all()
    assert sorted(one[int(y), int(x)] for x, y in terrain.bases) == sorted(
        other[int(y), int(x)] for x, y in terrain.bases
    )


def test_the_maps_differ_in_size_and_the_longest_rush_is_twice_the_shortest():
    maps = [draw_map(name) for name in MAPS]
    assert len({each.size for each in maps}) == len(maps) >= 6
    rushes = sorted(route_length(each.ground, *each.starts) for each in maps)
    assert rushes[-1] > 2 * rushes[0]
