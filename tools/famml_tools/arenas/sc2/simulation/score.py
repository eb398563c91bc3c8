"""The running totals of each player's score, and the alerts that come of watching them."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray
from s2clientprotocol import sc2api_pb2 as api

from famml_core.compiled import kernel

from ..kernels.records import LOOPS_PER_SECOND, NOBODY, Records, Verb
from .rules import Kind
from .world import SLOTS, World

CATEGORIES = ("none", "army", "economy", "technology", "upgrade")
VITALS = ("life", "shields")
DEALT, TAKEN, HEALED = range(3)
# A player is told of an attack again after this long.
ALARM_LOOPS = 448
ALARMS = (api.UnitUnderAttack, api.BuildingUnderAttack)


def category(kind: Kind) -> int:
    if kind.traits & {"worker", "hall", "refinery"} or kind.number("provides"):
        return CATEGORIES.index("economy")
    return CATEGORIES.index("technology" if "structure" in kind.traits else "army")


class Scores:
    """Each table is indexed by player first."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.categories = np.zeros(len(world.rules.stats), np.int64)
        self._produces = np.zeros(len(self.categories), bool)
        for kind in world.rules.kinds.values():
            self.categories[kind.id] = category(kind)
            trains = world.rules.ability_to(Verb.TRAIN, kind.id)
            self._produces[kind.id] = "structure" in kind.traits and trains is not None
        # [player, minerals or vespene, category]
        self.killed, self.lost, self.friendly_fire = np.zeros((3, 3, 2, len(CATEGORIES)))
        # [player, DEALT or TAKEN or HEALED, vital]
        self.vitals = np.zeros((3, 3, len(VITALS)))
        self.idle_worker_time, self.idle_production_time = np.zeros((2, 3))
        self._last = np.zeros((SLOTS, 4))
        self._invulnerable = np.zeros(3, bool)
        # [player, unit or structure]
        self._attacked, self._quiet_until = np.zeros((3, 2), bool), np.zeros((3, 2))
        self._dry: set[int] = set()

    def count_wounds(self, by_weapons: bool) -> None:
        """Book what health and shields have done since the last call.

        A fall is damage only `by_weapons`, and is then undone for a player in god mode.
        """
        world = self._world
        for player in world.players.values() if by_weapons else ():
            self._invulnerable[player.id] = "god" in player.cheats
        if _compare(
            world.units, self._last, by_weapons, self._invulnerable, self.vitals, self._attacked
        ):
            for owner, group in zip(*self._attacked.nonzero(), strict=True):
                if world.loop >= self._quiet_until[owner, group]:
                    world.players[owner].alerts.add(ALARMS[group])
                    self._quiet_until[owner, group] = world.loop + ALARM_LOOPS
            self._attacked[:] = False

    def count_death(self, slot: int) -> None:
        """What only runs out of time is no loss, and nor is a hallucination."""
        world = self._world
        unit, kind = world.units[slot], world.kind(slot)
        owner, killer = int(unit["owner"]), int(unit["hurt_by"])
        if owner not in world.players or unit["health"] > 0 or unit["illusory"]:
            return
        column = self.categories[kind.id]
        self.lost[owner, :, column] += kind.value
        if killer == owner:
            self.friendly_fire[owner, :, column] += kind.value
        elif killer in world.players:
            self.killed[killer, :, column] += kind.value
            group = "structures" if unit["structure"] else "units"
            world.players[killer].score[f"killed_value_{group}"] += sum(kind.value)

    def count_idlers(self, loops: int) -> None:
        """Those who are idle now are taken to have been so for `loops`."""
        world, units = self._world, self._world.units
        ready = units["alive"] & (units["progress"] >= 1)
        workers = ready & units["worker"] & (units["verb"] == 0) & (units["inside"] == NOBODY)
        producers = ready & self._produces[units["kind"]]
        producers[list(world.jobs)] = False
        for totals, idle in (
            (self.idle_worker_time, workers),
            (self.idle_production_time, producers),
        ):
            for owner, count in Counter(units["owner"][idle].tolist()).items():
                totals[owner] += count * loops / LOOPS_PER_SECOND
        for slot in np.flatnonzero(ready & units["refinery"] & (units["contents"] == 0)).tolist():
            if (tag := int(units[slot]["tag"])) not in self._dry:
                self._dry.add(tag)
                world.owner(slot).alerts.add(api.VespeneExhausted)


@kernel
def _compare(
    units: Records,
    last: NDArray[np.float64],
    by_weapons: bool,
    invulnerable: NDArray[np.bool_],
    totals: NDArray[np.float64],
    attacked: NDArray[np.bool_],
) -> bool:
    """Whether an enemy hurt anyone. A row of `last` is health, shields, tag and type."""
    hurt = False
    for i in range(len(units)):
        unit = units[i]
        owner, foe = unit["owner"], unit["hurt_by"]
        if not unit["alive"] or owner >= len(totals):
            continue
        if last[i, 2] == unit["tag"] and last[i, 3] == unit["kind"]:
            if by_weapons and invulnerable[owner]:
                unit["health"] = max(unit["health"], last[i, 0])
                unit["shield"] = max(unit["shield"], last[i, 1])
            now = max(unit["health"], 0.0), unit["shield"]
            for vital in range(2):
                fall = last[i, vital] - now[vital]
                if fall < 0 and unit["progress"] >= 1:
                    totals[owner, HEALED, vital] -= fall
                elif fall > 0 and by_weapons:
                    totals[owner, TAKEN, vital] += fall
                    if foe == 3 - owner:
                        totals[foe, DEALT, vital] += fall
                        hurt = attacked[owner, int(unit["structure"])] = True
        last[i, 0], last[i, 1] = max(unit["health"], 0.0), unit["shield"]
        last[i, 2], last[i, 3] = unit["tag"], unit["kind"]
    return hurt
