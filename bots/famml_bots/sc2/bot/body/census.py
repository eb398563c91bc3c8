"""Counts what the bot has and has coming, from one observation."""

from collections import Counter, defaultdict
from math import inf
from typing import Any

from sc2.bot_ai import BotAI
from sc2.ids.ability_id import AbilityId
from sc2.ids.buff_id import BuffId
from sc2.position import Point2
from sc2.unit import Unit

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.production.recipes import Recipes
from famml_bots.sc2.bot.races import KITS
from famml_bots.sc2.recording.bot_memory import BotMemory
from famml_bots.sc2.roster import UPGRADED_FROM

MINERS = 16
"""What the minerals of a new base can use."""
MINING = frozenset(
    each.value for each in AbilityId if each.name.startswith(("HARVEST_GATHER", "HARVEST_RETURN"))
)
LANDINGS = frozenset(each.value for each in AbilityId if each.name.startswith("LAND"))
GAS_LOADS = frozenset(
    each.value for each in BuffId if each.name.startswith("CARRYHARVESTABLEVESPENE")
)


class Census:
    def __init__(self, bot: BotAI, memory: BotMemory, asks: bool = True) -> None:
        self.bot, self.kit, self.facts = bot, KITS[bot.race.name], memory.facts
        self.recipes = Recipes(bot.game_data, memory, self.kit, asks)
        self._made = {each.ability.value: name for name, each in self.recipes.items()}
        self._aliases = {
            name: [self.facts.named(each) for each in unit.tech_alias]
            for name, unit in self.facts.units.items()
            if unit.tech_alias
        }
        self._grown: dict[str, list[str]] = defaultdict(list)
        for name in UPGRADED_FROM:
            for earlier in self._aliases.get(name, ()):
                self._grown[earlier].append(name)
        self.counts: Counter[str] = Counter()
        """By name, with those that are ordered or under way."""
        self.coming: Counter[str] = Counter()
        self.ready: dict[str, list[Unit]] = {}
        self.researched: set[str] = set()
        self.has: set[str] = set()
        """The types and upgrades that are ready. A Lair counts as a Hatchery too."""
        self.planned: dict[Point2, str] = {}
        """Where workers are on their way to build, and buildings to land."""
        self.standing: dict[tuple[float, float], Unit] = {}
        """Our buildings, by place."""
        self.orders: dict[int, list[Any]] = {}
        """Each unit's, as the wire gives them."""
        self.away: set[int] = set()
        """The workers that have a task other than mining."""
        self.unsafe: set[int] = set()
        """The bases and gas buildings whose workers would be under fire."""
        self.dangers: list[Point2] = []
        """Where the enemy's towers are, and its raiders: nothing is built beside them."""
        self.raised: set[int] = set()
        """The buildings of the wall, while it is shut."""
        self.needs_scans = self.is_attacked = False
        self._progress: dict[str, list[float]] = {}
        self._miners: list[Unit] | None = None

    def take(self) -> None:
        ready, progress, made, named = (
            defaultdict(list),
            defaultdict(list),
            self._made,
            self.facts.named,
        )
        self.planned, self.orders, self._miners = {}, {}, None
        self.standing = standing = {each.position_tuple: each for each in self.bot.structures}
        for unit in self.bot.all_own_units:
            raw = unit._proto  # Parsing every unit's orders would double the cost of a step.
            if raw.build_progress == 1:
                ready[named(raw.unit_type)].append(unit)
            else:
                progress[named(raw.unit_type)].append(raw.build_progress)
            self.orders[unit.tag] = orders = raw.orders[:]
            for order in orders:
                if (ability := order.ability_id) in made:
                    site = self._site(unit, name := made[ability], order)
                    if site is None or (site.x, site.y) not in standing:
                        progress[name].append(order.progress)
                        self.planned.update({site: name} if site else {})
                elif ability in LANDINGS:
                    site = Point2.from_proto(order.target_world_space_pos)
                    self.planned[site] = self.facts.of(unit)
        self.ready, self._progress = dict(ready), dict(progress)
        self.coming = Counter({name: len(each) for name, each in self._progress.items()})
        self.researched = set(map(self.facts.order_named, self.bot.state.upgrades))
        self.counts = self.coming + Counter({name: len(us) for name, us in self.ready.items()})
        self.counts.update(self.researched)
        self.has = self.researched.union(
            self.ready, *(self._aliases.get(n, ()) for n in self.ready)
        )

    @property
    def workers(self) -> int:
        """With those in training, and those inside a gas building."""
        return int(self.bot.state.common.food_workers + self.coming[self.kit.worker])

    @property
    def army(self) -> int:
        """The supply of all else, with what is in training."""
        return max(int(self.bot.state.common.food_used) - self.workers, 0)

    @property
    def gas_crews(self) -> int:
        """How many gas buildings the workers can spare a crew for."""
        return (self.workers - tuning.WORKERS_BEFORE_GAS) // tuning.WORKERS_A_GEYSER

    def total(self, name: str) -> int:
        """How many there are or will be, with those that have grown into something else."""
        grown = self._grown.get(name, ())
        return self.counts[name] + sum(len(self.ready.get(each, ())) for each in grown)

    def remaining(self, name: str) -> list[float]:
        """The seconds until each one that is under way is ready, the soonest first."""
        seconds = self.recipes[name].seconds if name in self.recipes else 0
        return sorted((1 - each) * seconds for each in self._progress.get(name, ()))

    def ready_in(self, name: str) -> float:
        """The seconds until there is one; infinite if none is under way."""
        return 0 if name in self.has else min(self.remaining(name), default=inf)

    def busy_for(self, maker: Unit, places: int = 1) -> float:
        """The seconds until a building that makes so many at once can start another."""
        left = sorted(
            max(1 - order.progress, 0.001) * self.recipes[self._made[order.ability_id]].seconds
            if order.ability_id in self._made
            else 1
            for order in maker._proto.orders[:]
        )
        return float(sum(left[: len(left) - places + 1])) if len(left) >= places else 0

    def is_training(self, maker: Unit) -> bool:
        """Whether another order can queue behind those that it has: not so behind a morph."""
        made = (self._made.get(order.ability_id) for order in maker._proto.orders)
        return all(name and not self.recipes[name].takes_maker for name in made)

    def jobs(self) -> int:
        """How many workers the bases and gas buildings can use, once all are ready."""
        bot, kit = self.bot, self.kit
        standing = sum(each.ideal_harvesters for each in (*bot.townhalls, *bot.gas_buildings))
        return int(standing + MINERS * self.coming[kit.bases[0]] + 3 * self.coming[kit.gas])

    def free_workers(self) -> list[Unit]:
        """Those that stand idle or mine minerals, and have had no order in this step."""
        if self._miners is None:
            gas_buildings = self.bot.gas_buildings.tags
            self._miners = [
                each
                for each in self.ready.get(self.kit.worker, ())
                if all(
                    order.ability_id in MINING and order.target_unit_tag not in gas_buildings
                    for order in self.orders[each.tag]
                )
                and GAS_LOADS.isdisjoint(each._proto.buff_ids[:])
            ]
        taken = self.away | self.bot.unit_tags_received_action
        return [each for each in self._miners if each.tag not in taken]

    def target_of(self, unit: Unit) -> int:
        """The tag of the unit at which its first order is aimed, or 0."""
        orders = self.orders.get(unit.tag)
        return int(orders[0].target_unit_tag) if orders else 0

    def _site(self, maker: Unit, name: str, order: Any) -> Point2 | None:
        kind = self.recipes[name].site
        if kind == "add-on":
            return maker.add_on_position
        if order.target_unit_tag:
            found = self.bot.all_units.find_by_tag(order.target_unit_tag)
            return found.position if found else None
        return Point2.from_proto(order.target_world_space_pos) if kind else None
