"""What the economy lacks, beside the steps of the recalled games."""

from collections.abc import Iterator

from sc2.bot_ai import BotAI

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.mind.strategy import Strategy
from famml_bots.sc2.bot.production.makers import LARVA
from famml_bots.sc2.bot.production.orders import Want
from famml_bots.sc2.roster import ROSTERS, UPGRADED_FROM


class Growth:
    def __init__(self, bot: BotAI, strategy: Strategy) -> None:
        self.bot, self.strategy, self.census = bot, strategy, strategy.census
        self.kit, self.recipes = self.census.kit, self.census.recipes
        units = set(ROSTERS[self.kit.race].units).intersection(self.recipes) - {*self.kit.fighters}
        self._base_units = {name for name in units if self.recipes[name].by[0] in self.kit.bases}

    def pays_for_itself(self, name: str) -> bool:
        """What a base makes of itself, or for itself: an Orbital Command, or a first Queen."""
        recipe, census = self.recipes[name], self.census
        if recipe.by[0] not in self.kit.bases or name not in census.facts.units:
            return False
        if name in UPGRADED_FROM:
            return not self.recipes.price(name)[1]
        return census.counts[name] < len(self.bot.townhalls.ready)

    def housekeepers(self) -> Iterator[Want]:
        """Each base gets the Queen that the recalled games had, however far behind them we are."""
        proposal, recipes = self.strategy.proposal, self.recipes
        for name in self._base_units.intersection(proposal.fielded):
            is_possible = recipes.needs(name) <= self.census.has
            if is_possible and proposal.fielded[name] and self.pays_for_itself(name):
                yield Want(name, f"one for each base, as in {proposal.source}", goal="workers")

    def workers(self) -> Iterator[Want]:
        census = self.census
        room = min(census.jobs() + tuning.SPARE_WORKERS, tuning.MOST_WORKERS) - census.workers
        for _ in range(min(room, len(self.bot.townhalls.ready))):
            yield Want(self.kit.worker, "there is work for it", goal="workers")

    def needed_workers(self) -> float:
        """With fewer by now, no army could be kept up for long."""
        usual = self.strategy.proposal.workers_at(self.bot.time) * (not self.strategy.is_alarmed)
        return max(
            tuning.NEEDED_WORKERS * usual, tuning.STEADY_DRONES * (self.kit.ground == "creep")
        )

    def steady_workers(self) -> float:
        """So many pay for themselves within a minute. A Drone also takes a fighter's larva."""
        shares_maker = self.recipes[self.kit.worker].by[0] == LARVA
        most = self.needed_workers() if shares_maker else tuning.MOST_WORKERS
        return min(self.census.jobs() + tuning.SPARE_WORKERS, most)

    def expansion(self) -> Iterator[Want]:
        census, base, jobs = self.census, self.kit.bases[0], self.census.jobs()
        is_full = census.workers >= max(jobs, tuning.CORE_WORKERS + 1) or not self.bot.townhalls
        if (
            is_full
            and jobs < tuning.MOST_WORKERS - tuning.SPARE_WORKERS
            and not census.coming[base]
        ):
            yield Want(base, "the bases are full", goal="expansion")

    def gas(self) -> Iterator[Want]:
        bot, census, name = self.bot, self.census, self.kit.gas
        flowing = sum(each.vespene_contents > 0 for each in bot.gas_buildings)
        needed = census.workers * self.strategy.mix.gas_share() / tuning.WORKERS_A_GAS_SHARE
        is_short = bot.vespene < max(tuning.IDLE_GAS, bot.minerals / 2)
        can_fight = bool(self.strategy.mix.makeable())
        has_room = flowing + 1 <= min(needed, census.gas_crews)
        if is_short and can_fight and has_room and not census.coming[name]:
            yield Want(name, "the mix needs more gas", goal="gas")
