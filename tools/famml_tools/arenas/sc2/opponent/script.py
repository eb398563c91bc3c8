"""The tables of levels and builds, read into one match's plan."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..tables import read_csv, read_toml

_BUILDS = read_toml("builds")
STYLES = ("Rush", "Timing", "Macro", "Air")


class Script(NamedTuple):
    """A difficulty and an `ai_build`, as the protocol names them."""

    difficulty: str
    build: str = "RandomBuild"


@dataclass(frozen=True)
class Difficulty:
    think_loops: float
    workers: float
    steps: float  # how much of the build it follows
    delay: float  # stretches the build's times
    army_per_minute: float  # in supply, as `wave` is
    first_attack: float  # the earliest, in any style
    wave: float  # the largest that it waits for
    casts: float  # whether it uses energy, stimpacks and siege mode
    sees_all: float  # the cheats: whether it has no fog,
    bonus: float  # and how much it is given for each mineral or gas that it mines


DIFFICULTIES = {
    row["name"]: Difficulty(**{key: float(cell) for key, cell in row.items() if key != "name"})
    for row in read_csv("difficulties")
}


class Step(NamedTuple):
    second: float
    name: str
    total: int


@dataclass(frozen=True)
class Plan:
    style: str
    level: Difficulty
    steps: tuple[Step, ...]
    army: Mapping[str, float]
    growth: tuple[str, ...]
    workers_by_minute: tuple[int, ...]
    first_attack: float
    wave: float

    def workers(self, second: float) -> float:
        curve = self.workers_by_minute
        return min(float(np.interp(second / 60, range(len(curve)), curve)), self.level.workers)


def draw_plan(race: str, script: Script, chance: random.Random) -> Plan:
    drawn, pace = chance.choice(STYLES), chance.uniform(0.95, 1.05)
    style = {"RandomBuild": drawn, "Power": "Timing"}.get(script.build, script.build)
    level, build = DIFFICULTIES[script.difficulty], _BUILDS[race][style]
    steps = []
    for entry in f"{build['steps']},{_BUILDS[race]['later']}".split(","):
        clock, name, *total = entry.split()
        steps.append(
            Step(_seconds(clock) * pace * level.delay, name, int(total[0]) if total else 1)
        )
    return Plan(
        style=style,
        level=level,
        steps=tuple(sorted(steps, key=lambda step: step.second)[: int(level.steps)]),
        army=build["army"],
        growth=tuple(build["growth"]) if len(steps) <= level.steps else (),
        workers_by_minute=tuple(build["workers"]),
        first_attack=max(_seconds(build["attack"]), level.first_attack) * pace,
        wave=min(build["wave"], level.wave),
    )


def _seconds(clock: str) -> int:
    minutes, seconds = clock.split(":")
    return 60 * int(minutes) + int(seconds)
