"""`famml import`, `consolidate`, `rules`, `predict` and `starter`."""

import json
import zlib
from collections import defaultdict

import pytest

from famml_bots.gamebots.knowledge.events import FIGHT
from famml_bots.sc2 import Sc2Memory, starter
from famml_bots.sc2.roster import ROSTERS
from famml_tools.cli import run
from famml_tools.cli.times import seconds
from replay_store import Header, Store, recall
from replay_store.snapshots import read_snapshot
from tests.replay_fixtures import born
from tests.scripted_games import game, saved

GROUND = [("Barracks", 40, 86), ("Factory", 130, 173)]
AIR = [*GROUND, ("Starport", 180, 216)]


@pytest.fixture
def famml(tmp_path, capsys):
    def call(*arguments, code=0, home=tmp_path / "home", text=False):
        given = [*map(str, arguments), "--home", str(home), *([] if text else ["--json"])]
        assert run(given) == code
        out, call.errors = capsys.readouterr()
        return out if text or not out else json.loads(out)

    return call


@pytest.fixture
def schooled(tmp_path, famml):
    """A home in which a Starport means a Banshee; gives the files of those games."""
    air = saved(tmp_path / "air", [game(AIR, [("Banshee", 300)], name="Zeratul")] * 6)
    famml("import", *air, *saved(tmp_path / "ground", [game(GROUND, [("Marauder", 300)])] * 6))
    return air


def test_replays_become_rules_that_name_their_episodes(tmp_path, famml, make_replay):
    (path,) = saved(tmp_path / "in", [make_replay()])
    assert famml("import", path) == {"imported": 1, "duplicates": 0, "refused": []}
    assert famml("rules") == [] and "run famml consolidate" in famml.errors
    assert famml("rules", text=True) == "" and len(famml.errors.splitlines()) == 1
    assert famml("consolidate")["episodes"] == 1
    assert famml("consolidate")["episodes"] == 0
    rule = next(r for r in famml("rules", "RESOURCE") if r["then"] == {"action": "Starport"})
    assert rule["if"] == {"minerals": [150, None], "gas": [100, None]}
    assert famml("rules", "--why", rule["id"])[0]["episodes"] == list(
        Store(tmp_path / "home").paths()
    )
    assert famml("rules", "--version", "4.10") == []
    before = famml("rules")
    assert famml("consolidate", "--rebuild")["episodes"] == 1 and famml("rules") == before


def test_a_refused_file_fails_the_import_after_the_rest(tmp_path, famml, make_replay):
    paths = saved(tmp_path / "in", [b"not a replay", make_replay()])
    outcome = famml("import", tmp_path / "in", code=1)
    assert (outcome["imported"], outcome["refused"][0]["path"]) == (1, str(paths[0]))


def test_the_starter_is_listed_only_when_asked_for(famml):
    assert famml("rules") == []
    rules = famml("rules", "--starter")
    assert {rule["kind"] for rule in rules} >= {"resource", "tech", "counter", "opening"}
    assert "None of the episodes" in famml("rules", "--starter", "--why", rules[0]["id"], text=True)
    famml("rules", "sorcery", code=2)
    famml("rules", "--why", "nothing", code=1)


def test_predict_follows_the_games_that_began_alike(tmp_path, famml, schooled):
    asked = saved(tmp_path / "asked", [game(AIR, name="Cy"), game(GROUND, name="Cy")])
    air, _, ground, protoss = famml("predict", *asked, "--blank")
    assert (air["path"], air["player"], protoss["race"]) == (str(asked[0]), 1, "Protoss")
    assert air["units"]["Banshee"] > 0.8 > 0.2 > ground["units"]["Banshee"]
    headers = Store(tmp_path / "home").headers(air["resembles"])
    assert [header.players[0]["name"] for header in headers] == ["Zeratul"] * 3
    early = famml("predict", asked[0], "--blank", "--at", "4m", "--until", "4:30")
    assert early[0]["units"]["Banshee"] < 0.05
    assert "Banshee" in famml("predict", asked[0], text=True)


