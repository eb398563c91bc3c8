import asyncio

from sc2.data import Difficulty, Race
from sc2.player import Bot, Computer

from famml_bots.sc2 import FammlBot, Sc2Memory
from famml_core import Episode
from famml_tools.arenas.sc2.versus import play_match
from replay_store import Store, recall
from tests.scripted_games import price_in_a_match

# Minerals, gas and supply, as the game's command card shows them.
PRICES = {
    "SCV": (50, 0, 1),
    "SupplyDepot": (100, 0, 0),
    "Refinery": (75, 0, 0),
    "CommandCenter": (400, 0, 0),
    "OrbitalCommand": (150, 0, 0),
    "Barracks": (150, 0, 0),
    "Factory": (150, 100, 0),
    "Starport": (150, 100, 0),
    "BarracksTechLab": (50, 25, 0),
    "BarracksReactor": (50, 50, 0),
    "FactoryTechLab": (50, 25, 0),
    "FactoryReactor": (50, 50, 0),
    "StarportReactor": (50, 50, 0),
    "Bunker": (100, 0, 0),
    "Marine": (50, 0, 1),
    "Marauder": (100, 25, 2),
    "EngineeringBay": (125, 0, 0),
    "Armory": (150, 50, 0),
    "MissileTurret": (100, 0, 0),
    "VikingFighter": (150, 75, 2),
    "Stimpack": (100, 100, 0),
    "ShieldWall": (100, 100, 0),
    **{
        f"TerranInfantry{kind}Level{n}": (50 + 50 * n, 50 + 50 * n, 0)
        for kind in ("Weapons", "Armors")
        for n in (1, 2, 3)
    },
    "SiegeTank": (150, 125, 3),
    "Medivac": (100, 100, 2),
    "Reaper": (50, 50, 1),
    "Ghost": (150, 125, 3),
    "Hellion": (100, 0, 2),
    "HellionTank": (100, 0, 2),
    "WidowMine": (75, 25, 2),
    "Cyclone": (150, 100, 3),
    "Thor": (300, 200, 6),
    "Liberator": (150, 125, 3),
    "Banshee": (150, 100, 3),
    "Raven": (100, 150, 2),
    "Battlecruiser": (400, 300, 6),
    "StarportTechLab": (50, 25, 0),
    "GhostAcademy": (150, 50, 0),
    "FusionCore": (150, 150, 0),
}


def match(store, seed, **changes):
    bot = FammlBot(store, blank=True, seed=seed)
    players = Bot(Race.Terran, bot), Computer(Race.Terran, Difficulty.VeryEasy)
    assert asyncio.run(play_match(*players, seed=seed, **changes)).errors == (None, None)
    return bot.recorder.header


def refused(store, header):
    events = store.read(header.id)[1].to_pylist()
    return {each["action"] for each in events if each["outcome"] == "refused"}


def prices(store):
    rules = recall(store, Sc2Memory).memory.rules(kinds=["resource"])
    resources = ("minerals", "gas", "supply")
    return {r.then["action"]: tuple(r.given.get(each, [0])[0] for each in resources) for r in rules}


def test_from_nothing_it_learns_the_prices_wins_and_follows_a_patch(tmp_path):
    store = Store(tmp_path)
    played = [match(store, seed) for seed in range(2)]
    known = prices(store)
    played.append(match(store, 2))
    assert [each.result for each in played[1:]] == ["victory"] * 2
    # It goes on trying what is new to it, so only what it knew must never be refused again.
    assert refused(store, played[0]) & known.keys() and not refused(store, played[2]) & known.keys()
    learned = prices(store)
    assert len(learned) >= 12
    assert learned == {name: PRICES[name] for name in learned}

    match(store, 3, prices={"Barracks": (225, 0), "Marine": (40, 0), "SiegeTank": (150, 150)})
    patched = {"Barracks": (225, 0, 0), "Marine": (40, 0, 1), "SiegeTank": (150, 150, 3)}
    assert prices(store) == {name: PRICES[name] for name in prices(store)} | patched


def paid(engine, version, minerals):
    order = {"action": "Marine", "outcome": "paid", "took_minerals": minerals, "took_gas": 0}
    about = {"kind": "play", "players": [{"race": "Terran"}]}
    return Episode.of(f"{engine}-{minerals}", [order], engine=engine, version=version, about=about)


def price(memory, engine, version):
    return price_in_a_match(memory, "Marine", engine, version)["minerals"]


def test_practice_is_only_a_prior_for_the_real_game_and_never_changes_it():
    memory = Sc2Memory()
    for _ in range(20):
        memory.absorb(paid("practice", "practice-1", 60))
    assert price(memory, "sc2", "5.0.14.93333") == 60
    memory.absorb(paid("sc2", "5.0.14.93333", 50))
    memory.absorb(paid("practice", "practice-1", 70))
    assert (price(memory, "sc2", "5.0.14.93333"), price(memory, "practice", "practice-1")) == (
        50,
        70,
    )


def test_each_patch_keeps_its_own_price_and_an_unknown_one_starts_from_the_nearest():
    memory = Sc2Memory()
    memory.absorb(paid("sc2", "4.10.0.75689", 55))
    memory.absorb(paid("sc2", "4.9.3.75025", 45))
    versions = "4.9.3.75025", "4.10.0.75689", "5.0.1.1", "4.8.6.1"
    assert [price(memory, "sc2", version) for version in versions] == [45, 55, 55, 45]
    assert [rule.given["minerals"].low for rule in memory.rules(kinds=["resource"])] == [55]
