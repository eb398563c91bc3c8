import json
import math

import pytest

from famml_bots.gamebots import DeathmatchMemory
from famml_bots.gamebots.weapons import WeaponRules
from famml_core import Episode


def fights(*bursts, count=20, id="match", engine="practice", version="1"):
    """Fights of one second for each (weapon, distance, damage, harm)."""
    keys = ("weapon", "distance", "damage", "harm")
    rows = [dict(zip(keys, burst, strict=True), firing=1.0, kills=0) for burst in bursts]
    events = [event for row in rows * count for event in (row, {"outcome": "kill"})]
    return Episode.of(id, events, engine=engine, version=version)


def memory_of(*episodes):
    memory = DeathmatchMemory()
    for episode in episodes:
        memory.absorb(episode)
    return memory


RANGES = [("Flak", 100, 90, 0), ("Flak", 2000, 5, 0), ("Zap", 100, 40, 0), ("Zap", 2000, 35, 0)]


def test_each_distance_gets_the_weapon_that_did_best_there():
    weapons = memory_of(fights(*RANGES)).knowledge("practice", "1").weapons
    assert [weapons.choose(d, ["Flak", "Zap"]) for d in (200, 2050, 9000)] == ["Flak", "Zap", "Zap"]


def test_a_rule_gives_the_chance_of_a_kill_in_a_second_and_names_its_episodes():
    (rule,) = memory_of(fights(("Zap", 650, 50, 0), id="one")).rules(kinds=["weapon"])
    assert json.loads(json.dumps(rule.to_json()))["if"] == {"weapon": "Zap", "distance": [600, 899]}
    assert rule.then["effectiveness"] == pytest.approx(1 - math.exp(-0.5), abs=0.01)
    assert (rule.support, rule.episodes, rule.engine, rule.version) == (
        20,
        ("one",),
        "practice",
        "1",
    )


def test_how_weapons_fall_off_tells_which_is_best_where_neither_was_fired():
    short = [("Flak", 750, 70, 0), ("Flak", 1050, 40, 0), ("Flak", 1350, 25, 0)]
    long = [("Zap", 750, 75, 0), ("Zap", 1050, 70, 0), ("Zap", 1350, 65, 0)]
    weapons = memory_of(fights(*short, *long)).knowledge("practice", "1").weapons
    assert [weapons.choose(d, ["Flak", "Zap"]) for d in (100, 750, 2800)] == ["Flak", "Zap", "Zap"]


def test_a_band_that_defies_the_usual_falling_off_keeps_its_own_rule():
    rockets = [("Rocket", 100, 80, 70), ("Rocket", 1050, 80, 0)]
    memory = memory_of(fights(*rockets, ("Zap", 100, 50, 0), ("Zap", 1050, 50, 0), count=60))
    weapons = memory.knowledge("practice", "1").weapons
    assert [weapons.choose(d, ["Rocket", "Zap"]) for d in (100, 1050)] == ["Zap", "Rocket"]


def test_harm_to_oneself_counts_against_a_weapon():
    memory = memory_of(fights(("Rocket", 100, 80, 60), ("Zap", 100, 40, 0)))
    assert memory.knowledge("practice", "1").weapons.choose(100, ["Rocket", "Zap"]) == "Zap"


def test_a_curious_bot_tries_a_weapon_that_it_knows_little_about():
    seen = fights(("Zap", 900, 40, 0), count=100), fights(("Goo", 900, 20, 0), count=1)
    weapons = memory_of(*seen).knowledge("practice", "1").weapons
    assert weapons.choose(900, ["Zap", "Goo"]) == "Zap"
    assert weapons.choose(900, ["Zap", "Goo"], curious=True) == "Goo"


def test_a_weakened_weapon_loses_its_rule_rather_than_being_averaged():
    before = fights(("Zap", 900, 60, 0), count=300)
    (rule,) = memory_of(before, fights(("Zap", 900, 15, 0))).rules(kinds=["weapon"])
    assert rule.then["effectiveness"] < 1 - math.exp(-0.3)  # The average is 57 a second.


def test_practice_is_a_prior_that_the_first_real_evidence_overrides():
    practice = fights(("Flak", 900, 80, 0), ("Zap", 900, 40, 0), count=200)
    real = fights(("Flak", 900, 5, 0), ("Zap", 900, 40, 0), count=2, engine="ut2004", version="")
    choices = [
        memory.knowledge("ut2004", "").weapons.choose(900, ["Zap", "Flak"])
        for memory in (memory_of(practice), memory_of(practice, real))
    ]
    assert choices == ["Flak", "Zap"]


def test_practice_never_changes_what_a_real_game_taught():
    real = fights(*RANGES, engine="doom", version="1.3")
    mixed = memory_of(real, fights(("Flak", 2000, 99, 0), count=200))
    assert [rule for rule in mixed.rules() if rule.engine == "doom"] == memory_of(real).rules()


def test_a_snapshot_restores_the_same_rules():
    weapons, restored = WeaponRules(), WeaponRules()
    weapons.absorb(fights(*RANGES))
    restored.restore(json.loads(json.dumps(weapons.snapshot())))
    assert restored.rules() == weapons.rules() != []
