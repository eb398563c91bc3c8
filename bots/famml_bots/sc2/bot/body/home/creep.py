"""Queens plant tumours with the energy that injects leave, and each tumour plants the next."""

from sc2.ids.ability_id import AbilityId
from sc2.ids.unit_typeid import UnitTypeId
from sc2.position import Point2
from sc2.unit import Unit

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.sites import Sites

TUMOUR_ENERGY, TUMOUR_THROW = 25, 9
SPREAD = AbilityId.BUILD_CREEPTUMOR_TUMOR


class Creep:
    def __init__(self, census: Census, sites: Sites) -> None:
        self._bot, self._census, self._sites = census.bot, census, sites
        self._spent: set[int] = set()
        self._due = 0.0

    async def step(self, is_calm: bool) -> None:
        """One tumour at a time. While the bases are threatened, Queens keep their energy."""
        bot, ready = self._bot, self._census.ready
        if bot.time < self._due or "Queen" not in ready:
            return
        self._due = bot.time + tuning.CREEP_SECONDS
        tumours = [each for each in bot.structures if each.name.startswith("CreepTumor")]
        if len(tumours) >= tuning.MOST_TUMOURS:
            return
        taken = [each.position for each in tumours]
        fresh = [t for t in tumours if t.type_id == UnitTypeId.CREEPTUMORBURROWED]
        fresh = [each for each in fresh if each.tag not in self._spent]
        cards = await bot.get_available_abilities(fresh) if fresh else []
        for tumour, card in zip(fresh, cards, strict=True):
            if SPREAD in card:
                self._spent.add(tumour.tag)
                return self._plant(tumour, SPREAD, TUMOUR_THROW, taken)
        if is_calm and len(fresh) < tuning.FRESH_TUMOURS and (queen := self._spare_queen()):
            self._plant(queen, AbilityId.BUILD_CREEPTUMOR_QUEEN, tuning.TOGETHER, taken)

    def _spare_queen(self) -> Unit | None:
        """With no more Queens than bases, each keeps the energy for an inject."""
        bot, queens = self._bot, self._census.ready["Queen"]
        least = TUMOUR_ENERGY * (1 + (len(queens) <= len(bot.townhalls.ready)))
        idle = (q for q in queens if q.is_idle and q.tag not in bot.unit_tags_received_action)
        return max((q for q in idle if q.energy >= least), key=lambda q: q.energy, default=None)

    def _plant(self, maker: Unit, ability: AbilityId, reach: int, taken: list[Point2]) -> None:
        if site := self._sites.tumour(maker.position, reach, taken):
            maker(ability, site)
