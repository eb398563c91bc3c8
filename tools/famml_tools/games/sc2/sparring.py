"""Stages fights of equal cost on the practice server, by the game's debug commands."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from itertools import combinations, product
from typing import Any, NamedTuple

import pyarrow as pa
from s2clientprotocol.debug_pb2 import DebugSetUnitValue
from sc2.bot_ai import BotAI
from sc2.data import Race
from sc2.ids.ability_id import AbilityId as A
from sc2.ids.unit_typeid import UnitTypeId
from sc2.player import Bot
from sc2.position import Point2
from sc2.unit import Unit

from famml_bots.sc2.knowledge.sparring import FIGHTS, SPARRING
from famml_bots.sc2.roster import ALIASES, TALL, UNITS
from famml_tools.arenas.sc2.versus import play_match
from replay_store import Header

MAP, STEP_LOOPS = "Empty128", 12
BUDGETS = 1000, 2000
"""A pair fights once with armies of about each worth."""
APART = 24
LONGEST_SECONDS, LULL_SECONDS = 90, 15
"""A fight also ends after so long, or when neither side has reached a new low for so long."""
FIGHTS_A_MATCH = 150
"""The game ends a match after six and a half hours."""
ENERGY = 100
AIM_SECONDS = 3
"""So often a unit is sent at the nearest enemy."""

FIGHTERS = tuple(
    name
    for name in UNITS
    if name not in ("Medivac", "Observer", "WarpPrism", "Overseer", "Viper", "Mothership")
)
"""Those that can kill, and of which a player may have several."""
HIDDEN = "DarkTemplar", "LurkerMP", "WidowMine"
OBSERVERS = tuple(product(range(-16, 17, 8), (-9, 9)))
"""Their enemy has one at each of these places, beside the fight and out of a mine's reach."""
ARMING_LOOPS = 900
"""Carriers are given so long to build their Interceptors."""


class Use(NamedTuple):
    """A unit uses an ability so often, once an enemy that it suits is so near."""

    ability: A
    reach: float
    seconds: float = 2
    suits: Callable[[Unit], bool] = lambda enemy: True


def _walks(enemy: Unit) -> bool:
    return not enemy.is_flying


def _is_low(enemy: Unit) -> bool:
    return _walks(enemy) and enemy.name not in TALL


def _is_armoured_flyer(enemy: Unit) -> bool:
    return bool(enemy.is_flying and enemy.is_armored)


USES = {
    "Marine": Use(A.EFFECT_STIM, 8, 11),
    "Marauder": Use(A.EFFECT_STIM, 8, 11, _walks),
    "Ghost": Use(A.EFFECT_GHOSTSNIPE, 10, suits=lambda enemy: enemy.is_biological),
    "WidowMine": Use(A.BURROWDOWN_WIDOWMINE, 7),
    "SiegeTank": Use(A.SIEGEMODE_SIEGEMODE, 16, suits=_walks),
    "Thor": Use(A.MORPH_THORHIGHIMPACTMODE, APART * 2, suits=_is_armoured_flyer),
    "VikingFighter": Use(A.MORPH_VIKINGASSAULTMODE, 14, suits=_is_low),
    "Liberator": Use(A.MORPH_LIBERATORAGMODE, 8, 4, _walks),
    "Raven": Use(A.BUILDAUTOTURRET_AUTOTURRET, 7),
    "Battlecruiser": Use(A.YAMATO_YAMATOGUN, 10, 4),
    "HighTemplar": Use(A.PSISTORM_PSISTORM, 9),
    "Disruptor": Use(A.EFFECT_PURIFICATIONNOVA, 10, suits=_walks),
    "Oracle": Use(A.BEHAVIOR_PULSARBEAMON, 6, suits=_walks),
    "VoidRay": Use(A.EFFECT_VOIDRAYPRISMATICALIGNMENT, 6, suits=lambda enemy: enemy.is_armored),
    "Ravager": Use(A.EFFECT_CORROSIVEBILE, 9),
    "LurkerMP": Use(A.BURROWDOWN_LURKER, 9, suits=_walks),
    "Infestor": Use(A.FUNGALGROWTH_FUNGALGROWTH, 10),
    "SwarmHostMP": Use(A.EFFECT_SPAWNLOCUSTS, 18, suits=_walks),
}

Progress = Callable[[int, int], object]
Bout = tuple[tuple[str, str], int]
"""Two types, and a budget."""


def spar(names: Sequence[str], progress: Progress) -> tuple[Header, pa.Table]:
    """An episode in which each of these types has fought each other."""
    # The hidden go second, so that the referee has Observers and sees all that is on the map.
    pairs = combinations(sorted(names, key=HIDDEN.__contains__), 2)
    bouts, fights = [*product(pairs, BUDGETS)], list[dict[str, Any]]()
    for start in range(0, len(bouts), FIGHTS_A_MATCH):
        some = bouts[start : start + FIGHTS_A_MATCH]
        referee = Referee(some, fights, lambda: progress(len(fights), len(bouts)))
        players = Bot(Race.Terran, referee), Bot(Race.Terran, Partner())
        outcome = asyncio.run(play_match(*players, MAP, seed=0, limit=10**7))
        if error := outcome.errors[0]:
            raise error
    header = Header(game="sc2", kind=SPARRING, engine="practice", version=referee.version, map=MAP)
    return header, pa.Table.from_pylist(fights, FIGHTS)


