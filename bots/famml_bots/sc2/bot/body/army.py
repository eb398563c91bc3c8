"""Where the army goes: it gathers, defends, attacks, falls back and hunts the last building."""

from collections.abc import Callable

import numpy as np
from sc2.bot_ai import BotAI
from sc2.position import Point2

from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.forces import Arms, Force
from famml_bots.sc2.bot.body.militia import HOME_RADIUS, Militia
from famml_bots.sc2.bot.body.sites import Sites
from famml_bots.sc2.bot.body.skirmish import fight
from famml_bots.sc2.roster import PASSING

BATTLE_RADIUS = 17
LOST_FIGHT = 1.25
"""The army falls back from an enemy this much stronger."""
ROUT = 1.9
"""Once it is under fire, only from one that is this much stronger."""
WAIT_SECONDS = 15
REGROUP_SECONDS = 12


class Army:
    def __init__(self, bot: BotAI, census: Census, sites: Sites, seed: int | None) -> None:
        self.bot, self.census, self.sites = bot, census, sites
        self.attacking = False
        self._arms = Arms()
        self._random = np.random.default_rng(seed)
        self._unsearched = [*bot.enemy_start_locations, *reversed(sites.expansions)]
        self.in_contact = self.under_fire = False
        self._falling_back_until = -float(REGROUP_SECONDS)
        self._last_ready = 0.0
        self._last_stand = bot.start_location.towards(bot.game_info.map_center, 6)
        self._militia = Militia(bot, census)
        self._roaming: dict[int, Point2] = {}

    def step(self, should_attack: Callable[[], bool]) -> None:
        bot, census = self.bot, self.census
        names = (*census.kit.fighters, "Queen", "Observer", "Overseer")
        ours = Force([unit for name in names for unit in census.ready.get(name, ())], self._arms)
        seen = [e for e in bot.all_enemy_units if e.is_visible and e.can_be_attacked]
        theirs = Force([e for e in seen if census.facts.of(e) not in PASSING], self._arms)
        self._unsearched = [site for site in self._unsearched if not bot.is_visible(site)]
        threat = self._threat(theirs)
        self.in_contact = bool(theirs.strength[~theirs.works].any()) or threat is not None
        self._militia.step(ours, theirs, threat)
        field = np.array([unit.name != "Queen" for unit in ours.units], bool)
        targets: list[Point2 | None] = [threat] * len(ours)
        fleeing = np.zeros(len(ours), bool)
        if not field.any():
            self.attacking = False
        else:
            core = self._core(ours, field)
            self._judge(ours, theirs, core, threat, should_attack)
            if bot.time < self._falling_back_until:
                refuge = self.sites.guard_post() if threat is None else self._last_stand
                targets, fleeing = [refuge] * len(ours), ~ours.near(refuge, 10)
            elif self.attacking or threat is not None:
                self._advance(ours, theirs, field, core, threat, targets)
            else:
                rally = self.sites.guard_post()
                targets = [rally if out else None for out in field]
        self.under_fire = fight(bot, ours, theirs, targets, fleeing.tolist())

    def _judge(
        self,
        ours: Force,
        theirs: Force,
        core: Point2,
        threat: Point2 | None,
        should_attack: Callable[[], bool],
    ) -> None:
        """Start an attack, call it off, or fall back from a fight that would be lost."""
        bot = self.bot
        own = ours.strength[ours.near(core, BATTLE_RADIUS + 7)].sum()
        enemy = theirs.strength[theirs.near(core, BATTLE_RADIUS)].sum()
        if threat is not None and threat.distance_to(self._last_stand) < HOME_RADIUS + 4:
            self._falling_back_until = 0
        elif (
            enemy > (ROUT if self._is_engaged(ours, theirs) else LOST_FIGHT) * own
            and bot.supply_used < 185
        ):
            self._falling_back_until = bot.time + (4 if threat else REGROUP_SECONDS)
            self.attacking = False
        if threat is None:
            rested = bot.time > self._falling_back_until + REGROUP_SECONDS
            self.attacking = self.attacking or (rested and should_attack())
        else:
            raiders = theirs.strength[theirs.near(threat, BATTLE_RADIUS)].sum()
            guards = ours.strength[ours.near(threat, 2 * BATTLE_RADIUS)].sum()
            self.attacking &= bool(raiders < max(guards + 0.15 * ours.strength.sum(), enemy))

    def _is_engaged(self, ours: Force, theirs: Force) -> bool:
        """Whether much of the army is under fire, so that turning its back would cost dearly."""
        close = ours.distances(theirs.places[theirs.strength > 0]).min(axis=1, initial=np.inf) < 8
        return bool(ours.strength[close].sum() > 0.2 * ours.strength.sum())

    def _advance(
        self,
        ours: Force,
        theirs: Force,
        field: np.ndarray,
        core: Point2,
        threat: Point2 | None,
        targets: list[Point2 | None],
    ) -> None:
        """Move as one body. In an attack, those who are nearer to a threat deal with that."""
        objective = self._objective(core) if self.attacking else threat
        hittable = ~theirs.flying | (ours.air[field] >= 0).any()
        armed = np.flatnonzero(theirs.near(core, BATTLE_RADIUS) & (theirs.strength > 0) & hittable)
        together = ours.near(core, 12)
        coming = ours.near(core, 60 if self.attacking else 30) & field
        ready = ours.strength[together].sum() >= 0.72 * ours.strength[coming].sum()
        if ready or self.bot.time > self._last_ready + 2 * WAIT_SECONDS:
            self._last_ready = self.bot.time
        ready |= self.bot.time > self._last_ready + WAIT_SECONDS  # Some may be stuck.
        if len(armed):
            objective = theirs.place(armed[theirs.distances([core])[armed, 0].argmin()])
            leads = ours.near(core, 2 * BATTLE_RADIUS)
        elif not self.attacking and theirs.strength.sum() < 0.6 * ours.strength.sum():
            leads = field  # A raid needs haste more than order.
        else:
            leads = together & ready
        for index in np.flatnonzero(field).tolist():
            unit = ours.units[index]
            if self.attacking and threat and unit.distance_to(threat) < unit.distance_to(core) + 5:
                continue
            if objective is None:
                targets[index] = self._roam(unit.tag)
            else:
                targets[index] = objective if leads[index] and ours.damage[index] > 0 else core

    def _core(self, ours: Force, field: np.ndarray) -> Point2:
        """Where the army is thickest."""
        company = (ours.distances(ours.places) < 9) @ (ours.strength * field)
        return ours.place(np.where(field, company * ~ours.flying, -1).argmax())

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

    def _objective(self, core: Point2) -> Point2 | None:
        if self.bot.enemy_structures:
            known = self.bot.enemy_structures
            return (known.not_flying or known).closest_to(core).position
        return self._unsearched[0] if self._unsearched else None

    def _roam(self, tag: int) -> Point2 | None:
        """Some ground that is out of sight, for one unit to search."""
        if tag not in self._roaming or self.bot.is_visible(self._roaming[tag]):
            y, x = np.nonzero((self.bot.state.visibility.data_numpy != 2) & self.sites.reachable)
            for pick in self._random.integers(len(x), size=1) if len(x) else ():
                self._roaming[tag] = Point2((float(x[pick]) + 0.5, float(y[pick]) + 0.5))
        return self._roaming.get(tag)
