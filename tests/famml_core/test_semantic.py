import numpy as np
import pytest

from famml_core import (
    Episode,
    Flags,
    Name,
    Network,
    Number,
    Range,
    Schema,
    SemanticMemory,
    Symbol,
    WorkingMemory,
    consolidate,
    eventwise,
)


def weapons():
    schema = Schema(
        Symbol("weapon", ["shock", "rocket"]),
        Number("distance", 0, 3000, whole=True),
        Symbol("kill", [False, True]),
    )
    return Network("weapon", schema, then="kill", vigilance=0.9)


def is_a(*pairs):
    network = Network("kinds", Schema(Name("unit"), Name("kind")), then="kind", relation="is-a")
    for unit, kind in pairs:
        network.insert({"unit": unit, "kind": kind})
    return network


def test_like_instances_merge_into_a_rule_in_real_units():
    network = weapons()
    fights = {"weapon": ["shock"] * 3, "distance": np.array([300, 599, 2000]), "kill": [1, 1, 0]}
    consolidate([Episode("first", fights)], network)
    near, far = network.rules()
    assert near.text == "IF weapon = shock AND 300 <= distance <= 599 THEN kill"
    assert (near.support, near.confidence, near.episodes) == (2, 1, ("first",))
    assert far.text == "IF weapon = shock AND distance = 2000 THEN NOT kill"


def test_confidence_is_the_share_of_cases_with_that_outcome_and_the_likelier_is_retrieved():
    network = weapons()
    network.learn({"weapon": ["rocket"] * 4, "distance": [500] * 4, "kill": [0, 1, 1, 1]})
    assert [rule.confidence for rule in network.rules()] == pytest.approx([0.25, 0.75])
    assert network.complete({"weapon": "rocket", "distance": 520}) == {"kill": True}


def test_a_rule_is_found_from_either_side():
    network = weapons()
    network.learn({"weapon": ["shock", "rocket"], "distance": [400, 2000], "kill": [1, 0]})
    assert network.complete({"kill": True}) == {"weapon": "shock", "distance": 400}
    assert network.retrieve({"weapon": "shock", "distance": 2900}) is None
    assert [rule.given["weapon"] for rule in network.matching({"kill": False})] == ["rocket"]


def test_an_inserted_threshold_holds_from_its_lower_end_up():
    schema = Schema(Number("gas", 0, 100_000), Flags("has", ["Factory", "Armory"]), Name("action"))
    network = Network("resource", schema, then="action")
    network.insert({"gas": Range(100), "has": {"Factory"}, "action": "Starport"})
    assert network.rules()[0].text == "IF gas >= 100 AND Factory THEN Starport"
    assert network.rules()[0].to_json()["if"] == {"gas": (100, None), "Factory": True}
    assert network.holds({"gas": 100, "has": {"Factory", "Armory"}, "action": "Starport"})
    assert not network.holds({"gas": 99, "has": {"Factory"}, "action": "Starport"})
    assert not network.holds({"gas": 9000, "has": {"Armory"}, "action": "Starport"})
    assert not network.holds({"gas": 9000, "has": {"Factory"}, "action": "Thor"})


def test_is_a_rules_chain_and_a_circle_ends():
    rules = [("Marine", "Infantry"), ("Infantry", "Unit"), ("Marine", "Bio"), ("Unit", "Marine")]
    memory = SemanticMemory(is_a(*rules))
    assert memory.categories("Marine") == ["Infantry", "Bio", "Unit"]
    assert memory.rules()[0].text == "Marine IS A Infantry"


def test_inference_chains_networks_through_working_memory():
    answer = Network("answer", Schema(Name("kind"), Name("make")), then="make")
    answer.insert({"kind": "Air", "make": "Viking"})
    working = WorkingMemory(Schema(Name("unit"), Name("kind"), Name("make")))
    working.sense({"unit": "Mutalisk"})
    assert SemanticMemory(answer, is_a(("Mutalisk", "Air"))).infer(working) == 2
    assert dict(working) == {"unit": "Mutalisk", "kind": "Air", "make": "Viking"}


