"""Measures each weapon at each distance on a firing range, with no bot and no memory involved."""

from collections.abc import Iterable, Mapping
from functools import cache

from famml_tools.arenas.ut.floor import CELL, Floor
from famml_tools.arenas.ut.match import BATCH, Limits
from famml_tools.arenas.ut.opponent import Opponent
from famml_tools.arenas.ut.physics import TICKS, Practice
from famml_tools.arenas.ut.tables import WEAPONS, Ballistics

SIDE = 40
ROUND_SECONDS = 4
LOAD_SECONDS = 1.0
"""How long a shot that leaves on release is loaded."""


def measure_weapons(
    distances: Iterable[float],
    weapons: Mapping[str, Ballistics] = WEAPONS,
    rounds: int = 100,
    seed: int = 0,
    alt: bool = False,
) -> list[dict[str, float]]:
    """For each distance, the health that each weapon takes a second, less its owner's.

    In a round, a fresh target strafes at that distance until it dies or four seconds are up.
    With `alt`, it is the alternate fire of the weapons that have one.
    """
    match = Practice(Limits(), seed, weapons, _floor())
    shooter, target = match.join("shooter"), match.join("target")
    dodger = Opponent(match, target, weapons, match.draw)

    def rate(weapon: str, distance: float) -> float:
        damage = seconds = 0.0
        for _ in range(rounds):
            match.shots.clear()
            for pawn, x in (shooter, 0), (target, distance):
                match.born(pawn)
                pawn.x, pawn.y, pawn.yaw = SIDE * CELL / 2 + x, SIDE * CELL / 2, 0
            shooter.ammo[weapon], shooter.health, shooter.ready_at = 1000, 10_000, match.time
            shooter.weapon = shooter.wanted = weapon
            shooter.focus, shooter.firing, start = target, True, match.time
            shooter.alt, shooter.alt_ammo = alt, {}
            while target.health > 0 and match.time - start < ROUND_SECONDS - BATCH / 2:
                dodger.strafe(shooter)
                held = shooter.held_since
                shooter.firing = held is None or match.time - held < LOAD_SECONDS - BATCH / 2
                for _ in range(TICKS):
                    match.tick()
            seconds += match.time - start
            damage += 100 - target.health - (10_000 - shooter.health)
            shooter.outbox, target.outbox = [], []
        return damage / seconds

    names = [name for name, weapon in weapons.items() if weapon.alt or not alt]
    return [{weapon: rate(weapon, distance) for weapon in names} for distance in distances]


@cache
def _floor() -> Floor:
    return Floor("Range", "\n".join(["." * SIDE] * SIDE))
