import pytest

from famml_bots.sc2 import Sc2Memory
from replay_store import Store, import_replays, update
from tests.replay_fixtures import PLAYERS, born, shopping, stats, upgraded
from tests.scripted_games import game, learned, price_in_a_match

GAMEHEART = [upgraded(0, 1, "GameHeartActive")]
OLD, NEW = "4.10.0.75689", "5.0.14.93333"


def marines(price, version=NEW, **more):
    return game(orders=[("Marine", price, 0, 1)], version=version, **more)


def prices(memory, version=""):
    rules = (r for r in memory.rules(version, ["resource"]) if r.then["action"] == "Marine")
    return [(rule.given["minerals"].low, rule.version) for rule in rules]


@pytest.mark.parametrize(
    "mod",
    [
        {"mods": ["01"]},
        {"mods": ["01", "02", "03"], "more": GAMEHEART},
        {"mods": ["4f50b64a090a"], "more": GAMEHEART},
        {"mod_paths": ["Mods/Void.SC2Mod", "Mods/Cheap.SC2Mod"]},
        {"map": "Pylon AIE"},
        {"map": "MoondanceAIE"},
    ],
)
def test_a_mods_price_never_stands_for_a_release(tmp_path, mod):
    memory = learned(tmp_path, [marines(35, **mod)])
    assert prices(memory) == prices(memory, "mod 5.0") == [(35, f"mod {NEW}")]
    assert [price for price, _ in prices(memory.with_starter())] == [35, 50]
    assert price_in_a_match(memory, "Marine", "sc2", NEW) == {}

    memory = learned(tmp_path, [marines(50, OLD)])
    assert (prices(memory), prices(memory, "5.0")) == ([(50, OLD)], [])
    assert price_in_a_match(memory, "Marine", "sc2", NEW)["minerals"] == 50


@pytest.mark.parametrize("mods", [["01"], ["01", "02"]])
def test_the_observers_mod_teaches_the_release(tmp_path, mods):
    memory = learned(tmp_path, [marines(55, mods=mods, more=GAMEHEART)])
    assert prices(memory, "5.0") == [(55, NEW)]


WHOLE = shopping([("Marine", 50, 0, 1)] * 5)


def left_at(loop):
    """The file of whoever left then. It ends with everyone's totals."""
    return [*(each for each in WHOLE if each[0] <= loop), stats(loop, 1), stats(loop, 2)]


@pytest.fixture
def teachers(tmp_path, make_replay):
    """How many of the files taught, when each is imported and consolidated on its own."""

    def count(*replays):
        store = Store(tmp_path / "home")
        for number, replay in enumerate(replays):
            path = tmp_path / f"{number}.SC2Replay"
            path.write_bytes(make_replay(played=1_700_000_000 + number, **replay))
            assert import_replays(store, path).imported == 1
            memory = update(store, Sc2Memory).memory
        (rule,) = memory.rules(kinds=["resource"])
        return len(rule.episodes)

    return count


@pytest.mark.parametrize("order", [1, -1])
def test_a_game_that_each_player_saved_teaches_once(teachers, order):
    files = [{"events": left_at(5555), "map": "아크로폴리스"}, {"events": WHOLE}]
    assert teachers(*files[::order], {"events": left_at(2000)}) == 1


def test_games_that_only_start_alike_both_teach(teachers):
    assert teachers({"events": WHOLE}, {"events": [*WHOLE, born(6100, 99, "MULE", 1)]}) == 2


def test_a_game_that_broke_off_early_does_not_hide_a_whole_one(teachers):
    assert teachers({"events": left_at(2000)}, {"events": WHOLE}) == 2


def test_the_same_moves_by_other_players_are_another_game(teachers):
    others = [PLAYERS[0], PLAYERS[1] | {"name": "Cy"}]
    assert teachers({"events": WHOLE}, {"events": WHOLE, "players": others}) == 2
