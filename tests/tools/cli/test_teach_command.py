import json
from pathlib import Path

import pytest

from famml_bots.game import games
from famml_bots.sc2 import Sc2Memory
from famml_bots.sc2.knowledge.networks import whole
from famml_core.schema.parsing import split_rule
from famml_tools.cli import run
from replay_store import Store, recall

BARRACKS = "IF minerals >= 700 AND SupplyDepot THEN Barracks"


@pytest.fixture
def famml(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FAMML_HOME", raising=False)

    def call(*arguments, code=0):
        assert run(list(arguments)) == code
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in arguments else out + err

    return call


def test_a_taught_rule_outlives_a_rebuild_is_no_match_and_can_be_forgotten(famml):
    told = famml("teach", BARRACKS.lower(), "--json")
    (id,) = told.pop("episodes")
    assert (told.pop("game"), told["text"], told["engine"]) == ("sc2", BARRACKS, "taught")
    famml("consolidate", "--rebuild")
    assert famml("rules", "--json") == famml("rules", "--engine", "taught", "--json") == [told]
    assert id in famml("rules", "--why", told["id"])
    assert BARRACKS in famml("episodes", "--engine", "taught")
    assert famml("episodes", "show", id).count(BARRACKS) == 2
    assert famml("episodes", "export", "-o", "all.csv", "--json")["events"] == 1
    assert famml("episodes", "--result", "tie", "--json") == []
    assert famml("report", "--json")["matches"] == 0
    assert "THEN Barracks" in Path("report.html").read_text("utf-8")
    famml("episodes", "forget", id)
    assert famml("rules", "--json") == []


def test_it_says_how_to_remove_the_rule(famml):
    removal = famml("teach", BARRACKS).splitlines()[-1].partition("famml ")[2]
    assert famml(*removal.split()) == "Forgot 1 episode.\n"


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["IF minerals >= 700 THEN Baracks"], "the nearest valid word is 'Barracks'"),
        (["IF minerals >= 700 THEN Xyzzy"], "'Xyzzy' is not known"),
        (["IF weapon = Minigun AND distanse <= 300 THEN effectiveness = 1"], "is 'distance'"),
        (["IF distance <= 300 THEN effectiveness = 1"], "names a weapon"),
        (["IF enemy = Mutalisk OR Banshee THEN Thor"], "names one enemy"),
        (["IF Barracks THEN Barracks"], "Barracks cannot need Barracks"),
        (["IF minerals >= 50 AND Pylon THEN Marine"], "Marine cannot need Pylon"),
        (["IF opponent = Bob THEN weapon = Minigun"], "enemy rules sum up what happened"),
        (["IF goal = army THEN Marine AND value = 0.4"], "cannot be taught"),
        (["build more pylons"], "IF ... THEN ..."),
        ([BARRACKS, "--game", "ut"], "is not known"),
        ([BARRACKS, "--game", "sc"], "did you mean 'sc2'"),
    ],
)
def test_a_mistake_is_one_line_and_makes_no_home(famml, arguments, told):
    (line,) = famml("teach", *arguments, code=2).splitlines()
    assert told in line
    assert not Path("famml-home").exists()


def test_every_rule_that_is_printed_can_be_pasted(famml):
    famml("play", "ut", "--matches", "1", "--trials", "4", "--seed", "1")
    printed = famml("rules", "--starter", "--json")
    for name, kinds in ("sc2", ["resource", "tech", "counter"]), ("ut", ["weapon"]):
        memory = games()[name].memory()
        words = memory.words()
        for kind in kinds:
            texts = [rule["text"] for rule in printed if rule["kind"] == kind]
            assert [memory.semantic.parse(text, words).text for text in texts] == texts != []
            assert famml("teach", texts[-1], "--json")["text"] == texts[-1]
    assert "Effectiveness by distance" in famml("rules", "weapon")


def test_a_taught_rule_reaches_a_tournaments_player_through_its_home(famml):
    famml("teach", "IF minerals >= 5000 THEN SCV", "--home", "thrifty")
    Path("night.toml").write_text(
        'game = "sc2"\nengine = "practice"\nmatches = 1\ngame_minutes = 0.6\nplayers = [\n'
        '{name = "taught", bot = "famml", home = "thrifty"}, {name = "plain", bot = "famml"}]',
        "utf-8",
    )
    famml("tournament", "night.toml")

    def workers_ordered(name):
        store = Store(f"famml-home/tournaments/night/players/{name}")
        (id,) = store.paths("sc2", "play")
        return store.read(id)[1]["action"].to_pylist().count("SCV")

    assert workers_ordered("taught") == 0 < workers_ordered("plain")


@pytest.mark.parametrize(
    ("taught", "counts"),
    [
        (["IF minerals <= 900 THEN Barracks"], {"150 <= minerals <= 900", "SupplyDepot"}),
        (["IF minerals >= 200 AND NOT Factory THEN Barracks"], {"SupplyDepot", "NOT Factory"}),
        (["IF Refinery THEN Barracks", BARRACKS], {"Refinery", "SupplyDepot"}),
    ],
)
def test_a_taught_rule_drops_nothing_of_which_it_does_not_speak(famml, taught, counts):
    for text in taught:
        famml("teach", text)
    laid = recall(Store(), Sc2Memory).memory.with_starter().for_match("sc2", "5.0.14")
    price, tech = (laid[kind].retrieve({"action": "Barracks"}) for kind in ("resource", "tech"))
    assert counts <= set(split_rule(whole(price, tech).text)[0])
