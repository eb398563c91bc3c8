"""Which building, larva or unit takes an order, and how soon."""

from collections import Counter
from collections.abc import Iterator
from math import inf

from sc2.bot_ai import BotAI
from sc2.ids.ability_id import AbilityId
from sc2.ids.unit_typeid import UnitTypeId
from sc2.unit import Unit

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.sites import Sites
from famml_bots.sc2.roster import LAB, MADE_OF
from replay_store.sc2replay import LOOPS_A_SECOND

LARVA = "Larva"


class Makers:
    def __init__(self, bot: BotAI, census: Census, sites: Sites) -> None:
        self.bot, self.census, self.sites, self.recipes = bot, census, sites, census.recipes
        units = [name for name in self.recipes if name in census.facts.units]
        by = {m for n in units if not self.recipes.is_structure(n) for m in self.recipes[n].by}
        self.producers = sorted(filter(self.recipes.is_structure, by))
        """The kinds of building that make units."""
        self.claimed: set[int] = set()
        """Those that are spoken for in this step."""
        self.awaited: Counter[str] = Counter()
        """How many of each kind are spoken for that are not ready yet."""
        self._places: Counter[int] = Counter()  # Of a Reactor's two, how many are spoken for.
        self._warps: dict[int, list[AbilityId]] | None = None

    def begin(self) -> None:
        self.claimed, self.awaited, self._places, self._warps = set(), Counter(), Counter(), None

    def claim(self, maker: Unit) -> None:
        self._places[maker.tag] += 1
        if self._places[maker.tag] >= self._capacity(maker):
            self.claimed.add(maker.tag)

    def lacking(self, name: str) -> Iterator[str]:
        """What to order so that something can take the order, if nothing stands or is coming."""
        census, recipe = self.census, self.recipes[name]
        first, makers = recipe.by[0], sum(census.counts[each] for each in recipe.by)
        if first == LARVA:
            return
        if recipe.site == "add-on":
            if not census.coming[first] and not any(map(self._has_room, self._all(name))):
                yield first
        elif makers < len(MADE_OF.get(name, [first])):
            yield first
        elif LAB in self.recipes.needs(name) and not census.counts[first + LAB]:
            yield first + LAB

    async def soonest(self, name: str) -> tuple[float, Unit | None]:
        """The seconds until the order can be given, and to whom if that is known yet."""
        census, recipe, bot = self.census, self.recipes[name], self.bot
        makers, needs_lab = self._all(name), LAB in self.recipes.needs(name)
        rising = census.remaining(recipe.by[0] + LAB * needs_lab)
        coming = min(rising[self.awaited[recipe.by[0]] :], default=min(rising, default=inf))
        coming += recipe.seconds * (self.awaited[recipe.by[0]] >= len(rising))
        waits: list[tuple[float, bool, Unit | None]] = [(coming + 0.1, True, None)]
        if recipe.by[0] == LARVA:
            waits.append(((self.awaited[LARVA] + 0.5) * self._larva_seconds(), True, None))
        # An order that is queued a moment early loses no time between two steps.
        # But it does not show what supply it takes, so that must be known.
        may_queue = not recipe.takes_maker and self.recipes.price(name)[2]
        early = (bot.client.game_step + 1) / LOOPS_A_SECOND if may_queue else 0
        for maker in makers if len(makers) >= len(MADE_OF.get(name, ())) else ():
            if (needs_lab and not maker.has_techlab) or self._is_dark(maker):
                continue
            if recipe.site == "add-on" and not self._has_room(maker):
                continue
            if maker.tag in self.claimed or (maker.is_flying and maker.is_structure):
                waits.append((recipe.seconds, True, None))
            elif maker.type_id == UnitTypeId.WARPGATE:
                is_ready = recipe.warp in await self._warps_of(maker)
                waits.append((0, False, maker) if is_ready else (tuning.WARP_SECONDS, True, None))
            elif maker.is_structure:
                places = self._capacity(maker) - self._places[maker.tag]
                wait = census.busy_for(maker, places)
                wait = max(wait - early * (wait > 0 and census.is_training(maker)), 0)
                waits.append((wait, maker.has_techlab, maker))
            else:
                waits.append((0, not maker.is_idle, maker))
        wait, _, maker = min(waits, key=lambda each: each[:2])
        return wait, maker

    def partner(self, name: str, maker: Unit) -> Unit | None:
        """The second unit of a merger."""
        others = [each for each in self._all(name) if each.tag != maker.tag]
        is_merged = len(MADE_OF.get(name, ())) > 1
        return min(others, key=maker.distance_to) if is_merged else None

    def _all(self, name: str) -> list[Unit]:
        units = [unit for by in self.recipes[name].by for unit in self.census.ready.get(by, ())]
        return [u for u in units if name != "Archon" or not self.sites.would_trap(u.position)]

    def _larva_seconds(self) -> float:
        """From one larva to the next. A Queen about doubles what a base gives."""
        bases, queens = len(self.bot.townhalls.ready), len(self.census.ready.get("Queen", ()))
        return tuning.LARVA_SECONDS / max(bases + min(queens, bases), 1)

    def _capacity(self, maker: Unit) -> int:
        return 1 + bool(maker.add_on_tag and maker.has_reactor)

    def _has_room(self, host: Unit) -> bool:
        return host.is_flying or (not host.add_on_tag and self.sites.has_room_for_add_on(host))

    def _is_dark(self, unit: Unit) -> bool:
        kit = self.census.kit
        needs_power = kit.ground == "power" and unit.is_structure and unit.name not in kit.bases
        return bool(needs_power and not unit.is_powered)

    async def _warps_of(self, gate: Unit) -> list[AbilityId]:
        """Only a query tells whether a Warp Gate has cooled down."""
        if self._warps is None:
            gates = self.bot.structures(UnitTypeId.WARPGATE)
            found = await self.bot.get_available_abilities(gates, ignore_resource_requirements=True)
            self._warps = {each.tag: orders for each, orders in zip(gates, found, strict=True)}
        return self._warps[gate.tag]
