"""Reviews of scripted replays and matches, and of real ones."""

import json
from collections import Counter
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from famml_bots.sc2 import Sc2Memory
from famml_bots.sc2.event_table import COLUMNS, event_table
from famml_bots.sc2.recording.events import ORDER
from famml_bots.sc2.replays.game import ReplayGame
from famml_bots.sc2.review.patterns import patterns
from famml_bots.sc2.review.reviewer import Reviewer
from famml_bots.sc2.review.timeline import timeline
from famml_tools.cli import run
from replay_store import Header, Store, prune, update
from replay_store.episodes import read_episode
from replay_store.sc2replay import read_replay
from replay_store.store import as_episode
from tests.bots.sc2.test_remembering import Author, played
from tests.replay_fixtures import born, died, stats
from tests.scripted_games import game, learned, loop, saved
from tests.test_manual import blocks

FORMAT_1 = Path(__file__).parents[2] / "homes" / "format-1"


@pytest.fixture(scope="module")
def reviewer():
    return Reviewer(Sc2Memory().with_starter())


def read(data):
    return ReplayGame.read("a", read_replay(data))


def match(home, totals=lambda second: {}, deaths=(), seen=(), result="defeat", foe="Zerg", **about):
    """Seven minutes of a Terran with 20 workers, who gains two Marines every 10 seconds.

    `totals` changes those at a second. A death is a second, a type and more columns.
    """
    players = [{"name": "Bot", "race": "Terran", "result": result}, {"name": "Foe", "race": foe}]
    header = Header(game="sc2", kind="play", engine="practice", version="1", players=players)
    home_place, tags = {"x": 20, "y": 20}, count(1)
    with (store := Store(home)).record(header, ORDER) as journal:

        def note(second, event, **columns):
            journal.append({"loop": loop(second), "event": event, "player": 1} | columns)

        note(0, "finished", type="CommandCenter", **home_place)
        for second in range(0, 420, 7):
            usual = {"minerals": 100, "gas": 0, "minerals_income": 900, "gas_income": 0}
            usual |= {"worker_count": 20, "army_value": 10 * second, "supply_used": 20}
            note(second, "totals", **usual | {"supply_cap": 31} | totals(second))
        for second, name, more in deaths:
            note(second, "died", **home_place | {"type": name, "unit": next(tags)} | more)
        for second, name in seen:
            note(second, "seen", player=2, type=name, enemy=name, enemy_supply=1)
        id = journal.finish(result=result, seconds=420.0, about=about).id
    return as_episode(store.read(id))


def raid(second, victims, **by):
    return [(second + n, "SCV", by) for n in range(victims)]


def floating(second):
    return {"minerals": 100 + 15 * max(second - 140, 0), "army_value": min(10 * second, 1400)}


def blocked(second):
    return floating(second) | ({"supply_used": 31} if second >= 140 else {})


@pytest.mark.parametrize(
    ("kind", "script", "words"),
    [
        ("rush", {"deaths": raid(185, 11, killer="Zergling", attackers=14)}, "by 14 Zerglings"),
        ("supply_block", {"totals": blocked}, "at 31/31 for 4:3"),
        ("unspent", {"totals": floating}, "left 4,195 minerals and 0 gas unspent"),
        ("detection", {"deaths": raid(300, 9, attackers=0)}, "9 SCVs to attackers that never"),
        (
            "detection",
            {
                "deaths": raid(200, 9, killer="Banshee", attackers=4, undetected=1),
                "totals": floating,
            },
            "9 SCVs to cloaked or burrowed Banshees",
        ),
        ("workers_lost", {"deaths": raid(350, 9, killer="Zergling", attackers=9)}, "9 Zerglings"),
        (
            "workers_lost",
            {"deaths": raid(300, 9, attackers=0), "seen": [(9, "SiegeTank")]},
            "9 SCVs",
        ),
    ],
)
def test_the_first_finding_names_the_cause(tmp_path, reviewer, kind, script, words):
    (review,) = reviewer.review(match(tmp_path, **script))
    assert review["findings"][0]["kind"] == kind and words in review["findings"][0]["text"]


