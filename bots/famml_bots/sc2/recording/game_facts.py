"""What the running game's own data says: the names of units and orders, and their prices."""

from collections.abc import Iterator

import numpy as np
from sc2.data import Race
from sc2.dicts.upgrade_researched_from import UPGRADE_RESEARCHED_FROM
from sc2.game_data import AbilityData, GameData
from sc2.ids.ability_id import AbilityId
from sc2.ids.unit_typeid import UnitTypeId
from sc2.ids.upgrade_id import UpgradeId
from sc2.unit import Unit

from famml_bots.sc2.names import NICKNAMES, Named, type_named
from famml_bots.sc2.replays.forms import DRONELESS, UNITS_AN_ORDER
from famml_bots.sc2.roster import MADE_OF, ROSTERS, STARTING, UPGRADED_FROM
from famml_core import Range, Rule
from famml_core.arrays import Doubles

_BOUGHT = (
    *(name for roster in ROSTERS.values() for name in roster.names),
    *(*STARTING, "WarpGate", "TechLab", "Reactor", "Interceptor", "Nuke"),
)
"""The data also gives a value to things that cost only energy, such as a MULE."""

# The same building in all but name, which the data does not say.
_SAME = {"WarpGate": "Gateway"}

# A shade and a nova are new at each cast, and the data would count each as its caster.
_PHANTOMS = (UnitTypeId.ADEPTPHASESHIFT.value, UnitTypeId.DISRUPTORPHASED.value)

# The data goes on naming these orders after a patch has withdrawn them.
_SUCCESSORS = {
    AbilityId.MORPHZERGLINGTOBANELING_BANELING: AbilityId.MORPHTOBANELING_BANELING,
    **{
        each: AbilityId[each.name.replace("SWARM", "")]
        for each in AbilityId
        if each.name.startswith("ARMORYRESEARCHSWARM_TERRANVEHICLEANDSHIPPLATING")
    },
}


class GameFacts:
    def __init__(self, data: GameData) -> None:
        self._upgrades = [each._proto for each in data.upgrades.values()]
        self.upgrades = {each.upgrade_id: each.name for each in self._upgrades}
        """Their names, by id."""
        raw = {id: entry._proto for id, entry in data.units.items()}
        # A lowered depot or a sieged tank counts as the unit that it is a mode of.
        plain = {
            id: raw.get(entry.unit_alias, entry).name.removesuffix("Rich")
            for id, entry in raw.items()
        }
        self._types = {id: _SAME.get(name, name) for id, name in plain.items()}
        self._types |= dict.fromkeys(_PHANTOMS, "")
        self.units = {entry.name: entry for entry in raw.values()}
        """Each unit's supply and weapons, by name."""
        self.abilities: dict[str, AbilityId] = {}
        """The order that makes each unit or upgrade."""
        for id, unit in data.units.items():
            if plain[id] == unit.name and unit.creation_ability is not None:
                self.abilities[unit.name] = _in_use(unit.creation_ability)
        for upgrade in data.upgrades.values():
            if upgrade.research_ability is not None:
                self.abilities.setdefault(upgrade.name, _in_use(upgrade.research_ability))
        self.made = {ability: name for name, ability in reversed(self.abilities.items())}
        """What each order makes."""
        self._spelled = {name.lower(): name for name in [*self.units, *self.abilities]}
        self._plain = {raw[id].name.lower(): name for id, name in plain.items()}
        self._spelled |= self._plain | {word.lower(): name for word, name in NICKNAMES.items()}
        self._spelled |= {each.name.lower(): each.name for each in self._upgrades}

    def of(self, unit: Unit) -> str:
        """Empty for what is no unit in its own right."""
        return self._types.get(unit._proto.unit_type, "")

    def named(self, unit_type: int) -> str:
        """As `of`, for a type's id."""
        return self._types.get(unit_type, "")

    def order_named(self, thing: Named) -> str:
        """The name under which a unit or upgrade is ordered. Raises a `ValueError` if unknown."""
        word = thing if isinstance(thing, str) else thing.name
        names = self._plain if isinstance(thing, UnitTypeId) else self._spelled
        return names.get(word.lower()) or type_named(thing)

    def type_named(self, thing: Named) -> str:
        """The name under which it is seen."""
        name = self.order_named(thing)
        return _SAME.get(name, name)

    def race_of(self, name: str) -> str | None:
        """Of a unit, or of the building that researches an upgrade; `None` if that is not known."""
        maker = UPGRADE_RESEARCHED_FROM.get(UpgradeId.__members__.get(name.upper()))
        unit = self.units.get(self.order_named(maker) if maker else name)
        return Race(unit.race).name if unit and unit.race else None

    def prices(self, engine: str, version: str) -> Iterator[Rule]:
        """What each order takes. The data gives a unit's whole value, its parts included."""
        amounts: dict[str, tuple[float, ...]] = {
            each.name: (each.mineral_cost, each.vespene_cost, 0) for each in self._upgrades
        }
        for name in filter(self.units.__contains__, _BOUGHT):
            price = self._value(name) * UNITS_AN_ORDER.get(name, 1)
            price -= sum(map(self._value, MADE_OF.get(name, ())))
            if name in UPGRADED_FROM:
                price -= self._value(UPGRADED_FROM[name])
            elif name in ROSTERS["Zerg"].structures and not DRONELESS.fullmatch(name):
                price -= self._value("Drone") * [1, 1, 0]
            amounts[name] = tuple(int(each) if each % 1 == 0 else each for each in price.tolist())
        for name, (minerals, gas, supply) in amounts.items():
            if min(minerals, gas, supply) >= 0 < max(minerals, gas):
                given = {"minerals": Range(minerals), "gas": Range(gas), "supply": Range(supply)}
                yield Rule("resource", given, {"action": name}, engine=engine, version=version)

    def _value(self, name: str) -> Doubles:
        unit = self.units[name]
        return np.array([unit.mineral_cost, unit.vespene_cost, unit.food_required])


def _in_use(ability: AbilityData) -> AbilityId:
    id = ability.exact_id
    return id if ability._proto.available else _SUCCESSORS.get(id, id)
