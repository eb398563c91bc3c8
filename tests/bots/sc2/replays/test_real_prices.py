"""Prices from recorded games, against what the real game says that its units are worth."""

import csv
import math
from collections import Counter

import pytest
from s2clientprotocol.sc2api_pb2 import ResponseData

from famml_bots.sc2.replays.balance import filed_version
from famml_bots.sc2.replays.lives import NEVER, lives
from famml_bots.sc2.replays.prices import payments
from famml_core.memory.precedence import MOD
from replay_store.importing import header_of
from replay_store.sc2replay import ReplayError, read_replay

GROWN = """Hatchery Extractor ExtractorRich SpawningPool EvolutionChamber RoachWarren BanelingNest
    SpineCrawler SporeCrawler HydraliskDen LurkerDenMP InfestationPit Spire NydusNetwork
    UltraliskCavern"""
MORPHS = {
    "OrbitalCommand": "CommandCenter",
    "PlanetaryFortress": "CommandCenter",
    "Lair": "Hatchery",
    "Hive": "Lair",
    "GreaterSpire": "Spire",
    "Baneling": "Zergling",
    "Ravager": "Roach",
    "LurkerMP": "Hydralisk",
    "BroodLord": "Corruptor",
    "Overseer": "Overlord",
}

# Prices before the capture's patch or after it: name, price, first release, first release without.
PATCHED = [
    ("Armory", (150, 50), (5, 0, 13), (6,)),
    ("Ghost", (200, 100), (2,), (4,)),
    ("Hatchery", (275, 0), (5, 0, 14), (5, 0, 16)),
    ("Immortal", (250, 100), (2,), (4, 7)),
    ("Immortal", (250, 100), (5, 0, 14), (6,)),
    ("Liberator", (150, 125), (5, 0, 12), (6,)),
    ("NydusCanal", (100, 100), (2,), (4, 7)),
    ("NydusCanal", (50, 50), (4, 7), (4, 11)),
    ("NydusNetwork", (150, 200), (2,), (4, 7)),
    ("Queen", (175, 0), (5, 0, 14), (6,)),
    ("Raven", (100, 150), (5, 0, 11), (6,)),
    ("RoboticsBay", (200, 200), (2,), (4, 7)),
    ("RoboticsFacility", (200, 100), (2,), (4, 7)),
    ("SensorTower", (100, 50), (5, 0, 14), (6,)),
    ("SwarmHostMP", (200, 100), (2,), (2, 1)),
    ("Tempest", (300, 200), (2,), (4, 7)),
    ("Ultralisk", (275, 200), (5, 0, 12), (6,)),
    ("VikingFighter", (125, 75), (5, 0, 16), (6,)),
    ("VoidRay", (250, 150), (2,), (5, 0, 2)),
    ("VoidRay", (250, 150), (5, 0, 9), (6,)),
    ("WarpPrism", (200, 0), (2,), (4, 10)),
]


@pytest.fixture(scope="module")
def truth(shared):
    """Each order's minerals, gas and supply, from the whole values in a capture."""
    capture = (shared / "sc2" / "captures" / "AcropolisLE" / "data.pb").read_bytes()
    whole = {
        unit.name: (unit.mineral_cost, unit.vespene_cost, unit.food_required)
        for unit in ResponseData.FromString(capture).units
    }
    orders = dict(whole)
    for name, source in MORPHS.items():
        orders[name] = tuple(a - b for a, b in zip(whole[name], whole[source], strict=True))
    for name in GROWN.split():
        orders[name] = (whole[name][0] - whole["Drone"][0], *whole[name][1:])
    # The capture values the transport as a plain Overlord, and an Archon as its two templar.
    return orders | {"Zergling": (50, 0, 1), "OverlordTransport": (25, 25, 0), "Archon": (0, 0, 0)}


@pytest.fixture(scope="module")
def games(shared):
    """For each file: its name, release, types made, and prices from the whole game and its half."""
    found = []
    for path in sorted(shared.glob("*replays/**/*.SC2Replay")):
        try:
            replay = read_replay(path.read_bytes())
        except ReplayError:
            continue
        life = lives(replay.events)
        made = life.type[(life.player > 0) & (life.finished > 0) & (life.finished < NEVER)]
        modded = filed_version(vars(header_of(replay, "", "")), replay.events).startswith(MOD)
        found.append(
            {
                "path": path,
                # The one mod that these games have prices of is the test of 4.11's balance.
                "release": (4, 11) if modded else tuple(map(int, replay.version.split("."))),
                "modded": modded,
                "made": {life.names[type_] for type_ in made},
                "whole": measured(replay.events),
                "half": measured(replay.events.slice(0, len(replay.events) // 2)),
            }
        )
    return found


def measured(events):
    paid = payments(events)
    amounts = zip(paid["minerals"], paid["gas"], paid["supply"], strict=True)
    return dict(zip(paid["action"], amounts, strict=True))


def allowed(truth, name, release):
    patched = [price for of, price, first, end in PATCHED if of == name and first <= release < end]
    return patched or [truth[name][:2]]


def allowed_supply(truth, name, release):
    """As in the capture of PylonAIE_v4, from 5.0.14 on."""
    patched = {"Disruptor": 4, "Ghost": 3, "Mothership": 8, "Tempest": 4}
    return patched[name] if name in patched and release >= (5, 0, 14) else truth[name][2]


@pytest.mark.parametrize("part", ["whole", "half"])
def test_no_game_of_any_release_gives_a_wrong_row(games, truth, part):
    wrong = [
        (game["path"].name, name, minerals, gas, supply)
        for game in games
        for name, (minerals, gas, supply) in game[part].items()
        if (minerals, gas) not in allowed(truth, name, game["release"])
        or not (math.isnan(supply) or supply == allowed_supply(truth, name, game["release"]))
    ]
    assert wrong == []


def test_nearly_every_type_that_is_often_bought_gets_a_price_and_a_supply(games, truth):
    tournament = [game for game in games if game["path"].parent.name == "tournament"]
    seen = Counter(name for game in tournament for name in game["made"])
    free = {"MULE", "AutoTurret"}  # These cost energy, whatever the capture says.
    common = {name for name in seen if seen[name] >= 20 and any(truth[name][:2])} - free
    priced = {
        name for game in tournament for name, row in game["whole"].items() if not math.isnan(row[2])
    }
    assert len(priced) >= 100
    assert len(common & priced) >= 0.95 * len(common)
    assert not priced & free


def test_a_co_op_game_gives_no_prices(games):
    assert [game["whole"] for game in games if game["path"].stem == "27fec10bd8cd"] == [{}]


def test_the_mods_are_one_tournament_a_co_op_game_and_an_ai_arena_map(games, shared):
    with (shared / "replays" / "manifest.csv").open(encoding="utf-8") as file:
        cup = {row["file"][-22:] for row in csv.DictReader(file) if "HSC XX" in row["path"]}
    modded = {game["path"].name for game in games if game["modded"]}
    assert len(modded & cup) >= 0.95 * len(cup)  # A few of its games were played without.
    assert modded - cup == {"27fec10bd8cd.SC2Replay", "cbc76baa91bb.SC2Replay"}


def test_a_paid_warp_gate_leaves_the_price_of_a_gateway_alone(games):
    (paid,) = (game["whole"] for game in games if game["release"][:3] == (5, 0, 16))
    assert paid["Gateway"] == (150, 0, 0) and "WarpGate" not in paid
