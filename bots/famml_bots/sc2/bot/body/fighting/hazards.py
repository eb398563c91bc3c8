"""Units step out of storms, biles, novas, nukes and Liberators' circles, and walk around them."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from sc2.bot_ai import BotAI
from sc2.data import Alliance
from sc2.ids.effect_id import EffectId
from sc2.ids.unit_typeid import UnitTypeId
from sc2.position import Point2

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.fighting.battle import Battle, unit_vectors
from famml_bots.sc2.bot.body.forces import Mask


class Hazard(NamedTuple):
    radius: float
    hits_air: bool = False
    hits_friends: bool = False
    has_gunner: bool = False
    """Those that can shoot up do better to go through it and kill the Liberator."""
    lingers: float = 0
    """Seconds for which it is feared after it was last seen."""


_CIRCLE = Hazard(5, has_gunner=True)
EFFECTS = {
    EffectId.PSISTORMPERSISTENT.value: Hazard(1.5, hits_air=True, hits_friends=True),
    EffectId.RAVAGERCORROSIVEBILECP.value: Hazard(0.5, True, True, lingers=0.5),
    EffectId.NUKEPERSISTENT.value: Hazard(8, hits_air=True, hits_friends=True),
    EffectId.BLINDINGCLOUDCP.value: Hazard(2),
    EffectId.LIBERATORTARGETMORPHDELAYPERSISTENT.value: _CIRCLE,
    EffectId.LIBERATORTARGETMORPHPERSISTENT.value: _CIRCLE,
}
NOVA = Hazard(3)
"""Twice its blast, since it moves."""


class Hazards:
    def __init__(self, bot: BotAI) -> None:
        self._bot = bot
        self._known: dict[tuple[float, float, Hazard], float] = {}

    def __bool__(self) -> bool:
        return bool(self._known)

    def any_near(self, places: Iterable[Point2], radius: float) -> bool:
        return any(math.dist(at, each[:2]) < radius for at in places for each in self._known)

    def look(self) -> None:
        bot, now, nova = self._bot, self._bot.time, UnitTypeId.DISRUPTORPHASED.value
        found = [(u._proto.pos, NOVA) for u in bot.enemy_units if u._proto.unit_type == nova]
        for effect in bot.state.observation_raw.effects:
            hazard = EFFECTS.get(effect.effect_id)
            if hazard and (hazard.hits_friends or effect.alliance == Alliance.Enemy.value):
                found += [(at, hazard) for at in effect.pos]
        self._known = {each: until for each, until in self._known.items() if until > now}
        self._known |= {(at.x, at.y, hazard): now + hazard.lingers for at, hazard in found}

    def dodge(self, battle: Battle) -> Mask:
        """Gives those that are in a hazard or beside one."""
        ours = battle.ours
        if not self._known:
            return np.zeros(len(ours), bool)
        table = np.array([(x, y, *hazard) for x, y, hazard in self._known], float)
        places, (radius, hits_air, _, has_gunner, _) = table[:, :2], table.T[2:]
        spared = ours.flying[:, None] & (hits_air == 0)
        spared |= ((ours.air >= 0) & ~battle.fleeing)[:, None] & (has_gunner > 0)
        clear = np.where(spared, np.inf, ours.distances(places) - radius - ours.radius[:, None])
        clearance = np.where(ours.speed > 0, clear.min(axis=1), np.inf)
        out = unit_vectors(ours.places - places[clear.argmin(axis=1)])
        inside, beside = clearance < tuning.DODGE_MARGIN, clearance < tuning.SKIRT_MARGIN
        depth = np.where(inside, tuning.SKIRT_MARGIN - clearance, 0)
        battle.step_by(inside, out * depth[:, None])
        ahead = np.nan_to_num(battle.goals - ours.places)
        aside = out[:, ::-1] * (-1, 1)
        aside *= np.where((aside * ahead).sum(axis=1) < 0, -1, 1)[:, None]
        blocked = ((ahead * out).sum(axis=1) < 0) & ~battle.in_reach.any(axis=1)
        battle.step_by(beside & blocked, tuning.STEP * aside)
        return np.asarray(beside)
