"""The body that all four bots share: it finds paths, collects items, escapes and fights."""

import math
import random
from collections.abc import Callable
from typing import Any

from famml_bots.gamebots.bots.trigger import Trigger
from famml_bots.gamebots.codec import Vector
from famml_bots.gamebots.knowledge.fire import FireLog
from famml_bots.gamebots.protocol.client import Client
from famml_bots.gamebots.protocol.level import Item
from famml_bots.gamebots.protocol.world import SeenPlayer

REACHED, TOUCHED = 130, 45
"""How near a waypoint, and the end of a path, must be."""
THREAT_SECONDS = 3.0
ITEM_SECONDS = 25.0
"""How long an item that was taken or found missing is left alone."""
DETOUR = 700
"""How far an armed bot goes for one more weapon."""
LOW_AMMO = 6
HOLD_SECONDS = 1.5
"""A weapon is kept at least this long, or a bot on the edge of two bands would only switch."""
CIRCLING = math.radians(70)
"""The angle to the enemy at which a fighting bot runs: mostly sideways, and slowly closer."""
LEEWAY, STEEPEST = 300, math.radians(60)
"""A bot that is this far from the distance that it keeps runs this far off the sideways course."""
AIMED = math.radians(40)
"""A bot sees players far to its side, but a shot before it has turned this near would be wasted."""
SWERVE = 0.3
"""The chance at each batch that a strafing bot turns back."""


