"""What the script buys: supply, then workers, its build and an army."""

import math
from collections import Counter
from collections.abc import Iterable

import numpy as np
from s2clientprotocol.error_pb2 import Success

from ..kernels.records import NOBODY, Verb
from ..maps.terrain import Point
from ..simulation.commands import is_available
from ..simulation.placement import SiteChecker
from ..simulation.production import has_food, queue_count
from ..simulation.rules import RACE_TABLE, Ability, Price
from ..simulation.world import FOOD_LIMIT
from .script import Plan
from .sites import lay_out
from .view import View

WORKERS_PER_BASE = 22
SPARE_MINERALS = 600
MOST_OF_ONE_PRODUCER = 12
ORDERS_PER_TURN = 6
# Having found no site for something, it does not look again for this long.
SITE_PATIENCE = 5
AROUND_A_PYLON = [(r * math.cos(a), r * math.sin(a)) for r in (2.5, 4.5) for a in range(6)]


class Spending:
    def __init__(self, view: View, plan: Plan) -> None:
        self._view, self._plan, self._race = view, plan, RACE_TABLE[view.player.race]
        self._town = lay_out(view.world.terrain, view.player.start, self._race["addons"])
        self._budget = Price()
        self._census: Counter[str] = Counter()
        self._free: dict[Ability, list[int]] = {}
        self._no_site: dict[Ability, float] = {}

    def spend(self, threatened: bool) -> None:
        """What it cannot yet afford, it saves for. Under threat, the army comes first."""
        view, plan = self._view, self._plan
        self._census, self._budget = view.census(), view.world.bank(view.player)
        self._free.clear()
        self._keep_supply_ahead()
        if threatened:
            self._recruit()
        due = [s for s in plan.steps if s.second <= view.seconds and self._census[s.name] < s.total]
        # A hall that is always training would never be free for anything else.
        worker = view.rules.orders[self._race["worker"]][0]
        first = [s for s in due if view.rules.orders[s.name][0].row["users"] in worker.row["users"]]
        self._follow(step.name for step in first)
        bases = self._census[self._race["hall"]]
        wanted = min(plan.workers(view.seconds), WORKERS_PER_BASE * bases)
        for _ in range(min(math.ceil(wanted) - self._census[worker.makes.name], ORDERS_PER_TURN)):
            self._make(worker.makes.name)
        self._follow(step.name for step in due if step not in first)
        self._recruit()
        if self._budget.minerals > SPARE_MINERALS and view.player.food_used < FOOD_LIMIT - 10:
            self._grow()

    def _follow(self, names: Iterable[str]) -> None:
        for name in dict.fromkeys(names):
            self._make(name)

    def _keep_supply_ahead(self) -> None:
        view, player, name = self._view, self._view.player, self._race["supply"]
        coming = self._census[name] - player.finished[name]
        cap = player.food_provided + coming * view.rules.named[name].number("provides")
        margin = player.food_used * self._race["supply_margin"] / self._plan.level.delay
        if cap < FOOD_LIMIT and cap - player.food_used < max(margin, 2):
            self._make(name)

    def _recruit(self) -> None:
        """Each order goes to the type that is furthest below its share, of those it can make."""
        view, shares = self._view, dict(self._plan.army)
        allowed = self._plan.level.army_per_minute * view.seconds / 60
        for _ in range(ORDERS_PER_TURN):
            if view.player.food_used - self._census[self._race["worker"]] >= allowed:
                return
            while shares:
                name = min(shares, key=lambda name: (self._census[name] + 0.5) / shares[name])
                if self._make(name, saving=len(shares) > 1):
                    break
                del shares[name]
            if self._budget.minerals <= 0:
                return

    def _grow(self) -> None:
        """Minerals are piling up, so it needs more producers."""
        finished = self._view.player.finished
        for name in sorted(self._plan.growth, key=self._census.__getitem__):
            count = self._census[name]
            if count < min(finished[name] + 2, MOST_OF_ONE_PRODUCER) and self._make(name):
                return

    def _make(self, name: str, saving: bool = True) -> bool:
        """Order one, or put its price aside. False if minerals are not all that it lacks."""
        view = self._view
        for ability in view.rules.orders[name]:
            price = ability.price
            # Minerals would pile up while it waited for gas.
            if price.vespene > max(self._budget.vespene, 0) or not has_food(view.player, ability):
                continue
            if not view.player.meets(ability) or not (makers := self._makers(ability)):
                continue
            if self._budget.minerals >= price.minerals:
                if not self._start(ability, makers):
                    continue
                self._census[name] += ability.product.batch if ability.product else 1
                self._free.clear()
                view.refresh()
            elif not saving:
                continue
            self._budget = Price(*np.subtract(self._budget, price).tolist())
            return True
        return False

    def _makers(self, ability: Ability) -> list[int]:
        view, world = self._view, self._view.world
        if ability not in self._free:
            if view.seconds < self._no_site.get(ability, 0):
                makers = []
            elif ability.verb == Verb.BUILD:
                makers = view.miners()
            else:
                makers = [
                    slot
                    for slot in view.own(view.able(ability.id))
                    if (slot not in world.jobs or len(world.jobs[slot]) < queue_count(world, slot))
                    and is_available(world, slot, ability)
                ]
            self._free[ability] = makers
        return self._free[ability]

    def _start(self, ability: Ability, makers: list[int]) -> bool:
        view, units = self._view, self._view.units
        if ability.verb not in (Verb.BUILD, Verb.WARP):
            makers = sorted(makers, key=view.distances(view.player.start).__getitem__)
            return any(view.order(ability.id, [slot]) for slot in makers)
        geysers = {view.place(slot): slot for slot in np.flatnonzero(units["geyser"]).tolist()}
        promised = {(units[s]["to_x"], units[s]["to_y"]) for s in view.own(view.doing(Verb.BUILD))}
        checker = SiteChecker(view.world, view.player)
        for site in self._sites(ability, list(geysers)):
            if site not in promised and checker.judge(ability.makes, site) == Success:
                maker = view.nearest(makers, site)
                return view.order(ability.id, [maker], site, geysers.get(site, NOBODY))
        self._no_site[ability] = view.seconds + SITE_PATIENCE
        return False

    def _sites(self, ability: Ability, geysers: list[Point]) -> list[Point]:
        view, town, kind = self._view, self._town, ability.makes
        if ability.verb == Verb.WARP:
            pylons = [view.place(slot) for slot in view.own(view.units["pylon"] & view.ready)]
            pylons.sort(key=lambda pylon: math.dist(pylon, town.muster))
            # Sites beside a pylon lie in its streets; the count varies them.
            turn = self._census.total() % len(AROUND_A_PYLON)
            offsets = AROUND_A_PYLON[turn:] + AROUND_A_PYLON[:turn]
            return [(x + dx, y + dy) for x, y in pylons[:4] for dx, dy in offsets]
        if "refinery" in kind.traits:
            halls = [view.place(slot) for slot in view.own(view.units["hall"] & view.ready)]
            return [geyser for hall in halls for geyser in geysers if math.dist(geyser, hall) < 10]
        if "hall" in kind.traits:
            return town.bases
        return town.large if kind.number("width") == 3 else town.small or town.annexes
