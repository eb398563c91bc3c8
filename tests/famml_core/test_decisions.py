import json
import random
from enum import Enum

import numpy as np
import pytest

from famml_core import Decisions
from famml_core.decisions.matches import Choice, Match

OPENINGS = ["macro", "tech", "safe", "rush"]
STYLES = {"rusher": (140, "safe"), "turtle": (600, "macro"), "greedy": (380, "rush")}
"""When each attacks, and the one opening that beats it."""


def meet(mind, opponent, style, draw, options=OPENINGS, **known):
    attack, answer = STYLES[style]
    mind.begin(opponent, known)
    opening = mind.choose("opening", options)
    mind.note(first_attack=draw.gauss(attack, 15), apm=draw.uniform(0, 1e6))
    mind.note(colour=draw.choice(["red", "blue", "green"]))
    mind.end(float(opening == answer))
    return opening


@pytest.fixture(scope="module")
def saved():
    """After a ladder of nine opponents, on which only the rushers are Zerg."""
    mind, draw = Decisions(seed=0), random.Random(0)
    for match in range(90):
        style = [*STYLES][match % 3]
        meet(mind, f"bot{match % 9}", style, draw, race="Zerg" if style == "rusher" else "Terran")
    return mind.snapshot()


@pytest.fixture
def mind(saved):
    mind = Decisions(seed=0)
    mind.restore(saved)
    return mind


def asked(mind, opponent, options=OPENINGS, **known):
    mind.begin(opponent, known)
    return mind.choose("opening", options)


@pytest.mark.parametrize("style", STYLES)
def test_one_match_against_a_new_opponent_is_enough_if_others_play_like_them(mind, style):
    meet(mind, "new", style, random.Random(1), options=["tech"])
    assert asked(mind, "new") == STYLES[style][1]


def test_a_stranger_gets_what_works_against_their_race(mind):
    assert asked(mind, "new", race="Zerg") == "safe"
    assert asked(mind, "new", race="Terran") in ("macro", "rush")


def test_a_rush_seen_in_this_match_changes_the_next_choice(mind):
    assert asked(mind, "bot1") == "macro"
    mind.note(first_attack=135)
    assert mind.choose("opening", OPENINGS) == "safe"


def test_emptying_the_memory_changes_the_choices(mind):
    assert [asked(mind, f"bot{n}") for n in range(3)] == ["safe", "macro", "rush"]
    for id in [*mind.episodes]:
        mind.episodes.forget(id)
    mind.restore(mind.snapshot())
    assert [asked(mind, f"bot{n}") for n in range(3)] == ["macro"] * 3
    assert mind.rules() == []


def test_rules_name_the_facts_that_matter_with_their_evidence(mind):
    rules = mind.rules()
    [rule] = [r for r in rules if "first_attack" in r.given and r.then == {"opening": "safe"}]
    assert rule.text.startswith("IF first_attack <= ") and rule.confidence == 1
    assert 130 < rule.given["first_attack"].high < 380
    assert rule.support == len(rule.episodes) > 15
    assert not any({"apm", "colour"} & each.given.keys() for each in rules)
    assert [mind.teach(each.text).text for each in rules] == [each.text for each in rules]


def test_a_choice_gives_its_reason_and_an_opponent_has_a_record(mind):
    asked(mind, "bot0")
    assert "THEN opening = safe; worth" in mind.match.choices[0].reason
    record = {each.option: each for each in mind.against("bot0")}
    assert sum(each.games for each in record.values()) == 10
    assert record["safe"].wins == record["safe"].games > 5


def test_a_taught_rule_overrides_learning_where_it_applies(mind):
    mind.teach("IF first_attack <= 200 THEN opening = tech")
    assert [asked(mind, "bot0"), asked(mind, "bot1")] == ["tech", "macro"]
    assert asked(mind, "bot0", ["macro", "safe"]) == "safe"
    mind.teach("if first_attack <= 200 and opponent = bot0 then opening = Rush")
    mind.restore(mind.snapshot())
    assert [asked(mind, "bot3"), asked(mind, "bot0")] == ["tech", "rush"]
    assert mind.match.choices[0].reason.startswith("taught: IF first_attack <= 200 AND")


