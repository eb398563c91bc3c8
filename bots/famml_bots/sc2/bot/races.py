"""Three races, three tables: what each can order, from whom, and when the bot cares to.

Prices and prerequisites are not here. They are learned.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

Site = Literal[
    "", "depot", "pylon", "plain", "barracks", "factory", "guard", "geyser", "base", "add-on"
]
Role = Literal["", "production", "tech", "upgrade", "detector"]


@dataclass(frozen=True)
class Product:
    by: tuple[str, ...]
    """The units that take the order."""
    site: Site = ""
    """Where it goes. A unit, a morph or an upgrade has no site."""
    role: Role = ""
    after: int = 0
    """The number of workers from which the bot considers it."""
    limit: int = 200
    a_base: float = 200
    """How many the bot keeps in all, and for each base."""
    share: float = 0
    """Its part of the army's supply, before memory adjusts that to the opponent."""
    follows: str = ""
    """The level of an upgrade that comes before it."""
    urgency: int = 0
    """Tech of urgency 1 comes before the army, and of urgency 2 before workers too."""


@dataclass(frozen=True)
class Kit:
    """One race, by the game's own names."""

    race: str
    worker: str
    bases: tuple[str, ...]
    gas: str
    supply: str
    ground: Literal["dry", "power", "creep"]
    """What its buildings stand on."""
    workers_a_producer: float
    """How many workers keep one production building busy."""
    workers_a_gas_building: float
    products: Mapping[str, Product]

    @cached_property
    def structures(self) -> tuple[str, ...]:
        return tuple(n for n, product in self.products.items() if product.site or n in self.bases)

    @cached_property
    def fighters(self) -> tuple[str, ...]:
        return tuple(name for name, product in self.products.items() if product.share)


def _tech(by: tuple[str, ...], site: Site, after: int, urgency: int = 0) -> Product:
    return Product(by, site, "tech", after, limit=1, urgency=urgency)


def _upgrade(at: str, after: int, urgency: int = 0) -> Product:
    return Product((at,), role="upgrade", after=after, limit=1, urgency=urgency)


def _levels(name: str, at: str, *afters: int) -> dict[str, Product]:
    return {
        f"{name}Level{level}": Product(
            (at,), "", "upgrade", after, 1, follows=f"{name}Level{level - 1}" * (level > 1)
        )
        for level, after in enumerate(afters, 1)
    }


_SCV, _CENTRES = ("SCV",), ("CommandCenter", "OrbitalCommand")
_TERRAN = {
    "SCV": Product(_CENTRES),
    "SupplyDepot": Product(_SCV, "depot"),
    "Refinery": Product(_SCV, "geyser"),
    "CommandCenter": Product(_SCV, "base"),
    "OrbitalCommand": Product(("CommandCenter",), role="tech", after=17, urgency=2),
    "Barracks": Product(_SCV, "barracks", "production"),
    "BarracksReactor": Product(("Barracks",), "add-on", "production", after=24),
    "BarracksTechLab": Product(("Barracks",), "add-on", "tech", after=24, a_base=0.5, urgency=1),
    "Factory": Product(_SCV, "factory", "tech", after=30, a_base=0.5, limit=2, urgency=1),
    "FactoryTechLab": Product(("Factory",), "add-on", "tech", urgency=1),
    "Starport": _tech(_SCV, "barracks", 40),
    "EngineeringBay": _tech(_SCV, "plain", 44),
    "Armory": _tech(_SCV, "plain", 58),
    "MissileTurret": Product(_SCV, "guard", "detector", after=20, a_base=1),
    "Marine": Product(("Barracks",), share=0.45),
    "Marauder": Product(("Barracks",), share=0.2),
    "SiegeTank": Product(("Factory",), share=0.25),
    "Medivac": Product(("Starport",), share=0.1, limit=6),
    "VikingFighter": Product(("Starport",), share=0.02),
    "Stimpack": _upgrade("BarracksTechLab", 28, urgency=1),
    "ShieldWall": _upgrade("BarracksTechLab", 34, urgency=1),
    **_levels("TerranInfantryWeapons", "EngineeringBay", 40, 58, 62),
    **_levels("TerranInfantryArmors", "EngineeringBay", 44, 58, 62),
}

_PROBE = ("Probe",)
_PROTOSS = {
    "Probe": Product(("Nexus",)),
    "Pylon": Product(_PROBE, "pylon"),
    "Assimilator": Product(_PROBE, "geyser"),
    "Nexus": Product(_PROBE, "base"),
    "Gateway": Product(_PROBE, "plain", "production"),
    "CyberneticsCore": _tech(_PROBE, "plain", 20, urgency=1),
    "RoboticsFacility": Product(_PROBE, "plain", "tech", after=32, a_base=0.5, limit=2, urgency=1),
    "Forge": _tech(_PROBE, "plain", 45),
    "TwilightCouncil": _tech(_PROBE, "plain", 52),
    "RoboticsBay": _tech(_PROBE, "plain", 46),
    "Zealot": Product(("Gateway",), share=0.25),
    "Stalker": Product(("Gateway",), share=0.35),
    "Immortal": Product(("RoboticsFacility",), share=0.18),
    "Colossus": Product(("RoboticsFacility",), share=0.22),
    "Observer": Product(("RoboticsFacility",), role="detector", limit=2),
    "Charge": _upgrade("TwilightCouncil", 46),
    **_levels("ProtossGroundWeapons", "Forge", 40, 54, 62),
    **_levels("ProtossGroundArmors", "Forge", 48, 58, 62),
}

_DRONE, _LARVA = ("Drone",), ("Larva",)
_ZERG = {
    "Drone": Product(_LARVA),
    "Overlord": Product(_LARVA),
    "Extractor": Product(_DRONE, "geyser", after=18),
    "Hatchery": Product(_DRONE, "base", "production"),
    "Lair": _tech(("Hatchery",), "", 30, urgency=1),
    "SpawningPool": _tech(_DRONE, "plain", 17, urgency=2),
    "RoachWarren": _tech(_DRONE, "plain", 19, urgency=2),
    "EvolutionChamber": _tech(_DRONE, "plain", 44),
    "HydraliskDen": _tech(_DRONE, "plain", 34, urgency=1),
    "SporeCrawler": Product(_DRONE, "guard", "detector", after=20, a_base=1),
    "Queen": Product(("Hatchery", "Lair"), role="tech", a_base=1, limit=5, urgency=2),
    "Zergling": Product(_LARVA, share=0.05),
    "Roach": Product(_LARVA, share=0.55),
    "Hydralisk": Product(_LARVA, share=0.4),
    "Overseer": Product(("Overlord",), role="detector", limit=2),
    "GlialReconstitution": _upgrade("RoachWarren", 46),
    "EvolveGroovedSpines": _upgrade("HydraliskDen", 50),
    **_levels("ZergMissileWeapons", "EvolutionChamber", 44, 58),
    **_levels("ZergGroundArmors", "EvolutionChamber", 52, 60),
}

_HALLS = {
    "Terran": (*_CENTRES, "PlanetaryFortress"),
    "Zerg": ("Hatchery", "Lair", "Hive"),
}
KITS = {
    kit.race: kit
    for kit in (
        Kit("Terran", "SCV", _HALLS["Terran"], "Refinery", "SupplyDepot", "dry", 3.5, 13, _TERRAN),
        Kit("Protoss", "Probe", ("Nexus",), "Assimilator", "Pylon", "power", 4.5, 11, _PROTOSS),
        Kit("Zerg", "Drone", _HALLS["Zerg"], "Extractor", "Overlord", "creep", 9, 8.5, _ZERG),
    )
}
