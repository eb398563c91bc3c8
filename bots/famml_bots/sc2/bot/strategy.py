"""The choices that memory makes above single orders: the opening, the army mix, when to attack."""

from collections import Counter, deque
from dataclasses import replace
from typing import Any

from sc2.bot_ai import BotAI

from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.scouting import Scouting
from famml_bots.sc2.bot.mix import Mix
from famml_bots.sc2.bot.plans import PLANS, STANDARD, Plan
from famml_bots.sc2.recording.bot_memory import BotMemory
from famml_core.schema import Event

LEARNED_OPENINGS = 2
REVIEW_SECONDS = 4
OPENING_SECONDS = 390
FULL_SUPPLY = 188
COUNTER_SUPPLY = 36
"""The army that will do for an attack just after a fight won."""
LATE_SECONDS = 30
"""A step of an opening that is this late is dropped."""


class Strategy:
    def __init__(self, bot: BotAI, memory: BotMemory, census: Census, scouting: Scouting) -> None:
        self.bot, self.memory, self.census, self.scouting = bot, memory, census, scouting
        self.plan = STANDARD
        self.mix = Mix(memory, census, scouting)
        self._attacks = memory.meetings.attacks()
        self._attack: tuple[int, float, float] | None = None
        self._recent = deque([(0.0, 0.0)], maxlen=60 // REVIEW_SECONDS)
        self._enemy = 0.0
        self._threat = self._guard = 0.0
        self._cloaked = False
        self.review_due = 0.0
        self._has_attacked = False

    def plans(self) -> dict[str, Plan]:
        learned = self.memory.learned.openings(
            self.bot.race, self.bot.enemy_race, self.memory.workers
        )
        scripted = [
            replace(STANDARD, name=each.name, steps=each.steps)
            for each in learned[:LEARNED_OPENINGS]
        ]
        return {plan.name: plan for plan in (*PLANS, *scripted)}

    def needs(self, now: Event) -> dict[str, Any]:
        """What the plan and the opponent ask for, as more senses."""
        plan, detection = self._plan_in_force, self._cloaked or "detection" in self.mix.advised
        return {
            "threat": self._threat,
            "guard": self._guard,
            "core": plan.workers,
            "army_to_expand": plan.army_to_expand,
            "detectors_wanted": now["bases"] if detection else int(now["workers"] > 55),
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
        self.memory.record(event="attack", action="attack", army=army, rule=rule)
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
            self.memory.record(event="attack", action="end", army=army, reward=reward, rule=rule)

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
        self._enemy = enemy.total()
        self._guard = self._plan_in_force.army_at(time + 25)
        self._recent.append(self.scouting.losses)
        # Early on, what this opponent did before says more than the little that has been seen.
        early = max(
            self.memory.meetings.army(time + 45), self.scouting.early_army(min(time + 25, 210))
        )
        self._threat = min(0.9 * max(self._enemy, early if time < 270 else 0), 90)
        self._cloaked |= any(
            each.is_cloaked and not each.is_flying for each in self.bot.enemy_units
        )
        self.mix.review(now, time, enemy)
