"""What a weapon rule says: a weapon's effectiveness over a range of distances."""

import math
from collections.abc import Hashable

from famml_bots.gamebots.knowledge.events import HEALTH
from famml_core import Name, Network, Number, Rule, Schema

FARTHEST = 20_000
"""Beyond the reach of every weapon."""
CERTAIN = 0.999
"""An effectiveness of 1 would be endless damage, so it is read as this."""

WEAPONS = """
    AssaultRifle BioRifle ShockRifle LinkGun Minigun FlakCannon RocketLauncher SniperRifle
    ClassicSniperRifle SuperShockRifle ZoomSuperShockRifle Redeemer Painter
    ONSAVRiL ONSGrenadeLauncher ONSMineLayer ONSPainter
    Pistol SuperShotgun Chaingun PlasmaRifle
""".split()  # noqa: SIM905
"""UT2004's, and in the last line Doom's."""


def weapon_network() -> Network:
    distance = Number("distance", 0, FARTHEST, whole=True, clip=True)
    schema = Schema(Name("weapon"), distance, Number("effectiveness", 0, 1))
    return Network("weapon", schema, "effectiveness", subject=_conditions)


def effectiveness(points_a_second: float) -> float:
    """The chance of a kill in one second of fire, were kills to come at random at this rate."""
    return 1 - math.exp(-max(points_a_second, 0) / HEALTH)


def points_a_second(rule: Rule) -> float:
    """The inverse of `effectiveness`."""
    return -HEALTH * math.log(1 - min(rule.then["effectiveness"], CERTAIN))


def slope(chance: float) -> float:
    """What one more point a second adds to an effectiveness. It converts a rule's `doubt`."""
    return (1 - min(chance, CERTAIN)) / HEALTH


def _conditions(rule: Rule) -> Hashable:
    return rule.given.get("weapon"), rule.given.get("distance")
