"""Each memory that FammlBot claims, emptied or edited, changes its orders. All on practice."""

import asyncio
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from sc2.data import Difficulty, Race
from sc2.player import Bot, Computer

from famml_bots.sc2 import FammlBot, Sc2Memory
from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.mind.recall import Proposal
from famml_bots.sc2.knowledge.fog.matchup import Matchup
from famml_bots.sc2.knowledge.history import History, meeting_of
from famml_bots.sc2.replays.game import ReplayGame
from famml_bots.sc2.roster import ROSTERS
from famml_core import Episode, Rule
from famml_tools.arenas.sc2.versus import play_match
from replay_store import Store, update
from replay_store.memories import save
from replay_store.sc2replay import read_replay

KINDS = "order", "mix", "plan"


def orders(store, seconds=150, opening="standard", versus=Race.Zerg, blank=False):
    """Each order of a seeded match, with its second and outcome."""
    bot = FammlBot(store, blank=blank, opening=opening, seed=1)
    bot.opponent_id = "rival"
    rival = Computer(versus, Difficulty.VeryEasy)
    asyncio.run(play_match(Bot(Race.Terran, bot), rival, seed=1, limit=seconds))
    events = store.read(bot.recorder.header.id)[1].to_pylist()
    return [e | {"second": e["loop"] / 22.4} for e in events if e["event"] in KINDS]


def started(home, race, versus):
    bot = FammlBot(home, seed=1)
    asyncio.run(play_match(Bot(race, bot), Computer(versus, Difficulty.Easy), limit=1))
    return bot


def first(given, action):
    return next((each for each in given if each["action"] == action), None)


def edited(home, edit):
    store = Store(home)
    store.prepare()
    known = update(store, Sc2Memory)
    edit(known.memory)
    save(known, store.snapshot_path("sc2"))
    return store


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    return orders(Store(tmp_path_factory.mktemp("usual")), 330)


def test_a_taught_price_puts_off_the_first_barracks_until_it_is_forgotten(tmp_path, usual):
    store = Store(tmp_path)
    rule = Sc2Memory().teach(store, "IF minerals >= 700 AND SupplyDepot THEN Barracks")
    late = first(orders(store, 300), "Barracks")
    assert late["minerals"] >= 700 and late["second"] > first(usual, "Barracks")["second"] + 30
    assert "IF minerals >= 700 AND SupplyDepot THEN Barracks" in late["rule"]
    update(store, Sc2Memory, rebuild=True)
    assert first(orders(store, 120), "Barracks")["minerals"] >= 700
    store.forget(*rule.episodes)
    assert first(orders(store, 90), "Barracks")["minerals"] < 400


def test_without_semantic_memory_it_gives_orders_that_the_game_refuses(
    tmp_path, usual, monkeypatch
):
    monkeypatch.setattr(Sc2Memory, "for_match", lambda self, *_: Sc2Memory().semantic)
    emptied = orders(Store(tmp_path), 330)
    outcomes = [[each["outcome"] for each in given] for given in (usual, emptied)]
    assert outcomes[0].count("refused") == 0 and outcomes[1].count("refused") >= 5


def test_a_prerequisite_in_semantic_memory_holds_an_order_back(tmp_path, usual):
    rule = Rule("tech", {"has": {"Armory": True}}, {"action": "Marine"}, engine="sc2", version="9")
    store = edited(tmp_path, lambda memory: memory.semantic.state([rule]))
    assert first(usual, "Marine")["second"] < 140 and first(orders(store), "Marine") is None


def test_a_taught_counter_shifts_the_army(tmp_path, usual):
    for enemy in "Zergling", "Queen":
        Sc2Memory().teach(store := Store(tmp_path), f"IF enemy = {enemy} THEN Hellion")
    counts = [
        sum(each["action"] == "Hellion" for each in given) for given in (usual, orders(store, 330))
    ]
    assert counts[1] > counts[0]


def test_procedural_memory_chooses_the_plan_whose_games_are_recalled(tmp_path):
    Sc2Memory().teach(store := Store(tmp_path / "a"), "IF anything THEN opening = greedy")
    greedy, push = (orders(each, 160, opening=None) for each in (store, Store(tmp_path / "b")))
    bases = [sum(e["action"] == "CommandCenter" for e in each) for each in (greedy, push)]
    assert bases == [1, 0] and "as in replay" in first(greedy, "CommandCenter")["rule"]


def test_a_won_match_is_recalled_and_played_again(tmp_path):
    made = {10: "SCV", 25: "SupplyDepot", 60: "EngineeringBay"}
    paid = {"event": "order", "outcome": "paid", "workers": 12, "army": 0}
    events = [paid | {"loop": 22.4 * at, "action": name} for at, name in made.items()]
    about = {"players": [{"race": "Terran"}, {"race": "Zerg"}], "result": "victory", "seconds": 600}
    won = Episode.of("won", events, engine="practice", version="", about=about)
    given = orders(edited(tmp_path, lambda memory: memory.absorb(won)), 80, blank=True)
    assert "as in match won" in first(given, "EngineeringBay")["rule"]


def test_it_plays_like_the_replays_that_were_imported(tmp_path, shared):
    for path in sorted((shared / "recent-replays").glob("*.SC2Replay")):
        game = ReplayGame.read("a" * 16, read_replay(path.read_bytes()))
        if {each["race"] for each, _ in game.duel} == {"Terran", "Zerg"} and game.seconds > 300:
            break
    given = orders(edited(tmp_path, lambda memory: memory.absorb(game)), 150)
    (player,) = (each for each in game.players if each["race"] == "Terran")
    built = ("Barracks", "Refinery", "CommandCenter", "Factory")
    theirs = [o.name for o in Sc2Memory().orders(game, player) if o.name in built]
    ours = [each for each in given if each["action"] in built]
    assert [each["action"] for each in ours] == theirs[: len(ours)] and len(ours) >= 3
    assert f"as in replay {game.id}" in ours[0]["rule"]


