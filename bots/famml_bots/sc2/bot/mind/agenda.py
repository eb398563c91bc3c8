"""What the bot wants now, most urgent first: the recalled games, within what it can keep up."""

from sc2.bot_ai import BotAI

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.mind.arming import Arming
from famml_bots.sc2.bot.mind.growth import Growth
from famml_bots.sc2.bot.mind.milestones import Milestones
from famml_bots.sc2.bot.mind.strategy import Strategy
from famml_bots.sc2.bot.production.orders import Want
from famml_bots.sc2.bot.production.planner import Planner


class Agenda:
    def __init__(self, bot: BotAI, strategy: Strategy, planner: Planner, foresight: bool) -> None:
        self.bot, self.strategy, self.planner = bot, strategy, planner
        self.census, self.kit, self.recipes = planner.census, planner.kit, planner.recipes
        self.milestones, self._growth = Milestones(bot, strategy), Growth(bot, strategy)
        self._arming = Arming(bot, strategy, planner, foresight)
        self.gas_needed = 0.0
        """For the next few wants that cost any."""

    def wants(self) -> list[Want]:
        bot, census, strategy, plan = self.bot, self.census, self.strategy, self.strategy.in_force
        growth, arming = self._growth, self._arming
        recalled = [*self.milestones.wants()]
        names = {each.name for each in recalled}
        due = [each for each in recalled if each.second <= bot.time]
        firsts = [each for each in recalled if self._is_first(each.name)]
        research = [each for each in due if each.name not in census.facts.units]
        supply = [Want(self.kit.supply, "supply is running out", goal="supply")]
        supply *= self.planner.supply_lacking() > 0
        workers, gas, tech = [*growth.workers()], [*growth.gas()], [*arming.tech()]
        usual = strategy.proposal.workers_at(strategy.pace + tuning.WORKERS_AHEAD)
        core = max(plan.core * usual, min(usual, tuning.CORE_WORKERS))
        guard = plan.guard * strategy.proposal.army_at(bot.time + tuning.ARMY_AHEAD)
        is_outmatched, is_short = census.army < strategy.threat, census.workers < max(core, usual)
        is_pressed = is_outmatched or census.army < guard
        expansion = [*growth.expansion()] if is_short or not strategy.is_opening else []
        # What is being saved for a building does not lie idle.
        saved = max((self.recipes.price(w.name)[0] for w in (*recalled, *expansion)), default=0)
        spare = bot.minerals - saved * (plan.expands and not is_outmatched)
        piles = spare / tuning.PILE[is_outmatched]
        army = [*arming.army(is_free=piles >= 1 or is_outmatched)]
        is_idle = spare >= tuning.IDLE_MINERALS and bot.supply_used < tuning.LARGE_SUPPLY
        fillers = [*arming.fillers()] if is_idle else []
        production = [*arming.production(army or tech, piles, is_outmatched)]
        is_poor = arming.makeable_share() < tuning.HALF_AN_ARMY
        is_rich = census.workers >= tuning.RICH_WORKERS
        # A list that stands in several places counts in the first whose condition holds.
        stages = (
            (supply, bot.supply_left <= 1 + bot.supply_used // tuning.SUPPLY_A_SPARE),
            (tech, is_rich and (is_poor or not census.is_attacked)),
            (army or tech, is_outmatched and census.is_attacked),
            ([each for each in recalled if growth.pays_for_itself(each.name)], True),
            ([*arming.defences()], True),
            (workers, census.workers < min(plan.steady, growth.steady_workers())),
            ([each for each in growth.housekeepers() if each.name not in names], True),
            (army[:1], census.army < min(guard, tuning.FIRST_GUARD)),
            (gas, census.workers >= tuning.WORKERS_FOR_GAS),
            (expansion, plan.expands and census.workers < growth.needed_workers()),
            (tech, is_outmatched and is_poor),
            ([*firsts, *research], is_rich),
            ([*arming.detection()], True),
            (army or tech, is_outmatched),
            (fillers, is_outmatched),
            (production, is_outmatched),
            (army, census.army < tuning.THIN * guard and census.workers >= tuning.WORKERS_FOR_TECH),
            (workers, census.workers < min(core, strategy.proposal.workers_at(strategy.pace))),
            (firsts, not (is_outmatched or strategy.is_alarmed)),
            (workers, census.workers < core),
            (supply, True),
            (expansion, plan.expands),
            (tech, is_poor),
            (gas, True),
            ([*arming.untried()], self.recipes.asks and census.workers >= tuning.WORKERS_FOR_TECH),
            (research, True),
            ([*arming.add_ons(army)], True),
            (army, is_pressed),
            (fillers, is_pressed),
            (production, is_pressed),
            (workers, is_short),
            (due, True),
            (tech, True),
            (recalled, True),
            ([*expansion, *army, *workers, *fillers, *production], True),
        )
        wanted = [*dict.fromkeys(want for wants, holds in stages if holds for want in wants)]
        prices = [price for want in wanted if (price := self.recipes.price(want.name)[1])]
        self.gas_needed = sum(prices[: tuning.GAS_AHEAD])
        return wanted

    def _is_first(self, name: str) -> bool:
        """The first building of a kind; in a plan that expands, the second base and geyser too."""
        twice = name in (self.kit.bases[0], self.kit.gas) and self.strategy.in_force.expands
        return self.recipes.is_structure(name) and self.census.total(name) < 1 + twice
