"""Tech rules, counters, openings and discoveries, from games whose truth is scripted."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from famml_bots.sc2 import Sc2Memory
from famml_bots.sc2.knowledge import history, openings
from famml_core import Episode
from famml_core.schema.rules import wilson
from replay_store import Store, import_replays, update
from tests.replay_fixtures import born, finished, started
from tests.scripted_games import game, learned, loop, price_in_a_match

PRICES = (("Marine", 50, 0, 1), ("Stalker", 125, 50, 2))
MARINE, STALKER = ("Marine", 1), ("Stalker", 2)
EXPAND = [("Barracks", 40, 86), ("CommandCenter", 100, 171), ("Factory", 130, 173)]
RUSH = [("Barracks", 40, 86), ("Barracks", 50, 96), ("Barracks", 60, 106)]


def said(memory, kind, version=""):
    return [rule.text for rule in memory.rules(version, [kind])]


def teching(shift, wait=1, **replay):
    """A Starport `wait` seconds after the Factory, and always well after an Engineering Bay."""
    ready = 150 + shift
    buildings = [("EngineeringBay", 60, 85), ("Factory", ready - 43, ready)]
    return game([*buildings, ("Starport", ready + wait, ready + 40)], **replay)


def test_a_building_that_players_wait_for_is_a_prerequisite_and_a_habit_is_not(tmp_path):
    memory = learned(tmp_path, [teching(9 * n) for n in range(6)])
    (rule,) = memory.rules(kinds=["tech"])
    assert (rule.text, rule.support, len(rule.episodes)) == ("IF Factory THEN Starport", 6, 6)
    assert rule.interval == pytest.approx((0.61, 1), abs=0.01)
    assert memory.needs("Starport") == {"Factory"}
    assert memory.needs("Bunker") == frozenset()


def test_one_build_order_played_again_and_again_proves_no_prerequisite(tmp_path):
    assert said(learned(tmp_path, [teching(0)] * 12), "tech") == []


def test_one_game_without_the_building_ends_the_rule_but_not_for_its_own_version(tmp_path):
    games = [teching(9 * n, version="4.10.1.75800") for n in range(6)]
    memory = learned(tmp_path, [*games, teching(0, wait=-20, version="5.0.14.93333")])
    assert said(memory, "tech") == said(memory, "tech", "5.0") == []
    assert said(memory, "tech", "4.10") == ["IF Factory THEN Starport"]


def test_the_building_that_a_unit_comes_out_of_is_a_prerequisite(tmp_path):
    more = [
        started(900, 7, "Barracks", 1),
        finished(1900, 7),
        born(4000, 8, "Marine", 1, creator=7),
    ]
    assert said(learned(tmp_path, [game(more=more)] * 3), "tech") == ["IF Barracks THEN Marine"]


def test_team_games_teach_no_tech_and_no_openings(tmp_path):
    players = [
        {"name": f"P{n}", "race": "Terran", "team": 1 + n % 2, "result": 1} for n in range(4)
    ]
    memory = learned(tmp_path, [teching(9 * n, players=players) for n in range(6)])
    assert memory.rules(kinds=["tech", "opening"]) == []


def test_trades_are_valued_by_learned_prices(tmp_path):
    fights = [game(kills=[(MARINE, STALKER)] * 2 + [(STALKER, MARINE)])] * 12
    assert learned(tmp_path, fights).trade("Marine", "Stalker") is None
    memory = learned(tmp_path, [game(orders=PRICES)])
    assert memory.trade("Marine", "Stalker") == pytest.approx(350 / 400)
    assert memory.trade("Stalker", "Marine") == pytest.approx(50 / 400)
    (rule,) = memory.rules(kinds=["counter"])
    assert (rule.text, rule.support) == ("IF enemy = Stalker THEN Marine", 12)
    assert 0.5 < rule.interval[0] < rule.confidence < rule.interval[1] < 1
    assert said(memory, "counter", "4.10") == []


def test_one_slaughter_among_lost_fights_is_no_counter(tmp_path):
    games = [game(kills=[(MARINE, STALKER)] * 60), *[game(kills=[(STALKER, MARINE)] * 4)] * 11]
    memory = learned(tmp_path, [*games, game(orders=PRICES)])
    assert memory.trade("Marine", "Stalker") is None
    assert said(memory, "counter") == []


def test_killing_ones_own_units_is_no_trade(tmp_path):
    games = [game(kills=[(MARINE, ("Stalker", 1))])] * 12
    assert learned(tmp_path, [*games, game(orders=PRICES)]).trade("Marine", "Stalker") is None


def test_openings_have_names_win_rates_and_the_steps_of_their_winners(tmp_path):
    late_bunker = [*EXPAND, ("Bunker", 200, 229)]
    games = [game(EXPAND)] * 3 + [game(late_bunker, won=False)] * 5 + [game(RUSH)] * 5
    memory = learned(tmp_path, [*games, game([("Factory", 90, 133)])])
    expand, rush = memory.openings("Terran", "Protoss")
    assert (expand.name, expand.games) == ("Barracks > CommandCenter > Factory", 8)
    assert (expand.win_rate, rush.win_rate) == (3 / 8, 1)
    assert expand.steps == (("Barracks", 40), ("CommandCenter", 100), ("Factory", 130))
    assert rush.steps == (("Barracks", 40), ("Barracks", 50), ("Barracks", 60))
    assert memory.openings("Terran", "Random") == [expand, rush]
    assert memory.openings("Terran", "Zerg") == []
    rule = memory.rules(kinds=["opening"])[0]
    assert (rule.given["CommandCenter_at"], len(rule.episodes)) == ((100, 100), 8)
    assert (rule.then, rule.confidence) == ({"result": "defeat"}, 5 / 8)
    assert rule.interval == pytest.approx(binomtest(5, 8).proportion_ci(method="wilson"), abs=1e-3)


def test_openings_of_a_release_with_another_start_are_kept_apart(tmp_path):
    old = game(RUSH, more=[born(0, 9, "SCV", 1)], version="2.0.8.25604")
    memory = learned(tmp_path, [old] * 6 + [game(EXPAND)] * 5)
    assert [each.games for each in memory.openings("Terran", "Protoss")] == [5]
    assert [each.games for each in memory.openings("Terran", "Protoss", workers=2)] == [6]
    assert [rule.support for rule in memory.rules("2", ["opening"])] == [6]
    assert {rule.given["workers"] for rule in memory.rules(kinds=["opening"])} == {1, 2}


def test_games_that_start_with_other_workers_share_no_timings(tmp_path):
    slow = game(EXPAND, [("Banshee", 500)], more=[born(0, 9, "SCV", 1)], version="5.0.16.97000")
    memory = learned(tmp_path, [game(EXPAND, [("Banshee", 300)])] * 8 + [slow] * 8)
    chances = [
        memory.predict("Terran", "Protoss", {}, 240, 400, workers=workers).units["Banshee"]
        for workers in (1, 2, None)
    ]
    assert chances[0] > 0.9 and chances[1] == chances[2] < 0.1


def test_one_game_of_a_new_start_hides_nothing_that_the_starter_knows(tmp_path, shared):
    store = Store(tmp_path)
    import_replays(store, shared / "recent-replays" / "0577070fa61b.SC2Replay")
    before, after = Sc2Memory().with_starter(), update(store, Sc2Memory).memory.with_starter()
    assert after.rules(kinds=["opening"]) == before.rules(kinds=["opening"]) != []
    for race in "Terran", "Protoss", "Zerg":
        assert after.openings(race, "Zerg") == before.openings(race, "Zerg") != []
        assert after.predict(race, "Zerg", {}, 200, 400) == before.predict(
            race, "Zerg", {}, 200, 400
        )


def test_an_uncommon_building_that_many_players_all_had_first_is_a_prerequisite(tmp_path):
    def games(names):
        late = [
            game([("Armory", 100 + n, 150 + n)], [("Thor", 400)], name=name)
            for n, name in enumerate(names)
        ]
        return [*late, *[game(EXPAND)] * len(names)]

    assert learned(tmp_path / "a", games("abcdefghijklmnop")).needs("Thor") == {"Armory"}
    assert learned(tmp_path / "b", games("a" * 16)).needs("Thor") == frozenset()


def test_a_full_memory_keeps_the_newest_builds_and_the_commonest_openings(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "SIDES_KEPT", 4)
    monkeypatch.setattr(openings, "MOST_CLUSTERS", 4)
    learned(tmp_path, [game(EXPAND)] * 5)
    odd = [game([("Factory", 90, 133)] * n, version="4.10.1.75800") for n in (1, 2, 3, 4)]
    memory = learned(tmp_path, [*odd, game([("Starport", 90, 133)], version="4.10.1.75800")])
    remembered = memory.of("replay", history.History).memory.values()
    assert [side.version for side in remembered] == ["5.0.14.93333"] * 8
    assert len(memory.of("replay", openings.Openings).snapshot()["clusters"]) == 4
    assert memory.openings("Terran", "Protoss")[0].games == 5


def test_what_goes_with_winning_is_discovered(tmp_path):
    games = [game(name="B", minerals=1500 * (n % 2) + 50, won=n % 2 == 0) for n in range(80)]
    rules = learned(tmp_path, games).rules(kinds=["discovered"])
    assert rules and all(rule.engine == "replay" and rule.confidence > 0.9 for rule in rules)
    assert all(any("unspent" in name for name in rule.given) for rule in rules)


def test_refused_orders_are_discovered_for_their_engine_alone():
    memory, banks, about = Sc2Memory(), range(0, 400, 10), {"players": [{"race": "Zerg"}]}
    for n in range(40):
        for engine, price in ("practice", 150), ("sc2", 0):
            outcomes = ["paid" if bank >= price else "refused" for bank in banks]
            events = {"minerals": [*banks], "outcome": outcomes, "action": ["Queen"] * len(banks)}
            memory.absorb(Episode(f"{engine}{n}", events, engine, "5.0.14", about))
    restored = Sc2Memory()
    restored.restore(memory.snapshot())
    rules = restored.rules(kinds=["discovered"])
    assert {rule.engine for rule in rules} == {"practice"}
    assert {rule.text for rule in rules} & {
        "IF minerals >= 150 THEN outcome = paid",
        "IF minerals <= 140 THEN outcome = refused",
    }


@given(st.integers(1, 500).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_intervals_agree_with_scipy(counts):
    expected = binomtest(*counts).proportion_ci(method="wilson")
    assert wilson(counts[0] / counts[1], counts[1]) == pytest.approx(expected, abs=1e-4)


def test_the_starter_answers_for_an_empty_home_and_leaves_it_empty():
    home = Sc2Memory()
    memory = home.with_starter()
    assert memory.needs("Banshee") >= {"Starport"}
    assert memory.needs("Marauder") == {"Barracks", "BarracksTechLab"}
    assert memory.trade("Immortal", "Roach") > 0.6
    assert memory.openings("Protoss", "Zerg")[0].steps[0].name == "Pylon"
    assert price_in_a_match(memory, "SpawningPool")["minerals"] == 200
    assert memory.needs("Thor") == {"Factory", "FactoryTechLab", "Armory"}
    assert memory.needs("Mothership") == {"Nexus", "FleetBeacon"}
    assert not any(rule.episodes for rule in memory.rules())
    assert home.rules() == [] and home.needs("Banshee") == frozenset()


def test_the_starter_never_overrides_what_the_home_learned(tmp_path):
    version = "4.10.1.75800"  # The starter has this version, and newer ones.
    fights = [game(kills=[(STALKER, MARINE)], version=version)] * 8
    dear = game(orders=[("Marine", 75, 0, 1), PRICES[1]], version=version)
    home = learned(tmp_path, [*fights, dear, teching(0, wait=-20, version=version)])
    memory = home.with_starter()
    assert price_in_a_match(memory, "Marine", "sc2", version)["minerals"] == 75
    assert Sc2Memory().with_starter().needs("Starport") == {"Factory"}
    assert memory.needs("Starport") == frozenset()
    assert memory.trade("Marine", "Stalker") == 0
    rules = [rule for rule in memory.rules() if rule.then.get("action") in ("Marine", "Starport")]
    assert [r.given["minerals"].low for r in rules if r.kind == "resource"] == [75, 150]
    assert not any(r.kind == "tech" and r.then["action"] == "Starport" for r in rules)
    # A staged fight's rule stays listed under its own engine, and `trade` has passed it over.
    assert {r.engine for r in rules if r.given.get("enemy") == "Stalker"} <= {"practice"}


def test_a_live_prediction_follows_what_was_seen_and_ignores_what_was_not(tmp_path):
    air = game([*EXPAND, ("Starport", 180, 216)], [("Banshee", 300)])
    memory = learned(tmp_path, [air] * 15 + [game(EXPAND, [("Marauder", 300)])] * 15)

    def banshee(seen, complete=False):
        return memory.predict("Terran", "Protoss", seen, 240, 480, complete).units["Banshee"]

    ground = {name: [start] for name, start, _ in EXPAND}
    assert banshee({}) == banshee({"Starport": [241]}) == pytest.approx(0.5, abs=0.02)
    assert banshee(ground) == pytest.approx(0.5, abs=0.02)
    assert banshee(ground, complete=True) < 0.1
    assert banshee({"StarportFlying": [200], "MULE": [5]}) > 0.75
    assert len(memory.predict("Terran", "Random", {}, 0, 9000).resembles) == 3
    assert memory.predict("Zerg", "Terran", {}, 240, 480).units == {}
    with pytest.raises(ValueError, match="cannot predict"):
        memory.predict("Terran", "Zerg", {}, loop(10), 10)


def test_a_random_opponent_is_each_race_alike_until_it_shows_itself():
    memory = Sc2Memory().with_starter()
    unknown, zerg = (
        memory.predict(race, "Terran", {}, 1, 240).units for race in ("Random", "Zerg")
    )
    assert unknown["Queen"] == pytest.approx(zerg["Queen"] / 3) and unknown["Marine"] > 0.1
    shown = memory.predict("Random", "Terran", {"Drone": [50]}, 60, 240).units
    assert shown["Queen"] > 0.9 and "Marine" not in shown
    assert memory.predict("Zerg", "Terran", {}, 60, 60).units == {}
