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
LOOPS_OF_SPEED = 16
"""The game's data gives a speed as the cells covered in so many loops."""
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
        _press(battle, in_reach)
        _focus(battle, in_reach)
        battle.free &= ~engaged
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
    gaps = np.where((battle.reach >= 0) & (theirs.damage > 0), battle.gaps - battle.reach, np.inf)
    spare = (ours.cooldown - 2 * tuning.FIRE_LOOPS) * ours.speed / LOOPS_OF_SPEED
    loses_no_shot = (ours.cooldown > tuning.FIRE_LOOPS) & (gaps.min(axis=1) < spare)
    back = loses_no_shot & (own > MELEE) & (relieved | outranging)
    shy = ours.named(roles.SHY) | (ours.named(roles.SUPPORT) & (ours.health < tuning.HURT))
    helpless = shy | (theirs.hidden[nearest] & ~battle.in_reach.any(axis=1))
    back |= helpless & (margin < tuning.SHY_MARGIN)
    if (back := back & (ours.speed > 0) & battle.free).any():
        # Away from all that is about to hit it, and most from what is nearest.
        fear = np.exp(margin[back, None] - battle.margins[back]) * (theirs.strength + 1)
        fear /= np.maximum(battle.gaps[back], 0) + 1
        harm = ours.places.copy()
        harm[back] = fear @ theirs.places / fear.sum(axis=1)[:, None]
        battle.step_by(back, tuning.STEP * unit_vectors(ours.places - harm))


def _press(battle: Battle, in_reach: Mask) -> None:
    """Between shots, close in on an enemy that outranges us. That makes room for those behind, and
    a hurt enemy cannot step out of the fire."""
    if not in_reach.any():
        return
    ours, theirs = battle.ours, battle.theirs
    gaps = np.where(in_reach, battle.gaps, np.inf)
    rows, prey = np.arange(len(ours)), gaps.argmin(axis=1)
    gap, own = gaps[rows, prey], battle.reach[rows, prey]
    outranged = (battle.their_reach[rows, prey] > own) & in_reach[rows, prey]
    fit = (ours.speed > 0) & (ours.health >= tuning.HURT) & ~battle.fleeing
    some = outranged & fit & (ours.cooldown > tuning.FIRE_LOOPS) & (gap > own - tuning.PRESS_CELLS)
    battle.step_by(some, tuning.STEP * unit_vectors(theirs.places[prey] - ours.places))


def _focus(battle: Battle, in_reach: Mask) -> None:
    """A target for each fighter that is about to fire: the enemy that dies soonest
    for the harm that it does, unless enough shots are aimed at it already."""
    ours, theirs = battle.ours, battle.theirs
    ready = in_reach.any(axis=1) & battle.free
    if not len(shooters := np.flatnonzero(ready & (ours.cooldown <= tuning.AIM_LOOPS))):
        return
    harm, left = ours.harm(theirs) * in_reach, theirs.life + 1
    danger = theirs.power(ours, ready) ** 2 / left + tuning.IDLE_DANGER * theirs.damage
    worth = danger / left
    # Those that are loaded choose first, and of them, those that have least choice.
    turns = np.lexsort(
        (in_reach[shooters].sum(axis=1), ours.cooldown[shooters] > tuning.FIRE_LOOPS)
    )
    for index in shooters[turns].tolist():
        prey = (np.minimum(harm[index], left) * worth).argmax()
        left[prey] = max(left[prey] - harm[index, prey], 1)
        worth[prey] = danger[prey] / left[prey] if left[prey] > 1 else 1e-6
        if battle.target_of(ours.units[index]) != theirs.tags[prey]:
            battle.order(index, AbilityId.ATTACK, theirs.units[prey])
