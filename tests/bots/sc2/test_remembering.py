import asyncio
import os
from dataclasses import replace

import pytest
from sc2.bot_ai import BotAI
from sc2.data import AIBuild, Difficulty, Race
from sc2.ids.unit_typeid import UnitTypeId
from sc2.ids.upgrade_id import UpgradeId
from sc2.player import Bot, Computer

from famml_bots.sc2 import Remembering, Sc2Memory
from famml_bots.sc2.knowledge.history import History
from famml_bots.sc2.knowledge.meetings import Meetings
from famml_bots.sc2.knowledge.opponent import UNKNOWN
from famml_core import Episode, consolidate
from famml_tools.arenas.sc2.versus import play_match
from replay_store import Store
from tests.store_fixtures import full_disk


class Author(Remembering, BotAI):
    """Written with no thought of memory but the base class: no hook calls `super()`."""

    memory_blank = True

    def __init__(self, home, seconds=100, opponent=None):
        self.memory_home, self.seconds, self.opponent_id = home, seconds, opponent

    async def on_start(self):
        self.client.game_step = 8
        self.opening = self.memory.opening(["rush", "macro"])
        self.price_at_start = self.memory.price(UnitTypeId.SUPPLYDEPOT)
        self.soon = self.memory.expects(UnitTypeId.BARRACKS, within=5)
        self.later = self.memory.expects("barracks", within=100)
        self.workers[0].move(self.enemy_start_locations[0])

    async def on_step(self, iteration):
        base = self.townhalls.first
        if self.can_afford(UnitTypeId.SUPPLYDEPOT) and not self.already_pending(
            UnitTypeId.SUPPLYDEPOT
        ):
            await self.build(
                UnitTypeId.SUPPLYDEPOT, base.position.towards(self.game_info.map_center, 8)
            )
        elif self.can_afford(UnitTypeId.SCV) and base.is_idle:
            base.train(UnitTypeId.SCV)
        if self.time > self.seconds:
            await self.client.leave()

    async def on_end(self, game_result):
        self.ended = game_result


def played(bot, style="RandomBuild", prices=None):
    players = Bot(Race.Terran, bot), Computer(Race.Terran, Difficulty.VeryHard, AIBuild[style])
    outcome = asyncio.run(play_match(*players, seed=0, prices=prices, plan="macro"))
    if error := outcome.errors[0] or bot.recorder.error:
        raise error
    return bot


def test_the_second_match_knows_the_prices_the_opponent_and_what_lost(tmp_path):
    first = played(Author(tmp_path, opponent="rival"), prices={"SCV": (45, 0)})
    assert (first.opening, first.price_at_start, first.later) == ("rush", None, UNKNOWN)
    assert first.ended.name == "Defeat"

    second = played(Author(tmp_path, 1, opponent="rival"), prices={"SCV": (45, 0)})
    assert (second.opening, second.price_at_start) == ("macro", (100, 0, 0))
    assert second.memory.price(UnitTypeId.SCV) == (45, 0, 1)
    assert second.soon < 0.1 < 0.5 < second.later

    stranger = played(Author(tmp_path, 1, opponent="someone else"))
    assert (stranger.opening, stranger.later) == ("rush", UNKNOWN)


@pytest.mark.parametrize("hook", ["on_start", "on_step", "on_unit_created"])
def test_a_match_that_ends_in_an_exception_is_kept(tmp_path, hook):
    async def fail(self, *arguments):
        raise ZeroDivisionError("the author's own fault")

    with pytest.raises(ZeroDivisionError, match="own fault"):
        played(type("Faulty", (Author,), {hook: fail})(tmp_path))
    assert [(each.status, each.result) for each in Store(tmp_path).headers()] == [
        ("interrupted", None)
    ]


