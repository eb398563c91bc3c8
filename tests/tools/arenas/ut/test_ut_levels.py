"""Levels with height: what the server exports and does, and the body's way over them."""

import math
import re

import pytest

from famml_bots.gamebots import AdvanceBot, Client, DeathmatchMemory, MemBot
from famml_bots.gamebots.protocol.graph import Move
from famml_core import Episode
from famml_tools.arenas.ut import Host, Limits, Practice
from famml_tools.arenas.ut.floor import Floor
from famml_tools.arenas.ut.graph import Link
from famml_tools.arenas.ut.tables import FLAT, LEVELS
from famml_tools.duels import duel
from famml_tools.errors import Usage
from replay_store import Store, recall, update
from tests.tools.arenas.ut.test_ut_practice import ask, player

HIGH = [name for name in LEVELS if name != FLAT]
DOORS = {"plan": "S.X.A\n.###.\n.....", "name": "DM-Doors"}


def hosting(plan, heights="", name="DM-Test", **more):
    return Host(lambda: Practice(Limits(), 1, floor=Floor(name, plan, heights, **more)))


class Table:
    """A bot and a host with no sockets between them."""

    def __init__(self, host, bot):
        self.host, self.bot, self.seat = host, bot, host.connect()
        self.client = Client("", 0, "Bo", None, 0, 0)
        self.world = self.client.world
        self.talk()
        bot.begin(self.client)

    def talk(self):
        while self.seat.outbox:
            self.client._session.receive("".join(self.seat.outbox).encode())
            self.seat.outbox.clear()
            self.host.receive(self.seat, self.client._session.outgoing())

    def fetch(self, item, seconds):
        """Send the body to an item; gives the seconds that it took, or `None`."""
        self.bot.body.choose_item = lambda _: item
        for batch in range(4 * seconds):
            self.host.step()
            self.talk()
            if self.world.alive:
                self.bot.review()
                self.bot.body.look()
                self.bot.body.do("collect")
                self.world.events = []
                self.host.receive(self.seat, self.client._session.outgoing())
                if self.world.distance(item.location) < 60:
                    return batch / 4
        return None


def test_a_jump_rises_60_and_a_double_jump_150():
    for command, height in ("JUMP", 60.8), ("JUMP {DoubleJump True} {Delay 0.39}", 151):
        host = hosting("S")
        seat, heights = player(host), []
        ask(host, seat, command)
        for _ in range(40):
            host.reports.match.tick()
            heights.append(seat.pawn.z)
        assert (max(heights), heights[-1]) == (pytest.approx(height, abs=1), 0)


def test_a_long_fall_hurts_through_armour_and_a_pit_costs_a_point():
    host = hosting("S..~", "u00~")
    seat = player(host)
    seat.pawn.armor = 100
    text = ask(host, seat, "MOVE {FirstLocation 400,100,0}", batches=12)
    damage = 100 * (math.sqrt(2 * 950 * 1500) / 1200 - 1)
    (told,) = re.findall(r"FAL .*LAND .*DAM \{Damage (\d+)\} \{DamageType Engine.Fell", text, re.S)
    assert int(told) == pytest.approx(damage, abs=4)
    text = ask(host, seat, "MOVE {FirstLocation 700,100,0}", batches=8)
    assert "DIE {Killer None} {DamageType Engine.Fell}" in text and seat.pawn.score == -1


def test_a_ledge_hides_what_is_behind_it_and_not_who_stands_at_its_edge():
    floor = Floor("", "......", "000666")
    assert floor.clear((100, 100, 38), (640, 100, 338))
    assert not floor.clear((100, 100, 38), (1100, 100, 338))


@pytest.mark.parametrize("name", HIGH)
def test_each_level_exports_every_kind_of_link_and_the_bot_leaves_out_the_untakeable(name):
    host = hosting(**LEVELS[name])
    text, level = "".join(host.reports.handshake(False)), Table(host, AdvanceBot()).world.level
    kinds = "JumpSpot", "JumpPad", "Teleporter", "Door", "LiftCenter", "LiftExit"
    assert all(f"{{{kind} True}}" in text for kind in (*kinds, "OnlyTranslocator"))
    assert {*level.moves.values()} == {*Move}
    for (start, end), move in level.moves.items():
        if move in (Move.JUMP, Move.DOUBLE_JUMP):
            assert level.points[end][2] - level.points[start][2] <= 150


