"""What the bot senses of its own economy and army."""

from typing import Any

from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.goals import MAX_SUPPLY, WORKERS_A_BASE


class Senses:
    def __init__(self, census: Census) -> None:
        self.census, self.bot, self.kit = census, census.bot, census.kit
        self.products = {n: each for n, each in self.kit.products.items() if n in census.recipes}
        """Those of the kit that this game has."""
        self._provides = {
            name: adds for name in self.products if (adds := census.recipes[name].supply_cap)
        }
        self._roles: dict[str, list[str]] = {}
        for name, product in self.products.items():
            self._roles.setdefault(product.role, []).append(name)

    def now(self) -> dict[str, Any]:
        kit, common = self.kit, self.bot.state.common
        new_bases = self.census.coming[kit.bases[0]]
        supply_cap = common.food_cap + sum(
            self.census.coming[name] * n for name, n in self._provides.items()
        )
        # A base takes so long that its supply cannot be counted on until it is nearly done.
        nearly = sum(0.65 < base.build_progress < 1 for base in self.bot.townhalls)
        supply_cap -= (new_bases - nearly) * self._provides.get(kit.bases[0], 0)
        workers = common.food_workers + self.census.coming[kit.worker]
        bases = [base for name in kit.bases for base in self.census.ready.get(name, ())]
        jobs = sum(base.ideal_harvesters for base in bases)
        eyes = self._roles.get("detector", ())
        unarmed = sum(
            self.census.counts[name] * self.census.facts.units[name].food_required for name in eyes
        )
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
        return sum(self.census.counts[name] for name in self._roles.get(role, ()))

    def _gas_buildings(self) -> int:
        flowing = sum(
            building.vespene_contents > 0 for building in self.census.ready.get(self.kit.gas, ())
        )
        return flowing + self.census.coming[self.kit.gas]

    def _has(self) -> frozenset[str]:
        """An add-on counts only while its host is free, since only that host can use it."""
        products = self.kit.products
        has = {name for name in self.kit.structures if name in self.census.ready}
        for name in [name for name in has if products[name].site == "add-on"]:
            hosts = self.census.ready.get(products[name].by[0], ())
            free = {host.add_on_tag for host in hosts if host.is_idle}
            if free.isdisjoint(each.tag for each in self.census.ready[name]):
                has.remove(name)
        return frozenset(has.union(*(products[name].by for name in has if not products[name].site)))
