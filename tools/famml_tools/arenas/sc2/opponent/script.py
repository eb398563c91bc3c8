"""The tables of levels and builds, read into one match's plan."""

import random
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..tables import read_csv, read_toml

_BUILDS, _REACTIONS = read_toml("builds"), read_toml("reactions")
STYLES = ("Rush", "Timing", "Power", "Macro", "Air")
PLANS: tuple[str, ...] = tuple(_BUILDS["plans"])


class Script(NamedTuple):
    """A difficulty as the protocol names it, and either an `ai_build` or one of `PLANS`."""

    difficulty: str
    build: str = "RandomBuild"


@dataclass(frozen=True)
class Difficulty:
    think_loops: float
    workers: float
    steps: float  # how much of a build it follows
    delay: float  # stretches the build's times
    army_per_minute: float  # in supply, as `wave` is
    first_attack: float  # the earliest, in a plain plan
    wave: float  # the largest that it waits for
    scouts: float  # whether it sends scouts, and reacts to what it has seen
    casts: float  # whether it uses spells and modes, and draws from all plans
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
    place: str


class Raid(NamedTuple):
    """A party that goes for the enemy's workers by itself, aboard a `carrier` if it has one."""

    second: float
    party: Mapping[str, int]
    carrier: str
    needs: str


class Reaction(NamedTuple):
    steps: tuple[Step, ...]
    army: Mapping[str, float]


@dataclass(frozen=True)
class Plan:
    name: str
    level: Difficulty
    steps: tuple[Step, ...]
    army: Mapping[str, float]
    growth: tuple[str, ...]
    workers_by_minute: tuple[int, ...]
    first_attack: float
    wave: float
    pull: int
    builders: tuple[float, ...]
    raid: Raid | None
    reactions: Mapping[str, Reaction]
    casts: bool

    def workers(self, second: float) -> float:
        curve = self.workers_by_minute
        return min(float(np.interp(second / 60, range(len(curve)), curve)), self.level.workers)


def plan_named(name: str) -> str:
    """In any case of letters. Raises `ValueError` if there is none."""
    if name.lower() not in PLANS:
        raise ValueError(f"The practice opponent has no plan {name!r}. Use {', '.join(PLANS)}.")
    return name.lower()


def draw_plan(race: str, script: Script, chance: random.Random) -> Plan:
    level = DIFFICULTIES[script.difficulty]
    name, pace = _choose(script.build, level, chance), chance.uniform(0.95, 1.05)
    build, plain = _BUILDS[race][name], _BUILDS["plans"][name].get("plain", False)
    stretch = pace * level.delay
    own, later = (_steps(text, stretch) for text in (build["steps"], _BUILDS[race]["later"]))
    own += _steps(_BUILDS[race]["opening"], stretch) if build.get("expands", True) else []
    # A weak level cuts a plain plan short, and attacks late. The others would lose their point.
    steps = sorted(own + later, key=lambda step: step.second)
    kept = {*steps[: int(level.steps)], *(() if plain else own)}
    attack = _seconds(build["attack"])
    raid = build.get("raid")
    return Plan(
        name=name,
        level=level,
        steps=tuple(step for step in steps if step in kept),
        army=build["army"],
        growth=tuple(build["growth"]) if len(steps) <= level.steps else (),
        workers_by_minute=tuple(build["workers"]),
        first_attack=max(attack, level.first_attack) * pace if plain else attack * stretch,
        wave=min(build["wave"], level.wave),
        pull=build.get("pull", 0),
        builders=tuple(_seconds(clock) * stretch for clock in build.get("builders", ())),
        raid=raid and _raid(raid, stretch),
        reactions={
            sign: Reaction(tuple(_steps(answer["steps"], 0)), answer.get("army", {}))
            for sign, answer in (_REACTIONS[race].items() if level.scouts else ())
        },
        casts=bool(level.casts) or not plain,
    )


def _choose(build: str, level: Difficulty, chance: random.Random) -> str:
    """First a style, so that those with many plans are no likelier than the rest."""
    style, plans = chance.choice(STYLES), _BUILDS["plans"]
    style = build if build in STYLES else style
    fitting = [name for name in PLANS if plans[name]["style"] == style]
    drawn = chance.choice([name for name in fitting if level.casts or plans[name].get("plain")])
    return build if build in PLANS else drawn


def _steps(text: str, stretch: float) -> list[Step]:
    entries = re.findall(r"(\d+:\d\d\s+)?(\w+)(\s+\d+)?(?:\s+@(\w+))?", text)
    return [
        Step(_seconds(clock or "0:00") * stretch, name, int(total or 1), place)
        for clock, name, total, place in entries
    ]


def _raid(raid: Mapping[str, Any], stretch: float) -> Raid:
    second = _seconds(raid["from"]) * stretch
    return Raid(second, raid["party"], raid.get("carrier", ""), raid.get("needs", ""))


def _seconds(clock: str) -> int:
    minutes, seconds = clock.split(":")
    return 60 * int(minutes) + int(seconds)
