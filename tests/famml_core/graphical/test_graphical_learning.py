import numpy as np
import pytest
from pytest import approx

from famml_core import Episode, consolidate
from famml_core.graphical import Conditional, GraphicalMemory, Learned, Predicate, Reals, variables
from replay_store.snapshots import read_snapshot, write_snapshot

kind, weight = variables("kind weight")
Kind, Weight = Predicate("Kind", ["cat", "dog"]), Predicate("Weight", Reals(0, 40, regions=20))


def pets():
    return GraphicalMemory(
        [
            Conditional("prior", [Kind(kind)], Learned(kind)),
            Conditional("weight", [Kind(kind), Weight(weight)], Learned(weight, given=[kind])),
        ]
    )


def episodes():
    """A quarter are cats, even from 0 to 10; dogs are even from 0 to 40."""
    random = np.random.default_rng(0)
    for number in range(20):
        cat = random.random(1000) < 0.25
        weights = random.random(1000) * np.where(cat, 10, 40)
        yield Episode(str(number), {"kind": np.where(cat, "cat", "dog"), "weight": weights})


def test_consolidation_learns_the_distributions_behind_the_episodes():
    memory = pets()
    assert memory[Kind].table == approx([0.5, 0.5])
    consolidate(episodes(), memory)
    assert memory[Kind]["cat"] == approx(0.25, abs=0.01)
    memory[Weight] = 5.0
    assert memory[Kind]["cat"] == approx(4 / 7, abs=0.03)
    memory[Weight], memory[Kind] = None, "dog"
    assert memory[Weight].mean() == approx(20, abs=0.3)


def test_a_function_of_a_continuous_variable_is_learned_as_a_curve():
    random = np.random.default_rng(0)
    weights = random.uniform(0, 40, 40_000)
    kinds = np.where(random.random(40_000) < weights / 40, "dog", "cat")
    learned = Learned(kind, given=[weight])
    memory = GraphicalMemory([Conditional("kind", [Kind(kind), Weight(weight)], learned)])
    memory.absorb(Episode("all", {"kind": kinds, "weight": weights}))
    for at in (7.3, 21.0, 33.9):
        memory[Weight] = at
        assert memory[Kind]["dog"] == approx(at / 40, abs=0.03)


def test_unknown_values_and_other_episodes_teach_nothing():
    memory = pets()
    memory.absorb(Episode.of("1", [{"kind": "cat"}, {"weight": 3.0}, {"kind": "cat"}]))
    memory.absorb(Episode.of("2", [{"colour": "red"}]))
    assert memory[Kind]["cat"] == approx(2.5 / 3)
    assert memory[Weight].mean() == approx(20)


def test_an_episode_with_a_strange_value_teaches_no_function():
    memory = pets()
    with pytest.raises(ValueError, match=r"weight: .*heavy"):
        memory.absorb(Episode.of("1", [{"kind": "cat", "weight": "heavy"}]))
    assert memory[Kind]["cat"] == approx(0.5)


def test_learning_goes_on_from_a_snapshot_as_if_never_stopped(tmp_path):
    whole, first, second = pets(), pets(), pets()
    played = list(episodes())
    consolidate(played, whole)
    consolidate(played[:5], first)
    write_snapshot(tmp_path / "pets.arrow", first.snapshot())
    second.restore(read_snapshot(tmp_path / "pets.arrow"))
    consolidate(played[5:], second)
    assert second[Weight].table == approx(whole[Weight].table)


def test_a_snapshot_of_other_domains_is_refused():
    Other = Predicate("Kind", ["dog", "cat"])
    with pytest.raises(ValueError, match="other conditionals"):
        GraphicalMemory([Conditional("prior", [Other(kind)], Learned(kind))]).restore(
            pets().snapshot()
        )


def test_backoff_makes_an_unmet_kind_like_the_others():
    learned = Learned(weight, given=[kind], smoothing=1e-9, backoff=1)
    memory = GraphicalMemory([Conditional("weight", [Kind(kind), Weight(weight)], learned)])
    memory.absorb(Episode.of("1", [{"kind": "cat", "weight": 4.0}]))
    memory[Kind] = "dog"
    assert memory[Weight].mean() == approx(4)
