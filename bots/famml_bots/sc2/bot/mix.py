"""The army mix: what to make against the enemy that has been seen, predicted and inferred."""

import math
from collections import Counter

from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.forces import AIR, GROUND
from famml_bots.sc2.bot.body.scouting import Scouting
from famml_bots.sc2.recording.bot_memory import BotMemory
from famml_bots.sc2.recording.events import RESOURCES
from famml_bots.sc2.roster import WORKERS
from famml_core.schema import Event

FORECAST_SECONDS = 90
LIKELY = 0.6


class Mix:
    def __init__(self, memory: BotMemory, census: Census, scouting: Scouting) -> None:
        self.memory, self.census, self.scouting = memory, census, scouting
        self.shares = {name: census.kit.products[name].share for name in census.kit.fighters}
        self.advised: set[str] = set()
        """The advice that has been taken: "detection", "anti-air"."""
        self._makeable: list[str] = []
        self._expected: Counter[str] = Counter()
        self._said = ""
        self._forecast_due = float(FORECAST_SECONDS)
        self._inference_due = 2.5 * FORECAST_SECONDS  # Never in the same step as a forecast.
        memory.hidden()  # It lays out its tables at the first call, which no step should wait for.

    def review(self, now: Event, time: float, seen: Counter[str]) -> None:
        self._makeable = [name for name in self.shares if self._lacks_only_money(name, now)]
        if time >= self._inference_due:
            self._inference_due += FORECAST_SECONDS
            self._heed()
        if time >= self._forecast_due:
            self._forecast_due += FORECAST_SECONDS
            self._forecast()
        enemies = seen + self._expected
        self.shares = {name: self._share(name, enemies) for name in self.shares}
        self._say(enemies)

    def surplus(self) -> set[str]:
        """The fighters of which there are more than the mix asks, among those that can be made."""
        counts, facts = self.census.counts, self.census.facts.units
        sizes = {name: counts[name] * facts[name].food_required for name in self._makeable}
        total, shares = sum(sizes.values()), sum(self.shares[name] for name in sizes)
        return {n for n, size in sizes.items() if size * shares > self.shares[n] * (total + 4)}

    def _lacks_only_money(self, name: str, now: Event) -> bool:
        product, orders = self.census.recipes.get(name), self.memory.orders
        if product is None or self.census.ready.keys().isdisjoint(product.by):
            return False
        price = orders.price(name)
        bank = {each: max(now[each], price.get(each, 0)) for each in RESOURCES}
        return orders.allows({**bank, "action": name, "has": now["has"]})

    def _heed(self) -> None:
        """Act on what the opponent probably has, or soon will."""
        for need, chance in self.memory.hidden(within=FORECAST_SECONDS).advice.items():
            if chance > LIKELY and need not in self.advised:
                self.advised.add(need)
                rule = f"needed with chance {chance:.2f}"
                self.memory.record(event="mix", action=f"get {need}", rule=rule)

    def _forecast(self) -> None:
        """A fighter that is sure to come weighs as much as four supply of one that was seen."""
        facts, forecast = self.census.facts.units, self.memory.predict(1.5 * FORECAST_SECONDS).units
        units = sorted((forecast.keys() & facts.keys()).difference(WORKERS))
        self._expected = Counter(
            {name: round(4 * forecast[name]) for name in units if facts[name].food_required}
        )

    def _share(self, name: str, enemies: Counter[str]) -> float:
        share = self.census.kit.products[name].share
        weapons = self.census.facts.units[name].weapons if name in self.census.recipes else ()
        if "anti-air" in self.advised and any(each.type != GROUND for each in weapons):
            share *= 1.3
        return share * math.exp(5 * (self._trade(name, enemies) - 0.5))

    def _trade(self, name: str, enemies: Counter[str]) -> float:
        """How a fighter trades against the expected army, by counter rules. Even is 0.5."""
        facts = self.census.facts.units.get(name)
        if facts is None or not facts.weapons or not enemies:
            return 0.5
        total = 0.0
        for enemy, weight in enemies.items():
            flies = enemy in self.scouting.flying
            hits = any(each.type != (GROUND if flies else AIR) for each in facts.weapons)
            trade = self.memory.trade(name, enemy) if hits else 0.1
            total += weight * (0.5 + 0.2 * flies if trade is None else trade)
        return total / enemies.total()

    def _say(self, enemies: Counter[str]) -> None:
        total = sum(self.shares.values())
        tenths = {name: round(10 * share / total) for name, share in self.shares.items()}
        mix = ", ".join(f"{name} {10 * part}%" for name, part in tenths.items() if part)
        if mix != self._said:
            self._said = mix
            against = ", ".join(name for name, _ in enemies.most_common(4)) or "an unknown army"
            self.memory.record(event="mix", action=mix, rule=f"counter rules against {against}")
