"""Where the army goes: it gathers, defends, attacks, falls back and hunts the last building."""

from collections.abc import Callable

import numpy as np
from sc2.bot_ai import BotAI
from sc2.position import Point2

from famml_bots.sc2.body.census import Census
from famml_bots.sc2.body.forces import Arms, Force
from famml_bots.sc2.body.sites import Sites
from famml_bots.sc2.body.skirmish import fight
from famml_bots.sc2.watch import PASSING

HOME_RADIUS = 22
BATTLE_RADIUS = 17
LOST_FIGHT = 1.25
"""The army falls back from an enemy this much stronger."""
REGROUP_SECONDS = 20


class Army:
    def __init__(self, bot: BotAI, census: Census, sites: Sites, seed: int | None) -> None:
        self.bot, self.census, self.sites = bot, census, sites
        self.attacking = False
        self._arms = Arms()
        self._random = np.random.default_rng(seed)
        self._unsearched = [*bot.enemy_start_locations, *reversed(sites.expansions)]
        self._regrouping_until = 0.0
        self._militia: set[int] = set()
        self._roaming: dict[int, Point2] = {}

    def step(self, should_attack: Callable[[], bool]) -> None:
        bot, census = self.bot, self.census
        names = (*census.kit.fighters, "Queen", "Observer", "Overseer")
        ours = Force([unit for name in names for unit in census.ready.get(name, ())], self._arms)
        seen = [e for e in bot.all_enemy_units if e.is_visible and e.can_be_attacked]
        theirs = Force([e for e in seen if census.names.of(e) not in PASSING], self._arms)
        self._unsearched = [site for site in self._unsearched if not bot.is_visible(site)]
        threat = self._threat(theirs)
        self._call_militia(ours, theirs, threat)
        if not len(ours):
            self.attacking = False
            return
        regrouping = bot.time < self._regrouping_until
        if not self.attacking and not regrouping and threat is None:
            self.attacking = should_attack()
        field = np.array([unit.name != "Queen" for unit in ours.units])
        if self.attacking and threat is not None and self._must_return(ours, theirs, field, threat):
            self.attacking = False
        if self.attacking and self._is_lost(ours, theirs, field):
            self.attacking, regrouping = False, True
            self._regrouping_until = bot.time + REGROUP_SECONDS
        rally = self._rally()
        targets: list[Point2 | None] = [threat or (rally if out else None) for out in field]
        if self.attacking:
            self._advance(ours, theirs, field, threat, targets)
        away = ~ours.near(rally, HOME_RADIUS) & field & regrouping & (threat is None)
        fight(bot, ours, theirs, targets, away.tolist())

    def _advance(
        self,
        ours: Force,
        theirs: Force,
        field: np.ndarray,
        threat: Point2 | None,
        targets: list[Point2 | None],
    ) -> None:
        """Move as one body. Those who are nearer to a threat at home deal with that instead."""
        core = self._core(ours, field)
        objective = self._objective(core)
        together = ours.near(core, 11)
        gathered = ours.strength[together].sum() >= 0.65 * ours.strength[ours.near(core, 40)].sum()
        armed = np.flatnonzero(theirs.near(core, BATTLE_RADIUS) & (theirs.strength > 0))
        if len(armed):
            objective = theirs.place(armed[theirs.distances([core])[armed, 0].argmin()])
        for index in np.flatnonzero(field).tolist():
            unit = ours.units[index]
            if threat is not None and unit.distance_to(threat) < unit.distance_to(core) + 5:
                continue
            if objective is None:
                targets[index] = self._roam(unit.tag)
            else:
                leads = together[index] and ours.damage[index] > 0 and (gathered or len(armed))
                targets[index] = objective if leads else core

    def _core(self, ours: Force, field: np.ndarray) -> Point2:
        """Where the army is thickest."""
        company = (ours.distances(ours.places) < 9) @ (ours.strength * field)
        return ours.place(np.where(field & ~ours.flying, company, -1).argmax())

    def _must_return(self, ours: Force, theirs: Force, field: np.ndarray, threat: Point2) -> bool:
        """Whether a real army is at our door, and there is still time to get back."""
        raiders = theirs.strength[theirs.near(threat, BATTLE_RADIUS)].sum()
        guards = ours.strength[ours.near(threat, 2 * BATTLE_RADIUS)].sum()
        core = self._core(ours, field)
        busy = theirs.strength[theirs.near(core, BATTLE_RADIUS)].sum() > raiders
        return bool(raiders > guards + 0.15 * ours.strength.sum() and not busy)

    def _is_lost(self, ours: Force, theirs: Force, field: np.ndarray) -> bool:
        core = self._core(ours, field)
        own = ours.strength[ours.near(core, BATTLE_RADIUS)].sum()
        enemy = theirs.strength[theirs.near(core, BATTLE_RADIUS)].sum()
        at_home = any(base.distance_to(core) < HOME_RADIUS for base in self.bot.townhalls)
        return bool(enemy > LOST_FIGHT * own and not at_home and self.bot.supply_used < 185)

    def _threat(self, theirs: Force) -> Point2 | None:
        """The enemy nearest to a base. A lone scout is not worth a chase."""
        bases = [each.position for each in self.bot.townhalls or self.bot.structures]
        if not len(theirs) or not bases:
            return None
        distance = theirs.distances(bases).min(axis=1)
        inside = (distance < HOME_RADIUS) & ((theirs.damage > 0) | theirs.stands)
        if not inside.any() or (inside.sum() == 1 and theirs.works[inside][0]):
            return None
        return theirs.place(np.where(inside, distance, np.inf).argmin())

    def _call_militia(self, ours: Force, theirs: Force, threat: Point2 | None) -> None:
        """Workers fight when an enemy on the ground is in their base and the army is not enough."""
        bot, lacking = self.bot, 0.0
        if threat is not None and bot.townhalls:
            foes = theirs.near(threat, 12) & ~theirs.flying
            rising = foes & theirs.stands & (theirs.strength == 0)  # A proxy or a cannon rush.
            close = bot.townhalls.closest_distance_to(threat) < (HOME_RADIUS if rising.any() else 9)
            enemy = (theirs.strength[foes] * np.where(theirs.works[foes], 2.5, 1)).sum()
            lacking = (
                1.2 * enemy + 55 * rising.sum() - ours.strength[ours.near(threat, 30)].sum()
            ) * close
        pool = [w for w in bot.workers if w.tag in self._militia] if self._militia else []
        if threat is not None and lacking > 0:
            pool += [w for w in self.census.free_workers() if w.distance_to(threat) < HOME_RADIUS]
        called = pool[: int(np.ceil(max(lacking, 0) / 13))]
        for worker in called:
            if not worker.is_attacking or worker.distance_to(threat) > 4:
                worker.attack(threat)
        for worker in pool[len(called) :]:
            if worker.tag in self._militia:
                worker.stop()
        self._militia = {worker.tag for worker in called}

    def _objective(self, core: Point2) -> Point2 | None:
        if self.bot.enemy_structures:
            known = self.bot.enemy_structures
            return (known.not_flying or known).closest_to(core).position
        return self._unsearched[0] if self._unsearched else None

    def _rally(self) -> Point2:
        bot = self.bot
        bases = [base.position for base in bot.townhalls] or [bot.start_location]
        enemy = (
            bot.enemy_start_locations[0]
            if len(bot.enemy_start_locations) == 1
            else bot.game_info.map_center
        )
        return self.sites.standing_place(min(bases, key=enemy.distance_to).towards(enemy, 6))

    def _roam(self, tag: int) -> Point2 | None:
        """Some ground that is out of sight, for one unit to search."""
        if tag not in self._roaming or self.bot.is_visible(self._roaming[tag]):
            y, x = np.nonzero((self.bot.state.visibility.data_numpy != 2) & self.sites.reachable)
            for pick in self._random.integers(len(x), size=1) if len(x) else ():
                self._roaming[tag] = Point2((float(x[pick]) + 0.5, float(y[pick]) + 0.5))
        return self._roaming.get(tag)
