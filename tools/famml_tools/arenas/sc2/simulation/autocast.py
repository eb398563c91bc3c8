"""The abilities that units use by themselves. Healing and charging are the kernels' own."""

from ..kernels.autocast import tempted
from ..kernels.records import NOBODY, Verb
from . import buffs, spells, tasks
from .commands import command, is_available
from .filters import admits, around
from .rules import Ability
from .world import Order, World


def toggle(world: World, slot: int, ability_id: int) -> bool:
    """False if the unit has no such autocast."""
    ability = world.rules.autocasts.get(world.kind(slot).id)
    if ability is None or ability_id not in (ability.id, ability.remap):
        return False
    world.units[slot]["autocast"] ^= True
    return True


def attend(world: World) -> None:
    for slot in tempted(world.units).tolist():
        unit = world.units[slot]
        if unit["energy_regen"] < 0:
            buffs.remove_draining(world, slot)
            continue
        ability = world.rules.autocasts.get(int(unit["kind"]))
        if ability is None or not is_available(world, slot, ability):
            continue
        if not unit["lure"]:
            command(world, world.owner(slot), ability.id, [slot])
            continue
        if (target := _lure(world, slot, _lures(ability))) == NOBODY:
            continue
        order = Order(ability, world.position(target), target)
        if ability.spell:
            spells.cast(world, slot, order)
        elif ability.verb == Verb.MORPH:
            command(world, world.owner(slot), ability.id, [slot])
        elif int(unit["verb"]) == Verb.STOP:
            tasks.assign(world, slot, order)


def _lures(ability: Ability) -> str:
    """A burrowed unit comes up for what it could attack."""
    if ability.spell:
        return ability.spell.lures or ability.spell.target
    if ability.verb == Verb.REPAIR:
        return "own finished Mechanical -self"
    hits_air = any(weapon["type"] != "Ground" for weapon in ability.makes.weapons)
    return "enemy" if hits_air else "enemy -flying -structure"


def _lure(world: World, slot: int, words: str) -> int:
    """The nearest unit in sight that the filter admits. A worker is lured only by damage."""
    unit = world.units[slot]
    slots = around(world, world.position(slot), unit["lure"] + unit["radius"])
    near = world.units[slots]
    fit = admits(world, f"{words} -invulnerable -disguised", near, unit["owner"], unit["tag"])
    fit &= near["seen"] & unit["owner"] > 0
    if unit["harvest"]:
        fit &= near["health"] < near["health_max"]
    return int(slots[fit.argmax()]) if fit.any() else NOBODY
