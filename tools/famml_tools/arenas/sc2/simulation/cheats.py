"""What debug commands and the cheating difficulties do to a match."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np

from ..kernels import pathing
from ..kernels.records import NEUTRAL, NOBODY
from ..maps.terrain import Point
from . import construction, production, rallies
from .placement import snap
from .players import PlayerState
from .rules import Kind, Price
from .world import SLOTS, SPARE_SLOTS, World

GIFT = 5000
GIFTS = {"all_resources": Price(GIFT, GIFT), "minerals": Price(GIFT, 0), "gas": Price(0, GIFT)}
# python-sc2's damage test, written on the real game, finds Tempests without it after the cheat.
BEYOND_THE_CHEAT = {"TempestGroundAttackUpgrade"}
FARTHEST_SPOT = 48


def use(world: World, player: PlayerState, cheat: str) -> None:
    """A cheat by the protocol's name. Those that last are switched off by a second use."""
    if cheat in GIFTS:
        give(world, player, GIFTS[cheat])
    elif cheat == "upgrade":
        _research_a_level(world, player)
    else:
        player.cheats ^= {cheat}
    if cheat == "tech_tree":
        required = {name for each in world.rules.abilities.values() for name in each.requires}
        for name in required & world.rules.named.keys():
            player.finished[name] += 1 if cheat in player.cheats else -1
        player.stale = True
    elif cheat == "show_map":
        world.look()


def give(world: World, player: PlayerState, gift: Price) -> None:
    """It is booked as less spent, which leaves the income alone. The score adds it back."""
    world.spent[player.id] -= gift
    player.gifts += gift


def keep_up(world: World, player: PlayerState) -> None:
    """On every loop, for the cheats that take time away."""
    if player.cheats.isdisjoint(("cooldown", "fast_build")):
        return
    units = world.units
    own = units["alive"] & (units["owner"] == player.id)
    if "cooldown" in player.cheats:
        units["recharge"][own] = player.buttons["ready_at"][:] = 0
    if "fast_build" in player.cheats:
        for slot, jobs in world.jobs.items():
            for job in jobs if own[slot] else ():
                job.loops = job.ability.loops if job.started else 0
        for slot in np.flatnonzero(own & (units["progress"] < 1)).tolist():
            unit = units[slot]
            unit["health"], unit["shield"] = unit["health_max"], unit["shield_max"]
            unit["progress"] = max(unit["progress"], 1 - 1 / unit["growth"])


def create(world: World, kind: Kind, owner: int, point: Point, count: int) -> None:
    """Finished units, each at the nearest place that has room. Creep and power are not needed."""
    point = world.terrain.clamp(*point)
    places = _sites if kind.number("width") and "flying" not in kind.traits else _spots
    room = SLOTS - SPARE_SLOTS - int(world.units["alive"].sum())
    for place in islice(places(world, kind, point), max(min(count, room), 0)):
        slot = world.spawn(kind, owner, place)
        unit = world.units[slot]
        if unit["hall"]:
            rallies.to_minerals(world, slot)
        if unit["refinery"] and (geyser := _geyser_at(world, place)) != NOBODY:
            construction.tap(world, slot, geyser)
    world.look()


def kill(world: World, slot: int) -> None:
    """No one gets the credit."""
    if world.units[slot]["owner"] != NEUTRAL:
        world.units[slot]["health"] = world.units[slot]["hurt_by"] = 0
    else:
        production.remove(world, slot)


def _research_a_level(world: World, player: PlayerState) -> None:
    """Of every race, all that needs no other research first."""
    lacking = world.rules.upgrades.keys() - player.upgrades.keys()
    for ability in world.rules.abilities.values():
        upgrade = ability.upgrade
        due = upgrade and upgrade.name in lacking - BEYOND_THE_CHEAT
        if upgrade and due and lacking.isdisjoint(ability.requires):
            world.research(player, upgrade)


def _spots(world: World, kind: Kind, point: Point) -> Iterator[Point]:
    spacing = max(2 * kind.number("radius"), 0.5)
    for dx, dy in _outwards():
        x, y = point[0] + dx * spacing, point[1] + dy * spacing
        inside = world.terrain.clamp(x, y) == (x, y)
        if inside and ("flying" in kind.traits or not world.ground[int(y), int(x)]):
            yield x, y


def _sites(world: World, kind: Kind, point: Point) -> Iterator[Point]:
    width, depth = int(kind.number("width")), int(kind.number("depth"))
    if "refinery" in kind.traits and (geyser := _geyser_at(world, point)) != NOBODY:
        yield world.position(geyser)
    taken = world.terrain.plots.copy()
    pathing.stamp(taken, world.units, False)
    x, y = snap(kind, point)
    for dx, dy in _outwards():
        left, bottom = int(x - width / 2) + dx, int(y - depth / 2) + dy
        cells = taken[max(bottom, 0) : max(bottom + depth, 0), max(left, 0) : max(left + width, 0)]
        if cells.size == width * depth and not cells.any():
            cells[:] = pathing.CLIFF
            yield left + width / 2, bottom + depth / 2


def _geyser_at(world: World, point: Point) -> int:
    """One that is not built on."""
    units = world.units
    near = np.maximum(abs(units["x"] - point[0]), abs(units["y"] - point[1])) <= 1.5
    used = units["source"][units["alive"] & units["refinery"]]
    free = np.setdiff1d(np.flatnonzero(units["alive"] & units["geyser"] & near), used)
    return int(free[0]) if len(free) else NOBODY


@cache
def _outwards() -> list[tuple[int, int]]:
    steps = range(-FARTHEST_SPOT, FARTHEST_SPOT + 1)
    return sorted(((x, y) for x in steps for y in steps), key=lambda at: at[0] ** 2 + at[1] ** 2)
