"""The practice engine: it moves the pawns, works their weapons and hands out the pickups."""

import math
import random
from collections import defaultdict
from collections.abc import Mapping
from itertools import count

from famml_bots.gamebots.codec import Vector
from famml_tools.arenas.ut import armour
from famml_tools.arenas.ut.floor import CELL, EYES, PIT, Floor, cell_of
from famml_tools.arenas.ut.match import BATCH, FELL, Item, Limits, Match
from famml_tools.arenas.ut.movement import TOUCH, move, touch
from famml_tools.arenas.ut.opponent import Opponent
from famml_tools.arenas.ut.pawn import SAFE_FALL, Pawn
from famml_tools.arenas.ut.shots import Shot, volley
from famml_tools.arenas.ut.tables import PICKUPS, WEAPONS, Ballistics

TICKS = 5
TICK = BATCH / TICKS
SWITCH_SECONDS, DEAD_SECONDS, ITEM_SECONDS = 0.45, 1.0, 27.5
SLOW_ITEMS = {"XPickups.SuperShieldPack": 2 * ITEM_SECONDS}


class Practice(Match):
    """Weapons stay where they lie, as UT2004 has it by default."""

    engine, version, pickups, seats, opponents = "practice", "1", PICKUPS, 8, 8

    def __init__(
        self,
        limits: Limits,
        seed: int | None = None,
        weapons: Mapping[str, Ballistics] = WEAPONS,
        floor: Floor | None = None,
    ) -> None:
        super().__init__(limits, floor)
        self.weapons, self.draw = weapons, random.Random(seed)
        self.shots: list[Shot] = []
        self._opponents: list[Opponent] = []
        self._numbers = count(1)
        self._triggers = defaultdict(list)
        for mover in self.movers:
            for cell in mover.triggers:
                self._triggers[cell].append(mover)
        alts = (each.alt for each in weapons.values() if each.alt)
        self.damage_types |= {alt.name: alt.damage_type for alt in alts}

    def join(self, name: str, skill: float | None = None) -> Pawn:
        pawn = super().join(name, skill)
        if skill is not None:
            self._opponents.append(Opponent(self, pawn, self.weapons, self.draw))
        return pawn

    def advance(self) -> None:
        for opponent in self._opponents:
            opponent.think()
        for _ in range(TICKS):
            self.tick()

    def tick(self) -> None:
        self.time += TICK
        living = [pawn for pawn in self.pawns if pawn.health > 0]
        for mover in self.movers:
            if mover.began is not None:
                mover.move(self.time - mover.began, TICK)
        for pawn in living:
            self._move(pawn)
        for pawn in living:  # All fire before any is hit, so that no seat has the first shot.
            if self.time >= pawn.ready_at:
                self._use_weapon(pawn)
        if self.shots:
            for shot in self.shots:
                for victim, damage in shot.fly(self.floor, self.pawns, TICK):
                    left = armour.absorb(victim, round(damage))
                    self._hurt(victim, shot.shooter, left, shot.fire.name)
            self.shots = [shot for shot in self.shots if not shot.spent]
        for pawn in self.pawns:
            if pawn.health <= 0 and self.time >= pawn.ready_at:
                self._spawn(pawn)

    def projectiles(self) -> list[tuple[str, str, Vector, Vector]]:
        return [
            (
                f"{self.floor.name}.ProjectileProID{shot.number}",
                f"XWeapons.{shot.fire.projectile}",
                shot.place,
                shot.velocity,
            )
            for shot in self.shots
        ]

    def change_weapon(self, pawn: Pawn, weapon: str) -> None:
        if weapon not in (pawn.weapon, pawn.wanted):
            pawn.ready_at = max(pawn.ready_at, self.time + SWITCH_SECONDS)
        super().change_weapon(pawn, weapon)

    def died(self, victim: Pawn, killer: Pawn, cause: str) -> None:
        super().died(victim, killer, cause)
        victim.ready_at = self.time + DEAD_SECONDS

    def _spawn(self, pawn: Pawn) -> None:
        """At a start that no one is near or can see, if there is one."""
        living = [other for other in self.pawns if other.health > 0]
        starts = [self.floor.places[cell] for cell in self.floor.starts]
        quiet = [
            (x, y, z)
            for x, y, z in starts
            if not any(
                math.dist((x, y, z), p.place) < 6 * CELL
                or self.floor.clear((x, y, z + EYES), p.eyes)
                for p in living
            )
        ]
        pawn.x, pawn.y, pawn.z = self.draw.choice(quiet or starts)
        self.born(pawn)

    def _move(self, pawn: Pawn) -> None:
        floor, landing = self.floor, move(self.floor, pawn, TICK)
        for mover in self._triggers.get(cell := cell_of(pawn.x, pawn.y), ()):
            mover.trigger(pawn, self.time)
        if pawn.z < PIT / 2:
            self.died(pawn, pawn, FELL)
        elif landing > SAFE_FALL:
            self._hurt(pawn, pawn, int(100 * (landing / SAFE_FALL - 1)), FELL)
        elif item := self.items.get(cell):
            if item.back_at <= self.time and math.dist(pawn.place, floor.places[cell]) < TOUCH:
                self._take(pawn, item)
        elif cell in floor.pads or cell in floor.teleporters:
            touch(floor, pawn, cell)

    def _take(self, pawn: Pawn, item: Item) -> None:
        kind = item.kind
        if kind.category == "Weapon":
            if kind.weapon not in pawn.ammo:
                self.picked_up(pawn, item)
            return
        if kind.category == "Ammo" and pawn.ammo.get(kind.weapon, kind.most) < kind.most:
            pawn.ammo[kind.weapon] = min(pawn.ammo[kind.weapon] + kind.amount, kind.most)
        elif kind.category == "Health" and pawn.health < kind.most:
            pawn.health = min(pawn.health + kind.amount, kind.most)
        elif not (kind.category == "Shield" and armour.put_on(pawn, kind)):
            return
        item.back_at = self.time + SLOW_ITEMS.get(kind.type, ITEM_SECONDS)
        self.picked_up(pawn, item)

    def _use_weapon(self, pawn: Pawn) -> None:
        if pawn.wanted != pawn.weapon:
            self.drew(pawn, pawn.wanted)
        if not pawn.firing and pawn.held_since is None:
            return
        name, alt = pawn.weapon, pawn.alt or pawn.held_since is not None
        fire = self.weapons[name].alt if alt else self.weapons[name]
        if fire and (loads := self._loads(pawn, fire, pawn.rounds(name, alt) // fire.ammo)):
            (pawn.alt_ammo if alt and name in pawn.alt_ammo else pawn.ammo)[name] -= (
                loads * fire.ammo
            )
            pawn.ready_at = max(pawn.ready_at, self.time - TICK) + fire.interval
            for shot in volley(self.floor, pawn, fire, loads, self.draw):
                shot.number = next(self._numbers)
                self.shots.append(shot)

    def _loads(self, pawn: Pawn, fire: Ballistics, most: int) -> int:
        """How many loads leave now. Some weapons gather them until the trigger is let go."""
        if not (fire.loads and most):
            return min(most, 1)
        if pawn.held_since is None:
            pawn.held_since = self.time
        held = self.time - pawn.held_since + TICK / 2
        if pawn.firing and pawn.alt and held < (fire.hold or math.inf):
            return 0
        pawn.held_since = None
        return min(1 + int(held / fire.load_seconds), fire.loads, most)

    def _hurt(self, victim: Pawn, shooter: Pawn, damage: int, cause: str) -> None:
        if victim.health > 0 and damage:
            victim.health -= damage
            # A killing blow is only a death. GameBots2004 may tell its damage too.
            if victim.health > 0:
                self.wounded(victim, shooter, damage, cause)
            else:
                self.died(victim, shooter, cause)
