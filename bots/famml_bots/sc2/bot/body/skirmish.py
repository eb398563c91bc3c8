"""Each fighter's order for one step: focus fire, use its abilities, or head for its target."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sc2.bot_ai import BotAI
from sc2.ids.ability_id import AbilityId
from sc2.ids.buff_id import BuffId
from sc2.ids.upgrade_id import UpgradeId
from sc2.position import Point2
from sc2.unit import Unit

from famml_bots.sc2.bot.body.forces import Force
from famml_core.arrays import Doubles

STIMS = {
    "Marine": (AbilityId.EFFECT_STIM_MARINE, BuffId.STIMPACK),
    "Marauder": (AbilityId.EFFECT_STIM_MARAUDER, BuffId.STIMPACKMARAUDER),
}
SIEGE_RANGE = 13
FIRE_STEP = 4
"""Game loops from one step to the next while shots fall."""
HURT = 0.5
"""A unit with less of its life than this leaves the front to fresher ones."""


def fight(
    bot: BotAI,
    ours: Force,
    theirs: Force,
    targets: Sequence[Point2 | None],
    fleeing: Sequence[bool],
) -> bool:
    """Give each fighter an order, unless the one that it has will do; says if any is in a fight."""
    gaps = ours.distances(theirs.places) - ours.radius[:, None] - theirs.radius
    reach = _reach(ours, theirs)
    in_reach = (gaps <= reach) & (theirs.damage > 0) & (reach > 1)
    prey = _share_out(ours, theirs, in_reach)
    engaged = in_reach.any(axis=1).tolist()
    to_ground = np.where(theirs.flying, np.inf, gaps).min(axis=1, initial=np.inf).tolist()
    steps = _footwork(ours, theirs, gaps, reach)
    stepping = np.abs(steps).sum(axis=1).tolist()
    can_stim = UpgradeId.STIMPACK in bot.state.upgrades
    for index, (unit, target) in enumerate(zip(ours.units, targets, strict=True)):
        name = unit.name
        if name == "SiegeTankSieged":
            if to_ground[index] > SIEGE_RANGE + 1:
                unit(AbilityId.UNSIEGE_UNSIEGE)
        elif (
            target is not None
            and fleeing[index]
            and not (engaged[index] and unit._proto.weapon_cooldown < 4)
        ):
            if not _is_heading(unit, target, AbilityId.MOVE_MOVE):
                unit.move(target)
        elif name == "SiegeTank" and 3 < to_ground[index] < SIEGE_RANGE - 0.5:
            unit(AbilityId.SIEGEMODE_SIEGEMODE)
        elif stepping[index]:
            unit.move(Point2((ours.places[index] + steps[index]).tolist()))
        elif engaged[index]:
            if can_stim and name in STIMS and _may_stim(unit, STIMS[name][1]):
                unit(STIMS[name][0])
            elif index in prey and unit.order_target != prey[index].tag:
                unit.attack(prey[index])
        elif target is not None and not _is_heading(unit, target, None):
            unit.attack(target)
    return bool((gaps[:, (theirs.strength > 0) & ~theirs.works] < 7).any())


def _reach(force: Force, targets: Force) -> Doubles:
    return np.asarray(np.where(targets.flying, force.air[:, None], force.ground[:, None]))


def _share_out(ours: Force, theirs: Force, in_reach: NDArray[np.bool_]) -> dict[int, Unit]:
    """A target for each fighter that is about to fire: the enemy that dies soonest
    for the harm that it does, unless enough shots are aimed at it already."""
    harm, left = ours.harm(theirs) * in_reach, theirs.life.copy()
    worth, prey = theirs.damage / (left + 1), {}
    shooters = np.flatnonzero(in_reach.any(axis=1) & (ours.cooldown <= 2.5 * FIRE_STEP))
    for index in shooters[in_reach[shooters].sum(axis=1).argsort(kind="stable")].tolist():
        target = (harm[index] * worth).argmax()
        prey[index] = theirs.units[target]
        left[target] -= harm[index, target]
        worth[target] = theirs.damage[target] / (left[target] + 1) if left[target] > 0 else 1e-6
    return prey


def _footwork(ours: Force, theirs: Force, gaps: Doubles, reach: Doubles) -> Doubles:
    """Where to step between shots: away from an enemy that we outrange, or out of its fire if
    hurt. It then turns on a fresher unit, and the hurt one goes on shooting."""
    if not len(theirs):
        return np.zeros_like(ours.places)
    rows = np.arange(len(ours))
    their_reach = _reach(theirs, ours).T
    margins = np.where((their_reach >= 0) & (theirs.strength > 0), gaps - their_reach, np.inf)
    nearest = margins.argmin(axis=1)
    margin, own = margins[rows, nearest], reach[rows, nearest]
    health = ours.life / ours.full_life
    relieved = (health < HURT) & (margin < 0.5) & ((margin < 2) & (health > HURT + 0.2)).any()
    outranging = (own - their_reach[rows, nearest] >= 1) & (margin < 2)
    back = (ours.cooldown > FIRE_STEP) & (own > 1) & (relieved | outranging)
    away = ours.places - theirs.places[nearest]
    return np.asarray(away * (2 * back / np.maximum(np.hypot(*away.T), 0.1))[:, None])


def _may_stim(unit: Unit, buff: BuffId) -> bool:
    return bool(unit.health_percentage > 0.7 and not unit.has_buff(buff))


def _is_heading(unit: Unit, target: Point2, moving: AbilityId | None) -> bool:
    """Whether a new order would only restart the one that it has."""
    if not unit._proto.orders:
        return bool(unit.distance_to(target) < 5)
    order = unit._proto.orders[0]
    if order.ability_id in (AbilityId.EFFECT_INJECTLARVA.value, AbilityId.MEDIVACHEAL_HEAL.value):
        return moving is None
    aim = order.target_world_space_pos
    is_move = order.ability_id == AbilityId.MOVE_MOVE.value
    return bool(
        is_move == (moving is not None) and abs(aim.x - target.x) + abs(aim.y - target.y) < 4
    )
