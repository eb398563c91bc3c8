import re
from collections import Counter

import pytest

from famml_tools.cli import run
from famml_tools.outputs import file_name
from famml_tools.tournament.plan import read_plan
from famml_tools.tournament.schedule import fixtures
from tests.tournament_fixtures import HOSTILE_NAMES

FILE = """\
game = "sc2"   # or "ut"
matches = 10   # for each pair
[[players]]
name = "learner"
bot = "famml"  # or "builtin", "module:Class", or the folder of a ladder bot
race = "terran"
[[players]]
name = "computer"
bot = "builtin"
race = "zerg"
difficulty = "easy"
"""


def plan_of(*bots, **keys):
    players = [{"name": str(place), "bot": bot} for place, bot in enumerate(bots)]
    return read_plan({"game": "sc2", "players": players, **keys})[0]


def test_a_file_saved_by_notepad_is_read(tmp_path):
    path = tmp_path / "night.toml"
    path.write_text(FILE.replace("zerg", "Zerg"), "utf-8-sig", newline="\r\n")
    plan, folder = read_plan(path)
    assert (plan.name, plan.total, folder) == ("night", 10, tmp_path)
    assert [each.race for each in plan.players] == [["terran"], ["zerg"]]


@pytest.mark.parametrize(
    ("right", "wrong", "told"),
    [
        ("matches =", "matchs =", "matchs: unknown key: did you mean 'matches'?"),
        ("game =", "gaem =", "gaem: unknown key: did you mean 'game'?"),
        ("difficulty", "dificulty", "players[2].dificulty: unknown key: did you mean 'difficulty'"),
        ('"zerg"', '"zreg"', "players[2].race: 'zreg' is not known: did you mean 'zerg'?"),
        ('"easy"', '"veryhrad"', "difficulty: 'veryhrad' is not known: did you mean 'veryhard'?"),
        ('"famml" ', '"faml"', "players[1].bot: 'faml' is not known: did you mean 'famml'?"),
        ('"famml" ', '"mine.py"', "players[1].bot: there is no bot"),
        ('"famml" ', r'"bots\rush"', "players[1].bot: TOML reads \\ in double quotes as an escape"),
        ('"sc2" ', '"sc"', "game: 'sc' is not known: did you mean 'sc2'?"),
        ('"sc2" ', '"ut"', "players[1].race: it means nothing in ut"),
        ("= 10", "= 0", "matches: it should be greater than or equal to 1, not 0"),
        ("= 10", '= "ten"', "matches: it should be a valid integer, not 'ten'"),
        ("= 10", "= 2000000", "matches: a tournament has at most 1,000,000"),
        pytest.param("= 10", "= " + "9" * 5000, "a number of more than 100 digits", id="huge"),
        pytest.param("= 10", "= 0x" + "f" * 5000, "matches: this number has more", id="huge hex"),
        ('race = "terran"', f"options.a = [-{'9' * 101}]", "players[1].options.a[1]: this number"),
        ('"computer"', '"learner"', "players[2].name: two players are named 'learner'"),
        ('name = "learner"', "", "players[1].name: this key is missing"),
        ('race = "terran"', "seed = 3", "players[1].seed: this key belongs at the top"),
        ('race = "terran"', 'style = "rush"', "style: it means nothing for the bot 'famml'"),
        ('"famml" ', '"builtin"', "players: a builtin player cannot play another"),
        ('"easy"', '"easy"\n[test]\nalfa = 0.1', "test.alfa: unknown key: did you mean 'alpha'?"),
        ('"zerg"', "zerg", "is not valid TOML: Invalid value (at line 10, column 8)"),
    ],
)
def test_a_mistake_is_told_by_its_key_before_anything_starts(tmp_path, capsys, right, wrong, told):
    (path := tmp_path / "night.toml").write_text(FILE.replace(right, wrong, 1), "utf-8")
    assert run(["tournament", str(path), "--home", str(tmp_path / "home")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert told in line
    assert "night.toml" in line
    assert not (tmp_path / "home").exists()


def test_a_home_that_starts_with_a_tilde_and_no_users_name_is_a_folder(tmp_path, capsys):
    text = FILE.replace('race = "terran"', 'home = "~no-such-user"', 1)
    (path := tmp_path / "night.toml").write_text(text, "utf-8")
    assert run(["tournament", str(path), "--home", str(tmp_path / "home")]) == 2
    assert f"{tmp_path / '~no-such-user'} holds no memory of sc2" in capsys.readouterr().err


def test_a_bot_named_by_its_file_plays_the_race_that_its_code_names(tmp_path):
    (tmp_path / "rush.py").write_text("class Rush(BotAI): ...\nBot(Race.Zerg, Rush())", "utf-8")
    text = FILE.replace('"famml" ', '"rush.py"').replace('race = "terran"', "")
    (path := tmp_path / "night.toml").write_text(text, "utf-8")
    player = read_plan(path)[0].players[0]
    assert (player.bot, player.race) == ("rush:Rush", ["zerg"])


def test_the_matches_of_a_couple_differ_only_in_their_sides():
    plan = plan_of("famml", "famml", "builtin", maps=["a", "b"], matches=8)
    plan.players[0].race = ["terran", "zerg"]
    couples = {}
    for each in fixtures(plan):
        couples.setdefault(each.couple, []).append(each)
    assert len(couples) == 3 * 4
    for one, other in couples.values():
        assert (one.seed, one.map) == (other.seed, other.map)
        assert (one.players, one.races) == (other.players[::-1], other.races[::-1])
    ours = [one for one, _ in couples.values() if one.players == ["0", "1"]]
    assert len({(each.map, each.races[0]) for each in ours}) == len({e.seed for e in ours}) == 4


def test_a_gauntlet_plays_the_first_against_each_other():
    plan = plan_of("famml", "famml", "famml", "builtin", format="gauntlet", matches=2)
    pairs = Counter("".join(sorted(each.players)) for each in fixtures(plan))
    assert pairs == {"01": 2, "02": 2, "03": 2}


def test_more_matches_leave_the_earlier_ones_as_they_were():
    short, long = (list(fixtures(plan_of("famml", "famml", "builtin", matches=n))) for n in (3, 8))
    assert long[:9] == short


def test_any_name_becomes_one_plain_folder_of_its_own():
    names = [*HOSTILE_NAMES, "x", "X", "con", "..", "日本", "中国"]
    folders = {file_name(name) for name in names}
    assert len(folders) == len(names)
    assert all(re.fullmatch(r"[a-z0-9-]+", each) and each != "con" for each in folders)
