"""All that the script can sense and do: its side's knowledge, and checked commands."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray
from s2clientprotocol.error_pb2 import Success

from ..kernels.records import LOOPS_PER_SECOND, NOBODY, Verb
from ..maps.terrain import Point
from ..simulation.commands import command
from ..simulation.players import PlayerState
from ..simulation.tags import find_tag
from ..simulation.world import SLOTS, World

SMART, STOP, GATHER, ATTACK, MOVE = 1, 3665, 3666, 3674, 3794
Mask = NDArray[np.bool_]


class View:
    def __init__(self, world: World, player: PlayerState) -> None:
        self.world, self.player, self.rules = world, player, world.rules
        self._errands = np.zeros(SLOTS, np.int64)  # The tag of each slot that is on one.
        self.refresh()

    def refresh(self) -> None:
        self.units = self.world.known(self.player)
        self.ours: Mask = self.units["alive"] & (self.units["owner"] == self.player.id)
        self.ready: Mask = self.units["progress"] >= 1
        self.hostile: Mask = self.units["alive"] & (self.units["owner"] == 3 - self.player.id)
        self.seconds = self.world.loop / LOOPS_PER_SECOND

    def order(
        self,
        ability: int,
        slots: list[int],
        point: Point | None = None,
        target: int = NOBODY,
        queue: bool = False,
    ) -> bool:
        if not slots:
            return False
        return command(self.world, self.player, ability, slots, point, target, queue) == Success

    def own(self, mask: Mask) -> list[int]:
        return np.flatnonzero(self.ours & mask).tolist()

    def claim(self, slots: list[int]) -> list[int]:
        """Keep units from mining and from the army. Gives their tags."""
        self._errands[slots] = tags = self.units["tag"][slots]
        return list(tags.tolist())

    def release(self, slots: list[int]) -> None:
        self._errands[slots] = 0

    def unclaimed(self) -> Mask:
        mask: Mask = self.units["tag"] != self._errands[: len(self.units)]
        return mask

    def living(self, tags: list[int]) -> list[int]:
        """The slots of those that are left."""
        slots = (find_tag(self.units, tag) for tag in tags)
        return [slot for slot in slots if slot != NOBODY and self.ours[slot]]

    def among(self, words: str) -> Mask:
        """Whether each is of a type that the tables' names and traits take in."""
        mask: Mask = self.rules.types_that(words)[self.units["kind"]]
        return mask

    def blurs(self) -> list[Point]:
        """Where it sees the shimmer of an enemy that it does not detect."""
        units = self.world.units
        slots = np.flatnonzero((units["blurred"] & self.player.id) * units["alive"]).tolist()
        return [self.world.position(slot) for slot in slots]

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

    def middle(self, group: Mask) -> Point:
        """Where the unit stands that is nearest to the median."""
        x, y = (float(np.sort(self.units[axis][group])[group.sum() // 2]) for axis in "xy")
        return self.place(self.nearest(slots_of(group), (x, y)))

    def advance(self, group: Mask, point: Point) -> None:
        """Attack towards a point, with those who are not fighting or on their way there."""
        units = self.units
        astray = np.hypot(units["to_x"] - point[0], units["to_y"] - point[1]) > 3
        free = (astray | ~self.doing(Verb.ATTACK)) & (units["focus"] == NOBODY)
        able = (units["speed"] > 0) & (units["inside"] == NOBODY)
        able &= units["verb"] <= Verb.MOVE.value
        able |= units["worker"]
        self.order(ATTACK, slots_of(group & free & able), point)

    def mask(self, slots: list[int]) -> Mask:
        mask = np.zeros(len(self.units), bool)
        mask[slots] = True
        return mask

    def harvesters(self, source: str) -> Mask:
        units = self.units
        harvesting = self.doing(Verb.GATHER) | self.doing(Verb.RETURN)
        mask: Mask = units["worker"] & harvesting & units[source][units["source"]]
        return mask

    def miners(self) -> list[int]:
        """The workers that can be spared for another job."""
        idle = self.units["worker"] & self.doing(Verb.STOP)
        return self.own((self.harvesters("mineral") | idle) & self.unclaimed())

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
            for name in kind.counts_as | {kind.row["unit_alias"] or kind.name}:
                census[name] += count
        return census


def slots_of(mask: Mask) -> list[int]:
    return np.flatnonzero(mask).tolist()
