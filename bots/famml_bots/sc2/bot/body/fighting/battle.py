"""Both sides as they stand in one step, and the one order that each of our fighters gets in it."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import chain
from operator import attrgetter
from typing import NamedTuple, TypeAlias

import numpy as np
from s2clientprotocol.sc2api_pb2 import RequestAction
from sc2.ids.ability_id import AbilityId
from sc2.unit import Unit

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.forces import LONGER_REACH, Force, Index, Mask, each
from famml_core.arrays import Doubles

Target: TypeAlias = tuple[float, ...] | Unit | None
ARCHON_MERGE = AbilityId.MORPH_ARCHON, AbilityId.ARCHON_WARP_TARGET
MOVES = AbilityId.MOVE, AbilityId.MOVE_MOVE, AbilityId.MOVE_BATTLECRUISER
SHARED = AbilityId.MOVE, AbilityId.STOP, AbilityId.ATTACK, AbilityId.MORPH_ARCHON
"""What is ordered of a group at once. A spell would be cast by only one of it."""
_read_order = attrgetter("ability_id", "target_world_space_pos.x", "target_world_space_pos.y")


class Tasks(NamedTuple):
    """What each unit was set to do. The last row is for one that has come since."""

    rows: Mapping[int, int] = {}
    goals: Doubles = np.full((1, 2), np.nan)
    fleeing: Mask = np.zeros(1, bool)
    busy: Mask = np.zeros(1, bool)


class Battle:
    """Matrices have a row for each of ours and a column for each of theirs.

    `held` says until which second a unit is left to what it was told, and lasts between steps.
    """

    def __init__(self, census: Census, ours: Force, theirs: Force, held: dict[int, float]) -> None:
        bot = self.bot = census.bot
        self.ours, self.theirs, self.now = ours, theirs, bot.time
        self.gaps = ours.distances(theirs.places) - ours.radius[:, None] - theirs.radius
        self.reach, self.their_reach = (
            ours.reach(theirs, bot.state.upgrades),
            theirs.reach(ours, LONGER_REACH).T,
        )
        threatens = (self.their_reach >= 0) & theirs.built
        self.margins = np.where(threatens, self.gaps - self.their_reach, np.inf)
        """How far each of ours is from being shot by each of theirs."""
        self.margin: Doubles = self.margins.min(axis=1, initial=np.inf)
        self.in_reach = (self.gaps <= self.reach) & (self.reach >= 0) & theirs.exposed
        self.goals = np.full((len(ours), 2), np.nan)
        """Where each is to go, if it has nothing better to do."""
        self.fleeing = np.zeros(len(ours), bool)
        orders, table = [*map(census.orders.__getitem__, ours.tags)], np.zeros((len(ours), 3))
        first = chain.from_iterable(_read_order(each[0]) for each in orders if each)
        table[[*map(bool, orders)]] = np.fromiter(first, float).reshape(-1, 3)
        self._doing, self._aims, self.target_of = table[:, 0], table[:, 1:], census.target_of
        self._held = held
        for tag in [tag for tag, until in held.items() if until <= self.now]:
            del held[tag]
        self.free = ~ours.tagged({*held, *bot.unit_tags_received_action})
        """Those that can still be given an order."""
        self.free &= ~self.doing(*ARCHON_MERGE) & ~ours.stands
        self._orders: dict[tuple[AbilityId, Target], list[int]] = defaultdict(list)

    def tasks(self) -> Tasks:
        rows = {tag: row for row, tag in enumerate(self.ours.tags)}
        goals = np.vstack([self.goals, (np.nan, np.nan)])
        return Tasks(rows, goals, np.append(self.fleeing, False), np.append(~self.free, False))

    def carry_on(self, tasks: Tasks) -> None:
        rows = np.array([tasks.rows.get(tag, -1) for tag in self.ours.tags], int)
        self.goals, self.fleeing = tasks.goals[rows], tasks.fleeing[rows]
        self.free &= ~tasks.busy[rows]

    def doing(self, *abilities: AbilityId) -> Mask:
        return np.asarray((self._doing == [[each.value] for each in abilities]).any(axis=0))

    def to_go(self) -> Doubles:
        """How far each is from its goal; 0 if it has none."""
        return np.asarray(np.fmax(np.hypot(*(self.goals - self.ours.places).T), 0))

    def order(
        self, index: Index, ability: AbilityId, target: Target = None, hold: float = 0
    ) -> None:
        self._orders[ability, target].append(self.ours.tags[index])
        self.free[index] = False
        if hold:
            self._held[self.ours.tags[index]] = self.now + hold

    def step_by(self, some: Mask, steps: Doubles) -> None:
        self._send_to(some & self.free, AbilityId.MOVE, np.maximum(self.ours.places + steps, 0))

    def halt(self, some: Mask) -> None:
        self.goals[some] = self.ours.places[some]
        for index in each(some & self.free & (self._doing > 0)):
            self.order(index, AbilityId.STOP)

    def head(self, some: Mask, ability: AbilityId) -> None:
        """Move or attack towards their goals, unless that would only restart their orders."""
        if not (some := some & self.free).any():
            return
        to_go = self.to_go()
        slack = np.maximum(tuning.GOAL_SLACK, to_go * tuning.FAR_GOAL_SLACK)
        on_course = np.abs(self._aims - self.goals).sum(axis=1) < slack
        on_course &= self.doing(*MOVES) == (ability == AbilityId.MOVE)
        there = (self._doing == 0) & (to_go < tuning.GOAL_SLACK + np.sqrt(len(self.ours)) / 3)
        self._send_to(some & ~on_course & ~there & (to_go > 0), ability, self.goals)
        self.free &= ~some

    def _send_to(self, some: Mask, ability: AbilityId, places: Doubles) -> None:
        for index, place in zip(each(some), places[some].tolist(), strict=True):
            self._orders[ability, tuple(place)].append(self.ours.tags[index])
        self.free &= ~some

    async def send(self) -> None:
        """Straight to the game: burnysc2's own way takes milliseconds for an army."""
        request = RequestAction()
        for (ability, target), tags in self._orders.items():
            self.bot.unit_tags_received_action.update(tags)
            for group in [tags] if ability in SHARED else [[tag] for tag in tags]:
                command = request.actions.add().action_raw.unit_command
                command.ability_id = ability.value
                command.unit_tags.extend(group)
                if isinstance(target, Unit):
                    command.target_unit_tag = target.tag
                elif target is not None:
                    command.target_world_space_pos.x, command.target_world_space_pos.y = target
        if self._orders:
            await self.bot.client._execute(action=request)


def unit_vectors(vectors: Doubles) -> Doubles:
    """A vector of no length points east."""
    vectors = np.add(vectors, (1e-6, 0))
    return np.asarray(vectors / np.hypot(*vectors.T)[:, None])
