"""Counts what the bot has and has coming, from one observation."""

from collections import Counter
from typing import Any

from sc2.bot_ai import BotAI
from sc2.ids.ability_id import AbilityId
from sc2.ids.buff_id import BuffId
from sc2.position import Point2
from sc2.unit import Unit

from famml_bots.sc2.bot.goals import MAX_SUPPLY, WORKERS_A_BASE
from famml_bots.sc2.bot.races import Kit
from famml_bots.sc2.recording.game_facts import GameFacts

MINING = frozenset(
    each.value for each in AbilityId if each.name.startswith(("HARVEST_GATHER", "HARVEST_RETURN"))
)
GAS_LOADS = frozenset(
    each.value for each in BuffId if each.name.startswith("CARRYHARVESTABLEVESPENE")
)


class Census:
    def __init__(self, bot: BotAI, kit: Kit, facts: GameFacts) -> None:
        self.bot, self.kit, self.facts = bot, kit, facts
        self.products = {
            name: each for name, each in kit.products.items() if name in facts.abilities
        }
        """Those of the kit that this game has."""
        self._made = {facts.abilities[name].value: name for name in self.products}
        self._provides = {
            name: supply_cap for name in self.products if (supply_cap := self._supply_from(name))
        }
        self._roles: dict[str, list[str]] = {}
        for name, product in self.products.items():
            self._roles.setdefault(product.role, []).append(name)
        self.counts: Counter[str] = Counter()
        """By name, with those that are ordered or under way."""
        self.ready: dict[str, list[Unit]] = {}
        self.researched: set[str] = set()
        self.planned: dict[Point2, str] = {}
        """Where workers are on their way to build."""
        self._coming: Counter[str] = Counter()

    def take(self) -> None:
        self.ready, self.planned, self._coming = {}, {}, Counter()
        standing = {structure.position_tuple for structure in self.bot.structures}
        for unit in self.bot.all_own_units:
            raw = unit._proto  # Parsing every unit's orders would double the cost of a step.
            if raw.build_progress == 1:
                self.ready.setdefault(self.facts.of(unit), []).append(unit)
            else:
                self._coming[self.facts.of(unit)] += 1
            for order in raw.orders:
                if name := self._made.get(order.ability_id):
                    site = self._site(unit, name, order)
                    if site is None or (site.x, site.y) not in standing:
                        self._coming[name] += 1
                        self.planned.update({site: name} if site else {})
        self.researched = set(map(self.facts.order_named, self.bot.state.upgrades))
        self.counts = self._coming + Counter({name: len(us) for name, us in self.ready.items()})
        self.counts.update(self.researched)

    def free_workers(self) -> list[Unit]:
        """Those that stand idle or mine minerals, and have had no order in this step."""
        gas_buildings, ordered = self.bot.gas_buildings.tags, self.bot.unit_tags_received_action
        return [
            each
            for each in self.ready.get(self.kit.worker, ())
            if all(
                o.ability_id in MINING and o.target_unit_tag not in gas_buildings
                for o in each._proto.orders
            )
            and GAS_LOADS.isdisjoint(each._proto.buff_ids)
            and each.tag not in ordered
        ]

    def senses(self) -> dict[str, Any]:
        kit, common = self.kit, self.bot.state.common
        new_bases = self._coming[kit.bases[0]]
        supply_cap = common.food_cap + sum(
            self._coming[name] * n for name, n in self._provides.items()
        )
        # A base takes so long that its supply cannot be counted on until it is nearly done.
        nearly = sum(0.65 < base.build_progress < 1 for base in self.bot.townhalls)
        supply_cap -= (new_bases - nearly) * self._provides.get(kit.bases[0], 0)
        workers = common.food_workers + self._coming[kit.worker]
        bases = [base for name in kit.bases for base in self.ready.get(name, ())]
        jobs = sum(base.ideal_harvesters for base in bases)
        eyes = self._roles.get("detector", ())
        unarmed = sum(self.counts[name] * self.facts.units[name].food_required for name in eyes)
        return {
            "minerals": common.minerals,
            "gas": common.vespene,
            "supply": max(common.food_cap - common.food_used, 0),
            "has": self._has(),
            "supply_cap": int(min(supply_cap, MAX_SUPPLY)),
            "workers": workers,
            "army": max(common.food_used - workers - int(unarmed), 0),
            "bases": len(bases) + new_bases,
            "jobs": jobs + 3 * self._gas_buildings() + (WORKERS_A_BASE - 6) * new_bases,
            "gas_buildings": self._gas_buildings(),
            "gas_buildings_wanted": (workers - 5) // kit.workers_a_gas_building,
            "production": self._count("production"),
            "production_wanted": (workers - 10) // kit.workers_a_producer,
            "tech": self._count("tech") + self._count("upgrade"),
            "detectors": self._count("detector"),
        }

    def _count(self, role: str) -> int:
        return sum(self.counts[name] for name in self._roles.get(role, ()))

    def _gas_buildings(self) -> int:
        flowing = sum(
            building.vespene_contents > 0 for building in self.ready.get(self.kit.gas, ())
        )
        return flowing + self._coming[self.kit.gas]

    def _supply_from(self, name: str) -> float:
        """The supply that an order adds. A morph adds only what its maker did not give."""
        product, facts = self.kit.products[name], self.facts.units
        if name not in facts or not facts[name].food_provided:
            return 0
        return float(facts[name].food_provided - facts[product.by[0]].food_provided)

    def _has(self) -> frozenset[str]:
        """An add-on counts only while its host is free, since only that host can use it."""
        products = self.kit.products
        has = {name for name in self.kit.structures if name in self.ready}
        for name in [name for name in has if products[name].site == "add-on"]:
            hosts = self.ready.get(products[name].by[0], ())
            free = {host.add_on_tag for host in hosts if host.is_idle}
            if free.isdisjoint(each.tag for each in self.ready[name]):
                has.remove(name)
        return frozenset(has.union(*(products[name].by for name in has if not products[name].site)))

    def _site(self, maker: Unit, name: str, order: Any) -> Point2 | None:
        kind = self.kit.products[name].site
        if kind == "add-on":
            return maker.add_on_position
        if order.target_unit_tag:
            found = self.bot.all_units.find_by_tag(order.target_unit_tag)
            return found.position if found else None
        return Point2.from_proto(order.target_world_space_pos) if kind else None
