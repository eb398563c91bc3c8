"""Counts what the bot has and has coming, from one observation."""

from collections import Counter
from typing import Any

from sc2.bot_ai import BotAI
from sc2.ids.ability_id import AbilityId
from sc2.ids.buff_id import BuffId
from sc2.position import Point2
from sc2.unit import Unit

from famml_bots.sc2.goals import MAX_SUPPLY, WORKERS_A_BASE
from famml_bots.sc2.names import Names
from famml_bots.sc2.races import Kit

MINING = frozenset(
    each.value for each in AbilityId if each.name.startswith(("HARVEST_GATHER", "HARVEST_RETURN"))
)
GAS_LOADS = frozenset(
    each.value for each in BuffId if each.name.startswith("CARRYHARVESTABLEVESPENE")
)


class Census:
    def __init__(self, bot: BotAI, kit: Kit, names: Names) -> None:
        self.bot, self.kit, self.names = bot, kit, names
        self.products = {
            name: each for name, each in kit.products.items() if name in names.abilities
        }
        """Those of the kit that this game has."""
        self._made = {names.abilities[name].value: name for name in self.products}
        self._provides = {name: room for name in self.products if (room := self._room(name))}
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
                self.ready.setdefault(self.names.of(unit), []).append(unit)
            else:
                self._coming[self.names.of(unit)] += 1
            for order in raw.orders:
                if name := self._made.get(order.ability_id):
                    site = self._site(unit, name, order)
                    if site is None or (site.x, site.y) not in standing:
                        self._coming[name] += 1
                        self.planned.update({site: name} if site else {})
        self.researched = set(map(self.names.spell, self.bot.state.upgrades))
        self.counts = self._coming + Counter({name: len(us) for name, us in self.ready.items()})
        self.counts.update(self.researched)

    def free_workers(self) -> list[Unit]:
        """Those that stand idle or mine minerals, and have had no order in this step."""
        wells, ordered = self.bot.gas_buildings.tags, self.bot.unit_tags_received_action
        return [
            each
            for each in self.ready.get(self.kit.worker, ())
            if all(
                o.ability_id in MINING and o.target_unit_tag not in wells
                for o in each._proto.orders
            )
            and GAS_LOADS.isdisjoint(each._proto.buff_ids)
            and each.tag not in ordered
        ]

    def senses(self) -> dict[str, Any]:
        kit, common = self.kit, self.bot.state.common
        new_bases = self._coming[kit.bases[0]]
        room = common.food_cap + sum(self._coming[name] * n for name, n in self._provides.items())
        # A base takes so long that its supply cannot be counted on until it is nearly done.
        nearly = sum(0.65 < base.build_progress < 1 for base in self.bot.townhalls)
        room -= (new_bases - nearly) * self._provides.get(kit.bases[0], 0)
        workers = common.food_workers + self._coming[kit.worker]
        bases = [base for name in kit.bases for base in self.ready.get(name, ())]
        jobs = sum(base.ideal_harvesters for base in bases)
        eyes = self._roles.get("detector", ())
        unarmed = sum(self.counts[name] * self.names.facts[name].food_required for name in eyes)
        return {
            "minerals": common.minerals,
            "gas": common.vespene,
            "supply": max(common.food_cap - common.food_used, 0),
            "has": self._has(),
            "room": int(min(room, MAX_SUPPLY)),
            "workers": workers,
            "army": max(common.food_used - workers - int(unarmed), 0),
            "bases": len(bases) + new_bases,
            "jobs": jobs + 3 * self._wells() + (WORKERS_A_BASE - 6) * new_bases,
            "wells": self._wells(),
            "wells_wanted": (workers - 5) // kit.workers_a_well,
            "lines": self._count("production"),
            "lines_wanted": (workers - 10) // kit.workers_a_line,
            "tech": self._count("tech") + self._count("upgrade"),
            "detectors": self._count("detector"),
        }

    def _count(self, role: str) -> int:
        return sum(self.counts[name] for name in self._roles.get(role, ()))

    def _wells(self) -> int:
        flowing = sum(well.vespene_contents > 0 for well in self.ready.get(self.kit.gas, ()))
        return flowing + self._coming[self.kit.gas]

    def _room(self, name: str) -> float:
        """The supply that an order adds. A morph adds only what its maker did not give."""
        product, facts = self.kit.products[name], self.names.facts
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
