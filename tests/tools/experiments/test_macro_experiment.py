import json

import numpy as np
import pytest

from famml_tools.cli import run
from famml_tools.experiments.buildup import BuildUp, Tally
from famml_tools.experiments.macro import GAME, BuildUpBot, figures, score

# Minerals, gas and supply, as the game's command card shows them.
PRICES = {
    "SCV": (50, 0, 1),
    "Marine": (50, 0, 1),
    "Reaper": (50, 50, 1),
    "Hellion": (100, 0, 2),
    "Medivac": (100, 100, 2),
    "SupplyDepot": (100, 0, 0),
    "Refinery": (75, 0, 0),
    "Barracks": (150, 0, 0),
    "EngineeringBay": (125, 0, 0),
    "Factory": (150, 100, 0),
    "Starport": (150, 100, 0),
}


@pytest.fixture(scope="module")
def played():
    players = {method: BuildUpBot(method, 0) for method in ("pr", "sp", "ps")}
    return {
        method: (player, np.array([player.play(BuildUp(seed)) for seed in range(12)], GAME))
        for method, player in players.items()
    }


def test_the_game_refuses_what_cannot_be_paid_for_and_shows_what_the_rest_took():
    game = BuildUp(0)
    assert (game.tally(), game.senses()["minerals"]) == ((0, 12, 1), 50)
    assert "Marine" not in game.available()
    assert game.play("SupplyDepot")["short"] == "minerals"
    assert game.play("Barracks")["outcome"] == "refused"
    took = {"took_minerals": 50, "took_gas": 0, "took_supply": 1}
    assert game.play("SCV") == {"outcome": "paid", **took}
    assert "SCV" not in game.available()


def test_the_rules_start_empty_and_come_to_hold_the_games_prices(played):
    assert not any(map(BuildUpBot("sp", 0).rules.rule, PRICES))
    rules = played["sp"][0].rules
    learned = {name: tuple(price.values()) for name in PRICES if (price := rules.price(name))}
    assert len(learned) >= 6
    assert learned == {name: PRICES[name] for name in learned}


def test_rules_spare_the_refusals_that_pr_has_to_learn_from(played):
    pr, sp = played["pr"][1], played["sp"][1]
    assert sp["refused_percent"][3:].mean() < 2 < pr["refused_percent"][-4:].mean()
    assert pr["refused_percent"][-4:].mean() < pr["refused_percent"][:4].mean()
    assert sp["score"].mean() > pr["score"].mean()
    assert not pr["queries_per_decision"].any()


def test_sp_and_ps_play_alike_but_ps_asks_less_and_both_ask_less_as_they_learn(played):
    sp, ps = played["sp"][1], played["ps"][1]
    assert (sp["score"] == ps["score"]).all()
    assert ps["queries_per_decision"].sum() < sp["queries_per_decision"].sum()
    for games in sp, ps:
        assert games["queries_per_decision"][-4:].mean() < games["queries_per_decision"][:4].mean()


def test_no_part_of_the_score_is_worth_more_than_a_third():
    assert score(Tally(2500, 25, 0)) == pytest.approx(1 / 3)
    assert score(Tally(0, 0, 500)) == pytest.approx(1 / 3)


def test_the_interval_is_students_over_runs():
    games = np.zeros((2, 3), GAME)
    games["score"] = [[0.3, 0.4, 0.5], [0.6, 0.6, 0.6]]
    found = figures(games)  # With one degree of freedom, t is 12.706.
    assert (found["score"], found["score_high"]) == (0.5, pytest.approx(1.7706, abs=1e-4))


def test_the_command_reports_three_methods_and_draws_into_the_home(tmp_path, capsys):
    options = ["--runs", "1", "--games", "2", "--json", "--home", str(tmp_path)]
    assert run(["experiment", "macro", *options]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (list(found["methods"]), found["engine"]) == (["pr", "sp", "ps"], "practice")
    for each in found["methods"].values():
        assert all(each[name] > 0 for name in ("resources", "units", "buildings", "decision_us"))
        assert 0 < each["score"] < 1 and each["score_low"] is None
    assert (tmp_path / "experiments" / "macro.png").read_bytes().startswith(b"\x89PNG")
