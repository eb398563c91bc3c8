import json
import math

import pytest

from famml_bots.gamebots import DeathmatchMemory
from famml_bots.gamebots.bots.weapon_chooser import WeaponChooser
from famml_bots.gamebots.knowledge.weapons import Attack
from famml_core import Episode
from replay_store import Store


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


def chooser(memory, engine="practice", version="1", learning=False):
    return WeaponChooser(memory, engine, version, learning)


def best(weapons, distance, names):
    while weapons.catch_up():
        pass
    return weapons.choose(distance, [*map(Attack, names)]).weapon


def seen_rules(memory):
    return [rule for rule in memory.rules(kinds=["weapon"]) if rule.support]


RANGES = [("Flak", 100, 90, 0), ("Flak", 2000, 5, 0), ("Zap", 100, 40, 0), ("Zap", 2000, 35, 0)]


def test_each_distance_gets_the_weapon_that_did_best_there():
    weapons = chooser(memory_of(fights(*RANGES)))
    assert [best(weapons, d, ["Flak", "Zap"]) for d in (200, 2050, 9000)] == ["Flak", "Zap", "Zap"]


def test_a_rule_gives_the_chance_of_a_kill_in_a_second_and_names_its_episodes():
    (rule,) = seen_rules(memory_of(fights(("Zap", 650, 50, 0), id="one")))
    assert json.loads(json.dumps(rule.to_json()))["if"] == {
        "weapon": "Zap",
        "mode": "primary",
        "distance": [600, 899],
    }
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
    weapons = chooser(memory_of(fights(*short, *long)))
    assert [best(weapons, d, ["Flak", "Zap"]) for d in (100, 750, 2800)] == ["Flak", "Zap", "Zap"]


def test_a_band_that_defies_the_usual_falling_off_keeps_its_own_rule():
    rockets = [("Rocket", 100, 80, 70), ("Rocket", 1050, 80, 0)]
    memory = memory_of(fights(*rockets, ("Zap", 100, 50, 0), ("Zap", 1050, 50, 0), count=60))
    weapons = chooser(memory)
    assert [best(weapons, d, ["Rocket", "Zap"]) for d in (100, 1050)] == ["Zap", "Rocket"]


def test_harm_to_oneself_counts_against_a_weapon():
    memory = memory_of(fights(("Rocket", 100, 80, 60), ("Zap", 100, 40, 0)))
    assert best(chooser(memory), 100, ["Rocket", "Zap"]) == "Zap"


def test_a_curious_bot_tries_a_weapon_that_it_knows_little_about():
    seen = fights(("Zap", 900, 40, 0), count=100), fights(("Goo", 900, 20, 0), count=1)
    weapons = chooser(memory_of(*seen))
    assert best(weapons, 900, ["Zap", "Goo"]) == "Zap"
    assert best(chooser(memory_of(*seen), learning=True), 900, ["Zap", "Goo"]) == "Goo"


def test_a_weakened_weapon_loses_its_rule_rather_than_being_averaged():
    before = fights(("Zap", 900, 60, 0), count=300)
    (rule,) = seen_rules(memory_of(before, fights(("Zap", 900, 15, 0))))
    assert rule.then["effectiveness"] < 1 - math.exp(-0.3)  # The average is 57 a second.


def test_practice_is_a_prior_that_the_first_real_evidence_overrides():
    practice = fights(("Flak", 900, 80, 0), ("Zap", 900, 40, 0), count=200)
    real = fights(("Flak", 900, 5, 0), ("Zap", 900, 40, 0), count=2, engine="ut2004", version="")
    choices = [
        best(chooser(memory, "ut2004", ""), 900, ["Zap", "Flak"])
        for memory in (memory_of(practice), memory_of(practice, real))
    ]
    assert choices == ["Flak", "Zap"]


def test_practice_never_changes_what_a_real_game_taught():
    real = fights(*RANGES, engine="doom", version="1.3")
    mixed = memory_of(real, fights(("Flak", 2000, 99, 0), count=200))
    assert [rule for rule in mixed.rules() if rule.engine == "doom"] == memory_of(real).rules()


def test_a_match_goes_by_the_very_rules_that_are_listed():
    memory = memory_of(fights(*RANGES))
    listed = memory.rules(kinds=["weapon"])
    assert sorted(chooser(memory).semantic.rules(), key=str) == sorted(listed, key=str)
    assert len(listed) == 20 and all(rule.episodes == ("match",) for rule in listed)


