"""One transport at a time takes fighters round the map's edge to the enemy's workers, and back."""

from enum import Enum, auto

import numpy as np
from sc2.bot_ai import BotAI
from sc2.ids.ability_id import AbilityId
from sc2.position import Point2

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.fighting import roles
from famml_bots.sc2.bot.body.fighting.battle import Battle
from famml_bots.sc2.bot.body.forces import Index, Mask, each

HALLS = {"CommandCenter", "OrbitalCommand", "Nexus", "Hatchery", "Lair", "Hive"}
"""Not the Planetary Fortress, which defends its workers."""
MINERAL_LINE = 4
"""How far from a base its workers are."""


class Stage(Enum):
    BOARDING = auto()
    FLYING = auto()
    RAIDING = auto()
    LEAVING = auto()
    RETURNING = auto()


class Drops:
    def __init__(self, bot: BotAI) -> None:
        self._bot = bot
        self._transport = 0
        self._riders: set[int] = set()
        self._route: list[Point2] = []
        self._stage, self._until = Stage.BOARDING, 0.0
        """When a stage is given up; between drops, when the next may begin."""

    def step(self, battle: Battle, post: Point2, is_needed: bool) -> Mask:
        """Gives the units that are on a drop, which the army must leave alone."""
        ours = battle.ours
        if not self._transport:
            return np.zeros(len(ours), bool)
        transport, riders = ours.tagged({self._transport}), ours.tagged(self._riders)
        if self._stage == Stage.BOARDING and is_needed:
            self._enter(Stage.RETURNING, battle.now)
        if transport.any():
            self._lead(battle, transport.argmax(), riders, post)
        else:
            self._end(float("inf"))  # An enemy that has shot one down is ready for the next.
        is_on = self._transport and self._stage != Stage.RETURNING
        return np.asarray(transport | (riders & bool(is_on)))

    def start(self, battle: Battle) -> None:
        """If none is under way, and the army can spare one."""
        bot, ours = self._bot, battle.ours
        if self._transport or battle.now < self._until:
            return
        transports = ours.named(roles.TRANSPORTS) & (ours.health > tuning.FRESH) & battle.free
        # The army keeps its only Medivac.
        is_spare = transports.sum() > ours.named(("Medivac",)).any()
        if not is_spare or bot.supply_army < tuning.DROP_SUPPLY:
            return
        able = ours.named(roles.RIDERS) & (ours.health > tuning.FRESH) & battle.free
        if not able.any():
            return
        index = ours.nearest(ours.thickest(able), transports)
        nearest = [ours.units[i] for i in ours.away(ours.place(index)).argsort() if able[i]]
        taken, room = np.cumsum([u.cargo_size for u in nearest]), ours.units[index].cargo_max
        self._until = battle.now + tuning.DROP_SECONDS / 10
        if taken[-1] >= room and (route := self._plan(battle, ours.place(index))):
            self._transport, self._route = ours.tags[index], route
            self._riders = {
                u.tag for u, so_far in zip(nearest, taken, strict=True) if so_far <= room
            }
            self._enter(Stage.BOARDING, battle.now)

    def _plan(self, battle: Battle, start: Point2) -> list[Point2]:
        """By the corner that is farther from the enemy, to the workers that are least guarded."""
        bot, theirs = self._bot, battle.theirs
        halls = [each.position for each in bot.enemy_structures if each.name in HALLS]
        if not (halls := halls or bot.enemy_start_locations[:1]):
            return []
        guards = theirs.strength * ~theirs.works @ (theirs.distances(halls) < tuning.BATTLE_RADIUS)
        hall = halls[guards.argmin()]
        fields = bot.mineral_field.closer_than(tuning.COMPANY + 1, hall)
        if guards.min() > tuning.DROP_GUARDS or not fields:
            return []
        landing = hall.towards(fields.center, MINERAL_LINE)
        known = [hall, *(each.position for each in bot.enemy_structures)]
        corners = Point2((start.x, landing.y)), Point2((landing.x, start.y))
        return [max(corners, key=lambda corner: corner.distance_to_closest(known)), landing]

    def _lead(self, battle: Battle, index: Index, riders: Mask, post: Point2) -> None:
        ours, theirs, now = battle.ours, battle.theirs, battle.now
        transport, here = ours.units[index], ours.place(index)
        foes = theirs.near(here, tuning.TOGETHER) & ~theirs.works
        flak = theirs.strength[battle.margins[index] < tuning.CONTACT].sum()
        is_late, is_loaded = now > self._until, transport.cargo_used > 0
        match self._stage:
            case Stage.BOARDING | Stage.LEAVING if riders.any() and not is_late:
                for rider in each(riders & battle.free):
                    battle.order(rider, AbilityId.SMART, transport, tuning.ASK_SECONDS)
                self._fly(battle, index, ours.place(ours.nearest(here, riders)))
            case Stage.BOARDING if is_loaded:
                self._riders = transport.passengers_tags
                self._enter(Stage.FLYING, now)
            case Stage.FLYING if not is_late and flak < tuning.DROP_FLAK:
                if len(self._route) > 1 and here.distance_to(self._route[0]) < tuning.POST_RADIUS:
                    del self._route[0]
                if len(self._route) > 1:
                    self._fly(battle, index, self._route[0])
                elif is_loaded:
                    self._unload(battle, index, self._route[0])
                else:
                    self._enter(Stage.RAIDING, now)
            case Stage.RAIDING if riders.any():
                prey = theirs.works & theirs.exposed & theirs.near(self._route[0], tuning.TOGETHER)
                goal = theirs.place(theirs.nearest(here, prey)) if prey.any() else self._route[0]
                battle.goals[riders], battle.goals[index] = goal, ours.thickest(riders)
                if is_late or theirs.power(ours, riders)[foes].sum() > ours.strength[riders].sum():
                    self._enter(Stage.LEAVING, now)
            case Stage.RETURNING if is_loaded:
                self._unload(battle, index, post)
            case Stage.RETURNING:
                self._end(now)
            case Stage.FLYING if riders.any():
                self._enter(Stage.LEAVING, now)
            case _:
                self._enter(Stage.RETURNING, now)

    def _fly(self, battle: Battle, index: Index, place: Point2) -> None:
        if battle.free[index]:
            battle.order(index, AbilityId.MOVE, place, tuning.ASK_SECONDS)

    def _unload(self, battle: Battle, index: Index, place: Point2) -> None:
        if battle.free[index] and battle.ours.units[index].order_target != place.rounded:
            battle.order(index, AbilityId.UNLOADALLAT, place.rounded)
        battle.free[index] = False

    def _enter(self, stage: Stage, now: float) -> None:
        patience = {Stage.BOARDING: tuning.BOARD_SECONDS, Stage.LEAVING: tuning.BOARD_SECONDS / 3}
        self._stage, self._until = stage, now + patience.get(stage, tuning.DROP_SECONDS)

    def _end(self, now: float) -> None:
        self._transport, self._until = 0, now + tuning.DROP_SECONDS
