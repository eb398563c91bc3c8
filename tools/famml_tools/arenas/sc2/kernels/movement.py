"""Walking and flying."""

import math

from . import kernel
from .pathing import Field, can_step, flood, is_clear, nearest_open, next_corner
from .records import NOBODY, Gait, Grid, Record, Records, Signal, Verb, distance, head_for

REPLAN_LOOPS = 24
PATIENCE_LOOPS = 48
DASH_RATE = 2.2


@kernel
def travel(units: Records) -> None:
    """Carry out the orders that begin with going somewhere."""
    for i in range(len(units)):
        unit = units[i]
        if not (unit["alive"] and Verb.ATTACK <= unit["verb"] <= Verb.UNLOAD):
            continue
        follows = False
        if unit["target"] != NOBODY:
            target = units[unit["target"]]
            follows = target["seen"] & unit["owner"] != 0 and target["inside"] == NOBODY
            if follows:
                unit["to_x"], unit["to_y"] = target["x"], target["y"]
            elif not target["structure"]:
                unit["target"] = NOBODY
        held = unit["stunned"] or (unit["focus"] != NOBODY and unit["verb"] != Verb.MOVE)
        if held or not head_for(unit, unit["to_x"], unit["to_y"], unit["near"]):
            continue
        if not follows or unit["verb"] > Verb.MOVE:
            unit["signal"] = Signal.ARRIVED


@kernel
def walk(
    units: Records, grounds: Grid, creep: Grid, goals: Field, fields: Field, queues: Field
) -> None:
    """Move each unit that has a goal. `fields` keeps recent floods, and `goals` their cells."""
    for i in range(len(units)):
        unit = units[i]
        if not unit["alive"] or unit["width"]:
            continue
        moving, unit["moving"] = unit["moving"], False
        if unit["inside"] != NOBODY:
            carrier = units[unit["inside"]]
            if not carrier["refinery"]:
                unit["x"], unit["y"] = carrier["x"], carrier["y"]
            continue
        unit["off_creep"] = not creep[int(unit["y"]), int(unit["x"])]
        # A Reaper crosses a cliff, and does not stay on it.
        resting = unit["gait"] == Gait.CLIMBING and not moving
        ground = grounds[0 if resting else unit["gait"]]
        if not (unit["flying"] or unit["barring"]) and ground[int(unit["y"]), int(unit["x"])]:
            unit["x"], unit["y"] = nearest_open(ground, unit["x"], unit["y"])
        if not moving or unit["speed"] == 0:
            unit["walked"] = unit["replan"] = 0
            continue
        unit["replan"] -= 1
        if unit["flying"]:
            unit["way_x"], unit["way_y"] = unit["goal_x"], unit["goal_y"]
        elif unit["replan"] < 0 or distance(unit, unit["way_x"], unit["way_y"]) < 0.01:
            _steer(unit, ground, goals, fields, queues)
        dx, dy = unit["way_x"] - unit["x"], unit["way_y"] - unit["y"]
        length = math.hypot(dx, dy)
        if length > 0:
            share = min(_pace(unit, creep) / length, 1.0)
            direct = unit["way_x"] == unit["goal_x"] and unit["way_y"] == unit["goal_y"]
            x, y = unit["x"], unit["y"]
            if direct and not (
                unit["flying"] or can_step(ground, x, y, x + dx * share, y + dy * share)
            ):
                # The way is clear only as far as its reach, and a whole step may overshoot that.
                share = min(share, 1 - (unit["reach"] - 1e-3) / length)
            unit["facing"] = math.atan2(-dy, -dx) + math.pi
            slide(unit, ground, dx * share, dy * share)
        _notice_standstill(unit)


@kernel
def _pace(unit: Record, creep: Grid) -> float:
    pace: float = unit["speed"]
    if unit["creep_speed"] and creep[int(unit["y"]), int(unit["x"])]:
        pace *= unit["creep_speed"]
    return pace * (DASH_RATE if unit["dashing"] else 1.0)


@kernel
def _steer(unit: Record, ground: Grid, goals: Field, fields: Field, queues: Field) -> None:
    x, y, goal_x, goal_y = unit["x"], unit["y"], unit["goal_x"], unit["goal_y"]
    unit["way_x"], unit["way_y"], unit["replan"] = goal_x, goal_y, REPLAN_LOOPS
    if is_clear(ground, x, y, goal_x, goal_y, unit["reach"]):
        return
    goal = unit["gait"] * ground.size + int(goal_y) * ground.shape[1] + int(goal_x)
    kept = goal % len(goals)
    if goals[kept] != goal:
        goals[kept] = goal
        flood(ground, int(goal_x) + 0.5, int(goal_y) + 0.5, fields[kept], queues)
    corner_x, corner_y = next_corner(ground, fields[kept], x, y)
    if corner_x != x or corner_y != y:
        unit["way_x"], unit["way_y"] = corner_x, corner_y


@kernel
def slide(unit: Record, ground: Grid, dx: float, dy: float) -> None:
    """Take a step, or the part of it that runs along an obstacle."""
    x, y = unit["x"], unit["y"]
    if unit["flying"]:
        unit["x"] = min(max(x + dx, 1.0), ground.shape[1] - 1.0)
        unit["y"] = min(max(y + dy, 1.0), ground.shape[0] - 1.0)
    elif can_step(ground, x, y, x + dx, y + dy):
        unit["x"], unit["y"] = x + dx, y + dy
    elif can_step(ground, x, y, x + dx, y):
        unit["x"] = x + dx
    elif can_step(ground, x, y, x, y + dy):
        unit["y"] = y + dy


@kernel
def _notice_standstill(unit: Record) -> None:
    if unit["walked"] % PATIENCE_LOOPS == 0:
        stuck = unit["walked"] > 0 and distance(unit, unit["mark_x"], unit["mark_y"]) < 0.3
        if stuck and unit["focus"] == NOBODY and Verb.ATTACK <= unit["verb"] <= Verb.UNLOAD:
            unit["signal"] = Signal.STUCK
        unit["mark_x"], unit["mark_y"] = unit["x"], unit["y"]
    unit["walked"] += 1
