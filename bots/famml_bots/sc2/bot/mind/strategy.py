"""The choices that procedural memory makes, and the games that episodic memory recalls for them."""

from collections import Counter, deque
from dataclasses import replace

import numpy as np
from sc2.bot_ai import BotAI

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.economy import MULE_ENERGY
from famml_bots.sc2.bot.body.scouting import Scouting
from famml_bots.sc2.bot.mind.mix import Mix
from famml_bots.sc2.bot.mind.plans import PLANS, SAFE, STANDARD, Plan
from famml_bots.sc2.bot.mind.recall import Proposal, Recall
from famml_bots.sc2.bot.mind.winners import Winners
from famml_bots.sc2.recording.bot_memory import BotMemory

LEARNED_OPENINGS = 2


class Strategy:
    def __init__(
        self, bot: BotAI, memory: BotMemory, census: Census, scouting: Scouting, opening: str | None
    ) -> None:
        self.bot, self.memory, self.census, self.scouting = bot, memory, census, scouting
        race, plans = bot.race.name, self._plans()
        if opening is not None and opening not in plans:
            raise ValueError(f"unknown opening {opening!r}: choose from {', '.join(plans)}")
        self.plan = plans[memory.opening([opening] if opening else [*plans])]
        self.mix = Mix(memory, census)
        winners = Winners.recalled(memory, census.recipes, race, bot.enemy_race.name)
        self._recall = Recall(winners, census)
        self.proposal = Proposal()
        self._behind = 0.0
        self.threat = 0.0
        """The army supply to have before anything else."""
        self.enemy_hides = False
        self.review_due = self._recall_due = 0.0
        self._shown = 0
        self._wave = 0
        self._defends: bool | None = None
        self._attack: tuple[int, float, float] | None = None
        self._recent = deque([(0.0, 0.0)], maxlen=60 // tuning.REVIEW_SECONDS)
        self._enemy = 0.0
        self._made = 0.0, 0.0  # A second, and all the army supply that the enemy had made by then.
        self._has_attacked = False
        self.is_alarmed = False
        """Whether memory suspects a rush, a proxy or an all-in."""
        self._recall_anew()

    @property
    def pace(self) -> float:
        """The second of the recalled games that this one has reached."""
        return float(self.bot.time - self._behind)

    @property
    def is_opening(self) -> bool:
        is_over = self._has_attacked or (self._attack is not None and not self.plan.reinforces)
        return not is_over and self.bot.time < self.plan.lasts

    @property
    def in_force(self) -> Plan:
        """After the opening the bot plays on as most winners do, with the army that it kept.
        A suspected rush puts off expanding."""
        if not self.is_opening:
            return replace(STANDARD, guard=min(self.plan.guard, SAFE.guard))
        return replace(self.plan, expands=False, core=0) if self.is_alarmed else self.plan

    def review(self) -> None:
        """Recall anew if that is due, or else judge the threat and the mix."""
        bot, memory, time = self.bot, self.memory, self.bot.time
        if time >= self._recall_due or len(memory.seen) > self._shown:
            self._recall_anew()
            return
        self.review_due, enemy = time + tuning.REVIEW_SECONDS, self.scouting.army()
        match = self.mix.match_for(enemy)
        self._enemy = match * max(enemy.total(), self._expected_army() - self.scouting.losses[0])
        self._recent.append(self.scouting.losses)
        self._behind = time - self.proposal.pace(time, self.census.workers)
        feared = max(self._enemy, self._grown(enemy.total(), match))
        self._enemy = (self._enemy + feared) / 2
        self._answer(min(tuning.THREAT_SHARE * feared, tuning.MOST_THREAT))
        # A Lurker fights only when burrowed, and then it does not even show as a blur.
        self.census.needs_scans |= "LurkerMP" in enemy or "detection" in self.mix.advised
        self.enemy_hides |= "LurkerMP" in enemy or any(
            (each.is_cloaked or each.is_burrowed) and each.name != "Observer"
            for each in bot.enemy_units
        )
        self.mix.review(time, self.proposal, enemy)

    def should_attack(self) -> bool:
        bot, army = self.bot, int(self.mix.fielded())
        if self._wave < min(self.in_force.waves) <= army:
            self._wave = self.memory.choose("wave", self.in_force.waves)
        if bot.supply_used >= tuning.FULL_SUPPLY or not bot.townhalls or bot.time > tuning.LATE:
            rule = "the army cannot grow"
        elif army < tuning.ATTACK_LEAD * self._enemy or (self.enemy_hides and self._is_blind()):
            return False
        elif min(self.in_force.waves) <= self._wave <= army:
            rule = f"the wave of {self._wave} supply has gathered"
        elif army >= tuning.COUNTER_SUPPLY and self._has_won_a_fight():
            rule = "the enemy has just lost a fight"
        else:
            return False
        self._attack = army, *self.scouting.losses
        self.memory.record(event="attack", action="attack", army=army, rule=rule)
        return True

    def attack_ended(self, won: bool = False) -> None:
        """Learn what the attack was worth: the share of the losses that were the enemy's."""
        if self._attack is not None:
            (army, *before), self._attack = self._attack, None
            killed, lost = (a - b for a, b in zip(self.scouting.losses, before, strict=True))
            # Falling back without a fight is a poor result too.
            reward = 1.0 if won else min(max((killed + 2) / (killed + lost + 8), 0), 1)
            rule = "victory" if won else f"killed {killed:.0f} supply, lost {lost:.0f}"
            self.memory.record(event="attack", action="end", army=army, reward=reward, rule=rule)
            if self._wave:
                self.memory.reward("wave", reward)
            self._has_attacked, self._wave = True, 0

    def _plans(self) -> dict[str, Plan]:
        bot, memory = self.bot, self.memory
        learned = memory.learned.openings(bot.race, bot.enemy_race, memory.workers)
        named = [replace(STANDARD, name=o.name, steps=o.steps) for o in learned[:LEARNED_OPENINGS]]
        first = tuning.FIRST_OPENING[bot.race.name]
        plans = sorted((*PLANS, *named), key=lambda plan: plan.name != first)
        return {plan.name: plan for plan in plans}

    def _recall_anew(self) -> None:
        """A milestone that was due and is no longer proposed is dropped, and that is recorded."""
        memory, census, old = self.memory, self.census, self.proposal
        self._recall_due, self._shown = self.bot.time + tuning.RECALL_SECONDS, len(memory.seen)
        own = Counter({name: census.total(name) for name in census.recipes})
        seen = {name: min(seconds) for name, seconds in memory.seen.items()}
        self.proposal = new = self._recall.propose(self.in_force, self.pace, own, seen)
        kept = {each[1:] for each in new.milestones}
        dropped = dict.fromkeys(
            name
            for second, name, count in old.milestones
            if second <= self.pace and (name, count) not in kept
            if name not in self.mix.fighters and census.total(name) < count
        )
        if dropped or new.source != old.source:
            action = "recall" + f", and drop {', '.join(dropped)}" * bool(dropped)
            memory.record(event="plan", action=action, rule=new.source)

    def _expected_army(self) -> float:
        """What the enemy will soon have made, by their past matches and by the signs of a rush."""
        memory, time = self.memory, self.bot.time
        if time >= tuning.OPENING_SECONDS:
            return 0
        least = tuning.LIKELY if self.plan.wary else 1
        feared = [
            (float(np.interp(time, seconds, armies)), tactic)
            for tactic, (seconds, armies) in tuning.TACTIC_ARMIES.items()
            if seconds[0] <= time < seconds[1] and self.scouting.losses[0] < armies[1] / 2
            if memory.suspects(tactic) >= least
        ]
        army, tactic = max(feared, default=(0.0, ""))
        if feared and not self.is_alarmed:
            rule = f"{tactic} suspected with chance {memory.suspects(tactic):.2f}"
            memory.record(event="plan", action="army first", rule=rule)
        self.is_alarmed = bool(feared)
        return max(memory.meetings.army(time + tuning.WARNING_SECONDS), army)

    def _grown(self, seen: float, match: float) -> float:
        """The enemy's army, which goes on growing while it is out of sight."""
        (then, made), now, killed = self._made, self.bot.time, self.scouting.losses[0]
        made += (now - then) * float(np.interp(now, *tuning.UNSEEN_GROWTH, left=0)) / match
        if self.scouting.is_inside():
            made = min(made, seen + killed + tuning.OVERLOOKED)
        self._made = now, max(made, seen + killed)
        return match * (self._made[1] - killed)

    def _answer(self, threat: float) -> None:
        """Each time that the enemy's army gets well ahead, memory says whether to match it."""
        if threat <= self.census.army:
            self._defends = None
        elif self._defends is None and threat > self.census.army + tuning.PRESSURE:
            context = {"army": self.census.army, "workers": self.census.workers}
            answer = self.memory.choose("pressure", ["defend", "expand"], context)
            self._defends = answer == "defend"
        self.threat = threat * (tuning.THREAT_WHILE_EXPANDING if self._defends is False else 1)

    def _is_blind(self) -> bool:
        """Whether an army on the march would have neither a detector nor a scan."""
        ready = self.census.ready
        scans = (each.energy >= MULE_ENERGY for each in ready.get("OrbitalCommand", ()))
        return self.census.kit.detectors[-1] not in ready and not any(scans)

    def _has_won_a_fight(self) -> bool:
        """Whether the enemy has lately lost much more than we have, and our losses are over."""
        killed, lost = (a - b for a, b in zip(self.scouting.losses, self._recent[0], strict=True))
        is_over = self.scouting.losses[1] == self._recent[max(-2, -len(self._recent))][1]
        return is_over and killed > tuning.WON_FIGHT * lost + tuning.WON_FIGHT_SUPPLY
