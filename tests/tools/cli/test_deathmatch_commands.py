import json
import socket
import subprocess
import sys

import pytest

from famml_bots.gamebots.protocol import client
from famml_tools.cli import run


@pytest.fixture
def famml(tmp_path, capsys):
    def call(*arguments, code=0):
        assert run([*arguments, "--home", str(tmp_path)]) == code
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in arguments else out + err

    return call


def test_playing_leaves_weapon_rules_that_can_be_drawn_explained_and_forgotten(famml):
    played = famml("play", "ut", "--matches", "2", "--trials", "4", "--seed", "1", "--json")
    ids = [match["id"] for match in played["matches"]]
    assert played["engine"] == "practice"
    assert all(match["kills"] + match["deaths"] >= 4 for match in played["matches"])
    rules = famml("rules", "weapon", "--json")
    assert {(*rule["if"], *rule["then"]) for rule in rules} == {
        ("weapon", "mode", "distance", "effectiveness")
    }
    assert "Effectiveness by distance (practice 1)" in famml("rules", "weapon")
    assert any(id in famml("rules", "--why", rules[0]["id"]) for id in ids)
    assert famml("consolidate", "--rebuild", "--json")["episodes"] == 2
    assert famml("rules", "weapon", "--json") == rules
    assert "kill" in famml("episodes", "show", ids[0])
    famml("episodes", "forget", *ids)
    assert famml("rules", "--json") == []


def test_a_bot_joins_a_served_game_and_adds_its_opponent(famml):
    command = "serve ut --port 0 --opponents 0 --password pw --seed 1"
    with subprocess.Popen(
        [sys.executable, "-m", "famml_tools", *command.split()], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            words = server.stderr.readline().replace(",", "").split()
            join = ["play", "ut", "--server", words[3], "--matches", "1", "--trials", "2"]
            assert "wants a password" in famml(*join, code=1)
            extra = ["--password", "pw", "--add-bot", "--control-port", words[-1].strip(".")]
            assert famml(*join, *extra, "--json")["engine"] == "practice"
        finally:
            server.terminate()


def test_a_server_that_is_not_there_is_one_line(famml, monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT", 0.001)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        server = f"127.0.0.1:{unused.getsockname()[1]}"
        (line,) = famml("play", "ut", "--server", server, code=1).splitlines()
    assert line.startswith(f"famml: cannot play on {server}")


@pytest.mark.parametrize(
    "options",
    [
        "--server localhost",
        "--server a:99999",
        "--engine quake",
        "--bot x",
        "--engine doom --rebalanced",
    ],
)
def test_a_wrong_option_is_bad_usage(famml, options):
    assert len(famml("play", "ut", *options.split(), code=2).splitlines()) == 1


def test_the_experiment_gives_each_bot_a_score_difference_with_its_interval(famml, monkeypatch):
    for rounds in ("HEAT_ROUNDS", "FINAL_ROUNDS"):
        monkeypatch.setattr(f"famml_tools.experiments.deathmatch.{rounds}", 2)
    result = famml(
        "experiment", "deathmatch", "--runs", "2", "--trials", "3", "--seed", "1", "--json"
    )
    assert list(result["methods"]) == ["rlbot", "rlbot_plus", "membot"]
    for figures in result["methods"].values():
        low, mean, high = (figures[f"score_difference{end}"] for end in ("_low", "", "_high"))
        assert low <= mean <= high and abs(mean) <= 3
