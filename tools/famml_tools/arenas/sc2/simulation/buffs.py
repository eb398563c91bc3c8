"""Putting buffs on units, and taking them off when their time is up."""

from functools import partial

from .spellbook import Buff
from .world import FOR_GOOD, World


def give(world: World, slot: int, buff: Buff, loops: int = 0) -> None:
    """With no `loops` it stays. A buff does not stack: a second one only prolongs it."""
    held, end = world.buffs.setdefault(slot, {}), world.loop + loops if loops else FOR_GOOD
    is_new = buff not in held
    held[buff] = max(end, held.get(buff, 0))
    unit = world.units[slot]
    if loops:
        world.later(loops, partial(_expire, world, slot))
        if buff.id and end > unit["buff_end"]:
            unit["buff_end"], unit["buff_loops"] = end, loops
    if is_new:
        world.restat(slot)


def remove(world: World, slot: int, buff: Buff) -> None:
    if world.buffs.get(slot, {}).pop(buff, None) is not None:
        world.restat(slot)


def left(world: World, slot: int, buff: Buff) -> int:
    return world.buffs.get(slot, {}).get(buff, world.loop) - world.loop


def remove_draining(world: World, slot: int) -> None:
    """The unit has no energy left for those that use it up."""
    for buff in list(world.buffs.get(slot, ())):
        if any(change.column == "energy_regen" for change in buff.changes):
            remove(world, slot, buff)


def remove_toggles(world: World, slot: int) -> None:
    """The unit has changed its form, and loses those that it can no longer switch off."""
    kept = {each.spell.having for each in world.rules.usable[world.kind(slot).id] if each.spell}
    for buff in list(world.buffs.get(slot, ())):
        if buff.name in world.rules.toggles - kept:
            remove(world, slot, buff)


def _expire(world: World, slot: int) -> None:
    for buff, end in list(world.buffs.get(slot, {}).items()):
        if end <= world.loop:
            remove(world, slot, buff)
