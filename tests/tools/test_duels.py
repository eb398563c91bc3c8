import pytest

from famml_bots.gamebots import AdvanceBot, MemBot
from famml_tools.duels import duel, load_bot
from famml_tools.errors import Usage
from famml_tools.experiments import deathmatch


class Statue:
    async def play(self, client):
        async for _ in client:
            pass


class Broken:
    async def play(self, client):
        raise KeyError("the author's own fault")


def files(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


def test_a_duel_between_two_homes_repeats_from_its_seed(tmp_path):
    def play(folder, seed):
        bots = (load_bot(name, tmp_path / folder / name, seed=1) for name in ("membot", "rlbot"))
        return duel(*bots, trials=6, seed=seed)

    first = play("a", 1)
    assert first == play("b", 1) != play("c", 2)
    assert (len(first.lead), first.lead[-1]) == (6, first.scores[0] - first.scores[1])


def test_a_frozen_or_blank_bot_leaves_its_home_as_it_was(tmp_path):
    duel(MemBot(tmp_path, seed=1), 3, trials=4, seed=1)
    before, frozen, blank = files(tmp_path), MemBot(tmp_path, "frozen"), MemBot(tmp_path, "blank")
    duel(frozen, blank, trials=2, seed=1)
    assert files(tmp_path) == before != {}
    again = MemBot(tmp_path, "frozen")
    duel(again, Statue(), trials=1, seed=2)
    assert again.weapons.semantic.rules() == frozen.weapons.semantic.rules() != []


def test_a_users_own_class_can_play_and_its_fault_is_passed_on():
    assert duel(AdvanceBot(seed=1), Statue(), trials=2, seed=1).scores == (2, 0)
    with pytest.raises(KeyError, match="own fault"):
        duel(Statue(), Broken())


@pytest.mark.parametrize("name", ["nobody", "no_such_module:Bot", "math:pi", ":"])
def test_a_bot_that_cannot_be_loaded_is_named(name):
    with pytest.raises(Usage, match=f"'{name}'"):
        load_bot(name)


def test_remembered_weapons_do_more_damage_than_random_ones():
    random, learned = (deathmatch.play(name, 1, 30, "practice") for name in ("rlbot", "membot"))
    assert learned.damage_rate > 1.2 * random.damage_rate