@pytest.mark.parametrize(
    ("second", "killer", "tactics", "kind"),
    [
        (240, "Hellion", {}, "workers_lost"),
        (240, "Oracle", {"all-in": 0.9}, "workers_lost"),
        (160, "Reaper", {"rush": 0.9}, "rush"),
        (300, "Roach", {"all-in": 0.1}, "workers_lost"),
        (300, "Roach", {"all-in": 0.9}, "rush"),
    ],
)
def test_harassment_is_no_rush(tmp_path, reviewer, second, killer, tactics, kind):
    deaths = raid(second, 12, killer=killer, attackers=5)
    (review,) = reviewer.review(match(tmp_path, deaths=deaths, tactics=tactics))
    assert [each["kind"] for each in review["findings"]] == [kind]


def test_a_rush_does_not_count_the_next_wave(tmp_path, reviewer):
    by = {"killer": "Zergling", "attackers": 8}
    deaths = raid(150, 9, **by) + raid(205, 6, **by)
    first, later = reviewer.review(match(tmp_path, deaths=deaths))[0]["findings"]
    assert (first["kind"], later["kind"]) == ("rush", "workers_lost")
    assert "lost 9 SCVs" in first["text"] and "lost 6 SCVs" in later["text"]


@pytest.mark.parametrize(("seen", "race"), [([], "Random"), ([(90, "Probe")], "Protoss")])
def test_a_random_enemy_has_the_race_that_it_showed(tmp_path, reviewer, seen, race):
    (review,) = reviewer.review(match(tmp_path, seen=seen, foe="Random"))
    assert review["versus"] == [{"name": "Foe", "race": race}]


def test_a_clean_match_has_no_finding_and_says_what_the_bot_could_not_see(tmp_path, reviewer):
    (review,) = reviewer.review(match(tmp_path, seen=[(100, "Zergling")]))
    assert review["findings"] == []
    assert "any enemy building" in review["unseen"]
    assert "anything new of the enemy from 1:40 to 7:00" in review["unseen"]
    assert "what the bot could see" in review["notes"][0]


def test_deaths_far_apart_in_place_or_time_are_separate_fights(tmp_path, reviewer):
    far = raid(101, 4, player=2, x=120, y=90)
    (review,) = reviewer.review(match(tmp_path, deaths=raid(100, 3) + far + raid(200, 5)))
    told = [(f["start"], f["x"], f["lost"], f["killed_value"]) for f in review["fights"]]
    assert told == [(100, 20, {"SCV": 3}, 0), (101, 120, {}, 200), (200, 20, {"SCV": 5}, 0)]


def test_a_matchs_chance_falls_with_its_losses_and_not_before(tmp_path, reviewer):
    def after(second):
        return {"worker_count": 20 if second < 210 else 9}

    (calm,) = reviewer.review(match(tmp_path))
    (raided,) = reviewer.review(match(tmp_path, after, raid(200, 11)))
    assert calm["chance"][:40] == raided["chance"][:40]
    assert raided["chance"][45][1] < calm["chance"][45][1] - 0.2


def test_many_games_say_what_the_losses_share(tmp_path, reviewer):
    games = [match(tmp_path, blocked) for _ in range(3)] + [match(tmp_path)]
    games += [match(tmp_path, result="victory") for _ in range(2)]
    reviews = [review for each in games for review in reviewer.review(each)]
    found = patterns(reviews)
    assert (found["losses"], found["wins"]) == (4, 2)
    assert [(f["kind"], f["losses"], f["wins"]) for f in found["shared"]] == [
        ("supply_block", 3, 0)
    ]
    assert patterns(reviews[3:])["notes"] == ["It takes 2 losses to say what they share."]


def test_a_replay_blames_detection_only_while_there_is_none(reviewer):
    def first(*more):
        slain = [born(1, 100 + n, "Marine", 1) for n in range(8)]
        slain += [died(loop(400 + n), 100 + n, killer_player=2, killer=99) for n in range(8)]
        data = game(more=[born(loop(380), 99, "DarkTemplar", 2), *slain, *more], won=False)
        return reviewer.review(read(data))[0]["findings"][0]["kind"]

    assert first() == "detection"
    assert first(born(loop(390), 98, "Raven", 1)) == "fight"


