import os
import shutil
import socket
from functools import partial
from pathlib import Path

import pytest
from s2clientprotocol import common_pb2 as common
from s2clientprotocol import sc2api_pb2 as api
from sc2.bot_ai import BotAI

from famml_bots.sc2 import Remembering, Sc2Memory, ladder
from famml_bots.sc2.knowledge.history import History
from famml_bots.sc2.ladder import home, upload
from replay_store import Journal, Store, import_replays, recall, update
from tests.store_fixtures import full_disk

HOME = Path("data/famml-home")


class Author(Remembering, BotAI):
    memory_blank = True
    ended = ""

    async def on_start(self):
        self.client.game_step = 50
        self.opening = self.memory.opening(["rush", "macro"])
        self.met = len(self.memory.meetings)

    async def on_step(self, iteration):
        self.memory.record(event="seen", enemy="Marine", enemy_supply=1)
        await self.get_available_abilities(self.townhalls)
        self.workers.first.move(self.game_info.map_center.offset((iteration, 0)))

    async def on_end(self, game_result):
        self.ended += game_result.name
        await self.chat_send("gg")


@pytest.fixture
def play(controller, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def play(opponent="rival", result=api.Victory):
        bot, controller.result = Author(), result
        assert ladder.main(bot, "Terran", controller.flags(opponent)) == 0
        assert bot.ended == api.Result.Name(result)
        return bot

    return play


def test_it_joins_with_the_ladders_ports_and_knows_the_opponent_by_id(play, controller):
    assert play(result=api.Defeat).opening == "rush"
    again, stranger = play(), play("stranger")
    assert (again.opening, again.met, stranger.met) == ("macro", 1, 0)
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


@pytest.mark.parametrize("request_", ["step", "query", "action"])
def test_a_win_counts_when_the_other_player_leaves_in_mid_step(play, controller, request_):
    controller.abruptly = request_
    play()
    assert [each.result for each in Store(HOME).headers()] == ["victory"]


@pytest.mark.parametrize("request_", ["step", "observation", "game_info", "query", "action"])
def test_a_socket_that_closes_at_the_time_limit_is_a_tie(play, controller, monkeypatch, request_):
    monkeypatch.setattr(ladder, "LAST_LOOP", 200)
    controller.closing = request_
    play(result=api.Tie)
    assert [(each.status, each.result) for each in Store(HOME).headers()] == [("finished", "tie")]
    assert play(result=api.Tie).met == 1


def test_a_socket_that_closes_sooner_gives_no_result(play, controller):
    bot, controller.closing = Author(), "observation"
    assert (ladder.main(bot, "Terran", controller.flags()), bot.ended) == (1, "")
    assert [each.status for each in Store(HOME).headers()] == ["interrupted"]


def test_old_matches_are_pruned_and_nothing_else_is_deleted(play, monkeypatch):
    monkeypatch.setattr(home, "MATCHES_KEPT", 1)
    play()
    names = [*(f"damaged/{number}" for number in range(30)), "mine/.notes.tmp", ".notes.tmp"]
    others = [*(HOME / name for name in names), Path("data/famml-home.damaged/famml.json")]
    for path in others:
        path.parent.mkdir(exist_ok=True)
        path.touch()
    assert [play().met for _ in range(3)] == [1, 2, 3]
    assert len(Store(HOME).paths()) == 2
    assert all(path.exists() for path in others)


def test_a_damaged_snapshot_is_rebuilt(play):
    play()
    (HOME / "memory/sc2.arrow").write_bytes(b"rubbish")
    assert [play().met, play().met] == [1, 2]


def out_of_memory(*arguments):
    raise MemoryError


@pytest.mark.parametrize(("step", "met"), [("prune", [1, 2]), ("update", [0, 0])])
def test_an_exception_at_start_up_leaves_the_home_where_it_is(play, monkeypatch, step, met):
    play()
    with monkeypatch.context() as broken:
        broken.setattr(home, step, out_of_memory)
        broken.setattr(home, "mkdtemp", partial(home.mkdtemp, dir="."))
        assert [play().met, play().met] == met
    assert play().met == met[-1] + 1


def test_a_newer_famml_finds_its_home_again_with_the_matches_played_meanwhile(play):
    play()
    marker = (HOME / "famml.json").read_bytes()
    (HOME / "famml.json").write_bytes(b'{"format": 99}')
    assert [play().met, play().met] == [0, 1]
    (HOME / "famml.json").write_bytes(marker)
    assert [play().met, play().met] == [3, 4]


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
        history = recall(Store(HOME), Sc2Memory).memory.of("practice", History)
        return [len(history.against(each)) for each in ("friend", "rival")]

    monkeypatch.setattr(home, "MATCHES_KEPT", 1)
    monkeypatch.setattr(upload, "MATCHES_SENT", 2)
    at_home("friend", "friend", "friend")
    play(), play()
    assert meetings() == [3, 2]
    at_home("friend")
    play(), play()
    assert meetings() == [4, 4]
    update(Store(HOME), Sc2Memory, rebuild=True)
    assert meetings() == [4, 4]


def test_each_upload_replaces_what_its_author_has_taught(play):
    def taught_after_upload():
        Path(upload.FOLDER).mkdir(exist_ok=True)
        upload.pack(Store("mine"), Path(upload.FOLDER))
        play()
        kept, rebuilt = (update(Store(HOME), Sc2Memory, rebuild=each) for each in (False, True))
        assert kept.memory.rules() == rebuilt.memory.rules()
        return [rule.text for rule in kept.memory.rules() if rule.engine == "taught"]

    first, second = "IF minerals >= 700 THEN Barracks", "IF enemy = Marine THEN Baneling"
    (one,) = Sc2Memory().teach(Store("mine"), first).episodes
    assert taught_after_upload() == [first]
    (other,) = Sc2Memory().teach(Store("mine"), second).episodes
    assert taught_after_upload() == [first, second]
    Store("mine").forget(one)
    assert taught_after_upload() == [second]
    Store("mine").forget(other)
    assert taught_after_upload() == []
    assert play().met == 4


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
    ours, theirs = (recall(Store(each), Sc2Memory).memory for each in ("mine", HOME))
    taught = {rule.id for rule in ours.rules(kinds=["resource"])}
    assert taught and taught <= {rule.id for rule in theirs.rules(kinds=["resource"])}
