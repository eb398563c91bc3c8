"""UT2004's shields: a small pack of 50 and a super pack of 100, which add up to 150."""

from famml_tools.arenas.ut.pawn import Pawn
from famml_tools.arenas.ut.tables import Pickup

SMALL, WHOLE = 50, 100
"""A small pack's strength, and the strength above which armour stops all damage."""
SUPER_SHARE, SMALL_SHARE = 0.75, 0.5
"""The part of a blow that each pack stops."""


def put_on(pawn: Pawn, pack: Pickup) -> bool:
    """Gives whether the pack was of any use. Small packs only fill up each other."""
    had, small = pawn.armor, pack.amount == SMALL
    pawn.armor = min(had + pack.amount - small * pawn.small_armor, pack.most)
    if small and pawn.armor > had:
        pawn.small_armor = SMALL
    return pawn.armor > had


def absorb(pawn: Pawn, damage: float) -> int:
    """Wear the armour down, from its best layer to its worst; gives the damage that is left."""
    through = 0.0
    for bottom, share in (WHOLE, 1.0), (pawn.small_armor, SUPER_SHARE), (0, SMALL_SHARE):
        met = min(damage, max(pawn.armor - bottom, 0) / share)
        pawn.armor -= met * share
        damage, through = damage - met, through + met * (1 - share)
    pawn.small_armor = min(pawn.small_armor, pawn.armor)
    return int(through + damage)