def test_mules_make_up_for_a_terrans_fewer_workers(shared, reviewer):
    """Clem has MULEs and 36 SCVs to 53 Drones. SHIN's all-in has 11 Drones to 19."""

    def short_of_workers(id):
        reviews = reviewer.review(read((shared / f"recent-replays/{id}.SC2Replay").read_bytes()))
        return [r["name"] for r in reviews for f in r["findings"] if f["kind"] == "few_workers"]

    assert short_of_workers("5dac8b16d38b") == []
    assert short_of_workers("0bc2eba1cbf5") == ["SHIN"]


def test_a_replay_that_names_no_killers_says_what_it_cannot_show(reviewer):
    def notes(**by):
        slain = [born(1, 99, "Zealot", 2), born(1, 100, "Marine", 1)]
        data = game(more=[*slain, died(loop(200), 100, killer_player=2, **by)])
        return " ".join(reviewer.review(read(data))[0]["notes"])

    assert "cannot show a rush" in notes() and "cannot show a rush" not in notes(killer=99)


def test_the_chance_is_learned_from_a_homes_replays(tmp_path):
    """In these games the side with the larger army loses, as the starter would never say."""

    def armed(won):
        army = [stats(at, 1 + won, current={"army": (3000, 0)}) for at in range(0, 13600, 160)]
        return game(won=won, more=army)

    blank, *_ = Reviewer(Sc2Memory()).review(read(armed(True)))
    assert blank["chance"] == [] and "needs 5 one-on-one replays" in blank["notes"][0]
    home = learned(tmp_path, [armed(True), armed(False)] * 4)
    winner, loser = Reviewer(home).review(read(armed(True)))
    assert winner["chance"][60][1] > 0.8 > 0.2 > loser["chance"][60][1]


def test_a_real_games_chance_rests_on_nothing_later(shared, reviewer):
    whole = read(min((shared / "replays" / "tournament").iterdir()).read_bytes())
    ours, theirs = reviewer.review(whole)
    cut = replace(whole.until(300), about=whole.about | {"seconds": 300})
    assert reviewer.review(cut)[0]["chance"][:60] == ours["chance"][:60]
    assert np.add(ours["chance"], theirs["chance"])[:, 1] == pytest.approx(1, abs=0.002)
    assert np.diff(ours["chance"], axis=0)[:, 0].max() <= 15
    assert ours["chance"][-1][0] == pytest.approx(whole.seconds, abs=1)


def test_a_real_games_deaths_are_worth_what_its_own_totals_say(shared, reviewer):
    for path in sorted((shared / "replays" / "tournament").iterdir())[:5]:
        replay = read(path.read_bytes())
        for review in reviewer.review(replay):
            rows = replay.table.filter(np.asarray(replay.table["player"]) == review["player"])
            names = [name for name in rows.column_names if "_lost_" in name or "_fire_" in name]
            lost = sum(rows[name].drop_null()[-1].as_py() for name in names)
            assert 0.6 * lost - 500 < sum(f["lost_value"] for f in review["fights"]) < 1.15 * lost


def test_a_match_and_a_replay_give_the_same_events(tmp_path):
    bot = played(Author(tmp_path, seconds=90))
    (episode,) = Store(tmp_path).playback()
    replay = read(game([("Barracks", 40, 86)], [("Marine", 120)], [(("Zealot", 2), ("Marine", 1))]))
    tables = event_table(episode), event_table(replay, Sc2Memory().with_starter().orders)
    assert tables[0].schema == tables[1].schema == COLUMNS
    ours, theirs = (table.to_pylist() for table in tables)
    assert {row["event"] for row in theirs} == {"ordered", "finished", "died", "seen", "totals"}
    barracks = [(row["event"], round(row["second"])) for row in theirs if row["type"] == "Barracks"]
    assert barracks == [("ordered", 40), ("seen", 40), ("finished", 86)]

    scvs = Counter(row["event"] for row in ours if row["type"] == "SCV" and row["player"] == 1)
    assert scvs["finished"] - scvs["died"] == bot.supply_workers == ours[-1]["workers"]
    assert scvs["ordered"] - (scvs["finished"] - 12) == len(bot.townhalls.first.orders)
    assert all(row["x"] for row in ours if row["event"] != "totals")


