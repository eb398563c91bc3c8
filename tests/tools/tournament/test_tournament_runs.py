"""Whole tournaments of short deathmatches, in real processes."""

import csv
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from famml_tools.cli import run
from famml_tools.errors import Failure, Usage
from famml_tools.live.watching import watch
from famml_tools.tournament import run_tournament
from famml_tools.tournament.folder import Folder
from replay_store import Store
from tests.tournament_fixtures import HOSTILE_NAMES, eventually, free_port, gone

BOTS = '''
import asyncio, os, pathlib, subprocess, sys, time
from famml_bots.gamebots import AdvanceBot, MemBot
from famml_tools.arenas.ut import Practice

class Raises(AdvanceBot):
    def step(self):
        print("my last words")
        1 / 0

class Dies(AdvanceBot):
    def step(self):
        game = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
        pathlib.Path(f"{game.pid}.started").touch()
        os._exit(7)

class Litters(AdvanceBot):
    def begin(self, client):
        super().begin(client)
        assert not hasattr(os, "litter") and "LITTER" not in os.environ
        os.litter = os.environ["LITTER"] = "left behind"

class Spins(AdvanceBot):
    def step(self):
        while True:
            pass

class Sleeps:
    async def play(self, client):
        async for world in client:
            await asyncio.Event().wait()

class Idle:
    async def play(self, client):
        async for world in client:
            pass

class BreaksEngine(AdvanceBot):
    """Stands in for an engine that fails, so many times. The rehearsal is one."""
    def __init__(self, home, memory, times):
        super().__init__(seed=0)
        with open("faults", "a") as faults:
            if faults.tell() < times:
                faults.write("x")
                Practice.advance = lambda self: 1 / 0

class Stalls(MemBot):
    """Once `trap` exists, one match takes it away and then never ends."""
    def begin(self, client):
        super().begin(client)
        trap = pathlib.Path(TRAP)
        if trap.exists():
            trap.write_text(str(os.getpid()))
            trap.rename(trap.with_name("caught"))
            time.sleep(600)
'''
FROZEN = """
game = "ut"
matches = 4
trials = 4
seed = 5
players = [
    {name = "ours", bot = "some_bots:Stalls", memory = "frozen", home = "trained"},
    {name = "plain", bot = "rlbot", memory = "blank"},
    {name = "computer", bot = "builtin", difficulty = "hard"},
]
"""


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    """A folder with some bots, a trained home and a tournament's file."""
    folder = tmp_path_factory.mktemp("bots")
    source = f"TRAP = {str(folder / 'trap')!r}\n{BOTS}"
    (folder / "some_bots.py").write_text(source, "utf-8")
    (folder / "frozen.toml").write_text(FROZEN, "utf-8")
    training = ["--matches", "1", "--trials", "6", "--seed", "1", "--home", str(folder / "trained")]
    assert run(["play", "ut", *training]) == 0
    return folder


@pytest.fixture
def play(place, tmp_path, monkeypatch):
    monkeypatch.chdir(place)
    (place / "faults").unlink(missing_ok=True)

    def play(players, options=None, **keys):
        listed = [
            {"name": name} | ({"bot": bot} if isinstance(bot, str) else bot)
            for name, bot in players.items()
        ]
        plan = {"game": "ut", "trials": 2, "matches": 2, "players": listed, **keys}
        return run_tournament(plan, home=tmp_path, **options or {})

    return play


@pytest.fixture(scope="module")
def undisturbed(place):
    return run_tournament(place / "frozen.toml", home=place / "undisturbed")


def story(results):
    return [(m.number, m.players, m.winner, m.timeline, m.game_seconds) for m in results.matches]


def catch(place):
    """The process of the next match of `Stalls`, which will never end by itself."""
    (place / "caught").unlink(missing_ok=True)
    (place / "trap").touch()
    eventually((place / "caught").exists)
    return psutil.Process(int((place / "caught").read_text("utf-8")))


