"""Order times, learned build times, and `famml build-order`."""

import json
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from famml_bots.sc2 import Sc2Memory
from famml_bots.sc2.recording.events import ORDER
from famml_bots.sc2.replays.game import ReplayGame
from famml_bots.sc2.replays.orders import Known
from famml_bots.sc2.review.build_order_ares import ares_yaml
from famml_tools.cli import run
from replay_store import Header, Store, update
from replay_store.sc2replay import read_replay
from tests.replay_fixtures import born, stats, upgraded, write_replay
from tests.scripted_games import learned, saved

LOOPS, GAS_A_SAMPLE = 6400, 50
BASES = {"Terran": ("CommandCenter", "SCV"), "Protoss": ("Nexus", "Probe")}


class Made(NamedTuple):
    name: str
    start: int
    ready: int
    minerals: int
    gas: int = 0
    supply: int = 0
    """One that takes none is an upgrade."""


def replay(made, race="Terran", version="5.0.14.93333"):
    """Player 1 makes these in one building, and the accounts show it as the game's do."""
    base, worker = BASES[race]
    events = [born(0, 1, base, 1), born(0, 2, worker, 1), born(0, 3, "Probe", 2)]
    for tag, each in enumerate(made, start=10):
        unit = born(each.ready, tag, each.name, 1, creator=1, ability="Train")
        events.append(unit if each.supply else upgraded(each.ready, 1, each.name))
    for sample, loop in enumerate(range(0, LOOPS + 1, 160)):
        paid = [each for each in made if each.start < loop]
        units = [each for each in paid if each.supply]
        done = [each for each in units if each.ready < loop]
        making = [each for each in units if each not in done]
        event = stats(
            loop,
            1,
            supply=1 + sum(each.supply for each in units),
            current={"army": money(done)},
            in_progress={"army": money(making)},
            minerals=5000 - money(paid)[0],
        )
        event[2][1] |= {1: 500 + GAS_A_SAMPLE * sample - money(paid)[1], 3: 420, 30: 15 * 4096}
        events += event, stats(loop, 2)
    players = [{"name": "Ada", "race": race, "result": 1}, {"name": "Bob", "race": "Protoss"}]
    return write_replay(players=players, events=events, version=version)


def money(made):
    return sum(each.minerals for each in made), sum(each.gas for each in made)


def marauders(loops, first=100):
    starts = range(first, 5000, loops + 183)
    return [Made("Marauder", at, at + loops, 100, 25, 2) for at in starts]


def orders_in(data, memory):
    game = ReplayGame.read("game", read_replay(data))
    return memory.orders(game, game.players[0])


def assert_near(orders, made, seconds):
    assert [order.name for order in orders] == [each.name for each in made]
    expected = [each.start / 22.4 for each in made]
    assert [order.second for order in orders] == pytest.approx(expected, abs=seconds)


@pytest.fixture
def famml(tmp_path, capsys):
    def call(*arguments, code=0):
        assert run([*map(str, arguments), "--home", str(tmp_path / "home")]) == code
        out, call.errors = capsys.readouterr()
        return out

    return call


def test_one_replay_shows_when_its_units_were_ordered_and_at_what_supply():
    made = marauders(480)
    orders = orders_in(replay(made), Sc2Memory())
    assert_near(orders, made, 1)
    assert [order.supply for order in orders] == [1 + 2 * n for n in range(len(made))]


def test_a_new_patch_overrules_the_shipped_build_time():
    made = marauders(800)
    assert_near(orders_in(replay(made, version="6.1.0.1"), Sc2Memory().with_starter()), made, 1)


def test_each_patch_gets_its_own_rule(tmp_path):
    games = [replay(marauders(480)), replay(marauders(800), version="5.0.20.1")]
    memory = learned(tmp_path, games)
    for version, seconds in ("5.0.14", 21.4), ("5.0.20", 35.7):
        (rule,) = memory.rules(version, ["time"])
        assert rule.given == {"action": "Marauder"}
        assert rule.then["seconds"] == pytest.approx(seconds, abs=0.8)


def test_the_gas_that_goes_missing_gives_an_upgrade_its_time_and_price(tmp_path):
    starts = range(1000, 2400, 181)
    games = [replay([Made("NewLaser", at, at + 1760, 175, 125)]) for at in starts]
    price, time = learned(tmp_path, games).rules("", ["resource", "time"])
    assert price.text == "IF minerals >= 175 AND gas >= 125 THEN NewLaser"
    assert time.text.startswith("IF NewLaser THEN seconds = ")
    assert time.then["seconds"] == pytest.approx(1760 / 22.4, abs=1)


def test_an_upgrade_of_which_nothing_tells_is_marked(tmp_path, famml):
    (path,) = saved(tmp_path / "in", [replay([Made("NewLaser", 1000, 2240, 0)])])
    step = {"second": 100.0, "supply": 1, "name": "NewLaser", "untimed": True}
    assert json.loads(famml("build-order", path, "--json"))[0]["steps"] == [step]
    assert "its build time is not known" in famml("build-order", path)


def test_chrono_boost_shows_in_the_money():
    """An Immortal takes 880 loops, and one whole boost saves 224."""
    spans = (200, 1080), (1500, 2156), (2156, 3036), (3400, 4056), (4500, 5380)
    made = [Made("Immortal", *span, 275, 100, 4) for span in spans]
    made.append(Made("BlinkTech", 3000, 3000 + 2720 - 448, 150, 150))
    made.sort(key=lambda each: each.start)
    orders = orders_in(replay(made, "Protoss"), Sc2Memory().with_starter())
    assert_near(orders, made, 1)
    assert [round(order.boosted) for order in orders] == [0, 10, 0, 20, 10, 0]


