"""The worked examples of Rosenbloom (2010), and the blends of his four memories."""

import numpy as np
import pytest
from pytest import approx

from famml_core.graphical import (
    Conditional,
    Contradiction,
    GraphicalMemory,
    Multiple,
    Piecewise,
    Predicate,
    Reals,
    Unique,
    variables,
)

a, b, c, o, s, t, w, x, y = variables("a b c o s t w x y")

PAPER = Piecewise(
    {
        ((10, 25), (0, 5)): (0, 0, 0.2),
        ((0, 10), (5, 15)): (0, 0.5, 0),
        ((10, 25), (5, 15)): 1,
        ((25, 50), (5, 15)): (0.1, 0.2, 0.4),
    }
)
PRIOR = {"Walker": 0.1, "Table": 0.3, "Dog": 0.5, "Human": 0.1}
ALIVE = {"Walker": [1, 0], "Table": [1, 0], "Dog": [0, 1], "Human": [0, 1]}
LEGS = {"Walker": {4: 1}, "Table": {3: 0.2, 4: 0.8}, "Dog": {3: 0.1, 4: 0.9}, "Human": {2: 1}}
WEIGHT = {
    "Walker": Piecewise.through({0: 0, 10: 0.1, 20: 0}),
    "Table": Piecewise({(0, 100): 0.01}),
    "Dog": Piecewise.through({0: 0, 50: 0.02, 100: 0}),
    "Human": Piecewise.through({50: 0, 150: 0.01, 250: 0}),
}
POUNDS = Reals(0, 250, regions=25)
Concept = Predicate("Concept", list(PRIOR))
Alive, Legs = Predicate("Alive", [False, True]), Predicate("Legs", range(5))
Weight = Predicate("Weight", POUNDS)
Next = Predicate("Next", range(6), range(6), closed=True)


def semantic():
    concept = Concept(c)["concept"]
    return [
        Conditional("prior", [concept], PRIOR),
        Conditional("alive", [concept, Alive(a)], ALIVE),
        Conditional("legs", [concept, Legs(a)], LEGS),
        Conditional("weight", [concept, Weight(w)["weight"]], WEIGHT),
    ]


@pytest.mark.parametrize(
    ("point", "value"),
    [((5, 2), 0), ((10, 2), 0.4), ((25, 2), 0), ((4, 5), 2), ((10, 5), 1), ((30, 10), 10.1)],
)
def test_the_papers_function_has_half_open_regions(point, value):
    assert PAPER(*point) == approx(value)


def test_the_papers_function_is_summarised_by_sum_and_by_max():
    X, Y = Predicate("X", Reals(0, 50, 1)), Predicate("Y", Reals(0, 15, 1))
    conditionals = [Conditional("paper", [X(x), Y(y)], PAPER)]
    whole = 37.5 + 250 + 150 + 2900
    assert PAPER.integral() == approx(whole)
    summed = GraphicalMemory(conditionals)[X].function()
    assert summed(np.array([4, 20, 30])) * whole == approx([20, 12.5, 101])
    assert summed.error == approx(0)
    memory = GraphicalMemory(conditionals, "max")
    peak = memory[X].function()
    assert peak(np.array([4, 30])) / peak(20) == approx([2, 12.1])
    assert memory.best(X, Y) == [50, 15]


def test_semantic_memory_without_a_cue_gives_the_prior():
    assert GraphicalMemory(semantic())[Concept].values() == approx(PRIOR)


def test_semantic_memory_fills_in_the_missing_attributes():
    memory = GraphicalMemory(semantic())
    memory.add(Alive(False), Legs(4))
    assert memory[Concept].values() == approx({"Walker": 10 / 34, "Table": 24 / 34})
    assert memory[Weight].mean() == approx((10 * 10 + 24 * 50) / 34)


def test_a_continuous_cue_weighs_each_concept_by_its_density():
    memory = GraphicalMemory(semantic())
    memory[Weight] = 73.0
    odds = np.array([0, 0.3 * 0.01, 0.5 * 0.0108, 0.1 * 0.0023])
    assert memory[Concept].table == approx(odds / odds.sum())
    memory[Weight] = (100, None)
    assert memory[Concept].values() == approx({"Human": 1})


