"""Records what becomes of units: a bot's own, and the enemies that it sees.

Not every tag that the game calls dead is a loss. It calls so a Drone that became a building, the
templars in an Archon, a cancelled building, and at times a worker that enters a gas building.
"""

from collections.abc import Container, Iterable
from typing import Any

from s2clientprotocol import raw_pb2 as raw
from sc2.bot_ai import BotAI
from sc2.data import Attribute
from sc2.unit import Unit

from famml_bots.sc2.recording.bot_memory import BotMemory
from famml_bots.sc2.recording.events import ENEMY, US
from famml_bots.sc2.recording.killers import Killers, gap
from famml_bots.sc2.recording.lookout import Lookout
from famml_bots.sc2.replays.forms import COCOON, DRONELESS
from famml_bots.sc2.roster import PASSING, ROSTERS, STRUCTURES, WORKERS

LOOK_LOOPS = 22
"""Units are looked over about once a second, which keeps the cost of a step low."""
RETURN_LOOPS = 67
"""A worker that is called dead has this long to come out of its gas building."""
USED_WITHIN = 7
"""How far from a new building its Drone may have been at the look before."""

_USES = {"Archon": (("HighTemplar", "DarkTemplar"), 2)} | {
    name: (("Drone",), 1) for name in ROSTERS["Zerg"].structures if not DRONELESS.fullmatch(name)
}
"""The types that each thing is made of, and how many."""
_ADDONS = ("TechLab", "Reactor")

Raw = Any
"""A unit as the wire gives it. burnysc2 raises on a type that is newer than it is."""


