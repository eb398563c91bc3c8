"""Emptying or editing a home's memory changes what a bot sends, in one scripted situation."""

import pytest

from famml_bots.gamebots import DeathmatchMemory, MemBot, RLBot, RLBotPlus
from famml_core import Episode
from replay_store import Store, update
from replay_store.memories import save
from tests.bots.gamebots.test_gamebots_client import JOIN, ROCKETS, batch, play
from tests.bots.gamebots.test_weapon_rules import fights

TO_ROCKETS = b"CHANGEWEAPON {Id DM-Yard.RocketLauncher}"


def orders(bot):
    """The bot holds an assault rifle, carries rockets, and sees an enemy at 700 units."""
    return play([*JOIN, ROCKETS + batch(1), b"PING", "FIN\n"], bot=bot)[1]


def edit(home, change):
    store = Store(home)
    known = update(store, DeathmatchMemory)
    change(known.memory)
    store.snapshot_path("ut").parent.mkdir(parents=True, exist_ok=True)
    save(known, store.snapshot_path("ut"))


@pytest.mark.parametrize("memory", ["frozen", "learning"])
def test_membot_goes_by_a_hunch_once_semantic_memory_is_emptied(tmp_path, memory):
    shots = ("RocketLauncher", 700, 10, 0), ("AssaultRifle", 700, 90, 0)
    edit(tmp_path, lambda known: known.absorb(fights(*shots, engine="ut2004", version="")))
    assert b"CHANGEWEAPON" not in orders(MemBot(tmp_path, memory, seed=0))
    edit(tmp_path, lambda known: known.semantic.withdraw(lambda rule: True))
    assert TO_ROCKETS in orders(MemBot(tmp_path, memory, seed=0))


def test_a_taught_rule_changes_membots_weapon(tmp_path):
    shots = ("RocketLauncher", 700, 10, 0), ("AssaultRifle", 700, 90, 0)
    edit(tmp_path, lambda known: known.absorb(fights(*shots, engine="ut2004", version="")))
    assert b"CHANGEWEAPON" not in orders(MemBot(tmp_path, seed=0))
    rule = "IF weapon = rocket launcher AND distance >= 650 THEN effectiveness = 0.9"
    DeathmatchMemory().teach(Store(tmp_path), rule)
    assert TO_ROCKETS in orders(MemBot(tmp_path, seed=0))


@pytest.mark.parametrize("kind", [RLBot, RLBotPlus, MemBot])
def test_a_learner_fights_or_not_as_its_procedural_memory_says(tmp_path, kind):
    def fights_after(rewarded):
        state = {"health": 87, "damaged": False, "enemy": True, "armed": True, "behaviour": "roam"}
        steps = [{**state, "action": rewarded, "reward": 1.0}] * 3 * bool(rewarded)
        edit(home := tmp_path / str(rewarded), lambda known: known.absorb(Episode.of("a", steps)))
        sent = [orders(kind(home, "frozen", seed)) for seed in range(6)]
        return {b"FocusTarget" in each for each in sent}

    assert fights_after("fight") == {True}
    assert fights_after("roam") == {False}
    assert fights_after(None) == {True, False}  # An empty memory leaves it to chance.
