"""Message passing against brute force and numerical integration."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.integrate import quad

from famml_core.graphical import (
    Conditional,
    Contradiction,
    GraphicalMemory,
    Multiple,
    Piecewise,
    Predicate,
    Reals,
    TooLarge,
    Undeclared,
    Unsettled,
    Variable,
    variables,
)

a, b, c, u, v, x, y = variables("a b c u v x y")
seeds = st.integers(0, 2**32)


def build(sizes, factors, *options, **settings):
    nodes = [Predicate(f"X{i}", range(size)) for i, size in enumerate(sizes)]
    conditionals = [
        Conditional(f"f{k}", [nodes[i](Variable(f"x{i}")) for i in scope], table)
        for k, (scope, table) in enumerate(factors)
    ]
    return nodes, GraphicalMemory(conditionals, *options, **settings)


def joint(sizes, factors):
    operands = [each for scope, table in factors for each in (table, list(scope))]
    return np.einsum(*operands, list(range(len(sizes))))


def random_tree(random, draw):
    """Factors of one to three variables; half the trees are stars."""
    sizes, factors, star = [3], [((0,), draw(3))], random.random() < 0.5
    while len(sizes) < 8:
        old = 0 if star else int(random.integers(len(sizes)))
        new = random.integers(2, 4, random.integers(3)).tolist()
        scope = random.permutation([old, *range(len(sizes), len(sizes) + len(new))]).tolist()
        sizes += new
        factors.append((scope, draw([sizes[i] for i in scope])))
    return sizes, factors


def random_evidence(random, memory, sizes):
    """Changes some variables to hard, soft or no evidence, and gives it as factors."""
    for i, size in enumerate(sizes):
        value, soft = int(random.integers(size)), random.random(size)
        choices = [(value, np.eye(size)[value]), (soft, soft), *[(None, np.ones(size))] * 2]
        memory[f"X{i}"], table = choices[random.integers(4)]
        yield (i,), table


@given(seeds, st.sampled_from(["sum", "max"]))
@settings(max_examples=60)
def test_marginals_on_random_trees_equal_brute_force(seed, summary):
    random = np.random.default_rng(seed)
    sizes, factors = random_tree(random, lambda n: random.random(n) * (random.random(n) > 0.1))
    nodes, memory = build(sizes, factors, summary)
    for _ in range(4):
        whole = joint(sizes, [*factors, *random_evidence(random, memory, sizes)])
        if not whole.any():
            with pytest.raises(Contradiction):
                memory.settle()
            continue
        for i, node in enumerate(nodes):
            expected = getattr(whole, summary)(tuple(set(range(len(sizes))) - {i}))
            assert memory[node].table == approx(expected / expected.sum(), abs=1e-9)


@given(seeds, st.booleans())
@settings(max_examples=60)
def test_the_best_assignment_equals_brute_force_even_with_ties(seed, ties):
    random = np.random.default_rng(seed)
    sizes, factors = random_tree(random, lambda n: random.integers(1, 3 if ties else 999, n) / 2)
    nodes, memory = build(sizes, factors, "max")
    whole = joint(sizes, [*factors, *random_evidence(random, memory, sizes)])
    assert whole[tuple(memory.best(*nodes))] == approx(whole.max(), rel=1e-9)


@given(seeds)
@settings(max_examples=30)
def test_rules_match_what_nested_loops_match(seed):
    random = np.random.default_rng(seed)
    P, Q, R, Out = (Predicate(name, range(70), range(70), closed=True) for name in "PQRO")
    rule = Conditional("r", conditions=[P(a, b), Q(b, c), ~R(c, a)], actions=[Out(c, a)])
    memory = GraphicalMemory([rule])
    p, q, r = ({*map(tuple, random.integers(9, size=(15, 2)).tolist())} for _ in range(3))
    memory.add(*(P(*f) for f in p), *(Q(*f) for f in q), *(R(*f) for f in r))
    memory.settle()
    assert set(memory[Out].values()) == {(k, i) for i, j in p for m, k in q if j == m} - r


@given(seeds)
@settings(max_examples=20)
def test_copies_of_a_conditional_equal_the_conditionals_written_out(seed):
    random = np.random.default_rng(seed)
    tables = random.random((4, 3, 2))
    tables[0, 0] = 0
    evidence = random.random((4, 2))
    Kind, Has = Predicate("Kind", range(3)), Predicate("Has", Multiple(range(4)), range(2))
    copies = Conditional("has", [Kind(c), Has(u, a)], tables, over=[u, c, a], every=[u])
    memory = GraphicalMemory([copies])
    memory[Has] = evidence
    whole = joint([3, 2, 2, 2, 2], [((0, i + 1), tables[i] * evidence[i]) for i in range(4)])
    whole /= whole.sum()
    assert memory[Kind].table == approx(np.einsum("abcde->a", whole), abs=1e-9)
    assert memory[Has(0, a)].table == approx(np.einsum("abcde->b", whole), abs=1e-9)


def test_thousands_of_unlikely_cues_do_not_underflow():
    Kind, Has = Predicate("Kind", range(2)), Predicate("Has", Multiple(range(3001)), range(2))
    table = [[1e-3, 2e-3], [2e-3, 1e-3]]
    memory = GraphicalMemory(
        [Conditional("has", [Kind(c), Has(u, a)], table, over=[c, a], every=[u])]
    )
    memory[Has] = np.eye(2)[np.arange(3001) % 2]
    assert memory[Kind].table == approx([1 / 3, 2 / 3])


def test_a_product_of_two_pieces_keeps_its_integral_and_states_its_error():
    X = Predicate("X", Reals(0, 1, regions=1))
    lines = [Piecewise({(0, 1): (1, 1)}), Piecewise({(0, 1): (2, 3)})]
    fit = GraphicalMemory(Conditional("line", [X(x)], line) for line in lines)[X].function()
    points = np.linspace(0, 1, 200, endpoint=False)
    exact = (1 + points) * (2 + 3 * points) / 5.5
    assert fit.integral() == approx(1)
    assert fit.error == approx(np.abs(fit(points) - exact).max()) == approx(0.5 / 5.5)


@pytest.mark.parametrize("seed", range(4))
def test_continuous_trees_match_numerical_integration(seed):
    random = np.random.default_rng(seed)
    cut = random.uniform(0.2, 0.8, 2)
    halves = [[(0, at), (at, 1)] for at in cut]
    terms = random.random((2, 2, 3))
    link = Piecewise({(halves[0][i], halves[1][j]): terms[i, j] for i in (0, 1) for j in (0, 1)})
    knots = [dict(zip([0, at, 1], random.random(3), strict=True)) for at in random.random(5)]
    X, Y = (Predicate(name, Reals(0, 1, regions=16)) for name in "XY")
    lines = [
        Conditional("line", [X(x) if k < 4 else Y(x)], Piecewise.through(each))
        for k, each in enumerate(knots)
    ]
    memory = GraphicalMemory([Conditional("link", [X(x), Y(y)], link), *lines])
    breaks = [*cut, *(list(each)[1] for each in knots)]

    def line(k, at):
        return np.interp(at, list(knots[k]), list(knots[k].values()))

    def density(at):
        def inner(other):
            return terms[int(at >= cut[0]), int(other >= cut[1])] @ [1, at, other] * line(4, other)

        own = np.prod([line(k, at) for k in range(4)])
        return own * quad(inner, 0, 1, points=[cut[1], breaks[-1]])[0]

    total = quad(density, 0, 1, points=breaks)[0]
    fit = memory[X].function()
    assert memory[X][0, cut[0]] == approx(
        quad(density, 0, cut[0], points=breaks)[0] / total, abs=1e-4
    )
    worst = max(abs(fit(at) - density(at) / total) for at in random.random(60))
    assert worst <= fit.error < 0.1 * memory[X].table.max()


def chain(length):
    random = np.random.default_rng(0)
    return build([3] * length, [((i, i + 1), random.random((3, 3))) for i in range(length - 1)])


def test_a_change_resends_only_the_messages_that_it_touches():
    nodes, memory = chain(200)
    memory[nodes[5]] = 1
    assert memory.settle() > 800
    assert memory.settle() == 0
    memory[nodes[5]] = 1
    assert memory.settle() == 1, "the same evidence goes no further than its own message"
    memory[nodes[0]] = 2
    assert memory.settle() <= 20, "an observed variable shields all beyond it"


def test_a_chain_longer_than_the_recursion_limit_compiles():
    nodes, memory = chain(1100)
    memory[nodes[0]] = 1
    assert memory[nodes[-1]].table.sum() == approx(1)


def test_a_cycle_settles_near_the_true_marginals():
    random = np.random.default_rng(1)
    factors = [((i, (i + 1) % 5), 1 + random.random((2, 2))) for i in range(5)]
    nodes, memory = build([2] * 5, factors)
    expected = np.einsum("abcde->a", joint([2] * 5, factors))
    assert memory[nodes[0]].table == approx(expected / expected.sum(), abs=1e-3)


def test_damping_settles_a_cycle_that_would_swing():
    differ = np.array([[0.001, 1], [1, 0.001]])
    factors = [((0, 1), differ), ((1, 2), differ), ((2, 0), differ), ((0,), [0.51, 0.49])]
    with pytest.raises(Unsettled, match="did not settle in 500 rounds"):
        build([2] * 3, factors, damping=0)[1].settle()
    nodes, memory = build([2] * 3, factors, damping=0.5, rounds=5000)
    assert memory[nodes[0]][0] == approx(0.51, abs=0.01)


def test_a_rule_that_denies_itself_never_settles():
    On = Predicate("On", closed=True)
    memory = GraphicalMemory([Conditional("liar", conditions=[~On()["p"]], actions=[On()["p"]])])
    for _ in range(2):
        with pytest.raises(Unsettled, match="on a cycle through"):
            memory.settle()


def test_contradictory_evidence_is_named_and_can_be_withdrawn():
    nodes, memory = build([2] * 3, [((0, 1), np.eye(2)), ((1, 2), np.eye(2))])
    memory.add(nodes[0](0), nodes[2](1))
    with pytest.raises(Contradiction, match="evidence on X0, X2 is contradictory"):
        memory[nodes[1]]
    memory.remove(nodes[2](1))
    assert memory[nodes[2]].values() == {0: 1}


def test_an_undeclared_predicate_is_answered_with_the_nearest():
    memory = GraphicalMemory([Conditional("p", [Predicate("Concept", ["Dog"])(c)])])
    with pytest.raises(Undeclared, match="predicate Concpet; did you mean Concept"):
        memory["Concpet"] = "Dog"
    with pytest.raises(Undeclared, match="predicate Size"):
        memory.add(Predicate("Size", range(3))(1))


def test_a_table_too_large_is_refused_with_the_limit():
    Edge = Predicate("Edge", range(1000), range(1000), closed=True)
    with pytest.raises(TooLarge, match=r"paths needs .* 1,000,000,000 cells .* limit is 5,000,000"):
        GraphicalMemory([Conditional("paths", [], None, [Edge(a, b), Edge(b, c)], [Edge(a, c)])])
    with pytest.raises(TooLarge):
        Predicate("Huge", range(10**12))


P, Q = Predicate("P", range(2)), Predicate("Q", range(3))
Fact = Predicate("Fact", range(2), closed=True)


@pytest.mark.parametrize(
    ("parts", "complaint"),
    [
        ({"condacts": [P(a)], "function": [1, -1]}, "not negative"),
        ({"condacts": [P(a)], "function": [1, np.nan]}, "finite"),
        ({"condacts": [P(a)], "function": [1, 1, 1]}, r"shape \(2,\)"),
        ({"condacts": [P(a)], "function": {7: 1}}, "7 is none of 0, 1"),
        ({"condacts": [P(a), Q(a)]}, "a has another domain"),
        ({"condacts": P(a)}, "list of patterns"),
        ({"condacts": [Fact(a)]}, "open world"),
        ({"condacts": [P(a)], "summary": "min"}, "sum or max"),
        ({"conditions": [Fact(a)]}, "neither a condact nor an action"),
        ({"conditions": [Fact(a)], "actions": [Fact(b)]}, "nothing gives the action's b"),
        ({"conditions": [Fact(a)["lost"]], "actions": [Fact(a)]}, "pattern variable"),
    ],
)
def test_a_faulty_conditional_is_refused_with_its_fault(parts, complaint):
    with pytest.raises(ValueError, match=complaint):
        GraphicalMemory([Conditional("faulty", **parts)])


def test_the_examples_hold_without_numba(request):
    examples = request.path.with_name("test_graphical_examples.py")
    code = "import sys, pytest; sys.modules['numba'] = None; sys.exit(pytest.main(sys.argv[1:]))"
    arguments = [examples, "--noconftest", "--disable-plugin-autoload", "-W", "error"]
    run = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
