"""The tags by which the protocol names units."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..kernels import kernel
from ..kernels.records import NOBODY, Records

# As in the game, a tag packs a slot and how often it was used, and a snapshot has a tag of its own.
TAG_BASE = SNAPSHOT_SHIFT = 1 << 32
SLOT_SHIFT = 18
BEYOND_ALL_TAGS = 1 << 62


def shown_tag(known: Records, slot: int) -> int:
    unit = known[slot]
    return int(unit["tag"]) + (0 if unit["seen"] else SNAPSHOT_SHIFT)


def find_tag(known: Records, tag: int) -> int:
    """The slot of a tag that this player knows, live or as a snapshot; else NOBODY."""
    return _find(known, min(int(tag), BEYOND_ALL_TAGS))


def find_slots(known: Records, tags: Iterable[int]) -> list[int]:
    """The slots that the tags name, each once and in their order."""
    return [slot for slot in dict.fromkeys(find_tag(known, tag) for tag in tags) if slot != NOBODY]


@kernel
def find_tags(known: Records, tags: NDArray[np.uint64], player: int) -> NDArray[np.int64]:
    """Two rows: each tag's slot if the unit is the player's own, and its type if it is known."""
    found = np.zeros((2, len(tags)), np.int64)
    for index in range(len(tags)):
        slot = _find(known, int(np.int64(min(tags[index], np.uint64(BEYOND_ALL_TAGS)))))
        found[0, index] = slot if slot != NOBODY and known[slot]["owner"] == player else NOBODY
        found[1, index] = known[slot]["kind"] if slot != NOBODY else 0
    return found


@kernel
def _find(known: Records, tag: int) -> int:
    slot = (tag % TAG_BASE) >> SLOT_SHIFT
    if slot < len(known) and known[slot]["alive"]:
        shift = tag - known[slot]["tag"]
        return slot if shift == 0 or shift == SNAPSHOT_SHIFT else NOBODY
    return NOBODY
