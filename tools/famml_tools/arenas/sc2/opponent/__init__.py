"""The scripted player. It reads what its side knows and gives the commands that a bot could."""

import random

from ..simulation import cheats
from ..simulation.players import PlayerState
from ..simulation.rules import Price
from ..simulation.world import World
from .army import Army
from .casting import Casting
from .economy import cast_for_economy, employ_workers, spread_creep
from .outposts import Outposts
from .raids import Raids
from .scouting import Scouting
from .script import DIFFICULTIES, PLANS, STYLES, Script, draw_plan, plan_named
from .spending import Spending
from .view import View

__all__ = ["DIFFICULTIES", "PLANS", "STYLES", "Opponent", "Script", "plan_named"]

EARLY_SUPPLY, LATE_SUPPLY = 60, 100


class Opponent:
    def __init__(
        self, world: World, player: PlayerState, script: Script, chance: random.Random
    ) -> None:
        self.plan = plan = draw_plan(player.race, script, chance)
        self._view = view = View(world, player)
        self._scouting = scouting = Scouting(view, plan)
        self._outposts = Outposts(view, plan, scouting, chance)
        self._spending = Spending(view, plan, scouting, self._outposts)
        self._army = Army(view, plan, scouting, self._outposts, chance)
        self._raids = plan.raid and Raids(view, plan.raid, scouting)
        self._casting = Casting(view)
        if plan.level.sees_all:
            player.cheats.add("show_map")

    def play(self) -> None:
        view, plan = self._view, self.plan
        turn, rest = divmod(view.world.loop, plan.level.think_loops)
        if rest or (turn % 4 == 2 and view.player.food_used >= LATE_SUPPLY):
            return
        view.refresh()
        if turn % 2 == 0:
            self._take_bonus()
            self._outposts.tend()
            self._spending.spend(threatened=self._army.outnumbered)
            return
        if turn % 4 == 1:
            employ_workers(view)
            self._scouting.send()
            if plan.level.casts:
                cast_for_economy(view, keeps_a_scan="cloak" in self._scouting.signs)
            if plan.level.casts and turn % 16 == 1:
                spread_creep(view, self._scouting.enemy_start)
            view.refresh()
        # Early on, a second's delay against a rush costs workers. Later, leading is the dear part.
        if turn % 4 == 3 or view.player.food_used < EARLY_SUPPLY:
            self._scouting.look()
            if self._raids:
                self._raids.lead()
            self._army.lead()
            view.refresh()
        if plan.casts:
            self._casting.cast()

    def _take_bonus(self) -> None:
        world, player = self._view.world, self._view.player
        if bonus := self.plan.level.bonus:
            due = (bonus * world.collected[player.id]).astype(int) - player.gifts
            cheats.give(world, player, Price(*due.tolist()))
