"""The blended query, on scripted games and on the shipped memory."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sc2.data import Race
from sc2.ids.unit_typeid import UnitTypeId
from sc2.ids.upgrade_id import UpgradeId

from famml_bots.sc2 import Sc2Memory
from famml_bots.sc2.roster import ROSTERS
from famml_tools.cli import run
from tests.replay_fixtures import changed, finished, started
from tests.scripted_games import game, learned, loop

TERRAN = ROSTERS["Terran"].names


@pytest.fixture(scope="module")
def shipped():
    return Sc2Memory().with_starter()


@pytest.fixture(scope="module")
def schooled(tmp_path_factory):
    """Half the games open with a Reaper and go on to Banshees; the rest, a Bunker and an Armory."""
    games = []
    for n in range(20):
        barracks = ("Barracks", 40 + n, 86 + n)
        air = [barracks, ("Starport", 200 + n / 2, 236 + n)]
        games.append(game(air, [("Reaper", 120), ("Banshee", 300 + n)]))
        games.append(game([barracks, ("Bunker", 100, 130), ("Armory", 200 + n, 246 + n)]))
    return learned(tmp_path_factory.mktemp("fog"), games)


def test_a_sighting_tells_which_of_the_learned_plans_is_being_played(schooled):
    air = schooled.infer("Terran", "Protoss", {"Reaper": [130]}, 280)
    ground = schooled.infer("Terran", "Protoss", {"Bunker": [130]}, 280)
    assert air.has["Starport"] > 2 / 3 > 1 / 3 > ground.has["Starport"]
    assert ground.has["Armory"] > 2 / 3 > 1 / 3 > air.has["Armory"]
    assert air.advice["detection"] > 0.5 > 1 / 3 > ground.advice["detection"]


def test_a_building_grows_likely_as_its_learned_time_comes(schooled):
    chances = [
        schooled.infer("Terran", "Protoss", {"Reaper": [130]}, at).has["Starport"]
        for at in (140, 195, 210, 280)
    ]
    assert chances == sorted(chances) and chances[0] < 0.05


def test_an_add_on_counts_under_the_name_that_a_swap_gave_it(tmp_path):
    swap = [started(loop(100), 7, "BarracksReactor", 1), finished(loop(136), 7)]
    swap.append(changed(loop(180), 7, "FactoryReactor"))
    memory = learned(tmp_path, [game([("Barracks", 40, 86)], more=swap)] * 2)
    before, after = (memory.infer("Terran", "Protoss", {}, at).has for at in (120, 260))
    assert before["FactoryReactor"] < 0.1 < 0.9 < after["FactoryReactor"]


def test_a_banshee_implies_a_starport_with_a_tech_lab_however_early(shipped):
    inference = shipped.infer("Terran", "Zerg", {"Banshee": [20]}, 20)
    assert [inference.has[name] for name in ("Starport", "StarportTechLab", "Factory")] == [1] * 3
    assert inference.advice == {"detection": 1, "anti-air": 1}


@pytest.mark.parametrize(
    ("race", "building", "advice"),
    [
        ("Protoss", "DarkShrine", "detection"),
        ("Protoss", "Stargate", "anti-air"),
        ("Zerg", "Spire", "anti-air"),
    ],
)
def test_a_building_warns_of_its_units_before_they_exist(shipped, race, building, advice):
    assert shipped.infer(race, "Zerg", {building: [200]}, 200).advice[advice] > 0.5
    assert shipped.infer(race, "Zerg", {}, 60).advice[advice] < 0.1


@given(
    st.dictionaries(st.sampled_from(TERRAN), st.lists(st.floats(0, 2000), max_size=70)),
    st.floats(0, 4000),
)
@settings(max_examples=50)
def test_no_sightings_rule_out_what_a_tech_rule_implies(shipped, seen, at):
    has = shipped.infer("Terran", "Zerg", seen, at).has
    assert all(0 <= chance <= 1 for chance in has.values())
    implied = [name for name, times in seen.items() if any(time <= at for time in times)]
    for name in implied:
        assert has[name] == 1
        implied += shipped.needs(name).difference(implied)


def test_an_answer_does_not_depend_on_earlier_questions(shipped):
    first = shipped.infer("Terran", "Zerg", {"Reaper": [150]}, 200)
    shipped.infer("Terran", "Zerg", {"Battlecruiser": [400]}, 500)
    assert shipped.infer("Terran", "Zerg", {"Reaper": [150]}, 200) == first


def test_other_races_and_later_sightings_are_ignored(shipped):
    seen = {"Changeling": [10], "Stalker": [10], "Marine": [], "Banshee": [201]}
    assert shipped.infer("Terran", "Zerg", seen, 200) == shipped.infer("Terran", "Zerg", {}, 200)


def test_a_random_opponent_is_any_race_until_something_shows_which(shipped):
    has = shipped.infer("Random", "Zerg", {"XelNagaTower": [5]}, 100).has
    assert [has[each.base] for each in ROSTERS.values()] == pytest.approx([1 / 3] * 3)
    seen = {"Probe": [50]}
    assert shipped.infer("Random", "Zerg", seen, 90) == shipped.infer("Protoss", "Zerg", seen, 90)


def test_an_empty_memory_knows_only_what_was_seen():
    inference = Sc2Memory().infer("Zerg", "Random", {"LurkerMPBurrowed": [400]}, 420)
    assert inference.has == {"Hatchery": 1, "LurkerMP": 1}
    assert inference.advice == {"detection": 1, "anti-air": 0}


@pytest.mark.parametrize(("race", "at"), [("Orc", 1), ("Zerg", -1), ("Zerg", float("nan"))])
def test_an_impossible_question_is_refused(race, at):
    with pytest.raises(ValueError, match=r"cannot predict|'Orc' is not known"):
        Sc2Memory().infer(race, "Zerg", {}, at)


def test_predict_reads_sightings_in_any_letter_case(tmp_path, capsys):
    command = ["predict", "--seen", "reaper@2:30, FACTORY@3:10", "--home", str(tmp_path)]
    assert run([*command, "--versus", "zerg", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["race"], answer["versus"], answer["at"]) == ("Terran", "Zerg", 190)
    assert answer["has"]["Barracks"] == 1 and answer["units"]["Hellion"] > 0.5
    assert set(answer["advice"]) == {"detection", "anti-air"}
    assert run(command) == 0 and "get detection" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "code", "complaint"),
    [
        (["--seen", "Banshe@5:00"], 2, "did you mean 'Banshee'"),
        (["--seen", "Reaper"], 2, "needs a name and a time"),
        (["--seen", ","], 2, "names nothing"),
        (["--seen", "Reaper@soon"], 2, "not a time"),
        (["--seen", "Reaper@2:30,Zealot@3:00"], 2, "Reaper is Terran and Zealot is Protoss"),
        (["--seen", "Reaper@2:30", "--at", "2:00"], 2, "after --at 2:00"),
        (["--seen", "Reaper@2:30", "--versus", "orc"], 2, "unknown race"),
        (["--seen", "Reaper@2:30", "game.SC2Replay"], 2, "either replays"),
        ([], 2, "either replays"),
        (["--seen", "Reaper@2:30", "--blank"], 1, "leave out --blank"),
    ],
)
def test_predict_says_what_is_wrong_with_sightings(tmp_path, capsys, arguments, code, complaint):
    assert run(["predict", *arguments, "--home", str(tmp_path)]) == code
    errors = capsys.readouterr().err
    assert complaint in errors and errors.count("\n") == 1


def test_the_library_takes_names_and_ids_as_people_write_them_and_refuses_the_rest(shipped):
    plain = shipped.infer("Terran", "Zerg", {"Banshee": [300]}, 310)
    for race, versus, name in [
        ("terran", "ZERG", "BANSHEE"),
        (Race.Terran, Race.Zerg, UnitTypeId.BANSHEE),
    ]:
        assert shipped.infer(race, versus, {name: [300]}, 310) == plain
        assert shipped.predict(race, versus, {name: [300]}, 310, 400).units["Banshee"] > 0.3
        assert shipped.needs(name) == {"Starport", "StarportTechLab"}
        assert shipped.openings(race, versus) == shipped.openings("Terran", "Zerg") != []
    for race, typed, name in [
        ("Zerg", UnitTypeId.BANELINGBURROWED, "Baneling"),
        ("Zerg", UnitTypeId.SPINECRAWLERUPROOTED, "SpineCrawler"),
        ("Zerg", "ZerglingMovementSpeed", "zerglingmovementspeed"),
        ("Terran", UnitTypeId.ORBITALCOMMANDFLYING, "OrbitalCommand"),
        ("Terran", UpgradeId.STIMPACK, "Stimpack"),
    ]:
        assert shipped.infer(race, "Zerg", {typed: [200]}, 210).has[name] == 1
    assert shipped.trade(UnitTypeId.IMMORTAL, "roaches") > 0.6
    for ask in shipped.needs, lambda name: shipped.infer("Terran", "Zerg", {name: [1]}, 2):
        with pytest.raises(ValueError, match="the nearest valid word is 'Banshee'"):
            ask("Banshe")


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("marines", "Marine"),
        ("viking", "VikingFighter"),
        ("lurker", "LurkerMP"),
        ("Hellbats", "HellionTank"),
        ("siege tanks", "SiegeTank"),
        ("sentries", "Sentry"),
        ("barracks", "Barracks"),
    ],
)
def test_predict_reads_the_names_that_players_use(tmp_path, capsys, typed, name):
    assert run(["predict", "--seen", f"{typed}@5:00", "--home", str(tmp_path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["has"][name] == 1
