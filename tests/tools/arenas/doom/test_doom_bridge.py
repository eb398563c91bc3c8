import sys
from pathlib import Path

import pytest

from famml_bots.gamebots import DeathmatchMemory, MemBot
from famml_tools.arenas.ut import Limits
from famml_tools.duels import duel
from replay_store import Store, recall

doom = pytest.importorskip("famml_tools.arenas.doom", exc_type=ImportError)


def test_the_same_bot_learns_weapon_rules_in_doom(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    played = duel(MemBot("home", seed=1), 3, trials=6, seed=1, engine="doom")
    store = Store("home")
    (header,) = store.headers()
    assert (header.engine, header.about["kills"]) == ("doom", played.scores[0]) != ("doom", 0)
    rules = recall(store, DeathmatchMemory).memory.rules(kinds=["weapon"])
    useful = {rule.given["weapon"] for rule in rules if rule.then["effectiveness"] > 0}
    assert len(useful & {"SuperShotgun", "Chaingun", "RocketLauncher", "PlasmaRifle"}) >= 2
    assert [path.name for path in tmp_path.iterdir()] == ["home"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_engine_opens_no_network_socket():
    match = doom.Doom(Limits(), 1)
    match.join("bot"), match.join("rival", 3)
    match.advance()
    try:
        children = " ".join(path.read_text() for path in Path("/proc/self/task").glob("*/children"))
        folders = [Path("/proc", pid) for pid in children.split()]
        (engine,) = (each for each in folders if "vizdoom" in (each / "comm").read_text())
        files = {str(path.readlink()) for path in engine.glob("fd/*")}
        tables = [path for path in Path("/proc/net").iterdir() if path.name[:3] in ("tcp", "udp")]
        rows = [row.split() for path in tables for row in path.read_text().splitlines()[1:]]
    finally:
        match.close()
    assert files and not files & {f"socket:[{row[9]}]" for row in rows if len(row) > 9}