class UnitLog:
    def __init__(self, bot: BotAI, memory: BotMemory, cancelled: Container[int] = ()) -> None:
        """`cancelled` holds the tag of each building that is told to cancel."""
        self._cancelled = cancelled
        self._bot, self._memory, self._name = bot, memory, memory.facts.named
        self._killers, self._lookout = Killers(memory.facts), Lookout(bot, memory.seen)
        self._values = {
            each.unit_id: each.mineral_cost + each.vespene_cost
            for each in memory.facts.units.values()
            if each.food_required and self._name(each.unit_id) not in (*WORKERS, *PASSING)
        }
        self._due = 0
        self._types: dict[int, int] = {}
        """Of each living own unit that is finished, listed or not, as at the last look."""
        self._forms: set[tuple[int, str]] = set()
        self._started: set[int] = set()
        self._researched: set[int] = set()
        self._met: set[tuple[object, str]] = set()
        self._looked: list[list[Unit]] = [[], []]
        self._stepped: list[list[Unit]] = [[], []]
        self._unlisted: dict[int, Raw] = {}
        """Own units inside something, as they last showed."""
        self._listed: dict[int, Raw] = {}
        self._used: set[int] = set()
        self._doubtful: dict[int, dict[str, Any]] = {}

    def step(self) -> None:
        bot = self._bot
        if bot.state.game_loop >= self._due:
            self._look()
        if bot.state.dead_units:
            self._note_deaths(bot.state.dead_units)
        self._stepped = [bot.all_own_units, bot.all_enemy_units]

    def close(self) -> None:
        if self._stepped[0] is not self._bot.all_own_units:
            self.step()
        self._confirm_deaths(until=float("inf"))

    def army_value(self) -> int:
        """Minerals and gas in the finished units that take supply, but for workers."""
        return sum(filter(None, map(self._values.get, self._types.values())))

    def _look(self) -> None:
        bot, loop = self._bot, self._bot.state.game_loop
        self._due = loop + LOOK_LOOPS
        own, known = _raw(bot.all_own_units), self._types.get
        for tag in self._listed.keys() - own.keys():
            self._unlisted[tag] = _copied(self._listed[tag])
        for unit in [unit for tag, unit in own.items() if unit.unit_type != known(tag)]:
            self._note_own(unit)
        self._listed = own
        for each in bot.all_enemy_units:
            self._note_enemy(each._proto)
        self._lookout.look()
        self._looked = [bot.all_own_units, bot.all_enemy_units]
        if self._doubtful:
            for tag in self._doubtful.keys() & (own.keys() | _raw(self._looked[1])):
                del self._doubtful[tag]
            self._confirm_deaths(until=loop - RETURN_LOOPS)
        if len(upgrades := bot.state.observation_raw.player.upgrade_ids) > len(self._researched):
            for id in sorted({*upgrades} - self._researched):
                if name := self._memory.facts.upgrades.get(id):
                    self._memory.record(event="finished", player=US, type=name)
            self._researched.update(upgrades)

    def _note_own(self, unit: Raw) -> None:
        tag, name = unit.tag, self._name(unit.unit_type)
        if name in PASSING or unit.is_hallucination or COCOON.fullmatch(name):
            self._types[tag] = 0 if unit.is_hallucination else unit.unit_type
            return
        self._used.discard(tag)  # A cancelled building gives its Drone back.
        if tag not in self._started:
            self._started.add(tag)
            self._use_up(name, unit, self._looked[0], self._bot.all_own_units)
            if unit.build_progress < 1:
                self._memory.record(event="started", **_about(unit, name, US))
        if unit.build_progress >= 1:
            self._types[tag] = unit.unit_type
            # An add-on changes its name with its building, and a Hellion its shape.
            form = tag, "" if name.endswith(_ADDONS) else name.replace("HellionTank", "Hellion")
            if form not in self._forms:
                self._forms.add(form)
                self._memory.record(event="finished", **_about(unit, name, US))

    def _note_enemy(self, unit: Raw) -> None:
        name = self._name(unit.unit_type)
        if (unit.tag, name) in self._met or name in PASSING or unit.is_hallucination:
            return
        # In the fog, a thing has a new tag each time. A building is then known by its place.
        kind = self._memory.facts.units[name]
        is_structure = Attribute.Structure.value in kind.attributes
        if unit.display_type == raw.Snapshot and not is_structure:
            return
        place = (unit.pos.x, unit.pos.y) if is_structure else unit.tag, name
        is_new = place not in self._met
        self._met |= {(unit.tag, name), place}
        if is_new:
            self._use_up(name, unit, self._looked[1], self._bot.all_enemy_units)
            if is_structure:
                self._lookout.note_building(name, unit, kind.build_time)
            else:
                self._memory.seen.add(name, round(self._bot.time, 1))
            self._memory.record(
                event="seen",
                enemy=name,
                enemy_supply=0 if name in WORKERS else kind.food_required,
                progress=round(unit.build_progress, 2) if is_structure else None,
                undetected=1 if unit.cloak == raw.Cloaked else None,
                **_about(unit, name, ENEMY),
            )

    def _use_up(self, name: str, new: Raw, before: list[Unit], now: list[Unit]) -> None:
        """Mark the units that have just turned into a new thing."""
        if name in _USES:
            (types, count), here = _USES[name], _raw(now).keys() | self._used
            gone = [u for tag, u in _raw(before).items() if tag not in here]
            gone = [u for u in gone if self._name(u.unit_type) in types]
            for unit in sorted(gone, key=lambda each: gap(each, new))[:count]:
                if gap(unit, new) < USED_WITHIN:
                    self._used.add(unit.tag)
                    self._types.pop(unit.tag, None)
                    self._doubtful.pop(unit.tag, None)

    def _note_deaths(self, tags: Iterable[int]) -> None:
        bot = self._bot
        own, enemies = map(_raw, self._stepped)
        attackers = enemies | _raw(bot.all_enemy_units)
        for tag in sorted(tags):
            unit = own.get(tag) or enemies.get(tag) or self._last_shown(tag)
            if unit is None:
                continue  # One of the map's own things, or an enemy out of sight.
            name, is_ours = self._name(unit.unit_type), tag not in enemies
            if is_ours and tag not in self._started:
                self._note_own(unit)
            elif not is_ours:
                self._note_enemy(unit)
            self._types.pop(tag, None)
            cancelled = tag in self._cancelled and unit.build_progress < 1
            if name in PASSING or unit.is_hallucination or tag in self._used or cancelled:
                continue
            death = {"event": "died", "loop": bot.state.game_loop}
            death |= _about(unit, name, US if is_ours else ENEMY)
            if name in STRUCTURES and unit.build_progress < 1:
                death["progress"] = round(unit.build_progress, 2)
            death |= self._killers.of(unit, (attackers if is_ours else own).values())
            if name in WORKERS or name.endswith("Templar"):
                self._doubtful[tag] = death
            else:
                self._memory.record(**death)

    def _last_shown(self, tag: int) -> Raw | None:
        """Of an own unit that has gone inside something."""
        return self._listed.get(tag) or self._unlisted.get(tag)

    def _confirm_deaths(self, until: float) -> None:
        for tag in [tag for tag, death in self._doubtful.items() if death["loop"] <= until]:
            self._memory.record(**self._doubtful.pop(tag))


def _raw(units: list[Unit]) -> dict[int, Raw]:
    return {each.tag: each._proto for each in units}


def _copied(unit: Raw) -> Raw:
    """A unit of the wire's would keep its whole observation in memory."""
    return raw.Unit.FromString(unit.SerializeToString())


def _about(unit: Raw, name: str, player: int) -> dict[str, Any]:
    place = unit.pos
    return {"player": player, "type": name, "unit": unit.tag, "x": int(place.x), "y": int(place.y)}
