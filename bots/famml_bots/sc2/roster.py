"""What each race can make in a standard game, by name. What it costs and needs is learned."""

from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Roster:
    worker: str
    base: str
    landmarks: tuple[str, ...]
    """The structures whose order tells one opening from another."""
    others: tuple[str, ...]
    units: tuple[str, ...]

    @cached_property
    def structures(self) -> tuple[str, ...]:
        return self.landmarks + self.others

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Stored arrays refer to a type by its place here."""
        return self.structures + self.units

    @cached_property
    def places(self) -> dict[str, int]:
        places = {name: place for place, name in enumerate(self.names)}
        return places | {alias: places[name] for alias, name in ALIASES.items() if name in places}


def _roster(worker: str, base: str, landmarks: str, others: str, units: str) -> Roster:
    return Roster(worker, base, (base, *landmarks.split()), (*others.split(),), (*units.split(),))


ROSTERS = {
    "Terran": _roster(
        "SCV",
        "CommandCenter",
        "Barracks Factory Starport GhostAcademy Armory FusionCore",
        """SupplyDepot Refinery OrbitalCommand PlanetaryFortress EngineeringBay Bunker MissileTurret
        SensorTower BarracksTechLab FactoryTechLab StarportTechLab BarracksReactor FactoryReactor
        StarportReactor""",
        """Marine Marauder Reaper Ghost Hellion HellionTank WidowMine SiegeTank Cyclone Thor
        VikingFighter Medivac Liberator Raven Banshee Battlecruiser""",
    ),
    "Protoss": _roster(
        "Probe",
        "Nexus",
        """Gateway Forge TwilightCouncil Stargate RoboticsFacility RoboticsBay TemplarArchive
        DarkShrine FleetBeacon""",
        "Pylon Assimilator CyberneticsCore PhotonCannon ShieldBattery",
        """Zealot Stalker Sentry Adept HighTemplar DarkTemplar Archon Immortal Colossus Disruptor
        Observer WarpPrism Phoenix VoidRay Oracle Tempest Carrier Mothership""",
    ),
    "Zerg": _roster(
        "Drone",
        "Hatchery",
        """SpawningPool RoachWarren BanelingNest Lair HydraliskDen Spire NydusNetwork InfestationPit
        LurkerDenMP Hive GreaterSpire UltraliskCavern""",
        "Extractor EvolutionChamber SpineCrawler SporeCrawler NydusCanal",
        """Queen Zergling Baneling Roach Ravager Hydralisk LurkerMP Mutalisk Corruptor BroodLord
        Infestor SwarmHostMP Viper Ultralisk Overseer""",
    ),
}

UNITS = tuple(name for roster in ROSTERS.values() for name in roster.units)
LAB = "TechLab"
"""The three are one add-on, which changes its name with the building beside it."""
STRUCTURES = (*(name for roster in ROSTERS.values() for name in roster.structures), LAB)

# What is fought in the air, and what can be fought there and on the ground.
FLYING = (
    *("VikingFighter", "Medivac", "Liberator", "Raven", "Banshee", "Battlecruiser", "Observer"),
    *("WarpPrism", "Phoenix", "VoidRay", "Oracle", "Tempest", "Carrier", "Mothership", "Mutalisk"),
    *("Corruptor", "BroodLord", "Viper", "Overseer"),
)
LANDING, TALL = ("VikingFighter",), ("Colossus",)

# What kills only by spells, and so only while its energy lasts: anywhere, and on the ground.
CASTERS, LIFTING = ("Raven", "HighTemplar", "Infestor"), ("Phoenix",)

# Other names under which a type is built or seen.
ALIASES = {
    "RefineryRich": "Refinery",
    "AssimilatorRich": "Assimilator",
    "ExtractorRich": "Extractor",
    "WarpGate": "Gateway",
    "SupplyDepotLowered": "SupplyDepot",
    "SiegeTankSieged": "SiegeTank",
    "VikingAssault": "VikingFighter",
    "LiberatorAG": "Liberator",
    "ThorAP": "Thor",
    "WarpPrismPhasing": "WarpPrism",
    **{f"{name}SiegeMode": name for name in ("Observer", "Overseer")},
    **{f"{name}Flying": name for name in ("CommandCenter", "Barracks", "Factory", "Starport")},
    **{f"{name}Burrowed": name for name in ("WidowMine", "LurkerMP", "Roach", "Infestor")},
}

# What each race owns from the start, beside its base.
STARTING = {"SCV": "Terran", "Probe": "Protoss"} | dict.fromkeys(
    ("Drone", "Overlord", "Larva"), "Zerg"
)

WORKERS = tuple(roster.worker for roster in ROSTERS.values())

# What comes and goes with no order of its own. The empty name is of what is no unit at all.
PASSING = frozenset(
    ("", "Larva", "Egg", "Broodling", "Interceptor", "LocustMP", "MULE", "KD8Charge")
)

# The names that give a race away.
RACE_OF = {name: race for race, roster in ROSTERS.items() for name in roster.places} | STARTING
RACE_OF["CreepTumor"] = "Zerg"

# Things that kill on behalf of the unit that made them.
PROXIES = {
    "Interceptor": "Carrier",
    "LocustMP": "SwarmHostMP",
    "LocustMPFlying": "SwarmHostMP",
    "Broodling": "BroodLord",
    "BroodlingEscort": "BroodLord",
    "DisruptorPhased": "Disruptor",
    "KD8Charge": "Reaper",
    "AutoTurret": "Raven",
    "InfestorTerran": "Infestor",
}

# The units that an order uses up, whose price is part of the new unit's worth.
MADE_OF = {
    "Baneling": ("Zergling",),
    "Ravager": ("Roach",),
    "LurkerMP": ("Hydralisk",),
    "BroodLord": ("Corruptor",),
    "Overseer": ("Overlord",),
    "Archon": ("HighTemplar", "HighTemplar"),
}

# The building that each of these was before its order.
UPGRADED_FROM = {
    "OrbitalCommand": "CommandCenter",
    "PlanetaryFortress": "CommandCenter",
    "WarpGate": "Gateway",
    "Lair": "Hatchery",
    "Hive": "Lair",
    "GreaterSpire": "Spire",
}
