"""Moves an add-on from one building to another, by lifting and landing both."""

from sc2.bot_ai import BotAI
from sc2.ids.ability_id import AbilityId
from sc2.position import Point2
from sc2.unit import Unit

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.home.wall import ADD_ON
from famml_bots.sc2.bot.body.sites import Sites
from famml_bots.sc2.bot.production.builders import Builders


class AddOns:
    def __init__(self, bot: BotAI, census: Census, sites: Sites, builders: Builders) -> None:
        self.bot, self.census, self.sites, self.builders = bot, census, sites, builders
        self._landings: dict[int, Point2 | None] = {}  # `None` is any free site.
        self._due = 0

    @property
    def is_busy(self) -> bool:
        return bool(self._landings)

    def move(self, name: str, source: str, claimed: set[int]) -> bool:
        """Work towards having the add-on `source` as `name`. Says if a building is on its way."""
        census, kind = self.census, name.removeprefix(self.census.recipes[name].by[0])
        hosts = {each.add_on_tag: each for each in self.bot.structures if each.add_on_tag}
        taken = {*self._landings.values()}
        add_ons = [
            each
            for n in (kind, source)
            for each in census.ready.get(n, ())
            if each.position - ADD_ON not in taken
        ]
        if not add_ons:
            return False
        add_on = min(add_ons, key=lambda each: each.tag in hosts)
        if (old := hosts.get(add_on.tag)) and not self._lift(old, None, claimed):
            return False
        takers = census.ready.get(census.recipes[name].by[0], ())
        bare = [each for each in takers if not each.add_on_tag and not self._landings.get(each.tag)]
        new = min(bare, key=add_on.distance_to, default=None)
        return new is not None and self._lift(new, add_on.position - ADD_ON, claimed)

    def land(self) -> None:
        """Bring down what was lifted, where it was meant to be or else at the nearest site."""
        if not self._landings or self.bot.state.game_loop < self._due:
            return
        self._due = self.bot.state.game_loop + tuning.CHORE_LOOPS // 2
        for tag, site in [*self._landings.items()]:
            building = self.bot.structures.find_by_tag(tag)
            if building is None or not (building.is_flying or building._proto.orders):
                del self._landings[tag]
            elif building.is_flying and not building._proto.orders:
                name = self.census.facts.of(building)
                planned = self.builders.planned | {s: name for s in self._landings.values() if s}
                kind = self.census.recipes[name].site
                if site := site or self.sites.find(kind, planned, building.position):
                    building(AbilityId.LAND, site)

    def _lift(self, building: Unit, site: Point2 | None, claimed: set[int]) -> bool:
        claimed.add(building.tag)
        if not building.is_flying and building.tag not in self._landings:
            if building._proto.orders:
                return False
            building(AbilityId.LIFT)
            self._due = self.bot.state.game_loop + tuning.CHORE_LOOPS
        elif site:
            building.stop()
        self._landings[building.tag] = site
        return True
