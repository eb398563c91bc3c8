"""All that a home has learned about StarCraft II, kept apart by engine and game version."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, ClassVar, cast

from famml_bots.sc2 import starter
from famml_bots.sc2.fog import Fog, Inference, Swaps
from famml_bots.sc2.knowledge import Knowledge, blank_habits, blank_requirements, layered_habits
from famml_bots.sc2.opponents import Opponents
from famml_bots.sc2.replays.balance import filed_version, is_mod
from famml_bots.sc2.replays.copies import Copies
from famml_bots.sc2.replays.discoveries import Orders, from_replays
from famml_bots.sc2.replays.forecast import Prediction
from famml_bots.sc2.replays.game import Game, release
from famml_bots.sc2.replays.lore import Lore, Studies
from famml_bots.sc2.replays.openings import Opening
from famml_bots.sc2.replays.prices import payments
from famml_bots.sc2.replays.roster import ROSTERS
from famml_core import Episode, ProceduralMemory, Range, Requirements, Rule
from replay_store.columns import Columns
from replay_store.selection import is_release
from replay_store.snapshots import read_snapshot

Source = tuple[str, str]
"""An engine and a game version."""


class Sc2Memory:
    """An episode teaches only its own engine's memories, so practice never alters real knowledge.

    They are laid over one another when a match starts.
    """

    game: ClassVar[str] = "sc2"
    revision: ClassVar[int] = 3

    def __init__(self) -> None:
        self._requirements: dict[Source, Requirements] = {}
        self._habits: dict[tuple[str, str], ProceduralMemory] = {}
        self.opponents = Opponents()
        self._orders, self._studies, self._swaps = Orders(), Studies(), Swaps()
        self._copies = Copies()
        self._starter: Sc2Memory | None = None

    def with_starter(self) -> "Sc2Memory":
        """A view for reading, in which the shipped memory answers what this one cannot."""
        view = copy(self)
        view._starter = shipped()
        view._changed()
        return view

    def absorb(self, episode: Episode) -> None:
        self._changed()
        if episode.engine == "replay":
            events = cast(Columns, episode.events).table
            episode = replace(episode, version=filed_version(episode.about, events))
            game = Game(episode.id, episode.version, episode.about["players"], events)
            if not self._copies.is_new(game):
                return
            requirements = self._requirements_of(episode.engine, episode.version)
            self._studies.absorb(game)
            self._swaps.absorb(game)
            paid = payments(events, game.life)
            orders: dict[str, Any] = {f"took_{name}": paid[name] for name in requirements.steps}
            orders |= {"action": paid["action"], "outcome": ["paid"] * len(paid["action"])}
            requirements.absorb(replace(episode, events=orders))
        else:
            requirements = self._requirements_of(episode.engine, episode.version)
            race = episode.about["players"][0]["race"]
            Knowledge(requirements, self._habits_of(episode.engine, race)).absorb(episode)
            self.opponents.absorb(episode)
            self._orders.absorb(episode)

    def knowledge(self, engine: str, version: str, race: str) -> Knowledge:
        """A copy for one match. What was learned elsewhere is a prior that evidence overrides."""

        def trust(source: Source, own: bool) -> tuple[Any, ...]:
            same_world = (source[0] == "practice") == (engine == "practice")
            known = release(source[1])
            own_patch = own and known[:3] == release(version)[:3]
            return same_world, own_patch, known == release(version), known, own, source[0] == engine

        layers = [
            (trust(source, memory is self), requirements)
            for memory in self._layers
            for source, requirements in memory._requirements.items()
            if not is_mod(source[1])
        ]
        layers.sort(key=lambda layer: layer[0])
        habits = [
            memory._habits[each, race]
            for memory in reversed(self._layers)
            for each in ("sc2" if engine == "practice" else "practice", engine)
            if (each, race) in memory._habits
        ]
        requirements = _layered(requirements for _, requirements in layers)
        return Knowledge(requirements, layered_habits(race, habits))

    def openings(self, race: str, versus: str) -> list[Opening]:
        """How `race` opens against `versus`, which may be "Random"; the best supported first."""
        return self.lore.openings(race, versus)

    def needs(self, unit: str) -> frozenset[str]:
        """The structures known to be needed for a unit or structure; not what those need."""
        return self.lore.needs(unit)

    def trade(self, unit: str, enemy: str) -> float | None:
        """Of the value lost between the two, the share that the enemy lost: 0.5 is even."""
        return self.lore.trade(unit, enemy)

    def predict(
        self,
        race: str,
        versus: str,
        seen: Mapping[str, Sequence[float]],
        at: float,
        until: float,
        complete: bool = False,
    ) -> Prediction:
        """What a player of `race` makes after second `at` and up to `until`.

        `seen` gives the second at which each unit was first seen, and what it lacks is unknown.
        With `complete`, it gives when each was made, and what it lacks was not made.
        Either race may be "Random".
        """
        return self.lore.predict(race, versus, seen, at, until, complete)

    def infer(
        self, race: str, versus: str, seen: Mapping[str, Sequence[float]], at: float
    ) -> Inference:
        """What an opponent of `race` has made by second `at`, and what to get against it.

        `seen` gives the second at which each unit was first seen. Either race may be "Random".
        The first call for a matchup compiles its graph, so make it before the match starts.
        """
        return self._fog.infer(race, versus, seen, at)

    @cached_property
    def _fog(self) -> Fog:
        return Fog(self.lore, [each._swaps for each in self._layers])

    @cached_property
    def lore(self) -> Lore:
        """What replays have taught."""
        return Lore([each._studies for each in self._layers], self._prices("").price)

    def rules(self, version: str = "", kinds: Collection[str] | None = None) -> list[Rule]:
        """Each engine's rules; with `version`, such as "4.10", those of that release alone."""
        studies = self._studies
        finders: dict[str, Callable[[str], Iterable[Rule]]] = {
            "resource": self._resource_rules,
            "tech": studies.tech_rules,
            "counter": lambda version: studies.counters.rules(self._prices(version).price, version),
            "opening": studies.openings.rules,
            "discovered": self._discovered_rules,
            "procedure": self._habit_rules,
        }
        wanted = (find for kind, find in finders.items() if kinds is None or kind in kinds)
        own = [rule for find in wanted for rule in find(version)]
        if self._starter is None:
            return own
        return own + starter.unsettled(self._starter.rules(version, kinds), own, self.lore)

    def snapshot(self) -> dict[str, Any]:
        return self._studies.snapshot() | {
            "requirements": [[*key, each.snapshot()] for key, each in self._requirements.items()],
            "habits": [[*key, each.snapshot()] for key, each in self._habits.items()],
            "opponents": self.opponents.snapshot(),
            "orders": self._orders.snapshot(),
            "swaps": self._swaps.snapshot(),
            "copies": self._copies.snapshot(),
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self._changed()
        self._studies.restore(snapshot)
        self._swaps.restore(snapshot.get("swaps", {}))
        self._copies.restore(snapshot.get("copies", {}))
        self._orders.restore(snapshot.get("orders", {}))
        for engine, version, saved in snapshot["requirements"]:
            self._requirements_of(engine, version).restore(saved)
        for engine, race, saved in snapshot.get("habits", ()):
            self._habits_of(engine, race).restore(saved)
        self.opponents.restore(snapshot.get("opponents", ()))

    def _resource_rules(self, version: str) -> Iterator[Rule]:
        """An order has the price of the newest version that showed one."""
        for engine in sorted({engine for engine, _ in self._requirements}):
            for rule in _layered(self._by_age(engine, version)).rules():
                given = {k: v for k, v in rule.given.items() if (k, v) != ("supply", Range(0))}
                yield replace(rule, given=given, engine=engine)

    def _discovered_rules(self, version: str) -> Iterator[Rule]:
        yield from from_replays(
            b for race in ROSTERS for b in self._studies.builds.of(race, version)
        )
        yield from self._orders.rules(version)

    def _habit_rules(self, version: str) -> Iterator[Rule]:
        """Habits are kept by engine, so they belong to every version that it was played in."""
        for (engine, _), habits in sorted(self._habits.items()):
            if version and next(self._by_age(engine, version), None) is None:
                continue
            useful = (rule for rule in habits.rules() if rule.then["value"] > habits.initial)
            yield from (replace(rule, engine=engine) for rule in useful)

    def _requirements_of(self, engine: str, version: str) -> Requirements:
        if (engine, version) not in self._requirements:
            self._requirements[engine, version] = blank_requirements(direct=engine != "replay")
        return self._requirements[engine, version]

    def _habits_of(self, engine: str, race: str) -> ProceduralMemory:
        if (engine, race) not in self._habits:
            self._habits[engine, race] = blank_habits(race)
        return self._habits[engine, race]

    def _by_age(self, engine: str, version: str) -> Iterator[Requirements]:
        """Mods come before the oldest release, so that any release overrides them."""
        for source in sorted(self._requirements, key=lambda s: (not is_mod(s[1]), release(s[1]))):
            if source[0] == engine and (not version or is_release(source[1], version)):
                yield self._requirements[source]

    def _prices(self, version: str) -> Requirements:
        layers = reversed(self._layers)
        return _layered(each for memory in layers for each in memory._by_age("replay", version))

    @property
    def _layers(self) -> list["Sc2Memory"]:
        return [self, self._starter] if self._starter else [self]

    def _changed(self) -> None:
        vars(self).pop("lore", None)
        vars(self).pop("_fog", None)


@cache
def shipped() -> Sc2Memory:
    """The starter memory. It is shared: do not teach it."""
    memory = Sc2Memory()
    memory.restore(read_snapshot(starter.PATH)["memory"])
    return memory


def _layered(layers: Iterable[Requirements]) -> Requirements:
    """Each over those before it."""
    merged = blank_requirements()
    for each in layers:
        merged = each.over(merged)
    return merged
