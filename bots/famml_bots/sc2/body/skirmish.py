"""Each fighter's order for one step: focus fire, use its abilities, or head for its target."""

from collections.abc import Sequence

import numpy as np
from sc2.bot_ai import BotAI
from sc2.ids.ability_id import AbilityId
from sc2.ids.buff_id import BuffId
from sc2.ids.upgrade_id import UpgradeId
from sc2.position import Point2
from sc2.unit import Unit

from famml_bots.sc2.body.forces import Doubles, Force

STIMS = {
    "Marine": (AbilityId.EFFECT_STIM_MARINE, BuffId.STIMPACK),
    "Marauder": (AbilityId.EFFECT_STIM_MARAUDER, BuffId.STIMPACKMARAUDER),
}
SIEGE_RANGE = 13
RELOAD_LOOPS = 10
"""A unit that cannot fire for this long has time to move."""


def fight(
    bot: BotAI,
    ours: Force,
    theirs: Force,
    targets: Sequence[Point2 | None],
    fleeing: Sequence[bool],
) -> None:
    """Give each fighter an order, unless the one that it has will do."""
    gaps = ours.distances(theirs.places) - ours.radius[:, None] - theirs.radius
    reach = np.where(theirs.flying, ours.air[:, None], ours.ground[:, None])
    in_reach = (gaps <= reach) & (theirs.damage > 0) & (reach > 1)
    # The enemy that dies soonest for the harm that it does.
    urgency = np.where(in_reach, theirs.damage / (theirs.life + 1), 0)
    prey = urgency.argmax(axis=1).tolist() if len(theirs) else []
    engaged = in_reach.any(axis=1).tolist()
    to_ground = np.where(theirs.flying, np.inf, gaps).min(axis=1, initial=np.inf).tolist()
    steps = _footwork(ours, theirs, gaps, reach)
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
        elif engaged[index]:
            enemy = theirs.units[prey[index]]
            if can_stim and name in STIMS and _may_stim(unit, STIMS[name][1]):
                unit(STIMS[name][0])
            elif unit._proto.weapon_cooldown > RELOAD_LOOPS and steps[index].any():
                unit.move(Point2((ours.places[index] + steps[index]).tolist()))
            elif not unit._proto.orders or unit._proto.orders[0].target_unit_tag != enemy.tag:
                unit.attack(enemy)
        elif target is not None and not _is_heading(unit, target, None):
            unit.attack(target)


def _footwork(ours: Force, theirs: Force, gaps: Doubles, reach: Doubles) -> Doubles:
    """Where to step between shots: away from the nearest enemy if we outrange it, else closer,
    which lets the ranks behind come into range."""
    if not len(theirs):
        return np.zeros_like(ours.places)
    rows = np.arange(len(ours))
    nearest = np.where((theirs.damage > 0) & (reach > 0), gaps, np.inf).argmin(axis=1)
    gap, lead = gaps[rows, nearest], reach[rows, nearest] - theirs.ground[nearest]
    back = (lead >= 2) & (gap < theirs.ground[nearest] + 2)
    forward = (lead < 1) & (gap > 2)
    toward = theirs.places[nearest] - ours.places
    toward /= np.maximum(np.hypot(*toward.T), 0.1)[:, None]
    return np.asarray(toward * (1.5 * forward - 2 * back)[:, None])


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
