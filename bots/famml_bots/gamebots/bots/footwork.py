"""How a bot moves in a fight. It keeps to the navigation graph, and so off walls and ledges."""

import math
import random

from famml_bots.gamebots.bots.navigator import Navigator
from famml_bots.gamebots.protocol.world import Projectile, SeenPlayer

CIRCLING = math.radians(70)
"""The angle to the enemy at which a fighting bot runs: mostly sideways, and slowly closer."""
LEEWAY, STEEPEST = 300, math.radians(60)
"""A bot that is this far from the distance that it keeps runs this far off the sideways course."""
SWERVE = 0.3
"""The chance at each batch that a strafing bot turns back."""
DANGER, WARNING_SECONDS = 150, 0.75
"""A projectile is dodged if it will pass this near, this soon."""
DODGE_SECONDS = 1.0
STRAIGHT = 0.85
"""A dodge needs two steps of safe ground, each with this cosine to its direction."""


class Footwork:
    def __init__(self, navigator: Navigator, draw: random.Random) -> None:
        self.navigator, self.client, self.world = navigator, navigator.client, navigator.world
        self._draw, self._side, self._dodged_at = draw, 1, -math.inf

    def circle(self, enemy: SeenPlayer, distance: float | None) -> None:
        """Run round the enemy at a distance, or with `None` spiral in, and dodge what it fires."""
        world, navigator = self.world, self.navigator
        if not world.level.points or navigator.airborne or self._dodge(enemy):
            return
        if self._draw.random() < SWERVE:
            self._side = -self._side
        angle = CIRCLING
        if distance is not None:
            too_near = (distance - world.distance(enemy.location)) / LEEWAY
            angle = math.pi / 2 + STEEPEST * min(max(too_near, -1), 1)
        across = world.me.yaw + world.bearing(enemy.location) + self._side * angle
        fit, step = navigator.stride(navigator.here, across)
        if fit < 0.5:
            self._side = -self._side
        self.client.move(world.level.points[step], facing=enemy)

    def look_around(self) -> None:
        """Turn about to find the enemy, and make no easy target meanwhile."""
        world, navigator = self.world, self.navigator
        (x, y, z), (vx, vy, _), turned = world.me.location, world.me.velocity, world.me.yaw + 2
        behind = x + 500 * math.cos(turned), y + 500 * math.sin(turned), z
        if world.level.points and not navigator.airborne:
            _, step = navigator.stride(navigator.here, math.atan2(vy, vx))
            self.client.move(world.level.points[step], facing=behind)
        else:
            self.client.send("TURNTO", Location=behind)

    def _dodge(self, enemy: SeenPlayer) -> bool:
        world, navigator = self.world, self.navigator
        if 0 <= world.time - self._dodged_at < DODGE_SECONDS:
            return False
        threat = next(filter(self._threatens, world.projectiles), None)
        for side in (-self._side, self._side) if threat else ():  # It was aimed ahead of the bot.
            across = world.me.yaw + world.bearing(enemy.location) + side * math.pi / 2
            near_fit, near = navigator.stride(navigator.here, across)
            far_fit, far = navigator.stride(near, across)
            if min(near_fit, far_fit) > STRAIGHT and far != near:
                self._side, self._dodged_at = side, world.time
                self.client.move(world.level.points[far], facing=enemy)
                self.client.dodge(world.level.points[far])
                return True
        return False

    def _threatens(self, shot: Projectile) -> bool:
        me = self.world.me
        gap = [ours - its for ours, its in zip(me.location, shot.location, strict=True)]
        speed = [its - ours for ours, its in zip(me.velocity, shot.velocity, strict=True)]
        seconds = sum(a * b for a, b in zip(gap, speed, strict=True)) / (
            math.hypot(*speed) ** 2 or 1
        )
        miss = math.dist(gap, [each * seconds for each in speed])
        return 0 < seconds < WARNING_SECONDS and miss < DANGER
