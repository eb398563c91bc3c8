"""One call follows a build order. All on the practice server."""

import asyncio
import runpy
from pathlib import Path

import pytest
from sc2.bot_ai import BotAI
from sc2.data import Race
from sc2.ids.unit_typeid import UnitTypeId
from sc2.ids.upgrade_id import UpgradeId
from sc2.player import Bot

from famml_bots.sc2 import BuildOrder, Remembering
from famml_bots.sc2.bot.production.budget import Budget
from famml_bots.sc2.bot.production.build_order import Step
from famml_bots.sc2.review.choices import choices
from famml_tools.arenas.sc2.versus import play_match

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "tools/benchmarks/real_builds.py"))


class Author(Remembering, BotAI):
    def __init__(self, home, build):
        self.memory_home, self.plan, self.done, self.supplies = home, build, None, {}

    async def on_step(self, iteration):
        self.client.game_step = 20
        for building in self.structures.not_ready:
            self.supplies.setdefault(building.name, self.supply_used)
        if await self.follow(self.plan):
            self.done = self.time
            await self.client.leave()


def followed(home, race, build, limit=420):
    bot = Author(home, build)
    players = Bot(race, bot), Bot(Race.Terran, BENCHMARK["Idle"]())
    outcome = asyncio.run(play_match(*players, seed=0, limit=limit))
    if outcome.errors[0] and not bot.done:
        raise outcome.errors[0]
    return bot


def test_typed_steps_wait_for_what_the_step_before_waits_for():
    text = "\ufeff14 pool; 4 x Lings # a comment\n1:05 gas workers 2, Queen x2 (chrono boost)"
    assert BuildOrder.typed(text).steps == (
        Step("SpawningPool", 0, 14),
        *[Step("Zergling", 0, 14)] * 2,
        Step("gas workers", 65, workers=2),
        *[Step("Queen", 65, chrono=True)] * 2,
    )


def test_what_the_build_order_command_prints_can_be_typed():
    text = """game.SC2Replay: Krystianer (Protoss) v Terran (replay)
    supply  time  order
    12      0:31  Pylon
    14      0:40  Assimilator (cancelled)
    27      2:59  2 x Gateway"""
    assert BuildOrder.typed(text).steps == (Step("Pylon", 31), *[Step("Gateway", 179)] * 2)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "needs a step"),
        ("14 Pylom", "'Pylon'"),
        ("1:75 Pylon", "cannot read the step '1:75 Pylon'"),
        ("2 Zealots", "for a count, write 2 x"),
        ("0 x Zealot", "1 to 200"),
    ],
)
def test_a_bad_step_is_quoted(text, says):
    with pytest.raises(ValueError, match=says):
        BuildOrder.typed(text)


def test_a_later_order_may_spend_only_what_an_earlier_one_can_spare():
    budget = Budget(bank=(300, 0), income=(10, 0))
    budget.hold((400, 0), seconds=15)
    assert [budget.seconds_until(each) for each in ((50, 0), (100, 0))] == [0, 20]
    assert budget.seconds_until((0, 25)) == float("inf")


def test_it_keeps_to_the_supplies_and_chains_back_to_a_tank(tmp_path):
    bot = followed(tmp_path, Race.Terran, "14 Depot, 16 Barracks, Tank, Zealot")
    assert bot.done < 300 and bot.already_pending(UnitTypeId.SIEGETANK)
    assert (bot.supplies["SupplyDepot"], bot.supplies["Barracks"]) in ((14, 16), (14, 17))
    (episode,) = bot.recorder.store.playback()
    (dropped,) = choices(episode)
    assert dropped.option == "drop Zealot" and "Terran has no such order" in dropped.reason


def test_it_chains_back_to_a_morph_and_an_upgrade(tmp_path):
    bot = followed(tmp_path, Race.Zerg, "Ravager, GlialReconstitution")
    assert bot.already_pending(UnitTypeId.RAVAGER) or bot.units(UnitTypeId.RAVAGER)
    assert bot.already_pending_upgrade(UpgradeId.GLIALRECONSTITUTION)
    assert not bot.recorder.follower.dropped


def test_it_warps_in(tmp_path):
    bot = followed(tmp_path, Race.Protoss, "- Warp\u00a0Gate, 4:40 2 x Stalker")
    assert bot.structures(UnitTypeId.WARPGATE) and len(bot.units(UnitTypeId.STALKER)) == 2


def test_with_no_build_order_it_recalls_an_opening(tmp_path):
    bot = followed(tmp_path, Race.Zerg, None, limit=100)
    assert {"Hatchery", "SpawningPool"} <= bot.supplies.keys()


def test_professionals_builds_come_out_as_in_their_replays(shared):
    folder = shared / "recent-replays"
    paths = dict(sorted(BENCHMARK["replays"]([folder]).items())[:6])
    real = next(each for each in BENCHMARK["real_builds"](paths) if each.race == "Zerg")
    assert all(BENCHMARK["replayed"](real).checks.values())
    with pytest.raises(ValueError, match="has no player nobody: it has"):
        BuildOrder.of_replay(next(iter(paths.values())), player="nobody")
