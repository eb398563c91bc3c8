"""Keeps workers mining, and does the chores that cost nothing."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
from sc2.bot_ai import BotAI
from sc2.data import Race
from sc2.ids.ability_id import AbilityId
from sc2.ids.buff_id import BuffId
from sc2.ids.unit_typeid import UnitTypeId
from sc2.unit import Unit

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import GAS_LOADS, Census

BASE_RADIUS = 10
MULE_ENERGY = BOOST_ENERGY = 50
INJECT_ENERGY = 25
GATHERING = frozenset(each.value for each in AbilityId if each.name.startswith("HARVEST_GATHER"))


class Economy:
    def __init__(self, bot: BotAI, census: Census) -> None:
        self.bot, self.census = bot, census
        self.gas_workers: int | None = None
        """How many to keep on gas; by default fewer, the more of it lies unspent."""
        self.gas_bank: float = tuning.GAS_BANK
        """So much does not count as unspent."""
        self.boosts: dict[int, float] | None = None
        """The buildings to boost, each until some second; by default any that is busy."""
        self._jobs: dict[int, int] = {}  # The patch or gas building of each worker.
        self._rising: set[tuple[int, float]] = set()
        self._places = -1, np.zeros((0, 2))  # Of the mineral fields, in one loop.
        self._due = 0

    @property
    def is_overdue(self) -> bool:
        return bool(self.bot.state.game_loop >= self._due + tuning.CHORE_LOOPS)

    def step(self) -> None:
        bot = self.bot
        if bot.state.game_loop < self._due:
            return
        self._due = bot.state.game_loop + tuning.CHORE_LOOPS
        workers = self.census.free_workers()
        for tag in (worker.tag for worker in workers):
            if (orders := self.census.orders[tag]) and orders[0].ability_id in GATHERING:
                self._jobs[tag] = orders[0].target_unit_tag
        for site in self._abandoned():
            if workers and not bot.enemy_units.closer_than(7, site):
                _take(workers, site).smart(site)
        self._mine_gas(workers)
        self._mine_minerals(workers)
        for depot in self.census.ready.get("SupplyDepot", ()):
            if depot.type_id == UnitTypeId.SUPPLYDEPOT and depot.tag not in self.census.raised:
                depot(AbilityId.MORPH_SUPPLYDEPOT_LOWER)
        self._call_mule()
        self._boost()
        self._inject()

    def _abandoned(self) -> list[Unit]:
        """The Terran buildings that have lost their builder."""
        bot, before = self.bot, self._rising
        rising = bot.structures.not_ready if bot.race == Race.Terran else ()
        self._rising = {(each.tag, each.build_progress) for each in rising}
        return bot.structures_without_construction_SCVs if before & self._rising else []

    def _mine_gas(self, workers: list[Unit]) -> None:
        buildings = [each for each in self.bot.gas_buildings.ready if each.vespene_contents]
        for building, wanted in zip(buildings, self._gas_crews(buildings), strict=True):
            lacking = (
                wanted * (building.tag not in self.census.unsafe) - building.assigned_harvesters
            )
            for _ in range(min(lacking, len(workers) - tuning.FEWEST_MINERS)):
                _take(workers, building).gather(building)
            if lacking < 0 and self.bot.mineral_field:
                crew = (w for w in self.bot.workers if self.census.target_of(w) == building.tag)
                empty_handed = [w for w in crew if GAS_LOADS.isdisjoint(w._proto.buff_ids)]
                for worker in empty_handed[:-lacking]:
                    worker.gather(self.bot.mineral_field.closest_to(worker))

    def _gas_crews(self, buildings: list[Unit]) -> Iterator[int]:
        bot, most = self.bot, len(tuning.GAS_A_MINUTE)
        spared = max(bot.vespene - bot.minerals // 4 - int(self.gas_bank), 0)
        wanted = len(buildings) * max(most - spared // tuning.GAS_A_SPARED_WORKER, 0)
        wanted = wanted if self.gas_workers is None else self.gas_workers
        tags = sorted(each.tag for each in buildings)
        for each in buildings:
            yield min(len(range(tags.index(each.tag), wanted, len(tags))), most)

    def _mine_minerals(self, workers: list[Unit]) -> None:
        """An idle worker, and one too many at a base, goes to the patch that has fewest."""
        bot = self.bot
        bases = [base for base in bot.townhalls.ready if base.ideal_harvesters]
        bases = [base for base in bases if base.tag not in self.census.unsafe] or bases
        surplus = {base: base.surplus_harvesters for base in bases}
        moving = [worker for worker in workers if not self.census.orders[worker.tag]]
        room = sum(max(-each, 0) for each in surplus.values()) - len(moving)
        for base in (each for each in bases if surplus[each] > 0 < room):
            tags = {each.tag for each in self._patches(base)}
            crew = (each for each in workers if self.census.target_of(each) in tags)
            spare = (each for each in crew if not each.is_carrying_resource)
            moving += islice(spare, min(surplus[base], room, 2))
        if not moving or not bot.mineral_field:
            return
        crews = Counter(map(self._jobs.get, {w.tag for w in workers} - {w.tag for w in moving}))
        for worker in moving[: tuning.MOVED_AT_ONCE]:
            roomy = [base for base in bases if surplus[base] < 0] or bases
            base = min(roomy, key=worker.distance_to, default=worker)
            patches = self._patches(base) or bot.mineral_field
            patch = min(patches, key=lambda each: 2 * crews[each.tag] + each.distance_to(base))
            worker.gather(patch)
            crews[patch.tag] += 1
            surplus[base] = surplus.get(base, 0) + 1

    def _patches(self, base: Unit) -> list[Unit]:
        fields, loop = self.bot.mineral_field, self.bot.state.game_loop
        if self._places[0] != loop:
            self._places = loop, np.array([each.position_tuple for each in fields]).reshape(-1, 2)
        near = np.hypot(*(self._places[1] - base.position_tuple).T) < BASE_RADIUS
        return [fields[index] for index in near.nonzero()[0]]

    def _charged(self, name: str, energy: int) -> list[Unit]:
        return [each for each in self.census.ready.get(name, ()) if each.energy >= energy]

    def _call_mule(self) -> None:
        bot = self.bot
        orbitals = self._charged("OrbitalCommand", MULE_ENERGY)
        # Once the enemy has cloaked, the energy for one scan is kept.
        if self.census.needs_scans and sum(u.energy // MULE_ENERGY for u in orbitals) < 2:
            return
        ordered = bot.unit_tags_received_action
        for orbital in [u for u in orbitals if not u.is_flying and u.tag not in ordered][:1]:
            near = map(self._patches, bot.townhalls.ready)
            if fields := [field for each in near for field in each]:
                richest = max(fields, key=lambda field: field.mineral_contents)
                orbital(AbilityId.CALLDOWNMULE_CALLDOWNMULE, richest)

    def _boost(self) -> None:
        for nexus in self._charged("Nexus", BOOST_ENERGY)[:1]:
            busy = [
                each
                for each in self.bot.structures.ready
                if each._proto.orders and not each.has_buff(BuffId.CHRONOBOOSTENERGYCOST)
            ]
            chosen = [u for u in busy if (self.boosts or {}).get(u.tag, 0) > self.bot.time]
            if not chosen and (self.boosts is None or nexus.energy >= tuning.SPARE_ENERGY):
                chosen = [each for each in busy if each._proto.orders[0].progress < 0.5]
            if chosen:
                nexus(AbilityId.EFFECT_CHRONOBOOSTENERGYCOST, max(chosen, key=self.census.busy_for))

    def _inject(self) -> None:
        queens = [each for each in self._charged("Queen", INJECT_ENERGY) if each.is_idle]
        coming = set(map(self.census.target_of, self.census.ready.get("Queen", ())))
        for base in self.bot.townhalls.ready if queens else ():
            is_bare = base.tag not in coming and not base.has_buff(BuffId.QUEENSPAWNLARVATIMER)
            if is_bare and any(each.distance_to(base) < tuning.INJECT_REACH for each in queens):
                _take(queens, base)(AbilityId.EFFECT_INJECTLARVA, base)


def _take(units: list[Unit], near: Unit) -> Unit:
    """The nearest, and if it can be helped not one that carries a load."""
    unit = min(units, key=lambda each: each.distance_to(near) + 5 * each.is_carrying_resource)
    units.remove(unit)
    return unit
