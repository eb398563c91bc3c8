"""What an attack is aimed at, and the search for the last buildings."""

import numpy as np
from sc2.bot_ai import BotAI
from sc2.position import Point2

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.fighting.battle import Battle
from famml_bots.sc2.bot.body.fighting.foes import HARMLESS
from famml_bots.sc2.bot.body.forces import Mask, each
from famml_bots.sc2.bot.body.grids import VISIBLE
from famml_bots.sc2.bot.body.sites import Sites


class Search:
    def __init__(self, bot: BotAI, sites: Sites, seed: int | None) -> None:
        self._bot, self._sites = bot, sites
        self._random = np.random.default_rng(seed)
        self._unsearched = [*bot.enemy_start_locations, *reversed(sites.expansions)]
        self._roaming: dict[int, Point2] = {}
        self._due = 0.0
        self.objective: Point2 | None = None
        """`None` when no building on the ground is known, and every base has been looked at."""
        self.cover = 0.0
        """The strength of what is dug in around it."""

    def step(self, battle: Battle, core: Point2) -> None:
        """Aim at the nearest building, or at a farther one that is less well guarded."""
        bot, theirs = self._bot, battle.theirs
        if battle.now < self._due:
            return
        self._due = battle.now + tuning.AIM_SECONDS
        self._unsearched = [site for site in self._unsearched if not bot.is_visible(site)]
        places = self._buildings(flying=False)
        if not (places := places or self._unsearched[:1]):
            self.objective, self.cover = None, 0
            return
        dug_in = theirs.power(battle.ours, ~battle.ours.stands) * (theirs.speed == 0)
        cover = dug_in @ (theirs.distances(places) < tuning.BATTLE_RADIUS)
        detour = tuning.DETOUR * cover / (battle.ours.strength.sum() + 1)
        best = (np.hypot(*(np.array(places) - core).T) + detour).argmin()
        self.objective, self.cover = places[best], cover[best]

    def comb(self, battle: Battle, some: Mask) -> None:
        """Those that can shoot up go for a lifted building. The others each search somewhere."""
        bot, ours = self._bot, battle.ours
        if lifted := self._buildings(flying=True):
            hunters = some & (ours.air >= 0)
            places = np.array(lifted)
            battle.goals[hunters] = places[ours.distances(places).argmin(axis=1)][hunters]
            some = some & ~hunters
        area, unseen = bot.game_info.playable_area, bot.state.visibility.data_numpy != VISIBLE
        sky = np.zeros_like(unseen)
        sky[int(area.y) : int(area.top), int(area.x) : int(area.right)] = True
        cells = [np.flatnonzero(unseen & grid) for grid in (self._sites.reachable, sky)]
        for index in each(some):
            tag, choices = ours.tags[index], cells[int(ours.flying[index])]
            if len(choices) and (tag not in self._roaming or bot.is_visible(self._roaming[tag])):
                y, x = divmod(int(self._random.choice(choices)), unseen.shape[1])
                self._roaming[tag] = Point2((x + 0.5, y + 0.5))
            battle.goals[index] = self._roaming.get(tag, np.nan)

    def _buildings(self, flying: bool) -> list[Point2]:
        """By name, since a building that is out of sight does not show whether it flies."""
        return [
            each.position
            for each in self._bot.enemy_structures
            if each.name.endswith("Flying") == flying and not each.name.startswith(HARMLESS)
        ]