@pytest.mark.parametrize(("cue", "step"), [(None, 4), ("Human", 3), ("Walker", 1)])
def test_episodic_memory_recalls_the_latest_step_that_fits(cue, step):
    Time = Predicate("Time", range(5))
    history = {1: {"Walker": 1}, 2: {"Human": 1}, 3: {"Human": 1}, 4: {"Dog": 1}}
    conditionals = [
        Conditional("recency", [Time(t)], [0, 0.032, 0.087, 0.237, 0.644]),
        Conditional("history", [Time(t), Concept(c)], history),
    ]
    memory = GraphicalMemory(conditionals, "max")
    memory[Concept] = cue
    assert memory.best(Time, Concept) == [step, cue or "Dog"]


def two_colours(*borders):
    Colour = Predicate("Colour", Multiple(list("ABCDE")), Multiple(["red", "blue"]))
    differ = [[0, 1], [1, 0]]
    return Colour, GraphicalMemory(
        Conditional(one + other, [Colour(one, a), Colour(other, b)], differ)
        for one, other in borders
    )


def test_fixing_one_region_colours_the_whole_map():
    Colour, memory = two_colours("AB", "BC", "CD", "DA", "DE")
    assert memory[Colour].table.all()
    for first, second in [("red", "blue"), ("blue", "red")]:
        memory.clear()
        memory.add(Colour("A", first))
        colours = zip("ABCDE", [first, second, first, second, first], strict=True)
        assert memory[Colour].values() == dict.fromkeys(colours, 1)


def test_a_tie_between_colourings_is_broken_once():
    Colour, memory = two_colours("AB", "BC")
    assert memory.best(*(Colour(region, c) for region in "ABC")) == ["red", "blue", "red"]
    assert memory[Colour].table.all()


def test_three_neighbours_cannot_have_two_colours():
    Colour, memory = two_colours("AB", "BC", "CA")
    memory.add(Colour("A", "red"))
    with pytest.raises(Contradiction, match="evidence on Colour is contradictory"):
        memory.settle()


def test_a_rule_fires_all_its_matches_once_a_settling():
    rule = Conditional("transitive", conditions=[Next(a, b), Next(b, c)], actions=[Next(a, c)])
    memory = GraphicalMemory([rule])
    memory.add(Next(1, 2), Next(2, 3), Next(3, 4))
    memory.settle()
    assert set(memory[Next].values()) == {(1, 2), (2, 3), (3, 4), (1, 3), (2, 4)}
    memory.settle()
    assert memory[Next][1, 4] == 1


def test_a_pattern_variable_chains_rules_within_one_settling_and_forgets_with_the_facts():
    conditions = [Next(a, b)["so far"], Next(b, c)]
    rule = Conditional("closure", conditions=conditions, actions=[Next(a, c)["so far"]])
    memory = GraphicalMemory([rule])
    memory.add(*(Next(i, (i + 1) % 6) for i in range(6)))
    assert memory[Next(a, b)["so far"]].table.all()
    memory.remove(Next(5, 0))
    memory.settle()
    assert set(memory[Next].values()) == {(i, j) for j in range(6) for i in range(j)}


def test_conditions_test_constants_equality_and_absence():
    Found = Predicate("Found", ["last", "loop", "after 1"], range(6), closed=True)
    memory = GraphicalMemory(
        [
            Conditional("last", conditions=[~Next(b, c), Next(a, b)], actions=[Found("last", b)]),
            Conditional("loop", conditions=[Next(a, a)], actions=[Found("loop", a), ~Next(a, a)]),
            Conditional("after", conditions=[Next(1, b)], actions=[Found("after 1", b)]),
        ]
    )
    memory.add(Next(1, 2), Next(2, 3), Next(5, 5))
    memory.settle()
    assert set(memory[Found].values()) == {("last", 3), ("loop", 5), ("after 1", 2)}
    assert set(memory[Next].values()) == {(1, 2), (2, 3)}


