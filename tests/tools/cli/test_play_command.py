import json
import os
import signal
import subprocess
import sys
import time

import pytest

from famml_tools.cli import run
from replay_store import Store

FAMML = [sys.executable, "-m", "famml_tools"]
QUICK = ["play", "sc2", "--difficulty", "VeryEasy", "--versus", "TERRAN", "--seed", "1"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and scripts")

# The practice server, posing as an installed game that burnysc2 starts by itself.
INSTALLED_GAME = """#!{python}
import asyncio, sys
from pathlib import Path
from aiohttp import ClientSession, web
from s2clientprotocol import sc2api_pb2 as api
from famml_tools.arenas.sc2 import serve

async def relay(request):
    bot = web.WebSocketResponse()
    await bot.prepare(request)
    async with serve() as url, ClientSession() as session, session.ws_connect(url) as game:
        async for message in bot:
            # The Linux build looks for a relative path in `maps`, which it does not ship.
            path = api.Request.FromString(message.data).create_game.local_map.map_path
            assert sys.platform != "linux" or not path or Path(path).is_absolute()
            await game.send_bytes(message.data)
            response = api.Response.FromString(await game.receive_bytes())
            if response.HasField("ping"):
                response.ping.game_version = "5.0.14.93333"
            for player in response.game_info.player_info:
                player.ClearField("ai_build")
            if api.Request.FromString(message.data).HasField("save_replay"):
                response = api.Response(status=api.ended, save_replay=dict(data=b"the replay"))
            await bot.send_bytes(response.SerializeToString())
    return bot

print("the game talks on stdout", flush=True)
app = web.Application()
app.router.add_get("/sc2api", relay)
port = int(sys.argv[sys.argv.index("-port") + 1])
web.run_app(app, host="127.0.0.1", port=port, shutdown_timeout=0)
"""


@pytest.fixture(autouse=True)
def no_game(tmp_path, monkeypatch):
    monkeypatch.setenv("SC2PATH", str(tmp_path / "game"))
    monkeypatch.setenv("FAMML_HOME", str(tmp_path / "home"))


def famml(*arguments):
    return subprocess.run([*FAMML, *arguments], capture_output=True, text=True, encoding="utf-8")


def test_play_says_that_it_practises_stores_its_match_and_prints_rules(tmp_path, capsys):
    done = famml(*QUICK, "--matches", "1")
    assert "StarCraft II was not found" in done.stderr
    assert "Match 1 of 1 (practice): victory" in done.stdout
    assert "IF minerals >= 50 AND supply >= 1 THEN SCV" in done.stdout

    assert run(["episodes", "--json"]) == 0
    (episode,) = json.loads(capsys.readouterr().out)
    assert (episode["game"], episode["engine"], episode["result"]) == ("sc2", "practice", "victory")
    assert run(["episodes", "show", episode["id"][:12]]) == 0
    assert "THEN SupplyDepot" in capsys.readouterr().out
    assert run(["episodes", "export", "-o", str(tmp_path / "all.csv"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["events"] == episode["events"]
    assert run(["episodes", "forget", episode["id"]]) == 0
    capsys.readouterr()
    assert run(["rules", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == []


def install_game(folder, program=INSTALLED_GAME, maps=("PracticeCanyon",)):
    executable = folder / "game" / "Versions" / "Base93333" / "SC2_x64"
    ladder = folder / "game" / "Maps" / "Ladder"
    executable.parent.mkdir(parents=True)
    ladder.mkdir(parents=True)
    for name in maps:
        (ladder / f"{name}.SC2Map").touch()
    executable.write_text(program.format(python=sys.executable), encoding="utf-8")
    executable.chmod(0o755)


@posix
def test_an_installed_game_is_played_and_its_replay_is_kept(tmp_path):
    install_game(tmp_path)
    done = famml(*QUICK, "--matches", "1", "--map", "PRACTICECANYON", "--style=air", "--json")
    document = json.loads(done.stdout)
    assert (document["engine"], document["matches"][0]["result"]) == ("sc2", "victory")
    assert document["matches"][0]["opponent"] == "Computer VeryEasy Air Terran"
    assert {rule["version"] for rule in document["rules"]} == {"5.0.14.93333"}
    assert [path.read_bytes() for path in tmp_path.glob("home/replays/*")] == [b"the replay"]


@posix
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_broken_off_run_keeps_the_finished_match_and_marks_the_other(tmp_path, how):
    def second_match_has_events():
        journals = list(tmp_path.glob("home/journal/*.arrows"))
        finished = {path.stem for path in tmp_path.glob("home/episodes/*/*/*.parquet")}
        return finished and any(p.stat().st_size > 8000 for p in journals if p.stem not in finished)

    with subprocess.Popen([*FAMML, *QUICK], stderr=subprocess.PIPE, text=True) as player:
        while player.poll() is None and not second_match_has_events():
            time.sleep(0.02)
        player.send_signal(getattr(signal, how))
        assert "Traceback" not in player.stderr.read()
    assert player.returncode in (130, -signal.SIGKILL)
    finished, broken = Store().headers()
    assert (finished.status, finished.result) == ("finished", "victory")
    assert (broken.status, broken.result) == ("interrupted", None)
    assert broken.events > 0


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["--map", "Atlantis"], 2, "unknown practice map 'Atlantis'"),
        (["--race", "elf"], 2, "unknown race 'elf'"),
        (["--versus", "orc"], 2, "unknown race 'orc'"),
        (["--difficulty", "brutal"], 2, "unknown difficulty"),
        (["--plan", "canons"], 2, "did you mean 'cannons'"),
        (["--bot", "absent.py"], 2, "there is no bot 'absent.py'"),
        (["--matches", "0"], 2, "--matches"),
        (["--engine", "sc2"], 1, "Install it"),
        (["--home", f"{__file__}/home"], 1, "cannot write to the home"),
        (["--home", __file__], 1, "is a file"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(capsys, arguments, code, cause):
    assert run(["play", "sc2", *arguments]) == code
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


@pytest.mark.parametrize(
    ("name", "code", "cause"),
    [
        ("needy", "class A(BotAI):\n def __init__(self, plan): ...", "argument: 'plan'"),
        ("lacking", "import a_lost_module\nclass A(BotAI): ...", "No module named 'a_lost_module'"),
    ],
)
def test_an_own_bot_that_cannot_play_gets_one_line(
    tmp_path, monkeypatch, capsys, name, code, cause
):
    monkeypatch.syspath_prepend(tmp_path)
    (path := tmp_path / f"{name}.py").write_text(f"from sc2.bot_ai import BotAI\n{code}", "utf-8")
    assert run(["play", "sc2", "--bot", str(path)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_an_own_bot_that_raises_is_told_where_and_its_match_is_kept(tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(tmp_path)
    (path := tmp_path / "faulty.py").write_text(
        "from sc2.bot_ai import BotAI\n"
        "from famml_bots.sc2 import Remembering\n"
        "class A(Remembering, BotAI):\n"
        "    async def on_step(self, iteration): self.enemy_units.first\n",
        "utf-8",
    )
    assert run(["play", "sc2", "--bot", str(path), "--engine", "practice"]) == 1
    assert "faulty.py, line 4: AssertionError" in capsys.readouterr().err.splitlines()[-1]
    assert [header.status for header in Store().headers()] == ["interrupted"]


PLAIN_BOT = """
from pathlib import Path
from sc2.bot_ai import BotAI
from sc2.ids.unit_typeid import UnitTypeId

class Framework(BotAI):
    def __init__(self):
        print("settings:", Path("config.yml").read_text())
        self.memory, self.recorder = [], "its own"

    async def on_step(self, iteration):
        self.memory.append(self.recorder.upper())
        if self.townhalls.idle and self.can_afford(UnitTypeId.SCV):
            self.train(UnitTypeId.SCV)
        if self.time > 60:
            await self.client.leave()
"""


def test_a_project_without_the_mixin_is_played_and_recorded(tmp_path, monkeypatch):
    files = {
        "run.py": 'import sys\nsys.path.append("lib/src")',
        "config.yml": "MyBotRace: Terran",
        "lib/src/framework.py": PLAIN_BOT,
        "bot/main.py": "from framework import Framework\nclass Plain(Framework): ...",
    }
    for name, text in files.items():
        (tmp_path / "project" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "project" / name).write_text(text, "utf-8")
    monkeypatch.chdir(tmp_path)
    done = famml(*QUICK, "--matches", "1", "--bot", "project", "--home", "mine", "--json")
    assert done.returncode == 0, done.stderr
    rules = [rule["text"] for rule in json.loads(done.stdout)["rules"]]
    assert "IF minerals >= 50 AND supply >= 1 THEN SCV" in rules
    (header,) = Store("mine").headers()
    assert (header.status, header.players[0]["name"]) == ("finished", "Plain")


def test_help_loads_no_heavy_library():
    program = "import sys, famml_tools.cli as c; c.run(['--help']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "pyarrow", "sc2", "numba"} & set(loaded)


def test_an_installed_practice_server_is_not_taken_for_the_game(tmp_path):
    from famml_tools.arenas.sc2.installation import install

    install(tmp_path / "game", {})
    program = (
        "from famml_tools.games.sc2.launching import *\n"
        "print(choose_engine('auto')); choose_engine('sc2')"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["practice"]
    assert "is the practice server: set SC2PATH" in done.stderr


def test_a_closed_pipe_is_no_failure():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*FAMML, "episodes", "--json"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