def test_a_bot_that_crashes_or_hangs_forfeits_and_its_log_is_kept(play, place, tmp_path):
    faulty = {name: f"some_bots:{name}" for name in ("Raises", "Dies", "Spins", "Sleeps")}
    players = {"sound": "advancebot"} | faulty
    results = play(players, {"workers": 2}, format="gauntlet", step_seconds=1.5)
    best, *rest = results.standings
    assert (best.name, best.wins, best.forfeits) == ("sound", 8, 0)
    assert [each.forfeits for each in rest] == [2, 2, 2, 2]
    lost = {each.players[0]: each for each in results.matches}
    assert lost["Raises"].reason == "crashed with ZeroDivisionError: division by zero"
    assert lost["Dies"].reason == "crashed its process with code 7"
    assert lost["Spins"].reason == lost["Sleeps"].reason == "hung for 1.5 s"
    folder = tmp_path / "tournaments" / "tournament"
    assert "my last words" in (folder / lost["Raises"].log).read_text("utf-8")
    for match in results.matches:  # In either seat, and so in either of a match's processes.
        (name,) = set(match.players) - {"sound"}
        assert match.reason == lost[name].reason
        if name == "Spins":
            assert "some_bots.py" in (folder / match.log).read_text("utf-8")
    started = [int(each.stem) for each in place.glob("*.started")]
    assert len(started) >= 2
    eventually(lambda: all(map(gone, started)), 10)


def test_what_a_bot_leaves_in_its_process_reaches_no_other_match(play):
    players = {"ours": "advancebot", "litters": "some_bots:Litters", "ai": "builtin"}
    results = play(players, trials=1)
    assert [each.status for each in results.matches] == ["played"] * 6


def test_matches_of_fammls_own_bots_start_no_new_process(play):
    def note(line):
        seen.append({each.pid for each in psutil.Process().children(recursive=True)})

    seen = []
    play({"ours": "advancebot", "ai": "builtin"}, {"tell": note}, trials=1, matches=3)
    assert seen[-3] == seen[-2] == seen[-1]


def test_a_fault_of_the_engine_is_retried_and_is_nobodys_loss(play):
    told = []
    players = {"ours": {"bot": "some_bots:BreaksEngine", "options": {"times": 5}}, "ai": "builtin"}
    results = play(players, {"tell": told.append})
    assert sum("will be played again" in line for line in told) == 3
    assert ([m.number for m in results.void], [m.number for m in results.matches]) == ([1], [2])
    assert sum(each.losses + each.ties / 2 for each in results.standings) == 1
    again = play(players)
    assert (len(again.void), len(again.matches)) == (0, 2)


def test_a_server_that_is_down_stops_the_tournament(play, monkeypatch):
    monkeypatch.setattr("famml_tools.tournament.runner.ATTEMPTS", 1)
    with pytest.raises(Failure, match=r"void: .*cannot play on 127\.0\.0\.1"):
        play({"ours": "famml", "ai": "builtin"}, server=f"127.0.0.1:{free_port()}")


