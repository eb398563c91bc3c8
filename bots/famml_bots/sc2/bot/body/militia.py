"""Workers fight when an enemy on the ground is in their base and the army is not enough."""

import math
from itertools import compress

import numpy as np
from sc2.bot_ai import BotAI
from sc2.position import Point2
from scipy.spatial.distance import cdist

from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.forces import Force

HOME_RADIUS = 22
WORKER_STRENGTH = 13
WORKERS_A_BUILDING = 4
"""How many go after each building that rises in our base: a proxy, or a cannon rush."""


class Militia:
    def __init__(self, bot: BotAI, census: Census) -> None:
        self.bot, self.census = bot, census
        self._called: set[int] = set()

    def step(self, ours: Force, theirs: Force, threat: Point2 | None) -> None:
        wanted = 0 if threat is None else self._wanted(ours, theirs, threat)
        pool = (
            [each for each in self.bot.workers if each.tag in self._called] if self._called else []
        )
        if wanted > len(pool):
            pool += [w for w in self.census.free_workers() if w.distance_to(threat) < HOME_RADIUS]
        for worker in pool[:wanted]:
            if not worker.is_attacking or worker.distance_to(threat) > 4:
                worker.attack(threat)
        for worker in pool[wanted:]:
            if worker.tag in self._called:
                worker.stop()
        self._called = {worker.tag for worker in pool[:wanted]}
        if threat is not None:
            self._evacuate(theirs)

    def _evacuate(self, theirs: Force) -> None:
        """The others leave a base that is being raided, for the one that is farthest from harm."""
        bot, raiders = self.bot, theirs.places[(theirs.ground >= 0) & ~theirs.works]
        bases = [base for base in bot.townhalls.ready if base.ideal_harvesters]
        if len(raiders) < 3 or not bases or not bot.mineral_field:
            return
        safety = cdist([base.position_tuple for base in bases], raiders).min(axis=1)
        workers = [each for each in bot.workers if each.tag not in self._called]
        if safety.max() < 15 or not workers:
            return
        field = bot.mineral_field.closest_to(bases[safety.argmax()])
        danger = cdist([each.position_tuple for each in workers], raiders).min(axis=1) < 9
        for worker in compress(workers, danger):
            if worker.order_target != field.tag:
                worker.gather(field)

    def _wanted(self, ours: Force, theirs: Force, threat: Point2) -> int:
        foes = theirs.near(threat, 12) & ~theirs.flying
        rising = int((foes & theirs.stands & (theirs.strength == 0)).sum())
        bases = self.bot.townhalls.ready
        if not bases or bases.closest_distance_to(threat) > (HOME_RADIUS if rising else 9):
            return 0
        enemy = theirs.strength[foes] @ np.where(theirs.works[foes], 2.5, 1)
        lacking = (1.2 * enemy - ours.strength[ours.near(threat, 30)].sum()) / WORKER_STRENGTH
        # Against a whole army they would only die, unless the last base is at stake.
        hopeless = enemy > 250 and len(bases) > 1
        return 0 if hopeless else max(math.ceil(lacking + WORKERS_A_BUILDING * rising), 0)
