"""Which of a unit's abilities can be used now. The game answers NotSupported to the others."""

import numpy as np
from numpy.typing import NDArray

from . import kernel
from .records import NOBODY, Record, Records, Verb

# An ability as one player has it. `locked` stands for the tech tree, and `ready_at` for a cooldown
# that all of the player's units share. `timer` is the cooldown that it waits for, or NOBODY.
BUTTON = np.dtype(
    [(name, "i8") for name in ("having", "lacking")]
    + [(name, "i4") for name in ("verb", "link", "timer", "ready_at", "minerals", "vespene")]
    + [("energy", "f4")]
    + [(name, "?") for name in ("locked", "needs_lab", "needs_creep", "needs_empty")]
    + [(name, "?") for name in ("stocks", "teleports", "binds")],
    align=True,
)


@kernel
def is_lit(units: Records, slot: int, buttons: Records, ability: int, loop: int) -> bool:
    """Money and energy aside."""
    unit, button = units[slot], buttons[ability]
    verb = button["verb"]
    always = verb == Verb.RALLY or verb == Verb.SMART
    if not unit["alive"]:
        return False
    if unit["progress"] < 1:
        return bool(always or verb == Verb.DEMOLISH or (verb == Verb.HALT and unit["structure"]))
    cooling = button["timer"] != NOBODY and unit["recharge"][button["timer"]] > 0
    if button["locked"] or cooling or loop < button["ready_at"]:
        return False
    if unit["unpowered"] and not (always or verb == Verb.DEQUEUE):
        return False
    if button["needs_lab"] and (unit["addon"] == NOBODY or not units[unit["addon"]]["lab"]):
        return False
    if unit["buffs"] & button["lacking"] or unit["buffs"] & button["having"] != button["having"]:
        return False
    if (button["needs_creep"] and unit["off_creep"]) or (button["needs_empty"] and unit["cargo"]):
        return False
    if verb > Verb.MOVE and not always and (unit["stunned"] or unit["silenced"]):
        return False
    return _suits(unit, button, buttons[unit["job"]])


@kernel
def _suits(unit: Record, button: Record, job: Record) -> bool:
    """Whether it goes with what the unit is doing."""
    verb, idle = button["verb"], unit["job"] == 0
    training = job["verb"] == Verb.TRAIN or job["verb"] == Verb.RESEARCH
    if verb == Verb.TRAIN or verb == Verb.RESEARCH:
        return bool(
            idle and unit["stock"] < unit["hangar"] if button["stocks"] else training or idle
        )
    if verb == Verb.WARP or verb == Verb.MORPH or verb == Verb.LAND:
        return bool(idle)
    if verb == Verb.ADDON:
        return bool(idle and unit["addon"] == NOBODY)
    if verb == Verb.DEQUEUE:
        return bool(training)
    if verb == Verb.ABORT:
        return bool(not idle and (unit["cocoon"] or job["link"] == button["link"]))
    if verb == Verb.DEMOLISH:
        return False
    if verb == Verb.HALT:
        return bool(unit["verb"] == Verb.CONSTRUCT)
    if verb == Verb.RETURN:
        return bool(unit["load"])
    if verb == Verb.UNLOAD or verb == Verb.RELAY:
        return bool(unit["cargo"])
    if verb == Verb.LOAD:
        return bool(unit["cargo"] < unit["capacity"] and unit["verb"] != Verb.MORPH)
    if verb == Verb.BREAK:
        return bool(unit["casting"])
    if (button["teleports"] and unit["pinned"]) or (button["binds"] and unit["casting"]):
        return False
    if unit["burrowed"] and unit["speed"] == 0 and not unit["armed"] and verb <= Verb.MOVE:
        return False
    return bool(unit["verb"] != Verb.MORPH or verb == Verb.RALLY or verb == Verb.SMART)


@kernel
def list_lit(
    units: Records,
    slots: NDArray[np.int64],
    usable: NDArray[np.int32],
    buttons: Records,
    loop: int,
    means: tuple[int, int, bool],
) -> NDArray[np.int64]:
    """For each slot, a bit for each lit ability in its type's row of `usable`.

    `means` are the minerals and gas at hand, and whether prices and energy are to be ignored.
    """
    minerals, vespene, free = means
    lit = np.zeros(len(slots), np.int64)
    for row in range(len(slots)):
        unit = units[slots[row]]
        for place in range(usable.shape[1] if slots[row] != NOBODY else 0):
            ability = usable[unit["kind"], place]
            if ability == 0:
                break
            button = buttons[ability]
            paid = button["minerals"] <= minerals and button["vespene"] <= vespene
            afforded = free or (paid and button["energy"] <= unit["energy"])
            if afforded and is_lit(units, slots[row], buttons, ability, loop):
                lit[row] |= 1 << place
    return lit
