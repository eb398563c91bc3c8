import json

import numpy as np
import pytest

from famml_tools.cli import run
from famml_tools.experiments.macro import FULL_MARKS, GAME, Tally, figures, play, score


def test_rules_come_to_spare_the_refusals_that_pr_goes_on_getting():
    pr, ps = (play(method, 0, games=2) for method in ("pr", "ps"))
    assert ps["refused_percent"][1] < min(ps["refused_percent"][0], pr["refused_percent"][1]) / 2
    assert ps["queries_per_decision"].all() and not pr["queries_per_decision"].any()


def test_no_part_of_the_score_is_worth_more_than_a_third():
    assert score(Tally(FULL_MARKS.resources / 2, FULL_MARKS.units / 2, 0)) == pytest.approx(1 / 3)
    assert score(Tally(0, 0, 500)) == pytest.approx(1 / 3)


def test_the_interval_is_students_over_runs():
    games = np.zeros((2, 3), GAME)
    games["score"] = [[0.3, 0.4, 0.5], [0.6, 0.6, 0.6]]
    found = figures(games)  # With one degree of freedom, t is 12.706.
    assert (found["score"], found["score_high"]) == (0.5, pytest.approx(1.7706, abs=1e-4))


def test_the_command_reports_three_methods_and_draws_into_the_home(tmp_path, capsys):
    options = ["--runs", "1", "--games", "1", "--json", "--home", str(tmp_path)]
    assert run(["experiment", "macro", *options]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (list(found["methods"]), found["engine"]) == (["pr", "sp", "ps"], "practice")
    for each in found["methods"].values():
        assert all(each[name] > 0 for name in ("resources", "units", "buildings", "decision_us"))
        assert 0 < each["score"] < 1 and each["score_low"] is None
    assert (tmp_path / "experiments" / "macro.png").read_bytes().startswith(b"\x89PNG")
