"""The body that all four bots share: it roams, collects items, escapes and fights."""

import math
import random
from collections.abc import Callable
from typing import Any

from famml_bots.gamebots.bots.footwork import Footwork
from famml_bots.gamebots.bots.navigator import Navigator
from famml_bots.gamebots.bots.trigger import Trigger
from famml_bots.gamebots.codec import Vector
from famml_bots.gamebots.knowledge.fire import FireLog
from famml_bots.gamebots.protocol.client import Client
from famml_bots.gamebots.protocol.level import Item
from famml_bots.gamebots.protocol.world import SeenPlayer

THREAT_SECONDS = 3.0
JUST_SEEN = 1.0
"""A blow this soon after an enemy was in view is taken to come from that enemy."""
ITEM_SECONDS = 25.0
"""How long an item that was taken or found missing is left alone."""
DETOUR = 700
"""How far an armed bot goes for one more weapon."""
LOW_AMMO = 6
HOLD_SECONDS = 1.5
"""A weapon is kept at least this long, or a bot on the edge of two bands would only switch."""
AIMED = math.radians(40)
"""A bot sees players far to its side, but a shot before it has turned this near would be wasted."""
HAVENS = 8
"""The places among which a bot chooses where to go."""


class Body:
    """Call `look`, then `do`, at each batch. `choose_weapon` gets the distance to the enemy.

    A bot may set these at any time. With `alt`, the body uses the alternate fire of any weapon
    that has one ready. With `distance`, it fights from that far, and does not spiral in. With
    `watch`, it faces that place while it walks. `choose_item` picks among the items that may be
    there, in place of the body's own rule.
    """

    def __init__(
        self, client: Client, choose_weapon: Callable[[float], str], draw: random.Random
    ) -> None:
        self.client, self.world, self.fire = client, client.world, FireLog()
        self._choose_weapon, self._draw = choose_weapon, draw
        self.alt = False
        self.distance: float | None = None
        self.watch: Vector | None = None
        self.choose_item: Callable[[list[Item]], Item | None] | None = None
        self._gone: dict[str, float] = {}
        self.navigator = Navigator(client)
        self._footwork, self._range = Footwork(self.navigator, draw), 1000.0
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
        self.item: Item | None = None
        """The one that it would collect."""
        self._rival = ""
        self._seen = self.world.me.location
        self._hurt_at = self._seen_at = self._changed_at = -math.inf
        self._trigger, self._weapon = Trigger(self.client), ""

    def look(self) -> dict[str, Any]:
        """Take in the batch; gives the state that a behaviour is chosen in."""
        world = self.world
        self.navigator.look()
        for event in world.events:
            if event.type == "SPW":
                self._be_born()
            elif event.type == "DAM":
                self._hurt_at = world.time
            elif event.type == "KIL" and self._rival in ("", event.text("Id")):
                self._hurt_at, self._seen_at, self._rival = -math.inf, -math.inf, ""
            elif event.type == "IPK" and event.text("Type") not in world.level.weapons:
                self._gone[event.text("Id")] = world.time
        self.enemy = world.enemy
        if self.enemy:
            self._seen_at, self._seen = world.time, self.enemy.location
            self._rival, self._range = self.enemy.id, world.distance(self._seen)
        self._armed = sum(world.weapons[name].ammo >= LOW_AMMO for name in world.loaded) > 1
        self.item = self._wanted_item()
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
        return ["roam", *["collect"] * bool(self.item), *["escape", "fight"] * threatened]

    def do(self, behaviour: str) -> None:
        if behaviour != self.behaviour:
            self.behaviour = behaviour
            self.navigator.stop()
        target = self.enemy if behaviour in ("escape", "fight") else None
        if self.navigator.committed:
            self.navigator.walk(target or self.watch)
        else:
            self._behaviours[behaviour]()
        self._aim(target)

    def distance_to(self, item: Item) -> float:
        """The length of the way to an item; `inf` if there is none."""
        if item.point is None:
            return self.world.distance(item.location)
        return self.world.level.distances(self.navigator.here)[item.point]

    def _roam(self) -> None:
        if not self.navigator.goal and (places := self._some_places()):
            self.navigator.plan(places[0])
        self.navigator.walk(self.watch)

    def _collect(self) -> None:
        if self.item is None:
            return self._roam()
        if self.navigator.goal != self.item.location:
            self.navigator.plan(self.item.location)
        if not self.navigator.walk(self.watch):
            self._gone[self.item.id] = self.world.time

    def _escape(self) -> None:
        """Run to a place that is near and far from the threat, covering the retreat with fire."""
        if not self.navigator.goal and (places := self._some_places()):
            haven = max(places, key=lambda p: math.dist(p, self._seen) - self.world.distance(p))
            self.navigator.plan(haven)
        self.navigator.walk(self.enemy or self.watch)

    def _fight(self) -> None:
        if self.enemy:
            self.navigator.stop()
            self._footwork.circle(self.enemy, self.distance)
        elif self._hurt_at > self._seen_at + JUST_SEEN:
            self.navigator.stop()
            self._footwork.look_around()
        else:
            if not self.navigator.goal:
                self.navigator.plan(self._seen)
            if not self.navigator.walk(self._seen):
                self._footwork.look_around()

    def _some_places(self) -> list[Vector]:
        """Points at random: those that the bot can get to, or if it is trapped, any."""
        level = self.world.level
        drawn = self._draw.choices(range(len(level.points)), k=HAVENS) if level.points else []
        fit = [p for p in drawn if p not in level.hazards and self.navigator.distance(p) < math.inf]
        return [level.points[each] for each in fit or drawn]

    def _wanted_item(self) -> Item | None:
        world = self.world
        there = [
            item
            for item in world.level.items
            if not 0 <= world.time - self._gone.get(item.id, -math.inf) < ITEM_SECONDS
        ]
        if self.choose_item:
            return self.choose_item(there)
        if self.item and self.navigator.goal == self.item.location and self._reach(self.item):
            return self.item
        wanted = (
            (distance, item)
            for item in there
            if (reach := self._reach(item)) and (distance := self.distance_to(item)) < reach
        )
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
            self.fire.fired(self._weapon, self._range, world.time, alt)
        else:
            self._trigger.release()