def test_rules_are_stated_anew_between_bursts_but_only_for_the_match():
    memory = memory_of(fights(("Flak", 900, 80, 0), ("Zap", 900, 40, 0), count=200))
    before, weapons = memory.rules(), chooser(memory, "ut2004", "", learning=True)
    assert best(weapons, 900, ["Zap", "Flak"]) == "Flak"
    miss = {"weapon": "Flak", "distance": 900, "firing": 1.0, "damage": 0, "harm": 0, "kills": 0}
    weapons.note([miss] * 4, fight_over=False)
    assert best(weapons, 900, ["Zap", "Flak"]) == "Zap"
    assert memory.rules() == before


def test_a_hint_counts_only_for_a_weapon_that_is_little_known():
    weapons = chooser(memory_of(fights(("Zap", 900, 40, 0))), learning=True)
    before = weapons.semantic.rules()
    hint = {"distance": 900, "firing": 2.0, "damage": 90, "harm": 0, "kills": 0, "hint": True}
    weapons.note([hint | {"weapon": "Zap"}, hint | {"weapon": "Goo"}], fight_over=False)
    best(weapons, 900, ["Zap"])
    assert {r.given["weapon"] for r in weapons.semantic.rules() if r not in before} == {"Goo"}


def test_a_snapshot_restores_the_same_rules_and_goes_on_learning():
    memory, restored = memory_of(fights(*RANGES), fights(*RANGES, version="2")), DeathmatchMemory()
    restored.restore(memory.snapshot())
    for each in memory, restored:
        each.absorb(fights(("Zap", 900, 40, 0)))
    assert restored.rules("1") == memory.rules("1") != memory.rules("2") == restored.rules("2")


def taught(memory, folder, *texts):
    store = Store(folder)
    for text in texts:
        memory.teach(store, text)
    for episode in store.playback():
        memory.absorb(episode)
    return memory


@pytest.mark.parametrize("learning", [False, True])
@pytest.mark.parametrize(
    ("distance", "expected"),
    [
        ("", "Zap Zap Zap Zap"),
        ("AND distance <= 130", "Zap Zap Flak Flak"),
        ("AND distance > 130", "Flak Flak Zap Zap"),
        ("AND 130 <= distance <= 131", "Flak Zap Zap Flak"),
        ("AND 0 <= distance <= 299", "Zap Zap Zap Zap"),
        ("AND 200 <= distance <= 9000", "Flak Flak Flak Zap"),
    ],
)
def test_a_taught_rule_outranks_learned_ones_in_its_range(tmp_path, distance, expected, learning):
    text = f"IF weapon = Zap {distance} THEN effectiveness = 0.9"
    weapons = chooser(taught(memory_of(fights(*RANGES)), tmp_path, text), learning=learning)
    weapons.note([event for event in fights(*RANGES) if event.get("weapon")], fight_over=False)
    assert [best(weapons, d, ["Flak", "Zap"]) for d in (129, 130.9, 131, 250)] == expected.split()


def test_every_weapon_rule_can_be_taught_back(tmp_path):
    memory = memory_of(fights(*RANGES, ("Dud", 900, 0, 0), ("My Gun", 2900, 9000, 0)))
    for rule in memory.rules(kinds=["weapon"]):
        back = memory.teach(Store(tmp_path), rule.text)
        assert (back.given, back.then) == (rule.given, rule.then)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("IF weapon = FlackCanon THEN effectiveness = 1", "nearest valid word is 'FlakCannon'"),
        ("IF weapon = chain gnu THEN effectiveness = 1", "nearest valid word is 'Chaingun'"),
        ("IF weapon = Zapp THEN effectiveness = 1", "nearest valid word is 'Zap'"),
        ("IF distance <= 300 THEN effectiveness = 1", "names a weapon"),
        ("IF weapon = Zap THEN effectiveness >= 0.5", "one value"),
    ],
)
def test_a_mistake_in_a_taught_rule_is_named_and_nothing_is_stored(tmp_path, text, named):
    with pytest.raises(ValueError, match=named):
        memory_of(fights(*RANGES)).teach(store := Store(tmp_path), text)
    assert not list(store.headers())


def test_no_rule_is_about_a_name_or_a_weapon_that_the_server_left_out():
    seen = dict.fromkeys(["x", "y", "z", "enemy_x", "enemy_y", "enemy_z", "unseen"], 0)
    who = [("", ""), ("", "Zap"), ("Bob", ""), ("Ann", "Zap")]
    sightings = [seen | {"opponent": name, "holding": weapon} for name, weapon in who]
    match = Episode.of("a", sightings, engine="practice", version="1", about={"map": "Deck"})
    memory = memory_of(match, fights(("", 100, 50, 0)))
    assert [rule.text for rule in memory.rules()] == [
        "IF opponent = Ann THEN weapon = Zap",
        "IF opponent = Ann AND map = Deck THEN 0 <= x <= 799 AND 0 <= y <= 799",
        "IF opponent = Bob AND map = Deck THEN 0 <= x <= 799 AND 0 <= y <= 799",
    ]
