"""The scripted player. It reads what its side knows and gives the commands that a bot could."""

import math
import random
from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from s2clientprotocol.error_pb2 import Success

from .commands import command, has_energy, is_available, shortfall
from .kernels.fog import VISIBLE
from .kernels.records import LOOPS_PER_SECOND, NEUTRAL, NOBODY, Verb
from .placement import Survey, snap
from .production import has_food, lanes
from .rules import RACE_TABLE, Ability, Price
from .tables import read_csv
from .terrain import Point, Terrain
from .world import FOOD_LIMIT, Player, World

SMART, STOP, GATHER, ATTACK = 1, 3665, 3666, 3674
HOME_RADIUS = 16


@dataclass(frozen=True)
class Difficulty:
    think_loops: float
    workers: float
    steps: float  # of the race's plan
    delay: float  # stretches the plan's times
    army_per_minute: float  # in supply, as `wave` is
    first_attack: float
    wave: float


DIFFICULTIES = {
    row["name"]: Difficulty(**{key: float(cell) for key, cell in row.items() if key != "name"})
    for row in read_csv("difficulties")
}


class Opponent:
    def __init__(self, world: World, player: Player, level: str, chance: random.Random) -> None:
        self._world, self._player, self._chance = world, player, chance
        self._level, self._race = DIFFICULTIES[level], RACE_TABLE[player.race]
        self._pace = chance.uniform(0.9, 1.1)
        self._enemy_start = next(start for start in world.terrain.starts if start != player.start)
        self._search: Point = self._enemy_start
        self._wave: set[int] = set()
        self._units = world.known(player)
        self._ours = self._units["owner"] == player.id
        self._budget = Price()
        self._idle: dict[int, list[int]] = {}

    def play(self) -> None:
        turn, rest = divmod(self._world.loop, self._level.think_loops)
        if rest:
            return
        self._units = self._world.known(self._player)
        self._ours = self._units["alive"] & (self._units["owner"] == self._player.id)
        if turn % 2 == 0:
            self._spend()
        elif turn % 4 == 1:
            self._employ_workers()
        else:
            self._lead_army()

    @property
    def _seconds(self) -> float:
        return self._world.loop / LOOPS_PER_SECOND * self._pace

    def _order(
        self, ability: int, slots: list[int], point: Point | None = None, target: int = NOBODY
    ) -> bool:
        return command(self._world, self._player, ability, slots, point, target) == Success

    def _own(self, mask: NDArray[np.bool_]) -> list[int]:
        return np.flatnonzero(self._ours & mask).tolist()

    def _distances(self, point: Point) -> NDArray[np.float64]:
        distances: NDArray[np.float64] = np.hypot(
            self._units["x"] - point[0], self._units["y"] - point[1]
        )
        return distances

    def _nearest(self, slots: list[int], point: Point) -> int:
        return slots[int(self._distances(point)[slots].argmin())]

    def _place(self, slot: int) -> Point:
        return float(self._units[slot]["x"]), float(self._units[slot]["y"])

    def _miners(self) -> list[int]:
        units = self._units
        harvesting = (units["verb"] == Verb.GATHER) | (units["verb"] == Verb.RETURN)
        on_minerals = harvesting & units["mineral"][units["source"]]
        return self._own(units["worker"] & (on_minerals | (units["verb"] == Verb.STOP)))

    def _census(self) -> Counter[str]:
        """What it has or has ordered, by name."""
        world, units = self._world, self._units
        kinds = [world.rules.kinds[kind] for kind in units["kind"][self._ours].tolist()]
        for slot, jobs in world.jobs.items():
            if self._ours[slot]:
                kinds += [job.ability.makes for job in jobs if job.site == NOBODY]
        for slot in self._own(units["verb"] == Verb.BUILD):
            kinds.append(world.rules.abilities[int(units[slot]["ability"])].makes)
        census: Counter[str] = Counter()
        for kind, count in Counter(kinds).items():
            census.update(dict.fromkeys(kind.counts_as, count))
        return census

    def _spend(self) -> None:
        """Supply, then workers, the plan and army. What it cannot yet afford, it saves for."""
        world, player, level, race = self._world, self._player, self._level, self._race
        census, self._budget = self._census(), world.bank(player)
        self._idle = {}
        for slot in self._own(self._units["structure"] & (self._units["progress"] >= 1)):
            if slot not in world.jobs or len(world.jobs[slot]) < lanes(world, slot):
                self._idle.setdefault(world.kind(slot).id, []).append(slot)
        coming = census[race["supply"]] - player.finished[race["supply"]]
        cap = player.food_provided + coming * world.rules.named[race["supply"]].number("provides")
        if cap < FOOD_LIMIT and cap - player.food_used < 2 + player.food_used / 7 / level.delay:
            self._make(race["supply"])
        due = [
            name
            for name, count, second in race["plan"][: int(level.steps)]
            if census[name] < count and self._seconds >= second * level.delay
        ]
        # A hall that is always training would never be free to morph.
        morphs = [name for name in due if world.rules.orders[name].verb == Verb.MORPH]
        wanted = min(level.workers, 22 * census[race["hall"]])
        if not any(map(self._make, morphs)) and census[race["worker"]] < wanted:
            self._make(race["worker"])
        any(self._make(name) for name in due if name not in morphs)
        soldiers = sum(census[name] for name, _ in race["army"])
        if player.food_used - census[race["worker"]] < level.army_per_minute * self._seconds / 60:
            for name, share in race["army"]:
                if census[name] <= share * soldiers:
                    self._make(name)

    def _make(self, name: str) -> bool:
        """Order one, or put its price aside. False if it cannot be made at any price."""
        world, ability = self._world, self._world.rules.orders[name]
        if ability.verb == Verb.TRAIN and not has_food(self._player, ability):
            return False
        if ability.verb == Verb.BUILD:
            makers = self._miners()
            able = bool(makers) and is_available(world, makers[0], ability)
        else:
            usable = world.rules.usable
            makers = [
                s for kind, slots in self._idle.items() if ability in usable[kind] for s in slots
            ]
            makers = [slot for slot in makers if is_available(world, slot, ability)]
            able = bool(makers)
        if not able:
            return False
        if shortfall(self._budget, ability.price) == Success:
            if not self._start(ability, makers):
                return False
        elif self._budget.vespene < ability.price.vespene:
            return False  # Minerals would pile up while it waited for gas.
        self._budget = Price(*np.subtract(self._budget, ability.price).tolist())
        return True

    def _start(self, ability: Ability, makers: list[int]) -> bool:
        if ability.verb != Verb.BUILD:
            return any(self._order(ability.id, [slot]) for slot in makers)
        terrain, units, kind = self._world.terrain, self._units, ability.makes
        geysers = {self._place(slot): slot for slot in np.flatnonzero(units["geyser"]).tolist()}
        if "refinery" in kind.traits:
            halls = [self._place(slot) for slot in self._own(units["hall"])]
            sites = [g for hall in halls for g in geysers if math.dist(g, hall) < 10]
        elif "hall" in kind.traits:
            sites = sorted(terrain.bases, key=lambda base: math.dist(base, self._player.start))
        else:
            sites = _town_plan(terrain, self._player.start)[int(kind.number("width"))]
        promised = {
            (units[s]["to_x"], units[s]["to_y"]) for s in self._own(units["verb"] == Verb.BUILD)
        }
        survey = Survey(terrain, units, self._player.id)
        for site in sites:
            if site not in promised and survey.judge(kind, snap(kind, site)) == Success:
                builder = self._nearest(makers, site)
                return self._order(ability.id, [builder], site, geysers.get(site, NOBODY))
        return False

    def _employ_workers(self) -> None:
        world, units, miners = self._world, self._units, self._miners()
        ready = units["progress"] >= 1
        attended = set(units["target"][self._ours & (units["verb"] == Verb.CONSTRUCT)].tolist())
        short = self._own(units["refinery"] & (units["assigned"] < units["ideal"]))
        for slot in [s for s in self._own(~ready) if s not in attended][:1] or short[:1]:
            if len(miners) > 6:
                miners.remove(worker := self._nearest(miners, self._place(slot)))
                self._order(SMART, [worker], target=slot)
        halls = self._own(units["hall"] & (units["ideal"] > 0))
        patches = np.flatnonzero(units["alive"] & units["mineral"]).tolist()
        if not halls or not patches:
            return
        halls.sort(key=lambda slot: units[slot]["assigned"] - units[slot]["ideal"])
        emptiest, fullest = units[halls[0]], units[halls[-1]]
        patch = self._nearest(patches, self._place(halls[0]))
        idle = units["verb"] == Verb.STOP
        spare = [slot for slot in miners if idle[slot]]
        if (
            miners
            and emptiest["assigned"] < emptiest["ideal"]
            and fullest["assigned"] > fullest["ideal"]
        ):
            spare.append(self._nearest(miners, self._place(halls[-1])))
        self._order(GATHER, spare, target=patch)
        for slot in self._own(units["hall"] & ready):
            summon = world.rules.ability_to(Verb.SUMMON, world.kind(slot).id)
            if summon and has_energy(world, slot, summon):
                self._order(summon.id, [slot], target=patch)

    def _lead_army(self) -> None:
        units, level = self._units, self._level
        army = self._own(~units["structure"] & (units["harvest"] == 0))
        hostile = units["alive"] & ~self._ours & (units["owner"] != NEUTRAL)
        at_home = np.zeros(len(units), bool)
        for hall in self._own(units["hall"]):
            at_home |= self._distances(self._place(hall)) < HOME_RADIUS
        raiders = np.flatnonzero(hostile & at_home & (units["seen"] > 0)).tolist()
        tags = units["tag"].tolist()
        wave = [slot for slot in army if tags[slot] in self._wave]
        reserve = [slot for slot in army if tags[slot] not in self._wave]
        self._call_militia([slot for slot in raiders if not units[slot]["flying"]], reserve)
        if raiders:
            self._advance(reserve, self._place(self._nearest(raiders, self._player.start)))
        elif self._seconds >= level.first_attack and units["food"][reserve].sum() >= level.wave:
            self._wave = {tags[slot] for slot in army}
        else:
            post = _muster_point(self._world.terrain, self._player.start)
            away = self._distances(post) > 6 + math.sqrt(len(reserve))
            self._advance([slot for slot in reserve if away[slot]], post)
        if wave:
            structures = np.flatnonzero(hostile & units["structure"]).tolist()
            self._advance(wave, self._objective(structures, self._place(wave[0])))

    def _call_militia(self, raiders: list[int], reserve: list[int]) -> None:
        """Workers fight a raid on their own mineral line that the army is too small for."""
        units = self._units
        militia = self._own(units["worker"] & (units["verb"] == Verb.ATTACK))
        if len(raiders) <= max(len(reserve), 1):
            self._order(STOP, militia)
            return
        raider = self._place(self._nearest(raiders, self._player.start))
        near = self._distances(raider) < 8
        called = [slot for slot in self._miners() if near[slot]]
        self._advance(called[: max(2 * len(raiders) - len(militia), 0)], raider)

    def _objective(self, structures: list[int], origin: Point) -> Point:
        if structures:
            return self._place(self._nearest(structures, origin))
        terrain = self._world.terrain
        if self._player.sight[int(self._search[1]), int(self._search[0])] == VISIBLE:
            row, column = self._chance.choice(np.argwhere(terrain.ground == 0))
            self._search = self._chance.choice([*terrain.bases, *[(column + 0.5, row + 0.5)] * 10])
        return self._search

    def _advance(self, slots: list[int], point: Point) -> None:
        units = self._units
        astray = np.hypot(units["to_x"] - point[0], units["to_y"] - point[1]) > 3
        free = (astray | (units["verb"] != Verb.ATTACK)) & (units["focus"] == NOBODY)
        self._order(ATTACK, [slot for slot in slots if free[slot]], point)