def test_a_taught_build_time_counts(tmp_path):
    store = Store(tmp_path)
    Sc2Memory().teach(store, "IF Stimpack THEN seconds = 50")
    memory = update(store, Sc2Memory).memory.with_starter()
    (order,) = orders_in(replay([Made("Stimpack", 0, 2240, 0)]), memory)
    assert order.second == pytest.approx(50)


def test_the_command_takes_files_and_ids_and_goes_on_after_a_bad_one(tmp_path, famml):
    (path,) = saved(tmp_path / "in", [replay(marauders(480))])
    famml("import", path)
    ada, _ = json.loads(famml("build-order", path.parent, "--until", "1:00", "--json"))
    assert (ada["path"], ada["player"], ada["name"], ada["race"]) == (str(path), 1, "Ada", "Terran")
    assert [step["name"] for step in ada["steps"]] == ["Marauder"] * 2
    asked = "nothing", ada["id"][:6], "--until", "1:00", "--player", "ada", "--json"
    assert json.loads(famml("build-order", *asked, code=1)) == [ada | {"path": None}]
    assert famml.errors.count("\n") == 1 and "nothing: there is no such file" in famml.errors
    for wrong in ["--format", "xml"], ["--until", "soon"], ["--format", "ares", "--json"]:
        assert not famml("build-order", path, *wrong, code=2)


def test_a_played_zerg_match_has_two_zerglings_an_order_and_its_own_supply(tmp_path, famml):
    players = [{"name": "Bot", "race": "Zerg"}, {"name": "Foe", "race": "Terran"}]
    header = Header(game="sc2", kind="play", engine="practice", version="1", players=players)
    totals = {"event": "totals", "army_value": 0, "supply_cap": 22}
    rows = [
        totals | {"loop": 0, "supply_used": 12},
        {"loop": 10, "event": "ordered", "type": "Drone"},
        {"loop": 160, "event": "started", "type": "SpawningPool"},
        totals | {"loop": 160, "supply_used": 12},
        {"loop": 200, "event": "ordered", "type": "Zergling"},
        {"loop": 250, "event": "ordered", "type": "Drone"},
    ]
    with Store(tmp_path / "home").record(header, ORDER) as journal:
        for row in rows:
            journal.append(row | {"player": 1})
        id = journal.finish(result="defeat", seconds=12.0).id
    (build,) = json.loads(famml("build-order", id, "--json"))
    assert [(step["supply"], step["name"]) for step in build["steps"]] == [
        *((12, "Drone"), (13, "SpawningPool")),
        *((12, "Zergling"), (13, "Zergling"), (13, "Drone")),
    ]


def test_the_command_says_what_an_old_match_or_a_taught_rule_lacks(tmp_path, famml):
    shutil.copytree(Path(__file__).parents[3] / "homes" / "format-1", tmp_path / "home")
    assert "Barracks" in famml("build-order", "20270102-045114")
    assert "only some orders" in famml.errors
    (rule,) = Sc2Memory().teach(Store(tmp_path / "home"), "IF Stimpack THEN seconds = 50").episodes
    assert not famml("build-order", rule, code=1) and "no game" in famml.errors


def ares_steps(race, names, **notes):
    steps = [
        {"second": 10 * n, "supply": 50, "name": name, **notes.get(name, {})}
        for n, name in enumerate(names.split())
    ]
    start = {"supply_used": 12, "supply_cap": 14 if race == "Zerg" else 15}
    build = {"id": "a", "player": 1, "name": "A: b", "race": race, "versus": ["Zerg"]}
    known = dict.fromkeys(["Drone", "Probe", "Zergling"], Known(supply=1))
    lines = [*ares_yaml([(build | {"start": start, "steps": steps}, known)])]
    after = lines[lines.index("    OpeningBuildOrder:") + 1 :]
    return [line.split("#")[0].strip()[2:] for line in after if line.strip().startswith("-")]


def test_for_ares_an_extractor_trick_becomes_an_early_overlord():
    names = "Drone Drone Extractor Drone Overlord SpawningPool" + " Zergling" * 4
    assert ares_steps("Zerg", names, Extractor={"cancelled": True}) == [
        *("12 worker x2", "14 supply", "14 worker", "15 spawningpool"),
        "14 zergling x2",
    ]


def test_for_ares_an_add_on_is_built_where_it_ends_up_and_no_step_lacks_its_building():
    names = "SupplyDepot Barracks BarracksReactor Factory Banshee Marauder Hellion"
    moved = {"becomes": {"second": 55, "name": "FactoryReactor"}}
    assert ares_steps("Terran", names, BarracksReactor=moved) == [
        *("12 supply", "12 barracks", "12 factory", "12 barrackstechlab", "12 marauder"),
        *("0 factoryreactor", "0 hellion"),
    ]


def test_for_ares_a_boost_follows_the_order_that_had_it():
    steps = ares_steps("Protoss", "Probe Pylon", Probe={"chrono": 4.0})
    assert steps == ["12 worker", "13 chrono @ nexus", "13 supply @ ramp"]


def test_a_real_game_of_eight_workers_agrees_with_the_players_commands(shared, famml):
    """The seconds are those of the commands, as sc2reader gives them."""
    path = shared / "recent-replays/0577070fa61b.SC2Replay"
    builds = json.loads(famml("build-order", path, "--json"))
    first = {step["name"]: step for build in builds for step in reversed(build["steps"])}
    commanded = {"OrbitalCommand": 102.9, "Reaper": 109.1, "Stimpack": 383.6, "Stalker": 156.9}
    for name, second in (commanded | {"WarpGateResearch": 157.5, "BlinkTech": 397.3}).items():
        assert first[name]["second"] == pytest.approx(second, abs=3), name
    assert first["SCV"]["supply"] == 8 and first["WarpGateResearch"]["chrono"]
