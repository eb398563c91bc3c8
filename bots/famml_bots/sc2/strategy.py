"""The choices that memory makes above single orders: the opening, the army mix, when to attack."""

import math
from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sc2.bot_ai import BotAI

from famml_bots.sc2.body.census import Census
from famml_bots.sc2.body.forces import AIR, GROUND
from famml_bots.sc2.body.scouting import Scouting
from famml_bots.sc2.match_memory import MatchMemory
from famml_bots.sc2.plans import PLANS, STANDARD, Plan
from famml_bots.sc2.watch import WORKERS
from famml_core.schema import Event

LEARNED_OPENINGS = 2
REVIEW_SECONDS = 4
FORECAST_SECONDS = 90
OPENING_SECONDS = 390
FULL_SUPPLY = 188
LIKELY = 0.6
THREATS = {
    "detection": ("DarkTemplar", "Banshee", "WidowMine", "LurkerMP"),
    "anti-air": ("Mutalisk", "VoidRay", "Banshee", "Battlecruiser", "Oracle"),
}
COUNTER_SUPPLY = 36
"""The army that will do for an attack just after a fight won."""
LATE_SECONDS = 30
"""A step of an opening that is this late is dropped."""


class Strategy:
    def __init__(self, bot: BotAI, memory: MatchMemory, census: Census, scouting: Scouting) -> None:
        self.bot, self.memory, self.census, self.scouting = bot, memory, census, scouting
        self.plan = STANDARD
        self.mix = {name: census.kit.products[name].share for name in census.kit.fighters}
        self._attacks = memory.dossier.attacks()
        self._attack: tuple[int, float, float] | None = None
        self._recent = deque([(0.0, 0.0)], maxlen=60 // REVIEW_SECONDS)
        self._enemy = 0.0
        self._threat = self._guard = 0.0
        self._detection = False
        self._expected: Counter[str] = Counter()
        self._advised: set[str] = set()
        self._makeable: list[str] = []
        self.review_due = 0.0
        self._forecast_due = float(FORECAST_SECONDS)
        self._inference_due = 2.5 * FORECAST_SECONDS  # Never in the same step as a forecast.
        self._said = ""
        self._has_attacked = False
        # Each of these builds its tables at the first call, which no step should wait for.
        memory.predicted(FORECAST_SECONDS)
        memory.hidden()
        memory.learned.trade("Marine", "Marine")

    def plans(self) -> dict[str, Plan]:
        learned = self.memory.learned.openings(self.bot.race.name, self.bot.enemy_race.name)
        scripted = [
            replace(STANDARD, name=each.name, steps=each.steps)
            for each in learned[:LEARNED_OPENINGS]
        ]
        return {plan.name: plan for plan in (*PLANS, *scripted)}

    def needs(self, now: Event) -> dict[str, Any]:
        """What the plan and the opponent ask for, as more senses."""
        plan = self._plan_in_force
        return {
            "threat": self._threat,
            "guard": self._guard,
            "core": plan.workers,
            "army_to_expand": plan.army_to_expand,
            "detectors_wanted": now["bases"] if self._detection else int(now["workers"] > 55),
        }

    def next_step(self) -> str | None:
        """The building that the opening has due, while nothing threatens."""
        due: Counter[str] = Counter(self.census.kit.bases[:1])
        for name, second in self.plan.steps if self._threat <= self.bot.supply_army else ():
            due[name] += 1
            if (
                second - 3 < self.bot.time < second + LATE_SECONDS
                and self.census.counts[name] < due[name]
            ):
                return name
        return None

    def surplus(self) -> set[str]:
        """The fighters of which there are more than the mix asks, among those that can be made."""
        counts, facts = self.census.counts, self.census.names.facts
        sizes = {name: counts[name] * facts[name].food_required for name in self._makeable}
        total, shares = sum(sizes.values()), sum(self.mix[name] for name in sizes)
        return {
            name for name, size in sizes.items() if size * shares > self.mix[name] * (total + 4)
        }

    def _lacks_only_money(self, name: str, now: Event) -> bool:
        product, requirements = self.census.products.get(name), self.memory.knowledge.requirements
        if product is None or self.census.ready.keys().isdisjoint(product.by):
            return False
        price = requirements.price(name) or {}
        bank = {each: max(now[each], price.get(each, 0)) for each in requirements.steps}
        return requirements.allows({**bank, "action": name, "has": now["has"]})

    def should_attack(self) -> bool:
        bot = self.bot
        army, enough = int(bot.supply_army), self._plan_in_force.first_attack
        enough = min(enough, COUNTER_SUPPLY) if self._has_won_a_fight() else enough
        if bot.supply_used >= FULL_SUPPLY or (not bot.townhalls or bot.time > 1200):
            rule = "the army cannot grow"
        elif army < max(enough, 1.2 * self._enemy):
            return False
        elif (value := self._attacks.values({"army": army})[0]) >= 0.5:
            rule = f"IF opponent = {self.memory.opponent} AND army = {army} THEN attack {value:.2f}"
        else:
            return False
        self._attack = army, *self.scouting.losses
        self.memory.note(event="attack", action="attack", army=army, rule=rule)
        return True

    def attack_ended(self, won: bool = False) -> None:
        """Learn what the attack was worth: the share of the losses that were the enemy's."""
        if self._attack is not None:
            (army, *before), self._attack = self._attack, None
            self._has_attacked = True
            killed, lost = (a - b for a, b in zip(self.scouting.losses, before, strict=True))
            # Falling back without a fight is a poor result too.
            reward = 1.0 if won else min(max((killed + 2) / (killed + lost + 8), 0), 1)
            self._attacks.reinforce({"army": army}, "attack", reward)
            rule = "victory" if won else f"killed {killed:.0f} supply, lost {lost:.0f}"
            self.memory.note(event="attack", action="end", army=army, reward=reward, rule=rule)

    @property
    def _plan_in_force(self) -> Plan:
        """An opening lasts only until its first attack is over."""
        return STANDARD if self._has_attacked or self.bot.time > OPENING_SECONDS else self.plan

    def _has_won_a_fight(self) -> bool:
        """Whether the enemy has lately lost much more than we have."""
        killed, lost = (a - b for a, b in zip(self.scouting.losses, self._recent[0], strict=True))
        return killed > 1.3 * lost + 12

    def review(self, now: Event) -> None:
        """Judge the threat and the mix anew."""
        time, enemy = self.bot.time, self.scouting.army()
        self.review_due = time + REVIEW_SECONDS
        self._makeable = [name for name in self.mix if self._lacks_only_money(name, now)]
        self._enemy = enemy.total()
        self._guard = self._plan_in_force.army_at(time + 25)
        self._recent.append(self.scouting.losses)
        # Early on, what this opponent did before says more than the little that has been seen.
        early = max(
            self.memory.dossier.army(time + 45), self.scouting.early_army(min(time + 25, 210))
        )
        self._threat = min(0.9 * max(self._enemy, early if time < 270 else 0), 90)
        self._detection |= any(
            each.is_cloaked and not each.is_flying for each in self.bot.enemy_units
        )
        if time >= self._inference_due:
            self._inference_due += FORECAST_SECONDS
            self._heed(self.memory.hidden().advice)
        if time >= self._forecast_due:
            self._forecast_due += FORECAST_SECONDS
            facts, forecast = self.census.names.facts, self.memory.predicted(1.5 * FORECAST_SECONDS)
            fighters = (n for n in forecast.keys() & facts.keys() if facts[n].food_required)
            self._expected = Counter(
                {
                    name: round(4 * forecast[name])
                    for name in sorted(fighters)
                    if name not in WORKERS
                }
            )
        weights = enemy + self._expected
        for name in self.mix:
            share = self.census.kit.products[name].share
            weapons = self.census.names.facts[name].weapons if name in self.census.products else ()
            if "anti-air" in self._advised and any(each.type != GROUND for each in weapons):
                share *= 1.3
            self.mix[name] = share * math.exp(5 * (self._trade(name, weights) - 0.5))
        self._say_mix(weights)

    def _heed(self, advice: Mapping[str, float]) -> None:
        """Act on what the opponent probably has, by the blended query and by their own past."""
        soon = self.bot.time + FORECAST_SECONDS
        for need, units in THREATS.items():
            past = (self.memory.dossier.shown(unit, soon) for unit in units)
            chance = max(advice.get(need, 0), *(hits / (matches + 0.5) for hits, matches in past))
            if chance > LIKELY and need not in self._advised:
                self._advised.add(need)
                self.memory.note(
                    event="mix", action=f"get {need}", rule=f"needed with chance {chance:.2f}"
                )
        self._detection |= "detection" in self._advised

    def _trade(self, name: str, enemies: Counter[str]) -> float:
        """How a fighter trades against the expected army, by counter rules. Even is 0.5."""
        facts = self.census.names.facts.get(name)
        if facts is None or not facts.weapons or not enemies:
            return 0.5
        total = 0.0
        for enemy, weight in enemies.items():
            flies = enemy in self.scouting.flying
            hits = any(each.type != (GROUND if flies else AIR) for each in facts.weapons)
            trade = self.memory.learned.trade(name, enemy) if hits else 0.1
            total += weight * (0.5 + 0.2 * flies if trade is None else trade)
        return total / enemies.total()

    def _say_mix(self, enemies: Counter[str]) -> None:
        total = sum(self.mix.values())
        mix = ", ".join(
            f"{name} {round(10 * share / total)}0%"
            for name, share in self.mix.items()
            if share / total >= 0.05
        )
        if mix != self._said:
            self._said = mix
            against = ", ".join(name for name, _ in enemies.most_common(4)) or "an unknown army"
            self.memory.note(event="mix", action=mix, rule=f"counter rules against {against}")
