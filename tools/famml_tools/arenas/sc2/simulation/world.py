"""The state of a match: units as one array, and each player's purse and knowledge."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from ..kernels import fog, pathing, power_and_creep
from ..kernels.records import (
    NEUTRAL,
    NOBODY,
    STARTING_MINERALS,
    STATS,
    UNIT,
    Grid,
    Ledger,
    Records,
    Signal,
    Verb,
)
from ..kernels.workers import FOUNDATION_HEALTH
from ..maps.terrain import Point, Terrain
from .rules import Ability, Kind, Price, Rules, Upgrade

SLOTS = 4096
FOOD_LIMIT = 200
FLOODS_KEPT = 61
# As in the game, a tag packs a slot and how often it was used, and a snapshot has a tag of its own.
TAG_BASE = SNAPSHOT_SHIFT = 1 << 32
SLOT_SHIFT = 18


@dataclass(frozen=True)
class Order:
    ability: Ability
    point: Point | None = None
    target: int = NOBODY


@dataclass
class Job:
    """Something a unit is making or turning into. It has been paid for."""

    ability: Ability
    loops: float = 0
    started: bool = False
    site: int = NOBODY
    was: Kind | None = None


@dataclass
class PlayerState:
    id: int
    race: str
    start: Point
    sight: Grid
    memory: Records
    food_used: float = 0
    food_provided: float = 0
    finished: Counter[str] = field(default_factory=Counter)
    upgrades: dict[str, Upgrade] = field(default_factory=dict)
    score: Counter[str] = field(default_factory=Counter)
    # News since the last observation. An error is a unit's tag, an ability and a result.
    dead: list[int] = field(default_factory=list)
    errors: list[tuple[int, int, int]] = field(default_factory=list)
    alerts: set[int] = field(default_factory=set)
    # The cheats that are on, by the protocol's names, and the minerals and gas that cheats gave.
    cheats: set[str] = field(default_factory=set)
    gifts: Ledger = field(default_factory=lambda: np.zeros(2, np.int64))

    @property
    def food_cap(self) -> float:
        return min(self.food_provided, FOOD_LIMIT)

    def meets(self, ability: Ability) -> bool:
        return all(self.finished[name] or name in self.upgrades for name in ability.requires)


class World:
    def __init__(self, rules: Rules, terrain: Terrain) -> None:
        self.rules, self.terrain = rules, terrain
        self.loop = 0
        self.players: dict[int, PlayerState] = {}
        self._slots: Records = np.zeros(SLOTS, UNIT)
        self._stats = self._slots[list(STATS.names or ())]
        self.units = self._slots[:0]
        # [player, minerals or vespene]. The bank is worked out from these, so the three agree.
        self.collected: Ledger = np.zeros((3, 2), np.int64)
        self.spent: Ledger = np.zeros((3, 2), np.int64)
        self.waiting: dict[int, list[Order]] = {}
        self.jobs: dict[int, list[Job]] = {}
        # A hatchery has two rally points. Each is filed under its general ability.
        self.rallies: dict[int, dict[int, Order]] = {}
        # [slot, player]: structures that are gone, and that the player still believes in.
        self.ghosts: list[tuple[int, int]] = []
        # [player, kind], as research has left them. Row 0 serves what has no owner.
        self.stats: Records = np.stack([rules.stats] * 3)
        self.weapons: Records = np.stack([rules.weapons] * 3)
        self.creep = np.zeros_like(terrain.ground)
        self.ground = terrain.ground.copy()
        self.flood_goals = np.full(FLOODS_KEPT, NOBODY, np.int32)
        self.floods = np.empty((FLOODS_KEPT, self.ground.size), np.int32)
        self.flood_queues = np.empty((2, self.ground.size), np.int32)

    def seat(self, race: str, start: Point) -> PlayerState:
        sight, memory = np.zeros_like(self.ground), np.zeros(SLOTS, UNIT)
        player = PlayerState(len(self.players) + 1, race, start, sight, memory)
        self.players[player.id] = player
        # Everyone knows where the resources are.
        memory[: len(self.units)] = self.units
        return player

    def kind(self, slot: int) -> Kind:
        return self.rules.kinds[int(self.units[slot]["kind"])]

    def owner(self, slot: int) -> PlayerState:
        return self.players[int(self.units[slot]["owner"])]

    def position(self, slot: int) -> Point:
        unit = self.units[slot]
        return float(unit["x"]), float(unit["y"])

    def slots_where(self, column: str, slot: int) -> list[int]:
        """The living units that refer to `slot` in this column."""
        referring = (self.units[column] == slot) & self.units["alive"]
        slots: list[int] = referring.nonzero()[0].tolist()
        return slots

    def bank(self, player: PlayerState) -> Price:
        minerals, vespene = (self.collected[player.id] - self.spent[player.id]).tolist()
        return Price(STARTING_MINERALS + minerals, vespene)

    def pay(self, player: PlayerState, price: Price) -> None:
        self.spent[player.id] += price

    def refund(self, player: PlayerState, price: Price, share: float = 1) -> None:
        share *= "free" not in player.cheats
        self.spent[player.id] -= np.ceil(np.multiply(price, share)).astype(np.int64)

    def spawn(self, kind: Kind, owner: int, point: Point, finished: bool = True) -> int:
        slot = self._free_slot()
        uses = int(self._slots[slot]["tag"]) % (1 << SLOT_SHIFT)
        self._slots[slot] = np.zeros((), UNIT)
        self._stats[slot] = self.stats[owner % NEUTRAL, kind.id]
        unit = self.units[slot]
        unit["alive"], unit["tag"] = True, TAG_BASE + (slot << SLOT_SHIFT) + uses + 1
        unit["owner"], unit["seen"] = owner, owner if owner in self.players else 0
        unit["x"], unit["y"] = point
        unit["health"] = unit["health_max"] * (1 if finished else FOUNDATION_HEALTH)
        unit["shield"] = unit["shield_max"] * (1 if finished else FOUNDATION_HEALTH)
        unit["energy"] = kind.number("start_energy")
        unit["contents"], unit["lifetime"] = kind.number("contents"), kind.number("lifetime")
        for column in ("inside", "addon", "target", "focus", "source", "user"):
            unit[column] = NOBODY
        self._feed(slot, 1)
        if finished:
            self.complete(slot)
        if unit["structure"]:
            self._redraw_ground()
        return slot

    def complete(self, slot: int) -> None:
        unit = self.units[slot]
        unit["progress"] = 1
        self._count(slot, 1)
        if unit["owner"] in self.players:
            group = "structures" if unit["structure"] else "units"
            kind = self.kind(slot)
            self.owner(slot).score[f"total_value_{group}"] += sum(kind.price) // kind.batch

    def grow(self, kind: Kind, owner: int, point: Point) -> int:
        """Begin something that finishes by itself."""
        slot = self.spawn(kind, owner, point, finished=False)
        self.units[slot]["verb"], self.units[slot]["target"] = Verb.CONSTRUCT, slot
        return slot

    def transform(self, slot: int, kind: Kind) -> None:
        unit = self.units[slot]
        had_energy, vigour = unit["energy_max"] > 0, unit["health"] / unit["health_max"]
        self._count(slot, -1)
        self._feed(slot, -1)
        self._stats[slot] = self.stats[unit["owner"], kind.id]
        self._feed(slot, 1)
        self._count(slot, 1)
        unit["health"] = vigour * unit["health_max"]
        if not had_energy:
            unit["energy"] = kind.number("start_energy")
        if unit["structure"]:
            self._redraw_ground()

    def research(self, player: PlayerState, upgrade: Upgrade) -> None:
        """Improve the units that the player has, and those to come."""
        player.upgrades[upgrade.name] = upgrade
        kinds, units = list(upgrade.affects), self.units
        slots = np.flatnonzero(np.isin(units["kind"], kinds) & (units["owner"] == player.id))
        for column, factor, term in upgrade.effects:
            changes = [(self.stats[player.id], kinds), (units, slots.tolist())]
            if column not in (STATS.names or ()):
                changes = [(self.weapons[player.id], kinds)]
            for table, rows in changes:
                table[column][rows] = table[column][rows] * factor + term
            if column == "health_max":
                units["health"][slots] += term

    def erase(self, slot: int, mourned: bool = True) -> None:
        unit = self.units[slot]
        for player in self.players.values():
            memory = player.memory[slot : slot + 1]
            fog.remember(self.units[slot : slot + 1], player.id, player.sight, memory)
            if not memory[0]["alive"]:
                continue
            if unit["seen"] & player.id:
                player.dead += [int(unit["tag"])] * mourned
                memory[0]["alive"] = False
            else:
                self.ghosts.append((slot, player.id))
        self._feed(slot, -1)
        if unit["progress"] >= 1 and int(unit["signal"]) != Signal.BUILT:
            self._count(slot, -1)
        unit["alive"], unit["signal"], unit["seen"] = False, 0, 0
        if unit["structure"]:
            self._redraw_ground()

    def look(self) -> None:
        power_and_creep.power(self.units, self.terrain.heights)
        for player in self.players.values():
            self.known(player)  # A snapshot shows the last moment that its structure was seen.
            revealed = "show_map" in player.cheats
            fog.look(self.units, player.id, self.terrain.heights, player.sight, revealed)
            self.known(player)

    def known(self, player: PlayerState) -> Records:
        """The units as this player knows them, slot for slot. A snapshot has `seen` at 0."""
        memory = player.memory[: len(self.units)]
        fog.remember(self.units, player.id, player.sight, memory)
        return memory

    def known_ground(self, player: PlayerState, snapshots: bool = True) -> Grid:
        ground, known = self.terrain.ground.copy(), self.known(player)
        pathing.stamp(ground, known if snapshots else known[known["seen"] > 0], True)
        return ground

    def known_creep(self, player: PlayerState) -> Grid:
        creep: Grid = self.creep & (player.sight == fog.VISIBLE)
        return creep

    def spread_creep(self, loops: int) -> None:
        power_and_creep.spread(
            self.units, self.terrain.heights, self.terrain.ground, self.creep, loops
        )

    def _feed(self, slot: int, sign: int) -> None:
        if player := self.players.get(int(self.units[slot]["owner"])):
            player.food_used += sign * self.kind(slot).number("food")

    def _count(self, slot: int, sign: int) -> None:
        if player := self.players.get(int(self.units[slot]["owner"])):
            kind = self.kind(slot)
            player.food_provided += sign * kind.number("provides")
            for name in kind.counts_as:
                player.finished[name] += sign

    def _free_slot(self) -> int:
        taken = self.units["alive"].copy()
        for player in self.players.values():
            taken |= self.known(player)["alive"]
        taken[[slot for slot, _ in self.ghosts]] = True
        if not taken.all():
            return int(taken.argmin())
        self.units = self._slots[: len(self.units) + 1]
        return len(taken)

    def _redraw_ground(self) -> None:
        ground = self.terrain.ground.copy()
        pathing.stamp(ground, self.units, True)
        if not np.array_equal(ground, self.ground):
            self.ground, self.flood_goals[:] = ground, NOBODY


def shown_tag(known: Records, slot: int) -> int:
    unit = known[slot]
    return int(unit["tag"]) + (0 if unit["seen"] else SNAPSHOT_SHIFT)


def find_tag(known: Records, tag: int) -> int:
    """The slot of a tag that this player knows, live or as a snapshot; else NOBODY."""
    slot = (tag % TAG_BASE) >> SLOT_SHIFT
    if slot < len(known) and known[slot]["alive"]:
        return slot if tag - int(known[slot]["tag"]) in (0, SNAPSHOT_SHIFT) else NOBODY
    return NOBODY
