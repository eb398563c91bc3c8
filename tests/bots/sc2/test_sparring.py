"""Fights of equal cost, and the counter rules that follow from them."""

import json

import pyarrow as pa
import pytest

from famml_bots.sc2 import Sc2Memory
from famml_bots.sc2.knowledge.sparring import FIGHTS, SPARRING
from famml_tools.cli import run
from replay_store import Header
from replay_store.store import as_episode


def sparred(*fights):
    """Each is a type and what it lost of 1,000, and then its enemy's."""
    rows = [(a, 5, 1000, a_lost, b, 5, 1000, b_lost) for a, a_lost, b, b_lost in fights]
    table = pa.Table.from_pylist([dict(zip(FIGHTS.names, r, strict=True)) for r in rows], FIGHTS)
    header = Header(game="sc2", kind=SPARRING, engine="practice", version="practice-1")
    return as_episode((header, table))


def said(*episodes):
    memory = Sc2Memory()
    for each in episodes:
        memory.absorb(each)
    return {rule.text: round(rule.confidence, 2) for rule in memory.rules()}


def test_a_counter_wins_every_fight_clearly_and_the_latest_fights_count():
    clear, close = ("Roach", 250, "Zealot", 1000), ("Roach", 900, "Zealot", 1000)
    assert said(sparred(clear, clear)) == {"IF enemy = Zealot THEN Roach": 0.8}
    assert said(sparred(clear, close)) == said(sparred(("Roach", 0, "Zealot", 100))) == {}
    assert said(sparred(clear), sparred(close)) == {}


def test_a_unit_that_never_harms_a_flyer_cannot_shoot_back_but_a_caster_is_no_answer_to_it():
    fights = [(flyer, 0, "Roach", 1000) for flyer in ("Banshee", "Mutalisk", "Raven")] * 2
    assert said(sparred(*fights)).keys() == {
        f"IF enemy = Roach AND cannot_shoot_back THEN {each}" for each in ("Banshee", "Mutalisk")
    }


def test_real_games_lie_over_practice_except_on_the_practice_server():
    memory = Sc2Memory()
    memory.absorb(sparred(("Roach", 250, "Immortal", 1000)))
    known = memory.with_starter()
    assert memory.trade("Roach", "Immortal") == pytest.approx(0.8)
    assert known.trade("Roach", "Immortal") < 0.5
    laid = known.for_match("practice", "practice-1")["counter"]
    assert laid.retrieve({"enemy": "Immortal", "action": "Roach"}).engine == "practice"


def test_sparring_stores_fights_of_equal_cost_that_teach_a_counter(tmp_path, capsys):
    def famml(*line):
        assert run([*line, "--home", str(tmp_path)]) == 0
        return capsys.readouterr().out

    stored = json.loads(famml("spar", "banshee", "Roach", "--json"))
    assert all(abs(f["worth"] / f["enemy_worth"] - 1) < 0.1 for f in stored["fights"])
    (rule,) = json.loads(famml("rules", "--json"))
    assert (rule["text"], rule["engine"]) == ("IF enemy = Roach THEN Banshee", "practice")
    assert "Banshee" in famml("episodes", "show", stored["id"])
    famml("episodes", "forget", stored["id"])
    assert json.loads(famml("rules", "--json")) == []


@pytest.mark.parametrize("names", [["Marine"], ["Marine", "marine"], ["Marine", "Medivac"]])
def test_sparring_needs_two_fighters(tmp_path, capsys, names):
    assert run(["spar", *names, "--home", str(tmp_path)]) == 2
    assert capsys.readouterr().err.count("\n") == 1
