"""The army mix: what winners fielded, shifted against the enemy seen, predicted and inferred."""

import math
from collections import Counter
from collections.abc import Mapping
from functools import cache, partial

import numpy as np

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.forces import AIR, GROUND, UNSEEN_WEAPONS
from famml_bots.sc2.bot.mind.recall import Proposal
from famml_bots.sc2.knowledge.networks import is_taught_counter
from famml_bots.sc2.recording.bot_memory import BotMemory
from famml_bots.sc2.roster import FLYING, LAB, WORKERS


class Mix:
    def __init__(self, memory: BotMemory, census: Census) -> None:
        self.memory, self.census = memory, census
        self.fighters = [name for name in census.kit.fighters if name in census.recipes]
        self.shares = dict.fromkeys(self.fighters, 1.0)
        """Each one's part of the army's supply."""
        self.lacking = {name: len(self._lacks(name)) for name in self.fighters}
        """How many buildings each still needs."""
        self.advised: set[str] = set()
        """The advice that has been taken: "detection", "anti-air"."""
        self.fliers = 0
        """The supply of the enemy's that is known to fly and to shoot downwards."""
        self._rules = "the recalled games"
        self._expected: Counter[str] = Counter()
        self._is_taught = cache(partial(is_taught_counter, memory.semantic))
        self._said = ""
        self._forecast_due = float(tuning.FORECAST_SECONDS)
        self._inference_due = 2.5 * tuning.FORECAST_SECONDS  # Never in the step of a forecast.
        memory.hidden()  # It lays out its tables at the first call, which no step should wait for.

    def review(self, time: float, proposal: Proposal, seen: Counter[str]) -> None:
        if time >= self._inference_due:
            self._inference_due += tuning.FORECAST_SECONDS
            self._heed()
        if time >= self._forecast_due:
            self._forecast_due += tuning.FORECAST_SECONDS
            self._forecast()
        enemies = seen + self._expected
        lacks = {name: self._lacks(name) for name in self.fighters}
        self.lacking = {name: len(each) for name, each in lacks.items()}
        supplies = {n: proposal.fielded.get(n, 0) * self._supply(n) for n in self.fighters}
        total = sum(supplies.values()) or 1
        wealth = (self.census.workers + 1) / tuning.MOST_WORKERS
        unrecalled = tuning.UNRECALLED_SHARE * wealth**2
        shares = {
            name: (supply / total + unrecalled * tuning.FOR_EACH_LACK ** self.lacking[name])
            * tuning.HANDLED.get(name, 1) ** (1 - proposal.copied)
            * self._worth(name)
            * self._within_means(lacks[name])
            for name, supply in supplies.items()
        }
        shares = self._with_taught(self._countering(shares, enemies), enemies)
        self.shares = self._with_anti_air(shares, seen)
        self._say(enemies)

    def _with_taught(self, shares: dict[str, float], enemies: Counter[str]) -> dict[str, float]:
        """A counter that the user taught is fielded even if no recalled game had it."""
        scale = tuning.TAUGHT_SHARE * sum(shares.values()) / (enemies.total() or 1)
        return {
            name: share + scale * sum(n for e, n in enemies.items() if self._is_taught(name, e))
            for name, share in shares.items()
        }

    def _with_anti_air(self, shares: dict[str, float], seen: Counter[str]) -> dict[str, float]:
        """The shares, scaled to one, with enough that shoots upwards for what is seen to fly."""
        fliers = {name: n for name, n in seen.items() if name in FLYING and self.is_armed(name)}
        self.fliers = sum(n for name, n in fliers.items() if self._hits(name, flying=False))
        needed = tuning.FOR_EACH_FLIER * sum(fliers.values()) / (seen.total() + tuning.MIX_SLACK)
        if any(each.is_flying for each in self.census.bot.enemy_structures):
            needed = max(needed, tuning.FOR_LIFTED)
        able = {name: share for name, share in shares.items() if self._hits(name, flying=True)}
        total, of_able = sum(shares.values()), sum(able.values())
        part = max(min(needed, tuning.MOST_ANTI_AIR), of_able / total)
        scales = {True: part / of_able, False: (1 - part) / (total - of_able or 1)}
        return {name: share * scales[name in able] for name, share in shares.items()}

    def _within_means(self, lacks: set[str]) -> float:
        """A factor for a fighter's share: a small economy cannot pay for dear buildings too."""
        gas = sum(self.census.recipes.price(name)[1] for name in lacks)
        poverty = np.interp(
            self.census.workers, (tuning.WORKERS_FOR_TECH, tuning.RICH_WORKERS), (1, 0)
        )
        return float(0.5 ** (poverty * gas / tuning.HALVING_GAS))

    def _lacks(self, name: str, *wanting: str) -> set[str]:
        """The buildings that are still to be ordered before a type can be.

        Taught rules may form a circle, so those that are `wanting` it are passed over.
        """
        census, recipes = self.census, self.census.recipes
        needs = {recipes[name].by[0] + LAB if n == LAB else n for n in recipes.needs(name)}
        needs = (needs | {recipes[name].by[0]}) & recipes.keys() - {census.kit.worker}
        absent = [each for each in needs.difference(wanting) if not census.total(each)]
        further = (self._lacks(each, name, *wanting) for each in absent)
        return set(filter(recipes.is_structure, absent)).union(*further)

    def makeable(self) -> list[str]:
        """The fighters that lack no building."""
        return [name for name in self.fighters if not self.lacking[name]]

    def shortfalls(self, names: list[str]) -> dict[str, float]:
        """How many of each the army is short of, among these; the most supply first."""
        sizes = {name: self.census.counts[name] * self._supply(name) for name in names}
        shares = sum(self.shares[name] for name in names) or 1
        scale = (sum(sizes.values()) + tuning.MIX_SLACK) / shares
        short = {name: self.shares[name] * scale - size for name, size in sizes.items()}
        return {n: short[n] / self._supply(n) for n in sorted(short, key=lambda n: -short[n])}

    def fielded(self) -> float:
        """The supply of the fighters that are ready."""
        ready = self.census.ready
        return sum(len(ready.get(name, ())) * self._supply(name) for name in self.fighters)

    def gas_share(self) -> float:
        """Of the price of an army of this mix."""
        minerals, gas = self._price(self.shares)
        return gas / (minerals + gas)

    def match_for(self, enemies: Counter[str]) -> float:
        """How much of our army's supply is a match for one of theirs: cheap units need more."""
        ours = {name: self.census.counts[name] * self._supply(name) for name in self.fighters}
        if not (enemies and any(ours.values())):
            return 1
        theirs = max(sum(self._price(enemies)), tuning.MINERALS_A_SUPPLY)  # A cocoon has no price.
        return float((theirs / sum(self._price(ours))) ** tuning.BY_PRICE)

    def _price(self, supplies: Mapping[str, float]) -> tuple[float, float]:
        """The minerals and gas that such an army costs for each supply."""
        units, total = self.census.facts.units, sum(supplies.values())
        counts = [(units[name], n / total / self._supply(name)) for name, n in supplies.items()]
        return (
            sum(unit.mineral_cost * count for unit, count in counts),
            sum(unit.vespene_cost * count for unit, count in counts),
        )

    def reason(self, name: str) -> str:
        return f"{self.shares[name]:.0%} of the army, by {self._rules}"

    def _supply(self, name: str) -> float:
        return float(self.census.facts.units[name].food_required)

    def _heed(self) -> None:
        """Act on what the opponent probably has, or soon will."""
        for need, chance in self.memory.hidden(within=tuning.FORECAST_SECONDS).advice.items():
            if chance > tuning.LIKELY and need not in self.advised:
                self.advised.add(need)
                rule = f"needed with chance {chance:.2f}"
                self.memory.record(event="mix", action=f"get {need}", rule=rule)

    def _forecast(self) -> None:
        facts = self.census.facts.units
        forecast = self.memory.predict(1.5 * tuning.FORECAST_SECONDS).units
        units = sorted((forecast.keys() & facts.keys()).difference(WORKERS))
        self._expected = Counter(
            {n: round(tuning.FORECAST_SUPPLY * forecast[n]) for n in units if self._supply(n)}
        )

    def _hits(self, name: str, flying: bool) -> bool:
        if name in UNSEEN_WEAPONS:
            return UNSEEN_WEAPONS[name][flying] >= 0
        return any(
            w.type != (GROUND if flying else AIR) for w in self.census.facts.units[name].weapons
        )

    def is_armed(self, name: str) -> bool:
        return self._hits(name, flying=True) or self._hits(name, flying=False)

    def _is_kited(self, name: str, enemy: str) -> bool:
        """Whether the enemy can step back between its shots, and stay out of reach."""
        ours, theirs = (self.census.facts.units[each] for each in (name, enemy))
        reach, their_reach = (max((w.range for w in u.weapons), default=0) for u in (ours, theirs))
        return bool(0 < reach <= their_reach - 1 and ours.movement_speed <= theirs.movement_speed)

    def _worth(self, name: str) -> float:
        """A factor for a fighter's share, by the gas at hand and the advice taken."""
        worth = 1.0
        if self.census.recipes.price(name)[1]:
            idle = self.census.bot.vespene / tuning.IDLE_GAS - 1
            worth *= tuning.FOR_IDLE_GAS ** min(max(idle, 0), 1)
        if "anti-air" in self.advised and self._hits(name, flying=True):
            worth *= tuning.ANTI_AIR
        return worth

    def _countering(self, shares: dict[str, float], enemies: Counter[str]) -> dict[str, float]:
        """Counter rules move shares among those that have weapons. The others keep theirs."""
        armed = {name: share for name, share in shares.items() if enemies and self.is_armed(name)}
        moved = {name: share * self._edge(name, enemies) for name, share in armed.items()}
        scale = sum(armed.values()) / (sum(moved.values()) or 1)
        return shares | {name: scale * share for name, share in moved.items()}

    def _edge(self, name: str, enemies: Counter[str]) -> float:
        total, best = 0.0, tuning.BEST_TRADE if name in FLYING else 1
        for enemy, weight in enemies.items():
            flies = enemy in FLYING
            trade = self.memory.trade(name, enemy) if self._hits(name, flies) else 0.1
            most = tuning.KITED_TRADE if self._is_kited(name, enemy) else best
            total += weight * min(0.5 + 0.2 * flies if trade is None else trade, most)
        return math.exp(tuning.COUNTERING * (total / enemies.total() - 0.5))

    def _say(self, enemies: Counter[str]) -> None:
        against = ", ".join(name for name, _ in enemies.most_common(4)) or "an unknown army"
        self._rules = f"the recalled games and counter rules against {against}"
        tenths = {name: round(10 * share) for name, share in self.shares.items()}
        mix = ", ".join(f"{name} {10 * part}%" for name, part in tenths.items() if part)
        if mix != self._said:
            self._said = mix
            self.memory.record(event="mix", action=mix, rule=self._rules)