def test_a_full_disk_costs_the_recording_and_not_the_match(tmp_path, monkeypatch):
    store = Store(tmp_path, warn=(warnings := []).append)
    played(Author(store, 1, opponent="rival"))
    store.add(replace(store.headers()[0], id="unlearned"), store.read(*store.paths())[1])
    monkeypatch.setattr(os, "fsync", full_disk)
    bot = played(Author(store, 2, opponent="rival"))
    assert (bot.time > 2, bot.ended.name, bot.opening) == (True, "Defeat", "macro")
    assert (bot.recorder.kept, len(store.headers())) == (False, 2)
    assert "This match is not stored" in warnings[-1] and "No space left" in warnings[-1]


def test_the_order_of_the_base_classes_does_not_matter_and_a_bot_can_play_twice(tmp_path):
    class Quitter(BotAI, Remembering):
        memory_home = tmp_path

        async def on_step(self, iteration):
            self.marine = self.memory.price(UnitTypeId.MARINE)
            await self.client.leave()

    bot = played(played(Quitter()))
    assert [each.result for each in Store(tmp_path).headers()] == ["defeat"] * 2
    assert bot.marine == (50, 0, 1)


def met(result, seconds=600, opponent="rival", **event):
    about = {"players": [{"race": "Zerg"}], "about": {"opponent": opponent}}
    about |= {"result": result, "seconds": seconds}
    return Episode.of("match", [event], engine="sc2", about=about)


def meetings(*matches):
    consolidate(matches, history := History("sc2"))
    return Meetings(history, "rival")


MUTALISKS = met("defeat", 900, event="seen", enemy="Mutalisk", enemy_supply=2, loop=22.4 * 400)


def model(*matches):
    memory = Sc2Memory().with_starter()
    return memory.opponent("Terran", 12, memory.for_match("sc2", ""), meetings(*matches))


def test_a_match_that_ended_early_says_nothing_of_what_comes_later():
    long, both = model(MUTALISKS), model(MUTALISKS, met("victory", 200))
    assert (
        both.infer("Zerg", {}, 450).has["Mutalisk"] == long.infer("Zerg", {}, 450).has["Mutalisk"]
    )
    assert both.infer("Zerg", {}, 150).has["Mutalisk"] < 0.01


def test_what_an_opponent_did_before_counts_alike_in_every_answer():
    stranger, known = model(), model(*[MUTALISKS] * 3)
    assert stranger.infer("Zerg", {}, 420).has["Mutalisk"] < 0.2
    now, soon = known.infer("Zerg", {}, 420), known.infer("Zerg", {}, 360, 420)
    assert now.has["Spire"] >= now.has["Mutalisk"] > 0.75 and now.advice["anti-air"] > 0.75
    assert soon.has["Mutalisk"] == pytest.approx(now.has["Mutalisk"], abs=0.05)
    assert soon.has["Mutalisk"] >= known.predict("Zerg", {}, 360, 420).units["Mutalisk"] > 0.75


def test_what_is_kept_of_opponents_levels_off():
    history = History("sc2")
    consolidate((met("tie", opponent=f"bot {number % 600}") for number in range(1200)), history)
    assert len(history.memory) == 500
    consolidate([met("tie", opponent="bot 599")] * 100, history)
    assert len(history.memory) == 499 + 40


def test_a_new_opponent_is_expected_to_have_buildings_and_upgrades_at_this_patchs_prices(tmp_path):
    bot = Author(tmp_path, 1)
    bot.memory_blank = False
    memory = played(bot, prices={"Marine": (65, 5)}).memory
    assert memory.expects(UnitTypeId.BARRACKS, 120) > 0.9 > 0.1 > memory.expects("Barracks", 5)
    assert memory.expects(UpgradeId.STIMPACK, 600) > 0.5 > 0.05 > memory.expects("stimpack", 60)
    assert [memory.expects(each, 600) for each in ("SCV", "zealots", UpgradeId.CHARGE)] == [1, 0, 0]
    assert all(memory.expects(name, 0) == p for name, p in memory.hidden().has.items())
    assert memory.price(UnitTypeId.MARINE) == (65, 5, 1)
    assert (memory.price("Queen"), memory.price(UpgradeId.STIMPACK)) == ((175, 0, 2), (100, 100, 0))
    assert memory.facts.order_named("Viking") == "VikingFighter"
    with pytest.raises(ValueError, match="nearest valid word is 'Marine'"):
        memory.expects("Marnie")


