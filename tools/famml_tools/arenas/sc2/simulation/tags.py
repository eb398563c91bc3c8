"""The tags by which the protocol names units."""

from ..kernels.records import NOBODY, Records

# As in the game, a tag packs a slot and how often it was used, and a snapshot has a tag of its own.
TAG_BASE = SNAPSHOT_SHIFT = 1 << 32
SLOT_SHIFT = 18


def shown_tag(known: Records, slot: int) -> int:
    unit = known[slot]
    return int(unit["tag"]) + (0 if unit["seen"] else SNAPSHOT_SHIFT)


def find_tag(known: Records, tag: int) -> int:
    """The slot of a tag that this player knows, live or as a snapshot; else NOBODY."""
    slot = (tag % TAG_BASE) >> SLOT_SHIFT
    if slot < len(known) and known[slot]["alive"]:
        return slot if tag - int(known[slot]["tag"]) in (0, SNAPSHOT_SHIFT) else NOBODY
    return NOBODY
