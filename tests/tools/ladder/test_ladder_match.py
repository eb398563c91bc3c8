import os
import shutil
import socket
from pathlib import Path

import pytest
from s2clientprotocol import common_pb2 as common
from s2clientprotocol import sc2api_pb2 as api
from sc2.bot_ai import BotAI

from famml_bots.sc2 import Remembering, Sc2Memory, ladder
from famml_tools.ladder import upload
from replay_store import Journal, Store, import_replays, recall
from tests.store_fixtures import full_disk

HOME = Path("data/famml-home")


class Author(Remembering, BotAI):
    memory_blank = True
    ended = None

    async def on_start(self):
        self.client.game_step = 50
        self.opening = self.memory.opening(["rush", "macro"])
        self.met = len(self.memory.dossier.meetings)

    async def on_step(self, iteration):
        self.memory.note(event="seen", enemy="Marine", enemy_supply=1)

    async def on_end(self, game_result):
        self.ended = game_result.name


@pytest.fixture
def play(controller, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def play(opponent="rival", result=api.Victory):
        bot, controller.result = Author(), result
        assert ladder.main(bot, "Terran", controller.flags(opponent), upload.take_in) == 0
        assert bot.ended == api.Result.Name(result)
        return bot

    return play


def test_it_joins_with_the_ladders_ports_and_knows_the_opponent_by_id(play, controller):
    assert play(result=api.Defeat).opening == "rush"
    assert (play().opening, play("stranger").opening) == ("macro", "rush")
    join = controller.joins[0]
    ports = [(each.game_port, each.base_port) for each in (join.server_ports, *join.client_ports)]
    assert (ports, join.race) == ([(5692, 5693), (5694, 5695)], common.Terran)


def test_flags_may_be_unknown_or_left_without_a_value():
    flags = ladder.read_flags(["--Game", "x", "--GamePort", "7", "--OpponentId", "--RealTime"])
    assert (flags.GamePort, flags.OpponentId, flags.RealTime) == (7, None, True)


def test_a_game_that_is_not_there_is_one_line_and_a_failure(capsys):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert ladder.main(BotAI(), "Zerg", ["--GamePort", str(closed.getsockname()[1])]) == 1
    assert capsys.readouterr().err.count("\n") == 1


def test_a_win_counts_when_the_other_player_leaves_in_mid_step(play, controller):
    controller.abruptly = True
    play()
    assert [each.result for each in Store(HOME).headers()] == ["victory"]


def test_old_matches_and_debris_are_deleted_but_what_they_taught_stays(play, monkeypatch):
    monkeypatch.setattr(ladder, "MATCHES_KEPT", 1)
    play()
    (HOME / "damaged").mkdir()
    for name in [*(f"damaged/{number}" for number in range(30)), "memory/.sc2.arrow.1.tmp"]:
        (HOME / name).touch()
    assert [play().met for _ in range(3)] == [1, 2, 3]
    assert len(Store(HOME).paths()) == 2
    assert (len(list(HOME.glob("damaged/*"))), list(HOME.glob("**/*.tmp"))) == (10, [])


@pytest.mark.parametrize(
    ("file", "content", "met"),
    [("memory/sc2.arrow", b"rubbish", 1), ("famml.json", b'{"format": 99}', 0)],
)
def test_a_damaged_home_plays_and_goes_on_learning(play, file, content, met):
    play()
    (HOME / file).write_bytes(content)
    assert [play().met, play().met] == [met, met + 1]


def test_a_full_disk_costs_only_this_matchs_lessons(play, monkeypatch):
    play()
    with monkeypatch.context() as broken:
        broken.setattr(os, "fsync", full_disk)
        assert play().met == 1
        broken.setattr(Store, "prepare", full_disk)
        assert play().met == 1
    assert [play().met, play().met] == [1, 2]


def test_a_disk_that_fills_during_the_match_does_not_end_it(play, monkeypatch):
    monkeypatch.setattr("replay_store.journal.FLUSH_EVENTS", 1)
    monkeypatch.setattr(Journal, "_copy", full_disk)
    assert play().time > 4


def test_a_disk_that_fills_at_the_very_end_leaves_the_match_for_next_time(play, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr("replay_store.memories.write_snapshot", full_disk)
        play()
        assert play().met == 0
    assert play().met == 2


def test_it_plays_where_no_home_can_be_made(play):
    Path("data").write_text("in the way", encoding="utf-8")
    assert [play().met, play().met] == [0, 0]


def test_each_upload_adds_to_what_the_ladder_has_learned_once(play, monkeypatch):
    def at_home(*opponents):
        with monkeypatch.context() as local:
            local.setattr(ladder, "HOME", Path("mine"))
            shutil.rmtree(upload.FOLDER, ignore_errors=True)
            for each in opponents:
                play(each)
        Path(upload.FOLDER).mkdir()
        for name, path in upload.pack(Store("mine"), Path()).items():
            shutil.copy(path, name)

    def meetings():
        opponents = recall(Store(HOME), Sc2Memory).memory.opponents
        names = ("friend", "rival")
        return [len(opponents.dossier("practice", each, "Terran").meetings) for each in names]

    monkeypatch.setattr(ladder, "MATCHES_KEPT", 1)
    monkeypatch.setattr(upload, "MATCHES_SENT", 2)
    at_home("friend", "friend", "friend")
    play(), play()
    assert meetings() == [3, 2]
    at_home("friend")
    play(), play()
    assert meetings() == [4, 4]


def test_a_damaged_upload_leaves_the_ladders_home_as_it_was(play):
    play()
    Path(upload.FOLDER).mkdir()
    Path(upload.FOLDER, upload.SNAPSHOT).write_bytes(b"rubbish")
    assert play().met == 1


def test_a_later_upload_brings_what_replays_have_taught_since(play, shared):
    play()
    import_replays(Store("mine"), [min((shared / "replays").rglob("*.SC2Replay"))])
    Path(upload.FOLDER).mkdir()
    upload.pack(Store("mine"), Path(upload.FOLDER))
    assert play().met == 1
    ours, theirs = (recall(Store(home), Sc2Memory).memory for home in ("mine", HOME))
    taught = {rule.id for rule in ours.rules(kinds=["resource"])}
    assert taught and taught <= {rule.id for rule in theirs.rules(kinds=["resource"])}
