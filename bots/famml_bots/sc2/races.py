"""What each race can order, and from whom. Prices and prerequisites are learned, not listed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal


@dataclass(frozen=True)
class Product:
    by: tuple[str, ...]
    """The units that take the order."""
    site: Literal["", "depot", "barracks", "factory", "plain", "geyser", "base", "add-on"] = ""
    """Where it goes. A unit or a morph has no site."""
    most: float = 200
    """How many the bot keeps for each base."""


@dataclass(frozen=True)
class Kit:
    """One race, by the game's own unit names."""

    worker: str
    bases: tuple[str, ...]
    gas: str
    production: tuple[str, ...]
    """Each of these is one more unit in the making at a time."""
    tech: tuple[str, ...]
    products: Mapping[str, Product]

    @cached_property
    def structures(self) -> tuple[str, ...]:
        return tuple(n for n, product in self.products.items() if product.site or n in self.bases)


_SCV, _CENTRES = ("SCV",), ("CommandCenter", "OrbitalCommand")

KITS = {
    "Terran": Kit(
        worker="SCV",
        bases=_CENTRES,
        gas="Refinery",
        production=("Barracks", "Factory", "Starport", "BarracksReactor"),
        tech=("OrbitalCommand", "Factory", "Starport", "BarracksTechLab", "FactoryTechLab"),
        products={
            "SCV": Product(_CENTRES),
            "SupplyDepot": Product(_SCV, "depot"),
            "Refinery": Product(_SCV, "geyser"),
            "CommandCenter": Product(_SCV, "base"),
            "OrbitalCommand": Product(("CommandCenter",)),
            "Barracks": Product(_SCV, "barracks"),
            "Factory": Product(_SCV, "factory", most=0.5),
            "Starport": Product(_SCV, "barracks", most=0.25),
            "BarracksTechLab": Product(("Barracks",), "add-on", most=0.75),
            "BarracksReactor": Product(("Barracks",), "add-on"),
            "FactoryTechLab": Product(("Factory",), "add-on"),
            "Marine": Product(("Barracks",)),
            "Marauder": Product(("Barracks",)),
            "Hellion": Product(("Factory",), most=1),
            "SiegeTank": Product(("Factory",)),
            "Medivac": Product(("Starport",), most=2),
        },
    ),
}
