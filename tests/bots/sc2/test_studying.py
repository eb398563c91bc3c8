import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest

from famml_bots.memory import Estimator
from famml_bots.sc2 import Sc2Memory
from famml_bots.sc2.knowledge.prices import Prices
from famml_bots.sc2.knowledge.tech import Tech
from famml_core import Episode, ProceduralMemory, Schema, Symbol
from famml_tools.cli import run
from famml_tools.plain_data import from_bytes, to_bytes
from replay_store import Store, StoreError, import_replays, on_all_cores, prune, recall, update

FORMAT_1 = Path(__file__).parents[2] / "homes" / "format-1"


@pytest.fixture
def store(tmp_path, monkeypatch):
    """Four matches, of which one is archived."""
    monkeypatch.setattr("replay_store.studying.FEWEST_SPREAD", 1)
    monkeypatch.setattr("replay_store.studying.FILES_A_JOB", 2)
    shutil.copytree(FORMAT_1 / "episodes/sc2", tmp_path / "episodes/sc2")
    prune(store := Store(tmp_path, warn=print), Sc2Memory, keep=3)
    return store


def rebuilt(store, **options):
    known = update(store, Sc2Memory, rebuild=True, **options)
    return known.episodes, known.memory.rules(), known.memory.opponents()


def test_all_cores_learn_what_one_does_and_a_damaged_file_is_set_aside(store, shared, capsys):
    import_replays(store, sorted((shared / "replays/tournament").iterdir())[:5])
    alone = rebuilt(store)
    (store.home / "episodes/sc2/play/torn.parquet").write_bytes(b"PAR1")
    assert rebuilt(store, spread=on_all_cores) == alone
    assert len(alone[0]) == 9
    assert "torn.parquet is damaged" in capsys.readouterr().out


def test_a_cluster_learns_what_this_machine_does(store, cluster, shared):
    import_replays(store, sorted((shared / "replays/tournament").iterdir())[:2])
    alone, arguments = rebuilt(store), ["--home", str(store.home), "--scheduler", cluster.address]
    assert run(["consolidate", "--rebuild", *arguments]) == 0
    assert recall(store, Sc2Memory).memory.rules() == alone[1]


def test_findings_travel_as_json_that_can_name_only_our_records(store):
    found = Sc2Memory().study(next(iter(store.playback())))
    here, there = Sc2Memory(), Sc2Memory()
    here.absorb(from_bytes(to_bytes(found))), there.absorb(found)
    assert here.rules() == there.rules() != []
    with pytest.raises(TypeError, match="no record"):
        from_bytes(b'["record", "pathlib", "Path"]')


def test_a_subclass_that_absorbs_for_itself_gets_the_events_on_all_cores_too(store):
    lengths = []

    class Counting(Sc2Memory):
        def absorb(self, episode):
            lengths.append(len(episode))

    update(store, Counting, rebuild=True, spread=on_all_cores)
    assert len(lengths) == 4 and all(lengths)


def test_an_episode_that_a_worker_cannot_study_is_named(store):
    header, events = store.read(next(iter(store.paths())))
    store.add(replace(header, id="nobody", players=[]), events)
    with pytest.raises(StoreError, match="forget nobody"):
        rebuilt(store, spread=on_all_cores)


def test_a_kind_of_knowledge_that_an_author_adds_still_gets_the_events():
    lengths = []

    class Lengths(Estimator):
        kind = "length"

        def absorb(self, episode):
            lengths.append(len(episode))

    class Longer(Sc2Memory):
        def blank_knowledge(self, engine):
            return [*super().blank_knowledge(engine), Lengths()]

    Longer().absorb(Episode.of("a", [{"event": "note"}] * 3, engine="practice", version="1"))
    assert lengths == [3]


def test_workers_end_when_their_parent_is_killed():
    script = (
        "import time; from replay_store import on_all_cores\n"
        "for _ in on_all_cores(abs, range(99)): print(flush=True); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        workers = psutil.Process(parent.pid).children()
        parent.kill()
        assert workers
        assert parent.communicate(timeout=20)[0] == b""  # A living worker would keep the pipe open.


def test_a_matchs_orders_count_in_the_order_in_which_they_were_given():
    def order(outcome, took=None, has=(), **more):
        bank = {"minerals": 120, "gas": 0, "supply": 5}
        return (
            {"action": "Reaper", "outcome": outcome, "took_minerals": took, "has": has}
            | bank
            | more
        )

    match = Episode.of(
        "a",
        [
            order("paid", 100, ["Barracks", "Refinery"]),
            order("paid", 100, ["Barracks", "Factory"]),
            order("refused", short="minerals"),  # So 100 is no longer the price.
            order("refused", has=["Factory"], minerals=500),
            order("paid", 150, ["Barracks"]),
        ],
    )
    tech = Tech((prices := Prices()).price)
    prices.absorb(match), tech.absorb(match)
    assert [(rule.text, rule.support) for each in (prices, tech) for rule in each.rules()] == [
        ("IF minerals >= 150 THEN Reaper", 1),
        ("IF Barracks THEN Reaper", 3),
    ]


def test_practising_known_rules_is_reinforcing_them_one_by_one():
    one, many = (ProceduralMemory(Schema(Symbol("goal", "ab")), "xy", discount=0) for _ in "12")
    for memory in one, many:
        memory.insert({"goal": "a"}, "x", 0.5, 0), memory.insert({"goal": "b"}, "y", 0.5, 0)
    for goal, action, reward in ("a", "x", 1), ("b", "y", 0), ("a", "x", 0.25), ("b", "y", 0.5):
        one.reinforce({"goal": goal}, action, reward, episode="e")
    # The second step without reward finds its rule under the floor.
    many.practise(np.array([0, 1, 1, 0, 1]), np.array([1, 0, 0, 0.25, 0.5]), 0.3, "e")
    assert many.rules() == one.rules()