def test_predict_reads_nothing_after_at(tmp_path, famml, schooled):
    later = [("Armory", 240.1, 280), ("FusionCore", 241, 290)]
    futures = [
        game([("Barracks", 40, 86), ("Starport", 230, 266)], seconds=240),
        game([("Barracks", 40, 86), ("Starport", 230, 400), *later], [("Thor", 240.1)], won=False),
    ]
    cut, _, whole, _ = famml("predict", *saved(tmp_path / "asked", futures))
    assert (cut["units"], cut["resembles"]) == (whole["units"], whole["resembles"])


def test_a_replay_in_the_home_is_not_its_own_evidence(tmp_path, famml, schooled):
    odd = [("Barracks", 33, 79), ("Armory", 200, 246)]
    own, copy = saved(tmp_path / "own", [game(odd, [("Thor", 400)]), game(odd, seconds=240)])
    before = famml("predict", own, copy, "--blank")
    famml("import", own)
    assert famml("predict", own, copy, "--blank") == before
    assert before[0]["units"]["Thor"] < 0.01


def test_a_hallucination_is_not_a_unit_made(tmp_path, famml):
    feint = born(7000, 9, "Phoenix", 2, ability="HallucinationPhoenix")
    first, *others = saved(tmp_path / "in", [game(more=[feint])] * 8)
    famml("import", *others)
    chances = [famml("predict", first, "--blank", *flag)[1]["units"] for flag in ([], ["--real"])]
    assert chances[0] == chances[1] and chances[0]["Phoenix"] < 0.01


def test_predict_says_why_it_cannot(tmp_path, famml):
    good, bad = saved(tmp_path / "in", [game(AIR), b"not a replay"])
    assert famml("predict", good, "--blank", code=1) == [] and "--blank" in famml.errors
    assert len(famml("predict", bad, good, code=1)) == 2 and str(bad) in famml.errors
    for times in ["--at", "soon"], ["--at", "4"], ["--at", "4:75"], ["--until", "3:00"]:
        famml("predict", good, *times, code=2)
        assert famml.errors.count("\n") == 1 and times[0] in famml.errors


@pytest.mark.parametrize(
    "text", ["4:30", "04:30", "0:04:30", "4m30s", "4 min 30 sec", "4.5M", "4,5min", "270", "4m30"]
)
def test_times_are_read_as_people_type_them(text):
    assert seconds("--at", text) == 270


def test_a_starter_holds_the_rules_but_names_no_game_or_player(tmp_path, famml, schooled):
    output = tmp_path / "new.arrow"
    assert famml("starter", "-o", output)["episodes"] == 12
    snapshot = read_snapshot(output)
    text = json.dumps(snapshot, default=lambda array: None)
    assert not any(
        word in text for word in (*Store(tmp_path / "home").paths(), "Zeratul", "Replay")
    )
    assert str(zlib.crc32(b"zeratul")) not in text
    memory = Sc2Memory()
    memory.restore(snapshot["memory"])
    assert [each.games for each in memory.openings("Terran", "Protoss")] == [6, 6]
    famml("starter", home=tmp_path / "empty", code=1)
    assert starter.PATH.stat().st_size < 4_500_000


def prerequisites(shared):
    """For each type, who makes it and what that order requires, by the game's own tech tree."""
    tree = json.loads((shared / "sc2" / "techtree.json").read_bytes())
    names = {unit["id"]: unit["name"] for unit in tree["Unit"]}
    targets = {ability["id"]: ability["target"] for ability in tree["Ability"]}
    direct = defaultdict(set)
    for unit in tree["Unit"]:
        for order in unit["abilities"]:
            target = targets[order["ability"]]
            made = isinstance(target, dict) and next(iter(target.values())).get("produces")
            required = (item for each in order.get("requirements", ()) for item in each.items())
            direct[names.get(made)] |= {names[id] for kind, id in required if kind != "upgrade"}
            direct[names.get(made)].add(unit["name"])
    return direct


