import json

import numpy as np
import pytest

from famml_tools.cli import run
from famml_tools.experiments.results import Result
from famml_tools.experiments.toads import TRIAL, figures, play


@pytest.mark.parametrize("seed", range(5))
def test_sp_and_ps_succeed_by_trial_29_never_fail_again_and_stop_asking(seed):
    sp, ps = play("sp", seed, 50), play("ps", seed, 50)
    for trials in sp, ps:
        assert trials["solved"][28:].all()
        assert not trials["queries"][29:].any()
    assert sp["queries"][0] == 7 * sp["decisions"][0]
    assert ps["queries"].sum() < sp["queries"].sum()


@pytest.mark.parametrize("method", ["td_falcon", "q_learning"])
def test_without_semantic_memory_the_puzzle_is_learned_but_much_later(method):
    trials = play(method, 0, 450)
    assert not trials["solved"][:50].any()
    assert trials["solved"][-20:].all()
    assert not trials["queries"].any()


def test_first_success_counts_from_one_and_leaves_out_runs_without_any():
    runs = [[(solved, 2, 1, 2e-6) for solved in run] for run in ([0, 1], [1, 1], [0, 0])]
    found = figures(np.array(runs, TRIAL))
    assert (found["success_percent"], found["first_success"], found["unsolved_runs"]) == (
        50,
        1.5,
        1,
    )
    assert (found["decision_us"], found["queries_per_decision"]) == (2, 0.5)


def test_the_papers_figure_stands_beside_ours():
    ours = {"new": {"wins": 97.904, "wait": None}, "other": {"wins": 1, "wait": 2}}
    result = Result("T", {}, ours, {"wins": "wins %", "wait": "wait"}, {"new": {"wins": 94.02}})
    assert result.table() == (
        ["method", "wins %", "paper", "wait"],
        [["new", "97.9", "94.02", "-"], ["other", "1", "-", "2"]],
    )


def test_the_command_reports_six_methods_and_draws_into_the_home(tmp_path, capsys):
    options = ["--runs", "1", "--trials", "40", "--seed", "3", "--json", "--home", str(tmp_path)]
    assert run(["experiment", "toads", *options]) == 0
    found = json.loads(capsys.readouterr().out)
    assert list(found["methods"]) == ["td_falcon", "q_learning", "feasibility", "jrnd", "sp", "ps"]
    assert found["methods"]["ps"]["first_success"] <= 29
    assert found["methods"]["td_falcon"]["first_success"] is None
    assert (found["seed"], found["paper"]["ps"]["success_percent"]) == (3, 94.02)
    assert (tmp_path / "experiments" / "toads.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["curves.txt", "missing/curves.png"])
def test_a_picture_that_cannot_be_written_is_refused_before_the_run(name, tmp_path, capsys):
    assert run(["experiment", "toads", "--output", str(tmp_path / name)]) == 2
    assert "cannot write" in capsys.readouterr().err
