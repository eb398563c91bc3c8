"""The script's spells and changes of mode in a fight, as `casting.csv` has them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels.records import NOBODY, Verb
from ..simulation.commands import is_available
from ..tables import read_csv
from .view import Mask, View, slots_of

# Those within this of a spell's target count as a crowd.
CROWD_RADIUS = 2.5
HURT, FRESH = 0.6, 0.7
SPENT_ENERGY = 25
LEAP = 8

Slots = NDArray[np.intp]


class Habit(NamedTuple):
    """An ability is used when a target is `within` reach, or with "clear" when none is.

    `when` may ask more of the caster: that it is "fighting" and fresh, "hurt" or "spent". With
    "friend", the target is a hurt unit of its own. `crowd` is the least supply that is worth it,
    and after one has cast, the others `pause`.
    """

    ability: int
    when: str
    within: float
    plane: str
    targets: str
    crowd: float
    pause: float


HABITS = [
    Habit(
        int(row["ability"]),
        row["when"],
        float(row["within"] or 0),
        row["plane"],
        row["targets"] or "mobile armed",
        float(row["crowd"] or 0),
        float(row["pause"] or 0),
    )
    for row in read_csv("casting")
]


class Casting:
    def __init__(self, view: View) -> None:
        self._view = view
        self._users = np.array([view.rules.users[habit.ability] for habit in HABITS])
        self._rested = dict.fromkeys(HABITS, 0.0)

    def cast(self) -> None:
        view, units = self._view, self._view.units
        free = view.ours & view.ready & (units["inside"] == NOBODY)
        free &= (units["verb"] <= Verb.MOVE.value) | view.doing(Verb.UNLOAD)
        foes = view.hostile & (units["seen"] > 0) & ~units["larva"]
        at_peace = not foes.any()
        for index in np.flatnonzero(self._users[:, units["kind"][free]].any(axis=1)).tolist():
            habit = HABITS[index]
            if view.seconds < self._rested[habit] or (
                at_peace and habit.when not in ("clear", "spent")
            ):
                continue
            ability = view.rules.abilities[habit.ability]
            casters = free & view.able(ability.id) & (units["energy"] >= ability.energy)
            if view.player.meets(ability) and casters.any():
                self._follow(habit, casters, foes)

    def _follow(self, habit: Habit, casters: Mask, foes: Mask) -> None:
        view, units = self._view, self._view.units
        ability = view.rules.abilities[habit.ability]
        vigour = (units["health"] + units["shield"]) / np.maximum(
            units["health_max"] + units["shield_max"], 1
        )
        match habit.when:
            case "fighting":
                casters &= (units["focus"] != NOBODY) & (vigour > FRESH) & ~units["stimmed"]
            case "hurt":
                casters &= (units["shaken"] > 0) & (vigour < HURT)
            case "spent":
                spent = slots_of(
                    casters & (units["energy"] < SPENT_ENERGY * (units["energy_max"] > 0))
                )
                view.order(ability.id, spent[:2] * (len(spent) > 1))
                return
            case "friend":
                foes = view.ours & view.ready & (vigour < HURT) & (units["inside"] == NOBODY)
        if habit.plane:
            foes = foes & (units["flying"] == (habit.plane == "air"))
        foes = foes & view.among(habit.targets)
        slots, others = np.flatnonzero(casters), np.flatnonzero(foes)
        reached = _apart(view, slots, others) < habit.within
        reached &= slots[:, None] != others
        if habit.when == "clear":
            chosen = ~reached.any(axis=1)
        else:
            chosen = reached.any(axis=1) & (reached @ units["food"][others] >= habit.crowd)
        for row in np.flatnonzero(chosen):
            if not is_available(view.world, int(slots[row]), ability):
                continue
            if self._aim(habit, int(slots[row]), others[reached[row]]) and habit.pause:
                self._rested[habit] = view.seconds + habit.pause
                return

    def _aim(self, habit: Habit, caster: int, targets: Slots) -> bool:
        """At the middle of the thickest crowd, or when hurt away from it."""
        view, ability = self._view, self._view.rules.abilities[habit.ability]
        if ability.target == "None":
            return view.order(ability.id, [caster])
        crowds = (_apart(view, targets, targets) < CROWD_RADIUS) @ view.units["food"][targets]
        if crowds.max() < habit.crowd:
            return False
        target = int(targets[crowds.argmax()])
        if ability.target == "Unit":
            return view.order(ability.id, [caster], target=target)
        (x, y), (to_x, to_y) = view.place(caster), view.place(target)
        if habit.when == "hurt":
            away = math.atan2(y - to_y, x - to_x)
            to_x, to_y = x + LEAP * math.cos(away), y + LEAP * math.sin(away)
        return view.order(ability.id, [caster], (to_x, to_y))


def _apart(view: View, some: Slots, others: Slots) -> NDArray[np.float64]:
    x, y = view.units["x"], view.units["y"]
    apart: NDArray[np.float64] = np.hypot(x[some, None] - x[others], y[some, None] - y[others])
    return apart