def test_tournament_games_give_the_prices_and_tech_tree_of_the_game(
    tmp_path, shared, famml, capsys
):
    folder = shared / "replays" / "tournament"
    assert famml("import", folder)["imported"] == 400
    assert famml("consolidate")["episodes"] == 400
    prices = {rule["then"]["action"]: rule["if"] for rule in famml("rules", "resource")}
    minerals = [
        prices[name]["minerals"][0] for name in ("OrbitalCommand", "SpawningPool", "Marine")
    ]
    assert minerals == [150, 200, 50]

    direct, rules = prerequisites(shared), famml("rules", "tech")
    found = {(rule["then"]["action"], name) for rule in rules for name in rule["if"]}
    beyond = set()
    for name, needed in found:
        chain = [name]
        for each in chain:
            chain += direct[each].difference(chain)
        beyond |= set() if needed in chain else {(name, needed)}
    # The file asks only for a Lair here. The game's own `ResponseData` names the Den.
    assert beyond <= {("LurkerDenMP", "HydraliskDen")}
    structures = {"TechLab", *(name for each in ROSTERS.values() for name in each.structures)}
    names = (name for roster in ROSTERS.values() for name in roster.names)
    listed = {(name, needed) for name in names for needed in direct[name] & structures}
    assert len(found & listed) > 0.75 * len(listed)

    answers = famml("predict", folder / "00184b6ff200.SC2Replay")
    assert all("00184b6ff2001ddd" not in each["resembles"] for each in answers)
    # The starter has these games among its own, and each counts once.
    shipped, home = Sc2Memory().with_starter(), recall(Store(tmp_path / "home"), Sc2Memory).memory
    both, alone = (
        len(m._model("Zerg", 12).of("Terran").past) for m in (home.with_starter(), shipped)
    )
    assert both == pytest.approx(alone, rel=0.01)
    with capsys.disabled():
        print(f" tech rules hold {len(found & listed)} of {len(listed)} prerequisites ", end="")


def test_a_replay_is_exported_as_csv(tmp_path, famml, make_replay):
    famml("import", *saved(tmp_path / "in", [make_replay()]))
    events = famml("episodes", "export", "-o", tmp_path / "all.csv")["events"]
    text = (tmp_path / "all.csv").read_text(encoding="utf-8")
    assert len(text.splitlines()) == events + 1 and '"Starport"' in text


def test_a_wrong_filter_or_output_is_bad_usage(tmp_path, famml):
    assert famml("episodes", "--engine", "UT2004") == famml("rules", "--engine", "doom") == []
    for *arguments, cause in [
        ("list", "--engine", "quake", "practice, sc2, replay, doom, ut2004, taught"),
        ("list", "--matchup", "terran", "such as TvZ"),
        ("export", "-o", tmp_path / "all.xls", ".parquet, .csv"),
        ("export", "-o", tmp_path / "none" / "all.csv", "there is no folder"),
    ]:
        famml("episodes", *arguments, code=2)
        assert cause in famml.errors


def test_rules_name_the_command_that_unlearns_a_lost_episode(tmp_path, famml, make_replay):
    famml("import", *saved(tmp_path / "in", [make_replay()]))
    famml("consolidate")
    next(tmp_path.glob("home/episodes/*/*/*")).unlink()
    assert famml("rules") and "consolidate --rebuild" in famml.errors
    famml("consolidate", "--rebuild")
    assert (famml("rules"), famml.errors) == ([], "")


def test_a_release_takes_in_its_patches_in_every_game(tmp_path, famml):
    store = Store(tmp_path / "home")
    with store.record(Header(game="ut", kind="play", engine="doom", version="1.3.3"), FIGHT) as log:
        hit = {"firing": 1, "damage": 10, "harm": 0, "kills": 0}
        log.append({"second": 1, "weapon": "Pistol", "distance": 100, **hit})
    famml("consolidate")
    assert {rule["if"]["weapon"] for rule in famml("rules", "--version", "1.3")} == {"Pistol"}
    assert famml("rules", "--version", "1.30") == []