def test_the_archive_keeps_what_memory_learns_from_and_no_more(tmp_path):
    played(Author(tmp_path, seconds=60))
    before = update(store := Store(tmp_path), Sc2Memory).memory.rules()
    prune(store, Sc2Memory, keep=0)
    ((_, [(_, events)]),) = store.archived()
    assert set(events["event"].to_pylist()) <= {"opening", "order", "seen", "note"}
    assert before and update(store, Sc2Memory, rebuild=True).memory.rules() == before


def test_the_manuals_example_reviews_a_homes_matches(tmp_path, monkeypatch):
    monkeypatch.setenv("FAMML_HOME", str(tmp_path))
    match(tmp_path, blocked)
    exec(blocks("reference/reviews.md", "python")[0], names := {})
    assert names["reviews"][0]["findings"][0]["kind"] == "supply_block"


def test_a_taught_rule_is_refused_and_rows_that_say_too_little_are_passed_over(tmp_path, capsys):
    odd = match(tmp_path, deaths=[(9, None, {}), (9, "SCV", {"y": None})] * 3).id
    (rule,) = Sc2Memory().teach(Store(tmp_path), "IF minerals >= 50 THEN Marine").episodes
    assert run(["review", odd, rule, "--home", str(tmp_path), "--json"]) == 1
    out, errors = capsys.readouterr()
    assert [each["fights"] for each in json.loads(out)] == [[]] and "no game" in errors


def test_a_match_that_broke_off_at_its_start_is_not_taken_for_an_old_one(tmp_path, capsys):
    players = [{"name": "Bot", "race": "Terran"}, {"name": "Foe", "race": "Zerg"}]
    header = Header(game="sc2", kind="play", engine="practice", version="1", players=players)
    with Store(tmp_path).record(header, ORDER) as journal:
        journal.append({"loop": 0, "event": "note"})
        id = journal.finish().id
    assert [run([each, id, "--home", str(tmp_path)]) for each in ("review", "build-order")] == [
        0,
        0,
    ]
    said = "".join(capsys.readouterr())
    assert "broke off before" in said and "earlier famml" not in said


def test_a_match_of_format_1_says_what_it_lacks(reviewer):
    old = as_episode(read_episode(min(FORMAT_1.glob("episodes/sc2/play/*.parquet"))))
    (review,) = reviewer.review(old)
    assert review["chance"] == review["findings"] == [] and "no deaths" in review["notes"][0]
    assert review["choices"][0]["decision"] == "opening"
    assert {"ordered", "seen"} < {line.event for line in timeline(old)}


def test_the_command_reviews_users_files_in_an_empty_home(shared, tmp_path, capsys):
    folder, home = shared / "replays" / "varied", tmp_path / "home"
    assert run(["review", str(folder), "--home", str(home), "--json"]) == 1
    out, errors = capsys.readouterr()
    assert errors.count("too old") == 6 and not home.exists()
    reviews = json.loads(out)
    assert len({each["path"] for each in reviews}) == 48
    assert all(each["chance"] or each["notes"] for each in reviews)
    teams = [each for each in reviews if "071d0b389135" in each["path"]]
    assert [each["chance"][-1][1] > 0.9 for each in teams] == [True, True, False, False]


def test_the_command_picks_a_player_and_names_those_that_there_are(tmp_path, capsys):
    paths = saved(tmp_path / "in", [game(minerals=3000, won=False)] * 2 + [game()])
    command = ["review", "--home", str(tmp_path / "home")]
    assert run([*command, str(paths[0]), "--player", "ADA"]) == 0
    out = capsys.readouterr().out
    assert "left 3,000 minerals" in out and "Bob (Protoss) v" not in out
    assert run([*command, str(tmp_path / "in"), "--player", "ada"]) == 0
    assert "money lay unspent      2 of 2  0 of 1" in capsys.readouterr().out
    assert run([*command, str(paths[0]), "--player", "Eve"]) == 1
    assert "Ada, Bob" in capsys.readouterr().err
