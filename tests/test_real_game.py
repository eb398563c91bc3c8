"""One match on StarCraft II itself. It takes some minutes, and is skipped without the game."""

import json
import subprocess
import sys

import pytest

from replay_store.sc2replay import read_replay


def test_a_real_match_teaches_the_games_prices_and_leaves_a_replay(tmp_path):
    # In a process of its own, since burnysc2 keeps the first installation that it finds.
    match = "play sc2 --engine sc2 --matches 1 --difficulty veryeasy --blank --seed 1 --json"
    command = [sys.executable, "-m", "famml_tools", *match.split(), "--home", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if "was not found" in done.stderr or "is the practice server" in done.stderr:
        pytest.skip("StarCraft II is not installed: see famml doctor")
    assert done.returncode == 0, done.stderr

    played = json.loads(done.stdout)
    assert (played["engine"], played["matches"][0]["result"]) == ("sc2", "victory")
    prices = {rule["then"]["action"]: rule["if"]["minerals"][0] for rule in played["rules"]}
    assert {"SCV": 50, "SupplyDepot": 100, "Barracks": 150, "Marine": 50}.items() <= prices.items()
    (replay,) = tmp_path.glob("replays/*.SC2Replay")
    assert len(read_replay(replay.read_bytes()).players) == 2