def test_a_rule_can_be_taught_before_any_match():
    mind = Decisions()
    assert str(mind.teach("IF lead >= 0 AND NOT air THEN wave = 40")).startswith("IF lead >= 0")
    mind.begin("bot")
    contexts = [{"lead": 5, "air": False}, {"lead": -5, "air": False}, {"lead": 5}]
    assert [mind.choose("wave", [20, 40.0], each) for each in contexts] == [40, 20, 20]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("IF first_atack <= 200 THEN opening = safe", "first_attack"),
        ("IF race = Zerg THEN opening = save", "safe"),
        ("IF race = Zerg THEN openin = safe", "opening"),
        ("IF race <= 3 THEN opening = safe", "race is not a number"),
    ],
)
def test_a_mistake_in_a_taught_rule_is_named(mind, text, word):
    with pytest.raises(ValueError, match=word):
        mind.teach(text)


def test_a_restored_memory_goes_on_as_the_original_does():
    def run(restoring):
        mind, draw, chosen = Decisions(seed=3), random.Random(3), []
        for match in range(40):
            chosen.append(meet(mind, f"bot{match % 5}", draw.choice([*STYLES]), draw))
            if restoring and match % 7 == 0:
                saved, mind = mind.snapshot(), Decisions(seed=3)
                json.dumps(saved, default=np.ndarray.tolist)
                mind.restore(saved)
        return chosen, mind.rules()

    assert run(restoring=True) == run(restoring=False)


def test_a_frozen_memory_tries_nothing_and_learns_nothing(mind):
    mind.frozen, rules, draw = True, mind.rules(), random.Random(1)
    chosen = {meet(mind, "bot0", "turtle", draw, [*OPENINGS, "new"]) for _ in range(6)}
    assert chosen == {"safe"} and len(mind) == 90 and mind.rules() == rules


def test_it_follows_an_opponent_who_changes(mind):
    draw = random.Random(1)
    assert [meet(mind, "bot0", "greedy", draw) for _ in range(3)] == ["safe", "rush", "rush"]


def duel(mind, matches, options, result):
    """The results against one opponent who shows nothing."""
    results, last = [], None
    for match in range(matches):
        mind.begin("rival")
        option = mind.choose("opening", options)
        results.append(result(match, last, option))
        mind.end(results[-1])
        last = option
    return results


def test_it_follows_a_change_that_only_the_results_show():
    def result(match, last, option):
        return float(option == ("safe" if match < 40 else "rush"))

    assert sum(duel(Decisions(0), 70, OPENINGS, result)[50:]) >= 18


def test_it_beats_one_who_counters_its_last_choice():
    def rock_paper_scissors(match, last, option):
        return [0.5, 1, 0][("RPS".index(option) - "RPS".index(last or "R") - 1) % 3]

    assert np.mean(duel(Decisions(0), 60, [*"RPS"], rock_paper_scissors)[30:]) > 0.9


def test_near_numbers_share_evidence():
    mind = Decisions(0)
    for supply, result in [(10, 0), (80, 1)] * 4:
        mind.begin("rival")
        mind.choose("attack", [supply])
        mind.end(result)
    mind.frozen = True
    mind.begin("rival")
    assert mind.choose("attack", [12, 45, 77]) == 77
    assert mind.choose("attack", [10, 20, 30, 40, 50, 60, 70, 80, 90]) >= 70


def test_an_option_that_is_gone_is_not_chosen_and_a_new_one_is_tried(mind):
    draw = random.Random(1)
    chosen = [meet(mind, "bot0", "rusher", draw, ["macro", "cannons"]) for _ in range(2)]
    assert "cannons" in chosen and "safe" not in chosen


def test_rewards_of_any_scale_credit_each_choice_in_its_context():
    mind, draw, right = Decisions(0), random.Random(0), []
    for _ in range(12):
        mind.begin("rival")
        for _ in range(12):
            lead = draw.uniform(-1e-3, 1e-3)
            fights = mind.choose("fight", [False, True], {"lead": lead, "moon": draw.random()})
            right.append(fights == (lead > 0))
            mind.reward("fight", 900 if right[-1] else -400)
        mind.end(0)
    assert np.mean(right[-60:]) > 0.85