def test_a_test_on_two_events_picks_the_instances_to_learn():
    def hurt(previous, event):
        if previous and event["health"] < previous["health"]:
            return {"place": event["place"], "danger": True}

    schema = Schema(Name("place"), Symbol("danger", [False, True]))
    network = Network("danger", schema, then="danger", notice=eventwise(hurt))
    walk = {"place": ["hall", "lava", "hall", "lava"], "health": [100, 80, 80, 60]}
    consolidate([Episode("walk", walk), Episode("rest", {"place": [], "health": []})], network)
    assert [(r.text, r.support) for r in network.rules()] == [("IF place = lava THEN danger", 2)]


def test_a_snapshot_restores_the_same_rules_in_a_new_memory():
    saved, restored = is_a(("해병", "Infantry")), is_a()
    saved.learn({"unit": ["Zealot"], "kind": ["Infantry"]}, "game")
    restored.restore(saved.snapshot())
    assert restored.rules() == saved.rules()


@pytest.mark.parametrize(
    "bad",
    [
        {"distance": [1, np.nan]},
        {"distance": np.array([1, np.inf])},
        {"distance": [1, 3001]},
        {"distance": [1]},
        {"distance": np.ones((2, 2))},
        {"distance": [1, "far"]},
        {"weapon": ["shock", "spoon"]},
        {"weapon": "ab"},
    ],
)
def test_a_bad_value_names_its_channel_and_nothing_is_learned(bad):
    network = weapons()
    with pytest.raises(ValueError, match=next(iter(bad))):
        network.learn({"weapon": ["shock"] * 2, "distance": [1, 2], "kill": [0, 1]} | bad)
    assert network.rules() == []


def test_working_memory_holds_its_schema_and_no_more():
    working = WorkingMemory(weapons().schema)
    working.write({"distance": 5})
    with pytest.raises(ValueError, match="no channel mood"):
        working.write({"distance": 7, "mood": 1})
    with pytest.raises(ValueError, match="channel distance"):
        working.sense({"weapon": "shock", "distance": np.array([1, 2])})
    assert dict(working) == {"distance": 5}


def test_is_a_chains_run_both_ways_over_listed_symbols():
    schema = Schema(
        Symbol("unit", ["Marine", "Ghost", "Bio"]), Symbol("kind", ["Bio", "Army", "Air"])
    )
    network = Network("kinds", schema, then="kind", relation="is-a")
    network.insert({"unit": ("Marine", "Ghost"), "kind": "Bio"})
    network.insert({"unit": "Bio", "kind": "Army"})
    memory = SemanticMemory(network)
    assert memory.categories("Ghost") == ["Bio", "Army"]
    assert memory.members("Army") == ["Bio", "Marine", "Ghost"]


@pytest.mark.parametrize(("relation", "found"), [("association", "smoke"), ("causal", None)])
def test_only_an_association_is_inferred_backwards(relation, found):
    network = Network("pairs", Schema(Name("seen"), Name("near")), then="near", relation=relation)
    network.insert({"seen": "smoke", "near": "fire"})
    working = WorkingMemory(network.schema)
    working.sense({"near": "fire"})
    SemanticMemory(network).infer(working)
    assert working.get("seen") == found


def test_a_read_out_follows_its_rule_as_that_widens():
    network = weapons()
    for distance, centre in (300, 300), (500, 400):
        network.learn({"weapon": ["shock"], "distance": [distance], "kill": [True]})
        assert network.complete({"kill": True})["distance"] == centre


def test_a_value_that_one_network_refuses_teaches_no_network():
    memory = SemanticMemory(is_a(), weapons())
    events = {"unit": ["a"], "kind": ["b"], "weapon": ["shock"], "distance": [-1], "kill": [True]}
    with pytest.raises(ValueError, match="channel distance"):
        memory.absorb(Episode("bad", events))
    assert memory.rules() == []


def test_a_cue_with_no_known_channel_is_refused_rather_than_unmatched():
    with pytest.raises(ValueError, match="weapon, distance, kill"):
        weapons().holds({"waepon": "shock"})
