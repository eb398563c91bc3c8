"""The scripted player. It reads what its side knows and gives the commands that a bot could."""

import random

from ..simulation import cheats
from ..simulation.rules import Price
from ..simulation.world import PlayerState, World
from .army import Army
from .economy import cast_for_economy, employ_workers
from .script import DIFFICULTIES, STYLES, Script, draw_plan
from .spending import Spending
from .view import View

__all__ = ["DIFFICULTIES", "STYLES", "Opponent", "Script"]

EARLY_SUPPLY = 60


class Opponent:
    def __init__(
        self, world: World, player: PlayerState, script: Script, chance: random.Random
    ) -> None:
        self.plan = draw_plan(player.race, script, chance)
        self._view = View(world, player)
        self._spending = Spending(self._view, self.plan)
        self._army = Army(self._view, self.plan, chance)
        if self.plan.level.sees_all:
            player.cheats.add("show_map")

    def play(self) -> None:
        turn, rest = divmod(self._view.world.loop, self.plan.level.think_loops)
        if rest:
            return
        if bonus := self.plan.level.bonus:
            world, player = self._view.world, self._view.player
            due = (bonus * world.collected[player.id]).astype(int) - player.gifts
            cheats.give(world, player, Price(*due.tolist()))
        self._view.refresh()
        if turn % 2 == 0:
            self._spending.spend(threatened=self._army.outnumbered)
            return
        if turn % 4 == 1:
            employ_workers(self._view)
            if self.plan.level.casts:
                cast_for_economy(self._view)
        # Early on, a second's delay against a rush costs workers. Later, leading is the dear part.
        if turn % 4 == 3 or self._view.player.food_used < EARLY_SUPPLY:
            self._view.refresh()
            self._army.lead()