@pytest.mark.parametrize(
    ("plan", "heights", "more"),
    [
        ("S..A", "0011", {}),
        ("S.JA", "0022", {}),
        ("S.~~JA", "00~~00", {}),
        ("S....A", "0---66", {}),
        ("S..A", "9900", {}),
        ("S.E.A", "000aa", {}),
        ("S.E.A", "aa000", {}),
        ("S.1.2A", "0000aa", {"pads": ["12"]}),
        ("S.1#2.A", "000#999", {"teleporters": ["12", "21"]}),
        ("S.D.A", "", {}),
        ("S####\n.~J.A", "0####\n0~000", {}),
    ],
)
def test_the_body_crosses_each_kind_of_link_at_the_first_try(plan, heights, more):
    table = Table(hosting(plan, heights, **more), AdvanceBot())
    assert table.fetch(table.world.level.items[0], 5)
    assert not table.bot.body.navigator.failed.read() and table.seat.pawn.deaths == 0


@pytest.mark.parametrize(
    ("plan", "heights"), [("S.TA", "0022"), ("S.JA", "0044"), ("S.E.A\n##.##", "000aa\n##5##")]
)
def test_there_is_no_path_by_translocator_too_high_a_jump_or_a_lift_jump(plan, heights):
    level = Table(hosting(plan, heights), AdvanceBot()).world.level
    assert level.path(level.points[0], level.items[0].location) == []


def test_the_body_crosses_a_long_link_with_a_ledge_somewhere_along_it():
    host = hosting("S.....A", "0000011")
    links = host.reports.match.graph.links
    links.clear()
    links |= {(0, 0): {(6, 0): Link(flags=9)}, (6, 0): {}}
    table = Table(host, AdvanceBot())
    assert table.fetch(table.world.level.items[0], 5)
    assert not table.bot.body.navigator.failed.read()


def test_the_body_waits_for_a_lift_that_is_away():
    table = Table(hosting("S.E.A", "000aa"), AdvanceBot())
    assert table.fetch(item := table.world.level.items[0], 5)
    table.seat.pawn.x, table.seat.pawn.z = 100, 0
    assert table.fetch(item, 10) > 3 and not table.bot.body.navigator.failed.read()


def test_a_link_that_keeps_failing_is_given_up():
    table = Table(hosting("S.X.A"), AdvanceBot())
    assert table.fetch(table.world.level.items[0], 30) is None
    assert [row["passable"] for row in table.bot.body.navigator.failed.read()] == [False] * 3


def test_a_failed_link_is_remembered_for_its_level_in_the_next_match(tmp_path):
    def trip(memory, **level):
        table = Table(hosting(**DOORS | level), MemBot(tmp_path, memory, seed=1))
        seconds = table.fetch(table.world.level.items[0], 15)
        table.bot.end(finished=True)
        return seconds

    first = trip("learning")
    (rule,) = recall(Store(tmp_path), DeathmatchMemory).memory.rules(kinds=["link"])
    assert (
        rule.text == "IF level = DM-Doors AND start = PathNode1 AND end = Door2 THEN NOT passable"
    )
    assert trip("frozen") < first - 1
    assert trip("blank") == trip("frozen", name="DM-Other") == first
    taught = "IF level = dm-other AND start = pathnode1 AND end = door2 THEN NOT passable"
    DeathmatchMemory().teach(Store(tmp_path), taught)
    update(Store(tmp_path), DeathmatchMemory)
    assert trip("frozen", name="DM-Other") < first - 1


@pytest.mark.parametrize(("level", "is_avoided"), [("Doors", True), ("CTF-Doors", False)])
def test_a_taught_link_may_name_its_level_as_the_map_option_does(tmp_path, level, is_avoided):
    def trip(memory):
        table = Table(hosting(**DOORS), MemBot(tmp_path, memory, seed=1))
        return table.fetch(table.world.level.items[0], 15)

    taught = f"IF level = {level} AND start = PathNode1 AND end = Door2 THEN NOT passable"
    DeathmatchMemory().teach(Store(tmp_path), taught)
    update(Store(tmp_path), DeathmatchMemory)
    assert (trip("frozen") < trip("blank") - 1) == is_avoided


def test_a_link_rule_counts_the_tries_from_its_first_failure():
    memory = DeathmatchMemory()
    rows = [{"start": "A", "end": "B", "passable": bool(each)} for each in (1, 0, 1, 1, 1)]
    memory.absorb(Episode.of("a", rows, engine="ut2004", about={"map": "DM-Yard"}))
    (rule,) = memory.rules(kinds=["link"])
    assert (rule.support, rule.confidence, rule.episodes) == (4, 0.25, ("a",))


def test_a_free_for_all_counts_everyones_deaths():
    played = duel(AdvanceBot(seed=1), 4, trials=8, seed=1, level="dm-tower", extras=3)
    assert len(played.lead) == 8 and sum(played.scores) < 8
    assert played.lead[-1] == played.scores[0] - played.scores[1]
    with pytest.raises(Usage, match="did you mean 'Tower'"):
        duel(AdvanceBot(), level="towr")
