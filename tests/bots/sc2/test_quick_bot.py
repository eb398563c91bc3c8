import asyncio

from sc2.bot_ai import BotAI
from sc2.data import Difficulty, Race
from sc2.ids.unit_typeid import UnitTypeId as Type
from sc2.player import Bot, Computer

from famml_bots.sc2.bot.body.quick_bot import GROUPS, QuickBot
from famml_tools.arenas.sc2.versus import play_match

OURS = Type.BARRACKSTECHLAB, Type.FACTORYREACTOR, Type.MARINE, Type.DRONEBURROWED


def shown(bot):
    groups = {name: [(u.tag, u.type_id, u.name) for u in getattr(bot, name)] for name in GROUPS}
    return groups, bot.techlab_tags, bot.reactor_tags


class Comparing(QuickBot):
    async def on_start(self):
        self.created, self.views = [], []
        at = self.start_location.towards(self.game_info.map_center, 9)
        await self.client.debug_create_unit([[each, 1, at, 1] for each in OURS])
        await self.client.debug_create_unit([[each, 1, at, 2] for each in (Type.PYLON, Type.PROBE)])
        geyser = self.vespene_geyser.closest_to(self.start_location).position
        await self.client.debug_create_unit([[Type.REFINERY, 1, geyser, 1]])

    async def on_step(self, iteration):
        quick = shown(self)
        BotAI._prepare_units(self)
        self.views.append((quick, shown(self)))

    async def on_unit_created(self, unit):
        self.created.append(unit.type_id)


def test_it_shows_what_burnysc2_would_and_a_subclass_still_gets_its_events():
    bot, rival = Comparing(), Computer(Race.Protoss, Difficulty.VeryEasy)
    outcome = asyncio.run(play_match(Bot(Race.Zerg, bot), rival, "PracticeTerraces", 0, 2))
    assert outcome.errors[0] is None
    quick, usual = bot.views[-1]
    assert quick == usual
    assert [name for name in GROUPS if not quick[0][name]] == ["placeholders"]
    assert Type.MARINE in bot.created
