import os
from pathlib import Path
from zipfile import ZipFile

import pytest

from famml_tools.cli import run
from famml_tools.ladder import wheels
from famml_tools.ladder.source import find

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


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FAMML_HOME", raising=False)

    def write(files, folder="."):
        for name, text in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text, encoding="utf-8")

    return write


@pytest.fixture
def offline(monkeypatch):
    monkeypatch.setattr(wheels, "fetch", lambda extras, folder: {})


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
        (["--race", "elves"], 2, "unknown race"),
        (["--output", "bot.tar"], 2, "ends in .zip"),
        (["--home", "absent"], 2, "there is no home"),
    ],
)
def test_what_could_not_play_is_refused_in_one_line(write, capsys, arguments, code, words):
    write({"two.py": BOT.format("A") + BOT.format("B"), "broken.py": "class ("})
    write({"needy.py": BOT.format("A") + "    def __init__(self, plan): ..."})
    write({"my-bot.py": BOT.format("A")})
    assert run(["ladder-zip", *arguments]) == code
    error = capsys.readouterr().err
    assert words in error and error.count("\n") == 1
    assert not Path("ladder.zip").exists()


def test_a_zip_past_the_limit_names_what_is_large_and_leaves_the_last_one(write, offline, capsys):
    write({"rush.py": BOT.format("Rush") + README_STYLE + "def f(): import networkx"})
    assert run(["ladder-zip", ".", "--limit", "4"]) == 0
    notes = capsys.readouterr().err
    assert "may lack networkx" in notes and "does not derive from Remembering" in notes
    Path("models").mkdir()
    Path("models/weights").write_bytes(os.urandom(4_000_000))
    assert run(["ladder-zip", ".", "--limit", "4"]) == 1
    assert "limit is 4 MB: the largest parts are models/ (4.0 MB)" in capsys.readouterr().err
    with ZipFile("ladder.zip") as kept:
        assert "rush.py" in kept.namelist() and "models/weights" not in kept.namelist()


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
