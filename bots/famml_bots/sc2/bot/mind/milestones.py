"""The buildings, upgrades and housekeepers of the recalled games, as far as they suit this one."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from sc2.bot_ai import BotAI

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.mind.strategy import Strategy
from famml_bots.sc2.bot.production.orders import Want
from famml_bots.sc2.bot.production.recipes import FRONT
from famml_bots.sc2.roster import UPGRADED_FROM


class Milestones:
    def __init__(self, bot: BotAI, strategy: Strategy) -> None:
        self.bot, self.strategy, self.census = bot, strategy, strategy.census
        self.kit, self.recipes = self.census.kit, self.census.recipes
        self._wants: dict[tuple[str, int], Want] = {}
        self._dropped: dict[str, float] = {}  # Until when.
        self._served: dict[str, list[str]] = {}  # The fighters that need each building.
        for name in strategy.mix.fighters:
            for need in {*self.recipes[name].by, *self.recipes.needs(name)}:
                self._served.setdefault(need, []).append(name)
        for name in (*self.kit.bases[:2], *self.recipes[self.kit.detectors[-1]].by):
            self._served.pop(name, None)

    def wants(self) -> Iterator[Want]:
        """Those that are due, or soon will be. Fighters, workers and supply are not among them."""
        census, proposal, time = self.census, self.strategy.proposal, self.bot.time
        known, self._wants, listed = self._wants, {}, Counter[str]()
        # Money in the bank is time: the games had spent theirs, on the one thing or the other.
        pace = self.strategy.pace + float(np.interp(self.bot.minerals, *tuning.BANKED_SECONDS))
        for second, name, count in proposal.milestones:
            if second > pace + tuning.LOOK_AHEAD:
                break
            if name in self.strategy.mix.shares or name in (self.kit.supply, self.kit.worker):
                continue
            if listed[name] >= tuning.MILESTONES_AT_ONCE or time < self._dropped.get(name, 0):
                continue
            if census.total(name) >= count or (name == self.kit.gas and count > census.gas_crews):
                continue
            if objection := self._objection(name):
                self._drop(name, objection, tuning.OBJECTED_SECONDS)
                continue
            listed[name] += 1
            want = self._wants[name, count] = known.get((name, count)) or Want(
                name, "", goal="tech"
            )
            want.second, want.reason = time + second - pace, f"as in {proposal.source}"
            # No building is put up only to grow into a second of its kind.
            want.chains = count == 1 or name not in UPGRADED_FROM
            yield want

    def drop_stuck(self) -> None:
        """Give up for a while on what nothing brings nearer."""
        for key, want in [*self._wants.items()]:
            if why := want.given_up(self.bot.time):
                del self._wants[key]
                self._drop(want.name, why, tuning.DROPPED_SECONDS)

    def _drop(self, name: str, why: str, seconds: float) -> None:
        self._dropped[name] = self.bot.time + seconds
        self.strategy.memory.record(event="plan", action=f"drop {name}", rule=why)

    def _objection(self, name: str) -> str:
        """Why a milestone makes no sense in this match, if it does not."""
        bot, census, is_building = self.bot, self.census, self.recipes.is_structure(name)
        if tuning.HANDLED.get(name) == 0:
            return "the body has no use for it"
        if self.recipes[name].site == "add-on":
            return "players swap add-ons about, so the mix decides"
        if name == self.kit.bases[0] and census.total(name):
            return "" if self.strategy.in_force.expands else "the army comes first"
        if name == self.kit.gas and bot.vespene > bot.minerals + tuning.IDLE_GAS:
            return "gas lies unspent"
        stays_home = not is_building or self.recipes[name].site in ("guard", *FRONT.values())
        if stays_home and census.counts[name] + is_building > len(bot.townhalls):
            return "there is one for each base"
        # Research is of use to the fighters that need its building.
        served = self._served.get(name if name in census.facts.units else self.recipes[name].by[0])
        if served and census.workers >= tuning.CORE_WORKERS and census.army:
            share = sum(self.strategy.mix.shares[each] for each in served)
            return "no fighter of the mix needs it" if share < tuning.UNUSED else ""
        return ""
