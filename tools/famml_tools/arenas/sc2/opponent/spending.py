"""What the script buys: supply, then workers, its build and an army."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import cache

import numpy as np

from ..kernels.records import Verb
from ..simulation.commands import is_available
from ..simulation.players import FOOD_LIMIT
from ..simulation.production import has_food, queue_count
from ..simulation.rules import RACE_TABLE, Ability, Price
from .economy import FEWEST_MINERS
from .outposts import FORWARD, Outposts
from .places import Places, Spot
from .scouting import Scouting
from .script import Plan, Reaction, Step
from .view import View

WORKERS_PER_BASE = 22
# Below this, and with hardly anyone mining, workers go before its build.
FEW_WORKERS = 24
SPARE_MINERALS = 600
MOST_OF_ONE_PRODUCER = 12
ORDERS_PER_TURN = 8
# Its army leaves this much of the limit to what steps and reactions ask for.
SPARE_SUPPLY = 5
# Having found no site for something, it does not look again for this long.
SITE_PATIENCE = 5


class Spending:
    def __init__(self, view: View, plan: Plan, scouting: Scouting, outposts: Outposts) -> None:
        self._view, self._plan, self._race = view, plan, RACE_TABLE[view.player.race]
        self._scouting, self._outposts = scouting, outposts
        self._places = Places(view, scouting, outposts)
        self._budget = Price()
        self._census: Counter[str] = Counter()
        self._free: dict[Ability, list[int]] = {}
        self._no_site: dict[tuple[Ability, Spot | None], float] = {}
        self._needs = cache(self._prerequisites)

    def spend(self, threatened: bool) -> None:
        """What it cannot yet afford, it saves for. Under threat, the army comes first."""
        view, plan = self._view, self._plan
        self._census, self._budget = view.census(), view.world.bank(view.player)
        self._free.clear()
        reactions = [each for sign, each in plan.reactions.items() if sign in self._scouting.signs]
        self._keep_supply_ahead()
        if threatened:
            self._recruit(reactions)
        if self._census[self._race["worker"]] < FEW_WORKERS and len(view.miners()) < FEWEST_MINERS:
            self._make(self._race["worker"])
        due = [step for each in reactions for step in each.steps]
        due += [step for step in plan.steps if step.second <= view.seconds]
        due = [step for step in due if step.place or self._census[step.name] < step.total]
        # A hall that is always training would never be free for anything else.
        worker = view.rules.orders[self._race["worker"]][0]
        first = [s for s in due if view.rules.orders[s.name][0].row["users"] in worker.row["users"]]
        self._follow(first)
        bases = self._census[self._race["hall"]]
        wanted = min(plan.workers(view.seconds), WORKERS_PER_BASE * bases)
        for _ in range(min(math.ceil(wanted) - self._census[worker.makes.name], ORDERS_PER_TURN)):
            self._make(worker.makes.name)
        self._follow(step for step in due if step not in first)
        self._recruit(reactions)
        if self._budget.minerals > SPARE_MINERALS and view.player.food_used < FOOD_LIMIT - 10:
            self._grow()

    def _follow(self, steps: Iterable[Step]) -> None:
        """A step that lacks a prerequisite gets that instead."""
        wanted: dict[tuple[str, Spot | None], None] = {}
        for step in steps:
            if step.place and not (spot := self._places.lacking(step)):
                continue
            missing = self._first_missing(step.name)
            wanted[missing, spot if step.place and missing == step.name else None] = None
        for name, where in wanted:
            self._make(name, spot=where, is_step=True)

    def _first_missing(self, name: str) -> str:
        need = next((need for need in self._needs(name) if not self._census[need]), None)
        return self._first_missing(need) if need else name

    def _prerequisites(self, name: str) -> list[str]:
        orders = self._view.rules.orders
        ability = orders[name][0]
        maker = ability.row["users"].split()[0]
        needs = [*ability.requires, maker, maker + ability.row["addon"]]
        if ability.price.vespene:
            needs.append(self._race["gas"])
        return [need for need in needs if need in orders and need != self._race["worker"]]

    def _keep_supply_ahead(self) -> None:
        view, player, name = self._view, self._view.player, self._race["supply"]
        coming = self._census[name] - player.finished[name]
        cap = player.food_provided + coming * view.rules.named[name].number("provides")
        margin = player.food_used * self._race["supply_margin"] / self._plan.level.delay
        if cap < FOOD_LIMIT and cap - player.food_used < max(margin, 2):
            self._make(name)

    def _recruit(self, reactions: list[Reaction]) -> None:
        """Each order goes to the type that is furthest below its share, of those it can make."""
        view, shares = self._view, dict(self._plan.army)
        urgency = min(2 * self._scouting.air_share(), 1) if reactions else 0
        for name, share in (pair for each in reactions for pair in each.army.items() if urgency):
            shares[name] = shares.get(name, 0) + urgency * share
        allowed = self._plan.level.army_per_minute * view.seconds / 60
        for _ in range(ORDERS_PER_TURN):
            if view.player.food_used - self._census[self._race["worker"]] >= allowed:
                return
            if view.player.food_used >= FOOD_LIMIT - SPARE_SUPPLY:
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

    def _make(
        self, name: str, saving: bool = True, spot: Spot | None = None, is_step: bool = False
    ) -> bool:
        """Order one, or put its price aside. False if it cannot be had for money alone."""
        view = self._view
        for ability in view.rules.orders[name]:
            price = ability.price
            lacks_gas = price.vespene > max(self._budget.vespene, 0)
            if (lacks_gas and not is_step) or not has_food(view.player, ability):
                continue
            if not view.player.meets(ability) or view.seconds < self._no_site.get(
                (ability, spot), 0
            ):
                continue
            forward = spot and spot.place in FORWARD
            if not (makers := self._outposts.builders() if forward else self._makers(ability)):
                continue
            if lacks_gas:  # Only that is put aside, or minerals would pile up.
                price = Price(0, price.vespene)
            elif self._budget.minerals >= price.minerals:
                if not self._start(ability, makers, spot):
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
            if ability.verb == Verb.BUILD:
                makers = view.miners()
            else:
                makers = [
                    slot
                    for slot in view.own(view.able(ability.id) & view.unclaimed())
                    if (slot not in world.jobs or len(world.jobs[slot]) < queue_count(world, slot))
                    and is_available(world, slot, ability)
                ]
            self._free[ability] = makers
        return self._free[ability]

    def _start(self, ability: Ability, makers: list[int], spot: Spot | None) -> bool:
        view = self._view
        if ability.verb not in (Verb.BUILD, Verb.WARP):
            # Soldiers come from a proxy if there is one, and all else from home.
            soldier = ability.food > 0 and ability.makes.name != self._race["worker"]
            origin = (soldier and self._outposts.muster()) or view.player.start
            makers = sorted(makers, key=view.distances(origin).__getitem__)
            if any(view.order(ability.id, [slot]) for slot in makers):
                return True
        elif found := self._places.site(ability, spot):
            site, geyser = found
            return view.order(ability.id, [view.nearest(makers, site)], site, geyser)
        self._no_site[ability, spot] = view.seconds + SITE_PATIENCE
        return False
