"""What the bot wants now, most urgent first: the recalled games, within what it can keep up."""

from collections.abc import Iterator
from dataclasses import replace

from sc2.bot_ai import BotAI

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.mind.milestones import Milestones
from famml_bots.sc2.bot.mind.strategy import Strategy
from famml_bots.sc2.bot.production.makers import LARVA
from famml_bots.sc2.bot.production.orders import Want
from famml_bots.sc2.bot.production.planner import Planner
from famml_bots.sc2.bot.production.recipes import FRONT, REACTOR
from famml_bots.sc2.roster import LAB, MADE_OF, UPGRADED_FROM


class Agenda:
    """With `foresight`, it wants the best fighters and the planner works back to them. Without, it
    wants the best of those that semantic memory says can be made."""

    def __init__(self, bot: BotAI, strategy: Strategy, planner: Planner, foresight: bool) -> None:
        self.bot, self.strategy, self.planner, self.foresight = bot, strategy, planner, foresight
        self.census, self.kit, self.recipes = planner.census, planner.kit, planner.recipes
        self.mix, self.milestones = strategy.mix, Milestones(bot, strategy)

    def wants(self) -> list[Want]:
        bot, census, strategy, plan = self.bot, self.census, self.strategy, self.strategy.in_force
        recalled = [*self.milestones.wants()]
        due = [each for each in recalled if each.second <= bot.time]
        supply = [Want(self.kit.supply, "supply is running out", goal="supply")]
        supply *= self.planner.supply_lacking() > 0
        army, workers, tech = [*self._army()], [*self._workers()], [*self._tech()]
        usual = strategy.proposal.workers_at(strategy.pace + tuning.WORKERS_AHEAD)
        core = min(usual, max(plan.core * usual, tuning.CORE_WORKERS))
        guard = plan.guard * strategy.proposal.army_at(bot.time + tuning.ARMY_AHEAD)
        is_outmatched, is_short = census.army < strategy.threat, census.workers < usual
        is_pressed = is_outmatched or census.army < guard
        expansion = [*self._expansion()] if is_short or not strategy.is_opening else []
        # What is being saved for a building does not lie idle.
        saved = max((self.recipes.price(w.name)[0] for w in (*recalled, *expansion)), default=0)
        spare = bot.minerals - saved * (plan.expands and not is_outmatched)
        production = [*self._production(army or tech, spare / tuning.PILE[is_outmatched])]
        # A list that stands in several places counts in the first whose condition holds.
        stages = (
            (supply, bot.supply_left <= 1 + bot.supply_used // tuning.SUPPLY_A_SPARE),
            (army or tech, is_outmatched),
            ([*self._defences()], True),
            (production, is_outmatched),
            ([*self._detection()], True),
            ([each for each in recalled if self._pays_for_itself(each.name)], True),
            (workers, census.workers < core),
            (supply, True),
            ([each for each in due if self._is_first(each.name)], True),
            (expansion, plan.expands),
            (tech, self._makeable_share() < tuning.HALF_AN_ARMY),
            ([*self._untried()], self.recipes.asks and census.workers >= tuning.WORKERS_FOR_TECH),
            ([each for each in due if each.name not in census.facts.units], True),
            ([*self._add_ons(army)], True),
            (army, is_pressed),
            (production, is_pressed),
            (workers, is_short),
            (due, True),
            (tech, True),
            (recalled, True),
            ([*expansion, *self._gas(), *army, *workers, *production], True),
        )
        return [*dict.fromkeys(want for wants, holds in stages if holds for want in wants)]

    def needs_only_minerals(self) -> bool:
        """Whether the army must grow at once, and has the gas for that."""
        is_urgent = self.census.army < self.strategy.threat or not self.strategy.in_force.expands
        return is_urgent and self.bot.vespene > self.bot.minerals // 2 + 1.5 * tuning.IDLE_GAS

    def _pays_for_itself(self, name: str) -> bool:
        """What a base makes of itself, or for itself: an Orbital Command, or a first Queen."""
        recipe, census = self.recipes[name], self.census
        if recipe.by[0] not in self.kit.bases or name not in census.facts.units:
            return False
        return name in UPGRADED_FROM or census.counts[name] < len(self.bot.townhalls.ready)

    def _is_first(self, name: str) -> bool:
        """The first building of a kind; in a plan that expands, the second base and geyser too."""
        twice = name in (self.kit.bases[0], self.kit.gas) and self.strategy.in_force.expands
        return self.recipes.is_structure(name) and self.census.total(name) < 1 + twice

    def _detection(self) -> Iterator[Want]:
        """On advice, the quickest kind. Against an enemy that was seen to hide, each kind."""
        kinds = None if self.strategy.enemy_hides else int("detection" in self.mix.advised)
        for name in self.kit.detectors[:kinds]:
            if self.census.counts[name] < min(len(self.bot.townhalls), tuning.DETECTORS):
                yield Want(name, "the enemy can hide", goal="detection")

    def _defences(self) -> Iterator[Want]:
        """They need no maker's time, so they make up for an army that cannot be had in time."""
        lead = self.strategy.threat - self.census.army
        for name in FRONT.keys() & self.recipes.keys():
            is_possible = self.recipes.needs(name) <= self.census.has
            wanted = min(lead // tuning.LEAD_A_DEFENCE, tuning.MOST_DEFENCES[self.kit.race])
            if is_possible and self.census.counts[name] < wanted:
                yield Want(name, f"the enemy may lead by {lead:.0f} supply", goal="army")

    def _workers(self) -> Iterator[Want]:
        census = self.census
        room = min(census.jobs() + tuning.SPARE_WORKERS, tuning.MOST_WORKERS) - census.workers
        for _ in range(min(room, len(self.bot.townhalls.ready))):
            yield Want(self.kit.worker, "there is work for it", goal="workers")

    def _expansion(self) -> Iterator[Want]:
        census, base, jobs = self.census, self.kit.bases[0], self.census.jobs()
        is_full = census.workers >= max(jobs, tuning.CORE_WORKERS + 1) or not self.bot.townhalls
        if (
            is_full
            and jobs < tuning.MOST_WORKERS - tuning.SPARE_WORKERS
            and not census.coming[base]
        ):
            yield Want(base, "the bases are full", goal="expansion")

    def _gas(self) -> Iterator[Want]:
        bot, census, name = self.bot, self.census, self.kit.gas
        flowing = sum(each.vespene_contents > 0 for each in bot.gas_buildings)
        is_lopsided = bot.minerals > tuning.FLOATING > 4 * bot.vespene
        if is_lopsided and not census.coming[name] and flowing < census.gas_crews:
            yield Want(name, "minerals lie unspent for want of gas", goal="gas")

    def _tech(self) -> Iterator[Want]:
        """The fighter that most deserves what it lacks. The planner works back from it."""
        mix, census = self.mix, self.census
        lacking = {name: mix.shares[name] / lacks for name, lacks in mix.lacking.items() if lacks}
        best = max(lacking, key=lacking.__getitem__, default="")
        is_late = census.workers > tuning.WORKERS_FIRST or not self.strategy.proposal.milestones
        has_none = len(lacking) == len(mix.fighters) and is_late
        is_poor = self._makeable_share() < tuning.HALF_AN_ARMY and census.army > 0
        is_time = self.foresight and (is_poor or census.workers >= tuning.WORKERS_FOR_TECH)
        if has_none or (best and is_time and lacking[best] > tuning.WORKED_FOR):
            yield Want(best, mix.reason(best), goal="tech")

    def _untried(self) -> Iterator[Want]:
        """A fighter of unknown price is worth one try, or a blank memory would never grow."""
        census, lacking = self.census, self.mix.lacking
        names = [n for n in lacking if not self.recipes.price(n)[0] and not census.counts[n]]
        for name in sorted(set(names) - {"Archon"}, key=lambda n: (lacking[n], n))[:1]:
            yield Want(name, "its price is not known yet", goal="tech")

    def _makeable_share(self) -> float:
        return sum(share for name, share in self.mix.shares.items() if not self.mix.lacking[name])

    def _army(self) -> Iterator[Want]:
        """With money to spare, or in need, any fighter is better than keeping to the mix."""
        mix, census = self.mix, self.census
        ready = [name for name in mix.fighters if not mix.lacking[name]]
        is_free = self.bot.minerals > tuning.FLOATING or census.army < self.strategy.threat
        least = tuning.LEAST_SHARE * max((mix.shares[name] for name in ready), default=0)
        for place, (name, short) in enumerate(mix.shortfalls(ready).items()):
            if not place or short > tuning.WORTH_ONE or (is_free and mix.shares[name] >= least):
                want = Want(name, mix.reason(name), goal="army", chains=name in MADE_OF)
                yield from (want, replace(want))[: 1 + (short > 1 or is_free)]

    def _production(self, army: list[Want], piles: float) -> Iterator[Want]:
        """One more building for a fighter that is wanted, up to one for each pile of minerals."""
        census, bot, price = self.census, self.bot, self.recipes.price
        makers = sum(census.counts[name] for name in self.planner.makers.producers)
        most = census.workers / tuning.WORKERS_A_MAKER[self.kit.race]
        for want in army if piles >= 1 and makers < most else ():
            maker = self.recipes[want.name].by[0]
            maker = self.kit.bases[0] if maker == LARVA else maker
            if not self.recipes.is_structure(maker) or not census.counts[maker]:
                continue
            minerals, gas, _ = price(maker)
            if minerals <= bot.minerals and gas + price(want.name)[1] <= bot.vespene:
                if census.coming[maker] + 1 <= piles:
                    yield Want(maker, f"money piles up; {want.name} is wanted", goal="production")
                return

    def _add_ons(self, army: list[Want]) -> Iterator[Want]:
        """A building that has no add-on gets the one that the most wanted of its fighters needs."""
        census, recipes = self.census, self.recipes
        for maker, name in {recipes[w.name].by[0]: w.name for w in reversed(army)}.items():
            add_on = maker + (LAB if LAB in recipes.needs(name) else REACTOR)
            if add_on in recipes and census.workers >= tuning.WORKERS_FOR_TECH:
                bare = sum(not each.add_on_tag for each in census.ready.get(maker, ()))
                if bare and not census.coming[add_on] and self.bot.vespene >= tuning.IDLE_GAS:
                    yield Want(add_on, f"{name} is wanted", goal="production", chains=False)
