import asyncio
import json

import pytest

from famml_tools.cli import run
from famml_tools.doctor import check_ut
from tests.bots.gamebots.test_gamebots_client import HANDSHAKE, SPAWN, batch, scripted
from tests.tools.cli.test_play_command import famml, install_game, no_game, posix  # noqa: F401


def doctor():
    done = famml("doctor", "--json")
    document = json.loads(done.stdout)
    assert done.returncode == (0 if document["ok"] else 1)
    return document["ok"], document["checks"]


@posix
def test_an_installed_game_is_started_and_loads_a_map(tmp_path):
    install_game(tmp_path)
    ok, checks = doctor()
    texts = {each["name"]: each["text"] for each in checks}
    assert ok and list(texts) == ["versions", "home", "game", "maps", "handshake", "match"]
    assert "5.0.14.93333" in texts["handshake"] and "PracticeCanyon" in texts["match"]
    assert not (tmp_path / "home").exists()


@posix
def test_a_game_that_crashes_at_its_start_is_not_waited_for(tmp_path):
    install_game(tmp_path, "#!/bin/sh\nexit 7")
    ok, checks = doctor()
    assert (ok, checks[-1]["name"]) == (False, "handshake")
    assert "exited with code 7" in checks[-1]["text"]


def test_a_wrong_sc2path_and_a_wrong_home_are_both_named(tmp_path, capsys):
    assert run(["doctor", "--home", __file__]) == 1
    _, home, game = capsys.readouterr().out.splitlines()
    assert home.startswith("failed  home") and "is a file" in home
    assert game.startswith("failed  game") and str(tmp_path / "game") in game


@pytest.mark.parametrize(
    ("script", "last", "words"),
    [
        ([HANDSHAKE, b"INIT", SPAWN + batch(1), 9], ("match", "ok"), "87 health"),
        (["SHS\nEHS\n", b"INIT", SPAWN, 9], ("level", "failed"), "set bExportNavPoints"),
        (["PASSWORD {BlockedByIP x}\n", 9], ("handshake", "failed"), "wants a password"),
        ([], ("handshake", "failed"), "closed the connection"),
    ],
)
def test_a_gamebots_server_is_joined_until_the_first_fault(script, last, words):
    async def main():
        async with scripted(["HELLO_BOT\n", b"READY", *script]) as (port, _):
            return [check async for check in check_ut("127.0.0.1", port, None)]

    check = asyncio.run(main())[-1]
    assert check[:2] == last and words in check.text
