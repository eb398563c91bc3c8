"""What the learners make of pickups, modes, circumstances, opponents and their own fights."""

import math
import random

import pytest

from famml_bots.gamebots import DeathmatchMemory, MemBot, SeenPlayer
from famml_bots.gamebots.bots.enemy_recall import EnemyRecall
from famml_bots.gamebots.bots.matchup import Matchup
from famml_bots.gamebots.bots.playback import Playback
from famml_bots.gamebots.knowledge.enemies import Enemies
from famml_bots.gamebots.knowledge.events import PLACES
from famml_bots.gamebots.knowledge.weapons import Attack
from famml_bots.gamebots.protocol.world import Me
from famml_core import Episode
from famml_tools.duels import duel
from replay_store import Store
from tests.bots.gamebots.test_weapon_rules import RANGES, chooser, fights, memory_of, taught

HERE = {"engine": "practice", "version": "1"}
ZAP, ZAP_ALT, FLAK = Attack("Zap"), Attack("Zap", "alternate"), Attack("Flak")


def burst(attack, damage, distance=900, **circumstances):
    still = {"height": 0, "crossing": 0, "closing": 0, "rising": 0}
    fire = {"distance": distance, "firing": 1.0, "damage": damage, "harm": 0, "kills": 0}
    return [attack._asdict() | fire | still | circumstances, {"outcome": "kill"}]


def match(bursts):
    return Episode.of("match", [row for each in bursts for row in each], **HERE)


def sighting(opponent, holding, *places):
    seen = {"opponent": opponent, "holding": holding, "unseen": 9.0}
    return seen | dict(zip(PLACES, places, strict=True))


def recall_of(*sightings, map="DM-Yard"):
    enemies = Enemies()
    enemies.absorb(Episode.of("match", sightings, about={"map": "DM-Yard"}))
    return EnemyRecall(enemies.episodic, map, learning=True)


def test_each_mode_of_a_weapon_is_chosen_where_it_did_better(tmp_path):
    near = [burst(ZAP, 90, 100), burst(ZAP_ALT, 50, 100)]
    far = [burst(ZAP, 5, 2000), burst(ZAP_ALT, 40, 2000)]
    memory = memory_of(match((near + far) * 20))
    assert [chooser(memory).choose(d, [ZAP, ZAP_ALT]) for d in (100, 2000)] == [ZAP, ZAP_ALT]
    taught(memory, tmp_path, "IF weapon = Zap AND mode = alternate THEN effectiveness = 0")
    assert chooser(memory).choose(2000, [ZAP_ALT, ZAP]) == ZAP


@pytest.mark.parametrize("matters", [True, False])
def test_discovery_finds_that_height_matters_only_if_it_does_and_the_bot_goes_by_it(matters):
    draw, bursts = random.Random(1), []
    for _ in range(200):
        height, crossing = draw.choice([-300, 0, 300]), draw.randrange(440)
        damage = (90 if matters and height < 0 else 30) + draw.randrange(-20, 20)
        bursts += burst(FLAK, damage, height=height, crossing=crossing), burst(ZAP, 60)
    memory = memory_of(match(bursts))
    found = memory.rules(kinds=["circumstance"])
    assert {(*rule.given,) for rule in found} == (
        {("weapon", "mode", "height")} if matters else set()
    )
    weapons = chooser(memory)
    choices = [weapons.choose(900, [ZAP, FLAK], "", {"height": each}) for each in (-300, 300)]
    assert choices == [FLAK if matters else ZAP, ZAP]


def test_a_pickups_rule_is_the_most_that_it_gave_and_the_highest_that_it_left():
    rows = [("Pack", "health", 25, 65), ("Pack", "health", 10, 100), ("Vest", "armor", 50, 80)]
    keys = "item", "raises", "by", "up_to"
    events = [dict(zip(keys, row, strict=True)) for row in [*rows, ("Vest", "nothing", 0, 0)]]
    assert [rule.text for rule in memory_of(Episode.of("a", events)).rules(kinds=["pickup"])] == [
        "IF item = Pack THEN raises = health AND by = 25 AND up_to = 100",
        "IF item = Vest THEN raises = armor AND by = 50 AND up_to = 80",
    ]


@pytest.mark.parametrize(("by", "fetched"), [(50, True), (0, False)])
def test_membot_fetches_armour_only_if_its_rule_says_that_it_is_worth_it(tmp_path, by, fetched):
    text = f"IF item = ShieldPack THEN raises = armor AND by = {by} AND up_to = 50"
    DeathmatchMemory().teach(Store(tmp_path), text)
    duel(bot := MemBot(tmp_path, seed=1), 0, trials=1, seed=1)
    bot.world.me, bot.world.players = bot.world.me._replace(health=100, armor=0), []
    armour = [item for item in bot.world.level.items if item.type.endswith(".ShieldPack")]
    assert bot.pickups.choose(armour, bot.recall.bands) == (armour[0] if fetched else None)


