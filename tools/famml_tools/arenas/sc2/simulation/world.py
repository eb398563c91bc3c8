"""The state of a match: units as one array, with their orders, and each player's purse."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..kernels import fog, pathing, power_and_creep
from ..kernels.records import (
    BUFFS_SHOWN,
    NEUTRAL,
    NOBODY,
    SHOT,
    STARTING_MINERALS,
    STATS,
    UNIT,
    Gait,
    Grid,
    Ledger,
    Records,
    Signal,
    Verb,
)
from ..kernels.workers import FOUNDATION_HEALTH
from ..maps.terrain import Point, Terrain
from .casts import Cast, Zone
from .players import PlayerState
from .routes import Routes
from .rules import Ability, Kind, Price, Rules, Upgrade
from .spellbook import Buff
from .tags import SLOT_SHIFT, TAG_BASE

SLOTS, SPARE_SLOTS = 4096, 512
FOR_GOOD = 1 << 30


@dataclass(frozen=True)
class Order:
    """One that is to be `retried` waits unpaid, and is checked when its turn comes."""

    ability: Ability
    point: Point | None = None
    target: int = NOBODY
    retried: bool = False


@dataclass
class Job:
    """Something a unit is making or turning into. It has been paid for."""

    ability: Ability
    loops: float = 0
    started: bool = False
    site: int = NOBODY
    was: Kind | None = None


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
        # The loop at which each of a unit's buffs ends, and the spell that it is bound to.
        self.buffs: dict[int, dict[Buff, int]] = {}
        self.casts: dict[int, Cast] = {}
        self.zones: list[Zone] = []
        self.agenda = defaultdict[int, list[Callable[[], object]]](list)
        # See `damage.land`.
        self.shots: Records = np.zeros((2, SLOTS), SHOT)
        self.tally: Ledger = np.zeros(3, np.int64)
        # The loops between passengers of each transport that is unloading.
        self.unloading: dict[int, int] = {}
        # The tag of the drone in each unfinished Zerg structure.
        self.drones: dict[int, int] = {}
        # [player, kind], as research has left them. Row 0 serves what has no owner.
        self.stats: Records = np.stack([rules.stats] * 3)
        self.weapons: Records = np.stack([rules.weapons] * 3)
        self.creep = np.zeros_like(terrain.ground)
        self.routes = Routes(terrain)
        self.ground = self.routes.grounds[Gait.NARROW]

    def seat(self, race: str, start: Point) -> PlayerState:
        sight, memory = np.zeros_like(self.ground), np.zeros(SLOTS, UNIT)
        player = PlayerState(
            len(self.players) + 1, race, start, sight, memory, self.rules.buttons.copy()
        )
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

    @property
    def is_full(self) -> bool:
        return len(self.units) > SLOTS - SPARE_SLOTS

    def buttons(self, player: PlayerState) -> Records:
        if player.stale:
            locked = player.buttons["locked"]
            for ability in self.rules.lockable:
                name = ability.upgrade.name if ability.upgrade else ""
                taken = name in player.upgrades or player.under_way[name] > 0
                locked[ability.id] = taken or not player.meets(ability)
            player.stale = False
        return player.buttons

    def later(self, loops: int, deed: Callable[[], object]) -> None:
        """After 0 loops is now."""
        if loops:
            self.agenda[self.loop + loops].append(deed)
        else:
            deed()

    def rest(self, slot: int, ability: Ability) -> None:
        """Start an ability's cooldown."""
        button = self.owner(slot).buttons[ability.id]
        if ability.spell and ability.spell.shared:
            button["ready_at"] = self.loop + ability.cooldown
        elif ability.cooldown:
            self.units[slot]["recharge"][button["timer"]] = ability.cooldown

    def bind(self, slot: int, cast: Cast) -> None:
        self.casts[slot], self.units[slot]["casting"] = cast, True

    def end_cast(self, slot: int) -> None:
        """End the spell that a unit is bound to, if any."""
        if (cast := self.casts.get(slot)) is None:
            return
        cast.over = True
        for bound in [each for each, other in self.casts.items() if other is cast]:
            del self.casts[bound]
            unit = self.units[bound]
            unit["casting"] = False
            if int(unit["verb"]) == Verb.CHANNEL:
                unit["signal"] = max(int(unit["signal"]), Signal.DONE)
        for undo in cast.undo:
            undo()

    def put(self, slot: int, point: Point) -> None:
        unit = self.units[slot]
        unit["x"], unit["y"] = unit["was_x"], unit["was_y"] = point
        unit["replan"] = 0

    def bank(self, player: PlayerState) -> Price:
        minerals, vespene = (self.collected[player.id] - self.spent[player.id]).tolist()
        return Price(STARTING_MINERALS + minerals, vespene)

    def pay(self, player: PlayerState, price: Price) -> None:
        self.spent[player.id] += price

    def refund(self, player: PlayerState, price: Price, share: float = 1) -> None:
        share *= "free" not in player.cheats
        self.spent[player.id] -= np.ceil(np.multiply(price, share)).astype(np.int64)

    def spawn(
        self, kind: Kind, owner: int, point: Point, finished: bool = True, lasts: int = 0
    ) -> int:
        """It `lasts` so many loops, or else as long as its type does."""
        slot = self._free_slot()
        uses = int(self._slots[slot]["tag"]) % (1 << SLOT_SHIFT)
        self._slots[slot] = np.zeros((), UNIT)
        self._stats[slot] = self.stats[owner % NEUTRAL, kind.id]
        unit = self.units[slot]
        unit["alive"], unit["tag"] = True, TAG_BASE + (slot << SLOT_SHIFT) + uses + 1
        unit["owner"], unit["seen"] = owner, owner if owner in self.players else 0
        self.put(slot, point)
        unit["growth"], unit["autocast"] = unit["build_time"], self._autocasts(kind)
        unit["signal"] = Signal.BORN if kind.id in self.rules.on_birth else Signal.NONE
        unit["health"] = unit["health_max"] * (1 if finished else FOUNDATION_HEALTH)
        unit["shield"] = unit["shield_max"] * (1 if finished else FOUNDATION_HEALTH)
        unit["energy"] = kind.number("start_energy")
        unit["contents"], unit["lifetime"] = (
            kind.number("contents"),
            lasts or kind.number("lifetime"),
        )
        for column in ("inside", "addon", "target", "focus", "source", "user"):
            unit[column] = NOBODY
        self._feed(slot, 1)
        if finished:
            self.complete(slot)
        if unit["width"] or unit["barring"]:
            self._redraw()
        return slot

    def complete(self, slot: int) -> None:
        unit = self.units[slot]
        unit["progress"] = 1
        self._count(slot, 1)
        if unit["owner"] in self.players and not unit["lifetime"]:
            group = "structures" if unit["structure"] else "units"
            kind = self.kind(slot)
            self.owner(slot).score[f"total_value_{group}"] += sum(kind.price) // kind.batch

    def grow(self, kind: Kind, owner: int, point: Point, loops: int = 0) -> int:
        """Begin something that finishes by itself, in `loops` or else in its build time."""
        slot = self.spawn(kind, owner, point, finished=False)
        unit = self.units[slot]
        unit["verb"], unit["target"], unit["growth"] = Verb.CONSTRUCT, slot, loops or unit["growth"]
        return slot

    def transform(self, slot: int, kind: Kind) -> None:
        unit = self.units[slot]
        had_energy, vigour = unit["energy_max"] > 0, unit["health"] / unit["health_max"]
        was_wide = unit["width"]
        if self.rules.autocasts.get(kind.id) is not self.rules.autocasts.get(int(unit["kind"])):
            unit["autocast"] = self._autocasts(kind)
        self.restat(slot, kind)
        unit["health"] = vigour * unit["health_max"]
        unit["shield"] = min(unit["shield"], unit["shield_max"])
        if not had_energy:
            unit["energy"] = kind.number("start_energy")
        if was_wide or unit["width"]:
            self._redraw()

    def hand_over(self, slot: int, owner: int) -> None:
        """What it is making goes with it, and so do a Carrier's Interceptors."""
        for job in self.jobs.get(slot, ()):
            for player, sign in ((self.owner(slot), -1), (self.players[owner], 1)):
                player.under_way[job.ability.row["product"]] += sign
                player.food_used += sign * job.ability.food * job.started
        stored = [each for each in self.slots_where("source", slot) if self.units[each]["stored"]]
        for each in (slot, *stored):
            self.restat(each, owner=owner)
            self.units[each]["seen"] |= owner

    def restat(self, slot: int, kind: Kind | None = None, owner: int = 0) -> None:
        """Work a unit's stats out anew, perhaps for a new type or a new owner."""
        unit, held = self.units[slot], self.buffs.get(slot, {})
        counted = unit["progress"] >= 1 and int(unit["signal"]) != Signal.BUILT
        self._feed(slot, -1)
        self._count(slot, -int(counted))
        unit["owner"] = owner or unit["owner"]
        self._stats[slot] = self.stats[unit["owner"] % NEUTRAL, kind.id if kind else unit["kind"]]
        for buff in held:
            for column, factor, term in buff.changes:
                unit[column] = unit[column] * factor + term
        shown = [buff.id for buff in held if buff.id]
        unit["buff_ids"] = (shown + [0] * BUFFS_SHOWN)[:BUFFS_SHOWN]
        unit["buffs"] = sum(buff.bit for buff in held)
        unit["buff_end"] *= bool(shown)
        self._feed(slot, 1)
        self._count(slot, int(counted))

    def research(self, player: PlayerState, upgrade: Upgrade) -> None:
        """Improve the units that the player has, and those to come."""
        player.upgrades[upgrade.name], player.stale = upgrade, True
        for kinds, changes in upgrade.effects:
            for column, factor, term in changes:
                table = (self.stats if column in (STATS.names or ()) else self.weapons)[player.id]
                table[column][kinds] = table[column][kinds] * factor + term
            ours = self.units["alive"] & (self.units["owner"] == player.id)
            for slot in np.flatnonzero(ours & np.isin(self.units["kind"], kinds)).tolist():
                unit = self.units[slot]
                lacking = unit["health_max"] - unit["health"]
                self.restat(slot)
                unit["health"] = unit["health_max"] - lacking

    def erase(self, slot: int, mourned: bool = True) -> None:
        unit = self.units[slot]
        self.end_cast(slot)
        for notes in (self.buffs, self.unloading, self.rallies):
            notes.pop(slot, None)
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
        if unit["width"] or unit["barring"]:
            self._redraw()

    def look(self) -> None:
        self._outdate_maps()
        power_and_creep.power(self.units, self.terrain.heights)
        self.zones = [zone for zone in self.zones if zone.until > self.loop]
        for player in self.players.values():
            self.known(player)  # A snapshot shows the last moment that its structure was seen.
            bare = "show_map" in player.cheats
            fog.look(
                self.units, player.id, self.terrain.heights, player.sight, self._scans(player), bare
            )
            self.known(player)

    def known(self, player: PlayerState) -> Records:
        """The units as this player knows them, slot for slot. A snapshot has `seen` at 0."""
        memory = player.memory[: len(self.units)]
        fog.remember(self.units, player.id, player.sight, memory)
        return memory

    def known_ground(self, player: PlayerState, at_start: bool = False) -> Grid:
        """`at_start`, the game has not yet marked what is out of sight."""
        ground, known, first = self.terrain.ground, self.known(player), self.terrain.first_ground
        ground = (first if at_start and first is not None else ground).copy()
        pathing.stamp(ground, known[known["seen"] > 0] if at_start else known, True)
        return ground

    def known_creep(self, player: PlayerState) -> Grid:
        creep: Grid = self.creep & (player.sight == fog.VISIBLE)
        return creep

    def spread_creep(self, loops: int) -> None:
        power_and_creep.spread(
            self.units, self.terrain.heights, self.terrain.ground, self.creep, loops
        )

    def _redraw(self) -> None:
        self.routes.redraw(self.units)
        self._outdate_maps()

    def _outdate_maps(self) -> None:
        for player in self.players.values():
            player.maps.clear()

    def _scans(self, player: PlayerState) -> fog.Circles:
        scans = [(*z.point, z.radius) for z in self.zones if z.sees and z.owner == player.id]
        return np.array(scans, np.float64).reshape(-1, 3)

    def _autocasts(self, kind: Kind) -> bool:
        ability = self.rules.autocasts.get(kind.id)
        return ability is not None and ability.row["autocast"] == "on"

    def _feed(self, slot: int, sign: int) -> None:
        unit = self.units[slot]
        if player := self.players.get(int(unit["owner"])):
            player.food_used += sign * float(unit["food"])

    def _count(self, slot: int, sign: int) -> None:
        unit = self.units[slot]
        if player := self.players.get(int(unit["owner"])):
            player.food_provided += sign * float(unit["provides"])
            for name in self.kind(slot).counts_as:
                player.finished[name] += sign
                player.stale |= name in self.rules.required

    def _free_slot(self) -> int:
        taken = self.units["alive"].copy()
        for player in self.players.values():
            taken |= self.known(player)["alive"]
        taken[[slot for slot, _ in self.ghosts]] = True
        if not taken.all():
            return int(taken.argmin())
        self.units = self._slots[: len(self.units) + 1]
        return len(taken)
