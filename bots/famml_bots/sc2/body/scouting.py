"""Sends a worker to look at the enemy, and keeps count of the army that has been seen."""

from collections import Counter

from sc2.bot_ai import BotAI

from famml_bots.sc2.body.census import Census
from famml_bots.sc2.watch import PASSING, WORKERS

LOOKS = (55, 190)
"""The game seconds at which a worker sets out."""
STALE_SECONDS = 150


class Scouting:
    def __init__(self, bot: BotAI, census: Census) -> None:
        self.bot, self.census = bot, census
        self.flying: set[str] = set()
        self._looks = list(LOOKS)
        self._alive: dict[int, tuple[str, float]] = {}

    def step(self) -> None:
        bot, names = self.bot, self.census.names
        for unit in bot.enemy_units:
            if (name := names.of(unit)) not in (*PASSING, *WORKERS):
                self._alive[unit.tag] = name, bot.time
                self.flying.update([name] * unit.is_flying)
        for tag in bot.state.dead_units:
            self._alive.pop(tag, None)
        if self._looks and bot.time >= self._looks[0] and (workers := self.census.free_workers()):
            del self._looks[0]
            homes = [each.position for each in bot.enemy_structures][
                :1
            ] or bot.enemy_start_locations
            for number, place in enumerate(sorted(homes, key=bot.start_location.distance_to)):
                workers[0].move(place.towards(bot.game_info.map_center, 6), queue=number > 0)

    def army(self) -> Counter[str]:
        """The supply of each type of enemy fighter that was seen lately and not seen to die."""
        since, facts = self.bot.time - STALE_SECONDS, self.census.names.facts
        self._alive = {tag: seen for tag, seen in self._alive.items() if seen[1] > since}
        supply: Counter[str] = Counter()
        for name, _ in self._alive.values():
            supply[name] += facts[name].food_required
        return +supply