def test_the_bot_closes_in_with_a_short_weapon_and_backs_off_with_a_long_one():
    weapons = chooser(memory_of(fights(*RANGES)))

    def matchup(ours, theirs, health=100):
        enemy = SeenPlayer("id", "Rex", (900, 0, 0), (0, 0, 0), 255, theirs, True)
        me = Me(health=health, weapon=ours)
        return Matchup(me, [Attack(ours)], enemy, 900, weapons, recall_of())

    assert matchup("Flak", "Zap").distance < 900 < matchup("Zap", "Flak").distance
    assert matchup("Zap", "Zap").distance == 900
    assert [matchup("Zap", "Zap", health).is_outgunned for health in (100, 10)] == [False, True]


def test_the_bot_looks_where_opponents_came_from_at_that_place_on_that_map():
    seen = [sighting("Rex", "Zap", 0, 0, 0, 0, 1500, 0)] * 3
    (x, y, _), distance = recall_of(*seen).expect(Me())
    assert (math.degrees(math.atan2(y, x)), distance) == (pytest.approx(90), 1500)
    assert recall_of(*seen).expect(Me((0, 1500, 0))).place[1] < 0  # From the other end.
    assert recall_of(*seen).expect(Me((5000, 0, 0))) is None
    assert recall_of(*seen, map="DM-Other").expect(Me()) is None


def test_each_opponent_has_its_own_favourite_weapon_and_place():
    rex, ann = sighting("Rex", "Zap", 0, 0, 0, 900, 0, 0), sighting("Ann", "Flak", *[0] * 4, -5, 0)
    seen = Episode.of("a", [rex, rex, rex, rex | {"holding": "Goo"}, ann], about={"map": "DM-Yard"})
    rules = {rule.text: rule.confidence for rule in memory_of(seen).rules(kinds=["enemy"])}
    assert rules == {
        "IF opponent = Rex THEN weapon = Zap": 0.75,
        "IF opponent = Rex THEN weapon = Goo": 0.25,
        "IF opponent = Ann THEN weapon = Flak": 1,
        "IF opponent = Rex AND map = DM-Yard THEN 800 <= x <= 1599 AND 0 <= y <= 799": 1,
        "IF opponent = Ann AND map = DM-Yard THEN 0 <= x <= 799 AND -800 <= y <= -1": 1,
    }
    assert [*recall_of(rex, ann).favourites("Ann")] == ["Flak"]


def test_an_opponents_favourite_is_tried_first_until_the_bots_own_fire_says_otherwise():
    favourites = recall_of(*[sighting("Rex", "Zap", 0, 0, 0, 900, 0, 0)] * 9).favourites(None)
    choices = []
    for known in memory_of(), memory_of(fights(("Zap", 900, 30, 0), ("Flak", 900, 60, 0))):
        (weapons := chooser(known)).guess("Pistol", favourites)
        choices.append(weapons.choose(900, [Attack("Pistol"), FLAK, ZAP]))
    assert choices == [ZAP, FLAK]


def test_playback_credits_a_step_with_what_it_led_to():
    calm = {"health": 100, "damaged": False, "enemy": False, "armed": True, "behaviour": "roam"}
    steps = [calm | {"action": "collect", "reward": 0.0}]
    steps += [calm | {"enemy": True, "action": "fight", "reward": 1.0}]
    habits = DeathmatchMemory().habits(**HERE)
    for step in steps:
        habits.reinforce(step, step["action"], step["reward"])
    playback = Playback(habits, random.Random(0))
    playback.note(steps, fight_over=True)
    while playback.catch_up():
        pass
    assert [[*fight] for fight in playback.episodic.values()] == [steps]
    collect, _ = habits.rules()
    assert (collect.then["value"], collect.support) == (habits.discount / 2, 1)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("IF item = HealthPack THEN raises = health", "gives one value each"),
        ("IF item = Shieldpak THEN raises = armor AND by = 5 AND up_to = 9", "'ShieldPack'"),
        ("IF height >= 100 THEN factor = 2", "names a weapon"),
        ("IF weapon = Minigun AND mode = third THEN effectiveness = 1", "third"),
    ],
)
def test_a_taught_rule_that_cannot_work_is_refused(tmp_path, text, named):
    with pytest.raises(ValueError, match=named):
        DeathmatchMemory().teach(Store(tmp_path), text)
