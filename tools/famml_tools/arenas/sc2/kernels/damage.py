"""Shots that land, and what damage does to a unit."""

import math

from . import kernel
from .combat import aim
from .records import NEUTRAL, NOBODY, Ledger, Record, Records, distance

LEAST_DAMAGE = 0.5
SHIELD_DELAY = 160
AFAR = 2.0  # the range from which a weapon counts as ranged
BOUNCE_RANGE, BOUNCE_SHARE = 3.0, 1 / 3
BARRIER_LOOPS, BARRIER_RECHARGE = 48, 720
# The columns of `tally`.
UNDER_WAY, WITH_SPELLS, MISSILES_LANDED = range(3)


@kernel
def land(units: Records, weapons: Records, shots: Records, tally: Ledger, loop: int) -> None:
    """Land those of `shots[0]` that are due. Hits that bear a spell are copied to `shots[1]`."""
    kept = 0
    for index in range(tally[UNDER_WAY]):
        shot = shots[0, index]
        if shot["due"] > loop:
            shots[0, kept] = shot
            kept += 1
            continue
        weapon, foe = weapons[shot["owner"], shot["kind"], shot["plane"]], units[shot["target"]]
        tally[MISSILES_LANDED] += weapon["flight"] > 0
        there = foe["alive"] and foe["tag"] == shot["tag"] and foe["dodges"] == shot["dodges"]
        # A line is drawn when it is fired, and one can step out of it.
        if weapon["line"]:
            _spatter(units, shot, weapon)
        elif there:
            shot["x"], shot["y"] = foe["x"], foe["y"]
            _wound(foe, shot, weapon, 1.0)
            if weapon["splash"] or weapon["bounces"]:
                _spatter(units, shot, weapon)
            if weapon["casts"]:
                shots[1, tally[WITH_SPELLS]] = shot
                tally[WITH_SPELLS] += 1
    tally[UNDER_WAY] = kept
    for i in range(len(units)):
        if units[i]["burn"] and units[i]["alive"] and units[i]["inside"] == NOBODY:
            hurt(units[i], units[i]["burn"], 0.0)
    _burst(units, weapons, shots[0, len(shots[0]) - 1 :])


@kernel
def _burst(units: Records, weapons: Records, spare: Records) -> None:
    """A Baneling explodes however it dies. `cooldown` marks one that has."""
    again = True
    while again:
        again = False
        for i in range(len(units)):
            unit = units[i]
            dying = unit["alive"] and (unit["health"] <= 0 or unit["lifetime"] == 1)
            if dying and unit["owner"] != NEUTRAL and unit["cooldown"] != math.inf:
                weapon = weapons[unit["owner"], unit["kind"], 0]
                if weapon["suicide"] and unit["inside"] == NOBODY:
                    unit["cooldown"], again = math.inf, True
                    aim(units, i, i, 0, spare[0])
                    _spatter(units, spare[0], weapon)


@kernel
def _spatter(units: Records, shot: Record, weapon: Record) -> None:
    """Hit whoever else the splash or the bounces reach."""
    x, y, dx, dy = shot["x"], shot["y"], shot["x"] - shot["from_x"], shot["y"] - shot["from_y"]
    length = max(math.hypot(dx, dy), 1e-6)
    dx, dy = dx / length, dy / length
    if weapon["line"]:
        x, y, length = shot["from_x"], shot["from_y"], weapon["line"]
    elif weapon["sweep"]:
        dx, dy, length = -dy, dx, 2 * weapon["sweep"]
        x, y = x - dx * weapon["sweep"], y - dy * weapon["sweep"]
    else:
        length = 0.0
    bounces, share = weapon["bounces"], 1.0
    for j in range(len(units)):
        other = units[j]
        aimed_at = j == shot["target"]
        spared = other["owner"] == shot["owner"] and not weapon["friendly_fire"]
        if j == shot["shooter"] or (not weapon["line"] if aimed_at else spared):
            continue
        if not other["alive"] or other["inside"] != NOBODY or other["invulnerable"]:
            continue
        along = min(max((other["x"] - x) * dx + (other["y"] - y) * dy, 0.0), length)
        away = distance(other, x + dx * along, y + dy * along) - other["radius"]
        if bounces and away <= BOUNCE_RANGE:
            bounces, share = bounces - 1, share * BOUNCE_SHARE
        elif weapon["splash"] and away <= weapon["splash"] and other["flying"] == shot["aloft"]:
            off = 0.0 if length else away / weapon["splash"]
            share = weapon["flat"] or (1.0 if off <= 0.375 else 0.5 if off <= 0.625 else 0.25)
        else:
            continue
        _wound(other, shot, weapon, share)


@kernel
def _wound(unit: Record, shot: Record, weapon: Record, share: float) -> None:
    """Shields take a hit first, and armour counts only against what gets through."""
    damage = weapon["damage"] + shot["level"] * weapon["step"]
    armor, shield_armor = unit["armor"], unit["shield_level"] + unit["shield_armor"]
    if unit["structure"] and weapon["against_structures"]:
        damage = weapon["against_structures"] + shot["level"] * weapon["step"]
        armor *= not weapon["suicide"]
    elif unit["attributes"] & weapon["bonus_against"]:
        damage += weapon["bonus"] + shot["level"] * weapon["bonus_step"] + shot["extra_bonus"]
    if weapon["range"] >= AFAR:
        share *= unit["ranged_frailty"]
        armor, shield_armor = armor + unit["ranged_armor"], shield_armor + unit["ranged_armor"]
    if weapon["piercing"]:
        armor = shield_armor = 0.0
    unit["hurt_by"] = shot["owner"]
    for _ in range(int(weapon["attacks"])):
        hit = damage * share
        if unit["shield"] > 0:
            hit = max(hit - shield_armor, LEAST_DAMAGE)
            hit -= min(max(hit - unit["shield"], 0.0), armor)
        else:
            hit = max(hit - armor, LEAST_DAMAGE)
        hurt(unit, hit, weapon["against_shields"])


@kernel
def hurt(unit: Record, damage: float, against_shields: float) -> None:
    """Take damage that no armour lessens: an Immortal's barrier first, then shields, then life."""
    if unit["invulnerable"]:
        return
    unit["shaken"] = SHIELD_DELAY
    damage = damage * unit["frailty"] + min(against_shields, unit["shield"])
    if unit["barrier"] and unit["recharge"][0] == 0:
        unit["screen"], unit["screened"] = unit["barrier"], BARRIER_LOOPS
        unit["recharge"][0] = BARRIER_RECHARGE
    if unit["screened"]:
        stopped = min(damage, unit["screen"])
        unit["screen"], damage = unit["screen"] - stopped, damage - stopped
    absorbed = min(damage, unit["shield"])
    unit["shield"] -= absorbed
    unit["health"] -= damage - absorbed


@kernel
def hurt_slot(units: Records, slot: int, damage: float, against_shields: float) -> None:
    hurt(units[slot], damage, against_shields)
