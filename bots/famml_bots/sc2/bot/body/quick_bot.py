"""A `BotAI` that reads an observation in a third of the time, and shows the same units."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from sc2.bot_ai import BotAI
from sc2.constants import ALL_GAS, IS_PLACEHOLDER, FakeEffectID, geyser_ids, mineral_ids
from sc2.data import Alliance, race_townhalls
from sc2.game_state import Blip, EffectData
from sc2.ids.unit_typeid import UnitTypeId
from sc2.unit import Unit
from sc2.units import Units

GROUPS = (
    *("all_units", "placeholders", "watchtowers", "destructables"),
    *("resources", "mineral_field", "vespene_geyser"),
    *("all_own_units", "units", "workers", "larva", "structures", "townhalls", "gas_buildings"),
    *("all_enemy_units", "enemy_units", "enemy_structures"),
)
EVENTS = tuple(
    name
    for name in vars(BotAI)
    if name.startswith(("on_unit", "on_building", "on_upgrade", "on_enemy"))
)
_WORKERS = UnitTypeId.SCV, UnitTypeId.PROBE, UnitTypeId.DRONE, UnitTypeId.DRONEBURROWED
_TYPES = frozenset(each.value for each in UnitTypeId)
_OF_THE_TYPE = "type_id", "_type_data", "name", "is_structure"


class _Units(Units):
    __iter__ = list.__iter__


class QuickBot(BotAI):
    """What a type of unit is, and the groups that it belongs to, is worked out once."""

    distance_calculation_method = 0  # No table of all distances.

    skips_grid = False
    """Set it for a step that has no use for a new pathing grid, to save a round trip."""

    async def on_before_start(self) -> None:
        self._last_grid: Any = None
        self.client._execute = partial(self._answer, self.client._execute)

    async def _answer(self, execute: Callable[..., Awaitable[Any]], **request: Any) -> Any:
        if "game_info" not in request:
            return await execute(**request)
        if self._last_grid is None or not self.skips_grid:
            self._last_grid = await execute(**request)
        return self._last_grid

    async def issue_events(self) -> None:
        """Only for a subclass that listens: finding them means comparing every unit."""
        if any(getattr(type(self), name) is not getattr(BotAI, name) for name in EVENTS):
            await super().issue_events()

    def _initialize_variables(self) -> None:
        super()._initialize_variables()
        self._sorts: dict[tuple[int, int, bool], tuple[type[Unit], tuple[str, ...]]] = {}

    def _prepare_units(self) -> None:
        groups = {name: _Units((), self) for name in GROUPS}
        for name, group in groups.items():
            setattr(self, name, group)
        self.blips = set()
        sorts, build = self._sorts, self.base_build
        for raw in self.state.observation_raw.units[:]:
            sort = raw.unit_type, raw.alliance, raw.display_type == IS_PLACEHOLDER
            if raw.is_blip:
                self.blips.add(Blip(raw))
            elif sort[0] in FakeEffectID:
                self.state.effects.add(EffectData(raw, fake=True))
            else:
                kind, names = sorts.get(sort) or sorts.setdefault(sort, self._sort(raw))
                unit = kind(raw, self, -1, build)
                unit.tag = raw.tag
                for name in names:
                    groups[name].append(unit)
        self.techlab_tags = {u.tag for u in self.structures if u.name.endswith("TechLab")}
        self.reactor_tags = {u.tag for u in self.structures if u.name.endswith("Reactor")}

    def _sort(self, raw: Any) -> tuple[type[Unit], tuple[str, ...]]:
        """A class that holds the type's facts, and the names of its groups."""
        unit = Unit(raw, self)
        if raw.display_type == IS_PLACEHOLDER:
            return Unit, ("all_units", "placeholders")
        if raw.alliance == Alliance.Neutral.value:
            return Unit, ("all_units", *_neutral_groups(raw.unit_type))
        if raw.unit_type not in _TYPES:  # Of a patch that is newer than burnysc2.
            return Unit, ()
        if raw.alliance == Alliance.Self.value:
            names = ("all_own_units", *self._own_groups(unit))
        elif raw.alliance == Alliance.Enemy.value:
            names = "all_enemy_units", "enemy_structures" if unit.is_structure else "enemy_units"
        else:
            return Unit, ("all_units",)
        facts = {name: getattr(unit, name) for name in _OF_THE_TYPE}
        return type("Unit", (Unit,), facts), ("all_units", *names)

    def _own_groups(self, unit: Unit) -> tuple[str, ...]:
        if not unit.is_structure:
            kinds = {"workers": unit.type_id in _WORKERS, "larva": unit.type_id == UnitTypeId.LARVA}
            return "units", *filter(kinds.get, kinds)
        if unit.type_id in race_townhalls[self.race]:
            return "structures", "townhalls"
        is_gas = unit.type_id in ALL_GAS or unit.vespene_contents
        return ("structures", "gas_buildings") if is_gas else ("structures",)


def _neutral_groups(unit_type: int) -> tuple[str, ...]:
    if unit_type in mineral_ids:
        return "resources", "mineral_field"
    if unit_type in geyser_ids:
        return "resources", "vespene_geyser"
    return ("watchtowers",) if unit_type == UnitTypeId.XELNAGATOWER.value else ("destructables",)