def test_two_orders_in_one_step_teach_no_price(tmp_path):
    class Hasty(Author):
        async def on_step(self, iteration):
            if self.minerals >= 150 and not self.already_pending(UnitTypeId.SUPPLYDEPOT):
                self.townhalls.first.train(UnitTypeId.SCV)
                near = self.start_location.towards(self.game_info.map_center, 8)
                assert await self.build(UnitTypeId.SUPPLYDEPOT, near)
            if self.time > 30:
                await self.client.leave()

    bot = played(Hasty(tmp_path))
    assert bot.state.score.spent_minerals >= 150
    assert bot.memory.price("SCV") is bot.memory.price("SupplyDepot") is None


@pytest.mark.parametrize("way", ["after the step", "at once"])
def test_an_order_that_on_step_does_not_show_is_counted_too(tmp_path, way):
    class Framework(Author):
        async def on_step(self, iteration):
            self.due = self.minerals >= 150 and not self.already_pending(UnitTypeId.SUPPLYDEPOT)
            if self.due:
                self.townhalls.first.train(UnitTypeId.SCV)
                if way == "at once":
                    await self.depot()
                    await self.client.actions(self.actions.pop())
            if self.time > 30:
                await self.client.leave()

        async def _after_step(self):
            if self.due and way == "after the step":
                await self.depot()
            return await super()._after_step()

        async def depot(self):
            near = self.start_location.towards(self.game_info.map_center, 8)
            assert await self.build(UnitTypeId.SUPPLYDEPOT, near)

    bot = played(Framework(tmp_path))
    assert bot.state.score.spent_minerals >= 150
    assert bot.memory.price("SCV") is bot.memory.price("SupplyDepot") is None


def test_a_lone_order_after_the_step_teaches_its_price(tmp_path):
    class Late(Author):
        async def on_step(self, iteration):
            if self.time > 5:
                await self.client.leave()

        async def _after_step(self):
            if self.minerals >= 50:
                self.townhalls.first.train(UnitTypeId.SCV)
            return await super()._after_step()

    assert played(Late(tmp_path)).memory.price("SCV") == (50, 0, 1)


def test_a_builder_that_is_called_off_does_not_make_another_order_cheap(tmp_path):
    class Fickle(Author):
        builder = None

        async def on_step(self, iteration):
            if self.builder is None and self.minerals >= 100:
                self.builder = self.workers[5].tag
                far = await self.find_placement(UnitTypeId.SUPPLYDEPOT, self.game_info.map_center)
                self.workers[5].build(UnitTypeId.SUPPLYDEPOT, far)
            elif self.builder and self.minerals >= 125:
                self.workers.by_tag(self.builder).stop()
                near = self.start_location.towards(self.game_info.map_center, 9)
                other = self.workers.tags_not_in([self.builder]).first
                await self.build(UnitTypeId.ENGINEERINGBAY, near, build_worker=other)
                self.builder, self.seconds = 0, self.time + 3
            if self.time > self.seconds:
                await self.client.leave()

    bot = played(Fickle(tmp_path))
    assert bot.builder == 0 and bot.already_pending(UnitTypeId.ENGINEERINGBAY)
    assert bot.memory.price("EngineeringBay") is None


def test_each_of_two_choices_in_a_match_is_credited_with_the_result(tmp_path):
    class Twice(Author):
        async def on_start(self):
            calls = [["rush", "macro"], ["bio", "mech"]] * 2
            self.chosen = [self.memory.opening(names) for names in calls]

    assert played(Twice(tmp_path, 1)).chosen == ["rush", "bio"] * 2
    assert played(Twice(tmp_path, 1)).chosen == ["macro", "mech"] * 2


def test_each_style_of_the_computer_is_an_opponent_of_its_own(tmp_path):
    bots = [played(Author(tmp_path, 1), style=style) for style in ("Rush", "Air", "Rush")]
    assert bots[0].memory.opponent == "Computer VeryHard Rush Terran"
    assert [len(bot.memory.meetings) for bot in bots] == [0, 0, 1]
