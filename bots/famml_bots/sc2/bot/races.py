"""What each race starts from. All else that it can make comes from the game and from memory."""

from dataclasses import dataclass
from functools import cached_property

from famml_bots.sc2.roster import ROSTERS


@dataclass(frozen=True)
class Kit:
    """One race, by the game's own names."""

    race: str
    worker: str
    bases: tuple[str, ...]
    gas: str
    supply: str
    ground: str
    """What its buildings stand on: "dry", "power" or "creep"."""
    tower: str
    """It guards workers against what flies."""
    detectors: tuple[str, ...]
    """The quickest to get comes first."""

    @cached_property
    def fighters(self) -> tuple[str, ...]:
        """All its units but those that keep house or watch."""
        others = "Queen", "Observer", "Overseer"
        return tuple(name for name in ROSTERS[self.race].units if name not in others)


_CENTRES = "CommandCenter", "OrbitalCommand", "PlanetaryFortress"
_HATCHERIES = "Hatchery", "Lair", "Hive"
_KITS = (
    Kit(
        *("Terran", "SCV", _CENTRES, "Refinery", "SupplyDepot", "dry"),
        tower="MissileTurret",
        detectors=("MissileTurret", "Raven"),
    ),
    Kit(
        *("Protoss", "Probe", ("Nexus",), "Assimilator", "Pylon", "power"),
        tower="PhotonCannon",
        detectors=("Observer",),
    ),
    Kit(
        *("Zerg", "Drone", _HATCHERIES, "Extractor", "Overlord", "creep"),
        tower="SporeCrawler",
        detectors=("SporeCrawler", "Overseer"),
    ),
)
KITS = {each.race: each for each in _KITS}
