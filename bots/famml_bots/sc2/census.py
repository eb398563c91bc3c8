"""Counts what the bot has and has coming, from one observation."""

from collections import Counter
from typing import Any

from sc2.bot_ai import BotAI
from sc2.ids.ability_id import AbilityId
from sc2.ids.unit_typeid import UnitTypeId
from sc2.position import Point2
from sc2.unit import Unit

from famml_bots.sc2.goals import MAX_SUPPLY, WORKERS_A_BASE
from famml_bots.sc2.races import Kit


def type_of(name: str) -> UnitTypeId:
    return UnitTypeId[name.upper()]


class Census:
    """Reads names, abilities and supply provided from the game's data, and never a price."""

    def __init__(self, bot: BotAI, kit: Kit) -> None:
        self.bot, self.kit = bot, kit
        data = bot.game_data.units
        self.abilities: dict[str, AbilityId] = {}
        self._provides: dict[str, float] = {}
        for name in kit.products:
            entry = data.get(type_of(name).value)
            if entry is not None and entry.creation_ability is not None:
                self.abilities[name] = entry.creation_ability.exact_id
                self._provides[name] = entry._proto.food_provided
        self._made = {ability: name for name, ability in self.abilities.items()}
        own = {type_of(name).value: name for name in kit.products}
        # A lowered depot or a sieged tank counts as the unit that it is a mode of.
        self._names = {
            id: own.get(id) or own.get(entry._proto.unit_alias, entry.name.removesuffix("Rich"))
            for id, entry in data.items()
        }
        self.counts: Counter[str] = Counter()
        """By name, with those that are ordered or under way."""
        self.ready: dict[str, list[Unit]] = {}
        self.planned: dict[Point2, str] = {}
        """Where workers are on their way to build."""
        self.free_workers: list[Unit] = []
        """Those that stand idle or mine minerals."""
        self._coming: Counter[str] = Counter()

    def name(self, unit: Unit) -> str:
        return self._names.get(unit._proto.unit_type, "")

    def take(self) -> None:
        self.ready, self.planned, self._coming = {}, {}, Counter()
        standing = {structure.position for structure in self.bot.structures}
        for unit in self.bot.all_own_units:
            if unit.is_ready:
                self.ready.setdefault(self.name(unit), []).append(unit)
            else:
                self._coming[self.name(unit)] += 1
            for order in unit.orders:
                if name := self._made.get(order.ability.exact_id):
                    site = self._site(unit, name, order.target)
                    if site not in standing:
                        self._coming[name] += 1
                        self.planned.update({site: name} if site else {})
        self.counts = self._coming + Counter({name: len(us) for name, us in self.ready.items()})
        wells = self.bot.gas_buildings.tags
        self.free_workers = [
            each
            for each in self.ready.get(self.kit.worker, ())
            if (each.is_idle or each.is_collecting)
            and not each.is_carrying_vespene
            and each.order_target not in wells
        ]

    def senses(self) -> dict[str, Any]:
        bot, kit, common = self.bot, self.kit, self.bot.state.common
        new_bases = sum(self._coming[name] for name in kit.bases if kit.products[name].site)
        sited = (name for name in self._provides if kit.products[name].site)
        room = common.food_cap + sum(self._coming[name] * self._provides[name] for name in sited)
        workers = common.food_workers + self._coming[kit.worker]
        jobs = sum(each.ideal_harvesters for each in bot.townhalls.ready + bot.gas_buildings.ready)
        return {
            "minerals": common.minerals,
            "gas": common.vespene,
            "supply": max(common.food_cap - common.food_used, 0),
            "has": self._has(),
            "room": int(min(room, MAX_SUPPLY)),
            "workers": workers,
            "army": max(common.food_used - workers, 0),
            "bases": len(bot.townhalls.ready) + new_bases,
            "jobs": jobs + WORKERS_A_BASE * new_bases,
            "wells": self.counts[kit.gas],
            "lines": sum(self.counts[name] for name in kit.production),
            "tech": sum(self.counts[name] for name in kit.tech),
        }

    def _has(self) -> frozenset[str]:
        """An add-on counts only while its host is free, since only that host can use it."""
        free = {each.add_on_tag for each in self.bot.structures if each.is_idle}
        has = {
            name
            for name in self.kit.structures
            for unit in self.ready.get(name, ())
            if self.kit.products[name].site != "add-on" or unit.tag in free
        }
        morphed = (self.kit.products[name] for name in has if not self.kit.products[name].site)
        return frozenset(has.union(*(product.by for product in morphed)))

    def _site(self, maker: Unit, name: str, target: Point2 | int | None) -> Point2 | None:
        if self.kit.products[name].site == "add-on":
            return maker.add_on_position
        if isinstance(target, int):
            found = self.bot.all_units.find_by_tag(target) if target else None
            return found.position if found else None
        return target