def test_two_bots_play_on_a_server_that_is_running(play):
    port = free_port()
    serve = ["serve", "ut", "--port", str(port), "--control-port", "0", "--opponents", "0"]
    command = [sys.executable, "-m", "famml_tools", *serve, "--players", "2", "--seed", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as server:
        try:
            server.stderr.readline()
            results = play(
                {"idle": "some_bots:Idle", "ours": "advancebot"}, server=f"127.0.0.1:{port}"
            )
        finally:
            server.kill()
    assert [(each.name, each.wins) for each in results.standings] == [("ours", 2), ("idle", 0)]
    assert [max(m.timeline, key=len) for m in results.matches] == [[0, -1, -2], [0, 1, 2]]


def test_a_class_that_is_not_there_is_reported_before_any_match(play, tmp_path):
    with pytest.raises(Usage, match=r"players\[2\]\.bot: .*did you mean 'some_bots:Idle'"):
        play({"ours": "famml", "other": "some_bots:Idel"})
    assert not Folder.all(Store(tmp_path))


def test_a_comparison_trains_then_freezes_and_stops_once_it_is_decided(play, tmp_path):
    players, test = {"new": "membot", "old": "some_bots:Idle"}, {"elo": 200, "training": 2}
    results = play(players, {"workers": 2}, matches=100, trials=1, test=test)
    # Each couple that is won adds log(0.76 / 0.5) to the evidence, and log(20) is needed.
    assert (results.test["verdict"], results.test["matches"]) == ("stronger", 16)
    assert results.standings[0].wins == 16
    assert len(results.records) <= 2 + 16 + 4
    assert results.learners == {"new": [1, 1]}
    assert len(Store(tmp_path / "tournaments/tournament/players/new").paths()) == 2


def test_names_stay_text_in_paths_tables_and_topics(play, tmp_path, broker):
    players = dict(zip(HOSTILE_NAMES, ["membot", "membot", "rlbot", "membot"], strict=True))
    results = play(players, {"mqtt": broker.url}, name="../#", matches=1, format="gauntlet")
    (folder,) = Folder.all(Store(tmp_path))
    assert len(list(folder.path.glob("players/*/memory/ut.arrow"))) == 4
    assert len(list(tmp_path.rglob("ut.arrow"))) == 4
    with (folder.path / "standings.csv").open(encoding="utf-8") as file:
        names = {row["name"] for row in csv.DictReader(file)}
    assert names == {*HOSTILE_NAMES, "'=1+1"} - {"=1+1"}

    messages = {each["topic"]: each for each in watch(broker.url, print, seconds=1.5)}
    assert messages["results/..%2F%23/match-2"]["players"] == [HOSTILE_NAMES[0], "a/#"]
    assert messages["standings/..%2F%23"]["standings"] == results.to_json()["standings"]
    assert {each["bot"] for each in messages.values() if "if" in each} == {*HOSTILE_NAMES}
    assert {topic.count("/") for topic in messages if topic.startswith("rules/")} == {3}


def test_a_frozen_player_keeps_the_memory_that_it_came_with(place, undisturbed):
    kept = place / "undisturbed/tournaments/frozen/players/ours/memory/ut.arrow"
    assert kept.read_bytes() == (place / "trained/memory/ut.arrow").read_bytes()
    assert len({each.game_seconds for each in undisturbed.matches}) > 6  # No couple is one match.
    assert not undisturbed.learners


def test_a_killed_tournament_goes_on_with_two_workers_to_the_same_results(
    place, undisturbed, tmp_path, capsys
):
    arguments = ["tournament", str(place / "frozen.toml"), "--home", str(tmp_path)]
    ledger = tmp_path / "tournaments/frozen/matches.jsonl"
    with subprocess.Popen([sys.executable, "-m", "famml_tools", *arguments]) as first:
        try:
            eventually(lambda: ledger.exists() and ledger.read_bytes().count(b"\n") >= 2)
            match = catch(place)
            assert run(arguments) == 1
            assert "another process is playing" in capsys.readouterr().err
        finally:
            first.kill()
    eventually(lambda: gone(match.pid))
    before = ledger.read_bytes()
    ledger.write_bytes(before + b'{"number":')

    assert run([*arguments, "--workers", "2", "--json"]) == 0
    told = json.loads(capsys.readouterr().out)
    assert (told["matches"], told["standings"]) == (12, undisturbed.to_json()["standings"])
    assert ledger.read_bytes().startswith(before)
    assert ledger.read_bytes().count(b"\n") == 12
    assert story(Folder(ledger.parent).results()) == story(undisturbed)


def test_a_kill_while_a_match_is_being_stored_neither_loses_nor_repeats_it(
    play, tmp_path, monkeypatch
):
    players = {"ours": "membot", "ai": "builtin"}
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(Folder, "append", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        play(players)
    home = Store(tmp_path / "tournaments/tournament/players/ours")
    (first,) = home.paths()
    results = play(players)
    assert results.matches[0].episodes == [first, None]
    assert len(home.paths()) == 2

    with pytest.raises(Usage, match=r"trials: it was 2 when this tournament began.*--fresh"):
        play(players, trials=1)
    assert len(play(players, {"fresh": True}, trials=1, matches=1).records) == 1
    assert first not in home.paths()


def test_a_cluster_that_loses_a_worker_gives_the_same_results(
    place, undisturbed, cluster, broker, tmp_path
):
    cluster.add_worker()
    with ThreadPoolExecutor() as threads:
        options = {"home": tmp_path, "scheduler": cluster.address, "mqtt": broker.url}
        playing = threads.submit(run_tournament, place / "frozen.toml", **options)
        states = (each for each in watch(broker.url, print, seconds=120) if "lead" in each)
        assert next(states)["topic"] in ("state/frozen/ours", "state/frozen/plain")
        states.close()
        match = catch(place)
        assert not match.cwd().startswith(str(place))
        (worker,) = (
            each for each in cluster.workers if each.pid in {p.pid for p in match.parents()}
        )
        worker.kill()
        assert story(playing.result()) == story(undisturbed)
    eventually(lambda: gone(match.pid))
