"""Rules that a person writes, and the policy that lays rules over one another."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from famml_core import (
    Flags,
    Name,
    Network,
    Number,
    Precedence,
    Range,
    Rule,
    Schema,
    SemanticMemory,
    Symbol,
)

WORDS = {"action": ["Barracks", "Starport"]}


def blank():
    has, action = Flags("has", ["Depot", "Factory"]), Name("action")
    amounts = Number("minerals", 0, 5000, whole=True), Number("speed", 0, 9)
    fight = Schema(Symbol("enemy", ["Roach", "Ling"]), Symbol("flees", [False, True]))
    return SemanticMemory(
        Network("resource", Schema(action, *amounts, has), "action", subject=ordered),
        Network("tech", Schema(action, has), "action", subject=ordered),
        Network("fight", fight, "flees"),
    )


def ordered(rule):
    return rule.then["action"]


ENDS = st.none() | st.integers(1, 5000)
RANGES = st.tuples(ENDS, ENDS).filter(lambda e: any(e) and (e[0] or 0) <= (e[1] or 5000))
FLAGS = st.dictionaries(st.sampled_from(["Depot", "Factory"]), st.booleans(), min_size=1)


@given(RANGES, FLAGS)
def test_a_printed_rule_is_read_back_and_survives_a_snapshot(ends, flags):
    rule = Rule("resource", {"minerals": Range(*ends), "has": flags}, {"action": "Starport"})
    memory, restored = blank(), blank()
    memory.state([taught := memory.parse(rule.text.swapcase(), WORDS)])
    assert (taught.kind, taught.given, taught.then) == (rule.kind, rule.given, rule.then)
    saved = memory.snapshot()
    saved["resource"]["rules"] = json.loads(json.dumps(saved["resource"]["rules"]))
    restored.restore(saved)
    assert restored["resource"].retrieve({"action": "Starport"}) == taught


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("if  Factory, then star port.", "IF Factory THEN Starport"),
        (
            "IF minerals>699 AND minerals ≤ 900 THEN Barracks",
            "IF 700 <= minerals <= 900 THEN Barracks",
        ),
        ("IF 5 < minerals < 9 THEN Barracks", "IF 6 <= minerals <= 8 THEN Barracks"),
        ("IF enemy == roach OR ling THEN not flees", "IF enemy = Roach or Ling THEN NOT flees"),
    ],
)
def test_a_rule_is_read_as_people_type_it(typed, printed):
    assert blank().parse(typed, WORDS).text == printed


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ("IF minerls >= 5 THEN Barracks", "'minerls'.*'minerals'"),
        ("IF minerals >= 5 THEN Baracks", "'Baracks'.*'Barracks'"),
        ("IF Factry THEN Starport", "'Factry'.*'Factory'"),
        ("IF enemy = Roch THEN flees", "'Roch'.*'Roach'"),
        ("IF minerals >= lots THEN Barracks", "'lots' is not a number"),
        ("IF minerals >= 1,000 THEN Barracks", "'1,000' is not a number"),
        ("IF minerals >= 9000 THEN Barracks", "from 0 to 5000"),
        ("IF 9 <= minerals <= 5 THEN Barracks", "is empty"),
        ("IF speed > 2 THEN Barracks", "write >= or <="),
        ("IF Depot AND NOT Depot THEN Barracks", "speaks again"),
        ("Barracks costs 700", "IF ... THEN"),
    ],
)
def test_a_mistake_is_named_with_the_nearest_valid_word(typed, complaint):
    with pytest.raises(ValueError, match=complaint):
        blank().parse(typed, WORDS)


NAMES = ["minerals", "speed", "has", "action", "Depot", "enemy", "Roach", "é", "\0"]
PIECES = [*NAMES, "AND", "NOT", "or", "<=", ">=", "=", "<", ">", "5", "-1", "0.5", "1e9"]


@given(st.lists(st.sampled_from(PIECES), max_size=8), st.sampled_from(["Barracks", "flees", "="]))
def test_any_text_gives_a_rule_that_can_be_stated_or_a_value_error(pieces, then):
    memory = blank()
    with suppress(ValueError):
        memory.state([memory.parse(f"IF {' '.join(pieces)} THEN {then}", WORDS)])
    for rule in memory.rules():
        assert memory.parse(rule.text, WORDS).text == rule.text


def price(minerals, engine, version, **more):
    given = {"minerals": Range(minerals), **more.pop("given", {})}
    return Rule("resource", given, {"action": "Starport"}, engine=engine, version=version, **more)


def test_taught_lies_over_own_evidence_the_nearest_version_the_starter_and_practice():
    shipped = [price(5, "replay", "4.10.0")]
    own = [
        price(1, "taught", ""),
        price(2, "sc2", "4.10.0"),
        price(3, "replay", "4.11.0"),
        price(4, "replay", "5.0.14"),
        price(6, "practice", "practice-2"),
    ]
    ordered = Precedence("sc2", "4.10.0").ordered(own, shipped)
    assert [rule.given["minerals"].low for rule in ordered] == [6, 5, 4, 3, 2, 1]
    assert Precedence("practice", "practice-2").ordered(own, shipped)[-2] == own[-1]


def test_a_lower_rule_fills_in_and_loses_the_flags_that_were_seen_to_be_needless():
    lower = price(
        1, "replay", "1", given={"speed": Range(2), "has": {"Depot": True, "Factory": True}}
    )
    (laid,) = blank().lay([lower, price(9, "sc2", "2", needless=("Depot",))])
    assert laid.text == "IF minerals >= 9 AND speed >= 2 AND Factory THEN Starport"


def test_a_withdrawn_rule_no_longer_holds_and_the_rest_still_do():
    memory = blank()
    memory.state([price(100, "a", "1"), price(300, "b", "1"), price(200, "a", "1")])
    assert [rule.engine for rule in memory["resource"].matching({"minerals": 250})] == ["a"]
    memory.withdraw(lambda rule: rule.engine == "a")
    assert [memory["resource"].holds({"minerals": bank}) for bank in (250, 300)] == [False, True]
