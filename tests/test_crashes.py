"""A few rounds of `tools/benchmarks/crashes.py`, which kills real processes."""

import random
from importlib import import_module
from pathlib import Path

import pytest

from tests.scripted_games import saved


@pytest.fixture
def crashes(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "tools" / "benchmarks")
    return import_module("crashes")


@pytest.mark.parametrize("name", ["match", "import", "consolidation"])
def test_a_killed_job_leaves_a_sound_home(crashes, name, tmp_path, make_replay):
    replays = saved(tmp_path, [make_replay(played=second) for second in range(1, 6)])
    jobs = {
        "match": crashes.Matches(["ut"]),
        "import": crashes.Import(replays),
        "consolidation": crashes.Consolidation(rebuild=False, matches=3),
    }
    assert crashes.kill(jobs[name], 1, random.Random(0)) == 1


def test_processes_that_play_into_one_home_store_and_learn_each_match_once(crashes):
    assert crashes.crowd(3, ["ut"] * 2) == 6