def test_a_condition_lets_semantic_memory_predict_many_objects_at_once():
    objects = Multiple(["O1", "O2", "O3"])
    Object = Predicate("Object", ["S1", "S2"], objects, closed=True)
    Kind = Predicate("Kind", objects, list(PRIOR))
    Lives, Feet = Predicate("Lives", objects, [False, True]), Predicate("Feet", objects, range(5))
    here = [Object(s, o)]
    memory = GraphicalMemory(
        [
            Conditional("prior", [Kind(o, c)], PRIOR, here, over=[c]),
            Conditional("alive", [Kind(o, c), Lives(o, a)], ALIVE, here, over=[c, a]),
            Conditional("legs", [Kind(o, c), Feet(o, a)], LEGS, here, over=[c, a]),
        ]
    )
    memory.add(Object("S1", "O1"), Object("S2", "O2"), Feet("O1", 2), Feet("O2", 3), Feet("O3", 2))
    assert memory[Kind("O1", c)].values() == approx({"Human": 1})
    assert memory[Lives("O2", a)][True] == approx(5 / 11)
    assert memory[Kind("O3", c)].table == approx([0.25] * 4), "no such object, so nothing is known"


def test_a_rule_reads_a_semantic_result_in_the_same_settling():
    ConceptWeight = Predicate("ConceptWeight", list(PRIOR), POUNDS, closed=True)
    conditions = [Concept(c)["concept"], Weight(w)["weight"]]
    rule = Conditional("note", conditions=conditions, actions=[ConceptWeight(c, w)])
    memory = GraphicalMemory([rule, *semantic()])
    memory[Legs] = 2
    memory.settle()
    assert memory[ConceptWeight].best() == ("Human", 150)
    assert memory[ConceptWeight]["Human", 100] == approx(0.005)


def test_a_range_in_a_condition_matches_with_its_probability():
    Heavy = Predicate("Heavy", closed=True)
    rule = Conditional("heavy", conditions=[Weight((105, None))["weight"]], actions=[Heavy()])
    memory = GraphicalMemory([rule, *semantic()])
    memory[Concept] = "Human"
    memory.settle()
    assert float(memory[Heavy]) == approx(1 - 55 * 0.0055 / 2)


def test_a_weighted_rule_offers_values_and_the_best_replaces_a_unique_one():
    Sees = Predicate("Sees", ["wolf", "hare"], closed=True)
    Urge = Predicate("Urge", ["flee", "hunt"], closed=True)
    Does = Predicate("Does", Unique(["flee", "hunt"]), closed=True)
    weights = {"wolf": {"flee": 0.9, "hunt": 0.1}, "hare": {"hunt": 0.6}}
    rule = Conditional("react", [], weights, [Sees(x)], [Urge(a), Does(a)], over=[x, a])
    memory = GraphicalMemory([rule])
    memory.add(Sees("hare"))
    memory.settle()
    assert memory[Does].values() == {"hunt": 1}
    memory.add(Sees("wolf"))
    memory.settle()
    assert memory[Urge].values() == approx({"flee": 0.9, "hunt": 0.6})
    assert memory[Does].values() == {"flee": 1}


@pytest.mark.parametrize(("summary", "concept"), [("sum", "Dog"), ("max", "Table")])
def test_over_one_store_sum_generalises_and_max_retrieves_the_nearest_case(summary, concept):
    Case = Predicate("Case", range(4))
    cases = [("Table", 4), ("Dog", 3), ("Dog", 3), ("Dog", 3)]
    conditionals = [
        Conditional("concept", [Case(x), Concept(c)], lambda x, c: cases[x][0] == c),
        Conditional("legs", [Case(x), Legs(a)], lambda x, a: 0.5 ** abs(cases[x][1] - a)),
    ]
    memory = GraphicalMemory(conditionals, summary)
    memory[Legs] = 4
    assert memory[Concept].best() == concept


def test_a_constraint_with_a_copy_for_every_pair_follows_a_chain_of_needs():
    things = Multiple(["roof", "wall", "floor", "pond"])
    Has = Predicate("Has", things, Multiple([False, True]))
    needs = {("roof", "wall"), ("wall", "floor")}

    def allowed(x, a, y, b):
        return not ((x, y) in needs and a and not b)

    memory = GraphicalMemory([Conditional("needs", [Has(x, a), Has(y, b)], allowed, every=[x, y])])
    memory.add(Has("roof", True))
    assert memory[Has(x, False)].values() == {"pond": 1}
    memory.add(Has("floor", False))
    with pytest.raises(Contradiction):
        memory.settle()
