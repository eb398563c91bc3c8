"""Levels and free-for-all from the command line, and how a deathmatch is reviewed."""

import shutil
from pathlib import Path

import pytest

from famml_bots.gamebots.review.record import FragLog
from famml_tools.tournament import run_tournament
from tests.bots.gamebots.test_gamebots_client import KILL, ME, RIVAL, batch, hit, joined, wire
from tests.tools.cli.test_deathmatch_commands import famml  # noqa: F401

# ruff: noqa: F811


def frags(*texts):
    session, log, rows = joined(), FragLog("famml"), []
    for text in texts:
        session.receive(wire(text))
        rows += log.read(session.world)
        session.world.events = []
    return rows


def test_a_kill_out_of_sight_has_the_weapon_of_the_last_hit_and_the_place_last_seen():
    (row,) = frags(batch(1), hit(20, "DamTypeShockBall") + KILL)
    assert row == {
        **{"killer": "famml", "victim": "{clan", "cause": "ShockRifle alt"},
        **{"place_x": 0, "place_y": 700, "apart": 700},
    }


def test_what_the_wire_does_not_show_of_a_death_is_left_out():
    other = f"JOIN {{Id X}} {{Name famml}}\nKIL {{Id X}} {{Killer {RIVAL}}}\n"
    fall = f"KIL {{Id {ME}}}\nDIE {{Killer None}} {{DamageType Engine.Fell}}\n"
    assert frags(batch(1), other, fall) == [
        {"killer": "{clan", "victim": "famml (2)", "cause": None},
        {"killer": "famml", "victim": "famml", "cause": "a fall", "place_x": 0, "place_y": 0},
    ]


def test_a_free_for_all_on_a_level_is_told_with_its_scores_frags_and_map(famml):
    options = "--map foundry --opponents 3 --matches 1 --trials 5 --seed 1 --json"
    (match,) = famml("play", "ut", *options.split())["matches"]
    (story,) = famml("review", match["id"], "--json")
    assert story["map"] == "DM-Foundry"
    assert all(story[key] == match[key] for key in ("kills", "deaths", "result"))
    ours, *theirs = (course[-1][1] for course in story["scores"].values())
    assert len(theirs) == 3 and (ours > max(theirs)) == (story["result"] == "victory")
    assert {height for _, _, height in story["ground"]} >= {0, 300}
    squares = {(x // 200, y // 200) for x, y, _ in story["ground"]}
    deaths = [each for each in story["frags"] if each["victim"] == "MemBot"]
    assert all(f["weapon"] and (f["x"] // 200, f["y"] // 200) in squares for f in deaths)
    text = famml("review", match["id"])
    assert "Map (" in text and all(each["text"] in text for each in story["frags"])


def test_a_match_of_the_last_release_is_told_as_far_as_it_can_be(famml, tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "homes/format-1", tmp_path, dirs_exist_ok=True)
    (story,) = famml("review", "20270102-045155", "--json")
    assert (story["kills"], story["deaths"], story["ground"]) == (16, 9, [])
    assert all(f["weapon"] and f["distance"] for f in story["frags"] if f["killer"] == "MemBot")
    assert "An earlier famml" in famml("review", "20270102-045155")


def test_a_tournament_takes_turns_among_levels(tmp_path):
    players = [{"name": "ours", "bot": "advancebot"}, {"name": "theirs", "bot": "builtin"}]
    plan = {"game": "ut", "matches": 4, "trials": 2, "extras": 2, "players": players}
    played = run_tournament(plan | {"maps": ["tower", "DM-Ravine"]}, home=tmp_path, workers=1)
    assert {each.map for each in played.matches} == {"DM-Tower", "DM-Ravine"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--map Raveen", "did you mean 'Ravine'"),
        ("--map Tower --engine doom", "Doom has only"),
        ("--map Tower --server 127.0.0.1:1", "a server that famml starts"),
    ],
)
def test_a_level_that_cannot_be_played_is_refused(famml, options, words):
    assert words in famml("play", "ut", *options.split(), code=2)
