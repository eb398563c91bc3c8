import asyncio
import weakref

import pytest
from sc2.data import AIBuild, Alliance, Difficulty, Race, Result
from sc2.ids.unit_typeid import UnitTypeId
from sc2.player import Bot, Computer

from famml_bots.sc2 import FammlBot
from famml_bots.sc2.bot.mind.mix import Mix
from famml_tools.arenas.sc2.versus import play_match


def play(bot, race, versus, style):
    rival = Computer(versus, Difficulty.VeryHard, style)
    outcome = asyncio.run(play_match(Bot(race, bot), rival, seed=0, plan=style.name))
    assert outcome.errors == (None, None)
    return outcome.results[0]


@pytest.mark.parametrize(
    ("race", "versus"),
    [(Race.Terran, Race.Zerg), (Race.Protoss, Race.Terran), (Race.Zerg, Race.Protoss)],
)
def test_each_race_holds_the_hardest_rush_and_destroys_the_last_building(tmp_path, race, versus):
    bot = FammlBot(tmp_path, seed=0)
    assert play(bot, race, versus, AIBuild.Rush) == Result.Victory
    (episode,) = bot.recorder.store.playback()
    noticed = {"seen", "note", "reward", "totals", "ordered", "started", "finished", "died"}
    decisions = [event for event in episode if event["event"] not in noticed]
    # A counterattack may end the match before any choice but the opening falls due.
    kinds = {event["event"] for event in decisions} - {"choice"}
    assert kinds == {"opening", "plan", "order", "mix", "attack"}
    assert all(event["rule"] for event in decisions)


def test_a_match_frees_the_one_before_it(tmp_path):
    bots = weakref.WeakSet()
    for _ in range(2):
        bots.add(bot := FammlBot(tmp_path))
        rival = Computer(Race.Zerg, Difficulty.Easy)
        asyncio.run(play_match(Bot(Race.Terran, bot), rival, limit=1))
    assert set(bots) == {bot}


def test_a_type_that_burnysc2_does_not_know_is_left_out(tmp_path):
    bot = FammlBot(tmp_path)
    asyncio.run(play_match(Bot(Race.Terran, bot), Computer(Race.Zerg, Difficulty.Easy), limit=1))
    bot.state.observation_raw.units.add(unit_type=9000, tag=1, alliance=Alliance.Enemy.value)
    bot._prepare_units()
    assert bot.workers and not bot.all_enemy_units


def test_zerg_holds_no_money_back_for_more_orders_than_it_has_larvae(tmp_path):
    bot = FammlBot(tmp_path, seed=0)
    rival = Computer(Race.Terran, Difficulty.VeryEasy)
    asyncio.run(play_match(Bot(Race.Zerg, bot), rival, seed=0, limit=110))
    assert len(bot.townhalls) == 2


def test_gateways_do_not_idle_on_a_full_bank_while_the_mix_asks_for_colossi(tmp_path, monkeypatch):
    class Rich(FammlBot):
        async def on_step(self, iteration):
            if iteration:
                return await super().on_step(iteration)
            await self.client.debug_minerals()
            names = "PYLON", "GATEWAY", "ROBOTICSFACILITY", "ROBOTICSBAY", "PYLON"
            middle = self.start_location.towards(self.game_info.map_center, 9)
            for name in names:
                await self.client.debug_create_unit([[UnitTypeId[name], 1, middle, 1]])

    def colossi(self, shares, seen):
        return dict.fromkeys(shares, 0.001) | {"Colossus": 1}

    monkeypatch.setattr(Mix, "_with_anti_air", colossi)
    bot, rival = Rich(tmp_path, seed=0), Computer(Race.Terran, Difficulty.VeryEasy)
    asyncio.run(play_match(Bot(Race.Protoss, bot), rival, seed=0, limit=20))
    assert bot.census.counts["Zealot"]


@pytest.mark.parametrize(("opening", "expands"), [(None, True), ("push", False)])
def test_zerg_opens_with_an_attack_behind_which_it_expands(tmp_path, opening, expands):
    bot = FammlBot(tmp_path, opening=opening, seed=0)
    rival = Computer(Race.Terran, Difficulty.Hard)
    asyncio.run(play_match(Bot(Race.Zerg, bot), rival, seed=0, limit=285, plan="macro"))
    assert bot.army.attacking and bot.strategy.plan.name == (opening or "poke")
    assert (bot.supply_workers > 26) == expands
