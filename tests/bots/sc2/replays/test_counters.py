"""Counter rules that a player would agree with."""

import numpy as np
import pytest

from famml_bots.sc2 import Sc2Memory
from famml_bots.sc2.knowledge.trades import Trades
from famml_bots.sc2.roster import UNITS
from replay_store import Store


def counters(fights, games=400):
    """From each [killer, victim]'s kills in every game, and the kills that were due."""
    kills, due = np.zeros((2, len(UNITS), len(UNITS)))
    for pair, numbers in fights.items():
        place = tuple(map(UNITS.index, pair))
        kills[place], due[place] = numbers
    sums = games * np.stack([kills + kills.T > 0, kills, kills**2, kills * kills.T, kills, due])
    found = Trades(sums, np.full(len(UNITS), 100.0)).verdicts()
    return {(UNITS[a], UNITS[b]): verdict.defenceless for (a, b), verdict in found}


def test_a_unit_that_only_dies_less_often_is_no_counter():
    even = {("Immortal", "Marine"): (6, 5), ("Marine", "Immortal"): (2, 2)}
    sheltered = {("Immortal", "Marine"): (6, 12), ("Marine", "Immortal"): (2, 1)}
    others = {("Immortal", "Marauder"): (40, 34), ("Marine", "Zealot"): (40, 41)}
    assert ("Immortal", "Marine") in counters(even | others)
    assert ("Immortal", "Marine") not in counters(sheltered | others)


def test_what_cannot_shoot_back_is_learned_and_holds_for_units_that_never_met():
    fights = {("Banshee", "Roach"): (5, 5), ("Roach", "Banshee"): (0, 2)}
    fights |= {("Roach", "Marine"): (5, 5), ("Marine", "Roach"): (5, 5)}
    fights |= {("Mutalisk", "Marine"): (3, 3), ("Marine", "Mutalisk"): (3, 3)}
    unanswered = {pair for pair, defenceless in counters(fights).items() if defenceless}
    assert unanswered == {("Banshee", "Roach"), ("Mutalisk", "Roach")}


def test_a_unit_that_kills_less_than_its_due_is_no_counter_though_it_loses_nothing():
    others = {("Stalker", "Marine"): (40, 39), ("Marine", "Stalker"): (40, 39)}
    safe = {("Reaper", "Sentry"): (0, 1), ("Reaper", "Stalker"): (3, 3)}
    assert ("Sentry", "Reaper") in counters(others | safe | {("Sentry", "Reaper"): (3, 2)})
    assert ("Sentry", "Reaper") not in counters(others | safe | {("Sentry", "Reaper"): (1, 2)})


def test_a_kill_by_a_spell_makes_no_counter_to_what_cannot_shoot_up():
    fights = {("Roach", "Marine"): (5, 2)}
    for flyer in "Phoenix", "Raven", "VoidRay":
        fights |= {(flyer, "Roach"): (1, 3), ("Roach", flyer): (0, 2)}
    assert {unit for unit, enemy in counters(fights) if enemy == "Roach"} == {"VoidRay"}


def test_nothing_counters_a_unit_that_kills_nothing():
    assert counters({("Stalker", "Medivac"): (3, 3), ("Medivac", "Stalker"): (0, 3)}) == {}


@pytest.fixture(scope="module")
def shipped():
    return Sc2Memory().with_starter()


def test_the_starter_has_the_counters_that_players_know(shipped):
    said = {rule.text for rule in shipped.rules(kinds=["counter"])}
    assert said >= {
        "IF enemy = Marine THEN Colossus",
        "IF enemy = Zergling THEN Baneling",
        "IF enemy = Roach AND cannot_shoot_back THEN VoidRay",
    }
    assert "IF enemy = Carrier AND no_sure_counter THEN Corruptor" in said
    assert not said & {f"IF enemy = {each} THEN Immortal" for each in ("Marine", "Zergling")}
    enemies = {text.split()[3] for text in said}
    assert enemies >= {"Mutalisk", "VoidRay", "Battlecruiser", "Carrier", "LurkerMP"}
    assert enemies.isdisjoint({"Medivac", "Observer", "WarpPrism", "Overseer"})


def test_a_counter_rule_can_be_taught_back_in_its_own_words(shipped, tmp_path):
    rules = shipped.rules(kinds=["counter"])
    for rule in {tuple(each.given): each for each in rules}.values():
        taught = Sc2Memory().teach(Store(tmp_path), rule.text)
        assert (taught.kind, taught.given, taught.then) == ("counter", rule.given, rule.then)
