"""All that the script can sense and do: its side's knowledge, and checked commands."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray
from s2clientprotocol.error_pb2 import Success

from ..kernels.records import LOOPS_PER_SECOND, NOBODY, Verb
from ..maps.terrain import Point
from ..simulation.commands import command
from ..simulation.world import PlayerState, World

SMART, STOP, GATHER, ATTACK, MOVE = 1, 3665, 3666, 3674, 3794
Mask = NDArray[np.bool_]


class View:
    def __init__(self, world: World, player: PlayerState) -> None:
        self.world, self.player, self.rules = world, player, world.rules
        self.refresh()

    def refresh(self) -> None:
        self.units = self.world.known(self.player)
        self.ours: Mask = self.units["alive"] & (self.units["owner"] == self.player.id)
        self.ready: Mask = self.units["progress"] >= 1
        self.seconds = self.world.loop / LOOPS_PER_SECOND

    def order(
        self, ability: int, slots: list[int], point: Point | None = None, target: int = NOBODY
    ) -> bool:
        if not slots:
            return False
        return bool(command(self.world, self.player, ability, slots, point, target) == Success)

    def own(self, mask: Mask) -> list[int]:
        return np.flatnonzero(self.ours & mask).tolist()

    def doing(self, verb: Verb) -> Mask:
        mask: Mask = self.units["verb"] == verb.value
        return mask

    def able(self, ability: int) -> Mask:
        """The finished units whose type has this ability."""
        mask: Mask = self.ready & self.rules.users[ability][self.units["kind"]]
        return mask

    def distances(self, point: Point) -> NDArray[np.float64]:
        distances: NDArray[np.float64] = np.hypot(
            self.units["x"] - point[0], self.units["y"] - point[1]
        )
        return distances

    def nearest(self, slots: list[int], point: Point) -> int:
        return slots[int(self.distances(point)[slots].argmin())]

    def place(self, slot: int) -> Point:
        return float(self.units[slot]["x"]), float(self.units[slot]["y"])

    def harvesters(self, source: str) -> Mask:
        units = self.units
        harvesting = self.doing(Verb.GATHER) | self.doing(Verb.RETURN)
        mask: Mask = units["worker"] & harvesting & units[source][units["source"]]
        return mask

    def miners(self) -> list[int]:
        """The workers that can be spared for another job."""
        return self.own(self.harvesters("mineral") | (self.units["worker"] & self.doing(Verb.STOP)))

    def census(self) -> Counter[str]:
        """What it has or has ordered, by name."""
        world, units = self.world, self.units
        owned = Counter(units["kind"][self.ours].tolist())
        kinds = Counter({self.rules.kinds[kind]: count for kind, count in owned.items()})
        census = Counter(self.player.upgrades.keys())
        for slot, jobs in world.jobs.items():
            for job in jobs if self.ours[slot] else ():
                ability = job.ability
                if ability.verb == Verb.TRAIN:
                    kinds[ability.makes] += ability.makes.batch
                elif job.site == NOBODY:
                    census[ability.row["product"]] += 1
        for slot in self.own(self.doing(Verb.BUILD)):
            kinds[self.rules.abilities[int(units[slot]["ability"])].makes] += 1
        for kind, count in kinds.items():
            for name in kind.counts_as:
                census[name] += count
        return census
