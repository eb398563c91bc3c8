"""One game from the first loop to the result."""

import math
import random
from collections import deque
from collections.abc import Sequence

from s2clientprotocol import error_pb2 as results
from s2clientprotocol import sc2api_pb2 as api

from ..kernels import combat, crowds, damage, escorts, movement, power_and_creep, upkeep, workers
from ..kernels.records import LOOPS_PER_SECOND, NEUTRAL, Ledger, Signal, Verb
from ..maps.terrain import Terrain
from ..opponent import Opponent, Script
from . import (
    alerts,
    arrivals,
    autocast,
    cheats,
    construction,
    larvae,
    production,
    rallies,
    spells,
    tasks,
    transports,
)
from .players import PlayerState
from .rules import RACE_TABLE, Rules
from .score import Scores
from .world import World

AUTOCAST_LOOPS, LOOK_LOOPS, CREEP_LOOPS = 4, 8, 32
RECEDING_LOOPS = 128  # for creep with no source to lose a cell at its edge
INCOME_LOOPS, INCOME_SAMPLES = 32, 12
LAST_LOOP = 1 << 19  # The real game stops here too, after six and a half hours.


class Match:
    """`seats` gives each player's race, and a script if the server is to play it."""

    def __init__(
        self, rules: Rules, terrain: Terrain, seats: Sequence[tuple[str, Script | None]], seed: int
    ) -> None:
        self.world = world = World(rules, terrain)
        self.results: dict[int, int] = {}
        self.doomed: PlayerState | None = None
        """Who loses on the next loop. burnysc2 fails if a game ends within a bot's step."""
        self.scores = Scores(world)
        chance = random.Random(seed)
        for name, x, y in terrain.resources:
            world.spawn(rules.named[name], NEUTRAL, (x, y))
        starts = chance.sample(terrain.starts, len(seats))
        players = [world.seat(race, start) for (race, _), start in zip(seats, starts, strict=True)]
        self._opponents = [
            Opponent(world, player, script, random.Random(chance.random()))
            for player, (_, script) in zip(players, seats, strict=True)
            if script and not terrain.is_empty
        ]
        for player in () if terrain.is_empty else players:
            self._settle(player)
        world.spread_creep(LAST_LOOP)
        world.look()
        workers.count_harvesters(world.units, len(world.terrain.resources))
        self._takings: deque[Ledger] = deque([world.collected.copy()], INCOME_SAMPLES + 1)

    def run(self, loops: int) -> None:
        for _ in range(loops):
            if self.results:
                return
            self._tick()
            if self.doomed:
                self.concede(self.doomed)

    def income(self, player: PlayerState) -> list[float]:
        """Minerals and vespene a minute, lately."""
        minutes = INCOME_LOOPS * INCOME_SAMPLES / LOOPS_PER_SECOND / 60
        return list((self._takings[-1] - self._takings[0])[player.id] / minutes)

    def judge(self) -> None:
        """A player with no structure left has lost, unless the map is the empty one."""
        units = self.world.units
        standing = set(
            units["owner"][units["alive"] & units["structure"] & ~units["minor"]].tolist()
        ) - {NEUTRAL}
        if self.world.terrain.is_empty:
            standing = set(self.world.players)
        if len(standing) == 1:
            self.results = {
                p: api.Victory if p in standing else api.Defeat for p in self.world.players
            }
        elif not standing or self.world.loop >= LAST_LOOP:
            self.results = dict.fromkeys(self.world.players, api.Tie)

    def concede(self, loser: PlayerState) -> None:
        players = self.world.players
        self.results = self.results or {
            p: api.Defeat if p == loser.id else api.Victory for p in players
        }

    def _settle(self, player: PlayerState) -> None:
        world, race = self.world, RACE_TABLE[player.race]
        hall = world.spawn(world.rules.named[race["hall"]], player.id, player.start)
        rallies.to_minerals(world, hall)
        if world.units[hall]["hatchery"]:
            larvae.lay(world, hall, larvae.NATURAL_LARVAE)
        for name in race.get("escort", ()):
            world.spawn(world.rules.named[name], player.id, player.start)
        patches = world.slots_where("mineral", True)
        patches.sort(key=lambda slot: math.dist(player.start, world.position(slot)))
        for index in range(world.rules.starting_workers):
            patch = patches[index % 8]
            (x, y), (to_x, to_y) = player.start, world.position(patch)
            angle = math.atan2(to_y - y, to_x - x) + 0.2 * (index // 8)
            spot = x + 3.3 * math.cos(angle), y + 3.3 * math.sin(angle)
            worker = world.spawn(world.rules.named[race["worker"]], player.id, spot)
            rallies.send(world, worker, (to_x, to_y), patch)

    def _tick(self) -> None:
        world = self.world
        for opponent in self._opponents:
            opponent.play()
        world.loop += 1
        for player in world.players.values():
            cheats.keep_up(world, player)
        self.scores.count_wounds(by_weapons=False)
        self._fight()
        units = world.units
        self.scores.count_wounds(by_weapons=True)  # After all damage, before healing and deaths.
        upkeep.heal(units, world.loop)
        workers.harvest(units, world.collected)
        workers.construct(units, world.collected, world.spent)
        escorts.escort(units, world.loop)
        movement.travel(units)
        routes = world.routes
        movement.walk(
            units, routes.grounds, world.creep, routes.goals, routes.floods, routes.queues
        )
        if world.loop % 2:
            crowds.jostle(units, routes.grounds)
        upkeep.age(units)
        for slot in units["signal"].nonzero()[0].tolist():
            self._answer(slot)
        production.advance(world)
        for carrier in list(world.unloading):
            transports.keep_unloading(world, carrier)
        if world.loop % AUTOCAST_LOOPS == 0:
            autocast.attend(world)
        workers.count_harvesters(world.units, len(world.terrain.resources))
        if world.loop % CREEP_LOOPS == 0:
            if world.loop % RECEDING_LOOPS == 0:
                power_and_creep.recede(world.creep)
            world.spread_creep(CREEP_LOOPS)
            power_and_creep.wither(world.units, world.creep, CREEP_LOOPS)
        if world.loop % LOOK_LOOPS == 0:
            larvae.tend(world, LOOK_LOOPS)
            world.look()
            tasks.clear_ghosts(world)
        if world.loop % INCOME_LOOPS == 0:
            self._takings.append(world.collected.copy())
            self.scores.count_idlers(INCOME_LOOPS)
            self.judge()

    def _fight(self) -> None:
        """Shots, then the spells that ride on them, then the effects that are due."""
        world = self.world
        units, tally, shots = world.units, world.tally, world.shots
        fired = tally.item(damage.UNDER_WAY)
        tally[damage.UNDER_WAY] = combat.fight(units, world.weapons, shots, fired, world.loop)
        damage.land(units, world.weapons, shots, tally, world.loop)
        if hits := tally.item(damage.WITH_SPELLS):
            tally[damage.WITH_SPELLS] = 0
            for shot in shots[1, :hits]:
                spell, target = world.rules.on_hit[int(shot["kind"])], int(shot["target"])
                hit = spells.prepare(world, spell, shot["shooter"], world.position(target), target)
                hit.owner = int(shot["owner"])
                spells.set_off(world, hit)
        if world.loop in world.agenda:
            for deed in world.agenda[world.loop]:
                deed()
            del world.agenda[world.loop]

    def _answer(self, slot: int) -> None:
        world = self.world
        unit = world.units[slot]
        signal, unit["signal"] = int(unit["signal"]), Signal.NONE
        match signal:
            case Signal.STUCK if int(unit["verb"]) == Verb.BUILD:
                tasks.fail(world, slot, results.CouldntReachTarget)
            case Signal.DONE | Signal.STUCK:
                tasks.finish(world, slot)
            case Signal.ARRIVED:
                arrivals.arrive(world, slot)
            case Signal.BUILT:
                construction.complete_structure(world, slot)
            case Signal.DIED:
                self._bury(slot)
            case Signal.BORN:
                spell = world.rules.on_birth[int(unit["kind"])]
                spells.set_off(world, spells.prepare(world, spell, slot))

    def _bury(self, slot: int) -> None:
        world = self.world
        self.scores.count_death(slot)
        alerts.ended(world, slot)
        unit, spell = world.units[slot], world.rules.on_death.get(world.kind(slot).id)
        legacy = spells.prepare(world, spell, slot) if spell and unit["progress"] >= 1 else None
        production.remove(world, slot)
        if legacy:
            spells.set_off(world, legacy)
