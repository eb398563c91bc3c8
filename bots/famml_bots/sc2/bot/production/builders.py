"""Picks each building's site and worker, and has the worker there when the money is."""

from dataclasses import dataclass
from math import inf

from sc2.bot_ai import BotAI
from sc2.position import Point2
from sc2.unit import Unit

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.sites import Sites

AT_HAND = 4
"""A worker this near its site needs no head start."""


@dataclass(eq=False)
class Errand:
    name: str
    target: Point2 | Unit
    """The site, or the geyser."""
    worker: Unit | None = None
    way: float = inf
    """How far the nearest worker had to walk, when that was last looked at."""


class Builders:
    def __init__(self, bot: BotAI, census: Census, sites: Sites) -> None:
        self.bot, self.census, self.sites = bot, census, sites
        self._errands: list[Errand] = []
        self._unclaimed: list[Errand] = []
        self._siteless: dict[str, int] = {}  # Until which loop a kind of site is not looked for.
        self._searched = -1

    def begin(self) -> None:
        """Start a step. An errand is over if it was not asked for again, or its site is unsafe."""
        for errand in [*self._errands]:
            if errand in self._unclaimed or not self.sites.is_safe(errand.target.position):
                self.close(errand)
        self._unclaimed = [*self._errands]

    def errand(self, name: str) -> Errand | None:
        """The next one for such a building; `None` while there is no site."""
        for errand in self._unclaimed:
            if errand.name == name:
                self._unclaimed.remove(errand)
                return errand
        kind, loop = self.census.recipes[name].site, self.bot.state.game_loop
        if self.has_no_site(name) or self._searched == loop:  # A search takes milliseconds.
            return None
        self._searched = loop
        if (target := self.sites.find(kind, self.planned)) is None:
            self._siteless[kind] = loop + tuning.REST_LOOPS
            return None
        self._errands.append(Errand(name, target))
        return self._errands[-1]

    @property
    def planned(self) -> dict[Point2, str]:
        return self.census.planned | {each.target.position: each.name for each in self._errands}

    def has_no_site(self, name: str) -> bool:
        until = self._siteless.get(self.census.recipes[name].site, -1)
        return bool(self.bot.state.game_loop <= until)

    def send(self, errand: Errand, seconds: float) -> Unit | None:
        """The errand's worker, who sets out so as to arrive in so many seconds."""
        site, census = errand.target.position, self.census
        if errand.worker:
            errand.worker = self.bot.workers.find_by_tag(errand.worker.tag)
        worker = errand.worker
        if worker is None:
            if seconds > errand.way / tuning.WALK_SPEED + tuning.SET_OUT_SECONDS:
                return None
            if not (workers := census.free_workers()):
                return None
            worker = min(workers, key=lambda w: w.distance_to(site) + 5 * w.is_carrying_resource)
            around = abs(self.sites.walk(site) - self.sites.walk(worker.position))
            errand.way = max(worker.distance_to(site), around if around < inf else 0)
            is_early = seconds > errand.way / tuning.WALK_SPEED + tuning.SET_OUT_SECONDS
            if is_early or errand.way < AT_HAND:
                return None if seconds else worker
            errand.worker = worker
            census.away.add(worker.tag)
        if seconds > tuning.LOOK_AHEAD:
            self._release(errand)
        elif seconds and not worker.is_moving and worker.distance_to(site) > AT_HAND:
            worker.move(site.towards(worker, 2) if isinstance(errand.target, Unit) else site)
        return worker

    def close(self, errand: Errand) -> None:
        self._errands.remove(errand)
        self._release(errand)

    def _release(self, errand: Errand) -> None:
        if errand.worker:
            self.census.away.discard(errand.worker.tag)
        errand.worker = None
