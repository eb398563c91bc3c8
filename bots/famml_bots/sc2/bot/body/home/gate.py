"""Shuts the wall against an enemy that the army beside it could not beat, and opens it again."""

import numpy as np
from sc2.ids.ability_id import AbilityId
from sc2.ids.unit_typeid import UnitTypeId
from sc2.position import Point2

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.fighting import roles
from famml_bots.sc2.bot.body.fighting.battle import Battle
from famml_bots.sc2.bot.body.grids import at
from famml_bots.sc2.bot.body.home.wall import Wall
from famml_bots.sc2.bot.body.sites import Sites

TRAINERS = "Barracks", "Gateway"
IN_THE_GAP = 0.3
"""How near to its middle a unit must stand."""


class Gate:
    def __init__(self, census: Census, sites: Sites) -> None:
        self._census, self._sites = census, sites
        self._rallied: set[int] = set()
        self._is_shut = False

    def shelters(self, place: Point2, front: Point2) -> bool:
        """Whether the wall is shut between a place of ours and an enemy that has come up to it."""
        if not (wall := self._sites.wall) or not self._is_shut:
            return False
        is_behind = at(wall.inside, place) or place.distance_to(wall.middle) < tuning.GOAL_SLACK
        return bool(is_behind and not at(wall.inside, front))

    def step(self, battle: Battle, is_idle: bool) -> None:
        """`is_idle` says that the army has nowhere else to be."""
        if not (wall := self._sites.wall):
            return
        found = (self._census.standing.get((site.x, site.y)) for site in wall.pieces)
        pieces = [each for each in found if each and not each.is_flying]
        is_whole = len(pieces) == len(wall.pieces)
        self._is_shut = is_whole and _is_pressed(battle, wall)
        self._census.raised = {each.tag for each in pieces if self._is_shut}
        for piece in pieces:
            if self._is_shut and piece.type_id == UnitTypeId.SUPPLYDEPOTLOWERED:
                piece(AbilityId.MORPH_SUPPLYDEPOT_RAISE)
            elif piece.name in TRAINERS and piece.is_ready and piece.tag not in self._rallied:
                piece(AbilityId.RALLY_BUILDING, wall.post)  # Or they come out on the wrong side.
                self._rallied.add(piece.tag)
        if self._is_shut and wall.gap:
            self._is_shut = _keep(battle, wall.gap, holds=True)
        elif wall.gap and is_whole and is_idle and self._sites.guard_post() == wall.post:
            _keep(battle, wall.gap, holds=False)


def _is_pressed(battle: Battle, wall: Wall) -> bool:
    ours, theirs = battle.ours, battle.theirs
    foes = theirs.near(wall.middle, tuning.BATTLE_RADIUS) & theirs.armed & ~theirs.flying
    foes &= theirs.in_sight & (theirs.speed > 0)
    if not foes.any() or (foes.sum() == 1 and theirs.works[foes][0]):
        return False
    near, outside = ours.near(wall.middle, tuning.BATTLE_RADIUS), ~at(wall.inside, theirs.places)
    # It stays open for our own until the last moment.
    is_awaited = (near & ~at(wall.inside, ours.places) & ~ours.flying).any()
    radius = tuning.GATE_LAST_MOMENT if is_awaited else tuning.BATTLE_RADIUS
    is_weaker = (
        ours.power(theirs, foes)[near].sum() < tuning.GATE_ODDS * theirs.strength[foes].sum()
    )
    return bool(is_weaker and (foes & outside & theirs.near(wall.middle, radius)).any())


def _keep(battle: Battle, gap: Point2, holds: bool) -> bool:
    """Put a unit in the gap, and say if there is one. Unless it holds, our own can push by."""
    ours = battle.ours
    near = ours.near(gap, tuning.TOGETHER)
    kinds = (near & ours.named((name,)) for name in roles.GATEKEEPERS)
    if (able := next(filter(np.any, kinds), None)) is None:
        return False
    index = ours.nearest(gap, able)
    is_holding = battle.doing(AbilityId.HOLDPOSITION, AbilityId.HOLDPOSITION_HOLD)[index]
    if ours.place(index).distance_to(gap) > IN_THE_GAP:
        battle.order(index, AbilityId.MOVE, gap)
    elif is_holding != holds:
        battle.order(index, AbilityId.HOLDPOSITION if holds else AbilityId.STOP)
    battle.free[index] = False
    return True