def _muster_point(terrain: Terrain, start: Point) -> Point:
    """In front of the second base."""
    x, y = min((base for base in terrain.bases if base != start), key=lambda b: math.dist(b, start))
    return x + (terrain.size[0] / 2 - x) / 4, y + (terrain.size[1] / 2 - y) / 4


@cache
def _town_plan(terrain: Terrain, start: Point) -> dict[int, list[Point]]:
    """Sites by width, nearest first, in lots with streets between them and room for add-ons."""
    keep_clear = [(*base, 7.0) for base in terrain.bases] + [
        (x, y, 5.0) for _, x, y in terrain.resources
    ]
    lots = [
        (x, y)
        for x in range(1, terrain.size[0] - 7, 6)
        for y in range(1, terrain.size[1] - 6, 5)
        if not terrain.plots[y - 1 : y + 5, x - 1 : x + 6].any()
        and all(math.dist((x + 2.5, y + 2), spot) > room for *spot, room in keep_clear)
    ]
    lots.sort(key=lambda lot: math.dist((lot[0] + 2.5, lot[1] + 2), start))
    small = lots[1::3]
    return {
        2: [(x + dx, y + dy) for x, y in small for dx in (1.0, 3.0) for dy in (1.0, 3.0)],
        3: [(x + 1.5, y + 1.5) for x, y in lots if (x, y) not in small],
    }
