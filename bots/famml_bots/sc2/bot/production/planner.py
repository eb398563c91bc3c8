"""Turns a list of wants into the next order, chaining back through all that each one lacks."""

from collections.abc import Iterable, Iterator
from math import inf

import numpy as np
from sc2.bot_ai import BotAI
from sc2.ids.unit_typeid import UnitTypeId
from sc2.unit import Unit
from sc2.unit_command import UnitCommand

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.sites import Sites
from famml_bots.sc2.bot.production.add_ons import AddOns
from famml_bots.sc2.bot.production.budget import Budget
from famml_bots.sc2.bot.production.builders import Builders, Errand
from famml_bots.sc2.bot.production.makers import LARVA, Makers
from famml_bots.sc2.bot.production.orders import Orders, Want
from famml_bots.sc2.recording.events import RESOURCES
from famml_bots.sc2.replays.forms import MOST_SUPPLY
from famml_bots.sc2.roster import LAB, STRUCTURES
from famml_core.schema import Event


class Planner:
    """An earlier want has first call on money, supply and makers."""

    def __init__(self, bot: BotAI, census: Census, sites: Sites) -> None:
        self._guesses: dict[str, tuple[float, float, float]] = {}
        self.bot, self.census, self.sites = bot, census, sites
        self.recipes, self.kit = census.recipes, census.kit
        self.orders, self.builders = Orders(bot, census, sites), Builders(bot, census, sites)
        self.makers = Makers(bot, census, sites)
        self.add_ons = AddOns(bot, census, sites, self.builders)
        self.moved: list[Want] = []
        """The add-ons that set out for another building in this step."""
        self._met: dict[str, Want] = {}  # The first want of each name in this step.

    async def step(self, wants: Iterable[Want]) -> None:
        """Give the first order that is due and delays no earlier one, and prepare the others."""
        self.builders.begin()
        self.makers.begin()
        self.add_ons.land()
        self._met, self.moved = {}, []
        budget = Budget((self.bot.minerals, self.bot.vespene), self.income())
        for want in (each for wanted in wants for each in self._with_lacking(wanted)):
            if want.second > self.bot.time + tuning.LOOK_AHEAD:
                want.awaits, want.is_stuck = "its time", False
            elif not want.source:
                await self._advance(want, budget)
            else:
                want.awaits, want.is_stuck = f"a {want.source} to take over", True
                is_due = want.second <= self.bot.time
                if is_due and self.add_ons.move(want.name, want.source, self.makers.claimed):
                    self.moved.append(want)

    def income(self) -> tuple[float, float]:
        """For a second. The game's own rates lag, so the workers at work are counted too."""
        bot, score = self.bot, self.bot.state.score
        miners = sum(min(b.assigned_harvesters, b.ideal_harvesters) for b in bot.townhalls)
        fetchers = sum(each.assigned_harvesters for each in bot.gas_buildings)
        return (
            max(score.collection_rate_minerals / 60, miners * tuning.MINERALS_A_SECOND),
            fetchers * tuning.GAS_A_SECOND,
        )

    def supply_lacking(self) -> float:
        """How much more supply must be ordered now, for production not to stop."""
        census, common = self.census, self.bot.state.common
        cap = common.food_cap + sum(
            n for at, n in self._supply_coming() if at < tuning.SUPPLY_AHEAD
        )
        makers = sum(len(census.ready.get(name, ())) for name in self.makers.producers)
        use = min(
            tuning.SUPPLY_A_MAKER[self.kit.race] * makers,
            (self.income()[0] + self.bot.minerals / 60) / tuning.MINERALS_A_SUPPLY,
        )
        return float(min(common.food_used + use * tuning.SUPPLY_AHEAD, MOST_SUPPLY) - cap)

    def _with_lacking(self, want: Want) -> Iterator[Want]:
        """The want, after what must be ordered for it: each in time to be ready when it is due."""
        is_near = want.second < self.bot.time + tuning.CHAIN_AHEAD
        lacking = [*self._lacking(want)] if want.chains and is_near and not want.source else []
        for name in filter(self.recipes.__contains__, lacking):
            if name not in self._met:
                second = want.second - self.recipes[name].seconds
                self._met[name] = Want(
                    name, f"{want.name} needs it; {want.reason}", second, want.goal
                )
                yield from self._with_lacking(self._met[name])
        self._met.setdefault(want.name, want)
        yield want
        # By now the planner has looked at them all.
        if lacking and not any(self._met.get(name, want).is_stuck for name in lacking):
            want.is_stuck = False

    def _lacking(self, want: Want) -> Iterator[str]:
        census, kit, name = self.census, self.kit, want.name
        (_, gas, supply), needs = self._terms(name)
        yield from (each for each in sorted(needs - {LAB}) if census.ready_in(each) == inf)
        yield from self.makers.lacking(name)
        if gas > self.bot.vespene and not census.counts[kit.gas]:
            yield kit.gas
        is_due = want.second <= self.bot.time
        if is_due and self.bot.supply_cap < MOST_SUPPLY and self._supply_in(supply) == inf:
            yield kit.supply
        is_dark = self.builders.has_no_site(name) or not census.counts[kit.supply]
        if is_dark and self._needs_power(name) and not census.coming[kit.supply]:
            yield kit.supply

    async def _advance(self, want: Want, budget: Budget) -> None:
        name, recipe = want.name, self.recipes[want.name]
        (*price, supply), needs = self._terms(name)
        waits = {f"a {each}": self.census.ready_in(each) for each in needs - {LAB}}
        waits["its time"], waits["supply"] = want.second - self.bot.time, self._supply_in(supply)
        waits["money"] = budget.seconds_until(price)
        maker = errand = None
        if recipe.site in ("", "add-on"):
            if max(waits.values()) <= tuning.LOOK_AHEAD:
                waits[f"a free {recipe.by[0]}"], maker = await self.makers.soonest(name)
        elif max(waits.values()) <= tuning.LOOK_AHEAD:
            errand = self.builders.errand(name)
            waits["a site"] = 0 if errand else inf if self.builders.has_no_site(name) else 1
            if errand and self._needs_power(name):
                waits["power"] = self.sites.power_in(np.array([errand.target.position]))[0]
        if code := self.orders.refusal(name):
            waits[f"the game, which said {code}"] = 1
        want.awaits, wait = max(waits.items(), key=lambda each: each[1])
        want.is_stuck, wait = wait == inf or bool(code), max(wait, 0)
        if errand:
            maker = self.builders.send(errand, wait)
            if waits.get("power") == inf:
                self.builders.close(errand)
        if not wait and maker is None:
            want.awaits, want.is_stuck = f"a free {recipe.by[0]}", True
        elif not wait and maker and not self.orders.open:
            await self._order(want, maker, errand)
            if not self.orders.open:  # What cannot be given must not keep others waiting.
                return
        if wait <= tuning.LOOK_AHEAD or (want.awaits == "money" and wait < inf):
            budget.hold(price, wait)
        # Or two wants would each hold money back for the one building that is about to be free.
        is_next = want.awaits == f"a free {recipe.by[0]}" and wait <= tuning.LOOK_AHEAD
        if maker and (wait <= tuning.CLAIM_SECONDS or is_next):
            self.makers.claim(maker)
        elif is_next or (recipe.by[0] == LARVA and wait <= tuning.LOOK_AHEAD):
            self.makers.awaited[recipe.by[0]] += 1

    async def _order(self, want: Want, maker: Unit, errand: Errand | None) -> None:
        name, recipe, now = want.name, self.recipes[want.name], self._senses(maker)
        if not self.recipes.rules.allows({**now, "action": name}):
            self._guess(name, now)
            want.awaits, want.is_stuck = "what its rule asks for", False
            return
        commands = [UnitCommand(recipe.ability, maker, errand.target if errand else None)]
        if maker.type_id == UnitTypeId.WARPGATE and recipe.warp:
            if (spot := self.sites.warp_in(self.sites.guard_post())) is None:
                want.awaits, want.is_stuck = "room to warp in", True
                return
            commands = [UnitCommand(recipe.warp, maker, spot)]
        elif partner := self.makers.partner(name, maker):
            commands.append(UnitCommand(recipe.ability, partner))
        rule = f"{want.reason}; {self.recipes.rules.rule(name) or 'price unknown'}"
        await self.orders.give(
            want, commands, {**now, "goal": want.goal, "action": name, "rule": rule}
        )
        if errand:
            self.builders.close(errand)

    def _terms(self, name: str) -> tuple[tuple[float, float, float], frozenset[str]]:
        """An order's price and what it needs."""
        price = self.recipes.price(name)
        return price if price[0] else self._guesses.get(name, price), self.recipes.needs(name)

    def _guess(self, name: str, now: Event) -> None:
        """For an order of unknown price that was refused, save up enough for another try."""
        (minerals, gas, supply), allows = self._terms(name)[0], self.recipes.rules.allows
        for guess in (
            (now["minerals"] + 50, gas, supply),
            (minerals, now["gas"] + 25, supply),
            (minerals, gas, now["supply"] + 1),
            (2 * now["minerals"] + 50, gas, supply),
        ):
            bank = {n: max(now[n], each) for n, each in zip(RESOURCES, guess, strict=True)}
            if guess[0] <= tuning.DEAREST_GUESS and allows({**now, **bank, "action": name}):
                self._guesses[name] = guess
                return

    def _senses(self, maker: Unit) -> Event:
        """An add-on counts only for the building that has it."""
        common, recipes = self.bot.state.common, self.recipes
        has = {n for n in self.census.has.intersection(STRUCTURES) if n in recipes}
        has = {n for n in has if recipes[n].site != "add-on" or n == self.census.facts.of(maker)}
        if maker.is_structure and maker.has_techlab:
            has.add(self.census.facts.of(maker) + LAB)
        return {
            "minerals": common.minerals,
            "gas": common.vespene,
            "supply": max(common.food_cap - common.food_used, 0),
            "has": frozenset(has),
            "workers": self.census.workers,
            "army": self.census.army,
        }

    def _needs_power(self, name: str) -> bool:
        site = self.recipes[name].site
        return self.kit.ground == "power" and site not in ("", "pylon", "base", "geyser")

    def _supply_coming(self) -> list[tuple[float, float]]:
        """In how many seconds how much comes, the soonest first."""
        census, names = self.census, (self.kit.supply, self.kit.bases[0])
        return sorted((at, self.recipes[n].supply_cap) for n in names for at in census.remaining(n))

    def _supply_in(self, supply: float) -> float:
        common = self.bot.state.common
        short = common.food_used + supply - common.food_cap
        if not supply or short <= 0:
            return 0
        for seconds, more in self._supply_coming() if common.food_cap < MOST_SUPPLY else ():
            if (short := short - more) <= 0 and seconds < tuning.SUPPLY_AHEAD:
                return max(seconds, 0.1)
        return inf