class Body:
    """Call `look`, then `do`, at each batch. `choose_weapon` gets the distance to the enemy.

    A bot may set two things at any time. With `alt`, the body uses the alternate fire of any weapon
    that has one ready. With `distance`, it fights from that far, and does not spiral in.
    """

    def __init__(
        self, client: Client, choose_weapon: Callable[[float], str], draw: random.Random
    ) -> None:
        self.client, self.world, self.fire = client, client.world, FireLog()
        self._choose_weapon, self._draw = choose_weapon, draw
        self.alt = False
        self.distance: float | None = None
        self._gone: dict[str, float] = {}
        self._range, self._side = 1000.0, 1
        self._behaviours = {
            "roam": self._roam,
            "collect": self._collect,
            "escape": self._escape,
            "fight": self._fight,
        }
        self._be_born()

    def _be_born(self) -> None:
        self.behaviour = "roam"
        self.enemy: SeenPlayer | None = None
        self._path: list[Vector] = []
        self._item: Item | None = None
        self._seen = self._was_at = self.world.me.location
        self._hurt_at = self._seen_at = self._changed_at = -math.inf
        self._moved_at, self._trigger, self._weapon = self.world.time, Trigger(self.client), ""

    def look(self) -> dict[str, Any]:
        """Take in the batch; gives the state that a behaviour is chosen in."""
        world = self.world
        for event in world.events:
            if event.type == "SPW":
                self._be_born()
            elif event.type == "DAM":
                self._hurt_at = world.time
            elif event.type == "KIL":
                self._hurt_at = self._seen_at = -math.inf
            elif event.type == "IPK" and event.text("Type") not in world.level.weapons:
                self._gone[event.text("Id")] = world.time
        self.enemy = world.enemy
        if self.enemy:
            self._seen_at, self._seen = world.time, self.enemy.location
            self._range = world.distance(self._seen)
        self._armed = sum(world.weapons[name].ammo >= LOW_AMMO for name in world.loaded) > 1
        self._item = self._wanted_item()
        return {
            "health": min(max(world.me.health, 0), 100),
            "damaged": world.time - self._hurt_at < 1,
            "enemy": world.time - self._seen_at < 1,
            "armed": self._armed,
            "behaviour": self.behaviour,
        }

    @property
    def possible(self) -> list[str]:
        """The behaviours that have something to act on."""
        threatened = self.world.time - max(self._seen_at, self._hurt_at) < THREAT_SECONDS
        return ["roam", *["collect"] * bool(self._item), *["escape", "fight"] * threatened]

    def do(self, behaviour: str) -> None:
        if behaviour != self.behaviour:
            self.behaviour, self._path = behaviour, []
        self._behaviours[behaviour]()
        self._aim(self.enemy if behaviour in ("escape", "fight") else None)

    def _roam(self) -> None:
        if not self._path and self.world.level.points:
            self._plan(self._draw.choice(self.world.level.points))
        self._walk()

    def _collect(self) -> None:
        if self._item is None:
            return self._roam()
        if self._path[-1:] != [self._item.location]:
            self._plan(self._item.location)
        if not self._walk():
            self._gone[self._item.id] = self.world.time

    def _escape(self) -> None:
        """Run to a place that is near and far from the threat, covering the retreat with fire."""
        if not self._path and (points := self.world.level.points):
            havens = self._draw.choices(points, k=8)
            self._plan(max(havens, key=lambda p: math.dist(p, self._seen) - self.world.distance(p)))
        self._walk(self.enemy)

    def _fight(self) -> None:
        world = self.world
        if self.enemy:
            self._strafe(self.enemy)
        elif self._hurt_at > self._seen_at:
            x, y, z = world.me.location
            turned = world.me.yaw + 2
            self.client.send(
                "TURNTO", Location=(x + 500 * math.cos(turned), y + 500 * math.sin(turned), z)
            )
        else:
            if not self._path:
                self._plan(self._seen)
            self._walk(self._seen)

    def _strafe(self, enemy: SeenPlayer) -> None:
        """Circle the enemy along the navigation graph, which keeps clear of walls and ledges."""
        level, (x, y, _) = self.world.level, self.world.me.location
        self._path = []
        if not level.points:
            return
        if self._draw.random() < SWERVE:
            self._side = -self._side
        angle = CIRCLING
        if self.distance is not None:
            angle = math.pi / 2 + STEEPEST * min(max((self.distance - self._range) / LEEWAY, -1), 1)
        across = math.atan2(enemy.location[1] - y, enemy.location[0] - x) + self._side * angle
        here = level.nearest(self.world.me.location)
        around = (level.points[each] for each in level.links[here] or [here])
        fit, step = max((math.cos(math.atan2(p[1] - y, p[0] - x) - across), p) for p in around)
        if fit < 0.5:
            self._side = -self._side
        self.client.move(step, facing=enemy)

    def _plan(self, goal: Vector) -> None:
        self._path = self.world.level.path(self.world.me.location, goal)
        self._moved_at = self.world.time

    def _walk(self, facing: SeenPlayer | Vector | None = None) -> bool:
        """Follow the path; false once it has ended, or is given up because the bot is stuck."""
        world, path = self.world, self._path
        while path and world.distance(path[0]) < (REACHED if len(path) > 1 else TOUCHED):
            del path[0]
        if world.distance(self._was_at) > TOUCHED:
            self._was_at, self._moved_at = world.me.location, world.time
        elif world.time - self._moved_at > 1.5:
            path.clear()
        elif world.time - self._moved_at > 0.6:
            self.client.send("JUMP")
        if path:
            self.client.move(path[0], path[1] if len(path) > 1 else None, facing)
        return bool(path)

    def _wanted_item(self) -> Item | None:
        world = self.world
        wanted = (
            (distance, item)
            for item in world.level.items
            if (reach := self._reach(item))
            and (distance := world.distance(item.location)) < reach
            and not 0 <= world.time - self._gone.get(item.id, -math.inf) < ITEM_SECONDS
        )
        if self._item and self._path[-1:] == [self._item.location] and self._reach(self._item):
            return self._item
        return min(wanted, default=(0, None))[1]

    def _reach(self, item: Item) -> float:
        """How far it is worth going for an item."""
        me, held = self.world.me, self.world.weapons.get(item.weapon)
        if item.category == "Weapon" and not held:
            return DETOUR if self._armed else math.inf
        if item.category == "Ammo" and held and held.ammo < LOW_AMMO:
            return DETOUR if self._armed else math.inf
        if item.category == "Health" and me.health < 80:
            return DETOUR if me.health > 50 else math.inf
        return DETOUR if item.category in ("Shield", "Armor") and me.armor < 50 else 0

    def _aim(self, enemy: SeenPlayer | None) -> None:
        """Hold the right weapon, for the last enemy's range if none is in view, and fire."""
        world, loaded = self.world, self.world.loaded
        if loaded and (self._weapon not in loaded or world.time - self._changed_at >= HOLD_SECONDS):
            self._weapon = self._choose_weapon(self._range)
            if self._weapon != world.me.weapon:
                self.client.wield(self._weapon)
                self._changed_at = world.time if self.enemy else world.time - HOLD_SECONDS / 2
        aimed = enemy is not None and abs(world.bearing(enemy.location)) < AIMED
        shooting = bool(aimed and loaded and self._weapon == world.me.weapon)
        if enemy and not aimed:
            self.client.send("TURNTO", Target=enemy.id)
        if enemy and shooting:
            alt = self.alt and world.can_fire(self._weapon, alt=True)
            self._trigger.pull(enemy, alt)
            self.fire.fired(self._weapon, self._range, world.time)
        else:
            self._trigger.release()
