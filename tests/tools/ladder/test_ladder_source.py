import json
import os
import shutil
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from multidict import _multidict as compiled

from famml_tools.cli import run
from famml_tools.ladder import wheels
from famml_tools.matches.source import find

BOT = "from sc2.bot_ai import BotAI\nclass {}(BotAI):\n    async def on_step(self, i): ...\n"
README_STYLE = """
from sc2 import maps
from sc2.main import run_game
from sc2.data import Race
from sc2.player import Bot, Computer
run_game(maps.get("a map"), [Bot(Race.Zerg, Rush()), Computer(Race.Protoss)], realtime=True)
"""
TEMPLATE = {
    "__init__.py": "",
    "run.py": "from bot import Mine\nbot = Bot(Race.Protoss, Mine())",
    "config.yml": "",
    "bot/__init__.py": "from .main import Mine",
    "bot/base.py": BOT.format("Base"),
    "bot/main.py": "from .base import Base\nclass Mine(Base): ...",
}


@pytest.mark.parametrize("bot", ["rush.py", "rush.py:Rush", "rush", "rush:Rush"])
def test_a_file_takes_its_race_and_the_modules_that_it_imports(write, bot):
    later = "def later():\n    import tactics.micro, networkx, json\n"
    write({"rush.py": BOT.format("Rush") + later + README_STYLE, "unrelated.py": ""})
    write({"tactics/micro.py": "import maths", "tactics/table.csv": "", "maths.py": ""})
    found = find(bot)
    assert (found.name, found.race, found.imports) == ("rush:Rush", "Zerg", {"sc2", "networkx"})
    assert set(found.files) == {"rush.py", "tactics/micro.py", "tactics/table.csv", "maths.py"}


def test_a_project_goes_whole_but_for_secrets_environments_homes_and_old_uploads(write):
    private = [".env", ".git/config", "venv/pyvenv.cfg", "venv/lib.py", "data/x", "old.zip"]
    write(TEMPLATE | dict.fromkeys([*private, "home/famml.json", "a.SC2Replay"], ""), "project")
    found = find("project")
    assert (found.name, found.race, set(found.files)) == ("bot.main:Mine", "Protoss", {*TEMPLATE})


@pytest.mark.parametrize("bot", ["bot", "bot/main.py", "bot.main:Mine", "bot:Mine"])
def test_a_package_keeps_its_name_so_that_its_relative_imports_work(write, bot):
    write(TEMPLATE)
    assert find(bot).name == "bot.main:Mine"
    assert set(find(bot).files) == {name for name in TEMPLATE if name.startswith("bot/")}


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["absent.py"], 2, "there is no bot 'absent.py'"),
        (["two.py"], 2, "several bots (two:A, two:B)"),
        (["two.py:A"], 2, "give --race"),
        (["broken.py"], 2, "cannot read"),
        (["my-bot.py"], 2, "Python cannot import 'my-bot'"),
        (["needy.py", "--race", "zerg"], 1, "missing 1 required positional argument"),
        (["two.py:A", "--include", "absent"], 2, "cannot include absent"),
        (["--include", "two.py"], 2, "name that bot"),
        (["--race", "elves"], 2, "unknown race"),
        (["--output", "bot.tar"], 2, "ends in .zip"),
        (["--home", "absent"], 2, "there is no home"),
    ],
)
def test_what_could_not_play_is_refused_in_one_line(write, offline, capsys, arguments, code, words):
    write({"two.py": BOT.format("A") + BOT.format("B"), "broken.py": "class ("})
    write({"needy.py": BOT.format("A") + "    def __init__(self, plan): ..."})
    write({"my-bot.py": BOT.format("A")})
    assert run(["ladder-zip", *arguments]) == code
    error = capsys.readouterr().err
    assert words in error and error.count("\n") == 1
    assert not Path("ladder.zip").exists()


def test_a_zip_past_the_limit_names_what_is_large_and_leaves_the_last_one(write, offline, capsys):
    write({"rush.py": BOT.format("Rush") + README_STYLE + "def f(): import networkx"})
    assert run(["ladder-zip", ".", "--limit", "6"]) == 0
    notes = capsys.readouterr().err
    assert "may lack networkx" in notes and "does not derive from Remembering" in notes
    Path("models").mkdir()
    Path("models/weights").write_bytes(os.urandom(6_000_000))
    assert run(["ladder-zip", ".", "--limit", "6"]) == 1
    assert "limit is 6 MB: the largest parts are models/ (6.0 MB)" in capsys.readouterr().err
    with ZipFile("ladder.zip") as kept:
        assert "rush.py" in kept.namelist() and "models/weights" not in kept.namelist()


@pytest.mark.parametrize("content", [None, {"a.SC2Replay": ""}, {"run.py": "# A bot of mine"}])
def test_a_file_that_it_did_not_write_is_not_replaced(write, offline, capsys, content):
    write({"replays.zip": "not even a zip"})
    if content:
        with ZipFile("replays.zip", "w") as archive:
            archive.writestr(*content.popitem())
    before = Path("replays.zip").read_bytes()
    assert run(["ladder-zip", "-o", "replays.zip"]) == 2
    assert "is not a ladder zip that famml wrote" in capsys.readouterr().err
    assert Path("replays.zip").read_bytes() == before


