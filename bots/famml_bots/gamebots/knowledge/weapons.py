"""What a weapon rule says: a weapon's effectiveness over a range of distances."""

import math
from collections.abc import Hashable
from typing import NamedTuple

from famml_bots.gamebots.knowledge.events import FIRE, HEALTH, PRIMARY
from famml_core import Network, Number, Rule, Schema
from famml_core.schema import Event

KILL_POINTS = 10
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


class Attack(NamedTuple):
    """One of a weapon's two ways to fire. Each is judged for itself."""

    weapon: str
    mode: str = PRIMARY

    @classmethod
    def of(cls, terms: Event) -> "Attack":
        """That of a row of fire or of a rule's conditions. Where no mode is named, the primary."""
        return cls(terms["weapon"], terms.get("mode") or PRIMARY)


def weapon_network() -> Network:
    distance = Number("distance", 0, FARTHEST, whole=True, clip=True)
    schema = Schema(FIRE["weapon"], FIRE["mode"], distance, Number("effectiveness", 0, 1))
    return Network("weapon", schema, "effectiveness", subject=_conditions)


def points(fire: Event) -> float:
    """What fire earned: the damage dealt, less the harm to oneself, and a little for a kill."""
    return float(fire["damage"] - fire["harm"] + KILL_POINTS * fire["kills"])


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
    return rule.given.get("weapon"), rule.given.get("mode"), rule.given.get("distance")
