"""Sends a worker to look at the enemy, and keeps count of the army that has been seen."""

from collections import Counter
from collections.abc import Iterator

from sc2.bot_ai import BotAI
from sc2.position import Point2
from sc2.unit import Unit

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.sites import Sites
from famml_bots.sc2.roster import PASSING, WORKERS
from famml_bots.sc2.scouted import REACH

ROUND = ((9, 0), (0, 9), (-9, 0), (0, -9), (9, 0))
SAME_BASE = 8


class Scouting:
    def __init__(self, bot: BotAI, census: Census, sites: Sites) -> None:
        self.bot, self.census, self._sites = bot, census, sites
        self._has_patrolled = False
        self.losses = 0.0, 0.0
        """The army supply that the enemy has lost, and that we have."""
        self._ours: dict[int, str] = {}
        self._looks = list(tuning.LOOKS)
        self._alive: dict[int, tuple[str, float]] = {}

    def step(self) -> None:
        bot, facts = self.bot, self.census.facts
        for unit in bot.enemy_units:
            real = unit.is_visible and not unit.is_hallucination
            if real and (name := facts.of(unit)) not in (*PASSING, *WORKERS):
                self._alive[unit.tag] = name, bot.time
        self._count_losses()
        if self._looks and bot.time >= self._looks[0] and (workers := self.census.free_workers()):
            del self._looks[0]
            self._send(workers[0], [*self._stops()])
        elif not self._has_patrolled and bot.time >= tuning.PATROL:
            self._has_patrolled, stops = True, self._sites.dark_corners()
            if stops and (workers := self.census.free_workers()):
                self._send(min(workers, key=lambda each: each.distance_to(stops[0])), stops)

    def is_inside(self) -> bool:
        """Whether the enemy's first base is in sight."""
        bot = self.bot
        bases = (each.position for each in bot.enemy_structures if each.is_visible)
        return not set(bot.enemy_start_locations).isdisjoint(bases)

    def _stops(self) -> Iterator[Point2]:
        """Round the enemy's main, and by their natural before and after: an all-in has none."""
        bot = self.bot
        starts = sorted(bot.enemy_start_locations, key=bot.start_location.distance_to)
        found = [each for each in starts if bot.enemy_structures.closer_than(REACH[0], each)]
        for start in found[:1] or starts:
            outside = (s for s in self._sites.expansions if s.distance_to(start) > SAME_BASE)
            natural = min(outside, key=lambda site: self._sites.walk(site, start), default=start)
            for _ in range(1 + (len(starts) == 1 and bot.time < tuning.LOOKS[1])):
                yield natural.towards(start, SAME_BASE / 2)
                yield from (start + Point2(offset) for offset in ROUND)
            yield natural.towards(start, SAME_BASE / 2)

    def _send(self, worker: Unit, stops: list[Point2]) -> None:
        for number, place in enumerate([*stops, self.bot.start_location]):
            worker.move(place, queue=number > 0)

    def _count_losses(self) -> None:
        census, (killed, lost) = self.census, self.losses
        for tag in self.bot.state.dead_units:
            if theirs := self._alive.pop(tag, None):
                killed += census.facts.units[theirs[0]].food_required
            elif ours := self._ours.get(tag):
                lost += census.facts.units[ours].food_required
        self.losses = killed, lost
        fighters = census.kit.fighters
        self._ours = {unit.tag: name for name in fighters for unit in census.ready.get(name, ())}

    def army(self) -> Counter[str]:
        """The supply of each type of enemy fighter that was seen lately and not seen to die."""
        since, facts = self.bot.time - tuning.STALE_SECONDS, self.census.facts.units
        self._alive = {tag: seen for tag, seen in self._alive.items() if seen[1] > since}
        supply: Counter[str] = Counter()
        for name, _ in self._alive.values():
            supply[name] += facts[name].food_required
        return +supply