def remembering(*events):
    def edit(memory):
        memory.versions["practice"] = [""]
        about = {"opponent": "rival", "race": "Terran", "result": "tie", "seconds": 600}
        for _ in range(3):
            memory.of("practice", History).add(meeting_of("past", about, events))

    return edit


def test_a_rush_in_episodic_memory_brings_the_army_forward(tmp_path, usual):
    rush = remembering(*[{"second": 130, "type": "Zergling", "supply": 0.5}] * 30)
    wary = orders(edited(tmp_path, rush), 200)
    marines = [sum(e["action"] == "Marine" and e["second"] < 200 for e in g) for g in (usual, wary)]
    assert marines[1] > marines[0]


def test_what_the_opponent_model_infers_decides_whether_it_gets_detection(tmp_path, usual):
    lurkers = remembering({"second": 240, "type": "LurkerMP"})
    assert first(usual, "get detection") is None
    assert first(orders(edited(tmp_path, lurkers), 240), "get detection")


def test_without_the_graph_it_draws_no_conclusion_from_what_it_has_seen(tmp_path, monkeypatch):
    class Scouted(FammlBot):
        async def on_start(self):
            self.memory.seen["DarkShrine"] = [0.0]
            await super().on_start()

    monkeypatch.setitem(globals(), "FammlBot", Scouted)
    assert first(orders(Store(tmp_path / "a"), 240, versus=Race.Protoss), "get detection")
    monkeypatch.setattr(
        Matchup, "infer", lambda self, seen, at: np.zeros(len(ROSTERS["Protoss"].names))
    )
    assert not first(orders(Store(tmp_path / "b"), 240, versus=Race.Protoss), "get detection")


def test_a_scouted_rush_brings_a_bunker_in_place_of_a_second_base(tmp_path, monkeypatch, usual):
    class Scouted(FammlBot):
        async def on_start(self):
            self.memory.seen["Gateway"] = [60.0] * 3
            await super().on_start()

    monkeypatch.setitem(globals(), "FammlBot", Scouted)
    given = orders(Store(tmp_path), 150, "safe", Race.Protoss)
    assert "suspected" in first(given, "army first")["rule"]
    assert first(given, "Bunker") and not first(given, "CommandCenter")


def test_fliers_and_lifted_buildings_raise_the_share_that_shoots_upwards(tmp_path):
    bot = started(tmp_path, Race.Zerg, Race.Terran)
    mix, roaches = bot.strategy.mix, Proposal(fielded={"Roach": 10})

    def share(seen):
        mix.review(0, roaches, Counter(seen))
        return sum(mix.shares[name] for name in ("Hydralisk", "Mutalisk", "Corruptor"))

    assert share({"Marauder": 30}) < 0.05 and share({"Marauder": 15, "Banshee": 15}) > 0.5
    bot.enemy_structures = [SimpleNamespace(is_flying=True)]
    assert share({}) == pytest.approx(tuning.FOR_LIFTED)
    # The Extractor that replays cancel for its supply is no step of a plan.
    assert next(at for at, name, _ in bot.strategy.proposal.milestones if name == "Extractor") > 20


def test_taught_prerequisites_that_form_a_circle_only_hold_their_own_orders_back(tmp_path):
    Sc2Memory().teach(store := Store(tmp_path), "IF Starport THEN Factory")
    given = orders(store, 120)
    assert first(given, "Marine") and not first(given, "Factory")


def test_a_type_that_is_taught_to_be_countered_loses_its_share(tmp_path):
    Sc2Memory().teach(Store(tmp_path / "taught"), "IF enemy = Marine THEN Queen")
    shares = []
    for home in "usual", "taught":
        bot = started(tmp_path / home, Race.Terran, Race.Zerg)
        recalled = Proposal(fielded={"Marine": 4, "Marauder": 2})
        bot.strategy.mix.review(0, recalled, Counter(Queen=10))
        shares.append(bot.strategy.mix.shares["Marine"])
    assert shares[1] < shares[0] / 2


def test_a_recalled_step_that_is_left_out_is_recorded_with_the_reason(usual):
    reasons = {each["action"]: each["rule"] for each in usual if each["event"] == "plan"}
    assert "the mix decides" in reasons["drop BarracksReactor"]


def test_a_cheap_army_needs_more_supply_to_match_a_dear_one(tmp_path):
    bot = started(tmp_path, Race.Zerg, Race.Protoss)
    bot.census.counts["Zergling"] = 20
    match_for = bot.strategy.mix.match_for
    assert match_for(Counter(Stalker=10)) > 1 == match_for(Counter(Zergling=10))


def test_fliers_that_shoot_downwards_bring_a_tower(tmp_path):
    bot = started(tmp_path, Race.Terran, Race.Zerg)

    def wants_one(seen):
        bot.strategy.mix.review(0, bot.strategy.proposal, Counter(seen))
        return any(want.name == "MissileTurret" for want in bot.agenda.wants())

    assert wants_one({"Mutalisk": 12}) and not wants_one({"Corruptor": 12})


def test_a_lurker_on_the_march_is_enough_to_want_a_detector(tmp_path, monkeypatch):
    bot = started(tmp_path, Race.Terran, Race.Zerg)
    assert "Raven" not in [want.name for want in bot.agenda.wants()]
    monkeypatch.setattr(bot.scouting, "army", lambda: Counter(LurkerMP=3))
    bot.strategy.review()
    assert "Raven" in [want.name for want in bot.agenda.wants()] and bot.census.needs_scans
