"""A match that Doom plays out. The bridge turns commands into buttons, and counters into events."""

import math
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from famml_bots.gamebots.codec import Vector
from famml_tools.arenas.doom.engine import SLOTS, guarded, read, start
from famml_tools.arenas.doom.wad import SCALE, THINGS, Thing
from famml_tools.arenas.ut.floor import CELL, cell_of
from famml_tools.arenas.ut.match import Item, Limits, Match
from famml_tools.arenas.ut.pawn import Pawn

TIC, TICS = 1 / 35, 9
STRIDE = 25
"""Doom's walking pace, which is about UT2004's run."""
BLAST = 144 * SCALE
"""How far from its centre a rocket can hurt a player."""

GUNS = {each.weapon: each for each in THINGS if each.slot}
BY_SLOT = {each.slot: each for each in GUNS.values()}
MISSILES = {each.missile: each for each in GUNS.values() if each.missile}
ACTORS = {each.type: each.actor for each in THINGS}
COUNTERS = ("DAMAGECOUNT", "DAMAGE_TAKEN", "FRAGCOUNT", "PLAYER2_FRAGCOUNT")


class Doom(Match):
    """One bot against one of ZDoom's own. Doom decides all movement, every hit and all damage.

    The bridge does for the bot what UT2004 does: it walks to a place and turns to a target.
    """

    engine, version, pickups, seats, opponents = "doom", version("vizdoom"), THINGS, 1, 1

    def __init__(self, limits: Limits, seed: int | None = None) -> None:
        super().__init__(limits)
        self._seed = seed
        self._game: Any = None
        self._held = ExitStack()
        self._added = False
        self._counts = dict.fromkeys(COUNTERS, 0.0)
        self._bodies: set[int] = set()
        self._rival_body = self._newest = -1
        self._missiles: dict[int, Any] = {}
        self._ours: set[int] = set()
        self._last_missile = ""

    @guarded()
    def advance(self) -> None:
        me = next(pawn for pawn in self.pawns if pawn.skill is None)
        rival = next((pawn for pawn in self.pawns if pawn.skill is not None), None)
        if self._game is None:
            folder = self._held.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
            self._game = start(self.floor, Path(folder), self._seed, self._held)
        if rival and not self._added:
            self._game.send_game_command(f"addbot Skill{round(rival.skill or 0)}")
            self._added = True
        for _ in range(TICS):
            if self._game.is_player_dead():
                self._game.respawn_player()
            else:
                self._game.make_action(self._buttons(me))
            self.time = self._game.get_episode_time() * TIC
            self._observe(me, rival or Pawn("None", ""))
        self._check_items(me, self._game.get_state().objects)

    def projectiles(self) -> list[tuple[str, str, Vector, Vector]]:
        return [
            (
                f"{self.floor.name}.ProjectileProID{id}",
                f"Doom.{it.name}",
                (*_place(it), 0),
                (*_velocity(it), 0),
            )
            for id, it in self._missiles.items()
        ]

    def close(self) -> None:
        super().close()
        if self._game is not None:
            self._game.close()
            self._held.close()
            self._game = None

    def _buttons(self, me: Pawn) -> list[float]:
        turn = me.turn(TIC)
        forward = right = 0.0
        if me.route and math.dist(me.route[0], (me.x, me.y)) < STRIDE:
            del me.route[0]
        if me.route:
            # Doom has momentum, so steer from where the player will be in a moment.
            x, y = me.route[0][0] - me.x - me.vx / 10, me.route[0][1] - me.y - me.vy / 10
            bearing = math.atan2(y, x) - me.yaw - turn
            forward, right = STRIDE * math.cos(bearing), -STRIDE * math.sin(bearing)
        wanted = GUNS[me.wanted].slot if me.wanted != me.weapon else 0
        fire = me.firing and not wanted
        return [forward, right, -math.degrees(turn), fire, *(s == wanted for s in SLOTS)]

    def _observe(self, me: Pawn, rival: Pawn) -> None:
        objects = self._game.get_state().objects
        dead = self._game.is_player_dead()
        if me.health <= 0 and not dead:
            self.born(me)
        me.x, me.y, me.vx, me.vy = (
            self._read(f"{what}_{axis}") * SCALE / seconds
            for what, seconds in [("POSITION", 1), ("VELOCITY", TIC)]
            for axis in "XY"
        )
        me.yaw = math.radians(self._read("ANGLE"))
        fired = self._check_weapons(me) if me.health > 0 else None
        self._find_rival(me, rival, objects)
        blast = self._follow_missiles(me, fired, objects)
        before, self._counts = self._counts, {name: self._read(name) for name in COUNTERS}
        dealt, taken, frags, rival_frags = (int(self._counts[n] - before[n]) for n in COUNTERS)
        # Doom does not say what did the damage. A bullet lands in the tic that it is fired in.
        weapon = fired.weapon if fired and not fired.missile else self._last_missile or me.weapon
        if dealt > 0:
            self.wounded(rival, me, dealt, weapon)
        if taken > 0:
            self.wounded(me, me if blast else rival, taken, "RocketLauncher" if blast else "")
        if frags > 0 or rival_frags < 0:
            self.died(rival, me if frags > 0 else rival, weapon if frags > 0 else "")
        if dead and me.health > 0:
            self.died(me, me if frags < 0 else rival, "RocketLauncher" if frags < 0 else "")
        elif not dead:
            me.health, me.armor = int(self._read("HEALTH")), int(self._read("ARMOR"))

    def _check_weapons(self, me: Pawn) -> Thing | None:
        """Report new weapons, ammunition and the weapon in hand; gives the one just fired."""
        fired = None
        for name, gun in GUNS.items():
            if name not in me.ammo and self._read(f"WEAPON{gun.slot}"):
                nearest = min(self.items.values(), key=lambda i: math.hypot(i.x - me.x, i.y - me.y))
                self.picked_up(me, Item(nearest.id, gun, nearest.x, nearest.y))
            if name in me.ammo:
                had, me.ammo[name] = me.ammo[name], int(self._read(f"AMMO{gun.slot}")) // gun.rounds
                if name == me.weapon:
                    fired = gun if me.ammo[name] < had else None
                elif me.ammo[name] != had:
                    self.report_ammo(me, name)
        held = BY_SLOT.get(int(self._read("SELECTED_WEAPON")))
        if held and held.weapon != me.weapon and held.weapon in me.ammo:
            self.drew(me, held.weapon)
        return fired

    def _find_rival(self, me: Pawn, rival: Pawn, objects: list[Any]) -> None:
        """Each life is a new object, and corpses stay. A new one, if not the bot, is the rival."""
        for body in (each for each in objects if each.name == "DoomPlayer"):
            if body.id not in self._bodies and math.dist(_place(body), (me.x, me.y)) > 1:
                self._rival_body, rival.health = body.id, 100
            self._bodies.add(body.id)
            if body.id == self._rival_body:
                (rival.x, rival.y), (rival.vx, rival.vy) = _place(body), _velocity(body)
                rival.yaw = math.radians(body.angle)

    def _follow_missiles(self, me: Pawn, fired: Thing | None, objects: list[Any]) -> bool:
        """Gives whether one of the bot's rockets has just burst within reach of it."""
        missiles = {each.id: each for each in objects if each.name in MISSILES}
        if fired and fired.missile:
            self._last_missile = fired.weapon
        burst = False
        for id, missile in missiles.items():
            near = math.dist(_place(missile), (me.x, me.y))
            if id > self._newest and fired and missile.name == fired.missile and near < 40 * SCALE:
                self._ours.add(id)
            if id in self._ours and not any(_velocity(missile)):
                self._ours.remove(id)
                burst |= missile.name == "Rocket" and near < BLAST
        self._newest = max([self._newest, *missiles])
        self._missiles = {id: each for id, each in missiles.items() if any(_velocity(each))}
        return burst

    def _check_items(self, me: Pawn, objects: list[Any]) -> None:
        lying = {(each.name, cell_of(*_place(each))) for each in objects}
        for cell, item in self.items.items():
            there = (ACTORS[item.kind.type], cell) in lying
            if not there and not item.back_at and math.hypot(item.x - me.x, item.y - me.y) < CELL:
                self.picked_up(me, item)
            item.back_at = 0 if there else math.inf

    def _read(self, name: str) -> float:
        return read(self._game, name)


def _place(thing: Any) -> tuple[float, float]:
    return thing.position_x * SCALE, thing.position_y * SCALE


def _velocity(thing: Any) -> tuple[float, float]:
    return thing.velocity_x * SCALE / TIC, thing.velocity_y * SCALE / TIC
