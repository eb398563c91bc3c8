"""How each unit, building and upgrade is made: by whom, where, after what and in what time.

The running game's data and python-sc2 tell which unit takes an order. Semantic memory tells the
price and the time, and adds to the prerequisites that the game's data names.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from s2clientprotocol.data_pb2 import AbilityData, Structure
from sc2.dicts.unit_research_abilities import RESEARCH_INFO
from sc2.dicts.unit_train_build_abilities import TRAIN_INFO
from sc2.game_data import GameData
from sc2.ids.ability_id import AbilityId
from sc2.ids.unit_typeid import UnitTypeId

from famml_bots.sc2.bot.races import Kit
from famml_bots.sc2.knowledge.orders import OrderRules
from famml_bots.sc2.knowledge.tech import needs_of
from famml_bots.sc2.recording.bot_memory import BotMemory
from famml_bots.sc2.roster import LAB, MADE_OF, PASSING, RACE_OF
from replay_store.sc2replay import LOOPS_A_SECOND

Site = Literal[
    "", "depot", "pylon", "plain", "small", "guard", "barracks", "factory",
    "front", "bunker", "geyser", "base", "add-on",
]  # fmt: skip
FRONT: dict[str, Site] = {"Bunker": "bunker", "SpineCrawler": "front", "ShieldBattery": "front"}
REACTOR = "Reactor"
ADD_ONS = LAB, REACTOR


@dataclass(frozen=True)
class Recipe:
    by: tuple[str, ...]
    """The units that take the order."""
    ability: AbilityId
    site: Site
    """Where it goes. A unit, a morph or an upgrade has no site."""
    needs: frozenset[str]
    """The buildings and upgrades that the game's data asks for. `LAB` is one on the maker."""
    seconds: float
    supply_cap: float = 0
    """The supply that it adds."""
    warp: AbilityId | None = None
    """The order for a Warp Gate."""
    takes_maker: bool = False
    """Its maker becomes it, or must stand idle for it, so the order cannot wait in a queue."""


class Recipes(dict[str, Recipe]):
    """All that one race can order in the running game, by name.

    Unless it `asks` semantic memory, it knows no price, and only the needs in the game's data.
    """

    def __init__(self, data: GameData, memory: BotMemory, kit: Kit, asks: bool = True) -> None:
        self.asks, self.rules = asks, memory.orders if asks else OrderRules()
        self._data, self._memory, self._kit, self._facts = data, memory, kit, memory.facts
        ways: dict[str, dict[str, Mapping[str, Any]]] = {}
        for maker, name, way in self._ways():
            ways.setdefault(name, {})[maker] = way
        for name, makers in ways.items():
            if recipe := self._recipe(name, makers):
                self[name] = recipe
        defences = set(self) - {n for each in self.values() for n in (*each.by, *each.needs)}
        for name, recipe in self.items():
            if recipe.site == "small" and name in defences:
                self[name] = replace(recipe, site="guard")
        self._needs: dict[str, tuple[object, frozenset[str]]] = {}

    def price(self, name: str) -> tuple[float, float, float]:
        """Minerals, gas and supply. What memory does not know yet counts as nothing."""
        known = self.rules.price(name)
        return known.get("minerals", 0), known.get("gas", 0), known.get("supply", 0)

    def needs(self, name: str) -> frozenset[str]:
        """The buildings and upgrades that must be ready, but for its maker."""
        rule, recipe = self.rules.rule(name), self[name]
        if name not in self._needs or self._needs[name][0] is not rule:
            needs = {LAB if each.endswith(LAB) else each for each in needs_of(rule)} | recipe.needs
            self._needs[name] = rule, frozenset(needs & {*self, LAB} - {*recipe.by})
        return self._needs[name][1]

    def is_structure(self, name: str) -> bool:
        return name in self._facts.units and Structure in self._facts.units[name].attributes

    def _ways(self) -> Iterator[tuple[str, str, Mapping[str, Any]]]:
        facts, race = self._facts, self._kit.race
        for info in TRAIN_INFO, RESEARCH_INFO:
            for maker, products in info.items():
                by = "WarpGate" if maker == UnitTypeId.WARPGATE else facts.named(maker.value)
                for product, way in products.items() if RACE_OF.get(by) == race else ():
                    if info is RESEARCH_INFO:
                        yield by, facts.upgrades.get(product.value, ""), way
                    elif (name := facts.named(product.value)) in (*RACE_OF, "OverlordTransport"):
                        yield by, name, way
        for name in facts.abilities:
            if name.endswith(ADD_ONS) and RACE_OF.get(name) == race:
                yield name.removesuffix(LAB).removesuffix("Reactor"), name, {}
        if RACE_OF["Archon"] == race:
            yield MADE_OF["Archon"][0], "Archon", {"ability": AbilityId.MORPH_ARCHON}

    def _recipe(self, name: str, makers: dict[str, Mapping[str, Any]]) -> Recipe | None:
        facts, warp = self._facts, makers.pop("WarpGate", {}).get("ability")
        if name in PASSING or name == "CreepTumor":
            return None
        way, unit = next(iter(makers.values())), facts.units.get(name)
        orders = (way.get("ability"), facts.abilities.get(name))
        known = [self._data.abilities.get(each.value) for each in orders if each]
        order = next((each._proto for each in known if each and each._proto.available), None)
        if order is None:
            return None
        by, site = tuple(sorted(makers, key=self._rank)), self._site(name, order)
        if unit is None:
            earlier = way.get("required_upgrade"), way.get("required_building")
            needs = {facts.order_named(each) for each in earlier if each}
            loops = next(u._proto for u in self._data.upgrades.values() if u.name == name)
            return Recipe(
                by, AbilityId(order.ability_id), "", frozenset(needs), self._time(name, loops)
            )
        # The game's data names one need, and none for a unit that has two.
        listed = way.get("required_building")
        needs = {facts.named(unit.tech_requirement or (listed.value if listed else 0))}
        needs |= {LAB} if listed and way.get("requires_techlab") else set()
        grown = not site and self.is_structure(name)
        return Recipe(
            by,
            AbilityId(order.ability_id),
            site,
            frozenset(needs - {""}),
            self._time(name, unit),
            max(unit.food_provided - facts.units[by[0]].food_provided, 0),
            warp,
            grown or site == "add-on" or not self.is_structure(by[0]),
        )

    def _rank(self, maker: str) -> int:
        """The plainest maker comes first: a Hatchery before a Lair."""
        return int(self._facts.units[maker].mineral_cost)

    def _time(self, name: str, data: Any) -> float:
        if rule := self._memory.semantic["time"].retrieve({"action": name}):
            return float(rule.then["seconds"])
        loops = data.build_time if name in self._facts.units else data.research_time
        return float(loops / LOOPS_A_SECOND)

    def _site(self, name: str, order: Any) -> Site:
        kit, units = self._kit, self._facts.units
        if name.endswith(ADD_ONS) and name in units:
            return "add-on"
        if order.target == AbilityData.Unit:
            return "geyser"
        if order.target != AbilityData.Point or not order.footprint_radius:
            return ""
        if name == kit.bases[0]:
            return "base"
        if name == kit.supply:
            return "pylon" if kit.ground == "power" else "depot"
        if name in FRONT:
            return FRONT[name]
        if name + LAB in units:
            return "factory" if name == "Factory" else "barracks"
        return "small" if order.footprint_radius <= 1 else "plain"
