"""SCVs repair buildings, and one that would not live to be finished is cancelled."""

from collections import Counter

from sc2.data import Race
from sc2.ids.ability_id import AbilityId
from sc2.unit import Unit

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.fighting import roles
from famml_bots.sc2.bot.body.forces import Force


class Repairs:
    def __init__(self, census: Census) -> None:
        self._bot, self._census = census.bot, census
        self._lives: dict[int, float] = {}
        self._due = 0

    def step(self, theirs: Force) -> None:
        bot = self._bot
        if bot.state.game_loop < self._due:
            return
        self._due = bot.state.game_loop + tuning.CHORE_LOOPS
        before, self._lives = self._lives, {}
        for building in bot.structures:
            raw = building._proto
            if raw.health == raw.health_max or building.name.startswith("CreepTumor"):
                continue
            life = self._lives[building.tag] = raw.health + raw.shield
            lost = before.get(building.tag, 0) - life
            if raw.build_progress < 1:
                if life < tuning.DOOMED_CHORES * lost:
                    building(AbilityId.CANCEL_BUILDINPROGRESS)
            elif bot.race == Race.Terran and bot.minerals >= tuning.REPAIR_BANK:
                self._send(building, self._crew(building, theirs))

    def _crew(self, building: Unit, theirs: Force) -> int:
        """Under fire, workers are risked only for what fights or shelters them."""
        near = theirs.near(building.position, tuning.COMPANY) & theirs.in_sight
        if not (enemy := theirs.strength[near].sum()):
            return int(
                building.health_percentage < tuning.REPAIR_HEALTH or building.name in roles.TOWERS
            )
        is_wall = building.tag in self._census.raised
        if not (is_wall or building.name in roles.TOWERS) or enemy > tuning.PAST_REPAIR:
            return 0
        most = tuning.FORTRESS_CREW if building.name == "PlanetaryFortress" else tuning.REPAIR_CREW
        return min(1 + int(enemy // tuning.STRENGTH_A_REPAIRER), most)

    def _send(self, building: Unit, crew: int) -> None:
        if crew:
            census = self._census
            at_it = Counter(map(census.target_of, self._bot.workers))[building.tag]
            workers = sorted(census.free_workers(), key=building.distance_to)
            lacking = min(crew - at_it, len(workers) - tuning.FEWEST_MINERS)
            for worker in workers[: max(lacking, 0)]:
                if worker.distance_to(building) < tuning.GUARD_RADIUS:
                    worker(AbilityId.EFFECT_REPAIR, building)