class Partner(BotAI):
    """Owns the second army. Only a player can ask for its own cheats."""

    async def on_start(self) -> None:
        await self.client.debug_upgrade()
        await self.client.debug_free()

    async def on_step(self, iteration: int) -> None:
        self.client.game_step = 10_000


class Referee(BotAI):
    """Commands both armies alike, with no retreat and no focus of fire."""

    def __init__(
        self, bouts: list[Bout], fights: list[dict[str, Any]], fought: Callable[[], object]
    ) -> None:
        """It adds a row to `fights` for each bout, and then calls `fought`."""
        self._bouts, self._fights, self._fought = bouts, fights, fought
        self._script = self._play()

    async def on_start(self) -> None:
        self.client.game_step = STEP_LOOPS
        self.version = (await self.client.ping()).ping.game_version
        await self.client.debug_upgrade()
        await self.client.debug_free()
        await self.client.debug_show_map()
        await self.client.debug_control_enemy()

    async def on_step(self, iteration: int) -> None:
        await anext(self._script)

    async def _play(self) -> AsyncIterator[None]:
        """It yields to let the game take a step."""
        for pair, budget in self._bouts:
            async for _ in self._fight(pair, budget):
                yield
            while self.all_units:
                await self.client.debug_kill_unit(self.all_units)
                yield
            self._fought()
        await self.client.leave()
        yield

    async def _fight(self, pair: tuple[str, str], budget: int) -> AsyncIterator[None]:
        kinds = [UnitTypeId[name.upper()] for name in pair]
        prices = [(each := self.calculate_unit_value(k)).minerals + each.vespene for k in kinds]
        worth = max(prices) * round(budget / max(prices))
        counts = [round(worth / price) for price in prices]
        made, centre = [], self.game_info.map_center
        for side, way in enumerate((-1, 1)):
            made.append((kinds[side], counts[side], centre.offset((way * APART / 2, 0)), side + 1))
            for place in OBSERVERS if pair[1 - side] in HIDDEN else ():
                made.append((UnitTypeId.OBSERVER, 1, centre.offset(place), side + 1))
        await self.client.debug_create_unit(made)
        self.client.game_step = ARMING_LOOPS if "Carrier" in pair else STEP_LOOPS
        yield
        self.client.game_step = STEP_LOOPS
        if casters := [each.tag for each in self.all_units if each.energy_max]:
            await self.client.debug_set_unit_value(casters, DebugSetUnitValue.Energy, ENERGY)

        began = changed = self.time
        full = lows = self._healths(pair)
        due = defaultdict[tuple[int, str], float](float)
        while all(lows) and self.time < min(began + LONGEST_SECONDS, changed + LULL_SECONDS):
            self._command(pair, due)
            yield
            now = [*map(min, lows, self._healths(pair))]
            changed, lows = changed if now == lows else self.time, now
        row: list[Any] = []
        for name, count, price, whole, left in zip(pair, counts, prices, full, lows, strict=True):
            row += name, count, count * price, round(count * price * (1 - left / whole))
        self._fights.append(dict(zip(FIGHTS.names, row, strict=True)))

    def _armies(self, pair: tuple[str, str]) -> list[list[Unit]]:
        return [
            [each for each in units if ALIASES.get(each.name, each.name) == name]
            for name, units in zip(pair, (self.units, self.enemy_units), strict=True)
        ]

    def _healths(self, pair: tuple[str, str]) -> list[float]:
        return [sum(each.health + each.shield for each in army) for army in self._armies(pair)]

    def _command(self, pair: tuple[str, str], due: dict[tuple[int, str], float]) -> None:
        """An ability that is refused, for lack of energy or the like, leaves the attack going."""
        armies = self._armies(pair)
        for name, army, enemies in zip(pair, armies, armies[::-1], strict=True):
            use = USES.get(name)
            if use and not use.suits(enemies[0]):
                use = None
            for unit in army:
                may_use = use and due[unit.tag, "use"] <= self.time
                if not may_use and due[unit.tag, "aim"] > self.time:
                    continue
                enemy = unit.position.closest(enemies)
                if use and may_use and unit.distance_to(enemy) <= use.reach:
                    unit(use.ability, self._target(use.ability, unit, enemy))
                    unit.attack(enemy.position, queue=True)
                    due[unit.tag, "use"] = self.time + use.seconds
                    due[unit.tag, "aim"] = self.time + AIM_SECONDS
                elif due[unit.tag, "aim"] <= self.time:
                    unit.attack(enemy.position)
                    due[unit.tag, "aim"] = self.time + AIM_SECONDS

    def _target(self, ability: A, unit: Unit, enemy: Unit) -> Unit | Point2 | None:
        if ability == A.BUILDAUTOTURRET_AUTOTURRET:
            return unit.position.towards(enemy, 2)
        data = self.game_data.abilities[ability.value]._proto
        return {data.Point: enemy.position, data.Unit: enemy}.get(data.target)
