"""The types of our own that are not led like any other fighter."""

TOWERS = (
    "Bunker",
    "PlanetaryFortress",
    "MissileTurret",
    "PhotonCannon",
    "SpineCrawler",
    "SporeCrawler",
)
SUMMONED = "LocustMP", "LocustMPFlying"
DETECTORS = "Observer", "Overseer", "Raven"
SHY = *DETECTORS, "WarpPrism", "HighTemplar", "Disruptor", "Infestor", "Viper", "SwarmHostMP"
"""They keep out of fire."""
SUPPORT = *SHY, "Medivac"
"""They follow the fighters."""
CHANGING = "WidowMine", "LurkerMP", "Liberator", "VikingFighter", "LocustMPFlying"
"""They hit the ground only in another form."""
AIMING_THEMSELVES = "WidowMineBurrowed", "LiberatorAG"
GATEKEEPERS = "Zealot", "Adept", "Stalker"
"""For the gap in a wall, the best first."""
TRANSPORTS = "Medivac", "WarpPrism", "OverlordTransport"
RIDERS = "Marine", "Marauder", "Hellion", "Zealot", "Adept", "DarkTemplar", "Zergling", "Roach"
