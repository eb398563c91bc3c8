"""Races, units and upgrades as people and python-sc2 write them, under the game's own names."""

from collections.abc import Mapping, Sequence
from enum import Enum
from functools import cache
from typing import TypeAlias

from famml_bots.sc2.roster import ALIASES, RACE_OF, ROSTERS
from famml_core.schema.parsing import Misspelt, spelled

Named: TypeAlias = str | Enum
"""Text in any letter case, or a `Race`, `UnitTypeId` or `UpgradeId`."""

Sightings = Mapping[str, Sequence[float]]
"""For each type, the game second at which each one was first seen."""

NICKNAMES = {
    "Viking": "VikingFighter",
    "Hellbat": "HellionTank",
    "Tank": "SiegeTank",
    "Turret": "MissileTurret",
    "Depot": "SupplyDepot",
    "Colossi": "Colossus",
    "TemplarArchives": "TemplarArchive",
    "Cannon": "PhotonCannon",
    "Lurker": "LurkerMP",
    "LurkerDen": "LurkerDenMP",
    "SwarmHost": "SwarmHostMP",
    "NydusWorm": "NydusCanal",
    "Ling": "Zergling",
    "Muta": "Mutalisk",
    "Hydra": "Hydralisk",
    "Pool": "SpawningPool",
}
"""What the game's screen, or a player, calls a type whose name in the data differs."""


def race_named(race: Named) -> str:
    """Raises a `ValueError` for what is no race."""
    return str(spelled(_text(race), (*ROSTERS, "Random")))


@cache
def type_named(thing: Named) -> str:
    """The roster's name for a type, which may be a plural, a nickname or a mode.

    Anything else that the game has keeps its name. Raises a `ValueError` for what it lacks.
    """
    word, known = _text(thing), {name: name for name in RACE_OF} | NICKNAMES
    for singular in word, word[:-1], word[:-2], f"{word[:-3]}y":
        if word.casefold() in _forms(singular.casefold()):
            try:
                name = known[spelled(singular, known)]
            except Misspelt:
                continue
            return ALIASES.get(name, name)
    from sc2.dicts.unit_unit_alias import UNIT_UNIT_ALIAS
    from sc2.ids.unit_typeid import UnitTypeId
    from sc2.ids.upgrade_id import UpgradeId

    if plain := UNIT_UNIT_ALIAS.get(UnitTypeId.__members__.get(word.upper())):
        return type_named(plain)
    if word.upper() in UnitTypeId.__members__ or word.upper() in UpgradeId.__members__:
        return word
    raise Misspelt(word, known)


def _text(thing: Named) -> str:
    return thing.name if isinstance(thing, Enum) else str(thing)


def _forms(singular: str) -> tuple[str, ...]:
    return singular, f"{singular}s", f"{singular}es", f"{singular[:-1]}ies"
