"""The game's own names for units and orders, read from its data. Never its prices."""

from typing import TypeAlias

from sc2.game_data import AbilityData, GameData
from sc2.ids.ability_id import AbilityId
from sc2.ids.unit_typeid import UnitTypeId
from sc2.ids.upgrade_id import UpgradeId
from sc2.unit import Unit

Named: TypeAlias = UnitTypeId | UpgradeId | str

# Units that are another unit in all but name, which the data does not say.
_SAME = {"WarpGate": "Gateway", "HellionTank": "Hellion"}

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


class Names:
    def __init__(self, data: GameData) -> None:
        self._data = data
        raw = {id: entry._proto for id, entry in data.units.items()}
        # A lowered depot or a sieged tank counts as the unit that it is a mode of.
        plain = {
            id: raw.get(entry.unit_alias, entry).name.removesuffix("Rich")
            for id, entry in raw.items()
        }
        self._units = {id: _SAME.get(name, name) for id, name in plain.items()}
        self._units |= dict.fromkeys(_PHANTOMS, "")
        self.facts = {entry.name: entry for entry in raw.values()}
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
        self._spelled = {name.lower(): name for name in [*self.facts, *self.abilities]}

    def of(self, unit: Unit) -> str:
        """Empty for what is no unit in its own right."""
        return self._units.get(unit._proto.unit_type, "")

    def spell(self, thing: Named) -> str:
        """The name of a unit type or upgrade, given as an id or as text in any letter case."""
        if isinstance(thing, UnitTypeId) and thing.value in self._units:
            return self._units[thing.value]
        word: str = thing if isinstance(thing, str) else thing.name
        if isinstance(thing, str) and word.lower() not in self._spelled:
            raise ValueError(f"this game has no unit or upgrade called {word!r}")
        return self._spelled.get(word.lower(), word)


def _in_use(ability: AbilityData) -> AbilityId:
    id = ability.exact_id
    return id if ability._proto.available else _SUCCESSORS.get(id, id)
