"""A fighter's order when it has no spell to cast: flee, step, focus fire, or head for its goal."""

import numpy as np
from sc2.ids.ability_id import AbilityId

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.fighting import roles
from famml_bots.sc2.bot.body.fighting.battle import Battle, unit_vectors
from famml_bots.sc2.bot.body.forces import Mask

MELEE = 1
"""The longest reach that is still a blow."""
TANK_BLIND_SPOT = 2
CHORES = AbilityId.EFFECT_INJECTLARVA, AbilityId.BUILD_CREEPTUMOR_QUEEN, AbilityId.MEDIVACHEAL_HEAL


def fight(battle: Battle) -> None:
    ours, theirs = battle.ours, battle.theirs
    in_reach = battle.in_reach & (theirs.damage > 0) & (battle.reach > MELEE)
    in_reach[ours.named(roles.AIMING_THEMSELVES)] = False
    tanks = ours.named(("SiegeTankSieged",))
    in_reach[tanks] &= battle.gaps[tanks] > TANK_BLIND_SPOT
    engaged, mobile = in_reach.any(axis=1), ours.speed > 0
    loaded = ours.cooldown < tuning.FIRE_LOOPS
    battle.head(battle.fleeing & mobile & ~(engaged & loaded), AbilityId.MOVE)
    if len(theirs):
        _footwork(battle)
        _focus(battle, in_reach)
    striking = battle.in_reach[:, theirs.damage > 0].any(axis=1)
    battle.head(mobile & ~striking & ~battle.doing(*CHORES), AbilityId.ATTACK)


def _footwork(battle: Battle) -> None:
    """Between shots, step away from an enemy that we outrange, or out of its fire if hurt: it then
    turns on a fresher unit. A caster keeps out of fire altogether."""
    ours, theirs = battle.ours, battle.theirs
    rows, nearest = np.arange(len(ours)), battle.margins.argmin(axis=1)
    margin, own = battle.margin, battle.reach[rows, nearest]
    fresh = (margin < tuning.KITE_MARGIN) & (ours.health > tuning.FRESH)
    relieved = (ours.health < tuning.HURT) & (margin < tuning.HURT_MARGIN) & fresh.any()
    outranging = (own - battle.their_reach[rows, nearest] >= 1) & (margin < tuning.KITE_MARGIN)
    back = (ours.cooldown > tuning.FIRE_LOOPS) & (own > MELEE) & (relieved | outranging)
    shy = ours.named(roles.SHY) | (ours.named(roles.SUPPORT) & (ours.health < tuning.HURT))
    helpless = shy | (theirs.hidden[nearest] & ~battle.in_reach.any(axis=1))
    back |= helpless & (margin < tuning.SHY_MARGIN)
    away = unit_vectors(ours.places - theirs.places[nearest])
    battle.step_by(back & (ours.speed > 0), tuning.STEP * away)


def _focus(battle: Battle, in_reach: Mask) -> None:
    """A target for each fighter that is about to fire: the enemy that dies soonest
    for the harm that it does, unless enough shots are aimed at it already."""
    ours, theirs = battle.ours, battle.theirs
    ready = in_reach.any(axis=1) & battle.free
    shooters = np.flatnonzero(ready & (ours.cooldown <= tuning.AIM_LOOPS))
    harm, left = ours.harm(theirs) * in_reach, theirs.life.copy()
    worth = theirs.damage / (left + 1)
    for index in shooters[in_reach[shooters].sum(axis=1).argsort(kind="stable")].tolist():
        prey = (harm[index] * worth).argmax()
        left[prey] -= harm[index, prey]
        worth[prey] = theirs.damage[prey] / (left[prey] + 1) if left[prey] > 0 else 1e-6
        if battle.target_of(ours.units[index]) != theirs.tags[prey]:
            battle.order(index, AbilityId.ATTACK, theirs.units[prey])
    battle.free &= ~ready
