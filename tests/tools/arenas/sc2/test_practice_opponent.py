"""Each plan does what its name says, and the opponent acts only on what it has seen."""

import random
from itertools import cycle, product

import numpy as np
import pytest

from famml_tools.arenas.sc2 import MAPS, PLANS, RACES
from famml_tools.arenas.sc2.maps.terrain import draw_map
from famml_tools.arenas.sc2.opponent import STYLES, Script
from famml_tools.arenas.sc2.opponent.script import draw_plan
from famml_tools.arenas.sc2.protocol.dispatcher import Dispatcher
from famml_tools.arenas.sc2.simulation import cheats
from famml_tools.arenas.sc2.simulation.match import Match

MINUTE = 1344


class Scene:
    """The opponent is player 1. Its enemy gives no orders."""

    def __init__(self, rules, race, plan, level="VeryHard", map_name=MAPS[0], enemy="Terran"):
        seats = [(race, Script(level, plan)), (enemy, None)]
        self.match = Match(rules, draw_map(map_name), seats, seed=0)
        self.world = self.match.world
        self.home, self.target = (self.world.players[each].start for each in (1, 2))

    def put(self, name, point, owner, count=1):
        cheats.create(self.world, self.world.rules.named[name], owner, point, count)

    def units(self, words=None, within=None, owner=1):
        """Those that are finished and afoot, and `within` a distance of the enemy's start."""
        units = self.world.units
        chosen = units["alive"] & (units["owner"] == owner) & (units["progress"] >= 1)
        chosen &= units["inside"] < 0
        if words:
            chosen &= self.world.rules.types_that(words)[units["kind"]]
        if within:
            chosen &= np.hypot(units["x"] - self.target[0], units["y"] - self.target[1]) < within
        return units[chosen]

    def army(self, within=None):
        units = self.units(within=within)
        return units["food"][~units["worker"]].sum()

    def until(self, holds, minutes):
        while not holds(self) and self.world.loop < minutes * MINUTE and not self.match.results:
            self.match.run(24)
        return holds(self)


def has(count, words, within=None):
    return lambda scene: len(scene.units(words, within)) >= count


def cloaked_attacker(scene):
    units = scene.units(within=16)
    return (units["cloaked"] & (units["cooldown"] > 0) & (units["seen"] == 1)).any()


def landing(scene):
    """Troops are in the enemy's main beside their transport, long before any wave."""
    return scene.army(within=16) >= 8 and len(
        scene.units("Medivac WarpPrism OverlordTransport", 16)
    )


PROMISES = {
    "workers": (1.2, has(10, "worker", within=15)),
    "rush": (4, lambda scene: scene.army(within=20) >= 3),
    "proxy": (2.3, has(1, "Barracks Gateway Hatchery", within=70)),
    "cannons": (3.5, has(2, "Bunker PhotonCannon SpineCrawler", within=17)),
    "timing": (7, lambda scene: scene.army(within=50) >= 25),
    "cloak": (7, cloaked_attacker),
    "drop": (5.8, landing),
    "siege": (7.5, has(2, "SiegeTank Colossus Ravager")),
    "casters": (6.5, has(2, "Ghost HighTemplar Infestor")),
    "macro": (5.7, has(3, "hall")),
    "turtle": (6, has(3, "Bunker MissileTurret PhotonCannon SpineCrawler")),
    "air": (6.5, has(3, "Banshee VikingFighter VoidRay Mutalisk")),
    "fleet": (8, has(1, "Battlecruiser Carrier BroodLord")),
}


# Each race plays these in its own way. The rest differ only in data, so the races take turns.
TRICKS = ("proxy", "cannons", "cloak", "drop")
CASES = [(race, plan) for plan in TRICKS for race in RACES]
CASES += zip(cycle(RACES), (plan for plan in PLANS if plan not in TRICKS))


@pytest.mark.parametrize(("race", "plan"), CASES)
def test_a_plan_does_what_its_name_says(sc2_rules, race, plan):
    turn = PLANS.index(plan) + RACES.index(race)
    scene = Scene(sc2_rules, race, plan, map_name=MAPS[turn % 5], enemy=RACES[turn % 3])
    scene.world.players[2].cheats.add("god")
    minutes, promise = PROMISES[plan]
    assert scene.until(promise, minutes)


def test_every_plan_names_only_what_its_race_can_order(sc2_rules):
    for race, name in product(RACES, PLANS):
        plan = draw_plan(race, Script("VeryHard", name), random.Random(0))
        parts = [plan, *plan.reactions.values()]
        names = [*plan.growth, *(step.name for part in parts for step in part.steps)]
        names += [
            *(each for part in parts for each in part.army),
            *(plan.raid.party if plan.raid else ()),
        ]
        for each in names:
            maker = sc2_rules.orders[each][0].row["users"].split()[0]
            assert sc2_rules.named[maker].row["race"] == race


def test_a_style_draws_among_its_plans_and_a_weak_level_only_the_plain_ones():
    def drawn(level, build):
        return {draw_plan("Zerg", Script(level, build), random.Random(n)).name for n in range(150)}

    assert drawn("Hard", "RandomBuild") == set(PLANS)
    assert drawn("Hard", "Rush") == {"rush", "workers", "proxy", "cannons"}
    plain = [drawn("Easy", style) for style in STYLES]
    assert plain == [{"rush"}, {"timing"}, {"siege"}, {"macro"}, {"air"}]


def test_a_named_plan_keeps_its_point_at_a_weak_level(sc2_rules):
    scene = Scene(sc2_rules, "Protoss", "cannons", "Easy")
    assert scene.until(has(1, "PhotonCannon", within=17), 4.5)


def test_an_unknown_plan_is_refused_with_the_choices(sc2_rules):
    with pytest.raises(ValueError, match=r"no plan 'nukes'\. Use rush, workers"):
        Dispatcher(sc2_rules, plan="nukes")


@pytest.mark.parametrize(
    ("race", "sign", "answer"),
    [
        ("Terran", "DarkShrine", "MissileTurret"),
        ("Zerg", "Stargate", "SporeCrawler"),
        ("Protoss", "DarkShrine", "Forge"),
    ],
)
def test_it_answers_what_its_scout_finds_and_not_what_is_hidden(sc2_rules, race, sign, answer):
    def answers(point):
        scene = Scene(sc2_rules, race, "timing", enemy="Protoss")
        scene.put(sign, point or scene.target, 2)
        return scene.until(has(1, answer), 3.6)

    assert answers(None)
    assert not answers((8, 119))


def test_it_casts_spells_in_a_fight(sc2_rules):
    scene = Scene(sc2_rules, "Protoss", "casters")
    cheats.use(scene.world, scene.world.players[1], "upgrade")
    scene.put("HighTemplar", (52, 45), 1)
    scene.world.units["energy"][-1] = 200
    scene.put("Overlord", (59, 45), 2)
    scene.put("Drone", (59, 45), 2, count=8)
    assert scene.until(lambda scene: len(scene.units("Drone", owner=2)) <= 2, 0.15)


def test_it_hunts_down_a_building_that_has_flown_to_a_corner(sc2_rules):
    scene = Scene(sc2_rules, "Terran", "rush", map_name="PracticeCrossing")
    scene.put("BarracksFlying", (5, 98), 2)
    scene.put("VikingFighter", scene.home, 1, count=4)
    scene.until(lambda _: False, 12)
    assert scene.match.results
    assert not len(scene.units("structure", owner=2))