def test_a_zip_of_the_first_release_is_replaced_and_so_is_its_own(write, offline):
    with ZipFile("ladder.zip", "w") as archive:
        archive.writestr("run.py", '"""Made by `famml ladder-zip`. The ladder starts it."""')
    assert [run(["ladder-zip", "--race", race]) for race in ("protoss", "zerg")] == [0, 0]
    with ZipFile("ladder.zip") as archive:
        assert "'Zerg'" in archive.read("run.py").decode()


def test_it_shows_what_is_sent_and_what_is_left_out(write, offline, capsys):
    write({"rush.py": BOT.format("Rush") + README_STYLE, ".gitignore": "*.key", "api.key": ""})
    write({f"maps/{number:02}.csv": "" for number in range(20)})
    assert run(["ladder-zip", "."]) == 0
    out, err = capsys.readouterr()
    assert out.splitlines()[1:3] == ["  maps/ (20 files)", "  rush.py"]
    assert "Left out api.key: ignored by git" in err
    assert run(["ladder-zip", ".", "--json"]) == 0
    told = json.loads(capsys.readouterr().out)
    assert (len(told["files"]), told["left_out"]) == (21, {"api.key": "ignored by git"})
    with ZipFile("ladder.zip") as archive:
        assert {*told["files"]} < {*archive.namelist()} and "api.key" not in archive.namelist()


@pytest.mark.parametrize("module", ["typer", "famml_tools", "nearby"])
def test_what_only_this_python_has_is_missed_before_the_upload(
    write, offline, capsys, monkeypatch, tmp_path, module
):
    write({"project/rush.py": f"import {module}\n" + BOT.format("Rush"), "else/nearby.py": ""})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "else"))
    monkeypatch.syspath_prepend(tmp_path / "else")
    assert run(["ladder-zip", "project", "--race", "zerg"]) == 1
    out, err = capsys.readouterr()
    assert f"as it would on the ladder: ModuleNotFoundError: No module named '{module}'" in err
    assert (out, Path("ladder.zip").exists()) == ("", False)


@pytest.mark.skipif(sys.version_info[:2] == (3, 12), reason="it may be built for the ladder")
def test_a_compiled_module_needs_a_build_for_the_ladder(write, offline, capsys):
    write({"rush.py": "import _multidict\n" + BOT.format("Rush") + README_STYLE})
    shutil.copy(compiled.__file__, ".")
    assert run(["ladder-zip", "."]) == 1
    assert "it needs _multidict.cpython-312-x86_64-linux-gnu.so" in capsys.readouterr().err
    write({"_multidict.cpython-312-x86_64-linux-gnu.so": ""})
    assert run(["ladder-zip", "."]) == 0


LIKE_ARES = {
    "run.py": 'import sys\nsys.path.append("ares-sc2/src")\nsys.path.append("../elsewhere")',
    "config.yml": "MyBotName: Mine\nMyBotRace: zerg",
    "bot/main.py": "from ares import AresBot\nclass Mine(AresBot): ...",
    "ares-sc2/src/ares/__init__.py": BOT.format("AresBot") + "open('config.yml').close()",
    "ares-sc2/src/ares/tests.py": BOT.format("Dummy") + "def f(): Bot(Race.Protoss, Dummy())",
}


def test_a_project_keeps_the_path_and_the_race_that_an_ares_template_gives(write, offline, capsys):
    write(LIKE_ARES, "project")
    assert run(["ladder-zip", "project"]) == 0
    out, err = capsys.readouterr()
    assert "bot.main:Mine as Zerg" in out and "may lack" not in err
    assert run(["ladder-zip", "project/bot/main.py"]) == 1
    assert "No module named 'ares'; to send what it lacks" in capsys.readouterr().err


def test_a_bot_for_the_fork_of_burnysc2_is_refused_without_it(write, offline, capsys):
    write({"rush.py": BOT.format("Rush") + "    async def _prepare_step(self): ..." + README_STYLE})
    assert run(["ladder-zip", "rush.py"]) == 1
    assert "needs ares-sc2's fork of burnysc2" in capsys.readouterr().err


def test_a_library_stays_only_if_something_that_stays_links_to_it(tmp_path):
    contents = {
        "lib.cpython-312.so": b"libarrow_python.so.27\0",
        "libarrow_python.so.27": b"libarrow.so.27\0",
        "libarrow.so.27": b"",
        "libarrow_python.so": b"libarrow.so.27\0",
        "_s3fs.cpython-312.so": b"libarrow_s3.so.27\0",
        "libarrow_s3.so.27": b"",
    }
    for name, code in contents.items():
        (tmp_path / name).write_bytes(code)
    kept = wheels.trimmed({f"pyarrow/{name}": tmp_path / name for name in contents})
    assert {path.name for path in kept.values()} == {*list(contents)[:3]}
