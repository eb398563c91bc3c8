"""The zip, unpacked in a bare Python 3.12 that has only the ladder's packages."""

import asyncio
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import aiohttp
import pytest
from portpicker import pick_unused_port
from sc2.bot_ai import BotAI
from sc2.controller import Controller
from sc2.data import Race, Result
from sc2.maps import Map
from sc2.player import Bot

from famml_bots.sc2 import Sc2Memory, ladder
from famml_tools.arenas.sc2 import MAPS, serve
from famml_tools.cli import run
from replay_store import Store, recall

LADDER = ["burnysc2==7.2.1", "numpy==2.4.*", "scipy", "pydantic", "filelock", "rich"]

pytestmark = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="the ladder is Linux on x86"
)


def unreachable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def call(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ladder-python")
    if not (uv := os.environ.get("UV") or shutil.which("uv")):
        unreachable("uv is needed to make the ladder's environment")
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    base = next(pyenv.glob("versions/3.12.*/bin/python"), "3.12")
    for command in (
        ["venv", "--no-project", "--python", base, folder],
        ["pip", "install", "--python", folder, *LADDER],
    ):
        if (done := call(uv, *command)).returncode:
            unreachable(f"Python 3.12 or the package index is out of reach: {done.stderr[-300:]}")
    return folder / "bin" / "python"


@pytest.fixture(scope="module")
def upload(python, tmp_path_factory):
    path = tmp_path_factory.mktemp("upload") / "bot.zip"
    assert run(["ladder-zip", "--output", str(path), "--no-learned"]) == 0
    return path


def test_the_trimmed_pyarrow_writes_and_reads_parquet_with_zstd(python, upload, tmp_path):
    shutil.unpack_archive(upload, tmp_path)
    script = """
import importlib.util, pyarrow as pa, pyarrow.compute as pc, pyarrow.parquet as pq
pq.write_table(pa.table({"n": [1, 2, 3]}), "n.parquet", compression="zstd")
codec = pq.read_metadata("n.parquet").row_group(0).column(0).compression
print(codec, pc.sum(pq.read_table("n.parquet")["n"]), importlib.util.find_spec("numba"))
"""
    done = call(python, "-E", "-c", script, cwd=tmp_path)
    assert done.stdout.split() == ["ZSTD", "6", "None"], done.stderr
    assert upload.stat().st_size < 50_000_000
    assert "MIT" in (tmp_path / "famml_core/LICENSE").read_text(encoding="utf-8")
    assert {"LICENSE.txt", "NOTICE.txt"} <= {p.name for p in tmp_path.glob("pyarrow-*/**/*.txt")}


class Rival(BotAI):
    async def on_step(self, iteration):
        self.client.game_step = 8
        if self.time > 120:
            await self.client.leave()


async def ladder_match(python, folder):
    """Create a game for two bots, start the one in `folder` as the ladder does, and play it."""
    # No shipped memory knows this price.
    async with serve(prices={"SupplyDepot": (135, 0)}) as url:
        async with aiohttp.ClientSession() as session, session.ws_connect(url) as socket:
            players = [Bot(Race.Terran, BotAI())] * 2
            await Controller(socket, None).create_game(Map(Path(MAPS[0])), players, False, 1)
        flags = ["--GamePort", str(urlsplit(url).port), "--LadderServer", "127.0.0.1"]
        flags += ["--StartPort", str(pick_unused_port() - 2), "--OpponentId", "4f2e", "--Unheard"]
        rival = asyncio.ensure_future(ladder.join(Rival(), "Zerg", ladder.read_flags(flags)))
        done = await asyncio.to_thread(call, python, "-E", "run.py", *flags, cwd=folder)
        assert (done.returncode, done.stderr) == (0, ""), done.stdout
        assert "Victory against 4f2e" in done.stdout
        assert await rival == Result.Defeat


def test_the_second_match_adds_to_what_the_first_learned(python, upload, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    for folder in first, second:
        shutil.unpack_archive(upload, folder)  # As on the ladder, only `data` is carried over.
        if folder is second:
            shutil.move(first / "data", second)
        asyncio.run(ladder_match(python, folder))

    store = Store(second / "data" / "famml-home")
    assert [each.about["opponent"] for each in store.headers()] == ["4f2e"] * 2
    # The game tells its prices at once. Only the ladder's home can have both matches behind one.
    rules = recall(store, Sc2Memory).memory.rules(kinds=["resource"])
    (depot,) = (rule for rule in rules if rule.then["action"] == "SupplyDepot")
    assert (depot.given["minerals"].low, set(depot.episodes)) == (135, set(store.paths()))
