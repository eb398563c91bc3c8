"""What the army lacks: fighters of the mix, the buildings for them, detection and defences."""

from collections.abc import Iterator
from dataclasses import replace

from sc2.bot_ai import BotAI

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.mind.strategy import Strategy
from famml_bots.sc2.bot.production.makers import LARVA
from famml_bots.sc2.bot.production.orders import Want
from famml_bots.sc2.bot.production.planner import Planner
from famml_bots.sc2.bot.production.recipes import FRONT, REACTOR
from famml_bots.sc2.roster import LAB, MADE_OF

QUEEN = "Queen"


class Arming:
    """With `foresight`, it wants the best fighters and the planner works back to them. Without, it
    wants the best of those that semantic memory says can be made."""

    def __init__(self, bot: BotAI, strategy: Strategy, planner: Planner, foresight: bool) -> None:
        self.bot, self.strategy, self.planner, self.foresight = bot, strategy, planner, foresight
        self.census, self.kit, self.recipes = planner.census, planner.kit, planner.recipes
        self.mix = strategy.mix

    def detection(self) -> Iterator[Want]:
        """On advice, the quickest kind. Against an enemy that was seen to hide, each kind."""
        kinds = None if self.strategy.enemy_hides else int("detection" in self.mix.advised)
        bases, counts = len(self.bot.townhalls), self.census.counts
        for name in self.kit.detectors[:kinds]:
            if counts[name] < min(bases, tuning.DETECTORS):
                yield Want(name, "the enemy can hide", goal="detection")
        fliers = self.mix.fliers
        if fliers and counts[self.kit.tower] < min(1 + fliers // tuning.FLIERS_A_TOWER, 2 * bases):
            yield Want(self.kit.tower, f"{fliers:.0f} supply of theirs flies", goal="detection")

    def defences(self) -> Iterator[Want]:
        """They need no maker's time, so they make up for an army that cannot be had in time."""
        census, strategy, threat = self.census, self.strategy, self.strategy.threat
        held, lead_for_one = tuning.DEFENCES[self.kit.race]
        feared = held * max(threat, tuning.LEAST_RUSH) * strategy.is_alarmed
        lead = max(threat - census.army, feared) * strategy.is_opening
        wanted = min(lead // lead_for_one, tuning.MOST_DEFENCES)
        for name in FRONT.keys() & self.recipes.keys():
            # Only one that has a weapon is of use without an army.
            most = wanted if census.facts.units[name].weapons else min(wanted, census.army // 2)
            if self.recipes.needs(name) <= census.has and census.counts[name] < most:
                yield Want(name, f"an army of {threat:.0f} supply is feared", goal="army")

    def tech(self) -> Iterator[Want]:
        """The fighter that most deserves what it lacks. The planner works back from it."""
        mix, census = self.mix, self.census
        lacking = {name: mix.shares[name] / lacks for name, lacks in mix.lacking.items() if lacks}
        best = max(lacking, key=lacking.__getitem__, default="")
        is_late = census.workers > tuning.WORKERS_FIRST or not self.strategy.proposal.milestones
        has_none = len(lacking) == len(mix.fighters) and is_late
        is_poor = self.makeable_share() < tuning.HALF_AN_ARMY and is_late
        is_time = self.foresight and (is_poor or census.workers >= tuning.WORKERS_FOR_TECH)
        if has_none or (best and is_time and lacking[best] > tuning.WORKED_FOR):
            yield Want(best, mix.reason(best), goal="tech")

    def untried(self) -> Iterator[Want]:
        """A fighter of unknown price is worth one try, or a blank memory would never grow."""
        census, lacking = self.census, self.mix.lacking
        names = [n for n in lacking if not self.recipes.price(n)[0] and not census.counts[n]]
        for name in sorted(set(names) - {"Archon"}, key=lambda n: (lacking[n], n))[:1]:
            yield Want(name, "its price is not known yet", goal="tech")

    def makeable_share(self) -> float:
        return sum(self.mix.shares[name] for name in self.mix.makeable())

    def army(self, is_free: bool) -> Iterator[Want]:
        """With money to spare, or in need, any fighter is better than keeping to the mix."""
        mix = self.mix
        ready = mix.makeable()
        least = tuning.LEAST_SHARE * max((mix.shares[name] for name in ready), default=0)
        for place, (name, short) in enumerate(mix.shortfalls(ready).items()):
            if not place or short > tuning.WORTH_ONE or (is_free and mix.shares[name] >= least):
                want = Want(name, mix.reason(name), goal="army", chains=name in MADE_OF)
                yield from (want, replace(want))[: 1 + (short > 1 or is_free)]

    def fillers(self) -> Iterator[Want]:
        """Any fighter that has a weapon is better than money and makers that stand idle."""
        mix = self.mix
        for name in sorted(mix.makeable(), key=lambda each: -mix.shares[each]):
            if mix.is_armed(name) and name not in MADE_OF:
                yield Want(name, "money piles up", goal="army", chains=False)

    def production(self, army: list[Want], piles: float, is_urgent: bool) -> Iterator[Want]:
        """One more building for a fighter that is wanted, up to one for each pile of minerals.
        In need, it is saved up for until the buildings can spend the income."""
        census, bot, price = self.census, self.bot, self.recipes.price
        makers = sum(census.counts[name] for name in self.planner.makers.producers)
        enough, most = (census.workers / each for each in tuning.WORKERS_A_MAKER[self.kit.race])
        is_short = is_urgent and makers < enough
        for want in army if (piles >= 1 or is_short) and makers < most else ():
            maker = self.recipes[want.name].by[0]
            if maker == LARVA and not bot.larva and census.workers >= tuning.WORKERS_FIRST:
                # A Queen gives larvae for half the price of a Hatchery, and fights too.
                queens = tuning.QUEENS_A_BASE[is_urgent] * len(bot.townhalls.ready)
                is_first = census.total(self.kit.bases[0]) < 2
                if census.counts[QUEEN] < queens and piles >= 1 and not is_first:
                    yield Want(QUEEN, f"money piles up; {want.name} is wanted", goal="production")
                    return
                if is_first or census.workers >= tuning.WORKERS_FOR_TECH:
                    maker, is_short = self.kit.bases[0], False
            if not self.recipes.is_structure(maker) or not census.counts[maker]:
                continue
            minerals, gas, _ = price(maker)
            if gas + price(want.name)[1] <= bot.vespene or (is_short and not gas):
                if is_short or (census.coming[maker] + 1 <= piles and minerals <= bot.minerals):
                    yield Want(maker, f"money piles up; {want.name} is wanted", goal="production")
                return

    def add_ons(self, army: list[Want]) -> Iterator[Want]:
        """A building that has no add-on gets the one that the most wanted of its fighters needs."""
        census, recipes = self.census, self.recipes
        for maker, name in {recipes[w.name].by[0]: w.name for w in reversed(army)}.items():
            # The first that could make a detector must stay able to.
            is_kept = maker in recipes[self.kit.detectors[-1]].by and not census.counts[maker + LAB]
            add_on = maker + (LAB if LAB in recipes.needs(name) or is_kept else REACTOR)
            if add_on in recipes and census.workers >= tuning.CORE_WORKERS:
                bare = sum(not each.add_on_tag for each in census.ready.get(maker, ()))
                if bare and not census.coming[add_on] and self.bot.vespene >= tuning.IDLE_GAS:
                    yield Want(add_on, f"{name} is wanted", goal="production", chains=False)
