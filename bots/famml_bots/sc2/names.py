"""The game's own names for units and orders, read from its data. Never its prices."""

from typing import TypeAlias

from sc2.game_data import GameData
from sc2.ids.ability_id import AbilityId
from sc2.ids.unit_typeid import UnitTypeId
from sc2.ids.upgrade_id import UpgradeId
from sc2.unit import Unit

Named: TypeAlias = UnitTypeId | UpgradeId | str

# Units that are another unit in all but name, which the data does not say.
_SAME = {"WarpGate": "Gateway", "HellionTank": "Hellion"}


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
        self.facts = {entry.name: entry for entry in raw.values()}
        """Each unit's supply and weapons, by name."""
        self.abilities: dict[str, AbilityId] = {}
        """The order that makes each unit or upgrade."""
        for id, unit in data.units.items():
            if plain[id] == unit.name and unit.creation_ability is not None:
                self.abilities[unit.name] = unit.creation_ability.exact_id
        for upgrade in data.upgrades.values():
            if upgrade.research_ability is not None:
                self.abilities.setdefault(upgrade.name, upgrade.research_ability.exact_id)
        self.made = {ability: name for name, ability in reversed(self.abilities.items())}
        """What each order makes."""
        self._spelled = {name.lower(): name for name in [*self.facts, *self.abilities]}

    def of(self, unit: Unit) -> str:
        return self._units.get(unit._proto.unit_type, "")

    def spell(self, thing: Named) -> str:
        """The name of a unit type or upgrade, given as an id or as text in any letter case."""
        if isinstance(thing, UnitTypeId) and thing.value in self._units:
            return self._units[thing.value]
        word: str = thing if isinstance(thing, str) else thing.name
        if isinstance(thing, str) and word.lower() not in self._spelled:
            raise ValueError(f"this game has no unit or upgrade called {word!r}")
        return self._spelled.get(word.lower(), word)
