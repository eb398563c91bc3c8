"""Workers fight what the army cannot handle in their base, and run from what they cannot."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from sc2.bot_ai import BotAI
from sc2.ids.ability_id import AbilityId
from sc2.position import Point2
from sc2.unit import Unit

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.fighting.battle import Battle, unit_vectors
from famml_bots.sc2.bot.body.fighting.defence import Threat
from famml_bots.sc2.bot.body.fighting.hazards import Hazards
from famml_bots.sc2.bot.body.forces import Arms, Force, Mask, each


class Militia:
    def __init__(self, bot: BotAI, census: Census, arms: Arms) -> None:
        self._bot, self._census, self._arms = bot, census, arms
        self._called: set[int] = set()
        self._sheltering: set[int] = set()
        self._muster: tuple[Unit, float] | None = None

    @property
    def is_out(self) -> bool:
        return bool(self._called)

    async def step(self, army: Battle, threats: Sequence[Threat], hazards: Hazards) -> None:
        bot, census = self._bot, self._census
        census.unsafe = self._unsafe(army.theirs) if threats else set()
        if not (self._called or self._sheltering or self._is_near(army, threats, hazards)):
            return
        census.away -= self._sheltering
        battle = Battle(census, Force(bot.workers, self._arms), army.theirs, {})
        workers, were_called = battle.ours, battle.ours.tagged(self._called)
        spare = were_called | workers.tagged({worker.tag for worker in census.free_workers()})
        self._sheltering = {workers.tags[i] for i in each(hazards.dodge(battle) & spare)}
        census.away |= self._sheltering
        fit = spare & (workers.life > tuning.WORKER_HURT)
        called = np.zeros(len(workers), bool)
        for target, count in (job for threat in threats for job in self._jobs(army, threat)):
            away = workers.away(target.position)
            able = (fit if fit.sum() > tuning.FEWEST_FIT else spare) & battle.free
            able &= away < tuning.HOME_RADIUS
            crew = np.flatnonzero(able)[(away - tuning.CALLED_LEAD * were_called)[able].argsort()]
            called[crew[:count]] = True
            if not self._musters(battle, crew[:count].tolist(), target):
                self._attack(battle, crew[:count].tolist(), target)
        self._called = {workers.tags[index] for index in each(called)}
        self._send_back(battle, were_called & ~called)
        self._evacuate(battle)
        await battle.send()

    def _is_near(self, army: Battle, threats: Sequence[Threat], hazards: Hazards) -> bool:
        """Whether anything could concern a worker: most fights are far from all of them."""
        bases = [each.position for each in self._bot.townhalls]
        theirs, radius = army.theirs, tuning.HOME_RADIUS
        return hazards.any_near(bases, radius) or (
            bool(threats) and bool((theirs.distances(bases) < radius).any())
        )

    def _unsafe(self, theirs: Force) -> set[int]:
        sites = [*self._bot.townhalls, *self._bot.gas_buildings]
        gaps = theirs.distances([site.position for site in sites]) - theirs.ground[:, None]
        fire = theirs.strength * _raiders(theirs) @ (gaps < tuning.EVACUATE_MARGIN + tuning.STEP)
        return {sites[index].tag for index in each(fire > tuning.EVACUATE_STRENGTH)}

    def _jobs(self, army: Battle, threat: Threat) -> Iterator[tuple[Point2 | Unit, int]]:
        """What to attack, and with how many."""
        ours, theirs, bases = army.ours, army.theirs, self._bot.townhalls.ready
        foes = threat.foes & ~theirs.flying & theirs.exposed
        if not bases or not foes.any():
            return
        distance = theirs.distances([base.position for base in bases]).min(axis=1)
        guards = ours.power(theirs, foes)[ours.near(threat.place, tuning.GUARD_RADIUS)].sum()
        enemy = np.where(theirs.works, tuning.WORKER_STRENGTH, theirs.strength)[foes].sum()
        lacking = math.ceil((tuning.MILITIA_ODDS * enemy - guards) / tuning.WORKER_STRENGTH)
        raiders = foes & theirs.armed & ~theirs.stands & (distance < tuning.MILITIA_RADIUS)
        # Against a whole army they would only die, unless the last base is at stake.
        if enemy > tuning.HOPELESS and len(bases) > 1:
            return
        if raiders.any() and lacking > 0:
            yield theirs.place(np.where(raiders, distance, np.inf).argmin()), lacking + 1
        if guards > tuning.HOPELESS / 2:
            return
        cover = theirs.distances(theirs.places[_raiders(theirs)]) < tuning.COMPANY
        bare = foes & ~cover.any(axis=1) & (distance < tuning.HOME_RADIUS)
        rising = bare & theirs.stands & ~theirs.armed
        if rising.any() and (builders := bare & theirs.works).any():
            yield theirs.units[builders.argmax()], tuning.WORKERS_A_BUILDER
        most = int(tuning.MILITIA_SHARE * len(self._bot.workers)) // tuning.WORKERS_A_BUILDING
        for index in [*each(rising & (theirs.damage > 0))][:most]:
            yield theirs.units[index], tuning.WORKERS_A_BUILDING
        if rising.any() and not (rising & (theirs.damage > 0)).any() and not guards:
            yield theirs.units[rising.argmax()], 1  # It sees what is put up beside this one.

    def _musters(self, battle: Battle, crew: list[int], target: Point2 | Unit) -> bool:
        """Against many, workers first pile up on one mineral field, and so strike together."""
        bot, workers = self._bot, battle.ours
        is_new = not self._muster or battle.now > self._muster[1] + tuning.REGROUP_SECONDS
        if len(self._called) < tuning.MUSTER_WORKERS <= len(crew) and is_new:
            middle = Point2(np.median(workers.places[crew], axis=0).tolist())
            if fields := bot.mineral_field.closer_than(tuning.MUSTER_RADIUS, middle):
                self._muster = fields.furthest_to(target), battle.now + tuning.MUSTER_SECONDS
        if not self._muster or battle.now > self._muster[1]:
            return False
        for index in crew:
            if battle.target_of(workers.units[index]) != self._muster[0].tag:
                battle.order(index, AbilityId.HARVEST_GATHER, self._muster[0])
            battle.free[index] = False
        return True

    def _attack(self, battle: Battle, crew: list[int], target: Point2 | Unit) -> None:
        workers, theirs = battle.ours, battle.theirs
        for index in crew:
            worker, aim = workers.units[index], target
            at_hand = battle.in_reach[index] & theirs.armed
            if at_hand.any() and not isinstance(target, Unit):
                aim = theirs.units[np.where(at_hand, theirs.life, np.inf).argmin()]
            if not isinstance(aim, Unit) or battle.target_of(worker) != aim.tag:
                battle.order(index, AbilityId.ATTACK, aim)
            battle.free[index] = False

    def _send_back(self, battle: Battle, some: Mask) -> None:
        """On its way to a mineral field a worker passes through other units."""
        bot = self._bot
        for index in each(some & battle.free):
            worker = battle.ours.units[index]
            base = bot.townhalls.closest_to(worker) if bot.townhalls else worker
            if fields := bot.mineral_field.closer_than(tuning.TOGETHER, base):
                battle.order(index, AbilityId.HARVEST_GATHER, fields.furthest_to(worker))
            else:
                battle.order(index, AbilityId.STOP)

    def _evacuate(self, battle: Battle) -> None:
        """The others leave a base that is being raided, for the one that is farthest from harm.
        With no such base, they only keep away from what is cloaked."""
        bot, workers, theirs = self._bot, battle.ours, battle.theirs
        raiders = _raiders(theirs)
        bases = [base for base in bot.townhalls.ready if base.ideal_harvesters]
        if not raiders.any() or not bases or not bot.mineral_field:
            return
        close = battle.margins[:, raiders] < tuning.EVACUATE_MARGIN
        danger = battle.free & (close @ theirs.strength[raiders] > tuning.EVACUATE_STRENGTH)
        safety = theirs.distances([base.position for base in bases])[raiders].min(axis=0)
        if danger.any() and safety.max() > tuning.BATTLE_RADIUS:
            field = bot.mineral_field.closest_to(bases[safety.argmax()])
            for index in each(danger):
                if battle.target_of(workers.units[index]) != field.tag:
                    battle.order(index, AbilityId.HARVEST_GATHER, field)
        elif (unseen := raiders & theirs.hidden).any():
            nearest = theirs.places[np.where(unseen, battle.gaps, np.inf).argmin(axis=1)]
            away = tuning.EVACUATE_MARGIN * unit_vectors(workers.places - nearest)
            battle.step_by(battle.margins[:, unseen].min(axis=1) < tuning.KITE_MARGIN, away)


def _raiders(theirs: Force) -> Mask:
    """Those that can shoot workers now."""
    present = theirs.in_sight | theirs.stands
    return np.asarray((theirs.ground >= 0) & ~theirs.works & present & theirs.built)
