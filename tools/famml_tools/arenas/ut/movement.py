"""How a pawn runs, jumps, dodges and falls on the practice server."""

import math

from famml_tools.arenas.ut.floor import Cell, Floor, cell_of
from famml_tools.arenas.ut.pawn import GRAVITY, JUMP, SECOND_JUMP, SPEED, STEP, Pawn

AIR_CONTROL = 0.35 * 2048
"""How fast a pawn can change its course in the air, in units a second each second."""
DODGE_SPEED, DODGE_RISE, DODGE_SECONDS = 1.5 * SPEED, 210, 1.0
JUMP_DELAY, DODGE_DELAY = 0.5, 0.4
"""The seconds to the second half of a double jump, unless the bot says, and of a double dodge."""
TOUCH = 60
CLEARANCE = 150
"""How far above the higher end a jump pad throws."""


def jump(pawn: Pawn, double: bool = False, delay: float = 0, force: float = 0) -> None:
    """`force` is the sum of the upward speeds of both halves; 0 is all that there is."""
    if pawn.standing and force >= 0:
        force = force or JUMP + SECOND_JUMP
        pawn.standing, pawn.vz = False, min(force, JUMP)
        if double and force > JUMP:
            pawn.boost = delay or JUMP_DELAY, (0, 0, min(force - JUMP, SECOND_JUMP))


def dodge(pawn: Pawn, yaw: float, double: bool, time: float) -> None:
    if time - pawn.dodged_at >= DODGE_SECONDS - 1e-6 and not pawn.thrown:
        velocity = DODGE_SPEED * math.cos(yaw), DODGE_SPEED * math.sin(yaw), DODGE_RISE
        (pawn.vx, pawn.vy, pawn.vz), pawn.standing, pawn.dodged_at = velocity, False, time
        pawn.boost = (DODGE_DELAY, velocity) if double else None


def move(floor: Floor, pawn: Pawn, seconds: float) -> float:
    """Carry a pawn on; gives the speed at which it landed, if it did."""
    pawn.yaw += pawn.turn(seconds)
    if pawn.boost:
        _boost(pawn, seconds)
    if pawn.standing:
        _run(pawn, seconds)
        ground = _slide(floor, pawn, seconds, pawn.z + STEP)
        if ground >= pawn.z - STEP:
            pawn.z = ground
        else:
            pawn.standing = False
            pawn.tell("FAL", Fell=True, Location=pawn.place)
        return 0.0
    if pawn.route and not pawn.thrown:
        _steer(pawn, seconds)
    was, pawn.z = pawn.z, pawn.z + (pawn.vz - GRAVITY * seconds / 2) * seconds
    pawn.vz -= GRAVITY * seconds
    # Over a ramp or a rising lift, the ground itself comes up to meet it.
    under = floor.height(
        cell_of(pawn.x, pawn.y), pawn.x + pawn.vx * seconds, pawn.y + pawn.vy * seconds
    )
    ground = _slide(floor, pawn, seconds, max(was, pawn.z, under))
    if pawn.z > ground:
        return 0.0
    speed, pawn.z, pawn.vz, pawn.standing, pawn.thrown = -pawn.vz, ground, 0, True, False
    pawn.tell("LAND", HitNormal=(0, 0, 1))
    return speed


def touch(floor: Floor, pawn: Pawn, cell: Cell) -> None:
    """Set off the jump pad or the teleporter in the pawn's cell, if it is near enough."""
    if math.dist(pawn.place, floor.places[cell]) > TOUCH:
        pawn.arrived = None
    elif cell in floor.pads and not pawn.thrown:
        x, y, z = floor.places[floor.pads[cell]]
        top = max(z, pawn.z) + CLEARANCE
        pawn.vz = math.sqrt(2 * GRAVITY * (top - pawn.z))
        flight = pawn.vz / GRAVITY + math.sqrt(2 * (top - z) / GRAVITY)
        pawn.vx, pawn.vy = (x - pawn.x) / flight, (y - pawn.y) / flight
        pawn.standing, pawn.thrown, pawn.boost, pawn.route = False, True, None, []
    elif cell in floor.teleporters and cell != pawn.arrived:
        pawn.arrived, pawn.route = floor.teleporters[cell], []
        pawn.x, pawn.y, pawn.z = floor.places[pawn.arrived]


def _boost(pawn: Pawn, seconds: float) -> None:
    left, (vx, vy, vz) = pawn.boost or (0, (0, 0, 0))
    if left > seconds / 2:
        pawn.boost = left - seconds, (vx, vy, vz)
        return
    pawn.boost, pawn.standing, pawn.vz = None, False, vz
    if vx or vy:
        pawn.vx, pawn.vy = vx, vy


def _run(pawn: Pawn, seconds: float) -> None:
    pawn.vx = pawn.vy = 0.0
    if pawn.route:
        (x, y), stride = pawn.route[0], SPEED * seconds
        if (apart := math.hypot(dx := x - pawn.x, dy := y - pawn.y)) <= stride:
            del pawn.route[0]
            apart = stride
        rate = SPEED / apart
        pawn.vx, pawn.vy = dx * rate, dy * rate


def _steer(pawn: Pawn, seconds: float) -> None:
    """Toward the next place, and slowly enough to stop there. A dodge keeps its speed."""
    dx, dy = pawn.route[0][0] - pawn.x, pawn.route[0][1] - pawn.y
    apart = math.hypot(dx, dy) or 1e-6
    if apart < SPEED * seconds and len(pawn.route) > 1:
        del pawn.route[0]
    speed = min(max(SPEED, math.hypot(pawn.vx, pawn.vy)), math.sqrt(2 * AIR_CONTROL * apart))
    ax, ay = dx / apart * speed - pawn.vx, dy / apart * speed - pawn.vy
    share = AIR_CONTROL * seconds / max(math.hypot(ax, ay), AIR_CONTROL * seconds)
    pawn.vx, pawn.vy = pawn.vx + ax * share, pawn.vy + ay * share


def _slide(floor: Floor, pawn: Pawn, seconds: float, highest: float) -> float:
    """Go on over ground no higher than `highest`, along a wall if need be; gives the ground."""
    vx, vy = pawn.vx, pawn.vy
    x, y = pawn.x + vx * seconds, pawn.y + vy * seconds
    if (ground := floor.ground(x, y)) > highest:
        for vx, vy in (pawn.vx, 0.0), (0.0, pawn.vy), (0.0, 0.0):
            x, y = pawn.x + vx * seconds, pawn.y + vy * seconds
            if (ground := floor.ground(x, y)) <= highest:
                break
    pawn.x, pawn.y, pawn.vx, pawn.vy = x, y, vx, vy
    return ground
