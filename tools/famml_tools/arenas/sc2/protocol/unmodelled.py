"""Tells an order that only this server refuses from one that the real game refuses too.

What the real game has is taken from burnysc2's tables, whose names are those that bots use.
"""

from functools import cache

from s2clientprotocol import sc2api_pb2 as api
from sc2.dicts.generic_redirect_abilities import GENERIC_REDIRECT_ABILITIES
from sc2.dicts.unit_abilities import UNIT_ABILITIES
from sc2.ids.ability_id import AbilityId
from sc2.ids.unit_typeid import UnitTypeId

from ..simulation.rules import Rules
from ..simulation.tags import find_slots
from ..simulation.world import World

_ABILITIES = {ability.value: ability.name for ability in AbilityId if ability.value}
_TYPES = {kind.value: kind.name for kind in UnitTypeId if kind.value}
_INTERFACES = ("action_ui", "action_feature_layer", "action_render")


def name_of_type(unit_type: int) -> str | None:
    """None if the real game has no such type."""
    return _TYPES.get(unit_type)


def name_of_action(world: World, action: api.Action) -> str | None:
    """Of an action that was answered NotSupported. None if the real game would refuse it too."""
    raw = action.action_raw
    if not raw.WhichOneof("action"):
        return next((f.name for f, _ in action.ListFields() if f.name in _INTERFACES), None)
    if raw.HasField("toggle_autocast"):
        name = _ABILITIES.get(raw.toggle_autocast.ability_id)
        return name and f"autocast {name}"
    asked = raw.unit_command.ability_id
    slots = find_slots(world.units, raw.unit_command.unit_tags)
    kinds = set(world.units["kind"][slots].tolist())
    lacking = any(_is_lacking(world.rules, kind, asked) for kind in kinds)
    return _ABILITIES.get(asked) if lacking else None


def _is_lacking(rules: Rules, kind: int, asked: int) -> bool:
    """Whether the ladder has the ability, and no type has it here, or this one only there."""
    if rules.offered(kind, asked):
        return False
    modelled = any(asked in (ability.id, ability.remap) for ability in rules.abilities.values())
    usable = any(int(row["id"]) == asked and not row["unavailable"] for row in rules.ability_rows)
    return usable and (not modelled or asked in _real_abilities(kind))


@cache
def _real_abilities(kind: int) -> set[int]:
    exact = UNIT_ABILITIES.get(UnitTypeId(kind), set()) if kind in _TYPES else set()
    general = {GENERIC_REDIRECT_ABILITIES.get(ability, ability) for ability in exact}
    return {ability.value for ability in exact | general}