def test_an_option_comes_back_as_it_was_given():
    unit = Enum("Unit", ["MARINE", "TANK"])
    mind = Decisions()
    mind.begin("rival", {"seen": unit.TANK, "count": np.int64(3), "unknown": None})
    assert mind.choose("army", unit) is unit.MARINE
    assert mind.match.facts == {"seen": "TANK", "count": 3}


def test_memory_levels_off():
    mind, draw, sizes = Decisions(capacity=30), random.Random(0), []
    for match in range(180):
        meet(mind, f"bot{match}", "rusher", draw)
        sizes.append(mind.episodes.size)
    assert max(sizes[120:]) <= max(sizes[:120]) and len(mind) <= 32


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.choose("army", []), "decision army: give a list of one option or more"),
        (lambda m: m.choose("army", "bio"), "give a list"),
        (lambda m: m.choose("army", [1, float("nan")]), "option of army: expected a finite"),
        (lambda m: m.choose("army", [1], {"lead": np.nan}), "fact lead: expected a finite"),
        (lambda m: m.choose("army", [1], ["lead"]), "give facts as a dict"),
        (lambda m: m.note(fine=1, lead=float("inf")), "fact lead: expected a finite"),
        (lambda m: m.note(units=["Marine"]), "fact units: expected a number, text"),
        (lambda m: m.note(first_attack="early"), "first_attack has been a number, and 'early' is"),
        (lambda m: m.reward("army", 1), "no decision 'army' was made in this match"),
        (lambda m: m.reward("opening", float("nan")), "reward for opening: expected a finite"),
        (lambda m: m.end(float("nan")), "result: expected a finite"),
        (lambda m: m.end(-1), "from 0 to 1"),
    ],
)
def test_bad_input_gives_a_clear_error_and_the_match_is_still_kept(mind, call, message):
    asked(mind, "new")
    with pytest.raises(ValueError, match=message):
        call(mind)
    assert mind.match.facts == {}
    mind.end(1)
    assert [each.wins for each in mind.against("new")] == [1]


def test_a_choice_needs_a_match():
    with pytest.raises(ValueError, match="call begin before choose"):
        Decisions().choose("opening", OPENINGS)


def test_matches_without_choices_or_facts_do_no_harm():
    mind = Decisions(capacity=2)
    for match in range(12):
        mind.begin("rival")
        if match in (5, 11):
            assert mind.choose("opening", OPENINGS) == "macro"
        mind.end(1)
    assert [rule.text for rule in mind.rules()] == ["IF anything THEN opening = macro"]


def test_a_memory_can_learn_in_the_middle_of_a_match(mind):
    mind.begin("bot0")
    mind.learn(Match("other", {}, [Choice("opening", "cannons")], 0.0, "recorded"))
    assert mind.rules() and mind.choose("opening", OPENINGS) == "safe"


def test_opponents_who_only_look_alike_are_learned_apart():
    mind, draw, results = Decisions(0), random.Random(0), []
    for match in range(96):
        mind.begin(f"bot{match % 8}")
        results.append(mind.choose("opening", OPENINGS) == OPENINGS[match % 4])
        mind.note(first_attack=draw.gauss([140, 600][match % 8 // 4], 15))
        mind.end(results[-1])
    assert np.mean(results[-32:]) > 0.9
    assert [rule.given for rule in mind.rules()] == [{}]


def test_the_answer_to_a_sighting_may_differ_by_style():
    mind, draw, right = Decisions(0), random.Random(0), []
    for match in range(120):
        is_rusher, air = match % 3 == 0, draw.random() < 0.5
        mind.begin(f"bot{match % 12}")
        army = mind.choose("army", ["tanks", "vikings", "marines"], {"air": air})
        right.append(army == ("tanks" if not air else "marines" if is_rusher else "vikings"))
        mind.note(first_attack=draw.gauss(140 if is_rusher else 600, 15))
        mind.end(right[-1])
    assert np.mean(right[-40:]) > 0.9
